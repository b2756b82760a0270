"""What some code lacks, in a programmer's words and the most used first."""

from __future__ import annotations

from collections import Counter
from functools import cache, lru_cache
from operator import itemgetter
from typing import NamedTuple

from branchline.cache import remember
from branchline.coverage.counts import Coverage
from branchline.coverage.layout import BY_USER, Layout, NodeId
from branchline.coverage.naming import naming
from branchline.languages import profiles


class Gap(NamedTuple):
    """The uncovered nodes that have one name."""

    construct: str
    rule: str
    is_sequence: bool
    """Whether it is a statement's place among other statements, rather than a construct."""
    uses: int
    """How often the code compared against visits the nodes; 0 without such code."""
    files: int
    """In how many of its files."""
    common: int
    """Without code to compare against: how often the language's shipped profile visits the nodes."""
    nodes: tuple[NodeId, ...]
    """The first is the most used."""


def ranked_gaps(coverage: Coverage) -> list[Gap]:
    groups = _implied_merged(coverage, _by_name(coverage))
    if not groups:
        return []
    layout, against = coverage.layout, coverage.against
    used = (against or shipped_coverage(layout)).visits
    files = against.census.construct_files if against and against.census else {}
    gaps = []
    for name, (counted, others) in groups.items():
        counted.sort(key=lambda node: -used[node[0]][node[1]])
        count, rule = sum(used[diagram][node] for diagram, node in counted), counted[0][0][1]
        figures = (count, min(count, files.get(name, 1)), 0) if against else (0, 0, count)
        gaps.append(Gap(name, rule, rule == layout.language.sequence_rule, *figures, (*counted, *others)))
    return sorted(gaps, key=lambda gap: (-gap.uses, -gap.common, -gap.files, gap.is_sequence, gap.construct))


class _Group(NamedTuple):
    counted: list[NodeId]
    """The nodes whose visits are the gap's uses."""
    others: list[NodeId]

    @property
    def rule(self) -> str:
        return self.counted[0][0][1]


def _by_name(coverage: Coverage) -> dict[str, _Group]:
    """A construct that the code has nowhere is one group. Otherwise each position that it lacks is one."""
    names, present = naming(coverage.layout), _present(coverage)
    groups: dict[str, _Group] = {}
    for diagram, node in coverage.uncovered():
        box = coverage.layout.graphs[diagram[1]].nodes[node]
        if diagram[1] == coverage.language.sequence_rule and box.position and not box.symbol:
            continue  # a statement without its optional prefix, which that statement's own gap says
        # Code with no `b` in `(b c?)?` lacks "b without c" too, which would say nothing more.
        outer = None if box.symbol else names.prerequisite(diagram[1], node)
        named = node if outer is None or coverage.visits[diagram][outer] else outer
        construct, placed = names.of(diagram)[named]
        name = placed if construct in present and not coverage.visits[diagram][node] else construct
        group = groups.setdefault(name, _Group([], []))
        (group.counted if names.leaders(diagram[1])[named] == node else group.others).append((diagram, node))
    return {name: group for name, group in groups.items() if group.counted}


def _implied_merged(coverage: Coverage, groups: dict[str, _Group]) -> dict[str, _Group]:
    """Code with no SELECT also lacks `SELECT with END` and `SELECT in a loop`. Those are one gap.

    The parts that an unused rule always has join the gap of a construct that holds the rule. If there is
    none, as for a statement, they become one gap. Its ε nodes and its nodes in sequences join it too.
    """
    graphs, unavoidable = coverage.layout.graphs, cache(naming(coverage.layout).unavoidable)
    in_sequences = {n for n, group in groups.items() if group.rule == coverage.language.sequence_rule}
    parts: dict[str, list[str]] = {}
    omissions: dict[str, list[str]] = {}
    holders: dict[str | None, list[str]] = {}
    for name, group in groups.items():
        if not coverage.uses[group.rule] and name in unavoidable(group.counted[0][0]):
            parts.setdefault(group.rule, []).append(name)
        elif not coverage.uses[group.rule] and not graphs[group.rule].nodes[group.counted[0][1]].symbol:
            omissions.setdefault(group.rule, []).append(name)
        for symbol in {graphs[rule].nodes[node].symbol for (_, rule), node in group.counted + group.others}:
            holders.setdefault(symbol, []).append(name)
    merged_into: dict[str, str] = {}
    for rule in parts | omissions:
        own = parts.get(rule, [])
        outer = [name for name in holders.get(rule, ()) if name not in own]
        target = next((name for name in outer + own if name not in in_sequences or name in own), None)
        if target is None:
            continue
        while target in merged_into:
            target = merged_into[target]
        for name in own + omissions.get(rule, []) + [name for name in outer if name in in_sequences]:
            if name in groups and name != target:
                counted, others = groups.pop(name)
                groups[target].others.extend(counted + others)
                merged_into[name] = target
    return groups


def left_out_gaps(coverage: Coverage) -> dict[str, int]:
    """The constructs that only the code compared against has, but that do not count, with their uses there.

    A relative import is one: no program that runs alone can have it. Sequences and the user's own
    exclusions are not listed.
    """
    layout, names = coverage.layout, naming(coverage.layout)
    present = _present(coverage)
    uses: Counter[str] = Counter()
    for diagram, visits in coverage.against.visits.items() if coverage.against else ():
        if diagram[1] != layout.language.sequence_rule and any(visits):
            for node in set(names.leaders(diagram[1])):
                name = names.of(diagram)[node].construct
                if layout.reasons[diagram][node] not in (None, BY_USER) and name not in present:
                    uses[name] += visits[node]
    return dict((+uses).most_common())


def _present(coverage: Coverage) -> set[str]:
    """The constructs that the code has, in whatever position."""
    names = naming(coverage.layout)
    visited = ((diagram, visits) for diagram, visits in coverage.visits.items() if any(visits))
    return {each.construct for d, visits in visited for each, count in zip(names.of(d), visits) if count}


@lru_cache(maxsize=4)
def shipped_coverage(layout: Layout) -> Coverage:
    """That of the public code in the language's shipped profile. Do not add to it: it is shared."""
    language, coverage = layout.language, Coverage(layout, {})
    if profiles.shipped_file(language.name).is_file():
        name, version = f"{language.name}-shipped", repr((language.grammar_file, layout.unfold, layout.depth))
        visits = remember(name, version, lambda: Coverage(layout, language.shipped_profile).visits)
        for diagram, counts in visits.items():
            for node, count in filter(itemgetter(1), enumerate(counts)):
                coverage.visit(diagram, (node,), count)
    return coverage
