"""The languages: PL/I, Python, and any `.lark` file. `base` has their interface."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from branchline.errors import BranchlineError

if TYPE_CHECKING:
    from branchline.languages.base import Language

SUFFIXES = {
    "pli": (".pli", ".pl1", ".plinc", ".pci", ".pcx", ".inc", ".dcl", ".include", ".cpy"),
    "python": (".py", ".pyi", ".pyw"),
}
SHARED_SUFFIXES = (".inc", ".dcl", ".include", ".pci", ".pcx", ".cpy")
"""Other languages and file formats use these too, so the content decides."""


def name_for(file_name: str) -> str | None:
    lowered = file_name.lower()
    return next((name for name, suffixes in SUFFIXES.items() if lowered.endswith(suffixes)), None)


def load(name: str, dialect: str | None = None) -> Language:
    """The language called `name`, or that of the `.lark` file at that path. None is the newest dialect."""
    newest = _load(name)
    return newest if dialect in (None, newest.dialect) else _in_dialect(newest, dialect)


@cache
def _in_dialect(newest: Language, dialect: str) -> Language:
    if dialect not in newest.dialects:
        known = ", ".join(newest.dialects) or "none"
        raise BranchlineError(f"{newest.title} has no dialect {dialect!r}; it has {known}")
    return type(newest)(dialect)


@cache
def _load(name: str) -> Language:
    if name in SUFFIXES:
        language: Language = import_module(f"{__name__}.{name}").LANGUAGE
        return language
    if not Path(name).is_absolute():
        raise BranchlineError(f"there is no language {name!r}; choose {' or '.join(SUFFIXES)}")
    from branchline.languages.custom import CustomLanguage

    return CustomLanguage(Path(name))
