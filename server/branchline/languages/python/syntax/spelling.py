"""Facts of spelling, which CPython's tree leaves out and a formatter must get right: `0xFF`, `;`, `\\`.

Each function returns the choices that one node makes. `rows` are the source's lines in UTF-8, as the tree's
columns count bytes.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Sequence
from typing import Any

from branchline.languages.base import Fact
from branchline.languages.python.syntax.clauses import COMPOUND

SPELLINGS = {
    "integer_spelling": Fact(
        "spelling of an integer",
        {
            "DECIMAL_INTEGER": "decimal integer",
            "HEXADECIMAL": "hexadecimal integer (0xff)",
            "OCTAL": "octal integer (0o17)",
            "BINARY": "binary integer (0b101)",
            "CAPITAL_BASE": "integer with a capital prefix (0XFF)",
            "GROUPED_DIGITS": "integer with underscores (1_000)",
        },
        ("constant", "INTEGER"),
    ),
    "float_spelling": Fact(
        "spelling of a float",
        {
            "DECIMAL_POINT": "float with digits around its point",
            "EXPONENT": "float with an exponent (1e3)",
            "LEADING_POINT": "float that starts with its point (.5)",
            "TRAILING_POINT": "float that ends with its point (5.)",
        },
        ("constant", "FLOAT"),
    ),
    "string_quotes": Fact(
        "quotes of a string",
        {
            "DOUBLE_QUOTES": "string in double quotes",
            "SINGLE_QUOTES": "string in single quotes",
            "TRIPLE_DOUBLE_QUOTES": "string in triple double quotes",
            "TRIPLE_SINGLE_QUOTES": "string in triple single quotes",
        },
        ("constant", "STRING"),
    ),
    "string_spelling": Fact(
        "spelling of a string",
        {
            "PLAIN_STRING": "plain string",
            "RAW_STRING": "raw string",
            "U_PREFIX": "string with the prefix u",
            "CAPITAL_PREFIX": "string with a capital prefix",
            "ADJACENT_STRINGS": "implicit concatenation of strings",
            "CODE_ESCAPE": "character escaped by its code or name (\\x41)",
            "MULTILINE_STRING": "string over several lines",
        },
        ("constant", "STRING"),
    ),
    "tuple_spelling": Fact(
        "spelling of a tuple",
        {"BRACKETED_TUPLE": "tuple in brackets", "BARE_TUPLE": "tuple without brackets"},
        ("tuple_display",),
    ),
    "statement_layout": Fact(
        "layout of a statement",
        {
            "OWN_LINE": "statement on a line of its own",
            "AFTER_SEMICOLON": "statement after a semicolon",
            "AFTER_HEADER": "statement on its header's line (if x: y)",
            "BACKSLASH_CONTINUATION": "line continued with a backslash",
            "BRACKET_CONTINUATION": "line continued inside brackets",
            "TRAILING_COMMA": "trailing comma before a closing bracket",
            "REDUNDANT_BRACKETS": "redundant brackets around a value or a condition",
        },
    ),
}

_QUOTES = {
    b'"': "DOUBLE_QUOTES",
    b"'": "SINGLE_QUOTES",
    b'"""': "TRIPLE_DOUBLE_QUOTES",
    b"'''": "TRIPLE_SINGLE_QUOTES",
}
_BASES = {b"0x": "HEXADECIMAL", b"0o": "OCTAL", b"0b": "BINARY"}
_PLAIN = re.compile(rb"""(')[^'\\]*+'|"[^"\\]*+\"""")
_PLAIN_SINGLE, _PLAIN_DOUBLE = ("SINGLE_QUOTES", "PLAIN_STRING"), ("DOUBLE_QUOTES", "PLAIN_STRING")
_OPENING = re.compile(rb"""([A-Za-z]*)("{3}|'{3}|"|')""")
_ESCAPE = re.compile(rb"\\.", re.DOTALL)
_CODE_ESCAPE = re.compile(rb"(?<!\\)\\[xuUN0-7]")
_TRAILING_COMMA = re.compile(rb",\s*[)\]}]")
_BRACKETS_AT_END = re.compile(rb"\)\s*(?::|#|$)")
_HEADLINE = {ast.Return: "value", ast.Assign: "value", ast.If: "test", ast.While: "test", ast.Assert: "test"}

