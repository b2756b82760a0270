"""What `%INCLUDE` finds in the editor: the members on disk, overlaid by open documents' unsaved text."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from branchline.coverage.members import MemberLibrary, member_name
from branchline.coverage.reading import SourceFile
from branchline.lsp.buffers import Buffer
from branchline.settings import SourceFormat


class Includes:
    """Each method returns the names of the members whose text may have changed."""

    def __init__(self) -> None:
        self.library = MemberLibrary()
        self._on_disk: Mapping[str, SourceFile] = {}
        self._folders: Sequence[Path] = ()
        self._unsaved: dict[str, tuple[str, SourceFile | None]] = {}
        """Each text that differs from the disk's, and a stand-in for its file should there be none."""

    def set_files(self, files: Mapping[str, SourceFile], folders: Sequence[Path]) -> set[str]:
        before, reordered = self._on_disk, folders != self._folders
        self._on_disk, self._folders = files, folders
        self._fill_library()
        kept = (name for name in files.keys() & before.keys() if not reordered)
        same = {
            name for name in kept if files[name] is before[name] or files[name].stamp == before[name].stamp
        }
        return set(map(member_name, (files.keys() | before.keys()) - same))

    def set_buffers(self, buffers: Iterable[Buffer]) -> set[str]:
        """One that equals its file is left to the file, so that opening it costs its includers nothing."""
        before, self._unsaved = self._unsaved, {}
        for buffer in buffers:
            language = buffer.language
            if language and language.has_includes and buffer.saved_texts[-1:] != [buffer.text]:
                stand_in = SourceFile(buffer.name, language.name, SourceFormat()) if buffer.counted else None
                self._unsaved[buffer.name] = (buffer.text, stand_in)
        changed = [
            name
            for name in before.keys() | self._unsaved.keys()
            if before.get(name) != self._unsaved.get(name)
        ]
        for name in changed:
            self.library.hold(name, self._unsaved[name][0] if name in self._unsaved else None)
        if before.keys() != self._unsaved.keys():
            self._fill_library()
        return set(map(member_name, changed))

    def _fill_library(self) -> None:
        stand_ins = (stand_in for _, stand_in in self._unsaved.values() if stand_in)
        self.library.replace_all([*stand_ins, *self._on_disk.values()], self._folders)
