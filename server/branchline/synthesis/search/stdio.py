"""Standard input and output seen as a function's arguments and result."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from branchline.execution.examples import Example

Lines = list[list[str]]  # the words of each line

_MOST_FIELDS = 6
_MOST_LINES = 4


@dataclass(frozen=True)
class Framing:
    examples: tuple[Example, ...]
    script: str  # reads the input, calls `f` and prints


def frame(examples: Sequence[Example]) -> Framing:
    inputs = [_lines(example.args[0]) for example in examples]
    outputs = [_lines(example.output) for example in examples]
    cases = _cases(inputs, outputs)
    if cases:
        inputs, outputs = cases
    reads, columns = _reading(inputs)
    results, printing = _printing(outputs)
    names = ", ".join(f"arg{place}" for place in range(len(columns)))
    script = [*reads, printing.format(f"f({names})")]
    if cases:
        script = ["for _ in range(int(input())):", *(f"    {line}" for line in script)]
    rows = zip(*columns) if columns else [()] * len(results)
    return Framing(tuple(map(Example, rows, results)), "\n".join(script))


def _lines(text: str) -> Lines:
    return [line.split() for line in text.rstrip().splitlines()]


def _cases(inputs: list[Lines], outputs: list[Lines]) -> tuple[list[Lines], list[Lines]] | None:
    """The separate cases, if each input starts with their number and each has one line of output."""
    if not all(given and wanted and given[0] == [str(len(wanted))] for given, wanted in zip(inputs, outputs)):
        return None
    sizes = {(len(given) - 1) / len(wanted) for given, wanted in zip(inputs, outputs)}
    if len(sizes) > 1 or (size := sizes.pop()) not in range(1, _MOST_LINES + 1):
        return None
    step = int(size)
    split = [given[at : at + step] for given in inputs for at in range(1, len(given), step)]
    return split, [[line] for wanted in outputs for line in wanted]


def _reader(words: list[str]) -> type:
    if all(re.fullmatch(r"0|-?[1-9][0-9]{0,18}", word) for word in words):
        return int
    return float if all(re.fullmatch(r"-?(0|[1-9][0-9]{0,18})(\.[0-9]+)?", word) for word in words) else str


def _whole_line(lines: Lines) -> tuple[str, list[Any]]:
    """An expression that reads a line like these, and its values."""
    kind = _reader([word for line in lines for word in line])
    if all(len(line) == 1 for line in lines):
        return "input().strip()" if kind is str else f"{kind.__name__}(input())", [kind(w) for (w,) in lines]
    if kind is str:
        return "' '.join(input().split())", [" ".join(line) for line in lines]
    return f"[{kind.__name__}(word) for word in input().split()]", [list(map(kind, line)) for line in lines]


def _reading(inputs: list[Lines]) -> tuple[list[str], list[list[Any]]]:
    counts = {len(lines) for lines in inputs}
    header = min(counts) if len(counts) == 1 and min(counts) <= _MOST_LINES else min(1, *counts)
    reads: list[str] = []
    columns: list[list[Any]] = []
    for number in range(header):
        lines = [given[number] for given in inputs]
        widths, kind = {len(line) for line in lines}, _reader([word for line in lines for word in line])
        if len(widths) == 1 and 1 < min(widths) <= _MOST_FIELDS:
            names = ", ".join(f"arg{len(columns) + place}" for place in range(min(widths)))
            reads.append(
                f"{names} = "
                + ("input().split()" if kind is str else f"map({kind.__name__}, input().split())")
            )
            columns += [list(map(kind, words)) for words in zip(*lines)]
        else:
            read, values = _whole_line(lines)
            reads.append(f"arg{len(columns)} = {read}")
            columns.append(values)
    rests = [len(given) - header for given in inputs]
    if any(rests) and rests in columns:
        read, values = _whole_line([line for given in inputs for line in given[header:]])
        reads.append(f"arg{len(columns)} = [{read} for _ in range(arg{columns.index(rests)})]")
        remaining = iter(values)
        columns.append([[next(remaining) for _ in range(rest)] for rest in rests])
    return reads, columns


def _printing(outputs: list[Lines]) -> tuple[list[Any], str]:
    words = [[word for line in lines for word in line] for lines in outputs]
    kind = _reader([word for row in words for word in row])
    between = "\n" if any(len(lines) > 1 for lines in outputs) else " "
    if kind is not int:
        return [between.join(map(" ".join, lines)) for lines in outputs], "print({})"
    if all(len(row) == 1 for row in words):
        return [int(row[0]) for row in words], "print({})"
    return [list(map(int, row)) for row in words], "print(*{}" + (r", sep='\n')" if between == "\n" else ")")
