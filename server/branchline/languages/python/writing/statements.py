"""Writing the simple statements that have no target."""

from __future__ import annotations

from branchline.languages.derivation import DerivationTree, Unwritable
from branchline.languages.python.writing import values as v
from branchline.languages.python.writing.annotations import annotation, type_parameters
from branchline.languages.python.writing.assignments import bare
from branchline.languages.python.writing.blocks import seed
from branchline.languages.python.writing.dispatch import (
    atom,
    condition,
    expression,
    kind_of,
    planned_kind,
    usual_kind,
    varying,
    writes,
)
from branchline.languages.python.writing.plans import EFFECTS
from branchline.languages.python.writing.scope import Block, VariableSymbol
from branchline.languages.python.writing.uses import shown
from branchline.languages.python.writing.values import Precedence, Value


@writes("expression_stmt")
def expression_stmt(block: Block, tree: DerivationTree) -> list[str]:
    (inner,) = tree.children
    if block.section.is_bare and block is block.section.module:
        known = [shown(block, block.read(each).text, each.type) for each in block.variables]
        if block.section.padding or not known:
            known.append(seed(block))
        return f"print({', '.join(known)})".split("\n")
    if planned_kind(inner) not in ("", *EFFECTS):
        return [expression(block, inner, v.ANYTHING).at(Precedence.TUPLE)]
    want = v.ACTION | v.ANYTHING * bool(inner.route)
    try:
        value = expression(block, inner, want, ("conditional_expression",))
    except Unwritable:
        if inner.route:
            raise
        return [f"print({atom(block, v.PRINTABLE)})"]
    is_effect = value.type & (v.ACTION | v.OPTIONAL)
    return [value.text if is_effect else f"print({shown(block, value.at(Precedence.ATOM), value.type)})"]


def _result(block: Block, tree: DerivationTree, result: int) -> Value:
    """The last `return`, if it is free to choose the type, may give all that has not been read."""
    is_final = block.home is block and not tree.route
    want = v.accepted_by(result) or (v.ANYTHING if tree.route else v.DATA | v.OTHER)
    unread = [each for each in block.unread if each.type & want and not each.is_literal]
    if is_final and not result and unread[1:] and block.section.permits("tuple_display"):
        return Value(", ".join(block.read(each).text for each in unread[-3:]), v.OTHER, Precedence.TUPLE)
    if is_final and not result and block.unread and block.unread[0].type & want:
        want &= v.accepted_by(v.widened(block.unread[0].type)) | v.BOOL
    if is_final and not (result & (v.BOOL | v.OPTIONAL) and block.lines):
        return varying(block, tree, want)
    return expression(block, tree, want)


@writes("return_stmt")
def return_stmt(block: Block, tree: DerivationTree) -> list[str]:
    function, section = block.function, block.section
    assert function
    if function.result == v.ACTION and block.home is block and not (tree.route or block.is_exact):
        raise Unwritable("the function ends here anyway")
    has_value = function.result != v.ACTION and not (function.yields and not tree.route)
    if not tree.route:
        is_needed = has_value and (function.result or block.home is block)
        sizes = (2,) if is_needed else (1, 2) if has_value else (1,)
        tree.expand(lambda children: len(children) in sizes)
    right = tree.child("expression")
    if (function.result == v.ACTION and right) or (function.result & ~v.ACTION and not right):
        raise Unwritable("return_stmt")
    text, type_ = "return", v.ACTION
    if right:
        value = _result(block, right, function.result)
        text, type_ = f"return {bare(block, value)}", v.widened(value.type)
    section.set(function, result=function.result or type_)
    block.has_ended = True
    return [text]


