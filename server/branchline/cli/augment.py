"""`branchline augment`"""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from branchline.cli import options
from branchline.cli.output import progress
from branchline.cli.reading import Input, require_rules, takes_input
from branchline.errors import BranchlineError
from branchline.wording import plural

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from branchline.coverage.survey import Corpus
    from branchline.generation.language_run import LanguageRun
    from branchline.generation.options import AugmentOptions
    from branchline.generation.shortfall import Shortfall
    from branchline.settings import SourceFormat

_MOST_LISTED = 10


@takes_input
def command(
    source: Input,
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write to. A stopped run resumes there.")],
    count: Annotated[int | None, Option(min=1, metavar="C", help="Stop at this many programs.")] = None,
    until: Annotated[
        float | None, Option(min=0, max=100, metavar="PERCENT", help="Stop at this coverage; else 100.")
    ] = None,
    seed: options.Seed = 0,
    lines: Annotated[
        str | None, Option(metavar="MIN:MAX", help="The length of a program; else as in your code.")
    ] = None,
    temperature: Annotated[
        float, Option(min=0, max=1, metavar="T", help="From your code's habits, 0, to all choices alike, 1.")
    ] = 0,
    target: Annotated[int, Option(min=1, metavar="T", help="The visits that make a node covered.")] = 1,
    strategy: options.Strategy = "deficit",
    weight: Annotated[
        list[str] | None, Option(metavar="RULE=W", help="Aim W times as much at a rule. Repeatable.")
    ] = None,
    signs: Annotated[
        str | None, Option(metavar="OR,NOT|corpus", help="PL/I's OR and NOT characters; else |,^")
    ] = None,
    parquet: Annotated[bool, Option("--parquet", help="Also write programs.parquet.")] = False,
    files: Annotated[bool, Option("--files", help="Also write each program to a file.")] = False,
    check_with: Annotated[
        str | None, Option(metavar="'COMMAND {}'", help="Keep only the programs that this accepts.")
    ] = None,
    run_with: Annotated[
        str | None,
        Option(metavar="'COMMAND {}'", help="Write programs that read input, and store what this prints."),
    ] = None,
    check_timeout: Annotated[float, Option(min=0.01, metavar="SECONDS", help="For each check or run.")] = 30,
    check_codes: Annotated[str, Option(metavar="0,4", help="The exit statuses that accept.")] = "0",
    llm_url: options.LlmUrl = None,
    llm_model: options.LlmModel = None,
    llm_concurrency: Annotated[int, Option(min=1, metavar="N", help="Programs asked for at once.")] = 4,
    llm_timeout: Annotated[float, Option(min=0.01, metavar="SECONDS", help="For each request.")] = 120,
    repairs: Annotated[int, Option(min=0, metavar="N", help="How often a program goes back to the LLM.")] = 2,
    max_requests: Annotated[
        int | None, Option(min=0, metavar="N", help="After these, the grammar writes the rest.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the LLM's prompts, and send nothing.")] = False,
    scheduler: options.Scheduler = None,
) -> None:
    """Write valid programs along the under-covered paths."""
    from dataclasses import replace

    from branchline.generation.augment import augment
    from branchline.generation.dataset import MANIFEST, DataSetFolder
    from branchline.generation.options import AugmentOptions
    from branchline.generation.toolchain import Toolchain
    from branchline.llm import Endpoint
    from branchline.processes import Workers
    from branchline.processes.commands import Command
    from branchline.settings import Settings
    from branchline.sources import real, refuse_to_overwrite

    out = real(out)
    if any(real(path).is_relative_to(out) for path in (*source.paths, *(source.against or ()))):
        raise BranchlineError("--out is never read as input; choose a folder that does not hold the input")
    if out.is_file():
        raise BranchlineError(f"--out takes a folder, and {out} is a file")
    llm = Settings(llm_url=llm_url, llm_model=llm_model, llm_key=os.environ.get(options.LLM_KEY_VARIABLE))
    toolchain = Toolchain(
        Command.given(check_with, "--check-with", check_timeout, False) if check_with else None,
        _codes(check_codes),
        Command.given(run_with, "--run-with", check_timeout) if run_with else None,
    )
    chosen = AugmentOptions(
        count=count,
        until=until,
        seed=seed,
        lines=None if lines is None else _lines(lines),
        temperature=temperature,
        target=target,
        strategy=strategy,
        weights=dict(map(_weight, weight or ())),
        toolchain=toolchain,
        endpoint=Endpoint.named_in(llm),
        repairs=repairs,
        concurrency=llm_concurrency,
        timeout=llm_timeout,
        max_requests=AugmentOptions.max_requests if max_requests is None else max_requests,
        parquet=parquet,
        files=files,
    )
    with Workers(source.jobs, scheduler=scheduler) as workers:
        corpus = source.read(workers, avoid=[out], optional=True)
        for name in (MANIFEST, DataSetFolder.rows_file, *DataSetFolder.other_files):
            refuse_to_overwrite(out / name, corpus.files())
        require_rules(corpus, list(chosen.weights))
        chosen = replace(chosen, source_format=_source_format(signs, corpus))
        if dry_run:
            _show_prompts(corpus, chosen)
            return
        with progress("Writing", count) as show:

            def on_progress(runs: Sequence[LanguageRun]) -> None:
                levels = ", ".join(f"{r.coverage.language.full_title} {r.coverage.percent}%" for r in runs)
                show(completed=sum(run.programs for run in runs), description=levels)

            runs = augment(corpus, out, chosen, workers, on_progress)
    _summarize(runs, chosen, out)


