"""A column is one expression's value on each sample input. Its kinds say which idioms suit it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import chain
from typing import Any

from branchline.aster.training.problems.generated.inputs import Theme

ROWS = 12
BOUNDED = frozenset({"small", "smalls", "pos"})
"""Idioms run in this process, so only these kinds may size a loop, a range or a power."""

_NUMERAL = re.compile(r"\s*-?\d+(\.\d+)?\s*")
_PUNCTUATED = re.compile(r"[^A-Za-z0-9 ]")
_DIGIT = re.compile(r"\d")
# Layouts with idioms of their own. A column has the kind if its first rows show it.
_LAYOUTS = {
    kind: re.compile(pattern).search
    for kind, pattern in {
        "person": r"^[A-Za-z.]+( [A-Za-z.'-]+)? [A-Z][a-z]\S*$",
        "inverted": r"^[A-Z][\w ]+, [A-Z]",
        "email": r"\w@\w+\.",
        "url": r"^(https?://|www\.)",
        "path": r"[/\\][a-z_]+(\.\w+)?$",
        "file": r"\w\.[a-z]\w*$",
        "phone": r"^[+(]?\d{2,}\)?[-. ][-. ()\d]{7,}$",
        "money": r"^(\$|[A-Z]{3} )?[\d,]+(\.\d\d)?( [A-Z]{3})?$",
        "measure": r"^[\d.]+ ?[A-Za-z%]+$",
        "clock": r"^\d+:\d\d(:\d\d)?$",
        "numbers": r"^\d+(\W+\d+)+$",
        "settings": r"\w[=:]\w+[&,;] ?\w+[=:]",
        "bracketed": r"\(.+\)|\[.+\]|<.+>|\".+\"",
        "padded": r"^ | $|  ",
        "lines": r"\n",
        "identifier": r"^[A-Za-z]+([_-][A-Za-z]+)+$",
    }.items()
}


class Unfit(Exception):
    """An idiom does not suit the values at hand."""


@dataclass(slots=True)
class Column:
    values: list[Any]
    shown: list[str]
    kinds: frozenset[str]
    theme: Theme | None = None


def column_of(values: list[Any], theme: Theme | None = None) -> Column:
    kinds = frozenset({"datetext"}) if theme and theme.date_format else kinds_of(values)
    return Column(values, list(map(repr, values)), kinds, theme)


def _int_kinds(values: Sequence[int]) -> list[str]:
    low, high = min(values), max(values)
    kinds = ["num", "int"]
    if low < 0:
        return [*kinds, "signed"]
    kinds.append("nat")
    if high <= 20:
        kinds.append("small")
    if high >= 40:
        kinds.append("big")
    if low >= 1 and high <= 600:
        kinds.append("pos")
    if low >= 1900 and high <= 2100:
        kinds.append("year")
    return kinds


def _text_kinds(values: Sequence[str]) -> list[str]:
    if max(map(len, values)) <= 1:
        return ["char"]
    values = values[:8]
    most = len(values) * 0.6
    joined = "".join(values)
    if joined.isdigit():
        return ["seq", "digits", "binary"] if not joined.strip("01") else ["seq", "digits"]
    if all(map(_NUMERAL.fullmatch, values)):
        return ["numeral", "fields"]
    kinds = ["seq", "str"]
    if not joined.strip("()[]{}ab") and "(" in joined:
        kinds.append("brackets")
    if sum([" " in value for value in values]) > most:
        kinds.append("sentence")
    elif joined.isalpha():
        kinds.append("word")
    if len(list(filter(_PUNCTUATED.search, values))) > most:
        kinds.append("fields")
    if len(list(filter(_DIGIT.search, values))) > most:
        kinds.append("figures")
    if not joined.islower() and joined != joined.lower():
        kinds.append("cased")
    if not joined.isalpha():
        kinds += [kind for kind, shows in _LAYOUTS.items() if shows(values[0]) and shows(values[-1])]
    if len(set(joined)) <= 6:
        kinds.append("symbols")
    return kinds


def _row_kinds(rows: Sequence[Any]) -> list[str]:
    cells = set(map(type, chain.from_iterable(rows)))
    lengths = set(map(len, rows))
    kinds = ["nested"] if list in cells else ["rows"]
    if lengths == {2}:
        kinds.append("pairs")
    if cells == {int}:
        kinds += ["spans"] if lengths == {2} else ["grid"]
    return kinds


def _list_kinds(values: Sequence[Any]) -> list[str]:
    items = list(chain.from_iterable(values))
    types = set(map(type, items))
    kinds = ["seq", "list"]
    if types == {int}:
        return [*kinds, "flat", "nums", "ints", *["smalls"] * (min(items) >= 0 and max(items) <= 20)]
    if types <= {int, float}:
        return [*kinds, "flat", "nums"]
    if types == {str}:
        return [*kinds, "flat", "chars" if max(map(len, items)) <= 1 else "strs"]
    if types == {bool}:
        return ["bools"]
    if types <= {list, tuple}:
        kinds += _row_kinds(items)
        if "grid" in kinds and all(len(set(map(len, value))) == 1 for value in values):
            kinds.append("matrix")
        return kinds
    if types == {dict}:
        return ["records"]
    return ["nested"] if list in types else ["mixed"]


def kinds_of(values: Sequence[Any]) -> frozenset[str]:
    types = set(map(type, values))
    if types == {int}:
        return frozenset(_int_kinds(values))
    if types == {str}:
        return frozenset(_text_kinds(values))
    if types <= {int, float}:
        return frozenset({"num", "float"})
    if types in ({list}, {tuple}):
        # Tuples of one length are records such as (name, age), not sequences.
        fixed = types == {tuple} and len(set(map(len, values))) == 1 and len(values[0]) <= 3
        return frozenset(["tuple"] if fixed else _list_kinds(values))
    if types == {dict}:
        held = set(map(type, chain.from_iterable(map(dict.values, values))))
        if all(value.keys() == values[0].keys() for value in values):
            return frozenset({"record"})
        return frozenset(
            {"dict", "counts" if held <= {int, float} else "groups" if held == {list} else "dict"}
        )
    names = {bool: "bool", set: "set", datetime: "date", date: "date"}
    return frozenset({names[kind] for kind in types if len(types) == 1 and kind in names})
