"""What each node of CPython's tree is in the terms of `python.lark`.

A function has the name of a rule. It returns the node's children as the grammar spells them, with spaces
between, and adds the nodes behind them to `to`, under their own rules and in source order. Blocks are the
exception: they need their context, so `clauses.bodies` finds them.
"""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from branchline.languages.python.syntax.clauses import elifs
from branchline.languages.python.syntax.node_kinds import (
    CONSTANTS,
    CONVERSIONS,
    EXPRESSIONS,
    PATTERNS,
    SIGNS,
    TARGETS,
)

Queues = defaultdict[str, list[Any]]
Production = Callable[[Any, Queues], str]

RULES: dict[str, Production] = {}


def _rule(function: Production) -> Production:
    RULES[function.__name__] = function
    return function


_Name, _Constant, _Starred, _Keyword = ast.Name, ast.Constant, ast.Starred, ast.keyword


def _each(rule: str, nodes: Sequence[Any], to: Queues, between: str = " , ") -> str:
    if not nodes:
        return ""
    to[rule] += nodes
    return between.join([rule] * len(nodes))


def _maybe(lead: str, rule: str, node: Any, to: Queues) -> str:
    if not node:
        return ""
    to[rule].append(node)
    return f" {lead} {rule}"


def _fixed(rule: str, spelling: str, *fields: str) -> None:
    """Define a rule without choices, whose fields are expressions."""

    def production(node: Any, to: Queues) -> str:
        for field in fields:
            to["expression"].append(getattr(node, field))
        return spelling

    RULES[rule] = production


_fixed("expression_stmt", "expression", "value")
_fixed("pass_stmt", "pass")
_fixed("break_stmt", "break")
_fixed("continue_stmt", "continue")
_fixed("elif_clause", "elif expression : block", "test")
_fixed("else_clause", "else : block")
_fixed("loop_else_clause", "else : block")
_fixed("try_else_clause", "else : block")
_fixed("finally_clause", "finally : block")
_fixed("value_pattern", "DOTTED_NAME")
_fixed("capture_pattern", "NAME")
_fixed("wildcard_pattern", "_")
_fixed("attribute", "expression . NAME", "value")
_fixed("keyword_argument", "NAME = expression", "value")
_fixed("star_argument", "* expression", "value")
_fixed("double_star_argument", "** expression", "value")
_fixed("starred_expression", "* expression", "value")
_fixed("conditional_expression", "expression if expression else expression", "body", "test", "orelse")
_fixed("named_expression", "NAME := expression", "value")
_fixed("await_expression", "await expression", "value")
_fixed("yield_from_expression", "yield from expression", "value")

