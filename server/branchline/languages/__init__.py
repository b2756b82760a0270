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


@cache
def load(name: str) -> Language:
    """The language called `name`, or that of the `.lark` file at that path."""
    if name in SUFFIXES:
        language: Language = import_module(f"{__name__}.{name}").LANGUAGE
        return language
    if not Path(name).is_absolute():
        raise BranchlineError(f"there is no language {name!r}; choose {' or '.join(SUFFIXES)}")
    from branchline.languages.custom import CustomLanguage

    return CustomLanguage(Path(name))
