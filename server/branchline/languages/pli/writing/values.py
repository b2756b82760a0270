"""Expressions: a shape is drawn from the profile until it gives the kind of value that is wanted."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from branchline.languages.derivation import DerivationTree, Unwritable
from branchline.languages.pli.syntax.priorities import PRIORITY
from branchline.languages.pli.writing.composer import Composer
from branchline.languages.pli.writing.datatypes import Interval
from branchline.languages.pli.writing.expansion import HOLES, WRITERS, registered
from branchline.languages.pli.writing.variables import INDEXES, Variable

PRIMARY = 99
SUBSCRIPTS = Interval(1, 40)
EVERYDAY = ("number", "text", "flag")
"""The categories that convert to each other, and that PUT can print."""

_DRAWS = 8
_REFINEMENTS = {
    "whole": "number",
    "index": "number",
    "small": "number",
    "divisor": "number",
    "long": "text",
    "digits": "text",
    "varying": "text",
}
"""Each kind that narrows a category. An index is a valid subscript, and a small one lies in `INDEXES`."""
_KINDS_BY_SITE = {
    **dict.fromkeys(("delay_stmt", "skip_option", "ignore_option", "put_option", "open_option"), "index"),
    **dict.fromkeys(("title_option", "key_option", "keyfrom_option", "display_stmt"), "text"),
    "get_option": "digits",
}
_LIMITS = {"index": SUBSCRIPTS, "small": INDEXES}


class Want(NamedTuple):
    kind: str = "any"
    """A category, one of its refinements, or `any` for all that are everyday."""
    like: Variable | None = None
    """The variable that it is assigned to or compared with, which a constant should suit."""
    non_constant: bool = False
    """Whether a constant will not do."""

    @property
    def category(self) -> str:
        return _REFINEMENTS.get(self.kind, self.kind)

    @property
    def is_subscript(self) -> bool:
        return self.kind in _LIMITS

    def accepts(self, category: str | None) -> bool:
        return category in (None, self.category) or (self.kind == "any" and category in EVERYDAY)


class TypedText(NamedTuple):
    text: str
    category: str
    range: Interval = Interval()
    priority: int = PRIMARY
    variable: Variable | None = None
    """The variable, if it is nothing but a reference."""
    is_constant: bool = False


ANY = Want()
OPERANDS: dict[str, Callable[[Composer, DerivationTree, Want], TypedText]] = {}
"""How each child of `expression` is written."""
CATEGORIES: dict[str, Callable[[Composer, DerivationTree], str | None]] = {}
"""The category that each gives, as far as its shape decides."""


def category_of(composer: Composer, tree: DerivationTree) -> str | None:
    """None if an expression of this shape can have any, as a reference can."""
    operand = tree.children[0]
    return CATEGORIES[operand.symbol](composer, operand) if operand.symbol in CATEGORIES else None


def value(composer: Composer, tree: DerivationTree, want: Want = ANY) -> TypedText:
    if tree.route:
        return _planned(composer, tree, want)
    for _ in range(_DRAWS):
        with composer.journal:
            if not want.accepts(category_of(composer, tree)) or _has_idle_brackets(composer, tree):
                raise Unwritable(want.kind)
            return _checked(composer, _operand(composer, tree, want), want)
        tree = tree.fresh()
    tree.fix(["reference"])[0].fix(["component"])[0].fix(["NAME"])
    return _operand(composer, tree, want)


def _has_idle_brackets(composer: Composer, tree: DerivationTree) -> bool:
    brackets = tree.child("parenthesized")
    return bool(
        brackets and not composer.style.temperature and brackets.children[1].symbols[0] not in PRIORITY
    )


def _planned(composer: Composer, tree: DerivationTree, want: Want) -> TypedText:
    """The shape is given. If it has another category, PL/I converts the value, but that is a last resort."""
    operand, want = tree.children[0], want._replace(non_constant=False)
    category = None if operand.symbol == "builtin_call" and not operand.route else category_of(composer, tree)
    if category and not want.accepts(category):
        if not composer.lenient or category not in EVERYDAY or want.category not in EVERYDAY:
            raise Unwritable(want.kind)
        converted = _operand(composer, tree, Want("digits" if category == "text" else category))
        return _checked(
            composer,
            converted._replace(range=Interval(1, 1) if converted.is_constant else converted.range),
            want,
        )
    return _checked(composer, _operand(composer, tree, want), want)


def _operand(composer: Composer, tree: DerivationTree, want: Want) -> TypedText:
    operand = tree.children[0]
    if operand.symbol not in OPERANDS:
        raise Unwritable(operand.symbol)
    return OPERANDS[operand.symbol](composer, operand, want)


def _checked(composer: Composer, found: TypedText, want: Want) -> TypedText:
    must_be_safe = composer.style.runnable or not composer.lenient
    is_out_of_range = want.is_subscript and not found.range.within(_LIMITS[want.kind])
    may_be_zero = want.kind == "divisor" and found.range.low <= 0 <= found.range.high
    if (
        (want.non_constant and found.is_constant)
        or (is_out_of_range and must_be_safe)
        or (may_be_zero and (composer.style.runnable or found.is_constant))
    ):
        raise Unwritable(want.kind)
    return found


def condition(composer: Composer, tree: DerivationTree) -> str:
    """A BIT(1) value that depends on some variable."""
    found = value(composer, tree, Want("flag", non_constant=True))
    if found.category != "flag":
        raise Unwritable("a condition must be a BIT(1)")
    return found.text


@registered(WRITERS, "expression")
def _expression(composer: Composer, tree: DerivationTree) -> str:
    return value(composer, tree, Want(_KINDS_BY_SITE.get("".join(tree.context[-1:]), "any"))).text


@registered(HOLES, "test")
def _test(composer: Composer) -> str:
    composer.in_statement = []
    return condition(composer, composer.tree("expression", "if_stmt"))


@registered(HOLES, "value")
def _value(composer: Composer, kind: str) -> str:
    return value(
        composer, composer.tree("expression", "assignment_stmt.value"), Want(kind, non_constant=True)
    ).text