RULES.update(
    # Simple statements
    assignment=lambda n, to: _each("target", n.targets, to, " = ") + _maybe("=", "expression", n.value, to),
    augmented_assignment=lambda n, to: (
        _maybe("", "target", n.target, to) + _maybe(SIGNS[type(n.op)] + "=", "expression", n.value, to)
    ),
    annotated_assignment=lambda n, to: (
        _maybe("", "target", n.target, to)
        + _maybe(":", "expression", n.annotation, to)
        + _maybe("=", "expression", n.value, to)
    ),
    type_alias=lambda n, to: "type NAME" + _generic(n, to) + _maybe("=", "expression", n.value, to),
    import_stmt=lambda n, to: "import " + _each("imported_module", n.names, to),
    imported_module=lambda n, to: ("DOTTED_NAME" if "." in n.name else "NAME") + _alias(n.asname),
    imported_name=lambda n, to: "NAME" + _alias(n.asname),
    global_stmt=lambda n, to: "global " + " , ".join(["NAME"] * len(n.names)),
    nonlocal_stmt=lambda n, to: "nonlocal " + " , ".join(["NAME"] * len(n.names)),
    assert_stmt=lambda n, to: (
        _maybe("assert", "expression", n.test, to) + _maybe(",", "expression", n.msg, to)
    ),
    del_stmt=lambda n, to: "del " + _each("target", n.targets, to),
    return_stmt=lambda n, to: _maybe("return", "expression", n.value, to) or "return",
    raise_stmt=lambda n, to: (
        "raise" + _maybe("", "expression", n.exc, to) + _maybe("from", "expression", n.cause, to)
    ),
    tuple_target=lambda n, to: f"( {_each('target', n.elts, to)} )",
    list_target=lambda n, to: f"[ {_each('target', n.elts, to)} ]",
    starred_target=lambda n, to: _maybe("*", "target", n.value, to),
    # Compound statements
    async_for_stmt=lambda n, to: "async " + for_stmt(n, to),
    while_stmt=lambda n, to: (
        _maybe("while", "expression", n.test, to) + " : block" + _maybe("", "loop_else_clause", n.orelse, to)
    ),
    with_stmt=lambda n, to: f"with {_each('with_item', n.items, to)} : block",
    async_with_stmt=lambda n, to: f"async with {_each('with_item', n.items, to)} : block",
    with_item=lambda n, to: (
        _maybe("", "expression", n.context_expr, to) + _maybe("as", "target", n.optional_vars, to)
    ),
    try_stmt=lambda n, to: _try("except_clause", n, to),
    try_star_stmt=lambda n, to: _try("except_star_clause", n, to),
    except_clause=lambda n, to: f"except{_maybe('', 'expression', n.type, to)}{_alias(n.name)} : block",
    except_star_clause=lambda n, to: f"except{_maybe('*', 'expression', n.type, to)}{_alias(n.name)} : block",
    match_stmt=lambda n, to: (
        f"{_maybe('match', 'expression', n.subject, to)} : {_each('case_clause', n.cases, to, ' ')}"
    ),
    case_clause=lambda n, to: (
        f"{_maybe('case', 'pattern', n.pattern, to)}{_maybe('if', 'expression', n.guard, to)} : block"
    ),
    # Definitions
    function_def=lambda n, to: _function("def", n, to),
    async_function_def=lambda n, to: _function("async def", n, to),
    decorator=lambda n, to: _maybe("@", "expression", n, to),
    positional_only_parameters=lambda pairs, to: _each("parameter", pairs, to) + " /",
    keyword_only_parameters=lambda pairs, to: _each("parameter", pairs, to),
    star_parameter=lambda n, to: "* NAME" + _maybe(":", "expression", n.annotation, to),
    double_star_parameter=lambda n, to: "** NAME" + _maybe(":", "expression", n.annotation, to),
    type_parameters=lambda nodes, to: f"[ {_each('type_parameter', nodes, to)} ]",
    type_default=lambda n, to: _maybe("=", "expression", n, to),
    # Patterns
    literal_pattern=lambda n, to: (
        _maybe("", "expression", n.value, to) if type(n) is ast.MatchValue else repr(n.value)
    ),
    sequence_pattern=lambda n, to: f"[ {_each('pattern', n.patterns, to)} ]",
    star_pattern=lambda n, to: "* NAME" if n.name else "* _",
    mapping_pattern=lambda n, to: (
        f"{{ {_each('key_pattern', [*zip(n.keys, n.patterns)], to)} {'** NAME' if n.rest else ''} }}"
    ),
    key_pattern=lambda pair, to: _maybe("", "expression", pair[0], to) + _maybe(":", "pattern", pair[1], to),
    class_pattern=lambda n, to: (
        f"{_maybe('', 'expression', n.cls, to)} ( {_each('pattern', n.patterns, to)} "
        f"{_each('keyword_pattern', n.kwd_patterns, to)} )"
    ),
    keyword_pattern=lambda n, to: _maybe("NAME =", "pattern", n, to),
    or_pattern=lambda n, to: _each("pattern", n.patterns, to, " | "),
    as_pattern=lambda n, to: _maybe("", "pattern", n.pattern, to) + " as NAME",
    # Expressions
    constant=lambda n, to: CONSTANTS.get(type(n.value)) or repr(n.value),
    index=lambda n, to: _maybe("", "slice" if type(n) is ast.Slice else "expression", n, to),
    slice=lambda n, to: (
        f"{_maybe('', 'expression', n.lower, to)} :{_maybe('', 'expression', n.upper, to)}"
        + _maybe(":", "expression", n.step, to)
    ),
    binary_operation=lambda n, to: _each("expression", (n.left, n.right), to, f" {SIGNS[type(n.op)]} "),
    unary_operation=lambda n, to: _maybe(SIGNS[type(n.op)], "expression", n.operand, to),
    comparator=lambda sign, to: SIGNS[type(sign)],
    and_operation=lambda n, to: _each("expression", n.values, to, " and "),
    or_operation=lambda n, to: _each("expression", n.values, to, " or "),
    lambda_expression=lambda n, to: (
        _maybe("lambda", "parameters", n.args, to) + _maybe(":", "expression", n.body, to)
    ),
    yield_expression=lambda n, to: "yield" + _maybe("", "expression", n.value, to),
    f_string=lambda n, to: f'f" {_string_parts(n, to)} "',
    t_string=lambda n, to: f't" {_string_parts(n, to)} "',
    format_spec=lambda n, to: ": " + _string_parts(n, to),
    tuple_display=lambda n, to: f"( {_each('expression', n.elts, to)} )",
    list_display=lambda n, to: f"[ {_each('expression', n.elts, to)} ]",
    set_display=lambda n, to: f"{{ {_each('expression', n.elts, to)} }}",
    dict_display=lambda n, to: f"{{ {_each('dict_item', [*zip(n.keys, n.values)], to)} }}",
    dict_item=lambda pair, to: (
        _each("expression", pair, to, " : ") if pair[0] else _maybe("**", "expression", pair[1], to)
    ),
    list_comprehension=lambda n, to: f"[ {_comprehension((n.elt,), n, to)} ]",
    set_comprehension=lambda n, to: f"{{ {_comprehension((n.elt,), n, to)} }}",
    dict_comprehension=lambda n, to: f"{{ {_comprehension((n.key, n.value), n, to)} }}",
    generator_expression=lambda n, to: f"( {_comprehension((n.elt,), n, to)} )",
    comprehension_clause=lambda n, to: (
        f"{'async ' * n.is_async}{_maybe('for', 'target', n.target, to)} in "
        + _each("expression", (n.iter, *n.ifs), to, " if ")
    ),
)


