"""Keeps a project's index in line with the files on disk.

Scanning and parsing happen in a thread and in worker processes, which are given values and return values.
Only the event loop changes the index, a batch at a time, so requests are answered meanwhile.
"""

from __future__ import annotations

import asyncio
import logging
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from branchline import settings
from branchline.coverage.discovery import Finder
from branchline.coverage.index import Index, read_sources
from branchline.coverage.reading import Entry, SourceFile
from branchline.coverage.survey import Survey
from branchline.errors import BranchlineError
from branchline.lsp.progress import Progress
from branchline.lsp.project import Project, reading_settings
from branchline.processes import Workers
from branchline.settings import Settings

_PATHS_WORTH_A_FULL_SCAN = 200
_FILES_WORTH_PROGRESS = 20

log = logging.getLogger("branchline")


class Scan(NamedTuple):
    sources: dict[str, SourceFile]
    skipped: Counter[str]
    texts: dict[str, str]
    """What is on disk for those of the sources that are open in the editor."""


class Indexer:
    def __init__(
        self, project: Project, progress: Callable[[], AbstractAsyncContextManager[Progress]]
    ) -> None:
        self._project, self._progress = project, progress
        self._unsaved = False
        self._scanned: list[Path] | None = None
        self._reference_read: object = None

    async def run(self) -> None:
        """Runs as long as the server, and sleeps while nothing is stale."""
        project = self._project
        cached = await asyncio.to_thread(Index.load, list(project.folders))
        for name, entry in project.index.entries.items():
            cached.put(name, entry)
        project.index = cached
        while True:
            project.has_work.clear()
            stale, project.stale = project.stale, set()
            try:
                await self._refresh(None if self._needs_full_scan(stale) else stale)
                await self._read_reference()
            except BranchlineError as error:
                project.warn(str(error))
            except Exception:
                log.exception("Indexing failed")
            project.read_edits()
            project.indexing = project.has_work.is_set()
            project.changed()
            await project.has_work.wait()

    def save(self) -> None:
        if self._unsaved:
            self._project.index.save(list(self._project.folders))
            self._unsaved = False

    def _needs_full_scan(self, stale: set[Path]) -> bool:
        folders = list(self._project.folders)
        if len(stale) > _PATHS_WORTH_A_FULL_SCAN or stale.issuperset(folders) or folders != self._scanned:
            return True
        # Where letter case does not matter, a name that was respelled still leads to the file. Only a
        # listing of its folder tells which spelling is gone.
        exact = tuple(f"{path}{os.sep}" for path in stale)
        folded = tuple(map(str.casefold, exact))
        names = (name + os.sep for name in self._project.index.entries)
        return any(name.casefold().startswith(folded) and not name.startswith(exact) for name in names)

    async def _refresh(self, paths: set[Path] | None) -> None:
        """Bring these paths, or all, in line with the disk."""
        project, prefixes = self._project, tuple(f"{path}{os.sep}" for path in paths or ())

        def in_scope(name: str) -> bool:
            return paths is None or (name + os.sep).startswith(prefixes)

        self._scanned = list(project.folders)
        opened = {buffer.name for buffer in project.buffers.values()}
        scan = await asyncio.to_thread(_scan, project.folders, paths, opened)
        self._follow_files_of_buffers(scan, in_scope)
        index, held = project.index, project.open_names()
        for name in filter(in_scope, index.entries.keys() - scan.sources.keys() - held):
            index.put(name, None)
        unread = [
            each for each in scan.sources.values() if not index.is_current(each) and each.name not in held
        ]
        await self._read(unread)
        if paths is None:
            project.skipped = scan.skipped
            skipped = dict(scan.skipped)
            log.info(
                "Indexed %d files, %d of them read. Skipped: %s", len(scan.sources), len(unread), skipped
            )

    def _follow_files_of_buffers(self, scan: Scan, in_scope: Callable[[str], bool]) -> None:
        """Note which open documents' files were changed, deleted, or renamed to another letter case."""
        project = self._project
        for buffer in project.buffers.values():
            if not (
                buffer.in_workspace and buffer.path and project.holds(buffer.path) and in_scope(buffer.name)
            ):
                continue
            before, exists = (buffer.name, buffer.file_deleted), os.path.lexists(buffer.path)
            if exists and buffer.name not in scan.sources:
                folded = buffer.name.casefold()
                buffer.path = Path(next((n for n in scan.sources if n.casefold() == folded), buffer.name))
            if buffer.name in scan.texts:
                buffer.saved_texts[1:] = [scan.texts[buffer.name]]
            buffer.file_deleted = not exists
            if before != (buffer.name, buffer.file_deleted):
                project.edited(buffer)

    async def _read(self, unread: list[SourceFile]) -> None:
        project, many = self._project, len(unread) >= _FILES_WORTH_PROGRESS
        async with AsyncExitStack() as stack:
            bar = await stack.enter_async_context(self._progress()) if many else None
            batches, done = _entries(unread), 0
            while batch := await asyncio.to_thread(next, batches, None):
                held = project.open_names()
                for name, entry in batch:
                    if name not in held:
                        project.index.put(name, entry)
                done += len(batch)
                self._unsaved = True
                if bar:
                    bar.report(f"{done:,} of {len(unread):,} files", 100 * done // len(unread))
                    project.changed()
        if many:
            self.save()

    async def _read_reference(self) -> None:
        project = self._project
        wanted = (project.settings.against, reading_settings(project.settings))
        if wanted != self._reference_read:
            self._reference_read, project.against = wanted, None
            if project.settings.against:
                root = project.resolve(project.settings.against)
                project.against = await asyncio.to_thread(_index_of, root)


def _scan(folders: Mapping[Path, Settings], paths: set[Path] | None, opened: Collection[str]) -> Scan:
    scan = Scan({}, Counter(), {})
    for folder, chosen in folders.items():
        finder = Finder(folder, chosen)
        for path in [folder] if paths is None else paths:
            if path.is_relative_to(folder) and os.path.isdir(folder):
                # Taking the stamp here keeps the disk off the event loop.
                scan.sources.update((source.name, source) for source in finder.find(path) if source.stamp)
        scan.skipped.update(finder.skipped)
    for name in scan.sources.keys() & opened:
        with suppress(BranchlineError):
            scan.texts[name] = scan.sources[name].text()
    return scan


def _entries(unread: list[SourceFile]) -> Iterator[list[tuple[str, Entry]]]:
    with Workers(background=True) as workers:
        yield from read_sources(unread, workers)


def _index_of(root: Path) -> Index:
    with Workers(background=True) as workers:
        return Survey([root], settings.for_folder).index(workers)