def _lines(text: str) -> tuple[int, int]:
    fewest, _, most = text.partition(":")
    if not (fewest.isdecimal() and most.isdecimal() and 1 <= int(fewest) <= int(most)):
        raise BranchlineError(f"--lines takes MIN:MAX, such as 10:60, not {text!r}")
    return int(fewest), int(most)


def _weight(text: str) -> tuple[str, float]:
    rule, _, weight = text.rpartition("=")
    if not (rule and weight.replace(".", "", 1).isdecimal()):
        raise BranchlineError(f"--weight takes RULE=W, such as if_stmt=3, not {text!r}")
    return rule, float(weight)


def _codes(text: str) -> tuple[int, ...]:
    if not all(code.strip().isdecimal() for code in text.split(",")):
        raise BranchlineError(f"--check-codes takes exit statuses, such as 0,4, not {text!r}")
    return tuple(map(int, text.split(",")))


def _source_format(signs: str | None, corpus: Corpus) -> SourceFormat:
    from branchline.settings import SourceFormat

    if signs is None:
        return SourceFormat(None, corpus.settings.or_signs, corpus.settings.not_signs)
    if signs == "corpus":
        return corpus.index.usual_signs("pli")
    if len(signs) != 3 or signs[1] != "," or signs[0] == signs[2]:
        raise BranchlineError(f"--signs takes `corpus`, or OR,NOT such as '!,^', not {signs!r}")
    return SourceFormat(None, signs[0], signs[2])


def _show_prompts(corpus: Corpus, chosen: AugmentOptions) -> None:
    from branchline.generation.augment import dry_run
    from branchline.generation.llm_writer import FEWEST_CALLS

    programs = 0
    for programs, (first, second) in enumerate(dry_run(corpus, chosen), 1):
        print(f"=== Program {programs}\n\n{first}\n\n--- then\n\n{second}\n")
    fewest, most = (
        min(programs * calls, chosen.max_requests)
        for calls in (FEWEST_CALLS - (not chosen.repairs), FEWEST_CALLS + chosen.repairs)
    )
    print(f"{plural(programs, 'program')} would take {fewest:,} to {most:,} calls. Nothing was sent.")


def _summarize(runs: Sequence[LanguageRun], chosen: AugmentOptions, out: Path) -> None:
    for run in runs:
        writers = run.writers
        by = (
            f" ({writers['llm']:,} by the LLM, {writers['grammar']:,} by the grammar)"
            if chosen.endpoint
            else ""
        )
        earlier = f", {run.resumed:,} from before" if run.resumed else ""
        gain = f"coverage {run.before.percent}% -> {run.coverage.percent}%"
        print(f"{run.coverage.language.full_title}: {plural(run.programs, 'program')}{by}{earlier}, {gain}")
        for line in _remarks(run):
            print(f"  {line}", file=sys.stderr)
    print(f"Wrote {out / 'programs.jsonl'}, with report.html beside it")
    enough = chosen.count and sum(run.programs for run in runs) >= chosen.count
    if not (all(run.reached for run in runs) or (enough and chosen.until is None)):
        raise Exit(1)


def _remarks(run: LanguageRun) -> Iterator[str]:
    from branchline.generation.shortfall import gaps_left, given_up

    if run.dropped:
        yield f"Dropped {', '.join(f'{count:,} {why}' for why, count in run.dropped.most_common())}."
    for why, count in run.fallbacks.most_common(1):
        yield f"The grammar wrote {plural(count, 'program')} in the LLM's place: {why}"
    if refused := given_up(run):
        yield from _listed("Given up, because your command refuses them:", refused)
    if run.stopped:
        left = gaps_left(run) if run.programs or run.rounds.why_missed else []
        yield from _listed(f"Stopped early, because {run.stopped}.{' Not reached:' * bool(left)}", left)


def _listed(title: str, shortfalls: Sequence[Shortfall]) -> Iterator[str]:
    yield title
    yield from (f"  {construct}: {why}" for construct, why in shortfalls[:_MOST_LISTED])
    if len(shortfalls) > _MOST_LISTED:
        yield f"  and {len(shortfalls) - _MOST_LISTED:,} more, which report.html lists"
