"""The unfolded repetition of a large choice, such as a statement sequence, drawn as a matrix.

Every copy of the choice has the same options, so the labels are written once and each copy is a column of
counts beside them. The branches (one item, two, ... and more) stand side by side. At N=4, 45 kinds of
statement take 45 rows where the usual drawing takes 225.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from branchline.grammar.railroad.shapes import DiagramPart, NodeBox
from branchline.grammar.railroad.svg import RADIUS, SvgBuilder, text_width
from branchline.wording import ordinal

_ROW = 21
_CELL = 18
_HEAD = 36
_LEAST_PITCH = 50
_MOST_PITCH = 104
_BETWEEN = 14


@dataclass(frozen=True)
class MatrixColumn:
    """One copy of the choice, with a row for each node."""

    boxes: Sequence[NodeBox]
    ends: Sequence[bool]
    """False for a node that comes before the choice. It stands on a spur, and the track goes on past it."""
    loop: bool


Branch = Sequence[MatrixColumn]


class MatrixLayout(DiagramPart):
    up = 22

    def __init__(self, branches: Sequence[Branch], pitch: int) -> None:
        self.branches, self.pitch = branches, pitch
        self.carry(box for branch in branches for column in branch for box in column.boxes)
        self.labels = _label_width(branches[0][0])
        self.width = self.labels + _width(branches, pitch)
        self.exit = _HEAD + len(branches[0][0].boxes) * _ROW + 2
        self.down = self.exit + RADIUS // 2

    def draw(self, svg: SvgBuilder, x: int, y: int) -> None:
        self._draw_labels(svg, x, y + _HEAD)
        left = x + self.labels + RADIUS
        for branch in self.branches:
            self._draw_branch(svg, branch, left, (x, y))
            left += _width([branch], self.pitch)

    def _draw_labels(self, svg: SvgBuilder, x: int, y: int) -> None:
        columns = [column for branch in self.branches for column in branch]
        for label, row in zip(_labels(columns[0]), zip(*(column.boxes for column in columns))):
            if any(box.routed for box in row) and label == row[0].view.label:
                style = "routed"
            elif all(box.view.excluded for box in row):
                style = "excluded"
            else:
                style = "seen" if any(box.visited for box in row) else "unseen"
            svg.row_label(x, y, label, row[0].view.rule, style)
            y += _ROW

    def _draw_branch(self, svg: SvgBuilder, branch: Branch, left: int, start: tuple[int, int]) -> None:
        top, bottom, pitch = start[1], start[1] + self.exit, self.pitch
        right = left + len(branch) * pitch
        layer = "used" if any(box.visited for box in branch[0].boxes) else "idle"
        end = (start[0] + self.width, bottom)
        title = f"{len(branch)} or more" if branch[-1].loop else f"just {len(branch)}"
        svg.text("middle heading", (left + right) // 2, top - 12, title)
        route = [start, (left, top)]
        for position, column in enumerate(branch):
            bus = left + position * pitch
            middle = bus + pitch // 2
            svg.text("middle", middle, top + 16, ordinal(position + 1) + "+" * column.loop)
            for level in _draw_column(svg, column, bus, top + _HEAD, pitch):
                route += [(bus, level), (bus + pitch, level)]
            if position:
                svg.rails(layer, (bus, top + _HEAD), (bus, bottom - _ROW - 2))
        svg.rails(layer, start, (left, top), (left, bottom - _ROW - 2))
        svg.rails(layer, (right, top + _HEAD), (right, bottom), end)
        if len(route) > 2:
            svg.rails("route", *route, (right, bottom), end)


def _draw_column(svg: SvgBuilder, column: MatrixColumn, bus: int, y: int, pitch: int) -> list[int]:
    """Returns the height at which the route crosses the column, if it does."""
    crossings, spurs = [], []
    stub = RADIUS + (pitch - _LEAST_PITCH) // 5
    for box, ends in zip(column.boxes, column.ends):
        if not box.routed:
            svg.track(box, (bus, y), (bus + (pitch if ends else stub), y))
        elif ends:
            crossings.append(y)
        else:
            spurs.append(y)
        bounds = (bus + stub, y, pitch - 2 * stub, _CELL)
        svg.node(box.index, box.view, box.routed, bounds, named=False)
        y += _ROW
    for spur in spurs:
        svg.rails("route", (bus + stub, spur), (bus, spur), (bus, crossings[0]), (bus + stub, crossings[0]))
    return crossings


def matrices(branches: Sequence[Branch], room: int) -> list[MatrixLayout]:
    """The branches in as few matrices as fit `room`, each with the labels. Spare room widens the columns."""
    room -= _label_width(branches[0][0])
    bands: list[list[Branch]] = [[]]
    for branch in branches:
        if bands[-1] and _width([*bands[-1], branch], _LEAST_PITCH) > room:
            bands.append([])
        bands[-1].append(branch)
    pitch = min((room - _width(band, 0)) // sum(map(len, band)) for band in bands)
    return [MatrixLayout(band, max(_LEAST_PITCH, min(pitch, _MOST_PITCH))) for band in bands]


def _labels(column: MatrixColumn) -> list[str]:
    """Out of its place on the track an ε says little, so it is named for what it skips."""
    labels = [box.view.label for box in column.boxes]
    return [
        f"no {skipped}" if label == "ε" else label for label, skipped in zip(labels, [*labels[1:], "more"])
    ]


def _label_width(column: MatrixColumn) -> int:
    return 4 + max(map(text_width, _labels(column)))


def _width(branches: Sequence[Branch], pitch: int) -> int:
    return sum(len(branch) * pitch + _BETWEEN for branch in branches)
