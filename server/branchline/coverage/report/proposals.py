"""The paths that the views propose. They depend on the coverage alone, so they hold still while it does."""

from __future__ import annotations

from functools import cached_property
from itertools import islice
from random import Random

from branchline.coverage.counts import Coverage
from branchline.coverage.layout import Diagram
from branchline.coverage.planning import Planner
from branchline.grammar.graph import Path

_SHOWN = 6
_CONSIDERED = 12
_SEQUENCES = 2


class Proposals:
    def __init__(self, coverage: Coverage) -> None:
        self.coverage = coverage

    @cached_property
    def next_paths(self) -> list[Path]:
        """The best of the statement sequence and the best of all, each in a diagram of its own."""
        planner, sequence = Planner(self.coverage, Random(0)), self.coverage.language.sequence_rule
        sequences = [diagram for diagram in self.coverage.visits if diagram[1] == sequence]
        sequences.sort(key=lambda diagram: -sum(self.coverage.visits[diagram]))
        paths = [
            *filter(None, map(self.within, sequences[:_SEQUENCES])),
            *islice(planner.paths(), _CONSIDERED),
        ]
        chosen: dict[Diagram, Path] = {}
        for path in paths:
            chosen.setdefault((path.context, path.rule), path)
        return list(chosen.values())[:_SHOWN]

    @cached_property
    def _planner(self) -> Planner:
        return Planner(self.coverage, Random(0))

    def within(self, diagram: Diagram) -> Path | None:
        """A path through a gap on one of the diagram's longest branches; None if it has no gap."""
        coverage, nodes = self.coverage, self.coverage.layout.graphs[diagram[1]].nodes
        counts = zip(coverage.visits[diagram], coverage.reasons[diagram])
        gaps = [node for node, (visits, why) in enumerate(counts) if visits < coverage.target and not why]
        rng = self._planner.rng
        rng.seed(repr(diagram))
        rng.shuffle(gaps)
        return self._planner.through(diagram, max(gaps, key=lambda gap: nodes[gap].length)) if gaps else None
