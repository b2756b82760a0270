"""The parts of a diagram: their sizes, and the tracks that join them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from branchline.grammar.railroad.svg import BOX_PADDING, RADIUS, NodeView, SvgBuilder, text_width

GAP = 2 * RADIUS
"""The width that a track needs to turn off and straighten again."""
_HEIGHT = 22
_SPACE = 7
_JOINT = 12


class DiagramPart(ABC):
    """The track enters on the left at height 0, and leaves on the right `exit` lower."""

    width: int
    up: int
    down: int
    exit = 0
    visited = False
    routed = False

    def carry(self, parts: Iterable[DiagramPart]) -> None:
        for part in parts:
            self.visited |= part.visited
            self.routed |= part.routed

    @abstractmethod
    def draw(self, svg: SvgBuilder, x: int, y: int) -> None: ...


class NodeBox(DiagramPart):
    up = down = _HEIGHT // 2

    def __init__(self, index: int, view: NodeView, routed: bool, room: int) -> None:
        self.index, self.view = index, view
        self.visited, self.routed = view.visits > 0, routed
        self.width = min(text_width(view.label) + BOX_PADDING, room)

    def draw(self, svg: SvgBuilder, x: int, y: int) -> None:
        svg.node(self.index, self.view, self.routed, (x, y, self.width, _HEIGHT), named=True)


class SeparatorBox(DiagramPart):
    """A separator, which is on the track but is no node."""

    up = down = 8

    def __init__(self, label: str) -> None:
        self.label = label
        self.width = text_width(label) + 9

    def draw(self, svg: SvgBuilder, x: int, y: int) -> None:
        svg.sign(x, y, self.width, self.label)


class Row(DiagramPart):
    def __init__(self, items: Sequence[DiagramPart]) -> None:
        self.items = items
        self.carry(items)
        *levels, self.exit = accumulate((item.exit for item in items), initial=0)
        self.width = sum(item.width + _JOINT for item in items) - _JOINT
        self.up = max(item.up - level for item, level in zip(items, levels))
        self.down = max(item.down + level for item, level in zip(items, levels))

    def draw(self, svg: SvgBuilder, x: int, y: int) -> None:
        for index, item in enumerate(self.items):
            if index:
                svg.track(self, (x - _JOINT, y), (x, y))
            item.draw(svg, x, y)
            x, y = x + item.width + _JOINT, y + item.exit


class WrappedRows(DiagramPart):
    """Lines one after another, the track winding back between them."""

    def __init__(self, lines: Sequence[DiagramPart]) -> None:
        self.lines = lines
        self.carry(lines)
        self.levels = [0]
        for above, below in pairwise(lines):
            self.levels.append(self.levels[-1] + above.down + 4 * _SPACE + below.up)
        self.width = max(line.width for line in lines) + 2 * GAP
        self.up = lines[0].up
        self.down = self.levels[-1] + lines[-1].down
        self.exit = self.levels[-1] + lines[-1].exit

    def draw(self, svg: SvgBuilder, x: int, y: int) -> None:
        approach = [(x, y)]
        for line, level in zip(self.lines, self.levels):
            if level:
                approach.append((x + RADIUS, y + level))
            svg.track(self, *approach, (x + GAP, y + level))
            line.draw(svg, x + GAP, y + level)
            right, out = x + GAP + line.width, y + level + line.exit
            back = y + level + line.down + 2 * _SPACE
            approach = [(right, out), (right + _JOINT, out), (right + _JOINT, back), (x + RADIUS, back)]
        svg.track(self, approach[0], (x + self.width, y + self.exit))


def wrapped(items: Sequence[DiagramPart], room: int) -> DiagramPart:
    if (whole := Row(items)).width <= room:
        return whole
    lines: list[list[DiagramPart]] = [[]]
    for item in items:
        if (
            lines[-1]
            and not isinstance(item, SeparatorBox)
            and Row([*lines[-1], item]).width > room - 2 * GAP
        ):
            lines.append([])
        lines[-1].append(item)
    return WrappedRows([Row(line) for line in lines]) if len(lines) > 1 else whole


class Alternatives(DiagramPart):
    """Options one below another."""

    def __init__(self, options: Sequence[DiagramPart]) -> None:
        self.options = options
        self.carry(options)
        self.levels = [0]
        for above, below in pairwise(options):
            self.levels.append(self.levels[-1] + above.down + _SPACE + below.up)
        self.width = max(option.width for option in options) + 2 * GAP
        self.up = options[0].up
        self.down = self.levels[-1] + options[-1].down
        self.exit = options[0].exit

    def draw(self, svg: SvgBuilder, x: int, y: int) -> None:
        left, right = x + RADIUS, x + self.width - RADIUS
        for option, level in zip(self.options, self.levels):
            at, out = y + level, y + level + option.exit
            svg.track(option, (x, y), (left, y), (left, at), (x + GAP, at))
            option.draw(svg, x + GAP, at)
            leave = (x + GAP + option.width, out)
            svg.track(option, leave, (right, out), (right, y + self.exit), (x + self.width, y + self.exit))


class Grid(DiagramPart):
    """A long choice in columns, which hang from a track along the top and drain into one along the bottom."""

    def __init__(self, columns: Sequence[Alternatives]) -> None:
        self.columns = columns
        self.carry(columns)
        self.width = sum(column.width + RADIUS for column in columns) - RADIUS
        self.top = max(column.up for column in columns) + _SPACE + 4
        self.up = RADIUS // 2
        self.exit = self.top + max(column.down for column in columns) + _SPACE + 4
        self.down = self.exit + RADIUS // 2

    def draw(self, svg: SvgBuilder, x: int, y: int) -> None:
        start, end = (x, y), (x + self.width, y + self.exit)
        for column in self.columns:
            left, right = x + RADIUS, x + column.width - RADIUS
            for option, level in zip(column.options, column.levels):
                at = y + self.top + level
                out = at + option.exit
                svg.track(option, start, (left, y), (left, at), (x + GAP, at))
                if isinstance(option, NodeBox):  # as wide as its column, so that the counts line up
                    option.width = column.width - 2 * GAP
                option.draw(svg, x + GAP, at)
                svg.track(option, (x + GAP + option.width, out), (right, out), (right, end[1]), end)
            x += column.width + RADIUS


def grid(options: Sequence[DiagramPart], room: int) -> DiagramPart:
    """As many columns as fit, but none so short that the choice views looking like a list."""
    for count in range(min(len(options) // 6, room // 100), 1, -1):
        rows = -(-len(options) // count)
        shape = Grid([Alternatives(options[first : first + rows]) for first in range(0, len(options), rows)])
        if shape.width <= room:
            return shape
    return Alternatives(options)


class Repetition(DiagramPart):
    def __init__(self, body: DiagramPart, separator: str | None) -> None:
        self.body = body
        self.sign = SeparatorBox(separator) if separator else None
        self.carry([body])
        self.width = body.width + 2 * GAP
        self.back = body.down + (12 if separator else _SPACE)
        self.up, self.down, self.exit = body.up, self.back + (8 if separator else 4), body.exit

    def draw(self, svg: SvgBuilder, x: int, y: int) -> None:
        left, right, out, back = x + GAP, x + self.width - GAP, y + self.exit, y + self.back
        svg.track(self, (x, y), (left, y))
        self.body.draw(svg, left, y)
        svg.track(self, (right, out), (right + GAP, out))
        draw_return(svg, self.visited, (right, out), back, (left, y))
        if self.sign:
            self.sign.draw(svg, right - self.sign.width, back)


def draw_return(
    svg: SvgBuilder, visited: bool, start: tuple[int, int], level: int, end: tuple[int, int]
) -> None:
    """The track that goes round a loop again. A proposed path passes a loop once, so never takes it."""
    right, left = start[0] + RADIUS, end[0] - RADIUS
    corners = (right, start[1]), (right, level), (left, level), (left, end[1])
    svg.rails("used" if visited else "idle", start, *corners, end)
    svg.arrow_back((left + right) // 2 - 4, level)
