"""The parse tree of a whole text, for checking and finding places. Nodes are made when first asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from branchline.grammar.graph import Context
from branchline.languages.base import Problem, Span
from branchline.languages.pli import reader
from branchline.languages.pli.groups import Group, Place
from branchline.languages.pli.phrases import Phrase
from branchline.languages.pli.shapes import Shape, placed
from branchline.settings import Dialect


class Node:
    """A rule or a token, under its name in the grammar."""

    def __init__(
        self,
        source: reader.Source,
        symbol: str,
        extent: Callable[[], tuple[int, int]],
        children: Callable[[], list[Node]] | None = None,
        context: Context = (),
    ) -> None:
        self.symbol = symbol
        self.context = context
        """The clauses around a `block`."""
        self._source, self._extent, self._children = source, extent, children

    @cached_property
    def children(self) -> Sequence[Node]:
        return self._children() if self._children else ()

    @cached_property
    def span(self) -> Span:
        return self._source.span(*self._extent())

    @property
    def text(self) -> str:
        """A token as written; empty for a rule."""
        return "" if self._children else self._source.code[slice(*self._extent())]

    def child(self, symbol: str) -> Node | None:
        return next((child for child in self.children if child.symbol == symbol), None)

    def all(self, symbol: str) -> list[Node]:
        return [child for child in self.children if child.symbol == symbol]

    def walk(self) -> Iterator[Node]:
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.children))

    def tokens(self) -> Iterator[Node]:
        return (node for node in self.walk() if not node._children)

    def __repr__(self) -> str:
        return f"<{self.symbol} {self.text}>" if self.text else f"<{self.symbol}>"


class Tree(NamedTuple):
    root: Node
    """A `program`, or the `block` of a fragment. Statements with errors are not in it."""
    errors: Sequence[Problem]
    dialect: Dialect


@lru_cache(maxsize=1)
def parse(text: str, dialect: Dialect) -> Tree:
    source = reader.read(text, dialect)
    nodes = Nodes(source)
    root = source.blocks.root
    return Tree(nodes.group(root) if root.key else nodes.block(root), source.errors, source.dialect)


class Nodes:
    """Makes the nodes of one source."""

    def __init__(self, source: reader.Source) -> None:
        self.source = source

    def shape(self, index: int, shape: Shape, first: int) -> Node:
        def children() -> list[Node]:
            return [self.shape(index, *child) for child in placed(shape.children, first)]

        def extent() -> tuple[int, int]:
            return self.source.extent(index, first, first + shape.size)

        return Node(self.source, shape.symbol, extent, children if shape.reduction else None)

    def phrase(self, index: int, phrase: Phrase) -> list[Node]:
        if phrase.symbols == ("PROCESS_LINE",):
            return [Node(self.source, "PROCESS_LINE", lambda: self.source.whole(self.source.process or 0))]
        return [self.shape(index, *child) for child in placed(phrase.shapes, phrase.first)]

    def part(self, part: Group | Place) -> Node:
        if isinstance(part, Group):
            return self.group(part)
        index, phrase = part
        return Node(
            self.source,
            phrase.symbols[0],
            lambda: self.extent(part),
            lambda: list(self.phrase(index, phrase)[0].children),
        )

    def block(self, group: Group) -> Node:
        def extent() -> tuple[int, int]:
            parts = group.parts
            return (self.extent(parts[0])[0], self.extent(parts[-1])[1]) if parts else (0, 0)

        return Node(self.source, "block", extent, lambda: list(map(self.part, group.parts)), group.context)

    def group(self, group: Group) -> Node:
        def children() -> list[Node]:
            inner = [self.block(group)] if group.sequence else map(self.part, group.parts)
            tail = self.phrase(group.last, group.tail) if group.tail else []
            return [*self.phrase(group.first, group.head), *inner, *tail]

        return Node(self.source, group.rule, lambda: self.extent(group), children)

    def extent(self, part: Group | Place) -> tuple[int, int]:
        """A part starts with a phrase and, unless it is a prefix, ends with a statement."""
        source = self.source
        if isinstance(part, Group):
            index, phrase, last = part.first, part.head, part.last
        else:
            index, phrase = part
            last = index
            if phrase.symbols == ("prefix",):
                return source.extent(index, phrase.first, phrase.first + phrase.shapes[0].size)
        start = source.extent(index, phrase.first, phrase.first + 1) if phrase.first else source.whole(index)
        return start[0], source.whole(last)[1]
