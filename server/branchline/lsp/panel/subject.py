"""What the panel is looking at. All its requests start with these parameters."""

from __future__ import annotations

import attrs

from branchline import languages
from branchline.coverage.counts import Coverage
from branchline.coverage.index import Index, Totals
from branchline.coverage.layout import Diagram
from branchline.errors import BranchlineError
from branchline.grammar.graph import Graph, Path
from branchline.lsp.buffers import Buffer
from branchline.lsp.server import Server


@attrs.define(kw_only=True)
class PanelSubject:
    language: str
    only: str | None = None
    """The URI of the one open document to count, in place of the workspace."""
    rule: str | None = None
    context: list[str] | None = None
    node: int | None = None
    path: list[int] | None = None
    """The nodes of a path through the rule."""

    def coverage(self, server: Server) -> Coverage:
        """A snapshot, which a thread can read while the user types on."""
        if self.language not in languages.SUFFIXES:
            raise BranchlineError(f"there is no language {self.language!r}")
        whole = server.project.coverage(self.language)
        if self.only is None:
            return whole.copy()
        summary = next((buffer.parsed.summary for buffer in self.buffers(server)), None)
        return Coverage(whole.layout, summary or {}, whole.against)

    def buffers(self, server: Server) -> list[Buffer]:
        """The open documents that are counted."""
        counted = (buffer for buffer in server.project.buffers.values() if buffer.counted)
        wanted = [server.buffer(self.only)] if self.only else counted
        return [buffer for buffer in wanted if buffer and buffer.is_in(self.language)]

    def totals(self, server: Server) -> Totals:
        index = Index() if self.only else server.project.index
        for buffer in self.buffers(server) if self.only else ():
            index.put(buffer.name, buffer.entry)
        return index.totals(self.language)

    def diagram(self, coverage: Coverage) -> Diagram:
        diagram = (tuple(self.context or ()), self.rule or "")
        if diagram not in coverage.visits or not 0 <= (self.node or 0) < len(coverage.visits[diagram]):
            raise BranchlineError("this is not in the diagram any more; choose it again")
        return diagram

    def route(self, coverage: Coverage, diagram: Diagram) -> Path | None:
        """`path`, unless it is none of the diagram's or passes a node that is left out."""
        graph = coverage.layout.graphs[diagram[1]]
        vertices = _vertices(graph, self.path or [])
        if vertices is None or any(coverage.reasons[diagram][node] for node in self.path or ()):
            return None
        return graph.spell(diagram[1], diagram[0], vertices)


def _vertices(graph: Graph, nodes: list[int]) -> list[int] | None:
    """The nodes with the separators between them, or None if one does not lead to the next."""
    if not all(0 <= node < len(graph.nodes) for node in nodes):
        return None
    vertices = [graph.start]
    for goal in [*nodes, graph.end]:
        ways = [[after] for after in graph.digraph[vertices[-1]]]
        while ways and ways[-1][-1] != goal:
            way = ways.pop()
            if way[-1] >= len(graph.nodes):
                ways += [[*way, after] for after in graph.digraph[way[-1]]]
        if not ways:
            return None
        vertices += ways[-1]
    return vertices
