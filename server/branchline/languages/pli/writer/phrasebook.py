"""The files in `phrases/`: what the writer knows of PL/I beyond its syntax.

A file is made of sections. An indented line continues the one before it, and # starts a comment line.

    [name ROLE]          lines of patterns for names; a later line is used when the earlier ones are spent
    [variable KIND]      its declaration, one alternative a line; `[variable KIND printed]` if it is a result
    [phrase NAME]        one alternative a line
    [rule RULE ...]      `GUARD => TEMPLATE`: code around a path; the first guard that holds wins

A guard lists what the path must hold: `A` that symbol, `A/B` one of them, `A*` any that starts so, `A:3` at
least three, `-A` none.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import translate
from functools import cache, cached_property
from importlib.resources import files

from branchline.languages.pli.writer.template import Template, parse


class Row:
    """Most rows are never needed in a short run, so each is parsed on first use."""

    def __init__(self, line: str) -> None:
        self._guard, _, self._text = line.partition("=>")

    @cached_property
    def template(self) -> Template:
        return parse(self._text.strip())

    @cached_property
    def _terms(self) -> list[tuple[re.Pattern[str], int]]:
        terms = []
        for term in self._guard.split():
            names, _, least = term.lstrip("-").partition(":")
            pattern = re.compile("|".join(map(translate, names.split("/"))))
            terms.append((pattern, 0 if term.startswith("-") else int(least or 1)))
        return terms

    def suits(self, symbols: Sequence[str]) -> bool:
        counts = ((len(list(filter(pattern.match, symbols))), least) for pattern, least in self._terms)
        return all(count >= least if least else not count for count, least in counts)


@dataclass
class Phrasebook:
    names: dict[str, list[list[str]]] = field(default_factory=dict)
    variables: dict[str, tuple[Template, ...]] = field(default_factory=dict)
    printed: set[str] = field(default_factory=set)
    phrases: dict[str, tuple[Template, ...]] = field(default_factory=dict)
    rules: dict[str, list[Row]] = field(default_factory=dict)

    def row(self, rule: str, symbols: Sequence[str]) -> Row | None:
        return next((row for row in self.rules.get(rule, ()) if row.suits(symbols)), None)

    def add(self, heading: str, lines: list[str]) -> None:
        match heading.split():
            case "name", role:
                self.names[role] = [line.split() for line in lines]
            case "variable", kind, *printed:
                self.variables[kind] = tuple(map(parse, lines))
                self.printed.update([kind] if printed else [])
            case "phrase", name:
                self.phrases[name] = tuple(map(parse, lines))
            case "rule", *rules:
                self.rules |= {rule: list(map(Row, lines)) for rule in rules}
            case _:
                raise ValueError(f"[{heading}] is no section")


@cache
def phrasebook() -> Phrasebook:
    book = Phrasebook()
    for file in (files(__package__) / "phrases").iterdir():
        text = re.sub(r"\n +", " ", re.sub(r"(?m)^#.*", "", file.read_text(encoding="utf-8")))
        _, *sections = re.split(r"(?m)^\[(.*)\]", text)
        for heading, body in zip(sections[::2], sections[1::2]):
            book.add(heading, [line.strip() for line in body.split("\n") if line.strip()])
    return book
