"""Once the gaps are closed: paths that move a set toward the proportions of the code compared against.

Paths are handed out as seats are by the Sainte-Laguë method. The next goes to the node with the most
visits in that code for each visit in the set.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

from branchline.coverage.layout import Diagram, Layout, NodeId
from branchline.coverage.planning import Planner
from branchline.grammar.graph import Path
from branchline.languages.base import Key

_LONGEST_PATH = 12


class Proportions:
    def __init__(self, layout: Layout, profile: Mapping[Key, int]) -> None:
        self._layout, self._profile = layout, profile

    def paths(self, planner: Planner, count: int) -> list[tuple[int, Path]]:
        """The most under-represented nodes, each with a path through it that the profile has, if it can."""
        visits = planner.coverage.visits
        quotients = (
            (worth / (2 * visits[diagram][node] + 1), diagram, node)
            for diagram, worths in planner.worth.items()
            for node, worth in enumerate(worths)
            if worth
        )
        found = []
        for _, diagram, node in heapq.nlargest(count, quotients):
            reasons = planner.coverage.reasons[diagram]
            seen = {
                path: times
                for path, times in self._paths_through.get((diagram, node), {}).items()
                if not any(reasons[each] for each in path.nodes)
            }
            path = planner.rng.choices(list(seen), list(seen.values()))[0] if seen else None
            if path := path or planner.plainest(diagram, node):
                found.append((node, path))
        return found

    @cached_property
    def _paths_through(self) -> dict[NodeId, dict[Path, int]]:
        layout = self._layout
        counts: dict[tuple[Diagram, tuple[str, ...]], int] = defaultdict(int)
        for (context, rule, children), times in self._profile.items():
            if rule in layout.graphs and len(children) <= _LONGEST_PATH:
                counts[layout.diagram(context, rule), children] += times
        found: dict[NodeId, dict[Path, int]] = defaultdict(dict)
        for ((context, rule), children), times in sorted(counts.items()):
            nodes = layout.graphs[rule].trace(children) or ()
            path = Path(rule, context, tuple(nodes), children)
            if len(set(nodes)) == len(nodes) and layout.language.allows(path):
                for node in nodes:
                    found[(context, rule), node][path] = times
        return found
