"""Which nodes of the PL/I grammar a sensible program can visit, and which cannot go together."""

from __future__ import annotations

from branchline.grammar.graph import Context, Node, Path
from branchline.languages.base import DEAD, ELSEWHERE
from branchline.languages.pli.semantics.builtins import DECIMAL_FLOAT_FUNCTIONS

INVALID = "invalid in this place"
TOO_MANY = "more items than PL/I allows here"
POINTLESS = "invalid or pointless inside this construct"
NEEDS_AN_OPTION = "refused under the compiler's default options"
NEEDS_HANDLERS = "needs a handler for each of some twenty XML events"
TOO_FEW = "a required option is missing"

BLOCKS = frozenset({"procedure", "begin", "on"})
"""The clauses that have names of their own, and that LEAVE and ITERATE cannot cross."""
JUMPS = frozenset(
    {"goto_stmt", "leave_stmt", "iterate_stmt", "return_stmt", "stop_stmt", "exit_stmt", "resignal_stmt"}
)
DECLARATIVES = frozenset({
    "declare_stmt", "default_stmt", "define_stmt", "qualify_block", "format_stmt", "entry_stmt", "procedure",
    "macro_stmt",
})  # fmt: skip

_MOST = {
    # Each option can be given once, and some exclude each other.
    "read_stmt": 3,
    "write_stmt": 3,
    "rewrite_stmt": 3,
    "locate_stmt": 3,
    "get_stmt": 4,
    "put_stmt": 4,
    "opening": 7,
    "procedure_stmt": 7,
    "entry_stmt": 4,
    "options": 10,
    "environment": 11,
    "condition_prefix": 11,
    "ordinal_definition": 2,
    "macro_declaration": 4,
    "macro_procedure_stmt": 2,
    "answer_stmt": 4,
    "usage_attribute": 3,
    "returns": 1,
    "routing_codes": 16,
    "descriptor_codes": 5,
    # The compiler's limits on dimensions and on levels.
    "dimensions": 15,
    "qualified_name": 14,  # it names a structure, which has one more level
    "reference": 15,
}
_UNLIMITED = frozenset({"label", "ordinal_value"})
"""Repetitions in those rules that have no such limit, as the names of a %DECLARE have none."""
_WITHOUT_ARGUMENTS = frozenset({"condition_builtin", "date_builtin", "storage_builtin", "macro_builtin"})
"""The families in which a common function takes no arguments."""

_ANY_TYPE = {"reference", "builtin_call", "parenthesized"}
_NUMERIC = _ANY_TYPE | {"number", "prefix_operation", "power", "product", "sum"}
_STRING = _ANY_TYPE | {"string", "repeated_string", "concatenation"}
_LOGICAL = _ANY_TYPE | {"prefix_operation", "relation", "and_operation", "or_operation"}
_VALUE = _NUMERIC | _STRING | _LOGICAL
_HELD = {
    "prefix_operation": (_NUMERIC | _LOGICAL) - {"prefix_operation"},
    "power": _NUMERIC,
    "product": _NUMERIC,
    "sum": _NUMERIC,
    "concatenation": _STRING | {"number", "sum"},
    "relation": _NUMERIC | _STRING | {"type_function", "relation", "and_operation"},
    "and_operation": _LOGICAL | {"string"},
    "or_operation": _LOGICAL | {"string"},
    "arguments": _NUMERIC | {"string", "concatenation", "relation", "ISUB"},
    "builtin_arguments": _VALUE,
    "call_arguments": _VALUE,
    "assignment_stmt": _VALUE | {"type_function"},
    "if_stmt": _LOGICAL,
    "loop_condition": _LOGICAL | {"string"},
    "iteration": _NUMERIC | {"string"},
    "select_group": (_VALUE - {"power", "repeated_string"}),
    "return_stmt": _VALUE - {"repeated_string"},
    "output_item": _VALUE,
    "initial_item": (_NUMERIC | _STRING) - {"parenthesized"},
    "extent": _NUMERIC - {"power"},
    ELSEWHERE: _ANY_TYPE | {"number", "string", "product", "sum", "concatenation", "relation"},
}
"""What a programmer puts in each holder of an expression. IBM's compiler wants a BIT(1) as a condition."""


def excluded(context: Context, rule: str, node: Node) -> str | None:
    if rule == "block":
        if node.symbol in JUMPS and node.position < node.length:
            return DEAD
        return None if _can_stand(node.symbol, context) else INVALID
    if rule == "expression" and context:
        return None if node.symbol in _HELD[context[0]] else POINTLESS
    if node.symbol in DECIMAL_FLOAT_FUNCTIONS or (rule, node.symbol) == ("signed_integer", "MINUS"):
        return NEEDS_AN_OPTION
    if (node.symbol or "").startswith("PLISAX"):
        return NEEDS_HANDLERS
    if rule == "write_stmt" and node.length == 1:
        return TOO_FEW
    unlimited = node.symbol in _UNLIMITED or (rule, node.symbol) == ("macro_declaration", "NAME")
    return TOO_MANY if node.length > _MOST.get(rule, node.length) and not unlimited else None


def can_loop(context: Context) -> bool:
    """Whether a loop can stand around `context` in the same block."""
    return _nearest(context, "do", *BLOCKS) in ("do", None)


def _nearest(context: Context, *clauses: str) -> str | None:
    return next((clause for clause in reversed(context) if clause in clauses), None)


def _can_stand(statement: str | None, context: Context) -> bool:
    """Whether it is valid in `context` under some choice of the clauses further out."""
    if statement == "leave_stmt":  # It can also leave the group of a THEN DO.
        return not context or context[-1] not in BLOCKS
    if statement == "iterate_stmt":
        return can_loop(context)
    if statement == "return_stmt":
        return _nearest(context, "procedure", "on") != "on"
    return statement != "entry_stmt" or context[-1:] in ((), ("procedure",))


def allows(path: Path) -> bool:
    symbols = set(path.symbols)
    match path.rule:
        case "block":  # An ENTRY stands directly in a procedure, and so outside any loop.
            return "entry_stmt" not in symbols or symbols.isdisjoint({"leave_stmt", "iterate_stmt"})
        case "declaration":  # Only a member can go without a name.
            return "ASTERISK" not in symbols or "level" in symbols
        case "allocation":  # IN and SET are for based variables, and the rest for controlled ones.
            return not (symbols & {"in_option", "set_option"} and symbols & {"level", "dimensions"})
        case "default_rule":  # The manual shows default dimensions only for names.
            return not {"DESCRIPTORS", "dimensions"} <= symbols
        case "builtin_call":
            return "builtin_arguments" in symbols or not symbols.isdisjoint(_WITHOUT_ARGUMENTS)
        case "macro_stmt":  # A clause takes no label.
            return "label" not in symbols or symbols.isdisjoint(
                {"macro_else", "macro_when", "macro_otherwise"}
            )
        case "assignment_stmt":
            one_plain_target = path.symbols.count("target") == 1 and "compound_operator" not in symbols
            return one_plain_target or "BY" not in symbols
    return True