Choices = tuple[str, ...]


def _source(node: Any, rows: Sequence[bytes]) -> bytes:
    first: int = node.lineno
    if first == node.end_lineno:
        return rows[first - 1][node.col_offset : node.end_col_offset]
    whole = rows[node.lineno - 1 : node.end_lineno - 1]
    return b"\n".join([*whole, rows[node.end_lineno - 1][: node.end_col_offset]])[node.col_offset :]


def _constant(node: Any, rows: Sequence[bytes]) -> Choices:
    kind = type(node.value)
    if kind is str or kind is bytes:
        return _string(node, rows)
    if kind is not int and kind is not float:
        return ()
    source = _source(node, rows)
    if kind is float:
        if b"e" in source.lower():
            return ("EXPONENT",)
        if source.startswith(b"."):
            return ("LEADING_POINT",)
        return ("TRAILING_POINT" if source.endswith(b".") else "DECIMAL_POINT",)
    if source.isdigit():
        return ("DECIMAL_INTEGER",)
    return (_BASES.get(source[:2]) or ("CAPITAL_BASE" if source[1:2].isalpha() else "GROUPED_DIGITS"),)


def _string(node: Any, rows: Sequence[bytes]) -> Choices:
    source = _source(node, rows)
    if plain := _PLAIN.fullmatch(source):
        return _PLAIN_SINGLE if plain[1] else _PLAIN_DOUBLE
    opening = _OPENING.match(source)
    if opening is None:
        return ()
    prefix, quote = opening.groups()
    has_escape = b"\\" in source
    quotes = (_ESCAPE.sub(b"_", source) if has_escape else source).count(quote)
    if quotes > 2 or not source.endswith(quote):
        spelling = "ADJACENT_STRINGS"
    elif prefix and not prefix.islower():
        spelling = "CAPITAL_PREFIX"
    elif prefix not in (b"", b"b", b"f", b"t"):
        spelling = "U_PREFIX" if prefix == b"u" else "RAW_STRING"
    elif has_escape and _CODE_ESCAPE.search(source):
        spelling = "CODE_ESCAPE"
    else:
        spelling = "PLAIN_STRING" if node.lineno == node.end_lineno else "MULTILINE_STRING"
    return _QUOTES[quote], spelling


def _tuple(node: Any, rows: Sequence[bytes]) -> Choices:
    """One that starts and ends with its elements' own brackets is taken for a bracketed one."""
    opens = rows[node.lineno - 1].startswith(b"(", node.col_offset)
    is_bare = node.elts and (
        not opens or (node.elts[0].col_offset, node.elts[0].lineno) == (node.col_offset, node.lineno)
    )
    return ("BARE_TUPLE" if is_bare else "BRACKETED_TUPLE",)


def layout_of(node: Any, rows: Sequence[bytes]) -> str:
    """Of a compound statement only the first line is looked at."""
    row, kind = rows[node.lineno - 1], type(node)
    if before := row[: node.col_offset].rstrip():
        return "AFTER_SEMICOLON" if before.endswith(b";") else "AFTER_HEADER"
    if node.end_lineno != node.lineno:
        source = row if kind in COMPOUND else _source(node, rows)
        if b'"""' not in source and b"'''" not in source:
            if row.endswith(b"\\") and b"#" not in row:
                return "BACKSLASH_CONTINUATION"
            if kind not in COMPOUND:
                return "TRAILING_COMMA" if _TRAILING_COMMA.search(source) else "BRACKET_CONTINUATION"
    value = getattr(node, _HEADLINE[kind]) if kind in _HEADLINE else None
    if value and value.lineno == node.lineno == value.end_lineno and row[value.col_offset - 1] == ord("("):
        return "REDUNDANT_BRACKETS" if _BRACKETS_AT_END.match(row, value.end_col_offset) else "OWN_LINE"
    return "OWN_LINE"


SPELLERS: dict[type, Callable[[Any, Sequence[bytes]], Choices]] = {
    ast.Constant: _constant,
    ast.JoinedStr: _string,
    ast.Tuple: _tuple,
}
