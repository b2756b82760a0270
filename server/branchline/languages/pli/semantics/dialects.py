"""The dialects: Enterprise PL/I, and the classic subset that `classic.txt` describes."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from branchline.languages.base import Key

CLASSIC, ENTERPRISE = "classic", "enterprise"


@cache
def _table() -> dict[tuple[str, str], set[str]]:
    text = Path(__file__).with_name("classic.txt").read_text(encoding="utf-8").replace("\n  ", " ")
    table: dict[tuple[str, str], set[str]] = {}
    for rule, verb, symbols in re.findall(r"(?m)^(\w+) (has|lacks): (.*)", text):
        table.setdefault((rule, verb), set()).update(symbols.split())
    return table


def is_classic(rule: str, symbol: str) -> bool:
    table = _table()
    if symbol in table["any", "lacks"] or symbol in table.get((rule, "lacks"), ()):
        return False
    return symbol in table.get((rule, "has"), (symbol,))


def newer_forms(keys: Iterable[Key]) -> list[str]:
    """The symbols in these keys that classic PL/I lacks."""
    return [symbol for _, rule, children in keys for symbol in children if not is_classic(rule, symbol)]
