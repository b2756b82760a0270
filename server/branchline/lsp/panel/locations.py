"""Where the code visits a node. The index keeps no locations, so files are parsed again."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path

from branchline import languages
from branchline.coverage.discovery import Finder
from branchline.coverage.layout import Diagram, Layout
from branchline.coverage.reading import Entry
from branchline.errors import BranchlineError
from branchline.languages.base import Document, Key, ParseResult, Span
from branchline.lsp.buffers import Lines
from branchline.lsp.panel.subject import LOCATIONS, Location, Locations, LocationsParams
from branchline.lsp.server import Server

_LONGEST_TEXT = 160
_LOCATIONS_FOR_A_FILE_READ = 4
"""Keeps the list for a node that is scattered over a thousand files as quick as any other."""

Children = Callable[[Key], list[int]]
"""From a key to those of its children that the node reads. An ε reads the child that follows it."""


def register(server: Server) -> None:
    project = server.project

    @server.request(LOCATIONS, LocationsParams)
    async def locations(params: LocationsParams) -> Locations:
        from branchline.coverage.report.figures import Figures

        coverage = params.coverage(server)
        diagram, node = params.diagram(coverage), params.node or 0
        visits, limit = coverage.visits[diagram][node], max(params.limit, 0)
        children = children_read(coverage.layout, diagram, node)
        found: list[Location] = []
        for buffer in list(project.buffers.values()):
            wanted = buffer is server.buffer(params.only) if params.only else buffer.counted
            if wanted and buffer.is_in(params.language):
                found += _locations(buffer.uri, buffer, buffer.document, buffer.parsed, children)
        if len(found) < min(visits, limit) and not params.only:
            held = {buffer.name for buffer in project.buffers.values() if buffer.counted}
            entries = project.index.entries.items()
            closed = {name: e for name, e in entries if e.language == params.language and name not in held}
            finders = [Finder(*folder) for folder in project.folders.items()]
            keys = set(filter(children, project.index.summaries[params.language]))
            files = islice(_holding(closed, keys), -(-limit // _LOCATIONS_FOR_A_FILE_READ))
            more = _on_disk(files, finders, children, server.position_encoding)
            found += await asyncio.to_thread(list, islice(more, min(visits, limit) - len(found)))
        stop = Figures(coverage).stops(diagram)[node]
        return Locations(
            ", ".join(filter(None, (stop.label, stop.place))), visits, stop.excluded, found[:limit]
        )


def children_read(layout: Layout, diagram: Diagram, node: int) -> Children:
    graph = layout.graphs[diagram[1]]
    symbol = graph.nodes[node].symbol

    def children(key: Key) -> list[int]:
        context, rule, symbols = key
        if (
            rule != diagram[1]
            or (symbol and symbol not in symbols)
            or layout.diagram(context, rule) != diagram
        ):
            return []
        return [index for index, step in enumerate(graph.steps(symbols) or ()) if node in step]

    return children


def _holding(entries: Mapping[str, Entry], keys: set[Key]) -> Iterator[Path]:
    return (Path(name) for name in sorted(entries) if not entries[name].summary.keys().isdisjoint(keys))


def _on_disk(
    files: Iterable[Path], finders: list[Finder], children: Children, encoding: str
) -> Iterator[Location]:
    for file in files:
        source = next((finder.source(file) for finder in finders if file.is_relative_to(finder.root)), None)
        if source is None:
            continue
        try:
            text = source.text()
        except BranchlineError:  # it has changed since it was counted, and the index will follow
            continue
        document = languages.load(source.language).open(source.source_format)
        reading = document.update(text)
        yield from _locations(file.as_uri(), Lines(text, encoding), document, reading, children)


def spans(document: Document, reading: ParseResult, children: Children) -> list[Span]:
    return sorted(
        next(filter(None, use.children[index : index + 1]), use.span)
        for use in document.uses_of(set(filter(children, reading.summary)))
        for index in children(use.key)
    )


def _locations(
    uri: str, text: Lines, document: Document, reading: ParseResult, children: Children
) -> list[Location]:
    return [
        Location(uri, text.range(span), _excerpt(text, span, reading.source_format.margins))
        for span in spans(document, reading, children)
    ]


def _excerpt(text: Lines, span: Span, margins: tuple[int, int] | None) -> str:
    """Without sequence numbers, and from a long line only the part around the span's start."""
    first, last = margins or (1, None)
    start = max(first - 1, span.column - _LONGEST_TEXT // 2)
    shown = " ".join("".join(text.lines[span.line : span.line + 1])[start:last][:_LONGEST_TEXT].split())
    return "".join(character if character.isprintable() else "\ufffd" for character in shown)
