"""Input and output examples as subtokens, with their syntax roles aligned across samples.

A value is cut into *runs*: a container with its plain items, a string with its characters, or a plain value.
A run's *role* is its path in the sample, and runs of one role begin in the same column in every sample.
"""

import re
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from typing import Any

from branchline.execution.examples import Example, Kind

MAX_ARGUMENTS = 8
OUTPUT = MAX_ARGUMENTS  # the output's role, after every argument's
MAX_VALUE_CELLS = 96
PLAIN = {int: "Int", float: "Float", bool: "Bool", type(None): "None", Decimal: "Float", Fraction: "Float"}
_CONTAINERS: dict[type, str] = {
    list: "List",
    deque: "List",
    range: "List",
    tuple: "Tuple",
    set: "Set",
    frozenset: "Set",
}
_NUMERAL = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(\.[0-9]+)?")


@dataclass(slots=True)
class Run:
    role: tuple[int, ...]
    head: str | None  # the container's syntax subtoken; its content subtoken is `size`
    size: int
    items: Sequence[Any]  # characters, or plain values
    column: int = 0

    def __len__(self) -> int:
        return len(self.items) + (self.head is not None)


def sample_runs(kind: Kind, example: Example) -> list[Run]:
    """The runs of one example. Long values are cut short, but keep their size."""
    arguments, output = example.args, example.output
    if kind == "stdio":
        arguments, lines = tuple(_lines(arguments[0])), _lines(output)
        output = lines[0] if len(lines) == 1 else lines
        if len(arguments) > MAX_ARGUMENTS:
            arguments = (arguments[0], list(arguments[1:]))
    runs: list[Run] = []
    for slot, value in enumerate(arguments[:MAX_ARGUMENTS]):
        _add_runs(value, (slot,), MAX_VALUE_CELLS, runs)
    _add_runs(output, (OUTPUT,), MAX_VALUE_CELLS, runs)
    return runs


def align(samples: Sequence[Sequence[Run]]) -> None:
    """Gives each run its column. A role is as wide as its longest run, so shorter ones are padded."""
    widths: dict[tuple[int, ...], int] = {}
    for runs in samples:
        for run in runs:
            widths[run.role] = max(len(run), widths.get(run.role, 0))
    columns, column = {}, 0
    for role in sorted(widths):
        columns[role] = column
        column += widths[role]
    for runs in samples:
        for run in runs:
            run.column = columns[run.role]


def _add_runs(value: Any, role: tuple[int, ...], room: int, runs: list[Run]) -> int:
    """Returns the room that is left."""
    kind = type(value)
    children: list[Any] = []
    if kind in PLAIN:
        run = Run(role, None, 1, (value,))
    elif kind in _CONTAINERS or isinstance(value, dict):
        head = _CONTAINERS.get(kind, "Dict")
        children = list(islice(_items(head, value), room - 1))
        if all(type(child) in PLAIN for child in children):
            run, children = Run(role, head, len(value), children), []
        else:
            run = Run(role, head, len(value), ())
    else:
        text = str(value)
        run = Run(role, "Str" if kind is str else "Object", len(text), text[: room - 1])
    runs.append(run)
    room -= len(run)
    for index, child in enumerate(children):
        if room > 0:
            room = _add_runs(child, (*role, index), room, runs)
    return room


def _items(head: str, value: Any) -> Iterable[Any]:
    if head == "Set":
        return sorted(value, key=lambda item: (0, item) if type(item) is int else (1, repr(item)))
    items: Iterable[Any] = value.items() if head == "Dict" else value
    return items


def _lines(text: str) -> list[Any]:
    """A standard stream as a program is likely to read it: a word or a list of words for each line."""
    lines = [[_word(word) for word in line.split()] for line in text.strip().splitlines()]
    return [words[0] if len(words) == 1 else words for words in lines]


def _word(word: str) -> int | float | str:
    numeral = _NUMERAL.fullmatch(word)
    return word if not numeral else float(word) if numeral[1] else int(word)
