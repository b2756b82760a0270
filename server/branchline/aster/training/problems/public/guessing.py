"""Guesses new inputs like the known ones (ASTer, appendix A.3), but short enough to type."""

import re
import string
from collections.abc import Callable, Sequence
from itertools import chain, permutations
from random import Random
from typing import Any

from branchline.aster.training.problems.generated import lexicon

Draw = Callable[[Random], Any]
Arguments = tuple[Any, ...]

_LONGEST_LIST = 7
_LONGEST_WORD = 11
_RUNS = re.compile(r"[A-Za-z]+|\d+|.", re.DOTALL)


def like(samples: Sequence[Any], depth: int = 0) -> Draw:
    """Draws values of the samples' types, ranges, alphabets and shapes."""
    by_type: dict[type, list[Any]] = {}
    for sample in samples[:200]:
        by_type.setdefault(type(sample), []).append(sample)
    draws = {kind: _MODELS.get(kind, _as_seen)(group, depth) for kind, group in by_type.items()}
    options = [draws[type(sample)] for sample in samples[:200]]
    return lambda rng: rng.choice(options)(rng)


def _as_seen(samples: Sequence[Any], _: int) -> Draw:
    return lambda rng: rng.choice(samples)


def _integers(samples: Sequence[int], depth: int) -> Draw:
    ordered = sorted(samples)
    low, high = ordered[0], ordered[-1]
    if len(samples) >= 8 and high - low <= 3:
        return lambda rng: rng.randint(low, high)
    # The median, as the largest known inputs are stress tests.
    usual = min(ordered[len(ordered) // 2], 10 ** (6 - 2 * min(depth, 2)))
    top = max(6, usual * 2 + 3, min(high, 20))
    bottom = max(low, -top) if low < 0 else min(low, max(1, usual // 4))
    modest = [sample for sample in samples if abs(sample) <= top * 100] or [top]

    def draw(rng: Random) -> int:
        roll = rng.random()
        if roll < 0.15:
            return rng.choice(modest)
        return rng.randint(bottom, top if roll < 0.7 else min(top, max(bottom, 0) + 20))

    return draw


def _floats(samples: Sequence[float], _: int) -> Draw:
    return lambda rng: round(rng.choice(samples) * rng.uniform(0.3, 1.8), rng.choice((1, 1, 2)))


def _cased_like(word: str, model: str) -> str:
    if model.isupper():
        return word.upper()
    return word.title() if model.istitle() else word


def _texts(samples: Sequence[str], depth: int) -> Draw:
    if len(samples) >= 4 and len(set(samples)) <= len(samples) / 2:
        return _as_seen(samples, depth)
    letters = "".join(sample[:40] for sample in samples) or string.ascii_lowercase
    pieces = [_RUNS.findall(sample[:60]) for sample in samples]
    known_words = [run for runs in pieces for run in runs if run.isalpha()]
    lengths = sorted(map(len, samples))
    fixed = len(samples) > 1 and lengths[0] == lengths[-1] <= 20
    shortest = min(lengths[0], 2)
    longest = min(_LONGEST_WORD - 3 * min(depth, 2), lengths[-1] + (2 if lengths[-1] > 1 else 0))
    small_alphabet = len(set(letters)) <= max(4, len(letters) // 8)

    def scrambled(rng: Random) -> str:
        alphabet = letters if rng.random() < 0.6 else rng.choices(letters, k=4)
        return "".join(rng.choices(alphabet, k=lengths[0] if fixed else rng.randint(shortest, longest)))

    def reworded(rng: Random, run: str) -> str:
        if run.isdigit() and rng.random() < 0.8:
            return "".join(
                [rng.choice("123456789" if run[0] != "0" else "01"), *rng.choices("0123456789", k=9)]
            )[: len(run)]
        if not run.isalpha() or rng.random() < 0.3:
            return run
        if len(run) == 1:
            return _cased_like(rng.choice(string.ascii_lowercase[:8]), run)
        return rng.choice(known_words) if rng.random() < 0.4 else _cased_like(rng.choice(lexicon.WORDS), run)

    def draw(rng: Random) -> str:
        runs = rng.choice(pieces)
        if rng.random() < (0.9 if small_alphabet else 0.55 if len(runs) <= 1 else 0.08):
            return scrambled(rng)
        words = "".join([reworded(rng, run) for run in runs]).split(" ")
        return " ".join(words[: rng.randint(2, 6)] if len(words) > 3 else words)

    return draw


def _is_sorted(items: Sequence[Any]) -> bool:
    return len(set(map(type, items))) <= 1 and type(items[0]) in (int, str) and list(items) == sorted(items)


def _sequences(samples: Sequence[Any], depth: int) -> Draw:
    container = type(samples[0])
    samples = [sorted(sample, key=repr) if container is set else sample for sample in samples]
    items = list(chain.from_iterable(sample[:30] for sample in samples))
    if not items:
        return lambda _: container()
    lengths = set(map(len, samples))
    if len(lengths) == 1 and max(lengths) <= 4 and len(samples) >= 3:
        fields = [like(field, depth + 1) for field in zip(*samples)]
        rising = len(fields) > 1 and all(map(_is_sorted, samples))
        return lambda rng: container((sorted if rising else list)([field(rng) for field in fields]))
    item = like(items, depth + 1)
    long = [sample for sample in samples if len(sample) >= 3]
    # Short samples can be in order, or all different, by chance.
    evident = sum(map(len, long)) >= 8
    rising = evident and all(map(_is_sorted, long))
    distinct = evident and all(len(set(map(repr, sample))) == len(sample) for sample in long)
    start = next((at for at in (0, 1) if evident and all(_is_permutation(s, at) for s in long)), None)
    nested = type(items[0]) in (list, tuple, dict)
    sized = all(type(row) in (list, tuple, str) for row in items)
    widths = [set(map(len, sample)) for sample in samples if sample] if sized else []
    rectangular = bool(widths) and all(len(width) == 1 for width in widths) and (nested or evident)
    square = rectangular and all(len(sample[0]) == len(sample) for sample in samples if sample)
    longest = min(4 if nested or depth else _LONGEST_LIST, max(lengths) + 2)
    shortest = max(1, min(min(lengths), 2))

    def draw(rng: Random) -> Any:
        length = rng.randint(shortest, longest)
        if start is not None:
            return container(rng.sample(range(start, start + length), length))
        drawn = [item(rng) for _ in range(length)]
        if rectangular:
            width = length if square else len(drawn[0])
            drawn = [resized(rng, row, width, item) for row in drawn]
        if distinct and rng.random() < 0.85:
            drawn = list({repr(value): value for value in drawn}.values())
        return container(sorted(drawn) if rising and len(set(map(type, drawn))) == 1 else drawn)

    return draw


def _is_permutation(items: Sequence[Any], start: int) -> bool:
    return all(type(item) is int for item in items) and sorted(items) == list(
        range(start, start + len(items))
    )


def resized(rng: Random, value: Any, length: int, draw: Draw) -> Any:
    for _ in range(length):
        if len(value) < length and type(more := draw(rng)) is type(value):
            value = value + more
    return value[:length]


def _mappings(samples: Sequence[dict[Any, Any]], depth: int) -> Draw:
    if not any(samples):
        return lambda _: {}
    if len(samples) > 1 and all(sample.keys() == samples[0].keys() for sample in samples):
        fields = {key: like([sample[key] for sample in samples], depth + 1) for key in samples[0]}
        return lambda rng: {key: field(rng) for key, field in fields.items()}
    known = [key for sample in samples for key in sample]
    new_key = like(known, depth + 1)
    value = like([value for sample in samples for value in sample.values()], depth + 1)
    return lambda rng: {
        rng.choice(known) if rng.random() < 0.6 else new_key(rng): value(rng)
        for _ in range(rng.randint(1, 4))
    }


_MODELS: dict[type, Callable[[Sequence[Any], int], Draw]] = {
    bool: lambda *_: lambda rng: rng.random() < 0.5,
    int: _integers,
    float: _floats,
    str: _texts,
    list: _sequences,
    tuple: _sequences,
    set: _sequences,
    dict: _mappings,
}


def _sized(value: Any) -> bool:
    return type(value) in (list, tuple, str)


class _Relation:
    """How one argument follows from another: `holds` recognises it, and `derive` restores it."""

    def __init__(self, holds: Callable[[Any, Any], bool], derive: Callable[[Random, Any, Any, Draw], Any]):
        self.holds, self.derive = holds, derive


def _length_plus(extra: int) -> _Relation:
    return _Relation(
        lambda count, items: type(count) is int and _sized(items) and count == len(items) + extra,
        lambda rng, count, items, draw: len(items) + extra,
    )


# In order of strength: an argument takes the first relation that all the known inputs show.
_RELATIONS = (
    _length_plus(0),
    _Relation(
        lambda width, rows: type(rows) is list and bool(rows) and _sized(rows[0]) and width == len(rows[0]),
        lambda rng, width, rows, draw: len(rows[0]),
    ),
    _Relation(
        lambda items, other: _sized(items) and _sized(other) and len(items) == len(other) > 1,
        lambda rng, items, other, draw: resized(rng, items, len(other), draw),
    ),
    _length_plus(1),
    _Relation(
        lambda count, items: type(count) is int and _sized(items) and 0 <= count <= len(items),
        lambda rng, count, items, draw: rng.randint(min(count, 1), max(1, len(items) - rng.randint(0, 1))),
    ),
    _Relation(
        lambda item, items: type(items) in (list, tuple, dict) and item in list(items),
        lambda rng, item, items, draw: rng.choice(list(items)) if rng.random() < 0.85 else item,
    ),
    _Relation(
        lambda part, text: type(part) is type(text) is str and part in text and part != text,
        lambda rng, part, text, draw: text[rng.randrange(len(text)) :][: min(len(part), 3)],
    ),
    _Relation(
        lambda low, high: type(low) is type(high) is int and 0 <= low <= high,
        lambda rng, low, high, draw: low if low <= high else rng.randint(min(1, high), high),
    ),
)


def argument_guesser(known: Sequence[Arguments]) -> Callable[[Random], Arguments]:
    """Draws argument tuples, keeping what ties one argument to another, such as a count and its list."""
    known = [args for args in known if len(args) == len(known[0])]
    draws = [like(values) for values in zip(*known)]
    ties: list[tuple[int, int, _Relation]] = []
    for relation in _RELATIONS:
        pairs = sorted(permutations(range(min(len(draws), 8)), 2), key=lambda pair: abs(pair[0] - pair[1]))
        for follower, leader in pairs:
            circular = any(tie[:2] == (leader, follower) for tie in ties)
            if circular or not all(relation.holds(args[follower], args[leader]) for args in known):
                continue
            if all(tie[0] != follower for tie in ties):
                ties.append((follower, leader, relation))

    def guess(rng: Random) -> Arguments:
        args = [draw(rng) for draw in draws]
        # Twice, as a leader may itself follow another argument.
        for follower, leader, relation in ties * 2:
            if args[leader]:
                args[follower] = relation.derive(rng, args[follower], args[leader], draws[follower])
        return tuple(args)

    return guess
