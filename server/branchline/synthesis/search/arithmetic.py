"""Numbers worked out backward: the outer operator is undone, or coefficients are solved for."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import product
from operator import eq, floordiv, mod
from typing import Any

from branchline.execution.compare import same_value
from branchline.execution.operators import BINARY_INVERSES
from branchline.synthesis.search.bank import kind_of
from branchline.synthesis.search.goals import Goal
from branchline.synthesis.search.terms import Term, Values, combine, constant, literal_cost

# The template, its cost, how to compute it, and what $1 must be, given the result and $0.
INVERSES = {
    kind: [
        (each.operator.template, each.operator.cost, each.operator.function, each.undo)
        for each in BINARY_INVERSES
        if kind in each.results
    ]
    for kind in ("int", "float")
}
_UNITS = {1: "1", math.pi: "math.pi", math.sqrt(2): "math.sqrt(2)", math.sqrt(3): "math.sqrt(3)"}


def _numbers(goal: Goal, count: int) -> list[Term]:
    terms = goal.bank.cheapest(("int",) if goal.kind == "int" else ("int", "float"), count)
    return [term for term in terms if term.cost + 4 < goal.limit]


def _is_numeric(goal: Goal) -> bool:
    return goal.kind in INVERSES and all(abs(value) < 1e40 for value in goal.target)


def meet_in_the_middle(goal: Goal) -> Iterator[Term]:
    """`a + b` and the like for any two terms of the bank: b is computed from a, and looked up."""
    if not _is_numeric(goal):
        return
    target, exact = goal.target, goal.kind == "int"
    terms = _numbers(goal, goal.count(2 if exact else 6))
    distinct = {value: row for row, value in enumerate(target)}
    rows = [distinct[value] for value in sorted(distinct, key=abs, reverse=True)] * 3
    i, j, k = rows[:3]
    rough = partial(round, ndigits=5)
    index: dict[tuple[Any, ...], list[Term]] = defaultdict(list)
    for term in terms:
        v = term.values
        index[(v[i], v[j], v[k]) if exact else (rough(v[i]), rough(v[j]), rough(v[k]))].append(term)

    def pairs(wanted: Values, lefts: list[Term], spent: int) -> Iterator[Term]:
        x, y, z = wanted[i], wanted[j], wanted[k]
        checks = 20 + len(lefts)
        for (template, cost, forward, undo), left in product(INVERSES[goal.kind], lefts):
            v = left.values
            try:
                key = undo(x, v[i]), undo(y, v[j]), undo(z, v[k])
                for right in index.get(key if exact else tuple(map(rough, key)), ()):
                    if spent + cost + left.cost + right.cost >= goal.limit or (checks := checks - 1) < 0:
                        break
                    values = list(map(forward, v, right.values))
                    if values == wanted if exact else same_value(values, wanted):
                        yield combine(template, cost + (values != wanted), left, right)
            except ArithmeticError:
                continue

    yield from pairs(target, terms[: goal.count(8 if exact else 50)], 0)
    lefts = terms[: goal.count(300 if exact else 1500)]
    for outer, (template, cost, _, undo) in product(terms[:14], INVERSES[goal.kind]):
        goal.bank.setting.check_time()
        if lefts and (inner := undone(undo, target, outer.values)):
            for term in pairs(inner, lefts, cost + outer.cost):
                yield combine(template, cost, outer, term)


def undone(undo: Callable[[Any, Any], Any], target: Values, known: Values) -> Values | None:
    try:
        values = list(map(undo, target, known))
    except ArithmeticError:
        return None
    return None if None in values else values


def _places(numbers: Values) -> int:
    return max(len(repr(float(value)).partition(".")[2].rstrip("0")) for value in numbers)


def divide(goal: Goal) -> Iterator[Term]:
    """`a // b` and `a % b` have no inverse, but trying one row of each pair is quick."""
    if goal.kind != "int":
        return
    target, terms = goal.target, _numbers(goal, goal.count(3))
    row = max(range(len(target)), key=lambda row: (-target.count(target[row]), abs(target[row])))
    column, wanted = [term.values[row] for term in terms], target[row]
    for divisor in [term for term in terms[:60] if all(term.values)][:20]:
        by = divisor.values[row]
        quotients = [term for term, value in zip(terms, column) if value // by == wanted]
        remainders = [term for term, value in zip(terms, column) if value % by == wanted]
        for template, compute, hits in (("$0 // $1", floordiv, quotients), ("$0 % $1", mod, remainders)):
            for term in hits[: goal.count(60)]:
                if all(map(eq, map(compute, term.values, divisor.values), target)):
                    yield combine(template, 4, term, divisor)
                    break


def fit_line(goal: Goal) -> Iterator[Term]:
    """`a * term + b` with any constants a and b, perhaps rounded."""
    if not _is_numeric(goal) or len(set(goal.target)) < 2:
        return
    target = goal.target
    order = sorted(range(len(target)), key=target.__getitem__)
    low, middle, high = order[0], order[len(order) // 2], order[-1]
    rise, part = target[high] - target[low], target[middle] - target[low]
    terms = _numbers(goal, goal.count(4))
    if goal.kind == "int":
        terms += [term for term in goal.bank.variables if kind_of(term.values) == "float"]
    for term in terms:
        v = term.values
        run = v[high] - v[low]
        if 0 < abs(run) < 1e40 and math.isclose(part * run, rise * (v[middle] - v[low]), rel_tol=1e-7):
            goal.bank.setting.check_time()
            if term.cost + 5 < goal.limit:
                yield from _line(goal, term, rise / run, min((low, high), key=lambda row: abs(target[row])))
    if (places := _places(target)) <= 4:
        for term in _numbers(goal, goal.count(150, least=12))[:400]:
            yield from _rounded_multiple(goal, term, places)


def _rounded_multiple(goal: Goal, term: Term, places: int) -> Iterator[Term]:
    row = max(range(len(goal.target)), key=lambda row: abs(goal.target[row]))
    if not 1e-9 < abs(term.values[row]) < 1e15 or term.cost + 12 >= goal.limit:
        return
    ratio = goal.target[row] / term.values[row]
    rounding = ("round($0)", None) if goal.kind == "int" else (f"round($0, {places or 1})", places or 1)
    for digits, divide in product(range(1, 7), (False, True)):
        factor = _plain(float(f"{1 / ratio if divide else ratio:.{digits}g}"))
        scaled = (value / factor if divide else value * factor for value in term.values)
        if all(abs(value) < 1e30 and round(value, rounding[1]) == t for value, t in zip(scaled, goal.target)):
            inner = combine("$0 / $1" if divide else "$0 * $1", 4, term, constant(factor))
            # Outputs with decimals show where they are rounded, so saying it again is nearly free.
            yield combine(rounding[0], 1 if places else 6, inner)
            return


def _plain(number: float) -> float:
    return int(number) if number == int(number) else number


def _line(goal: Goal, term: Term, slope: float, row: int) -> Iterator[Term]:
    """The line through one row, with simple fractions for its coefficients, perhaps both times pi."""
    if not all(abs(value) < 1e40 for value in term.values):
        return
    solution = slope, goal.target[row] - slope * term.values[row]
    for unit in _UNITS if goal.kind == "float" else (1,):
        weights = [Fraction(weight / unit).limit_denominator(1000) for weight in solution]
        if goal.kind == "float" and any(abs(w * unit - s) > 1e-9 for w, s in zip(weights, solution)):
            if unit != 1:
                continue
            weights = [Fraction(f"{weight:.7f}") for weight in solution]
        scale = math.lcm(*(weight.denominator for weight in weights))
        factor, offset = (int(weight * scale) for weight in weights)
        # Whole outputs from a fractional input, as in 98.6 °F to 37 °C, are whole by chance.
        is_whole = all(isinstance(value, int) for value in term.values)
        floors = goal.kind == "int" and is_whole
        sums = (factor * value + offset for value in term.values)
        values = [value // scale if floors else value * unit / scale for value in sums]
        if not factor or not same_value(values, goal.target):
            continue
        if goal.kind == "float" and unit == 1 and 10**7 % scale == 0:
            line = _scaled(term, _plain(float(weights[0])), _plain(float(weights[1])))
            yield combine("float($0)", 3, line) if scale == 1 and is_whole else line
            continue
        line = _scaled(term, factor, offset)
        if unit != 1:
            line = combine(f"{_UNITS[unit]} * $0", 4, line)
        yield line if scale == 1 else combine("$0 // $1" if floors else "$0 / $1", 3, line, constant(scale))


def _scaled(term: Term, factor: float, offset: float) -> Term:
    """`factor * term + offset`, as a person would write it."""
    if abs(factor) != 1:
        term = combine(f"{abs(factor)!r} * $0", 2 + literal_cost(abs(factor)), term)
    if factor < 0 < offset:
        return combine("$0 - $1", 3, constant(offset), term)
    if factor < 0:
        term = combine("-$0", 3, term)
    return combine("$0 + $1" if offset > 0 else "$0 - $1", 3, term, constant(abs(offset))) if offset else term
