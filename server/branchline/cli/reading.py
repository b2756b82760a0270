"""The input of `coverage`, `paths` and `augment`: the options that say what to read, and reading it."""

from __future__ import annotations

import gc
import inspect
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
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
            help="Files, folders, data sets (JSON Lines, JSON, Parquet) or profiles.",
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
        list[Path] | None, Option(metavar="PATH", help="Count only the nodes that this code or profile uses.")
    ] = None
    include: Annotated[
        list[Path] | None,
        Option("-I", "--include", metavar="DIR", help="Look for %INCLUDE members here too. Repeatable."),
    ] = None
    exclude_rule: Annotated[
        list[str] | None, Option(metavar="RULE", help="Leave out a rule or keyword. Repeatable.")
    ] = None
    field: Annotated[str, Option(metavar="NAME", help="The field of a data set that holds the code.")] = (
        "text"
    )
    jobs: Annotated[int | None, Option(min=1, metavar="J", help="Processes to use; else one a core.")] = None
    no_cache: Annotated[bool, Option("--no-cache", help="Read every file again, and keep nothing.")] = False

    def read(
        self, workers: Workers, avoid: Sequence[Path] = (), *, detailed: bool = False, optional: bool = False
    ) -> Corpus:
        """Index the paths, and say on stderr what was read, skipped and lost.

        A profile needs a `detailed` index. If the paths are `optional`, other options may name the language.
        """
        from branchline.coverage.survey import Corpus, Survey

        gc.set_threshold(10_000, 500)  # what outlives a file is the readers' tables, not worth scanning again
        language = self._language()
        if not (self.paths or (optional and (language or self.against))):
            instead = ", or else --against, --language or --grammar" * optional
            raise BranchlineError(f"give a PATH to read{instead}")

        def index_of(paths: Sequence[Path], detailed: bool, may_be_empty: bool) -> tuple[Survey, Index]:
            roots = _resolved(paths)
            survey = Survey(roots, self._settings_for, language, self.field, avoid, detailed, may_be_empty)
            with progress("Reading") as show:
                index = survey.index(
                    workers, cached=not self.no_cache, on_read=lambda files: show(advance=files)
                )
            if paths:
                print(_account(survey, index), file=sys.stderr)
            return survey, index

        survey, index = index_of(self.paths, detailed, not self.paths or bool(language and self.against))
        others, reference = index_of(self.against, True, False) if self.against else (None, None)
        settings = self._settings_for(survey.roots[0] if self.paths else Path.cwd())
        corpus = Corpus(survey, settings, index, reference, others)
        require_rules(corpus, self.exclude_rule or ())
        return corpus

    def _language(self) -> str | None:
        from branchline import languages
        from branchline.settings import language_named
        from branchline.sources import real

        if self.grammar and self.language:
            raise BranchlineError("give --language or --grammar, not both")
        named = self.language and (language_named(self.language) or self.language)
        chosen = str(real(self.grammar)) if self.grammar else named
        if chosen:
            _ = languages.load(chosen).grammar
        return chosen

    def _settings_for(self, folder: Path) -> Settings:
        from branchline import settings

        given = {"unfold": self.unfold, "depth": self.depth, "dialect": self.dialect}
        found = settings.for_folder(folder).updated(given, "the command line")
        return replace(
            found,
            exclude_rules=(*found.exclude_rules, *(self.exclude_rule or ())),
            include_folders=(*map(os.path.abspath, self.include or ()), *found.include_folders),
        )


def _resolved(paths: Sequence[Path]) -> list[Path]:
    """Without links. A link to a file with another suffix, as in Hugging Face's cache, keeps its own name."""
    from branchline.sources import real

    real_folder = cache(real)
    roots = []
    for path in paths:
        if str(path) in ("-", "/dev/stdin") and not path.is_file():
            raise BranchlineError("standard input is not read; give a file, a folder or a data set")
        is_file = os.path.isfile(path)
        if is_file and os.name == "posix" and not os.path.islink(path):
            roots.append(real_folder(path.parent) / path.name)
        else:
            target = real(path)
            keeps_name = is_file and path.suffix and target.suffix.lower() != path.suffix.lower()
            roots.append(real_folder(path.parent) / path.name if keeps_name else target)
    return roots


def takes_input(function: Callable[..., None]) -> Callable[..., None]:
    """For a command whose first parameter is an `Input`. typer sees that one's fields in its place."""
    shared = dict(inspect.signature(Input, eval_str=True).parameters)
    shared["paths"] = shared["paths"].replace(default=None)
    _, *own = inspect.signature(function, eval_str=True).parameters.values()

    def command(**given: Any) -> None:
        given["paths"] = given["paths"] or []
        function(Input(**{name: given.pop(name) for name in shared}), **given)

    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (*own, *shared.values())]
    vars(command)["__signature__"] = inspect.Signature(parameters)
    command.__doc__ = function.__doc__
    return command


def require_rules(corpus: Corpus, names: Sequence[str]) -> None:
    from difflib import get_close_matches

    from branchline import languages
    from branchline.coverage.layout import symbols_named

    loaded = list(map(languages.load, {*corpus.languages, *corpus.index.languages()}))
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
        if totals.missing_members:
            parts.append(
                f"Included members not found: {len(totals.missing_members):,} of {totals.members:,}."
            )
    skipped = ", ".join(f"{reason} ({count:,})" for reason, count in survey.skipped.most_common())
    return " ".join([*parts, f"Skipped: {skipped or 'nothing'}."])
