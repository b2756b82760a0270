"""The coverage panel's page, which is the overview of a language or one rule's diagram, and the report."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

import attrs

from branchline.coverage.counts import Coverage
from branchline.coverage.index import Totals
from branchline.errors import BranchlineError
from branchline.lsp.panel.subject import PanelSubject
from branchline.lsp.server import Server

if TYPE_CHECKING:
    from branchline.coverage.report.analysis import GapAnalysis

VIEW = "branchline/view"
REPORT = "branchline/report"


@attrs.define(kw_only=True)
class ViewParams(PanelSubject):
    width: int = attrs.field(default=800, validator=attrs.validators.ge(100))
    """The pixels that a diagram may take."""


@attrs.define
class View:
    rule: str | None
    context: list[str]
    """The nearest to what was asked for at the present D."""
    html: str


@attrs.define
class ReportParams:
    only: str | None = None
    """The URI of the one open document to report on, in place of the workspace."""


def register(server: Server) -> None:
    latest: GapAnalysis | None = None

    def analysis_of(coverage: Coverage) -> GapAnalysis:
        from branchline.coverage.report.analysis import GapAnalysis

        nonlocal latest
        analysis = latest = latest if latest and latest.holds_for(coverage) else GapAnalysis(coverage)
        return analysis

    @server.request(VIEW, ViewParams)
    async def view(params: ViewParams) -> View:
        coverage, totals = params.coverage(server), params.totals(server)
        return await asyncio.to_thread(lambda: _draw(params, coverage, analysis_of(coverage), totals))

    @server.request(REPORT, ReportParams)
    async def report(params: ReportParams) -> str:
        from branchline.coverage.report import render_html

        names = server.project.languages()
        if params.only:
            buffer = server.buffer(params.only)
            names = [buffer.language.name] if buffer and buffer.language else []
        if not names:
            raise BranchlineError("there is no PL/I or Python here to report on; open a folder that has some")
        coverages, totals = {}, {}
        for subject in (PanelSubject(language=name, only=params.only) for name in names):
            title = (coverage := subject.coverage(server)).language.title
            coverages[title], totals[title] = coverage, subject.totals(server)
        return await asyncio.to_thread(render_html, coverages, totals=totals)


def _draw(params: ViewParams, coverage: Coverage, analysis: GapAnalysis, totals: Totals) -> View:
    from branchline.coverage.report.figures import Figures
    from branchline.coverage.report.overview import overview
    from branchline.coverage.report.rule import rule_page
    from branchline.coverage.report.rule_list import rule_list

    figures, rule = Figures(coverage), params.rule
    if rule is None or rule not in coverage.layout.graphs:
        page = overview(figures, analysis, totals, params.width)
        return View(None, [], f'{rule_list(figures, None)}<main id="main">{page}</main>')
    # After D has changed, the busiest context that ends as the old one did takes its place.
    asked = (params.context or [])[::-1]
    contexts = figures.busiest(rule)
    context = max(
        contexts, key=lambda each: (list(each[::-1]) == asked, all(map(str.__eq__, each[::-1], asked)))
    )
    diagram = (context, rule)
    path = params.route(coverage, diagram) or analysis.proposed_path(diagram)
    page = rule_page(figures, diagram, path, figures.layout.contexts_of(rule), [params.width])
    return View(rule, list(context), f'{rule_list(figures, rule)}<main id="main">{page}</main>')
