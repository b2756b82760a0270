"""Pieces of an output text that are a date or a number, written in some format."""

import math
import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from itertools import permutations
from typing import Any

from branchline.execution.operators import CHOICES
from branchline.synthesis.search.bank import kind_of
from branchline.synthesis.search.goals import Goal
from branchline.synthesis.search.parsing import dates_in, formats_of, number_formats, numbers_in
from branchline.synthesis.search.terms import Term, combine, constant, literal_cost

STRFTIME = "$0.strftime($1)"
_ORDINAL = "'th' if 11 <= $0 % 100 <= 13 else {1: 'st', 2: 'nd', 3: 'rd'}.get($0 % 10, 'th')"
_CLOCK_LAYOUTS = ("%H:%M", "%I:%M", "%H%M", "%H:%M:%S")
_CLOCK_FIELDS = ("%H", "%I", "%M", "%S", "%p")
_NUMBERED: list[tuple[str, int, Callable[[Any], int]]] = [
    ("$0.day", 2, lambda day: day.day),
    ("$0.month", 3, lambda day: day.month),
    ("($0.month + 2) // 3", 4, lambda day: (day.month + 2) // 3),
    ("$0.isocalendar().week", 6, lambda day: day.isocalendar().week),
    ("$0.year // 10 * 10", 8, lambda day: day.year // 10 * 10),
]
_NUMBERED_CLOCK: list[tuple[str, int, Callable[[Any], int]]] = [
    ("$0.hour", 4, lambda day: day.hour),
    ("$0.hour % 12 or 12", 3, lambda day: day.hour % 12 or 12),
    ("$0.minute", 5, lambda day: day.minute),
]


def formatted(goal: Goal, texts: list[Term]) -> Iterator[Term]:
    """Candidate pieces from the bank's dates and numbers, and from those that `texts` spell."""
    bank, target = goal.bank, goal.target
    reach = min(goal.count(150, least=10), 300)
    dates = bank.cheapest("date", reach // 2)
    numbers = [term for term in bank.variables if kind_of(term.values) in ("int", "float")]
    numbers += _ratios(numbers[:2])
    numbers += [term for term in bank.cheapest(("int", "float"), 16 + reach // 8) if term.children]
    found: dict[Term, list[Term]] = bank.keep("parsed", dict)
    for term in texts[:reach]:
        if term not in found:
            found[term] = [*dates_in(term), *(n for n in numbers_in(term) if n.cost <= term.cost + 2)]
        for parsed in found[term]:
            (dates if kind_of(parsed.values) == "date" else numbers).append(parsed)
    for place, term in enumerate(_distinct(dates)[:30]):
        bank.setting.check_time()
        # Several fields of one date share it, so each pays only a part of what reading it costs.
        date = Term("$0", (term,), (term.cost + 1) // 3 if term.cost < 9 else term.cost - 6, term.values)
        for moment in _rounded_times(date) if place < 2 and _has_time(date) else (date,):
            yield from _date_pieces(moment, target)
    if all(re.search(r"\d", text) for text in target):
        for place, term in enumerate(_distinct(numbers)):
            bank.setting.check_time()
            if all(abs(value) < 1e18 for value in term.values):
                for number in _rescaled(term) if place < 2 + reach // 20 else (term,):
                    yield from _number_pieces(number, target)
        for term in bank.cheapest("int", goal.count(6)):
            if term.children and str(term.values[0]) in target[0]:
                yield combine("str($0)", 4, term, values=[str(value) for value in term.values])


def _ratios(numbers: list[Term]) -> list[Term]:
    return [
        combine(template, cost, one, other, values=[a / b - less for a, b in zip(one.values, other.values)])
        for one, other in permutations(numbers, 2)
        for template, cost, less in (("$0 / $1", 2, 0), ("($0 - $1) / $1", 5, 1))
        if all(other.values)
    ]


def _distinct(terms: list[Term]) -> list[Term]:
    cheapest: dict[tuple[Any, ...], Term] = {}
    for term in sorted(terms, key=lambda term: term.cost):
        cheapest.setdefault(tuple(term.values), term)
    return list(cheapest.values())


def _has_time(term: Term) -> bool:
    return any(isinstance(day, datetime) and (day.hour or day.minute or day.second) for day in term.values)


def _rounded_times(term: Term) -> Iterator[Term]:
    """The time itself, and the ends of the hour, half hour or quarter that holds it."""
    yield term
    for step, cost in ((60, 3), (30, 4), (15, 5), (10, 6), (5, 6)):
        minute = "0" if step == 60 else f"$0.minute // {step} * {step}"
        starts = [day.replace(minute=day.minute // step * step, second=0) for day in term.values]
        yield (start := combine(f"$0.replace(minute={minute}, second=0)", cost, term, values=starts))
        for minutes in (step, step - 1) if step >= 15 else ():
            ends = [day + timedelta(minutes=minutes) for day in starts]
            yield combine(f"$0 + timedelta(minutes={minutes})", 1, start, values=ends)


def _date_pieces(date: Term, target: list[str]) -> Iterator[Term]:
    timed, first = _has_time(date), date.values[0]
    layouts = [code for code in CHOICES["date_field"] if timed or code not in _CLOCK_FIELDS]
    for layout in (*layouts, *(_CLOCK_LAYOUTS if timed else ()), *formats_of(target[0][:50])):
        if first.strftime(layout).lower() in target[0].lower():
            values = [day.strftime(layout) for day in date.values]
            # "March 4" is written far more often than "March 04".
            doubt = 14 * bool(re.search("%[bB] %d", layout) and all(day.day > 9 for day in date.values))
            doubt += layout == "%d"
            yield combine(
                STRFTIME, 1 + layout.count("%") + doubt, date, constant(layout, cost=0), values=values
            )
    for template, cost, field in _NUMBERED + (_NUMBERED_CLOCK if timed else []):
        yield combine(f"str({template})", cost, date, values=[str(field(day)) for day in date.values])
    yield _ordinal(combine("$0.day", 0, date, values=[day.day for day in date.values]))


def _ordinal(term: Term) -> Term:
    special = {1: "st", 2: "nd", 3: "rd"}
    endings = ["th" if 11 <= n % 100 <= 13 else special.get(n % 10, "th") for n in term.values]
    return combine(_ORDINAL, 1, term, values=endings)


def _rescaled(term: Term) -> Iterator[Term]:
    """The number, and the usual ways to scale it or round it to a step."""
    values = term.values
    whole = all(isinstance(value, int) for value in values)
    yield term
    yield combine("abs($0)", 4, term, values=[abs(value) for value in values])
    yield combine("$0 * 100", 5, term, values=[value * 100 for value in values])
    for unit in (100, 1000, 1_000_000, 1024, 60):
        yield combine(f"$0 / {unit}", 6, term, values=[value / unit for value in values])
    for unit in (60, 12, 24, 100, 1000, 3600) if whole else ():
        yield combine(f"$0 // {unit}", 6, term, values=[value // unit for value in values])
        yield combine(f"$0 % {unit}", 6, term, values=[value % unit for value in values])
    if whole:
        yield combine("$0 // 60 % 60", 7, term, values=[value // 60 % 60 for value in values])
        yield combine("$0 + 1", 5, term, values=[value + 1 for value in values])
    for step in (10, 5, 100, 1000, 50, 20, 25, 500) + (() if whole else (1, 0.5, 0.25, 0.05)):
        over, times = ("", "") if step == 1 else (f" / {step}", f" * {step}")
        cost = 3 if step == 1 else 2 + min(literal_cost(step), 6)
        down = f"$0 // {step}{times}" if whole else f"math.floor($0{over}){times}"
        # A value halfway goes up, as in a spreadsheet, only if an example shows that it does.
        for template, extra, rounder in (
            (f"round($0{over}){times}", 0, round),
            (f"math.floor($0{over} + 0.5){times}", 2, lambda value: math.floor(value + 0.5)),
            (f"math.ceil($0{over}){times}", 1, math.ceil),
            (down, 1, math.floor),
        ):
            steps = [rounder(value / step) * step for value in values]
            yield (rounded := combine(template, cost + extra, term, values=steps))
        for more in sorted({step, step - 1, 1} - {0}) if isinstance(step, int) else ():
            yield combine(f"$0 + {more}", 0, rounded, values=[value + more for value in steps])  # as in 20-29


def _number_pieces(term: Term, target: list[str]) -> Iterator[Term]:
    first = term.values[0]
    whole = all(isinstance(value, int) for value in term.values)
    for spec, cost in number_formats(target[0], whole):
        if format(first, spec) in target[0]:
            values = [format(value, spec) for value in term.values]
            yield combine(f"format($0, {spec!r})" if spec else "str($0)", cost, term, values=values)
            if whole and not spec:
                yield _ordinal(term)
    if not whole and term.cost < 10:
        for unit in ("0.1", "0.01", "0.001"):
            values = [str(Decimal(str(v)).quantize(Decimal(unit), ROUND_HALF_UP)) for v in term.values]
            yield combine(
                f"str(Decimal(str($0)).quantize(Decimal('{unit}'), ROUND_HALF_UP))", 7, term, values=values
            )
