"""The coverage graph: a layout with a visit count on each node."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from typing import NamedTuple

from branchline.coverage.census import Census
from branchline.coverage.layout import Diagram, Layout, NodeId
from branchline.grammar.graph import Path
from branchline.languages.base import Key

NOT_IN_REFERENCE = "not used by the code compared against"


class Share(NamedTuple):
    part: int
    whole: int

    @property
    def percent(self) -> float:
        """Rounded down to two places, so that 100 means all."""
        return 10_000 * self.part // self.whole / 100 if self.whole else 100.0


class Coverage:
    def __init__(
        self, layout: Layout, summary: Mapping[Key, int], against: Coverage | None = None, target: int = 1
    ) -> None:
        """With `against`, only the nodes that it visits count. A node is covered by `target` visits."""
        self.layout, self.language, self.against, self.target = layout, layout.language, against, target
        self.reasons = layout.reasons
        """For each node of each diagram, why it does not count, or None."""
        if against:
            self.reasons = {
                diagram: [
                    reason or (None if visits else NOT_IN_REFERENCE)
                    for reason, visits in zip(reasons, against.visits[diagram])
                ]
                for diagram, reasons in layout.reasons.items()
            }
        self.visits: dict[Diagram, list[int]] = {
            diagram: [0] * len(reasons) for diagram, reasons in self.reasons.items()
        }
        self.nodes = sum(reasons.count(None) for reasons in self.reasons.values())
        self.covered = 0
        self.uses: Counter[str] = Counter()
        """How often each rule occurs."""
        self.census: Census | None = None
        """The index gives one to code that is compared against."""
        self.add(summary.items())

    def add(self, changes: Iterable[tuple[Key, int]]) -> None:
        """Count each key so many times more, or fewer."""
        diagram_of, graphs = self.layout.diagram, self.layout.graphs
        for (context, rule, children), times in changes:
            self.uses[rule] += times
            diagram = diagram_of(context, rule)
            if diagram in self.visits:  # else it is a statistic, or its clauses nest as no valid program's do
                self.visit(diagram, graphs[rule].trace(children) or (), times)

    def visit(self, diagram: Diagram, nodes: Iterable[int], times: int = 1) -> None:
        visits, reasons, target = self.visits[diagram], self.reasons[diagram], self.target
        for node in nodes:
            before = visits[node]
            visits[node] = after = before + times
            if (before < target or after < target) and reasons[node] is None:
                self.covered += (after >= target) - (before >= target)

    def copy(self) -> Coverage:
        other = copy(self)
        other.uses = self.uses.copy()
        other.visits = {diagram: visits.copy() for diagram, visits in self.visits.items()}
        return other

    def without(self, other: Coverage) -> Coverage:
        """What was counted here since `other`, an earlier copy."""
        rest = Coverage(self.layout, {}, self.against, self.target)
        for diagram, visits in self.visits.items():
            for node, (now, before) in enumerate(zip(visits, other.visits[diagram])):
                rest.visit(diagram, [node], now - before)
        return rest

    @property
    def percent(self) -> float:
        return Share(self.covered, self.nodes).percent

    @property
    def sequences(self) -> Share:
        """The covered share of the nodes that are positions in statement sequences."""
        rule = self.language.sequence_rule
        diagrams = [(context, rule) for context in self.layout.contexts] if rule else []
        counts = [n for d in diagrams for n, reason in zip(self.visits[d], self.reasons[d]) if reason is None]
        return Share(sum(count >= self.target for count in counts), len(counts))

    @property
    def constructs(self) -> Share:
        """The covered share of all other nodes."""
        covered, nodes = self.sequences
        return Share(self.covered - covered, self.nodes - nodes)

    @property
    def familiar_statements(self) -> Share | None:
        """Of the statements compared against, those that visit no uncovered node. None if unknown."""
        census = self.against and self.against.census
        if census and (statements := census.statements_without(())):
            return Share(census.statements_without(self.uncovered()), statements)
        return None

    def uncovered(self) -> Iterator[NodeId]:
        for diagram, visits in self.visits.items():
            for node, reason in enumerate(self.reasons[diagram]):
                if reason is None and visits[node] < self.target:
                    yield diagram, node

    def excluded(self) -> dict[str, int]:
        """How many nodes are left out, by reason."""
        return dict(Counter(r for reasons in self.reasons.values() for r in reasons if r).most_common())

    def by_rule(self) -> dict[str, tuple[int, int]]:
        """Each rule's covered and countable nodes, over all its contexts."""
        totals: dict[str, tuple[int, int]] = {}
        for diagram, visits in self.visits.items():
            counted = [count for count, reason in zip(visits, self.reasons[diagram]) if reason is None]
            covered, nodes = totals.get(diagram[1], (0, 0))
            totals[diagram[1]] = (
                covered + sum(count >= self.target for count in counted),
                nodes + len(counted),
            )
        return totals

    def summed(self, rule: str) -> list[int]:
        """The visits of a rule's nodes, summed over its contexts."""
        contexts = self.layout.contexts_of(rule)
        return [sum(column) for column in zip(*(self.visits[context, rule] for context in contexts))]

    def gaps(self, path: Path) -> list[int]:
        """The nodes of a path that count and are not covered."""
        visits, reasons = self.visits[path.context, path.rule], self.reasons[path.context, path.rule]
        return [node for node in path.nodes if visits[node] < self.target and reasons[node] is None]


def paths_taken(layout: Layout, summary: Iterable[Key], paths: Iterable[Path]) -> Iterator[Path]:
    """Those of `paths` along which one of the keys goes, perhaps with more turns of a loop."""
    children_in: dict[Diagram, list[tuple[str, ...]]] = {}
    for context, rule, children in summary:
        children_in.setdefault(layout.diagram(context, rule), []).append(children)
    for path in paths:
        traces = map(layout.graphs[path.rule].trace, children_in.get((path.context, path.rule), ()))
        if any(set(path.nodes).issubset(trace or ()) for trace in traces):
            yield path


def describe(layout: Layout, path: Path) -> str:
    """Such as `block in else: select_stmt allocate_stmt free_stmt`."""
    place = f" in {' > '.join(path.context)}" if path.context else ""
    return f"{path.rule}{place}: {' '.join(labels(layout, path)) or 'ε'}"


def labels(layout: Layout, path: Path) -> list[str]:
    fact = layout.language.facts.get(path.rule)
    return [
        fact.choices[symbol] if fact else layout.language.grammar.label(symbol) for symbol in path.symbols
    ]
