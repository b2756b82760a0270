"""A task's examples as arrays. A *cell* is one number, character or word, or the head of one container."""

import math
import re
import zlib
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from branchline.aster.config import Config
from branchline.aster.tokenizer.examples import OUTPUT, PLAIN, Run, align, sample_runs
from branchline.aster.words import TaskText, WordRun
from branchline.execution.examples import Spec

MAX_SAMPLES = 16
_BERT_CELLS = 4
_CELLS_PER_WORD = 8  # words may take one cell in so many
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


def task_cells(spec: Spec, config: Config, text: TaskText) -> Cells:
    """As many of the examples as fit, in order, and then the text if the model reads it."""
    word_runs = text.runs(config.max_cells // _CELLS_PER_WORD) if config.word_buckets else []
    if config.description_model and text.description:
        word_runs = [WordRun(0, 0, [""] * _BERT_CELLS)]  # places for its vectors
    text_cells = sum(len(each.words) for each in word_runs)
    room = config.max_cells - text_cells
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
    column = -text_cells
    for slot, parameter, words in word_runs:
        places.append((1, MAX_SAMPLES, len(samples), form, slot, 0, parameter, len(words), column, 0, 0))
        lengths.append(len(words))
        column += len(words)
        kinds += [DESCRIPTION] * len(words)
        symbols += [zlib.crc32(word.encode()) if word else math.nan for word in words]
        numbers += [float(word) if word[:1].isdigit() else math.nan for word in words]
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
