"""A rule's unfolded graph as a railroad diagram in SVG. The page that holds it gives the colours."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence

from branchline.grammar.expression import (
    EMPTY,
    Choice,
    Copy,
    Expression,
    Longest,
    Repeat,
    Separator,
    Series,
    Symbol,
    parts,
)
from branchline.grammar.graph import Graph
from branchline.grammar.railroad.matrix import MatrixColumn, matrices
from branchline.grammar.railroad.shapes import (
    GAP,
    Alternatives,
    DiagramPart,
    NodeBox,
    Repetition,
    SeparatorBox,
    grid,
    wrapped,
)
from branchline.grammar.railroad.svg import NodeView, SvgBuilder, abbreviate

__all__ = ["NodeView", "abbreviate", "draw"]

_MARGIN = 8
_BUFFER = 20
"""The track before the first shape and after the last."""
_LEAST_ROOM_FOR_A_BOX = 280
_MANY = 10
"""From this many options on, the copies of a repeated choice share one set of labels."""


def draw(
    graph: Graph, views: Sequence[NodeView], label: Callable[[str], str], route: Collection[int], width: int
) -> str:
    """`views` has an entry for each node, and `route` names those of the path to draw on top.

    The diagram is wider than `width` pixels only where it cannot be folded. Counts never move a shape.
    """
    border = _MARGIN + _BUFFER
    widest = max(width - 2 * (border + GAP), _LEAST_ROOM_FOR_A_BOX)
    boxes = [NodeBox(index, view, index in route, widest) for index, view in enumerate(views)]
    whole = _DiagramBuilder(boxes, label).build(graph.expression, width - 2 * border)
    svg = SvgBuilder()
    y = _MARGIN + whole.up
    svg.track(whole, (_MARGIN, y), (border, y))
    whole.draw(svg, border, y)
    end = border + whole.width + _BUFFER
    svg.track(whole, (end - _BUFFER, y + whole.exit), (end, y + whole.exit))
    svg.terminus(_MARGIN, y)
    svg.terminus(end, y + whole.exit)
    return svg.document(end + _MARGIN, y + whole.down + _MARGIN)


class _DiagramBuilder:
    """Lays out the leaves from left to right, which is the order of the graph's nodes."""

    def __init__(self, boxes: Sequence[NodeBox], label: Callable[[str], str]) -> None:
        self.boxes = boxes
        self.label = label
        self.placed = 0

    def build(self, expression: Expression, room: int) -> DiagramPart:
        match expression:
            case Symbol() | Series(()):
                return self._take(1)[0]
            case Separator(name):
                return SeparatorBox(self.label(name))
            case Copy(body):
                return self.build(body, room)
            case Repeat(body, separator):
                return Repetition(self.build(body, room - 2 * GAP), separator and self.label(separator))
            case Series(items):
                return wrapped([self.build(item, room - 2 * GAP) for item in items], room)
            case Longest(options) if _repeats_a_large_choice(options):
                skip = [self.build(option, room) for option in options if option == EMPTY]
                branches = [list(map(self._column, _copies(option))) for option in options[len(skip) :]]
                tracks = [*skip, *matrices(branches, room - 2 * GAP)]
                return Alternatives(tracks) if len(tracks) > 1 else tracks[0]
            case Choice(options) if len(options) > _MANY + 2:
                return grid([self.build(option, room - 4 * GAP) for option in options], room)
        assert isinstance(expression, Choice | Longest)
        return Alternatives([self.build(option, room - 2 * GAP) for option in expression.options])

    def _column(self, copy: Copy) -> MatrixColumn:
        ends = _can_end(copy)
        return MatrixColumn(self._take(len(ends)), ends, isinstance(copy.body, Repeat))

    def _take(self, count: int) -> Sequence[NodeBox]:
        self.placed += count
        return self.boxes[self.placed - count : self.placed]


def _can_end(expression: Expression) -> list[bool]:
    """For each node, whether a path through `expression` can end with it."""
    if isinstance(expression, Symbol) or expression == EMPTY:
        return [True]
    inner = parts(expression)
    return [
        ends and (index == len(inner) or not isinstance(expression, Series))
        for index, part in enumerate(inner, 1)
        for ends in _can_end(part)
    ]


def _copies(branch: Expression) -> list[Copy]:
    items = branch.items if isinstance(branch, Series) else (branch,)
    return [item for item in items if isinstance(item, Copy)]


def _repeats_a_large_choice(branches: Sequence[Expression]) -> bool:
    """Whether these are the branches of one unfolded `(a | b | ...)+`, with or without the ε of a `*`.

    A few nodes may come before the choice, as a statement's label does.
    """
    copies = _copies(branches[-1])
    lengths = [len(_copies(branch)) for branch in branches if branch != EMPTY]
    if lengths != list(range(1, len(copies) + 1)) or not isinstance(copies[-1].body, Repeat):
        return False
    ends = _can_end(copies[0])
    return sum(ends) >= _MANY and ends.count(False) <= 3
