"""Dividing a text into chunks by its indentation.

A short statement that parses is one chunk. A long or broken one is taken apart: each of its blocks is divided
in the same way, and its headers form one more chunk, in which a stub stands for each block. So an edit is
parsed again with one short chunk, and a syntax error loses only the innermost statement that holds it.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from branchline.grammar.graph import Context
from branchline.languages.base import Diagnostic, Span
from branchline.languages.python.syntax.chunks import Chunk
from branchline.languages.python.syntax.clauses import FUNCTIONS, else_of
from branchline.languages.python.syntax.facts import may_show_something
from branchline.languages.python.syntax.logical_lines import HEADERS, LocatedLine
from branchline.languages.python.syntax.parser import ParseFailure, explain
from branchline.settings import MAX_DEPTH

_SHORT = 40  # logical lines
_MAX_NESTING = 100  # CPython's own limit
_TAILS = {
    "if": ("elif", "else"),
    "try": ("except", "except*", "else", "finally"),
    **dict.fromkeys(("for", "async for", "while"), ("else",)),
}
CONTINUATIONS = frozenset({"elif", "else", "except", "except*", "finally"})


class LocatedChunk(NamedTuple):
    chunk: Chunk
    row: int
    end_row: int
    """Its last row, stubs included."""
    column: int


class ChunkedBlock(NamedTuple):
    context: Context
    statements: list[LocatedChunk]


class Chunker:
    def __init__(
        self,
        text: str,
        rows: list[str],
        lines: list[LocatedLine],
        chunk: Callable[[str, tuple[int, ...]], Chunk],
    ) -> None:
        self.text, self.rows, self.lines, self._chunk = text, rows, lines, chunk
        self._widths = [placed[2][4] for placed in lines]
        self.blocks: list[ChunkedBlock] = []
        """The blocks that were divided. The others lie inside a chunk."""
        self.functions: list[tuple[Chunk, int]] = []
        """The chunks whose `function_facts` count, each with its row. A divided function is here whole."""
        self._in_function = False
        self.errors: list[Diagnostic] = []
        self._block(0, len(lines), ("module",), 0)
        self.errors.sort()

    def _block(self, at: int, stop: int, context: Context, depth: int) -> None:
        statements: list[LocatedChunk] = []
        levels = [(self.lines[at].line.indent or "") if depth else ""]
        lost = prose = False
        while at < stop:
            line = self.lines[at].line
            if line.indent != levels[-1]:
                self._change_level(at, levels, is_suppressed=lost)
            end = self._end(at, stop)
            errors = len(self.errors)
            chunk = self._statement(at, end, context, depth)
            if chunk and chunk.kinds:  # a lone backslash is a line but no statement
                end_row, _, last = self.lines[end - 1]
                place = chunk, self.lines[at].row, end_row + last.rows - 1, len(line.indent or "")
                statements.append(tuple.__new__(LocatedChunk, place))
            elif prose:
                del self.errors[errors:]  # the text of a string that lost its closing quotes
            lost = chunk is None
            prose = prose or (
                line.failure is not None and "string" in line.failure and self._is_long_string(at)
            )
            prose = prose and line.word not in ("def", "class")
            at = end
        if statements:
            self.blocks.append(ChunkedBlock(context, statements))

    def _is_long_string(self, at: int) -> bool:
        source = self._source(at, at + 1)
        return '"""' in source or "'''" in source

    def _change_level(self, at: int, levels: list[str], is_suppressed: bool) -> None:
        """Report an indentation that no header opened, once, and go on as if it were the block's own."""
        line = self.lines[at].line
        indent = line.indent or ""
        if indent in levels:
            del levels[levels.index(indent) + 1 :]
            return
        width = len(levels[-1].expandtabs())
        if line.width == width:
            if len(indent) == len(levels[-1]):
                return
            message = "inconsistent use of tabs and spaces in indentation"
        elif line.width > width:
            message = "unexpected indent"
        else:
            message = "unindent does not match any outer indentation level"
        if not is_suppressed:
            self._report(self.lines[at].row, ParseFailure(0, len(indent), message))
        levels[_MAX_NESTING:] = [indent]

    def _deeper(self, at: int, stop: int) -> int:
        """The end of the lines after `at` that are indented further."""
        widths = self._widths
        width = widths[at]
        at += 1
        while at < stop and widths[at] > width:
            at += 1
        return at

    def _end(self, at: int, stop: int) -> int:
        lines, width = self.lines, self._widths[at]
        while lines[at].line.word == "@":
            at += 1
            if at == stop or self._widths[at] != width:
                return at
            if lines[at].line.word not in ("@", "def", "async def", "class"):
                return at
        word = lines[at].line.word
        if word not in HEADERS or (word == "case" and not lines[at].line.opens):
            return at + 1
        tails = CONTINUATIONS if word in CONTINUATIONS else _TAILS.get(word, ())
        at = self._deeper(at, stop)
        while at < stop and lines[at].line.word in tails and self._widths[at] == width:
            at = self._deeper(at, stop)
        return at

    def _source(self, at: int, end: int) -> str:
        last = self.lines[end - 1]
        return self.text[self.lines[at].offset : last.offset + last.line.size].removesuffix("\n")

    def _statement(self, at: int, end: int, context: Context, depth: int) -> Chunk | None:
        first = self.lines[at]
        if depth >= _MAX_NESTING - 1 and end - at > 1:
            self._report(first.row, ParseFailure(0, 0, "too many levels of indentation"))
            return None
        chunk = self._chunk(self._source(at, end), ()) if end - at <= _SHORT else None
        if chunk is None or (chunk.failure and end - at > 1):
            was_inside = self._in_function
            header = next((each.line for each in self.lines[at:end] if each.line.word != "@"), first.line)
            if not was_inside and header.word in FUNCTIONS:
                self._in_function = True
                if may_show_something(source := self._source(at, end)):
                    self.functions.append((self._chunk(source, ()), first.row))
            chunk = self._take_apart(at, end, context, depth)
            self._in_function = was_inside
        elif chunk.function_facts and not self._in_function:
            self.functions.append((chunk, first.row))
        if not chunk.failure:
            return chunk
        failure = chunk.failure
        if first.line.failure and end - at == 1 and " needs Python " not in failure.message:
            own = ParseFailure(0, len(first.line.indent or ""), first.line.failure)
            failure = failure if "never closed" in failure.message else own._replace(message=explain(own, ""))
        elif first.line.word in CONTINUATIONS:
            failure = ParseFailure(
                0, failure.column, f"{first.line.word!r} follows no statement that it could belong to"
            )
        elif first.line.word == "@" and self.lines[end - 1].line.word == "@":
            failure = failure._replace(message="a decorator needs a function or class after it")
        self._report(first.row, failure)
        return None

    def _take_apart(self, at: int, end: int, context: Context, depth: int) -> Chunk:
        """Divide the statement's blocks, and return the chunk that its headers make."""
        origin = row = self.lines[at].row
        opening = self.lines[at].line.word
        parts: list[str] = []
        stubs = []
        while at < end:
            header = self.lines[at]
            word = header.line.word
            parts += ["\n" * (header.row - row), self._source(at, at + 1)]
            row = header.row + header.line.rows - 1
            is_match = word == "match" and header.row == origin
            at, stop = at + 1, at + 1 if is_match else self._deeper(at, end)
            if at < stop:
                clause = else_of(opening) if word == "else" else word
                inside = (*context, clause)[-MAX_DEPTH:] if word in HEADERS and word != "match" else context
                self._block(at, stop, inside, depth + 1)
                # Empty brackets, stretched over the block so that the statement keeps its extent.
                start, last = self.lines[at], self.lines[stop - 1]
                end_row = last.row + last.line.rows - 1
                taken = len(start.line.indent or "") + 1 if end_row == start.row else 0
                padding = " " * (len(self.rows[end_row]) - taken - 1)
                parts += ["\n" * (start.row - row), start.line.indent or "", "("]
                parts += ["\n" * (end_row - start.row), padding, ")"]
                stubs.append(start.row - origin)
                at, row = stop, end_row
        return self._chunk("".join(parts), tuple(stubs))

    def _report(self, origin: int, failure: ParseFailure) -> None:
        row = min(origin + failure.line, len(self.rows) - 1)
        length = len(self.rows[row])
        column = min(failure.column, max(length - 1, 0))
        self.errors.append(Diagnostic(Span(row, column, row, length), failure.message))
