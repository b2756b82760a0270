"""The parse tree of a statement. It holds no text and no positions, so equal subtrees are one object."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count

_BITS: defaultdict[str, int] = defaultdict((1 << number for number in count()).__next__)


class ParseNode:
    """A rule with its children, or a token. It is compared by identity."""

    __slots__ = ("children", "depth", "rules", "size", "symbol", "symbols")

    def __init__(self, symbol: str, children: Sequence[ParseNode] = ()) -> None:
        size, depth, rules = 0, 0, _BITS[symbol] if children else 0
        for child in children:
            size += child.size
            rules |= child.rules
            if child.depth > depth:
                depth = child.depth
        self.symbol, self.children = symbol, children
        self.symbols: tuple[str, ...] = tuple([child.symbol for child in children])
        """Those of its children."""
        self.size: int = size if children else int(symbol.isupper())
        """How many terminals it spans."""
        self.depth: int = depth + 1
        self.rules: int = rules
        """A bit for each rule in the tree."""

    def has(self, *rules: str) -> bool:
        """Whether the tree holds one of these rules."""
        return bool(self.rules & rule_bits(*rules))

    @property
    def is_foreign(self) -> bool:
        """Whether it is, or has as a child, a form of another dialect. Such a node is not counted."""
        return any(symbol.startswith("foreign_") for symbol in (self.symbol, *self.symbols))


@cache
def rule_bits(*rules: str) -> int:
    return sum({_BITS[rule] for rule in rules})


@cache
def token(terminal: str) -> ParseNode:
    return ParseNode(terminal)


def positioned(row: Sequence[ParseNode], first: int) -> Iterator[tuple[ParseNode, int]]:
    """Each of a row of nodes with the position of its first terminal."""
    for node in row:
        yield node, first
        first += node.size


def walk(row: Sequence[ParseNode], first: int, *rules: str) -> Iterator[tuple[ParseNode, int]]:
    """The nodes of these rules, or of all, in pre-order, each with the position of its first terminal."""
    wanted = rule_bits(*rules) if rules else -1
    pending = list(positioned(row, first))[::-1]
    while pending:
        node, position = pending.pop()
        if node.rules & wanted:
            if not rules or node.symbol in rules:
                yield node, position
            position += node.size
            for child in reversed(node.children):
                position -= child.size
                if child.rules & wanted:
                    pending.append((child, position))
