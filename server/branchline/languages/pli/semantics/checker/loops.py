"""Loops that plainly cannot end. Whether a loop ends is undecidable, so any doubt lets it pass."""

from __future__ import annotations

from branchline.languages.pli.semantics.attributes import integer, names_in
from branchline.languages.pli.semantics.symbols import BlockScope
from branchline.languages.pli.syntax.tree import SyntaxNode

_WAYS_OUT = frozenset({"leave_stmt", "goto_stmt", "return_stmt", "stop_stmt", "exit_stmt", "signal_stmt"})
_UNSEEN_EFFECTS = frozenset({
    "call_stmt", "read_stmt", "get_stmt", "exec_stmt", "macro_stmt", "allocate_stmt", "free_stmt",
    "display_stmt", "write_stmt", "rewrite_stmt", "delete_stmt", "wait_stmt", "delay_stmt",
})  # fmt: skip
"""These can change a variable without naming it, or raise a condition whose ON-unit does."""
_SHARED = frozenset({"BASED", "DEFINED", "ABNORMAL", "UNION", "ENTRY"})
_STEADY = frozenset({"arithmetic_builtin", "array_builtin", "math_builtin", "string_builtin"})


def is_loop(node: SyntaxNode) -> bool:
    return node.symbol == "do_group" and len(node.children[0].children) > 2


def is_endless(group: SyntaxNode, block: BlockScope) -> bool:
    head = group.children[0]
    iteration = head.child("iteration")
    if iteration and not any(map(_is_unbounded, iteration.all("specification"))):
        return False
    nodes = list(group.walk())
    symbols = {node.symbol for node in nodes}
    if not _WAYS_OUT.isdisjoint(symbols) or not _UNSEEN_EFFECTS.isdisjoint(symbols):
        return False
    tests = [node for node in head.walk() if node.symbol in ("while_option", "until_option")]
    if len(tests) == 1 and tests[0].symbol == "until_option" and names_in(tests[0]):
        return False  # It ends after one pass if the test already holds.
    assigned = {name for node in nodes if node.symbol == "target" for name in names_in(node)}
    found = (symbol for name in names_in(group) for symbol in block.find((name,)))
    return not (
        any(assigned.intersection(names_in(test)) or _varies(test) for test in tests)
        or (
            tests and any(_SHARED & outer.attributes.keys() for symbol in found for outer in symbol.lineage())
        )
    )


def _is_unbounded(specification: SyntaxNode) -> bool:
    limits = specification.child("range")
    if limits is None:
        return specification.child("REPEAT") is not None
    steps = [after for before, after in zip(limits.children, limits.children[1:]) if before.symbol == "BY"]
    return not limits.child("TO") or any(integer(step) == 0 for step in steps)


def _varies(test: SyntaxNode) -> bool:
    return any(
        node.symbol == "RANDOM" or (node.symbol.endswith("_builtin") and node.symbol not in _STEADY)
        for node in test.walk()
    )
