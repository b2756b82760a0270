"""The odds of the choices that no path fixes: those of the workspace, without what the user excludes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from random import Random

from branchline.grammar.expression import symbols
from branchline.grammar.rules import Grammar
from branchline.languages.base import Style
from branchline.languages.pli.writer.families import CLASSIC_WORDS
from branchline.languages.pli.writer.layout import SHORT_FORMS
from branchline.languages.pli.writer.template import Template, literal_text

_TOKEN = re.compile(r"'[^']*'|[A-Z][A-Z0-9]*|\|\||\*\*|[-+<>^]=|[-+*/&|<>^]")
_SMOOTHING = 0.1
"""The share of the odds that is dealt out whatever the workspace holds, so that programs still vary."""


class Unwritable(Exception):
    """The passage needs something that is excluded, or that this program has no room for."""


class Odds:
    def __init__(self, grammar: Grammar, style: Style) -> None:
        self._usage, self._excluded = style.usage, style.excluded
        self._counts: Counter[str] = Counter()
        for children in style.usage.values():
            for symbol, count in children.items():
                self._counts[grammar.label(symbol)] += count
        self._keywords = {terminal.label for terminal in grammar.terminals.values()}
        self.newer_words = {word for word in self._keywords if word.isalnum()} - CLASSIC_WORDS
        self._long = {short: long for long, short in SHORT_FORMS.items()}
        self.banned = {grammar.label(symbol) for symbol in style.excluded}
        for rule in style.excluded:
            if rule.endswith("_stmt") and rule in grammar.rules:
                self.banned.add(grammar.label(next(symbols(grammar.rules[rule]))))
        self._weights: dict[int, list[float]] = {}

    def alternative(self, options: tuple[Template, ...], rng: Random) -> Template:
        """Each is as likely as its rarest keyword is in the workspace. Classic ones go first."""
        if id(options) not in self._weights:
            self._weights[id(options)] = self._weigh(options)
        weights = self._weights[id(options)]
        if not any(weights):
            raise Unwritable
        return rng.choices(options, weights)[0] if len(options) > 1 else options[0]

    def _weigh(self, options: tuple[Template, ...]) -> list[float]:
        tokens = (_TOKEN.findall(" ".join(literal_text(option))) for option in options)
        keywords = [{self._long.get(token, token) for token in each} & self._keywords for each in tokens]
        rarest = [min((self._counts[word] for word in words), default=None) for words in keywords]
        most = max((count for count in rarest if count is not None), default=0)
        counts = [most if count is None else count for count in rarest]
        floor = _SMOOTHING * sum(counts) / len(counts) or 1
        weights = [0 if words & self.banned else count + floor for words, count in zip(keywords, counts)]
        classic = [0 if words & self.newer_words else weight for words, weight in zip(keywords, weights)]
        return classic if any(classic) else weights

    def child(self, rule: str, habits: Mapping[str, int], rng: Random) -> str:
        """One of the symbols in `habits`, which also gives their odds where the workspace uses none."""
        wanted = [symbol for symbol in habits if symbol not in self._excluded]
        if not wanted:
            raise Unwritable
        counts = [self._usage.get(rule, {}).get(symbol, 0) for symbol in wanted]
        scale = _SMOOTHING * sum(counts) / sum(habits.values()) or 1
        return rng.choices(wanted, [count + scale * habits[s] for s, count in zip(wanted, counts)])[0]
