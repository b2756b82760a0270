"""Short, readable strings that match a regular expression."""

from __future__ import annotations

import re
import string
from functools import cache
from random import Random
from typing import Any

from branchline.pyast.regex import item_matcher, parse_regex

_ALPHABETS = (string.ascii_lowercase * 3 + string.digits, string.ascii_uppercase + " ", string.printable)
_TRIES = 30


def sample(pattern: str, rng: Random) -> str | None:
    """Anchors and look-arounds are met by trying again."""
    attempts = (_spell(parse_regex(pattern), rng, {}) for _ in range(_TRIES))
    return next((text for text in attempts if text and re.fullmatch(pattern, text)), None)


def _spell(items: Any, rng: Random, groups: dict[int, str]) -> str:
    text = ""
    for operator, value in items:
        match operator.name:
            case "LITERAL":
                text += chr(value)
            case "IN" | "ANY" | "NOT_LITERAL":
                text += rng.choice(_members(operator, tuple(value) if operator.name == "IN" else value))
            case "BRANCH":
                text += _spell(rng.choice(value[1]), rng, groups)
            case "SUBPATTERN":
                groups[value[0]] = _spell(value[3], rng, groups)
                text += groups[value[0]]
            case "ATOMIC_GROUP":
                text += _spell(value, rng, groups)
            case "GROUPREF":
                text += groups.get(value, "")
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                fewest, most, body = value
                # Letters come in runs; a repeated group, such as an escape, is the exception.
                extra = rng.randint(0, 5) if body[0][0].name in ("IN", "ANY") else rng.choice((0, 0, 0, 1))
                times = min(fewest + extra, most)
                text += "".join(_spell(body, rng, groups) for _ in range(times))
    return text


@cache
def _members(operator: Any, value: Any) -> str:
    """The plainest characters of a class."""
    matches = item_matcher(operator, value)
    for alphabet in _ALPHABETS:
        if found := "".join(filter(matches, alphabet)):
            return found
    return "".join(filter(matches, map(chr, (*range(0xD800), *range(0xE000, 0x20000))))) or "?"
