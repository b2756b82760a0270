"""The HTML report of a run: its curve, and the coverage of the input, of the new programs and of both."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

from branchline.coverage.counts import Coverage
from branchline.coverage.report import render_html
from branchline.generation.language_run import LanguageRun
from branchline.generation.shortfall import Shortfall, gaps_left, given_up
from branchline.wording import plural

_WIDTH, _HEIGHT, _MARGIN = 640, 260, 44


def render(runs: Sequence[LanguageRun]) -> str:
    coverages: dict[str, Coverage] = {}
    summary = []
    for run in runs:
        title, generated = run.coverage.language.full_title, run.coverage.without(run.before)
        parts = {"input": run.before, "generated": generated, "both": run.coverage}
        coverages |= {
            f"{title} {name}": parts[name] for name in (parts if run.before.uses else ["generated"])
        }
        rows = {
            "The input": run.before,
            plural(run.programs, "generated program"): generated,
            "Both": run.coverage,
        }
        table = "".join(
            f"<tr><td>{name}</td><td>{part.covered:,} of {part.nodes:,} nodes</td>"
            f"<td><b>{part.percent}%</b></td></tr>"
            for name, part in rows.items()
        )
        stopped = f"<p>The run stopped early, because {escape(run.stopped)}.</p>" if run.stopped else ""
        summary.append(f"<h2>{escape(title)}</h2><table>{table}</table>{stopped}{_curve(run)}")
        summary.append(_listing("Given up, because your command refuses them", given_up(run)))
        summary.append(_listing("Not reached", gaps_left(run) if run.stopped else []))
    sections = {"Summary": "<h1>Coverage before and after</h1>" + "".join(summary)}
    return render_html(coverages, sections=sections, title="Augmentation")


def _listing(title: str, shortfalls: Sequence[Shortfall]) -> str:
    rows = "".join(f"<tr><td>{escape(name)}</td><td>{escape(why)}</td></tr>" for name, why in shortfalls)
    return f"<h3>{title}</h3><table>{rows}</table>" if rows else ""


def _curve(run: LanguageRun) -> str:
    def x(programs: float) -> str:
        return f"{_MARGIN + (_WIDTH - 2 * _MARGIN) * programs / max(run.programs, 1):.1f}"

    def y(percent: float) -> str:
        return f"{_HEIGHT - _MARGIN - (_HEIGHT - 1.5 * _MARGIN) * percent / 100:.1f}"

    points = " ".join(
        f"{x(n)},{y(percent)}" for n, percent in [*run.curve, (run.programs, run.coverage.percent)]
    )
    grid = "".join(
        f'<path d="M{x(0)} {y(percent)}H{_WIDTH - _MARGIN}" stroke="currentColor" opacity=".15"/>'
        f'<text x="{_MARGIN - 6}" y="{y(percent)}" dy="4" text-anchor="end">{percent}%</text>'
        for percent in range(0, 101, 25)
    )
    ticks = "".join(
        f'<text x="{x(n)}" y="{y(0)}" dy="18" text-anchor="middle">{n:,}</text>'
        for n in sorted({run.programs * quarter // 4 for quarter in range(5)})
    )
    return (
        f'<svg role="img" aria-label="Coverage by number of programs" width="{_WIDTH}" height="{_HEIGHT}" '
        f'fill="currentColor" font-size="11">{grid}{ticks}'
        f'<text x="{_WIDTH / 2}" y="{y(0)}" dy="36" text-anchor="middle">programs</text>'
        f'<polyline points="{points}" fill="none" stroke="#12a56b" stroke-width="2.5"/></svg>'
    )
