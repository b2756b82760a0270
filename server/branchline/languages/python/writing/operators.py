"""Writing constants and the expressions that an operator makes."""

from __future__ import annotations

from functools import reduce
from operator import or_
from typing import NamedTuple

from branchline.languages.derivation import DerivationTree, Unwritable
from branchline.languages.python.writing import values as v
from branchline.languages.python.writing.dispatch import (
    condition,
    expression,
    gives,
    kind_of,
    parts,
    planned_kind,
    possible,
    usual,
    varying,
)
from branchline.languages.python.writing.references import DEEPEST_SET_UP, LITERALS, special_method
from branchline.languages.python.writing.scope import Block
from branchline.languages.python.writing.values import Precedence, Value

_CONSTANTS = {
    "INTEGER": v.INTS,
    "STRING": v.TEXTS,
    "FLOAT": v.FLOAT,
    "TRUE": v.BOOL,
    "FALSE": v.BOOL,
    "NONE": v.NONE,
    **dict.fromkeys(("BYTES", "IMAGINARY", "ELLIPSIS"), v.OTHER),
}


@gives(v.SCALARS | v.NONE | v.OTHER, "constant")
def constant(block: Block, tree: DerivationTree, want: int) -> Value:
    words, rng = block.section.words, block.rng
    kind = kind_of(tree, *[kind for kind, types in _CONSTANTS.items() if types & want])
    if kind == "INTEGER":
        if not want & v.INT:
            return Value("1" if want & v.SMALL else rng.choice("001"), v.INDEX, Precedence.AWAIT)
        number = rng.choice("2223345") if want & v.SMALL else str(words.integer())
        return Value(number, v.INT, Precedence.AWAIT)
    if kind in ("STRING", "FLOAT"):
        type_ = v.FLOAT if kind == "FLOAT" else v.TEXT if want & v.TEXT else v.KEY
        return Value(words.literal(type_), type_)
    text = {"BYTES": f'b"{words.text()}"', "IMAGINARY": f"{rng.randint(1, 9)}j", "ELLIPSIS": "..."}.get(kind)
    return Value(text or kind.title(), _CONSTANTS[kind])


class Overload(NamedTuple):
    left: int
    right: int
    result: int


def _bits(*more: Overload) -> list[Overload]:
    return [Overload(v.INTS, v.INTS, v.INT), Overload(v.SET, v.SET, v.SET), *more]


_FLOATS = [Overload(v.FLOAT, v.NUMBERS, v.FLOAT), Overload(v.INTS, v.FLOAT, v.FLOAT)]
_BY_CONSTANT = Overload(v.INTS, v.INT | v.SMALL, v.INT)
OVERLOADS = {
    "+": [
        Overload(v.INTS, v.INTS, v.INT),
        *_FLOATS,
        Overload(v.TEXTS, v.TEXT | v.SMALL, v.TEXT),
        Overload(v.TEXTS, v.KEY, v.TEXT),
        Overload(v.LISTS, v.LISTS | v.SMALL, v.LIST),
        Overload(v.WORDS, v.WORDS | v.SMALL, v.WORDS),
        Overload(v.TUPLES, v.TUPLES | v.SMALL, v.TUPLE),
    ],
    "-": [*_bits(), *_FLOATS, Overload(v.INDEX, v.INDEX | v.SMALL, v.INDEX)],
    "*": [_BY_CONSTANT, *_FLOATS, Overload(v.ROW | v.SMALL, v.INT | v.SMALL, v.ROW)],
    "/": [Overload(v.FLOAT, v.INT | v.SMALL, v.FLOAT), Overload(v.INTS, v.INT | v.SMALL, v.FLOAT)],
    "//": [_BY_CONSTANT],
    "%": [_BY_CONSTANT],
    "**": [Overload(v.FLOAT, v.INT | v.SMALL, v.FLOAT), Overload(v.INT | v.SMALL, v.INT | v.SMALL, v.INT)],
    "<<": [_BY_CONSTANT],
    ">>": [_BY_CONSTANT],
    "&": _bits(Overload(v.INTS, v.INDEX | v.SMALL, v.INDEX)),
    "|": _bits(Overload(v.DICTS, v.DICTS, v.DICT)),
    "^": _bits(),
    "@": [Overload(v.OBJECTS, v.INTS, v.INT)],
}
"""One operand is `SMALL` wherever repeating the operation on its own result would double a size each time."""
_LEVELS = {
    "|": Precedence.BIT_OR,
    "^": Precedence.BIT_XOR,
    "&": Precedence.BIT_AND,
    "**": Precedence.POWER,
    **dict.fromkeys(("<<", ">>"), Precedence.SHIFT),
    **dict.fromkeys("+-", Precedence.SUM),
}


