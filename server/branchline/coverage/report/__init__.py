"""Coverage as HTML: the views that the editor's panel shows, and one self-contained file of them all.

Nothing here is given a name, a literal or a path of the workspace to show: only the grammar and counts.
"""

from __future__ import annotations

import base64
import hashlib
import re
from collections.abc import Iterator, Mapping
from html import escape
from importlib.resources import files

from branchline import __version__
from branchline.coverage.counts import Coverage
from branchline.coverage.index import Totals
from branchline.coverage.layout import Diagram, NodeId
from branchline.coverage.report.analysis import GapAnalysis
from branchline.coverage.report.figures import Figures
from branchline.coverage.report.overview import overview
from branchline.coverage.report.pieces import LOGO, encoded, goes_to, tab
from branchline.coverage.report.rule import rule_page
from branchline.coverage.report.rule_list import rule_list

_WIDTH, _PHONE_WIDTH = 1040, 340
_CONTEXTS_FOR_A_PHONE = 4
"""So many of a rule's contexts are drawn a second time, of many tabs only in the last. Others are scaled."""
_NODES_OF_ONE_RULE = 10_000
"""A deep unfolding has thousands of contexts. The file keeps the most visited, so that it can be mailed."""


def render_html(
    coverages: Mapping[str, Coverage],
    *,
    totals: Mapping[str, Totals] | None = None,
    sections: Mapping[str, str] | None = None,
    marks: Mapping[str, Mapping[NodeId, str]] | None = None,
    title: str = "Grammar coverage",
) -> str:
    """A page with a tab for each of the named `coverages`, whose `totals` go by the same names.

    Each of `sections` is a tab before those: a name, and HTML in which the caller has escaped all text.
    `marks` has, by the names of `coverages`, the nodes to draw in an alarm colour and the reason for each.
    """
    sheets: list[tuple[str, float | None, str]] = [
        (name, None, f'<main class="prose">{html}</main>') for name, html in (sections or {}).items()
    ]
    for name, coverage in coverages.items():
        figures = Figures(coverage, (marks or {}).get(name))
        phone = _CONTEXTS_FOR_A_PHONE if len(coverages) <= 2 or name == list(coverages)[-1] else 0
        sheets.append((name, coverage.percent, _sheet(figures, (totals or {}).get(name), phone)))
    tabs = "".join(tab(name, percent) for name, percent, _ in sheets)
    style = _asset("page.css") + _asset("diagram.css")
    script = _asset("page.js") + _asset("file.js")
    policy = f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}"
    templates = "".join(f'<template data-name="{escape(name)}">{html}</template>' for name, _, html in sheets)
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


def link(name: str, diagram: Diagram, text: str) -> str:
    """For a section: a link to a diagram of the coverage called `name`."""
    target = f'data-sheet="{escape(name)}" {goes_to(diagram[1], diagram[0])}'
    return f'<button class="link" {target}>{escape(text)}</button>'


def _sheet(figures: Figures, totals: Totals | None, phone: int) -> str:
    analysis = GapAnalysis(figures.coverage)
    first = overview(figures, analysis, totals, _WIDTH)
    pages = _rule_pages(figures, analysis, first, phone)
    return f"{rule_list(figures, None)}<main>{first}</main>{''.join(pages)}"


def _rule_pages(figures: Figures, analysis: GapAnalysis, first_page: str, phone: int) -> Iterator[str]:
    """A rule's busiest context comes first, and opens when a link names none."""
    marked = {diagram for diagram, _ in figures.marks}
    linked = set(re.findall(r'data-rule="[^"]*" data-context="[^"]*"', first_page))
    for rule, graph in figures.layout.graphs.items():
        most = max(1, _NODES_OF_ONE_RULE // len(graph.nodes))
        kept = [
            context
            for rank, context in enumerate(figures.busiest(rule))
            if rank < most or (context, rule) in marked or goes_to(rule, context) in linked
        ]
        offered = [context for context in figures.layout.contexts_of(rule) if context in kept]
        for rank, context in enumerate(kept):
            widths = [_WIDTH, _PHONE_WIDTH] if rank < phone else [_WIDTH]
            path = analysis.proposed_path((context, rule))
            page = rule_page(figures, (context, rule), path, offered, widths)
            yield f'<template data-page="{escape(rule)}" data-in="{encoded(context)}">{page}</template>'


def _asset(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
