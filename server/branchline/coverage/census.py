"""What a comparison needs to know of code beyond its summary: counts by file and by statement."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from branchline.coverage.layout import Layout, NodeId
from branchline.coverage.naming import naming
from branchline.coverage.reading import Entry
from branchline.languages.base import Key


class Census:
    """Of the entries of one language. Each part is worked out when it is first asked for."""

    def __init__(self, layout: Layout, summary: Iterable[Key], entries: Sequence[Entry]) -> None:
        self._layout, self._entries = layout, entries
        self.keys = list(summary)

    @cached_property
    def _nodes(self) -> list[set[NodeId]]:
        """The nodes that each key visits."""
        return [set(self._layout.nodes_of(key)) for key in self.keys]

    @cached_property
    def _numbers(self) -> Mapping[NodeId, list[int]]:
        """The keys that visit each node, as positions in `keys`."""
        numbers: dict[NodeId, list[int]] = {}
        for number, nodes in enumerate(self._nodes):
            for node in nodes:
                numbers.setdefault(node, []).append(number)
        return numbers

    def keys_through(self, nodes: Iterable[NodeId]) -> set[Key]:
        return {self.keys[number] for node in nodes for number in self._numbers.get(node, ())}

    @cached_property
    def construct_files(self) -> Mapping[str, int]:
        """How many files use each construct, under both of the names that its nodes have."""
        names = naming(self._layout).of
        names_of = {
            key: {name for diagram, node in nodes for name in names(diagram)[node]}
            for key, nodes in zip(self.keys, self._nodes)
        }
        files: Counter[str] = Counter()
        for entry in self._entries:
            details = entry.details
            if details.construct_files is not None:
                files.update(details.construct_files)
            elif details.rows is None:
                files.update(set[str]().union(*map(names_of.__getitem__, entry.summary)))
            else:
                rows: dict[str, int] = {}
                for key, bits in zip(entry.summary, details.rows):
                    for name in names_of[key]:
                        rows[name] = rows.get(name, 0) | bits
                files.update({name: bits.bit_count() for name, bits in rows.items()})
        return files

    @cached_property
    def statements(self) -> Mapping[frozenset[int], int]:
        """How many statements hold each set of keys, which are given as positions in `keys`."""
        position = {key: number for number, key in enumerate(self.keys)}
        statements: Counter[frozenset[int]] = Counter()
        for entry in self._entries:
            numbers = list(map(position.__getitem__, entry.summary))
            for held, count in entry.details.statements:
                statements[frozenset(map(numbers.__getitem__, held))] += count
        return statements

    def statements_without(self, nodes: Iterable[NodeId]) -> int:
        """How many statements visit none of these nodes."""
        keys = {number for node in nodes for number in self._numbers.get(node, ())}
        return sum(count for held, count in self.statements.items() if keys.isdisjoint(held))
