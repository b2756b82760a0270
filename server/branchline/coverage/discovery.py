"""Which files of a folder are source, and how each is to be read."""

from __future__ import annotations

import os
import stat
import sys
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from pathspec import GitIgnoreSpec

from branchline import languages, sources
from branchline.coverage.reading import SourceFile
from branchline.errors import BranchlineError
from branchline.settings import FileRule, Settings, find_file

_HISTORY = {".git", ".hg", ".svn", "__pycache__"}
_INSTALLED = {"node_modules", "site-packages", "dist-packages", "__pypackages__"}
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")

_Ignores = tuple[tuple[Path, GitIgnoreSpec], ...]
"""The `.gitignore` files in force with their folders, innermost first."""


class Finder:
    """Finds the sources under `root`, a folder or a file."""

    def __init__(
        self, root: Path, settings: Settings, language: str | None = None, avoid: Collection[Path] = ()
    ) -> None:
        """`language` keeps to one language; a user's own grammar takes every file."""
        self.root, self.settings, self.language, self.avoid = root, settings, language, avoid
        self.skipped: Counter[str] = Counter()
        self._base = root if os.path.isdir(root) else root.parent
        with suppress(BranchlineError):  # whoever read the settings has said so
            if (settings.exclude or settings.files) and (found := find_file(self._base)):
                self._base = found[0].parent
        self._exclude = _patterns(settings.exclude)
        self._rules = [(_patterns([rule.pattern]), rule) for rule in reversed(settings.files)]
        self._outer = self._outer_ignores()

    def _outer_ignores(self) -> _Ignores:
        """Those of the repository above `root`, unless they ignore it: the user asked for it by name."""
        folders = (self.root, *self.root.parents)
        top = next((folder for folder in folders if os.path.exists(folder / ".git")), None)
        if top is None:
            return ()
        ignores = _with_file((), top, top / ".git" / "info" / "exclude")
        for part in self.root.relative_to(top).parts:
            ignores = _with_file(ignores, top, top / ".gitignore")
            top /= part
            if _ignored(ignores, top, True):
                return ()
        return ignores

    def find(self, path: Path | None = None) -> Iterator[SourceFile]:
        """The sources at or below `path`, which lies under the root and is the root by default."""
        path = path or self.root
        if path == self.root and not path.is_dir():
            yield self._named_file()
        elif (ignores := self._ignores_for(path)) is not None and os.path.lexists(path):
            yield from self._visit(path, os.path.isdir(path), _is_link(path), ignores)

    def admits(self, path: Path) -> bool:
        """Whether a file at `path`, saved or not, lies where `find` looks."""
        ignores = self._ignores_for(path) if path.is_relative_to(self.root) else None
        return ignores is not None and not self._reason(path, False, False, ignores)

    def _ignores_for(self, path: Path) -> _Ignores | None:
        """None if a folder on the way down to `path` is skipped."""
        ignores, folder = self._outer, self.root
        for part in path.relative_to(self.root).parts:
            if self._reason(folder, True, _is_link(folder), ignores):
                return None
            ignores = _with_file(ignores, folder, folder / ".gitignore")
            folder /= part
        return ignores

    def _visit(self, path: Path, is_folder: bool, is_link: bool, ignores: _Ignores) -> Iterator[SourceFile]:
        pending = [(path, is_folder, is_link, ignores)]
        while pending:
            path, is_folder, is_link, ignores = pending.pop()
            source = None if is_folder else self.source(path)
            if not is_folder and source is None:
                self.skipped["other files"] += 1
            elif reason := self._reason(path, is_folder, is_link, ignores):
                self.skipped[reason] += 1
            elif source:
                yield source
            else:
                try:
                    with os.scandir(path) as scan:
                        entries = sorted(scan, key=lambda entry: entry.name, reverse=True)
                except OSError as error:
                    if path == self.root:
                        raise sources.unreadable(path, error) from None
                    if not isinstance(error, FileNotFoundError):
                        self.skipped["unreadable folders"] += 1
                    continue
                ignores = _with_file(ignores, path, path / ".gitignore")
                pending += [
                    (path / entry.name, os.path.isdir(entry), _is_link(entry), ignores)
                    for entry in entries
                    if entry.name not in _HISTORY
                ]

    def _reason(self, path: Path, is_folder: bool, is_link: bool, ignores: _Ignores) -> str | None:
        if path == self.root:
            return None
        if path in self.avoid:
            return "output folders"
        if is_folder and (
            path.name in _INSTALLED | _HISTORY or any(os.path.exists(path / m) for m in _ENVIRONMENT_MARKS)
        ):
            return "environments and installed packages"
        if is_link and (is_folder or sources.real(path).is_relative_to(self.root)):
            return "symbolic links"
        if self.settings.exclude and _ignored(((self._base, self._exclude),), path, is_folder):
            return "excluded by settings"
        return "ignored by .gitignore" if _ignored(ignores, path, is_folder) else None

    def source(self, path: Path, language: str | None = None) -> SourceFile | None:
        """How to read `path`: by the settings, else its suffix, else as `language`, else not at all."""
        matching = (rule for spec, rule in self._rules if _ignored(((self._base, spec),), path, False))
        rule = next(matching, FileRule(""))
        name = rule.language or languages.name_for(path.name) or language
        if self.language and self.language not in languages.SUFFIXES:
            name = None if path.name.startswith(".") or path.suffix == ".lark" else self.language
        if name is None or self.language not in (None, name):
            return None
        doubtful = name == "pli" and not rule.language and path.suffix.lower() in languages.SHARED_SUFFIXES
        source_format = replace(self.settings.source_format, margins=rule.margins or self.settings.margins)
        encoding = rule.encoding or self.settings.encoding
        return SourceFile(str(path), name, source_format, encoding, rule.record_length, doubtful)

    def _named_file(self) -> SourceFile:
        """A file that the user names is read whatever its suffix or the ignore files say."""
        sources.read_bytes(self.root)
        source = self.source(self.root, self.language)
        if source is None and self.language:
            source = SourceFile(
                str(self.root), self.language, self.settings.source_format, self.settings.encoding
            )
        if source is None:
            raise BranchlineError(
                f"{self.root} has no PL/I or Python suffix; give --language, or map it in the setting `files`"
            )
        return replace(source, doubtful=False)


def _is_link(path: Path | os.DirEntry[str]) -> bool:
    try:
        if sys.platform == "win32" and os.lstat(path).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
            return True  # a junction, which can loop as a link can
        return path.is_symlink()
    except OSError:
        return False


def _patterns(lines: Iterable[str]) -> GitIgnoreSpec:
    """Git passes over a pattern that is not valid, and so does this."""
    patterns: list[Any] = []
    for line in lines:
        try:
            patterns += GitIgnoreSpec.from_lines([line]).patterns
        except ValueError:
            continue
    return GitIgnoreSpec(patterns)


def _with_file(ignores: _Ignores, folder: Path, file: Path) -> _Ignores:
    try:
        return (
            ((folder, _patterns(sources.read_text(file).splitlines())), *ignores)
            if os.path.isfile(file)
            else ignores
        )
    except BranchlineError:
        return ignores


def _ignored(ignores: _Ignores, path: Path, is_folder: bool) -> bool:
    for folder, spec in ignores:
        relative = str(path)[len(str(folder)) :].replace(os.sep, "/").lstrip("/")
        verdict = spec.check_file(relative + "/" * is_folder).include
        if verdict is not None:
            return verdict
    return False
