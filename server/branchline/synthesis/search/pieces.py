"""The pieces that an output text may be made of: parts of the inputs, runs of a mark, dates and numbers."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import product

from branchline.synthesis.search.bank import Bank, Seed
from branchline.synthesis.search.formatting import formatted
from branchline.synthesis.search.goals import Goal
from branchline.synthesis.search.productions import FIXED, Production, direct_productions
from branchline.synthesis.search.terms import Term, combine, constant, literal_cost

# Operators that only take text apart. A bank of these alone gets two or three steps deeper.
_CUTS = {
    *("$0.split()", "$0.split($1)", "$0.partition($1)[2]", "$0.rsplit($1, 1)[0]", "re.findall($1, $0)"),
    *("$0.strip()", "$0.strip($1)", "$0.lstrip($1)", "$0.replace($1, '')", "re.sub($1, '', $0)"),
    *("$0[0]", "$0[-1]", "$0[1]", "$0[$1]", "$0[1:]", "$0[:-1]", "$0[:$1]", "$0[$1:]", "$0[-$1:]"),
    *("$0[1:-1]", "$1.join($0)"),
}
_CASES = {"lower": 2, "upper": 2, "title": 3, "capitalize": 3}


@cache
def _cuts(kind: str) -> list[Production]:
    return [
        production
        for production in direct_productions(kind)
        if production.operator.template in _CUTS
        and kind in ("str", "list[str]", "tuple[str]")
        and not production.pools[0].startswith(FIXED)
        and not (kind == "str" and production.operator.template == "$1.join($0)")
    ]


def pieces_for(goal: Goal) -> list[Term]:
    """Terms whose every value occurs in that row's target."""
    bank, target = goal.bank, goal.target
    seeds = [Seed(term) for term in bank.variables]
    cuts = bank.keep("cuts", lambda: Bank(bank.setting, bank.rows, seeds, _cuts))
    cuts.grow(goal.effort, min(goal.limit, 30))
    texts = cuts.terms["str"][: goal.count(2, least=100)] + bank.cheapest("str", goal.count(4, least=100))
    varying = [term for term in texts if term.children or term in bank.variables]
    folded = [text.lower() for text in target]
    row = max(range(len(target)), key=lambda row: len(target[row]))
    parts = [term for term in varying if term.values[row].lower() in folded[row]]
    for term in varying[: goal.count(1500, least=2)][:12]:
        parts += _fixed_slices(term, folded, row)
    parts += [*formatted(goal, varying), *_runs(goal)]
    return [
        piece
        for term in parts
        if any(term.values) and all(part.lower() in whole for part, whole in zip(term.values, folded))
        for piece in _in_each_case(term, target)
    ]


def _in_each_case(term: Term, target: list[str]) -> Iterator[Term]:
    if all(map(str.__contains__, target, term.values)):
        yield term
    for method, cost in _CASES.items():
        values = list(map(getattr(str, method), term.values))
        if values != term.values and all(map(str.__contains__, target, values)):
            yield combine(f"$0.{method}()", cost, term, values=values)


def _runs(goal: Goal) -> Iterator[Term]:
    """A mark repeated a computed number of times, as in masks and padding."""
    marks = {mark for text in goal.target for mark in re.findall(r"(?=([\W_]{1,3}|[xX0])\1)", text)}
    marks = {mark for mark in marks if len(mark) == 1 or len(set(mark)) > 1}
    for mark in sorted(marks, key=lambda mark: (-len(mark), mark))[:2]:
        most = [
            max(map(len, re.findall(f"(?:{re.escape(mark)})*", text))) // len(mark) for text in goal.target
        ]
        times = goal.solve(most, 0.2, 8) if len(set(most)) > 1 else None
        if times:
            yield combine("$0 * $1", 0, constant(mark, cost=2), times, values=[mark * n for n in most])


def _fixed_slices(term: Term, folded: list[str], row: int) -> Iterator[Term]:
    """Slices between any two constant places, counted from either end."""
    text = term.values[row].lower()
    size = len(text)
    for start in range(size if size <= 60 else 0):
        for end in range(start + 1, size + 1):
            if text[start:end] not in folded[row]:
                break
            if end - start < 2 and start > 3:
                continue
            for a, b in product(
                (start, start - size) if start else (0,), (end, end - size) if end < size else (0,)
            ):
                cost = 3 + sum(min(literal_cost(abs(n)), 5) + (n < 0) for n in (a, b) if n)
                # One row cannot show that a field always has the same width.
                cost += 4 * (len(folded) == 1 and not text.isalnum())
                values = [value[a : b or None] for value in term.values]
                yield combine(f"$0[{a or ''}:{b or ''}]", cost + 2 * (a < 0 < b), term, values=values)
