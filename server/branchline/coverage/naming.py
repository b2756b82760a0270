"""The names under which nodes are reported, and which nodes go together under one name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from branchline.coverage.layout import Diagram, Layout
from branchline.grammar.expression import EMPTY, Choice, Expression, Longest, Symbol, parts
from branchline.grammar.graph import Node
from branchline.wording import ordinal


class NodeNames(NamedTuple):
    construct: str
    """Such as `PUT with SKIP`."""
    placed: str
    """For code that has the construct, but not at this node: `PUT with SKIP, as the 2nd of 2`."""


class Naming:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._names: dict[Diagram, list[NodeNames]] = {}
        self._leaders: dict[str, list[int]] = {}
        self._mandatory: dict[str, int] = {}
        """The leader of the nodes that every path through a rule visits, where there are any."""
        self._prerequisites: dict[tuple[str, int], int] = {}

    def of(self, diagram: Diagram) -> Sequence[NodeNames]:
        """Each node has the names of its leader."""
        if diagram not in self._names:
            layout, leaders = self._layout, self.leaders(diagram[1])
            nodes, own = layout.graphs[diagram[1]].nodes, {}
            repeated = {one for one, node in zip(leaders, nodes) if node.position != nodes[one].position}
            runs: dict[int, tuple[str, ...]] = {}
            for leader, node in zip(leaders, nodes):
                runs[leader] = (*runs.get(leader, ()), node.symbol or "")
            for leader, run in runs.items():
                name = layout.language.construct(*diagram, nodes[leader]._replace(run=run))
                title = layout.language.describe(diagram[1])
                if leader == self._mandatory.get(diagram[1]) and name.startswith(f"{title} with "):
                    name = title  # "if statement with IF" would say no more
                position = _position(nodes[leader], layout.unfold, leader in repeated)
                own[leader] = NodeNames(name, f"{name}, {position}")
            self._names[diagram] = [own[leader] for leader in leaders]
        return self._names[diagram]

    def leaders(self, rule: str) -> Sequence[int]:
        """The four nodes of `FILE ( reference )` are only ever visited together, and FILE stands for them.

        That is the node whose symbol the rule has least often, and a word rather than a bracket.
        """
        if rule not in self._leaders:
            graph, grammar = self._layout.graphs[rule], self._layout.language.grammar
            frequency = Counter(node.symbol for node in graph.nodes)

            def rank(node: int) -> tuple[bool, int, bool, int]:
                symbol = graph.nodes[node].symbol or ""
                is_spelled = symbol in grammar.terminals and grammar.terminals[symbol].literal
                return grammar.is_punctuation(symbol), frequency[symbol], not is_spelled, node

            self._leaders[rule] = leaders = list(range(len(graph.nodes)))
            for run, outer_runs in list(_runs(graph.expression, count())):
                leader = min(run, key=rank)
                for node in run:
                    leaders[node] = leader
                if not outer_runs:
                    self._mandatory[rule] = leader
                elif outer := next(filter(None, outer_runs), None):
                    self._prerequisites[rule, leader] = min(outer, key=rank)
        return self._leaders[rule]

    def prerequisite(self, rule: str, node: int) -> int | None:
        """The nearest leader on every path through `node`: in `a (b c?)?`, b for c and its ε."""
        return self._prerequisites.get((rule, self.leaders(rule)[node]))

    def unavoidable(self, diagram: Diagram) -> set[str]:
        """The constructs that every path through a diagram has."""
        names = iter(self.of(diagram))

        def within(expression: Expression) -> set[str]:
            if isinstance(expression, Symbol) or expression == EMPTY:
                return {next(names).construct}
            found = list(map(within, parts(expression)))
            return (
                set.intersection(*found) if isinstance(expression, Choice | Longest) else set().union(*found)
            )

        return within(self._layout.graphs[diagram[1]].expression)


@lru_cache(maxsize=8)
def naming(layout: Layout) -> Naming:
    return Naming(layout)


def _runs(
    expression: Expression, ids: Iterator[int], outer: Sequence[list[int]] = ()
) -> Iterator[tuple[list[int], Sequence[list[int]]]]:
    """Groups of nodes with no choice between them, so that a path visits all of a group or none.

    Each comes with the groups around it, innermost first, which are complete only when all have been given.
    """
    run: list[int] = []
    pending = [expression]
    while pending:
        part = pending.pop()
        if isinstance(part, Symbol) or part == EMPTY:
            run.append(next(ids))
        elif isinstance(part, Choice | Longest):
            for option in part.options:
                yield from _runs(option, ids, (run, *outer))
        else:
            pending += reversed(parts(part))
    if run:
        yield run, outer


def _position(node: Node, unfold: int, is_every_copy: bool) -> str:
    length = f"{node.length}{' or more' * (node.length > unfold)}"
    if node.length <= 1:
        return "as the only one" if node.length else "in another form"
    if is_every_copy:
        return f"{length} in a row"
    if node.position > unfold:
        return f"as the {ordinal(node.position)} or later"
    return f"as the {ordinal(node.position)} of {length}"
