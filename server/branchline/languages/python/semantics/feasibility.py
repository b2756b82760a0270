"""The nodes that no sensible program visits, and the paths whose nodes cannot go together."""

from __future__ import annotations

from branchline.grammar.graph import Context, Node, Path
from branchline.languages.base import DEAD
from branchline.languages.python.semantics.dialects import SINCE, is_newer
from branchline.languages.python.syntax.clauses import FUNCTIONS, LOOPS, SCOPES
from branchline.languages.python.syntax.nesting import BY_NAME, HOLDERS

JUMPS = frozenset({"return_stmt", "raise_stmt", "break_stmt", "continue_stmt"})
CARRIERS = frozenset(
    {"expression_stmt", "if_stmt", "for_stmt", "while_stmt", "with_stmt", "try_stmt", "try_star_stmt"}
    | {"match_stmt", "class_def"}
)
"""The statements that can print. A program needs one of them at its top level."""

NEED_A_VARIABLE = frozenset({"augmented_assignment", "del_stmt"})
_BINDERS = CARRIERS - {"expression_stmt", "class_def"} | {"assignment", "annotated_assignment"}

INVALID = "invalid there"
ALONE = "cannot run alone"
SENSELESS = "no sensible program has it there"

_NEEDS = {
    "await_expression": ("async_function_def",),
    "yield_expression": ("function_def",),
    "yield_from_expression": ("function_def",),
    "nonlocal_stmt": ("function_def",),
    "async_for_stmt": ("async_function_def",),
    "async_with_stmt": ("async_function_def",),
    "ASYNC": ("async_function_def",),
    "ASYNC_GENERATOR": ("async_function_def",),
    "LAMBDA_CLOSURE": ("lambda_expression",),
    "METHOD_CLOSURE": ("class_def",),
    "LOOP_CLOSURE": ("for_stmt",),
    "RECURSIVE_METHOD": ("class_def",),
}


def needs(context: Context, rule: str, node: Node) -> tuple[str, ...]:
    """Besides what every language needs. A holder needs its rule, if only one rule has its sites."""
    rules = {site.partition(".")[0] for site in BY_NAME[context[0]].sites} if rule in HOLDERS else set()
    return (*(rules if len(rules) == 1 else ()), *_NEEDS.get(node.symbol or "", ()))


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


def excluded(context: Context, rule: str, node: Node, dialect: str) -> str | None:
    symbol = node.symbol
    if symbol is None:
        return None
    is_union = symbol == "binary_operation" and context == ("annotation",)
    if is_newer("3.10" if is_union else SINCE.get(symbol, dialect), dialect):
        return f"newer than Python {dialect}"
    if rule in HOLDERS and context and symbol not in BY_NAME[context[0]].holds:
        return SENSELESS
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
