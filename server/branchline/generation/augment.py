"""The coverage paper's loop: measure, plan paths, write, check, count again."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path as FilePath
from typing import Any

from branchline import __version__, sources
from branchline.coverage.records import require_pyarrow
from branchline.coverage.survey import Corpus
from branchline.generation import dataset, report
from branchline.generation.dataset import DataSetFolder
from branchline.generation.duplicates import digest_of, fingerprints_in
from branchline.generation.filling import LlmFiller
from branchline.generation.language_run import LanguageRun
from branchline.generation.options import AugmentOptions
from branchline.llm import Chat, Endpoint
from branchline.processes import Workers

_CHARACTERS_A_LINE = 200
_LINES_OF_A_LONG_PROGRAM = 200


def dry_run(corpus: Corpus, options: AugmentOptions) -> Iterator[tuple[str, str]]:
    """The opening prompts of each program of a run, without asking anything."""
    options = replace(options, endpoint=options.endpoint or Endpoint("", ""))
    pending = [LanguageRun(corpus, language, options).dry_run() for language in corpus.languages]

    def in_turn() -> Iterator[tuple[str, str]]:
        for prompts in pending:
            if found := next(prompts, None):
                yield found
                pending.append(prompts)

    return islice(in_turn(), options.count)


def augment(
    corpus: Corpus,
    folder: FilePath,
    options: AugmentOptions,
    workers: Workers,
    on_progress: Callable[[Sequence[LanguageRun]], None] = lambda runs: None,
    cancel: threading.Event | None = None,
) -> list[LanguageRun]:
    """Write a data set to `folder`, or go on with the one that the same run left there."""
    cancel = cancel or threading.Event()
    if options.parquet:
        require_pyarrow()
    runs = [LanguageRun(corpus, language, options) for language in corpus.languages]
    if options.endpoint:
        chat = Chat(
            options.endpoint,
            timeout=options.timeout,
            answers=folder / dataset.ANSWERS,
            max_requests=options.max_requests,
            cancel=cancel,
        )
        llm = LlmFiller(chat, options.repairs, options.concurrency)
        for run in runs:
            run.llm = llm
    with DataSetFolder(folder, _identity(corpus, runs, options)) as output:
        _remember_input(corpus, runs, options, workers)
        rejected = {row["id"]: row for row in output.rows(dataset.REJECTED)}
        for _ in _resume(output, runs, rejected):
            on_progress(runs)

        def reject(row: dict[str, Any]) -> None:
            if row["id"] not in rejected:
                output.append(row, dataset.REJECTED)

        while (wanted := (options.count or math.inf) - sum(run.programs for run in runs)) > 0:
            active = [run for run in runs if not (run.reached or run.stopped)]
            if not active:
                break
            run = min(active, key=lambda run: run.programs)
            if row := run.advance(workers, max(wanted / len(active), 1), reject, cancel):
                output.append(row)
                on_progress(runs)
        _finish(output, runs, options)
    return runs


def _identity(corpus: Corpus, runs: Sequence[LanguageRun], options: AugmentOptions) -> dict[str, Any]:
    """All that decides the rows, with digests for whatever could name the user's files."""
    indexes = {"input": corpus.index, "against": corpus.against}
    return {
        **{
            key: index
            and {run.name: digest_of(index.summaries.get(run.grammar.language, {})) for run in runs}
            for key, index in indexes.items()
        },
        "n": corpus.settings.unfold,
        "depth": corpus.settings.depth,
        "exclude_rules": sorted(corpus.settings.exclude_rules),
        **{key: getattr(options, key) for key in ("seed", "lines", "target", "strategy", "weights")},
        "temperature": options.temperature or None,
        "dialect": asdict(options.source_format),
        "language_dialect": {run.name: run.grammar.dialect for run in runs},
        **options.toolchain.identity(),
        "llm": options.endpoint and {"model": options.endpoint.model, "repairs": options.repairs},
    }


def _remember_input(
    corpus: Corpus, runs: Sequence[LanguageRun], options: AugmentOptions, workers: Workers
) -> None:
    """No row may repeat the input. Only texts of a program's size can be repeated, so only they are read."""
    longest = (options.lines[1] if options.lines else _LINES_OF_A_LONG_PROGRAM) * _CHARACTERS_A_LINE
    entries = corpus.index.entries
    for run in runs:
        jobs = (
            (source.carried() if workers.scheduler else source, entries[source.name], longest)
            for source in corpus.survey.sources()
            if source.language == run.grammar.language and source.name in entries and source.may_hold(longest)
        )
        for found in workers.map(fingerprints_in, jobs):
            for each in found:
                run.duplicates.add(each)


def _resume(output: DataSetFolder, runs: Sequence[LanguageRun], rejected: dict[str, Any]) -> Iterator[None]:
    """Count the folder's rows, one a step. Those of an earlier release were planned in another way."""
    by_name = {run.name: run for run in runs}
    for run in runs:
        run.rounds.next_number = output.first_slot
    for row in output.rows():
        if row["slot"] < output.first_slot:
            by_name[row["language"]].inherit(row)
        else:
            by_name[row["language"]].replay(row, rejected)
        yield


def _finish(output: DataSetFolder, runs: Sequence[LanguageRun], options: AugmentOptions) -> None:
    results = {
        run.name: {
            "programs": run.programs,
            "writers": dict(sorted(run.writers.items())),
            "nodes": run.coverage.nodes,
            "covered_before": run.before.covered,
            "covered_after": run.coverage.covered,
            "stopped": run.stopped,
            "curve": run.curve,
        }
        for run in runs
    }
    output.write_manifest({"version": __version__, "languages": results})
    sources.write_atomically(output.folder / dataset.REPORT, report.render(runs).encode())
    if options.files or (output.folder / dataset.FILES).exists():
        output.write_files()
    if options.parquet or (output.folder / dataset.PARQUET).exists():
        output.write_parquet()
