"""The way from a statement, or from the start rule, down to the rule of a planned path."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache, cached_property
from random import Random
from typing import NamedTuple

from branchline.grammar.graph import Context, Path
from branchline.languages.derivation.choices import Choices
from branchline.languages.derivation.productions import Production

_LONGEST_NESTING = 4
"""How many rules may lie between a nested construct and its holder."""
_WIDEST = 16
"""A rule that is only on the way to a path gets no more children than this, if it can do with fewer."""


class RouteStep(NamedTuple):
    rule: str
    children: Production
    onward: int = -1
    """The child in which the route goes on; -1 in its last step."""


Route = tuple[RouteStep, ...]


class Routes:
    """A route is found from the bottom up, each parent being as likely as it is in the profile."""

    def __init__(self, choices: Choices) -> None:
        self.choices, self.language = choices, choices.language
        self._distances = cache(self._measure)
        self._nestings = cache(self._find_nestings)

    @cached_property
    def _parents(self) -> dict[str, dict[str, list[RouteStep]]]:
        """For each symbol and each rule that can hold it, the cheapest steps down to it."""
        productions = self.choices.productions
        found: dict[str, dict[str, list[RouteStep]]] = defaultdict(lambda: defaultdict(list))
        for rule in filter(self.choices.permits, self.language.grammar.rules):
            for children in productions.basis(rule):
                for index, symbol in enumerate(children):
                    found[symbol][rule].append(RouteStep(rule, children, index))
        return found

    def _measure(self, top: str, avoided: frozenset[str]) -> dict[str, int]:
        """How far below `top` each rule lies, without passing through a statement sequence."""
        distances, pending = {top: 0}, [top]
        for rule in pending:
            for symbol in sorted({s for children in self.choices.productions.basis(rule) for s in children}):
                if (
                    symbol not in distances
                    and symbol in self.language.grammar.rules
                    and symbol not in avoided
                ):
                    distances[symbol] = distances[rule] + 1
                    pending += [symbol] * (symbol != self.language.sequence_rule)
        return distances

    def find(
        self,
        path: Path,
        rng: Random,
        through: Sequence[str] = (),
        within: Context = (),
        avoid: Collection[str] = (),
    ) -> Route | None:
        """A route that ends in `path`, and starts at the sequence rule if it can, else at the start rule.

        It passes the rules `through`, given innermost first, and none to `avoid`. Its statement stands in
        the clauses `within`, given outermost first, outside any that the path itself names.
        """
        language, avoided = self.language, frozenset(avoid)
        start, sequence = language.grammar.start, language.sequence_rule or language.grammar.start
        route: Route | None = (RouteStep(path.rule, path.symbols),)
        clauses = within
        if path.rule == sequence:
            clauses += path.context
        elif path.context:
            nestings = [
                steps
                for steps in self._nestings(path.rule, path.context)
                if avoided.isdisjoint(step.rule for step in steps)
            ]
            route = (*rng.choice(nestings), RouteStep(path.rule, path.symbols)) if nestings else None
        stops = list(through)
        for clause in reversed(clauses):
            stops += [sequence, language.clauses[clause].rule]
        for stop in stops:
            route = route and self._climb(route, stop, rng, avoided)
        if not route:
            return None
        at_top_of_file = path.rule == sequence and 0 < len(path.context) < self.choices.style.depth
        is_inside = not at_top_of_file and route[0].rule in self._distances(sequence, avoided)
        return self._climb(route, sequence if is_inside else start, rng, avoided)

    def _climb(self, route: Route, top: str, rng: Random, avoided: frozenset[str]) -> Route | None:
        distances, choices = self._distances(top, avoided), self.choices
        while (symbol := route[0].rule) != top:
            if symbol not in distances:
                return None
            parents = [rule for rule in self._parents[symbol] if distances.get(rule) == distances[symbol] - 1]
            parents = [rule for rule in parents if rule == top or rule != self.language.sequence_rule]
            if not parents:
                return None
            # The root evens out the counts, so that repeated attempts try the rare parents too.
            rule = rng.choices(parents, [1 + choices.uses(rule)[symbol] ** 0.5 for rule in parents])[0]
            route = (self._step(rule, symbol, rng), *route)
        return route

    def _step(self, rule: str, symbol: str, rng: Random) -> RouteStep:
        choices, steps = self.choices, self._parents[symbol][rule]
        if rule == self.language.sequence_rule:
            return steps[0]

        def fits(children: Production) -> bool:
            return (
                symbol in children
                and len(children) <= _WIDEST
                and choices.productions.permits((), rule, children)
            )

        # Repeated attempts must get to every production in the end, whatever the profile has.
        chance = rng.random()
        children = None
        if chance < (0.3 if choices.style.minimal else 0.8):
            children = choices.observed((), rule, rng, fits)
        elif chance > 0.9:
            children = choices.uniform(rule, rng, fits)
        if children:
            return RouteStep(rule, children, rng.choice([i for i, s in enumerate(children) if s == symbol]))
        cheapest = [step for step in steps if fits(step.children)] or steps
        rank = int(rng.expovariate(2.5 if choices.style.minimal else 0.7))
        return cheapest[min(rank, len(cheapest) - 1)]

    def _find_nestings(self, rule: str, diagram_context: Context) -> list[Route]:
        """The shortest chains of steps that put `rule` inside the holder that `diagram_context` names."""
        found: list[Route] = []
        chains: list[Route] = [()]
        for _ in range(_LONGEST_NESTING):
            longer = [
                (step, *chain)
                for chain in chains
                for steps in self._parents[chain[0].rule if chain else rule].values()
                for step in steps
                if step.rule != rule
            ]
            chains = []
            for chain in longer:
                site = self.language.site(*chain[0])
                if site is None:
                    chains.append(chain)
                elif (self.choices.holder(rule, site),) == diagram_context:
                    found.append(chain)
        return found
