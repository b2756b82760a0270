"""The unfolded graph of one rule, and the one path that an input takes through it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from branchline.grammar.expression import (
    EMPTY,
    Choice,
    Copy,
    Expression,
    Longest,
    Repeat,
    Separator,
    Series,
    Symbol,
    parts,
    symbols,
    unfold,
)

Context = tuple[str, ...]
"""What stands around a rule, outermost first: the clauses of a statement sequence, or else its sites."""

Key = tuple[Context, str, tuple[str, ...]]
"""(context, rule, child symbols). Tokens and separators are children; an inlined `_rule` gives its own.

The context of a statement sequence is the clauses around it: the innermost `MAX_DEPTH`, whatever D is.
That of any other rule is its nearest sites (see `Language.site`).
A fact is `((), fact, (choice,))`. A rule that starts with `#` is a statistic for the writer, such as
`((), "#picture", ("ZZ9V.99",))`: profiles keep it, and coverage ignores it. No key holds a name or a literal.
"""


class Node(NamedTuple):
    """One box of a diagram."""

    symbol: str | None
    """None for ε."""
    position: int = 0
    """Which copy of an unfolded repetition holds it, from 1; 0 outside any."""
    length: int = 0
    """How many copies its branch of that repetition has."""
    loop: bool = False
    """Whether one input can visit it again and again."""
    omitted: tuple[str, ...] = ()
    """For ε: the symbols of the part that it stands in for."""
    run: tuple[str, ...] = ()
    """Given for naming it: its own symbol and those that are only ever visited together with it."""


@dataclass(frozen=True)
class Path:
    """One way through a rule's graph: the nodes that it visits, and the children that spell it."""

    rule: str
    context: Context
    nodes: tuple[int, ...]
    symbols: tuple[str, ...]


