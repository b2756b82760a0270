"""Writing simple statements, and the targets that they assign."""

from __future__ import annotations

import re
from collections.abc import Callable

from branchline.languages.derivation import DerivationTree, Unwritable
from branchline.languages.python.writing import values as v
from branchline.languages.python.writing.annotations import annotation, type_parameters
from branchline.languages.python.writing.blocks import seed
from branchline.languages.python.writing.dispatch import (
    atom,
    condition,
    expression,
    kind_of,
    planned_kind,
    possible,
    varying,
    writes,
)
from branchline.languages.python.writing.operators import OVERLOADS, can_take
from branchline.languages.python.writing.references import (
    changed,
    field_of,
    instance,
    special_method,
)
from branchline.languages.python.writing.results import shown
from branchline.languages.python.writing.scope import Block, VariableSymbol
from branchline.languages.python.writing.values import Precedence, Value

_UNPACKING = ("tuple_target", "list_target")
_NOT_PLACES = (
    "constant",
    "call",
    "list_display",
    "dict_display",
    "binary_operation",
    "conditional_expression",
)
_NOT_LITERAL = ("NAME", "call", "attribute", "subscript")
_OPERATOR = re.compile(r" (?:[-+*/%<>=!&|^]+|and|or) ")
Binder = Callable[[Value], str]


def _bare(block: Block, value: Value) -> str:
    """The value of an assignment or a return. The profile decides whether a tuple has brackets."""
    is_bare = (
        value.precedence == Precedence.TUPLE and kind_of(block.section.tree("tuple_spelling")) == "BARE_TUPLE"
    )
    return value.text if is_bare else value.at()


def _item(block: Block, tree: DerivationTree) -> str:
    """An element of a list or a dict, to be changed."""
    base, index = (
        block.section.tree("expression", *tree.context[-1:], site)
        for site in ("subscript", "subscript.index")
    )
    whole = expression(block, base, v.ROW | v.DICTS, (*_NOT_PLACES, "or_operation"))
    key = expression(block, index, {v.ROW: v.INDEX, v.TABLE: v.KEY}.get(whole.type, v.TEXTS))
    changed(block, whole.text)
    return f"{whole.at(Precedence.ATOM)}[{key.at()}]"


def place(block: Block, tree: DerivationTree, want: int) -> tuple[int, Binder]:
    """The types that a simple target can take, and a function that binds it once the value is written."""
    section, rng, (child,) = block.section, block.section.rng, tree.children
    if child.symbol == "subscript":
        text = _item(block, child)
        return want & v.INTS, lambda _: text
    if child.symbol == "attribute":
        base, owner = instance(block, child.children[0], bool(tree.route) or block.is_exact)
        changed(block, base)

        def bind_field(value: Value) -> str:
            fields = [
                each
                for each in owner.fields
                if v.accepted_by(each.type) & value.type and f"{base}.{each.name}" != value.text
            ]
            if fields and rng.random() < 0.85:
                return f"{base}.{rng.choice(fields).name}"
            hint = value.name
            return f"{base}.{section.new_field(owner, v.stored(value.type), hint=hint).name}"

        return want & v.DATA, bind_field
    known = [each for each in block.assignable(want) if not (each.is_unread and each in block.variables)]
    if block.home is not block and (block.is_last or block.is_exact) and not section.is_bare:
        known = [each for each in known if each not in block.variables]
        known = [each for each in known if each.is_unread] or known * (
            not block.outer_host() or rng.random() < 0.5
        )
    elif rng.random() > (0.1 if block.home is block else 0.4):
        known = []
    if not known:
        return want, lambda value: block.declare(v.stored(value.type), value.hint).name
    variable = rng.choice(known)

    def bind_again(value: Value) -> str:
        if value.text == variable.name:
            raise Unwritable("a variable is assigned to itself")
        return block.assign(variable)

    return v.accepted_by(variable.type) & want, bind_again


def unpacking(block: Block, tree: DerivationTree) -> tuple[str, str]:
    """A tuple or list of new integer variables, and a value of the same shape."""
    texts, values = [], []
    for target in tree.expand(None if tree.route else lambda children: 4 < len(children) < 8)[1:-1:2]:
        kind = kind_of(target) if target.route else kind_of(target, "NAME")
        if kind in _UNPACKING:
            text, value = unpacking(block, target.children[0])
        elif kind == "starred_target":
            text, value = "*" + block.declare(v.LIST, "rest").name, block.section.literal(v.INT)
        else:
            value = block.section.literal(v.INT)
            text = (
                block.declare(v.INT).name
                if kind == "NAME"
                else place(block, target, v.INT)[1](Value("", v.INT))
            )
        texts.append(text)
        values.append(value)
    comma = "," * (len(texts) == 1)
    text = f"[{', '.join(texts)}]" if tree.symbol == "list_target" else f"({', '.join(texts)}{comma})"
    return text, f"({', '.join(values)}{comma})"


