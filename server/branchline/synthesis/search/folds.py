"""A number carried through a loop: folds over a list, and recurrences."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate
from typing import Any

from branchline.execution.operators import NAMESPACE, is_small
from branchline.synthesis.search.bank import Bank, Seed, Setting, kind_of
from branchline.synthesis.search.goals import Goal
from branchline.synthesis.search.productions import direct_productions
from branchline.synthesis.search.rendering import expression
from branchline.synthesis.search.terms import Term, combine


@cache
def _steps() -> list[tuple[Term, Callable[[int, int], int]]]:
    """Different ways to get a new state from a state and an element, cheapest first."""
    state = Term("state", (), 1, [3, -7, 12, 0, 5, 30, 2, 1, 9, 4])
    item = Term("item", (), 1, [5, 2, 18, 4, -3, 7, 2, 6, 0, 11])
    setting = Setting(math.inf, float, [(1, 2), (0, 2), (2, 3), (10, 4)], [], "int")

    def grammar(kind: str) -> list[Any]:
        return [p for p in direct_productions(kind) if p.result == "int" and not p.operator.guard]

    bank = Bank(setting, 10, [Seed(state), Seed(item)], grammar)
    bank.grow(10**6, 14)
    terms = [term for term in bank.terms["int"] if state in (used := set(term.walk())) and item in used]
    return [(term, eval(f"lambda state, item: {expression(term)}", NAMESPACE)) for term in terms]


def fold(goal: Goal) -> Iterator[Term]:
    """A number carried through a list, such as a greatest common divisor."""
    if goal.kind != "int" or goal.effort < 30_000 or goal.bank.in_loop:
        return
    sources = [
        term for term in goal.bank.sequences(40) if kind_of(term.values) in ("list[int]", "tuple[int]")
    ]
    for place, source in enumerate(sources[:4]):
        rows = sorted(zip(source.values, goal.target), key=lambda row: (len(row[0]) < 3, len(row[0])))
        for step, function in _steps()[: goal.count(60 * (place + 1))]:
            for start in (None, 0, 1):
                if all(_folded(function, items, start) == wanted for items, wanted in rows):
                    if start is None:
                        yield combine("reduce(lambda state, item: $1, $0)", 6, source, step)
                    else:
                        loop = f"state = {start}\nfor item in $0:\n    state = $1\n$r = state"
                        yield combine(loop, 8, source, step)
        goal.bank.setting.check_time()


def _folded(step: Callable[[int, int], int], items: list[int], start: int | None) -> int | None:
    state = None
    try:
        for state in accumulate(items, step, initial=start):
            if not is_small(state):
                return None
    except (ArithmeticError, ValueError):
        return None
    return state


def recur(goal: Goal) -> Iterator[Term]:
    """The n-th number of a sequence in which each is a weighted sum of the two before it."""
    if goal.kind != "int" or goal.effort < 10_000 or goal.bank.in_loop:
        return
    for term in goal.bank.variables[:2]:
        if kind_of(term.values) != "int" or not 0 <= min(term.values) <= max(term.values) <= 300:
            continue
        rows = sorted(zip(term.values, goal.target))
        for template, cost, sequence in _recurrences():
            if all(sequence[n] == wanted for n, wanted in rows):
                yield combine(template, cost, term)


@cache
def _recurrences() -> list[tuple[str, int, list[int]]]:
    found = []
    for a, b, first, second in (
        (a, b, x, y) for a in (1, 2) for b in (1, 2) for x in range(4) for y in range(4)
    ):
        sequence = [first, second]
        while len(sequence) <= 300:
            sequence.append(a * sequence[-2] + b * sequence[-1])
        step = f"{'2 * ' * (a - 1)}$r + {'2 * ' * (b - 1)}$y"
        template = f"$r, $y = {first}, {second}\nfor _ in range($0):\n    $r, $y = $y, {step}"
        found.append((template, 10 + 2 * (a + b) + first + second, sequence))
    return found
