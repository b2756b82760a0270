"""An open PL/I text. It remembers the parse of each statement's text, so an edit parses only what changed."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence, Set
from typing import overload

from branchline.languages.base import (
    STATISTIC,
    Diagnostic,
    Document,
    Key,
    Members,
    ParseResult,
    Section,
    Span,
    Use,
    Word,
    with_line_feeds,
)
from branchline.languages.pli.semantics.analysis import Analysis
from branchline.languages.pli.syntax import highlighting, outline, reader, splitting
from branchline.languages.pli.syntax.groups import StatementGroup
from branchline.languages.pli.syntax.parse_nodes import ParseNode, positioned
from branchline.languages.pli.syntax.phrases import ParsedStatement
from branchline.languages.pli.syntax.sites import located_keys
from branchline.languages.pli.syntax.tree import NodeFactory
from branchline.processes import collector_paused
from branchline.settings import SourceFormat


class _LazySpans(Sequence[Span]):
    """A block can have thousands of children, of which a hover looks at few."""

    def __init__(self, length: int, span_of: Callable[[int], Span]) -> None:
        self._indexes, self._span_of = range(length), span_of

    def __len__(self) -> int:
        return len(self._indexes)

    @overload
    def __getitem__(self, index: int) -> Span: ...
    @overload
    def __getitem__(self, index: slice) -> list[Span]: ...
    def __getitem__(self, index: int | slice) -> Span | list[Span]:
        if isinstance(index, slice):
            return list(map(self._span_of, self._indexes[index]))
        return self._span_of(self._indexes[index])


class PliDocument(Document):
    def __init__(self, source_format: SourceFormat, members: Members | None) -> None:
        self._source_format = source_format
        self._members = members
        self._text = ""
        self._lines: list[str] | None = None
        self._known = splitting.IncrementalCache()
        self._source = reader.read("", source_format, self._known)
        self._analysis = Analysis(self._source, None, source_format)
        self._names: dict[tuple[str, ParsedStatement], list[tuple[int, tuple[str, str]]]] = {}

    def update(self, text: str) -> ParseResult:
        self._text, self._lines = text, None
        self._known.trim(8 * len(text) + 1_000_000)
        with collector_paused():
            self._source = reader.read(text, self._source_format, self._known)
            reader.OPEN[text, self._source.source_format] = self._source
            self._analysis = Analysis(self._source, self._members, self._source_format, self._analysis)
            return self._analysis.result()

    def warnings(self) -> Sequence[Diagnostic]:
        return self._source.warnings

    def margins(self, line: int) -> tuple[int, int | None]:
        source = self._source
        left, right = source.given.margins or (1, 0)
        if not source.has_right_margin:
            return left - 1, None
        if self._lines is None:
            self._lines = with_line_feeds(self._text).split("\n")
        if 0 <= line < len(self._lines):
            written, starts = self._lines[line], source.line_starts
            length = starts[line + 1] - starts[line] - 1 if line + 1 < len(starts) else right
            if "\t" in written and length < len(written.rstrip()):  # Tabs bring the sequence field nearer.
                right = min(right, length)
        return left - 1, right

    def uses(self, line: int | None = None) -> Iterator[Use]:
        source = self._source
        starts = source.line_starts
        if line is not None and not 0 <= line < len(starts) - 1:
            return
        start, end = (0, starts[-1]) if line is None else starts[line : line + 2]
        first = max(bisect_right(source.offsets, start) - 1, 0)
        after = min(bisect_left(source.offsets, end), len(source.parses))
        for group in source.blocks.closed:
            if group.first < after and group.last >= first:
                yield from self._of_group(group)
        for index in range(first, after):
            yield from self._of_statement(index, lambda _, left, right: left < end and right >= start)

    def _of_group(self, group: StatementGroup) -> Iterator[Use]:
        source = self._source
        nodes = NodeFactory(source)
        if group.sequence:
            spans = _LazySpans(len(group.parts), lambda part: source.span(*nodes.extent(group.parts[part])))
            yield Use(group.sequence, nodes.block(group).span, spans)
        if group.key:
            node = nodes.group(group)
            yield Use(
                group.key, node.span, _LazySpans(len(group.key[2]), lambda child: node.children[child].span)
            )

    def _of_statement(self, index: int, wanted: Callable[[Key, int, int], bool]) -> Iterator[Use]:
        """`wanted` is asked about each key, with the offsets at which its node starts and ends."""
        source = self._source
        for phrase in source.parses[index].phrases:
            for each, node, first in located_keys(phrase.root, phrase.first):
                extent = source.extent(index, first, first + node.size)
                if wanted(each.key, *extent):
                    row = list(positioned(node.children, first))
                    yield Use(each.key, source.span(*extent), self._spans(index, row))
        for finding in self._analysis.findings[index]:
            extent = source.extent(index, finding.first, finding.first + finding.size)
            if not finding.key.key[1].startswith(STATISTIC) and wanted(finding.key.key, *extent):
                yield Use(finding.key.key, source.span(*extent), [source.span(*extent)])

    def _spans(self, index: int, row: list[tuple[ParseNode, int]]) -> _LazySpans:
        source = self._source

        def span_of(child: int) -> Span:
            node, first = row[child]
            return source.span(*source.extent(index, first, first + node.size))

        return _LazySpans(len(row), span_of)

    def uses_of(self, keys: Set[Key]) -> Iterator[Use]:
        source = self._source
        holding = {parsed for parsed in set(source.parses) if any(each.key in keys for each in parsed.keys)}
        found = [
            self._of_group(group) for group in source.blocks.closed if {group.sequence, group.key} & keys
        ]
        found += [
            self._of_statement(index, lambda key, *_: key in keys)
            for index, parsed in enumerate(source.parses)
            if parsed in holding or any(each.key.key in keys for each in self._analysis.findings[index])
        ]
        return (use for uses in found for use in uses if use.key in keys)

    def names(self) -> Iterator[Word]:
        source, earlier, seen = self._source, self._names, set()
        statements = list(zip(source.statements, source.parses))
        self._names = {
            each: earlier[each] if each in earlier else highlighting.names(*each) for each in statements
        }
        for offset, statement in zip(source.offsets, statements):
            for start, name in self._names[statement]:
                if name not in seen:
                    seen.add(name)
                    yield Word(source.span(offset + start, offset + start + len(name[1])), *name)

    def words(self) -> Iterator[Word]:
        return highlighting.all_words(self._source)

    def statement_words(self, line: int, column: int) -> Sequence[Word]:
        source = self._source
        if not 0 <= line < len(source.line_starts) - 1:
            return ()
        offset = min(source.line_starts[line] + column, source.line_starts[line + 1] - 1)
        index = bisect_right(source.offsets, offset) - 1
        if not 0 <= index < len(source.parses) or offset > source.whole(index)[1]:
            return ()
        return list(highlighting.statement_words(source, index))

    def sections(self) -> Sequence[Section]:
        return outline.sections(self._source)
