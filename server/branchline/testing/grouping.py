"""From failing programs to their causes: reduce one, blame a construct, set aside what that explains."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from statistics import median
from typing import NamedTuple

from branchline.processes import Workers
from branchline.processes.commands import Command
from branchline.testing.blame import Spectrum
from branchline.testing.constructs import Construct, constructs_in, constructs_of
from branchline.testing.edits import ProgramVariant
from branchline.testing.reduction import Oracle, Reducer, without
from branchline.testing.sets import SetLanguage, SetProgram
from branchline.testing.verdicts import Failure, Tool, ToolVerdict, same_way

_MOST_REDUCTIONS = 30
_MEMBERS_PROBED = 16
_SLOWER_THAN_USUAL = 10
_LEAST_SECONDS = 1


@dataclass
class FailureGroup:
    language: SetLanguage
    construct: Construct | None
    tally: tuple[int, int]
    """Of the set's programs that hold the construct, how many fail and how many there are."""
    example: ProgramVariant
    failure: Failure
    """How the example fails."""
    not_reduced: str | None
    """Why the example is a whole program, if it is."""
    ids: list[str] = field(default_factory=list)


class _Failing(NamedTuple):
    program: SetProgram
    failure: Failure
    held: Counter[Construct]


@dataclass
class Triage:
    """Groups the failures of one language's programs."""

    tool: Tool
    reference: Command | None
    workers: Workers
    reduce_seconds: float
    on_group: Callable[[int], None] = lambda explained: None

    def groups(self, programs: Sequence[SetProgram], verdicts: Sequence[ToolVerdict]) -> list[FailureGroup]:
        held = list(self.workers.map(constructs_of, programs))
        left = [_Failing(p, v.failure, h) for p, v, h in zip(programs, verdicts, held) if v.failure]
        left.sort(key=lambda each: len(each.program.text))
        passing = [each for each, verdict in zip(held, verdicts) if not verdict.failure]
        self._spectrum = Spectrum(passing, [each.held for each in left])
        ended = [each.seconds for each in verdicts if not each.failure or each.failure.kind != "limit"]
        self._patience = max(
            _SLOWER_THAN_USUAL * median(ended or [self.tool.command.seconds]), _LEAST_SECONDS
        )
        self._reductions = 0
        self._groups: list[FailureGroup] = []
        kinds = _by_kind(left)
        while kinds:
            kinds.sort(key=len)
            alike = kinds.pop()
            if rest := self._explain(alike):
                kinds.append(rest)
            self.on_group(len(alike) - len(rest))
        order = {program.id: at for at, program in enumerate(programs)}
        for group in self._groups:
            group.ids.sort(key=order.__getitem__)
        return sorted(self._groups, key=lambda group: -len(group.ids))

    def _explain(self, alike: list[_Failing]) -> list[_Failing]:
        """Find one cause among programs that fail in the same way. Returns those with another cause."""
        (program, failure, _), everyone = alike[0], [each.held for each in alike]
        example, oracle = ProgramVariant(program.text, failure.stdin), self._oracle(program, failure)
        if isinstance(oracle, str):
            construct = next(self._spectrum.culprits(everyone), None)
            members = [each for each in alike if construct is None or construct in each.held]
            program, failure, _ = members[0]
            group = self._group(
                program, construct, ProgramVariant(program.text, failure.stdin), failure, oracle
            )
        else:
            self._reductions += 1
            reducer = Reducer(program.language, example.text, failure, oracle)
            reducer.run(self.workers, self.reduce_seconds)
            near_misses = [constructs_in(program.language, each.text) for each in reducer.near_misses]
            construct = self._known_cause(reducer.necessary) or self._spectrum.blame(
                reducer.necessary, everyone, near_misses
            )
            group = self._group(program, construct, reducer.best, reducer.failure, None)
            members = [each for each in alike if construct is None or construct in each.held]
        explained = {id(each) for each in members}
        rest = [each for each in alike if id(each) not in explained]
        if construct and not isinstance(oracle, str):
            rest += self._failing_without(construct, members[1:], oracle)
        unexplained = {each.program.id for each in rest}
        group.ids += [each.program.id for each in members if each.program.id not in unexplained]
        return rest

    def _oracle(self, program: SetProgram, failure: Failure) -> Oracle | str:
        """Or why the program cannot be reduced."""
        if not self.reduce_seconds:
            return "--reduce-timeout is 0"
        if self._reductions >= _MOST_REDUCTIONS:
            return f"{_MOST_REDUCTIONS} programs were reduced already"
        name, reference = self.tool.file_name(program), self.reference
        tool = self.tool.command.within(self._patience)
        if reference:
            usual = reference.run(program.text, name, failure.stdin).seconds
            reference = reference.within(max(_SLOWER_THAN_USUAL * usual, _LEAST_SECONDS))
            oracle = Oracle(tool, reference, name, failure.kind == "output")
            if isinstance(oracle(ProgramVariant(program.text, failure.stdin)), Failure):
                return oracle
        if failure.kind == "status":
            return Oracle(tool, None, name, False)
        if reference:
            return "it does not fail again beside --run-with"
        return "only --run-with can tell what a smaller program should do"

    def _known_cause(self, necessary: set[Construct]) -> Construct | None:
        """One fault can show as a wrong output here, and as a crash or an endless loop there."""
        for group in self._groups:
            if group.construct in necessary and 2 * group.tally[0] >= group.tally[1]:
                return group.construct
        return None

    def _group(
        self,
        program: SetProgram,
        construct: Construct | None,
        example: ProgramVariant,
        failure: Failure,
        not_reduced: str | None,
    ) -> FailureGroup:
        for group in self._groups:
            if construct and group.construct == construct:
                if (bool(not_reduced), len(example.text)) < (
                    bool(group.not_reduced),
                    len(group.example.text),
                ):
                    group.example, group.failure, group.not_reduced = example, failure, not_reduced
                return group
        tally = self._spectrum.tally(construct) if construct else (0, 0)
        self._groups.append(FailureGroup(program.language, construct, tally, example, failure, not_reduced))
        return self._groups[-1]

    def _failing_without(
        self, construct: Construct, members: list[_Failing], oracle: Oracle
    ) -> list[_Failing]:
        """A common construct can hide a rarer fault, so some members run again without it."""
        probed = members[:: len(members) // _MEMBERS_PROBED + 1]
        jobs = [(each.program, each.failure) for each in probed]
        return [
            _Failing(*found, constructs_of(found[0]))
            for found in self.workers.map(partial(_probe, construct, oracle), jobs)
            if found
        ]


def _probe(
    construct: Construct, oracle: Oracle, job: tuple[SetProgram, Failure]
) -> tuple[SetProgram, Failure] | None:
    program, failure = job
    variant = without(construct, program.language, ProgramVariant(program.text, failure.stdin))
    result = variant and oracle(variant)
    if variant and isinstance(result, Failure) and same_way(result, variant.text, failure, program.text):
        return program._replace(text=variant.text), result
    return None


def _by_kind(failing: Sequence[_Failing]) -> list[list[_Failing]]:
    kinds: list[list[_Failing]] = []
    for each in failing:
        for kind in kinds:
            if same_way(each.failure, each.program.text, kind[0].failure, kind[0].program.text):
                kind.append(each)
                break
        else:
            kinds.append([each])
    return kinds
