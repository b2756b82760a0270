"""The pieces that an output text may be made of: parts of the inputs, and dates and numbers formatted."""

import math
import re
from collections.abc import Callable, Iterator
from decimal import ROUND_HALF_UP, Decimal
from functools import cache
from itertools import product
from typing import Any

from branchline.execution.operators import CHOICES
from branchline.synthesis.search.bank import Bank, Seed, kind_of
from branchline.synthesis.search.goals import Goal
from branchline.synthesis.search.parsing import dates_in, numbers_in
from branchline.synthesis.search.productions import FIXED, Production, direct_productions
from branchline.synthesis.search.terms import Term, combine, constant, literal_cost

# Operators that only take text apart. A bank of these alone gets two or three steps deeper.
_CUTS = {
    *("$0.split()", "$0.split($1)", "$0.partition($1)[2]", "$0.rsplit($1, 1)[0]", "re.findall($1, $0)"),
    *("$0.strip()", "$0.strip($1)", "$0.lstrip($1)", "$0.replace($1, '')", "re.sub($1, '', $0)"),
    *(
        "$0[0]",
        "$0[-1]",
        "$0[1]",
        "$0[$1]",
        "$0[1:]",
        "$0[:-1]",
        "$0[:$1]",
        "$0[$1:]",
        "$0[-$1:]",
        "$1.join($0)",
    ),
}
_CASES = {"lower": 2, "upper": 2, "title": 3, "capitalize": 3}
_DATE_FIELDS: list[tuple[str, int, Callable[[Any], str]]] = [
    ("str($0.day)", 3, lambda day: str(day.day)),
    ("str($0.month)", 3, lambda day: str(day.month)),
    ("str($0.hour)", 3, lambda day: str(day.hour)),
    ("str($0.minute)", 6, lambda day: str(day.minute)),
    ("str($0.hour % 12 or 12)", 4, lambda day: str(day.hour % 12 or 12)),
    ("str(($0.month + 2) // 3)", 5, lambda day: str((day.month + 2) // 3)),
    ("str($0.isocalendar().week)", 7, lambda day: str(day.isocalendar().week)),
    ("str($0.year // 10 * 10)", 8, lambda day: str(day.year // 10 * 10)),
]
_ORDINAL = "'th' if 11 <= $0 % 100 <= 13 else {1: 'st', 2: 'nd', 3: 'rd'}.get($0 % 10, 'th')"
STRFTIME = "$0.strftime($1)"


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
    pieces = [
        piece for term in parts if _occurs(term, folded, str.lower) for piece in _in_each_case(term, target)
    ]
    bank.setting.check_time()
    pieces += _formatted(goal, varying)
    return pieces


def _occurs(term: Term, target: list[str], change: Callable[[str], str] = str) -> bool:
    return any(term.values) and all(change(part) in whole for part, whole in zip(term.values, target))


def _in_each_case(term: Term, target: list[str]) -> Iterator[Term]:
    if _occurs(term, target):
        yield term
    for method, cost in _CASES.items():
        values = list(map(getattr(str, method), term.values))
        if values != term.values and _occurs(
            changed := combine(f"$0.{method}()", cost, term, values=values), target
        ):
            yield changed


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
                values = [value[a : b or None] for value in term.values]
                yield combine(f"$0[{a or ''}:{b or ''}]", cost + 2 * (a < 0 < b), term, values=values)


def _formatted(goal: Goal, texts: list[Term]) -> list[Term]:
    bank, target = goal.bank, goal.target
    reach = min(goal.count(150, least=10), 300)
    dates = bank.cheapest("date", reach // 3)
    numbers = [term for term in bank.cheapest(("int", "float"), 16 + reach // 8) if term.children]
    numbers[:0] = [term for term in bank.variables if kind_of(term.values) in ("int", "float")]
    found: dict[Term, list[Term]] = bank.keep("parsed", dict)
    for term in texts[:reach]:
        if term not in found:
            found[term] = [*dates_in(term), *(n for n in numbers_in(term) if n.cost <= term.cost + 2)]
        for parsed in found[term]:
            (dates if kind_of(parsed.values) == "date" else numbers).append(parsed)
    pieces = [piece for term in dates[:30] for piece in _date_pieces(term, target)]
    if all(re.search(r"\d", text) for text in target):
        seen: set[tuple[Any, ...]] = set()
        numbers += [minute for term in dates[:2] for minute in _minutes(term)]
        for place, term in enumerate(numbers):
            if (key := tuple(term.values)) not in seen and all(abs(value) < 1e18 for value in key):
                seen.add(key)
                bank.setting.check_time()
                for number in _rescaled(term) if place < 2 + reach // 20 else (term,):
                    pieces += _number_pieces(number, target)
        for term in bank.cheapest("int", goal.count(6)):
            if term.children and str(term.values[0]) in target[0]:
                piece = combine("str($0)", 4, term, values=[str(value) for value in term.values])
                pieces += [piece] * _occurs(piece, target)
    return pieces


def _minutes(term: Term) -> Iterator[Term]:
    if any(minutes := [getattr(day, "minute", 0) for day in term.values]):
        yield combine("$0.minute", 2, term, values=minutes)


def _date_pieces(term: Term, target: list[str]) -> Iterator[Term]:
    # Fields of one date are written in one call, so the date itself is only partly paid for by each.
    date = Term("$0", (term,), (term.cost + 1) // 3, term.values)
    fields = [
        combine(STRFTIME, 2, date, constant(code, cost=0), values=[day.strftime(code) for day in date.values])
        for code in CHOICES["date_field"]
        if code not in ("%H", "%I", "%M", "%S", "%p")
        or any(day.strftime("%H%M%S") != "000000" for day in date.values)
    ]
    if hasattr(date.values[0], "hour"):
        fields += [
            combine(t, cost, date, values=list(map(get, date.values))) for t, cost, get in _DATE_FIELDS
        ]
    day = combine("$0.day", 0, date, values=[day.day for day in date.values])
    for field in (*fields, _ordinal(day)):
        yield from _in_each_case(field, target)


def _ordinal(term: Term) -> Term:
    endings = [
        "th" if 11 <= n % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(n % 10, "th") for n in term.values
    ]
    return combine(_ORDINAL, 6, term, values=endings)


def _rescaled(term: Term) -> Iterator[Term]:
    """The number, and the usual ways to scale it or round it to a step."""
    values = term.values
    yield term
    yield combine("abs($0)", 4, term, values=[abs(value) for value in values])
    yield combine("$0 * 100", 5, term, values=[value * 100 for value in values])
    for unit in (100, 1000, 1_000_000, 1024, 60):
        yield combine(f"$0 / {unit}", 6, term, values=[value / unit for value in values])
    for step in (1, 10, 5, 100, 1000, 50, 15, 30, 20, 25, 500, 0.5, 0.25, 0.05):
        over, times = ("", "") if step == 1 else (f" / {step}", f" * {step}")
        cost = 4 if step == 1 else 3 + literal_cost(step)
        for name, rounder in (("round", round), ("math.floor", math.floor), ("math.ceil", math.ceil)):
            steps = [rounder(value / step) * step for value in values]
            yield (rounded := combine(f"{name}($0{over}){times}", cost, term, values=steps))
            if rounder is math.floor and isinstance(step, int):
                # The far end of a range such as 20-29.
                for more in {step, step - 1, 1} - {0}:
                    yield combine(f"$0 + {more}", 2, rounded, values=[value + more for value in steps])
        halves_up = [math.floor(value / step + 0.5) * step for value in values]
        yield combine(f"math.floor($0{over} + 0.5){times}", cost + 2, term, values=halves_up)


def _number_pieces(term: Term, target: list[str]) -> Iterator[Term]:
    first = term.values[0]
    whole = all(isinstance(value, int) for value in term.values)
    for spec, cost in _number_formats(target[0], whole):
        if format(first, spec) in target[0]:
            values = [format(value, spec) for value in term.values]
            piece = combine(f"format($0, {spec!r})" if spec else "str($0)", cost, term, values=values)
            if _occurs(piece, target):
                yield piece
                if whole and not spec:
                    yield from _in_each_case(_ordinal(term), target)
    if not whole and term.cost < 10:
        for unit in ("0.1", "0.01", "0.001"):
            values = [str(Decimal(str(v)).quantize(Decimal(unit), ROUND_HALF_UP)) for v in term.values]
            template = f"str(Decimal(str($0)).quantize(Decimal('{unit}'), ROUND_HALF_UP))"
            if _occurs(piece := combine(template, 8, term, values=values), target):
                yield piece


@cache
def _number_formats(text: str, whole: bool) -> list[tuple[str, int]]:
    """Format specifications that could have written a number in this text."""
    specs = {"": 2} if whole else {"": 3, "g": 6}
    for number in re.findall(r"\d[\d,]*(?:\.\d+)?%?", text):
        digits, _, decimals = number.removesuffix("%").rstrip(",").partition(".")
        kind = f".{len(decimals)}f" if decimals or not whole else "d"
        width = len(digits) + (len(decimals) + 1 if decimals else 0)
        specs.setdefault(kind, 3)
        specs.setdefault("," + kind.removesuffix("d"), 4)
        specs.setdefault(f"0{width}{kind}", 4 if digits.startswith("0") else 5)
        specs.setdefault(f"+{kind}", 6)
        if number.endswith("%"):
            specs[f".{len(decimals)}%"] = 3
    return list(specs.items())
