"""The coverage panel's page: the overview of a language, or one rule's diagram, as HTML."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

from branchline.coverage.counts import Coverage
from branchline.coverage.index import Totals
from branchline.errors import BranchlineError
from branchline.lsp.panel.subject import REPORT, VIEW, View, ViewParams
from branchline.lsp.server import Server
from branchline.lsp.status import StatusParams

if TYPE_CHECKING:
    from branchline.coverage.report.proposals import Proposals


def register(server: Server) -> None:
    planned: tuple[object, Proposals] | None = None

    def proposals_for(coverage: Coverage) -> Proposals:
        """Most edits open and close no gap, and need no new plan."""
        from branchline.coverage.report.proposals import Proposals

        nonlocal planned
        gaps = (
            coverage.layout,
            coverage.nodes,
            [bytes(map(bool, each)) for each in coverage.visits.values()],
        )
        if planned is None or planned[0] != gaps:
            planned = (gaps, Proposals(coverage))
        return planned[1]

    @server.request(VIEW, ViewParams)
    async def view(params: ViewParams) -> View:
        coverage = params.coverage(server)
        totals = None if params.only else server.project.index.totals(params.language)
        return await asyncio.to_thread(lambda: _draw(params, coverage, proposals_for(coverage), totals))

    @server.request(REPORT, StatusParams)
    async def report(_: StatusParams) -> str:
        from branchline.coverage.report import render_html

        index = server.project.index
        coverages = [server.project.coverage(name).copy() for name in index.languages()]
        if not coverages:
            raise BranchlineError("there is no PL/I or Python here to report on")
        totals = {each.language.title: index.totals(each.language.name) for each in coverages}
        return await asyncio.to_thread(render_html, dict(zip(totals, coverages)), totals=totals)


def _draw(params: ViewParams, coverage: Coverage, proposals: Proposals, totals: Totals | None) -> View:
    from branchline.coverage.report.figures import Figures
    from branchline.coverage.report.overview import overview, rule_list
    from branchline.coverage.report.rule import rule_page

    figures, rule = Figures(coverage), params.rule
    if rule is None or rule not in coverage.layout.graphs:
        page = overview(figures, proposals.next_paths, totals, params.width)
        return View(None, [], f'{rule_list(figures, None)}<main id="main">{page}</main>')
    # After D has changed, the busiest context that ends as the old one did takes its place.
    asked = (params.context or [])[::-1]
    contexts = figures.busiest(rule)
    context = max(
        contexts, key=lambda each: (list(each[::-1]) == asked, all(map(str.__eq__, each[::-1], asked)))
    )
    diagram = (context, rule)
    path = params.route(coverage, diagram) or proposals.within(diagram)
    page = rule_page(figures, diagram, path, figures.layout.contexts_of(rule), params.width)
    return View(rule, list(context), f'{rule_list(figures, rule)}<main id="main">{page}</main>')
