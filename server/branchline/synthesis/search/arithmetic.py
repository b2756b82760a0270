"""Numbers worked out backward: the outer operator is undone, or coefficients are solved for."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations_with_replacement, product
from operator import eq, floordiv, mod
from typing import Any

from branchline.execution.compare import same_value
from branchline.execution.operators import BINARY_INVERSES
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
    for term in _numbers(goal, goal.count(4)):
        v = term.values
        run = v[high] - v[low]
        if 0 < abs(run) < 1e40 and math.isclose(part * run, rise * (v[middle] - v[low]), rel_tol=1e-7):
            goal.bank.setting.check_time()
            if term.cost + 5 < goal.limit:
                yield from _linear(goal, [term])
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


def fit_polynomial(goal: Goal) -> Iterator[Term]:
    """A polynomial in one number, or a low one in several, if there are examples to spare."""
    if not _is_numeric(goal) or goal.effort < 1500 or goal.bank.keep(("fitted", *goal.target), list):
        return
    goal.bank.keep(("fitted", *goal.target), list[bool]).append(True)
    numbers = [term for term in goal.bank.variables if {*map(type, term.values)} <= {int, float}]
    numbers = [term for term in numbers if term.cost <= numbers[0].cost + 3][:4]
    for term in numbers:
        for degree in range(2, 6):
            yield from _linear(goal, [_monomial([term] * power) for power in range(degree, 0, -1)])
    if len(numbers) > 1:
        yield from _linear(goal, numbers)
        squares = [_monomial(pair) for pair in combinations_with_replacement(numbers, 2)]
        yield from _linear(goal, squares)
        yield from _linear(goal, squares + numbers)


def _monomial(factors: Sequence[Term]) -> Term:
    values = [math.prod(row) for row in zip(*(factor.values for factor in factors))]
    if len(factors) == 1:
        return factors[0]
    if factors[0] is factors[1]:
        return combine(f"$0 ** {len(factors)}", 2, factors[0], values=values)
    return combine("$0 * $1", 2, *factors, values=values)


def _linear(goal: Goal, features: list[Term]) -> Iterator[Term]:
    """A sum of the features and 1, each times a simple fraction, perhaps all times pi."""
    rows = dict(zip(zip(*(term.values for term in features), [1] * len(goal.target)), goal.target))
    if len(rows) < len(features) + 1 + (len(features) > 1) or not all(abs(v) < 1e40 for r in rows for v in r):
        return
    solution = _solve([[*row, value] for row, value in sorted(rows.items(), key=lambda item: abs(item[1]))])
    for unit in (_UNITS if goal.kind == "float" else (1,)) if solution else ():
        weights = [Fraction(weight / unit).limit_denominator(1000) for weight in solution]
        if goal.kind == "float" and any(abs(w * unit - s) > 1e-9 for w, s in zip(weights, solution)):
            if unit != 1:
                continue
            weights = [Fraction(f"{weight:.7f}") for weight in solution]
        scale = math.lcm(*(weight.denominator for weight in weights))
        whole = [int(weight * scale) for weight in weights]
        sums = [sum(w * v for w, v in zip(whole, row)) for row in zip(*(t.values for t in features))]
        # Whole outputs from a fractional input, as in 98.6 °F to 37 °C, are whole by chance.
        floors = goal.kind == "int" and all(isinstance(value, int) for value in sums)
        values = [(v + whole[-1]) // scale if floors else (v + whole[-1]) * unit / scale for v in sums]
        if not any(whole[:-1]) or not same_value(values, goal.target):
            continue
        if goal.kind == "float" and unit == 1 and 10**7 % scale == 0:
            term = _sum([_plain(float(weight)) for weight in weights], features)
            if scale == 1 and all(isinstance(value, int) for value in sums):
                term = combine("float($0)", 3, term)
            yield term
            continue
        term = _sum(whole, features)
        if unit != 1:
            term = combine(f"{_UNITS[unit]} * $0", 4, term)
        if scale != 1:
            term = combine("$0 // $1" if floors else "$0 / $1", 3, term, constant(scale))
        yield term


def _sum(weights: Sequence[float], features: list[Term]) -> Term:
    parts = [
        (weight, constant(abs(weight)) if term is None else term if abs(weight) == 1 else
         combine(f"{abs(weight)!r} * $0", 2 + literal_cost(abs(weight)), term))
        for weight, term in zip(weights, [*features, None])
        if weight
    ]  # fmt: skip
    if parts[0][0] < 0:
        parts.sort(key=lambda part: part[0] < 0)
    total = parts[0][1] if parts[0][0] > 0 else combine("-$0", 3, parts[0][1])
    for weight, part in parts[1:]:
        total = combine("$0 + $1" if weight > 0 else "$0 - $1", 3, total, part)
    return total


def _solve(equations: list[list[float]]) -> list[float]:
    """Gauss-Jordan elimination on the first equations that are independent; empty if too few are."""
    size = len(equations[0]) - 1
    matrix = [[float(value) for value in row] for row in equations[: size + 3]]
    for column in range(size):
        pivot = max(range(column, len(matrix)), key=lambda row: abs(matrix[row][column]))
        matrix[column], matrix[pivot] = matrix[pivot], matrix[column]
        lead = matrix[column][column]
        if abs(lead) < 1e-11:
            return []
        top = [value / lead for value in matrix[column]]
        matrix = [[a - row[column] * b for a, b in zip(row, top)] for row in matrix]
        matrix[column] = top
    return [row[-1] for row in matrix[:size]]
