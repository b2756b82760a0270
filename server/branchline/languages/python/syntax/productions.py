"""What each node of CPython's tree is in the terms of `python.lark`.

`RULES` has a function for each rule. Given a node, it returns the rule's children as the grammar spells them,
and the node behind each child that is a rule itself: `a.b` gives `("expression . NAME", (a,))`. A `block` has
no node here, because it is counted by its clause; `clauses.bodies` finds the blocks.
"""

from __future__ import annotations

import ast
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

Expansion = tuple[str, Sequence[Any]]
Expander = Callable[[Any], Expansion]


def only_child(rule: str, kind: type) -> str | None:
    """The child of a rule that merely wraps another, if the class of the node decides it."""
    if rule in ("expression", "target"):
        return "NAME" if kind is ast.Name else (EXPRESSIONS if rule == "expression" else TARGETS).get(kind)
    if rule == "index":
        return "slice" if kind is ast.Slice else "expression"
    if rule == "argument" and kind is not ast.keyword:
        return "star_argument" if kind is ast.Starred else "expression"
    return None


def _join(*pieces: str | Expansion) -> Expansion:
    words: list[str] = []
    nodes: list[Any] = []
    for piece in pieces:
        if isinstance(piece, str):
            words.append(piece)
        else:
            words.append(piece[0])
            nodes += piece[1]
    return " ".join(words), nodes


def _each(rule: str, nodes: Sequence[Any], between: str = " , ") -> Expansion:
    return between.join([rule] * len(nodes)), nodes


def _maybe(spelling: str, node: Any) -> Expansion:
    return (spelling, (node,)) if node else ("", ())


def _fixed(spelling: str, *fields: str) -> Expander:
    """A rule without choices."""
    if len(fields) == 1:
        return lambda node: (spelling, (getattr(node, fields[0]),))
    return lambda node: (spelling, [getattr(node, field) for field in fields])


def _wrapper(rule: str, otherwise: Callable[[Any], str] = str) -> Expander:
    def expand(node: Any) -> Expansion:
        child = only_child(rule, type(node)) or otherwise(node)
        return child, () if child == "NAME" else (node,)

    return expand


def _display(opening: str, rule: str, closing: str, field: str = "elts") -> Expander:
    def expand(node: Any) -> Expansion:
        parts = getattr(node, field)
        return f"{opening} {' , '.join([rule] * len(parts))} {closing}", parts

    return expand


def _alias(name: str | None) -> str:
    return " as NAME" if name else ""


def _generic(node: Any) -> Expansion:
    return _maybe("type_parameters", getattr(node, "type_params", None))


def _try(handler: str, node: Any) -> Expansion:
    tail = _maybe("try_else_clause", node.orelse), _maybe("finally_clause", node.finalbody)
    return _join("try : block", _each(handler, node.handlers, " "), *tail)


def _function(keywords: str, node: Any) -> Expansion:
    head = _each("decorator", node.decorator_list, " "), keywords, _generic(node)
    return _join(*head, ("( parameters )", (node.args,)), _maybe("-> expression", node.returns), ": block")


def _comprehension(head: str, closing: str, node: Any, *results: ast.expr) -> Expansion:
    return _join((head, results), _each("comprehension_clause", node.generators, " "), closing)


def _string_parts(node: Any) -> Expansion:
    """Releases differ in where they split text and in leaving empty pieces, so neither counts."""
    words: list[str] = []
    fields = []
    for part in getattr(node, "values", (node,)):
        if type(part) is not ast.Constant:
            fields.append(part)
            words.append("replacement_field")
        elif part.value and words[-1:] != ["TEXT"]:
            words.append("TEXT")
    return " ".join(words), fields


def _arguments(positional: list[Any], keywords: list[ast.keyword]) -> list[Any]:
    if keywords and positional and type(positional[-1]) is ast.Starred:
        return sorted(positional + keywords, key=lambda node: (node.lineno, node.col_offset))
    return positional + keywords