def can_take(tree: DerivationTree, want: int) -> bool:
    return bool(possible(tree) & want & ~v.SMALL) and not (tree.route and want & v.SMALL)


@gives(v.NUMBERS | v.TEXT | v.LISTS | v.WORDS | v.TUPLE | v.SET | v.DICT, "binary_operation")
def binary_operation(block: Block, tree: DerivationTree, want: int) -> Value:
    rng, grammar = block.rng, block.section.engine.language.grammar
    left, sign_node, right = usual(tree, lambda children: children[1] != "AT")
    sign = grammar.label(sign_node.symbol)
    if sign == "%" and want & v.TEXT and not left.route and kind_of(left) == "constant":
        return _formatting(block, right)

    def overloads(sign: str) -> list[Overload]:
        fitting = (each for each in OVERLOADS[sign] if each.result & want)
        return [each for each in fitting if can_take(left, each.left) and can_take(right, each.right)]

    if not (options := overloads(sign)) and not tree.is_goal and (tree.route or not want & v.NUMBERS):
        sign = next(filter(overloads, "+|&"), sign)
        options = overloads(sign)
    if not options:
        raise Unwritable(sign)
    lefts = reduce(or_, [each.left for each in options if not each.left & v.SMALL] or [options[0].left])
    first = (expression if lefts & v.SMALL else varying)(block, left, lefts)
    fitting = [each for each in options if each.left & first.type and each.left & v.SMALL == lefts & v.SMALL]
    option = fitting[0] if rng.random() < 0.7 else rng.choice(fitting)
    second = expression(block, right, option.right)
    if second.text == "0" or (second.text == "1" and option.right & v.SMALL and sign in "*//%"):
        second = second._replace(text="1" if option.result == v.INDEX or sign in "+-" else "2")
    if second.text == first.text and not option.right & v.SMALL:
        second = expression(block, right.fresh(), option.right, ("NAME",))
    if second.text in (first.text, "0"):
        raise Unwritable("a pointless operation")
    if sign == "@":
        special_method(block, first.type, "__matmul__", [v.INT], v.INT)
    level = _LEVELS.get(sign, Precedence.PRODUCT)
    text = f"{first.at(level + (sign == '**'))} {sign} {second.at(level + 1)}"
    return Value(text, option.result, level)


def _formatting(block: Block, right: DerivationTree) -> Value:
    """`"..." % (a, b)`, with as many fields as the tuple has elements."""
    trees = [right]
    if not right.route and kind_of(right) == "tuple_display":
        trees = right.children[0].expand(lambda children: 4 < len(children) < 10)[1::2]
    fields = [varying(block, part, v.NUMBERS | v.KEY | v.TEXT * (not at)) for at, part in enumerate(trees)]
    codes = ["%d" if each.type & v.INTS else "%.2f" if each.type == v.FLOAT else "%s" for each in fields]
    text = ", ".join(f"{block.section.words.caption(each)} {code}" for each, code in zip(fields, codes))
    values = f"({', '.join(each.at() for each in fields)})" if trees[1:] else fields[0].at(Precedence.SIGN)
    return Value(f'"{text}" % {values}', v.TEXT, Precedence.PRODUCT, "message")


@gives(v.NUMBERS | v.BOOL, "unary_operation")
def unary_operation(block: Block, tree: DerivationTree, want: int) -> Value:
    numbers = 0 if want & v.MIXED and not tree.route else v.NUMBERS  # a sign does not change a truth
    sign, operand = tree.expand(lambda children: bool(want & (v.BOOL if children[0] == "NOT" else numbers)))
    if sign.symbol == "NOT":
        if not operand.route and kind_of(operand) == "unary_operation":
            kind_of(operand, "NAME", "attribute", "call")
        return Value(f"not {condition(block, operand, Precedence.NOT)}", v.BOOL, Precedence.NOT)
    text = {"MINUS": "-", "PLUS": "+", "TILDE": "~"}[sign.symbol]
    value = expression(block, operand, want & (v.INT if text == "~" else v.NUMBERS), (tree.symbol,))
    if value.text == "0":
        value = value._replace(text="1")
    return Value(text + value.at(Precedence.POWER), value.type, Precedence.SIGN)


