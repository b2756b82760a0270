"""What the model is told about each cell: its own subtokens, its place, and how it relates to other cells.

A small model has too few layers to work out that one number is the sum of two others, or where a piece of
text was copied from. So such relations are computed here, for all cells at once, as categories to embed.
Every tensor is [rows, cells] unless a comment says otherwise. A row may hold several tasks.
"""

import torch
from torch import Tensor

from branchline.aster import cells
from branchline.aster.tokenizer.examples import OUTPUT

CATEGORIES = 1536
_Feature = tuple[Tensor, int]  # a category for each cell, and how many there are


def categories(layout: Tensor, content: Tensor) -> Tensor:
    """[rows, cells, features], each a number below `CATEGORIES`."""
    grid = _Grid(layout.long(), content)
    features = [*_places(grid), *_characters(grid), *_numbers(grid), *_matches(grid), *_arithmetic(grid)]
    columns, offset = [], 0
    for feature, size in features:
        columns.append(feature.long().clamp(0, size - 1) + offset)
        offset += size
    assert offset <= CATEGORIES, offset
    return torch.stack(columns, -1)


def same(values: Tensor) -> Tensor:
    """[rows, cells, cells]: whether two cells have one value."""
    return values[:, :, None] == values[:, None, :]


class _Grid:
    def __init__(self, layout: Tensor, content: Tensor) -> None:
        self.layout = layout
        self.kind, self.index, self.slot = (layout[..., at] for at in (cells.KIND, cells.INDEX, cells.SLOT))
        self.from_end = layout[..., cells.LENGTH] - 1 - self.index
        self.position = torch.arange(layout.shape[1], device=layout.device).expand_as(self.kind)
        self.start = self.position - self.index  # of the run
        self.task = layout[..., cells.TASK]
        self.sample = self.task * 32 + layout[..., cells.SAMPLE]
        self.is_output = self.slot == OUTPUT
        self.is_char, self.is_head = self.kind == cells.CHAR, self.kind >= cells.FIRST_HEAD
        self.symbol, self.number = content.unbind(-1)
        self.code = torch.where(self.is_char, self.symbol, 0).long().clamp(max=127)
        self.is_upper = (self.code >= 65) & (self.code <= 90)
        self.is_lower = (self.code >= 97) & (self.code <= 122)
        self.is_digit = (self.code >= 48) & (self.code <= 57)
        self.is_wordy = self.is_upper | self.is_lower | self.is_digit | (self.code == 127)
        self.word, self.words = self.running_sum((self.is_wordy & ~self.is_wordy.roll(1, 1)).long())
        # What a cell counts as in comparisons and sums.
        self.amount = torch.where(self.is_char, self.symbol, self.number)

    def running_sum(self, values: Tensor) -> tuple[Tensor, Tensor]:
        """The sum over a run's items up to each cell, and over all of them."""
        sums = values.cumsum(1)
        before = sums.gather(1, self.start)
        return sums - before, sums.gather(1, (self.position + self.from_end).clamp(min=0)) - before


def _count(pairs: Tensor) -> Tensor:
    return pairs.sum(-1, dtype=torch.int16)


def _best(scores: Tensor) -> tuple[Tensor, Tensor]:
    """Each cell's top score, which is below 64, and the first cell that has it, the same on every device."""
    size = scores.shape[-1]
    ranked = scores.short() * 512 + torch.arange(size - 1, -1, -1, dtype=torch.int16, device=scores.device)
    top = ranked.amax(-1).long()
    return top // 512, size - 1 - top % 512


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


def _characters(grid: _Grid) -> list[_Feature]:
    shape = grid.is_char * 1 + grid.is_upper + grid.is_lower * 2 + grid.is_digit * 3
    return [
        (grid.code, 128),
        (grid.code.roll(1, 1) * grid.is_char - 31, 97),
        (grid.code.roll(-1, 1) * (grid.from_end > 0) - 31, 97),
        (shape, 5),
    ]


