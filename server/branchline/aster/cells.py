"""A task's examples as arrays. A *cell* is one number, one character or the head of one container."""

import math
import re
import zlib
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from branchline.aster.tokenizer.examples import OUTPUT, PLAIN, Run, align, sample_runs
from branchline.execution.examples import Spec

MAX_SAMPLES = 16
DESCRIPTION_CELLS = 4
# Heads come last, so that one comparison tells them.
SYNTAX = (
    "",
    "Description",
    "Char",
    "Int",
    "Float",
    "Bool",
    "None",
    "Str",
    "Object",
    "List",
    "Tuple",
    "Set",
    "Dict",
)
DESCRIPTION, CHAR, FIRST_HEAD = (SYNTAX.index(name) for name in ("Description", "Char", "Str"))
# The columns of `Cells.layout`. Task 0 is padding, and `INDEX` is 0 for a head or a lone value.
TASK, SAMPLE, SAMPLES, FORM, SLOT, DEPTH, OUTER, LENGTH, COLUMN, INDEX, KIND = range(11)
LAYOUT_WIDTH = KIND + 1

_PLAIN_KINDS = {kind: SYNTAX.index(name) for kind, name in PLAIN.items()}
_NUMERAL = re.compile(r"[0-9]{1,15}(?:\.[0-9]{1,15}(?![.0-9]))?")
_HUGE = 10**18


class Cells(NamedTuple):
    layout: NDArray[np.int16]  # [..., cells, LAYOUT_WIDTH]
    # [..., cells, 2]: what a cell is (a number, a code point, a string's checksum), and the number that it
    # stands for (a size, or the numeral that a character is part of). NaN where there is none.
    content: NDArray[np.float64]


def task_cells(spec: Spec, max_cells: int, described: bool = False) -> Cells:
    """As many of the examples as fit, in order."""
    room = max_cells - DESCRIPTION_CELLS * described
    samples = _samples_that_fit(spec, room)
    align(samples)
    form = 0 if spec.kind == "stdio" else 1 + min(len(spec.examples[0].args), OUTPUT)
    places, lengths = [], []
    kinds: list[int] = []
    symbols: list[float] = []
    numbers: list[float] = []
    for sample, runs in enumerate(samples):
        for run in runs:
            role, length = run.role, len(run)
            outer = role[1] + 1 if len(role) > 1 else 0
            places.append(
                (1, sample, len(samples), form, role[0], len(role), outer, length, run.column, 0, 0)
            )
            lengths.append(length)
            _add_content(run, kinds, symbols, numbers)
    if described:
        places.append(
            (1, MAX_SAMPLES, len(samples), form, 0, 0, 0, DESCRIPTION_CELLS, -DESCRIPTION_CELLS, 0, 0)
        )
        lengths.append(DESCRIPTION_CELLS)
        kinds += [DESCRIPTION] * DESCRIPTION_CELLS
        symbols += [math.nan] * DESCRIPTION_CELLS
        numbers += [math.nan] * DESCRIPTION_CELLS
    sizes = np.array(lengths)
    layout = np.array(places, np.int16).repeat(sizes, axis=0)
    layout[:, INDEX] = np.arange(len(layout)) - (sizes.cumsum() - sizes).repeat(sizes)
    layout[:, COLUMN] += layout[:, INDEX]
    layout[:, KIND] = kinds
    return Cells(layout, np.array((symbols, numbers), np.float64).T)


def _samples_that_fit(spec: Spec, room: int) -> list[list[Run]]:
    samples: list[list[Run]] = []
    for example in spec.examples:
        runs = sample_runs(spec.kind, example)
        # One example is always read, if need be without its last inputs.
        while not samples and sum(map(len, runs)) > room:
            del runs[max(at for at, run in enumerate(runs) if run.role[0] != OUTPUT)]
        if (size := sum(map(len, runs))) <= room:
            samples.append(runs)
            room -= size
        if len(samples) == MAX_SAMPLES:
            break
    return samples


def _add_content(run: Run, kinds: list[int], symbols: list[float], numbers: list[float]) -> None:
    items = run.items
    if run.head:
        kinds.append(SYNTAX.index(run.head))
        numbers.append(run.size)
    if isinstance(items, str):
        symbols.append(zlib.crc32(items.encode(errors="surrogatepass")))
        symbols += map(ord, items)
        kinds += [CHAR] * len(items)
        start = len(numbers)
        numbers += [math.nan] * len(items)
        for numeral in _NUMERAL.finditer(items):
            numbers[start + numeral.start() : start + numeral.end()] = [float(numeral[0])] * len(numeral[0])
    else:
        values = [item if type(item) is int and -_HUGE < item < _HUGE else _number(item) for item in items]
        kinds += [_PLAIN_KINDS[type(item)] for item in items]
        symbols += [math.nan, *values] if run.head else values
        numbers += values


def _number(item: Any) -> float:
    try:
        return math.nan if item is None or item != item else float(max(-_HUGE, min(item, _HUGE)))
    except ArithmeticError:  # a signalling NaN
        return math.nan
