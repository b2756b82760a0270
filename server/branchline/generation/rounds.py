"""Planning a round: which paths each of the next programs is to take.

A round depends only on the seed and on the programs accepted before it, never on the number of processes.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, takewhile
from random import Random
from typing import NamedTuple

from branchline.coverage.counts import Coverage
from branchline.coverage.layout import Layout, NodeId
from branchline.coverage.planning import Planner, Strategy
from branchline.generation.proportions import Proportions
from branchline.grammar.graph import Path
from branchline.languages.base import Writer

PATHS_A_PROGRAM = 12
_PATHS_THAT_USUALLY_FIT = 3
_ROUND_SIZES = (8, 256)
_ALONE_AFTER_MISSES = 2
_GIVE_UP_AFTER_MISSES = 6


class Slot(NamedTuple):
    """The place of one program in a run."""

    number: int
    paths: Sequence[Path]
    aim: NodeId | None = None
    """The node that its first path was planned for, if that is no gap."""


class Rounds:
    def __init__(
        self,
        coverage: Coverage,
        seed: str,
        strategy: Strategy,
        weights: Mapping[str, float],
        paths_a_program: int,
        proportions: Proportions | None = None,
    ) -> None:
        """Once no gap is left, rounds follow `proportions`. Without them they even out the counts."""
        self.coverage, self.seed, self.strategy, self.weights = coverage, seed, strategy, weights
        self.paths_a_program, self.proportions = paths_a_program, proportions
        self.planned = 0
        self.next_number = 0
        self.aims_at_gaps = True
        """Whether the last round could still raise the coverage."""
        self.why_missed: dict[NodeId, str] = {}
        self._misses: Counter[NodeId] = Counter()

    def plan(self, layout: Layout, writer: Writer) -> list[Slot]:
        """Small rounds at first, so that plans follow real counts; large ones later, to fill all cores.

        `layout` is the coverage's own, or one that excludes more.
        """
        size = min(max(self.planned // 4, _ROUND_SIZES[0]), _ROUND_SIZES[1])
        given_up = [node for node, misses in self._misses.items() if misses >= _GIVE_UP_AFTER_MISSES]
        rng = Random(f"{self.seed}/round/{self.planned}")
        planner = Planner(self._within(layout), rng, weights=self.weights, given_up=given_up)
        aims: Sequence[NodeId | None] = ()
        groups = self._for_gaps(planner, writer, size)
        self.aims_at_gaps = bool(groups)
        # Many paths give a writer more that fit together. That is worth planning only while gaps are left.
        few = min(_PATHS_THAT_USUALLY_FIT, self.paths_a_program)
        if not groups and self.proportions:
            found = self.proportions.paths(planner, size * few)
            groups = _dealt([path for _, path in found], few, size)
            aims = [((path.context, path.rule), node) for node, path in found]
        elif not groups:
            groups = _dealt(list(islice(planner.paths(self.strategy), size * few)), few, size)
        slots = [
            Slot(self.next_number + at, paths, aims[at] if aims else None) for at, paths in enumerate(groups)
        ]
        self.planned += len(slots)
        self.next_number += len(slots)
        return slots

    def _within(self, layout: Layout) -> Coverage:
        if layout.unwanted == self.coverage.layout.unwanted:
            return self.coverage
        narrower = self.coverage.copy()
        narrower.layout = layout
        narrower.reasons = {
            diagram: [own or other for own, other in zip(reasons, layout.reasons[diagram])]
            for diagram, reasons in self.coverage.reasons.items()
        }
        return narrower

    def _for_gaps(self, planner: Planner, writer: Writer, size: int) -> list[list[Path]]:
        target, visits = self.coverage.target, self.coverage.visits
        if not any(
            worth and count < target
            for diagram, worths in planner.worth.items()
            for worth, count in zip(worths, visits[diagram])
        ):
            return []
        paths = takewhile(lambda _: planner.target == target, planner.paths(self.strategy))
        writable = (each for path in paths for each in self._writable(path, planner, writer))
        urgent = list(islice(writable, size * self.paths_a_program))
        # A node that keeps failing goes alone, so that it cannot take others down with it.
        hard = (
            [planner.plainest((path.context, path.rule), node) or path]
            for path in urgent
            for node in self._hard_nodes(path)
        )
        easy = [path for path in urgent if not self._hard_nodes(path)]
        return [*_dealt(easy, min(_PATHS_THAT_USUALLY_FIT, self.paths_a_program), size), *islice(hard, size)]

    def _writable(self, path: Path, planner: Planner, writer: Writer) -> Iterator[Path]:
        """The path itself or, if the writer can never take it, plainer paths through its gaps."""
        if not writer.obstacle(path):
            yield path
            return
        diagram = (path.context, path.rule)
        for node in self.coverage.gaps(path):
            plainer = planner.plainest(diagram, node) or path
            if obstacle := writer.obstacle(plainer):
                self._misses[diagram, node], self.why_missed[diagram, node] = _GIVE_UP_AFTER_MISSES, obstacle
            else:
                yield plainer

    def _hard_nodes(self, path: Path) -> list[int]:
        diagram = (path.context, path.rule)
        return [
            node
            for node in self.coverage.gaps(path)
            if _ALONE_AFTER_MISSES <= self._misses[diagram, node] < _GIVE_UP_AFTER_MISSES
        ]

    def missed(self, slot: Slot, why: str) -> None:
        """The slot gave no program."""
        for node in self._aims(slot):
            self._misses[node] += 1
            self.why_missed[node] = why

    def _aims(self, slot: Slot) -> Iterator[NodeId]:
        if slot.aim:
            yield slot.aim
        for path in slot.paths:
            yield from (((path.context, path.rule), node) for node in self.coverage.gaps(path))


def _dealt(paths: list[Path], fewest_each: int, most_groups: int) -> list[list[Path]]:
    """Dealt out like cards, so that the first paths each lead a group."""
    groups = min(math.ceil(len(paths) / fewest_each), most_groups)
    return [paths[first::groups] for first in range(groups)]
