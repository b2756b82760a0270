"""Counts, sums, any and all, sort keys and folds: loops whose inner values the outputs do not show."""

import math
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import combinations, compress, islice, product
from typing import Any

from branchline.execution.compare import same_value
from branchline.synthesis.search.bank import kind_of
from branchline.synthesis.search.conditions import Conditions
from branchline.synthesis.search.elements import Elements, shape_of
from branchline.synthesis.search.goals import Goal
from branchline.synthesis.search.loops import main_loops
from branchline.synthesis.search.productions import direct_productions
from branchline.synthesis.search.terms import Term, combine

Finish = tuple[str, int, Callable[[Any], Any]]
_OF_FLAGS: dict[str, dict[str, Callable[[bytes], Any]]] = {
    "bool": {"all": all, "any": any},
    "int": {"sum": sum},
}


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


def _with_default(goal: Goal, element: str) -> Iterator[Finish]:
    """The first, least or greatest, where the target has a stand-in for "there is none"."""
    for default in (None, -1, 0, "", "None"):
        others = [value for value in goal.target if value != default or type(value) is not type(default)]
        if len(others) < len(goal.target) and kind_of(others) == element:
            yield f"next(iter($0), {default!r})", 4, partial(_first, default=default)
            yield f"min($0, default={default!r})", 6, partial(min, default=default)
            yield f"max($0, default={default!r})", 6, partial(max, default=default)


def _first(items: list[Any], default: Any) -> Any:
    return items[0] if items else default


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
        if (finishes := [*_finishes(kind, goal.kind), *_with_default(goal, kind)]) and goal.kind != "bool"
        for body in bank.cheapest(kind, 20 + math.isqrt(effort) // 6)
        if body.children or body in bank.variables
    ]
    singles = Conditions.of(bank, effort).tests[: effort // 12]
    for place, (mask, test) in enumerate(_with_pairs(singles, math.isqrt(effort) // 5)):
        if spent + test.cost >= goal.limit:
            return
        if not place % 32:
            bank.setting.check_time()
        flags = mask.to_bytes(bank.rows, "little")
        for name, function in _OF_FLAGS.get(goal.kind, {}).items():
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


def _with_pairs(tests: list[tuple[int, Term]], count: int) -> list[tuple[int, Term]]:
    """The tests, and `and` and `or` of the cheapest, in order of cost."""
    cheapest = dict(tests)
    # Thresholds are many and cheap, and would crowd out comparisons with a parameter.
    general = (test for test in tests if not any(t.template[0] in "-123456789" for t in test[1].walk()))
    chosen = dict([*tests[: count // 2], *islice(general, count)])
    for (mask, first), (other, second) in combinations(chosen.items(), 2):
        for joined, template in ((mask & other, "$0 and $1"), (mask | other, "$0 or $1")):
            if joined not in cheapest or first.cost + second.cost + 5 < cheapest[joined].cost:
                cheapest[joined] = combine(template, 5, first, second)
    return sorted(cheapest.items(), key=lambda test: test[1].cost)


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
    pickers: dict[str, Callable[..., Any]] = {}
    if goal.kind.startswith("list") and shape_of(goal.target) == elements.shape:
        if all(item in items[span] for span, wanted in checker.checks for item in wanted):
            pickers["sorted({})"] = lambda rows, key: [items[row] for row in sorted(rows, key=key)]
            pickers["sorted({}, reverse=True)"] = lambda rows, key: [
                items[row] for row in sorted(rows, key=key, reverse=True)
            ]
    elif all(wanted in items[span] for span, wanted in checker.checks):
        pickers["max({})"] = lambda rows, key: items[max(rows, key=key)]
        pickers["min({})"] = lambda rows, key: items[min(rows, key=key)]
    rows = range(len(items))
    keys = elements.bank.cheapest(("int", "float", "str", "bool", "date"), effort // 8) if pickers else []
    for key, (call, pick) in product(keys, pickers.items()):
        fits = checker.holds(lambda span: pick(rows[span], key.values.__getitem__))  # noqa: B023
        if fits and elements.uses_only_the_element(key):
            template = call.format(f"$0, key=lambda {elements.element.template}: $1")
            yield combine(
                template, 6 if "sorted" in call else 7 + 3 * (type(key.values[0]) is bool), source, key
            )
