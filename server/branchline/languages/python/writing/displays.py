"""Writing f-strings, the displays of collections, and comprehensions."""

from __future__ import annotations

from functools import cache, reduce
from operator import or_

from branchline.languages.derivation import DerivationTree, Unwritable
from branchline.languages.derivation.choices import Filter
from branchline.languages.python.writing import values as v
from branchline.languages.python.writing.dispatch import (
    atom,
    condition,
    expression,
    gives,
    kind_of,
    planned_kind,
    possible,
    usual,
    varying,
)
from branchline.languages.python.writing.references import special_method
from branchline.languages.python.writing.scope import Block
from branchline.languages.python.writing.values import Precedence, Value

_LONGEST, _LONGEST_LOCAL, _LONGEST_TABLE = 5, 8, 300
_MOST_ROWS = 16
_OF_TEXTS = v.DICT | v.TEXT | v.WORDS
_CONVERSIONS = {"AS_REPR": "!r", "AS_STR": "!s", "AS_ASCII": "!a"}


@gives(v.TEXT, "f_string")
@gives(v.OPAQUE, "t_string")
def f_string(block: Block, tree: DerivationTree, want: int) -> Value:
    """Before Python 3.12 a field cannot hold the quotes of a string around it, so inner ones are single."""
    section = block.section
    parts = usual(tree, lambda children: "replacement_field" in children[:9])[1:-1]
    section.in_field += 1
    fields = {at: _field(block, part, not at > 1) for at, part in enumerate(parts) if part.symbol != "TEXT"}
    section.in_field -= 1
    texts = []
    for at in range(len(parts)):
        if at in fields:
            texts.append(fields[at][0])
        elif at + 1 in fields:
            texts.append(f"{', ' * bool(at)}{section.words.caption(fields[at + 1][1])}: ")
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
    is_usual = possible(inner) & want and planned_kind(inner) != "comparison"
    value = varying(block, inner, want if is_usual else v.PRINTABLE)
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
            texts.append("{" + atom(block, v.SMALL | (v.INDEX if parts[2:] else v.INT)) + "}")
            has_width = True
    return "".join(texts)


@gives(v.STARRED, "starred_expression")
def starred_expression(block: Block, tree: DerivationTree, want: int) -> Value:
    return Value("*" + expression(block, tree.children[1], v.ITERABLES).at(Precedence.BIT_OR), v.STARRED)


_ANY_SIZE = ((v.OTHER, 0, 999), (v.OPAQUE, 0, 999))
_SEQUENCE_TYPES = {
    "list_display": ((v.ROW, 2, 999), (v.LIST, 0, 999), (v.WORDS, 0, 999), (v.KEYS, 2, 3), *_ANY_SIZE),
    "tuple_display": ((v.PAIR, 2, 2), (v.TRIPLE, 3, 3), (v.TUPLE, 0, 999), (v.KEYS, 2, 3), *_ANY_SIZE),
    "set_display": ((v.SET, 1, 999),),
}
"""For each display, its types with the fewest and most elements that each can have."""
_ELEMENTS = {
    **dict.fromkeys((v.ROW, v.PAIR, v.TRIPLE), v.INTS),
    **dict.fromkeys((v.LIST, v.TUPLE, v.SET), v.INTS | v.STARRED),
    v.KEYS: v.KEY,
    v.WORDS: v.TEXTS,
    v.OTHER: v.PRINTABLE | v.STARRED,
    v.OPAQUE: v.ANYTHING | v.STARRED,
}


@cache
def _of_size(fewest: int, most: int) -> Filter:
    return lambda children: fewest <= (len(children) - 1) // 2 <= most


def _items(block: Block, tree: DerivationTree, fewest: int, most: int) -> list[DerivationTree]:
    """Only a display that is stored can be empty, and only a constant can be a long table."""
    site = tree.context[-1] if tree.context else ""
    is_stored = site.startswith(("assign", "annot", "return", "param", "keyw")) and block.parent
    is_table = block is block.section.top and block.section.room > 4
    longest = _LONGEST if site != "assignment" else _LONGEST_TABLE if is_table else _LONGEST_LOCAL
    if not tree.route:
        tree.select(_of_size(max(fewest, not is_stored), min(most, longest)))
    return tree.all("expression", "dict_item")[: None if tree.route else _MOST_ROWS]