def _alias(name: str | None) -> str:
    return " as NAME" if name else ""


def _generic(node: Any, to: Queues) -> str:
    return _maybe("", "type_parameters", getattr(node, "type_params", None), to)


def _try(handler: str, node: Any, to: Queues) -> str:
    return (
        f"try : block {_each(handler, node.handlers, to, ' ')}"
        + _maybe("", "try_else_clause", node.orelse, to)
        + _maybe("", "finally_clause", node.finalbody, to)
    )


def _function(keywords: str, node: Any, to: Queues) -> str:
    to["parameters"].append(node.args)
    return (
        f"{_each('decorator', node.decorator_list, to, ' ')} {keywords} NAME{_generic(node, to)} "
        f"( parameters ){_maybe('->', 'expression', node.returns, to)} : block"
    )


def _comprehension(results: Sequence[ast.expr], node: Any, to: Queues) -> str:
    return (
        _each("expression", results, to, " : ")
        + " "
        + _each("comprehension_clause", node.generators, to, " ")
    )


def _string_parts(node: Any, to: Queues) -> str:
    """Releases differ in where they split text and in leaving empty chunks, so neither counts."""
    parts: list[str] = []
    for part in getattr(node, "values", (node,)):
        if type(part) is not _Constant:
            to["replacement_field"].append(part)
            parts.append("replacement_field")
        elif part.value and parts[-1:] != ["TEXT"]:
            parts.append("TEXT")
    return " ".join(parts)


def _arguments(positional: list[Any], keywords: list[ast.keyword]) -> list[Any]:
    if keywords and positional and type(positional[-1]) is _Starred:
        return sorted(positional + keywords, key=lambda node: (node.lineno, node.col_offset))
    return positional + keywords if keywords else positional


@_rule
def expression(node: Any, to: Queues) -> str:
    kind = type(node)
    if kind is _Name:
        return "NAME"
    rule = EXPRESSIONS.get(kind) or EXPRESSIONS[type(node.op)]
    to[rule].append(node)
    return rule


@_rule
def target(node: Any, to: Queues) -> str:
    if type(node) is _Name:
        return "NAME"
    rule = TARGETS[type(node)]
    to[rule].append(node)
    return rule


