"""Guesses standard input, by reading the known inputs as argument tuples and writing guessed ones back.

An input is one case, or a count and that many cases. A case is a few lines, and then perhaps as many rows as
one of their numbers says.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from random import Random
from typing import Any, NamedTuple

from branchline.aster.training.problems.public.guessing import Arguments, argument_guesser

Line = list[Any]
Case = list[Line]

_INTEGER = re.compile(r"0|-?[1-9]\d{0,18}")
_BITS = re.compile(r"[01]*0[01]*1[01]+|1{4,}0*")


class _Layout(NamedTuple):
    counted: bool
    """Whether the first line says how many cases follow."""
    head: int
    """How many lines every case has."""
    governor: tuple[int, int] | None
    """Which number of a case's first line counts the rows after those, and what to add to it."""

    def cases(self, lines: list[Line]) -> list[Case] | None:
        count, cases, at = 1, [], int(self.counted)
        if self.counted:
            if len(lines[0]) != 1:
                return None
            count = lines[0][0]
        while at < len(lines):
            rows = 0
            if self.governor:
                place, extra = self.governor
                if place >= len(lines[at]) or type(lines[at][place]) is not int or lines[at][place] < -extra:
                    return None
                rows = lines[at][place] + extra
            cases.append(lines[at : at + self.head + rows])
            at += self.head + rows
        return cases if at == len(lines) and len(cases) == count else None


def _layouts() -> Iterator[_Layout]:
    """Those that chance is least likely to fit come first."""
    governors = [(0, 0), (1, 0), (2, 0), (0, -1)]
    yield _Layout(True, 1, None)
    for counted in (True, False):
        yield from (_Layout(counted, *rest) for rest in product((1, 2, 3), governors))
        yield from (_Layout(counted, head, None) for head in range(1, 9))


def _token(text: str) -> Any:
    return int(text) if _INTEGER.fullmatch(text) and not _BITS.fullmatch(text) else text


def _is_list(lines: Sequence[Line], counts: Sequence[Line]) -> bool:
    """Whether a line holds a list rather than fields: its length varies, or an earlier number gives it."""
    if len(set(map(len, lines))) > 1 or len(lines[0]) > 6:
        return True
    return len(lines[0]) > 1 and all(len(line) in before for line, before in zip(lines, counts))


def stdin_guesser(known: Sequence[str]) -> Callable[[Random], Arguments] | None:
    """None if the inputs share no layout."""
    inputs = [
        [list(map(_token, line.split())) for line in text.splitlines() if line.strip()] for text in known
    ]
    inputs = [lines for lines in inputs if lines]
    for layout in _layouts() if inputs else ():
        parsed = [layout.cases(lines) for lines in inputs]
        cases = [case for found in parsed for case in found or ()]
        if all(parsed) and not (layout.governor and all(len(case) == layout.head for case in cases)):
            return _guesser(layout, cases)
    return None


def _guesser(layout: _Layout, cases: list[Case]) -> Callable[[Random], Arguments]:
    listed = [
        _is_list([case[at] for case in cases], [[n for line in case[:at] for n in line] for case in cases])
        for at in range(layout.head)
    ]
    widths = [1 if is_list else len(line) for is_list, line in zip(listed, cases[0])]

    def arguments(case: Case) -> Arguments:
        head = [value for is_list, line in zip(listed, case) for value in ([line] if is_list else line)]
        rows = [line[0] if len(line) == 1 else line for line in case[layout.head :]]
        return (*head, rows) if layout.governor else tuple(head)

    draw = argument_guesser([arguments(case) for case in cases])

    def case_lines(rng: Random) -> list[str]:
        values, lines = list(draw(rng)), []
        if layout.governor and not listed[0]:
            values[layout.governor[0]] = len(values[-1]) - layout.governor[1]
        for width in widths:
            lines.append(values[:width])
            del values[:width]
        return [_written(line) for line in (*lines, *(values[0] if values else ()))]

    def guess(rng: Random) -> Arguments:
        count = rng.randint(1, 3 if layout.head == 1 and not layout.governor else 2) if layout.counted else 1
        lines = [str(count)] * layout.counted + [line for _ in range(count) for line in case_lines(rng)]
        return ("\n".join(lines) + "\n",)

    return guess


def _written(value: Any) -> str:
    return " ".join(map(_written, value)) if type(value) is list else str(value)
