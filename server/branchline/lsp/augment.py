"""The request `branchline/augment`: a data set from the workspace as it is on disk, with progress."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import attrs

from branchline.coverage.survey import Corpus, Survey
from branchline.errors import BranchlineError
from branchline.lsp.progress import progress_bar
from branchline.lsp.server import Server
from branchline.processes import Workers
from branchline.settings import SourceFormat, for_folder

if TYPE_CHECKING:
    from branchline.generation.track import Track

AUGMENT = "branchline/augment"
_REPORT_SECONDS = 0.2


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
    out: str
    programs: int
    report: str
    stopped: str | None
    languages: list[Gain]


def register(server: Server) -> None:
    project = server.project

    @server.request(AUGMENT, AugmentParams)
    async def run(params: AugmentParams) -> Augmented:
        from branchline.generation import dataset

        out = project.resolve(params.out)
        if not project.folders or any(folder.is_relative_to(out) for folder in project.folders):
            raise BranchlineError("augmentation needs an open folder, and another one for its output")
        latest: list[Track] = []
        running = True

        def on_progress(tracks: Sequence[Track]) -> None:
            latest[:] = tracks
            if not running:
                raise BranchlineError("augmentation was cancelled; the same command goes on from here")

        async with progress_bar(server, "Augmenting", cancellable=True) as bar:
            work = asyncio.ensure_future(asyncio.to_thread(_work(server, params, out), on_progress))
            try:
                while not (await asyncio.wait([work], timeout=_REPORT_SECONDS))[0]:
                    running = not bar.cancel.is_set()
                    programs = sum(track.programs for track in latest)
                    level = min((track.coverage.percent for track in latest), default=0)
                    done = 100 * programs / params.count if params.count else level
                    bar.report(f"{programs:,} programs, {level}% covered", min(int(done), 100))
            finally:
                running = False
        try:
            tracks = work.result()
        except OSError as error:
            raise BranchlineError(str(error)) from None
        return Augmented(
            str(out),
            sum(track.programs for track in tracks),
            str(out / dataset.REPORT),
            next(filter(None, (track.stopped for track in tracks)), None),
            [Gain(track.name, track.before.percent, track.coverage.percent) for track in tracks],
        )


def _work(
    server: Server, params: AugmentParams, out: Path
) -> Callable[[Callable[[Sequence[Track]], None]], list[Track]]:
    """What a thread can run without touching the server again."""
    from branchline.generation.augment import augment
    from branchline.generation.track import Options
    from branchline.llm import Endpoint

    settings, by_folder = server.settings, server.project.folders
    reference = settings.against and server.project.resolve(settings.against)
    survey = Survey(list(by_folder), by_folder.__getitem__, params.language, avoid=[out])
    source_format = SourceFormat(None, settings.or_signs, settings.not_signs)
    options = Options(
        params.count, params.until, source_format=source_format, endpoint=Endpoint.named_in(settings)
    )

    def work(on_progress: Callable[[Sequence[Track]], None]) -> list[Track]:
        with Workers(background=True) as workers:
            against = Survey([reference], for_folder, params.language).index(workers) if reference else None
            return augment(
                Corpus(survey, settings, survey.index(workers), against), out, options, workers, on_progress
            )

    return work
