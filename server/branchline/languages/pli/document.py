"""An open PL/I text. It remembers the plan of each statement's text, so an edit parses only what changed."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence, Set
from typing import overload

from branchline.languages.base import (
    Document,
    Key,
    Problem,
    Reading,
    Section,
    Span,
    Use,
    Word,
    with_line_feeds,
)
from branchline.languages.pli import colours, outline, reader, splitting
from branchline.languages.pli.groups import Group
from branchline.languages.pli.phrases import Plan
from branchline.languages.pli.shapes import Shape, placed
from branchline.languages.pli.tree import Nodes
from branchline.processes import collector_paused
from branchline.settings import Dialect


class _Spans(Sequence[Span]):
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
    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._text = ""
        self._known = splitting.Edited()
        self._source = reader.read("", dialect, self._known)
        self._names: dict[tuple[str, Plan], list[tuple[int, tuple[str, str]]]] = {}

    def update(self, text: str) -> Reading:
        self._text = text
        self._known.trim(8 * len(text) + 1_000_000)
        with collector_paused():
            self._source = reader.read(text, self._dialect, self._known)
            reader.OPEN[text, self._source.dialect] = self._source
            return self._source.reading()

    def warnings(self) -> Sequence[Problem]:
        return self._source.warnings

    def margins(self, line: int) -> tuple[int, int | None]:
        source = self._source
        left, right = source.given.margins or (1, 0)
        if not source.has_right_margin:
            return left - 1, None
        written, code = (
            "".join(with_line_feeds(text).split("\n")[line : line + 1]) for text in (self._text, source.code)
        )
        if "\t" in written and len(code) < len(written.rstrip()):  # Tabs bring the sequence field nearer.
            right = min(right, len(code))
        return left - 1, right

    def uses(self, line: int | None = None) -> Iterator[Use]:
        source = self._source
        starts = source.line_starts
        if line is not None and not 0 <= line < len(starts) - 1:
            return
        start, end = (0, starts[-1]) if line is None else starts[line : line + 2]
        first = max(bisect_right(source.offsets, start) - 1, 0)
        after = min(bisect_left(source.offsets, end), len(source.plans))
        for group in source.blocks.closed:
            if group.first < after and group.last >= first:
                yield from self._of_group(group)
        for index in range(first, after):
            for phrase in source.plans[index].phrases:
                yield from self._of_shapes(index, list(placed(phrase.shapes, phrase.first)), start, end)

    def _of_group(self, group: Group) -> Iterator[Use]:
        source = self._source
        nodes = Nodes(source)
        if group.sequence:
            spans = _Spans(len(group.parts), lambda part: source.span(*nodes.extent(group.parts[part])))
            yield Use(group.sequence, nodes.block(group).span, spans)
        if group.key:
            node = nodes.group(group)
            yield Use(
                group.key, node.span, _Spans(len(group.key[2]), lambda child: node.children[child].span)
            )

    def _of_shapes(self, index: int, pending: list[tuple[Shape, int]], start: int, end: int) -> Iterator[Use]:
        source = self._source
        while pending:
            shape, first = pending.pop()
            if not shape.reduction:
                continue
            extent = source.extent(index, first, first + shape.size)
            if extent[0] < end and extent[1] >= start:
                row = list(placed(shape.children, first))
                if shape.reduction.key:
                    yield Use(shape.reduction.key, source.span(*extent), self._spans(index, row))
                pending += row

    def _spans(self, index: int, row: list[tuple[Shape, int]]) -> _Spans:
        source = self._source

        def span_of(child: int) -> Span:
            shape, first = row[child]
            return source.span(*source.extent(index, first, first + shape.size))

        return _Spans(len(row), span_of)

    def uses_of(self, keys: Set[Key]) -> Iterator[Use]:
        source = self._source
        holding = {plan for plan in set(source.plans) if any(each.key in keys for each in plan.reductions)}
        found = [
            self._of_group(group) for group in source.blocks.closed if {group.sequence, group.key} & keys
        ]
        found += [
            self._of_shapes(index, list(placed(phrase.shapes, phrase.first)), 0, len(source.code) + 1)
            for index, plan in enumerate(source.plans)
            if plan in holding
            for phrase in plan.phrases
        ]
        return (use for uses in found for use in uses if use.key in keys)

    def names(self) -> Iterator[Word]:
        source, earlier, seen = self._source, self._names, set()
        statements = list(zip(source.statements, source.plans))
        self._names = {
            each: earlier[each] if each in earlier else colours.names(*each) for each in statements
        }
        for offset, statement in zip(source.offsets, statements):
            for start, name in self._names[statement]:
                if name not in seen:
                    seen.add(name)
                    yield Word(source.span(offset + start, offset + start + len(name[1])), *name)

    def words(self) -> Iterator[Word]:
        return colours.all_words(self._source)

    def statement_words(self, line: int, column: int) -> Sequence[Word]:
        source = self._source
        if not 0 <= line < len(source.line_starts) - 1:
            return ()
        offset = min(source.line_starts[line] + column, source.line_starts[line + 1] - 1)
        index = bisect_right(source.offsets, offset) - 1
        if not 0 <= index < len(source.plans) or offset > source.whole(index)[1]:
            return ()
        return list(colours.statement_words(source, index))

    def sections(self) -> Sequence[Section]:
        return outline.sections(self._source)