_ORDERED = ("<", "<=", ">", ">=")
_COMPARABLE = v.NUMBERS | v.TEXTS | v.SEQUENCES | v.SET | v.DICTS | v.BOOL


@gives(v.BOOL, "comparison")
def comparison(block: Block, tree: DerivationTree, want: int) -> Value:
    operands = parts(tree)[::2]
    label = block.section.engine.language.grammar.label
    signs = [" ".join(map(label, each.symbols)) for each in tree.children[1::2]]
    lead = next((each for each in operands if each.route), operands[0])
    is_planned = any(each.route for each in tree.children[1::2])
    if operands[2:] and is_planned:
        raise Unwritable("comparator")
    if operands[2:] or (lead.route and not (signs[0] in _ORDERED and possible(lead) & v.INT)):
        is_range = possible(lead) & v.INT and operands[2:]
        signs = [block.rng.choice(("<", "<=")) if is_range else "==" for _ in signs]
    if signs[0] in ("is", "is not") and not operands[1].route and kind_of(operands[1]) == "NAME":
        first = varying(block, lead, v.LISTS | v.DICTS | v.PLACE)
        texts = [first.at(Precedence.BIT_OR), expression(block, operands[1], first.type).text]
    elif signs[0] in ("is", "is not"):
        first = varying(block, lead, v.OPTIONAL, ("constant", "binary_operation"))
        texts = [first.at(Precedence.BIT_OR), "None"]
    elif signs[0] in ("in", "not in"):
        member = expression(block, operands[0], v.INT | v.KEY | v.TEXT, ("binary_operation",))
        of_texts = v.KEYS | v.WORDS | v.DICT | v.TEXT * (member.type == v.TEXT)
        holders = v.SEQUENCES | v.SET if member.type == v.INT else of_texts
        is_literal = member.text[0] in '"0123456789'
        holder = (varying if is_literal else expression)(block, operands[1], holders, ("constant",))
        texts = [member.at(Precedence.BIT_OR), holder.at(Precedence.BIT_OR)]
        if texts[0] in holder.text.strip("[]{}").split(", "):
            raise Unwritable("it is always there")
    else:
        likely = v.NUMBERS if signs[0] in _ORDERED else v.INTS | v.TEXTS
        first = varying(block, lead, likely if possible(lead) & likely else _COMPARABLE)
        like = {v.FLOAT: v.NUMBERS, v.KEY: v.KEY}.get(first.type) or v.accepted_by(v.widened(first.type))
        others = [first if each is lead else expression(block, each, like) for each in operands]
        texts = [each.at(Precedence.BIT_OR) for each in others]
    if len(set(texts)) < len(texts) and not tree.is_goal:
        raise Unwritable("a value is compared with itself")
    text = texts[0] + "".join(f" {sign} {text}" for sign, text in zip(signs, texts[1:]))
    return Value(text, v.BOOL, Precedence.COMPARISON)


def _alike(
    block: Block, trees: list[DerivationTree], want: int, never: tuple[str, ...] = ()
) -> tuple[list[Value], int]:
    """Alternatives for one value. The planned one, or else the first, decides the type."""
    lead = next((each for each in trees if each.route), trees[0])
    first = expression(block, lead, want & ~v.ACTION, never)
    like = v.accepted_by(v.widened(first.type)) & want if not first.type & (v.OTHER | v.OPAQUE) else v.INT
    like, last = like & ~v.NONE or like, None if first.type == v.BOOL else trees[-1]
    found = [first if x is lead else expression(block, x, like, never * (x is not last)) for x in trees]
    if len({each.text for each in found}) < min(len(found), 3):
        raise Unwritable("the alternatives are the same")
    return found, reduce(v.common, [each.type for each in found], first.type)


@gives(v.BOOL | v.MIXED, "and_operation")
@gives(v.ANYTHING | v.MIXED, "or_operation")
def boolean_operation(block: Block, tree: DerivationTree, want: int) -> Value:
    word, operands = tree.symbol.removesuffix("_operation"), tree.children[::2]
    level = Precedence.AND if word == "and" else Precedence.OR
    planned = next((each for each in operands if each.route), None)
    is_test = want & v.MIXED or (want & v.BOOL and word == "and")
    if planned and (planned_kind(planned) == "constant" or not possible(planned) & v.BOOL):
        if planned is not operands[-1] and not planned_kind(planned).endswith("operation"):
            raise Unwritable("a literal comes last")
        is_test = want & v.MIXED and planned_kind(planned) == "binary_operation"
    if is_test:
        found = [varying(block, each, v.TRUTHS if want & v.MIXED else v.BOOL) for each in operands]
        type_ = v.BOOL if all(each.type == v.BOOL for each in found) else v.MIXED
        if len({each.text.removeprefix("not ") for each in found}) < min(len(found), 3):
            raise Unwritable("the same test twice")
    else:
        found, type_ = _alike(block, operands, want & ~v.MIXED, LITERALS)
    return Value(f" {word} ".join(each.at(level + 1) for each in found), type_, level)


