"""Writing f-strings, the displays of collections, and comprehensions."""

from __future__ import annotations

from branchline.languages.derivation import DerivationTree, Unwritable
from branchline.languages.python.writing import values as v
from branchline.languages.python.writing.dispatch import (
    atom,
    condition,
    expression,
    gives,
    kind_of,
    planned_kind,
    possible,
    varying,
)
from branchline.languages.python.writing.operators import caption
from branchline.languages.python.writing.references import special_method
from branchline.languages.python.writing.scope import Block
from branchline.languages.python.writing.values import Precedence, Value

_LONGEST = 5
_CONVERSIONS = {"AS_REPR": "!r", "AS_STR": "!s", "AS_ASCII": "!a"}


@gives(v.TEXT, "f_string")
@gives(v.OPAQUE, "t_string")
def f_string(block: Block, tree: DerivationTree, want: int) -> Value:
    """Before Python 3.12 a field cannot hold the quotes of a string around it, so inner ones are single."""
    section = block.section
    parts = tree.expand(None if tree.route else lambda children: "replacement_field" in children[:9])[1:-1]
    section.in_field += 1
    fields = {at: _field(block, part, not at > 1) for at, part in enumerate(parts) if part.symbol != "TEXT"}
    section.in_field -= 1
    texts = []
    for at in range(len(parts)):
        if at in fields:
            texts.append(fields[at][0])
        elif at + 1 in fields:
            texts.append(f"{', ' * bool(at)}{caption(block, fields[at + 1][1])}: ")
        else:
            texts.append(section.rng.choice((" in all", " so far", " today")) if at else section.words.text())
    text = "".join(texts)
    if "'" in text and (section.in_field or '"' in text):
        raise Unwritable("no kind of quote is left")
    is_template = tree.symbol == "t_string"
    text = tree.symbol[0] + '"' + text.replace('"', "'") + '"'
    return Value(text, v.OPAQUE if is_template else v.TEXT, hint="template" if is_template else "message")


def _field(block: Block, tree: DerivationTree, may_be_text: bool) -> tuple[str, Value]:
    inner, spec = tree.children[1], tree.child("format_spec")
    conversion = "".join(_CONVERSIONS.get(symbol, "") for symbol in tree.symbols)
    want = v.NUMBERS | v.KEY | v.TEXT * (may_be_text and not conversion)
    value = varying(
        block,
        inner,
        want if possible(inner) & want and planned_kind(inner) != "comparison" else v.PRINTABLE,
    )
    if spec and not value.type & (v.NUMBERS | v.TEXTS) and not conversion:
        raise Unwritable("it takes no format")
    text = value.at(Precedence.OR) + conversion
    if spec:
        text += ":" + _format(block, spec.children[1:], value.type == v.FLOAT and not conversion)
    return "{" + " " * text.startswith("{") + text + "}", value


def _format(block: Block, parts: list[DerivationTree], is_float: bool) -> str:
    """An alignment, then a width whose digits come from the other parts. Surplus parts are empty strings."""
    if [part.symbol for part in parts] == ["TEXT"]:
        return ".2f" if is_float else ">6"
    if any(part.route for part in parts):
        raise Unwritable("format_spec")
    texts, has_width = [], False
    for at, part in enumerate(parts):
        if part.symbol == "TEXT":
            texts.append("0" if at else ">")
        elif has_width and len(parts) > 3:
            texts.append('{""}')
        else:
            texts.append(
                "{" + atom(block, v.INDEX | v.SMALL if at > 1 or len(parts) > 2 else v.INT | v.SMALL) + "}"
            )
            has_width = True
    return "".join(texts)


@gives(v.STARRED, "starred_expression")
def starred_expression(block: Block, tree: DerivationTree, want: int) -> Value:
    return Value("*" + expression(block, tree.children[1], v.ITERABLES).at(Precedence.BIT_OR), v.STARRED)


_SEQUENCE_TYPES = {
    "list_display": ((v.ROW, 2, 99), (v.LIST, 0, 99), (v.KEYS, 2, 3)),
    "tuple_display": ((v.PAIR, 2, 2), (v.TRIPLE, 3, 3), (v.TUPLE, 0, 99), (v.KEYS, 2, 3)),
    "set_display": ((v.SET, 1, 99),),
}
"""For each display, its types with the fewest and most elements that each can have."""


