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
_SMALL = frozenset({"NAME", "constant", "list_display", "tuple_display", "set_display"})
_LITERAL = re.compile(r'[\d.]+|True|False|None|"[^"]*"')
_TRIES = 3
_DEEPEST = 4
_MOST_EFFORT = 60
"""Retries multiply with depth, so after this many attempts a statement ends in names and constants."""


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
    kinds = (step.children[0] for step in tree.route if step.rule == "expression")
    return next(kinds, "") if tree.route else ""


def is_planned(block: Block, tree: DerivationTree) -> bool:
    return bool(tree.route) or tree is block.section.planned


def possible(tree: DerivationTree) -> int:
    """The types that an expression can have, given its route."""
    types = GIVES.get(planned_kind(tree), -1)
    return types | v.INTS if types & v.BOOL else types


def kind_of(tree: DerivationTree, *among: str) -> str:
    """Draws the child of a wrapper such as `expression`, now, from `among` if that is given."""
    return (tree.select(_starting_with(among)) if among else tree.children)[0].symbol


@cache
def _starting_with(kinds: tuple[str, ...]) -> Filter:
    return lambda children: children[0] in kinds


@lru_cache(maxsize=10_000)
def _kinds(types: int, is_small: bool, never: tuple[str, ...]) -> Filter:
    """Accepts the kinds of expression that can have one of the types."""
    kinds = (kind for kind, given in GIVES.items() if given & types and (kind in _SMALL or not is_small))
    return _starting_with(tuple(kind for kind in kinds if kind not in never))


def expression(block: Block, tree: DerivationTree, want: int, never: tuple[str, ...] = ()) -> v.Value:
    """An expression of a type in `want`. Unless it is planned, it becomes a name if all else fails."""
    section, route = block.section, tree.route
    types = want & ~(v.SMALL | v.AWAITED)
    counts_truth = (
        bool(route)
        and bool(want & v.INTS)
        and not want & v.BOOL
        and GIVES.get(planned_kind(tree), 0) & v.INTS == 0
    )
    if counts_truth:
        types, want = types | v.BOOL, want | v.BOOL
    if route and planned_kind(tree) not in nesting.BY_NAME[nesting.holder(tree.context[-1])].holds:
        raise Unwritable(tree.symbol)

    if block is section.top and not (route or section.planned):
        never = (*never, "call", "attribute", "subscript")  # constants stand before the definitions

    depth = section.depth
    if not route and (depth >= _DEEPEST or section.effort > _MOST_EFFORT):
        never = (*never, *(kind for kind in GIVES if kind not in ("NAME", "constant")))
    suits = _kinds(types, bool(want & v.SMALL), never)
    for _ in range(_TRIES if section.effort < _MOST_EFFORT * (1 + len(route)) else 1):
        mark, in_field, reads = len(section.journal), section.in_field, section.reads
        section.depth, section.effort = depth + (not route), section.effort + 1
        try:
            (child,) = tree.select(suits)
            section.planned = child if tree.is_goal else section.planned
            value = EXPRESSIONS[child.symbol](block, child, want)
            if value.type & types and not (in_field > 1 and '"' in value.text):
                return (
                    value._replace(type=v.INDEX if types & v.INDEX else v.INT)
                    if counts_truth and value.type == v.BOOL
                    else value
                )
        except Unwritable:
            pass
        finally:
            section.depth = depth
        section.roll_back(mark)
        section.in_field, section.reads = in_field, reads
        tree = tree.fresh()
    if route or want & v.AWAITED:
        raise Unwritable(tree.symbol)
    return EXPRESSIONS["NAME"](block, tree, want)


def varying(block: Block, tree: DerivationTree, want: int, never: tuple[str, ...] = ("constant",)) -> v.Value:
    """An expression that depends on data, if a few draws give one."""
    section = block.section
    for _ in range(0 if section.is_bare or section.effort > _MOST_EFFORT else 2):
        mark, reads = len(section.journal), section.reads
        value = expression(block, tree, want, () if tree.route else never)
        if section.reads > reads:
            return value
        section.roll_back(mark)
        tree = tree.fresh()
    return expression(block, tree, want, () if tree.route else never)


def condition(block: Block, tree: DerivationTree, level: int = v.Precedence.LAMBDA, *bare: int) -> str:
    if planned_kind(tree) == "constant":
        raise Unwritable("a constant test leaves dead code")
    reads = block.section.reads
    value = varying(block, tree, v.TRUTHS)
    if _LITERAL.fullmatch(value.text) or (block.function and block.section.reads == reads):
        raise Unwritable("a constant test leaves dead code")
    return value.at(level, *bare)


def atom(block: Block, want: int) -> str:
    """A name, for a template to use."""
    return EXPRESSIONS["NAME"](block, block.section.tree("NAME"), want).text


def labels(block: Block, tree: DerivationTree) -> str:
    """The text of a rule whose children are all keywords or signs."""
    return " ".join(block.section.engine.language.grammar.label(child.symbol) for child in tree.children)
