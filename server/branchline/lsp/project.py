"""The workspace as the editor sees it: its settings, its open documents, and the index of both.

Everything here runs on the event loop. `indexer.py` keeps the index in line with the files on disk.
"""

from __future__ import annotations

import asyncio
import os
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from branchline import settings, sources
from branchline.coverage.counts import Coverage
from branchline.coverage.discovery import Finder
from branchline.coverage.index import Index
from branchline.coverage.reading import SourceFile
from branchline.errors import BranchlineError
from branchline.lsp.buffers import Buffer, path_of
from branchline.lsp.includes import Includes
from branchline.settings import Settings

LANGUAGE_IDS = {"python": "python", "pli": "pli", "pl1": "pli", "branchline-pli": "pli"}
_COUNTED_SCHEMES = ("untitled:", "vscode-notebook-cell:", "zowe-ds:", "zowe-uss:")
"""Documents that are the user's code though they are no files here. A `git:` one is only a copy of such."""
_NAME_A_DIALECT = ("pyproject.toml", "setup.cfg", "setup.py", ".python-version")
_BURST_SECONDS = 0.002
_MEMBER_PAUSE_SECONDS = 0.3


class Project:
    def __init__(self, warn: Callable[[str], None]) -> None:
        self.settings = Settings()
        self.file_settings = Settings()
        """Before the editor's own are laid over them."""
        self.folders: dict[Path, Settings] = {}
        """The workspace's folders, each with its own settings."""
        self.buffers: dict[str, Buffer] = {}
        self.index, self.includes = Index(), Includes()
        self.index.members = self.includes.library
        self.sources: dict[str, SourceFile] = {}
        """The files on disk, by their names in the index."""
        self.against: Index | None = None
        self.against_error: str | None = None
        self.skipped: Counter[str] = Counter()
        self.indexing = True
        self.stale: set[Path] = set()
        """Files and folders that the indexer has to look at again. `has_work` wakes it."""
        self.stale_members: set[str] = set()
        """The members whose includers it has to parse again."""
        self.has_work = asyncio.Event()
        self.fallbacks: dict[str, str] = {}
        """For each language that cannot be counted as the settings ask, why, and what is done instead."""
        self.on_change: list[Callable[[], None]] = []
        """Called when counts, settings or `indexing` have changed."""
        self.on_read: list[Callable[[Buffer], None]] = []
        """Called when an open document has been parsed again."""
        self.on_close: list[Callable[[Buffer], None]] = []
        self._tell = warn
        self._told: set[str] = set()
        self._editor_values: Mapping[str, Any] = {}
        self._finders: list[Finder] = []
        self._edited: dict[str, Buffer] = {}
        self._waking: asyncio.TimerHandle | None = None

    def warn(self, message: str) -> None:
        """Once, however often the fault is met."""
        if message not in self._told:
            self._told.add(message)
            self._tell(message)

    def coverage(self, language: str) -> Coverage:
        """The workspace's. An N and a D that give too large a graph are replaced by the defaults."""
        against = self.against if self.against and self.against.summaries.get(language) else None
        modest = replace(self.settings, unfold=Settings.unfold, depth=Settings.depth)
        if language not in self.fallbacks:
            try:
                return self.index.coverage(language, self.settings, against)
            except BranchlineError as error:
                if modest == self.settings:
                    raise
                self.fallbacks[language] = f"{error}. Meanwhile N={modest.unfold} and D={modest.depth} hold."
                self.warn(self.fallbacks[language])
        return self.index.coverage(language, modest, against)

    def languages(self) -> list[str]:
        """Those of the workspace, and those that only the code compared against has, which are at 0%."""
        return sorted({*self.index.languages(), *(self.against.languages() if self.against else ())})

    def configure(self, folders: list[Path] | None = None, values: Mapping[str, Any] | None = None) -> None:
        """Take new folders or editor settings, and read the settings files again."""
        before, roots = self.folders, list(self.folders) if folders is None else folders
        self._editor_values = self._editor_values if values is None else values
        self.folders = {folder: self._settings_for(folder) for folder in roots}
        self._finders = [Finder(folder, chosen) for folder, chosen in self.folders.items()]
        self.settings = next(iter(self.folders.values()), None) or self._settings_for(None)
        self.file_settings = self._file_settings(next(iter(roots), None))
        self.fallbacks.clear()
        self.index.folder = next(iter(roots), None)
        self.index.forget_dialects()
        if list(before) != roots or any(
            reading_settings(before[folder]) != reading_settings(self.folders[folder]) for folder in roots
        ):
            self.stale.update(roots)
        for buffer in list(self.buffers.values()):
            self._forget(buffer)
            self.open(buffer)
        self._start_indexing()

    def _file_settings(self, folder: Path | None) -> Settings:
        try:
            return settings.for_folder(folder) if folder else Settings()
        except BranchlineError as error:
            self.warn(str(error))
            return Settings()

    def _settings_for(self, folder: Path | None) -> Settings:
        """A setting that is wrong is named, and costs the others nothing."""
        found = self._file_settings(folder)
        for name, value in self._editor_values.items():
            try:
                found = found.updated({name: value}, "the editor's settings")
            except BranchlineError as error:
                self.warn(str(error))
        return found

    def resolve(self, path: str) -> Path:
        """A path that the user typed. A relative one starts at the first folder."""
        return sources.real(Path(*list(self.folders)[:1], os.path.expanduser(path)))

    def buffer(self, uri: str) -> Buffer | None:
        if uri in self.buffers:
            return self.buffers[uri]
        name = self.name_of(uri)
        return next((buffer for buffer in self.buffers.values() if buffer.name == name), None)

    def name_of(self, uri: str) -> str:
        """In the index."""
        return str(path_of(uri, self.folders) or uri)

    def open_names(self) -> set[str]:
        """The entries of the index that come from an open document and not from the disk."""
        return {buffer.name for buffer in self.buffers.values() if buffer.counted}

    def open(self, buffer: Buffer) -> None:
        self.buffers[buffer.uri] = buffer
        buffer.path = path = path_of(buffer.uri, self.folders)
        source = self.finder(path).source(path, LANGUAGE_IDS.get(buffer.language_id)) if path else None
        language = source.language if source else LANGUAGE_IDS.get(buffer.language_id)
        if path:
            ours = not self.folders or any(f.admits(path) and f.source(path) for f in self._finders)
        else:
            ours = buffer.uri.startswith(_COUNTED_SCHEMES)
        source_format = source.source_format if source else self.settings.source_format
        buffer.assign(language, source_format, ours, self.index.members.members_for(buffer.name))
        if source and source.doubtful and buffer.language and not buffer.language.recognises(buffer.text):
            buffer.assign(None, source.source_format, False)
        if path and self.holds(path) and buffer.language and buffer.language.has_includes:
            self.stale.add(path)  # to learn whether its includers must see another text than the disk's
            self._start_indexing()
        self.edited(buffer)

    def finder(self, path: Path) -> Finder:
        """The one that knows how a file is to be read."""
        holding = (finder for finder in self._finders if path.is_relative_to(finder.root))
        return next(holding, None) or Finder(path.parent, self.settings)

    def edited(self, buffer: Buffer) -> None:
        if not self._edited:
            asyncio.get_running_loop().call_later(_BURST_SECONDS, self.read_edits)
        self._edited[buffer.uri] = buffer

    def read_edits(self) -> None:
        """Parse the documents that were edited, and count them. This is done before any request too."""
        if not self._edited:
            return
        self.members_changed(self.includes.set_buffers(self.buffers.values()), _MEMBER_PAUSE_SECONDS)
        edited, self._edited = self._edited, {}
        for buffer in edited.values():
            if buffer.counted or buffer.file_deleted:
                self.index.put(buffer.name, buffer.entry if buffer.counted else None)
            for listener in self.on_read:
                listener(buffer)
        self.changed()

    def members_changed(self, names: set[str], pause: float | None = None) -> None:
        """Count again what includes these members: the open documents at once, the others by the indexer."""
        for buffer in self.buffers.values():
            if buffer.language and buffer.parser.includes(names):
                buffer.parser.invalidate()
                buffer.background_parser.invalidate()
                self.edited(buffer)
        if names and (self.indexing or self.includers(names)):
            self.stale_members |= names
            if pause is not None:
                self._start_indexing(pause)

    def includers(self, members: set[str]) -> set[str]:
        """The closed files that include one of these members."""
        entries = self.index.entries.items() if members else ()
        return {name for name, entry in entries if entry.stamp and not members.isdisjoint(entry.includes)}

    def close(self, uri: str) -> None:
        if buffer := self.buffer(uri):
            del self.buffers[buffer.uri]
            self._edited.pop(buffer.uri, None)
            self.members_changed(self.includes.set_buffers(self.buffers.values()))
            self._forget(buffer)
            for listener in self.on_close:
                listener(buffer)
            self._start_indexing()

    def _forget(self, buffer: Buffer) -> None:
        """Let what is on disk count in place of a buffer."""
        if buffer.in_workspace and buffer.path and self.holds(buffer.path):
            self.stale.add(buffer.path)
        elif buffer.in_workspace:
            self.index.put(buffer.name, None)

    def holds(self, path: Path) -> bool:
        return any(map(path.is_relative_to, self.folders))

    def touched(self, paths: list[Path]) -> None:
        """These files or folders were made, changed or deleted."""
        if any(str(path.parent) in self.index.members.folders for path in paths):
            paths = [*paths, *self.folders]
        paths = [p for p in paths if self.holds(p) and not {".git", "__pycache__"} & set(p.parts[-8:])]
        if any(path.name in (".gitignore", "pyvenv.cfg", *settings.FILES) for path in paths):
            self.stale.update(self.folders)
            self.configure()
        if any(path.name in _NAME_A_DIALECT for path in paths):
            self.index.forget_dialects()
        self.stale.update(paths)
        if paths:
            self._start_indexing()

    def _start_indexing(self, pause: float = 0) -> None:
        self.indexing = True
        if self._waking:
            self._waking.cancel()
        self._waking = asyncio.get_running_loop().call_later(pause, self.has_work.set)

    def take_work(self) -> set[Path]:
        """The indexer starts on the stale paths."""
        if self._waking:
            self._waking.cancel()
        self.has_work.clear()
        stale, self.stale, self._waking = self.stale, set(), None
        return stale

    def finish_work(self) -> None:
        self.read_edits()
        self.indexing = self._waking is not None
        self.changed()

    def changed(self) -> None:
        for listener in self.on_change:
            listener()


def reading_settings(chosen: Settings) -> Settings:
    """Just the settings that decide which files are read, and how."""
    kept = ("exclude", "files", "encoding", "margins", "include_folders", "or_signs", "not_signs")
    return replace(Settings(), **{name: getattr(chosen, name) for name in kept})
