"""Reading one source into an entry of the index. This runs in worker processes.

A source is a file, some rows of a data set, or one language's part of a profile.
"""

from __future__ import annotations

import os
import pickle
import stat
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from branchline import cache, languages, sources
from branchline.errors import BranchlineError
from branchline.grammar.graph import Graph
from branchline.languages.base import STATISTIC, Key, Language, Members, ParseResult
from branchline.languages.profiles import Profile
from branchline.settings import SourceFormat

_MAX_ERRORS = 1000
_SETTING = "give its encoding and record_length in the setting `files`"


class FileError(NamedTuple):
    file: str
    line: int
    """From 1."""
    message: str


class Details(NamedTuple):
    """What only a comparison or a profile needs to know of a source. A key is its position in the summary."""

    statements: Sequence[tuple[tuple[int, ...], int]] = ()
    """Each set of keys, and how many statements hold just those."""
    rows: Sequence[int] | None = None
    """For a data set: the rows that hold each key, as bits."""
    construct_files: Mapping[str, int] | None = None
    """For a profile: how many files use each construct."""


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
    includes: Mapping[str, object] = {}
    """The name of each member that it asked for, with the library's stamp of it. That is None if missing."""
    packed_details: bytes = b""
    dialect: str | None = None
    """The one that a profile was made in."""
    obsolete: int = 0
    """How many of a profile's counts were left out, because today's grammar has no such construct."""

    @property
    def summary(self) -> Mapping[Key, int]:
        summary: Mapping[Key, int] = (
            pickle.loads(self.counts) if isinstance(self.counts, bytes) else self.counts
        )
        return summary

    @property
    def details(self) -> Details:
        return Details(*pickle.loads(self.packed_details)) if self.packed_details else Details()

    def may_use(self, symbols: Iterable[str]) -> bool:
        """False if one of these rules or terminals is surely in no key. It is far quicker than `summary`."""
        return not isinstance(self.counts, bytes) or all(name.encode() in self.counts for name in symbols)

    @staticmethod
    def of(name: str, language: str, text: str, result: ParseResult, stamp: object = None) -> Entry:
        kept = result.errors[:_MAX_ERRORS]
        errors = tuple(FileError(name, error.span.line + 1, error.message) for error in kept)
        includes = {member: found or None for member, found in result.includes.items()}
        counts = (1, sources.count_lines(text), result.statements)
        return Entry(language, stamp, *counts, errors, result.source_format, result.summary, includes)

    def packed(self) -> Entry:
        return self._replace(counts=pickle.dumps(dict(self.summary), pickle.HIGHEST_PROTOCOL))

    def with_details(
        self,
        statements: Mapping[frozenset[Key], int],
        rows: Sequence[int] | None = None,
        construct_files: Mapping[str, int] | None = None,
    ) -> Entry:
        position = {key: index for index, key in enumerate(self.summary)}
        numbered = [(tuple(position[k] for k in keys if k in position), n) for keys, n in statements.items()]
        return self._replace(packed_details=pickle.dumps((numbered, rows, construct_files)))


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
    can_include = True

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
    def stamp(self) -> tuple[object, ...]:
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

    def read(self, members: Members | None = None, detailed: bool = False) -> Entry:
        try:
            text = self.text()
        except BranchlineError as error:
            gone = not self.content and not os.path.lexists(self.name)
            return Entry(self.language, self.stamp) if self.doubtful or gone else self.failed(str(error))
        language = languages.load(self.language)
        if self.doubtful and not language.recognises(text):
            return Entry(self.language, self.stamp)
        result = language.read(text, self.source_format, members)
        entry = Entry.of(self.name, self.language, text, result, self.stamp)
        if detailed:
            entry = entry.with_details(language.statement_keys(text, self.source_format, members))
        return entry.packed()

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
    can_include = False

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

    def read(self, members: Members | None = None, detailed: bool = False) -> Entry:
        """A row has no folder, so every member that it includes is missing."""
        language = languages.load(self.language)
        rows = [
            Entry.of(name, self.language, text, language.read(text, self.source_format))
            for name, text in self.texts
        ]
        summary: Counter[Key] = Counter()
        for row in rows:
            summary.update(row.summary)
        entry = Entry(
            self.language,
            self.stamp,
            len(rows),
            sum(row.lines for row in rows),
            sum(row.statements for row in rows),
            self.errors + tuple(error for row in rows for error in row.errors),
            rows[0].source_format if rows else self.source_format,
            summary,
            {member: None for row in rows for member in row.includes},
        )
        return (self._with_details(entry, rows, language) if detailed else entry).packed()

    def _with_details(self, entry: Entry, rows: Sequence[Entry], language: Language) -> Entry:
        statements: Counter[frozenset[Key]] = Counter()
        bits = dict.fromkeys(entry.summary, 0)
        for number, (row, (_, text)) in enumerate(zip(rows, self.texts)):
            statements.update(language.statement_keys(text, self.source_format))
            for key in row.summary:
                bits[key] |= 1 << number
        return entry.with_details(statements, list(bits.values()))

    def failed(self, message: str) -> Entry:
        errors = tuple(FileError(name, 1, message) for name, _ in self.texts)
        return Entry(self.language, self.stamp, len(self.texts), errors=self.errors + errors)


@dataclass(frozen=True)
class SavedProfile:
    """One language's part of a profile."""

    name: str
    language: str
    profile: Profile
    stamp: object
    can_include = False
    size = 0

    def carried(self) -> SavedProfile:
        return self

    def read(self, members: Members | None = None, detailed: bool = False) -> Entry:
        """Keys that today's grammar lacks are left out, so that nothing else has to allow for them."""
        profile, rules = self.profile, languages.load(self.language).grammar.rules
        graphs = {rule: Graph(rules[rule], 1) for rule in rules.keys() & {key[1] for key in profile.summary}}
        summary = {
            (context, rule, children): count
            for (context, rule, children), count in profile.summary.items()
            if rule.startswith(STATISTIC) or (rule in graphs and graphs[rule].steps(children) is not None)
        }
        entry = Entry(
            self.language,
            self.stamp,
            max(profile.files, 1),
            profile.lines,
            profile.statements,
            counts=summary,
            dialect=profile.dialect,
            obsolete=sum(profile.summary.values()) - sum(summary.values()),
        )
        return entry.with_details(profile.statement_keys, None, profile.construct_files).packed()

    def failed(self, message: str) -> Entry:
        return Entry(self.language, self.stamp, 1, errors=(FileError(self.name, 1, message),))


Source = SourceFile | Rows | SavedProfile
