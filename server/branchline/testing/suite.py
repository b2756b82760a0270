"""Testing a tool on a whole set."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from branchline.processes import Workers
from branchline.processes.commands import Command
from branchline.testing.grouping import FailureGroup, Triage
from branchline.testing.report import ToolReport
from branchline.testing.sets import SetProgram
from branchline.testing.verdicts import Tool, ToolVerdict


def run_suite(
    programs: Sequence[SetProgram],
    tool: Tool,
    reference: Command | None,
    workers: Workers,
    reduce_seconds: float,
    on_progress: Callable[[str, int, int], None] = lambda stage, done, total: None,
) -> ToolReport:
    verdicts: list[ToolVerdict] = []
    failed = explained = 0
    for verdict in workers.map(tool, programs):
        verdicts.append(verdict)
        failed += verdict.failure is not None
        on_progress(f"Testing, {failed:,} failed", len(verdicts), len(programs))

    def on_group(count: int) -> None:
        nonlocal explained
        explained += count
        on_progress("Finding the causes", explained, failed)

    groups: list[FailureGroup] = []
    for language in dict.fromkeys(
        each.language for each, verdict in zip(programs, verdicts) if verdict.failure
    ):
        on_group(0)
        own = [at for at, program in enumerate(programs) if program.language == language]
        triage = Triage(tool, reference, workers, reduce_seconds, on_group)
        groups += triage.groups([programs[at] for at in own], [verdicts[at] for at in own])
    return ToolReport(programs, failed, sorted(groups, key=lambda group: -len(group.ids)))
