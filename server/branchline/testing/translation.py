"""Translating a set with an LLM, and keeping the translations that print what the originals print."""

from __future__ import annotations

import json
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from branchline import cache
from branchline.errors import BranchlineError
from branchline.generation.folders import RunFolder
from branchline.generation.toolchain import ProgramCase
from branchline.llm import Chat, Message, NoAnswerError, RequestCapError
from branchline.processes import Workers
from branchline.testing.blame import Spectrum
from branchline.testing.constructs import constructs_of
from branchline.testing.sets import SetProgram
from branchline.testing.verdicts import Failure, Tool, ToolVerdict

PAIRS, FAILED = "pairs.jsonl", "failed.jsonl"
_MOST_FAILURES_IN_A_ROW = 3
_MOST_TOKENS = 4096
_SHOWN_CHARACTERS = 2000


class Translation(NamedTuple):
    code: str
    fault: str | None
    """None if it agrees with the original on every case."""


@dataclass(frozen=True)
class Translator:
    chat: Chat
    tool: Tool
    to: str
    repairs: int
    workers: Workers
    """Where translations are run: here, or on a cluster. The LLM is asked from here."""

    @cached_property
    def _judge(self) -> Callable[[tuple[str, Sequence[ProgramCase]]], ToolVerdict]:
        return partial(_judged, self.tool, self.file_name)

    @property
    def file_name(self) -> str:
        """`Main`, because Java and others tie a file's name to its class."""
        from pygments.lexers import find_lexer_class_by_name
        from pygments.util import ClassNotFound

        try:
            patterns = find_lexer_class_by_name(self.to.lower().replace("/", "")).filenames
        except ClassNotFound:
            patterns = []
        usual = next((each[1:] for each in patterns if each.startswith("*.")), f".{self.to.lower()}")
        return "Main" + "".join(each for each in self.tool.suffix or usual if each not in "/\\")

    def translate(self, program: SetProgram) -> Translation:
        """The LLM sees the first case, and then only those that it gets wrong."""
        messages: list[Message] = []
        prompt = self._request(program)
        for attempt in range(self.repairs + 1):
            messages.append({"role": "user", "content": prompt})
            answer = self.chat.ask(messages, seed=attempt, temperature=0.2, max_tokens=_MOST_TOKENS)
            messages.append({"role": "assistant", "content": answer.text or "(nothing)"})
            if answer.truncated or not answer.code:
                fault = feedback = "the answer was cut off" if answer.truncated else "the answer was empty"
            elif failure := next(self.workers.map(self._judge, [(answer.code, program.cases)])).failure:
                fault, feedback = failure.message, _feedback(failure, program.cases)
            else:
                return Translation(answer.code, None)
            prompt = (
                f"That translation is not accepted: {feedback}\n\n"
                "Mend it for any input. Answer with the whole program in one fenced code block."
            )
        return Translation(answer.code, fault)

    def _request(self, program: SetProgram) -> str:
        title = program.language.layout.language.title
        return (
            f"Translate this {title} program to {self.to}. For any standard input, it must print "
            f"exactly the same, with the same spaces and number formats. It is one file, {self.file_name}, "
            "and uses only the standard library. Answer with one fenced code block and nothing else.\n\n"
            f"{_fenced(program.text)}\n\n{_shown(program.cases[0])}"
        )


def _judged(tool: Tool, file_name: str, job: tuple[str, Sequence[ProgramCase]]) -> ToolVerdict:
    return tool.judge(job[0], file_name, job[1])


def _feedback(failure: Failure, cases: Sequence[ProgramCase]) -> str:
    case = next(each for each in cases if each["stdin"] == failure.stdin)
    return f"{failure.message}\n\n{_shown(case)}"


def _shown(case: ProgramCase) -> str:
    stdin, stdout = (_fenced(text[:_SHOWN_CHARACTERS]) for text in (case["stdin"], case["stdout"]))
    return f"Given this input:\n\n{stdin}\n\nthe original prints:\n\n{stdout}"


def _fenced(text: str) -> str:
    fence = "```"
    while fence in text:
        fence += "`"
    return "\n".join([fence, text.removesuffix("\n"), fence])


class PairsFolder(RunFolder):
    rows_file = PAIRS
    other_files = (FAILED,)


