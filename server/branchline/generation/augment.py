"""The coverage paper's loop: measure, plan paths, write, check, count again."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path as FilePath
from typing import Any

from branchline import __version__, cache, sources
from branchline.coverage.datasets import require_pyarrow
from branchline.coverage.survey import Corpus
from branchline.generation import dataset, report
from branchline.generation.dataset import Output
from branchline.generation.duplicates import digest_of, marks_in
from branchline.generation.filling import LlmFiller
from branchline.generation.track import Options, Track
from branchline.llm import Chat, Endpoint
from branchline.processes import Workers

_CHARACTERS_A_LINE = 200


def rehearse(corpus: Corpus, options: Options) -> Iterator[tuple[str, str]]:
    """The opening prompts of each program of a run, without asking anything."""
    options = replace(options, endpoint=options.endpoint or Endpoint("", ""))
    pending = [Track(corpus, language, options).rehearse() for language in corpus.languages]

    def in_turn() -> Iterator[tuple[str, str]]:
        for prompts in pending:
            if found := next(prompts, None):
                yield found
                pending.append(prompts)

    return islice(in_turn(), options.count)


def augment(
    corpus: Corpus,
    folder: FilePath,
    options: Options,
    workers: Workers,
    on_progress: Callable[[Sequence[Track]], None] = lambda tracks: None,
) -> list[Track]:
    """Write a data set to `folder`, or go on with the one that the same run left there."""
    if options.parquet:
        require_pyarrow()
    tracks = [Track(corpus, language, options) for language in corpus.languages]
    if options.endpoint:
        answers = folder / dataset.ANSWERS
        chat = Chat(
            options.endpoint, timeout=options.timeout, answers=answers, max_requests=options.max_requests
        )
        for track in tracks:
            track.llm = LlmFiller(track.grammar, chat, options.repairs, options.concurrency)
    with Output(folder, _identity(corpus, options)) as output:
        _see_input(corpus, tracks, options, workers)
        by_name = {track.name: track for track in tracks}
        for row in output.rows():
            by_name[row["language"]].replay(row)
            on_progress(tracks)
        kept = output.rejected()

        def reject(row: dict[str, Any]) -> None:
            if row["id"] not in kept:
                output.append(row, dataset.REJECTED)

        while (wanted := (options.count or math.inf) - sum(track.programs for track in tracks)) > 0:
            active = [track for track in tracks if not (track.reached or track.stopped)]
            if not active:
                break
            track = min(active, key=lambda track: track.programs)
            if row := track.advance(workers, max(wanted / len(active), 1), reject):
                output.append(row)
                on_progress(tracks)
        _finish(output, tracks, options)
    return tracks


def _identity(corpus: Corpus, options: Options) -> dict[str, Any]:
    """All that decides the rows, with digests for whatever could name the user's files."""
    indexes = {"input": corpus.index, "against": corpus.against}
    return {
        **{
            key: index
            and {
                corpus.coverage(name).language.name: digest_of(index.summaries[name])
                for name in corpus.languages
            }
            for key, index in indexes.items()
        },
        "n": corpus.settings.unfold,
        "depth": corpus.settings.depth,
        "exclude_rules": sorted(corpus.settings.exclude_rules),
        **{key: getattr(options, key) for key in ("seed", "lines", "target", "strategy", "weights")},
        "dialect": asdict(options.source_format),
        "check_with": options.compiler
        and cache.digest(repr((options.compiler.command, options.compiler.accepted_codes))),
        "llm": options.endpoint and {"model": options.endpoint.model, "repairs": options.repairs},
    }


def _see_input(corpus: Corpus, tracks: Sequence[Track], options: Options, workers: Workers) -> None:
    """No row may repeat the input. Only texts of a program's size can be repeated, so only they are read."""
    longest, entries = options.lines[1] * _CHARACTERS_A_LINE, corpus.index.entries
    for track in tracks:
        small = (
            s for s in corpus.survey.sources() if s.language == track.grammar.language and s.may_hold(longest)
        )
        jobs = (
            (s.carried() if workers.scheduler else s, entries[s.name], longest)
            for s in small
            if s.name in entries
        )
        for found in workers.map(marks_in, jobs):
            for marks in found:
                track.seen.add(marks)


def _finish(output: Output, tracks: Sequence[Track], options: Options) -> None:
    results = {
        track.name: {
            "programs": track.programs,
            "writers": dict(sorted(track.writers.items())),
            "nodes": track.coverage.nodes,
            "covered_before": track.before.covered,
            "covered_after": track.coverage.covered,
            "stopped": track.stopped,
            "curve": track.curve,
        }
        for track in tracks
    }
    output.write_manifest({"version": __version__, "languages": results})
    sources.write_atomically(output.folder / dataset.REPORT, report.render(tracks).encode())
    if options.files or (output.folder / dataset.FILES).exists():
        output.write_files()
    if options.parquet or (output.folder / dataset.PARQUET).exists():
        output.write_parquet()
