"""Whether the attributes of one declaration agree."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterator
from itertools import combinations

from branchline.languages.pli.semantics.symbols import (
    ARITHMETIC_ATTRIBUTES,
    KIND_OF,
    STRING_ATTRIBUTES,
    SymbolEntry,
    integer,
)
from branchline.languages.pli.syntax.tree import SyntaxNode

_LENGTHS = ("VARYING", "VARYING4", "VARYINGZ", "NONVARYING")
_STORAGE = ("AUTOMATIC", "STATIC", "CONTROLLED", "BASED", "DEFINED", "VALUE")
_ONE_OF = (
    *(
        group.split()
        for group in (
            "FIXED FLOAT",
            "BINARY DECIMAL",
            "REAL COMPLEX",
            "SIGNED UNSIGNED",
            "POINTER OFFSET",
            "ALIGNED UNALIGNED",
            "INTERNAL external_name",
            "ASSIGNABLE NONASSIGNABLE",
            "BYADDR BYVALUE",
            "INONLY INOUT OUTONLY",
            "INITIAL VALUE DEFINED",
            "PARAMETER AUTOMATIC STATIC BASED DEFINED VALUE",
            "AUTOMATIC BASED DEFINED external_name",
            "STREAM RECORD",
            "INPUT OUTPUT UPDATE",
            "SEQUENTIAL DIRECT",
            "BUFFERED UNBUFFERED",
            "PRINT INPUT UPDATE",
            "PRINT RECORD",
        )
    ),
    *(
        (stream, record)
        for stream in ("STREAM", "PRINT")
        for record in ("UPDATE", "KEYED", "DIRECT", "SEQUENTIAL")
    ),
    *((number, *STRING_ATTRIBUTES, "PICTURE") for number in ARITHMETIC_ATTRIBUTES - {"REAL", "COMPLEX"}),
    _LENGTHS,
    _STORAGE,
)
_CONFLICTS = frozenset(frozenset(pair) for group in _ONE_OF for pair in combinations(group, 2))
_MOST_DIGITS = {
    ("FIXED", "DECIMAL"): 31,
    ("FIXED", "BINARY"): 64,
    ("FLOAT", "DECIMAL"): 34,
    ("FLOAT", "BINARY"): 109,
}
_NUMERIC_PICTURE = re.compile(r"(?:[9Z*YV,./B$S+\-TIREK]|CR|DB|<[^>]*>)+(?:F\([+-]?\d+\))?")
_WORDS = {"external_name": "EXTERNAL", "returns": "RETURNS", "environment": "ENVIRONMENT"}


def conflict(attributes: Collection[str]) -> str | None:
    for first, second in combinations(attributes, 2):
        kinds = {KIND_OF.get(first), KIND_OF.get(second)}
        if frozenset((first, second)) in _CONFLICTS or (len(kinds) == 2 and None not in kinds):
            return f"{_WORDS.get(first, first)} and {_WORDS.get(second, second)}"
    return None


def errors(symbol: SymbolEntry, *, has_defaults: bool) -> Iterator[str]:
    attributes, name = symbol.attributes, symbol.name or "*"
    typed = [each for each in attributes if each in KIND_OF]
    if pair := conflict(attributes):
        yield f"{name} cannot be both {pair}"
    if symbol.members and typed and not {"LIKE", "INDFOR", "TYPE"} & set(typed):
        yield f"{name} is a structure, so it cannot be {typed[0]}"
    if symbol.kind == "any" and not (typed or has_defaults or symbol.constant or "VALUE" in attributes):
        yield f"{name} is declared with no data type"
    if symbol.level > 1 and (storage := [each for each in _STORAGE[:-1] if each in attributes]):
        yield f"{name} is a member, so only its structure can be {storage[0]}"
    if typed and attributes.keys() & _LENGTHS and attributes.keys().isdisjoint({*STRING_ATTRIBUTES, "TYPE"}):
        yield f"{name} is no string, so it cannot be VARYING"
    if "PARAMETER" in attributes and "INITIAL" in attributes and "CONTROLLED" not in attributes:
        yield f"the parameter {name} cannot have an initial value"
    yield from _precision(symbol)
    yield from () if has_defaults else _initial_values(symbol)
    if "PICTURE" in attributes and not _is_picture(
        text := attributes["PICTURE"].children[1].children[0].text
    ):
        yield f"{text} is no valid picture"


def extents(bounds: SyntaxNode) -> tuple[int, int] | None:
    """The first and last subscript of a dimension, if they are constants."""
    *lower, upper = [integer(extent) for extent in bounds.all("extent")] or [None]
    first = lower[0] if lower else 1
    return None if first is None or upper is None else (first, upper)


def _precision(symbol: SymbolEntry) -> Iterator[str]:
    attributes = symbol.attributes
    form = ("FLOAT" if "FLOAT" in attributes else "FIXED", "BINARY" if "BINARY" in attributes else "DECIMAL")
    for name in filter(ARITHMETIC_ATTRIBUTES.__contains__, attributes):
        precision = attributes[name].child("precision")
        if precision and ("FIXED" in attributes or "FLOAT" in attributes):
            if not 1 <= (integer(precision.children[1]) or 0) <= _MOST_DIGITS[form]:
                yield f"{' '.join(form)} has 1 to {_MOST_DIGITS[form]} digits"
            if form[0] == "FLOAT" and precision.child("signed_integer"):
                yield f"{symbol.name} is FLOAT, so it has no scale factor"


def _initial_values(symbol: SymbolEntry) -> Iterator[str]:
    values = symbol.attributes["INITIAL"].child("initial_list") if "INITIAL" in symbol.attributes else None
    ranges = [extents(bounds) for each in symbol.lineage() for bounds in each.bounds]
    room = math.prod(limits[1] - limits[0] + 1 for limits in ranges if limits)
    if values and all(ranges) and len(values.all("initial_item")) > room:
        yield f"{symbol.name} has more initial values than elements"


def _is_picture(quoted: str) -> bool:
    picture = re.sub(r"(?<!F)\(\s*\d+\s*\)|\s", "", quoted[1:-1].upper())
    return bool(
        re.fullmatch("[AX9]+", picture) or (_NUMERIC_PICTURE.fullmatch(picture) and picture.count("V") < 2)
    )
