"""The nodes that no sensible program visits, and the paths whose nodes cannot go together."""

from __future__ import annotations

import sys

from branchline.grammar.graph import Context, Node, Path
from branchline.languages.base import DEAD
from branchline.languages.python.syntax.clauses import FUNCTIONS, LOOPS, SCOPES

JUMPS = frozenset({"return_stmt", "raise_stmt", "break_stmt", "continue_stmt"})
CARRIERS = frozenset(
    {"expression_stmt", "if_stmt", "for_stmt", "while_stmt", "with_stmt", "try_stmt", "try_star_stmt"}
    | {"match_stmt", "class_def"}
)
"""The statements that can print. A program needs one of them at its top level."""

NEED_A_VARIABLE = frozenset({"augmented_assignment", "del_stmt"})
_BINDERS = CARRIERS - {"expression_stmt", "class_def"} | {"assignment", "annotated_assignment"}

_SINCE = {"type_alias": (3, 12), "type_parameters": (3, 12), "type_default": (3, 13), "t_string": (3, 14)}
INVALID = "invalid there"
ALONE = "cannot run alone"
NEWER = "newer than the running Python"


def is_too_new(symbol: str) -> bool:
    return sys.version_info < _SINCE.get(symbol, (3,))


def can_stand(statement: str, context: Context) -> bool:
    """Whether the statement is valid in `context`, given suitable clauses outside it."""
    scopes = [clause for clause in context if clause in SCOPES]
    match statement:
        case "return_stmt":
            return _first_of(context, SCOPES | {"except*"}) in (*FUNCTIONS, None)
        case "break_stmt" | "continue_stmt":
            return _first_of(context, SCOPES | LOOPS | {"except*"}) in (*LOOPS, None)
        case "async_for_stmt" | "async_with_stmt":
            return scopes[-1:] in ([], ["async def"])
        case "nonlocal_stmt":
            return "module" not in scopes or not FUNCTIONS.isdisjoint(scopes[:-1])
    return True


def is_possible(context: Context) -> bool:
    return all(
        can_stand("async_for_stmt", context[:index])
        for index, clause in enumerate(context)
        if clause in ("async for", "async with")
    )


def _first_of(context: Context, clauses: frozenset[str]) -> str | None:
    return next((clause for clause in reversed(context) if clause in clauses), None)


def excluded(context: Context, rule: str, node: Node) -> str | None:
    symbol = node.symbol
    if symbol is None:
        return None
    if is_too_new(symbol):
        return NEWER
    if symbol == "RELATIVE_NAME":
        return ALONE
    if rule != "block":
        return None
    if not (is_possible(context) and can_stand(symbol, context)):
        return INVALID
    if symbol in JUMPS and node.position < node.length:
        return DEAD
    if context == ("module",):
        is_whole = node.length == 1 and symbol not in CARRIERS
        if is_whole or (node.position == 1 and symbol in NEED_A_VARIABLE):
            return ALONE
    return None


def allows(path: Path) -> bool:
    if path.rule != "block":
        return True
    if not JUMPS.isdisjoint(path.symbols[:-1]):
        return False
    if path.context != ("module",):
        return True
    changes = (index for index, kind in enumerate(path.symbols) if kind in NEED_A_VARIABLE)
    is_bound = all(path.symbols[index - 1] in _BINDERS for index in changes)
    return is_bound and not CARRIERS.isdisjoint(path.symbols)
