"""Inverses of operators that only arrange or convert: tuples, joins, reversal, slices, concatenation."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product
from typing import Any

from branchline.execution.compare import same_value
from branchline.execution.operators import UNARY_INVERSES
from branchline.synthesis.search.elements import is_map, shape_of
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


def _places(whole: Any, part: Any) -> list[int]:
    size = len(part)
    return [at for at in range(len(whole) - size + 1) if whole[at : at + size] == part]


def cut_out(goal: Goal) -> Iterator[Term]:
    """The target is a slice of some sequence, and its ends are the smaller goals."""
    if not _is_sequence(goal) or not any(goal.target):
        return
    target, shares = goal.target, [0.15, 0.06, 0.03, 0.02]
    longest = max(range(len(target)), key=lambda row: len(target[row]))
    for source in goal.bank.cheapest(goal.kind, goal.count(15, least=10)):
        if source.cost + 6 >= goal.limit:
            return
        values = source.values
        if len(values[longest]) < len(target[longest]) or target[longest][0] not in values[longest]:
            continue
        places = [_places(whole, part) for whole, part in zip(values, target)]
        if all(places) and values != target:
            yield from _slices(goal, source, places, shares.pop(0) if shares else 0)


def _slices(goal: Goal, source: Term, places: list[list[int]], share: float) -> Iterator[Term]:
    sizes, lengths, spent = shape_of(goal.target), shape_of(source.values), 4 + source.cost
    rests = [length - size for length, size in zip(lengths, sizes)]
    if all(0 in options for options in places):
        if end := goal.solve(sizes, share, spent):
            yield combine("$0[:$1]", 4, source, end)
    elif all(rest in options for rest, options in zip(rests, places)):
        if start := goal.solve(rests, share, spent):
            yield combine("$0[$1:]", 4, source, start)
        if all(sizes) and (size := goal.solve(sizes, share / 2, spent + 1)):
            yield combine("$0[-$1:]", 5, source, size)
    else:
        for choice in (0, -1):
            starts = [options[choice] for options in places]
            if start := goal.solve(starts, share, spent + 2):
                ends = [at + size for at, size in zip(starts, sizes)]
                if end := goal.solve(ends, share, spent + start.cost):
                    yield combine("$0[$1:$2]", 4, source, start, end)
                if size := goal.solve(sizes, share / 2, spent + start.cost):
                    yield combine("$0[$1:][:$2]", 5, source, start, size)


def pick_out(goal: Goal) -> Iterator[Term]:
    """The target is an element of some sequence, and its index is the smaller goal."""
    if goal.kind == "bool" or goal.bank.in_loop or goal.effort < 2000:
        return
    shares = [0.1, 0.05, 0.03]
    for source in goal.bank.cheapest((f"list[{goal.kind}]", f"tuple[{goal.kind}]"), goal.count(60)):
        if source.cost + 6 >= goal.limit or not shares:
            return
        if not is_map(source) and all(map(lambda items, item: item in items, source.values, goal.target)):
            options = [_places(items, type(items)([item])) for items, item in zip(source.values, goal.target)]
            share = shares.pop(0)
            for place, indices in zip(range(8), product(*options)):
                if index := goal.solve(list(indices), 0 if place else share, 4 + source.cost):
                    yield combine("$0[$1]", 4, source, index)


def peel(goal: Goal) -> Iterator[Term]:
    """The target starts or ends with a known term, and the rest is the smaller goal."""
    if not _is_sequence(goal) or not any(goal.target) or goal.effort < 1500:
        return
    target, bank = goal.target, goal.bank
    pieces = bank.cheapest(goal.kind, goal.count(6))
    if goal.kind.startswith("list"):
        items = bank.cheapest(goal.kind[5:-1], goal.count(100, least=20))
        pieces += [combine("[$0]", 2, item, values=[[value] for value in item.values]) for item in items]
    sides: list[tuple[str, Callable[[Any, int], Any], Callable[[Any, int], Any]]] = [
        ("$0 + $1", lambda value, n: value[:n], lambda value, n: value[n:]),
        ("$1 + $0", lambda value, n: value[len(value) - n :], lambda value, n: value[: len(value) - n]),
    ]
    row = max(range(len(target)), key=lambda row: len(target[row]))
    for template, end, rest in sides:
        fitting = [
            piece
            for piece in pieces
            if end(target[row], len(piece.values[row])) == piece.values[row]
            and any(piece.values)
            and all(end(whole, len(part)) == part for whole, part in zip(target, piece.values))
        ]
        fitting.sort(key=lambda piece: (piece.cost + 2) / sum(shape_of(piece.values)))
        for place, piece in enumerate(fitting[: goal.count(300)]):
            remainder = [rest(whole, len(part)) for whole, part in zip(target, piece.values)]
            share = (0.15, 0.04)[place] if place < 2 else 0
            if any(remainder) and (other := goal.solve(remainder, share, 4 + piece.cost)):
                yield combine(template, 4, piece, other)


def pad(goal: Goal) -> Iterator[Term]:
    """The target is a shorter text filled up to a width."""
    if goal.kind != "str":
        return
    width = min(shape_of(goal.target))
    narrow = [text for text in goal.target if len(text) == width]
    if width < 3 or len(narrow) < min(2, len(goal.target)):
        return
    for method, end, strip in (("rjust", 0, str.lstrip), ("ljust", -1, str.rstrip)):
        for mark in sorted({text[end] for text in narrow if text[end] == "0" or not text[end].isalnum()}):
            inner = [strip(text, mark) if len(text) == width else text for text in goal.target]
            if len(set(shape_of(inner))) > 1 and (term := goal.solve(inner, 0.3, 8)):
                fill = (
                    f"zfill({width})"
                    if (method, mark) == ("rjust", "0")
                    else f"{method}({width}, {literal(mark)})"
                )
                yield combine(f"$0.{fill}", 8, term)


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
