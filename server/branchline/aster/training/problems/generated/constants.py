"""Constants that suit the values at hand: a separator that occurs, a threshold that splits them."""

import re
from collections.abc import Callable, Sequence
from itertools import takewhile
from operator import eq
from random import Random
from typing import Any, NamedTuple

from branchline.aster.training.problems.generated import lexicon, texts
from branchline.aster.training.problems.generated.columns import Column, Unfit

Rows = Sequence[Any]
Sampler = Callable[[Random, Rows], Any]

_GAPS = re.compile(r"[^A-Za-z0-9]+")
_TOKENS = re.compile(r"[A-Za-z]+|\d+")


def pick(rng: Random, options: Sequence[Any]) -> Any:
    if not options:
        raise Unfit
    return options[int(rng.random() * len(options))]


def _one_of(*options: Any) -> Sampler:
    return lambda rng, _: pick(rng, options)


def _commonest(sampler: Sampler) -> Sampler:
    """Of a few draws, the one found in most rows: a constant must matter to more than one example."""

    def sample(rng: Random, rows: Rows) -> Any:
        if len(rows) == 1:
            return sampler(rng, rows)
        drawn = [sampler(rng, rows) for _ in range(3)]
        return max(drawn, key=lambda found: min(8, sum([found in row for row in rows])))

    return sample


def _item(rng: Random, rows: Rows) -> Any:
    row = pick(rng, rows) or pick(rng, rows)
    if type(row) not in (str, list, tuple, dict):
        raise Unfit
    return pick(rng, list(row) if type(row) is dict else row)


def _separator(rng: Random, rows: Rows) -> str:
    gap: str = pick(rng, _GAPS.findall(pick(rng, rows)) or _GAPS.findall("".join(rows)))
    return gap if len(gap) <= 3 and rng.random() < 0.6 else pick(rng, gap.strip() or gap)


def _token(rng: Random, rows: Rows) -> str:
    token: str = pick(rng, _TOKENS.findall(pick(rng, rows)))
    return token


def _needle(rng: Random, rows: Rows) -> Any:
    roll, row = rng.random(), pick(rng, rows)
    if roll < 0.4 and _GAPS.search(row):
        return _separator(rng, [row])
    if roll < 0.75:
        return pick(rng, row)
    start = int(rng.random() * len(row))
    return row[start : start + 2] if row.isalpha() else _token(rng, [row])


def _prefix(rng: Random, rows: Rows) -> str:
    row: str = pick(rng, rows)
    shared = row[: len(list(takewhile(bool, map(eq, row, pick(rng, rows)))))]
    return shared if shared and shared != row else row[: 1 if len(rows) > 1 else rng.randint(1, 4)]


def _suffix(rng: Random, rows: Rows) -> str:
    return _prefix(rng, [row[::-1] for row in rows])[::-1]


def _number(rng: Random, rows: Rows) -> Any:
    found = pick(rng, rows)
    while type(found) in (list, tuple, dict):
        found = pick(rng, list(found.values()) if type(found) is dict else found or [0])
    return len(found) if type(found) is str else found


def _threshold(rng: Random, rows: Rows) -> Any:
    if len(rows) == 1:
        return int(_number(rng, rows)) + pick(rng, (-2, -1, 0, 0, 0, 1, 2))
    low, middle, _ = sorted([_number(rng, rows) for _ in range(3)])
    if low < 0 and rng.random() < 0.7:
        return 0
    if abs(middle) <= 12:
        return round(middle)
    return int(float(f"{middle:.0e}")) if rng.random() < 0.7 else round(middle)


def _count(rng: Random, rows: Rows) -> int:
    row = pick(rng, rows)
    length = len(row) if hasattr(row, "__len__") else 8
    return rng.randint(1, max(1, min(length - 1, 6 if len(rows) == 1 or length > 8 else 3)))


def _target(rng: Random, rows: Rows) -> Any:
    return _number(rng, rows) + _number(rng, rows)


def _width(rng: Random, rows: Rows) -> int:
    return min(24, len(str(pick(rng, rows))) + rng.randint(1, 4))


def _label(rng: Random, _: Rows) -> str:
    word: str = pick(rng, lexicon.WORDS if rng.random() < 0.7 else lexicon.STATUSES)
    return word.title() if rng.random() < 0.4 else word


