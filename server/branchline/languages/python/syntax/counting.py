"""Counting a tree. Nodes go through in batches of one rule, and nothing recurses."""

from __future__ import annotations

import ast
from collections import Counter, defaultdict
from collections.abc import Container, Iterator

from branchline.grammar.graph import Context
from branchline.languages.base import Key, Summary
from branchline.languages.python.syntax.clauses import COMPOUND, bodies
from branchline.languages.python.syntax.node_kinds import STATEMENTS
from branchline.languages.python.syntax.productions import RULES, Queues
from branchline.languages.python.syntax.terminals import symbols
from branchline.settings import MAX_DEPTH


def blocks(
    statements: list[ast.stmt], context: Context, stubs: Container[int] = ()
) -> Iterator[tuple[Context, list[ast.stmt]]]:
    """`statements` and every block inside them, but for those that start on a line in `stubs`."""
    pending = [(context, statements)]
    for context, block in pending:
        yield context, block
        for node in block:
            if type(node) in COMPOUND:
                for clause, body in bodies(node):
                    if body[0].lineno not in stubs:
                        pending.append(((*context, clause)[-MAX_DEPTH:], body))


def count(
    statements: list[ast.stmt], context: Context, stubs: Container[int] = ()
) -> tuple[Summary, list[Key]]:
    """The keys that have no context, and those of the blocks, the outermost first."""
    to: Queues = defaultdict(list)
    sequences: list[Key] = []
    for inside, block in blocks(statements, context, stubs):
        kinds = []
        for node in block:
            kinds.append(kind := STATEMENTS[type(node)])
            to[kind].append(node)
        sequences.append((inside, "block", tuple(kinds)))
    spellings: defaultdict[str, list[str]] = defaultdict(list)
    while to:
        batch, to = to, defaultdict(list)
        for rule, nodes in batch.items():
            production = RULES[rule]
            spellings[rule] += [production(node, to) for node in nodes]
    summary: Summary = Counter()
    for rule, spelled in spellings.items():
        for spelling, times in Counter(spelled).items() if len(spelled) > 1 else ((spelled[0], 1),):
            key = ((), rule, symbols(spelling))
            summary[key] = summary.get(key, 0) + times
    return summary, sequences
