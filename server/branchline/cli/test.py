"""`branchline test`"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from branchline.cli import options
from branchline.cli.output import emit, progress

SetPath = Annotated[
    Path, Argument(metavar="SET", readable=False, help="A folder that augment wrote, or its programs.jsonl.")
]
Timeout = Annotated[float, Option(min=0.01, metavar="SECONDS", help="For each run of a command.")]
Suffix = Annotated[str | None, Option(metavar=".EXT", help="Of the file for {}; else the language's.")]
Grammar = Annotated[Path | None, Option(metavar="FILE.lark", help="For a set in your own grammar.")]


def command(
    path: SetPath,
    tool: Annotated[str, Option("--with", metavar="'COMMAND {}'", help="The tool under test.")],
    run_with: Annotated[
        str | None, Option(metavar="'COMMAND {}'", help="The reference, which runs the reduced programs.")
    ] = None,
    ignore_output: Annotated[
        bool, Option("--ignore-output", help="Judge by the exit status alone, as for a parser.")
    ] = False,
    form: Annotated[
        Literal["text", "json", "html"] | None,
        Option("--format", case_sensitive=False, help="Else text, or what the suffix of --output says."),
    ] = None,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="Write to this file instead of printing.")
    ] = None,
    timeout: Timeout = 30,
    reduce_timeout: Annotated[
        float, Option(min=0, metavar="SECONDS", help="For reducing each group's program; 0 reduces none.")
    ] = 120,
    suffix: Suffix = None,
    grammar: Grammar = None,
    jobs: Annotated[int | None, Option(min=1, metavar="J", help="Processes to use; else one a core.")] = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Run a tool over a set, and find the constructs that it gets wrong."""
    from branchline.generation.dataset import MANIFEST
    from branchline.processes import Workers
    from branchline.processes.commands import Command
    from branchline.sources import refuse_to_overwrite
    from branchline.testing.sets import read_set, rows_file
    from branchline.testing.suite import run_suite
    from branchline.testing.verdicts import Tool

    under_test = Tool(Command.given(tool, "--with", timeout), dotted(suffix), not ignore_output)
    reference = Command.given(run_with, "--run-with", timeout) if run_with else None
    if output:
        read = [rows_file(path), rows_file(path).with_name(MANIFEST), *filter(None, [grammar])]
        refuse_to_overwrite(
            output, [*read, *under_test.command.words, *(reference.words if reference else ())]
        )
    programs = read_set(path, grammar)
    with Workers(jobs, scheduler=scheduler) as workers, progress("Testing", len(programs)) as show:

        def on_progress(stage: str, done: int, total: int) -> None:
            show(description=stage, completed=done, total=total)

        report = run_suite(programs, under_test, reference, workers, reduce_timeout, on_progress)
    formats = {"text": report.as_text, "json": report.as_json, "html": report.as_html}
    chosen = form or (output.suffix[1:].lower() if output else "text")
    if output or chosen != "text":
        emit(formats.get(chosen, report.as_text)(), output)
    if output or chosen == "text":
        print(report.as_text(), end="")
    if report.failed:
        raise Exit(1)


def dotted(suffix: str | None) -> str | None:
    return suffix and "." + Path(suffix).name.lstrip(".")
