"""The request `branchline/status`, and the notification `branchline/coverageChanged` with the same."""

from __future__ import annotations

import asyncio

import attrs

from branchline.errors import BranchlineError
from branchline.lsp.server import Server

STATUS = "branchline/status"
COVERAGE_CHANGED = "branchline/coverageChanged"
_SECONDS_BETWEEN_WHILE_INDEXING = 0.25


@attrs.define
class StatusParams:
    pass


@attrs.define
class LanguageStatus:
    language: str
    title: str
    files: int
    lines: int
    statements: int
    errors: int
    nodes: int
    covered: int
    percent: float
    full_title: str
    """With the dialect, as in `Python 3.11`."""
    notice: str | None
    """Why the language is not counted as the settings ask."""


@attrs.define
class WorkspaceStatus:
    indexing: bool
    unfold: int
    depth: int
    languages: list[LanguageStatus]
    skipped: dict[str, int]


def current(server: Server) -> WorkspaceStatus:
    project = server.project
    languages = []
    for name in project.index.languages():
        coverage, totals = project.coverage(name), project.index.totals(name)
        counts = (totals.files, totals.lines, totals.statements, len(totals.errors))
        covered = (coverage.nodes, coverage.covered, coverage.percent)
        words = (coverage.language.full_title, project.fallbacks.get(name))
        languages.append(LanguageStatus(name, coverage.language.title, *counts, *covered, *words))
    return WorkspaceStatus(
        project.indexing, project.settings.unfold, project.settings.depth, languages, dict(project.skipped)
    )


def register(server: Server) -> None:
    pending: asyncio.TimerHandle | None = None

    def notify() -> None:
        nonlocal pending
        try:
            server.protocol.notify(COVERAGE_CHANGED, current(server))
        except BranchlineError as error:
            server.project.warn(str(error))
        finally:
            if pending:
                pending.cancel()
            pending = None

    def changed() -> None:
        nonlocal pending
        loop = asyncio.get_running_loop()
        if pending and not server.project.indexing:
            pending.cancel()
            pending = None
        pending = pending or loop.call_later(
            _SECONDS_BETWEEN_WHILE_INDEXING * server.project.indexing, notify
        )

    server.project.on_change.append(changed)
    server.request(STATUS, StatusParams)(lambda _: current(server))