def _like(block: Block, tree: DerivationTree, first: DerivationTree, model: Value, want: int) -> Value:
    """An element of the same kind and type as the first, as those of one collection tend to be."""
    if tree.route or first.route or not first.symbols[0].endswith(("constant", "_display")):
        return expression(block, tree, want)
    kind_of(tree, first.symbols[0])
    if first.symbols[0] == "tuple_display":
        tree.children[0].fix(first.children[0].symbols)
    return expression(block, tree, v.accepted_by(v.widened(model.type)) & want or want)


@gives(v.LISTS | v.KEYS | v.WORDS | v.OTHER | v.OPAQUE, "list_display")
@gives(v.TUPLES | v.KEYS | v.OTHER | v.OPAQUE, "tuple_display")
@gives(v.SET, "set_display")
def sequence_display(block: Block, tree: DerivationTree, want: int) -> Value:
    """Each element rules out the types that cannot hold it. The planned one is written first."""
    rows, words = [row for row in _SEQUENCE_TYPES[tree.symbol] if row[0] & want], block.section.words
    elements = _items(block, tree, min(row[1] for row in rows), max(row[2] for row in rows))
    types = [type_ for type_, fewest, most in rows if fewest <= len(elements) <= most]
    values: dict[DerivationTree, Value] = {}
    for element in sorted(elements, key=lambda each: not each.route):
        like = reduce(or_, [_ELEMENTS[type_] for type_ in types], 0)
        like &= ~v.STARRED if want & v.SMALL or (values and not element.route) else -1
        if values and (tree.symbol != "tuple_display" or elements[3:]):
            value = _like(block, element, *next(iter(values.items())), like)
        else:
            value = expression(block, element, like)
        if value in values.values() and value.type & (v.INT | v.TEXTS) and not value.text.isidentifier():
            spare = map(str, range(1, 99)) if value.type == v.INT else words.strings(value.type)
            taken = [each.text for each in values.values()]
            value = Value(next((each for each in spare if each not in taken), value.text), value.type)
        elif value in values.values() and value.type != v.BOOL and not tree.route:
            value = expression(block, element.fresh(), like, ("NAME",))
        values[element] = value
        types = [type_ for type_ in types if _ELEMENTS[type_] & value.type]
    if not types:
        raise Unwritable(tree.symbol)
    text = ", ".join(values[each].at() for each in elements)
    if tree.symbol != "tuple_display":
        return Value(f"{{{text}}}" if tree.symbol == "set_display" else f"[{text}]", types[0])
    if elements[1:] and "*" not in text:
        return Value(text, types[0], Precedence.TUPLE)
    return Value(f"({text}{',' * (len(elements) == 1)})", types[0])


def _has_number_as_key(item: DerivationTree) -> bool:
    key = item.children[0]
    return key.symbol == "expression" and kind_of(key) == "constant" and kind_of(key.children[0]) == "INTEGER"