def _complaint(block: Block) -> str:
    """An exception's message, in the form that the profile has."""
    section = block.section
    tree = section.tree("expression", "raise_stmt", "call.argument")
    fault = section.rng.choice(section.words.subject.faults)
    if kind_of(tree, "constant", "binary_operation", "f_string", "call", "NAME") == "constant":
        return f'"{fault}"'
    value = varying(block, tree, v.TEXT)
    if value.hint == "message" and value.text.lstrip("f")[0] == '"':
        return value.text.replace('"', f'"{fault}, ', 1)
    return f'"{fault}: " + {value.at(Precedence.SUM)}'


@writes("raise_stmt")
def raise_stmt(block: Block, tree: DerivationTree) -> list[str]:
    section = block.section
    is_handler = block.clause.startswith("except")
    is_fatal = not block.function
    if not tree.route:
        sizes = (1, 2, 4) if is_handler and block.lines else (2, 4) if is_handler else (2,)
        tree.expand(lambda children: len(children) in sizes)
    block.has_ended = True
    if is_fatal and not tree.route:
        section.set(section, exits=True)
        return ["raise SystemExit(0)"]
    if not tree.all("expression"):
        for name in ("LookupError", "ArithmeticError", "ValueError"):
            section.add(section.raised, name)
        return ["raise"]
    error, *cause = tree.all("expression")
    kind = usual_kind(error, "call", "NAME")
    text = section.rng.choice(("ValueError", "ValueError", "RuntimeError"))
    section.add(section.raised, "ValueError" if kind == "attribute" else text)
    if kind == "attribute":
        text = f"{section.require('statistics')}.StatisticsError"
    elif kind == "call":
        text += f"({_complaint(block)})"
    caught = [each for each in block.variables if each.name == "error"]
    source = block.read(caught[0]).text if cause and caught else "None"
    return [f"raise {text}{f' from {source}' * bool(cause)}"]


@writes("assert_stmt")
def assert_stmt(block: Block, tree: DerivationTree) -> list[str]:
    section = block.section
    test, *message = tree.all("expression")
    section.add(section.raised, "AssertionError")
    text = f"assert {condition(block, test)}"
    if not message:
        return [text]
    if message[0].route:
        return [f"{text}, {expression(block, message[0], v.PRINTABLE).at()}"]
    return [f'{text}, "{section.rng.choice(section.words.subject.faults)}"']


@writes("pass_stmt", "break_stmt", "continue_stmt")
def keyword_stmt(block: Block, tree: DerivationTree) -> list[str]:
    block.has_ended = tree.symbol != "pass_stmt"
    if tree.symbol == "pass_stmt" and (block.lines or not block.is_last):
        return [f"pass  # TODO: {block.section.words.activity()}"]
    return [tree.symbol.removesuffix("_stmt")]


@writes("global_stmt", "nonlocal_stmt")
def declaration(block: Block, tree: DerivationTree) -> list[str]:
    """It declares new variables, since a name cannot be declared after it has been used."""
    section, names = block.section, []
    outer = block.home.parent
    while outer and outer.home.clause == "class":
        outer = outer.home.parent
    for _ in tree.all("NAME"):
        if tree.symbol == "nonlocal_stmt":
            assert outer
            name = outer.set_up(v.INT).name
        elif section.is_bare or block.home.clause == "module":
            names.append(block.fresh_name(v.INT))
            continue
        else:
            name = section.module.fresh_name(v.INT)
            section.add(section.constants, f"{name} = {section.literal(v.INT)}")
        names.append(name)
        section.add(block.variables, VariableSymbol(name, v.INT, is_unread=False, initial="elsewhere"))
        if block.function and (host := block.host()):
            section.add(host.afterwards, f"{name} += 1")
    return [f"{tree.symbol.removesuffix('_stmt')} {', '.join(names)}"]


@writes("type_alias")
def type_alias(block: Block, tree: DerivationTree) -> list[str]:
    section = block.section
    name = section.claim(section.words.class_name(section.is_taken, "Data")[0])
    hint = annotation(block, tree.children[-1], section.pick_type(v.LIST | v.TABLE))
    return [f"type {name}{type_parameters(block, tree)} = {hint}"]
