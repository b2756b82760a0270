"""Filling slots with checked programs: by the grammar in worker processes, or by an LLM in threads."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, NamedTuple

from branchline import languages
from branchline.coverage.layout import Layout, layout_for
from branchline.errors import BranchlineError
from branchline.generation.duplicates import Fingerprint, fingerprint
from branchline.generation.llm_writer import FEWEST_CALLS, LlmWriter
from branchline.generation.rounds import Slot
from branchline.generation.toolchain import ProgramCase, Refusal, Toolchain
from branchline.generation.writing import Program, write_program
from branchline.languages.base import Style, Writer
from branchline.llm import Chat, NoAnswerError, RequestCapError
from branchline.processes import Workers

_MOST_SLOTS_A_TASK = 16
_MOST_FAILURES_IN_A_ROW = 3


class FilledSlot(NamedTuple):
    """A slot's program, which passed our own checks."""

    program: Program
    fingerprint: Fingerprint
    cases: list[ProgramCase] | Refusal


@dataclass(frozen=True)
class GrammarFiller:
    """All that a worker needs, on this machine or another. It holds no key and no text of the user's."""

    language: str
    dialect: str | None
    unfold: int
    exclude_rules: tuple[str, ...]
    style: Style
    seed: str
    toolchain: Toolchain

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def layout(self) -> Layout:
        language = languages.load(self.language, self.dialect)
        return layout_for(language, self.unfold, self.style.depth, self.exclude_rules)

    @cached_property
    def writer(self) -> Writer:
        return self.layout.language.writer(self.style)

    def without(self, symbols: Sequence[str]) -> GrammarFiller:
        narrower = replace(self, exclude_rules=(*self.exclude_rules, *symbols))
        return replace(narrower, style=replace(self.style, excluded=narrower.layout.unwanted))

    def __call__(self, slots: Sequence[Slot]) -> list[FilledSlot | str]:
        """For each slot a program, or why there is none."""
        programs = (
            write_program(self.layout, self.writer, slot.paths, self.style, f"{self.seed}/{slot.number}")
            for slot in slots
        )
        return [each if isinstance(each, str) else _filled(each, self.judge(each)) for each in programs]

    def judge(self, program: Program) -> list[ProgramCase] | Refusal:
        return self.toolchain.judge(program.text, self.language, program.inputs)

    def fill(self, slots: Sequence[Slot], workers: Workers) -> Iterator[FilledSlot | str]:
        slow = self.toolchain.check or self.toolchain.run or workers.jobs == 1
        size = 1 if slow else min(max(len(slots) // (2 * workers.jobs), 1), _MOST_SLOTS_A_TASK)
        for results in workers.map(self, (slots[at : at + size] for at in range(0, len(slots), size))):
            yield from results


def _filled(program: Program, cases: list[ProgramCase] | Refusal) -> FilledSlot:
    return FilledSlot(program, fingerprint(program.text, program.summary), cases)


@dataclass
class LlmFiller:
    """The key stays in this process. Where the LLM writes no good program, the grammar does.

    Where the endpoint fails, the slot stays empty: a set must not fill up while the LLM is away.
    """

    chat: Chat
    repairs: int
    concurrency: int
    _failures: Sequence[str] = ()

    def at_once(self) -> int:
        """How many slots can run side by side without a race for the last requests under the cap."""
        return max(int(min(self.concurrency, self.chat.requests_left / (FEWEST_CALLS + self.repairs))), 1)

    def fill(self, slots: Sequence[Slot], grammar: GrammarFiller) -> Iterator[FilledSlot | str]:
        with ThreadPoolExecutor(len(slots)) as threads:
            try:
                results = list(threads.map(lambda slot: self._ask(slot, grammar), slots))
            except BaseException:
                self.chat.cancel.set()
                raise
        for slot, result in zip(slots, results):
            yield self._or_grammar(slot, result, grammar)

    def _ask(self, slot: Slot, grammar: GrammarFiller) -> FilledSlot | str | NoAnswerError:
        cases: dict[str, list[ProgramCase] | Refusal] = {}

        def objection(program: Program) -> str | None:
            cases[program.text] = verdict = grammar.judge(program)
            return verdict.message if isinstance(verdict, Refusal) else None

        writer = LlmWriter(self.chat, grammar.layout, grammar.style, self.repairs, objection)
        try:
            result = writer.write(slot.paths[0], f"{grammar.seed}/{slot.number}")
        except NoAnswerError as error:
            return error
        return result if isinstance(result, str) else _filled(result, cases[result.text])

    def _or_grammar(
        self, slot: Slot, result: FilledSlot | str | NoAnswerError, grammar: GrammarFiller
    ) -> FilledSlot | str:
        capped = isinstance(result, RequestCapError)
        if isinstance(result, NoAnswerError) and (self._failures or not capped):
            self._failures = [*self._failures, self._failures[-1] if capped else str(result)]
            if len(self._failures) >= _MOST_FAILURES_IN_A_ROW:
                raise BranchlineError(f"{self._failures[-1]}; the same command goes on from here")
            return self._failures[-1]
        self._failures = ()
        if isinstance(result, FilledSlot):
            return result
        [filled] = grammar([slot])
        if isinstance(filled, str):
            return filled
        return filled._replace(program=replace(filled.program, fallback=str(result)))
