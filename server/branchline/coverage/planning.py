"""Choosing the paths to write next.

The strategy `shortest` is that of Saito, Tateishi and Katsuno. `deficit` covers a graph with far fewer paths.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from graphlib import TopologicalSorter
from operator import add
from random import Random
from typing import Literal

from branchline.coverage.counts import Coverage
from branchline.coverage.gaps import shipped_coverage
from branchline.coverage.layout import Diagram
from branchline.grammar.graph import Graph, Path

Strategy = Literal["deficit", "shortest", "random"]

SHORTEST_AT_ONCE = 20
_TRIES = 40
_PLAIN_STEP = 0.05
"""What each node adds to a plain path, beside its rarity, so that the shorter of two common ones wins."""
_NO_PATH = float("-inf")


class Planner:
    """Each path is counted as if it were written, on a copy of the coverage, so the next one differs."""

    def __init__(
        self,
        coverage: Coverage,
        rng: Random,
        *,
        weights: Mapping[str, float] | None = None,
        given_up: Collection[tuple[Diagram, int]] = (),
    ) -> None:
        """`weights` scale the deficit of a rule or terminal. Nodes `given_up` on are not aimed at."""
        self.coverage, self.rng, self.target = coverage.copy(), rng, coverage.target
        self.layout = coverage.layout
        self.worth = {diagram: self._worth(diagram, weights or {}) for diagram in coverage.visits}
        for diagram, node in given_up:
            self.worth[diagram][node] = 0

    def _worth(self, diagram: Diagram, weights: Mapping[str, float]) -> list[float]:
        """What one missing visit of each node is worth."""
        against = self.coverage.against
        reasons = self.coverage.reasons[diagram]
        worth: Sequence[float] = against.visits[diagram] if against else [1] * len(reasons)
        if weights:
            nodes, scale = self.layout.graphs[diagram[1]].nodes, weights.get(diagram[1], 1)
            worth = [each * weights.get(node.symbol or "", scale) for each, node in zip(worth, nodes)]
        return [0 if reason else each for each, reason in zip(worth, reasons)]

    def paths(self, strategy: Strategy = "deficit", within: Diagram | None = None) -> Iterator[Path]:
        """Without end, unless no node can be aimed at. When no deficit is left, the target rises."""
        diagrams = [within] if within else list(self.worth)
        choose = {"deficit": self._deficit, "shortest": self._shortest, "random": self._random}[strategy]
        while counts := [
            count
            for diagram in diagrams
            for count, each in zip(self.coverage.visits[diagram], self.worth[diagram])
            if each
        ]:
            self.target = max(self.target, min(counts) + 1)
            for path in choose([diagram for diagram in diagrams if any(self._gains(diagram))]):
                self.coverage.visit((path.context, path.rule), path.nodes)
                yield path

    def through(self, diagram: Diagram, node: int) -> Path | None:
        """The path through one node that closes the most other gaps."""
        gains = self._gains(diagram)
        gains[node] = 1 + 2 * sum(gains) + len(gains)
        return self._best(diagram, gains, partial(_visits, node))

    def plainest(self, diagram: Diagram, node: int) -> Path | None:
        """The path through one node that otherwise keeps to those that are common, here or in real code."""
        usual = (self.coverage.against or shipped_coverage(self.layout)).visits[diagram]
        counts = map(add, self.coverage.visits[diagram], usual)
        scores = [-(1 + self.rng.random() / 100) * (_PLAIN_STEP + 1 / (count + 1)) for count in counts]
        scores[node] = 3 * len(scores)
        paths = (self._highest(diagram, scores, strict) for strict in (True, False))
        return next((path for path in paths if path and node in path.nodes and self._acceptable(path)), None)

    def _gains(self, diagram: Diagram) -> list[float]:
        target = self.target
        return [
            each * (target - count) if count < target else 0
            for each, count in zip(self.worth[diagram], self.coverage.visits[diagram])
        ]

    def _deficit(self, diagrams: list[Diagram]) -> Iterator[Path]:
        """Always the path with the greatest sum of max(0, target - count), in any diagram."""
        heap: list[tuple[float, float, Path]] = []

        def offer(diagram: Diagram) -> None:
            gains = self._gains(diagram)
            if not any(gains):
                return
            best = self._best(diagram, gains, lambda path: any(gains[node] for node in path.nodes))
            if path := best or self._through_any_gap(diagram):
                heapq.heappush(heap, (-sum(gains[node] for node in path.nodes), self.rng.random(), path))

        for diagram in diagrams:
            offer(diagram)
        while heap:
            path = heapq.heappop(heap)[2]
            yield path
            offer((path.context, path.rule))

    def _through_any_gap(self, diagram: Diagram) -> Path | None:
        """Where the language refuses a strategy's paths, aim at single gaps, and give up those that fail."""
        for node, gain in enumerate(self._gains(diagram)):
            if gain:
                only = [float(other == node) for other in range(len(self.worth[diagram]))]
                if path := self._best(diagram, only, partial(_visits, node), keep=1):
                    return path
                self.worth[diagram][node] = 0
        return None

    def _best(
        self, diagram: Diagram, gains: list[float], useful: Callable[[Path], bool], keep: float = 0.5
    ) -> Path | None:
        """Ties go to the shorter path, then by chance. A retry aims at the share `keep` of the gaps."""
        chance = self.rng.random
        step = min(filter(None, gains)) / (4 * len(gains))
        scores = [gain - step * (1 + chance() / 2) for gain in gains]
        for attempt in range(_TRIES):
            path = self._highest(diagram, scores, strict=attempt < _TRIES // 2)
            if path and useful(path) and self._acceptable(path):
                return path
            scores = [gain * (chance() < keep) + step * (chance() - 0.6) for gain in gains]
        return None

    def _acceptable(self, path: Path) -> bool:
        """In an ambiguous grammar, what one path spells may be counted along another."""
        language = self.layout.language
        if language.ambiguous and self.layout.graphs[path.rule].trace(path.symbols) != list(path.nodes):
            return False
        return language.allows(path)

    def _highest(self, diagram: Diagram, scores: Sequence[float], strict: bool) -> Path | None:
        """The path with the highest sum of scores, by one pass in topological order.

        A `strict` one keeps to the nodes of the code compared against. That fails where this code reaches a
        node only through one that is excluded.
        """
        reasons = (self.coverage if strict else self.layout).reasons[diagram]
        context, rule = diagram
        graph = self.layout.graphs[rule]
        total = [_NO_PATH if reason else score for score, reason in zip(scores, reasons)]
        total += [0.0] * (len(graph.symbols) - len(total))
        then = [0] * len(total)
        for vertex, successors in _backwards(graph):
            then[vertex] = best = max(successors, key=total.__getitem__) if successors[1:] else successors[0]
            total[vertex] += total[best]
        if total[graph.start] == _NO_PATH:
            return None
        vertices = [graph.start]
        while vertices[-1] != graph.end:
            vertices.append(then[vertices[-1]])
        return graph.spell(rule, context, vertices)

    def _shortest(self, diagrams: list[Diagram]) -> Iterator[Path]:
        """The 20 shortest paths of the diagrams with a gap, a node being as long as its count plus 1."""
        found = {diagram: self._shortest_in(diagram) for diagram in diagrams}
        while found:
            ranked = (entry for entries in found.values() for entry in entries)
            paths = [
                path for _, path in heapq.nsmallest(SHORTEST_AT_ONCE, ranked, key=lambda entry: entry[0])
            ]
            yield from paths
            for diagram in dict.fromkeys((path.context, path.rule) for path in paths) or list(found):
                found[diagram] = self._shortest_in(diagram) if any(self._gains(diagram)) else []
                if not found[diagram]:
                    yield from iter(partial(self._through_any_gap, diagram), None)
                    del found[diagram]

    def _shortest_in(self, diagram: Diagram) -> list[tuple[int, Path]]:
        context, rule = diagram
        graph = self.layout.graphs[rule]
        blocked = {node for node, reason in enumerate(self.coverage.reasons[diagram]) if reason}
        lengths = [count + 1 for count in self.coverage.visits[diagram]]
        found = k_shortest(graph, lengths, SHORTEST_AT_ONCE, blocked)
        spelled = [(length, graph.spell(rule, context, vertices)) for length, vertices in found]
        return [entry for entry in spelled if self._acceptable(entry[1])]

    def _random(self, diagrams: list[Diagram]) -> Iterator[Path]:
        """A random walk through a random diagram that has a gap."""
        while diagrams:
            diagram = self.rng.choice(diagrams)
            walks = filter(None, (self._walk(diagram) for _ in range(_TRIES)))
            path = next(filter(self._acceptable, walks), None)
            if path := path or self._through_any_gap(diagram):
                yield path
            if not any(self._gains(diagram)):
                diagrams.remove(diagram)

    def _walk(self, diagram: Diagram) -> Path | None:
        context, rule = diagram
        graph = self.layout.graphs[rule]
        passable = [not reason for reason in self.coverage.reasons[diagram]]
        passable += [True] * (len(graph.symbols) - len(passable))
        ways = {}
        for vertex, successors in _backwards(graph):
            ways[vertex] = [after for after in successors if passable[after]]
            passable[vertex] &= bool(ways[vertex])
        if not passable[graph.start]:
            return None
        vertices = [graph.start]
        while vertices[-1] != graph.end:
            vertices.append(self.rng.choice(ways[vertices[-1]]))
        return graph.spell(rule, context, vertices)


def _visits(node: int, path: Path) -> bool:
    return node in path.nodes


def k_shortest(
    graph: Graph, lengths: Sequence[int], k: int, blocked: Collection[int] = ()
) -> list[tuple[int, tuple[int, ...]]]:
    """The lengths and vertices of the k shortest paths that avoid the `blocked` nodes."""
    best: dict[int, list[tuple[int, tuple[int, ...]]]] = {graph.end: [(0, (graph.end,))]}
    for vertex, successors in _backwards(graph):
        own = lengths[vertex] if vertex < len(lengths) else 0
        tails = () if vertex in blocked else (tail for after in successors for tail in best[after])
        best[vertex] = [(own + length, (vertex, *rest)) for length, rest in heapq.nsmallest(k, tails)]
    return best[graph.start]


@lru_cache(maxsize=4096)
def _backwards(graph: Graph) -> list[tuple[int, list[int]]]:
    """Each vertex but the end, with its successors, which all come before it."""
    order = TopologicalSorter(graph.digraph).static_order()
    return [(vertex, graph.digraph[vertex]) for vertex in order if vertex != graph.end]
