"""Whether a tool handles one program, and whether two failures are of the same kind."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal, NamedTuple

from branchline.generation.toolchain import ProgramCase, file_name
from branchline.processes.commands import Command, CommandResult, gist, unify_line_ends
from branchline.testing.sets import SetProgram

_WORD = re.compile(r"[^\W\d]+")
_INCIDENTAL = re.compile(r"""(?<!\w)'[^']*'|"[^"]*"|\S*[/\\]\S*|\w*\d\w*""")
_FRAME = re.compile(r'File "(?!program\.|<)[^"]*", line \d+, in (\S+)')
_SHOWN_CHARACTERS = 60


class Failure(NamedTuple):
    kind: Literal["status", "limit", "output"]
    """A bad exit status, a limit on time or output, or another output than the expected one."""
    message: str
    stdin: str
    signature: frozenset[str] = frozenset()
    """The words of the message that do not vary with the input, and the function that raised."""
    status: int | None = 0


def failure_in(result: CommandResult, stdin: str, expected: str | None) -> Failure | None:
    if result.status is None:
        return Failure("limit", result.ending, stdin, status=None)
    if result.status:
        said = gist(result.message).removeprefix(result.ending)
        words = _WORD.findall(_INCIDENTAL.sub(" ", said).lower())
        raised_in = [f"in {function}" for function in _FRAME.findall(result.stderr)[-1:]]
        return Failure("status", result.message, stdin, frozenset(words + raised_in), result.status)
    if expected is not None and result.stdout != (expected := unify_line_ends(expected)):
        return Failure("output", _difference(result.stdout, expected), stdin)
    return None


def same_way(first: Failure, first_text: str, second: Failure, second_text: str) -> bool:
    """A message may quote its program, so the words of both programs are left out of the comparison."""
    if (first.kind, first.status) != (second.kind, second.status):
        return False
    different = first.signature ^ second.signature
    return not different or different.issubset(_WORD.findall(f"{first_text} {second_text}".lower()))


def _difference(printed: str, expected: str) -> str:
    pairs = zip_longest(printed.splitlines(True), expected.splitlines(True), fillvalue="")
    number, (ours, theirs) = next((at, pair) for at, pair in enumerate(pairs, 1) if pair[0] != pair[1])
    first = next((at for at, pair in enumerate(zip_longest(ours, theirs)) if pair[0] != pair[1]), 0)
    start = max(first - _SHOWN_CHARACTERS // 2, 0)
    if ours[-1:] == theirs[-1:] == "\n" or not (ours and theirs):
        ours, theirs = (line.removesuffix("\n") or line for line in (ours, theirs))
    shown = [repr(line[start : start + _SHOWN_CHARACTERS]) if line else "missing" for line in (ours, theirs)]
    return f"wrong output: line {number} is {shown[0]}, and should be {shown[1]}"


class ToolVerdict(NamedTuple):
    failure: Failure | None
    seconds: float
    """Of the last run."""


@dataclass(frozen=True)
class Tool:
    """The command under test."""

    command: Command
    suffix: str | None = None
    """Of the file that it is given, if not the language's own."""
    compares_output: bool = True

    def __call__(self, program: SetProgram) -> ToolVerdict:
        return self.judge(program.text, self.file_name(program), program.cases, program.stdin)

    def file_name(self, program: SetProgram) -> str:
        return f"program{self.suffix}" if self.suffix else file_name(program.language.name)

    def judge(self, text: str, name: str, cases: Sequence[ProgramCase], stdin: str = "") -> ToolVerdict:
        """Up to the first case that fails. Without cases, only the exit status counts."""
        trials: list[tuple[str, str | None]] = [(case["stdin"], case["stdout"]) for case in cases]
        if not (trials and self.compares_output):
            trials = [(trials[0][0] if trials else stdin, None)]
        for given, expected in trials:
            result = self.command.run(text, name, given)
            if failure := failure_in(result, given, expected):
                break
        return ToolVerdict(failure, result.seconds)
