"""One language's part of an augmentation run: rounds of slots, filled and accepted in order."""

from __future__ import annotations

import threading
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from branchline.coverage.counts import Coverage
from branchline.coverage.layout import symbols_named
from branchline.coverage.survey import Corpus
from branchline.generation import dataset
from branchline.generation.dataset import ProgramRow
from branchline.generation.duplicates import DuplicateFilter, fingerprint
from branchline.generation.filling import FilledSlot, GrammarFiller, LlmFiller
from branchline.generation.llm_writer import opening_prompts
from branchline.generation.options import AugmentOptions
from branchline.generation.proportions import Proportions
from branchline.generation.refusals import Refusals
from branchline.generation.rounds import PATHS_A_PROGRAM, Rounds, Slot
from branchline.generation.toolchain import Refusal
from branchline.generation.writing import SHORT, Program, style_for
from branchline.languages.base import Style, Summary
from branchline.llm import CancelledError
from branchline.processes import Workers
from branchline.processes.commands import gist
from branchline.wording import plural

_MOST_DROPPED_IN_A_ROW = 200
_MOST_REFUSED_AT_FIRST = 50
_SEQUENCES_IN_TESTS = 0.01
"""A tool is far likelier to get a construct wrong than an order of statements, so constructs come first."""
_REFUSED = "your command refused its programs"


