"""Conditions that tell rows apart, and answers that differ from one group of rows to another.

A set of rows is a mask: an int with one byte a row, which `bytes` makes at C speed.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from operator import eq, ge, le

from branchline.execution.compare import same_value
from branchline.synthesis.search.bank import Bank, by_cost, kind_of
from branchline.synthesis.search.goals import Goal
from branchline.synthesis.search.terms import IF, Term, combine, constant, key_of, literal_cost

_IF_COST = 6
_JOIN_COST = 5


def mask_of(flags: Iterable[bool]) -> int:
    return int.from_bytes(bytes(flags), "little")


def rows_of(mask: int, bank: Bank) -> list[int]:
    return [row for row, flag in enumerate(mask.to_bytes(bank.rows, "little")) if flag]


class Conditions:
    """The cheapest test for each set of rows, cheapest first."""

    def __init__(self, bank: Bank, count: int) -> None:
        self.all = mask_of([True] * bank.rows)
        tests: dict[int, Term] = {}
        for term in [*bank.cheapest("bool", count), *_comparisons(bank, 4 + count // 300)]:
            mask = mask_of(term.values)
            if mask not in tests or term.cost < tests[mask].cost:
                tests[mask] = term
        for mask, term in list(tests.items()):
            if mask ^ self.all not in tests or term.cost + 1 < tests[mask ^ self.all].cost:
                tests[mask ^ self.all] = Term("not $0", (term,), term.cost + 1, [])
        self.tests = sorted(
            ((mask, term) for mask, term in tests.items() if 0 != mask != self.all),
            key=lambda test: test[1].cost,
        )

    @staticmethod
    def of(bank: Bank, effort: int) -> "Conditions":
        count = 1 << min(60 + effort // 8, len(bank.terms["bool"]) + 60).bit_length()
        return bank.keep(("conditions", count, bank.level), lambda: Conditions(bank, count))

    def telling(self, yes: int, no: int, limit: int, pairs: int) -> Term | None:
        """The cheapest test, or `and` or `or` of two, that holds on the rows `yes` and on none of `no`."""
        best = None
        wide: dict[int, Term] = {}  # by the rows of `no` that the test lets through
        narrow: dict[int, Term] = {}  # by the rows of `yes` that it misses
        for mask, term in self.tests:
            if term.cost >= limit:
                break
            if mask & yes == yes:
                if not mask & no:
                    best, limit = term, term.cost
                    break
                wide.setdefault(mask & no, term)
            elif not mask & no and mask & yes:
                narrow.setdefault(yes & ~mask, term)
        for template, faults in (("$0 and $1", wide), ("$0 or $1", narrow)):
            for fault, first in islice(faults.items(), pairs):
                for other, second in faults.items():
                    if first.cost + second.cost + _JOIN_COST >= limit:
                        break
                    if not fault & other:
                        best = combine(template, _JOIN_COST, first, second)
                        limit = best.cost
        return best


def _comparisons(bank: Bank, count: int) -> Iterator[Term]:
    """The simplest terms against thresholds and values that are not among the constants."""
    for term in bank.cheapest(("int", "float"), 16 + count):
        values = term.values
        steps = sorted({value for value in values if abs(value) < 1e15})
        for low, high in pairwise(steps[:40]):
            bound = _roundest(low, high)
            test = "$0 >= $1" if bound > low else "$0 > $1"
            flags = [value >= high for value in values]
            # People compare a parameter with any round number, and seldom anything else.
            cost = literal_cost(bound)
            cost = min(cost, 2 + cost // 4) if term.cost <= 4 else cost + 1
            yield combine(test, 3, term, constant(bound, cost=cost), values=flags)
    for term in bank.cheapest(("int", "str"), 30 + count):
        if len(tally := Counter(term.values)) > 1:
            for value, times in tally.most_common(4):
                if times > 1 or value == "":
                    flags = [other == value for other in term.values]
                    yield combine("$0 == $1", 4, term, constant(value), values=flags)


def _roundest(low: float, high: float) -> float:
    for step in (1000, 100, 50, 10, 5, 1):
        if (bound := high // step * step) >= low:
            return int(bound)
    return high


def combine_tests(goal: Goal) -> Iterator[Term]:
    if goal.kind == "bool":
        conditions, yes = Conditions.of(goal.bank, goal.effort), mask_of(goal.target)
        if term := conditions.telling(yes, conditions.all ^ yes, goal.limit, math.isqrt(goal.effort) // 4):
            yield term


def name_two_outcomes(goal: Goal) -> Iterator[Term]:
    """'Yes' or 'No', 1 or 0: the real goal is a test."""
    target = goal.target
    if goal.kind == "bool" or len(target) < 2:
        return
    others = [value for value in target if value != target[0]]
    if others and others.count(others[0]) == len(others):
        outcomes = sorted(
            (target[0], others[0]), key=lambda value: bool(value) and "no" not in str(value).lower()
        )
        no, yes = map(goal.outcome, outcomes)
        flags = [value == outcomes[1] for value in target]
        share = 0.8 if len(target) > 3 or goal.kind == "str" else 0.1
        as_int = key_of(outcomes) == key_of([0, 1])
        spent = 5 if as_int else _IF_COST + yes.cost + no.cost
        for test in (goal.solve(flags, share, spent), goal.using_every_parameter(flags, spent)):
            if test:
                yield combine("int($0)", 5, test) if as_int else combine(IF, _IF_COST, test, yes, no)


def _branches(goal: Goal) -> list[tuple[int, Term]]:
    """For each set of rows, the cheapest term that is right on just those; cheapest first."""
    target, bank = goal.target, goal.bank
    kinds = [goal.kind] if goal.kind != "any" else dict.fromkeys(kind_of([value]) for value in target)
    terms = [goal.outcome(value) for value in {key_of([v]): v for v in target}.values()]
    terms += bank.cheapest([*kinds, "int"] if goal.kind == "float" else [*kinds], goal.count(2 * bank.weight))
    matches = same_value if goal.kind in ("float", "any") and len(terms) < 3000 else eq
    branches: dict[int, Term] = {}
    for term in sorted(terms, key=by_cost):
        branches.setdefault(mask_of(map(matches, term.values, target)), term)
    branches.pop(0, None)
    return [(mask, term) for mask, term in branches.items() if term.cost + _IF_COST + 5 < goal.limit]


def _undominated(branches: list[tuple[int, Term]], rows: int, count: int) -> list[tuple[int, Term]]:
    """The branches that are right on more of the rows than any cheaper one, or on others."""
    kept: list[tuple[int, Term]] = []
    widest = 0
    for mask, term in branches:
        mask &= rows
        size = mask.bit_count()
        if size > widest or (size and len(kept) < count and all(mask & ~other for other, _ in kept)):
            kept.append((mask, term))
            widest = max(widest, size)
    return kept


def choose_by_condition(goal: Goal) -> Iterator[Term]:
    """Cover the rows with a few terms of the bank, and find the tests that choose among them."""
    if goal.kind == "bool" or goal.bank.rows < 2 or goal.limit < 14:
        return
    conditions, branches = Conditions.of(goal.bank, goal.effort), _branches(goal)
    breadth = 3 + math.isqrt(goal.effort) // 40

    def cover(rows: int, limit: int, depth: int) -> Term | None:
        goal.bank.setting.check_time()
        best = None
        options = _undominated(branches, rows, 8 * breadth)
        pairs = [
            (first.cost + second.cost, mask, other, first, second)
            for place, (mask, first) in enumerate(options)
            for other, second in options[:place]
            if mask | other == rows and mask != rows
        ]
        for mask, term in options:
            if mask == rows and term.cost < limit:
                best, limit = term, term.cost
        for cost, mask, other, first, second in sorted(pairs, key=lambda pair: pair[0])[:breadth]:
            spent = _IF_COST + cost
            if test := conditions.telling(rows & ~other, rows & ~mask, limit - spent, breadth):
                best = combine(IF, _IF_COST, test, first, second)
                limit = best.cost
        if depth:
            for taken, test, term in _first_cases(conditions, options, rows, breadth)[: 2 + depth]:
                spent = _IF_COST + test.cost + term.cost
                if spent + 14 < limit and (rest := cover(rows & ~taken, limit - spent, depth - 1)):
                    best = combine(IF, _IF_COST, test, term, rest)
                    limit = best.cost
        return best

    if goal.kind in ("int", "float"):
        yield from _extremes(goal, branches, conditions.all)
    depth = 0 if goal.bank.rows < 4 or goal.effort < 3000 else 1 if goal.effort < 60_000 else 2
    few_valued = 2 * len({key_of([value]) for value in goal.target}) <= goal.bank.rows + 2
    if answer := cover(conditions.all, goal.limit, depth + (depth and few_valued)):
        yield answer
    if goal.effort > 3000:
        options = _undominated(branches, conditions.all, 8 * breadth)
        cases = _first_cases(conditions, options, conditions.all, breadth)
        for (taken, test, term), share in zip(cases, (0.3, 0.1, 0.05)):
            spent = _IF_COST + test.cost + term.cost
            if rest := _solve_on(goal, conditions.all ^ taken, share, spent):
                yield combine(IF, _IF_COST, test, term, rest)


def _first_cases(
    conditions: Conditions, options: list[tuple[int, Term]], rows: int, breadth: int
) -> list[tuple[int, Term, Term]]:
    """(rows, test, term) for a first `if`, those that settle the most rows for their cost first."""
    cases: dict[int, tuple[Term, Term]] = {}
    for mask, term in sorted(options, key=lambda option: option[1].cost / option[0].bit_count())[
        : 2 * breadth
    ]:
        wrong, widest = rows & ~mask, 0
        for taken, test in conditions.tests[: 100 * breadth] if wrong else ():
            if not taken & wrong and (size := (taken & rows).bit_count()) > widest:
                widest = size
                cases.setdefault(taken & rows, (test, term))
    listed = [(taken, test, term) for taken, (test, term) in cases.items()]
    return sorted(listed, key=_price_of_a_row)


def _price_of_a_row(case: tuple[int, Term, Term]) -> float:
    taken, test, term = case
    is_edge = test.cost <= 7 and term.cost <= 3  # such as `if not items: return 0`
    return (test.cost + term.cost - 5) / math.pow(taken.bit_count(), 0.7) / (1 + is_edge)


def _extremes(goal: Goal, branches: list[tuple[int, Term]], rows: int) -> Iterator[Term]:
    for name, within in (("max", le), ("min", ge)):
        bounded = [branch for branch in branches if all(map(within, branch[1].values, goal.target))][:150]
        for place, (mask, first) in enumerate(bounded):
            for other, second in bounded[:place]:
                if mask | other == rows:
                    yield combine(f"{name}($0, $1)", 5, first, second)


def _solve_on(goal: Goal, mask: int, share: float, spent: int) -> Term | None:
    rows = rows_of(mask, goal.bank)
    if goal.limit - spent <= 2:
        return None
    bank = goal.bank.keep(("rows", mask), lambda: goal.bank.select(rows))
    # Almost anything explains a lone row.
    doubt = 6 if len(rows) == 1 else 0
    term = goal.solve([goal.target[row] for row in rows], share, spent + doubt, bank)
    if term and doubt and not any(part in bank.variables for part in term.walk()):
        return goal.outcome(goal.target[rows[0]])
    return term and combine("$0", doubt, term)
