"""Reading one file, or some rows of a data set, into an entry of the index. Runs in worker processes."""

from __future__ import annotations

import os
import pickle
import stat
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from branchline import cache, languages, sources
from branchline.errors import BranchlineError
from branchline.languages.base import Key, ParseResult
from branchline.settings import SourceFormat

_MAX_ERRORS = 1000
_SETTING = "give its encoding and record_length in the setting `files`"


class FileError(NamedTuple):
    file: str
    line: int
    """From 1."""
    message: str


class Entry(NamedTuple):
    """What the index keeps of a source."""

    language: str
    stamp: object
    """Equal as long as the source and the way to read it are; None for an open or a lost file."""
    files: int = 0
    """0 for a file that turned out to be in another language."""
    lines: int = 0
    statements: int = 0
    errors: tuple[FileError, ...] = ()
    source_format: SourceFormat = SourceFormat()
    counts: bytes | Mapping[Key, int] = {}
    """Pickled while the file is closed, which keeps a large workspace small and quick to load."""

    @property
    def summary(self) -> Mapping[Key, int]:
        summary: Mapping[Key, int] = (
            pickle.loads(self.counts) if isinstance(self.counts, bytes) else self.counts
        )
        return summary

    @staticmethod
    def of(name: str, language: str, text: str, reading: ParseResult, stamp: object = None) -> Entry:
        kept = reading.errors[:_MAX_ERRORS]
        errors = tuple(FileError(name, error.span.line + 1, error.message) for error in kept)
        lines = sources.count_lines(text)
        return Entry(
            language, stamp, 1, lines, reading.statements, errors, reading.source_format, reading.summary
        )

    def packed(self) -> Entry:
        return self._replace(counts=pickle.dumps(dict(self.summary), pickle.HIGHEST_PROTOCOL))


@dataclass(frozen=True)
class SourceFile:
    name: str
    language: str
    source_format: SourceFormat
    encoding: str | None = None
    record_length: int | None = None
    doubtful: bool = False
    """Whether other languages use its suffix too."""
    content: tuple[tuple[int, ...], bytes | str] | None = None
    """For a worker on another machine: its status, and its bytes or why there are none."""

    def may_hold(self, characters: int) -> bool:
        """Whether it may hold a text as short as that."""
        return self.size <= characters

    def carried(self) -> SourceFile:
        try:
            return replace(self, content=(self._status, self._bytes()))
        except BranchlineError as error:
            return replace(self, content=(self._status, str(error)))

    def _bytes(self) -> bytes:
        if not stat.S_ISREG(self._status[1]):
            raise BranchlineError("this is not a regular file")
        if self.size > sources.MAX_FILE_BYTES:
            raise BranchlineError(f"this is {sources.TOO_LARGE}")
        data = self.content[1] if self.content else sources.read_bytes(Path(self.name))
        if isinstance(data, str):
            raise BranchlineError(data)
        return data

    @cached_property
    def _status(self) -> tuple[int, ...]:
        if self.content:
            return self.content[0]
        try:
            status = os.stat(self.name)
        except OSError:
            return (0, stat.S_IFREG)
        return (status.st_size, status.st_mode, status.st_mtime_ns, status.st_ctime_ns)

    @property
    def size(self) -> int:
        return self._status[0]

    @property
    def stamp(self) -> object:
        source_format = tuple(vars(self.source_format).values())
        return (self._status, self.language, source_format, self.encoding, self.record_length, self.doubtful)

    def text(self) -> str:
        data = self._bytes()
        language = languages.load(self.language)
        try:
            if self.record_length:
                starts = range(0, len(data), self.record_length)
                records = (data[start : start + self.record_length] for start in starts)
                return "".join(sources.decode(record, self.encoding) + "\n" for record in records)
            text = language.decode(data, self.encoding)
        except UnicodeError as error:
            raise BranchlineError(f"this is not valid {getattr(error, 'encoding', 'text')}") from None
        if self.encoding and "\x85" in text and "\n" not in text:
            return text.replace("\x85", "\n")  # EBCDIC's own line end
        head = data[:4096]
        if not self.encoding and b" " not in head and head.count(b"@") * 8 > len(head):
            raise BranchlineError(f"this looks like EBCDIC; {_SETTING}")
        if _is_binary(text[:4096]):
            raise BranchlineError(f"this is a binary file; if it is not, {_SETTING}")
        return text

    def read(self) -> Entry:
        try:
            text = self.text()
        except BranchlineError as error:
            gone = not self.content and not os.path.lexists(self.name)
            return Entry(self.language, self.stamp) if self.doubtful or gone else self.failed(str(error))
        language = languages.load(self.language)
        if self.doubtful and not language.recognises(text):
            return Entry(self.language, self.stamp)
        return Entry.of(
            self.name, self.language, text, language.read(text, self.source_format), self.stamp
        ).packed()

    def failed(self, message: str) -> Entry:
        return Entry(self.language, self.stamp, 1, errors=(FileError(self.name, 1, message),))


def _is_binary(head: str) -> bool:
    """PL/I literals may hold NUL, so one proves nothing. A few control bytes on every line do."""
    controls = sum(map(head.count, "\0\1\2\3\4\5\6\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19"))
    return controls * 25 > len(head) and controls > 2 * head.count("\n")


@dataclass(frozen=True)
class Rows:
    """Some rows of a data set, all in one language."""

    name: str
    language: str
    source_format: SourceFormat
    texts: Sequence[tuple[str, str]]
    """Each row's name and text."""
    errors: tuple[FileError, ...] = ()
    """The rows that hold no text."""

    def may_hold(self, characters: int) -> bool:
        return any(len(text) <= characters for _, text in self.texts)

    def carried(self) -> Rows:
        return self

    @property
    def size(self) -> int:
        return sum(len(text) for _, text in self.texts)

    @cached_property
    def stamp(self) -> object:
        return cache.digest(repr(self))

    def read(self) -> Entry:
        language = languages.load(self.language)
        rows = [
            Entry.of(name, self.language, text, language.read(text, self.source_format))
            for name, text in self.texts
        ]
        summary: Counter[Key] = Counter()
        for row in rows:
            summary.update(row.summary)
        return Entry(
            self.language,
            self.stamp,
            len(rows),
            sum(row.lines for row in rows),
            sum(row.statements for row in rows),
            self.errors + tuple(error for row in rows for error in row.errors),
            rows[0].source_format if rows else self.source_format,
            summary,
        ).packed()

    def failed(self, message: str) -> Entry:
        errors = tuple(FileError(name, 1, message) for name, _ in self.texts)
        return Entry(self.language, self.stamp, len(self.texts), errors=self.errors + errors)


Source = SourceFile | Rows
