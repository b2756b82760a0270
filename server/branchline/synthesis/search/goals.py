"""A goal is a vector of values to be explained. Strategies turn it into smaller goals."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from branchline.synthesis.search.bank import Bank, kind_of
from branchline.synthesis.search.lookahead import look_ahead
from branchline.synthesis.search.terms import Term, Values, constant, key_of, literal_cost

Strategy = Callable[["Goal"], Iterator[Term]]

_LEAST_EFFORT = 400  # with less, a goal is only looked up


@dataclass
class Goal:
    bank: Bank
    target: Values
    effort: int  # the work that each strategy may do, in the bank's units
    limit: int  # an answer must cost less; it falls as answers are found
    strategies: Sequence[Strategy]

    def __post_init__(self) -> None:
        self.kind = kind_of(self.target)

    def count(self, work_each: float, least: int = 1) -> int:
        """How many items a strategy can afford to look at."""
        return max(least, int(self.effort / work_each))

    def outcome(self, value: Any) -> Term:
        """A constant result. A label is cheap whatever its length; a value seen only once is suspect."""
        cost, recurs = literal_cost(value), self.target.count(value) > 1
        stated = self.bank.setting.stated
        if (
            stated.mentions(value)
            if isinstance(value, str)
            else any(value == each[1] for each in stated.constants)
        ):
            cost = min(cost, 3)
        elif len(self.target) == 1:
            cost = 2 * cost + 3  # with a single row, anything is constant
        elif recurs and isinstance(value, str):
            cost = min(cost, 3 if value in self._labels else 10)
        elif not recurs and value and value != -1:
            lone = [label for label in self._labels if self.target.count(label) == 1]
            cost = min(cost, 7) if lone == [value] else cost + 3
        return constant(value, len(self.target), cost)

    @cached_property
    def _labels(self) -> list[str]:
        """The texts of the target that owe no word to the inputs."""
        given = str([term.values for term in self.bank.variables[:4]]).lower()
        texts = dict.fromkeys(value for value in self.target if isinstance(value, str))
        return [
            text
            for text in texts
            if not any(word in given for word in re.findall(r"\w{3,}|\d+", text.lower()))
        ]

    def using_every_parameter(self, target: Values, spent: int) -> Term | None:
        """With few examples, a cheaper term that ignores a parameter often hides the one that was meant."""
        parameters, known = self.bank.parameters, self.bank.find(target)
        if (
            not parameters
            or (known and {*parameters} <= {*known.walk()})
            or (not known and len(parameters) < 2)
        ):
            return None
        return look_ahead(self.bank, target, self.effort // 3, self.limit - spent, parameters)

    def answers(self) -> Iterator[Term]:
        """Terms that give the target, each within the limit of its moment."""
        for term in self._attempts():
            if term is not None and term.cost < self.limit:
                yield term

    def _attempts(self) -> Iterator[Term | None]:
        bank, target = self.bank, self.target
        bank.grow(0)
        yield bank.find(target)
        if key_of(target) == key_of(target[:1] * len(target)):
            yield self.outcome(target[0])
        if self.effort < _LEAST_EFFORT:
            return
        bank.grow(self.effort, self.limit)
        yield bank.find(target)
        bank.setting.check_time()
        for strategy in self.strategies:
            if self.limit <= min(bank.level, 10):
                return
            if self.effort > 3000:
                bank.setting.check_time()
            try:
                yield from strategy(self)
            except OverflowError:
                continue  # the examples hold a number too large for a float
            except (TypeError, ValueError, LookupError, ArithmeticError) as error:
                bank.setting.on_bug(error)

    def solve(self, target: Values, share: float, spent: int, bank: Bank | None = None) -> Term | None:
        """The cheapest term found for a smaller goal, given what the rest of the answer costs."""
        bank = bank or self.bank
        effort, limit = int(self.effort * share), self.limit - spent
        if limit <= 1:
            return None
        tried: dict[bytes, tuple[int, int, Term | None]] = bank.keep("goals", dict)
        key = key_of(target)
        old_effort, old_limit, best = tried.get(key, (-1, 0, None))
        if effort > old_effort * 1.4 or (best is None and limit > old_limit + 4):
            # Noted first, so that a goal that leads back to itself ends there.
            tried[key] = effort, limit, best
            goal = Goal(bank, target, effort, min(limit, best.cost) if best else limit, self.strategies)
            for best in goal.answers():
                goal.limit = best.cost
            tried[key] = effort, limit, best
        return best if best and best.cost < limit else None


def one_step_further(goal: Goal) -> Iterator[Term]:
    # A single row says too little about a test to be a useful filter.
    worthwhile = goal.kind != "bool" or goal.bank.rows > 10
    if worthwhile and (term := look_ahead(goal.bank, goal.target, goal.effort // 2, goal.limit)):
        yield term
    if goal.bank.find(goal.target) and (term := goal.using_every_parameter(goal.target, 0)):
        yield term
