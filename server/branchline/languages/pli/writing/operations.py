"""Operators and constants."""

from __future__ import annotations

from collections.abc import Sequence

from branchline.languages.derivation import DerivationTree, Unwritable
from branchline.languages.pli.semantics.types import constant_kind
from branchline.languages.pli.syntax.priorities import PRIORITY
from branchline.languages.pli.writing.composer import Composer
from branchline.languages.pli.writing.datatypes import Interval, category_of_kind
from branchline.languages.pli.writing.expansion import HOLES, fill, registered, write
from branchline.languages.pli.writing.names import sample_text
from branchline.languages.pli.writing.values import (
    CATEGORIES,
    EVERYDAY,
    OPERANDS,
    PRIMARY,
    TypedText,
    Want,
    category_of,
    value,
)

_RESULTS = {
    **dict.fromkeys(("power", "product", "sum", "type_function"), "number"),
    **dict.fromkeys(("concatenation", "repeated_string"), "text"),
    **dict.fromkeys(("relation", "and_operation", "or_operation"), "flag"),
}
_CONSTANTS = {"IMAGINARY_NUMBER": "complex", "BIT_STRING": "flag"}
"""Those whose kind does not give their category. The writer's own binary constants are a single bit."""
_EQUALITIES = ("EQUAL", "NOT_EQUAL")
_TRIES = 8
_TRUTH = Interval(0, 1)
_SAFE = Interval(-1e9, 1e9)
"""What an intermediate result can be at any compiler's default precisions."""
_ROUND_NUMBERS = (0, 0, 0, 1, 1, 2, 3, 5, 10, 12, 20, 30, 50, 99, 100)


@registered(CATEGORIES, *_RESULTS)
def _fixed_category(_: Composer, tree: DerivationTree) -> str:
    return _RESULTS[tree.symbol]


@registered(CATEGORIES, "number", "string")
def _constant_category(_: Composer, tree: DerivationTree) -> str:
    terminal = tree.children[0].symbol
    return _CONSTANTS.get(terminal) or category_of_kind(constant_kind(terminal))


@registered(CATEGORIES, "prefix_operation")
def _prefix_category(_: Composer, tree: DerivationTree) -> str:
    return "flag" if tree.child("NOT") else "number"


@registered(CATEGORIES, "parenthesized")
def _inner_category(composer: Composer, tree: DerivationTree) -> str | None:
    return category_of(composer, tree.children[1])


@registered(OPERANDS, "number")
def _number(composer: Composer, tree: DerivationTree, want: Want) -> TypedText:
    terminal, rng, like = tree.children[0].symbol, composer.rng, want.like
    is_whole = want.kind in ("whole", "index", "small") or (like and not like.attributes.has_fraction)
    if terminal != "INTEGER" and is_whole and not tree.route and not composer.style.temperature:
        raise Unwritable("a fraction would be lost")
    if terminal != "INTEGER":
        text = write(composer, tree.children[0])
        return TypedText(text, _constant_category(composer, tree), Interval(0.01, 400), is_constant=True)
    if want.is_subscript:
        number = min(1 + int(rng.expovariate(0.5)), 8)
    elif want.kind == "divisor":
        number = rng.choice((2, 2, 3, 4, 10, 12, 100))
    elif like:
        bounds = like.range if composer.style.runnable and like.accesses else like.type.capacity
        number = rng.choice([each for each in _ROUND_NUMBERS if each < bounds.high] or [0])
    else:
        number = rng.choice(_ROUND_NUMBERS[3:])
    return TypedText(str(number), "number", Interval(number, number), is_constant=True)


@registered(OPERANDS, "string")
def _string(composer: Composer, tree: DerivationTree, want: Want) -> TypedText:
    terminal, like = tree.children[0].symbol, want.like
    if want.kind == "long" and not tree.route:
        raise Unwritable("a constant is too short")
    if terminal != "CHARACTER_STRING":
        text = write(composer, tree.children[0])
    elif want.kind == "digits":
        text = "'1'"
    elif composer.chance(0.15) and tree.context[-1:] != ("relation.right",):
        text = "' '"
    else:
        name, length = (like.name, like.attributes.length) if like else ("", 16)
        text = sample_text(composer.names.subject, name, length or 16, composer.rng)
    return TypedText(text, _constant_category(composer, tree), _TRUTH, is_constant=True)


@registered(HOLES, "string", "character_string")
def _any_string(composer: Composer) -> str:
    return sample_text(composer.names.subject, "", 16, composer.rng)


@registered(HOLES, "fault")
def _fault(composer: Composer) -> str:
    return f"'{composer.rng.choice(composer.names.subject.faults).capitalize()}'"


@registered(HOLES, "subject")
def _subject(composer: Composer) -> str:
    return composer.names.subject.name.upper()


@registered(OPERANDS, "repeated_string")
def _repeated_string(composer: Composer, tree: DerivationTree, want: Want) -> TypedText:
    if len(tree.route) > 1:
        raise Unwritable("the factor and the string are plain constants")
    length = want.like.attributes.length if want.like else composer.rng.randint(3, 20)
    return TypedText(f"({max(length, 2)})'{composer.rng.choice(' 0-*')}'", "text", is_constant=True)


@registered(OPERANDS, "type_function")
def _type_function(composer: Composer, tree: DerivationTree, _: Want) -> TypedText:
    if len(tree.route) > 1:
        raise Unwritable("it needs its set-up")
    return TypedText(fill(composer, "SIZE(:{type}:)"), "number", Interval(1, 99), is_constant=True)


