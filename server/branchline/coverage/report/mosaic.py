"""The whole grammar at a glance, with a square for each node."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from html import escape
from math import ceil, sqrt

from branchline.coverage.layout import Diagram
from branchline.coverage.report.figures import HEATS, Figures, Tally, total
from branchline.coverage.report.pieces import goes_to, legend
from branchline.wording import plural

_PITCH = 9
_HALF_LETTER = 3
_TILE_SQUARES = 400


def mosaics(figures: Figures, width: int) -> str:
    sequence = figures.coverage.language.sequence_rule
    apart = sequence if figures.layout.depth else None
    rules = [rule for rule, tally in figures.by_rule.items() if rule != apart and tally.nodes]
    nodes, columns = sum(figures.by_rule[rule].nodes for rule in rules), width // _PITCH
    # Squares shrink before the mosaic grows taller than a third of its width.
    rows = max(3, min(ceil(nodes / columns), ceil(sqrt(nodes / 3))))
    columns = max(ceil(nodes / rows), columns * 9 // 10)
    drawn, middles, filled = [], {}, 0
    for rule in rules:
        tally = figures.by_rule[rule]
        title = f"<title>{escape(rule)}: {tally.covered:,} of {plural(tally.nodes, 'choice')}</title>"
        target = f'<path class="target" d="{_runs(filled, tally.nodes, rows)}"/>'
        drawn.append(f"<g {goes_to(rule)}>{title}{target}{_squares(tally.by_heat, filled, rows)}</g>")
        middles[rule] = (filled + tally.nodes // 2) // rows * _PITCH + 4
        filled += tally.nodes
    drawn += _landmarks(figures, middles, columns * _PITCH, rows * _PITCH)
    heading = "Rule by rule" if apart else "The grammar"
    return (
        f'<div class="above"><h2>{heading} <small>a square is a choice</small></h2>'
        f"{legend(figures, of_diagram=False)}</div>{_svg('mosaic', ''.join(drawn), columns, rows + 2)}"
        f"{_sequences(figures, apart) if apart else ''}"
    )


def _landmarks(figures: Figures, middles: dict[str, int], width: int, y: int) -> Iterator[str]:
    """As many names under the mosaic as fit: the hottest rules, and between them the largest."""
    taken: list[tuple[int, int]] = []
    for rule in sorted(
        middles, key=lambda rule: (-figures.by_rule[rule].by_heat[-1], -figures.by_rule[rule].nodes)
    ):
        x, half = middles[rule], len(rule) * _HALF_LETTER + 6
        if half <= x <= width - half and all(abs(x - other) >= half + its for other, its in taken):
            taken.append((x, half))
            yield f'<g {goes_to(rule)}><rect x="{x}" y="{y}" width="1" height="5"/>'
            yield f'<text x="{x}" y="{y + 15}">{escape(rule)}</text></g>'


def _sequences(figures: Figures, rule: str) -> str:
    """A tile for each clause that a statement sequence can stand in, whatever is around that."""
    inside: dict[str, list[Diagram]] = {context[-1]: [] for context in figures.layout.contexts_of(rule)}
    for context in figures.busiest(rule):
        inside[context[-1]].append((context, rule))
    tallies = {name: total(figures.by_diagram[each] for each in inside[name]) for name in inside}
    most = max(tally.nodes for tally in tallies.values())
    scale = ceil(most / _TILE_SQUARES) or 1
    rows = max(3, round(sqrt(most / scale / 4)))
    columns = ceil(max(sum(_scaled(tally, scale)) for tally in tallies.values()) / rows)
    tiles = "".join(
        f"<button {goes_to(rule, inside[name][0][0])}>"
        f"<span>{escape(name)}<small>{tally.percent}</small></span>"
        f"{_svg('', _squares(_scaled(tally, scale), 0, rows), columns, rows)}</button>"
        for name, tally in tallies.items()
        if tally.nodes
    )
    unit = f"; a square is {scale} choices" * (scale > 1)
    heading = f"<h2>Statement sequences <small>by enclosing construct{unit}</small></h2>"
    return f'{heading}<div class="tiles">{tiles}</div>'


def _scaled(tally: Tally, scale: int) -> list[int]:
    return [ceil(nodes / scale) for nodes in tally.by_heat]


def _squares(by_heat: Sequence[int], filled: int, rows: int) -> str:
    strokes = []
    for heat in reversed(HEATS):
        if by_heat[heat]:
            strokes.append(f'<path class="heat{heat}" d="{_runs(filled, by_heat[heat], rows)}"/>')
            filled += by_heat[heat]
    return "".join(strokes)


def _runs(first: int, count: int, rows: int) -> str:
    """Down one column after another. The style sheet's dashes cut each stroke into squares."""
    steps = []
    while count:
        column, row = divmod(first, rows)
        run = min(count, rows - row)
        steps.append(f"M{column * _PITCH + 4} {row * _PITCH}v{run * _PITCH - 1}")
        first, count = first + run, count - run
    return "".join(steps)


def _svg(style: str, content: str, columns: int, rows: int) -> str:
    box = f"0 0 {columns * _PITCH} {rows * _PITCH}"
    return f'<svg class="squares {style}" viewBox="{box}" aria-hidden="true">{content}</svg>'
