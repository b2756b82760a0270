"""The request `branchline/augment`: a data set from the workspace as it is on disk, with progress."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import attrs

from branchline.coverage.survey import Corpus, Survey
from branchline.errors import BranchlineError
from branchline.llm import CancelledError, Endpoint
from branchline.lsp.progress import Progress, progress_bar
from branchline.lsp.project import Project
from branchline.lsp.server import Server
from branchline.processes import Workers
from branchline.settings import SourceFormat, for_folder

if TYPE_CHECKING:
    from branchline.generation.language_run import LanguageRun

AUGMENT = "branchline/augment"


@attrs.define
class AugmentParams:
    out: str
    language: str | None = None
    count: int | None = None
    until: float | None = None


@attrs.define
class Gain:
    language: str
    before: float
    after: float


@attrs.define
class Augmented:
    outcome: Literal["done", "cancelled", "occupied"]
    """`occupied` means that the folder holds other files or another run, and was left alone."""
    out: str
    programs: int
    """How many the folder holds now."""
    added: int
    stopped: str | None
    """Why the run ended short of its goal."""
    languages: list[Gain]
    report: str | None = None
    """The report's HTML."""


def register(server: Server) -> None:
    project = server.project

    @server.request(AUGMENT, AugmentParams)
    async def run(params: AugmentParams) -> Augmented:
        from branchline.generation import dataset

        out = project.resolve(params.out)
        if not project.folders:
            raise BranchlineError("a data set is written for a folder of code; open one first")
        if any(folder.is_relative_to(out) for folder in project.folders):
            raise BranchlineError(f"{out} holds the workspace itself; choose a folder of its own")
        runs: list[LanguageRun] = []

        def tick() -> None:
            programs, level = sum(each.programs for each in runs), min(map(_percent, runs), default=0)
            done = 100 * programs / params.count if params.count else level
            bar.report(
                f"{programs:,} so far, {level}% covered" if runs else "reading the code", min(int(done), 100)
            )

        try:
            async with progress_bar(server, "Writing programs", cancellable=True) as bar:
                await bar.run(_work(project, params, out, bar, runs), tick)
            result = _result("done", out, runs)
            result.report = (out / dataset.REPORT).read_text(encoding="utf-8")
        except CancelledError:
            return _result("cancelled", out, runs)
        except dataset.OtherRunError:
            return _result("occupied", out, [])
        except OSError as error:
            raise BranchlineError(f"cannot write to {out}: {error.strerror}; choose another folder") from None
        return result


def _percent(run: LanguageRun) -> float:
    return run.coverage.percent


def _result(
    outcome: Literal["done", "cancelled", "occupied"], out: Path, runs: list[LanguageRun]
) -> Augmented:
    programs = sum(run.programs for run in runs)
    return Augmented(
        outcome,
        str(out),
        programs,
        programs - sum(run.resumed for run in runs),
        next(filter(None, (run.stopped for run in runs)), None),
        [Gain(run.name, run.before.percent, run.coverage.percent) for run in runs],
    )


def _work(
    project: Project, params: AugmentParams, out: Path, progress: Progress, runs: list[LanguageRun]
) -> Callable[[], None]:
    """What a thread can run without touching the project again. It keeps `runs` up to date."""
    from branchline.generation.augment import augment
    from branchline.generation.options import AugmentOptions

    settings, by_folder = project.settings, project.folders
    survey = Survey(list(by_folder), by_folder.__getitem__, params.language, avoid=[out])
    roots = [project.resolve(settings.against)] if settings.against else []
    reference = Survey(roots, for_folder, params.language, detailed=True) if roots else None
    signs = SourceFormat(None, settings.or_signs, settings.not_signs)
    options = AugmentOptions(
        params.count, params.until, source_format=signs, endpoint=Endpoint.named_in(settings)
    )

    def on_progress(latest: Sequence[LanguageRun]) -> None:
        runs[:] = latest

    def on_read(files: int) -> None:
        if progress.cancel.is_set():
            raise CancelledError("cancelled")

    def work() -> None:
        with Workers(background=True) as workers:
            against = reference.index(workers, on_read=on_read) if reference else None
            corpus = Corpus(survey, settings, survey.index(workers, on_read=on_read), against, reference)
            on_progress(augment(corpus, out, options, workers, on_progress, progress.cancel))

    return work
