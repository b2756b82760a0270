"""Counting the keys of a parsed text: its nodes, its blocks and its facts."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from typing import Any

from branchline.grammar.graph import Context
from branchline.languages.base import Key, Summary
from branchline.languages.python.syntax import facts
from branchline.languages.python.syntax.node_kinds import STATEMENTS
from branchline.languages.python.syntax.spelling import SPELLERS, SPELLINGS, layout_of
from branchline.languages.python.syntax.walking import Visit, bodies_in, walk

FACTS = facts.MEANINGS | SPELLINGS
FACT_KEYS: dict[str, Key] = {
    choice: ((), name, (choice,)) for name, fact in FACTS.items() for choice in fact.choices
}
PROGRAM = "#program"
_DEFINITIONS = frozenset({*facts.FUNCTIONS, ast.ClassDef})


class Counts:
    """What `statements` hold, when they stand in `context`. They were parsed from `source`."""

    def __init__(
        self, statements: list[ast.stmt], source: str, context: Context, stubs: Container[int] = ()
    ) -> None:
        rows = source.encode().split(b"\n")
        self.bodies = bodies_in(statements, context, stubs)
        self.sequences: list[Key] = []
        """The keys of the blocks. The first is that of `statements` themselves."""
        self.local_facts: list[tuple[str, Any]] = []
        """The choices that single statements make, each with its node."""
        self._visits: list[Visit] = []
        local = self.local_facts
        for body in self.bodies:
            for inside, block in body.blocks:
                self.sequences.append((inside, "block", tuple([STATEMENTS[type(node)] for node in block])))
            body.nodes, visits = walk(body.statements)
            self._visits += visits
            local += [(layout_of(node, rows), node) for node in body.statements]
            local += [
                (choice, node)
                for position, node in body.nodes
                if type(node) in SPELLERS and not position.in_field
                for choice in SPELLERS[type(node)](node, rows)
            ]
            for node in body.statements:
                if type(node) in _DEFINITIONS:
                    local += [(choice, node) for choice in facts.of_definition(node)]
        self.function_facts = facts.of_functions(self.bodies)
        """The choices that only a whole function shows."""

    def summary(self) -> Summary:
        """The keys of the nodes and of the local facts."""
        summary = fact_summary(self.local_facts)
        known = summary.get
        for visit, times in Counter(self._visits).items():
            for key in visit.keys:
                summary[key] = known(key, 0) + times
        return summary

    def statement_keys(self) -> Iterable[frozenset[Key]]:
        choices: dict[int, list[Key]] = {}
        for choice, node in self.local_facts + self.function_facts:
            choices.setdefault(id(node), []).append(FACT_KEYS[choice])
        for body in self.bodies:
            for statement in body.statements:
                nodes, visits = walk([statement])
                keys = [key for visit in visits for key in visit.keys]
                yield frozenset(keys + [key for _, node in nodes for key in choices.get(id(node), ())])


def fact_summary(found: Sequence[tuple[str, Any]]) -> Summary:
    choices = Counter([choice for choice, _ in found])
    return Counter({FACT_KEYS[choice]: times for choice, times in choices.items()})


def program_key(kinds: Sequence[str], text: str) -> Key:
    """A file's kind, by its top-level statements, and its length to one significant digit."""
    lines = text.count("\n") + (not text.endswith("\n"))
    has_functions = "function_def" in kinds or "async_function_def" in kinds
    kind = "classes" if "class_def" in kinds else "functions" if has_functions else "script"
    return (), PROGRAM, (kind, str(round(lines, 1 - len(str(lines)))))
