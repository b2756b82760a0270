"""The kinds of data that PL/I has, and the kind of an operation's result.

A kind leaves out precision and length. BINARY and DECIMAL are the fixed-point kinds, and PICTURE is a numeric
picture. NUMBER and TEXT are the kinds of a decimal constant and of a character constant.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

UNKNOWN = ""
"""The kind of a name whose declaration is out of sight, such as in a missing member."""
ARITHMETIC = ("BINARY", "DECIMAL", "FLOAT", "PICTURE")
COMPUTATIONAL = (*ARITHMETIC, "CHARACTER", "BIT")
"""Each of these converts to each other."""

FILE_ATTRIBUTES = frozenset({
    "FILE", "STREAM", "RECORD", "INPUT", "OUTPUT", "UPDATE", "SEQUENTIAL", "DIRECT", "KEYED", "PRINT",
    "BUFFERED", "UNBUFFERED", "environment",
})  # fmt: skip
ARITHMETIC_ATTRIBUTES = frozenset({
    "FIXED", "FLOAT", "BINARY", "DECIMAL", "REAL", "COMPLEX", "PRECISION", "SIGNED", "UNSIGNED",
})  # fmt: skip
STRING_ATTRIBUTES = frozenset({"CHARACTER", "BIT", "GRAPHIC", "UCHAR", "WIDECHAR"})
VARYING_ATTRIBUTES = frozenset({"VARYING", "VARYING4", "VARYINGZ"})
CATEGORY_OF = {
    **dict.fromkeys((*ARITHMETIC_ATTRIBUTES, *STRING_ATTRIBUTES, "PICTURE", "WIDEPIC"), "data"),
    **dict.fromkeys(FILE_ATTRIBUTES, "file"),
    **dict.fromkeys(("ENTRY", "returns", "LIMITED", "GENERIC"), "entry"),
    **dict.fromkeys(("POINTER", "OFFSET"), "locator"),
    **{name: name.lower() for name in ("AREA", "HANDLE", "LABEL", "FORMAT", "TASK", "CONDITION", "ORDINAL")},
    **dict.fromkeys(("TYPE", "BUILTIN"), "any"),
    **dict.fromkeys(("LIKE", "INDFOR"), "structure"),
}
"""The category that an attribute gives. Values of one category convert to each other, and to no other."""

_CONSTANTS = {
    **dict.fromkeys(("INTEGER", "FIXED_NUMBER"), "NUMBER"),
    **dict.fromkeys(("FLOAT_NUMBER", "BINARY_FLOAT_NUMBER"), "FLOAT"),
    **dict.fromkeys(("BINARY_NUMBER", "HEX_NUMBER", "UNSIGNED_HEX_NUMBER"), "BINARY"),
    **dict.fromkeys(
        ("CHARACTER_STRING", "HEX_STRING", "ASCII_STRING", "EBCDIC_STRING", "MIXED_STRING"), "TEXT"
    ),
    **dict.fromkeys(("BIT_STRING", "OCTAL_BIT_STRING", "HEX_BIT_STRING"), "BIT"),
    **dict.fromkeys(("GRAPHIC_STRING", "HEX_GRAPHIC_STRING"), "GRAPHIC"),
    **dict.fromkeys(("WIDE_STRING", "HEX_WIDE_STRING"), "WIDECHAR"),
    "HEX_UTF8_STRING": "UCHAR",
}


def declared_kind(attributes: Collection[str], *, has_character_picture: bool = False) -> str:
    """With PL/I's defaults: FIXED alone is decimal, and BINARY or DECIMAL alone is floating-point."""
    typed = next((name for name in attributes if name in CATEGORY_OF), None)
    if typed is None:
        return "ENTRY" if "options" in attributes else UNKNOWN
    if "PICTURE" in attributes or "WIDEPIC" in attributes:
        return "CHARACTER" if has_character_picture else "PICTURE"
    if typed in ARITHMETIC_ATTRIBUTES:
        return "FLOAT" if "FIXED" not in attributes else "BINARY" if "BINARY" in attributes else "DECIMAL"
    if typed == "CHARACTER" and not VARYING_ATTRIBUTES.isdisjoint(attributes):
        return "VARYING"
    category = CATEGORY_OF[typed]
    return typed if category in ("data", "locator") else UNKNOWN if category == "any" else category.upper()


def family(kind: str) -> str:
    """NUMBER or STRING, for the kinds that hold numbers and characters."""
    if kind in (*ARITHMETIC, "NUMBER"):
        return "NUMBER"
    return "STRING" if kind in ("CHARACTER", "VARYING", "TEXT") else UNKNOWN


def constant_kind(terminal: str) -> str:
    return _CONSTANTS.get(terminal, UNKNOWN)


def arithmetic_kind(operands: Sequence[str]) -> str:
    if "POINTER" in operands:
        return "POINTER"
    if "FLOAT" in operands:
        return "FLOAT"
    if UNKNOWN in operands or "STRUCTURE" in operands:
        return UNKNOWN
    return "BINARY" if "BINARY" in operands or "BIT" in operands else "DECIMAL"


def string_kind(operands: Sequence[str]) -> str:
    """The kind of a concatenation, or of a substring."""
    for wide in ("WIDECHAR", "UCHAR", "GRAPHIC"):
        if wide in operands:
            return wide
    others = set(operands) - {"BIT", "BINARY"}
    return "BIT" if not others else UNKNOWN if others <= {UNKNOWN, "STRUCTURE"} else "CHARACTER"
