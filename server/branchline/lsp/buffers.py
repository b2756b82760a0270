"""An open document: its text under edits, and positions as the client counts them."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Sequence, Set
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path
from urllib.parse import unquote_to_bytes
from weakref import WeakSet

from lsprotocol import types
from pygls.uris import to_fs_path

from branchline import languages, sources
from branchline.coverage.reading import Entry, FileError
from branchline.languages.base import Document, Language, Members, ParseResult, Span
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


def path_of(uri: str, folders: Collection[Path] = ()) -> Path | None:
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

    def edits_to(self, text: str) -> list[types.TextEdit]:
        """Edits of just the lines in which `text` differs."""
        lines = sources.split_lines(text)
        at, old_end, new_end = _changed_lines(self.lines, lines)
        old, new = self.lines[at:old_end], lines[at:new_end]
        return [
            types.TextEdit(self.range(Span(at + start, 0, at + end, 0)), "".join(new[first:last]))
            for kind, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes()
            if kind != "equal"
        ]


class LineMarker:
    """A line of a buffer that follows its text while lines are added or removed above it."""

    def __init__(self, line: int) -> None:
        self.line = line


class Parser:
    """An incremental parser, and its result for the text that it was last given."""

    def __init__(self, language: Language, source_format: SourceFormat, members: Members | None) -> None:
        self._open = partial(language.open, source_format, members)
        self._latest: tuple[str | None, Document, ParseResult] | None = None

    def includes(self, members: Set[str]) -> bool:
        return self._latest is not None and not members.isdisjoint(self._latest[2].includes)

    def invalidate(self) -> None:
        """The same text may now mean something else, because a member that it includes has changed."""
        self._latest = self._latest and (None, *self._latest[1:])

    def parse(self, text: str) -> tuple[Document, ParseResult]:
        if self._latest is None or self._latest[0] is not text:
            document = self._latest[1] if self._latest else self._open()
            self._latest = (text, document, document.update(text))
        return self._latest[1:]


class Buffer(Lines):
    """An open document. It is parsed only when someone asks, so a burst of edits costs one parse."""

    parser: Parser
    background_parser: Parser
    """For the one thread that writes examples, which tries out insertions while the user types on."""

    def __init__(self, item: types.TextDocumentItem, position_encoding: str) -> None:
        super().__init__(item.text, position_encoding)
        self.uri, self.version, self.language_id = item.uri, item.version, item.language_id
        self.path = path_of(item.uri)
        self.language: Language | None = None
        self.in_workspace = False
        self.saved_texts = [item.text] if self.path and os.path.lexists(self.path) else []
        """What the file is known to have held: as the client opened or saved it, and as we last read it."""
        self.file_deleted = False
        self._markers: WeakSet[LineMarker] = WeakSet()

    @property
    def name(self) -> str:
        """Its name in the index."""
        return str(self.path or self.uri)

    @property
    def counted(self) -> bool:
        """Whether it is part of the coverage. Once its file is deleted, that takes unsaved edits."""
        if self.in_workspace and self.file_deleted:
            return all(saved.split() != self.text.split() for saved in self.saved_texts)
        return self.in_workspace

    def assign(
        self,
        language: str | None,
        source_format: SourceFormat,
        in_workspace: bool,
        members: Members | None = None,
    ) -> None:
        self.language = languages.load(language) if language else None
        self.in_workspace = in_workspace and language is not None
        if self.language:
            self.parser, self.background_parser = (
                Parser(self.language, source_format, members) for _ in range(2)
            )

    def is_in(self, language: str) -> bool:
        return self.language is not None and self.language.name == language

    def mark(self, line: int) -> LineMarker:
        self._markers.add(marker := LineMarker(line))
        return marker

    def apply(self, change: types.TextDocumentContentChangeEvent) -> None:
        before = self.lines.copy() if self._markers else []
        super().apply(change)
        if self._markers:
            start, end, new_end = _changed_lines(before, self.lines)
            for marker in self._markers:
                if marker.line >= end:
                    marker.line += new_end - end
                elif marker.line > start:
                    marker.line = min(marker.line, new_end)

    @property
    def document(self) -> Document:
        """Up to date with the text. For a buffer with a language."""
        return self.parser.parse(self.readable_text)[0]

    @property
    def parsed(self) -> ParseResult:
        return self.parser.parse(self.readable_text)[1]

    @property
    def entry(self) -> Entry:
        """What the index keeps of it."""
        assert self.language
        entry = Entry.of(self.name, self.language.name, self.readable_text, self.parsed)
        too_large = FileError(self.name, 1, f"this is {sources.TOO_LARGE}")
        return entry if self.readable_text is self.text else entry._replace(errors=(too_large,))

    @property
    def readable_text(self) -> str:
        """Empty past the limit on a file's size."""
        return self.text if len(self.text) <= sources.MAX_FILE_BYTES else ""


def _changed_lines(old: Sequence[str], new: Sequence[str]) -> tuple[int, int, int]:
    """The first line that differs, and where the lines that are the same again start in each text."""
    shorter = min(len(old), len(new))
    start = next((line for line in range(shorter) if old[line] != new[line]), shorter)
    same = next((n for n in range(shorter - start) if old[-1 - n] != new[-1 - n]), shorter - start)
    return start, len(old) - same, len(new) - same
