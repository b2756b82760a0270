"""What the views say about the gaps. It rests only on which nodes are covered, so it outlives most edits."""

from __future__ import annotations

from functools import cached_property
from random import Random

from branchline.coverage.counts import Coverage, Share
from branchline.coverage.gaps import Gap, ranked_gaps
from branchline.coverage.layout import Diagram
from branchline.coverage.planning import Planner
from branchline.grammar.graph import Path


class GapAnalysis:
    def __init__(self, coverage: Coverage) -> None:
        self.coverage = coverage
        self._covered = _covered(coverage)

    def holds_for(self, coverage: Coverage) -> bool:
        same_graph = coverage.layout is self.coverage.layout and coverage.against is self.coverage.against
        return same_graph and _covered(coverage) == self._covered

    @cached_property
    def gaps(self) -> list[Gap]:
        return ranked_gaps(self.coverage)

    @cached_property
    def familiar_statements(self) -> Share | None:
        return self.coverage.familiar_statements

    @cached_property
    def _planner(self) -> Planner:
        return Planner(self.coverage, Random(0))

    def proposed_path(self, diagram: Diagram) -> Path | None:
        """A path through a gap on one of the diagram's longest branches; None if it has no gap."""
        coverage, nodes = self.coverage, self.coverage.layout.graphs[diagram[1]].nodes
        counts = zip(coverage.visits[diagram], coverage.reasons[diagram])
        gaps = [node for node, (visits, why) in enumerate(counts) if visits < coverage.target and not why]
        rng = self._planner.rng
        rng.seed(repr(diagram))
        rng.shuffle(gaps)
        return self._planner.through(diagram, max(gaps, key=lambda gap: nodes[gap].length)) if gaps else None


def _covered(coverage: Coverage) -> list[bytes]:
    return [bytes(map(bool, visits)) for visits in coverage.visits.values()]
