"""Converting between the grammar's terminal names and their text: `LPAR` is `(`."""

from __future__ import annotations

from functools import cache, lru_cache

from branchline.grammar.rules import Grammar
from branchline.languages import load


def grammar() -> Grammar:
    return load("python").grammar


@cache
def _names() -> dict[str, str]:
    return {terminal.label: name for name, terminal in grammar().terminals.items()}


@lru_cache(maxsize=4096)
def symbols(spelling: str) -> tuple[str, ...]:
    names = _names()
    return tuple([names.get(word, word) for word in spelling.split()])


def spelled(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(grammar().label, names))
