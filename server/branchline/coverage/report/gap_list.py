"""The ranked gaps: what the code never uses, in the language's own words."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

from branchline.coverage.gaps import Gap
from branchline.coverage.report.pieces import encoded, goes_to
from branchline.wording import plural

_CONSTRUCTS, _SEQUENCES = (12, 200), (4, 16)
"""How many are in sight, and how many are listed once the rest is unfolded."""


def gap_lists(gaps: Sequence[Gap], compared: bool) -> str:
    if not gaps:
        everything = "that the code compared against uses" if compared else "that counts"
        return f"<h2>No gaps</h2><p>The code has every construct {everything}.</p>"
    constructs, sequences = ([gap for gap in gaps if gap.is_sequence == wanted] for wanted in (False, True))
    order = "the most used first" if compared else "the most common first"
    note = order if gaps[0].uses or gaps[0].common else ""
    return _section("constructs", "Never used", note, constructs, *_CONSTRUCTS) + _section(
        "sequences", "Statements that never stand in these positions", "", sequences, *_SEQUENCES
    )


def _section(key: str, heading: str, note: str, gaps: Sequence[Gap], shown: int, listed: int) -> str:
    if not gaps:
        return ""
    rows = [_row(gap) for gap in gaps[:listed]]
    html = f'<h2>{heading} <small>{note}</small></h2><ol class="gaps" id="{key}">{"".join(rows[:shown])}</ol>'
    if rest := len(gaps) - len(rows):
        rows.append(f'<li class="rest">The search and the diagrams have the other {rest:,}.</li>')
    if rows[shown:]:
        html += (
            f'<details class="more" id="more-{key}"><summary>{len(gaps) - shown:,} more</summary>'
            f'<ol class="gaps">{"".join(rows[shown:])}</ol></details>'
        )
    return html


def _row(gap: Gap) -> str:
    (context, rule), node = gap.nodes[0]
    weight = f"{plural(gap.uses, 'use')} in {plural(gap.files, 'file')}" if gap.uses else ""
    weight = f'<span class="common">{gap.common:,} in public code</span>' if gap.common else weight
    return (
        f'<li><button class="gap" data-gap="{encoded({"rule": rule, "context": context, "node": node})}">'
        f'<span class="name">{construct_html(gap.construct)}</span><small>{weight}</small>'
        f'<span class="link live">Example</span></button>'
        f'<button class="link live" {goes_to(rule, context)}>Diagram</button></li>'
    )


def construct_html(name: str) -> str:
    """A construct's name may set code in backticks."""
    parts = map(escape, name.split("`"))
    return "".join(f"<code>{part}</code>" if index % 2 else part for index, part in enumerate(parts))
