"""The notation of the templates: PL/I text with holes in braces.

{count}  {count2}  {count#}   a scalar or resource of that kind, or a phrase of that name. The same spelling
                              stands for the same text throughout a template; # is the turn of a repetition.
{=count}  {&count}            a scalar that is overwritten; one that is updated
{read: BIT(8) \\ a}            a scalar with these attributes, tagged `a`; also `set` and `update`
{+file}  {-file}              a resource that this statement itself sets up; one that it tears down
{record.@amount}              what a hole stood for when that resource was declared
{@label}                      a new name for that role, which the template declares itself
{test}  {act}                 a condition, and a simple statement, both drawn from the profile
{show: a}                     a statement that uses a, in the way that suits the kind of program
{2-9}  {~ a ~ b}              a number in that range; one of the alternatives
{name: a \\ b}  {1}            a phrase or directive with arguments; an argument
{$ child=a \\ b}  {$}          the rule itself, with the text of some children; the others are derived

These directives look at the rule's children:

    {with: SYMBOL \\ a \\ b}        a if it holds the symbol, else b
    {many: SYMBOL \\ n}             how often it does, plus n
    {each: SYMBOL \\ a}             a for each turn; `list` puts commas between, and `others` omits the last
    {nth: a \\ b}  {turn: n}        the argument for this turn, in rotation; the turn plus n

The others are the parts in `composer.PARTS`, the functions in `expansion.HOLES`, and:

    {setup: a}  {cleanup: a}      in a resource: what goes before and after a fragment that uses it
    {use: a}                      in a resource: a use, for a statement that only sets it up or tears it down
    {given: x \\ a \\ b}            a if x is not empty, else b
    {needs: a}                    nothing, but what a needs is declared
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple


class TemplateHole(NamedTuple):
    mode: str
    name: str
    tag: str
    field: str


class Between(NamedTuple):
    low: int
    high: int


class Either(NamedTuple):
    options: tuple[Template, ...]


class Directive(NamedTuple):
    name: str
    arguments: tuple[Template, ...]


class Spelling(NamedTuple):
    fills: dict[str, list[Template]]
    """For each child symbol, its text at each turn. The last repeats; `symbol!` is for the final turn."""


Part = TemplateHole | Between | Either | Directive | Spelling
Template = tuple[str | Part, ...]

_HOLE = re.compile(r"([=&+@-]?)([a-z_]*)(\d*|#)(?:\.(\S+))?")
_FILL = re.compile(r"(\w+!?)=(.*)")


def parse(text: str) -> Template:
    parts: list[str | Part] = []
    start = 0
    for index, depth in _braces(text, "{}"):
        if text[index] == "{" and depth == 0:
            parts.append(text[start:index])
            start = index + 1
        elif text[index] == "}" and depth == 1:
            parts.append(_hole(text[start:index]))
            start = index + 1
    return tuple(part for part in (*parts, text[start:]) if part != "")


def spells_the_tree(template: Template) -> bool:
    return any(isinstance(part, Spelling) for part in template)


def _hole(text: str) -> Part:
    if text.startswith("~"):
        return Either(tuple(map(parse, _split(text[1:], "~"))))
    if text.startswith("$"):
        return Spelling(_fills(text[1:].strip()))
    if found := re.fullmatch(r"(\d+)-(\d+)", text):
        return Between(int(found[1]), int(found[2]))
    if found := re.fullmatch(r"([a-z_]+):(.*)", text):
        return Directive(found[1], tuple(map(parse, _split(found[2], "\\"))))
    if found := _HOLE.fullmatch(text):
        return TemplateHole(*found.groups(""))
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
