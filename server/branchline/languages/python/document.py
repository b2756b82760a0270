"""Reading a whole text at once, and an open text again after each edit."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterable, Iterator, Set

from branchline.languages.base import Document, Key, Reading, Span, Summary, Use
from branchline.languages.python.counting import count
from branchline.languages.python.layout import Block, Layout, Statement
from branchline.languages.python.lines import Scanner
from branchline.languages.python.parsing import parse_file, plain
from branchline.languages.python.pieces import Piece
from branchline.languages.python.places import Places, hull
from branchline.processes import collector_paused

_SPARE_PIECES = 2000
"""Pieces that left the text are kept for a while: typing a quote can hide many until the next key."""
_LONG = 2_000_000
"""The tree of a whole text takes 70 times its size, so a longer one is read piece by piece."""


def read(text: str) -> Reading:
    with collector_paused():
        tree = parse_file(plain(text)) if len(text) < _LONG else None
        if not isinstance(tree, ast.Module):
            return PythonDocument().update(text)
        summary, sequences = count(tree.body, ("module",)) if tree.body else (Counter(), [])
        del tree
        summary.update(sequences)
        return Reading(summary, [], _statements(sequences))


def _statements(sequences: Iterable[Key]) -> int:
    return sum([len(key[2]) for key in sequences])


def _key(block: Block) -> Key:
    return (
        block.context,
        "block",
        tuple([kind for statement in block.statements for kind in statement[0].kinds]),
    )


class PythonDocument(Document):
    def __init__(self) -> None:
        self._scanner = Scanner()
        self._blocks: list[Block] = []
        self._pieces: dict[tuple[str, tuple[int, ...]], Piece] = {}
        self._counted: Counter[Piece] = Counter()
        self._total: Summary = Counter()
        """The sum of the counted pieces' keys that have no context."""
        self._latest: tuple[Statement, Places] | None = None

    def update(self, text: str) -> Reading:
        with collector_paused():
            text = plain(text)
            lines = self._scanner.scan(text)
            earlier, self._pieces, self._latest = self._pieces, {}, None

            def piece(source: str, hollow: tuple[int, ...]) -> Piece:
                found = earlier.get((source, hollow)) or self._pieces.get((source, hollow))
                self._pieces[source, hollow] = found = found or Piece(source, hollow)
                return found

            layout = Layout(text, self._scanner.rows, lines, piece)
            if len(earlier) < len(self._pieces) + _SPARE_PIECES:
                self._pieces.update(item for item in earlier.items() if not item[0][1])
            self._blocks = layout.blocks
            self._recount(Counter([statement[0] for block in self._blocks for statement in block.statements]))
            sequences = [_key(block) for block in self._blocks]
            for context, statements in self._blocks:
                for statement in statements:
                    sequences += statement[0].blocks(context)
            summary = self._total.copy()
            summary.update(sequences)
            return Reading(summary, layout.errors, _statements(sequences))

    def _recount(self, pieces: Counter[Piece]) -> None:
        total, before = self._total, self._counted
        for piece in {piece for piece, _ in pieces.items() ^ before.items()}:
            change = pieces[piece] - before[piece]
            for key, times in piece.summary.items():
                total[key] = now = total.get(key, 0) + times * change
                if not now:
                    del total[key]
        self._counted = pieces

    def uses(self, line: int | None = None) -> Iterator[Use]:
        for block in self._blocks:
            if line is not None and not block.statements[0].row <= line <= block.statements[-1].end_row:
                continue
            rows, spans = self._scanner.rows, list[Span]()
            for statement in block.statements:
                piece, row, end_row, column = statement
                if line is None or row <= line <= end_row:
                    places = self._places(statement)
                    yield from places.uses(block.context, line)
                    spans += filter(None, map(places.span, places.statements))
                else:
                    spans += [tuple.__new__(Span, (row, column, end_row, len(rows[end_row])))] * len(
                        piece.kinds
                    )
            yield Use(_key(block), hull([spans[0], spans[-1]]), spans)

    def uses_of(self, keys: Set[Key]) -> Iterator[Use]:
        """Finding places parses a piece again, so it is done only for those that hold a key."""
        for block in self._blocks:
            for statement in block.statements:
                piece = statement.piece
                if not (keys.isdisjoint(piece.summary) and keys.isdisjoint(piece.blocks(block.context))):
                    found = self._places(statement).uses(block.context, None, {key[1] for key in keys})
                    yield from (use for use in found if use.key in keys)
            if _key(block) in keys:
                places = map(self._places, block.statements)
                spans = [span for each in places for span in map(each.span, each.statements) if span]
                yield Use(_key(block), hull([spans[0], spans[-1]]), spans)

    def _places(self, statement: Statement) -> Places:
        if self._latest is None or self._latest[0] != statement:
            self._latest = statement, Places(statement.piece, statement.row, self._scanner.rows)
        return self._latest[1]
