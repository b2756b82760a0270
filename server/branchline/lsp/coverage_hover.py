"""How often the construct under the cursor occurs.

$0SELECT;    ->    `select_stmt` occurs 12 times in the workspace · as statement 2 of 2 in `else`: once
"""

from __future__ import annotations

from branchline.coverage.counts import Coverage
from branchline.languages.base import Span, Use
from branchline.lsp.buffers import Buffer
from branchline.lsp.hover import code
from branchline.lsp.server import Server


def register(server: Server) -> None:
    def part(buffer: Buffer, line: int, column: int) -> tuple[str, Span | None] | None:
        if not (buffer.language and server.settings.coverage_hover):
            return None
        under = "".join(buffer.lines[line : line + 1])[column : column + 1]
        uses = (
            [use for use in buffer.document.uses(line) if use.span.holds(line, column)]
            if under.strip()
            else []
        )
        return describe(server.project.coverage(buffer.language.name), uses, line, column)

    server.hover_parts.append(part)


def describe(coverage: Coverage, uses: list[Use], line: int, column: int) -> tuple[str, Span] | None:
    """The innermost construct, then the place of its statement in its sequence."""
    language = coverage.language
    uses = sorted(uses, key=lambda use: _nesting(coverage, use))
    sequences = [use for use in uses if use.key[1] == language.sequence_rule]
    constructs = [use for use in uses if use.key[1] not in (language.sequence_rule, language.grammar.start)]
    if not constructs:
        return None
    construct = constructs[-1]
    rule = construct.key[1]
    visits = coverage.visits[(), rule]
    count = coverage.uses[rule]
    text = f"{code(rule)} occurs {_times(count)} in the workspace"
    node = _node_at(coverage, construct, line, column)
    if node is not None and visits[node] != count:
        text += f", {_times(visits[node])} with {code(coverage.layout.label(rule, node))}"
    if sequences and (place := _place(coverage, sequences[-1], rule, line, column)):
        text += f" · {place}"
    return text, construct.span


def _nesting(coverage: Coverage, use: Use) -> tuple[int, ...]:
    """Sorts inner uses last. Of those with one span, the one with no rule below it is innermost."""
    span, is_leaf = use.span, not any(child in coverage.layout.graphs for child in use.key[2])
    return span.line, span.column, -span.end_line, -span.end_column, is_leaf


def _place(coverage: Coverage, sequence: Use, named: str, line: int, column: int) -> str | None:
    layout = coverage.layout
    context, rule = diagram = layout.diagram(*sequence.key[:2])
    node = _node_at(coverage, sequence, line, column)
    if node is None or diagram not in coverage.visits:
        return None
    at, label = layout.graphs[rule].nodes[node], layout.label(rule, node)
    subject = "" if label == named else f"{code(label)} "
    position = f"{at.position}{'+' * at.loop} of {at.length}{'+' * (at.length > layout.unfold)}"
    inside = f" in {code(' > '.join(context))}" if context else ""
    return f"{subject}as statement {position}{inside}: {_times(coverage.visits[diagram][node])}"


def _node_at(coverage: Coverage, use: Use, line: int, column: int) -> int | None:
    _, rule, children = use.key
    index = next((i for i, span in enumerate(use.children) if span and span.holds(line, column)), None)
    return None if index is None else coverage.layout.graphs[rule].node_of(children, index)


def _times(count: int) -> str:
    return {0: "nowhere", 1: "once", 2: "twice"}.get(count, f"{count:,} times")
