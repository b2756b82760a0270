"""Inputs that parse, for any grammar: a derivation that is steered through the planned paths."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache
from random import Random
from typing import TYPE_CHECKING

from branchline.grammar.expression import Choice, Expression, Longest, Repeat, Symbol, parts, symbols
from branchline.grammar.graph import Path
from branchline.languages.base import Draft, Style, Writer
from branchline.languages.custom.samples import sample

if TYPE_CHECKING:
    from branchline.languages.custom import CustomLanguage

_FREE_TOKENS = 60
_FREE_DEPTH = 12
"""Past either, the derivation takes the quickest way to an end."""


class GrammarWriter(Writer):
    def __init__(self, language: CustomLanguage, style: Style) -> None:
        self.grammar, self.style = language.grammar, style
        self.gap = " " if language.ignores(" ") else ""
        self.keywords = {
            terminal.label.lower() for terminal in self.grammar.terminals.values() if terminal.literal
        }
        self.heights = {
            name: 0.0 if terminal.pattern and name not in style.excluded else math.inf
            for name, terminal in self.grammar.terminals.items()
        }
        """For each symbol, the height of its lowest derivation."""
        while lower := {
            rule: height
            for rule, expression in self.grammar.rules.items()
            if rule not in style.excluded
            and (height := 1 + self.height(expression)) < self.heights.get(rule, math.inf)
        }:
            self.heights |= lower
        self.distances = cache(self._distances)

    def height(self, expression: Expression) -> float:
        if isinstance(expression, Symbol):
            return self.heights.get(expression.name, math.inf)
        heights = map(self.height, parts(expression))
        return min(heights) if isinstance(expression, Choice | Longest) else max(heights, default=0)

    def can_hold(self, expression: Expression, symbol: str) -> bool:
        if isinstance(expression, Symbol):
            return expression.name == symbol and self.height(expression) < math.inf
        return self.height(expression) < math.inf and any(
            self.can_hold(part, symbol) for part in parts(expression)
        )

    def _distances(self, goal: str) -> dict[str, tuple[int, str]]:
        """For each rule that can lead to `goal`, in how many steps, and through which child."""
        found, frontier = {goal: (0, goal)}, [goal]
        for child in frontier:
            for rule in self.grammar.users.get(child, ()):
                if rule not in found and self.can_hold(self.grammar.rules[rule], child):
                    found[rule] = (found[child][0] + 1, child)
                    frontier.append(rule)
        return found

    def program(self, paths: Sequence[Path], rng: Random) -> Draft | None:
        if self.grammar.start not in self.distances(paths[0].rule):
            return None
        derivation = _Derivation(self, paths, rng)
        derivation.derive(self.grammar.start, paths[0], 0)
        return Draft(self._join(derivation.tokens), self._join(derivation.tokens[derivation.snippet]))

    def _join(self, tokens: Sequence[str]) -> str:
        return self.gap.join(tokens).replace(f"\n{self.gap}", "\n")


class _Derivation:
    def __init__(self, writer: GrammarWriter, paths: Sequence[Path], rng: Random) -> None:
        self.writer, self.rng = writer, rng
        self.first, *self.spare = paths
        self.tokens: list[str] = []
        self.snippet = slice(0)

    def derive(self, symbol: str, goal: Path | None, depth: int) -> None:
        writer = self.writer
        if symbol not in writer.grammar.rules:
            self.tokens.append(self._spell(symbol))
            return
        if goal is None and (
            goal := next((p for p in self.spare if symbol in writer.distances(p.rule)), None)
        ):
            self.spare.remove(goal)
        start, through = len(self.tokens), None
        if goal and goal.rule == symbol:
            children = list(goal.symbols)
        else:
            through = writer.distances(goal.rule)[symbol][1] if goal else None
            free = depth < _FREE_DEPTH and start < _FREE_TOKENS
            children = self._expand(symbol, writer.grammar.rules[symbol], through, free)
        carrier = children.index(through) if through else None
        for index, child in enumerate(children):
            self.derive(child, goal if index == carrier else None, depth + 1)
        if goal is self.first and through is None:
            self.snippet = slice(start, len(self.tokens))

    def _expand(self, rule: str, expression: Expression, through: str | None, free: bool) -> list[str]:
        """Children that `expression` matches, `through` among them."""
        writer = self.writer
        if isinstance(expression, Symbol):
            return [expression.name]
        if isinstance(expression, Repeat):
            children = self._expand(rule, expression.body, through, free)
            while free and self.rng.random() < 0.5:
                children += [
                    *filter(None, [expression.separator]),
                    *self._expand(rule, expression.body, None, free),
                ]
            return children
        options = parts(expression)
        able = [part for part in options if writer.can_hold(part, through)] if through else []
        if not isinstance(expression, Choice | Longest):
            carrier = options.index(able[0]) if able else None
            expanded = (
                self._expand(rule, part, through if i == carrier else None, free)
                for i, part in enumerate(options)
            )
            return [child for children in expanded for child in children]
        highest = math.inf if free else min(map(writer.height, options)) + 1
        able = able or [option for option in options if writer.height(option) < highest]
        usage = writer.style.usage.get(rule, {})
        odds = [min((usage.get(symbol, 0) for symbol in symbols(option)), default=-1) for option in able]
        weights = [1 + (odd if odd >= 0 else max(*odds, 0)) for odd in odds]
        return self._expand(rule, self.rng.choices(able, weights)[0], through, free)

    def _spell(self, name: str) -> str:
        terminal = self.writer.grammar.terminals[name]
        if terminal.literal:
            return terminal.label
        texts = [sample(terminal.pattern or "", self.rng) or "" for _ in range(3)]
        return next((text for text in texts if text.lower() not in self.writer.keywords), texts[0])
