"""The HTML report of a run: its curve, and the coverage of the input, of the new programs and of both."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

from branchline.coverage.counts import Coverage
from branchline.coverage.report import render_html
from branchline.generation.track import Track
from branchline.wording import plural

_WIDTH, _HEIGHT, _MARGIN = 640, 260, 44


def render(tracks: Sequence[Track]) -> str:
    coverages: dict[str, Coverage] = {}
    summary = []
    for track in tracks:
        title, generated = track.coverage.language.title, track.coverage.without(track.before)
        coverages |= {
            f"{title} input": track.before,
            f"{title} generated": generated,
            f"{title} both": track.coverage,
        }
        rows = {
            "The input": track.before,
            plural(track.programs, "generated program"): generated,
            "Both": track.coverage,
        }
        table = "".join(
            f"<tr><td>{name}</td><td>{part.covered:,} of {part.nodes:,} nodes</td>"
            f"<td><b>{part.percent}%</b></td></tr>"
            for name, part in rows.items()
        )
        stopped = f"<p>The run stopped early, because {escape(track.stopped)}.</p>" if track.stopped else ""
        summary.append(f"<h2>{escape(title)}</h2><table>{table}</table>{stopped}{_curve(track)}")
    sections = {"Summary": "<h1>Coverage before and after</h1>" + "".join(summary)}
    return render_html(coverages, sections=sections, title="Augmentation")


def _curve(track: Track) -> str:
    def x(programs: float) -> str:
        return f"{_MARGIN + (_WIDTH - 2 * _MARGIN) * programs / max(track.programs, 1):.1f}"

    def y(percent: float) -> str:
        return f"{_HEIGHT - _MARGIN - (_HEIGHT - 1.5 * _MARGIN) * percent / 100:.1f}"

    points = " ".join(
        f"{x(n)},{y(percent)}" for n, percent in [*track.curve, (track.programs, track.coverage.percent)]
    )
    grid = "".join(
        f'<path d="M{x(0)} {y(percent)}H{_WIDTH - _MARGIN}" stroke="currentColor" opacity=".15"/>'
        f'<text x="{_MARGIN - 6}" y="{y(percent)}" dy="4" text-anchor="end">{percent}%</text>'
        for percent in range(0, 101, 25)
    )
    ticks = "".join(
        f'<text x="{x(n)}" y="{y(0)}" dy="18" text-anchor="middle">{n:,}</text>'
        for n in sorted({track.programs * quarter // 4 for quarter in range(5)})
    )
    return (
        f'<svg role="img" aria-label="Coverage by number of programs" width="{_WIDTH}" height="{_HEIGHT}" '
        f'fill="currentColor" font-size="11">{grid}{ticks}'
        f'<text x="{_WIDTH / 2}" y="{y(0)}" dy="36" text-anchor="middle">programs</text>'
        f'<polyline points="{points}" fill="none" stroke="#12a56b" stroke-width="2.5"/></svg>'
    )
