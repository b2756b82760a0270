"""The kinds of hole in the named idioms, and which values may fill each.

Idioms run on the user's examples, so a hole that sizes a loop, a power or a repetition has a bounded kind.
"""

import re
from collections.abc import Callable, Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any

Test = Callable[[Any], object]

LOOKS: dict[str, re.Pattern[str]] = {
    kind: re.compile(pattern)
    for kind, pattern in {
        "amount": r"\d",
        "bits": r"^(0b)?[01 ]+$",
        "clock": r"^\s*\d+(:\d\d|\s*[apAP]\.?[mM])",
        "color": r"^#?([0-9a-fA-F]{3}){1,2}$|^rgb",
        "csv": r"[,;\t]",
        "datetext": r"\d{4}|\d[-/.:]\d",
        "digits": r"^[\d -]+[Xx]?$",
        "duration": r"\d ?[dhmsDHMS]",
        "email": r"\w@\w",
        "html": r"<\w|&#?\w+;",
        "ident": r"^\w*([a-z][A-Z]|[a-z0-9][_-][a-z]|[A-Z]_[A-Z])[\w-]*$",
        "ip": r"^\d+\.\d+\.\d+\.\d+",
        "json": r"^\s*[\[{]",
        "lines": r"\n",
        "path": r"[/\\]|\w\.[A-Za-z]\w{0,4}$",
        "person": r"^\s*[^\W\d][\w.'-]*,?( +[^\W\d][\w.'-]*){1,3}\s*$",
        "phone": r"^[+(]?\d[-. ()\d]{6,}$",
        "roman": r"^[IVXLCDMivxlcdm]+$",
        "settings": r"\w ?[=:] ?\S",
        "url": r"://|^www\.|^/\S*\?",
        "version": r"^v?\d+\.\d+",
    }.items()
}
"""Kinds of text. Any text may fill them, but is likelier to if it has the look."""


def _is(*types: type) -> Test:
    return lambda value: isinstance(value, types) and type(value) is not bool


def _between(low: int, high: int) -> Test:
    return lambda value: type(value) is int and low <= value <= high


def _list_of(test: Test) -> Test:
    return lambda value: isinstance(value, list | tuple) and all(map(test, value[:20]))


def _dict_of(test: Test) -> Test:
    return lambda value: isinstance(value, dict) and all(map(test, value.values()))


def _text(longest: int) -> Test:
    return lambda value: type(value) is str and len(value) <= longest


_number = _is(int, float, Decimal)
_sequence = _is(list, tuple)

TESTS: dict[str, Test] = {
    **dict.fromkeys(("text", "word", *LOOKS), _text(3000)),
    **dict.fromkeys(("needle", "affix", "label"), _text(80)),
    **dict.fromkeys(("layout", "format"), lambda value: type(value) is str and re.search("%[a-zA-Z]", value)),
    "spec": lambda value: type(value) is str and re.fullmatch(r"\+?(0\d\d?)?,?(\.\d\d?)?[fg%]", value),
    **dict.fromkeys(("sep", "glue"), _text(8)),
    "shape": lambda value: type(value) is str and len(value) < 80 and bool(re.search(r"\\[dw]|\[.+]", value)),
    "ranges": lambda value: type(value) is str and not re.search(r"[^\d, -]|\d{5}", value),
    "char": lambda value: type(value) is str and len(value) == 1,
    "zone": lambda value: type(value) is str and re.fullmatch(r"UTC|[A-Z]\w+/[\w/+-]+", value),
    **dict.fromkeys(
        ("num", "bound", "factor", "seconds"), lambda value: _number(value) and abs(value) < 1e30
    ),
    "n": _between(-(10**30), 10**30),
    "big": _between(-(10**9), 10**9),  # for a loop up to its square root
    "nat": _between(0, 5000),  # for a loop up to itself
    "size": _between(-400, 400),
    "tiny": _between(0, 12),
    "places": _between(0, 12),
    "year": _between(1, 9999),
    "month": _between(1, 12),
    "stamp": lambda value: _number(value) and 0 <= value < 1e14,
    "flag": lambda value: type(value) is bool,
    "date": _is(date),
    "moment": _is(datetime),
    "delta": _is(timedelta),
    "key": _is(str, int),
    "field": _is(str),
    **dict.fromkeys(("value", "default", "data"), lambda _: True),
    "seq": _is(list, tuple, str),
    "items": _sequence,
    "few": lambda value: isinstance(value, list | tuple | str) and len(value) <= 6,
    "group": _is(list, tuple, set, frozenset),
    "nums": _list_of(_number),
    "several": lambda value: _list_of(_number)(value) and len(value) <= 30,  # for a loop over its triples
    "point": lambda value: _list_of(_number)(value) and 2 <= len(value) <= 4,
    **dict.fromkeys(("words", "layouts"), _list_of(_is(str))),
    "flags": _list_of(lambda value: type(value) is bool),
    "rows": _list_of(_sequence),
    "grid": _list_of(_list_of(_number)),
    "pairs": _list_of(lambda value: _sequence(value) and len(value) == 2),
    "records": _list_of(_is(dict)),
    "table": _list_of(_is(dict, list, tuple)),
    "nested": _is(list, tuple, dict),
    **dict.fromkeys(("mapping", "record", "tree"), _is(dict)),
    "counts": _dict_of(_number),
    "groups": _dict_of(_is(list, tuple, set)),
}
SECONDARY = frozenset(
    {
        "needle",
        "affix",
        "label",
        "layout",
        "layouts",
        "format",
        "spec",
        "sep",
        "glue",
        "char",
        "zone",
        "bound",
    }
    | {"shape", "factor", "size", "places", "key", "field", "value", "default", "flag", "each"}
)
"""Kinds that adjust what an idiom does, and are often constants."""
_SPECIFIC = {
    "records",
    "table",
    "pairs",
    "grid",
    "counts",
    "groups",
    "date",
    "moment",
    "words",
    "nums",
    "several",
}
_ANYTHING = frozenset({"value", "default", "data"})


def kinds_of(values: Sequence[Any]) -> frozenset[str]:
    """The kinds of hole that all of these values may fill. `None` is a missing value of any kind.

    Text that has the look of a kind, such as `url`, also gets the mark `like url`.
    """
    given = [value for value in values if value is not None]
    passed = {test for test in set(TESTS.values()) if given and all(map(test, given))}
    if len(given) < len(values):
        passed.discard(TESTS["size"])  # to `islice`, None means no limit
    texts = given[:4] if TESTS["text"] in passed else []
    looks = [f"like {kind}" for kind, look in LOOKS.items() if any(map(look.search, texts))]
    return _ANYTHING.union(looks, (kind for kind, test in TESTS.items() if test in passed))


def affinity(kind: str, kinds: frozenset[str]) -> float:
    """How likely the idioms for one kind are to be meant, for a value of all these kinds. 1 is average."""
    if kind in LOOKS:
        return 3 if f"like {kind}" in kinds else 0.1
    return 4 if kind in _SPECIFIC else 0.5 if kind in ("data", "seq", "year", "stamp") else 1
