"""The small parts that several views share. No part has a `style`, which a strict policy would refuse."""

from __future__ import annotations

import json
from html import escape

from branchline.coverage.report.figures import HEATS, Figures, Tally
from branchline.grammar.graph import Context, Path
from branchline.grammar.railroad import abbreviate
from branchline.wording import plural

LOGO = (
    '<svg class="logo" viewBox="0 0 24 24" aria-hidden="true"><path class="main" d="M2 17h20"/>'
    '<path class="branch" d="M4 17c7 0 4-10 11-10h2"/><circle cx="19" cy="7" r="2.6"/></svg>'
)
_STOPS_SHOWN = 12


def goes_to(rule: str, context: Context | None = None) -> str:
    """The attributes by which `page.js` knows where a click leads."""
    attributes = f'data-rule="{escape(rule)}"'
    return attributes if context is None else f'{attributes} data-context="{encoded(context)}"'


def encoded(value: object) -> str:
    """An attribute's value, spelled as JavaScript's `JSON.stringify` would."""
    return escape(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def bar(tally: Tally) -> str:
    """The covered share from the left, hottest first."""
    x, rects = 0, []
    for heat in reversed(HEATS[1:]):
        if nodes := tally.by_heat[heat]:
            rects.append(f'<rect class="heat{heat}" x="{x}" width="{nodes}" height="1"/>')
            x += nodes
    box = f'viewBox="0 0 {tally.nodes or 1} 1" preserveAspectRatio="none"'
    return f'<svg class="bar" {box} aria-hidden="true">{"".join(rects)}</svg>'


def line_map(figures: Figures, path: Path) -> str:
    """A path as the stations of a line. Those that nothing visits yet are hollow."""
    new = set(figures.coverage.gaps(path))
    graph = figures.layout.graphs[path.rule]
    shown = [node for node in path.nodes if graph.nodes[node].symbol] or path.nodes[:1]
    stops = [
        f'<span class="stop{" new" * (node in new)}">{escape(figures.label(path.rule, node))}</span>'
        for node in shown[:_STOPS_SHOWN]
    ]
    more = '<span class="stop">…</span>' * (len(shown) > _STOPS_SHOWN)
    return f'<span class="line">{"".join(stops)}{more}</span>'


def gain(figures: Figures, path: Path) -> str:
    new = len(figures.coverage.gaps(path))
    text = "+" + plural(new, "choice") if new else "rare"
    return f'<span class="gain">{text}</span>'


def legend(figures: Figures, *, of_diagram: bool) -> str:
    heats = "".join(
        f'<i class="heat{heat}">{abbreviate(least)}{"+" * (heat == HEATS[-1])}</i>'
        for heat, least in enumerate(figures.thresholds, 1)
    )
    others = '<span><i class="excluded">–</i>left out</span><span><i class="route"></i>not yet written</span>'
    return (
        f'<p class="legend"><span><i class="heat0">0</i>never visited</span><span><b>{heats}</b>visits</span>'
        f"{others * of_diagram}</p>"
    )


def percentage(percent: float) -> str:
    """To one place, rounded down."""
    return f"{int(percent * 10) / 10:g}"


def tab(name: str, percent: float | None) -> str:
    figure = "" if percent is None else f"<span>{percentage(percent)}%</span>"
    return f'<button data-sheet="{escape(name)}">{escape(name)}{figure}</button>'
