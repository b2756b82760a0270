"""`branchline synthesize`"""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from branchline.cli import options
from branchline.errors import BranchlineError


def command(
    files: Annotated[
        list[Path] | None,
        Argument(metavar="[FILE.py]...", readable=False, help="Write the empty functions of these files."),
    ] = None,
    write: Annotated[bool, Option("--write", help="Change the files instead of printing a diff.")] = False,
    function: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only this function. Repeatable.")
    ] = None,
    example: Annotated[
        list[str] | None,
        Option("-e", "--example", metavar="TEXT", help="Such as \"f('a b') == 'b'\". Repeatable."),
    ] = None,
    tasks: Annotated[
        Path | None,
        Option(metavar="FILE.jsonl", readable=False, help="Solve each task, and print a line for each."),
    ] = None,
    timeout: Annotated[float, Option(min=0.01, max=86400, metavar="SECONDS", help="For each function.")] = 5,
    engines: Annotated[
        str | None, Option(metavar="LIST", help="Any of aster,search,llm; else all that are set up.")
    ] = None,
    guess: Annotated[bool, Option("--guess", help="Accept a function that may fit by chance.")] = False,
    beam: Annotated[
        int | None, Option(min=1, metavar="N", help="One beam of this width; else ever wider.")
    ] = None,
    max_examples: Annotated[
        int | None, Option(min=1, metavar="N", help="Use a task's first N examples.")
    ] = None,
    model_url: Annotated[
        str | None,
        Option(metavar="URL", help="A running `branchline serve`; token in BRANCHLINE_MODEL_TOKEN."),
    ] = None,
    model_file: Annotated[
        str | None, Option(metavar="FILE", help="Other weights than the shipped ones.")
    ] = None,
    llm_url: options.LlmUrl = None,
    llm_model: options.LlmModel = None,
) -> None:
    """Write Python functions from their examples.

    \b
    branchline synthesize helpers.py --write
    branchline synthesize -e "f('ada king') == 'AK'" -e "f('al m t') == 'AMT'"
    """
    from branchline.aster.protocol import TOKEN_VARIABLE
    from branchline.settings import Settings
    from branchline.synthesis.command import SynthesizeCommand
    from branchline.synthesis.synthesizer import ENGINES, Synthesizer

    if sum(map(bool, (files, example, tasks))) != 1:
        raise BranchlineError("give one of FILE.py, -e EXAMPLE and --tasks FILE")
    if (write or function) and not files:
        raise BranchlineError("--write and --function go with FILE.py")
    if max_examples and not tasks:
        raise BranchlineError("--max-examples goes with --tasks")
    chosen = ENGINES if engines is None else engines.lower().replace(",", " ").split()
    if not chosen or not set(chosen) <= set(ENGINES):
        raise BranchlineError(f"--engines takes any of {', '.join(ENGINES)}, not {engines!r}")
    if set(chosen) == {"llm"} and not llm_url:
        raise BranchlineError("the llm engine needs --llm-url and --llm-model")
    settings = Settings(
        model_url=model_url,
        model_token=os.environ.get(TOKEN_VARIABLE),
        model_file=model_file,
        llm_url=llm_url,
        llm_model=llm_model,
        llm_key=os.environ.get(options.LLM_KEY_VARIABLE),
    )
    with Synthesizer(settings, chosen, beam) as synthesizer:
        run = SynthesizeCommand(synthesizer, timeout, guess)
        if files:
            found = run.files(files, write, function or ())
        else:
            found = run.tasks(tasks, max_examples) if tasks else run.typed(example or ())
    raise Exit(0 if found else 1)
