"""Nesting: the site where a child stands in its parent, and the holders under which sites are counted.

In `f(key=a or b)` the `or` stands at the site `keyword_argument`, which stands at `call.argument`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from branchline.languages.base import ELSEWHERE

ANCESTORS = 2
_WRAPPERS = frozenset({"expression", "target", "index", "argument", "pattern"})
_BY_CHILD = frozenset({"target", "index", "argument", "comparator", "parameters"})
_BY_TOKEN_BEFORE = {
    "annotated_assignment": {"COLON": "annotation"},
    "parameter": {"COLON": "annotation", "EQUAL": "default"},
    "assert_stmt": {"COMMA": "message"},
    "raise_stmt": {"FROM": "cause"},
    "case_clause": {"IF": "guard"},
    "conditional_expression": {"IF": "test"},
    "comprehension_clause": {"IN": "iterable", "IF": "condition"},
    "dict_item": {"COLON": "value", "DOUBLE_STAR": "unpacked"},
    "unary_operation": {"NOT": "not"},
    "binary_operation": {"PERCENT": "modulus"},
}


def site(rule: str, children: Sequence[str], index: int) -> str | None:
    if rule in _WRAPPERS:
        return None
    if children[index] in _BY_CHILD:
        return f"{rule}.{children[index]}"
    if index and (role := _BY_TOKEN_BEFORE.get(rule, {}).get(children[index - 1])):
        return f"{rule}.{role}"
    if rule == "binary_operation" and not index and children[1] == "PERCENT":
        return "binary_operation.format"
    return f"{rule}.right" if index and rule in ("binary_operation", "comparison") else rule


class Holder(NamedTuple):
    words: str
    """Completes a name such as "lambda ...": "as a keyword argument"."""
    sites: tuple[str, ...]
    holds: frozenset[str]
    """What sensible programs put there."""


def _holder(words: str, sites: str, holds: str, but: str = "") -> Holder:
    return Holder(words, tuple(sites.split()), frozenset(holds.split()) - frozenset(but.split()))


_REFERENCES = "NAME attribute subscript call"
_ANY_TYPE = f"{_REFERENCES} conditional_expression or_operation await_expression"
_NUMBERS = f"{_ANY_TYPE} constant binary_operation unary_operation"
_TRUTHS = f"{_NUMBERS} comparison and_operation"
_SEQUENCES = "tuple_display list_display list_comprehension"
_COLLECTIONS = f"{_SEQUENCES} set_display dict_display set_comprehension dict_comprehension"
_VALUES = f"{_TRUTHS} {_COLLECTIONS} f_string generator_expression lambda_expression"
_YIELDS = "yield_expression yield_from_expression"
_VARIABLES = "NAME attribute subscript"
_REFUTABLE = "literal_pattern value_pattern sequence_pattern mapping_pattern class_pattern"
_PATTERNS = f"{_REFUTABLE} or_pattern as_pattern capture_pattern wildcard_pattern"

_EXPRESSIONS = {
    "statement": _holder(
        "as a statement",
        "expression_stmt",
        f"{_TRUTHS} {_YIELDS} tuple_display list_comprehension",
        but="unary_operation",
    ),
    "assigned value": _holder(
        "as an assigned value",
        "assignment augmented_assignment annotated_assignment named_expression",
        f"{_VALUES} {_YIELDS} named_expression t_string",
    ),
    "returned value": _holder("as a returned value", "return_stmt", f"{_VALUES} {_YIELDS} t_string"),
    "condition": _holder(
        "as a condition",
        "if_stmt elif_clause while_stmt assert_stmt case_clause.guard conditional_expression.test "
        "comprehension_clause.condition",
        f"{_TRUTHS} named_expression list_comprehension",
    ),
    "iterable": _holder(
        "as what a loop runs over",
        "for_stmt async_for_stmt comprehension_clause.iterable yield_from_expression",
        f"{_ANY_TYPE} {_COLLECTIONS} constant binary_operation generator_expression",
    ),
    "and": _holder("inside `and`", "and_operation", f"{_TRUTHS} named_expression f_string list_display"),
    "or": _holder(
        "inside `or`",
        "or_operation",
        f"{_TRUTHS} {_SEQUENCES} named_expression f_string dict_display lambda_expression",
    ),
    "not": _holder(
        "inside `not`",
        "unary_operation.not",
        f"{_TRUTHS} named_expression list_comprehension",
        but="constant",
    ),
    "sign": _holder("after a sign", "unary_operation", _NUMBERS),
    "operand": _holder(
        "as an operand of a binary operator",
        "binary_operation binary_operation.right binary_operation.format binary_operation.modulus",
        f"{_TRUTHS} {_COLLECTIONS} f_string named_expression",
    ),
    "comparison": _holder(
        "inside a comparison",
        "comparison comparison.right",
        f"{_TRUTHS} {_COLLECTIONS} f_string named_expression",
    ),
    "branch": _holder("as a branch of a conditional expression", "conditional_expression", _VALUES),
    "callee": _holder("as what is called", "call", f"{_ANY_TYPE} lambda_expression", but="await_expression"),
    "argument": _holder("as an argument", "call.argument", f"{_VALUES} named_expression t_string"),
    "keyword argument": _holder("as a keyword argument", "keyword_argument", _VALUES),
    "star": _holder(
        "after `*`",
        "star_argument starred_expression",
        f"{_ANY_TYPE} {_SEQUENCES} binary_operation generator_expression",
    ),
    "double star": _holder(
        "after `**`",
        "double_star_argument dict_item.unpacked",
        f"{_ANY_TYPE} dict_display dict_comprehension",
    ),
    "attribute": _holder(
        "before a dot",
        "attribute",
        f"{_ANY_TYPE} constant binary_operation f_string list_display dict_display",
    ),
    "subscripted": _holder(
        "before a subscript", "subscript", f"{_ANY_TYPE} {_SEQUENCES} constant binary_operation dict_display"
    ),
    "index": _holder("as a subscript", "subscript.index slice", f"{_TRUTHS} f_string list_display"),
    "element": _holder(
        "inside a tuple, list, set or dict",
        "tuple_display list_display set_display dict_item dict_item.value",
        f"{_VALUES} starred_expression named_expression",
    ),
    "comprehension": _holder(
        "as the element of a comprehension",
        "list_comprehension set_comprehension dict_comprehension generator_expression",
        _VALUES,
    ),
    "lambda": _holder("as the body of a lambda", "lambda_expression", _VALUES, but="await_expression"),
    "field": _holder(
        "inside an f-string", "replacement_field", f"{_TRUTHS} f_string tuple_display list_comprehension"
    ),
    "awaited": _holder("after `await`", "await_expression", _REFERENCES),
    "yielded": _holder("after `yield`", "yield_expression", f"{_TRUTHS} {_SEQUENCES} f_string dict_display"),
    "default": _holder(
        "as a parameter's default",
        "parameter.default",
        f"{_REFERENCES} constant binary_operation unary_operation tuple_display list_display set_display "
        "dict_display lambda_expression",
    ),
    "annotation": _holder(
        "as a type",
        "annotated_assignment.annotation parameter.annotation star_parameter double_star_parameter "
        "function_def async_function_def type_alias type_parameter type_default",
        f"{_VARIABLES} constant binary_operation",
    ),
    "decorator": _holder("as a decorator", "decorator", "NAME attribute call"),
    "base": _holder("as a base class", "class_def.argument", _REFERENCES),
    "context manager": _holder("after `with`", "with_item", f"{_REFERENCES} conditional_expression"),
    "raised": _holder("after `raise`", "raise_stmt", "NAME attribute call"),
    "caught": _holder("after `except`", "except_clause except_star_clause", "NAME attribute tuple_display"),
    ELSEWHERE: _holder(
        "elsewhere", "", f"{_REFERENCES} constant binary_operation unary_operation tuple_display f_string"
    ),
}
_TARGETS = {
    "assignment": _holder(
        "as an assignment's target", "assignment.target", f"{_VARIABLES} tuple_target list_target"
    ),
    "update": _holder("as an augmented assignment's target", "augmented_assignment.target", _VARIABLES),
    "annotated": _holder("as an annotated target", "annotated_assignment.target", "NAME attribute"),
    "del": _holder("after `del`", "del_stmt.target", _VARIABLES),
    "loop variable": _holder(
        "as a loop's variable",
        "for_stmt.target async_for_stmt.target comprehension_clause.target",
        "NAME tuple_target list_target",
    ),
    "as": _holder("after `with ... as`", "with_item.target", "NAME attribute tuple_target"),
    "unpacking": _holder(
        "inside an unpacking",
        "tuple_target.target list_target.target starred_target.target",
        f"{_VARIABLES} tuple_target list_target starred_target",
    ),
}
_PATTERN_HOLDERS = {
    "case": _holder("after `case`", "case_clause", _PATTERNS),
    "sequence pattern": _holder("inside a sequence pattern", "sequence_pattern", f"{_PATTERNS} star_pattern"),
    "mapping pattern": _holder("inside a mapping pattern", "key_pattern", _PATTERNS),
    "class pattern": _holder("inside a class pattern", "class_pattern keyword_pattern", _PATTERNS),
    "or pattern": _holder("inside an or-pattern", "or_pattern", _REFUTABLE),
    "as pattern": _holder("before `as` in a pattern", "as_pattern", f"{_REFUTABLE} or_pattern"),
}

HOLDERS = {
    "expression": tuple(_EXPRESSIONS),
    "target": tuple(_TARGETS),
    "pattern": tuple(_PATTERN_HOLDERS),
}
BY_NAME = _EXPRESSIONS | _TARGETS | _PATTERN_HOLDERS
_BY_SITE = {site: name for name, holder in BY_NAME.items() for site in holder.sites}


def holder(site: str | None) -> str:
    return _BY_SITE.get(site or "", ELSEWHERE)