def _call(node: Any) -> Expansion:
    arguments = _arguments(node.args, node.keywords) if node.keywords else node.args
    return f"expression ( {' , '.join(['argument'] * len(arguments))} )", (node.func, *arguments)


def _subscript(node: Any) -> Expansion:
    if type(node.slice) is ast.Tuple and node.slice.elts:
        return _join(("expression [", (node.value,)), _each("index", node.slice.elts), "]")
    return "expression [ index ]", (node.value, node.slice)


def _comparison(node: Any) -> Expansion:
    parts = [node.left]
    for pair in zip(node.ops, node.comparators):
        parts += pair
    return "expression" + " comparator expression" * len(node.ops), parts


def _replacement_field(node: Any) -> Expansion:
    spec = node.format_spec
    if spec and not any(part.value for part in getattr(spec, "values", (spec,))):
        spec = None
    return _join(
        ("{ expression", (node.value,)), CONVERSIONS[node.conversion], _maybe("format_spec", spec), "}"
    )


def _from_import(node: Any) -> Expansion:
    module = "RELATIVE_NAME" if node.level else "DOTTED_NAME" if "." in node.module else "NAME"
    names = "*" if node.names[0].name == "*" else _each("imported_name", node.names)
    return _join(f"from {module} import", names)


def _if(node: Any) -> Expansion:
    head = "if expression : block", (node.test,)
    if not node.orelse:
        return head
    tests, otherwise = elifs(node)
    return _join(head, _each("elif_clause", tests, " "), _maybe("else_clause", otherwise))


def _for(node: Any) -> Expansion:
    head = "for target in expression : block", (node.target, node.iter)
    return _join(head, _maybe("loop_else_clause", node.orelse))


def _class(node: Any) -> Expansion:
    bases = _arguments(node.bases, node.keywords)
    listed = _join("(", _each("argument", bases), ")") if bases else ""
    return _join(
        _each("decorator", node.decorator_list, " "), "class NAME", _generic(node), listed, ": block"
    )


def _parameters(node: Any) -> Expansion:
    named, only = node.posonlyargs + node.args, len(node.posonlyargs)
    pairs = [*zip(named, [None] * (len(named) - len(node.defaults)) + node.defaults)]
    if not (only or node.vararg or node.kwonlyargs or node.kwarg):
        return _each("parameter", pairs)
    return _join(
        _maybe("positional_only_parameters", pairs[:only]),
        _each("parameter", pairs[only:]),
        _maybe("star_parameter", node.vararg),
        _maybe("keyword_only_parameters", [*zip(node.kwonlyargs, node.kw_defaults)]),
        _maybe("double_star_parameter", node.kwarg),
    )


def _parameter(pair: Any) -> Expansion:
    name, default = pair
    if not (default or name.annotation):
        return "NAME", ()
    return _join("NAME", _maybe(": expression", name.annotation), _maybe("= expression", default))


def _type_parameter(node: Any) -> Expansion:
    name = {"TypeVar": "NAME", "TypeVarTuple": "* NAME", "ParamSpec": "** NAME"}[type(node).__name__]
    bound = _maybe(": expression", getattr(node, "bound", None))
    return _join(name, bound, _maybe("type_default", getattr(node, "default_value", None)))


def _pattern(node: Any) -> str:
    if type(node) is ast.MatchAs:
        return "as_pattern" if node.pattern else "capture_pattern" if node.name else "wildcard_pattern"
    if type(node) is ast.MatchValue and type(node.value) is ast.Attribute:
        return "value_pattern"
    return PATTERNS[type(node)]


