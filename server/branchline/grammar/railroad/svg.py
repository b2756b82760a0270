"""The SVG itself: tracks with rounded corners, and the boxes of the nodes."""

from __future__ import annotations

from html import escape
from typing import NamedTuple, Protocol

from branchline.wording import plural

RADIUS = 8
LETTER = 7.2
"""The advance of one letter of a 12-pixel monospace font."""
COUNT_WIDTH = 38
BOX_PADDING = COUNT_WIDTH + 16
"""How much wider a node's box is than its label."""
MAX_LABEL = 60

Point = tuple[int, int]


class NodeView(NamedTuple):
    """What a diagram says about one node."""

    label: str
    visits: int
    heat: int
    """0 for a node that nothing visits, then 1 to 5."""
    rule: str | None = None
    """The rule that the node stands for, if it has a diagram of its own."""
    excluded: str | None = None
    """Why the node does not count."""
    place: str = ""
    """Where it stands in an unfolded repetition."""


class Highlight(Protocol):
    @property
    def visited(self) -> bool: ...

    @property
    def routed(self) -> bool: ...


def abbreviate(count: int) -> str:
    """At most four characters, rounded down."""
    for size, unit in ((10**9, "G"), (10**6, "M"), (1000, "k")):
        if count >= size:
            return f"{count * 10 // size / 10:g}{unit}" if count < 10 * size else f"{count // size}{unit}"
    return str(count)


def shorten(label: str, most: int = MAX_LABEL) -> str:
    return label if len(label) <= most else label[: most - 1] + "…"


def text_width(label: str) -> int:
    return round(len(shorten(label)) * LETTER)


class SvgBuilder:
    def __init__(self) -> None:
        self._tracks: dict[str, list[str]] = {"idle": [], "used": [], "route": []}
        self._above: list[str] = []

    def track(self, leads_to: Highlight, *points: Point) -> None:
        """A track through `points`, each level with the one before it or plumb."""
        self.rails("route" if leads_to.routed else "used" if leads_to.visited else "idle", *points)

    def rails(self, layer: str, *points: Point) -> None:
        points = tuple(p for p, before in zip(points, (None, *points)) if p != before)
        steps = ["M{} {}".format(*points[0])]
        for before, corner, after in zip(points, points[1:], points[2:]):
            radius = min(RADIUS, _distance(before, corner), _distance(corner, after) // 2)
            start, end = _towards(corner, before, radius), _towards(corner, after, radius)
            steps.append("L{} {}Q{} {} {} {}".format(*start, *corner, *end))
        self._tracks[layer].append("".join(steps) + "L{} {}".format(*points[-1]))

    def terminus(self, x: int, y: int) -> None:
        self._above.append(f'<circle class="terminus" cx="{x}" cy="{y}" r="4.5"/>')

    def arrow_back(self, x: int, y: int) -> None:
        self._above.append(f'<path class="arrow" d="M{x + 3} {y - 4}l-7 4l7 4z"/>')

    def text(self, style: str, x: int, y: int, text: str) -> None:
        self._above.append(f'<text class="{style}" x="{x}" y="{y + 4}">{escape(shorten(text))}</text>')

    def sign(self, x: int, y: int, width: int, label: str) -> None:
        self._above.append(f'<rect class="sign" x="{x}" y="{y - 8}" width="{width}" height="16" rx="8"/>')
        self.text("middle", x + width // 2, y, label)

    def row_label(self, x: int, y: int, label: str, rule: str | None, style: str) -> None:
        opens = f' data-rule="{escape(rule)}"' if rule else ""
        self._above.append(
            f'<text class="label {style}" x="{x}" y="{y + 4}"{opens}>{escape(shorten(label))}</text>'
        )

    def node(
        self, index: int, view: NodeView, routed: bool, box: tuple[int, int, int, int], named: bool
    ) -> None:
        """`box` is left, middle, width and height. A node that is not `named` shows its count alone."""
        x, y, width, height = box
        state = "excluded" if view.excluded else f"heat{view.heat}"
        visits = plural(view.visits, "visit") if view.visits else "never visited"
        notes = [visits, view.place, view.excluded and f"left out: {view.excluded}"]
        title = f"{view.label}: {'; '.join(filter(None, notes))}"
        count = "–" if view.excluded and not view.visits else abbreviate(view.visits)
        opens = f' data-rule="{escape(view.rule)}"' if view.rule else ""
        corner = 4 if view.rule or not named else height // 2
        half = height // 2
        middle = width - COUNT_WIDTH // 2 - 1 if named else width // 2
        label = ""
        if named:
            # The count of a rule's node is a target apart, as a click on its name opens that rule.
            name = f'<rect class="name" y="-{half}" width="{width - COUNT_WIDTH}" height="{height}"/>'
            divider = f'<path class="divider" d="M{width - COUNT_WIDTH} -{half}v{height}"/>'
            shown = shorten(view.label, min(round((width - BOX_PADDING) / LETTER), MAX_LABEL))
            text = f'<text x="9" y="4">{escape(shown)}</text>'
            label = f'{divider}<g class="opens"{opens}>{name}{text}</g>' if view.rule else divider + text
        self._above.append(
            f'<g class="node {state}{" routed" * routed}" data-node="{index}" role="button" '
            f'tabindex="{-bool(index)}" transform="translate({x} {y})"{opens.replace("-rule", "-leads")}>'
            f"<title>{escape(title)}</title>"
            f'<rect class="box" y="-{half}" width="{width}" height="{height}" rx="{corner}"/>'
            f'{label}<text class="count" x="{middle}" y="4">{count}</text></g>'
        )

    def document(self, width: int, height: int) -> str:
        tracks = "".join(f'<path class="{name}" d="{"".join(d)}"/>' for name, d in self._tracks.items())
        return (
            f'<svg class="railroad" role="group" aria-label="Railroad diagram" width="{width}" '
            f'height="{height}" viewBox="0 0 {width} {height}">{tracks}{"".join(self._above)}</svg>'
        )


def _distance(a: Point, b: Point) -> int:
    return abs(a[0] - b[0]) + abs(a[1] - b[1])


def _towards(start: Point, goal: Point, length: int) -> Point:
    x, y = ((a < b) - (b < a) for a, b in zip(start, goal))
    return start[0] + x * length, start[1] + y * length
