"""Finding the member that an `%INCLUDE` names, among the files of a workspace and its include folders."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import takewhile
from pathlib import Path

from branchline import cache, languages
from branchline.coverage.reading import SourceFile
from branchline.errors import BranchlineError
from branchline.languages.base import Members

_PROGRAM_SUFFIXES = (".pli", ".pl1")
_digest = lru_cache(maxsize=32)(cache.digest)


def member_name(file: str) -> str:
    """The name under which a file is included: `copy/Custrec.inc` is CUSTREC."""
    return os.path.splitext(os.path.basename(file))[0].upper()


@dataclass
class MemberLibrary:
    """The files that can be included. A file's name is its whole path, as in the index."""

    folders: Sequence[str] = ()
    """The include folders, in the order in which they are searched."""
    _files: dict[str, dict[str, SourceFile]] = field(default_factory=dict)
    """By member name, then by file name."""
    _open: dict[str, str] = field(default_factory=dict)
    """The text of each file that an editor has open."""
    _texts: dict[str, tuple[object, str | None]] = field(default_factory=dict)
    """The stamp and text of each file that has been asked for."""

    def __bool__(self) -> bool:
        return bool(self._files)

    def replace_all(self, files: Iterable[SourceFile], folders: Iterable[Path] = ()) -> None:
        self.folders, self._files = list(dict.fromkeys(map(str, folders))), {}
        for file in files:
            self.add(file)

    def add(self, file: SourceFile) -> None:
        """Take a new or changed file. One in a language without includes is passed over."""
        if languages.load(file.language).has_includes:
            self._files.setdefault(member_name(file.name), {})[file.name] = file

    def remove(self, file: str) -> None:
        self._files.get(member_name(file), {}).pop(file, None)
        self._texts.pop(file, None)

    def hold(self, file: str, text: str | None) -> None:
        """Let an editor's text stand for what is on disk, until it is called with None."""
        if text is None:
            self._open.pop(file, None)
        else:
            self._open[file] = text

    def files(self) -> Iterable[str]:
        return (file for named in self._files.values() for file in named)

    def snapshot(self) -> MemberLibrary:
        """A copy that another thread or process can use while this one changes."""
        files = {name: dict(named) for name, named in self._files.items()}
        return replace(self, _files=files, _open=dict(self._open), _texts={})

    def carried(self, names: Collection[str]) -> MemberLibrary:
        """Only these members, with their contents, for a worker on another machine."""
        files = {n: {file: s.carried() for file, s in self._files.get(n, {}).items()} for n in names}
        return MemberLibrary(self.folders, files)

    def members_for(self, includer: str) -> Members:
        """The look-up for one file. It follows later changes of the library."""
        return partial(self._text, includer)

    def stamps(self, includer: str, names: Iterable[str]) -> Mapping[str, object]:
        """For each name, a value that stays equal while its text does; None if it is missing."""
        return {name: self._stamp(self._find(includer, name)) for name in names}

    def _stamp(self, file: SourceFile | None) -> object:
        if file is None:
            return None
        held = self._open.get(file.name)
        return (file.name, file.stamp[:-1]) if held is None else _digest(held)

    def _text(self, includer: str, name: str) -> str | None:
        file = self._find(includer, name)
        if file is None:
            return None
        if file.name in self._open:
            return self._open[file.name]
        if file.name not in self._texts or self._texts[file.name][0] != file.stamp:
            try:
                self._texts[file.name] = (file.stamp, file.text())
            except BranchlineError:
                self._texts[file.name] = (file.stamp, None)
        return self._texts[file.name][1]

    def _find(self, includer: str, name: str) -> SourceFile | None:
        named = self._files.get(name, {})
        others = [file for file in named if file != includer]
        if len(others) > 1:
            return named[min(others, key=partial(self._rank, includer))]
        return named[others[0]] if others else None

    def _rank(self, includer: str, file: str) -> tuple[object, ...]:
        """Members before programs; then the includer's folder, the include folders, and the nearest."""
        folder, own = os.path.dirname(file), os.path.dirname(includer)
        searched = [own, *self.folders, folder].index(folder)
        shared = sum(takewhile(bool, map(str.__eq__, folder.split(os.sep), own.split(os.sep))))
        return file.lower().endswith(_PROGRAM_SUFFIXES), searched, -shared, file