class Graph:
    """Vertices `0 .. len(nodes) - 1` are the nodes, in the order of the leaves of `expression`.

    The later vertices are separators and junctions. Junctions keep the edges as few as the nodes, where
    joining each of 50 statement kinds to each of the next 50 would square them.
    """

    def __init__(self, rule: Expression, n: int) -> None:
        self.expression = unfold(n, rule)
        self.nodes = list(_nodes(self.expression))
        self.symbols: list[str | None] = [node.symbol for node in self.nodes]
        self.successors: list[list[int]] = [[] for _ in self.nodes]
        """For each vertex, the next ones, the preferred first."""
        self.back_edges: set[tuple[int, int]] = set()
        self._unlinked = len(self.nodes)
        self.end = self._vertex(None, [])
        self.start = self._vertex(None, [self._link(self.expression, self.end)])
        self._moves: dict[int, dict[int, tuple[int, ...]]] = {}
        self._earlier: dict[tuple[int, str], int] = {}
        self._taken: dict[tuple[int, int], tuple[int, tuple[int, ...]]] = {}

    def _vertex(self, symbol: str | None, successors: list[int]) -> int:
        self.symbols.append(symbol)
        self.successors.append(successors)
        return len(self.symbols) - 1

    def _link(self, expression: Expression, then: int) -> int:
        """Wire `expression` in before the vertex `then`, right to left, and return its first vertex."""
        match expression:
            case Symbol() | Series(()):
                self._unlinked -= 1
                self.successors[self._unlinked].append(then)
                return self._unlinked
            case Separator(name):
                return self._vertex(name, [then])
            case Choice(options) | Longest(options):
                entries = [self._link(option, then) for option in reversed(options)]
                return self._vertex(None, entries if isinstance(expression, Longest) else entries[::-1])
            case Repeat(body, separator):
                turn = self._vertex(None, [then])
                entry = self._link(body, turn)
                again = self._vertex(separator, [entry]) if separator else entry
                self.successors[turn].insert(0, again)
                self.back_edges.add((turn, again))
                return entry
        for part in reversed(parts(expression)):
            then = self._link(part, then)
        return then

    def moves(self, vertex: int) -> dict[int, tuple[int, ...]]:
        """The vertices that can read the symbol after `vertex`, or the end, the preferred first.

        Each comes with the nodes visited on the way: ε nodes, then itself.
        """
        origin = self.successors[vertex][0] if self.symbols[vertex] else vertex
        if origin not in self._moves:
            found: dict[int, tuple[int, ...]] = {}
            pending: list[tuple[int, tuple[int, ...]]] = [(origin, ())]
            seen = set()
            while pending:
                at, visited = pending.pop()
                if at in seen:
                    continue
                seen.add(at)
                visited += (at,) if at < len(self.nodes) else ()
                if self.symbols[at] or at == self.end:
                    found[at] = visited
                else:
                    pending.extend((after, visited) for after in reversed(self.successors[at]))
            self._moves[origin] = found
        return self._moves[origin]

    @cached_property
    def _readers(self) -> dict[str, list[int]]:
        readers: dict[str, list[int]] = {}
        for vertex, symbol in enumerate(self.symbols):
            if symbol:
                readers.setdefault(symbol, []).append(vertex)
        return readers

    def steps(self, children: Sequence[str]) -> list[tuple[int, ...]] | None:
        """The nodes visited in reading each child and then the end, or None if the rule does not match.

        A pass from the right finds the vertices, as bits, from which the rest can be read. A pass from
        the left then takes the preferred one of them each time. Both are memoised into automata.
        """
        viable = [1 << self.end]
        for symbol in reversed(children):
            key = (viable[-1], symbol)
            bits = self._earlier.get(key)
            if bits is None:
                readers = self._readers.get(symbol, ())
                bits = self._earlier[key] = sum(1 << v for v in readers if self._take(v, viable[-1]))
            viable.append(bits)
        at, steps = self.start, []
        for bits in reversed(viable):
            taken = self._taken.get((at, bits)) or self._take(at, bits)
            if taken is None:
                return None
            self._taken[at, bits] = taken
            at, visited = taken
            steps.append(visited)
        return steps

    def _take(self, vertex: int, viable: int) -> tuple[int, tuple[int, ...]] | None:
        return next((move for move in self.moves(vertex).items() if viable >> move[0] & 1), None)

    def trace(self, children: Sequence[str]) -> list[int] | None:
        """The nodes that `children` visit, in order, or None if the rule does not match."""
        steps = self.steps(children)
        return None if steps is None else [node for step in steps for node in step]

    def node_of(self, children: Sequence[str], index: int) -> int | None:
        """The node that reads `children[index]`; None for a separator."""
        steps = self.steps(children)
        return steps[index][-1] if steps and steps[index] and self.symbols[steps[index][-1]] else None

    def has_path(self, passable: Callable[[int], bool]) -> bool:
        """Whether some path visits only `passable` nodes."""
        pending, seen = [self.start], set()
        while pending:
            if (vertex := pending.pop()) == self.end:
                return True
            if vertex not in seen and (vertex >= len(self.nodes) or passable(vertex)):
                seen.add(vertex)
                pending += self.successors[vertex]
        return False

    def shadowed(self) -> set[int]:
        """The nodes that no input visits, because a preferred path spells everything that they do."""
        State = tuple[int, frozenset[int]]  # where the path is, and where its preferred rivals are
        first: State = (self.start, frozenset())
        sources: dict[State, list[tuple[State, tuple[int, ...]]]] = {first: []}
        pending = [first]
        while pending:
            state = pending.pop()
            ahead: dict[str | None, set[int]] = {}
            for rival in state[1]:
                for vertex in self.moves(rival):
                    ahead.setdefault(self.symbols[vertex], set()).add(vertex)
            for vertex, visited in self.moves(state[0]).items():
                rivals = ahead.setdefault(self.symbols[vertex], set())
                if vertex not in rivals:
                    after = (vertex, frozenset(rivals))
                    if after not in sources and vertex != self.end:
                        pending.append(after)
                    sources.setdefault(after, []).append((state, visited))
                    rivals.add(vertex)
        unvisited = set(range(len(self.nodes)))
        pending = [(self.end, frozenset())]
        while pending:
            for state, visited in sources.pop(pending.pop(), ()):
                unvisited.difference_update(visited)
                pending.append(state)
        return unvisited

    @cached_property
    def digraph(self) -> Mapping[int, list[int]]:
        """Each vertex's successors without the edges that go round a loop again, so it has no cycle."""
        return {
            vertex: [after for after in successors if (vertex, after) not in self.back_edges]
            for vertex, successors in enumerate(self.successors)
        }

    def spell(self, rule: str, context: Context, vertices: Sequence[int]) -> Path:
        nodes = tuple(vertex for vertex in vertices if vertex < len(self.nodes))
        return Path(rule, context, nodes, tuple(s for vertex in vertices if (s := self.symbols[vertex])))


def _nodes(expression: Expression) -> Iterator[Node]:
    pending: list[tuple[Expression, int, int, bool, Expression]] = [(expression, 0, 0, False, EMPTY)]
    while pending:
        part, position, length, loop, parent = pending.pop()
        if isinstance(part, Symbol):
            yield Node(part.name, position, length, loop)
        elif isinstance(part, Copy):
            pending.append((part.body, part.position, part.length, loop, part))
        elif isinstance(part, Repeat):
            pending.append((part.body, position, length, True, part))
        elif part == EMPTY:
            instead = next((option for option in parts(parent) if option != EMPTY), EMPTY)
            yield Node(None, position, length, loop, tuple(symbols(instead)))
        else:
            pending += [(inner, position, length, loop, part) for inner in reversed(parts(part))]