class LanguageRun:
    """It is the same whatever other languages run beside it."""

    def __init__(self, corpus: Corpus, language: str, options: AugmentOptions) -> None:
        self.options = options
        measured = corpus.coverage(language)
        summary = corpus.index.summaries.get(language, {})
        self.before = measured.copy()
        if options.target != measured.target:
            self.before = Coverage(measured.layout, summary, measured.against, options.target)
        self.coverage = self.before.copy()
        self.name = measured.language.name
        self.programs = 0
        self.resumed = 0
        """How many of `programs` were in the folder already."""
        self.curve = [(0, self.coverage.percent)]
        self.dropped: Counter[str] = Counter()
        self.writers: Counter[str] = Counter()
        self.fallbacks: Counter[str] = Counter()
        self.stopped: str | None = None
        """Why it can go no further."""
        self.duplicates = DuplicateFilter()
        self.refusals = Refusals(measured.language)
        self.llm: LlmFiller | None = None
        profile = corpus.against.summaries[language] if corpus.against else summary
        style = replace(
            style_for(measured, options.source_format),
            lines=options.lines or (SHORT if options.toolchain.run or options.endpoint else Style.lines),
            profile=dict(sorted(profile.items())),
            strict=bool(corpus.against),
            temperature=options.temperature,
            runnable=bool(options.toolchain.run),
        )
        seed, settings = f"{options.seed}/{self.name}", corpus.settings
        self.grammar = GrammarFiller(
            language,
            measured.language.dialect,
            settings.unfold,
            settings.exclude_rules,
            style,
            seed,
            options.toolchain,
        )
        sequence = measured.language.sequence_rule
        tests_a_tool = style.runnable or style.tests_parsers
        weights = {sequence: _SEQUENCES_IN_TESTS} if sequence and tests_a_tool else {}
        weights |= {
            symbol: weight
            for name, weight in options.weights.items()
            for symbol in symbols_named(measured.language, (name,))
        }
        self.rounds = Rounds(
            self.coverage,
            seed,
            options.strategy,
            weights,
            1 if options.endpoint else PATHS_A_PROGRAM,
            Proportions(measured.layout, profile)
            if corpus.against and options.strategy == "deficit"
            else None,
        )
        self._slots: deque[Slot] = deque()
        self._results: Iterator[FilledSlot | str] = iter(())

    @property
    def reached(self) -> bool:
        goal = self.options.goal
        return goal is not None and 100 * self.coverage.covered >= goal * self.coverage.nodes

    @property
    def _stalled(self) -> bool:
        """Whether a goal is set that no more planning can bring nearer."""
        return self.options.goal is not None and not self.rounds.aims_at_gaps

    def _next_slot(self) -> Slot | None:
        if not self._slots:
            if given_up := self.refusals.give_up():
                self.grammar = self.grammar.without(given_up)
            self._slots += self.rounds.plan(self.grammar.layout, self.grammar.writer)
        return self._slots[0] if self._slots else None

    def replay(self, row: ProgramRow, rejected: Mapping[str, Any]) -> None:
        """Plan as the earlier run did up to this row of it, and count the row. `rejected` is by id."""
        while (slot := self._next_slot()) and slot.number <= row["slot"]:
            self._slots.popleft()
            if slot.number == row["slot"]:
                break
            if refused := rejected.get(self._id(slot)):
                self._refuse(slot, self._read(refused["text"]), refused["message"])
            else:
                self.rounds.missed(slot, "an earlier run got no program for it")
        self.inherit(row)

    def inherit(self, row: ProgramRow) -> None:
        """Count a row that is in the folder already."""
        summary = self._read(row["text"])
        self.duplicates.add(fingerprint(row["text"], summary))
        self._count(summary, row["writer"])
        self.resumed += 1

    def _read(self, text: str) -> Summary:
        return self.coverage.language.read(text, self.options.source_format).summary

    def advance(
        self,
        workers: Workers,
        wanted: float,
        reject: Callable[[dict[str, Any]], None],
        cancel: threading.Event,
    ) -> ProgramRow | None:
        """The next row, or None with the reason in `stopped`. At most `wanted` are written ahead."""
        for dropped in range(1, _MOST_DROPPED_IN_A_ROW + 1):
            if cancel.is_set():
                raise CancelledError("augmentation was cancelled; the same command goes on from here")
            slot = self._next_slot()
            if slot is None or self._stalled:
                left = self.coverage.nodes - self.coverage.covered
                self.stopped = (
                    f"no program was accepted for the last {plural(left, 'node')}"
                    if left
                    else "no path is left"
                )
                return None
            result = next(self._results, None) or self._fill(workers, wanted)
            self._slots.popleft()
            if isinstance(result, str):
                self.dropped["that gave no valid program"] += 1
                self.rounds.missed(slot, result)
            elif isinstance(refusal := result.cases, Refusal):
                self.dropped["refused by your command"] += 1
                self._refuse(slot, result.program.summary, refusal.message)
                reject({**self._row(slot, result.program, 0), **refusal._asdict()})
                if not self.programs and dropped >= _MOST_REFUSED_AT_FIRST:
                    self.stopped = f"your command accepts no program ({gist(refusal.message)})"
                    return None
            elif self.duplicates.holds(result.fingerprint):
                self.dropped["as duplicates"] += 1
                self.rounds.missed(slot, "its programs repeat earlier ones")
            else:
                return self._accept(slot, result)
        most = self.dropped.most_common(1)[0][0]
        self.stopped = f"{_MOST_DROPPED_IN_A_ROW} programs in a row were dropped, mostly {most}"
        return None

    def _fill(self, workers: Workers, wanted: float) -> FilledSlot | str:
        slots = list(self._slots)[: int(min(wanted, self.llm.at_once() if self.llm else len(self._slots)))]
        self._results = self.llm.fill(slots, self.grammar) if self.llm else self.grammar.fill(slots, workers)
        return next(self._results)

    def _refuse(self, slot: Slot, summary: Summary, message: str) -> None:
        self.refusals.refuse(summary, message)
        self.rounds.missed(slot, f"{_REFUSED}: {message}")

    def _accept(self, slot: Slot, filled: FilledSlot) -> ProgramRow:
        program = filled.program
        self.duplicates.add(filled.fingerprint)
        if program.fallback:
            self.fallbacks[program.fallback] += 1
        row = self._row(slot, program, self._count(program.summary, program.writer))
        if filled.cases and not isinstance(filled.cases, Refusal):
            row["cases"] = filled.cases
        return row

    def _count(self, summary: Summary, writer: str) -> int:
        covered = self.coverage.covered
        self.coverage.add(summary.items())
        if self.options.toolchain.check or self.options.toolchain.run:
            self.refusals.accept(summary)
        self.programs += 1
        self.writers[writer] += 1
        if self.coverage.percent != self.curve[-1][1]:
            self.curve.append((self.programs, self.coverage.percent))
        return self.coverage.covered - covered

    def _id(self, slot: Slot) -> str:
        return f"{self.name}-{self.options.seed}-{slot.number:06}"

    def _row(self, slot: Slot, program: Program, new_nodes: int) -> ProgramRow:
        label, endpoint = self.coverage.language.grammar.label, self.options.endpoint
        return ProgramRow(
            id=self._id(slot),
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

    def dry_run(self) -> Iterator[tuple[str, str]]:
        """The prompts that an LLM would get, if each of its programs covered its path and no more."""
        grammar = self.grammar
        while not self.reached and (slot := self._next_slot()) and not self._stalled:
            path = self._slots.popleft().paths[0]
            self.coverage.visit((path.context, path.rule), path.nodes)
            yield opening_prompts(grammar.layout, grammar.style, path, f"{grammar.seed}/{slot.number}")
