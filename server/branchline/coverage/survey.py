"""From the paths that a user names to an index of them, in one call."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from branchline import languages, sources
from branchline.coverage import datasets, records
from branchline.coverage.counts import Coverage
from branchline.coverage.discovery import OTHER_FILES, Finder, is_our_output
from branchline.coverage.index import Index
from branchline.coverage.parallel import read_sources
from branchline.coverage.reading import Rows, SavedProfile, Source, SourceFile
from branchline.errors import BranchlineError
from branchline.languages import profiles
from branchline.processes import Workers
from branchline.settings import FILES, Settings, SourceFormat

_UNNAMED_DATA = "data sets beside source files, which are read only when named"


@dataclass
class _Listing:
    """What the roots hold. Each file is listed once, however they overlap."""

    files: dict[str, SourceFile] = field(default_factory=dict)
    data: dict[Path, Settings] = field(default_factory=dict)
    """Data sets and profiles."""
    members: list[SourceFile] = field(default_factory=list)
    """What can be included, though it is not counted."""
    include_folders: list[Path] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)


@dataclass
class Survey:
    """Files, folders, data sets and profiles, with the way to read them."""

    roots: Sequence[Path]
    settings_for: Callable[[Path], Settings]
    """The settings of a folder."""
    language: str | None = None
    text_field: str = "text"
    avoid: Collection[Path] = ()
    detailed: bool = False
    """Whether to count by statement too, as code to compare against and a profile need."""
    may_be_empty: bool = False
    skipped: Counter[str] = field(default_factory=Counter)
    """What `index` left out, by reason."""

    @cached_property
    def _listing(self) -> _Listing:
        listing = _Listing()
        finders: dict[Path, Finder] = {}
        searched: set[Path] = set()
        for root in self.roots:
            is_folder = os.path.isdir(root)
            if not (is_folder or os.path.exists(root)):
                raise BranchlineError(f"{root} does not exist")
            folder = root if is_folder else root.parent
            if folder not in finders:
                finders[folder] = Finder(folder, self.settings_for(folder), self.language, self.avoid)
            if is_folder:
                self._list_folder(finders[folder], listing)
            elif (file := self._list_file(root, finders[folder], listing)) and file.language == "pli":
                searched.add(folder)
        for folder in searched:
            listing.members += finders[folder].members_in(folder, any_name=False)
        for finder in finders.values():
            for folder in finder.include_folders():
                if folder not in listing.include_folders:
                    if not os.path.isdir(folder):
                        raise BranchlineError(f"the include folder {folder} does not exist")
                    listing.include_folders.append(folder)
                    listing.members += finder.members_in(folder, any_name=True)
        return listing

    def _list_file(self, path: Path, finder: Finder, listing: _Listing) -> SourceFile | None:
        own_grammar = self.language not in (None, *languages.SUFFIXES)
        # With a grammar of the user's own, a `.json` file may well be the source.
        is_data = records.has_data_suffix(path) and not (own_grammar and records.is_plain_json(path))
        if not (is_data or own_grammar or languages.name_for(path.name)) and records.starts_as_json(path):
            is_data = datasets.holds_text(path, self.text_field)  # each of its rows would be valid Python
        if is_data or profiles.is_profile(path):
            listing.data[path] = finder.settings
            return None
        if not own_grammar:
            records.refuse_other_formats(path)
        file = finder.named_file(path)
        if file is None:
            listing.skipped[OTHER_FILES] += 1
            return None
        if file.size > sources.MAX_FILE_BYTES or not os.access(path, os.R_OK):
            sources.read_bytes(path)  # raises the error, since the user named this file
        listing.files[file.name] = file
        return file

    def _list_folder(self, finder: Finder, listing: _Listing) -> None:
        """A folder's data sets are read if it holds no source file."""
        finder.skipped.clear()
        finder.data_files.clear()
        files = {file.name: file for file in finder.find()}
        data = [path for path in finder.data_files if not records.is_plain_json(path)]
        if files and data:
            finder.skipped.update({OTHER_FILES: -len(data), _UNNAMED_DATA: len(data)})
        elif not files:
            if is_our_output(finder.root):  # its other files repeat these rows, or hold rejected ones
                data = [path for path in data if path.name in ("programs.jsonl", "pairs.jsonl")]
            else:
                data = [path for path in finder.data_files if self._is_data(path)]
            if not (data or self.may_be_empty):
                raise _nothing_in(finder.root)
            finder.skipped[OTHER_FILES] -= len(data)
            listing.data |= dict.fromkeys(data, finder.settings)
        for name, file in files.items():
            listing.files.setdefault(name, file)
        listing.skipped += finder.skipped

    def _is_data(self, path: Path) -> bool:
        if profiles.is_profile(path) or not records.is_plain_json(path):
            return True
        return datasets.holds_text(path, self.text_field)

    def files(self) -> Iterator[Path | str]:
        """Every file that reading the roots may open."""
        listing = self._listing
        yield from map(str, (*listing.files, *listing.data, *(member.name for member in listing.members)))
        if self.language and self.language not in languages.SUFFIXES:
            yield self.language
        above = {folder for root in self.roots for folder in (root, *root.parents)}
        below = {os.path.dirname(file) for file in listing.files}
        for folder in above | below:
            yield from (os.path.join(folder, name) for name in (*FILES, ".gitignore", ".python-version"))

    def sources(self) -> Iterator[SourceFile | Rows]:
        """The sources that are text, so all but the profiles."""
        return (source for source in self._sources(Counter()) if not isinstance(source, SavedProfile))

    def sources_named(self, names: Collection[str]) -> Iterator[SourceFile | Rows]:
        pending = set(names)
        for source in self.sources() if pending else ():
            if source.name in pending:
                yield source
                pending.remove(source.name)
            if not pending:
                return

    def _sources(self, skipped: Counter[str]) -> Iterator[Source]:
        yield from self._listing.files.values()
        for path, settings in self._listing.data.items():
            if profiles.is_profile(path):
                yield from self._profiles(path, skipped)
            else:
                source_format = settings.source_format
                yield from datasets.read_rows(path, self.text_field, self.language, source_format, skipped)

    def _profiles(self, path: Path, skipped: Counter[str]) -> Iterator[SavedProfile]:
        wanted = {languages.load(self.language).name: self.language} if self.language else None
        stamp = SourceFile(str(path), "", SourceFormat()).stamp
        for name, profile in profiles.load(path).items():
            if language := wanted.get(name) if wanted else name in languages.SUFFIXES and name:
                yield SavedProfile(f"{path}#{name}", language, profile, stamp)
            else:
                skipped[f"profiles of {name[:30]!r}"] += 1

    def index(
        self, workers: Workers, *, cached: bool = True, on_read: Callable[[int], None] = lambda files: None
    ) -> Index:
        vars(self).pop("_listing", None)
        listing = self._listing
        self.skipped = listing.skipped.copy()
        index = Index(next(iter(self.roots), None))
        if cached:
            index = Index.load(self.roots, self.language, detailed=self.detailed)
        index.members.replace_all([*listing.members, *listing.files.values()], listing.include_folders)
        gone = set(index.entries)

        def stale() -> Iterable[Source]:
            for source in self._sources(self.skipped):
                gone.discard(source.name)
                if not index.is_current(source):
                    yield source

        changed = False
        for batch in read_sources(stale(), workers, index.members, detailed=self.detailed):
            changed = True
            for name, entry in batch:
                index.put(name, entry)
            on_read(sum(entry.files for _, entry in batch))
        for name in gone:
            index.put(name, None)
        if cached and (changed or gone):
            index.save(self.roots, self.language, detailed=self.detailed)
        for entry in index.entries.values():
            self.skipped[OTHER_FILES] += not (entry.files or entry.errors)
            self.skipped["counts in a profile that today's grammar lacks"] += entry.obsolete
        self.skipped = +self.skipped
        if not (index.languages() or self.may_be_empty):
            raise _nothing_in(self.roots[0], self.skipped if listing.data else None)
        return index


