"""The tree of a phrase, rebuilt from its reductions for the few uses that need more than counts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from branchline.languages.pli.driver import Reduction


class Shape(NamedTuple):
    symbol: str
    size: int
    """How many tokens it spans."""
    children: Sequence[Shape] = ()
    reduction: Reduction | None = None
    """None for a token."""


@cache
def _token(terminal: str) -> Shape:
    return Shape(terminal, 1)


def shapes(symbols: Sequence[str], reductions: Iterable[Reduction]) -> list[Shape]:
    """The shape of each of `symbols`, whose rules `reductions` spell in postfix order."""
    done: list[Shape] = []

    def take(children: Sequence[str]) -> list[Shape]:
        return [done.pop() if child.islower() else _token(child) for child in reversed(children)][::-1]

    for reduction in reductions:
        children = take(reduction.children)
        done.append(Shape(reduction.rule, sum([child.size for child in children]), children, reduction))
    return take(symbols)


def placed(row: Sequence[Shape], first: int) -> Iterator[tuple[Shape, int]]:
    """Each of a row of shapes with the position of its first token."""
    for shape in row:
        yield shape, first
        first += shape.size


def walk(row: Sequence[Shape], first: int) -> Iterator[tuple[Shape, int]]:
    """Every rule in a row of shapes, in pre-order, with the position of its first token."""
    pending = list(placed(row, first))[::-1]
    while pending:
        shape, position = pending.pop()
        if shape.reduction:
            yield shape, position
            pending += reversed(list(placed(shape.children, position)))
