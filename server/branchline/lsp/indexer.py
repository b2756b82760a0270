"""Keeps a project's index in line with the files on disk.

Scanning and parsing happen in a thread and in worker processes, which are given values and return values.
Only the event loop changes the index, a batch at a time, so requests are answered meanwhile.
"""

from __future__ import annotations

import asyncio
import logging
import os
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from branchline import settings
from branchline.coverage.discovery import Finder
from branchline.coverage.index import Index
from branchline.coverage.members import MemberLibrary
from branchline.coverage.parallel import read_sources
from branchline.coverage.reading import Entry, SourceFile
from branchline.coverage.survey import Survey
from branchline.errors import BranchlineError
from branchline.lsp.progress import Progress
from branchline.lsp.project import Project, reading_settings
from branchline.processes import Workers
from branchline.settings import Settings

_PATHS_WORTH_A_FULL_SCAN = 200
_FILES_WORTH_PROGRESS = 20
_SECONDS_BETWEEN_UPDATES = 0.25

log = logging.getLogger("branchline")


class Scan(NamedTuple):
    sources: dict[str, SourceFile]
    skipped: Counter[str]
    texts: dict[str, str]
    """What is on disk for those of the sources that are open in the editor."""
    include_folders: dict[Path, list[SourceFile] | None]
    """The members of each, or None if it is missing. Only a full scan lists them."""


class Indexer:
    def __init__(
        self, project: Project, progress: Callable[[], AbstractAsyncContextManager[Progress]]
    ) -> None:
        self._project, self._progress = project, progress
        self._unsaved = False
        self._scanned: list[Path] | None = None
        self._include_folders: dict[Path, list[SourceFile] | None] = {}
        self._reference_read: object = None

    async def run(self) -> None:
        """Runs as long as the server, and sleeps while nothing is stale."""
        project = self._project
        cached = await asyncio.to_thread(Index.load, list(project.folders))
        for name, entry in project.index.entries.items():
            cached.put(name, entry)
        cached.members, project.index = project.index.members, cached
        while True:
            stale = project.take_work()
            try:
                await self._refresh(None if self._needs_full_scan(stale) else stale)
                await self._read_reference()
            except BranchlineError as error:
                project.warn(str(error))
            except Exception:
                log.exception("Indexing failed")
            project.finish_work()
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
        gone = set(filter(in_scope, project.sources.keys() - scan.sources.keys()))
        project.sources = {
            name: each for name, each in project.sources.items() if name not in gone
        } | scan.sources
        if paths is None:
            self._include_folders = scan.include_folders
            for folder in (folder for folder, members in scan.include_folders.items() if members is None):
                project.warn(f"the include folder {folder} does not exist")
        listed = {each.name: each for members in self._include_folders.values() for each in members or ()}
        project.members_changed(
            project.includes.set_files(listed | project.sources, list(self._include_folders))
        )
        self._follow_files_of_buffers(scan, in_scope)
        project.read_edits()
        index, held = project.index, project.open_names()
        for name in filter(in_scope, index.entries.keys() - scan.sources.keys() - held):
            index.put(name, None)
        names = sorted((scan.sources.keys() | project.includers(project.stale_members)) - held)
        project.stale_members = set()
        unread = [each for each in map(project.sources.get, names) if each and not index.is_current(each)]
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
            before, exists = (
                (buffer.name, buffer.file_deleted, buffer.saved_texts[-1:]),
                os.path.lexists(buffer.path),
            )
            if exists and buffer.name not in scan.sources:
                folded = buffer.name.casefold()
                buffer.path = Path(next((n for n in scan.sources if n.casefold() == folded), buffer.name))
            if buffer.name in scan.texts:
                buffer.saved_texts[1:] = [scan.texts[buffer.name]]
            buffer.file_deleted = not exists
            if before != (buffer.name, buffer.file_deleted, buffer.saved_texts[-1:]):
                project.edited(buffer)

    async def _read(self, unread: list[SourceFile]) -> None:
        project, many = self._project, len(unread) >= _FILES_WORTH_PROGRESS
        async with AsyncExitStack() as stack:
            bar = await stack.enter_async_context(self._progress()) if many else None
            batches, done, shown = _entries(unread, project.index.members.snapshot()), 0, time.monotonic()
            while batch := await asyncio.to_thread(next, batches, None):
                held = project.open_names()
                for name, entry in batch:
                    if name not in held:
                        project.index.put(name, entry)
                done += len(batch)
                self._unsaved = True
                if bar and time.monotonic() > shown + _SECONDS_BETWEEN_UPDATES:
                    shown = time.monotonic()
                    bar.report(f"{done:,} of {len(unread):,} files", 100 * done // len(unread))
                    project.changed()
        if many:
            self.save()

    async def _read_reference(self) -> None:
        project = self._project
        wanted = (project.settings.against, reading_settings(project.settings))
        if wanted != self._reference_read:
            self._reference_read, project.against, project.against_error = wanted, None, None
            if not project.settings.against:
                return
            project.changed()
            try:
                project.against = await asyncio.to_thread(
                    _index_of, project.resolve(project.settings.against)
                )
            except BranchlineError as error:
                project.against_error = f"Nothing is compared with, because {error}."
                project.warn(project.against_error)


def _scan(folders: Mapping[Path, Settings], paths: set[Path] | None, opened: Collection[str]) -> Scan:
    scan = Scan({}, Counter(), {}, {})
    for folder, chosen in folders.items():
        finder = Finder(folder, chosen)
        for path in [folder] if paths is None else paths:
            if path.is_relative_to(folder) and os.path.isdir(folder):
                # Taking the stamp here keeps the disk off the event loop.
                scan.sources.update((source.name, source) for source in finder.find(path) if source.stamp)
        scan.skipped.update(finder.skipped)
        for other in finder.include_folders() if paths is None else ():
            members = [each for each in finder.members_in(other, any_name=True) if each.stamp]
            scan.include_folders[other] = members if os.path.isdir(other) else None
    for name in scan.sources.keys() & opened:
        with suppress(BranchlineError):
            scan.texts[name] = scan.sources[name].text()
    return scan


def _entries(unread: list[SourceFile], members: MemberLibrary) -> Iterator[list[tuple[str, Entry]]]:
    with Workers(background=True) as workers:
        yield from read_sources(unread, workers, members)


def _index_of(root: Path) -> Index:
    with Workers(background=True) as workers:
        return Survey([root], settings.for_folder, detailed=True).index(workers)
