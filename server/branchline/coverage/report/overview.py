"""One language at a glance: the percentage, all its nodes, the next paths, and its rules."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

from branchline.coverage.index import Totals
from branchline.coverage.report.figures import HEATS, Figures, total
from branchline.coverage.report.mosaic import mosaics
from branchline.coverage.report.pieces import bar, gain, goes_to, line_map, percentage, place
from branchline.grammar.expression import symbols
from branchline.grammar.graph import Path
from branchline.wording import plural


def overview(figures: Figures, paths: Sequence[Path], totals: Totals | None, width: int) -> str:
    return (
        _summary(figures, totals) + mosaics(figures, width) + _next_paths(figures, paths) + _left_out(figures)
    )


def _summary(figures: Figures, totals: Totals | None) -> str:
    coverage, layout = figures.coverage, figures.layout
    rules = [tally for tally in figures.by_rule.values() if tally.nodes]
    facts = [
        (sum(tally.by_heat[0] for tally in rules), "nodes never visited"),
        (sum(tally.by_heat[0] == tally.nodes for tally in rules), f"of {plural(len(rules), 'rule')} unused"),
    ]
    if totals:
        facts.append((totals.lines, f"lines in {plural(totals.files, 'file')}"))
        facts += [(len(totals.errors), "errors" if totals.errors[1:] else "error")] * bool(totals.errors)
    cells = "".join(f"<li><b>{number:,}</b>{words}</li>" for number, words in facts)
    compared = " that the code compared against uses" if coverage.against else ""
    often = f" at least {coverage.target} times" if coverage.target > 1 else ""
    return (
        f'<div class="summary">{_ring(figures)}<div>'
        f"<h1>{escape(coverage.language.title)} grammar coverage</h1>"
        f'<p>The code visits <b id="covered">{coverage.covered:,}</b> of the {plural(coverage.nodes, "node")}'
        f"{compared}{often}, with N={layout.unfold} and D={layout.depth}.</p>"
        f'<ul class="facts">{cells}</ul></div></div>'
    )


def _ring(figures: Figures) -> str:
    whole = total(figures.by_rule.values())
    circle = f'cx="60" cy="60" r="51" pathLength="{whole.nodes or 1}"'
    arcs, length = [], sum(whole.by_heat[1:])
    for heat in HEATS[1:]:
        arcs.append(f'<circle class="heat{heat}" {circle} stroke-dasharray="{length} {whole.nodes}"/>')
        length -= whole.by_heat[heat]
    percent = percentage(figures.coverage.percent)
    return (
        f'<svg class="ring" viewBox="0 0 120 120" role="img" aria-label="{percent}% covered">'
        f'<g transform="rotate(-90 60 60)"><circle class="heat0" {circle}/>{"".join(arcs)}</g>'
        f'<text x="60" y="69">{percent}<tspan>%</tspan></text></svg>'
    )


def _next_paths(figures: Figures, paths: Sequence[Path]) -> str:
    cards = "".join(
        f'<button class="card" id="path{index}" {goes_to(path.rule, path.context, path)}><span class="where">'
        f"<code>{escape(path.rule)}</code>{' in ' * bool(path.context)}{place(path.context)}"
        f"</span>{line_map(figures, path)}{gain(figures, path)}</button>"
        for index, path in enumerate(paths)
    )
    return f'<h2>Next under-covered paths</h2><div class="cards">{cards}</div>' if paths else ""


def _left_out(figures: Figures) -> str:
    excluded = figures.coverage.excluded()
    rows = "".join(f"<tr><td>{nodes:,}</td><td>{escape(why)}</td></tr>" for why, nodes in excluded.items())
    title = f"Left out of the percentage: {plural(sum(excluded.values()), 'node')}"
    return f'<details id="left-out"><summary>{title}</summary><table>{rows}</table></details>' if rows else ""


def rule_list(figures: Figures, current: str | None) -> str:
    """From the least covered up. Search looks at a rule's name and at the words in its diagram."""
    grammar, tallies = figures.coverage.language.grammar, figures.by_rule

    def need(rule: str) -> tuple[float, int]:
        nodes = tallies[rule].nodes
        return tallies[rule].covered / nodes if nodes else 2, -nodes

    rows: list[str] = []
    for rule in sorted(tallies, key=need):
        tally = tallies[rule]
        words = dict.fromkeys(
            grammar.label(s) for s in symbols(grammar.rules[rule]) if s not in grammar.rules
        )
        rows.append(
            f'<button id="rule-{escape(rule)}" {goes_to(rule)} data-words="{escape(" ".join(words))}" '
            f'tabindex="{-bool(rows)}" aria-current="{str(rule == current).lower()}">'
            f"<code>{escape(rule)}</code><span>{tally.covered:,}/{tally.nodes:,}</span>{bar(tally)}</button>"
        )
    return (
        '<nav class="rules" aria-label="Rules"><div class="find">'
        '<input id="search" type="search" '
        'placeholder="Find a rule, keyword or built-in" aria-label="Find a rule">'
        "</div><h2>Rules <small>least covered first</small></h2>"
        f'<div class="list">{"".join(rows)}<p class="none">No rule matches.</p></div></nav>'
    )
