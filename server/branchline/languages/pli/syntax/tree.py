"""The parse tree of a whole text, for the checker and the editor. Nodes are made when first asked for."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Self, final

from branchline.grammar.graph import Context
from branchline.languages.base import Diagnostic, Span
from branchline.languages.pli.syntax import reader
from branchline.languages.pli.syntax.groups import PhraseLocation, StatementGroup
from branchline.languages.pli.syntax.parse_nodes import ParseNode, positioned
from branchline.languages.pli.syntax.phrases import Phrase
from branchline.settings import SourceFormat


class Subtree(ABC):
    """A rule or a token, under its name in the grammar."""

    __slots__ = ("_children", "symbol")
    symbol: str
    _children: Sequence[Self] | None

    @abstractmethod
    def _make_children(self) -> Sequence[Self]: ...

    @property
    @abstractmethod
    def text(self) -> str:
        """A token's text; empty for a rule."""

    @property
    def children(self) -> Sequence[Self]:
        if self._children is None:
            self._children = self._make_children()
        return self._children

    def child(self, symbol: str) -> Self | None:
        for child in self.children:
            if child.symbol == symbol:
                return child
        return None

    def all(self, symbol: str) -> list[Self]:
        return [child for child in self.children if child.symbol == symbol]

    def walk(self) -> Iterator[Self]:
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.children))

    def tokens(self) -> Iterator[Self]:
        return (node for node in self.walk() if not node.symbol.islower())

    def __repr__(self) -> str:
        return f"<{self.symbol} {self.text}>" if self.text else f"<{self.symbol}>"


@final
class DetachedNode(Subtree):
    """A node with its tokens in capitals, but no location, so that many texts can share it."""

    __slots__ = ("node", "words")

    def __init__(self, node: ParseNode, first: int, words: Sequence[str]) -> None:
        self.symbol, self._children = node.symbol, None
        self.node, self.words = node, words[first : first + node.size]

    @property
    def text(self) -> str:
        return "" if self.node.children else self.words[0]

    def _make_children(self) -> Sequence[DetachedNode]:
        return [DetachedNode(*child, self.words) for child in positioned(self.node.children, 0)]


class SyntaxNode(Subtree):
    """A node at its location in one text."""

    __slots__ = ("_source", "statement")
    _source: reader.ParsedSource
    statement: int
    """The number of its first statement."""

    @abstractmethod
    def _extent(self) -> tuple[int, int]: ...

    @property
    def context(self) -> Context:
        """The clauses around a `block`."""
        return ()

    @property
    def span(self) -> Span:
        return self._source.span(*self._extent())

    @property
    def text(self) -> str:
        return "" if self.symbol.islower() else self._source.code[slice(*self._extent())]


class _InnerNode(SyntaxNode):
    """A node inside one statement. Nearly all nodes are, so it has slots."""

    __slots__ = ("_first", "_node")

    def __init__(self, source: reader.ParsedSource, index: int, node: ParseNode, first: int) -> None:
        self.symbol, self._source, self._children = node.symbol, source, None
        self.statement, self._node, self._first = index, node, first

    def _extent(self) -> tuple[int, int]:
        return self._source.extent(self.statement, self._first, self._first + self._node.size)

    def _make_children(self) -> Sequence[Any]:
        children, first = [], self._first
        for node in self._node.children:
            children.append(_InnerNode(self._source, self.statement, node, first))
            first += node.size
        return children


class _OuterNode(SyntaxNode):
    """A whole statement, or more than one."""

    def __init__(
        self,
        source: reader.ParsedSource,
        statement: int,
        symbol: str,
        extent: Callable[[], tuple[int, int]],
        children: Callable[[], Sequence[SyntaxNode]] = tuple,
        context: Context = (),
    ) -> None:
        self.symbol, self._source, self._children = symbol, source, None
        self.statement = statement
        self._find_extent, self._find_children, self._context = extent, children, context

    @property
    def context(self) -> Context:
        return self._context

    def _extent(self) -> tuple[int, int]:
        return self._find_extent()

    def _make_children(self) -> Sequence[Any]:
        return self._find_children()


class SyntaxTree(NamedTuple):
    root: SyntaxNode
    """A `program`, or the `block` of a fragment. Statements with errors are not in it."""
    errors: Sequence[Diagnostic]
    source_format: SourceFormat
    source: reader.ParsedSource


@lru_cache(maxsize=1)
def parse(text: str, source_format: SourceFormat) -> SyntaxTree:
    source = reader.OPEN.get((text, source_format)) or reader.read(text, source_format)
    nodes = NodeFactory(source)
    root = source.blocks.root
    return SyntaxTree(
        nodes.group(root) if root.key else nodes.block(root), source.errors, source.source_format, source
    )


class NodeFactory:
    """Makes the nodes of one source."""

    def __init__(self, source: reader.ParsedSource) -> None:
        self.source = source

    def phrase(self, index: int, phrase: Phrase) -> list[SyntaxNode]:
        if phrase.symbols == ("PROCESS_LINE",):
            return [
                _OuterNode(
                    self.source, 0, "PROCESS_LINE", lambda: self.source.whole(self.source.process or 0)
                )
            ]
        return [_InnerNode(self.source, index, *child) for child in positioned(phrase.nodes, phrase.first)]

    def part(self, part: StatementGroup | PhraseLocation) -> SyntaxNode:
        if isinstance(part, StatementGroup):
            return self.group(part)
        index, phrase = part
        return _OuterNode(
            self.source,
            index,
            phrase.symbols[0],
            lambda: self.extent(part),
            lambda: list(self.phrase(index, phrase)[0].children),
        )

    def block(self, group: StatementGroup) -> SyntaxNode:
        def extent() -> tuple[int, int]:
            parts = group.parts
            return (self.extent(parts[0])[0], self.extent(parts[-1])[1]) if parts else (0, 0)

        return _OuterNode(
            self.source,
            group.first,
            "block",
            extent,
            lambda: list(map(self.part, group.parts)),
            group.context,
        )

    def group(self, group: StatementGroup) -> SyntaxNode:
        def children() -> list[SyntaxNode]:
            inner = [self.block(group)] if group.sequence else map(self.part, group.parts)
            tail = self.phrase(group.last, group.tail) if group.tail else []
            return [*self.phrase(group.first, group.head), *inner, *tail]

        return _OuterNode(self.source, group.first, group.rule, lambda: self.extent(group), children)

    def extent(self, part: StatementGroup | PhraseLocation) -> tuple[int, int]:
        """A part starts with a phrase and, unless it is a prefix, ends with a statement."""
        source = self.source
        if isinstance(part, StatementGroup):
            index, phrase, last = part.first, part.head, part.last
        else:
            index, phrase = part
            last = index
            if phrase.symbols == ("prefix",):
                return source.extent(index, phrase.first, phrase.first + phrase.nodes[0].size)
        start = source.extent(index, phrase.first, phrase.first + 1) if phrase.first else source.whole(index)
        return start[0], source.whole(last)[1]
