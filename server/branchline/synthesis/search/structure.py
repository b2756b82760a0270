"""Inverses of operators that only arrange or convert: tuples, joins, reversal, repetition."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from branchline.execution.compare import same_value
from branchline.execution.operators import UNARY_INVERSES
from branchline.synthesis.search.elements import shape_of
from branchline.synthesis.search.goals import Goal
from branchline.synthesis.search.terms import Term, Values, combine, literal

Witness = tuple[str, int, float, Values]  # template, its cost, share of the effort, what $0 must be


def _is_sequence(goal: Goal) -> bool:
    return goal.kind.startswith(("list", "tuple", "str"))


def convert(goal: Goal) -> Iterator[Term]:
    for template, cost, share, inner in _witnesses(goal):
        if term := goal.solve(inner, share, cost):
            yield combine(template, cost, term)


def _witnesses(goal: Goal) -> Iterator[Witness]:
    target, kind = goal.target, goal.kind
    for inverse in UNARY_INVERSES:
        if kind.startswith(inverse.results):
            with suppress(SyntaxError, ValueError, TypeError, IndexError):  # the target has another form
                inner = list(map(inverse.undo, target))
                is_simpler = inner != target and any(not _is_one_item(value) for value in inner)
                if is_simpler and same_value(list(map(inverse.operator.function, inner)), target):
                    yield inverse.operator.template, inverse.operator.cost, inverse.share, inner
    if kind == "str":
        yield from _joins(goal)
    elif kind == "int" and "str" in goal.bank.setting.familiar and max(map(abs, target)) > 9:
        yield "int($0)", 3, 0.3, [str(value) for value in target]
    elif kind.startswith("list"):
        yield from _chunks(goal, "[$y for $x in $0 for $y in $x]", 4)


def _is_one_item(value: Any) -> bool:
    return isinstance(value, list | set) and len(value) <= 1 and all(isinstance(item, str) for item in value)


def _joins(goal: Goal) -> Iterator[Witness]:
    target = goal.target
    marks = Counter(mark for text in target for mark in dict.fromkeys(re.findall(r"[\W_]{1,3}", text)))
    marks.update(mark for text in target for mark in dict.fromkeys(re.findall(r"[\W_]", text)))
    for (mark, _), share in zip(marks.most_common(2), (0.4, 0.1)):
        parts: Values = [text.split(mark) if text else [] for text in target]
        if len(set(shape_of(parts))) == 1:
            share /= 3
        yield f"{literal(mark)}.join($0)", 3 + len(mark), share, parts
    yield from _chunks(goal, "''.join($0)", 3)


def _chunks(goal: Goal, template: str, cost: int) -> Iterator[Witness]:
    """The target cut into as many equal parts as some sequence has elements."""
    shape = shape_of(goal.target)
    for source in goal.bank.sequences(12):
        sizes = shape_of(source.values)
        if len(set(sizes)) > 1 and all(size and n and not n % size for n, size in zip(shape, sizes)):
            widths = [n // size for n, size in zip(shape, sizes)]
            if max(widths) > 1:
                cut = [[v[at : at + w] for at in range(0, len(v), w)] for v, w in zip(goal.target, widths)]
                yield template, cost, 0.3, cut
                return


def solve_each_part(goal: Goal) -> Iterator[Term]:
    """A tuple, a list or a dictionary that always has the same few fields."""
    target = goal.target
    if not goal.kind.startswith(("tuple", "list", "dict")) or len(set(shape := shape_of(target))) > 1:
        return
    fields: list[Any] = list(target[0] if goal.kind.startswith("dict") else range(shape[0]))
    if not 0 < len(fields) <= 6 or (goal.kind.startswith("dict") and any(list(v) != fields for v in target)):
        return
    parts: list[Term] = []
    cost = len(fields) + (1 if goal.kind.startswith("tuple") else 3)
    for field in fields:
        spent = cost + sum(part.cost for part in parts) + len(fields) - len(parts) - 1
        if not (part := goal.solve([value[field] for value in target], 0.6, spent)):
            return
        parts.append(part)
    if goal.kind.startswith("dict"):
        holes = "{" + ", ".join(f"{literal(key)}: ${n}" for n, key in enumerate(fields)) + "}"
    else:
        holes = "".join(f"${place}, " for place in fields)
        holes = f"({holes})" if goal.kind.startswith("tuple") else f"[{holes}]"
    yield combine(holes, cost, *parts)


def repeat(goal: Goal) -> Iterator[Term]:
    """The target is one unit over and over."""
    if not _is_sequence(goal) or max(shape_of(goal.target)) < 3:
        return
    units = [
        next((v[:n] for n in range(1, len(v) // 2 + 1) if v[:n] * (len(v) // n) == v), v) for v in goal.target
    ]
    if 2 * sum(len(unit) < len(value) for unit, value in zip(units, goal.target)) > len(units):
        filled = [unit or max(units, key=len) for unit in units]
        times = [len(value) // len(unit) for value, unit in zip(goal.target, filled)]
        if (unit := goal.solve(filled, 0.3, 6)) and (count := goal.solve(times, 0.3, 4 + unit.cost)):
            yield combine("$0 * $1", 4, unit, count)
