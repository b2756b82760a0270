"""`branchline translate`"""

from __future__ import annotations

import math
import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from branchline.cli import options
from branchline.cli.output import progress
from branchline.cli.test import Grammar, SetPath, Suffix, Timeout, dotted
from branchline.errors import BranchlineError
from branchline.wording import plural


def command(
    path: SetPath,
    to: Annotated[str, Option(metavar="LANGUAGE", help="Any language, such as java.")],
    tool: Annotated[
        str, Option("--with", metavar="'COMMAND {}'", help="Runs a translation: code that an LLM wrote.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write to. A stopped run resumes there.")],
    llm_url: options.LlmUrl = None,
    llm_model: options.LlmModel = None,
    llm_concurrency: Annotated[int, Option(min=1, metavar="N", help="Programs translated at once.")] = 4,
    llm_timeout: Annotated[float, Option(min=0.01, metavar="SECONDS", help="For each request.")] = 120,
    repairs: Annotated[
        int, Option(min=0, metavar="N", help="How often a mismatch goes back to the LLM.")
    ] = 2,
    max_requests: Annotated[int | None, Option(min=0, metavar="N", help="Stop after these.")] = None,
    timeout: Timeout = 30,
    suffix: Suffix = None,
    grammar: Grammar = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Translate a set with an LLM, and keep the pairs that print the same on every case."""
    from branchline.generation.dataset import ANSWERS
    from branchline.llm import Chat, Endpoint
    from branchline.processes import Workers
    from branchline.processes.commands import Command, gist
    from branchline.settings import Settings
    from branchline.sources import real, refuse_to_overwrite
    from branchline.testing.sets import read_set, rows_file
    from branchline.testing.translation import FAILED, PAIRS, Translator, translate_set
    from branchline.testing.verdicts import Tool

    out = real(out)
    llm = Settings(llm_url=llm_url, llm_model=llm_model, llm_key=os.environ.get(options.LLM_KEY_VARIABLE))
    if not (endpoint := Endpoint.named_in(llm)):
        raise BranchlineError("translate needs an LLM: give --llm-url and --llm-model")
    if out.is_file():
        raise BranchlineError(f"--out takes a folder, and {out} is a file")
    runner = Tool(Command.given(tool, "--with", timeout), dotted(suffix))
    programs = read_set(path, grammar)
    for name in (PAIRS, FAILED):
        refuse_to_overwrite(out / name, [rows_file(path)])
    if unchecked := sum(not program.cases for program in programs):
        raise BranchlineError(
            f"the set has {plural(unchecked, 'program')} without cases; write one with `augment --run-with`"
        )
    cap = math.inf if max_requests is None else max_requests
    chat = Chat(endpoint, timeout=llm_timeout, answers=out / ANSWERS, max_requests=cap)
    with Workers(1, scheduler=scheduler) as workers, progress("Translating", len(programs)) as show:
        workers.connect()  # before any thread does, and before an answer is paid for
        translator = Translator(chat, runner, to, repairs, workers)
        totals = translate_set(programs, translator, out, llm_concurrency, lambda done: show(completed=done))
    print(f"Kept {plural(totals.kept, 'pair')} in {out / PAIRS}; {totals.failed:,} failed.")
    for name, failing, holding in totals.constructs:
        print(f"  {name}: {failing:,} of {holding:,} fail")
    if totals.untried:
        print(f"{totals.untried:,} are left, and the same command goes on with them.", file=sys.stderr)
    if totals.untried or not totals.kept:
        print(f"The last failure: {gist(totals.last_fault or '')}", file=sys.stderr)
        raise Exit(1)
