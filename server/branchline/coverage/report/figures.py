"""A coverage graph's counts, sorted into the heats that the views draw."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import compress
from operator import not_
from typing import NamedTuple

from branchline.coverage.counts import Coverage
from branchline.coverage.layout import Diagram, NodeId
from branchline.grammar.graph import Context, Node
from branchline.grammar.railroad import NodeView

HEATS = range(6)
"""0 is never visited."""


class Tally(NamedTuple):
    by_heat: tuple[int, ...]
    """How many countable nodes have each heat."""
    covered: int

    @property
    def nodes(self) -> int:
        return sum(self.by_heat)

    @property
    def is_unused(self) -> bool:
        return 0 < self.by_heat[0] == self.nodes

    @property
    def percent(self) -> str:
        """Rounded down, so that 100% means all."""
        return f"{100 * self.covered // self.nodes}%" if self.nodes else "–"


def total(tallies: Iterable[Tally]) -> Tally:
    by_heat, covered = zip(*tallies)
    return Tally(tuple(map(sum, zip(*by_heat))), sum(covered))


def position(node: Node, unfold: int) -> str:
    """Such as `item 2 of 3 or more`; empty outside a repetition."""
    if node.position > unfold:
        return f"item {node.position} or later"
    return (
        f"item {node.position} of {node.length}{' or more' * (node.length > unfold)}" if node.length else ""
    )


class Figures:
    """Holds as long as the coverage does not change."""

    def __init__(self, coverage: Coverage, marks: Mapping[NodeId, str] | None = None) -> None:
        self.coverage, self.layout, self.marks = coverage, coverage.layout, marks or {}
        most = max(max(visits) for visits in coverage.visits.values())
        base = next((base for base in (2, 3, 5) if base**5 > most), 10)
        self.thresholds = [base**power for power in range(5)]
        """The least count of each heat from 1 up. A small workspace gets as many colours as a large one."""

    def heat(self, visits: int) -> int:
        return bisect_right(self.thresholds, visits)

    @cached_property
    def by_diagram(self) -> dict[Diagram, Tally]:
        tallies = {}
        for diagram, visits in self.coverage.visits.items():
            by_heat, covered = [0 for _ in HEATS], 0
            for count, nodes in Counter(compress(visits, map(not_, self.coverage.reasons[diagram]))).items():
                by_heat[self.heat(count)] += nodes
                covered += nodes * (count >= self.coverage.target)
            tallies[diagram] = Tally(tuple(by_heat), covered)
        return tallies

    @cached_property
    def by_rule(self) -> dict[str, Tally]:
        return {
            rule: total(self.by_diagram[context, rule] for context in self.layout.contexts_of(rule))
            for rule in self.layout.graphs
        }

    def busiest(self, rule: str) -> list[Context]:
        """The rule's contexts, the most visited first."""
        return sorted(
            self.layout.contexts_of(rule), key=lambda context: -sum(self.coverage.visits[context, rule])
        )

    def label(self, rule: str, node: int) -> str:
        """An ε, the way past an optional part, is labelled in words."""
        is_epsilon = not self.layout.graphs[rule].nodes[node].symbol
        return "(none)" if is_epsilon else self.layout.label(rule, node).replace("`", "")

    def node_views(self, diagram: Diagram) -> list[NodeView]:
        rule = diagram[1]
        graphs, reasons = self.layout.graphs, self.coverage.reasons[diagram]
        return [
            NodeView(
                self.label(rule, index),
                visits,
                self.heat(visits),
                node.symbol if node.symbol in graphs else None,
                reasons[index],
                "; ".join(
                    filter(None, (position(node, self.layout.unfold), self.marks.get((diagram, index))))
                ),
            )
            for index, (node, visits) in enumerate(zip(graphs[rule].nodes, self.coverage.visits[diagram]))
        ]
