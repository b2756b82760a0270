"""A derivation tree that grows as it is looked at."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random

from branchline.grammar.graph import Context
from branchline.languages.derivation.choices import Choices, Filter
from branchline.languages.derivation.productions import Production
from branchline.languages.derivation.routes import Route

_HOT = 40
"""How many productions of one statement the temperature can affect. Uniform choices alone would never end."""
_FREE = 400
_DEEPEST = 30
"""After this many, or this far down, a statement takes the quickest way to its end."""
_FREE_IF_MINIMAL = 3
_SLACK = 3


class Unwritable(Exception):
    """This shape cannot be made valid here. The caller tries another."""


@dataclass(slots=True)
class StatementState:
    """What the trees of one statement share."""

    choices: Choices
    rng: Random
    clauses: Context = ()
    drawn: int = 0
    free: int = field(init=False)
    """How many productions follow the profile whatever their size."""

    def __post_init__(self) -> None:
        self.free = _FREE_IF_MINIMAL if self.choices.style.minimal else _FREE


class DerivationTree:
    __slots__ = ("_children", "_depth", "_production", "_statement", "context", "route", "symbol")

    def __init__(
        self, statement: StatementState, symbol: str, context: Context = (), route: Route = (), depth: int = 0
    ) -> None:
        self.symbol = symbol
        self.context = context
        """The nearest sites, or for a statement sequence its clauses, as in a summary's key."""
        self.route = route
        """The productions that are planned from here down. It is empty where the profile decides."""
        self._production: Production = ()
        self._statement = statement
        self._depth = depth
        self._children: list[DerivationTree] | None = None

    @property
    def is_terminal(self) -> bool:
        return self.symbol not in self._statement.choices.language.grammar.rules

    @property
    def is_goal(self) -> bool:
        """Whether its own production is the planned path, and so must be written exactly."""
        return len(self.route) == 1

    @property
    def children(self) -> list[DerivationTree]:
        return self.expand() if self._children is None else self._children

    @property
    def symbols(self) -> Production:
        if self._children is None:
            self.expand()
        return self._production

    def child(self, *symbols: str) -> DerivationTree | None:
        return next((child for child in self.children if child.symbol in symbols), None)

    def all(self, *symbols: str) -> list[DerivationTree]:
        return [child for child in self.children if child.symbol in symbols]

    def fresh(self) -> DerivationTree:
        """The same place in the tree, with nothing drawn yet."""
        return DerivationTree(self._statement, self.symbol, self.context, self.route, self._depth)

    def expand(self, where: Filter | None = None) -> list[DerivationTree]:
        """Its children, drawn again if `where` refuses the present ones, unless they are planned."""
        if self._children is not None and (where is None or where(self._production)):
            return self._children
        production = self.route[0].children if self.route else self._draw(where)
        if production is None or (self.route and where and not where(production)):
            raise Unwritable(self.symbol)
        return self._grow(production, self.route[0].onward if self.route else -1)

    def select(self, where: Filter) -> list[DerivationTree]:
        """Like `expand`, but faster, for a filter that is the same object each time and keeps its answers."""
        if self._children is not None and where(self._production):
            return self._children
        statement, depth = self._statement, self._depth + 1
        is_free = statement.drawn < statement.free and depth <= _DEEPEST and not self.route
        selection = statement.choices.selection(self.context, self.symbol, where) if is_free else None
        if selection is None:
            return self.expand(where)
        statement.drawn += 1
        self._production, children = selection.outcomes[bisect(selection.totals, statement.rng.random())]
        self._children = [DerivationTree(statement, symbol, own, (), depth) for symbol, own in children]
        return self._children

    def fix(self, production: Sequence[str]) -> list[DerivationTree]:
        """Give it these children. A route goes on in the child that it led to, if there is one like it."""
        production, onward = tuple(production), -1
        if self.route:
            planned = self.route[0]
            if production == planned.children:
                onward = planned.onward
            elif not self.is_goal and self.route[1].rule in production:
                places = [at for at, symbol in enumerate(production) if symbol == self.route[1].rule]
                onward = places[
                    min(planned.children[: planned.onward].count(self.route[1].rule), len(places) - 1)
                ]
            else:
                raise Unwritable(self.symbol)
        return self._grow(production, onward)

    def _draw(self, where: Filter | None) -> Production | None:
        statement, rule = self._statement, self.symbol
        choices, rng = statement.choices, statement.rng
        style, permitted = choices.style, choices.permitted(self.context, rule)
        fits = permitted if where is None else lambda production: where(production) and permitted(production)
        statement.drawn += 1
        if statement.drawn > _FREE or self._depth > _DEEPEST:
            return choices.cheapest(rule, rng, fits)
        production = None
        openness = choices.openness(rule) if statement.drawn <= _HOT else 0
        if openness and rng.random() < openness:
            production = choices.uniform(rule, rng, fits)
        if production is None and style.minimal and statement.drawn > _FREE_IF_MINIMAL:
            shortest = choices.cheapest(rule, rng, fits) or ()
            most = choices.productions.cost(shortest) + _SLACK
            production = choices.observed(
                self.context, rule, rng, lambda each: choices.productions.cost(each) <= most and fits(each)
            )
        elif production is None:
            production = choices.observed(self.context, rule, rng, fits)
        return choices.cheapest(rule, rng, fits, _SLACK) if production is None else production

    def _grow(self, production: Production, onward: int) -> list[DerivationTree]:
        statement, rule, context = self._statement, self.symbol, self.context
        choices, language = statement.choices, statement.choices.language
        if rule == language.sequence_rule:
            children = [
                DerivationTree(StatementState(choices, statement.rng, context), each) for each in production
            ]
        else:
            depth = self._depth + 1
            children = [
                DerivationTree(statement, symbol, own, (), depth)
                for symbol, own in choices.contexts(context, rule, production)
            ]
            if language.sequence_rule in production:
                opened = [name for name, clause in language.clauses.items() if clause.rule == rule]
                for child in children:
                    if child.symbol == language.sequence_rule:
                        child.context = (*statement.clauses, *opened)
        if onward >= 0:
            children[onward].route = self.route[1:]
        self._production, self._children = production, children
        return children
