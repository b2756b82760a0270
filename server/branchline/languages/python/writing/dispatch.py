"""From a derivation tree to the function that writes it, and trying again when a shape has no typing.

The engine draws the shape. An expression's writer is told which types are acceptable, chooses names and
literals that give one of them, and returns the type that it gave.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import TypeVar

from branchline.languages.derivation import DerivationTree, Unwritable
from branchline.languages.derivation.choices import Filter
from branchline.languages.python.syntax import nesting
from branchline.languages.python.writing import values as v
from branchline.languages.python.writing.scope import Block

ExpressionWriter = Callable[[Block, DerivationTree, int], v.Value]
StatementWriter = Callable[[Block, DerivationTree], list[str]]
E = TypeVar("E", bound=ExpressionWriter)
S = TypeVar("S", bound=StatementWriter)

EXPRESSIONS: dict[str, ExpressionWriter] = {}
GIVES: dict[str, int] = {}
"""The types that each kind of expression can have."""
STATEMENTS: dict[str, StatementWriter] = {}
_ONLY = {
    v.SMALL: ("NAME", "constant", "list_display", "tuple_display", "set_display"),
    v.PLACE: ("NAME", "attribute"),
}
_FLAGS = v.SMALL | v.PLACE | v.AWAITED
_NOT_TESTS = ("constant", "conditional_expression", "f_string", "list_display", "dict_display")
_LITERAL = re.compile(r'[\d.]+|True|False|None|"[^"]*"')
_TRIES = 3
_DEEPEST = 4
_MOST_EFFORT = 60
"""Retries multiply with depth, so after this many attempts a statement ends in names and constants."""
IS_MAIN = '__name__ == "__main__"'


def gives(types: int, *rules: str) -> Callable[[E], E]:
    """Registers the writer of some kinds of expression."""

    def register(writer: E) -> E:
        for rule in rules:
            EXPRESSIONS[rule], GIVES[rule] = writer, types
        _kinds.cache_clear()
        return writer

    return register


def writes(*rules: str) -> Callable[[S], S]:
    """Registers the writer of some kinds of statement."""

    def register(writer: S) -> S:
        STATEMENTS.update(dict.fromkeys(rules, writer))
        return writer

    return register


def planned_kind(tree: DerivationTree) -> str:
    """The kind that a route fixes for an expression, through any wrappers; empty if there is no route."""
    for step in tree.route:
        if step.rule == "expression":
            return step.children[0]
    return ""


def is_planned(block: Block, tree: DerivationTree) -> bool:
    return bool(tree.route) or tree is block.section.planned


def possible(tree: DerivationTree) -> int:
    """The types that an expression can have, given its route."""
    types = GIVES.get(planned_kind(tree), -1)
    return types | v.INTS if types & v.BOOL else types


def kind_of(tree: DerivationTree, *among: str) -> str:
    """Draws the child of a wrapper such as `expression`, now, from `among` if that is given."""
    return tree.select(_starting_with(among))[0].symbol


def parts(tree: DerivationTree) -> list[DerivationTree]:
    """Its children, by the engine's faster way."""
    return tree.select(_starting_with(()))


def usual_kind(tree: DerivationTree, *among: str) -> str:
    """One of `among`, unless a route asks for another."""
    return kind_of(tree) if tree.route else kind_of(tree, *among)


def usual(tree: DerivationTree, where: Filter) -> list[DerivationTree]:
    """Children that `where` accepts, unless a route asks for others."""
    return tree.children if tree.route else tree.expand(where)


@cache
def _starting_with(kinds: tuple[str, ...]) -> Filter:
    return lambda children: not kinds or children[0] in kinds


@lru_cache(maxsize=20_000)
def _kinds(want: int, never: tuple[str, ...], is_leaf: bool) -> Filter:
    """Accepts the kinds of expression that can have one of the types."""
    kinds = ("NAME", "constant") if is_leaf else _ONLY.get(want & (v.SMALL | v.PLACE), GIVES)
    return _starting_with(("", *(k for k in kinds if GIVES[k] & want & ~_FLAGS and k not in never)))


def expression(block: Block, tree: DerivationTree, want: int, never: tuple[str, ...] = ()) -> v.Value:
    """An expression of a type in `want`. Unless it is planned, it is of no kind in `never`.

    An unplanned one becomes a name if all else fails.
    """
    section, route, depth, counted = block.section, tree.route, block.section.depth, 0
    if route:
        kind, never = planned_kind(tree), ()
        if kind not in nesting.BY_NAME[nesting.holder(tree.context[-1])].holds:
            raise Unwritable(tree.symbol)
        if want & v.INTS and not want & v.BOOL and not GIVES.get(kind, 0) & v.INTS:
            counted, want = v.INDEX if want & v.INDEX else v.INT, want | v.BOOL  # a truth counts as 0 or 1
    elif block is section.top and not section.planned:
        never = (*never, "call", "attribute", "subscript")  # constants stand before the definitions
    is_leaf = not route and (depth >= _DEEPEST or section.effort > _MOST_EFFORT)
    for _ in range(_TRIES if section.effort < _MOST_EFFORT * (1 + len(route)) else 1):
        mark, in_field, reads, kind = len(section.journal), section.in_field, section.reads, ""
        section.depth, section.effort = depth + (not route), section.effort + 1
        try:
            (child,) = tree.select(_kinds(want, never, is_leaf))
            kind = child.symbol
            if len(route) == 1:
                section.planned = child
            value = EXPRESSIONS[kind](block, child, want & ~v.PLACE)
            if value.type & want and not (in_field > 1 and '"' in value.text):
                return value._replace(type=counted) if counted and value.type == v.BOOL else value
        except Unwritable:
            pass
        finally:
            section.depth = depth
        section.roll_back(mark)
        section.in_field, section.reads, tree = in_field, reads, tree.fresh()
        if kind in ("attribute", "subscript") and not route:
            never = (*never, kind)  # nothing at hand has such a part
    if route or want & v.AWAITED:
        raise Unwritable(tree.symbol)
    return EXPRESSIONS["NAME"](block, tree, want)


def varying(block: Block, tree: DerivationTree, want: int, never: tuple[str, ...] = ("constant",)) -> v.Value:
    """An expression that depends on data, if a few draws give one."""
    section = block.section
    for _ in range(0 if section.is_bare or section.effort > _MOST_EFFORT else 2):
        mark, reads = len(section.journal), section.reads
        value = expression(block, tree, want, never)
        if section.reads > reads:
            return value
        section.roll_back(mark)
        tree = tree.fresh()
    return expression(block, tree, want, never)


def condition(block: Block, tree: DerivationTree, level: int = v.Precedence.LAMBDA, *bare: int) -> str:
    """Only in the body of a class, or in a default, can it depend on named constants alone."""
    section, reads = block.section, block.section.reads
    if section.is_bare and not block.function and not block.visible(v.DATA):
        return v.Value(IS_MAIN, v.BOOL, v.Precedence.COMPARISON).at(level)
    value = varying(block, tree, v.TRUTHS, _NOT_TESTS)
    has_data = block.function or block.home is section.module
    if _LITERAL.fullmatch(value.text) or (has_data and section.reads == reads):
        raise Unwritable("a constant test leaves dead code")
    return value.at(level, *bare)


def atom(block: Block, want: int) -> str:
    """A name, for a template to use."""
    return EXPRESSIONS["NAME"](block, block.section.tree("NAME"), want).text