@gives(v.LISTS | v.KEYS | v.OTHER | v.OPAQUE, "list_display")
@gives(v.TUPLES | v.KEYS | v.OTHER | v.OPAQUE, "tuple_display")
@gives(v.SET, "set_display")
def sequence_display(block: Block, tree: DerivationTree, want: int) -> Value:
    section, is_set = block.section, tree.symbol == "set_display"
    is_stored = bool(tree.context) and tree.context[-1].startswith(
        ("assign", "annot", "return", "param", "keyw")
    )

    def types(children: tuple[str, ...]) -> list[int]:
        size = (len(children) - 1) // 2
        if not tree.route and (size > _LONGEST or not (size or is_stored)):
            return []
        found = [
            type_
            for type_, fewest, most in _SEQUENCE_TYPES[tree.symbol]
            if type_ & want and fewest <= size <= most
        ]
        return found or [want & v.OTHER or want & v.OPAQUE] * bool(want & (v.OTHER | v.OPAQUE) and not is_set)

    tree.expand(lambda children: bool(types(children)))
    elements, type_ = tree.all("expression"), types(tree.symbols)[0]
    planned = next((each for each in elements if each.route), None)
    if planned and planned_kind(planned) == "starred_expression":
        type_ = v.widened(type_)
    elif not is_set and want & v.OTHER and elements[1:] and section.rng.random() < 0.8:
        type_ = v.OTHER
    elif planned and not possible(planned) & (v.KEY if type_ == v.KEYS else v.INT) and not is_set:
        type_ = v.OTHER if possible(planned) & v.PRINTABLE else v.OPAQUE
    like = {v.KEYS: v.KEY, v.OTHER: v.PRINTABLE, v.OPAQUE: v.ANYTHING}.get(type_, v.INTS)
    texts: list[str] = []
    for element in elements:
        may_star = (
            type_ & (v.LIST | v.TUPLE | v.SET)
            and not want & v.SMALL
            and (element.route or not (texts or planned))
        )
        text = expression(block, element, like | v.STARRED * bool(may_star)).at()
        if text in texts and type_ & (v.KEYS | v.SET):
            spare = [f'"{key}"' for key in section.words.keys] if type_ == v.KEYS else map(str, range(1, 99))
            text = next(each for each in spare if each not in texts)
        texts.append(text)
    text = ", ".join(texts)
    if tree.symbol != "tuple_display":
        return Value(f"{{{text}}}" if is_set else f"[{text}]", type_)
    return (
        Value(text, type_, Precedence.TUPLE)
        if texts[1:] and "*" not in text
        else Value(f"({text}{',' * (len(texts) == 1)})", type_)
    )


