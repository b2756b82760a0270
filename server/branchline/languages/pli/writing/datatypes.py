"""The data types that the writer declares, and the values that each can hold."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from functools import cache
from random import Random
from typing import NamedTuple

from branchline.languages.derivation.choices import Choices
from branchline.languages.pli.semantics import types
from branchline.languages.pli.semantics.attributes import NO_ATTRIBUTES, Attributes
from branchline.languages.pli.semantics.declarations import parse_attributes
from branchline.languages.pli.semantics.dialects import CLASSIC


class Interval(NamedTuple):
    low: float = -math.inf
    high: float = math.inf

    def within(self, other: Interval) -> bool:
        return other.low <= self.low and self.high <= other.high

    def hull(self, other: Interval) -> Interval:
        return Interval(min(self.low, other.low), max(self.high, other.high))

    def plus(self, other: Interval) -> Interval:
        return Interval(self.low + other.low, self.high + other.high)

    def negated(self) -> Interval:
        return Interval(-self.high, -self.low)

    def times(self, other: Interval) -> Interval:
        products = [a * b if a and b else 0 for a in self for b in other]
        return Interval(min(products), max(products))


class DataType(NamedTuple):
    text: str
    """The attributes as they are declared."""
    attributes: Attributes
    category: str
    """Kinds that can stand for each other share one: number, text, or another key of `DEFAULTS`."""
    capacity: Interval = Interval()


STRUCTURE = DataType("", NO_ATTRIBUTES, "structure")
DEFAULTS = {
    "number": ("FIXED BINARY(31)", "FIXED DECIMAL(11,2)", "FIXED DECIMAL(9)", "FLOAT BINARY(53)"),
    "text": ("CHARACTER(24)", "CHARACTER(40) VARYING"),
    "flag": ("BIT(1)",),
    "pointer": ("POINTER",),
    "bits": ("BIT(8)",),
    "complex": ("COMPLEX FLOAT BINARY(53)",),
    "wide": ("WIDECHAR(30) VARYING",),
    "utf": ("UCHAR(30) VARYING",),
    "graphic": ("GRAPHIC(8)",),
}
"""For each category, the types to use where no profile has one that suits."""
BLANKS = {"number": "0", "text": "' '", "flag": "'0'B", "pointer": "NULL()"}

_CATEGORIES = {
    "NUMBER": "number",
    "STRING": "text",
    "BIT": "bits",
    "WIDECHAR": "wide",
    "UCHAR": "utf",
    "GRAPHIC": "graphic",
    "POINTER": "pointer",
}
"""By kind, or by family of kinds."""
_PLAIN = re.compile(
    r"(FIXED|FLOAT|BINARY|DECIMAL)(\(\d+(,\d+)?\))?|(CHARACTER|BIT)\([1-9]\d{0,2}\)"
    r"|PICTURE ?'[^'<EKF]*'|POINTER|VARYING|ALIGNED|UNALIGNED|INITIAL"
)
"""The attributes that need nothing else to be declared."""
_FIXED = {"DECIMAL": (10, 5, 15), "BINARY": (2, 15, 31)}
"""The radix of each fixed-point kind, its default precision, and the largest that every compiler takes."""


def category_of_kind(kind: str) -> str:
    return _CATEGORIES.get(types.family(kind) or kind, "other")


@cache
def data_type_of(text: str) -> DataType:
    attributes = parse_attributes(text)
    category = "complex" if "COMPLEX" in attributes else category_of_kind(attributes.kind)
    if category == "bits" and attributes.length == 1:
        category = "flag"
    return DataType(text, attributes, category, _capacity(attributes) if category == "number" else Interval())


def _capacity(number: Attributes) -> Interval:
    if number.kind == "FLOAT":
        return Interval(-1e30, 1e30)
    if number.kind == "PICTURE":
        whole = number.picture.partition("V")[0].replace("CR", "")
        high = 10 ** len(re.findall("[9Z*YTIR]", whole)) - 1
        return Interval(-high if re.search("[-+STIR]|DB", number.picture) else 0, high)
    radix, default, _ = _FIXED[number.kind]
    digits, scale = number.precision or (default, None)
    high = radix ** max(digits - (scale or 0), 0) - 1
    return Interval(0 if "UNSIGNED" in number else -high, high)


@cache
def _declared(statistic: tuple[str, ...]) -> DataType | None:
    """The type in an `#attributes` statistic, if it is one that any compiler takes as it stands."""
    text = " ".join(attribute for attribute in statistic[1:] if attribute != "INITIAL")
    if not all(map(_PLAIN.fullmatch, statistic[1:])):
        return None
    attributes = parse_attributes(text)
    kind, digits = attributes.kind, (attributes.precision or (0,))[0]
    is_implied = kind in ("FLOAT", "CHARACTER") and kind not in attributes  # as in DECIMAL(5) or PICTURE 'XX'
    if is_implied or (kind in _FIXED and digits > _FIXED[kind][2]):
        return None
    data_type = data_type_of(text)
    return data_type if data_type.category in DEFAULTS and data_type.capacity.high >= 9 else None


def _is_long_fraction(attributes: Attributes) -> bool:
    """Iron Spring's compiler overflows when it converts a number of such a precision to binary."""
    digits, scale = attributes.precision or (0, None)
    return digits >= 10 and bool(scale)


def draw_type(
    choices: Choices, rng: Random, member: bool, suits: Callable[[DataType], bool]
) -> DataType | None:
    """A type as often as the profile declares it, for a member of a structure or for a scalar."""

    def can_use(data_type: DataType) -> bool:
        if choices.language.dialect == CLASSIC and _is_long_fraction(data_type.attributes):
            return False
        return suits(data_type) and not any(map(choices.excludes, data_type.attributes))

    for places in (("member" if member else "scalar",), ("member", "scalar")):

        def fits(statistic: tuple[str, ...], places: tuple[str, ...] = places) -> bool:
            data_type = _declared(statistic)
            return statistic[0] in places and data_type is not None and can_use(data_type)

        if statistic := choices.observed((), "#attributes", rng, fits):
            return _declared(statistic)
    defaults = [each for texts in DEFAULTS.values() for each in map(data_type_of, texts) if can_use(each)]
    return rng.choice(defaults) if defaults else None
