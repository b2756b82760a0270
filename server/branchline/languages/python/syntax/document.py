"""Reading a whole text at once, and an open text again after each edit."""

from __future__ import annotations

import ast
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Set

from branchline.grammar.graph import Context
from branchline.languages.base import Document, Key, ParseResult, Span, Summary, Use
from branchline.languages.python.syntax.chunking import ChunkedBlock, Chunker, LocatedChunk
from branchline.languages.python.syntax.chunks import Chunk
from branchline.languages.python.syntax.counting import Counts, fact_summary, program_key
from branchline.languages.python.syntax.locations import Locator, hull
from branchline.languages.python.syntax.logical_lines import LineScanner
from branchline.languages.python.syntax.parser import normalize, parse_file
from branchline.processes import collector_paused

_SPARE_CHUNKS = 2000
"""Chunks that left the text are kept for a while: typing a quote can hide many until the next key."""
_SEGMENT = 100_000
"""A tree takes 70 times the size of its text, so a text is parsed about this many characters at a time."""
_LONGEST_SEGMENT = 2_000_000
_TOP_LEVEL = re.compile(r"\n(?=[A-Za-z_@])(?!(?:else|elif|except|finally)\b)")


def _segments(text: str) -> Iterator[Counts | None]:
    """The counts of the text, a run of top-level statements at a time. After None, the rest does not parse.

    A segment ends before a line that seems to start a statement. If that line is really inside a string or a
    bracket, the segment does not parse, and a longer one is tried.
    """
    start, size = 0, _SEGMENT
    while start < len(text):
        cut = _TOP_LEVEL.search(text, start + size)
        end = cut.end() if cut else len(text)
        tree = parse_file(source := text[start:end]) if end - start < _LONGEST_SEGMENT else None
        if isinstance(tree, ast.Module):
            yield Counts(tree.body, source, ("module",))
            start, size = end, _SEGMENT
        elif tree and cut:
            size = 2 * (end - start)
        else:
            yield None
            return


def read(text: str) -> ParseResult:
    text = normalize(text)
    summary: Summary = Counter()
    sequences: list[Key] = []
    top: list[str] = []
    with collector_paused():
        for counts in _segments(text):
            if counts is None:
                return PythonDocument().update(text)
            part = counts.summary()
            part.update(fact_summary(counts.function_facts))
            if summary:
                summary.update(part)
            summary = summary or part
            top += counts.sequences[0][2]
            sequences += counts.sequences[1:]
            del counts  # or the collector would go through its tree on waking
    if top:
        sequences.append((("module",), "block", tuple(top)))
        summary[program_key(top, text)] = 1
    summary.update(sequences)
    return ParseResult(summary, [], _statements(sequences))


def statement_keys(text: str) -> Counter[frozenset[Key]]:
    found: Counter[frozenset[Key]] = Counter()
    with collector_paused():
        for counts in _segments(normalize(text)):
            if counts is None:
                document = PythonDocument()
                document.update(text)
                return document.statement_keys()
            found.update(counts.statement_keys())
    return found


def _statements(sequences: Iterable[Key]) -> int:
    return sum([len(key[2]) for key in sequences])


def _key(block: ChunkedBlock) -> Key:
    return (
        block.context,
        "block",
        tuple([kind for statement in block.statements for kind in statement[0].kinds]),
    )


