"""Themes for a generated function's first argument: numbers, text, dates, and containers of them."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any

from branchline.aster.training.problems.generated import texts

Draw = Callable[[Random], Any]


@dataclass(frozen=True)
class Theme:
    draw: Draw
    date_format: str | None = None


def _between(low: int, high: int) -> Draw:
    span = high - low + 1
    return lambda rng: low + int(rng.random() * span)


def _integer(rng: Random) -> Draw:
    if rng.random() < 0.25:
        digits = rng.choice((3, 4, 5, 6, 9))
        return lambda rng: int(10 ** (0.5 + rng.random() * (digits - 0.5)))
    if rng.random() < 0.1:
        # Powers, squares and their neighbours: what number predicates are about.
        return lambda rng: rng.choice((2 ** rng.randint(0, 8), rng.randint(1, 20) ** 2, rng.randint(1, 400)))
    ranges = ((1, 10), (1, 12), (0, 15), (1, 20), (2, 20), (1, 30), (1, 50), (1, 100), (0, 100), (2, 200))
    return _between(*rng.choice((*ranges, (1, 500), (-10, 10), (-50, 50), (-200, 200), (1900, 2100))))


def _item_integer(rng: Random) -> Draw:
    ranges = ((0, 9), (1, 9), (1, 9), (1, 5), (0, 4), (0, 1), (1, 12), (1, 20), (0, 20), (1, 30), (1, 50))
    signed = ((-5, 5), (-9, 9), (-10, 10), (-5, 12), (-20, 20), (-20, 60), (-99, 99))
    return _between(*rng.choice((*ranges, *signed, (0, 100), (10, 99), (1, 300))))


def _real(rng: Random) -> Draw:
    high = rng.choice((1, 10, 10, 100, 100, 1000, 100000))
    low = -high if rng.random() < 0.25 else 0
    places = rng.choice(((1,), (2,), (2,), (1, 2, 3), (3, 4)))
    return lambda rng: round(rng.uniform(low, high), rng.choice(places))


def _scalar(rng: Random) -> Draw:
    return _item_integer(rng) if rng.random() < 0.6 else texts.short_text_theme(rng)


def _reshaped(rng: Random, items: list[Any]) -> list[Any]:
    roll = rng.random()
    if roll < 0.25:
        return sorted(items, reverse=roll < 0.05)
    if roll < 0.35:
        return items[:3] + items[:3][-rng.randint(1, 2) :: -1]
    if roll < 0.5:
        return [item for item in items[:4] for _ in range(rng.randint(1, 3))]
    if roll < 0.55:
        return items[:1] * len(items)
    if roll < 0.65 and items and type(items[0]) is int:
        step = rng.choice((1, 1, 2, 3))
        return [items[0] + step * index for index in range(len(items))]
    return items


def _sequence(rng: Random, item: Draw, longest: int, *, shapes: bool = False) -> Draw:
    shortest = rng.choice((1, 2, 2, 3)) if longest > 4 else rng.choice((1, 2, 2, 2))
    length = _between(shortest, longest)
    container = tuple if rng.random() < 0.12 else list
    roll = rng.random() if shapes else 1.0

    def draw(rng: Random) -> Any:
        items = [item(rng) for _ in range(length(rng) if rng.random() > 0.015 else 0)]
        if roll < 0.07:
            items.sort()
        elif roll < 0.27:
            items = _reshaped(rng, items)
        return container(items)

    return draw


def _integers(rng: Random) -> Draw:
    return _sequence(rng, _item_integer(rng), rng.choice((5, 6, 7, 8, 10)), shapes=True)


def _numbers(rng: Random) -> Draw:
    real, whole, share = _real(rng), _item_integer(rng), rng.choice((1, 1, 0.4))
    return _sequence(rng, lambda rng: real(rng) if rng.random() < share else whole(rng), 5)


def _strings(rng: Random) -> Draw:
    return _sequence(rng, texts.short_text_theme(rng), rng.choice((4, 5, 6)), shapes=True)


def _mixed(rng: Random) -> Draw:
    number = _item_integer(rng)
    others: list[Draw] = [texts.FIELDS["word"], texts.FIELDS["a"], _real(rng), lambda _: None, lambda _: None]
    kinds = [number, *rng.sample(others, rng.choice((1, 1, 2)))]
    return _sequence(rng, lambda rng: rng.choice(kinds)(rng), 6)


def _nested(rng: Random) -> Draw:
    number = _item_integer(rng)

    def draw(rng: Random, depth: int = 0) -> list[Any]:
        return [
            draw(rng, depth + 1) if depth < 2 and rng.random() < 0.35 else number(rng)
            for _ in range(rng.randint(1, 4 - depth))
        ]

    return draw


def _matrix(rng: Random) -> Draw:
    cell, square = _item_integer(rng), rng.random() < 0.45

    def draw(rng: Random) -> list[list[int]]:
        height = rng.choice((2, 2, 3, 3, 4 - square))
        width = height if square else rng.choice((2, 3, 3))
        return [[cell(rng) for _ in range(width)] for _ in range(height)]

    return draw


def _ragged(rng: Random) -> Draw:
    return _sequence(rng, _sequence(rng, _scalar(rng), rng.choice((3, 4))), 4, shapes=True)


def _tuples(rng: Random) -> Draw:
    number, text = _item_integer(rng), texts.short_text_theme(rng)
    pairs = ([number, number], [number, number], [text, number], [text, number], [number, text], [text, text])
    fields = rng.choice((*pairs, [number] * 3, [text, number, number]))
    container = tuple if rng.random() < 0.8 else list
    return _sequence(rng, lambda rng: container([field(rng) for field in fields]), 4, shapes=True)


def _point(rng: Random) -> Draw:
    number, size = _item_integer(rng), rng.choice((2, 2, 3))
    return lambda rng: tuple([number(rng) for _ in range(size)])


def _mapping(rng: Random) -> Draw:
    keys: list[Draw] = [texts.FIELDS["word"], texts.FIELDS["First"], _between(1, 9)]
    keys += [lambda rng: rng.choice("abcde"), lambda rng: rng.choice("abcxyz")]
    key = rng.choice(keys)
    number = _item_integer(rng)
    value = rng.choice([number] * 5 + [texts.short_text_theme(rng), _sequence(rng, number, 3)])
    return lambda rng: {key(rng): value(rng) for _ in range(rng.randint(2, 5))}


def _record(rng: Random) -> Draw:
    labels = {"name": "First", "city": "city", "type": "a", "title": "Word", "status": "status", "id": "code"}
    label = rng.choice(list(labels))
    fields: dict[str, Draw] = {label: texts.FIELDS[labels[label]]}
    for name in rng.sample(
        ("age", "score", "price", "qty", "count", "x", "y", "size"), rng.choice((1, 1, 2))
    ):
        fields[name] = _between(1, rng.choice((9, 60, 100)))
    return lambda rng: {name: field(rng) for name, field in fields.items()}


def _records(rng: Random) -> Draw:
    return _sequence(rng, _record(rng), 3)


_THEMES: dict[Callable[[Random], Draw], float] = {
    texts.text_theme: 32,
    _integers: 28,
    _integer: 17,
    _strings: 6,
    _tuples: 4,
    _real: 2.5,
    _mapping: 2.5,
    _ragged: 2.5,
    _matrix: 2,
    _mixed: 1,
    _nested: 0.4,
    _record: 0.4,
    _records: 0.8,
    _numbers: 1.5,
    _point: 0.7,
}
_DATE_SHARE = 0.035


def theme(rng: Random) -> Theme:
    if rng.random() < _DATE_SHARE:
        layout = texts.date_format(rng)
        return Theme(lambda rng: texts.moment(rng).strftime(layout), layout)
    (choose,) = rng.choices(list(_THEMES), list(_THEMES.values()))
    return Theme(choose(rng))
