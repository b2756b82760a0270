"""An output text as pieces and constants: a shortest path through all rows at once (Gulwani, 2011)."""

import heapq
import re
from ast import literal_eval
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from operator import add

from branchline.synthesis.search.constants import shared_start
from branchline.synthesis.search.formatting import STRFTIME
from branchline.synthesis.search.goals import Goal
from branchline.synthesis.search.pieces import pieces_for
from branchline.synthesis.search.terms import Term, combine, constant

Places = tuple[int, ...]
CONCATENATION = "$0 + $1"
_JOIN_COST = 1
_LONGEST = 300


def concatenate(goal: Goal) -> Iterator[Term]:
    target = goal.target
    if goal.kind != "str" or not 0 < max(map(len, target)) <= _LONGEST:
        return
    paths = _shortest_paths(goal, pieces_for(goal))
    end = tuple(map(len, target))
    if end in paths:
        cost, parts = paths[end]
        yield _joined(parts, cost)
    if goal.effort < 3000:
        return
    # What the pieces could not explain may still be a loop or a condition.
    furthest = sorted(paths, key=lambda places: paths[places][0] - 4 * sum(places) / len(places))
    for places, share in zip((places for places in furthest if any(places) and places != end), (0.25, 0.06)):
        cost, parts = paths[places]
        if rest := goal.solve([text[at:] for text, at in zip(target, places)], share, cost + _JOIN_COST):
            yield _joined((*parts, rest), cost + rest.cost + _JOIN_COST)
    tail = shared_start([text[::-1] for text in target])[::-1]
    if tail and len(target) > 1:
        ending = constant(tail, cost=_constant_cost(goal, tail))
        if rest := goal.solve([text.removesuffix(tail) for text in target], 0.25, ending.cost + _JOIN_COST):
            yield combine(CONCATENATION, _JOIN_COST, rest, ending)


def _shortest_paths(goal: Goal, pieces: list[Term]) -> dict[Places, tuple[int, tuple[Term, ...]]]:
    """The cheapest parts that spell each reachable set of prefixes, until the whole target is reached."""
    target: list[str] = goal.target
    lead = max(range(len(target)), key=lambda row: len(target[row]))
    best: dict[tuple[str, ...], Term] = {}
    for piece in pieces:
        values = tuple(piece.values)
        if (values not in best or piece.cost < best[values].cost) and (
            len(set(values)) > 1 or any(map(str.isalnum, values[0])) or piece.cost <= 2
        ):
            best[values] = piece
    starting: dict[int, list[tuple[Term, Places]]] = defaultdict(list)
    for values, piece in best.items():
        at = target[lead].find(values[lead])
        while at >= 0:
            starting[at].append((piece, tuple(map(len, values))))
            at = target[lead].find(values[lead], at + 1)
    end, serial, work = tuple(map(len, target)), count(), max(goal.effort, 3000)
    queue: list[tuple[int, int, Places, tuple[Term, ...]]] = [(-_JOIN_COST, 0, (0,) * len(target), ())]
    paths: dict[Places, tuple[int, tuple[Term, ...]]] = {}
    while queue and end not in paths and work > 0:
        cost, _, places, parts = heapq.heappop(queue)
        if places in paths:
            continue
        paths[places] = cost, parts
        if not len(paths) % 16:
            goal.bank.setting.check_time()
        steps = [
            step
            for step in starting[places[lead]]
            if all(map(str.startswith, target, step[0].values, places))
        ]
        common = shared_start([text[at:] for text, at in zip(target, places)])
        for size in _constant_sizes(common):
            steps.append(
                (
                    constant(common[:size], len(target), _constant_cost(goal, common[:size])),
                    (size,) * len(end),
                )
            )
        work -= len(starting[places[lead]]) // 2 + 3 * len(steps)
        for piece, sizes in steps:
            total = cost + piece.cost + _JOIN_COST + 3 * (0 in sizes and sizes != end)
            after = tuple(map(add, places, sizes))
            total += 2 * _splits_a_word(target[lead], after[lead])
            total += 4 * (len(target) == 1 and not piece.children and _splits_a_word(target[0], places[0]))
            if total < goal.limit and after not in paths:
                heapq.heappush(queue, (total, next(serial), after, (*parts, piece)))
    return paths


def _splits_a_word(text: str, at: int) -> bool:
    pair = text[max(at - 1, 0) : at + 1]
    return len(pair) == 2 and (pair.isdigit() or (pair.isalpha() and pair[1].islower()))


def _constant_sizes(common: str) -> list[int]:
    return [size for size in range(1, len(common) + 1) if size < 4 or not _splits_a_word(common, size)]


def _constant_cost(goal: Goal, text: str) -> int:
    """Words that the inputs hold too were probably copied, the more so with a single example."""
    bank = goal.bank
    if len(text) > 2 and bank.setting.stated.mentions(text):
        return 3
    inputs = bank.keep(
        "spelled",
        lambda: [
            " ".join(str(t.values[row]) for t in bank.variables[:4]).lower() for row in range(bank.rows)
        ],
    )
    cost = 1 + len(re.findall(r"[\W_]", text)) // 2
    for word in re.findall(r"\d+|[A-Z][a-z]+|[^\W\d_A-Z]+|[A-Z]+", text):
        cost += 2 + (3 if word.isdigit() else 1) * len(word)
        cost += 3 * (word.lower() in ("am", "pm"))  # likelier to come from a time than to be fixed
        if all(word.lower() in row for row in inputs):
            cost += 2 * len(word) + (6 if bank.rows == 1 else 1)
        elif bank.rows == 1 and (word.isdigit() or word.isupper()):
            cost += 5 * len(word)
    return cost


def _joined(parts: tuple[Term, ...], cost: int) -> Term:
    merged = _with_one_date_format(list(parts))
    term = merged[0]
    for part in merged[1:]:
        term = combine(CONCATENATION, 0, term, part)
    return Term("$0", (term,), cost, [])


def _with_one_date_format(parts: list[Term]) -> list[Term]:
    """Fields of the same date, with the constants between them, become one call."""
    for first, part in enumerate(parts):
        if part.template != STRFTIME or not part.children[0].children:
            continue
        date, layout = part.children[0], _text_of(part.children[1])
        for last in range(first + 1, min(first + 3, len(parts))):
            other = parts[last]
            if other.template == STRFTIME and other.children[0].children == date.children:
                between = "".join(_text_of(term) for term in parts[first + 1 : last]).replace("%", "%%")
                merged = combine(STRFTIME, 0, date, constant(layout + between + _text_of(other.children[1])))
                return _with_one_date_format([*parts[:first], merged, *parts[last + 1 :]])
            if other.children or other.template[0] not in "'\"":
                break
    return parts


def _text_of(leaf: Term) -> str:
    return str(literal_eval(leaf.template))