def _akin(rng: Random, row: Any) -> Any:
    """The row itself, a rearrangement, a part or a near miss: what predicates on two sequences tell apart."""
    items, roll, cut = list(row), rng.random(), rng.randint(0, len(row))
    if roll < 0.25:
        rng.shuffle(items)
    elif roll < 0.35:
        items = items[cut:] + items[:cut]
    elif roll < 0.55:
        items = items[cut // 2 : cut + 1]
    elif roll < 0.65:
        items = [item for item in items if rng.random() < 0.6]
    elif roll < 0.85 and items:
        items[cut - 1] = pick(rng, items)
    return "".join(items) if type(row) is str else type(row)(items)


def _like(rng: Random, column: Column, row: Any, same_length: bool) -> Any:
    """A second argument of the subject's type."""
    rows = column.values
    if type(row) is int:
        return row if rng.random() < 0.15 else rng.randint(int(min(rows)), int(max(rows)))
    if type(row) is float:
        return round(rng.uniform(min(rows), max(rows)), 2)
    if type(row) is dict:
        return {_item(rng, [row, pick(rng, rows)]): pick(rng, list(row.values())) for _ in range(3)}
    if type(row) is str and not same_length:
        return column.theme.draw(rng) if column.theme else pick(rng, rows)
    if type(row) not in (str, list, tuple):
        raise Unfit
    if same_length and row and type(row[0]) in (list, tuple):
        cells = [cell for line in (*row, *pick(rng, rows)) for cell in line]
        return type(row)(type(line)(rng.choices(cells, k=len(line))) for line in row)
    items = [*row, *pick(rng, rows), *pick(rng, rows)]
    drawn = rng.choices(items, k=len(row) if same_length else rng.randint(2, 6))
    if type(row) is not str:
        return type(row)(drawn)
    return "".join([pick(rng, pair) for pair in zip(row, drawn)])


class Constant(NamedTuple):
    sample: Sampler
    as_parameter: float = 0.0
    """How often it is passed in rather than written out."""


_GLUES = (
    *"     ,,--__/.:;|*+",
    "",
    "",
    ", ",
    ", ",
    ", ",
    " - ",
    ": ",
    "; ",
    " | ",
    ". ",
    " and ",
    " & ",
    "\n",
)
CONSTANTS = {
    "sep": Constant(_commonest(_separator), 0.02),
    "needle": Constant(_commonest(_needle), 0.35),
    "token": Constant(_commonest(_token), 0.6),
    "item": Constant(_commonest(_item), 0.6),
    "field": Constant(_item, 0.12),
    "length": Constant(lambda rng, rows: max(1, len(pick(rng, rows)) + rng.randint(-1, 1)), 0.35),
    "prefix": Constant(_prefix, 0.3),
    "suffix": Constant(_suffix, 0.3),
    "glue": Constant(_one_of(*_GLUES), 0.04),
    "fill": Constant(_one_of(*"000***  -_.#xX"), 0.05),
    "label": Constant(_label, 0.05),
    "bound": Constant(_threshold, 0.35),
    "target": Constant(_target, 1.0),
    "k": Constant(_count, 0.45),
    "index": Constant(lambda rng, rows: _count(rng, rows) - (rng.random() < 0.4), 1.0),
    "width": Constant(_width, 0.2),
    "two": Constant(_one_of(2, 2, 2, 2, 3, 3, 3, 4, 4, 5), 0.2),
    "mod": Constant(_one_of(2, 2, 2, 3, 3, 3, 4, 5, 5, 6, 7, 10, 10), 0.25),
    "add": Constant(_one_of(1, 1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 5, 6, 7, 8, 9, 10, 10, 12, 20, 100), 0.2),
    "count": Constant(lambda rng, _: rng.randint(1, 9), 1.0),
    "upper": Constant(lambda rng, rows: int(_number(rng, rows)) + rng.randint(1, 12), 1.0),
    "rate": Constant(_one_of(0.5, 0.1, 0.2, 0.25, 1.5, 2.5, 0.8, 0.9, 1.1, 1.2, 0.05, 0.75, 100, 1000), 0.15),
    "dateformat": Constant(lambda rng, _: texts.date_format(rng)),
}


def second_argument(rng: Random, name: str, column: Column) -> list[Any]:
    """A column for `$twin` (as long as the subject), `$peer`, `$akin`, `$words`, `$ints` or `$text`."""
    if name == "text":
        draw = texts.short_text_theme(rng) if rng.random() < 0.6 else texts.text_theme(rng)
        return [draw(rng) for _ in column.values]
    if name == "words":
        return [rng.sample(lexicon.WORDS, len(row)) for row in column.values]
    if name == "ints":
        return [rng.choices(range(pick(rng, (len(row), 10))), k=len(row)) for row in column.values]
    return [
        _akin(rng, row) if name == "akin" and rng.random() < 0.75 else _like(rng, column, row, name == "twin")
        for row in column.values
    ]
