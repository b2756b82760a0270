"""Learning which constructs the user's compiler never takes, so that a run stops writing them."""

from __future__ import annotations

from collections import Counter

from branchline.generation.checking import symbols_in
from branchline.languages.base import Language, Summary

_CHANCE_OF_COINCIDENCE = 0.002
_FEWEST_REFUSALS = 3


class Refusals:
    def __init__(self, language: Language) -> None:
        self._rules = language.grammar.rules
        self.given_up: dict[str, str] = {}
        """Each symbol, and one of the compiler's messages about it."""
        self.accepted = 0
        self._accepted_symbols: set[str] = set()
        self._unexplained: list[tuple[set[str], str]] = []

    def accept(self, summary: Summary) -> None:
        self.accepted += 1
        self._accepted_symbols |= symbols_in(summary)

    def refuse(self, summary: Summary, message: str) -> None:
        self._unexplained.append((symbols_in(summary) - self._accepted_symbols, message))

    def give_up(self) -> list[str]:
        """The symbols that no accepted program has, and too many refused ones have for it to be chance.

        The one in the most refused programs goes first, and the others are not blamed for those.
        """
        found = []
        while self.accepted and (symbol := self._suspect()):
            self.given_up[symbol] = next(said for symbols, said in self._unexplained if symbol in symbols)
            self._unexplained = [each for each in self._unexplained if symbol not in each[0]]
            found.append(symbol)
        return found

    def _suspect(self) -> str | None:
        counts = Counter(s for symbols, _ in self._unexplained for s in symbols - self._accepted_symbols)
        if not counts:
            return None
        symbol = max(counts, key=lambda each: (counts[each], each in self._rules, each))
        others = len(self._unexplained) - counts[symbol]
        usual_rate = (others + 1) / (others + self.accepted + 2)
        certain = counts[symbol] >= _FEWEST_REFUSALS and usual_rate ** counts[symbol] < _CHANCE_OF_COINCIDENCE
        return symbol if certain else None
