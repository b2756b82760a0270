"""Writing names, attributes and subscripts. Each finds what it refers to, or has it declared."""

from __future__ import annotations

from collections.abc import Sequence

from branchline.languages.derivation import DerivationTree, Unwritable
from branchline.languages.python.writing import values as v
from branchline.languages.python.writing.dispatch import (
    expression,
    gives,
    is_planned,
    kind_of,
    parts,
    planned_kind,
    possible,
    varying,
)
from branchline.languages.python.writing.scope import Block, ClassSymbol, FunctionSymbol, VariableSymbol
from branchline.languages.python.writing.values import Precedence, Value

_FIELDS = v.VALUES | v.FUNCTION
_MODULE_MEMBERS = (("math", "pi", v.FLOAT), ("string", "digits", v.TEXT))
MOST_FIELDS = 7
DEEPEST_SET_UP = 2
LITERALS = ("constant", "list_display", "tuple_display", "dict_display")


@gives(v.STORED & ~v.NONE, "NAME")
def name(block: Block, tree: DerivationTree, want: int) -> Value:
    """A variable that nothing has read yet comes first, so that every value flows on."""
    section, rng = block.section, block.rng
    types = want & v.STORED
    found = block.visible(types)
    if want & v.SMALL:
        return _constant(block, [each for each in found if each.is_constant and not each.initial], want)
    unread = [each for each in found if each.is_unread]
    if unread and (not unread[0].is_constant or rng.random() < 0.5):
        return block.read(unread[0] if rng.random() < 0.7 else rng.choice(unread))
    data = [each for each in found if not each.is_constant]
    if types & ~v.OBJECTS or len(data) > 1:
        data = [each for each in data if each.name != "self"]
    host = None if section.is_bare else block.host()
    if host and types & v.DATA:
        hosts = (each for each in host.outward if each.deferred and each.open_set_ups < DEEPEST_SET_UP)
        if (earlier := next(hosts, None)) and earlier.home is block.home:
            section.set(earlier, deferred=earlier.deferred - 1)
            return _computed(earlier, types)
    others = [each for each in data if each not in section.mentioned or each.type & v.OBJECTS]
    parameter = block.parameter(types, may_add=not others)
    if parameter or others:
        return block.read(parameter or rng.choice(others))
    own = None if is_planned(block, tree) else receiver_of(block)
    if own and types & _FIELDS & ~v.OBJECTS:
        owner = section.class_of(own.type)
        if any(each.type & types for each in owner.fields) or not (owner.is_sealed or owner.fields[3:]):
            field = field_of(block, owner, types)
            return Value(f"{block.read(own).text}.{field.name}", field.type, hint=field.name)
    if data:
        return block.read(rng.choice(data))
    constants = [each for each in found if each.is_constant]
    if host and not host.function:
        type_ = section.pick_type(types)
        return block.read(block.set_up(type_, section_input(block, type_)))
    if host and host.clause != "class" and not host.open_set_ups and not (constants and rng.random() < 0.3):
        return _computed(host, types)
    if host and host.clause != "class" and not types & ~v.OBJECTS:
        return block.read(block.set_up(section.pick_type(types)))
    return _constant(block, constants, want)


def _constant(block: Block, known: list[VariableSymbol], want: int) -> Value:
    section, rng = block.section, block.rng
    if known and rng.random() < 0.9:
        return block.read(rng.choice(known))
    type_ = section.pick_type(want & v.STORED)
    is_plain = want & v.SMALL and type_ & v.NUMBERS and (section.style.minimal or rng.random() < 0.6)
    if section.is_bare or is_plain or type_ == v.FUNCTION:
        return Value(section.literal(type_), type_, Precedence.AWAIT if type_ & v.INTS else Precedence.ATOM)
    return block.read(section.new_constant(type_))