@dataclass(frozen=True)
class Corpus:
    """Indexed code, and the code that it is compared against, if any."""

    survey: Survey
    settings: Settings
    index: Index
    against: Index | None = None
    against_survey: Survey | None = None

    @cached_property
    def languages(self) -> list[str]:
        """With code to compare against, its languages: one that the input lacks is at 0%."""
        names = (self.against or self.index).languages() or list(filter(None, [self.survey.language]))
        for name in names:
            self.index.summaries.setdefault(name, {})
        return names

    def coverage(self, language: str) -> Coverage:
        return self.index.coverage(language, self.settings, self.against)

    def files(self) -> Iterator[Path | str]:
        """Every file that was read, for `sources.refuse_to_overwrite`."""
        return (file for survey in (self.survey, self.against_survey) if survey for file in survey.files())

    def profile(self, language: str) -> profiles.Profile:
        """Of the input, whose survey must be `detailed`."""
        layout, totals = self.coverage(language).layout, self.index.totals(language)
        census = self.index.census(language, layout)
        summary, dialect = self.index.summaries[language], layout.language.dialect
        return profiles.Profile(
            summary, *totals[:3], dialect, census.construct_files, census.statement_keys()
        )


def _nothing_in(root: Path, skipped: Counter[str] | None = None) -> BranchlineError:
    if skipped:
        return BranchlineError(f"{root} holds no source to read, only {', '.join(skipped)}")
    return BranchlineError(
        f"{root} holds no source; the setting `files` maps other suffixes, or none, to a language"
    )
