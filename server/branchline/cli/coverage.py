"""`branchline coverage`"""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Exit, Option

from branchline.cli import options
from branchline.cli.output import emit
from branchline.cli.reading import Input, takes_input
from branchline.wording import plural

if TYPE_CHECKING:
    from branchline.coverage.survey import Corpus

_RULES_SHOWN = 12
_ERRORS_SHOWN = 20


@takes_input
def command(
    source: Input,
    form: Annotated[
        Literal["text", "json", "html"] | None,
        Option("--format", case_sensitive=False, help="Else text, or what the suffix of --output says."),
    ] = None,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="Write to this file instead of printing.")
    ] = None,
    fail_under: Annotated[
        float | None, Option(min=0, max=100, metavar="PERCENT", help="Exit with 1 if a language is below.")
    ] = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Measure how much of the grammar some code covers."""
    from branchline.processes import Workers

    with Workers(source.jobs, scheduler=scheduler) as workers:
        corpus = source.read(workers)
    match form or (output and output.suffix.lower()[1:]):
        case "json":
            emit(_json(corpus), output)
        case "html" | "htm":
            emit(_html(corpus), output)
        case _:
            _print_text(corpus, output)
    low = [
        c
        for c in map(corpus.coverage, corpus.languages)
        if fail_under and 100 * c.covered < fail_under * c.nodes
    ]
    for coverage in low:
        print(f"{coverage.language.title} is at {coverage.percent}%, under {fail_under:g}%.", file=sys.stderr)
    if low:
        raise Exit(1)


def _short(file: str) -> str:
    return file.removeprefix(os.getcwd().rstrip(os.sep) + os.sep)


def _json(corpus: Corpus) -> str:
    result: dict[str, Any] = {}
    for name in corpus.languages:
        coverage, totals = corpus.coverage(name), corpus.index.totals(name)
        result[coverage.language.name] = {
            "dialect": coverage.language.dialect,
            "files": totals.files,
            "lines": totals.lines,
            "statements": totals.statements,
            "nodes": coverage.nodes,
            "covered": coverage.covered,
            "percent": coverage.percent,
            "excluded": coverage.excluded(),
            "errors": [error._replace(file=_short(error.file))._asdict() for error in totals.errors],
            "rules": {
                rule: [
                    {"label": coverage.layout.label(rule, node), "count": count}
                    for node, count in enumerate(coverage.summed(rule))
                ]
                for rule in coverage.layout.graphs
            },
        }
    settings, skipped = corpus.settings, dict(sorted(corpus.survey.skipped.items()))
    return (
        json.dumps({"n": settings.unfold, "depth": settings.depth, "skipped": skipped, "languages": result})
        + "\n"
    )


def _html(corpus: Corpus) -> str:
    from branchline.coverage.report import render_html

    names = {corpus.coverage(name).language.title: name for name in corpus.languages}
    totals = {title: corpus.index.totals(name) for title, name in names.items()}
    return render_html({title: corpus.coverage(name) for title, name in names.items()}, totals=totals)


def _print_text(corpus: Corpus, output: Path | None) -> None:
    from io import StringIO

    from rich.console import Console
    from rich.progress_bar import ProgressBar
    from rich.table import Table

    page = StringIO()
    console = Console(file=page if output else None, markup=False, emoji=False, highlight=False)
    for name in corpus.languages:
        coverage, totals = corpus.coverage(name), corpus.index.totals(name)
        layout = coverage.layout
        console.print(
            f"{coverage.language.full_title}: {coverage.percent}% covered, {coverage.covered:,} of "
            f"{plural(coverage.nodes, 'node')} (N={layout.unfold}, D={layout.depth})",
            style="bold",
        )
        console.print(", ".join(map(plural, totals[:3], ("file", "line", "statement"))))
        gaps = sorted(coverage.by_rule().items(), key=lambda item: item[1][0] - item[1][1])
        table = Table("Rules with the most gaps", "Covered", "", box=None, header_style="dim")
        table.columns[1].justify = "right"
        for rule, (covered, nodes) in gaps[:_RULES_SHOWN]:
            if covered < nodes:
                table.add_row(rule, f"{covered:,} / {nodes:,}", ProgressBar(nodes, covered, width=24))
        if table.rows:
            console.print("", table)
        for index, (reason, count) in enumerate(coverage.excluded().items()):
            console.print("" if index else "\n Left out\n", f"{count:>7,}  {reason}", sep="", style="dim")
        for index, error in enumerate(totals.errors[:_ERRORS_SHOWN]):
            line = f"{_short(error.file)}:{error.line}: {error.message}"
            console.print("\n" * (not index) + _printable(line), style="red", soft_wrap=True)
        if totals.errors[_ERRORS_SHOWN:]:
            console.print(f"and {len(totals.errors) - _ERRORS_SHOWN:,} more; --format json lists them all")
        console.print()
    if output:
        emit(page.getvalue(), output)


def _printable(text: str) -> str:
    """A file's name or text must not steer the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)