def _computed(host: Block, want: int) -> Value:
    """A new local variable, whose assignment is derived like any other and goes before this statement."""
    section = host.section
    in_field, depth, reads = section.in_field, section.depth, section.reads
    section.in_field, section.depth, host.open_set_ups = 0, 0, host.open_set_ups + 1
    try:
        never = ("NAME", "constant", "yield_expression", "named_expression")
        value = varying(host, section.tree("expression", "assignment"), want & ~v.NONE, never)
    finally:
        section.in_field, section.depth, host.open_set_ups = in_field, depth, host.open_set_ups - 1
    if value.text.isidentifier():
        return value
    variable = host.set_up(value.type, value.at(), value.hint)
    variable.is_literal, variable.is_alias = section.reads == reads, value.text.startswith("self.")
    return host.read(variable)


def section_input(block: Block, type_: int) -> str:
    """A value that a runnable program reads from standard input; in any other program, a literal."""
    section = block.section
    if type_ & v.OBJECTS:
        made = section.class_of(type_)
        return f"{made.name}({', '.join(section_input(block, each.type) for each in made.parameters)})"
    read = {v.LIST: v.ROW, v.TEXT: v.KEY, v.OPTIONAL: v.INT}.get(type_, type_)
    is_readable = read & (v.SCALARS & ~v.INDEX | v.ROW) and not (block.function or section.is_bare)
    if not (section.style.runnable and is_readable):
        return section.literal(type_)
    known = [each for each in section.inputs if each.type == read]
    if len(known) < (3 if read == v.INT else 1):
        known = [section.add(section.inputs, VariableSymbol(section.module.fresh_name(read), read))]
    return section.rng.choice(known).name


def receiver_of(block: Block) -> VariableSymbol | None:
    return next((each for each in block.visible(v.OBJECTS) if each.name == "self"), None)


def instance(block: Block, tree: DerivationTree, may_declare: bool = True) -> tuple[str, ClassSymbol]:
    """The object before a dot, which in a method is mostly `self`."""
    section, own = block.section, receiver_of(block)
    is_scarce = section.spare <= 0 and not any(each.is_helper for each in section.classes)
    if own and not tree.route and (is_scarce or (kind_of(tree) == "NAME" and section.rng.random() < 0.85)):
        value = block.read(own)
    elif is_scarce and not may_declare:
        raise Unwritable("no room for a class")
    else:
        value = expression(block, tree, v.OBJECTS, ("call", "subscript") * (section.spare <= 0))
    return value.at(Precedence.ATOM), section.class_of(value.type)


def field_of(block: Block, owner: ClassSymbol, want: int, is_needed: bool = True) -> VariableSymbol:
    section = block.section
    found = [each for each in owner.fields if each.type & want]
    is_full = len(owner.fields) >= MOST_FIELDS
    if found and (is_full or owner.is_sealed or section.rng.random() < 1 - 0.3 / len(found) ** 2):
        section.mentioned.append(block.rng.choice([x for x in found if x not in section.mentioned] or found))
        return section.mentioned[-1]
    if is_full and not is_needed:
        raise Unwritable("the class has enough fields")
    return section.new_field(owner, section.pick_type(want & _FIELDS, after=owner.type * owner.is_helper))


@gives(_FIELDS & ~v.NONE, "attribute")
def attribute(block: Block, tree: DerivationTree, want: int) -> Value:
    section, base = block.section, parts(tree)[0]
    members = [each for each in _MODULE_MEMBERS if each[2] & want]
    if members and not is_planned(block, tree) and kind_of(base) == "NAME" and section.rng.random() < 0.08:
        module, member, type_ = section.rng.choice(members)
        return Value(f"{section.require(module)}.{member}", type_)
    text, owner = instance(block, base, is_planned(block, tree))
    field = field_of(block, owner, want, is_planned(block, tree))
    return Value(f"{text}.{field.name}", field.type, hint=field.name)