@gives(v.DICTS | v.OTHER | v.OPAQUE, "dict_display")
def dict_display(block: Block, tree: DerivationTree, want: int) -> Value:
    section = block.section
    is_table = not want & (v.DICT | v.OTHER | v.OPAQUE)
    is_stored = bool(tree.context) and tree.context[-1].startswith(("assign", "annot", "param"))
    sizes = range(3, 4) if is_table else range(not is_stored, 4)
    tree.expand(None if tree.route and not is_table else lambda children: (len(children) - 1) // 2 in sizes)
    keys = [
        f'"{key}"'
        for key in (*section.words.keys, *section.words.subject.texts, *section.words.subject.counts)
    ]
    texts, type_ = [], v.TABLE if len(tree.all("dict_item")) == 3 else v.DICT
    is_numeric = want & v.DICTS and (not want & v.OTHER or section.rng.random() < 0.4)
    for item, literal in zip(tree.all("dict_item"), keys):
        parts = item.expand(lambda children: not is_table or "COLON" in children)
        if parts[0].symbol != "expression":
            texts.append("**" + expression(block, parts[1], v.DICTS).at(Precedence.BIT_OR))
            type_ = v.widened(type_)
            continue
        key = literal
        if parts[0].route or not (is_table or kind_of(parts[0]) == "constant"):
            key, type_ = (
                expression(block, parts[0], v.TEXTS, ("constant",) * (not parts[0].route)).at(),
                v.widened(type_),
            )
        value = expression(
            block,
            parts[2],
            v.INTS
            if possible(parts[2]) & v.INT and is_numeric
            else v.ANYTHING
            if item.route
            else v.PRINTABLE,
        )
        if not value.type & v.INTS:
            type_ = v.OTHER if value.type & v.PRINTABLE and type_ != v.OPAQUE else v.OPAQUE
        texts.append(f"{key}: {value.at()}")
    type_ = next((each for each in (type_, v.widened(type_)) if each & want), v.common(type_, v.OTHER))
    return Value("{" + ", ".join(texts) + "}", type_)


def iteration(outer: Block, inner: Block, tree: DerivationTree, is_async: bool, is_first: bool = True) -> str:
    """`for target in iterable`, for a statement or a comprehension. The variables belong to `inner`."""
    section = outer.section
    target, iterable = tree.all("target", "expression")[:2]
    if is_async:
        if outer.home.clause != "async def" or "lambda" in outer.context:
            raise Unwritable("async")
        value = expression(outer, iterable, v.OBJECTS)
        body = [f"for value in {section.literal(v.ROW)}:", "    yield value"]
        special_method(outer, value.type, "__aiter__", [], v.STREAM, body)
        return f"async for {inner.declare(v.INT, is_assignable=False).name} in {value.at(Precedence.OR)}"
    kind = (
        kind_of(target, "NAME")
        if iterable.route or not is_first
        else kind_of(target, "NAME", "tuple_target", "list_target")
    )
    if kind != "NAME":
        value = expression(outer, iterable, v.ITEMS | v.PAIRS, ("NAME", "attribute", "subscript"))
        types = (v.KEY if value.type == v.ITEMS else v.INT, v.INT)
        names = ", ".join(inner.declare(each, is_assignable=False).name for each in types)
        return f"for {f'[{names}]' if kind == 'list_target' else names} in {value.at(Precedence.OR)}"
    want = v.ITERABLES | v.KEYS | v.TABLE if is_first else v.SEQUENCES | v.SMALL
    if iterable.route:
        # The order of a set must not reach an output that is kept as a test's expected one.
        is_orderless = not section.style.runnable or tree.context[-1:] == ("set_comprehension",)
        want = want & ~v.SMALL | v.DICT | v.TEXT | v.SET * is_orderless
    value = expression(outer, iterable, want, () if iterable.route else ("constant", "dict_display"))
    type_ = v.KEY if value.type & (v.KEYS | v.TABLE) else v.TEXT if value.type & (v.DICT | v.TEXT) else v.INT
    name = inner.declare(type_, "letter" * (value.type == v.TEXT), is_assignable=False).name
    return f"for {name} in {value.at(Precedence.OR)}"


@gives(v.LIST | v.OTHER | v.OPAQUE, "list_comprehension")
@gives(v.SET, "set_comprehension")
@gives(v.DICT, "dict_comprehension")
@gives(v.STREAM | v.OPAQUE, "generator_expression")
def comprehension(block: Block, tree: DerivationTree, want: int) -> Value:
    inner = Block(block.section, block, "comprehension")
    clauses = []
    for at, clause in enumerate(tree.all("comprehension_clause")):
        is_async = (
            clause.expand(None if clause.route else lambda children: children[0] == "FOR")[0].symbol
            == "ASYNC"
        )
        if is_async and tree.symbol == "generator_expression":
            raise Unwritable("nothing could consume it")
        clauses.append(iteration(inner, inner, clause, is_async, is_first=not at))
        loop_variables = inner.variables[:]
        clauses += [f"if {condition(inner, test, Precedence.OR)}" for test in clause.all("expression")[1:]]
        for variable in loop_variables:
            variable.is_unread = True
    *key, element = tree.all("expression")
    head = f"{varying(inner, key[0], v.TEXTS).at()}: " if key else ""
    is_usual = possible(element) & v.INT and want & ~(v.OTHER | v.OPAQUE)
    value = varying(inner, element, v.INTS if is_usual else v.ANYTHING if want & v.OPAQUE else v.PRINTABLE)
    if inner.variables[0].is_unread and inner.variables[-1].is_unread and not tree.route:
        raise Unwritable("the loop's variable is not used")
    text = f"{head}{value.at()} {' '.join(clauses)}"
    if tree.symbol == "generator_expression":
        return Value(text, v.STREAM if value.type & v.INTS else v.OPAQUE, Precedence.GENERATOR)
    if tree.symbol == "list_comprehension":
        return Value(
            f"[{text}]", v.LIST if value.type & v.INTS else v.OTHER if value.type & v.PRINTABLE else v.OPAQUE
        )
    if not value.type & v.INTS:
        raise Unwritable(tree.symbol)
    return Value(f"{{{text}}}", v.DICT if key else v.SET)
