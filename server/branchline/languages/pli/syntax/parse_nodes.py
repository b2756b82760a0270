"""The parse tree of a phrase, built from its reductions. It holds no text, so statements can share it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from branchline.languages.pli.syntax.lalr import Reduction


class ParseNode(NamedTuple):
    symbol: str
    size: int
    """How many tokens it spans."""
    children: Sequence[ParseNode] = ()
    reduction: Reduction | None = None
    """None for a token."""


@cache
def _token(terminal: str) -> ParseNode:
    return ParseNode(terminal, 1)


def build_nodes(symbols: Sequence[str], reductions: Iterable[Reduction]) -> list[ParseNode]:
    """The parse tree of each of `symbols`, whose rules `reductions` spell in postfix order."""
    done: list[ParseNode] = []

    def take(children: Sequence[str]) -> list[ParseNode]:
        return [done.pop() if child.islower() else _token(child) for child in reversed(children)][::-1]

    for reduction in reductions:
        children = take(reduction.children)
        done.append(ParseNode(reduction.rule, sum([child.size for child in children]), children, reduction))
    return take(symbols)


def positioned(row: Sequence[ParseNode], first: int) -> Iterator[tuple[ParseNode, int]]:
    """Each of a row of nodes with the position of its first token."""
    for node in row:
        yield node, first
        first += node.size


def walk(row: Sequence[ParseNode], first: int) -> Iterator[tuple[ParseNode, int]]:
    """Every rule in a row of nodes, in pre-order, with the position of its first token."""
    pending = list(positioned(row, first))[::-1]
    while pending:
        node, position = pending.pop()
        if node.reduction:
            yield node, position
            pending += reversed(list(positioned(node.children, position)))
