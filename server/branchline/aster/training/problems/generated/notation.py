"""Reads the idiom files: Python with holes, in sections by what an idiom takes and gives.

[ints -> num] 6 1      a section for lists of ints. Its idioms share weight 6 as a step of a function,
                       and weight 1 as the inner function of another idiom.
3* sum($x)             an expression, three times as likely as its neighbours. A paragraph with
                       `return` in it is one idiom of several statements.
$x                     the subject: the value so far
$(a;b)  $1(a;b)        a choice; choices with the same digit fall alike
$sep  $sep1  $Sep      a constant that suits the subject (`constants.py`), sometimes made a parameter.
                       With a digit it is drawn once; with a capital it is pasted without quotes.
$test(x)  $num1(x)     an inner function, grown from other idioms and applied to `x`
define name = text     a macro, in which #1 and #2 stand for the arguments of `$name(a;b)`
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

# Placeholders are single letters that no constant holds, so plain replacement is safe.
SUBJECT = "ξ"
PARAMETERS = "βγ"
RECURSION = re.compile(r"\bf\(")


class Choice(NamedTuple):
    link: str
    options: list["Template"]


class Hole(NamedTuple):
    name: str
    link: str
    argument: "Template | None"


Template: TypeAlias = list[str | Choice | Hole]


@dataclass(frozen=True, eq=False)
class Idiom:
    text: str
    template: Template
    takes: str
    gives: str
    weight: float
    inner_weight: float
    guard: Template | None = None
    """A condition without which the idiom could be huge or slow."""

    @cached_property
    def recursive(self) -> bool:
        return bool(RECURSION.search(self.text))


_MARK = re.compile(r"\$(?=[A-Za-z(]|\d\()([A-Za-z]*)(\d?)")
_PUNCTUATION = re.compile(r"\\.|'[()]'|[();]")
_SECTION = re.compile(r"^\[(\w+) -> (\w+)\] ([\d.]+) ?([\d.]*)$", re.MULTILINE)
_DEFINITION = re.compile(r"^define (\w+) = (.*)$", re.MULTILINE)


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


def parse(text: str, macros: dict[str, str]) -> Template:
    text = re.sub(r"\$x\b", SUBJECT, text)
    template: Template = []
    position = 0
    while mark := _MARK.search(text, position):
        template.append(text[position : mark.start()])
        name, link = mark.groups()
        arguments: list[str] = []
        position = mark.end()
        if text.startswith("(", position) and "#1" in macros.get(name, "#1"):
            arguments, position = _arguments(text, position)
        if name in macros:
            body = macros[name]
            for number, argument in enumerate(arguments, 1):
                body = body.replace(f"#{number}", argument)
            template += parse(body, macros)
        elif name:
            template.append(Hole(name, link, parse(arguments[0], macros) if arguments else None))
        else:
            template.append(Choice(link, [parse(option, macros) for option in arguments]))
    return [node for node in (*template, text[position:]) if node]


def read_macros(text: str) -> dict[str, str]:
    return dict(_DEFINITION.findall(text))


def read_idioms(text: str, macros: dict[str, str]) -> Iterator[Idiom]:
    _, *fields = _SECTION.split(re.sub(r"^(#|define ).*\n", "", text, flags=re.MULTILINE))
    for takes, gives, weight, inner_weight, body in zip(*[iter(fields)] * 5):
        entries = []
        for paragraph in body.strip().split("\n\n"):
            for entry in [paragraph] if "return " in paragraph else paragraph.splitlines():
                share = re.match(r"([\d.]+)\* ", entry)
                entries.append((float(share[1]), entry[share.end() :]) if share else (1.0, entry))
        total = sum(share for share, _ in entries)
        for portion, entry in entries:
            # An inner function stands inside an expression, so it cannot have statements.
            inner = 0 if "\n" in entry else float(inner_weight or 0) * portion / total
            yield Idiom(entry, parse(entry, macros), takes, gives, float(weight) * portion / total, inner)
