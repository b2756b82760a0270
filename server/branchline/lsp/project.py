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
from branchline.coverage.reading import Entry, FileError
from branchline.errors import BranchlineError
from branchline.lsp.buffers import Buffer, path_of
from branchline.settings import Settings

LANGUAGE_IDS = {"python": "python", "pli": "pli", "pl1": "pli", "branchline-pli": "pli"}
_COUNTED_SCHEMES = ("untitled:", "vscode-notebook-cell:", "zowe-ds:", "zowe-uss:")
"""Documents that are the user's code though they are no files here. A `git:` one is only a copy of such."""
_NAME_A_DIALECT = ("pyproject.toml", "setup.cfg", "setup.py", ".python-version")
_BURST_SECONDS = 0.002


class Project:
    def __init__(self, warn: Callable[[str], None]) -> None:
        self.settings = Settings()
        self.folders: dict[Path, Settings] = {}
        """The workspace's folders, each with its own settings."""
        self.buffers: dict[str, Buffer] = {}
        self.index = Index()
        self.against: Index | None = None
        self.skipped: Counter[str] = Counter()
        self.indexing = True
        self.stale: set[Path] = set()
        """Files and folders that the indexer has to look at again. `has_work` wakes it."""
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

    def configure(self, folders: list[Path] | None = None, values: Mapping[str, Any] | None = None) -> None:
        """Take new folders or editor settings, and read the settings files again."""
        before, roots = self.folders, list(self.folders) if folders is None else folders
        self._editor_values = self._editor_values if values is None else values
        self.folders = {folder: self._settings_for(folder) for folder in roots}
        self._finders = [Finder(folder, chosen) for folder, chosen in self.folders.items()]
        self.settings = next(iter(self.folders.values()), None) or self._settings_for(None)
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

    def _settings_for(self, folder: Path | None) -> Settings:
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
        buffer.assign(language, source.source_format if source else self.settings.source_format, ours)
        if source and source.doubtful and buffer.language and not buffer.language.recognises(buffer.text):
            buffer.assign(None, source.source_format, False)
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
        edited, self._edited = self._edited, {}
        for buffer in edited.values():
            if buffer.language and buffer.counted:
                entry = Entry.of(buffer.name, buffer.language.name, buffer.readable_text, buffer.parsed)
                if buffer.readable_text != buffer.text:
                    entry = entry._replace(
                        errors=(FileError(buffer.name, 1, f"this is {sources.TOO_LARGE}"),)
                    )
                self.index.put(buffer.name, entry)
            elif buffer.file_deleted:
                self.index.put(buffer.name, None)
            for listener in self.on_read:
                listener(buffer)
        if edited:
            self.changed()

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
        if buffer.in_workspace and buffer.path and self.holds(buffer.path):
            self.stale.add(buffer.path)
        elif buffer.in_workspace:
            self.index.put(buffer.name, None)

    def holds(self, path: Path) -> bool:
        return any(map(path.is_relative_to, self.folders))

    def touched(self, paths: list[Path]) -> None:
        """These files or folders were made, changed or deleted."""
        paths = [p for p in paths if self.holds(p) and not {".git", "__pycache__"} & set(p.parts[-8:])]
        if any(path.name in (".gitignore", "pyvenv.cfg", *settings.FILES) for path in paths):
            self.stale.update(self.folders)
            self.configure()
        if any(path.name in _NAME_A_DIALECT for path in paths):
            self.index.forget_dialects()
        self.stale.update(paths)
        if paths:
            self._start_indexing()

    def _start_indexing(self) -> None:
        self.indexing = True
        self.has_work.set()

    def changed(self) -> None:
        for listener in self.on_change:
            listener()


def reading_settings(chosen: Settings) -> Settings:
    """Just the settings that decide which files are read, and how."""
    kept = ("exclude", "files", "encoding", "margins", "include_folders", "or_signs", "not_signs")
    return replace(Settings(), **{name: getattr(chosen, name) for name in kept})
