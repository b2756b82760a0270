"""The releases of Python: what each added, and which one a project is written for."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from branchline import sources
from branchline.errors import BranchlineError
from branchline.languages.base import Key

DIALECTS = ("3.9", "3.10", "3.11", "3.12", "3.13", "3.14")
SINCE = {
    "match_stmt": "3.10",
    "try_star_stmt": "3.11",
    "type_alias": "3.12",
    "type_parameters": "3.12",
    "type_default": "3.13",
    "t_string": "3.14",
}
RUNNING = "{}.{}".format(*sys.version_info)

_REQUIREMENT = r"""(?m)^\s*["']?(?:requires-python|python_requires|python)["']?\s*=(.*)"""
_LOWER_BOUND = r"""(?:>=?|~=?|(?<![!<=])===?|\^|["'])\s*3\.(\d+)"""
_PROJECT_FILES = ("pyproject.toml", "setup.cfg", "setup.py", ".python-version")


def is_newer(release: str, than: str) -> bool:
    return int(release[2:]) > int(than[2:])


def lacking(dialect: str) -> frozenset[str]:
    """The rules that came after a release."""
    return frozenset(rule for rule, release in SINCE.items() if is_newer(release, dialect))


def needed_by(keys: Iterable[Key]) -> str:
    """The oldest release that has all these keys."""
    return max(
        (SINCE.get(rule, DIALECTS[0]) for rule in {key[1] for key in keys}),
        key=DIALECTS.index,
        default=DIALECTS[0],
    )


def of_project(start: Path) -> str | None:
    """The oldest release that the nearest project file at or above `start` allows."""
    start = start.absolute()
    for folder in (start, *start.parents):
        for name in _PROJECT_FILES:
            with suppress(OSError, BranchlineError):
                if minors := _minors(name, sources.decode((folder / name).read_bytes())):
                    return DIALECTS[max(0, min(min(minors) - 9, len(DIALECTS) - 1))]
        with suppress(OSError):
            if (folder / ".git").exists():
                break
    return None


def _minors(file_name: str, text: str) -> list[int]:
    text = re.sub("#.*", "", text)
    if file_name == ".python-version":
        return list(map(int, re.findall(r"(?<![\d.])3\.(\d+)", text)))
    requirements = re.findall(_REQUIREMENT, text.replace("python_requires", "\npython_requires"))
    return [int(minor) for line in requirements for minor in re.findall(_LOWER_BOUND, line)]
