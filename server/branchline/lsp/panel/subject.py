"""The coverage panel's requests and their results. `client-vscode/src/protocol.ts` states the same types."""

from __future__ import annotations

import attrs
from lsprotocol import types

from branchline import languages
from branchline.coverage.counts import Coverage
from branchline.coverage.layout import Diagram
from branchline.errors import BranchlineError
from branchline.grammar.graph import Graph, Path
from branchline.lsp.server import Server

VIEW = "branchline/view"
LOCATIONS = "branchline/locations"
EXAMPLE = "branchline/example"
REPORT = "branchline/report"


@attrs.define(kw_only=True)
class Subject:
    """What the panel is looking at."""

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
        buffer = server.buffer(self.only)
        summary = buffer.parsed.summary if buffer and buffer.is_in(self.language) else {}
        return Coverage(whole.layout, summary, whole.against)

    def diagram(self, coverage: Coverage) -> Diagram:
        diagram = (tuple(self.context or ()), self.rule or "")
        if diagram not in coverage.visits or not 0 <= (self.node or 0) < len(coverage.visits[diagram]):
            raise BranchlineError("this node is not in the diagram at the present N and D")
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


@attrs.define(kw_only=True)
class ViewParams(Subject):
    width: int = attrs.field(default=800, validator=attrs.validators.ge(100))
    """The pixels that a diagram may take."""


@attrs.define
class View:
    rule: str | None
    context: list[str]
    """The nearest to what was asked for at the present D."""
    html: str


@attrs.define(kw_only=True)
class LocationsParams(Subject):
    limit: int = 50


@attrs.define
class Location:
    uri: str
    range: types.Range
    text: str
    """Its first line."""


@attrs.define
class Locations:
    title: str
    visits: int
    excluded: str | None
    locations: list[Location]


@attrs.define(kw_only=True)
class ExampleParams(Subject):
    seed: int = 0
    uri: str | None = None
    """The document to insert into."""
    line: int = 0


@attrs.define
class Example:
    path: list[int]
    preview: str
    """What `edit` inserts or, without one, the part of `program` that follows the path."""
    focus: int | None
    """The line of `preview` that visits the node."""
    keywords: list[str]
    """The words of `preview` that are the grammar's."""
    program: str
    edit: types.TextEdit | None
