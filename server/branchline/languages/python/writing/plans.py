"""Where a planned path goes: the clauses that it needs around it, and the routes that can be written."""

from __future__ import annotations

import re
from collections.abc import Iterator
from random import Random

from branchline.grammar.graph import Context, Path
from branchline.languages.derivation import DerivationTree, Engine
from branchline.languages.python.semantics.feasibility import can_stand, is_possible

_SURROUNDINGS: tuple[Context, ...] = tuple(
    (*outer, *inner)
    for outer in (("def",), ("async def",), ("def", "def"), ("def", "async def"))
    for inner in ((), ("for",))
)
_AROUND: dict[str, Context] = {
    "nonlocal_stmt": ("def", "def"),
    "break_stmt": ("def", "for", "if"),
    "continue_stmt": ("def", "for", "if"),
}
_TEMPLATED = frozenset(
    str.split(
        "function_def async_function_def class_def type_alias raise_stmt with_item async_for_stmt try_stmt "
        "try_star_stmt del_stmt format_spec t_string literal_pattern class_pattern key_pattern while_stmt"
    )
)
"""Rules whose expressions come from templates. A route does not pass through such an expression."""
EFFECTS = ("call", "await_expression", "yield_expression", "yield_from_expression")
_ONLY_INSIDE = {
    "starred_target": ("tuple_target",),
    "starred_expression": ("list_display",),
    "star_pattern": ("sequence_pattern",),
}
_IN_HEADERS, _IN_CALLS = ("default", "base", "decorator"), ("keyword argument", "star", "double star")
_WITH_METHODS = ("constant", "binary_operation", "f_string", "list_display", "dict_display")


def is_in_function(path: Path) -> bool:
    """Whether the path lies inside one function, which could as well be a method."""
    clauses = (*_needed_around(path), *(path.context if path.rule == "block" else ()))
    return clauses[:1] in (("def",), ("async def",))


def _needed_around(path: Path) -> Context:
    """The clauses that make a path valid. Almost everything goes into a function."""
    rule, outermost = path.rule, "".join(path.context[:1])
    if outermost == "module" or ("STAR" in path.symbols and rule == "from_import"):
        return ()
    if rule == "block":
        for outer in ((),) * (outermost in ("def", "class", "async def")) + _SURROUNDINGS:
            whole = ("module", *outer, *path.context)
            if is_possible(whole) and all(can_stand(kind, whole) for kind in path.symbols):
                return outer
    if rule.endswith(("_def", "parameter", "parameters", "decorator")) or outermost in _IN_HEADERS:
        return ()
    if re.search("async|ASYNC|await", " ".join((rule, *path.context, *path.symbols))):
        return ("async def",)
    if rule == "raise_stmt" or path.symbols == ("RETURN",):
        return ("def", "except" if rule == "raise_stmt" and len(path.symbols) != 2 else "if")
    return _AROUND.get(rule, ("def",))


def _is_promising(tree: DerivationTree) -> bool:
    """False if the first expression before the goal is a template's, a type, or a value that is lost."""
    rules = [step.rule for step in tree.route]
    own = tree.route[len(rules) - rules[::-1].index("block") : -1]
    at = next((at for at, step in enumerate(own) if step.rule == "expression"), None)
    if at is None:
        return True
    if own[0].rule == "expression_stmt":
        return own[at].children[0] in EFFECTS
    is_type = own[0].rule == "annotated_assignment" and own[0].onward == 2
    return not is_type and _TEMPLATED.isdisjoint(step.rule for step in own[:at])


def planned_trees(engine: Engine, path: Path, rng: Random, outer: Context = ()) -> Iterator[DerivationTree]:
    is_receiver = path.context == ("attribute",) and path.symbols[0] in _WITH_METHODS
    is_argument = path.rule.endswith("argument") or "".join(path.context) in _IN_CALLS
    through = ("call",) if is_receiver or is_argument else _ONLY_INSIDE.get(path.rule, ())
    clauses = (*outer, *_needed_around(path))
    within = tuple(each for each in clauses if engine.choices.permits(engine.language.clauses[each].rule))
    return filter(_is_promising, engine.trees(path, rng, through=through, within=within))
