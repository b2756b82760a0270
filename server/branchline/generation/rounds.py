"""Planning a round: which paths each of the next programs is to take.

A round depends only on the seed and on the programs accepted before it, never on the number of processes.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice, takewhile
from random import Random
from typing import NamedTuple

from branchline.coverage.counts import Coverage
from branchline.coverage.layout import Diagram
from branchline.coverage.planning import Planner, Strategy
from branchline.grammar.graph import Path

PATHS_A_PROGRAM = 12
_PATHS_THAT_USUALLY_FIT = 3
_ROUND_SIZES = (8, 256)
_ALONE_AFTER_MISSES = 2
_GIVE_UP_AFTER_MISSES = 6


class Slot(NamedTuple):
    """The place of one program in a run."""

    number: int
    paths: Sequence[Path]


class Rounds:
    def __init__(
        self,
        coverage: Coverage,
        seed: str,
        strategy: Strategy,
        weights: Mapping[str, float],
        paths_a_program: int,
    ) -> None:
        self.coverage, self.seed, self.strategy, self.weights = coverage, seed, strategy, weights
        self.paths_a_program = paths_a_program
        self.planned = 0
        self.aims_at_gaps = True
        """Whether the last round could still raise the coverage."""
        self._misses: Counter[tuple[Diagram, int]] = Counter()

    def plan(self) -> list[Slot]:
        """Small rounds at first, so that plans follow real counts; large ones later, to fill all cores."""
        size = min(max(self.planned // 4, _ROUND_SIZES[0]), _ROUND_SIZES[1])
        given_up = [node for node, misses in self._misses.items() if misses >= _GIVE_UP_AFTER_MISSES]
        rng = Random(f"{self.seed}/round/{self.planned}")
        planner = Planner(self.coverage, rng, weights=self.weights, given_up=given_up)
        paths = planner.paths(self.strategy)
        urgent = list(
            takewhile(
                lambda _: planner.target == self.coverage.target, islice(paths, size * self.paths_a_program)
            )
        )
        self.aims_at_gaps = bool(urgent)
        # A node that keeps failing goes alone, so that it cannot take others down with it.
        hard = [
            planner.plainest((path.context, path.rule), node) or path
            for path in urgent
            for node in self._hard_nodes(path)
        ]
        # Many paths give a writer more that fit together. That is worth planning only while gaps are left.
        few = min(_PATHS_THAT_USUALLY_FIT, self.paths_a_program)
        easy = [path for path in urgent or islice(paths, size * few) if not self._hard_nodes(path)]
        shares = min(math.ceil(len(easy) / few), size)
        groups = [easy[first::shares] for first in range(shares)] + [[path] for path in hard[:size]]
        slots = [Slot(number, paths) for number, paths in enumerate(groups, self.planned)]
        self.planned += len(slots)
        return slots

    def _hard_nodes(self, path: Path) -> list[int]:
        diagram = (path.context, path.rule)
        return [
            node
            for node in self.coverage.gaps(path)
            if _ALONE_AFTER_MISSES <= self._misses[diagram, node] < _GIVE_UP_AFTER_MISSES
        ]

    def missed(self, slot: Slot) -> None:
        """The slot gave no program."""
        for path in slot.paths:
            self._misses.update(((path.context, path.rule), node) for node in self.coverage.gaps(path))
