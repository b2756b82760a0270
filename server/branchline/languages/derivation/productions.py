"""Which productions of a grammar may be written, and the shortest ones among them."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cache, cached_property
from random import Random

from branchline.grammar.expression import (
    Choice,
    Expression,
    Longest,
    Repeat,
    Separator,
    Symbol,
    parts,
    symbols,
    unfold,
)
from branchline.grammar.graph import Context, Graph, Node, Path
from branchline.languages.base import Language

Production = tuple[str, ...]
"""The children of one occurrence of a rule."""

_UNFOLD = 2


def _is_excluded(language: Language, rule: str, symbol: str) -> bool:
    """Wherever it stands in the rule. A kind of statement is, if no clause can hold it."""
    if rule != language.sequence_rule:
        return bool(language.excluded((), rule, Node(symbol)))
    return all(language.excluded((clause,), rule, Node(symbol, 1, 1)) for clause in language.clauses)


class Productions:
    def __init__(
        self, language: Language, banned: frozenset[str], only: frozenset[tuple[str, str]] | None = None
    ) -> None:
        """Neither the `banned` symbols nor what the language excludes can be written.

        With `only`, a rule can have no child but those that are paired with it there.
        """
        self.language, grammar = language, language.grammar
        self._blocked = {
            rule: {
                symbol
                for symbol in set(symbols(expression))
                if symbol in banned
                or (only is not None and (rule, symbol) not in only)
                or _is_excluded(language, rule, symbol)
            }
            for rule, expression in grammar.rules.items()
        }
        self.costs: dict[str, float] = dict.fromkeys(grammar.terminals, 1)
        """For each symbol that can be written, how many nodes its smallest tree has."""
        while cheaper := {
            rule: cost
            for rule, expression in grammar.rules.items()
            if (cost := 1 + self._cost(rule, expression)) < self.costs.get(rule, math.inf)
        }:
            self.costs |= cheaper
        self._options: dict[tuple[str, int], list[Expression]] = {}
        """Those of each choice that can be written. The key is an id, as an expression is slow to hash."""
        self.basis = cache(self._basis)
        self.permits = cache(self._permits)
        self._graph = cache(lambda rule: Graph(grammar.rules[rule], _UNFOLD))

    def _cost(self, rule: str, expression: Expression) -> float:
        if isinstance(expression, Symbol):
            blocked = expression.name in self._blocked[rule]
            return math.inf if blocked else self.costs.get(expression.name, math.inf)
        costs = [self._cost(rule, part) for part in parts(expression)]
        return min(costs) if isinstance(expression, Choice | Longest) else sum(costs)

    def cost(self, production: Production) -> float:
        return sum(self.costs.get(symbol, math.inf) for symbol in production)

    def _basis(self, rule: str) -> list[Production]:
        """The cheapest production through each node of the rule's graph, cheapest first."""
        return self._variants(rule, unfold(_UNFOLD, self.language.grammar.rules[rule]))

    def _variants(self, rule: str, expression: Expression) -> list[Production]:
        if isinstance(expression, Symbol | Separator):
            return [(expression.name,)] if self._cost(rule, expression) < math.inf else []
        inner = [self._variants(rule, part) for part in parts(expression)]
        if isinstance(expression, Choice | Longest):
            found = [production for variants in inner for production in variants]
        elif all(inner):
            cheapest = [variants[0] for variants in inner]
            found = [sum(cheapest, ())] + [
                sum([*cheapest[:at], variant, *cheapest[at + 1 :]], ())
                for at, variants in enumerate(inner)
                for variant in variants[1:]
            ]
        else:
            found = []
        return sorted(dict.fromkeys(found), key=self.cost)

    def walk(self, rule: str, rng: Random) -> Production:
        """A production in which every choice was equally likely."""
        return tuple(self._walk(rule, self.language.grammar.rules[rule], rng))

    def _walk(self, rule: str, expression: Expression, rng: Random) -> Iterator[str]:
        if isinstance(expression, Symbol):
            yield expression.name
        elif isinstance(expression, Choice | Longest):
            if (key := (rule, id(expression))) not in self._options:
                self._options[key] = [each for each in parts(expression) if self._cost(rule, each) < math.inf]
            yield from self._walk(rule, rng.choice(self._options[key]), rng)
        else:
            for part in parts(expression):
                yield from self._walk(rule, part, rng)
            if isinstance(expression, Repeat) and rng.random() < 0.5:
                yield from filter(None, [expression.separator])
                yield from self._walk(rule, expression, rng)

    def _permits(self, context: Context, rule: str, production: Production) -> bool:
        """Whether it matches the rule and visits only nodes that count in the diagram of `context`."""
        if self.cost(production) == math.inf or not self._blocked[rule].isdisjoint(production):
            return False
        graph = self._graph(rule)
        nodes = graph.trace(production)
        return (
            nodes is not None
            and not any(self.language.excluded(context, rule, graph.nodes[node]) for node in nodes)
            and self.language.allows(Path(rule, context, tuple(nodes), production))
        )

    @cached_property
    def reachable(self) -> frozenset[str]:
        """The symbols that some program can hold."""
        grammar = self.language.grammar
        found, pending = {grammar.start}, [grammar.start]
        for rule in pending:
            fresh = {symbol for production in self.basis(rule) for symbol in production} - found
            found |= fresh
            pending += fresh & grammar.rules.keys()
        return frozenset(found)
