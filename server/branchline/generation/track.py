"""One language's part of an augmentation run: rounds of slots, filled and accepted in order."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from branchline.coverage.counts import Coverage
from branchline.coverage.layout import symbols_named
from branchline.coverage.planning import Strategy
from branchline.coverage.survey import Corpus
from branchline.generation import dataset
from branchline.generation.checking import Compiler
from branchline.generation.dataset import Row
from branchline.generation.duplicates import Seen, marks_of
from branchline.generation.filling import GrammarFiller, LlmFiller, Outcome
from branchline.generation.llm_writer import REPAIRS, opening_prompts
from branchline.generation.rounds import PATHS_A_PROGRAM, Rounds, Slot
from branchline.generation.writing import Program, style_for
from branchline.languages.base import Style, Summary
from branchline.llm import Endpoint
from branchline.processes import Workers
from branchline.settings import Settings, SourceFormat
from branchline.wording import plural

_BARREN_SLOTS = 200
"""So many in a row with no program end a run."""


@dataclass(frozen=True)
class Options:
    count: int | None = None
    until: float | None = None
    """The run ends at whichever of the two comes first; with neither, at 100%."""
    seed: int = 0
    lines: tuple[int, int] = Style.lines
    target: int = 1
    strategy: Strategy = "deficit"
    weights: Mapping[str, float] = field(default_factory=dict)
    source_format: SourceFormat = field(default_factory=SourceFormat)
    compiler: Compiler | None = None
    endpoint: Endpoint | None = None
    repairs: int = REPAIRS
    concurrency: int = 4
    timeout: float = 120
    max_requests: float = math.inf
    parquet: bool = False
    files: bool = False

    @property
    def goal(self) -> float | None:
        return 100 if self.until is None and self.count is None else self.until


class Track:
    """One language's part of a run. It is the same whatever other languages run beside it."""

    def __init__(self, corpus: Corpus, language: str, options: Options) -> None:
        self.options = options
        measured = corpus.coverage(language)
        self.before = measured.copy()
        if options.target != measured.target:
            summary = corpus.index.summaries[language]
            self.before = Coverage(measured.layout, summary, measured.against, options.target)
        self.coverage = self.before.copy()
        self.name = measured.language.name
        self.programs = 0
        self.curve = [(0, self.coverage.percent)]
        self.dropped: Counter[str] = Counter()
        self.writers: Counter[str] = Counter()
        self.stopped: str | None = None
        """Why it can go no further."""
        self.seen = Seen()
        self.llm: LlmFiller | None = None
        seed = f"{options.seed}/{self.name}"
        # Only these go to the workers: the rest may hold a key.
        shape = Settings(
            corpus.settings.unfold, corpus.settings.depth, exclude_rules=corpus.settings.exclude_rules
        )
        style = style_for(self.before, options.source_format, options.lines)
        self.grammar = GrammarFiller(language, shape, style, seed, options.compiler)
        weights = {
            symbol: weight
            for name, weight in options.weights.items()
            for symbol in symbols_named(measured.language, (name,))
        }
        self._rounds = Rounds(
            self.coverage, seed, options.strategy, weights, 1 if options.endpoint else PATHS_A_PROGRAM
        )
        self._slots: list[Slot] = []
        self._outcomes: Iterator[Outcome] = iter(())

    @property
    def reached(self) -> bool:
        goal = self.options.goal
        return goal is not None and 100 * self.coverage.covered >= goal * self.coverage.nodes

    @property
    def _stalled(self) -> bool:
        """Whether a goal is set that no more planning can bring nearer."""
        return self.options.goal is not None and not self._rounds.aims_at_gaps

    def _next_slot(self) -> Slot | None:
        self._slots = self._slots or self._rounds.plan()
        return self._slots[0] if self._slots else None

    def replay(self, row: Row) -> None:
        """Count a row of an earlier run as if it had just been written."""
        while (slot := self._next_slot()) and slot.number <= row["slot"]:
            self._slots.pop(0)
            if slot.number == row["slot"]:
                break
            self._rounds.missed(slot)
        summary = self.coverage.language.read(row["text"], self.options.source_format).summary
        self.seen.add(marks_of(row["text"], summary))
        self._count(summary, row["writer"])

    def advance(
        self, workers: Workers, wanted: float, reject: Callable[[dict[str, Any]], None]
    ) -> Row | None:
        """The next row, or None with the reason in `stopped`. At most `wanted` are written ahead."""
        for _ in range(_BARREN_SLOTS):
            slot = self._next_slot()
            if slot is None or self._stalled:
                left = self.coverage.nodes - self.coverage.covered
                self.stopped = (
                    f"no program was accepted for the last {plural(left, 'node')}"
                    if left
                    else "no path is left"
                )
                return None
            outcome = next(self._outcomes, None)
            if outcome is None:
                slots = self._slots[: int(min(wanted, self.llm.at_once() if self.llm else len(self._slots)))]
                self._outcomes = iter(self.llm.fill(slots) if self.llm else self.grammar.fill(slots, workers))
                outcome = next(self._outcomes)
            self._slots.pop(0)
            program, marks, objection = outcome
            if program is None or marks is None:
                self.dropped["not written"] += 1
            elif objection:
                self.dropped["rejected by the compiler"] += 1
                reject({**self._row(slot, program, 0), "message": objection})
            elif self.seen.holds(marks):
                self.dropped["duplicates"] += 1
            else:
                self.seen.add(marks)
                return self._row(slot, program, self._count(program.summary, program.writer))
            self._rounds.missed(slot)
        self.stopped = (
            f"{_BARREN_SLOTS} programs in a row were dropped, most as {self.dropped.most_common(1)[0][0]}"
        )
        return None

    def _count(self, summary: Summary, writer: str) -> int:
        covered = self.coverage.covered
        self.coverage.add(summary.items())
        self.programs += 1
        self.writers[writer] += 1
        if self.coverage.percent != self.curve[-1][1]:
            self.curve.append((self.programs, self.coverage.percent))
        return self.coverage.covered - covered

    def _row(self, slot: Slot, program: Program, new_nodes: int) -> Row:
        label, endpoint = self.coverage.language.grammar.label, self.options.endpoint
        return Row(
            id=f"{self.name}-{self.options.seed}-{slot.number:06}",
            format=dataset.FORMAT,
            language=self.name,
            text=program.text,
            snippet=program.snippet,
            paths=[
                {
                    "rule": path.rule,
                    "context": " > ".join(path.context),
                    "symbols": " ".join(map(label, path.symbols)),
                }
                for path in program.paths
            ],
            writer=program.writer,
            model=endpoint.model if endpoint and program.writer == "llm" else "",
            fallback=program.fallback,
            seed=self.options.seed,
            slot=slot.number,
            attempt=program.attempt,
            new_nodes=new_nodes,
        )

    def rehearse(self) -> Iterator[tuple[str, str]]:
        """The prompts that an LLM would get, if each of its programs covered its path and no more."""
        grammar = self.grammar
        while not self.reached and (slot := self._next_slot()) and not self._stalled:
            path = self._slots.pop(0).paths[0]
            self.coverage.visit((path.context, path.rule), path.nodes)
            yield opening_prompts(grammar.layout, grammar.style, path, f"{grammar.seed}/{slot.number}")
