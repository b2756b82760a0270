"""One rule: its diagram with the counts and a proposed path, and the ways on from it."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

from branchline.coverage.layout import Diagram
from branchline.coverage.report.figures import Figures
from branchline.coverage.report.pieces import bar, encoded, gain, goes_to, legend, line_map
from branchline.grammar import railroad
from branchline.grammar.graph import Context, Path
from branchline.wording import plural


def rule_page(
    figures: Figures, diagram: Diagram, path: Path | None, contexts: Sequence[Context], widths: Sequence[int]
) -> str:
    """`contexts` are those that the reader can switch to. A second of `widths` is for a narrow screen."""
    context, rule = diagram
    language, tally = figures.coverage.language, figures.by_diagram[diagram]
    graph, stops, route = figures.layout.graphs[rule], figures.node_views(diagram), path.nodes if path else ()
    drawings = dict.fromkeys(
        railroad.draw(graph, stops, language.grammar.label, route, width) for width in widths
    )
    marked = [node for where, node in figures.marks if where == diagram]
    note = language.facts[rule].title if rule in language.facts else ""
    note = escape(f"in {_words(figures, diagram)}" if context else note)
    return (
        '<div class="title"><button class="back link" id="back" data-rule="">Overview</button>'
        f'<h1 id="heading" tabindex="-1"><code>{escape(rule)}</code>{note and f" <small>{note}</small>"}</h1>'
        f"<p>{bar(tally)}<b>{tally.percent}</b>{tally.covered:,} of {plural(tally.nodes, 'choice')}</p></div>"
        f"{_contexts(figures, diagram, contexts)}{_proposal(figures, path) if path else ''}"
        f'<div class="diagram" id="diagram" data-marked="{encoded(marked)}">{"".join(drawings)}</div>'
        f"{legend(figures, of_diagram=True)}{_users(figures, rule)}"
    )


def _words(figures: Figures, diagram: Diagram) -> str:
    """The clauses around a statement sequence, or the construct that holds any other rule."""
    (context, rule), language = diagram, figures.coverage.language
    return (
        " › ".join(context)
        if rule == language.sequence_rule
        else language.describe(context[0].replace(".", " "))
    )


def _contexts(figures: Figures, current: Diagram, contexts: Sequence[Context]) -> str:
    if not current[0]:
        return ""
    rule = current[1]
    chips = "".join(
        f'<button id="context{index}" {goes_to(rule, context)} '
        f'aria-current="{str(context == current[0]).lower()}">{escape(_words(figures, (context, rule)))}'
        f"<span>{figures.by_diagram[context, rule].percent}</span></button>"
        for index, context in enumerate(contexts)
    )
    if hidden := len(figures.layout.contexts_of(rule)) - len(contexts):
        chips += f"<small>and {hidden:,} less visited</small>"
    return (
        f'<div class="chips" role="group" aria-label="Enclosing construct"><small>Inside</small>{chips}</div>'
    )


def _proposal(figures: Figures, path: Path) -> str:
    return (
        f'<div class="proposal"><small>Not yet written</small>{line_map(figures, path)}{gain(figures, path)}'
        f'<button class="primary live" id="example" data-example="{list(path.nodes)}">Example</button></div>'
    )


def _users(figures: Figures, rule: str) -> str:
    users = [name for name in figures.coverage.language.grammar.users.get(rule, ()) if name != rule]
    chips = "".join(f"<button {goes_to(name)}><code>{escape(name)}</code></button>" for name in users)
    return f'<h2>Used by</h2><div class="chips">{chips}</div>' if users else ""