@gives(v.DICTS | v.OTHER | v.OPAQUE, "dict_display")
def dict_display(block: Block, tree: DerivationTree, want: int) -> Value:
    is_table = not want & (v.DICT | v.OTHER | v.OPAQUE)
    items = _items(block, tree, *((3, 3) if is_table else (0, 999)))
    entries: dict[str, str] = {}
    type_ = v.TABLE if len(items) == 3 else v.DICT
    like = v.PRINTABLE if want & (v.OTHER | v.OPAQUE) else v.INTS
    first: tuple[DerivationTree, Value] | None = None
    keys = block.section.words.strings(v.TEXT)
    if want & v.OTHER and items and not tree.route and _has_number_as_key(items[0]):
        keys, type_ = list(map(str, range(1, len(items) + 1))), v.OTHER
    for item, key in zip(items, keys):
        parts = item.expand(lambda children: not is_table or "COLON" in children)
        if parts[0].symbol != "expression":
            entries[key] = "**" + expression(block, parts[1], v.DICTS).at(Precedence.BIT_OR)
            type_ = v.widened(type_)
            continue
        if parts[0].route or not (is_table or first or kind_of(parts[0]) == "constant"):
            computed = expression(block, parts[0], v.TEXTS, ("constant",)).at()
            key, type_ = key if computed in entries else computed, v.widened(type_)
        if parts[2].route and not possible(parts[2]) & v.INT:
            value = expression(block, parts[2], v.ANYTHING)
        else:
            value = _like(block, parts[2], *first, like) if first else expression(block, parts[2], like)
        first = first or (parts[2], value)
        if not value.type & v.INTS:
            type_ = v.OTHER if value.type & v.PRINTABLE and type_ != v.OPAQUE else v.OPAQUE
        entries[key] = f"{key}: {value.at()}"
    type_ = next((each for each in (type_, v.widened(type_)) if each & want), v.common(type_, v.OTHER))
    return Value("{" + ", ".join(entries.values()) + "}", type_)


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
    kind = kind_of(target, "NAME", *("tuple_target", "list_target") * (is_first and not iterable.route))
    if kind != "NAME":
        value = expression(outer, iterable, v.ITEMS | v.PAIRS, ("NAME", "attribute", "subscript"))
        types = (v.KEY if value.type == v.ITEMS else v.INT, v.INT)
        names = ", ".join(inner.declare(each, is_assignable=False).name for each in types)
        return f"for {f'[{names}]' if kind == 'list_target' else names} in {value.at(Precedence.OR)}"
    want = v.LISTS | v.TUPLE | v.STREAM | v.KEYS | v.WORDS | v.TABLE if is_first else v.SEQUENCES | v.SMALL
    if iterable.route:
        # The order of a set must not reach an output that is kept as a test's expected one.
        is_orderless = not section.style.runnable or tree.context[-1:] == ("set_comprehension",)
        want = want & ~v.SMALL | v.TUPLES | v.DICT | v.TEXT | v.SET * is_orderless
    value = expression(outer, iterable, want, ("constant", "dict_display"))
    type_ = v.KEY if value.type & (v.KEYS | v.TABLE) else v.TEXT if value.type & _OF_TEXTS else v.INT
    name = inner.declare(type_, "letter" * (value.type == v.TEXT), is_assignable=False).name
    return f"for {name} in {value.at(Precedence.OR)}"


@gives(v.LIST | v.WORDS | v.OTHER | v.OPAQUE, "list_comprehension")
@gives(v.SET, "set_comprehension")
@gives(v.DICT, "dict_comprehension")
@gives(v.STREAM | v.OPAQUE, "generator_expression")
def comprehension(block: Block, tree: DerivationTree, want: int) -> Value:
    inner = Block(block.section, block, "comprehension")
    clauses = []
    for at, clause in enumerate(tree.all("comprehension_clause")):
        is_async = usual(clause, lambda children: children[0] == "FOR")[0].symbol == "ASYNC"
        if is_async and tree.symbol == "generator_expression":
            raise Unwritable("nothing could consume it")
        clauses.append(iteration(inner, inner, clause, is_async, is_first=not at))
        for test in clause.all("expression")[1:]:
            clauses.append(f"if {condition(inner, test, Precedence.OR)}")
            if len(inner.unread) == len(inner.variables) and not tree.route:
                raise Unwritable("the filter does not look at the element")
        for variable in inner.variables:
            variable.is_unread = True
    *key, element = tree.all("expression")
    head = f"{varying(inner, key[0], v.TEXTS).at()}: " if key else ""
    likely = v.INTS * bool(want & (v.LIST | v.SET | v.DICT | v.STREAM))
    likely |= v.TEXTS * bool(want & v.WORDS and tree.symbol == "list_comprehension")
    unusual = v.ANYTHING if want & v.OPAQUE else v.PRINTABLE
    is_copy = not (key or clauses[1:] or inner.variables[1:])
    never = ("constant", *["NAME"] * is_copy)
    value = varying(inner, element, likely if possible(element) & likely else unusual, never)
    if inner.variables[0].is_unread and inner.variables[-1].is_unread and not tree.route:
        raise Unwritable("the loop's variable is not used")
    text = f"{head}{value.at()} {' '.join(clauses)}"
    if tree.symbol == "generator_expression":
        return Value(text, v.STREAM if value.type & v.INTS else v.OPAQUE, Precedence.GENERATOR)
    if tree.symbol == "list_comprehension":
        types = (v.LIST, v.WORDS, v.OTHER, v.OPAQUE)
        return Value(f"[{text}]", next(each for each in types if _ELEMENTS[each] & value.type))
    if not value.type & v.INTS:
        raise Unwritable(tree.symbol)
    return Value(f"{{{text}}}", v.DICT if key else v.SET)