def _reported(block: Block, target: str, type_: int, value: str) -> list[str]:
    """A runnable program prints what an operator computed at once, before anything can overwrite it."""
    if not block.section.style.runnable or block.is_exact or block.clause == "class":
        return []
    if not (type_ & v.PRINTABLE and _OPERATOR.search(value)):
        return []
    for variable in block.visible(v.PRINTABLE):
        if variable.name == target:
            block.read(variable)
    return [f"print({target})"]


@writes("assignment")
def assignment(block: Block, tree: DerivationTree) -> list[str]:
    targets, right = tree.all("target"), tree.children[-1]
    lead = next((each for each in targets if each.route), targets[0])
    is_dead_end = block.is_last and block.function and (block.is_exact or block.home is not block)
    if is_dead_end and not (tree.route or targets[1:] or block.section.is_bare or block.outer_host()):
        kind_of(lead, "attribute", "subscript")  # nothing could read a variable
    is_simple = right.route or targets[1:] or block.clause == "class" or block.section.is_bare
    if (kind_of(lead, "NAME") if is_simple and not lead.route else kind_of(lead)) in _UNPACKING:
        (shape,) = lead.children
        shape.expand(None if shape.route else lambda children: 4 < len(children) < 8)
        is_flat = not shape.route or (shape.is_goal and 4 < len(shape.symbols) < 8)
        value = is_flat and varying(block, right, v.PAIR if len(shape.symbols) == 5 else v.TRIPLE)
        text, literal = unpacking(block, shape)
        text = text[1:-1] if text[0] == "(" and ", " in text else text
        return [f"{text} = {_bare(block, value) if value else literal}"]
    want = v.ANYTHING if right.route else v.VALUES | v.OTHER | v.FUNCTION * (block.clause != "class")
    want, bind = place(block, lead, want if not right.route else want & possible(right) | v.OPAQUE)
    is_new = bool(want & v.OTHER)
    if block.clause == "class" and not right.route:
        kind_of(right, "constant", "list_display", "tuple_display", "dict_display")
        return [f"{bind(value := expression(block, right, v.DATA | v.OTHER, _NOT_LITERAL))} = {value.at()}"]
    reads = block.section.reads
    value = expression(block, right, want, ("NAME",) * (is_new and not right.route))
    names = [bind(value) if each is lead else block.declare(value.type).name for each in targets]
    for variable in block.variables:
        if variable.name in names and block.section.reads == reads:
            block.section.set(variable, is_literal=True)
    text = value.text if value.precedence == Precedence.YIELD else _bare(block, value)
    return [" = ".join([*names, text]), *_reported(block, names[0], value.type, text)]


@writes("annotated_assignment")
def annotated_assignment(block: Block, tree: DerivationTree) -> list[str]:
    tree.expand(lambda children: "EQUAL" in children or bool(tree.route) or block.clause == "class")
    target, hint, *right = tree.all("target", "expression")
    if not right:
        type_ = block.section.pick_type(v.DATA)
        text, name = "", block.fresh_name(type_)
    else:
        value = expression(block, right[0], v.ANYTHING if right[0].route else v.DATA)
        text, type_ = f" = {value.at()}", v.stored(value.type)
        is_name = not target.route or kind_of(target) == "NAME"
        name = block.declare(type_, value.hint).name if is_name else place(block, target, v.DATA)[1](value)
    return [f"{name}: {annotation(block, hint, type_)}{text}"]


def _accumulator(host: Block, type_: int, sign: str) -> VariableSymbol:
    return host.set_up(type_, v.EMPTY.get(type_, "") if sign in ("+=", "|=") else "")


