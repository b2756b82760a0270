"""The data type that a list of attributes gives, and what its values can be."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from functools import cache
from random import Random
from typing import NamedTuple

from branchline.languages.derivation.choices import Choices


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
    attributes: str
    category: str
    """number, text, flag, pointer, or one of the rarer keys of `DEFAULTS`."""
    capacity: Interval = Interval()
    fractional: bool = False
    length: int = 0
    varying: bool = False

    @property
    def is_picture(self) -> bool:
        return "PIC" in self.attributes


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

_STRINGS = {"CHAR": "text", "BIT": "bits", "WIDECHAR": "wide", "UCHAR": "utf", "GRAPHIC": "graphic"}
_STRING = re.compile(r"\b(CHAR|BIT|WIDECHAR|UCHAR|GRAPHIC)(?:ACTER)?\b(?: ?\((\d+)\))?")
_PICTURE = re.compile(r"\bPIC(?:TURE)? ?'([^']*)'")
_PLAIN = re.compile(
    r"(FIXED|FLOAT|BINARY|DECIMAL)(\(\d+(,\d+)?\))?|(CHARACTER|BIT)\([1-9]\d{0,2}\)"
    r"|PICTURE ?'[^'<EKF]*'|POINTER|VARYING|ALIGNED|UNALIGNED|INITIAL"
)
"""The attributes that need nothing else to be declared."""
_LONG_FRACTION = re.compile(r"\(\d\d,[1-9]")
"""Iron Spring's compiler overflows when it converts a number of such a precision to binary."""
_MOST_DIGITS = {"DECIMAL": 15, "BINARY": 31}


@cache
def classify(attributes: str) -> DataType:
    if picture := _PICTURE.search(attributes):
        return _pictured(attributes, re.sub(r"\((\d+)\)(.)", lambda run: run[2] * int(run[1]), picture[1]))
    if string := _STRING.search(attributes):
        length = int(string[2] or 1)
        category = "flag" if (string[1], length) == ("BIT", 1) else _STRINGS[string[1]]
        return DataType(attributes, category, length=length, varying="VAR" in attributes)
    if "COMPLEX" in attributes:
        return DataType(attributes, "complex")
    if "FLOAT" in attributes:
        return DataType(attributes, "number", Interval(-1e30, 1e30), fractional=True)
    if "FIXED" not in attributes:
        return DataType(attributes, "pointer" if attributes.startswith(("POINTER", "PTR")) else "other")
    base, digits = (2, 15) if "BIN" in attributes else (10, 5)
    precision = re.search(r"\((\d+)(?:, ?(\d+))?\)", attributes)
    scale = int(precision[2] or 0) if precision else 0
    high = base ** max((int(precision[1]) if precision else digits) - scale, 0) - 1
    return DataType(attributes, "number", Interval(0 if "UNSIGNED" in attributes else -high, high), scale > 0)


def _pictured(attributes: str, picture: str) -> DataType:
    if re.search("[AX]", picture):
        return DataType(attributes, "pictured text", length=len(picture))
    whole, _, fraction = picture.partition("V")
    high = 10 ** len(re.findall("[9Z*YTIR]", whole.replace("CR", ""))) - 1
    signed = re.search("[-+STIR]|DB", picture)
    return DataType(attributes, "number", Interval(-high if signed else 0, high), bool(fraction))


@cache
def _declared(statistic: tuple[str, ...]) -> DataType | None:
    """The type in an `#attributes` statistic, if it is one that any compiler takes as it stands."""
    attributes = [attribute for attribute in statistic[1:] if attribute != "INITIAL"]
    text = " ".join(attributes)
    digits = re.search(r"\((\d+)", text)
    most = _MOST_DIGITS["BINARY" if "BINARY" in text else "DECIMAL"]
    if not all(map(_PLAIN.fullmatch, attributes)) or ("FIXED" in text and digits and int(digits[1]) > most):
        return None
    data_type = classify(text)
    return data_type if data_type.category in DEFAULTS and data_type.capacity.high >= 9 else None


@cache
def _keywords(attributes: str) -> list[str]:
    return re.findall("[A-Z]+", attributes.partition("'")[0])


def draw_type(
    choices: Choices, rng: Random, member: bool, suits: Callable[[DataType], bool]
) -> DataType | None:
    """A type as often as the profile declares it, for a member of a structure or for a scalar."""

    def can_use(data_type: DataType) -> bool:
        if choices.language.dialect == "classic" and _LONG_FRACTION.search(data_type.attributes):
            return False
        return suits(data_type) and not any(map(choices.excludes, _keywords(data_type.attributes)))

    for places in (("member" if member else "scalar",), ("member", "scalar")):

        def fits(statistic: tuple[str, ...], places: tuple[str, ...] = places) -> bool:
            data_type = _declared(statistic)
            return statistic[0] in places and data_type is not None and can_use(data_type)

        if statistic := choices.observed((), "#attributes", rng, fits):
            return _declared(statistic)
    defaults = [each for texts in DEFAULTS.values() for each in map(classify, texts) if can_use(each)]
    return rng.choice(defaults) if defaults else None
