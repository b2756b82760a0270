"""A language's diagrams at one N and D, and which of their nodes a sensible program can reach."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import count

from branchline.errors import BranchlineError
from branchline.grammar.expression import EMPTY, Choice, Expression, Longest, Symbol, parts
from branchline.grammar.graph import Context, Graph, Key
from branchline.languages.base import ELSEWHERE, Language

MAX_NODES = 2_000_000
BY_USER = "excluded by the user"
ENDLESS = "a rule that can never end"
SHADOWED = "an earlier alternative matches first"

Diagram = tuple[Context, str]
"""A rule in one context."""

NodeId = tuple[Diagram, int]


class Layout:
    def __init__(self, language: Language, unfold: int, depth: int, unwanted: frozenset[str]) -> None:
        self.language, self.unfold, self.depth, self.unwanted = language, unfold, depth, unwanted
        grammar = language.grammar
        self.graphs = {rule: Graph(expression, unfold) for rule, expression in grammar.rules.items()}
        self.contexts = _contexts(language, depth)
        self._holders = {rule: frozenset(holders) for rule, holders in language.holders.items()}
        diagrams = [(context, rule) for rule in self.graphs for context in self.contexts_of(rule)]
        if sum(len(self.graphs[rule].nodes) for _, rule in diagrams) > MAX_NODES:
            raise BranchlineError(
                f"N={unfold} and D={depth} give {language.title} over {MAX_NODES:,} nodes; lower one of them"
            )
        self.reasons: dict[Diagram, list[str | None]] = {d: self._stated_reasons(*d) for d in diagrams}
        """For each node of each diagram, why it is left out, or None."""
        self._exclude_dead_ends()
        if self._exclude_endless():
            self._exclude_dead_ends()
        while self._exclude_needy(self._exclude_unreachable()):
            self._exclude_dead_ends()

    def contexts_of(self, rule: str) -> list[Context]:
        """The contexts in which a rule is counted apart: chains of clauses, single holders, or just `()`."""
        if rule == self.language.sequence_rule:
            return self.contexts
        return [(holder,) for holder in self.language.holders.get(rule, ())] or [()]

    def diagram(self, context: Context, rule: str) -> Diagram:
        """The diagram in which a summary's key is counted."""
        if rule == self.language.sequence_rule:
            return context[-self.depth :] if self.depth else (), rule
        if rule not in self._holders:
            return (), rule
        holder = self.language.holder(context[-1] if context else None)
        return (holder if holder in self._holders[rule] else ELSEWHERE,), rule

    def nodes_of(self, key: Key) -> list[NodeId]:
        """The nodes that a key visits. A statistic visits none."""
        diagram = self.diagram(key[0], key[1])
        nodes = self.graphs[key[1]].trace(key[2]) if diagram in self.reasons else ()
        return [(diagram, node) for node in nodes or ()]

    def label(self, rule: str, node: int) -> str:
        symbol = self.graphs[rule].nodes[node].symbol
        if symbol and rule in self.language.facts:
            return self.language.facts[rule].choices[symbol]
        return self.language.grammar.label(symbol) if symbol else "ε"

    def _stated_reasons(self, context: Context, rule: str) -> list[str | None]:
        graph = self.graphs[rule]
        if rule in self.unwanted:
            return [BY_USER] * len(graph.nodes)
        reasons = [
            BY_USER if node.symbol in self.unwanted else self.language.excluded(context, rule, node)
            for node in graph.nodes
        ]
        for node in graph.shadowed() if self.language.ambiguous else ():
            reasons[node] = reasons[node] or SHADOWED
        return reasons

    def _exclude_dead_ends(self) -> None:
        """Leave out each node whose every path holds an excluded one, or a rule that has no path left."""
        dead: dict[str | None, str] = {}
        dead_in: dict[str, set[Context]] = {}
        pending = list(self.reasons)
        while pending:
            for context, rule in pending:
                graph, reasons = self.graphs[rule], self.reasons[context, rule]
                reasons[:] = [reason or dead.get(node.symbol) for node, reason in zip(graph.nodes, reasons)]
                if any(reasons) and (reason := _spread(graph.expression, reasons, count())[0]):
                    dead_in.setdefault(rule, set()).add(context)
                    if len(dead_in[rule]) == len(self.contexts_of(rule)):
                        dead[rule] = reason
            pending = [
                (context, rule)
                for (context, rule), reasons in self.reasons.items()
                if dead and any(n.symbol in dead and not r for n, r in zip(self.graphs[rule].nodes, reasons))
            ]

    def _exclude_endless(self) -> bool:
        """Leave out the rules that derive no finite text, such as `loop: "(" loop ")"`. True if any."""
        endless = set(self.graphs)

        def can_end(context: Context, rule: str) -> bool:
            graph, reasons = self.graphs[rule], self.reasons[context, rule]
            return graph.has_path(lambda node: not reasons[node] and graph.symbols[node] not in endless)

        before = None
        while len(endless) != before:
            before = len(endless)
            for rule in reversed(self.graphs):
                if rule in endless and any(can_end(context, rule) for context in self.contexts_of(rule)):
                    endless.remove(rule)
        found = [
            reasons for (_, rule), reasons in self.reasons.items() if rule in endless and not all(reasons)
        ]
        for reasons in found:
            reasons[:] = [reason or ENDLESS for reason in reasons]
        return bool(found)

    def _exclude_unreachable(self) -> dict[str | None, str]:
        """Leave out the rules that only excluded nodes lead to. Returns each symbol that is gone, and why."""
        leads_to: dict[str, set[str | None]] = {rule: set() for rule in self.graphs}
        cause: dict[str | None, str] = {}
        for (_, rule), reasons in self.reasons.items():
            for node, reason in zip(self.graphs[rule].nodes, reasons):
                if reason:
                    cause.setdefault(node.symbol, reason)
                else:
                    leads_to[rule].add(node.symbol)
        reached = _closure(self.language.grammar.start, leads_to, set())
        lost: dict[str | None, str] = {}
        for entry in self.graphs:
            if entry in cause:
                lost = dict.fromkeys(_closure(entry, leads_to, reached), cause[entry]) | lost
        for (_, rule), reasons in self.reasons.items():
            if rule in lost:
                reasons[:] = [own or lost[rule] for own in reasons]
        kept = {*self.graphs, *(symbol for rule in reached for symbol in leads_to[rule])}
        cause |= {symbol: lost[rule] for rule in self.graphs if rule in lost for symbol in leads_to[rule]}
        terminals = {symbol: reason for symbol, reason in cause.items() if symbol not in kept}
        return terminals | lost

    def _exclude_needy(self, gone: dict[str | None, str]) -> bool:
        """Leave out the nodes that need a symbol that is gone. Returns whether there were any."""
        found = False
        for (context, rule), reasons in self.reasons.items() if gone else ():
            for index, node in enumerate(self.graphs[rule].nodes):
                if reasons[index] is None:
                    needed = self.language.needs(context, rule, node)
                    reasons[index] = next(filter(None, map(gone.get, needed)), None)
                    found |= reasons[index] is not None
        return found


