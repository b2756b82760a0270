"""CPython's parser, without its warnings, and with error messages that name their cause."""

from __future__ import annotations

import ast
import re
import sys
import warnings
from functools import lru_cache
from typing import NamedTuple

from branchline.languages.base import with_line_feeds

FILE_NAME = "<branchline>"
# A standing filter, because `catch_warnings` is not safe beside other threads.
warnings.filterwarnings("ignore", module=FILE_NAME)

_SHORT = 30_000
_SURROGATE = re.compile("[\ud800-\udfff]")
_START = r"(?:^|[:;])[ \t]*"
_GENERIC = _START + r"(?:(?:async\s+)?def|class|type)\s+\w+\s*\["
_NEWER = (
    ((3, 13), "a default for a type parameter", _GENERIC + r"(?:[^\]\[=]|\[[^\]\[]*\])*="),
    ((3, 12), "a type statement", _START + r"type\s+\w+\s*[=\[]"),
    ((3, 12), "a list of type parameters", _GENERIC),
    ((3, 14), "a template string", r"""(?i)(?<![\w"'%\\])(?:tr?|rt)(?:"[^"\n]*"|'[^'\n]*')"""),
    ((3, 14), "a list of exceptions without brackets", r"^[ \t]*except\b\*?\s*[\w.]+(?:\s*,\s*[\w.]+)+\s*:"),
    (
        (3, 12),
        "its own quote, a backslash or a line break inside an f-string's field",
        r"""(?i)\b(?:fr?|rf)(["'])(?:(?!\1).)*\{[^{}]*?(?:\1|\\|\n)[^}]*\}""",
    ),
    ((3, 12), "what this f-string's field holds", r"\Af-string.*(?:'#'|backslash|nested too deeply)"),
)
"""What each release added, with a pattern that is sought in the parser's message and then the statement."""
_LINE_NUMBER = re.compile(r" \(detected at line \d+\)| on line \d+")


class ParseFailure(NamedTuple):
    """Why a text does not parse. The line and the column count from 0."""

    line: int
    column: int
    message: str


def normalize(text: str) -> str:
    """The text with LF line ends and no byte order mark or stray byte. No line or column moves.

    A byte of a legacy code page becomes a letter, which is right in a name, a string and a comment alike.
    """
    text = with_line_feeds(text)
    if text.isascii():
        return text
    return _SURROGATE.sub("é", "\f" + text[1:] if text[0] == "\ufeff" else text)


def parse(text: str) -> ast.Module | ParseFailure:
    try:
        return ast.parse(text, FILE_NAME)
    except SyntaxError as error:
        return ParseFailure(max((error.lineno or 1) - 1, 0), max((error.offset or 1) - 1, 0), error.msg)
    except RecursionError:
        return ParseFailure(0, 0, "nested too deeply for Python's parser")
    except MemoryError:
        return ParseFailure(0, 0, "too large or nested too deeply for Python's parser")
    except ValueError as error:
        return ParseFailure(0, 0, str(error))


_parse_once = lru_cache(maxsize=1)(parse)


def parse_file(text: str) -> ast.Module | ParseFailure:
    """A generated program is read and then checked, so the tree of the latest short text is kept."""
    return _parse_once(text) if len(text) < _SHORT else parse(text)


def explain(failure: ParseFailure, statement: str) -> str:
    """The message for a syntax error in one statement, free of line numbers."""
    for version, feature, pattern in _NEWER:
        if sys.version_info < version and re.search(pattern, f"{failure.message}\n{statement[:2000]}", re.M):
            running = "{}.{}".format(*sys.version_info)
            return f"{feature} needs Python {version[0]}.{version[1]}, and Branchline is running on {running}"
    if failure.message != "invalid syntax":
        return _LINE_NUMBER.sub("", failure.message)
    lines = statement.split("\n")
    found = re.match(r"\s*(\w+|[^\s#])", lines[min(failure.line, len(lines) - 1)][failure.column :])
    return f"invalid syntax at {found[1][:40]!r}" if found else "the statement is not finished"