@writes("augmented_assignment")
def augmented_assignment(block: Block, tree: DerivationTree) -> list[str]:
    section = block.section
    target, operator, right = tree.expand(lambda children: bool(tree.route) or children[1] != "AT_EQUAL")
    sign = section.engine.language.grammar.label(operator.symbol)
    options = [
        each
        for each in OVERLOADS[sign[:-1]]
        if each.result & each.left & ~v.INDEX and not each.left & v.SMALL
    ]
    options = [each for each in options if can_take(right, each.right)]
    if sign == "@=":
        made = block.set_up(section.pick_type(v.OBJECTS))
        body = [f"self.{field_of(block, section.class_of(made.type), v.INT).name} *= other", "return self"]
        special_method(block, made.type, "__imatmul__", [v.INT], made.type, body).parameters[0].name = "other"
        return [f"{made.name} @= {expression(block, right, v.INTS).at()}"]
    types = sum({each.result for each in options})
    kind = kind_of(target, "NAME") if section.is_bare else kind_of(target)
    if kind == "NAME":
        known = block.assignable(types)
        host = block.parent if block.parent and block.home is not block else block
        variable = section.rng.choice(known) if known else _accumulator(host, section.pick_type(types), sign)
        text, type_ = variable.name, variable.type
    elif kind == "attribute":
        base, owner = instance(block, target.children[0].children[0], bool(target.route) or block.is_exact)
        changed(block, base)
        field = field_of(block, owner, types)
        text, type_ = f"{base}.{field.name}", field.type
    else:
        whole = atom(block, v.TABLE)
        changed(block, whole)
        text, type_ = f"{whole}[{atom(block, v.KEY) if block.function else section.literal(v.KEY)}]", v.INT
    if not (fitting := [each for each in options if each.result == type_]):
        raise Unwritable(sign)
    value = expression(block, right, fitting[0].right)
    if value.text in (text, "0"):
        raise Unwritable("a pointless update")
    if kind == "NAME":
        block.assign(variable)
    return [f"{text} {sign} {value.at()}", *_reported(block, text, type_, f" {sign[:-1]} ")]


@writes("del_stmt")
def del_stmt(block: Block, tree: DerivationTree) -> list[str]:
    section, texts = block.section, []
    for target in tree.all("target"):
        spent = [
            each for each in block.variables if each.is_assignable and (section.is_bare or not each.is_unread)
        ]
        among = ["NAME"] * bool(spent or section.is_bare) + ["subscript"] * (not section.is_bare)
        kind = kind_of(target) if target.route else kind_of(target, *among)
        if kind == "NAME":
            variable = spent[-1] if spent else block.set_up(v.ROW, hint="scratch")
            block.forget(variable)
            texts.append(variable.name)
        elif kind == "attribute":
            base, owner = instance(block, target.children[0].children[0])
            field = section.new_field(owner, v.OPTIONAL, hint="cached_total")
            section.set(field, type=v.ACTION)
            texts.append(f"{base}.{field.name}")
        else:
            texts.append(f"{atom(block, v.LIST)}[{section.literal(v.INT)}:]")
            changed(block, texts[-1].partition("[")[0])
    return [f"del {', '.join(texts)}"]


@writes("expression_stmt")
def expression_stmt(block: Block, tree: DerivationTree) -> list[str]:
    (inner,) = tree.children
    if block.section.is_bare and block is block.section.module:
        known = [shown(block, block.read(each).text, each.type) for each in block.variables]
        if block.section.padding or not known:
            known.append(seed(block))
        return f"print({', '.join(known)})".split("\n")
    if planned_kind(inner) not in (
        "",
        "call",
        "await_expression",
        "yield_expression",
        "yield_from_expression",
    ):
        if len(inner.route) > 1:
            raise Unwritable("its value would be lost")
        return [expression(block, inner, v.ANYTHING).at(Precedence.TUPLE)]
    try:
        value = expression(
            block, inner, v.ACTION | v.ANYTHING * bool(inner.route), ("conditional_expression",)
        )
    except Unwritable:
        if inner.route:
            raise
        return [f"print({atom(block, v.PRINTABLE)})"]
    return [
        value.text
        if value.type & (v.ACTION | v.OPTIONAL)
        else f"print({shown(block, value.at(Precedence.ATOM), value.type)})"
    ]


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
        want = v.accepted_by(function.result) or (v.ANYTHING if right.route else v.DATA | v.OTHER)
        is_final = (
            block.home is block
            and not right.route
            and not function.result & (v.BOOL | v.OPTIONAL) * bool(block.lines)
        )
        value = varying(block, right, want) if is_final else expression(block, right, want)
        text, type_ = f"return {_bare(block, value)}", v.widened(value.type)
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
    return value.text if value.text.isidentifier() else f'"{fault}: " + {value.at(Precedence.SUM)}'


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
    kind = kind_of(error) if error.route else kind_of(error, "call", "NAME")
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
        return [f"pass  # TODO: {block.section.words.function(v.ACTION, lambda _: False).replace('_', ' ')}"]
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
