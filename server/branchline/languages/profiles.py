"""Profiles: the counts of a body of code, saved as JSON with no name, literal or path in them.

    {"format": 1, "languages": {"pli": {"files": 2, "lines": 90, "statements": 61, "dialect": "classic",
        "keys": [[["then"], "block", ["call_stmt", "return_stmt"], 3], ...],
        "construct_files": {"PUT with SKIP": 2, ...},
        "statement_keys": [[[0, 4, 7], 12], ...]}}}

A key is its context, rule, children and count. A statement is the positions of its keys in that list, and
how many such statements there are. Keys hold the grammar's names, not node numbers, so a profile outlives
the grammar that it was made with.
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from branchline import sources
from branchline.errors import BranchlineError
from branchline.grammar.graph import Key

FORMAT = 1
SUFFIX = ".profile.json"
_TOTALS = ("files", "lines", "statements")


class Profile(NamedTuple):
    """The counts of one language."""

    summary: Mapping[Key, int]
    files: int = 0
    lines: int = 0
    statements: int = 0
    dialect: str | None = None
    construct_files: Mapping[str, int] = {}
    """How many files use each construct."""
    statement_keys: Mapping[frozenset[Key], int] = {}


def is_profile(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIX)


def dumps(profiles: Mapping[str, Profile]) -> str:
    """The same counts always give the same text, with one key a line so that a diff can be read."""
    parts = [f"{json.dumps(name)}: {_dump(profiles[name])}" for name in sorted(profiles)]
    return f'{{"format": {FORMAT}, "languages": {{\n' + ",\n".join(parts) + "\n}}\n"


def _dump(profile: Profile) -> str:
    def rows(items: list[Any]) -> str:
        return "[" + ",".join("\n" + json.dumps(item, separators=(",", ":")) for item in items) + "]"

    keys = sorted(profile.summary, key=lambda key: (key[1], key))
    position = {key: index for index, key in enumerate(keys)}
    statements: Counter[tuple[int, ...]] = Counter()
    for held, count in profile.statement_keys.items():
        statements[tuple(sorted(position[key] for key in held if key in position))] += count
    fields = {name: json.dumps(getattr(profile, name)) for name in (*_TOTALS, "dialect")}
    fields["keys"] = rows([[*key, profile.summary[key]] for key in keys])
    fields["construct_files"] = json.dumps(profile.construct_files, indent=0, sort_keys=True)
    fields["statement_keys"] = rows(sorted(statements.items()))
    return "{" + ",\n".join(f'"{name}": {value}' for name, value in fields.items()) + "}"


def load(path: Path) -> dict[str, Profile]:
    """By the name of each language."""
    try:
        document = json.loads(sources.decode(path.read_bytes()))
        if document["format"] != FORMAT:
            raise BranchlineError(f"{path}: this release reads profiles of format {FORMAT}")
        return {name: _profile(part) for name, part in document["languages"].items()}
    except OSError as error:
        raise sources.unreadable(path, error) from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise BranchlineError(
            f"{path} is not a whole profile; `branchline coverage --format profile` writes one"
        ) from None


def _profile(part: dict[str, Any]) -> Profile:
    keys: list[Key] = []
    summary: Counter[Key] = Counter()
    for context, rule, children, count in part["keys"]:
        "".join((*context, rule, *children))  # raises TypeError unless all are strings
        keys.append(key := (tuple(context), rule, tuple(children)))
        summary[key] += _count(count)
    statements: Counter[frozenset[Key]] = Counter()
    for positions, count in part.get("statement_keys", ()):
        statements[frozenset(keys[_count(position)] for position in positions)] += _count(count)
    files, lines, total = (_count(part.get(name, 0)) for name in _TOTALS)
    construct_files = {name: _count(count) for name, count in part.get("construct_files", {}).items()}
    dialect = part.get("dialect") and str(part["dialect"])
    return Profile(+summary, files, lines, total, dialect, construct_files, +statements)


def _count(value: object) -> int:
    if type(value) is not int or value < 0:
        raise ValueError(value)
    return value


def shipped_file(language: str) -> Path:
    return Path(__file__).parent / language / f"shipped{SUFFIX}"


@cache
def shipped(language: str) -> Mapping[Key, int]:
    path = shipped_file(language)
    return load(path)[language].summary if path.is_file() else {}
