"""What a comparison needs to know of code beyond its summary: counts by file and by statement."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from branchline import cache
from branchline.coverage.layout import Layout, NodeId
from branchline.coverage.naming import naming
from branchline.coverage.reading import Entry
from branchline.languages.base import Key
from branchline.processes import collector_paused


class _Tables(NamedTuple):
    keys: list[Key]
    visitors: Mapping[NodeId, list[int]]
    """The keys that visit each node. Here and below, a key is its position in `keys`."""
    statements: Mapping[frozenset[int], int]
    """How many statements hold each set of keys."""
    construct_files: Mapping[str, int]


class Census:
    """Of the entries of one language. It is taken when it is first asked something."""

    def __init__(
        self, layout: Layout, summary: Iterable[Key], entries: Sequence[Entry], cache_name: str | None = None
    ) -> None:
        self._layout, self._keys, self._entries, self._cache_name = layout, list(summary), entries, cache_name

    @cached_property
    def _tables(self) -> _Tables:
        with collector_paused():
            if self._cache_name is None:
                return self._take()
            stamps = sorted(repr((entry.stamp, entry.includes)) for entry in self._entries)
            version = repr((self._layout.unfold, self._layout.depth, stamps))
            return cache.remember(self._cache_name, version, self._take)

    def _take(self) -> _Tables:
        names = naming(self._layout).of
        visitors: dict[NodeId, list[int]] = {}
        names_of: list[set[str]] = []
        for number, key in enumerate(self._keys):
            nodes = set(self._layout.nodes_of(key))
            names_of.append({name for diagram, node in nodes for name in names(diagram)[node]})
            for node in nodes:
                visitors.setdefault(node, []).append(number)
        position = {key: number for number, key in enumerate(self._keys)}
        statements: Counter[frozenset[int]] = Counter()
        files: Counter[str] = Counter()
        for entry in self._entries:
            numbers, details = list(map(position.__getitem__, entry.summary)), entry.details
            for held, count in details.statements:
                statements[frozenset(map(numbers.__getitem__, held))] += count
            if details.construct_files is not None:
                files.update(details.construct_files)
            elif details.rows is None:
                files.update(set[str]().union(*map(names_of.__getitem__, numbers)))
            else:
                rows: dict[str, int] = {}
                for number, bits in zip(numbers, details.rows):
                    for name in names_of[number]:
                        rows[name] = rows.get(name, 0) | bits
                files.update({name: bits.bit_count() for name, bits in rows.items()})
        return _Tables(self._keys, visitors, statements, files)

    @property
    def construct_files(self) -> Mapping[str, int]:
        """How many files use each construct, under both of the names that its nodes have."""
        return self._tables.construct_files

    def keys_through(self, nodes: Iterable[NodeId]) -> set[Key]:
        return set(map(self._tables.keys.__getitem__, self._visitors(nodes)))

    def _visitors(self, nodes: Iterable[NodeId]) -> set[int]:
        return {number for node in nodes for number in self._tables.visitors.get(node, ())}

    def statement_keys(self) -> dict[frozenset[Key], int]:
        key = self._tables.keys.__getitem__
        return {frozenset(map(key, held)): count for held, count in self._tables.statements.items()}

    def statements_without(self, nodes: Iterable[NodeId]) -> int:
        """How many statements visit none of these nodes."""
        keys = self._visitors(nodes)
        return sum(count for held, count in self._tables.statements.items() if keys.isdisjoint(held))
