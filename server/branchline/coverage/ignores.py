"""Which files git ignores. dulwich matches the patterns and reads git's files; git itself is never run."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from branchline import sources
from branchline.errors import BranchlineError

if TYPE_CHECKING:
    from dulwich.config import Config
    from dulwich.ignore import Pattern

CASE_IS_IGNORED = sys.platform in ("win32", "darwin")


class Patterns:
    """Lines in the format of `.gitignore`, which apply below `folder`."""

    def __init__(self, folder: Path, lines: Iterable[str], ignore_case: bool) -> None:
        self._start = len(os.path.join(folder, ""))
        kept = tuple(line for line in lines if line.strip() and not line.startswith("#"))
        self._last_first = _compile(kept, ignore_case) if kept else ()

    @classmethod
    def from_settings(cls, folder: Path, lines: Iterable[str]) -> Patterns:
        """In settings a backslash may also separate folders, as it does on Windows."""
        return cls(folder, (re.sub(r"\\(?![][!# ])", "/", line) for line in lines), CASE_IS_IGNORED)

    def verdict(self, path: Path, is_folder: bool) -> bool | None:
        """Whether the last pattern that matches `path` itself excludes it; None if none matches."""
        if self._last_first:
            name = os.fsencode(str(path)[self._start :].replace(os.sep, "/"))
            for pattern in self._last_first:
                if pattern.matches(name, is_folder):
                    return pattern.is_exclude
        return None

    def select(self, file: Path) -> bool:
        """Whether the patterns name a file, or one of the folders between theirs and it."""
        folders = (folder for folder in file.parents if len(str(folder)) > self._start)
        return bool(self.verdict(file, False)) or any(self.verdict(folder, True) for folder in folders)


@lru_cache(maxsize=256)
def _compile(lines: tuple[str, ...], ignore_case: bool) -> Sequence[Pattern]:
    from io import BytesIO

    from dulwich.ignore import Pattern, read_ignore_patterns
    from dulwich.wildmatch import MalformedPattern

    patterns = []
    for line in read_ignore_patterns(BytesIO("\n".join(lines).encode("utf-8", "surrogateescape"))):
        with suppress(MalformedPattern):  # git passes over these too
            patterns.append(Pattern(line, ignore_case))
    return patterns[::-1]


def _lines(file: Path) -> list[str]:
    try:
        return re.split(r"\r\n?|\n", sources.read_text(file)) if os.path.isfile(file) else []
    except BranchlineError:
        return []


class _Repository:
    def __init__(self, top: Path) -> None:
        self.top = top
        # In a submodule or a second work tree, `.git` is a file that names the real folder.
        self._own = top / "".join(_lines(top / ".git")[:1] or [".git"]).removeprefix("gitdir: ")
        self._shared = self._own / "".join(_lines(self._own / "commondir")[:1])

    @cached_property
    def _config(self) -> Config:
        from dulwich.config import ConfigFile, StackedConfig

        files = []
        with suppress(OSError, ValueError):
            files.append(ConfigFile.from_path(self._shared / "config"))
        with suppress(OSError, ValueError):
            files += StackedConfig.default_backends()
        return StackedConfig(files)

    @cached_property
    def ignore_case(self) -> bool:
        with suppress(ValueError):
            return bool(self._config.get_boolean(b"core", b"ignorecase", CASE_IS_IGNORED))
        return CASE_IS_IGNORED

    def exclude_files(self) -> tuple[Patterns, ...]:
        """The repository's own list, then the user's."""
        from dulwich.ignore import default_user_ignore_filter_path

        users = self.top / os.path.expanduser(default_user_ignore_filter_path(self._config))
        files = (self._shared / "info" / "exclude", users)
        return tuple(Patterns(self.top, _lines(file), self.ignore_case) for file in files)

    def tracks(self, path: Path) -> bool:
        """Whether the index holds this file, or a file in this folder."""
        try:
            status = os.stat(self._own / "index")
        except OSError:
            return False
        tracked = _tracked(self._own / "index", (status.st_mtime_ns, status.st_size))
        return path.relative_to(self.top).as_posix() in tracked


@lru_cache(maxsize=8)
def _tracked(index: Path, _stamp: object) -> set[str]:
    from dulwich.index import Index

    names: set[str] = set()
    with suppress(Exception):  # an index in a format that dulwich lacks leaves the patterns to decide
        for name in map(os.fsdecode, Index(index)):
            while name and name not in names:
                names.add(name)
                name = name.rpartition("/")[0]
    return names


class Ignores(NamedTuple):
    """The rules in force for the entries of one folder."""

    files: tuple[Patterns, ...] = ()
    """Innermost first."""
    repository: _Repository | None = None
    all_untracked: bool = False
    """Whether the folder itself is ignored, so that git sees only the files that it tracks there."""

    @staticmethod
    def above(root: Path) -> Ignores:
        """Those of the repository around `root`, unless they ignore it: the user asked for it by name."""
        top = next((folder for folder in root.parents if os.path.exists(folder / ".git")), None)
        ignores = Ignores()
        for folder in reversed(root.parents) if top else ():
            if top and folder.is_relative_to(top):
                ignores = ignores.entering(folder)
        return Ignores() if ignores._matches(root, True) else ignores

    def entering(self, folder: Path) -> Ignores:
        files, repository, ignored = self.files, self.repository, self._matches(folder, True)
        if os.path.exists(folder / ".git"):
            repository = _Repository(folder)
            files, ignored = repository.exclude_files(), False
        if lines := _lines(folder / ".gitignore"):
            ignore_case = repository.ignore_case if repository else CASE_IS_IGNORED
            files = (Patterns(folder, lines, ignore_case), *files)
        return Ignores(files, repository, ignored)

    def hides(self, path: Path, is_folder: bool) -> bool:
        return self._matches(path, is_folder) and not (self.repository and self.repository.tracks(path))

    def _matches(self, path: Path, is_folder: bool) -> bool:
        verdicts = (patterns.verdict(path, is_folder) for patterns in self.files)
        return self.all_untracked or next((verdict for verdict in verdicts if verdict is not None), False)
