"""One program in the making: its subject, its names, and the path that it still has to take."""

from __future__ import annotations

import builtins
import keyword
from collections.abc import Container
from itertools import count
from random import Random

from branchline.languages.python.writer.odds import Odds
from branchline.languages.python.writer.scope import Block, Stuck
from branchline.languages.subjects import SUBJECTS

Shape = tuple[str, ...]
"""The children of a rule along one path, as the grammar spells them."""

_RESERVED = frozenset({*keyword.kwlist, *keyword.softkwlist, *dir(builtins), "type", "self", "cls"})
_QUALIFIERS = ("base", "next", "extra", "spare", "usual", "latest", "planned", "other")


class Script:
    def __init__(self, rng: Random, odds: Odds, clause: str = "module", foreign: Container[str] = ()) -> None:
        """`foreign` holds the names of the text around it, if it goes into a user's file."""
        self.rng, self.odds, self.foreign = rng, odds, foreign
        self.subject = rng.choice(SUBJECTS)
        self.record = rng.choice(self.subject.records)
        self.variables: set[str] = set()
        self.definitions: set[str] = set()
        self.items: set[str] = set()
        """The names of this episode's loop variables, which the next loop may take again."""
        self.wanted: dict[str, Shape] = {}
        self.top = Block(self, None, clause)
        self.body = self.top
        """Where the work is done: the top level, or `main`."""
        self.annotates = self.chance(odds.share("function_def", "->", "def", 0.3))
        self.documents = self.chance(0.3)
        self.is_guest = False
        """Whether it goes into a user's file. Then it must neither start an event loop nor rely on one."""
        self.snippet: list[str] = []

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def shape(self, rule: str) -> Shape | None:
        """The planned path of a rule. Whoever gets it must take it."""
        return self.wanted.pop(rule, None)

    def is_free(self, name: str) -> bool:
        return not (
            name in self.variables or name in self.definitions or name in _RESERVED or name in self.foreign
        )

    def word(self, role: str) -> str:
        """A word of the subject, if possible one that names nothing yet."""
        words: tuple[str, ...] = getattr(self.subject, role)
        word = self.rng.choice(words)
        return word if self.is_free(word) else self.rng.choice([*filter(self.is_free, words)] or words)

    def name(self, *choices: str, lasting: bool = False) -> str:
        """The first of `choices` that is free, or a variation of it. A variable's name is soon free again."""
        found = next(filter(self.is_free, choices), None)
        if found is None:
            first = choices[0]
            varied = [f"{prefix}_{first}" for prefix in (self.record, *_QUALIFIERS)]
            if first[0].isupper():
                varied = [prefix.title() + first for prefix in _QUALIFIERS]
            found = next(filter(self.is_free, varied), None)
            found = found or next(filter(self.is_free, (f"{first}_{number}" for number in count(2))))
        (self.definitions if lasting else self.variables).add(found)
        return found

    def function_name(self) -> str:
        verbs = self.rng.sample(self.subject.verbs, 3)
        plural = self.rng.choice(("", "s"))
        return self.name(*(f"{verb}_{self.record}{plural}" for verb in verbs), lasting=True)

    def class_name(self, *suffixes: str) -> str:
        records = (self.record, *self.subject.records)
        return self.name(*(r.title() + suffix for r in records for suffix in suffixes or ("",)), lasting=True)

    def library(self, at: Block, dotted: str) -> str:
        """How to write `module.member` at `at`. A member is imported by name if that is the custom."""
        module, _, member = dotted.rpartition(".")
        by_name = module in ("contextlib", "dataclasses", "enum", "types", "datetime", "typing")
        by_name |= not self.odds.allows("attribute")
        by_name = self.odds.allows("from_import") if by_name else not self.odds.allows("import_stmt")
        key = (module, member if by_name else "")
        imports = preamble(at).imports
        if key not in imports:
            plain = key[1] or module
            imports[key] = self.name(plain, f"_{plain}", lasting=True)
        return imports[key] if by_name else f"{imports[key]}.{member}"


def preamble(at: Block) -> Block:
    """The block at whose start imports and helpers go."""
    found = None
    for block in at.chain():
        if not block.exact and (block.scope.clause != "class" or block.outside_class().is_bare):
            found = block
    if found is None:
        raise Stuck
    return found
