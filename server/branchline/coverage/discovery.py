"""Which files of a folder are source, and how each is to be read."""

from __future__ import annotations

import json
import os
import stat
import sys
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from branchline import languages, sources
from branchline.coverage import records
from branchline.coverage.ignores import CASE_IS_IGNORED, Ignores, Patterns
from branchline.coverage.reading import SourceFile
from branchline.errors import BranchlineError
from branchline.settings import FileRule, Settings, find_file

OTHER_FILES = "other files"
_HISTORY = {".git", ".hg", ".svn", "__pycache__"}
_INSTALLED = {"node_modules", "site-packages", "dist-packages", "__pypackages__"}
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_NO_RULE = FileRule("")


class Finder:
    """Finds the sources in the folder `root`. Making one reads nothing."""

    def __init__(
        self, root: Path, settings: Settings, language: str | None = None, avoid: Collection[Path] = ()
    ) -> None:
        """`language` keeps to one language; a user's own grammar takes every file."""
        self.root, self.settings, self.language, self.avoid = root, settings, language, avoid
        self.skipped: Counter[str] = Counter()
        self.data_files: list[Path] = []
        """The files that `find` passed over and that may be data sets or profiles."""

    @cached_property
    def _base(self) -> Path:
        """The folder that paths in the settings are relative to."""
        with suppress(BranchlineError):  # whoever read the settings has said so
            if found := find_file(self.root):
                return found[0].parent
        return self.root

    @cached_property
    def _exclude(self) -> Patterns:
        return Patterns.from_settings(self._base, self.settings.exclude)

    @cached_property
    def _rules(self) -> list[tuple[Patterns, FileRule]]:
        rules = reversed(self.settings.files)
        return [(Patterns.from_settings(self._base, [rule.pattern]), rule) for rule in rules]

    @cached_property
    def _outer(self) -> Ignores:
        return Ignores.above(self.root)

    def find(self, path: Path | None = None) -> Iterator[SourceFile]:
        """The sources at or below `path`, which lies under the root and is the root by default."""
        path = self._as_on_disk(path) if path else self.root
        if (ignores := self._ignores_for(path)) is not None and os.path.lexists(path):
            yield from self._visit(path, os.path.isdir(path), _is_link(path), ignores)

    def _as_on_disk(self, path: Path) -> Path:
        """Where letter case is ignored, a file that was renamed to `PAY.pli` still opens as `Pay.pli`."""
        if not CASE_IS_IGNORED:
            return path
        found = self.root
        for part in path.relative_to(self.root).parts:
            with suppress(OSError):
                if part not in (names := os.listdir(found)) and os.path.lexists(found / part):
                    part = next((name for name in names if name.lower() == part.lower()), part)
            found /= part
        return found

    def admits(self, path: Path) -> bool:
        """Whether a file at `path`, saved or not, lies where `find` looks."""
        ignores = self._ignores_for(path) if path.is_relative_to(self.root) else None
        return ignores is not None and not self._reason(path, False, False, ignores)

    def _ignores_for(self, path: Path) -> Ignores | None:
        """None if a folder on the way down to `path` is skipped."""
        ignores, folder = self._outer, self.root
        for part in path.relative_to(self.root).parts:
            if self._reason(folder, True, _is_link(folder), ignores):
                return None
            ignores = ignores.entering(folder)
            folder /= part
        return ignores

    def _visit(self, path: Path, is_folder: bool, is_link: bool, ignores: Ignores) -> Iterator[SourceFile]:
        pending = [(path, is_folder, is_link, ignores)]
        while pending:
            path, is_folder, is_link, ignores = pending.pop()
            source = None if is_folder else self.source(path)
            if not (is_folder or source or records.has_data_suffix(path)):
                self.skipped[OTHER_FILES] += 1
            elif reason := self._reason(path, is_folder, is_link, ignores):
                self.skipped[reason] += 1
            elif source:
                yield source
            elif not is_folder:
                self.skipped[OTHER_FILES] += 1
                self.data_files.append(path)
            else:
                ignores = ignores.entering(path)
                pending += [
                    (path / entry.name, _is_folder(entry), _is_link(entry), ignores)
                    for entry in self._entries(path)
                    if entry.name not in _HISTORY
                ]

    def _entries(self, folder: Path) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(folder) as scan:
                return sorted(scan, key=lambda entry: entry.name, reverse=True)
        except OSError as error:
            if folder == self.root:
                raise sources.unreadable(folder, error) from None
            if not isinstance(error, FileNotFoundError):
                self.skipped["unreadable folders"] += 1
            return []

    def _reason(self, path: Path, is_folder: bool, is_link: bool, ignores: Ignores) -> str | None:
        """Why a file or folder is skipped, if it is."""
        if path == self.root:
            return None
        if path in self.avoid:
            return "output folders"
        if is_folder and (
            path.name in _INSTALLED | _HISTORY or any(os.path.exists(path / m) for m in _ENVIRONMENT_MARKS)
        ):
            return "environments and installed packages"
        if is_link and (is_folder or self._is_read_anyway(sources.real(path))):
            return "symbolic links"
        if self.settings.exclude and (
            self._exclude.verdict(path, True) if is_folder else self._exclude.select(path)
        ):
            return "excluded by settings"
        if ignores.hides(path, is_folder):
            return "ignored by .gitignore"
        return "folders that Branchline wrote" if is_folder and is_our_output(path) else None

    def _is_read_anyway(self, file: Path) -> bool:
        return file.is_relative_to(self.root) and bool(self.source(file) or records.has_data_suffix(file))

    def source(self, path: Path, language: str | None = None) -> SourceFile | None:
        """How to read `path`: by the settings, else its suffix, else as `language`, else not at all."""
        rule = self._rule_for(path)
        name = rule.language or languages.name_for(path.name) or language
        if self.language and self.language not in languages.SUFFIXES:
            name = None if path.name.startswith(".") or path.suffix == ".lark" else self.language
        if name is None or self.language not in (None, name):
            return None
        doubtful = name == "pli" and not rule.language and path.suffix.lower() in languages.SHARED_SUFFIXES
        return self._read_as(path, name, rule, doubtful)

    def _rule_for(self, path: Path) -> FileRule:
        return next((rule for patterns, rule in self._rules if patterns.select(path)), _NO_RULE)

    def _read_as(self, path: Path, language: str, rule: FileRule, doubtful: bool = False) -> SourceFile:
        source_format = self.settings.source_format
        if rule.margins:
            source_format = replace(source_format, margins=rule.margins)
        encoding = rule.encoding or self.settings.encoding
        return SourceFile(str(path), language, source_format, encoding, rule.record_length, doubtful)

    def named_file(self, path: Path) -> SourceFile | None:
        """A file that the user names is read whatever the ignore files say, or, with a language, its suffix.

        None if its suffix is that of another language than the one asked for.
        """
        rule = self._rule_for(path)
        own = rule.language or languages.name_for(path.name)
        if own and self.language in languages.SUFFIXES and own != self.language:
            return None
        language = self.language or own
        if language is None:
            raise BranchlineError(
                f"{path} has no PL/I or Python suffix; give --language, or map it in the setting `files`"
            )
        return self._read_as(path, language, rule)

    def include_folders(self) -> list[Path]:
        folders = self.settings.include_folders
        return [sources.real(self._base / os.path.expanduser(name.replace("\\", "/"))) for name in folders]

    def members_in(self, folder: Path, *, any_name: bool) -> Iterator[SourceFile]:
        """The files directly in `folder` that a PL/I program could include."""
        with suppress(OSError), os.scandir(folder) as scan:
            for entry in scan:
                rule = self._rule_for(path := folder / entry.name)
                language = rule.language or languages.name_for(entry.name)
                if (language == "pli" or (any_name and not language)) and not _is_folder(entry):
                    yield self._read_as(path, "pli", rule)


def is_our_output(folder: Path) -> bool:
    """Whether `augment` or `translate` wrote this folder, going by its manifest."""
    manifest = folder / "manifest.json"
    with suppress(BranchlineError, ValueError, AttributeError, RecursionError):
        return os.path.isfile(manifest) and json.loads(sources.read_text(manifest)).keys() >= {
            "format",
            "run",
        }
    return False


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:
        return False


def _is_link(path: Path | os.DirEntry[str]) -> bool:
    try:
        if sys.platform == "win32" and os.lstat(path).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
            return True  # a junction, which can loop as a link can
        return path.is_symlink()
    except OSError:
        return False
