"""The files in `templates/`: the set-ups that some constructs need, and the patterns for names.

A file is made of sections. An indented line continues the one before it, and # starts a comment line.

    [name ROLE]        lines of patterns for names; a later line is used when the earlier ones are spent
    [resource KIND]    the declaration of a file, a based variable or the like, one alternative a line
    [phrase NAME]      one alternative a line
    [inline RULE ...]  `GUARD => TEMPLATE`: the text of a rule wherever it is derived
    [setup RULE ...]   `GUARD => TEMPLATE`: whole statements around a planned path of that rule

The first guard that holds wins. A guard lists what the children must hold: `A` that symbol, `A/B` one of
them, `A*` any that starts so, `A:3` at least three, `-A` none. Any other rule is simply derived.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import translate
from functools import cache, cached_property
from pathlib import Path

from branchline.languages.pli.data_files import read_data
from branchline.languages.pli.writing.template import Template, parse


class GuardedTemplate:
    """Most are never needed in a short run, so each is parsed on first use."""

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


class TemplatesByRule(dict[str, list[GuardedTemplate]]):
    def find(self, rule: str, symbols: Sequence[str]) -> Template | None:
        return next((row.template for row in self.get(rule, ()) if row.suits(symbols)), None)


@dataclass
class TemplateLibrary:
    names: dict[str, list[list[str]]] = field(default_factory=dict)
    resources: dict[str, tuple[Template, ...]] = field(default_factory=dict)
    phrases: dict[str, tuple[Template, ...]] = field(default_factory=dict)
    inline: TemplatesByRule = field(default_factory=TemplatesByRule)
    setups: TemplatesByRule = field(default_factory=TemplatesByRule)

    def add(self, heading: str, lines: list[str]) -> None:
        match heading.split():
            case "name", role:
                self.names[role] = [line.split() for line in lines]
            case "resource", kind:
                self.resources[kind] = tuple(map(parse, lines))
            case "phrase", name:
                self.phrases[name] = tuple(map(parse, lines))
            case "inline" | "setup" as section, *rules:
                rows = list(map(GuardedTemplate, lines))
                (self.inline if section == "inline" else self.setups).update(dict.fromkeys(rules, rows))
            case _:
                raise ValueError(f"[{heading}] is no section")


@cache
def library() -> TemplateLibrary:
    found = TemplateLibrary()
    for file in Path(__file__).with_name("templates").iterdir():
        _, *sections = re.split(r"(?m)^\[(.*)\]", read_data(__file__, f"templates/{file.name}"))
        for heading, body in zip(sections[::2], sections[1::2]):
            found.add(heading, [line.strip() for line in body.split("\n") if line.strip()])
    return found
