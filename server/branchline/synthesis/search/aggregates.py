"""Counts, sums, any and all, sort keys and folds: loops whose inner values the outputs do not show."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate, compress
from typing import Any

from branchline.execution.compare import same_value
from branchline.execution.operators import NAMESPACE, is_small
from branchline.synthesis.search.bank import Bank, Seed, Setting, kind_of
from branchline.synthesis.search.conditions import Conditions
from branchline.synthesis.search.elements import Elements, shape_of
from branchline.synthesis.search.goals import Goal
from branchline.synthesis.search.loops import main_loops
from branchline.synthesis.search.productions import direct_productions
from branchline.synthesis.search.terms import Term, combine
from branchline.synthesis.search.writing import expression

Finish = tuple[str, int, Callable[[Any], Any]]


@cache
def _finishes(element: str, kind: str) -> list[Finish]:
    """The table's ways to get a value of type `kind` from a list of these elements alone."""
    return [
        (production.operator.template, production.cost, production.operator.function)
        for production in direct_productions(f"list[{element}]")
        if len(production.pools) == 1
        and production.result == kind
        and production.cost <= 7
        and not production.operator.is_loop
        and production.operator.template not in ("list($0)", "$0[::-1]")
    ]


class _Checker:
    """Compares a loop's results with the target, on the row that tells most first."""

    def __init__(self, goal: Goal, elements: Elements) -> None:
        target = goal.target
        rows = sorted(
            range(len(target)),
            key=lambda row: (not target[row], target.count(target[row]), -elements.shape[row]),
        )
        if goal.kind == "bool":
            rows.insert(1, rows.pop())
        self.checks = [(elements.spans[row], target[row]) for row in rows]
        self.rough = "float" in goal.kind

    def holds(self, result: Callable[[slice], Any]) -> bool:
        try:
            for span, wanted in self.checks:
                value = result(span)
                if value != wanted and not (self.rough and same_value(value, wanted)):
                    return False
        except Exception:
            return False
        return True


def aggregate(goal: Goal) -> Iterator[Term]:
    if goal.limit < 12 or (goal.bank.in_loop and goal.effort < 5000):
        return
    for elements, share in main_loops(goal):
        effort = int(goal.effort * share)
        checker = _Checker(goal, elements)
        yield from _over_tests(goal, elements, checker, effort)
        yield from _over_bodies(goal, elements, checker, effort)
        yield from _over_keys(goal, elements, checker, effort)


def _over_tests(goal: Goal, elements: Elements, checker: _Checker, effort: int) -> Iterator[Term]:
    """Something about the elements that pass a test."""
    bank, spent = elements.bank, elements.source.cost + 4
    bodies = [
        (body, finishes)
        for kind in dict.fromkeys((elements.kind, "int"))
        if (finishes := _finishes(kind, goal.kind)) and goal.kind != "bool"
        for body in bank.cheapest(kind, 20 + math.isqrt(effort) // 6)
        if body.children or body in bank.variables
    ]
    for place, (mask, test) in enumerate(Conditions.of(bank, effort).tests[: effort // 12]):
        if spent + test.cost >= goal.limit:
            return
        bank.setting.check_time()
        flags = mask.to_bytes(bank.rows, "little")
        for name, function in {"bool": (("all", all), ("any", any)), "int": (("sum", sum),)}.get(
            goal.kind, ()
        ):
            if checker.holds(lambda span: function(flags[span])):  # noqa: B023
                one = Term("1", (), 0, [])
                loop = elements.loop(0, one, test) if name == "sum" else elements.loop(0, test)
                yield combine(f"{name}($0)", 4, loop)
        for body, finishes in bodies[: max(2, effort // 100 // (place + 1))]:
            first, values = checker.checks[0], body.values
            kept = list(compress(values[first[0]], flags[first[0]]))
            for template, cost, finish in finishes:
                if _gives(finish, kept, first[1]) and checker.holds(
                    lambda span: finish(list(compress(values[span], flags[span])))  # noqa: B023
                ):
                    yield combine(
                        template, cost, elements.loop(3 + (body is not elements.element), body, test)
                    )


def _gives(function: Callable[[Any], Any], items: Any, wanted: Any) -> bool:
    try:
        return same_value(function(items), wanted) if type(wanted) is float else function(items) == wanted
    except Exception:
        return False


def _over_bodies(goal: Goal, elements: Elements, checker: _Checker, effort: int) -> Iterator[Term]:
    """Something about the values that a body gives."""
    span, wanted = checker.checks[0]
    for kind in ("int", "float", "str") if goal.kind != "bool" else ("int",):
        finishes = [finish for finish in _finishes(kind, goal.kind) if "$0[" not in finish[0][:3]]
        for body in elements.bank.cheapest(kind, effort // (2 + len(finishes))) if finishes else ():
            if body.cost + elements.source.cost + 4 >= goal.limit:
                break
            values = body.values
            items = values[span]
            for template, cost, finish in finishes:
                if _gives(finish, items, wanted) and checker.holds(lambda span: finish(values[span])):  # noqa: B023
                    yield combine(template, cost, elements.loop(2, body))
        goal.bank.setting.check_time()


def _over_keys(goal: Goal, elements: Elements, checker: _Checker, effort: int) -> Iterator[Term]:
    """The elements in the order of a key, or the one with the greatest or least."""
    items, source = elements.element.values, elements.source
    pickers: list[tuple[str, Callable[[range, Any], Any]]] = []
    if goal.kind.startswith("list") and shape_of(goal.target) == elements.shape:
        if all(item in row for row, wanted in zip(source.values, goal.target) for item in wanted):
            pickers = [
                ("sorted({})", lambda rows, key: [items[row] for row in sorted(rows, key=key)]),
                (
                    "sorted({}, reverse=True)",
                    lambda rows, key: [items[row] for row in sorted(rows, key=key, reverse=True)],
                ),
            ]
    elif all(wanted in items[span] for span, wanted in checker.checks):
        pickers = [
            ("max({})", lambda rows, key: items[max(rows, key=key)]),
            ("min({})", lambda rows, key: items[min(rows, key=key)]),
        ]
    rows = range(len(items))
    for key in (
        elements.bank.cheapest(("int", "float", "str", "bool", "date"), effort // 8) if pickers else ()
    ):
        for call, pick in pickers:
            if checker.holds(lambda span: pick(rows[span], key.values.__getitem__)):  # noqa: B023
                if elements.uses_only_the_element(key):
                    yield combine(
                        call.format(f"$0, key=lambda {elements.element.template}: $1"), 6, source, key
                    )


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
