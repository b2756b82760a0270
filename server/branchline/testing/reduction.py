"""Shrinking a failing program to a few lines that are still valid and fail in the same way."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from branchline.processes import Workers
from branchline.processes.commands import Command
from branchline.testing.constructs import Construct, constructs_in, constructs_of_key
from branchline.testing.edits import EditableProgram, ProgramVariant, Simplification
from branchline.testing.sets import SetLanguage
from branchline.testing.verdicts import Failure, failure_in, same_way

_NEAR_MISSES_KEPT = 40
_EDITS_TRIED_A_USE = 30


@dataclass(frozen=True)
class Oracle:
    """Runs a variant. The reference says whether it is a valid program, and what it should print."""

    tool: Command
    reference: Command | None
    file_name: str
    expects_output: bool

    def __call__(self, variant: ProgramVariant) -> Failure | Literal["passes", "invalid"]:
        text, stdin = variant
        expected = None
        if self.reference:
            result = self.reference.run(text, self.file_name, stdin)
            if result.status != 0:
                return "invalid"
            expected = result.stdout if self.expects_output else None
        failure = failure_in(self.tool.run(text, self.file_name, stdin), stdin, expected)
        # An edit can leave a value undefined, and then the reference disagrees even with itself.
        if failure and failure.kind == "output" and self.reference:
            return (
                failure if self.reference.run(text, self.file_name, stdin).stdout == expected else "invalid"
            )
        return failure or "passes"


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
        self._program = EditableProgram(language, self.best)
        self._program.frames = self._program.usual_frames()

    def run(self, workers: Workers, seconds: float) -> None:
        deadline, stage = time.monotonic() + seconds, 0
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

    def _valid(
        self, edits: Iterable[tuple[int, Simplification]], deadline: float
    ) -> Iterator[tuple[int, ProgramVariant]]:
        for position, edit in edits:
            if time.monotonic() > deadline:
                return
            if (variant := self._program.apply(edit)) not in self._tried:
                self._tried.add(variant)
                if variant.text.strip() and _diagnostics(self.language, variant.text) <= self._allowed:
                    yield position, variant

    def _first_failing(
        self, variants: Iterator[tuple[int, ProgramVariant]], workers: Workers
    ) -> tuple[int, ProgramVariant, Failure] | None:
        while batch := list(islice(variants, workers.jobs)):
            results = list(workers.map(self.oracle, [variant for _, variant in batch]))
            for at, ((position, variant), result) in enumerate(zip(batch, results)):
                if isinstance(result, Failure) and same_way(
                    result, variant.text, self.failure, self.best.text
                ):
                    self._tried.difference_update(later for _, later in batch[at + 1 :])
                    return position, variant, result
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
    reader, source_format = language.layout.language, language.source_format
    return {
        each.message
        for each in reader.read(text, source_format).errors or reader.check_validity(text, source_format)
    }
