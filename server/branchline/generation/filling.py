"""Filling slots with checked programs: by the grammar in worker processes, or by an LLM in threads."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import NamedTuple

from branchline import languages
from branchline.coverage.layout import Layout, layout_for
from branchline.generation.checking import Compiler
from branchline.generation.duplicates import Marks, marks_of
from branchline.generation.llm_writer import FEWEST_CALLS, LlmWriter
from branchline.generation.rounds import Slot
from branchline.generation.writing import Program, write_program
from branchline.languages.base import Style
from branchline.llm import Chat
from branchline.processes import Workers
from branchline.settings import Settings

_MOST_SLOTS_A_TASK = 16


class Outcome(NamedTuple):
    program: Program | None
    marks: Marks | None = None
    objection: str | None = None
    """The user's compiler's."""


@dataclass(frozen=True)
class GrammarFiller:
    """All that a worker needs, on this machine or another."""

    language: str
    settings: Settings
    style: Style
    seed: str
    compiler: Compiler | None

    @property
    def layout(self) -> Layout:
        settings = self.settings
        return layout_for(
            languages.load(self.language), settings.unfold, settings.depth, settings.exclude_rules
        )

    def __call__(self, slots: Sequence[Slot]) -> list[Outcome]:
        layout = self.layout
        writer = layout.language.writer(self.style)
        outcomes = []
        for slot in slots:
            program = write_program(layout, writer, slot.paths, self.style, f"{self.seed}/{slot.number}")
            outcomes.append(_outcome(program, self.objection(program.text)) if program else Outcome(None))
        return outcomes

    def objection(self, text: str) -> str | None:
        return self.compiler.objection(text, self.language) if self.compiler else None

    def fill(self, slots: Sequence[Slot], workers: Workers) -> Iterator[Outcome]:
        size = min(max(len(slots) // (2 * workers.jobs), 1), _MOST_SLOTS_A_TASK)
        for outcomes in workers.map(self, (slots[at : at + size] for at in range(0, len(slots), size))):
            yield from outcomes


def _outcome(program: Program, objection: str | None = None) -> Outcome:
    return Outcome(program, marks_of(program.text, program.summary), objection)


@dataclass(frozen=True)
class LlmFiller:
    """The key stays in this process. Where the LLM fails, the grammar fills in and the program says why."""

    grammar: GrammarFiller
    chat: Chat
    repairs: int
    concurrency: int

    def at_once(self) -> int:
        """How many slots can run side by side without a race for the last requests under the cap."""
        return max(int(min(self.concurrency, self.chat.requests_left / (FEWEST_CALLS + self.repairs))), 1)

    def fill(self, slots: Sequence[Slot]) -> list[Outcome]:
        with ThreadPoolExecutor(len(slots)) as threads:
            results = list(threads.map(self._ask, slots))
        return [self._or_grammar(slot, result) for slot, result in zip(slots, results)]

    def _ask(self, slot: Slot) -> Program | str:
        grammar = self.grammar
        writer = LlmWriter(self.chat, grammar.layout, grammar.style, self.repairs, grammar.objection)
        return writer.write(slot.paths[0], f"{grammar.seed}/{slot.number}")

    def _or_grammar(self, slot: Slot, result: Program | str) -> Outcome:
        if isinstance(result, Program):
            return _outcome(result)
        [outcome] = self.grammar([slot])
        return outcome._replace(program=outcome.program and replace(outcome.program, fallback=result))