@registered(OPERANDS, "parenthesized")
def _parenthesized(composer: Composer, tree: DerivationTree, want: Want) -> TypedText:
    inner = value(composer, tree.children[1], want)
    return inner._replace(text=f"({inner.text})", priority=PRIMARY, variable=None)


def _operation(
    composer: Composer, tree: DerivationTree, operands: Sequence[TypedText], values: Interval
) -> TypedText:
    """An operand that binds no more tightly than its operator goes in brackets."""
    priority = PRIORITY[tree.symbol]
    texts = iter(each.text if each.priority > priority else f"({each.text})" for each in operands)
    words = [
        next(texts) if child.symbol == "expression" else write(composer, child) for child in tree.children
    ]
    is_prefix = tree.symbol == "prefix_operation"
    is_constant = all(each.is_constant for each in operands)
    if is_constant and not (is_prefix or tree.route):
        raise Unwritable("a programmer would write the result")
    category = CATEGORIES[tree.symbol](composer, tree) or ""
    if category == "flag" and tree.symbol != "relation" and any(each.category != "flag" for each in operands):
        category = "bits"
    if composer.style.runnable and category == "number" and not values.within(_SAFE):
        raise Unwritable("it may overflow")
    return TypedText(
        ("" if is_prefix else " ").join(words), category, values, priority, is_constant=is_constant
    )


@registered(OPERANDS, "prefix_operation")
def _prefix(composer: Composer, tree: DerivationTree, want: Want) -> TypedText:
    sign, inner = tree.children
    if sign.symbol == "NOT":
        return _operation(composer, tree, [value(composer, inner, Want("flag", non_constant=True))], _TRUTH)
    if want.like and want.like.type.capacity.low >= 0 and not tree.route:
        raise Unwritable("the variable has no sign")
    operand = value(composer, inner, Want("small" if want.is_subscript else "number"))
    return _operation(
        composer, tree, [operand], operand.range.negated() if sign.symbol == "MINUS" else operand.range
    )


@registered(OPERANDS, "sum", "product")
def _arithmetic(composer: Composer, tree: DerivationTree, want: Want) -> TypedText:
    """In a subscript every operand is small, so that the result can be one."""
    kind = {"index": "small", "small": "small", "whole": "whole"}.get(want.kind, "number")
    operands = [value(composer, tree.children[0], Want(kind, non_constant=bool(tree.route)))]
    values = operands[0].range
    for sign, child in zip(tree.symbols[1::2], tree.children[2::2]):
        divides = sign == "SLASH"
        operand = value(composer, child, Want("divisor" if divides else kind))
        if operand.text == "1" and tree.symbol == "product" and not child.route:
            operand = operand._replace(text="2", range=Interval(2, 2))
        operands.append(operand)
        if divides:
            low = operand.range.low
            values = values.times(Interval(0, 1 / low)) if low > 0 else Interval()
        elif sign == "STAR":
            values = values.times(operand.range)
        else:
            values = values.plus(operand.range.negated() if sign == "MINUS" else operand.range)
    return _operation(composer, tree, operands, values)


@registered(OPERANDS, "power")
def _power(composer: Composer, tree: DerivationTree, want: Want) -> TypedText:
    base = value(
        composer, tree.children[0], Want("small" if want.kind == "index" else "number", non_constant=True)
    )
    exponent = TypedText("2", "number", Interval(2, 2), is_constant=True)
    if tree.children[2].route:
        exponent = value(composer, tree.children[2], Want("small"))
    values = base.range.times(base.range) if exponent.text == "2" else Interval()
    return _operation(composer, tree, [base, exponent], values)


@registered(OPERANDS, "concatenation")
def _concatenation(composer: Composer, tree: DerivationTree, want: Want) -> TypedText:
    kind = "digits" if want.kind == "digits" else "text"
    operands = [value(composer, child, Want(kind)) for child in tree.all("expression")]
    return _operation(composer, tree, operands, Interval())


@registered(OPERANDS, "and_operation", "or_operation")
def _logic(composer: Composer, tree: DerivationTree, want: Want) -> TypedText:
    operands: list[TypedText] = []
    for child in tree.all("expression"):
        for _ in range(_TRIES):
            composer.in_statement = []
            operand = value(composer, child.fresh(), Want("flag", non_constant=True))
            ignored = "^()" if len(operands) < _TRIES else ""  # a longer condition runs out of flags
            if all(operand.text.strip(ignored) != earlier.text.strip(ignored) for earlier in operands):
                break
        else:
            raise Unwritable("an operand is repeated or contradicted")
        operands.append(operand)
    return _operation(composer, tree, operands, _TRUTH)


@registered(OPERANDS, "relation")
def _relation(composer: Composer, tree: DerivationTree, _: Want) -> TypedText:
    first, sign, second = tree.children
    sides = sorted((first, second), key=lambda side: not side.route)
    is_ordered = sign.symbol not in _EQUALITIES
    category = category_of(composer, sides[0]) or category_of(composer, sides[1])
    category = category or ("number" if is_ordered or composer.chance(0.6) else "text")
    if (is_ordered and category not in EVERYDAY[:2]) or (category == "pointer" and composer.style.runnable):
        raise Unwritable("such values have no order")
    left = value(composer, first, Want(category, non_constant=True))
    right = value(composer, second, Want(category, left.variable, non_constant=left.is_constant))
    if sign.symbol == "MORETHAN" and category == "text" and right.is_constant and not second.route:
        right = right._replace(text="' '")
    if right.is_constant and left.variable:
        composer.journal.append(left.variable.compared_with, right.text)
    return _operation(composer, tree, [left, right], _TRUTH)
