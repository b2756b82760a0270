"""An open document: its text under edits, and positions as the client counts them."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote_to_bytes

from lsprotocol import types
from pygls.uris import to_fs_path

from branchline import languages, sources
from branchline.languages.base import Document, Language, ParseResult, Span
from branchline.settings import SourceFormat

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def spellings(uri: str) -> list[Path]:
    """A file's real path and, if it is a link, the link's, however the client writes its folder."""
    # A URI holds the bytes of a name, which need not be UTF-8, and nor need the locale.
    uri = re.sub(r"(?i)(%[89a-f][0-9a-f])+", lambda run: os.fsdecode(unquote_to_bytes(run[0])), uri)
    if not (path := to_fs_path(uri) if uri.startswith("file:") else None):
        return []
    found = [sources.real(path)]
    if os.path.islink(path):
        found.append(sources.real(Path(path).parent) / Path(path).name)
    return found


def path_of(uri: str, folders: Sequence[Path] = ()) -> Path | None:
    """The one spelling by which the index of `folders` knows a file."""
    paths = spellings(uri)
    inside = (path for path in paths if any(map(path.is_relative_to, folders)))
    return next(inside, paths[0] if paths else None)


class Lines:
    """A text and its lines. pygls's own would also end a line at a form feed or U+2028."""

    def __init__(self, text: str, position_encoding: str) -> None:
        self.text = text
        self.lines = sources.split_lines(text)
        self._codec, self._unit = _CODECS[position_encoding]

    def locate(self, position: types.Position) -> tuple[int, int]:
        """The line and the column in code points, held inside the text."""
        if position.line >= len(self.lines):
            last = self.lines[-1] if self.lines else "\n"
            return (len(self.lines), 0) if last[-1] in "\r\n" else (len(self.lines) - 1, len(last))
        line = self.lines[position.line].rstrip("\r\n")
        if line.isascii():
            return position.line, min(position.character, len(line))
        units = 0
        for column, character in enumerate(line):
            units += self._width(character)
            if units > position.character:
                return position.line, column
        return position.line, len(line)

    def position(self, line: int, column: int) -> types.Position:
        if line >= len(self.lines):
            line, column = self.locate(types.Position(line, 0))
        return types.Position(line, self._width(self.lines[line][:column]) if column else 0)

    def range(self, span: Span) -> types.Range:
        return types.Range(
            self.position(span.line, span.column), self.position(span.end_line, span.end_column)
        )

    def _width(self, text: str) -> int:
        return len(text) if text.isascii() else len(text.encode(self._codec, "surrogatepass")) // self._unit

    def apply(self, change: types.TextDocumentContentChangeEvent) -> None:
        if isinstance(change, types.TextDocumentContentChangePartial):
            (line, column), (end_line, end_column) = sorted(
                map(self.locate, (change.range.start, change.range.end))
            )
            # A line on either side is split again too: a CR and an LF may have met or parted.
            first = max(line - 1, 0)
            head = "".join(self.lines[first:line]) + "".join(self.lines[line : line + 1])[:column]
            tail = "".join(self.lines[end_line : end_line + 2])[end_column:]
            self.lines[first : end_line + 2] = sources.split_lines(head + change.text + tail)
        else:
            self.lines = sources.split_lines(change.text)
        self.text = "".join(self.lines)


class Buffer(Lines):
    """It is read again only when someone asks, so a burst of edits costs one reading."""

    def __init__(self, item: types.TextDocumentItem, position_encoding: str) -> None:
        super().__init__(item.text, position_encoding)
        self.uri, self.version, self.language_id = item.uri, item.version, item.language_id
        self.path = path_of(item.uri)
        self.language: Language | None = None
        self.counted = False
        """Whether it is part of the workspace's coverage."""
        self._source_format = SourceFormat()
        self._document: Document | None = None
        self._read: tuple[str, ParseResult] | None = None

    @property
    def name(self) -> str:
        """Its name in the index."""
        return str(self.path or self.uri)

    def assign(self, language: str | None, source_format: SourceFormat, counted: bool) -> None:
        self.language = languages.load(language) if language else None
        self.counted = counted and language is not None
        self._source_format, self._document, self._read = source_format, None, None

    @property
    def document(self) -> Document:
        """Up to date with the text. For a buffer with a language."""
        return self._current()[0]

    @property
    def reading(self) -> ParseResult:
        return self._current()[1]

    def _current(self) -> tuple[Document, ParseResult]:
        assert self.language
        if self._document is None:
            self._document = self.language.open(self._source_format)
        if self._read is None or self._read[0] is not self.text:
            self._read = (self.text, self._document.update(self.readable_text))
        return self._document, self._read[1]

    @property
    def readable_text(self) -> str:
        """Empty past the limit on a file's size."""
        return self.text if len(self.text) <= sources.MAX_FILE_BYTES else ""
