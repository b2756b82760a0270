"""A chunk is a statement that is parsed and counted on its own, wherever it stands."""

from __future__ import annotations

import ast
from collections import Counter

from branchline.grammar.graph import Context
from branchline.languages.base import Key, Summary
from branchline.languages.python.syntax.counting import Counts, fact_summary
from branchline.languages.python.syntax.parser import ParseFailure, explain, parse
from branchline.settings import MAX_DEPTH


class Chunk:
    """`source` keeps its indentation. `stubs` are the rows where a stub stands for a block."""

    def __init__(self, source: str, stubs: tuple[int, ...]) -> None:
        self.source = source
        self.shift = int(source.lstrip("\f")[:1] in " \t")
        """How many rows stand before it when it is parsed: indented text needs a header."""
        self.stubs = frozenset(row + 1 + self.shift for row in stubs)
        self.failure: ParseFailure | None = None
        self.summary: Summary = Counter()
        self.function_facts: Summary = Counter()
        """They count only if the chunk holds whole functions, and is not inside one."""
        self.kinds: tuple[str, ...] = ()
        """More than one where semicolons join statements."""
        self._inner: list[Key] = []
        self._placed: dict[Context, list[Key]] = {}
        counts = self.counts(())
        if isinstance(counts, ParseFailure):
            failure = counts._replace(line=min(max(counts.line - self.shift, 0), source.count("\n")))
            self.failure = failure._replace(message=explain(failure, source))
        else:
            self.summary, (outer, *self._inner) = counts.summary(), counts.sequences
            self.function_facts, self.kinds = fact_summary(counts.function_facts), outer[2]

    def counts(self, context: Context) -> Counts | ParseFailure:
        """Parses the chunk again, since keeping its tree would take too much memory."""
        text = "if 1:\n" * self.shift + self.source + "\n"
        tree = parse(text)
        if isinstance(tree, ParseFailure):
            return tree
        first = tree.body[0] if self.shift and tree.body else tree
        return Counts(first.body if isinstance(first, ast.If | ast.Module) else [], text, context, self.stubs)

    def blocks(self, context: Context) -> list[Key]:
        """The keys of the blocks inside it, when it stands in `context`."""
        keys = self._placed.get(context)
        if keys is None:
            keys = [((context + inside)[-MAX_DEPTH:], rule, kinds) for inside, rule, kinds in self._inner]
            self._placed[context] = keys
        return keys
