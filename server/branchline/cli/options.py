"""The options and the reading of input that `coverage`, `paths` and `augment` share."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from branchline.errors import BranchlineError
from branchline.wording import plural

if TYPE_CHECKING:
    from collections.abc import Callable

    from branchline.coverage.index import Index
    from branchline.coverage.survey import Corpus, Survey
    from branchline.processes import Workers
    from branchline.settings import Settings

Paths = Annotated[
    list[Path],
    Argument(
        metavar="PATH...", readable=False, help="Files, folders or data sets (.jsonl, .jsonl.gz, .parquet)."
    ),
]
Language = Annotated[str | None, Option(metavar="pli|python", help="Read this language only.")]
Grammar = Annotated[Path | None, Option(metavar="FILE.lark", help="Read every file with your own grammar.")]
Unfold = Annotated[int | None, Option("-n", "--unfold", metavar="N", help="Unfold repetitions N times [2].")]
Depth = Annotated[int | None, Option(metavar="D", help="Count statements apart for D enclosing clauses [1].")]
Against = Annotated[
    list[Path] | None, Option(metavar="PATH", help="Count only the nodes that this code uses.")
]
Field = Annotated[str, Option(metavar="NAME", help="The field of a data set that holds the code.")]
ExcludeRule = Annotated[
    list[str] | None, Option(metavar="RULE", help="Leave out a rule or keyword. Repeatable.")
]
Jobs = Annotated[int | None, Option(min=1, metavar="J", help="Processes to use [all cores].")]
NoCache = Annotated[bool, Option("--no-cache", help="Read every file again, and keep nothing.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Do the work on this Dask cluster.")]
Seed = Annotated[int, Option(metavar="S", help="The same seed gives the same result.")]


def read_input(
    paths: Sequence[Path],
    workers: Workers,
    *,
    language: str | None,
    grammar: Path | None,
    unfold: int | None,
    depth: int | None,
    against: Sequence[Path] | None,
    field: str,
    exclude_rules: Sequence[str] | None,
    cached: bool,
    avoid: Sequence[Path] = (),
) -> Corpus:
    """Index `paths`, and say on stderr what was read, skipped and lost."""
    from dataclasses import replace

    from branchline import languages, settings
    from branchline.coverage.survey import Corpus, Survey

    if grammar and language:
        raise BranchlineError("give --language or --grammar, not both")
    chosen = str(grammar.resolve()) if grammar else language and language.lower()
    if chosen:
        _ = languages.load(chosen).grammar

    def settings_for(root: Path) -> Settings:
        found = settings.for_folder(root).updated({"unfold": unfold, "depth": depth}, "the command line")
        return replace(found, exclude_rules=(*found.exclude_rules, *(exclude_rules or ())))

    def index_of(roots: Sequence[Path]) -> tuple[Survey, Index]:
        survey = Survey([root.resolve() for root in roots], settings_for, chosen, field, avoid)
        with progress("Reading") as show:
            index = survey.index(workers, cached=cached, on_read=lambda files: show(advance=files))
        print(_account(survey, index), file=sys.stderr)
        return survey, index

    survey, index = index_of(paths)
    reference = index_of(against)[1] if against else None
    result = Corpus(survey, settings_for(survey.roots[0]), index, reference)
    require_rules(result, exclude_rules or ())
    return result


def require_rules(corpus: Corpus, names: Sequence[str]) -> None:
    from branchline import languages
    from branchline.coverage.layout import symbols_named

    for name in names:
        if not any(symbols_named(languages.load(language), (name,)) for language in corpus.languages):
            raise BranchlineError(
                f"there is no rule or keyword {name!r}; `coverage --format json` lists them"
            )


def _account(survey: Survey, index: Index) -> str:
    from branchline import languages

    parts = []
    for name in index.languages():
        totals = index.totals(name)
        files = len({error.file for error in totals.errors})
        lost = f"{plural(len(totals.errors), 'error')} in {plural(files, 'file')}" if files else "no errors"
        read = f"{plural(totals.files, languages.load(name).title + ' file')}, {plural(totals.lines, 'line')}"
        parts.append(f"Read {read}: {lost}.")
    skipped = ", ".join(f"{reason} ({count:,})" for reason, count in survey.skipped.most_common())
    return " ".join([*parts, f"Skipped: {skipped or 'nothing'}."])


@contextmanager
def progress(title: str, total: float | None = None) -> Iterator[Callable[..., Any]]:
    """A bar on a terminal's stderr, moved by rich's `update` keywords."""
    if not sys.stderr.isatty():
        yield lambda **_: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=total)
        yield lambda **changes: bar.update(task, **changes)


def emit(text: str, file: Path | None = None) -> None:
    """JSON and HTML are UTF-8 wherever they go."""
    from branchline.sources import write_atomically

    data = text.encode("utf-8", "replace")
    if file is None:
        sys.stdout.buffer.write(data)
    elif file.exists() and not file.is_file():
        file.write_bytes(data)
    else:
        write_atomically(file, data)
