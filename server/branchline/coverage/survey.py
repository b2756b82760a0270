"""From the paths that a user names to an index of them, in one call."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from branchline.coverage import datasets
from branchline.coverage.counts import Coverage
from branchline.coverage.discovery import Finder
from branchline.coverage.index import Index, read_sources
from branchline.coverage.reading import Source
from branchline.errors import BranchlineError
from branchline.processes import Workers
from branchline.settings import Settings


@dataclass
class Survey:
    """Files, folders and data sets, with the way to read them."""

    roots: Sequence[Path]
    settings_for: Callable[[Path], Settings]
    language: str | None = None
    text_field: str = "text"
    avoid: Collection[Path] = ()
    skipped: Counter[str] = field(default_factory=Counter)
    """What the last pass over `sources` left out, by reason."""

    def sources(self) -> Iterator[Source]:
        """Each once, however the roots overlap."""
        self.skipped.clear()
        seen: set[str] = set()
        for root in self.roots:
            if not root.exists():
                raise BranchlineError(f"{root} does not exist")
        for root in self.roots:
            settings = self.settings_for(root)
            finder = Finder(root, settings, self.language, self.avoid)
            found: Iterator[Source] = finder.find()
            if datasets.is_data_set(root):
                found = datasets.read_rows(root, self.text_field, self.language, settings.source_format)
            empty = True
            for source in found:
                empty = False
                if source.name not in seen:
                    seen.add(source.name)
                    yield source
            self.skipped += finder.skipped
            if empty:
                raise _nothing_in(root)

    def index(
        self, workers: Workers, *, cached: bool = True, on_read: Callable[[int], None] = lambda files: None
    ) -> Index:
        index = Index.load(self.roots, self.language) if cached else Index(self.roots[0])
        gone = set(index.entries)

        def stale() -> Iterator[Source]:
            for source in self.sources():
                gone.discard(source.name)
                if not index.is_current(source):
                    # A cluster's workers need not see this machine's files.
                    yield source.carried() if workers.scheduler else source

        changed = False
        for batch in read_sources(stale(), workers):
            changed = True
            for name, entry in batch:
                index.put(name, entry)
            on_read(sum(entry.files for _, entry in batch))
        for name in gone:
            index.put(name, None)
        if cached and (changed or gone):
            index.save(self.roots, self.language)
        if others := sum(not entry.files for entry in index.entries.values()):
            self.skipped["other files"] += others
        if not index.languages():
            raise _nothing_in(self.roots[0])
        return index


@dataclass(frozen=True)
class Corpus:
    """Indexed code, and the code that it is compared against, if any."""

    survey: Survey
    settings: Settings
    index: Index
    against: Index | None = None

    @cached_property
    def languages(self) -> list[str]:
        """With code to compare against, its languages: one that the input lacks is at 0%."""
        names = (self.against or self.index).languages()
        for name in names:
            self.index.summaries.setdefault(name, {})
        return names

    def coverage(self, language: str) -> Coverage:
        return self.index.coverage(language, self.settings, self.against)


def _nothing_in(root: Path) -> BranchlineError:
    return BranchlineError(
        f"{root} holds no source; the setting `files` maps other suffixes, or none, to a language"
    )
