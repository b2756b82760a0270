"""`branchline coverage`"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Exit, Option

from branchline.cli import options
from branchline.cli.output import emit
from branchline.cli.reading import Input, takes_input
from branchline.errors import BranchlineError
from branchline.wording import plural

if TYPE_CHECKING:
    from branchline.coverage.survey import Corpus

_FORMAT_OF_SUFFIX = {".profile.json": "profile", ".json": "json", ".html": "html", ".htm": "html"}


@takes_input
def command(
    source: Input,
    form: Annotated[
        Literal["text", "json", "html", "profile"] | None,
        Option("--format", case_sensitive=False, help="Else text, or what the suffix of --output says."),
    ] = None,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="Write to this file instead of printing.")
    ] = None,
    fail_under: Annotated[
        float | None, Option(min=0, max=100, metavar="PERCENT", help="Exit with 1 if a language is below.")
    ] = None,
    fail_on_errors: Annotated[
        bool, Option("--fail-on-errors", help="Exit with 1 if any code that was read has an error.")
    ] = False,
    scheduler: options.Scheduler = None,
) -> None:
    """Measure how much of the grammar some code covers, and list what it lacks."""
    from branchline.cli import coverage_formats
    from branchline.processes import Workers
    from branchline.sources import refuse_to_overwrite

    name = output.name.lower() if output else ""
    by_suffix = next((kind for end, kind in _FORMAT_OF_SUFFIX.items() if name.endswith(end)), "text")
    chosen = form or by_suffix
    if output:
        refuse_to_overwrite(output, [*source.paths, *(source.against or ())])
        _refuse_to_replace_code(output, source, chosen)
    with Workers(source.jobs, scheduler=scheduler) as workers:
        corpus = source.read(workers, detailed=chosen == "profile")
    if output:
        refuse_to_overwrite(output, corpus.files())
    if chosen == "text" and not output:
        sys.stdout.write(coverage_formats.as_text(corpus))
    else:
        emit(coverage_formats.FORMATS[chosen](corpus), output)
    failures = list(_failures(corpus, fail_under, fail_on_errors))
    if failures:
        print(*failures, sep="\n", file=sys.stderr)
        raise Exit(1)


def _refuse_to_replace_code(output: Path, source: Input, form: str) -> None:
    """The shell turns `-o *.py` into `-o a.py b.py`, so the output is code though it is no input."""
    from branchline import settings
    from branchline.coverage import datasets, records
    from branchline.coverage.discovery import Finder
    from branchline.languages.profiles import is_profile
    from branchline.sources import real

    if not (output.is_file() and output.stat().st_size):
        return
    file = real(output)
    finder = Finder(file.parent, settings.for_folder(file.parent))
    if is_profile(output):
        is_input = form != "profile"
    elif records.has_data_suffix(output):
        is_input = not records.is_plain_json(output) or datasets.holds_text(output, source.field)
    else:
        siblings = (path for path in source.paths if path.parent == output.parent and path.is_file())
        is_input = bool(finder.source(file)) or output.suffix in {
            ".lark",
            *(each.suffix for each in siblings),
        }
    if is_input:
        raise BranchlineError(
            f"{output} looks like input, so it is not replaced; choose another file to write"
        )


def _failures(corpus: Corpus, fail_under: float | None, fail_on_errors: bool) -> Iterator[str]:
    for coverage in map(corpus.coverage, corpus.languages) if fail_under else ():
        if not coverage.nodes:
            yield f"{coverage.language.full_title} has no node that counts, so there is nothing to measure."
        elif fail_under and 100 * coverage.covered < fail_under * coverage.nodes:
            yield f"{coverage.language.full_title} is at {coverage.percent}%, under {fail_under:g}%."
    for what, index in {"The input": corpus.index, "The code compared against": corpus.against}.items():
        if fail_on_errors and index:
            errors = sorted(error for entry in index.entries.values() for error in entry.errors)
            if errors:
                yield f"{what} has {plural(len(errors), 'error')}; see {errors[0].file}:{errors[0].line}."
