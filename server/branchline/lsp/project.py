"""The live index of the workspace: files on disk, overlaid by the open documents.

Everything here runs on the event loop. Scanning and parsing happen in a thread and in worker processes,
and come back a batch at a time, so requests are answered meanwhile.
"""

from __future__ import annotations

import asyncio
import logging
import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from branchline import settings, sources
from branchline.coverage.counts import Coverage
from branchline.coverage.discovery import Finder
from branchline.coverage.index import Index, read_sources
from branchline.coverage.reading import Entry, FileError, SourceFile
from branchline.coverage.survey import Survey
from branchline.errors import BranchlineError
from branchline.lsp.buffers import Buffer, path_of
from branchline.processes import Workers
from branchline.settings import Settings

if TYPE_CHECKING:
    from branchline.lsp.server import Progress

LANGUAGE_IDS = {"python": "python", "pli": "pli", "pl1": "pli", "branchline-pli": "pli"}
_UNSAVED = ("untitled:", "vscode-notebook-cell:")
_BURST_SECONDS = 0.002
_PATHS_WORTH_A_FULL_SCAN = 200
_FILES_WORTH_PROGRESS = 20

log = logging.getLogger("branchline")


class Project:
    def __init__(self, warn: Callable[[str], None]) -> None:
        self.settings = Settings()
        self.folders: list[Path] = []
        self.buffers: dict[str, Buffer] = {}
        self.against: Index | None = None
        self.skipped: Counter[str] = Counter()
        self.on_change: list[Callable[[], None]] = []
        """Called when counts, settings or `indexing` have changed."""
        self.on_read: list[Callable[[Buffer], None]] = []
        """Called when an open document has been read again."""
        self.on_close: list[Callable[[Buffer], None]] = []
        self._tell = warn
        self._told: set[str] = set()
        self._index = Index()
        self._editor_values: Mapping[str, Any] = {}
        self._finders: list[Finder] = []
        self._edited: dict[str, Buffer] = {}
        self._stale: set[Path] = set()
        self._wake = asyncio.Event()
        self._reference_read: object = None
        self._unsaved = False
        self.indexing = True

    def warn(self, message: str) -> None:
        """Once, however often the fault is met."""
        if message not in self._told:
            self._told.add(message)
            self._tell(message)

    @property
    def index(self) -> Index:
        self._catch_up()
        return self._index

    def coverage(self, language: str, unfold: int | None = None, depth: int | None = None) -> Coverage:
        """The workspace's, at the settings' N and D unless others are given."""
        chosen = self.settings.updated({"unfold": unfold, "depth": depth}, "the request")
        return self.index.coverage(language, chosen, self.reference_for(language))

    def reference_for(self, language: str) -> Index | None:
        return self.against if self.against and self.against.summaries.get(language) else None

    def configure(self, folders: list[Path] | None = None, values: Mapping[str, Any] | None = None) -> None:
        """Take new folders or editor settings, and read the settings files again."""
        self.folders = self.folders if folders is None else folders
        self._editor_values = self._editor_values if values is None else values
        before = [(finder.root, _reading_part(finder.settings)) for finder in self._finders]
        self._finders = [Finder(folder, self.settings_for(folder)) for folder in self.folders]
        self.settings = self._finders[0].settings if self._finders else self.settings_for(None)
        if not before or before != [
            (finder.root, _reading_part(finder.settings)) for finder in self._finders
        ]:
            self._stale.update(self.folders)
        self._reassign()

    def settings_for(self, folder: Path | None) -> Settings:
        """A setting that is wrong is named, and costs the others nothing."""
        found = Settings()
        try:
            found = settings.for_folder(folder) if folder else found
        except BranchlineError as error:
            self.warn(str(error))
        for name, value in self._editor_values.items():
            try:
                found = found.updated({name: value}, "the editor's settings")
            except BranchlineError as error:
                self.warn(str(error))
        return found

    def buffer(self, uri: str) -> Buffer | None:
        return self.buffers.get(uri) or self._buffer_named(self.name_of(uri))

    def name_of(self, uri: str) -> str:
        """In the index."""
        return str(path_of(uri, self.folders) or uri)

    def _buffer_named(self, name: str) -> Buffer | None:
        return next((buffer for buffer in self.buffers.values() if buffer.name == name), None)

    def open(self, buffer: Buffer) -> None:
        self.buffers[buffer.uri] = buffer
        buffer.path = path = path_of(buffer.uri, self.folders)
        finder = self._finder(path)
        source = finder.source(path, LANGUAGE_IDS.get(buffer.language_id)) if path else None
        language = source.language if source else LANGUAGE_IDS.get(buffer.language_id)
        if path:
            counted = not self.folders or any(f.admits(path) and f.source(path) for f in self._finders)
        else:
            counted = buffer.uri.startswith(_UNSAVED)
        buffer.assign(language, source.source_format if source else self.settings.source_format, counted)
        if source and source.doubtful and buffer.language and not buffer.language.recognises(buffer.text):
            buffer.assign(None, source.source_format, False)
        self.edited(buffer)

    def _finder(self, path: Path | None) -> Finder:
        holding = [finder for finder in self._finders if path and path.is_relative_to(finder.root)]
        return holding[0] if holding else Finder(path.parent if path else Path(), self.settings)

    def _reassign(self) -> None:
        for buffer in list(self.buffers.values()):
            self._forget(buffer)
            self.open(buffer)
        self._start_indexing()

    def edited(self, buffer: Buffer) -> None:
        if not self._edited:
            asyncio.get_running_loop().call_later(_BURST_SECONDS, self._catch_up)
        self._edited[buffer.uri] = buffer

    def _catch_up(self) -> None:
        edited, self._edited = self._edited, {}
        for buffer in edited.values():
            if buffer.language and buffer.counted:
                entry = Entry.of(buffer.name, buffer.language.name, buffer.readable_text, buffer.reading)
                if buffer.readable_text != buffer.text:
                    entry = entry._replace(
                        errors=(FileError(buffer.name, 1, f"this is {sources.TOO_LARGE}"),)
                    )
                self._index.put(buffer.name, entry)
            for listener in self.on_read:
                listener(buffer)
        if edited:
            self._changed()

    def close(self, uri: str) -> None:
        if buffer := self.buffer(uri):
            del self.buffers[buffer.uri]
            self._edited.pop(buffer.uri, None)
            self._forget(buffer)
            for listener in self.on_close:
                listener(buffer)
            self._start_indexing()

    def _forget(self, buffer: Buffer) -> None:
        """Let what is on disk count in place of a buffer."""
        if buffer.counted and buffer.path and any(map(buffer.path.is_relative_to, self.folders)):
            self._stale.add(buffer.path)
        elif buffer.counted:
            self._index.put(buffer.name, None)

    def touched(self, paths: list[Path]) -> None:
        """These files or folders were made, changed or deleted."""
        paths = [path for path in paths if any(map(path.is_relative_to, self.folders))]
        paths = [path for path in paths if not {".git", "__pycache__"} & set(path.parts[-8:])]
        if any(path.name in (".gitignore", "pyvenv.cfg", *settings.FILES) for path in paths):
            self._finders = []
            self.configure()
        self._stale.update(paths)
        if paths:
            self._start_indexing()

    def _start_indexing(self) -> None:
        self.indexing = True
        self._wake.set()

    def _changed(self) -> None:
        for listener in self.on_change:
            listener()

    async def keep_indexed(self, progress: Callable[[], AbstractAsyncContextManager[Progress]]) -> None:
        """Runs as long as the server, and sleeps while nothing is stale."""
        cached = await asyncio.to_thread(Index.load, self.folders)
        for name, entry in self._index.entries.items():
            cached.put(name, entry)
        self._index = cached
        while True:
            self._wake.clear()
            stale, self._stale = self._stale, set()
            whole = len(stale) > _PATHS_WORTH_A_FULL_SCAN or stale.issuperset(self.folders)
            try:
                await self._refresh(None if whole else stale, progress)
                await self._read_reference()
            except BranchlineError as error:
                self.warn(str(error))
            except Exception:
                log.exception("Indexing failed")
            self.indexing = self._wake.is_set()
            self._changed()
            await self._wake.wait()

    async def _refresh(
        self, paths: set[Path] | None, progress: Callable[[], AbstractAsyncContextManager[Progress]]
    ) -> None:
        """Bring these paths, or all, in line with the disk."""
        found = await asyncio.to_thread(self._scan, paths)
        prefixes = tuple(str(path / "_")[:-1] for path in paths or ())
        names = {str(path) for path in paths or ()}
        held = {buffer.name for buffer in self.buffers.values() if buffer.counted}
        for name in self._index.entries.keys() - found.keys() - held:
            if paths is None or name in names or name.startswith(prefixes):
                self._index.put(name, None)
        unread = [
            source
            for source in found.values()
            if not self._index.is_current(source) and source.name not in held
        ]
        async with AsyncExitStack() as stack:
            many = len(unread) >= _FILES_WORTH_PROGRESS
            bar = await stack.enter_async_context(progress()) if many else None
            batches, done = _read(unread), 0
            while batch := await asyncio.to_thread(next, batches, None):
                for name, entry in batch:
                    buffer = self._buffer_named(name)
                    if not (buffer and buffer.counted):
                        self._index.put(name, entry)
                done += len(batch)
                self._unsaved = True
                if bar:
                    bar.report(f"{done:,} of {len(unread):,} files", 100 * done // len(unread))
                    self._changed()
        if many:
            self._save()
        if paths is None:
            log.info(
                "Indexed %d files, %d of them read. Skipped: %s", len(found), len(unread), dict(self.skipped)
            )

    def _scan(self, paths: set[Path] | None) -> dict[str, SourceFile]:
        found: dict[str, SourceFile] = {}
        finders = self._finders
        for finder in finders:
            finder.skipped.clear()
            for path in [finder.root] if paths is None else paths:
                if path.is_relative_to(finder.root) and os.path.isdir(finder.root):
                    # Taking the stamp here keeps the disk off the event loop.
                    found |= {source.name: source for source in finder.find(path) if source.stamp}
        if paths is None:
            self.skipped = sum((finder.skipped for finder in finders), Counter())
        return found

    async def _read_reference(self) -> None:
        wanted = (self.settings.against, _reading_part(self.settings))
        if wanted != self._reference_read:
            self._reference_read, self.against = wanted, None
            if root := self.reference_path():
                self.against = await asyncio.to_thread(_index_of, root)

    def reference_path(self) -> Path | None:
        against = self.settings.against
        return sources.real(Path(*self.folders[:1], os.path.expanduser(against))) if against else None

    def _save(self) -> None:
        self._index.save(self.folders)
        self._unsaved = False

    def stop(self) -> None:
        if self._unsaved:
            self._save()


def _reading_part(chosen: Settings) -> Settings:
    """The settings on which it depends what is read, and how."""
    kept = ("exclude", "files", "encoding", "margins", "or_signs", "not_signs")
    return replace(Settings(), **{name: getattr(chosen, name) for name in kept})


def _read(unread: list[SourceFile]) -> Iterator[list[tuple[str, Entry]]]:
    with Workers(background=True) as workers:
        yield from read_sources(unread, workers)


def _index_of(root: Path) -> Index:
    with Workers(background=True) as workers:
        return Survey([root], settings.for_folder).index(workers)
