"""Parses the notation of the idiom files: Python with choices and holes.

$(a;b)  $1(a;b)        a choice, likeliest first; choices with the same digit fall alike
$sep  $sep2            a hole for a value of the kind `sep`; a digit tells two of one kind apart
$sep(',';' ')          a hole with arguments: its usual values, or what an inner function is applied to
define name = text     a macro, in which #1 and #2 stand for the arguments of `$name(a;b)`
"""

import re
from collections.abc import Mapping
from typing import NamedTuple, TypeAlias


class TemplateChoice(NamedTuple):
    link: str
    options: list["Pattern"]


class IdiomHole(NamedTuple):
    name: str
    link: str
    arguments: list["Pattern"]


Pattern: TypeAlias = list[str | TemplateChoice | IdiomHole]

_MARK = re.compile(r"\$(?=[A-Za-z(]|\d\()([A-Za-z]*)(\d?)")
_PUNCTUATION = re.compile(r"\\.|'[()] ?'|[();]")
_DEFINITION = re.compile(r"^define (\w+) = (.*)$", re.MULTILINE)


def parse(text: str, macros: Mapping[str, str]) -> Pattern:
    pattern: Pattern = []
    position = 0
    while mark := _MARK.search(text, position):
        pattern.append(text[position : mark.start()])
        name, link = mark.groups()
        arguments: list[str] = []
        position = mark.end()
        if text.startswith("(", position) and "#1" in macros.get(name, "#1"):
            arguments, position = _arguments(text, position)
        if name in macros:
            body = macros[name]
            for number, argument in enumerate(arguments, 1):
                body = body.replace(f"#{number}", argument)
            pattern += parse(body, macros)
        else:
            parsed = [parse(argument, macros) for argument in arguments]
            pattern.append(IdiomHole(name, link, parsed) if name else TemplateChoice(link, parsed))
    return [node for node in (*pattern, text[position:]) if node]


def _arguments(text: str, start: int) -> tuple[list[str], int]:
    """The texts between the parenthesis at `start` and its partner, and the position after that."""
    found, depth, begin = [], 0, start + 1
    for mark in _PUNCTUATION.finditer(text, start):
        depth += {"(": 1, ")": -1}.get(mark[0], 0)
        if depth == 0 or (depth == 1 and mark[0] == ";"):
            found.append(text[begin : mark.start()])
            begin = mark.end()
        if depth == 0:
            return found, mark.end()
    raise ValueError(f"unclosed parenthesis in {text!r}")


def read_macros(text: str) -> dict[str, str]:
    return dict(_DEFINITION.findall(text))


def without_definitions(text: str) -> str:
    """A file's text without its comment lines and macros."""
    return re.sub(r"^(#|define ).*\n", "", text, flags=re.MULTILINE)
