"""The list of rules, with the words by which `page.js` finds each of them."""

from __future__ import annotations

from functools import lru_cache
from html import escape

from branchline.coverage.gaps import shipped_coverage
from branchline.coverage.layout import Layout
from branchline.coverage.naming import naming
from branchline.coverage.report.figures import Figures
from branchline.coverage.report.pieces import bar, encoded, goes_to

UNUSED = "unused"
"""The search for the rules that the code never uses."""


def rule_list(figures: Figures, current: str | None) -> str:
    """From the least covered up."""
    tallies = figures.by_rule

    def need(rule: str) -> tuple[float, int]:
        nodes = tallies[rule].nodes
        return tallies[rule].covered / nodes if nodes else 2, -nodes

    phrases, spellings = _search_terms(figures.layout)
    rows: list[str] = []
    for rule in sorted(tallies, key=need):
        tally = tallies[rule]
        rows.append(
            f'<button id="rule-{escape(rule)}" {goes_to(rule)} tabindex="{-bool(rows)}" '
            f'data-words="{phrases[rule]}{f"&#10;{UNUSED}" * tally.is_unused}" '
            f'data-common="{_commonness(figures.layout)[rule]}" '
            f'aria-current="{str(rule == current).lower()}">'
            f"<code>{escape(rule)}</code><span>{tally.covered:,}/{tally.nodes:,}</span>{bar(tally)}</button>"
        )
    return (
        f'<nav class="rules" aria-label="Rules"><div class="find" data-spellings="{spellings}">'
        '<input id="search" type="search" '
        'placeholder="Find a statement or keyword" aria-label="Find">'
        "</div><h2>Rules <small>least covered first</small></h2>"
        f'<div class="list">{"".join(rows)}<p class="none">No rule matches.</p></div></nav>'
    )


@lru_cache(maxsize=4)
def _commonness(layout: Layout) -> dict[str, int]:
    """The logarithm of how often public code uses each rule."""
    return {rule: max(shipped_coverage(layout).summed(rule)).bit_length() for rule in layout.graphs}


@lru_cache(maxsize=4)
def _search_terms(layout: Layout) -> tuple[dict[str, str], str]:
    """As attribute values: each rule's phrases, one a line, and the usual spelling of each other one."""
    language, grammar = layout.language, layout.language.grammar
    phrases = {}
    for rule, graph in layout.graphs.items():
        found = [language.facts[rule].title if rule in language.facts else language.describe(rule)]
        found += (
            layout.label(rule, n) for n, node in enumerate(graph.nodes) if node.symbol in grammar.terminals
        )
        if layout.contexts_of(rule) == [()] and rule != language.sequence_rule:
            found += (names.construct for names in naming(layout).of(((), rule)))
        phrases[rule] = escape("\n".join(dict.fromkeys(found)).replace("`", ""))
    spellings = {
        other.lower(): grammar.label(symbol).lower()
        for symbol in grammar.terminals
        for other in language.spellings(symbol)
    }
    return phrases, encoded(spellings)
