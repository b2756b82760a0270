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
    layout, sequence_rule = coverage.layout, coverage.language.sequence_rule
    uses = sorted(
        uses,
        key=lambda use: (use.span[:2], -use.span.end_line, -use.span.end_column, _is_leaf(coverage, use)),
    )
    constructs = [use for use in uses if use.key[1] not in (sequence_rule, coverage.language.grammar.start)]
    if not constructs:
        return None
    construct = constructs[-1]
    _, rule, children = construct.key
    graph, visits = layout.graphs[rule], coverage.visits[(), rule]
    usage = sum(visits[node] for node in {step[0] for step in graph.moves(graph.start).values() if step})
    text = f"{code(rule)} occurs {_times(usage)} in the workspace"
    node = _node_at(coverage, construct, line, column) if len(children) > 1 else graph.node_of(children, 0)
    if node is not None and visits[node] != usage:
        text += f", {_times(visits[node])} with {code(layout.label(rule, node))}"
    for sequence in [use for use in uses if use.key[1] == sequence_rule][-1:]:
        diagram = layout.diagram(*sequence.key[:2])
        if (node := _node_at(coverage, sequence, line, column)) is not None and diagram in coverage.visits:
            at = layout.graphs[diagram[1]].nodes[node]
            more = "+" * (at.length > layout.unfold)
            inside = f" in {code(' > '.join(diagram[0]))}" if diagram[0] else ""
            place = f"{at.position}{'+' * at.loop} of {at.length}{more}{inside}"
            text += f" · {code(layout.label(diagram[1], node))} as statement {place}: {_times(coverage.visits[diagram][node])}"
    return text, construct.span


def _is_leaf(coverage: Coverage, use: Use) -> bool:
    """Of rules with one span, such as an expression that is one name, the one with no rule below is innermost."""
    return not any(child in coverage.layout.graphs for child in use.key[2])


def _node_at(coverage: Coverage, use: Use, line: int, column: int) -> int | None:
    _, rule, children = use.key
    index = next((i for i, span in enumerate(use.children) if span and span.holds(line, column)), None)
    return None if index is None else coverage.layout.graphs[rule].node_of(children, index)


def _times(count: int) -> str:
    return {0: "nowhere", 1: "once", 2: "twice"}.get(count, f"{count:,} times")
