"""The types that the writer tracks, and the expressions that it has written.

A type is one bit, so a set of acceptable types is a mask. Some types promise more than Python's own, so that
operations on them cannot fail: any `INDEX` is valid for a `ROW`, and any `KEY` for a `TABLE`.
"""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple

INDEX = 1 << 0  # -1, 0 or 1
INT = 1 << 1
FLOAT = 1 << 2
BOOL = 1 << 3
KEY = 1 << 4  # one of a section's three words
TEXT = 1 << 5
ROW = 1 << 6  # a list of at least two integers
LIST = 1 << 7
KEYS = 1 << 8  # a sequence of at least two keys
PAIR = 1 << 9
TRIPLE = 1 << 10
TUPLE = 1 << 11
TABLE = 1 << 12  # a dict with an integer for every key
DICT = 1 << 13
SET = 1 << 14
STREAM = 1 << 15  # an iterator of integers
ITEMS = 1 << 16  # an iterable of (key, integer)
PAIRS = 1 << 17  # an iterable of (integer, integer)
FUNCTION = 1 << 18  # from an integer to an integer
NONE = 1 << 19
OPTIONAL = 1 << 20  # an integer or None
OTHER = 1 << 21  # anything that prints the same in every run
OPAQUE = 1 << 22  # anything at all
MIXED = 1 << 23  # only its truth may be used
STARRED = 1 << 24
ACTION = 1 << 25  # a call that is made for its effect
WORDS = 1 << 26  # a list of strings

PLACE = 1 << 29
"""A flag, not a type: the value must be a variable or a field, since it is changed or its type is tested."""
SMALL = 1 << 30
"""A flag: the value must be a constant, so that it cannot make another grow without bound."""
AWAITED = 1 << 31
"""A flag: the function that is called must be a coroutine."""
FIRST_CLASS = 1 << 32
OBJECTS = -FIRST_CLASS
"""Each class of a section takes one of these bits."""

INTS = INT | INDEX
NUMBERS = INTS | FLOAT
TEXTS = TEXT | KEY
LISTS = LIST | ROW
TUPLES = TUPLE | PAIR | TRIPLE
DICTS = DICT | TABLE
SCALARS = NUMBERS | TEXTS | BOOL
SEQUENCES = LISTS | TUPLES
ITERABLES = SEQUENCES | STREAM
SIZED = SEQUENCES | DICTS | TEXTS | KEYS | WORDS | SET
DATA = SCALARS | SEQUENCES | DICTS | KEYS | WORDS | OPTIONAL | NONE
PRINTABLE = DATA | OTHER
VALUES = DATA | SET | OBJECTS
ANYTHING = VALUES | OTHER | STREAM | FUNCTION | OPAQUE
STORED = ANYTHING | ITEMS | PAIRS
TRUTHS = BOOL | INT | TEXT | LIST | WORDS | DICT | OPTIONAL | MIXED

_SUBTYPES = {
    INT: INTS,
    TEXT: TEXTS,
    LIST: LISTS,
    TUPLE: TUPLES,
    DICT: DICTS,
    OPTIONAL: OPTIONAL | INTS | NONE,
    OTHER: PRINTABLE,
    OPAQUE: ANYTHING,
}
_SUPERTYPES = {INDEX: INT, KEY: TEXT, ROW: LIST, PAIR: TUPLE, TRIPLE: TUPLE, TABLE: DICT, NONE: OPTIONAL}
EMPTY = {INT: "0", FLOAT: "0.0", BOOL: "False", TEXT: '""', LIST: "[]", WORDS: "[]", TUPLE: "()", DICT: "{}"}
"""What a variable of each type holds before it has a value. Any other holds None."""


def accepted_by(type_: int) -> int:
    """The types that a variable of this type can hold."""
    return _SUBTYPES.get(type_, type_)


def widened(type_: int) -> int:
    return _SUPERTYPES.get(type_, type_)


def stored(type_: int) -> int:
    """The type of a variable that starts with a value of this type."""
    return OPTIONAL if type_ == NONE else type_


def common(first: int, second: int) -> int:
    """The narrowest type that can hold both."""
    for type_ in (first, second, widened(first), OPTIONAL, OTHER):
        if not (first | second) & ~accepted_by(type_):
            return type_
    return OPAQUE


class Precedence(IntEnum):
    YIELD = -3
    GENERATOR = -2
    WALRUS = -1
    TUPLE = 0
    LAMBDA = 1
    CONDITIONAL = 2
    OR = 3
    AND = 4
    NOT = 5
    COMPARISON = 6
    BIT_OR = 7
    BIT_XOR = 8
    BIT_AND = 9
    SHIFT = 10
    SUM = 11
    PRODUCT = 12
    SIGN = 13
    POWER = 14
    AWAIT = 15
    ATOM = 16


class Value(NamedTuple):
    text: str
    type: int
    precedence: int = Precedence.ATOM
    hint: str = ""
    """A name that would suit a variable that holds it."""

    @property
    def name(self) -> str:
        """A name for a parameter or a field that takes it, if it suggests one."""
        is_variable = self.text.isidentifier() and self.text not in ("True", "False", "None", "abs")
        return self.hint or self.text.lower() * is_variable

    def at(self, level: int = Precedence.LAMBDA, *bare: int) -> str:
        """Its text, in brackets if it binds less tightly than `level` and is none of the `bare` kinds."""
        return self.text if self.precedence >= level or self.precedence in bare else f"({self.text})"