def _numbers(grid: _Grid) -> list[_Feature]:
    known = ~grid.number.isnan()
    number = grid.number.nan_to_num()
    size = number.abs()
    whole = size.long()
    thousandths = ((size - whole) * 1000 + 1e-6).long()
    is_exact = (size - whole - thousandths / 1000.0).abs() < 1e-6
    decimals = (thousandths > 0) * 1 + (thousandths % 100 > 0) + (thousandths % 10 > 0)
    divisors = torch.arange(2, 32, device=whole.device)
    is_prime = (whole > 1) & ((whole[..., None] % divisors > 0) | (whole[..., None] == divisors)).all(-1)
    is_square = size.sqrt().round() ** 2 == size
    features = [
        (number.floor().clamp(-33, 129) + 33, 163),
        ((size + 1).log2() * 3 + 1e-6, 48),
        (number.sign() + 1, 3),
        (whole % 10, 10),
        (whole // 10 % 10, 10),
        (whole // 100 % 10, 10),
        (number.long() % 4, 4),
        (number.long() % 3, 3),
        (number.long() % 7, 7),
        (thousandths // 100, 10),
        (thousandths // 10 % 10, 10),
        (torch.where(is_exact, decimals, 4), 5),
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
    left, right = (_streak(items, step) for step in (1, -1))
    score, match = _best(
        (alike & across) * (1 + 4 * (left + right) + 2 * identical.char() + same(grid.index))
    )
    matched = score > 0
    smaller = _count(in_run & (grid.amount[:, None, :] < grid.amount[:, :, None]))
    larger = _count(in_run & (grid.amount[:, None, :] > grid.amount[:, :, None]))

    def at_match(values: Tensor) -> Tensor:
        return (values.gather(1, match) + 1) * matched

    def with_match(pairs: Tensor) -> Tensor:
        return pairs.gather(2, match[..., None])[..., 0].long()

    # A constant of the program shows in this value of every sample, and with the same neighbour.
    in_slot = same(grid.task * 16 + grid.slot)
    twins = identical & identical.roll((1, 1), (1, 2))
    spread = []
    for equal in (identical, twins):
        is_first = _count(equal & in_value & earlier) == 0
        samples = _count(equal & in_slot & is_first[:, None, :])
        total = grid.layout[..., cells.SAMPLES]
        spread.append(((samples > 1) * 1 + (samples * 2 > total) + (samples == total) * 3, 6))

    same_number = same(grid.number) & across
    step = (match - match.roll(1, 1)).clamp(-4, 4) + 5
    return [
        (_count(identical & across), 6),
        ((1 + with_match(left) * 4 + with_match(right) + 16 * with_match(identical)) * matched, 33),
        (step * (matched & matched.roll(1, 1)), 10),
        (((grid.index - grid.index.gather(1, match)).clamp(-8, 8) + 9) * matched, 18),
        (((grid.from_end - grid.from_end.gather(1, match)).clamp(-8, 8) + 9) * matched, 18),
        (at_match(grid.slot), 6),
        (at_match(grid.layout[..., cells.OUTER]), 10),
        (at_match(grid.index), 20),
        (at_match(grid.from_end), 14),
        (at_match(grid.word), 8),
        (at_match(grid.words - grid.word), 6),
        (at_match(smaller), 6),
        (at_match(larger), 6),
        (_count(identical & in_value), 6),
        (_count(identical & in_value & earlier), 4),
        (_count(identical & in_sample & ~across & ~in_value), 4),
        (smaller, 10),
        (larger, 6),
        *[(_count(same_number & (family == which)[:, None, :]), 2) for which in range(3)],
        *spread,
    ]


def _streak(equal: Tensor, step: int) -> Tensor:
    """[rows, cells, cells]: how many of the three pairs along a diagonal are equal before one is not."""
    one, two, three = (equal.roll((step * far, step * far), (1, 2)) for far in (1, 2, 3))
    return one.char() + (one & two) + (one & two & three)


def _arithmetic(grid: _Grid) -> list[_Feature]:
    """How a cell's amount follows from its *partners*: the cell in its place in another value, or that
    value's first cell if it has none there."""
    layout = grid.layout
    # An item of a flat list is in the same place as the head of a nested list's item.
    is_flat = layout[..., cells.DEPTH] == 1
    place = torch.where(is_flat, grid.index * 128, layout[..., cells.OUTER] * 128 + grid.index)
    nearness = same(grid.sample) * (1 + same(place).char())
    partners = [_best(nearness * (grid.slot == slot)[:, None, :]) for slot in (0, 1, 2, OUTPUT)]

    def of(values: Tensor, partner: int) -> Tensor:
        score, position = partners[partner]
        return torch.where(score > 0, values.gather(1, position), torch.nan)

    amount = grid.amount
    # Sums are taken in thousandths, as integers, so that one task's do not round another's.
    so_far, total = (
        sums.double() / 1000
        for sums in grid.running_sum((amount.nan_to_num().clamp(-1e9, 1e9) * 1000).round().long())
    )
    a, b, c, output = (of(amount, partner) for partner in range(4))
    previous = torch.where(grid.index > 1, amount.roll(1, 1), torch.nan)
    guesses = [a, b, c, output, previous, grid.index - 1.0, of(so_far, 0), of(total, 0), of(total, 1)]
    guesses += [a + b, a - b, a * b, a / b, a % b, a * a, a + b + c, a * b * c, of(total, 0) / a]
    relations = _relation(amount[..., None], torch.stack(guesses, -1))
    return [(relation, _RELATIONS) for relation in relations.unbind(-1)]


_RELATIONS = 27


def _relation(value: Tensor, guess: Tensor) -> Tensor:
    """The first of these that holds."""
    gap, ratio = value - guess, value / guess
    tests = [gap.isnan(), gap.abs() < 1e-9]
    tests += [ratio == factor for factor in (-1, 2, 3, 4, 10)]
    tests += [gap == step for step in (1, -1, 2, -2, 3, -3, 4, -4, 5, -5)]
    tests += [gap.abs() < 0.051, gap.abs() < 1]
    tests += [(value == (guess / by).floor()) | (value * by == guess) for by in (2, 3, 4, 10)]
    tests += [ratio == ratio.floor(), guess % value == 0, gap > 0]
    relation = torch.full_like(gap, len(tests), dtype=torch.int8)
    for number in reversed(range(len(tests))):
        relation = relation.masked_fill(tests[number], number)
    return relation
