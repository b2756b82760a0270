"""Coverage as HTML: the views that the editor's panel shows, and one self-contained file of them all.

Nothing here is given a name, a literal or a path of the workspace to show: only the grammar and counts.
"""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Iterator, Mapping
from html import escape
from importlib.resources import files

from branchline import __version__
from branchline.coverage.counts import Coverage
from branchline.coverage.index import Totals
from branchline.coverage.report.figures import Figures
from branchline.coverage.report.overview import overview, rule_list
from branchline.coverage.report.pieces import LOGO, encoded, tab
from branchline.coverage.report.proposals import Proposals
from branchline.coverage.report.rule import rule_page

_WIDTH = 1040
_NODES_OF_ONE_RULE = 20_000
"""A deep unfolding has thousands of contexts. The file keeps the most visited, so that it can be mailed."""


def render_html(
    coverages: Mapping[str, Coverage],
    *,
    totals: Mapping[str, Totals] | None = None,
    sections: Mapping[str, str] | None = None,
    title: str = "Grammar coverage",
) -> str:
    """A page with a tab for each of the named `coverages`, whose `totals` go by the same names.

    Each of `sections` is a tab before those: a name, and HTML in which the caller has escaped all text.
    """
    sheets: list[tuple[str, float | None, str]] = [
        (name, None, f'<main class="prose">{html}</main>') for name, html in (sections or {}).items()
    ]
    for name, coverage in coverages.items():
        sheets.append((name, coverage.percent, _sheet(coverage, (totals or {}).get(name))))
    tabs = "".join(
        tab(str(index), name, percent, not index) for index, (name, percent, _) in enumerate(sheets)
    )
    style = _asset("page.css") + _asset("diagram.css")
    script = _asset("page.js") + _asset("file.js")
    policy = f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}"
    templates = "".join(
        f'<template id="sheet{index}">{html}</template>' for index, (*_, html) in enumerate(sheets)
    )
    return (
        f'<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><title>{escape(title)}</title>'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta name="generator" content="Branchline {__version__}"><style>{style}</style></head>'
        f'<body class="file"><header><span class="brand">{LOGO}Branchline</span>'
        f'<nav class="tabs">{tabs}</nav></header><div class="sheet" id="sheet"></div>'
        "<noscript>This report needs JavaScript to turn its pages.</noscript>"
        f"{templates}<script>{script}</script></body></html>\n"
    )


def _sheet(coverage: Coverage, totals: Totals | None) -> str:
    figures, proposals = Figures(coverage), Proposals(coverage)
    first = overview(figures, proposals.next_paths, totals, _WIDTH)
    return f"{rule_list(figures, None)}<main>{first}</main>{''.join(_rule_pages(figures, proposals))}"


def _rule_pages(figures: Figures, proposals: Proposals) -> Iterator[str]:
    """A rule's busiest context comes first, and opens when a link names none."""
    planned = {(path.context, path.rule): path for path in proposals.next_paths}
    for rule, graph in figures.layout.graphs.items():
        busiest = figures.busiest(rule)[: max(1, _NODES_OF_ONE_RULE // len(graph.nodes))]
        kept = list(dict.fromkeys([*busiest, *(context for context, name in planned if name == rule)]))
        offered = [context for context in figures.layout.contexts_of(rule) if context in kept]
        for context in kept:
            diagram = (context, rule)
            page = rule_page(
                figures, diagram, planned.get(diagram) or proposals.within(diagram), offered, _WIDTH
            )
            yield f'<template data-page="{escape(rule)}" data-in="{encoded(context)}">{page}</template>'


def _asset(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