class PythonDocument(Document):
    def __init__(self) -> None:
        self._scanner = LineScanner()
        self._blocks: list[ChunkedBlock] = []
        self._functions: list[tuple[Chunk, int]] = []
        self._chunks: dict[tuple[str, tuple[int, ...]], Chunk] = {}
        self._counted: Counter[Chunk] = Counter()
        self._total: Summary = Counter()
        """The sum of the counted chunks' summaries."""
        self._latest: tuple[LocatedChunk, Locator] | None = None

    def update(self, text: str) -> ParseResult:
        with collector_paused():
            text = normalize(text)
            lines = self._scanner.scan(text)
            earlier, self._chunks, self._latest = self._chunks, {}, None

            def chunk(source: str, stubs: tuple[int, ...]) -> Chunk:
                found = earlier.get((source, stubs)) or self._chunks.get((source, stubs))
                self._chunks[source, stubs] = found = found or Chunk(source, stubs)
                return found

            chunker = Chunker(text, self._scanner.rows, lines, chunk)
            if len(earlier) < len(self._chunks) + _SPARE_CHUNKS:
                self._chunks.update(item for item in earlier.items() if not item[0][1])
            self._blocks, self._functions = chunker.blocks, chunker.functions
            self._recount(Counter([statement[0] for block in self._blocks for statement in block.statements]))
            sequences = [_key(block) for block in self._blocks]
            for context, statements in self._blocks:
                for statement in statements:
                    sequences += statement[0].blocks(context)
            summary = self._total.copy()
            summary.update(sequences)
            for function, _ in self._functions:
                summary.update(function.function_facts)
            if self._blocks and self._blocks[-1].context == ("module",):
                summary[program_key(_key(self._blocks[-1])[2], text)] = 1
            return ParseResult(summary, chunker.errors, _statements(sequences))

    def _recount(self, chunks: Counter[Chunk]) -> None:
        total, before = self._total, self._counted
        for chunk in {chunk for chunk, _ in chunks.items() ^ before.items()}:
            change = chunks[chunk] - before[chunk]
            for key, times in chunk.summary.items():
                total[key] = now = total.get(key, 0) + times * change
                if not now:
                    del total[key]
        self._counted = chunks

    def statement_keys(self) -> Counter[frozenset[Key]]:
        every = (chunk.counts(()) for chunk in self._counted.elements())
        return Counter(
            keys for counts in every if isinstance(counts, Counts) for keys in counts.statement_keys()
        )

    def _function_uses(self, wanted: Callable[[Chunk, int], bool]) -> Iterator[Use]:
        for chunk, row in self._functions:
            if chunk.function_facts and wanted(chunk, row):
                locator = Locator(chunk, row, self._scanner.rows)
                yield from locator.facts(locator.counts.function_facts)

    def uses(self, line: int | None = None) -> Iterator[Use]:
        yield from self._function_uses(
            lambda chunk, row: line is None or row <= line <= row + chunk.source.count("\n")
        )
        for block in self._blocks:
            if line is not None and not block.statements[0].row <= line <= block.statements[-1].end_row:
                continue
            rows, spans = self._scanner.rows, list[Span]()
            for statement in block.statements:
                chunk, row, end_row, column = statement
                if line is None or row <= line <= end_row:
                    locator = self._locator(statement, block.context)
                    yield from locator.uses(line)
                    spans += filter(None, map(locator.span, locator.statements))
                else:
                    spans += [tuple.__new__(Span, (row, column, end_row, len(rows[end_row])))] * len(
                        chunk.kinds
                    )
            yield Use(_key(block), hull([spans[0], spans[-1]]), spans)

    def uses_of(self, keys: Set[Key]) -> Iterator[Use]:
        """Finding locations parses a chunk again, so it is done only for those that hold a key."""
        found = self._function_uses(lambda chunk, _: not keys.isdisjoint(chunk.function_facts))
        yield from (use for use in found if use.key in keys)
        for block in self._blocks:
            for statement in block.statements:
                chunk = statement.chunk
                if not (keys.isdisjoint(chunk.summary) and keys.isdisjoint(chunk.blocks(block.context))):
                    found = self._locator(statement, block.context).uses(None, {key[1] for key in keys})
                    yield from (use for use in found if use.key in keys)
            if _key(block) in keys:
                locators = (self._locator(statement, block.context) for statement in block.statements)
                spans = [span for each in locators for span in map(each.span, each.statements) if span]
                yield Use(_key(block), hull([spans[0], spans[-1]]), spans)

    def _locator(self, statement: LocatedChunk, context: Context) -> Locator:
        if self._latest is None or self._latest[0] != statement:
            self._latest = statement, Locator(statement.chunk, statement.row, self._scanner.rows, context)
        return self._latest[1]
