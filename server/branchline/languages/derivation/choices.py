"""Drawing productions as often as a profile has them, given the rule and its ancestors.

The counts back off to fewer ancestors, and then to the shipped profile, by Witten and Bell's estimate of how
likely something new is ("The Zero-Frequency Problem", 1991).
"""

from __future__ import annotations

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from functools import cache, cached_property, lru_cache, partial
from itertools import accumulate
from random import Random
from typing import NamedTuple

from branchline.grammar.expression import symbols
from branchline.grammar.graph import Context
from branchline.languages.base import ELSEWHERE, Key, Language, Style
from branchline.languages.derivation.productions import Production, Productions

Filter = Callable[[Production], bool]

_TRIES = 8
_WORTH_FILTERING = 300
"""A distribution with more outcomes than this is only sampled, never searched."""

_productions = lru_cache(maxsize=8)(Productions)


class Distribution:
    def __init__(self, counts: Mapping[Production, float]) -> None:
        self.outcomes = sorted(counts)
        self.counts = [counts[outcome] for outcome in self.outcomes]
        self._totals = list(accumulate(self.counts))
        self.total = self._totals[-1]
        self.novelty = len(counts) / (len(counts) + self.total)
        """The chance that the next outcome is one that was never seen."""

    def draw(self, rng: Random, where: Filter) -> Production | None:
        totals = self._totals
        for _ in range(_TRIES):
            if where(outcome := self.outcomes[bisect(totals, rng.random() * self.total)]):
                return outcome
        if len(totals) > _WORTH_FILTERING:
            return None
        fitting = [at for at, outcome in enumerate(self.outcomes) if where(outcome)]
        return (
            self.outcomes[rng.choices(fitting, [self.counts[at] for at in fitting])[0]] if fitting else None
        )


class Selection(NamedTuple):
    """A distribution that is ready to be sampled, for one rule, context and filter."""

    totals: list[float]
    """The running sums of the outcomes' chances, less the last, which is 1."""
    outcomes: list[tuple[Production, list[tuple[str, Context]]]]
    """Each production, and its children with their contexts."""


class ProductionCounts:
    """One profile, as a distribution for each rule and each suffix of its contexts."""

    def __init__(self, profile: Mapping[Key, int]) -> None:
        self.by_rule: dict[str, list[tuple[Context, Production, int]]] = defaultdict(list)
        for (context, rule, children), count in profile.items():
            if count > 0:
                self.by_rule[rule].append((context, children, count))
        self.tables = cache(self._tabulate)

    def _tabulate(self, rule: str) -> dict[Context, Distribution]:
        counts: dict[Context, Counter[Production]] = defaultdict(Counter)
        for context, children, count in self.by_rule.get(rule, ()):
            for start in range(len(context) + 1):
                counts[context[start:]][children] += count
        return {context: Distribution(outcomes) for context, outcomes in counts.items()}

    def levels(self, context: Context, rule: str) -> list[Distribution]:
        """The distribution that knows most of the context comes first."""
        tables = self.tables(rule)
        return [tables[context[at:]] for at in range(len(context) + 1) if context[at:] in tables]


@lru_cache(maxsize=8)
def _shipped(language: Language) -> ProductionCounts:
    return ProductionCounts(language.shipped_profile)