def special_method(
    block: Block, type_: int, name: str, parameters: Sequence[int], result: int, body: Sequence[str] = ()
) -> FunctionSymbol:
    """Finds or declares the method behind an operator. Without a `body`, one is derived later."""
    section = block.section
    owner = section.class_of(type_)
    if known := next((each for each in owner.methods if each.name == name), None):
        is_same = known.result == result and [each.type for each in known.parameters] == [*parameters]
        if not (is_same and block.can_call(known)):
            raise Unwritable(name)
        return known
    function = section.new_helper([VariableSymbol("", each) for each in parameters], result, owner, name)
    function.is_async = name in ("__aenter__", "__aexit__", "__aiter__", "__anext__")
    function.lines, function.is_unread = list(body), False
    return function


def _slice(block: Block, tree: DerivationTree) -> str:
    texts, colons = [], 0
    for child in tree.children:
        colons += child.symbol == "COLON"
        bound = v.INT | v.SMALL if colons == 2 and not child.route else v.INTS
        if child.symbol == "expression" and not child.route and kind_of(child) == "constant":
            bound = v.SMALL | (v.INT if colons else v.INDEX)
        texts.append(":" if child.symbol == "COLON" else expression(block, child, bound).at(Precedence.OR))
    return "".join(texts)


@gives(_FIELDS & ~v.NONE, "subscript")
def subscript(block: Block, tree: DerivationTree, want: int) -> Value:
    """What no list or dict gives, such as `a[b, c]`, a class gives through `__getitem__`."""
    section = block.section
    base, *indexes = parts(tree)[:-1:2]
    sliced = v.LISTS * bool(want & v.LIST) | v.TEXTS * bool(want & v.TEXT) | v.TUPLES * bool(want & v.TUPLE)
    sliced |= want & v.WORDS
    indexed = (v.ROW | v.PAIR | v.TRIPLE | v.TABLE) * bool(want & v.INT) | v.KEYS * bool(want & v.KEY)
    sliced, indexed = sliced & possible(base), indexed & possible(base)
    if planned_kind(indexes[0]) and indexes[0].route[0].children == ("expression",):
        keys = possible(indexes[0])
        indexed &= v.TABLE * bool(keys & v.KEY) | ~v.TABLE * bool(keys & v.INDEX)
    among = ["slice"] * bool(sliced) + ["expression"] * bool(indexed)
    planned = indexes[0].route[0].children[0] if indexes[0].route else ""
    if among and not indexes[1:] and (not planned or planned in among):
        if kind_of(indexes[0], *among) == "slice":
            whole = expression(block, base, sliced, LITERALS)
            text, type_ = _slice(block, indexes[0].children[0]), v.widened(whole.type)
        else:
            whole = expression(block, base, indexed, LITERALS)
            index = expression(block, indexes[0].children[0], v.KEY if whole.type == v.TABLE else v.INDEX)
            text, type_ = index.at(), v.KEY if whole.type == v.KEYS else v.INT
        return Value(f"{whole.at(Precedence.ATOM)}[{text}]", type_)
    if not is_planned(block, tree) and (section.spare < 3 or want & v.DATA):
        raise Unwritable(tree.symbol)
    whole = expression(block, base, v.OBJECTS, ("subscript",))
    texts = [
        _slice(block, each.children[0])
        if kind_of(each) == "slice"
        else varying(block, each.children[0], v.PRINTABLE).at()
        for each in indexes
    ]
    result = special_method(block, whole.type, "__getitem__", [v.OTHER], section.pick_type(want)).result
    return Value(f"{whole.at(Precedence.ATOM)}[{', '.join(texts)}]", result)


def changed(block: Block, name: str) -> None:
    """A variable that was changed in place has to be read again, unless it belongs to the caller."""
    for variable in block.visible(v.VALUES):
        if variable.name == name.partition(".")[0] != "self":
            if variable.is_constant and block.host() and not variable.type & v.DICTS:
                raise Unwritable("a constant would change")
            is_given = variable.is_constant or (block.function and variable in block.function.parameters)
            is_own = not (is_given or variable.is_alias or variable.type & v.OBJECTS)
            block.section.set(variable, is_unread=is_own, is_literal=False)
