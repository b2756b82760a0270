"""One language at a glance: its figures, its gaps, and all its nodes."""

from __future__ import annotations

from html import escape

from branchline.coverage.counts import Coverage, Share
from branchline.coverage.gaps import shipped_coverage
from branchline.coverage.index import Totals
from branchline.coverage.report.analysis import GapAnalysis
from branchline.coverage.report.figures import Figures, total
from branchline.coverage.report.gap_list import gap_lists
from branchline.coverage.report.mosaic import mosaics
from branchline.coverage.report.pieces import bar, percentage
from branchline.coverage.report.rule_list import UNUSED
from branchline.wording import plural


def overview(figures: Figures, analysis: GapAnalysis, totals: Totals | None, width: int) -> str:
    coverage = figures.coverage
    return (
        _summary(figures, analysis, totals)
        + gap_lists(analysis.gaps, coverage.against is not None)
        + mosaics(figures, width)
        + _explanation(coverage)
        + _left_out(coverage)
    )


def _summary(figures: Figures, analysis: GapAnalysis, totals: Totals | None) -> str:
    coverage = figures.coverage
    shares = {
        "of constructs": coverage.constructs,
        "of sequences": coverage.sequences,
        "of the compared statements hold nothing unseen": analysis.familiar_statements or Share(0, 0),
    }
    parts = "".join(
        f'<li title="{share.part:,} of {share.whole:,}"><b>{percentage(share.percent)}%</b> {words}</li>'
        for words, share in shares.items()
        if share.whole
    )
    return (
        f"<h1>{escape(coverage.language.full_title)} grammar coverage</h1>"
        f'<ul class="figures"><li class="total"><b>{percentage(coverage.percent)}%</b>'
        f"{bar(total(figures.by_rule.values()))}</li>{parts}</ul>"
        f'<p class="verdict">{_verdict(coverage)}</p><p class="counts">{_counts(figures, totals)}</p>'
    )


def _verdict(coverage: Coverage) -> str:
    """What the percentage is of, and what would be a good one."""
    often = f" at least {coverage.target} times" if coverage.target > 1 else ""
    made = f'<b id="covered">{coverage.covered:,}</b> of the {plural(coverage.nodes, "choice")}'
    if coverage.against:
        return f"{made} that the code compared against makes are made here{often}. Aim at 100%."
    public = shipped_coverage(coverage.layout)
    usual = f"Common public code makes {public.percent:.0f}%; only" if public.covered else "Only"
    return f"{made} in the language are made{often}. {usual} training and test sets need 100%."


def _counts(figures: Figures, totals: Totals | None) -> str:
    rules = [tally for tally in figures.by_rule.values() if tally.nodes]
    unused = sum(tally.is_unused for tally in rules)
    items = [f"{plural(totals.lines, 'line')} in {plural(totals.files, 'file')}"] if totals else []
    if unused:
        words = f"{unused:,} of {plural(len(rules), 'rule')} unused"
        items.append(f'<button class="link" id="unused" data-search="{UNUSED}">{words}</button>')
    if totals and totals.errors:
        items.append(
            f'<button class="link" id="errors" data-errors>{plural(len(totals.errors), "error")}</button>'
        )
    if totals and totals.missing_members:
        hint = "Their names are of unknown type. The setting for include folders says where else to look."
        missing = f"{len(totals.missing_members):,} of {plural(totals.members, 'included member')} not found"
        items.append(f'<span title="{hint}">{missing}</span>')
    return " · ".join(items)


def _explanation(coverage: Coverage) -> str:
    layout = coverage.layout
    return (
        '<details id="explanation"><summary>How this is counted</summary>'
        "<p>Each rule of the grammar is a diagram. A <b>choice</b>, which the command line calls a node, is "
        "one box in a diagram: a keyword, an option, a part that is left out, a construct inside another, "
        "or a fact such as a conversion between two types.</p>"
        f"<p>In a list or a sequence of statements, the first {plural(layout.unfold, 'item')} count apart "
        f"(N={layout.unfold}). A sequence also counts apart for the {plural(layout.depth, 'block')} around "
        f"it, such as a loop or an else (D={layout.depth}). Higher numbers give a lower percentage."
        "</p></details>"
    )


def _left_out(coverage: Coverage) -> str:
    excluded = coverage.excluded()
    rows = "".join(f"<tr><td>{nodes:,}</td><td>{escape(why)}</td></tr>" for why, nodes in excluded.items())
    title = f"Left out of the percentage: {plural(sum(excluded.values()), 'choice')}"
    return f'<details id="left-out"><summary>{title}</summary><table>{rows}</table></details>' if rows else ""
