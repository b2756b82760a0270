"""The summaries of a set of sources, their totals, and the coverage graphs that follow them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from branchline import cache, languages
from branchline.coverage.census import Census
from branchline.coverage.counts import Coverage
from branchline.coverage.layout import Layout, layout_for
from branchline.coverage.members import MemberLibrary, member_name
from branchline.coverage.reading import Entry, FileError, Source
from branchline.languages.base import Key, Language, shipped_grammar
from branchline.processes import collector_paused
from branchline.settings import Settings, SourceFormat

_WORTH_CACHING_LINES = 5_000
_LIVE_GRAPHS = 6


class Totals(NamedTuple):
    files: int
    lines: int
    statements: int
    errors: list[FileError]
    includes: Sequence[Mapping[str, object]] = ()
    """Those of each entry."""

    @property
    def members(self) -> int:
        """How many different members are included."""
        return len(set[str]().union(*self.includes))

    @property
    def missing_members(self) -> list[str]:
        """The names of those that were not found, the most included first."""
        missing = Counter(name for each in self.includes for name, found in each.items() if not found)
        return sorted(missing, key=lambda name: (-missing[name], name))


class Index:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder
        """Where the project's own files, such as `pyproject.toml`, are looked for."""
        self.entries: dict[str, Entry] = {}
        self.summaries: dict[str, dict[Key, int]] = {}
        """For each language, the sum of its entries."""
        self.members = MemberLibrary()
        self._cached_as: str | None = None
        self._live: dict[tuple[str, Layout, Index | None], Coverage] = {}
        self._default_dialects: dict[str, str | None] = {}
        self._changed_keys: dict[str, dict[Key, int]] = {}
        """The keys that have come or gone since the default dialect was worked out."""

    def put(self, name: str, entry: Entry | None) -> None:
        """Replace or, with None, remove a source."""
        old = self.entries.pop(name, None)
        if entry:
            self.entries[name] = entry
        if old and entry and old.language == entry.language:
            self._count(entry.language, _difference(entry.summary, old.summary))
            return
        if old:
            self._count(old.language, _difference({}, old.summary))
        if entry:
            self._count(entry.language, entry.summary)

    def _count(self, language: str, changes: Mapping[Key, int]) -> None:
        total = self.summaries.setdefault(language, {})
        changed = self._changed_keys.get(language)
        for key, times in changes.items():
            if count := total.get(key, 0) + times:
                total[key] = count
            else:
                del total[key]
            if changed is not None and count in (0, times):
                changed[key] = 1
        for (name, *_), coverage in self._live.items():
            if name == language:
                coverage.add(changes.items())

    def is_current(self, source: Source) -> bool:
        entry = self.entries.get(source.name)
        if entry is None or entry.stamp != source.stamp:
            return False
        return not source.can_include or entry.includes == self.members.stamps(source.name, entry.includes)

    def includers(self, file: str) -> list[str]:
        """The entries to read again when this file is edited, made or deleted."""
        member = member_name(file)
        return [name for name, entry in self.entries.items() if member in entry.includes and name != file]

    def languages(self) -> list[str]:
        return sorted({entry.language for entry in self.entries.values() if entry.files})

    def _entries_of(self, language: str) -> list[Entry]:
        return [entry for entry in self.entries.values() if entry.language == language]

    def census(self, language: str, layout: Layout) -> Census:
        """Of the entries as they are now."""
        entries = self._entries_of(language)
        is_cached = self._cached_as and language in languages.SUFFIXES and _worth_caching(entries)
        name = f"{self._cached_as}-census-{language}" if is_cached and all(e.stamp for e in entries) else None
        return Census(layout, self.summaries.get(language, {}), entries, name)

    def totals(self, language: str) -> Totals:
        entries = self._entries_of(language)
        return Totals(
            sum(entry.files for entry in entries),
            sum(entry.lines for entry in entries),
            sum(entry.statements for entry in entries),
            sorted(error for entry in entries for error in entry.errors),
            [entry.includes for entry in entries],
        )

    def usual_signs(self, language: str) -> SourceFormat:
        """The OR and NOT signs of most of the files that use any."""
        source_formats = [
            entry.source_format for _, entry in sorted(self.entries.items()) if entry.language == language
        ]
        or_signs = Counter(
            source_format.or_signs for source_format in source_formats if source_format.or_signs
        )
        not_signs = Counter(
            source_format.not_signs for source_format in source_formats if source_format.not_signs
        )
        return SourceFormat(
            None, *(max(signs, key=signs.__getitem__, default=None) for signs in (or_signs, not_signs))
        )

    def language(self, name: str, settings: Settings, against: Index | None = None) -> Language:
        """The language in the dialect that the settings name, or else the one that the code is written in.

        Of this code's dialect and that of `against` the newer holds, so that none of its gaps is hidden.
        """
        newest = languages.load(name)
        if not newest.dialects:
            return newest
        if wanted := settings.dialect_of(name):
            return languages.load(name, wanted) if wanted in newest.dialects else newest
        found = [index._default_dialect(name) for index in (self, against) if index]
        return languages.load(name, max(filter(None, found), key=newest.dialects.index, default=None))

    def _default_dialect(self, name: str) -> str | None:
        """A profile states its dialect. That of code is kept until a key that bears on it comes or goes."""
        default, dialects = languages.load(name).default_dialect, languages.load(name).dialects
        changed, self._changed_keys[name] = self._changed_keys.get(name), {}
        if name not in self._default_dialects or (changed and default(changed, None) != default({}, None)):
            found = {entry.dialect for entry in self._entries_of(name)}
            if not (found and found.issubset(dialects)):
                found.add(default(self.summaries.get(name, {}), self.folder))
            self._default_dialects[name] = next((each for each in reversed(dialects) if each in found), None)
        return self._default_dialects[name]

    def forget_dialects(self) -> None:
        """Call this when a project file that may name a dialect has changed."""
        self._default_dialects.clear()

    def coverage(self, language: str, settings: Settings, against: Index | None = None) -> Coverage:
        """The graph at the settings' N and D. Ask again after a `put`: only the few last used follow it."""
        chosen = self.language(language, settings, against)
        layout = layout_for(chosen, settings.unfold, settings.depth, settings.exclude_rules)
        return self._coverage(language, layout, against)

    def _coverage(self, language: str, layout: Layout, against: Index | None = None) -> Coverage:
        key = (language, layout, against)
        coverage = self._live.pop(key, None)
        if coverage is None:
            reference = None
            if against:
                reference = against._coverage(language, layout)
                reference.census = reference.census or against.census(language, layout)
            coverage = Coverage(layout, self.summaries.get(language, {}), reference)
        self._live[key] = coverage
        if len(self._live) > _LIVE_GRAPHS:
            del self._live[next(iter(self._live))]
        return coverage

    @staticmethod
    def load(roots: Sequence[Path], language: str | None = None, *, detailed: bool = False) -> Index:
        """What the last run over these roots saved. Entries may be out of date: see `is_current`."""
        index = Index(next(iter(roots), None))
        index._cached_as, version = _cache_key(roots, language, detailed)
        with collector_paused():
            index.entries, index.summaries = cache.load(index._cached_as, version) or ({}, {})
        return index

    def save(self, roots: Sequence[Path], language: str | None = None, *, detailed: bool = False) -> None:
        if _worth_caching(self.entries.values()):
            cache.save(*_cache_key(roots, language, detailed), (self.entries, self.summaries))


def _worth_caching(entries: Iterable[Entry]) -> bool:
    return sum(entry.lines for entry in entries) >= _WORTH_CACHING_LINES


def _cache_key(roots: Sequence[Path], language: str | None, detailed: bool) -> tuple[str, str]:
    if language is None or language in languages.SUFFIXES:
        version = "".join(shipped_grammar(f"{name}.lark").read_text("utf-8") for name in languages.SUFFIXES)
    else:
        version = repr(languages.load(language).grammar)
    return f"index-{cache.digest(repr((sorted(map(str, roots)), language, detailed)))}", version


def _difference(new: Mapping[Key, int], old: Mapping[Key, int]) -> dict[Key, int]:
    changes = {key: times for key, count in new.items() if (times := count - old.get(key, 0))}
    return changes | {key: -old[key] for key in old.keys() - new.keys() if old[key]}
