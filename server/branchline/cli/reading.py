"""The input of `coverage`, `paths` and `augment`: the options that say what to read, and reading it."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from branchline.cli.output import progress
from branchline.errors import BranchlineError
from branchline.wording import plural

if TYPE_CHECKING:
    from branchline.coverage.index import Index
    from branchline.coverage.survey import Corpus, Survey
    from branchline.processes import Workers
    from branchline.settings import Settings


@dataclass(frozen=True)
class Input:
    paths: Annotated[
        list[Path],
        Argument(
            metavar="PATH...",
            readable=False,
            help="Files, folders or data sets (.jsonl, .jsonl.gz, .parquet).",
        ),
    ]
    language: Annotated[str | None, Option(metavar="pli|python", help="Read this language only.")] = None
    grammar: Annotated[
        Path | None, Option(metavar="FILE.lark", help="Read every file with your own grammar.")
    ] = None
    unfold: Annotated[
        int | None, Option("-n", "--unfold", metavar="N", help="Unfold repetitions N times; else 2.")
    ] = None
    depth: Annotated[
        int | None,
        Option(metavar="D", help="Count statements apart for D enclosing clauses; else 1."),
    ] = None
    dialect: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="classic or enterprise for PL/I, 3.9 or later for Python; else the project's.",
        ),
    ] = None
    against: Annotated[
        list[Path] | None, Option(metavar="PATH", help="Count only the nodes that this code uses.")
    ] = None
    exclude_rule: Annotated[
        list[str] | None, Option(metavar="RULE", help="Leave out a rule or keyword. Repeatable.")
    ] = None
    field: Annotated[str, Option(metavar="NAME", help="The field of a data set that holds the code.")] = (
        "text"
    )
    jobs: Annotated[int | None, Option(min=1, metavar="J", help="Processes to use; else one a core.")] = None
    no_cache: Annotated[bool, Option("--no-cache", help="Read every file again, and keep nothing.")] = False

    def read(self, workers: Workers, avoid: Sequence[Path] = ()) -> Corpus:
        """Index the paths, and say on stderr what was read, skipped and lost."""
        from branchline import languages, settings
        from branchline.coverage.survey import Corpus, Survey
        from branchline.sources import real

        if self.grammar and self.language:
            raise BranchlineError("give --language or --grammar, not both")
        if any(str(path) in ("-", "/dev/stdin") and not path.is_file() for path in self.paths):
            raise BranchlineError("standard input is not read; give a file, a folder or a data set")
        chosen = str(real(self.grammar)) if self.grammar else self.language and self.language.lower()
        if chosen:
            _ = languages.load(chosen).grammar
        excluded = self.exclude_rule or ()

        def settings_for(root: Path) -> Settings:
            given = {"unfold": self.unfold, "depth": self.depth, "dialect": self.dialect}
            found = settings.for_folder(root).updated(given, "the command line")
            return replace(found, exclude_rules=(*found.exclude_rules, *excluded))

        def index_of(roots: Sequence[Path]) -> tuple[Survey, Index]:
            survey = Survey(list(map(real, roots)), settings_for, chosen, self.field, avoid)
            with progress("Reading") as show:
                index = survey.index(
                    workers, cached=not self.no_cache, on_read=lambda files: show(advance=files)
                )
            print(_account(survey, index), file=sys.stderr)
            return survey, index

        survey, index = index_of(self.paths)
        reference = index_of(self.against)[1] if self.against else None
        result = Corpus(survey, settings_for(survey.roots[0]), index, reference)
        require_rules(result, excluded)
        return result


def takes_input(function: Callable[..., None]) -> Callable[..., None]:
    """For a command whose first parameter is an `Input`. typer sees that one's fields in its place."""
    shared = inspect.signature(Input, eval_str=True).parameters
    _, *own = inspect.signature(function, eval_str=True).parameters.values()

    def command(**given: Any) -> None:
        function(Input(**{name: given.pop(name) for name in shared}), **given)

    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (*own, *shared.values())]
    vars(command)["__signature__"] = inspect.Signature(parameters)
    command.__doc__ = function.__doc__
    return command


def require_rules(corpus: Corpus, names: Sequence[str]) -> None:
    from difflib import get_close_matches

    from branchline import languages
    from branchline.coverage.layout import symbols_named

    loaded = list(map(languages.load, corpus.languages))
    for name in names:
        if not any(symbols_named(language, (name,)) for language in loaded):
            close = get_close_matches(
                name.lower(), [rule for each in loaded for rule in each.grammar.rules], 1
            )
            hint = f"did you mean {close[0]}?" if close else "`coverage --format json` lists them"
            raise BranchlineError(f"there is no rule or keyword {name!r}; {hint}")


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