@lru_cache(maxsize=8)
def layout_for(language: Language, unfold: int, depth: int, exclude_rules: tuple[str, ...] = ()) -> Layout:
    return Layout(language, unfold, depth, symbols_named(language, exclude_rules))


def symbols_named(language: Language, names: tuple[str, ...]) -> frozenset[str]:
    """The rules and terminals with one of these names or labels, in any letter case."""
    grammar, wanted = language.grammar, {name.lower() for name in names}
    former = (symbol for name in wanted for symbol in language.former_names.get(name, ()))
    return frozenset(former).union(
        symbol
        for symbol in (*grammar.rules, *grammar.terminals)
        if symbol.lower() in wanted or grammar.label(symbol).lower() in wanted
    )


def _contexts(language: Language, depth: int) -> list[Context]:
    """Every chain of `depth` clauses that can nest, and the shorter ones that start at the top of a file."""
    clauses = language.clauses
    if not depth or not clauses:
        return [()]
    chains: list[Context] = [(name,) for name in clauses]
    found: list[Context] = []
    for _ in range(depth - 1):
        found += [chain for chain in chains if clauses[chain[0]].outermost]
        chains = [(*chain, name) for chain in chains for name in clauses if chain[-1] in clauses[name].within]
    return found + chains


def _spread(
    expression: Expression, reasons: list[str | None], ids: Iterator[int]
) -> tuple[str | None, list[int]]:
    """Why `expression` has no path, if so, and its nodes. Those on no path take that reason."""
    if isinstance(expression, Symbol) or expression == EMPTY:
        node = next(ids)
        return reasons[node], [node]
    results = [_spread(part, reasons, ids) for part in parts(expression)]
    nodes = [node for _, inner in results for node in inner]
    blocked = [reason for reason, _ in results if reason]
    if not blocked or (isinstance(expression, Choice | Longest) and len(blocked) < len(results)):
        return None, nodes
    for node in nodes:
        reasons[node] = reasons[node] or blocked[0]
    return blocked[0], nodes


def _closure(start: str, leads_to: dict[str, set[str | None]], known: set[str]) -> set[str]:
    found: set[str] = set()
    pending: list[str | None] = [start]
    while pending:
        rule = pending.pop()
        if rule in leads_to and rule not in found and rule not in known:
            found.add(rule)
            pending.extend(leads_to[rule])
    return found