@_rule
def call(node: Any, to: Queues) -> str:
    to["expression"].append(node.func)
    return f"expression ( {_each('argument', _arguments(node.args, node.keywords), to)} )"


@_rule
def argument(node: Any, to: Queues) -> str:
    kind = type(node)
    if kind is _Keyword:
        rule = "keyword_argument" if node.arg else "double_star_argument"
    else:
        rule = "star_argument" if kind is _Starred else "expression"
    to[rule].append(node)
    return rule


@_rule
def subscript(node: Any, to: Queues) -> str:
    to["expression"].append(node.value)
    indexes = (type(node.slice) is ast.Tuple and node.slice.elts) or (node.slice,)
    return f"expression [ {_each('index', indexes, to)} ]"


@_rule
def comparison(node: Any, to: Queues) -> str:
    to["comparator"] += node.ops
    return _each("expression", (node.left, *node.comparators), to, " comparator ")


@_rule
def replacement_field(node: Any, to: Queues) -> str:
    to["expression"].append(node.value)
    spec = node.format_spec
    if spec and not any(part.value for part in getattr(spec, "values", (spec,))):
        spec = None
    return f"{{ expression{CONVERSIONS[node.conversion]}{_maybe('', 'format_spec', spec, to)} }}"


@_rule
def from_import(node: Any, to: Queues) -> str:
    module = "RELATIVE_NAME" if node.level else "DOTTED_NAME" if "." in node.module else "NAME"
    names = "*" if node.names[0].name == "*" else _each("imported_name", node.names, to)
    return f"from {module} import {names}"


@_rule
def if_stmt(node: Any, to: Queues) -> str:
    to["expression"].append(node.test)
    if not node.orelse:
        return "if expression : block"
    tests, otherwise = elifs(node)
    tail = _each("elif_clause", tests, to, " ") + _maybe("", "else_clause", otherwise, to)
    return "if expression : block " + tail


@_rule
def for_stmt(node: Any, to: Queues) -> str:
    to["target"].append(node.target)
    to["expression"].append(node.iter)
    return "for target in expression : block" + _maybe("", "loop_else_clause", node.orelse, to)


@_rule
def class_def(node: Any, to: Queues) -> str:
    head = f"{_each('decorator', node.decorator_list, to, ' ')} class NAME{_generic(node, to)}"
    bases = _each("argument", _arguments(node.bases, node.keywords), to)
    return f"{head} ( {bases} ) : block" if bases else f"{head} : block"


@_rule
def parameters(node: Any, to: Queues) -> str:
    named, only = node.posonlyargs + node.args, len(node.posonlyargs)
    pairs = [*zip(named, [None] * (len(named) - len(node.defaults)) + node.defaults)]
    if not (only or node.vararg or node.kwonlyargs or node.kwarg):
        return _each("parameter", pairs, to)
    return (
        f"{_maybe('', 'positional_only_parameters', pairs[:only], to)} {_each('parameter', pairs[only:], to)}"
        + _maybe("", "star_parameter", node.vararg, to)
        + _maybe("", "keyword_only_parameters", [*zip(node.kwonlyargs, node.kw_defaults)], to)
        + _maybe("", "double_star_parameter", node.kwarg, to)
    )


@_rule
def parameter(pair: Any, to: Queues) -> str:
    name, default = pair
    if not (default or name.annotation):
        return "NAME"
    return "NAME" + _maybe(":", "expression", name.annotation, to) + _maybe("=", "expression", default, to)


@_rule
def type_parameter(node: Any, to: Queues) -> str:
    stars = {"TypeVar": "", "TypeVarTuple": "*", "ParamSpec": "**"}[type(node).__name__]
    bound = _maybe(":", "expression", getattr(node, "bound", None), to)
    return f"{stars} NAME{bound}{_maybe('', 'type_default', getattr(node, 'default_value', None), to)}"


@_rule
def pattern(node: Any, to: Queues) -> str:
    if type(node) is ast.MatchAs:
        rule = "as_pattern" if node.pattern else "capture_pattern" if node.name else "wildcard_pattern"
    elif type(node) is ast.MatchValue and type(node.value) is ast.Attribute:
        rule = "value_pattern"
    else:
        rule = PATTERNS[type(node)]
    to[rule].append(node)
    return rule
