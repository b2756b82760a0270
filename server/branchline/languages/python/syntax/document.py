"""Reading a whole text at once, and an open text again after each edit."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterable, Iterator, Set

from branchline.languages.base import Document, Key, ParseResult, Span, Summary, Use
from branchline.languages.python.syntax.chunking import ChunkedBlock, Chunker, LocatedChunk
from branchline.languages.python.syntax.chunks import Chunk
from branchline.languages.python.syntax.counting import count
from branchline.languages.python.syntax.locations import Locator, hull
from branchline.languages.python.syntax.logical_lines import LineScanner
from branchline.languages.python.syntax.parser import normalize, parse_file
from branchline.processes import collector_paused

_SPARE_CHUNKS = 2000
"""Chunks that left the text are kept for a while: typing a quote can hide many until the next key."""
_LONG = 2_000_000
"""The tree of a whole text takes 70 times its size, so a longer one is read chunk by chunk."""


def read(text: str) -> ParseResult:
    with collector_paused():
        tree = parse_file(normalize(text)) if len(text) < _LONG else None
        if not isinstance(tree, ast.Module):
            return PythonDocument().update(text)
        summary, sequences = count(tree.body, ("module",)) if tree.body else (Counter(), [])
        del tree
        summary.update(sequences)
        return ParseResult(summary, [], _statements(sequences))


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
        self._chunks: dict[tuple[str, tuple[int, ...]], Chunk] = {}
        self._counted: Counter[Chunk] = Counter()
        self._total: Summary = Counter()
        """The sum of the counted chunks' keys that have no context."""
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
            self._blocks = chunker.blocks
            self._recount(Counter([statement[0] for block in self._blocks for statement in block.statements]))
            sequences = [_key(block) for block in self._blocks]
            for context, statements in self._blocks:
                for statement in statements:
                    sequences += statement[0].blocks(context)
            summary = self._total.copy()
            summary.update(sequences)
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

    def uses(self, line: int | None = None) -> Iterator[Use]:
        for block in self._blocks:
            if line is not None and not block.statements[0].row <= line <= block.statements[-1].end_row:
                continue
            rows, spans = self._scanner.rows, list[Span]()
            for statement in block.statements:
                chunk, row, end_row, column = statement
                if line is None or row <= line <= end_row:
                    locator = self._locator(statement)
                    yield from locator.uses(block.context, line)
                    spans += filter(None, map(locator.span, locator.statements))
                else:
                    spans += [tuple.__new__(Span, (row, column, end_row, len(rows[end_row])))] * len(
                        chunk.kinds
                    )
            yield Use(_key(block), hull([spans[0], spans[-1]]), spans)

    def uses_of(self, keys: Set[Key]) -> Iterator[Use]:
        """Finding locations parses a chunk again, so it is done only for those that hold a key."""
        for block in self._blocks:
            for statement in block.statements:
                chunk = statement.chunk
                if not (keys.isdisjoint(chunk.summary) and keys.isdisjoint(chunk.blocks(block.context))):
                    found = self._locator(statement).uses(block.context, None, {key[1] for key in keys})
                    yield from (use for use in found if use.key in keys)
            if _key(block) in keys:
                locator = map(self._locator, block.statements)
                spans = [span for each in locator for span in map(each.span, each.statements) if span]
                yield Use(_key(block), hull([spans[0], spans[-1]]), spans)

    def _locator(self, statement: LocatedChunk) -> Locator:
        if self._latest is None or self._latest[0] != statement:
            self._latest = statement, Locator(statement.chunk, statement.row, self._scanner.rows)
        return self._latest[1]
