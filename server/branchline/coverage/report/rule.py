"""One rule: its diagram with the counts and a proposed path, and the ways on from it."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

from branchline.coverage.layout import Diagram
from branchline.coverage.report.figures import Figures
from branchline.coverage.report.pieces import bar, gain, goes_to, legend, line_map, place
from branchline.grammar import railroad
from branchline.grammar.graph import Context, Path
from branchline.wording import plural


def rule_page(
    figures: Figures, diagram: Diagram, path: Path | None, contexts: Sequence[Context], width: int
) -> str:
    """`contexts` are those that the reader can switch to."""
    context, rule = diagram
    tally = figures.by_diagram[diagram]
    label = figures.coverage.language.grammar.label
    svg = railroad.draw(
        figures.layout.graphs[rule], figures.stops(diagram), label, path.nodes if path else (), width
    )
    within = f" <small>in {place(context)}</small>" if context else ""
    return (
        '<div class="title"><button class="back" id="back" data-rule="">Overview</button>'
        f'<h1 id="heading" tabindex="-1"><code>{escape(rule)}</code>{within}</h1><p>{bar(tally)}'
        f"<b>{tally.percent}</b>{tally.covered:,} of {plural(tally.nodes, 'node')}</p></div>"
        f"{_contexts(figures, diagram, contexts)}{_proposal(figures, path) if path else ''}"
        f'<div class="diagram" id="diagram">{svg}</div>'
        f"{legend(figures, of_diagram=True)}{_users(figures, rule)}"
    )


def _contexts(figures: Figures, current: Diagram, contexts: Sequence[Context]) -> str:
    rule = current[1]
    chips = "".join(
        f'<button id="context{index}" {goes_to(rule, context)} '
        f'aria-current="{str(context == current[0]).lower()}">'
        f"{place(context)}<span>{figures.by_diagram[context, rule].percent}</span></button>"
        for index, context in enumerate(contexts)
    )
    if hidden := len(figures.layout.contexts_of(rule)) - len(contexts):
        chips += f"<small>and {hidden:,} less visited</small>"
    return (
        f'<div class="chips" role="group" aria-label="Enclosing construct">{chips}</div>'
        if current[0]
        else ""
    )


def _proposal(figures: Figures, path: Path) -> str:
    return (
        f'<div class="proposal">{line_map(figures, path)}{gain(figures, path)}'
        f'<button class="primary live" id="example" data-example="{list(path.nodes)}">Example</button></div>'
    )


def _users(figures: Figures, rule: str) -> str:
    users = [name for name in figures.coverage.language.grammar.users.get(rule, ()) if name != rule]
    chips = "".join(f"<button {goes_to(name)}><code>{escape(name)}</code></button>" for name in users)
    return f'<h2>Used by</h2><div class="chips">{chips}</div>' if users else ""
