"""From failing programs to their causes: reduce one, blame a construct, set aside what that explains."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import combinations, takewhile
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
        self._passing_share = len(passing) / len(programs)
        self._reductions = 0
        self._groups: list[FailureGroup] = []
        kinds = _by_kind(left)
        while kinds:
            kinds.sort(key=len)
            alike = kinds.pop()
            if rest := self._explain(alike):
                kinds.append(rest)
            self.on_group(len(alike) - len(rest))
        self._merge({each.program.id: each.held for each in left})
        order = {program.id: at for at, program in enumerate(programs)}
        for group in self._groups:
            group.ids.sort(key=order.__getitem__)
        return sorted(self._groups, key=lambda group: -len(group.ids))

    def _merge(self, held: Mapping[str, Counter[Construct]]) -> None:
        """In a small set, a rare bystander can be blamed in each of a fault's programs."""
        reduced = sorted((g for g in self._groups if not g.not_reduced), key=lambda g: len(g.example.text))
        examples = cache(constructs_in)
        for first, second in combinations(reduced, 2):
            causes = {g.construct: len(g.ids) for g in (first, second) if g.construct and g.ids}
            members = [held[each] for each in first.ids + second.ids]
            # A program that holds both constructs has been run without one, which told them apart.
            if len(causes) < 2 or any(causes.keys() <= each.keys() for each in members):
                continue
            if same_way(first.failure, first.example.text, second.failure, second.example.text):
                shown = (examples(each.language, each.example.text) for each in (first, second))
                shared = set(members[0]).intersection(*members, *shown)
                if construct := self._spectrum.common_cause(causes, shared):
                    first.construct, first.tally = construct, self._spectrum.tally(construct)
                    first.ids, second.ids = first.ids + second.ids, []
        self._groups = [group for group in self._groups if group.ids]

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
        elif known := self._explained_before(alike[0], oracle):
            group, construct = known, known.construct
            members = [each for each in alike if construct in each.held]
        else:
            self._reductions += 1
            reducer = Reducer(program.language, example.text, failure, oracle)
            reducer.run(self.workers, self.reduce_seconds)
            near_misses = [constructs_in(program.language, each.text) for each in reducer.near_misses]
            # Failures that a construct outside the reduced program explains better say nothing about it.
            rivals = set(
                takewhile(lambda each: each not in reducer.necessary, self._spectrum.culprits(everyone))
            )
            related = [alike[0], *(each for each in alike[1:] if rivals.isdisjoint(each.held))]
            construct = self._known_cause(reducer.necessary) or self._spectrum.blame(
                reducer.necessary, [each.held for each in related], near_misses
            )
            group = self._group(program, construct, reducer.best, reducer.failure, None)
            members = [each for each in related if construct is None or construct in each.held]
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
            oracle = Oracle(tool, reference, name, failure, program.text)
            if isinstance(oracle(ProgramVariant(program.text, failure.stdin)), Failure):
                return oracle
        if failure.kind == "status":
            return Oracle(tool, None, name, failure, program.text)
        if reference:
            return "it does not fail again beside --run-with"
        return "only --run-with can tell what a smaller program should do"

    def _explained_before(self, failing: _Failing, oracle: Oracle) -> FailureGroup | None:
        """A reduced group, without whose construct this program passes. That saves a reduction."""
        program, failure, held = failing
        for group in self._groups:
            if (
                group.construct
                and group.construct in held
                and not group.not_reduced
                and self._is_telling(group)
            ):
                variant = without(
                    group.construct, program.language, ProgramVariant(program.text, failure.stdin)
                )
                if variant and oracle(variant) == "passes":
                    return group
        return None

    def _is_telling(self, group: FailureGroup) -> bool:
        """Whether programs with its construct pass at most half as often as programs do in general."""
        failing, holding = group.tally
        return 2 * (holding - failing) <= self._passing_share * holding

    def _known_cause(self, necessary: set[Construct]) -> Construct | None:
        """One fault can show as a wrong output here, and as a crash or an endless loop there."""
        for group in self._groups:
            if group.construct in necessary and self._is_telling(group):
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
    result = variant and replace(oracle, sought=failure, sought_text=program.text)(variant)
    if variant and isinstance(result, Failure):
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
