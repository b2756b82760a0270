"""The request `branchline/status`, and the notification `branchline/coverageChanged` with the same."""

from __future__ import annotations

import asyncio
from importlib.util import find_spec

import attrs

from branchline.errors import BranchlineError
from branchline.lsp.server import Server

STATUS = "branchline/status"
COVERAGE_CHANGED = "branchline/coverageChanged"
EXTRAS = "branchline/extras"
_EXTRAS = {"model": "numpy", "gpu": "torch"}
"""What the extension can install, and a module by which the request above tells that it is there."""


@attrs.define
class NoParams:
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
    from_file: dict[str, int]
    """N and D before the editor's own settings."""
    against: str | None
    against_error: str | None
    languages: list[LanguageStatus]
    skipped: dict[str, int]


def current(server: Server) -> WorkspaceStatus:
    project = server.project
    languages = []
    for name in project.languages():
        coverage, totals = project.coverage(name), project.index.totals(name)
        counts = (totals.files, totals.lines, totals.statements, len(totals.errors))
        covered = (coverage.nodes, coverage.covered, coverage.percent)
        words = (coverage.language.full_title, project.fallbacks.get(name))
        languages.append(LanguageStatus(name, coverage.language.title, *counts, *covered, *words))
    settings, from_file = project.settings, project.file_settings
    return WorkspaceStatus(
        project.indexing,
        settings.unfold,
        settings.depth,
        {"unfold": from_file.unfold, "depth": from_file.depth},
        settings.against,
        project.against_error,
        languages,
        dict(project.skipped),
    )


def register(server: Server) -> None:
    pending = False

    def notify() -> None:
        nonlocal pending
        pending = False
        try:
            server.protocol.notify(COVERAGE_CHANGED, current(server))
        except BranchlineError as error:
            server.project.warn(str(error))

    def changed() -> None:
        nonlocal pending
        if not pending:
            pending = True
            asyncio.get_running_loop().call_soon(notify)

    server.project.on_change.append(changed)
    server.request(STATUS, NoParams)(lambda _: current(server))
    server.request(EXTRAS, NoParams)(
        lambda _: [name for name, module in _EXTRAS.items() if find_spec(module)]
    )