RULES: dict[str, Expander] = {}
RULES.update(
    # Rules that wrap another
    expression=_wrapper("expression", lambda n: EXPRESSIONS[type(n.op)]),
    target=_wrapper("target"),
    index=_wrapper("index"),
    argument=_wrapper("argument", lambda n: "keyword_argument" if n.arg else "double_star_argument"),
    pattern=_wrapper("pattern", _pattern),
    # Simple statements
    expression_stmt=_fixed("expression", "value"),
    assignment=lambda n: ("target = " * len(n.targets) + "expression", (*n.targets, n.value)),
    augmented_assignment=lambda n: (f"target {SIGNS[type(n.op)]}= expression", (n.target, n.value)),
    annotated_assignment=lambda n: _join(
        ("target : expression", (n.target, n.annotation)), _maybe("= expression", n.value)
    ),
    type_alias=lambda n: _join("type NAME", _generic(n), ("= expression", (n.value,))),
    import_stmt=lambda n: _join("import", _each("imported_module", n.names)),
    imported_module=lambda n: (("DOTTED_NAME" if "." in n.name else "NAME") + _alias(n.asname), ()),
    from_import=_from_import,
    imported_name=lambda n: ("NAME" + _alias(n.asname), ()),
    global_stmt=lambda n: ("global " + " , ".join(["NAME"] * len(n.names)), ()),
    nonlocal_stmt=lambda n: ("nonlocal " + " , ".join(["NAME"] * len(n.names)), ()),
    assert_stmt=lambda n: _join(("assert expression", (n.test,)), _maybe(", expression", n.msg)),
    del_stmt=_display("del", "target", "", "targets"),
    pass_stmt=_fixed("pass"),
    return_stmt=lambda n: ("return expression", (n.value,)) if n.value else ("return", ()),
    raise_stmt=lambda n: _join("raise", _maybe("expression", n.exc), _maybe("from expression", n.cause)),
    break_stmt=_fixed("break"),
    continue_stmt=_fixed("continue"),
    tuple_target=_display("(", "target", ")"),
    list_target=_display("[", "target", "]"),
    starred_target=_fixed("* target", "value"),
    # Compound statements
    if_stmt=_if,
    elif_clause=_fixed("elif expression : block", "test"),
    else_clause=_fixed("else : block"),
    for_stmt=_for,
    async_for_stmt=lambda n: _join("async", _for(n)),
    while_stmt=lambda n: _join(("while expression : block", (n.test,)), _maybe("loop_else_clause", n.orelse)),
    loop_else_clause=_fixed("else : block"),
    with_stmt=_display("with", "with_item", ": block", "items"),
    async_with_stmt=_display("async with", "with_item", ": block", "items"),
    with_item=lambda n: _join(("expression", (n.context_expr,)), _maybe("as target", n.optional_vars)),
    try_stmt=lambda n: _try("except_clause", n),
    try_star_stmt=lambda n: _try("except_star_clause", n),
    except_clause=lambda n: _join("except", _maybe("expression", n.type), _alias(n.name), ": block"),
    except_star_clause=lambda n: (f"except * expression{_alias(n.name)} : block", (n.type,)),
    try_else_clause=_fixed("else : block"),
    finally_clause=_fixed("finally : block"),
    match_stmt=lambda n: _join(("match expression :", (n.subject,)), _each("case_clause", n.cases, " ")),
    case_clause=lambda n: _join(("case pattern", (n.pattern,)), _maybe("if expression", n.guard), ": block"),
    # Definitions
    function_def=lambda n: _function("def NAME", n),
    async_function_def=lambda n: _function("async def NAME", n),
    class_def=_class,
    decorator=lambda n: ("@ expression", (n,)),
    parameters=_parameters,
    positional_only_parameters=lambda pairs: _join(_each("parameter", pairs), "/"),
    keyword_only_parameters=lambda pairs: _each("parameter", pairs),
    parameter=_parameter,
    star_parameter=lambda n: _join("* NAME", _maybe(": expression", n.annotation)),
    double_star_parameter=lambda n: _join("** NAME", _maybe(": expression", n.annotation)),
    type_parameters=lambda nodes: _join("[", _each("type_parameter", nodes), "]"),
    type_parameter=_type_parameter,
    type_default=lambda n: ("= expression", (n,)),
    # Patterns
    literal_pattern=lambda n: (
        ("expression", (n.value,)) if type(n) is ast.MatchValue else (repr(n.value), ())
    ),
    value_pattern=_fixed("DOTTED_NAME"),
    capture_pattern=_fixed("NAME"),
    wildcard_pattern=_fixed("_"),
    sequence_pattern=_display("[", "pattern", "]", "patterns"),
    star_pattern=lambda n: ("* NAME" if n.name else "* _", ()),
    mapping_pattern=lambda n: _join(
        "{", _each("key_pattern", [*zip(n.keys, n.patterns)]), "** NAME }" if n.rest else "}"
    ),
    key_pattern=lambda pair: ("expression : pattern", pair),
    class_pattern=lambda n: _join(
        ("expression (", (n.cls,)),
        _each("pattern", n.patterns),
        _each("keyword_pattern", n.kwd_patterns),
        ")",
    ),
    keyword_pattern=lambda n: ("NAME = pattern", (n,)),
    or_pattern=lambda n: _each("pattern", n.patterns, " | "),
    as_pattern=_fixed("pattern as NAME", "pattern"),
    # Expressions
    constant=lambda n: (CONSTANTS.get(type(n.value)) or repr(n.value), ()),
    attribute=lambda n: ("expression . NAME", (n.value,)),
    subscript=_subscript,
    slice=lambda n: _join(
        _maybe("expression", n.lower), ":", _maybe("expression", n.upper), _maybe(": expression", n.step)
    ),
    call=_call,
    keyword_argument=_fixed("NAME = expression", "value"),
    star_argument=_fixed("* expression", "value"),
    double_star_argument=_fixed("** expression", "value"),
    binary_operation=lambda n: (f"expression {SIGNS[type(n.op)]} expression", (n.left, n.right)),
    unary_operation=lambda n: (f"{SIGNS[type(n.op)]} expression", (n.operand,)),
    comparison=_comparison,
    comparator=lambda sign: (SIGNS[type(sign)], ()),
    and_operation=lambda n: _each("expression", n.values, " and "),
    or_operation=lambda n: _each("expression", n.values, " or "),
    conditional_expression=_fixed("expression if expression else expression", "body", "test", "orelse"),
    named_expression=_fixed("NAME := expression", "value"),
    lambda_expression=_fixed("lambda parameters : expression", "args", "body"),
    await_expression=_fixed("await expression", "value"),
    yield_expression=lambda n: _join("yield", _maybe("expression", n.value)),
    yield_from_expression=_fixed("yield from expression", "value"),
    f_string=lambda n: _join('f"', _string_parts(n), '"'),
    t_string=lambda n: _join('t"', _string_parts(n), '"'),
    replacement_field=_replacement_field,
    format_spec=lambda n: _join(":", _string_parts(n)),
    tuple_display=_display("(", "expression", ")"),
    list_display=_display("[", "expression", "]"),
    set_display=_display("{", "expression", "}"),
    dict_display=lambda n: _join("{", _each("dict_item", [*zip(n.keys, n.values)]), "}"),
    dict_item=lambda pair: ("expression : expression", pair) if pair[0] else ("** expression", pair[1:]),
    starred_expression=_fixed("* expression", "value"),
    list_comprehension=lambda n: _comprehension("[ expression", "]", n, n.elt),
    set_comprehension=lambda n: _comprehension("{ expression", "}", n, n.elt),
    dict_comprehension=lambda n: _comprehension("{ expression : expression", "}", n, n.key, n.value),
    generator_expression=lambda n: _comprehension("( expression", ")", n, n.elt),
    comprehension_clause=lambda n: (
        f"{'async ' * n.is_async}for target in expression{' if expression' * len(n.ifs)}",
        (n.target, n.iter, *n.ifs),
    ),
)
