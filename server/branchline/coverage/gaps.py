"""What some code lacks, in a programmer's words and the most used first."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from branchline.coverage.counts import Coverage
from branchline.coverage.layout import Layout, NodeId
from branchline.coverage.naming import naming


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
    used = (against or _shipped(layout)).visits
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


def _by_name(coverage: Coverage) -> dict[str, _Group]:
    """A construct that the code has nowhere is one group. Otherwise each position that it lacks is one."""
    names = naming(coverage.layout)
    present: set[str] = set()
    for diagram, visits in coverage.visits.items():
        if any(visits):
            present.update(each.construct for each, count in zip(names.of(diagram), visits) if count)
    groups: dict[str, _Group] = {}
    for diagram, node in coverage.uncovered():
        box = coverage.layout.graphs[diagram[1]].nodes[node]
        if diagram[1] == coverage.language.sequence_rule and box.position and not box.symbol:
            continue  # a statement without its optional prefix, which that statement's own gap says
        construct, placed = names.of(diagram)[node]
        name = placed if construct in present and not coverage.visits[diagram][node] else construct
        group = groups.setdefault(name, _Group([], []))
        (group.counted if names.leaders(diagram[1])[node] == node else group.others).append((diagram, node))
    return {name: group for name, group in groups.items() if group.counted}


def _implied_merged(coverage: Coverage, groups: dict[str, _Group]) -> dict[str, _Group]:
    """Code with no SELECT also lacks `SELECT with END` and `SELECT in a loop`. Those are one gap.

    So the parts that an unused rule always has join the gap of a construct that has the rule as a part.
    If there is none, as for a statement, they become one gap, which also takes the rule's sequence nodes.
    """
    layout, language = coverage.layout, coverage.language
    owners: dict[str | None, list[str]] = {}
    parts: dict[str, list[str]] = {}
    for name, group in groups.items():
        (context, rule), node = group.counted[0]
        symbols = {layout.graphs[diagram[1]].nodes[n].symbol for diagram, n in group.counted}
        if not coverage.uses[rule] and name in naming(layout).unavoidable((context, rule)):
            parts.setdefault(rule, []).append(name)
        for symbol in symbols if len(symbols) == 1 or rule != language.sequence_rule else ():
            owners.setdefault(symbol, []).append(name)
        for diagram, node in group.others:
            owners.setdefault(layout.graphs[diagram[1]].nodes[node].symbol, []).append(name)
    is_sequence = {name: group.counted[0][0][1] == language.sequence_rule for name, group in groups.items()}
    merged_into: dict[str, str] = {}

    def find(name: str) -> str:
        while name in merged_into:
            name = merged_into[name]
        return name

    def merge(name: str, into: str) -> None:
        if name in groups and (into := find(into)) != name:
            counted, others = groups.pop(name)
            groups[into].others.extend((*counted, *others))
            merged_into[name] = into

    for rule, own in parts.items():
        users = [name for name in owners.get(rule, ()) if name not in own]
        outer = next((name for name in users if not is_sequence[name]), own[0])
        for name in own + [name for name in users if is_sequence[name]]:
            merge(name, outer)
    return groups


@lru_cache(maxsize=4)
def _shipped(layout: Layout) -> Coverage:
    return Coverage(layout, layout.language.shipped_profile)


def first_names(gaps: Iterable[Gap], most: int = 3) -> str:
    """For a message, such as `PUT with SKIP; OR inside AND; and 12 more`."""
    names = [gap.construct for gap in sorted(gaps, key=lambda gap: gap.is_sequence)]
    return "; ".join(names[:most] + [f"and {len(names) - most:,} more"] * (len(names) > most))
