"""The one settings model, and which of its fields a workspace may set."""

from __future__ import annotations

import difflib
import os
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from branchline import sources
from branchline.errors import BranchlineError

FORMAT = 1
MAX_UNFOLD = 16
MAX_DEPTH = 3
FILES = ("branchline.toml", "pyproject.toml")
_LANGUAGE_NAMES = {"pli": r"\bpl[ /_-]?[i1](?![a-z\d])", "python": r"\b(?:c?python|py)(?![a-z])"}
_DIALECT_NAMES = {"pli": r"classic|enterprise", "python": r"3\.(?:9|[1-9]\d)"}


@dataclass(frozen=True)
class SourceFormat:
    """How PL/I is laid out. What is None is worked out for each file."""

    margins: tuple[int, int] | None = None
    """The first and last column of source text, from 1."""
    or_signs: str | None = None
    not_signs: str | None = None


@dataclass(frozen=True)
class FileRule:
    """How to read the files that match a `.gitignore`-style pattern."""

    pattern: str
    language: str | None = None
    encoding: str | None = None
    record_length: int | None = None
    margins: tuple[int, int] | None = None


@dataclass(frozen=True)
class Settings:
    unfold: int = 2
    depth: int = 1
    dialect: tuple[str, ...] = ()
    """The last one that belongs to a language holds for it."""
    include_folders: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    exclude_rules: tuple[str, ...] = ()
    files: tuple[FileRule, ...] = ()
    encoding: str | None = None
    margins: tuple[int, int] | None = None
    or_signs: str | None = None
    not_signs: str | None = None
    # The editor's alone.
    against: str | None = None
    diagnostics: bool = True
    coverage_hover: bool = True
    token_hover: bool = True
    inline_synthesis: bool = True
    synthesis_timeout: float = 5.0
    # The user's alone: these decide where text is sent and what is loaded.
    llm_url: str | None = None
    llm_model: str | None = None
    llm_key: str | None = field(default=None, repr=False)
    model_url: str | None = None
    model_token: str | None = field(default=None, repr=False)
    model_file: str | None = None

    @property
    def source_format(self) -> SourceFormat:
        return SourceFormat(self.margins, self.or_signs, self.not_signs)

    def updated(self, values: Mapping[str, Any], origin: str, *, trusted: bool = True) -> Settings:
        """With `values` laid over it. Names may be in any case style; None and "" leave a field alone."""
        checks = _WORKSPACE | _USER if trusted else _WORKSPACE
        changes = _checked(values, checks, origin)
        changes["dialect"] = (*self.dialect, *changes.get("dialect", ()))
        return replace(self, **changes)

    def dialect_of(self, language: str) -> str | None:
        pattern = _DIALECT_NAMES.get(language, "")
        return next((name for name in reversed(self.dialect) if re.fullmatch(pattern, name)), None)


def language_named(name: object) -> str | None:
    """From any of the ways that people write it, such as `Enterprise PL/I` or `Python 3`."""
    return next((key for key, names in _LANGUAGE_NAMES.items() if re.search(names, str(name), re.I)), None)


def for_folder(folder: Path) -> Settings:
    found = find_file(folder)
    return Settings().updated(found[1], str(found[0]), trusted=False) if found else Settings()


def find_file(folder: Path) -> tuple[Path, dict[str, Any]] | None:
    """The nearest `branchline.toml` or `[tool.branchline]` at or above `folder`, and what it holds."""
    for path in (parent / name for parent in (folder, *folder.parents) for name in FILES):
        if not os.path.isfile(path):
            continue
        text = re.sub(r"\r\n?", "\n", sources.read_text(path)).rstrip("\x1a")
        shared = path.name == "pyproject.toml"
        if shared and "branchline" not in text.lower():
            continue
        try:
            table = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise BranchlineError(f"{path}: {error}") from None
        values = _take(_take(table, "tool"), "branchline")
        if values is None and not shared:
            values = _take(table, "branchline") or table
        if isinstance(values, dict):
            if _take(values, "format") not in (None, FORMAT, str(FORMAT)):
                raise BranchlineError(f"{path}: this release reads settings of format {FORMAT}")
            return path, values
    return None


