"""The parse tree of a whole text, for checking and finding places. Nodes are made when first asked for."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from branchline.grammar.graph import Context
from branchline.languages.base import Problem, Span
from branchline.languages.pli import reader
from branchline.languages.pli.groups import Group, Place
from branchline.languages.pli.phrases import Phrase
from branchline.languages.pli.shapes import Shape, placed
from branchline.settings import Dialect


class Node(ABC):
    """A rule or a token, under its name in the grammar."""

    __slots__ = ("_children", "_source", "symbol")
    symbol: str
    _source: reader.Source
    _children: Sequence[Node] | None

    @abstractmethod
    def _extent(self) -> tuple[int, int]: ...

    @abstractmethod
    def _make_children(self) -> Sequence[Node]: ...

    @property
    def children(self) -> Sequence[Node]:
        if self._children is None:
            self._children = self._make_children()
        return self._children

    @property
    def context(self) -> Context:
        """The clauses around a `block`."""
        return ()

    @property
    def span(self) -> Span:
        return self._source.span(*self._extent())

    @property
    def text(self) -> str:
        """A token as written; empty for a rule."""
        return "" if self.symbol.islower() else self._source.code[slice(*self._extent())]

    def child(self, symbol: str) -> Node | None:
        for child in self.children:
            if child.symbol == symbol:
                return child
        return None

    def all(self, symbol: str) -> list[Node]:
        return [child for child in self.children if child.symbol == symbol]

    def walk(self) -> Iterator[Node]:
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.children))

    def tokens(self) -> Iterator[Node]:
        return (node for node in self.walk() if not node.symbol.islower())

    def __repr__(self) -> str:
        return f"<{self.symbol} {self.text}>" if self.text else f"<{self.symbol}>"


class _Within(Node):
    """A node inside one statement. Nearly all are, so it is kept light."""

    __slots__ = ("_first", "_index", "_shape")

    def __init__(self, source: reader.Source, index: int, shape: Shape, first: int) -> None:
        self.symbol, self._source, self._children = shape.symbol, source, None
        self._index, self._shape, self._first = index, shape, first

    def _extent(self) -> tuple[int, int]:
        return self._source.extent(self._index, self._first, self._first + self._shape.size)

    def _make_children(self) -> Sequence[Node]:
        children, first = [], self._first
        for shape in self._shape.children:
            children.append(_Within(self._source, self._index, shape, first))
            first += shape.size
        return children


class _Across(Node):
    """A whole statement, or more than one."""

    def __init__(
        self,
        source: reader.Source,
        symbol: str,
        extent: Callable[[], tuple[int, int]],
        children: Callable[[], Sequence[Node]] = tuple,
        context: Context = (),
    ) -> None:
        self.symbol, self._source, self._children = symbol, source, None
        self._find_extent, self._find_children, self._context = extent, children, context

    @property
    def context(self) -> Context:
        return self._context

    def _extent(self) -> tuple[int, int]:
        return self._find_extent()

    def _make_children(self) -> Sequence[Node]:
        return self._find_children()


class Tree(NamedTuple):
    root: Node
    """A `program`, or the `block` of a fragment. Statements with errors are not in it."""
    errors: Sequence[Problem]
    dialect: Dialect


@lru_cache(maxsize=1)
def parse(text: str, dialect: Dialect) -> Tree:
    source = reader.OPEN.get((text, dialect)) or reader.read(text, dialect)
    nodes = Nodes(source)
    root = source.blocks.root
    return Tree(nodes.group(root) if root.key else nodes.block(root), source.errors, source.dialect)


class Nodes:
    """Makes the nodes of one source."""

    def __init__(self, source: reader.Source) -> None:
        self.source = source

    def phrase(self, index: int, phrase: Phrase) -> list[Node]:
        if phrase.symbols == ("PROCESS_LINE",):
            return [_Across(self.source, "PROCESS_LINE", lambda: self.source.whole(self.source.process or 0))]
        return [_Within(self.source, index, *child) for child in placed(phrase.shapes, phrase.first)]

    def part(self, part: Group | Place) -> Node:
        if isinstance(part, Group):
            return self.group(part)
        index, phrase = part
        return _Across(
            self.source,
            phrase.symbols[0],
            lambda: self.extent(part),
            lambda: list(self.phrase(index, phrase)[0].children),
        )

    def block(self, group: Group) -> Node:
        def extent() -> tuple[int, int]:
            parts = group.parts
            return (self.extent(parts[0])[0], self.extent(parts[-1])[1]) if parts else (0, 0)

        return _Across(self.source, "block", extent, lambda: list(map(self.part, group.parts)), group.context)

    def group(self, group: Group) -> Node:
        def children() -> list[Node]:
            inner = [self.block(group)] if group.sequence else map(self.part, group.parts)
            tail = self.phrase(group.last, group.tail) if group.tail else []
            return [*self.phrase(group.first, group.head), *inner, *tail]

        return _Across(self.source, group.rule, lambda: self.extent(group), children)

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
