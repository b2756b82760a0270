"""The clauses that hold a block, and which of them a statement has."""

from __future__ import annotations

import ast
from typing import Any

from branchline.languages.base import Clause

_RULES = {
    "module": "block",
    "def": "function_def",
    "async def": "async_function_def",
    "class": "class_def",
    "if": "if_stmt",
    "elif": "elif_clause",
    "else": "else_clause",
    "for": "for_stmt",
    "async for": "async_for_stmt",
    "while": "while_stmt",
    "loop else": "loop_else_clause",
    "with": "with_stmt",
    "async with": "async_with_stmt",
    "try": "try_stmt",
    "except": "except_clause",
    "except*": "except_star_clause",
    "try else": "try_else_clause",
    "finally": "finally_clause",
    "case": "case_clause",
}
SCOPES = frozenset({"module", "def", "async def", "class"})
FUNCTIONS = frozenset({"def", "async def"})
LOOPS = frozenset({"for", "async for", "while"})


def _within(clause: str) -> frozenset[str]:
    if clause in ("async for", "async with"):
        return frozenset(_RULES) - {"module", "def", "class"}
    return frozenset(() if clause == "module" else _RULES)


CLAUSES = {name: Clause(rule, _within(name), name == "module") for name, rule in _RULES.items()}

_FIRST = {
    ast.If: "if",
    ast.FunctionDef: "def",
    ast.AsyncFunctionDef: "async def",
    ast.ClassDef: "class",
    ast.For: "for",
    ast.AsyncFor: "async for",
    ast.While: "while",
    ast.With: "with",
    ast.AsyncWith: "async with",
    ast.Try: "try",
    ast.TryStar: "try",
}
COMPOUND = frozenset({*_FIRST, ast.Match})


def else_of(first: str) -> str:
    """The clause that `else` opens in a statement whose first clause is `first`."""
    return "loop else" if first in LOOPS else "try else" if first == "try" else "else"


def elifs(node: ast.If) -> tuple[list[ast.If], list[ast.stmt]]:
    """The `elif` clauses and the last `else` block. Only its column tells `elif` from `else: if`."""
    found = []
    while node.orelse and type(inner := node.orelse[0]) is ast.If and inner.col_offset == node.col_offset:
        found.append(node := inner)
    return found, node.orelse


def bodies(node: Any) -> list[tuple[str, list[ast.stmt]]]:
    """The blocks of a compound statement in order, each with its clause."""
    if type(node) is ast.Match:
        return [("case", case.body) for case in node.cases]
    first = _FIRST[type(node)]
    found = [(first, node.body)]
    otherwise = getattr(node, "orelse", None)
    if first == "try":
        handler = "except" if type(node) is ast.Try else "except*"
        found += [(handler, clause.body) for clause in node.handlers]
    elif otherwise and first == "if":
        tests, otherwise = elifs(node)
        found += [("elif", test.body) for test in tests]
    if otherwise:
        found.append((else_of(first), otherwise))
    if first == "try" and node.finalbody:
        found.append(("finally", node.finalbody))
    return found