class TranslationTotals(NamedTuple):
    kept: int
    failed: int
    untried: int
    """Programs for which the endpoint gave no answer. The same command tries them again."""
    constructs: Sequence[tuple[str, int, int]]
    """Those that the LLM fails on: the name, how many programs with it failed, and how many there are."""
    last_fault: str | None


def translate_set(
    programs: Sequence[SetProgram],
    translator: Translator,
    folder: Path,
    concurrency: int,
    on_progress: Callable[[int], None] = lambda done: None,
) -> TranslationTotals:
    """Write `pairs.jsonl` in `folder`, or go on with it. A program is known by its text and its cases."""
    run = {"command": "translate", "to": translator.to, "model": translator.chat.endpoint.model}
    # A failure is final only for the same command and limits. Otherwise the kept answers are run again.
    tried_with = cache.digest(repr((translator.tool, translator.repairs)))
    with PairsFolder(folder, run) as output:
        kept = {_identity(row["text"], row["cases"]) for row in output.rows()}
        faults = {
            _identity(row["text"], row["cases"]): row["message"]
            for row in output.rows(FAILED)
            if row["tried_with"] == tried_with
        }
        by_identity = {_identity(each.text, each.cases): each for each in programs}
        pending = [each for key, each in by_identity.items() if key not in kept and key not in faults]
        last_fault = next(reversed(faults.values()), None)
        for done, (program, result) in enumerate(_translations(pending, translator, concurrency), 1):
            key = _identity(program.text, program.cases)
            if isinstance(result, str):
                last_fault = result
            elif result.fault:
                faults[key] = last_fault = result.fault
                row = _row(program, translator.to, result.code)
                output.append(row | {"message": result.fault, "tried_with": tried_with}, FAILED)
            else:
                kept.add(key)
                output.append(_row(program, translator.to, result.code))
            on_progress(len(by_identity) - len(pending) + done)
        good = [each for key, each in by_identity.items() if key in kept]
        bad = [each for key, each in by_identity.items() if key in faults and key not in kept]
        untried = len(by_identity) - len(good) - len(bad)
        totals = TranslationTotals(len(good), len(bad), untried, _culprits(good, bad), last_fault)
        output.write_manifest({"kept": totals.kept, "failed": totals.failed, "constructs": totals.constructs})
    return totals


def _translations(
    programs: Sequence[SetProgram], translator: Translator, concurrency: int
) -> Iterator[tuple[SetProgram, Translation | str]]:
    """In order: each program's translation, or why the endpoint gave none."""
    running: deque[tuple[SetProgram, Future[Translation]]] = deque()
    waiting, failures = deque(programs), 0
    with ThreadPoolExecutor(concurrency) as threads:
        try:
            while waiting or running:
                while waiting and len(running) < 2 * concurrency:
                    running.append((waiting[0], threads.submit(translator.translate, waiting.popleft())))
                program, future = running.popleft()
                try:
                    result: Translation | str = future.result()
                    failures = 0
                except RequestCapError as error:
                    result = str(error)
                    waiting.clear()
                except NoAnswerError as error:
                    result, failures = str(error), failures + 1
                    if failures >= _MOST_FAILURES_IN_A_ROW:
                        raise BranchlineError(f"{error}; the same command goes on from here") from None
                yield program, result
        except BaseException:
            translator.chat.cancel.set()
            threads.shutdown(cancel_futures=True)
            raise


def _identity(text: str, cases: Sequence[ProgramCase]) -> str:
    return cache.digest(json.dumps([text, cases], sort_keys=True))


def _row(program: SetProgram, to: str, translation: str) -> dict[str, Any]:
    return {
        "id": program.id,
        "language": program.language.layout.language.name,
        "text": program.text,
        "to": to,
        "translation": translation,
        "cases": program.cases,
    }


def _culprits(good: Sequence[SetProgram], bad: Sequence[SetProgram]) -> list[tuple[str, int, int]]:
    found = []
    for language in dict.fromkeys(each.language for each in bad):
        passing, failing = (
            [constructs_of(p) for p in part if p.language == language] for part in (good, bad)
        )
        spectrum = Spectrum(passing, failing)
        found += [(construct.name, *spectrum.tally(construct)) for construct in spectrum.culprits(failing)]
    return found
