"""Reads the named idioms. An entry is its names, a description, and one or more bodies, the usual one first:

    initials get_initials: The first letter of each word of a name, in capitals.
        ''.join(word[0] for word in $person.split()).upper()
        ''.join(word[0] + '.' for word in $person.split()).upper()

Each line is a body, unless the entry has a `return`. Then a line `--` separates the bodies. Each hole becomes
a parameter or a constant, and `$each(x)` is an inner function. A `+` before the names marks a small step that
often comes before or after another idiom, such as stripping. `++` marks one that is usually needed where it
applies, such as reading a date.
"""

import ast
import math
import re
from collections.abc import Callable, Iterator, Mapping, Set
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.resources import files
from textwrap import dedent, indent
from typing import Any

from branchline.idioms.kinds import SECONDARY
from branchline.idioms.notation import (
    IdiomHole,
    Pattern,
    TemplateChoice,
    parse,
    read_macros,
    without_definitions,
)
from branchline.pyast.imports import implied, imports_for

EACH = "hole_each"
_MODULES = "base64 colorsys csv difflib fnmatch hashlib html io ipaddress keyword os shlex"
_ENTRY = re.compile(r"^(\+*)([\w ]+): (.*)\n((?:    .*\n)+)", re.MULTILINE)
_MOST_VARIANTS = 48


@cache
def homes() -> Mapping[str, str]:
    """The full name of everything that an idiom may use without importing it."""
    return {**implied("urllib.parse", "zoneinfo", "pathlib"), **{name: name for name in _MODULES.split()}}


@cache
def _namespace() -> dict[str, Any]:
    names: dict[str, Any] = {}
    exec("\n".join(imports_for(homes(), homes())), names)
    return names


def kind_name(hole: str) -> str:
    """`sep` for `hole_sep2`."""
    return hole.removeprefix("hole_").rstrip("0123456789")


@dataclass(eq=False)
class IdiomVariant:
    """An idiom with every choice made."""

    name: str
    code: str
    """The statements of a function body, in which each hole is a variable such as `hole_sep2`."""
    bits: float
    """What it takes to say that this variant is meant."""
    outside_names: Set[str] = frozenset()
    """Names that the user's file defines, and that therefore imply no import."""

    @cached_property
    def holes(self) -> tuple[str, ...]:
        return tuple(sorted(set(re.findall(r"\bhole_[a-z]+\d?", self.code))))

    @cached_property
    def function(self) -> Callable[..., Any]:
        """Takes a value for each of `holes`."""
        scope: dict[str, Callable[..., Any]] = {}
        exec(f"def idiom({', '.join(self.holes)}):\n{indent(self.code, ' ')}", _namespace(), scope)
        return scope["idiom"]


@dataclass(eq=False)
class Idiom:
    names: tuple[str, ...]
    description: str
    text: str
    step_rank: int = 0
    """1 for a small step, 2 for one that is needed whenever it applies, and 0 for any other idiom."""
    macros: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def _bodies(self) -> TemplateChoice:
        text = dedent(self.text).strip()
        bodies = text.split("\n--\n") if "return " in text else [f"return {x}" for x in text.splitlines()]
        return TemplateChoice("", [parse(body, self.macros) for body in bodies])

    @cached_property
    def variants(self) -> list[IdiomVariant]:
        """Likeliest first."""
        expanded = sorted(_expand([self._bodies], {}), key=lambda each: each[0])
        return [IdiomVariant(self.names[0], code, bits) for bits, code, _ in expanded[:_MOST_VARIANTS]]

    @cached_property
    def subjects(self) -> frozenset[str]:
        """The kinds of hole that hold what the idiom works on. A parameter must fill one of them."""
        kinds = frozenset(re.findall(r"\$([a-z]+)", self.text)).difference(self.macros)
        return kinds - SECONDARY or kinds

    @cached_property
    def usual_values(self) -> dict[str, list[Any]]:
        """For each hole that names some, the constants that it most often holds."""
        return {
            f"hole_{hole.name}{hole.link}": [ast.literal_eval(str(each[0])) for each in hole.arguments]
            for hole in _holes([self._bodies])
            if hole.arguments and hole.name != "each"
        }


def _holes(pattern: Pattern) -> Iterator[IdiomHole]:
    for node in pattern:
        if isinstance(node, IdiomHole):
            yield node
        elif isinstance(node, TemplateChoice):
            yield from (hole for option in node.options for hole in _holes(option))


def _expand(pattern: Pattern, links: dict[str, int]) -> list[tuple[float, str, dict[str, int]]]:
    """Each way to make the choices: its bits, its code, and the options that linked choices took."""
    ways = [(0.0, "", links)]
    for node in pattern:
        if isinstance(node, TemplateChoice):
            ways = [
                (
                    bits + more + (1.5 + math.log2(place) if place and node.link not in made else 0),
                    code + text,
                    after,
                )
                for bits, code, made in ways
                for place, option in enumerate(node.options)
                if made.get(node.link, place) == place
                for more, text, after in _expand(option, made | {node.link: place} if node.link else made)
            ]
            continue
        if isinstance(node, IdiomHole):
            applied = f"({_expand(node.arguments[0], {})[0][1]})" if node.name == "each" else ""
            node = f"hole_{node.name}{node.link}{applied}"
        ways = [(bits, code + node, made) for bits, code, made in ways]
    return ways


def texts_in(folder: str) -> list[str]:
    paths = sorted((files("branchline.idioms") / folder).iterdir(), key=lambda path: path.name)
    return [path.read_text("utf-8") for path in paths]


@cache
def idioms() -> tuple[Idiom, ...]:
    text = "\n".join(texts_in("named"))
    macros = read_macros(text)
    return tuple(
        Idiom(tuple(names.split()), description, body, len(plus), macros)
        for plus, names, description, body in _ENTRY.findall(without_definitions(text))
    )
