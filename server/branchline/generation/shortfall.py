"""What a run did not reach, and why, in a programmer's words."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from branchline.generation.language_run import LanguageRun
from branchline.processes.commands import gist


class Shortfall(NamedTuple):
    construct: str
    why: str


def given_up(run: LanguageRun) -> list[Shortfall]:
    """The constructs that the user's command refused every time."""
    language = run.coverage.language
    choices = {symbol: words for fact in language.facts.values() for symbol, words in fact.choices.items()}

    def words(symbol: str) -> str:
        if symbol in language.grammar.rules:
            return language.describe(symbol)
        return choices.get(symbol) or language.grammar.label(symbol)

    return [Shortfall(words(symbol), gist(said)) for symbol, said in run.refusals.given_up.items()]


def gaps_left(run: LanguageRun) -> list[Shortfall]:
    """The constructs still uncovered, apart from those given up. Those that failed come first."""
    coverage, reachable = run.coverage, run.grammar.layout.reasons
    whys: dict[str, str] = {}
    weights: Counter[str] = Counter()
    for diagram, visits in coverage.visits.items():
        for node, count in enumerate(visits):
            if count < coverage.target and not (coverage.reasons[diagram][node] or reachable[diagram][node]):
                name = coverage.language.construct(*diagram, coverage.layout.graphs[diagram[1]].nodes[node])
                weights[name] += coverage.against.visits[diagram][node] if coverage.against else 1
                if why := run.rounds.why_missed.get((diagram, node)):
                    whys[name] = gist(why)
    names = sorted(weights, key=lambda name: (name not in whys, -weights[name], name))
    return [Shortfall(name, whys.get(name, "no path through it was planned")) for name in names]
