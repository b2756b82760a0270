"""The odds of unplanned choices: those of the workspace, and none for what is excluded."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from random import Random

from branchline.languages.base import Style
from branchline.languages.python.syntax.document import read
from branchline.languages.python.syntax.terminals import symbols
from branchline.languages.python.writer.scope import Stuck

SLOT = re.compile(r"<([A-Za-z][\w.]*)>")
_PRIOR = 20
"""How many of a workspace's own uses it takes to count as much as the defaults here."""


@cache
def _contents(template: str) -> tuple[str, frozenset[str]]:
    """The kind of an expression's template, and every symbol that it uses."""
    keys = list(read(f"_ = ({SLOT.sub('x', template)})").summary)
    inner = [key for key in keys if key[1] not in ("block", "assignment")]
    kind = next((key[2][0] for key in inner if key[1] == "expression"), "")
    return kind, frozenset(symbol for _, _, children in inner for symbol in children)


class Odds:
    def __init__(self, style: Style) -> None:
        self._usage, self.excluded = style.usage, style.excluded
        self._weights: dict[tuple[str, ...], list[float]] = {}

    def allows(self, spelling: str) -> bool:
        return not self.excluded or self.excluded.isdisjoint(symbols(spelling))

    def share(self, rule: str, symbol: str, of: str, default: float) -> float:
        """How often the optional `symbol` goes with `of`, which the rule always has."""
        if not self.allows(symbol):
            return 0
        usage = self._usage.get(rule, {})
        part, whole = (usage.get(name, 0) for name in symbols(f"{symbol} {of}"))
        return (part + default * _PRIOR) / (whole + _PRIOR)

    def symbol(self, rng: Random, rule: str, options: Sequence[str]) -> str:
        key = (rule, *options)
        if key not in self._weights:
            self._weights[key] = self._smoothed(rule, [symbols(option)[0] for option in options])
        return _draw(rng, options, self._weights[key])

    def template(self, rng: Random, options: tuple[str, ...]) -> str:
        if options not in self._weights:
            contents = [_contents(option) for option in options]
            kinds = [kind for kind, _ in contents]
            self._weights[options] = [
                weight / kinds.count(kind) * self.excluded.isdisjoint(used)
                for weight, (kind, used) in zip(self._smoothed("expression", kinds), contents)
            ]
        return _draw(rng, options, self._weights[options])

    def _smoothed(self, rule: str, options: list[str]) -> list[float]:
        """Usage, with a floor under it so that a small workspace does not make every program alike."""
        counts = [self._usage.get(rule, {}).get(option, 0) for option in options]
        floor = (1 + sum(counts) / 4) / (len(options) or 1)
        return [0 if option in self.excluded else count + floor for option, count in zip(options, counts)]


def _draw(rng: Random, options: Sequence[str], weights: list[float]) -> str:
    if not any(weights):
        raise Stuck
    return rng.choices(options, weights)[0]
