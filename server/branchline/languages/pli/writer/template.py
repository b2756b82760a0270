"""The notation of the phrase files: PL/I text with holes in braces.

{count}  {count2}  {count#}   a variable of that kind, or a phrase of that name. The same spelling stands
                              for the same text throughout a template, and # is the turn of a repetition.
{?count}                      a variable that keeps its initial value, so that a test of it is decided
{=count}  {&count}            a variable that is overwritten; one that is updated
{+file}  {-file}              a variable that this statement itself sets up; one that it tears down
{@label}                      a new name for that role, which the template declares itself
{record.@amount}              what a hole stood for when that variable was declared
{2-9}  {~ a ~ b}              a number in that range; one of the alternatives
{name: a \\ b}  {1}            a phrase or directive with arguments; an argument
{$ child=a \\ b}  {$}          the planned path, with the text of each child that the grammar leaves open

These directives look at the planned path:

    {with: SYMBOL \\ a \\ b}        a if the path holds the symbol, else b
    {many: SYMBOL \\ n}             how often it does, plus n
    {each: SYMBOL \\ a}             a for each turn; `list` puts commas between, and `others` omits the last
    {nth: a \\ b}  {turn: n}        the argument for this turn, in rotation; the turn plus n
    {ends: a \\ b \\ c}              a at the first turn of an `each`, c at the last, and b between
    {preceded: SYMBOL \\ a \\ b}    a if that symbol comes before this child, else b

The others are the places in `composer.PLACES`, and:

    {setup: a}  {cleanup: a}      in a variable: what goes before and after a passage that uses it
    {single:}                     in a variable: it serves one passage, as a second OPEN would erase its file
    {given: x \\ a \\ b}            a if x is not empty, else b
    {needs: a}  {named: a}        only declare what a needs; claim a as a name
    {caption: a}  {braces: a}     a in words, for output; a in braces
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple


class Hole(NamedTuple):
    mode: str
    name: str
    tag: str
    field: str


class Between(NamedTuple):
    low: int
    high: int


class Either(NamedTuple):
    options: tuple[Template, ...]


class Call(NamedTuple):
    name: str
    arguments: tuple[Template, ...]


class Derivation(NamedTuple):
    fills: dict[str, list[Template]]
    """For each child symbol, its text at each turn. The last repeats; `symbol!` is for the final turn."""


Template = tuple[str | Hole | Between | Either | Call | Derivation, ...]

_HOLE = re.compile(r"([?=&+@-]?)([a-z_]*)(\d*|#)(?:\.(\S+))?")
_FILL = re.compile(r"(\w+!?)=(.*)")


def parse(text: str) -> Template:
    parts: list[str | Hole | Between | Either | Call | Derivation] = []
    start = 0
    for index, depth in _braces(text, "{}"):
        if text[index] == "{" and depth == 0:
            parts.append(text[start:index])
            start = index + 1
        elif text[index] == "}" and depth == 1:
            parts.append(_hole(text[start:index]))
            start = index + 1
    return tuple(part for part in (*parts, text[start:]) if part != "")


def literal_text(template: Template) -> Iterator[str]:
    """The text that every expansion holds."""
    for part in template:
        if isinstance(part, str):
            yield part
        elif isinstance(part, Call):
            for argument in part.arguments:
                yield from literal_text(argument)


def _hole(text: str) -> Hole | Between | Either | Call | Derivation:
    if text.startswith("~"):
        return Either(tuple(map(parse, _split(text[1:], "~"))))
    if text.startswith("$"):
        return Derivation(_fills(text[1:].strip()))
    if found := re.fullmatch(r"(\d+)-(\d+)", text):
        return Between(int(found[1]), int(found[2]))
    if found := re.fullmatch(r"([a-z_]+):(.*)", text):
        return Call(found[1], tuple(map(parse, _split(found[2], "\\"))))
    if found := _HOLE.fullmatch(text):
        return Hole(*found.groups(""))
    raise ValueError(f"{{{text}}} is no hole")


def _fills(text: str) -> dict[str, list[Template]]:
    fills: dict[str, list[Template]] = {}
    turns: list[Template] = []
    for piece in _split(text, "\\") if text else ():
        if named := _FILL.fullmatch(piece):
            turns = fills[named[1]] = []
        turns.append(parse(named[2] if named else piece))
    return fills


def _split(text: str, separator: str) -> list[str]:
    cuts = [index for index, depth in _braces(text, separator) if depth == 0]
    return [text[start + 1 : end].strip() for start, end in zip([-1, *cuts], [*cuts, len(text)])]


def _braces(text: str, wanted: str) -> Iterator[tuple[int, int]]:
    """The place of each wanted sign, and how many braces are open before it."""
    depth = 0
    for sign in re.finditer(r"[{}~\\]", text):
        if sign[0] in wanted:
            yield sign.start(), depth
        depth += (sign[0] == "{") - (sign[0] == "}")
