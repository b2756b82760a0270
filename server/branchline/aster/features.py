"""What the model is told about each cell: its own subtokens, its place, and how it relates to other cells.

A small model has too few layers to work out that one number is the sum of two others, or where a piece of
text was copied from. So such relations are computed here, for all cells at once, as categories to embed.
Every array is [rows, cells] unless a comment says otherwise. A row may hold several tasks.

`xp` is NumPy or, so that training can do this on its GPU, torch. Only what both spell alike is used.
"""

import math
from contextlib import nullcontext
from typing import Any

from branchline.aster import cells
from branchline.aster.backends.base import Array
from branchline.aster.tokenizer.examples import OUTPUT

CATEGORIES = 1536
_Feature = tuple[Array, int]  # a category for each cell, and how many there are


def categories(xp: Any, layout: Array, content: Array, word_buckets: int) -> Array:
    """[rows, cells, features], each a number below `CATEGORIES + word_buckets`."""
    grid = _Grid(xp, xp.asarray(layout, dtype=xp.int64), content)
    # A cell that is no number is NaN, and the arithmetic on it is meant. torch never warns of that.
    with xp.errstate(all="ignore") if hasattr(xp, "errstate") else nullcontext():
        features = [*_places(grid), *_characters(grid), *_numbers(grid), *_matches(grid), *_arithmetic(grid)]
    columns, offset = [], 0
    for feature, size in features:
        columns.append(grid.long(feature).clip(0, size - 1) + offset)
        offset += size
    assert offset <= CATEGORIES, offset
    if word_buckets:
        columns += [CATEGORIES + bucket for bucket in _word_buckets(grid, word_buckets // 2)]
    return xp.stack(columns, -1)


def same(values: Array) -> Array:
    """[rows, cells, cells]: whether two cells have one value."""
    return values[:, :, None] == values[:, None, :]


class _Grid:
    def __init__(self, xp: Any, layout: Array, content: Array) -> None:
        self.xp, self.layout = xp, layout
        self._rows = self.arange(len(layout))[:, None]
        self.kind, self.index, self.slot = (layout[..., at] for at in (cells.KIND, cells.INDEX, cells.SLOT))
        self.from_end = layout[..., cells.LENGTH] - 1 - self.index
        self.position = xp.broadcast_to(self.arange(layout.shape[1]), self.kind.shape)
        self.start = self.position - self.index  # of the run
        self.task = layout[..., cells.TASK]
        self.sample = self.task * 32 + layout[..., cells.SAMPLE]
        self.is_output = self.slot == OUTPUT
        self.is_char, self.is_head = self.kind == cells.CHAR, self.kind >= cells.FIRST_HEAD
        self.symbol, self.number = content[..., 0], content[..., 1]
        self.code = self.long(xp.where(self.is_char, self.symbol, 0)).clip(max=127)
        self.is_upper = (self.code >= 65) & (self.code <= 90)
        self.is_lower = (self.code >= 97) & (self.code <= 122)
        self.is_digit = (self.code >= 48) & (self.code <= 57)
        self.is_wordy = self.is_upper | self.is_lower | self.is_digit | (self.code == 127)
        self.word, self.words = self.running_sum(self.long(self.is_wordy & ~self.previous(self.is_wordy)))
        # What a cell counts as in comparisons and sums.
        self.amount = xp.where(self.is_char, self.symbol, self.number)

    def running_sum(self, values: Array) -> tuple[Array, Array]:
        """The sum over a run's items up to each cell, and over all of them."""
        sums = values.cumsum(1)
        before = self.gather(sums, self.start)
        return sums - before, self.gather(sums, (self.position + self.from_end).clip(min=0)) - before

    def arange(self, *bounds: int) -> Array:
        return self.xp.arange(*bounds, device=self.layout.device)

    def long(self, values: Array) -> Array:
        return self.xp.asarray(values, dtype=self.xp.int64)

    def byte(self, values: Array) -> Array:
        return self.xp.asarray(values, dtype=self.xp.int8)

    def gather(self, values: Array, positions: Array) -> Array:
        return values[self._rows, positions]

    def previous(self, values: Array) -> Array:
        return self.xp.roll(values, 1, 1)

    def count(self, pairs: Array) -> Array:
        return pairs.sum(-1, dtype=self.xp.int16)

    def best(self, scores: Array) -> tuple[Array, Array]:
        """Each cell's top score, which is below 64, and the first cell that has it, alike on every device."""
        xp, size = self.xp, scores.shape[-1]
        earliness = xp.asarray(size - 1 - self.arange(size), dtype=xp.int16)
        top = self.long(xp.amax(xp.asarray(scores, dtype=xp.int16) * 512 + earliness, -1))
        return top // 512, size - 1 - top % 512

    def streak(self, equal: Array, step: int) -> Array:
        """[rows, cells, cells]: how many of the three pairs along a diagonal are equal before one is not."""
        one, two, three = (self.xp.roll(equal, (step * far, step * far), (1, 2)) for far in (1, 2, 3))
        return self.byte(one) + (one & two) + (one & two & three)


def _places(grid: _Grid) -> list[_Feature]:
    layout = grid.layout
    return [
        (grid.kind + len(cells.SYNTAX) * grid.is_output, 2 * len(cells.SYNTAX)),
        (grid.slot, OUTPUT + 1),
        (layout[..., cells.FORM], OUTPUT + 2),
        (layout[..., cells.SAMPLES], 10),
        (layout[..., cells.DEPTH], 5),
        (layout[..., cells.OUTER], 16),
        (grid.index, 40),
        (grid.from_end, 24),
        (grid.word, 12),
        (grid.words - grid.word, 8),
    ]


def _word_buckets(grid: _Grid, size: int) -> list[Array]:
    """Two hashes of a word, so that few words share both. A cell that is no word gets the first of each."""
    is_word = grid.kind == cells.DESCRIPTION
    checksum = grid.long(grid.xp.where(is_word, grid.symbol, 0))
    first, second = (is_word * (1 + hashed % (size - 1)) for hashed in (checksum, checksum // size))
    return [first, size + second]


def _characters(grid: _Grid) -> list[_Feature]:
    shape = grid.is_char * 1 + grid.is_upper + grid.is_lower * 2 + grid.is_digit * 3
    return [
        (grid.code, 128),
        (grid.previous(grid.code) * grid.is_char - 31, 97),
        (grid.xp.roll(grid.code, -1, 1) * (grid.from_end > 0) - 31, 97),
        (shape, 5),
    ]


def _numbers(grid: _Grid) -> list[_Feature]:
    xp = grid.xp
    known = ~xp.isnan(grid.number)
    number = xp.nan_to_num(grid.number)
    size = abs(number)
    whole = grid.long(size)
    thousandths = grid.long((size - whole) * 1000 + 1e-6)
    is_exact = abs(size - whole - thousandths / 1000.0) < 1e-6
    decimals = (thousandths > 0) * 1 + (thousandths % 100 > 0) + (thousandths % 10 > 0)
    divisors = grid.arange(2, 32)
    is_prime = (whole > 1) & ((whole[..., None] % divisors > 0) | (whole[..., None] == divisors)).all(-1)
    is_square = xp.sqrt(size).round() ** 2 == size
    features = [
        (xp.floor(number).clip(-33, 129) + 33, 163),
        (xp.log2(size + 1) * 3 + 1e-6, 48),
        (xp.sign(number) + 1, 3),
        (whole % 10, 10),
        (whole // 10 % 10, 10),
        (whole // 100 % 10, 10),
        (grid.long(number) % 4, 4),
        (grid.long(number) % 3, 3),
        (grid.long(number) % 7, 7),
        (thousandths // 100, 10),
        (thousandths // 10 % 10, 10),
        (xp.where(is_exact, decimals, 4), 5),
        (is_prime + is_square * 2 + (whole & (whole - 1) == 0) * 4, 8),
    ]
    return [((feature + 1) * known, count + 1) for feature, count in features]


def _matches(grid: _Grid) -> list[_Feature]:
    """Where a cell recurs: across from input to output, in its own value, and in the other samples."""
    family = grid.is_char + grid.is_head * 2
    identical = same(grid.symbol) & same(family)
    alike = same(grid.symbol + grid.is_upper * 32) & same(family)
    in_sample = same(grid.sample)
    across = in_sample & ~same(grid.is_output)
    in_value = same(grid.sample * 16 + grid.slot)
    in_run = same(grid.start) & ~grid.is_head[:, None, :]
    earlier = grid.position[:, None, :] < grid.position[:, :, None]

    # How far the two cells' neighbours go on being alike, to the left and to the right.
    items = alike & ~grid.is_head[:, :, None]
    left, right = (grid.streak(items, step) for step in (1, -1))
    score, match = grid.best(
        (alike & across) * (1 + 4 * (left + right) + 2 * grid.byte(identical) + same(grid.index))
    )
    matched = score > 0
    smaller = grid.count(in_run & (grid.amount[:, None, :] < grid.amount[:, :, None]))
    larger = grid.count(in_run & (grid.amount[:, None, :] > grid.amount[:, :, None]))

    def at_match(values: Array) -> Array:
        return (grid.gather(values, match) + 1) * matched

    def with_match(pairs: Array) -> Array:
        return grid.long(pairs[grid.arange(len(pairs))[:, None], grid.position, match])

    # A constant of the program shows in this value of every sample, and with the same neighbour.
    in_slot = same(grid.task * 16 + grid.slot)
    twins = identical & grid.xp.roll(identical, (1, 1), (1, 2))
    spread = []
    for equal in (identical, twins):
        is_first = grid.count(equal & in_value & earlier) == 0
        samples = grid.count(equal & in_slot & is_first[:, None, :])
        total = grid.layout[..., cells.SAMPLES]
        spread.append(((samples > 1) * 1 + (samples * 2 > total) + (samples == total) * 3, 6))

    same_number = same(grid.number) & across
    step = (match - grid.previous(match)).clip(-4, 4) + 5
    return [
        (grid.count(identical & across), 6),
        ((1 + with_match(left) * 4 + with_match(right) + 16 * with_match(identical)) * matched, 33),
        (step * (matched & grid.previous(matched)), 10),
        (((grid.index - grid.gather(grid.index, match)).clip(-8, 8) + 9) * matched, 18),
        (((grid.from_end - grid.gather(grid.from_end, match)).clip(-8, 8) + 9) * matched, 18),
        (at_match(grid.slot), 6),
        (at_match(grid.layout[..., cells.OUTER]), 10),
        (at_match(grid.index), 20),
        (at_match(grid.from_end), 14),
        (at_match(grid.word), 8),
        (at_match(grid.words - grid.word), 6),
        (at_match(smaller), 6),
        (at_match(larger), 6),
        (grid.count(identical & in_value), 6),
        (grid.count(identical & in_value & earlier), 4),
        (grid.count(identical & in_sample & ~across & ~in_value), 4),
        (smaller, 10),
        (larger, 6),
        *[(grid.count(same_number & (family == which)[:, None, :]), 2) for which in range(3)],
        *spread,
    ]


def _arithmetic(grid: _Grid) -> list[_Feature]:
    """How a cell's amount follows from its *partners*: the cell in its place in another value, or that
    value's first cell if it has none there."""
    xp, layout = grid.xp, grid.layout
    # An item of a flat list is in the same place as the head of a nested list's item.
    is_flat = layout[..., cells.DEPTH] == 1
    place = xp.where(is_flat, grid.index * 128, layout[..., cells.OUTER] * 128 + grid.index)
    nearness = same(grid.sample) * (1 + grid.byte(same(place)))
    partners = [grid.best(nearness * (grid.slot == slot)[:, None, :]) for slot in (0, 1, 2, OUTPUT)]

    def of(values: Array, partner: int) -> Array:
        score, position = partners[partner]
        return xp.where(score > 0, grid.gather(values, position), math.nan)

    amount = grid.amount
    # Sums are taken in thousandths, as integers, so that one task's do not round another's.
    so_far, total = (
        xp.asarray(sums, dtype=xp.float64) / 1000
        for sums in grid.running_sum(grid.long((xp.nan_to_num(amount).clip(-1e9, 1e9) * 1000).round()))
    )
    a, b, c, output = (of(amount, partner) for partner in range(4))
    previous = xp.where(grid.index > 1, grid.previous(amount), math.nan)
    guesses = [a, b, c, output, previous, grid.index - 1.0, of(so_far, 0), of(total, 0), of(total, 1)]
    guesses += [a + b, a - b, a * b, a / b, a % b, a * a, a + b + c, a * b * c, of(total, 0) / a]
    relations = _relation(xp, amount[..., None], xp.stack(guesses, -1))
    return [(relations[..., at], _RELATIONS) for at in range(len(guesses))]


_RELATIONS = 27


def _relation(xp: Any, value: Array, guess: Array) -> Array:
    """The first of these that holds."""
    gap, ratio = value - guess, value / guess
    tests = [xp.isnan(gap), abs(gap) < 1e-9]
    tests += [ratio == factor for factor in (-1, 2, 3, 4, 10)]
    tests += [gap == step for step in (1, -1, 2, -2, 3, -3, 4, -4, 5, -5)]
    tests += [abs(gap) < 0.051, abs(gap) < 1]
    tests += [(value == xp.floor(guess / by)) | (value * by == guess) for by in (2, 3, 4, 10)]
    tests += [ratio == xp.floor(ratio), guess % value == 0, gap > 0]
    relation = xp.full_like(gap, len(tests), dtype=xp.int8)
    for number in reversed(range(len(tests))):
        relation = xp.where(tests[number], number, relation)
    return relation