def _take(table: Any, name: str) -> Any:
    """Remove and return what a table has under a name in any letter case."""
    keys = table if isinstance(table, dict) else ()
    return next((table.pop(key) for key in keys if key.lower() == name), None)


_Check = Callable[[Any], Any]
"""Returns the value as `Settings` holds it, or raises ValueError with what it should have been."""


def _checked(values: Mapping[str, Any], checks: Mapping[str, _Check], origin: str) -> dict[str, Any]:
    fields = {name.replace("_", ""): name for name in checks}
    result = {}
    for given, value in values.items():
        plain = re.sub(r"[-_.]", "", given).lower()
        if plain not in fields:
            if any(plain == name.replace("_", "") for name in _USER):
                raise BranchlineError(f"{origin}: a workspace cannot set {given}; only its user can")
            close = difflib.get_close_matches(given, checks, 1)
            hint = f"; did you mean {close[0]}?" if close else ""
            raise BranchlineError(f"{origin}: there is no setting {given}{hint}")
        if value is not None and value != "":
            try:
                result[fields[plain]] = checks[fields[plain]](value)
            except ValueError as expected:
                raise BranchlineError(f"{origin}: {given} must be {expected}") from None
            except BranchlineError as error:
                raise BranchlineError(f"{origin}: {error}") from None
    return result


def _that(is_valid: Callable[[Any], object], expected: str) -> _Check:
    def check(value: Any) -> Any:
        if not is_valid(value):
            raise ValueError(expected)
        return tuple(value) if isinstance(value, list) else value

    return check


def _between(low: int, high: int) -> _Check:
    return _that(lambda value: type(value) is int and low <= value <= high, f"a number from {low} to {high}")


def _list_of(value: Any, kind: type) -> bool:
    return isinstance(value, list | tuple) and all(type(item) is kind for item in value)


def _file_rules(value: Any) -> tuple[FileRule, ...]:
    rules = [_checked(rule, _FILE_RULE, "files") for rule in value] if _list_of(value, dict) else [{}]
    if not all("pattern" in rule for rule in rules):
        raise ValueError("a list of tables, each with a pattern")
    return tuple(FileRule(**rule) for rule in rules)


def _language(value: Any) -> str:
    if name := language_named(value):
        return name
    raise ValueError("pli or python")


def _dialects(value: Any) -> tuple[str, ...]:
    """A number is refused, because TOML and JSON read 3.10 as 3.1."""
    given = [value] if isinstance(value, str) else value
    if _list_of(given, str):
        names = tuple(name for text in given for name in text.lower().replace(",", " ").split())
        if all(re.fullmatch("|".join(_DIALECT_NAMES.values()), name) for name in names):
            return names
    raise ValueError('"classic" or "enterprise" for PL/I, or a Python version from "3.9" on')


_text = _that(lambda value: isinstance(value, str), "text")
_texts = _that(lambda value: _list_of(value, str), "a list of texts")
_flag = _that(lambda value: isinstance(value, bool), "true or false")
_encoding = _that(lambda value: isinstance(value, str) and sources.codec(value), "the name of an encoding")
_margins = _that(
    lambda value: _list_of(value, int) and len(value) == 2 and 1 <= value[0] < value[1],
    "two columns, such as [2, 72]",
)
_FILE_RULE: dict[str, _Check] = {
    "pattern": _text,
    "language": _language,
    "encoding": _encoding,
    "record_length": _between(1, 32760),
    "margins": _margins,
}
_WORKSPACE: dict[str, _Check] = {
    "unfold": _between(1, MAX_UNFOLD),
    "depth": _between(0, MAX_DEPTH),
    "dialect": _dialects,
    "include_folders": _texts,
    "exclude": _texts,
    "exclude_rules": _texts,
    "files": _file_rules,
    "encoding": _encoding,
    "margins": _margins,
    "or_signs": _text,
    "not_signs": _text,
}
_USER: dict[str, _Check] = {
    **dict.fromkeys(("diagnostics", "coverage_hover", "token_hover", "inline_synthesis"), _flag),
    "synthesis_timeout": _that(lambda value: type(value) in (int, float) and value > 0, "seconds above 0"),
    **dict.fromkeys(("against", "llm_url", "llm_model", "llm_key"), _text),
    **dict.fromkeys(("model_url", "model_token", "model_file"), _text),
}