@gives(v.ANYTHING | v.ACTION, "conditional_expression")
def conditional_expression(block: Block, tree: DerivationTree, want: int) -> Value:
    then, test, otherwise = tree.children[::2]
    (first, second), type_ = _alike(block, [then, otherwise], want & ~v.MIXED)
    tested = condition(block, test, Precedence.OR)
    text = f"{first.at(Precedence.OR)} if {tested} else {second.at(Precedence.CONDITIONAL)}"
    return Value(text, type_, Precedence.CONDITIONAL)


@gives(v.DATA, "named_expression")
def named_expression(block: Block, tree: DerivationTree, want: int) -> Value:
    """The name is used later only if the expression is sure to have been evaluated."""
    if block.clause in ("lambda", "comprehension") or block.section.in_field:
        raise Unwritable(tree.symbol)
    value = varying(block, tree.children[2], want if tree.children[2].route else want & v.DATA)
    is_sure = tree.context in (("if_stmt",), ("if_stmt", "comparison"), ("assignment",))
    name = block.declare(value.type, value.hint).name if is_sure else block.fresh_name(value.type, value.hint)
    block.section.set(block, open_set_ups=DEEPEST_SET_UP)  # a set-up would read the name too early
    return Value(f"{name} := {value.at()}", value.type, Precedence.WALRUS)


@gives(v.FUNCTION | v.OPAQUE, "lambda_expression")
def lambda_expression(block: Block, tree: DerivationTree, want: int) -> Value:
    inside, body = Block(block.section, block, "lambda"), tree.children[-1]
    parameter = inside.declare(v.INT)
    result = varying(inside, body, v.INTS if possible(body) & v.INT or not want & v.OPAQUE else v.ANYTHING)
    if parameter.is_unread and not body.route:
        raise Unwritable("the parameter is not used")
    type_ = v.FUNCTION if result.type & v.INTS else v.OPAQUE
    name = "_" if parameter.is_unread else parameter.name
    return Value(f"lambda {name}: {result.at()}", type_, Precedence.LAMBDA)


@gives(v.VALUES | v.FUNCTION | v.ACTION, "await_expression")
def await_expression(block: Block, tree: DerivationTree, want: int) -> Value:
    operand = tree.children[1]
    if block.home.clause != "async def" or "lambda" in block.context or "comprehension" in block.context[:-1]:
        raise Unwritable(tree.symbol)
    if planned_kind(operand) in ("", "call"):
        operand.fix(["call"])
        value = expression(block, operand, want | v.AWAITED, ("NAME", "attribute", "subscript"))
    else:
        value = expression(block, operand, v.OBJECTS)
        body = ["yield from ()", f"return {block.section.literal(v.INT)}"]
        special_method(block, value.type, "__await__", [], v.INT, body)
        value = value._replace(type=v.ACTION if want == v.ACTION else v.INT)
    return Value(f"await {value.at(Precedence.ATOM)}", value.type, Precedence.AWAIT, value.hint)


@gives(v.OPTIONAL | v.ACTION, "yield_expression", "yield_from_expression")
def yield_expression(block: Block, tree: DerivationTree, want: int) -> Value:
    function, operand = block.function, tree.child("expression")
    delegates = tree.symbol == "yield_from_expression"
    is_own = block.clause not in ("lambda", "comprehension") and block.home.clause in ("def", "async def")
    if not (function and is_own) or function.result or function.rank > 0 or (function.is_async and delegates):
        raise Unwritable(tree.symbol)
    text, type_ = "yield", v.NONE
    if operand and delegates:
        text, type_ = f"yield from {varying(block, operand, v.ITERABLES).at()}", v.INT
    elif operand:
        value = varying(block, operand, v.INTS if possible(operand) & v.INT else v.PRINTABLE)
        text, type_ = f"yield {value.at(Precedence.TUPLE)}", value.type
    block.section.set(function, yields=function.yields | type_)
    return Value(text, v.ACTION if want & v.ACTION else v.OPTIONAL, Precedence.YIELD, "reply")
