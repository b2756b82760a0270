"""The dialects: Enterprise PL/I, and the classic subset that `classic.txt` describes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from branchline.languages.base import Key
from branchline.languages.pli.data_files import read_data
from branchline.languages.pli.syntax.sites import holder

CLASSIC, ENTERPRISE = "classic", "enterprise"


@cache
def _table() -> dict[tuple[str, str], dict[str, int]]:
    """For each rule and verb, the symbols, each with the number of them from which the line applies."""
    text = read_data(__file__, "classic.txt")
    table: dict[tuple[str, str], dict[str, int]] = {}
    for rule, verb, symbols in re.findall(r"(?m)^(\w+) (has|lacks|avoids): (.*)", text):
        listed = re.findall(r"(\w+):?(\d*)", symbols)
        table.setdefault((rule, verb), {}).update((symbol, int(times or 1)) for symbol, times in listed)
    return table


def is_classic(
    context: Sequence[str], rule: str, symbol: str, times: int, verbs: Sequence[str] = ("lacks", "avoids")
) -> bool:
    """Whether classic PL/I has a child of a rule so many times. `context` ends in its site or its holder."""
    table = _table()
    rules = ["any", rule, *([holder(context[-1])] if rule == "expression" and context else [])]
    limits = (table.get((each, verb), {}).get(symbol) for each in rules for verb in verbs)
    is_listed = any(limit and max(times, 1) >= limit for limit in limits)
    return not is_listed and symbol in table.get((rule, "has"), (symbol,))


def newer_forms(keys: Iterable[Key]) -> Iterator[str]:
    """The rules and children in these keys that classic PL/I lacks."""
    for context, rule, children in keys:
        yield from [rule] * (rule in _table()["any", "lacks"])
        for child, times in Counter(children).items():
            if not is_classic(context, rule, child, times, ["lacks"]):
                yield child if times == 1 else f"more than one {child}"
