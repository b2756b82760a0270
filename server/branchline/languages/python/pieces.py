"""A piece is a statement that is parsed and counted on its own, wherever it stands."""

from __future__ import annotations

import ast
from collections import Counter

from branchline.grammar.graph import Context
from branchline.languages.base import Key, Summary
from branchline.languages.python.counting import count
from branchline.languages.python.parsing import Fault, explain, parse
from branchline.settings import MAX_DEPTH


class Piece:
    """`source` keeps its indentation. A block that starts on a row in `hollow` only stands in for one."""

    def __init__(self, source: str, hollow: tuple[int, ...]) -> None:
        self.source = source
        self.shift = int(source.lstrip("\f")[:1] in " \t")
        """How many rows stand before it when it is parsed: indented text needs a header."""
        self.hollow = frozenset(row + 1 + self.shift for row in hollow)
        self.fault: Fault | None = None
        self.summary: Summary = Counter()
        self.kinds: tuple[str, ...] = ()
        """More than one where semicolons join statements."""
        self._inner: list[Key] = []
        self._placed: dict[Context, list[Key]] = {}
        tree = self.statements()
        if isinstance(tree, Fault):
            fault = tree._replace(line=min(max(tree.line - self.shift, 0), source.count("\n")))
            self.fault = fault._replace(message=explain(fault, source))
        else:
            self.summary, (outer, *self._inner) = count(tree, (), self.hollow)
            self.kinds = outer[2]

    def statements(self) -> list[ast.stmt] | Fault:
        tree = parse("if 1:\n" * self.shift + self.source + "\n")
        if isinstance(tree, Fault):
            return tree
        first = tree.body[0] if self.shift and tree.body else tree
        return first.body if isinstance(first, ast.If | ast.Module) else []

    def blocks(self, context: Context) -> list[Key]:
        """The keys of the blocks inside it, when it stands in `context`."""
        keys = self._placed.get(context)
        if keys is None:
            keys = [((context + inside)[-MAX_DEPTH:], rule, kinds) for inside, rule, kinds in self._inner]
            self._placed[context] = keys
        return keys