class Choices:
    def __init__(self, language: Language, style: Style) -> None:
        self.language, self.style = language, style
        self._profiles = [ProductionCounts(style.profile)]
        only = None
        if style.strict:
            keys = (key for key, count in style.profile.items() if count > 0)
            only = frozenset((rule, symbol) for _, rule, children in keys for symbol in children)
        else:
            self._profiles.append(_shipped(language))
        self.productions = _productions(language, style.excluded, only)
        self._levels = cache(self._find_levels)
        self.uses = cache(self._uses)
        self.openness = cache(self._openness)
        self.contexts = lru_cache(maxsize=50_000)(self._contexts)
        self.permitted = cache(self._permitted)
        self.selection = lru_cache(maxsize=50_000)(self._selection)

    def permits(self, symbol: str) -> bool:
        """False for what the user excluded, the dialect lacks, or the code compared against never uses."""
        return symbol in self.productions.reachable

    def excludes(self, symbol: str) -> bool:
        """Whether the user or the dialect rules it out, whatever the profile has."""
        return symbol not in _productions(self.language, self.style.excluded, None).reachable

    def holder(self, rule: str, site: str | None) -> str:
        """The holder under which a nested rule is counted at a site."""
        holder = self.language.holder(site)
        return holder if holder in self.language.holders[rule] else ELSEWHERE

    def _openness(self, rule: str) -> float:
        """The chance that a production is drawn with every choice equally likely.

        A language with no shipped profile would otherwise never get beyond the productions of its input.
        """
        if self.style.strict or self.language.shipped_profile:
            return self.style.temperature
        return max([self.style.temperature, *(level.novelty for level in self._levels((), rule))])

    def _permitted(self, context: Context, rule: str) -> Filter:
        """Accepts the productions that count in the diagram that the rule has in this context."""
        diagram = context[-1:] if rule == self.language.sequence_rule else ()
        if rule in self.language.holders:
            diagram = (self.holder(rule, context[-1] if context else None),)
        return partial(self.productions.permits, diagram, rule)

    def _contexts(self, context: Context, rule: str, production: Production) -> list[tuple[str, Context]]:
        """Each child with its nearest sites."""
        language = self.language
        sites = (
            language.site(rule, production, index) if symbol in language.grammar.rules else None
            for index, symbol in enumerate(production)
        )
        return [
            (symbol, (*context, site)[-language.ancestors :] if site else context)
            for symbol, site in zip(production, sites)
        ]

    def _find_levels(self, context: Context, rule: str) -> list[Distribution]:
        return [level for profile in self._profiles for level in profile.levels(context, rule)]

    def _uses(self, rule: str) -> Counter[str]:
        """How often each symbol is a child of the rule."""
        found: Counter[str] = Counter()
        for level in self._levels((), rule)[:1]:
            for production, count in zip(level.outcomes, level.counts):
                found.update(dict.fromkeys(production, int(count)))
        return found

    def occurrences(self, context: Context, rule: str) -> int:
        """How often the first profile that has any counts has the rule in a context that ends like this."""
        profile = next((each for each in self._profiles if each.by_rule), self._profiles[0])
        level = profile.tables(rule).get(context)
        return int(level.total) if level else 0

    def observed(
        self, context: Context, rule: str, rng: Random, where: Filter = lambda _: True
    ) -> Production | None:
        """Children that a profile has for a rule or a statistic, or None if it has none that fit."""
        levels = self._levels(context, rule)
        start = 0
        while start + 1 < len(levels) and rng.random() < levels[start].novelty:
            start += 1
        for level in (*levels[start:], *levels[:start][-1:]):
            if (production := level.draw(rng, where)) is not None:
                return production
        return None

    def _selection(self, context: Context, rule: str, where: Filter) -> Selection | None:
        """What `observed` gives for a filter. None if no profile has anything, or the style strays."""
        sequence = self.language.sequence_rule  # whose context is made of clauses, not of sites
        if self.openness(rule) or sequence in (rule, *symbols(self.language.grammar.rules[rule])):
            return None
        permitted, weights = self.permitted(context, rule), defaultdict[Production, float](float)
        rest, latest = 1.0, dict[Production, float]()
        for level in self._levels(context, rule):
            counts = zip(level.outcomes, level.counts)
            if fitting := {each: count for each, count in counts if where(each) and permitted(each)}:
                total = sum(fitting.values())
                latest = {each: count / total for each, count in fitting.items()}
                for each, share in latest.items():
                    weights[each] += rest * (1 - level.novelty) * share
                rest *= level.novelty
        for each, share in latest.items():
            weights[each] += rest * share
        outcomes = [(each, self.contexts(context, rule, each)) for each in weights]
        return Selection(list(accumulate(weights.values()))[:-1], outcomes) if weights else None

    def uniform(self, rule: str, rng: Random, where: Filter) -> Production | None:
        """Every choice is equally likely, or in a strict style every production of the profile."""
        seen = self._levels((), rule) if self.style.strict else ()
        for _ in range(_TRIES):
            production = rng.choice(seen[0].outcomes) if seen else self.productions.walk(rule, rng)
            if where(production):
                return production
        return None

    def cheapest(self, rule: str, rng: Random, where: Filter, slack: float = 0) -> Production | None:
        """One of the productions whose smallest tree is within `slack` nodes of the smallest of all."""
        cost, found = self.productions.cost, list[Production]()
        for production in self.productions.basis(rule):
            if found and cost(production) > cost(found[0]) + slack:
                break
            if where(production):
                found.append(production)
        return rng.choice(found) if found else None

    @cached_property
    def _statement_symbols(self) -> set[str]:
        return {
            symbol for each in self.productions.basis(self.language.sequence_rule or "") for symbol in each
        }

    def statements(self, clauses: Context, rng: Random, keep: Callable[[str], bool], most: int) -> list[str]:
        """A run of at most `most` kinds of statement that `keep` accepts, in the profile's order."""
        rule = self.language.sequence_rule or ""

        def usable(symbol: str) -> bool:
            return symbol in self._statement_symbols and keep(symbol)

        def has_one(production: Production) -> bool:
            return any(map(usable, production))

        production = (
            (rng.random() < self.style.temperature and self.uniform(rule, rng, has_one))
            or self.observed(clauses[-1:], rule, rng, has_one)
            or self.cheapest(rule, rng, has_one, slack=float("inf"))
            or ()
        )
        kept = list(filter(usable, production))
        start = rng.randint(0, max(len(kept) - most, 0))
        return kept[start : start + most]
