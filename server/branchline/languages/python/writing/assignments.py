"""Writing assignments and `del`, and their targets."""

from __future__ import annotations

import re
from collections.abc import Callable

from branchline.languages.derivation import DerivationTree, Unwritable
from branchline.languages.python.writing import values as v
from branchline.languages.python.writing.annotations import annotation
from branchline.languages.python.writing.dispatch import (
    atom,
    expression,
    kind_of,
    possible,
    usual,
    usual_kind,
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
from branchline.languages.python.writing.scope import Block, VariableSymbol
from branchline.languages.python.writing.values import Precedence, Value

_UNPACKING = ("tuple_target", "list_target")
_NOT_LITERAL = ("NAME", "call", "attribute", "subscript")
_OPERATOR = re.compile(r" (?:[-+*/%<>=!&|^]+|and|or) ")
Binder = Callable[[Value], str]


def bare(block: Block, value: Value) -> str:
    """The value of an assignment or a return. The profile decides whether a tuple has brackets."""
    spelling = value.precedence == Precedence.TUPLE and kind_of(block.section.tree("tuple_spelling"))
    return value.text if spelling == "BARE_TUPLE" else value.at()


def _item(block: Block, tree: DerivationTree) -> str:
    """An element of a list or a dict, to be changed."""
    section, context = block.section, tree.context[-1:]
    whole = expression(block, section.tree("expression", *context, "subscript"), v.ROW | v.DICTS | v.PLACE)
    keys = {v.ROW: v.INDEX, v.TABLE: v.KEY}.get(whole.type, v.TEXTS)
    key = expression(block, section.tree("expression", *context, "subscript.index"), keys)
    changed(block, whole.text)
    return f"{whole.at(Precedence.ATOM)}[{key.at()}]"


def _awaits_use(block: Block, variable: VariableSymbol) -> bool:
    """Whether this block gave it a value that another assignment would throw away."""
    return variable.is_unread and (
        variable in block.variables or any(line.startswith(f"{variable.name} = ") for line in block.lines)
    )


def place(block: Block, tree: DerivationTree, want: int) -> tuple[int, Binder]:
    """The types that a simple target can take, and a function that binds it once the value is written."""
    section, rng, (child,) = block.section, block.rng, tree.children
    if child.symbol == "subscript":
        text = _item(block, child)
        return want & v.INTS, lambda _: text
    if child.symbol == "attribute":
        base, owner = instance(block, child.children[0], bool(tree.route) or block.is_exact)
        changed(block, base)

        def bind_field(value: Value) -> str:
            fields = [each for each in owner.fields if v.accepted_by(each.type) & value.type]
            names = [each.name for each in fields if f"{base}.{each.name}" != value.text]
            if names and (value.name in names or rng.random() < 0.85):
                return f"{base}.{value.name if value.name in names else rng.choice(names)}"
            return f"{base}.{section.new_field(owner, v.stored(value.type), hint=value.name).name}"

        return want & v.DATA, bind_field
    known = [each for each in block.assignable(want) if not _awaits_use(block, each)]
    if block.home is not block and (block.is_last or block.is_exact) and not section.is_bare:
        known = [each for each in known if each not in block.variables]
        known = [each for each in known if each.is_unread] or known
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


def integer_target(block: Block, scope: Block, target: DerivationTree) -> str:
    """If it is a name, it is a new variable of `scope`."""
    if kind_of(target) == "NAME":
        return scope.declare(v.INT).name
    return place(block, target, v.INT)[1](Value("", v.INT))


def _has_two_or_three(children: tuple[str, ...]) -> bool:
    return 4 < len(children) < 8


def unpacking(block: Block, tree: DerivationTree) -> tuple[str, str]:
    """A tuple or list of new integer variables, and a value of the same shape."""
    targets, parts = usual(tree, _has_two_or_three)[1:-1:2], {}
    for target in sorted(targets, key=lambda each: not each.route):  # so that a subscript reads none of them
        kind = usual_kind(target, "NAME")
        if kind in _UNPACKING:
            parts[target] = unpacking(block, target.children[0])
        elif kind == "starred_target":
            parts[target] = "*" + block.declare(v.LIST, "rest").name, block.section.literal(v.INT)
        else:
            parts[target] = integer_target(block, block, target), block.section.literal(v.INT)
    texts, values = ([parts[each][side] for each in targets] for side in (0, 1))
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
    is_simple = is_simple or bool(is_dead_end and kind_of(lead) in _UNPACKING)
    if (usual_kind(lead, "NAME") if is_simple else kind_of(lead)) in _UNPACKING:
        (shape,) = lead.children
        usual(shape, _has_two_or_three)
        is_flat = not shape.route or (shape.is_goal and _has_two_or_three(shape.symbols))
        value = is_flat and varying(block, right, v.PAIR if len(shape.symbols) == 5 else v.TRIPLE)
        text, literal = unpacking(block, shape)
        text = text[1:-1] if text[0] == "(" and ", " in text else text
        return [f"{text} = {bare(block, value) if value else literal}"]
    want = v.ANYTHING & possible(right) | v.OPAQUE if right.route else v.VALUES | v.OTHER
    want, bind = place(block, lead, want)
    is_new = bool(want & v.OTHER)
    if block.clause == "class" and not right.route:
        kind_of(right, "constant", "list_display", "tuple_display", "dict_display")
        return [f"{bind(value := expression(block, right, v.DATA | v.OTHER, _NOT_LITERAL))} = {value.at()}"]
    reads = block.section.reads
    value = expression(block, right, want, ("NAME",) * is_new)
    names = [bind(value) if each is lead else block.declare(value.type).name for each in targets]
    for variable in block.variables:
        if variable.name in names and block.section.reads == reads:
            block.section.set(variable, is_literal=True)
    text = value.text if value.precedence == Precedence.YIELD else bare(block, value)
    return [" = ".join([*names, text]), *_reported(block, names[0], value.type, text)]


@writes("annotated_assignment")
def annotated_assignment(block: Block, tree: DerivationTree) -> list[str]:
    usual(tree, lambda children: "EQUAL" in children or block.clause == "class")
    target, hint, *right = tree.all("target", "expression")
    if not right:
        type_ = block.section.pick_type(v.DATA)
        owner = block.owner if block.owner and not block.owner.is_sealed else None
        text, name = "", block.section.new_field(owner, type_).name if owner else block.fresh_name(type_)
    else:
        value = expression(block, right[0], v.ANYTHING if right[0].route else v.DATA)
        text, type_ = f" = {value.at()}", v.stored(value.type)
        is_name = not target.route or kind_of(target) == "NAME"
        name = block.declare(type_, value.hint).name if is_name else place(block, target, v.DATA)[1](value)
    return [f"{name}: {annotation(block, hint, type_)}{text}"]


@writes("augmented_assignment")
def augmented_assignment(block: Block, tree: DerivationTree) -> list[str]:
    section = block.section
    target, operator, right = usual(tree, lambda children: children[1] != "AT_EQUAL")
    sign = section.engine.language.grammar.label(operator.symbol)
    options = [each for each in OVERLOADS[sign[:-1]] if each.result & each.left & ~v.INDEX]
    options = [each for each in options if not each.left & v.SMALL and can_take(right, each.right)]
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
        if not known:
            type_ = section.pick_type(types)
            known = [host.set_up(type_, v.EMPTY.get(type_, "") * (sign in ("+=", "|=")))]
        variable = section.rng.choice(known)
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
        value = Value(section.literal(type_), type_)
    if kind == "NAME":
        block.assign(variable)
    return [f"{text} {sign} {value.at()}", *_reported(block, text, type_, f" {sign[:-1]} ")]


@writes("del_stmt")
def del_stmt(block: Block, tree: DerivationTree) -> list[str]:
    section, texts = block.section, []
    for target in tree.all("target"):
        spent = [x for x in block.variables if x.is_assignable and (section.is_bare or not x.is_unread)]
        among = ["NAME"] * bool(spent or section.is_bare) + ["subscript"] * (not section.is_bare)
        kind = usual_kind(target, *among)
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
