"""What a run did not reach, and why, in a programmer's words."""

from __future__ import annotations

from typing import NamedTuple

from branchline.coverage.gaps import ranked_gaps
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
    coverage, reachable, missed = run.coverage, run.grammar.layout.reasons, run.rounds.why_missed
    failed, untried = [], []
    for gap in ranked_gaps(coverage):
        if nodes := [(diagram, node) for diagram, node in gap.nodes if not reachable[diagram][node]]:
            if why := next(filter(None, map(missed.get, nodes)), None):
                failed.append(Shortfall(gap.construct, gist(why)))
            else:
                untried.append(Shortfall(gap.construct, "no path through it was planned"))
    return failed + untried
