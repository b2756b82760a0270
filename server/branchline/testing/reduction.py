"""Shrinking a failing program to a few lines that are still valid and fail in the same way."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal, NamedTuple

from branchline.languages.base import Diagnostic
from branchline.processes import Workers
from branchline.processes.commands import Command
from branchline.testing.constructs import Construct, constructs_in, constructs_of_key
from branchline.testing.edits import EditableProgram, ProgramVariant, Simplification
from branchline.testing.sets import SetLanguage
from branchline.testing.verdicts import Failure, failure_in, same_way

_ADDRESS = re.compile(r"0x[0-9a-fA-F]{8}")
_NEAR_MISSES_KEPT = 40
_EDITS_TRIED_A_USE = 30
_MOST_REPAIRS = 5


@dataclass(frozen=True)
class Oracle:
    """Whether a variant fails in the way sought. The reference says if it is valid, and what it prints."""

    tool: Command
    reference: Command | None
    file_name: str
    sought: Failure
    sought_text: str
    """The program that fails in the way sought."""

    def __call__(self, variant: ProgramVariant) -> Failure | Literal["passes", "other"]:
        """The tool runs first, since most variants can be turned down on what it does alone."""
        text, stdin = variant
        result = self.tool.run(text, self.file_name, stdin)
        failure = failure_in(result, stdin, None)
        if failure and not same_way(failure, text, self.sought, self.sought_text):
            return "other"
        if self.reference is None or not (failure or self.sought.kind == "output"):
            return failure or "passes"
        expected = self.reference.run(text, self.file_name, stdin)
        if expected.status != 0:
            return "other"
        if failure or not (failure := failure_in(result, stdin, expected.stdout)):
            return failure or "passes"
        # An edit can leave a value undefined, or print an address, and then no output is the right one.
        is_new_address = _ADDRESS.search(expected.stdout) and not _ADDRESS.search(self.sought.message)
        if is_new_address or self.reference.run(text, self.file_name, stdin).stdout != expected.stdout:
            return "other"
        return failure


class _Attempt(NamedTuple):
    position: int
    """Of its edit in the pass."""
    gist: object
    variant: ProgramVariant


class Reducer:
    """After `run`, `best` is the smallest variant found and `failure` is how it fails."""

    def __init__(self, language: SetLanguage, text: str, failure: Failure, oracle: Oracle) -> None:
        self.language, self.oracle = language, oracle
        self.best, self.failure = ProgramVariant(text, failure.stdin), failure
        self.necessary = set(constructs_in(language, text))
        """The constructs that every failing variant had."""
        self.near_misses: list[ProgramVariant] = []
        """The latest variants that passed."""
        self._allowed = _diagnostics(language, text)
        self._tried = {self.best}
        self._spent: set[object] = set()
        """The edits that were run in vain, on this or a longer program."""
        self._program = EditableProgram(language, self.best)
        self._program.frames = self._program.usual_frames()

    def run(self, workers: Workers, seconds: float) -> None:
        """An edit that did not work is not tried again until all the others are stuck."""
        deadline, before = time.monotonic() + seconds, None
        while before != self.best:
            before, stage = self.best, 0
            self._spent.clear()
            while stage < len(stages := self._program.passes()):
                gains = [self._run_pass(stage, at, workers, deadline) for at in range(len(stages[stage]))]
                stage = 0 if any(gains) else stage + 1

    def _run_pass(self, stage: int, number: int, workers: Workers, deadline: float) -> bool:
        """Try a pass's edits in order, several at once. After a success, go on from about the same place."""
        gained, position = False, 0
        while True:
            edits = islice(enumerate(self._program.passes()[stage][number]()), position, None)
            found = self._first_failing(self._valid(edits, deadline), workers)
            if found is None:
                return gained
            position, self.best, self.failure = found
            self.necessary &= set(constructs_in(self.language, self.best.text))
            self._program = EditableProgram(self.language, self.best, self._program.frames)
            gained = True
            if stage > 1:  # a name that is gone lets whole statements go, which is cheaper
                return True

    def _valid(self, edits: Iterable[tuple[int, Simplification]], deadline: float) -> Iterator[_Attempt]:
        for position, edit in edits:
            if time.monotonic() > deadline:
                return
            gist = self._program.gist(edit)
            if gist in self._spent:
                continue
            variant = self._program.apply(edit)
            if edit.filler:
                variant = self._repaired(variant, edit.filler)
            if variant not in self._tried:
                if variant.text.strip() and _diagnostics(self.language, variant.text) <= self._allowed:
                    yield _Attempt(position, gist, variant)
                else:
                    self._tried.add(variant)

    def _repaired(self, variant: ProgramVariant, filler: str) -> ProgramVariant:
        def new(variant: ProgramVariant) -> list[tuple[int, str]]:
            found = _check(self.language, variant.text)
            return [(each.span.line, each.message) for each in found if each.message not in self._allowed]

        for _ in range(_MOST_REPAIRS):
            if not (found := new(variant)):
                break
            program = EditableProgram(self.language, variant)
            repaired = map(program.apply, program.repairs(found[0][0], filler))
            better = next((each for each in repaired if found[0] not in new(each)), None)
            if better is None:
                break
            variant = better
        return variant

    def _first_failing(
        self, attempts: Iterator[_Attempt], workers: Workers
    ) -> tuple[int, ProgramVariant, Failure] | None:
        while batch := list(islice(attempts, workers.jobs)):
            results = list(workers.map(self.oracle, [each.variant for each in batch]))
            for (position, gist, variant), result in zip(batch, results):
                self._tried.add(variant)
                if isinstance(result, Failure):
                    return position, variant, result
                self._spent.add(gist)
                if result == "passes":
                    self.near_misses = [*self.near_misses[-_NEAR_MISSES_KEPT:], variant]
        return None


def without(construct: Construct, language: SetLanguage, variant: ProgramVariant) -> ProgramVariant | None:
    """A valid variant that lacks the construct and little else; None if none is found."""
    allowed = _diagnostics(language, variant.text)
    while left := constructs_in(language, variant.text)[construct]:
        program = EditableProgram(language, variant)
        places = [n.at for n in program.occurrences if construct in constructs_of_key(program.layout, n.key)]
        for edit in islice(program.removing(places[-1]), _EDITS_TRIED_A_USE) if places else ():
            variant = program.apply(edit)
            fewer = constructs_in(language, variant.text)[construct] < left
            if fewer and _diagnostics(language, variant.text) <= allowed:
                break
        else:
            return None
    return variant


def _diagnostics(language: SetLanguage, text: str) -> set[str]:
    return {each.message for each in _check(language, text)}


def _check(language: SetLanguage, text: str) -> Sequence[Diagnostic]:
    reader, source_format = language.layout.language, language.source_format
    return reader.read(text, source_format).errors or reader.check_validity(text, source_format)
