"""The parts of a diagram: their sizes, and the tracks that join them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from branchline.grammar.railroad.pen import COUNT_WIDTH, RADIUS, Pen, Stop, text_width

GAP = 2 * RADIUS
"""The width that a track needs to turn off and straighten again."""
_HEIGHT = 22
_SPACE = 7
_JOINT = 12


class Shape(ABC):
    """The track enters on the left at height 0, and leaves on the right `exit` lower."""

    width: int
    up: int
    down: int
    exit = 0
    visited = False
    routed = False

    def carry(self, parts: Iterable[Shape]) -> None:
        for part in parts:
            self.visited |= part.visited
            self.routed |= part.routed

    @abstractmethod
    def draw(self, pen: Pen, x: int, y: int) -> None: ...


class Station(Shape):
    up = down = _HEIGHT // 2

    def __init__(self, index: int, stop: Stop, routed: bool) -> None:
        self.index, self.stop = index, stop
        self.visited, self.routed = stop.visits > 0, routed
        self.width = text_width(stop.label) + 16 + COUNT_WIDTH

    def draw(self, pen: Pen, x: int, y: int) -> None:
        pen.node(self.index, self.stop, self.routed, (x, y, self.width, _HEIGHT), named=True)


class Sign(Shape):
    """A separator, which is on the track but is no node."""

    up = down = 8

    def __init__(self, label: str) -> None:
        self.label = label
        self.width = text_width(label) + 9

    def draw(self, pen: Pen, x: int, y: int) -> None:
        pen.sign(x, y, self.width, self.label)


class Line(Shape):
    def __init__(self, items: Sequence[Shape]) -> None:
        self.items = items
        self.carry(items)
        *levels, self.exit = accumulate((item.exit for item in items), initial=0)
        self.width = sum(item.width + _JOINT for item in items) - _JOINT
        self.up = max(item.up - level for item, level in zip(items, levels))
        self.down = max(item.down + level for item, level in zip(items, levels))

    def draw(self, pen: Pen, x: int, y: int) -> None:
        for index, item in enumerate(self.items):
            if index:
                pen.track(self, (x - _JOINT, y), (x, y))
            item.draw(pen, x, y)
            x, y = x + item.width + _JOINT, y + item.exit


class Stack(Shape):
    """Lines one after another, the track winding back between them."""

    def __init__(self, lines: Sequence[Shape]) -> None:
        self.lines = lines
        self.carry(lines)
        self.levels = [0]
        for above, below in pairwise(lines):
            self.levels.append(self.levels[-1] + above.down + 4 * _SPACE + below.up)
        self.width = max(line.width for line in lines) + 2 * GAP
        self.up = lines[0].up
        self.down = self.levels[-1] + lines[-1].down
        self.exit = self.levels[-1] + lines[-1].exit

    def draw(self, pen: Pen, x: int, y: int) -> None:
        approach = [(x, y)]
        for line, level in zip(self.lines, self.levels):
            if level:
                approach.append((x + RADIUS, y + level))
            pen.track(self, *approach, (x + GAP, y + level))
            line.draw(pen, x + GAP, y + level)
            right, out = x + GAP + line.width, y + level + line.exit
            back = y + level + line.down + 2 * _SPACE
            approach = [(right, out), (right + _JOINT, out), (right + _JOINT, back), (x + RADIUS, back)]
        pen.track(self, approach[0], (x + self.width, y + self.exit))


def wrapped(items: Sequence[Shape], room: int) -> Shape:
    if (whole := Line(items)).width <= room:
        return whole
    lines: list[list[Shape]] = [[]]
    for item in items:
        if lines[-1] and not isinstance(item, Sign) and Line([*lines[-1], item]).width > room - 2 * GAP:
            lines.append([])
        lines[-1].append(item)
    return Stack([Line(line) for line in lines]) if len(lines) > 1 else whole


class Fork(Shape):
    """Options one below another."""

    def __init__(self, options: Sequence[Shape]) -> None:
        self.options = options
        self.carry(options)
        self.levels = [0]
        for above, below in pairwise(options):
            self.levels.append(self.levels[-1] + above.down + _SPACE + below.up)
        self.width = max(option.width for option in options) + 2 * GAP
        self.up = options[0].up
        self.down = self.levels[-1] + options[-1].down
        self.exit = options[0].exit

    def draw(self, pen: Pen, x: int, y: int) -> None:
        left, right = x + RADIUS, x + self.width - RADIUS
        for option, level in zip(self.options, self.levels):
            at, out = y + level, y + level + option.exit
            pen.track(option, (x, y), (left, y), (left, at), (x + GAP, at))
            option.draw(pen, x + GAP, at)
            leave = (x + GAP + option.width, out)
            pen.track(option, leave, (right, out), (right, y + self.exit), (x + self.width, y + self.exit))


class Grid(Shape):
    """A long choice in columns, which hang from a track along the top and drain into one along the bottom."""

    def __init__(self, columns: Sequence[Fork]) -> None:
        self.columns = columns
        self.carry(columns)
        self.width = sum(column.width + RADIUS for column in columns) - RADIUS
        self.top = max(column.up for column in columns) + _SPACE + 4
        self.up = RADIUS // 2
        self.exit = self.top + max(column.down for column in columns) + _SPACE + 4
        self.down = self.exit + RADIUS // 2

    def draw(self, pen: Pen, x: int, y: int) -> None:
        start, end = (x, y), (x + self.width, y + self.exit)
        for column in self.columns:
            left, right = x + RADIUS, x + column.width - RADIUS
            for option, level in zip(column.options, column.levels):
                at = y + self.top + level
                out = at + option.exit
                pen.track(option, start, (left, y), (left, at), (x + GAP, at))
                if isinstance(option, Station):  # as wide as its column, so that the counts line up
                    option.width = column.width - 2 * GAP
                option.draw(pen, x + GAP, at)
                pen.track(option, (x + GAP + option.width, out), (right, out), (right, end[1]), end)
            x += column.width + RADIUS


def grid(options: Sequence[Shape], room: int) -> Shape:
    """As many columns as fit, but none so short that the choice stops looking like a list."""
    for count in range(min(len(options) // 6, room // 100), 1, -1):
        rows = -(-len(options) // count)
        shape = Grid([Fork(options[first : first + rows]) for first in range(0, len(options), rows)])
        if shape.width <= room:
            return shape
    return Fork(options)


class Loop(Shape):
    def __init__(self, body: Shape, separator: str | None) -> None:
        self.body = body
        self.sign = Sign(separator) if separator else None
        self.carry([body])
        self.width = body.width + 2 * GAP
        self.back = body.down + (12 if separator else _SPACE)
        self.up, self.down, self.exit = body.up, self.back + (8 if separator else 4), body.exit

    def draw(self, pen: Pen, x: int, y: int) -> None:
        left, right, out, back = x + GAP, x + self.width - GAP, y + self.exit, y + self.back
        pen.track(self, (x, y), (left, y))
        self.body.draw(pen, left, y)
        pen.track(self, (right, out), (right + GAP, out))
        draw_return(pen, self.visited, (right, out), back, (left, y))
        if self.sign:
            self.sign.draw(pen, right - self.sign.width, back)


def draw_return(pen: Pen, visited: bool, start: tuple[int, int], level: int, end: tuple[int, int]) -> None:
    """The track that goes round a loop again. A proposed path passes a loop once, so never takes it."""
    right, left = start[0] + RADIUS, end[0] - RADIUS
    corners = (right, start[1]), (right, level), (left, level), (left, end[1])
    pen.rails("used" if visited else "idle", start, *corners, end)
    pen.arrow_back((left + right) // 2 - 4, level)
