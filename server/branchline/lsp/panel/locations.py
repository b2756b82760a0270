"""The panel's lists of locations: where the code visits a node, and where it has errors."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from pathlib import Path

import attrs
from lsprotocol import types

from branchline import languages
from branchline.coverage.layout import Diagram, Layout
from branchline.coverage.locations import Children, children_read, spans
from branchline.coverage.members import MemberLibrary
from branchline.coverage.naming import naming
from branchline.coverage.reading import Entry, SourceFile
from branchline.errors import BranchlineError
from branchline.languages.base import Document, Key, ParseResult, Span
from branchline.lsp.buffers import Lines
from branchline.lsp.panel.subject import PanelSubject
from branchline.lsp.server import Server

LOCATIONS = "branchline/locations"
ERRORS = "branchline/errors"
_LONGEST_TEXT = 160
_MOST_ERRORS = 500
_LOCATIONS_FOR_A_FILE_READ = 4
"""Keeps the list for a node that is scattered over a thousand files as quick as any other."""


@attrs.define(kw_only=True)
class LocationsParams(PanelSubject):
    limit: int = 50
    first: bool = False
    """Whether to stop at the first file that has any, so that the user sees something at once."""


@attrs.define
class Location:
    uri: str
    range: types.Range
    text: str
    """Its first line, or an error's message."""


@attrs.define
class Locations:
    title: str
    total: int
    excluded: str | None
    """Why the node does not count."""
    locations: list[Location]


def register(server: Server) -> None:
    project = server.project

    @server.request(LOCATIONS, LocationsParams)
    async def locations(params: LocationsParams) -> Locations:
        coverage = params.coverage(server)
        diagram, node = params.diagram(coverage), params.node or 0
        total = coverage.visits[diagram][node]
        wanted, children = min(total, max(params.limit, 0)), children_read(coverage.layout, diagram, node)
        found: list[Location] = []
        for buffer in params.buffers(server):
            if len(found) < (1 if params.first else wanted):
                found += _locations(buffer.uri, buffer, buffer.document, buffer.parsed, children, wanted)
        if len(found) < wanted and not params.only and not (found and params.first):
            held, index = project.open_names(), project.index
            closed = {
                n: e for n, e in index.entries.items() if e.language == params.language and n not in held
            }
            keys = [key for key in index.summaries[params.language] if key[1] == diagram[1]]
            files = 1 if params.first else -(-params.limit // _LOCATIONS_FOR_A_FILE_READ)
            search = _search_of(coverage.layout, diagram, node, server.position_encoding)
            sources = (
                project.sources[name]
                for name in _shortest_holding(closed, keys, children)
                if name in project.sources
            )
            more = search.locations(islice(sources, files), closed, index.members)
            found += await asyncio.to_thread(list, islice(more, wanted - len(found)))
        names = naming(coverage.layout).of(diagram)[node]
        title = names.placed if coverage.layout.graphs[diagram[1]].nodes[node].length else names.construct
        return Locations(title.replace("`", ""), total, coverage.reasons[diagram][node], found[:wanted])

    @server.request(ERRORS, PanelSubject)
    def errors(params: PanelSubject) -> Locations:
        errors, uris = (
            params.totals(server).errors,
            {each.name: each.uri for each in project.buffers.values()},
        )
        found = [
            Location(
                uris.get(file) or Path(file).as_uri(),
                types.Range(*[types.Position(line - 1, 0)] * 2),
                message,
            )
            for file, line, message in errors[:_MOST_ERRORS]
        ]
        return Locations("Errors", len(errors), None, found)


def _shortest_holding(
    entries: Mapping[str, Entry], all_keys: Iterable[Key], children: Children
) -> Iterator[str]:
    """The entries that visit a node. Short ones come first, as they are the quickest to parse and to read."""
    keys = set(filter(children, all_keys))
    shared = (
        set[str].intersection(*({*context, rule, *symbols} for context, rule, symbols in keys))
        if keys
        else ()
    )
    for name in sorted(entries, key=lambda name: (entries[name].lines, name)):
        if entries[name].may_use(shared) and not keys.isdisjoint(entries[name].summary):
            yield name


class _Search:
    """One node's locations in closed files. They are kept, as the panel asks again after each edit."""

    def __init__(self, layout: Layout, diagram: Diagram, node: int, position_encoding: str) -> None:
        self._children, self._encoding = children_read(layout, diagram, node), position_encoding
        self._found: dict[str, tuple[Entry, list[Location]]] = {}

    def locations(
        self, sources: Iterable[SourceFile], entries: Mapping[str, Entry], members: MemberLibrary
    ) -> Iterator[Location]:
        for source in sources:
            entry = entries[source.name]
            if source.name not in self._found or self._found[source.name][0] is not entry:
                self._found[source.name] = (entry, self._read(source, members))
            yield from self._found[source.name][1]

    def _read(self, source: SourceFile, members: MemberLibrary) -> list[Location]:
        try:
            text = source.text()
        except BranchlineError:  # it has changed since it was counted, and the index will follow
            return []
        document = languages.load(source.language).open(
            source.source_format, members.members_for(source.name)
        )
        parsed, uri = document.update(text), Path(source.name).as_uri()
        return _locations(uri, Lines(text, self._encoding), document, parsed, self._children)


_search_of = lru_cache(maxsize=1)(_Search)


def _locations(
    uri: str,
    text: Lines,
    document: Document,
    parsed: ParseResult,
    children: Children,
    most: int | None = None,
) -> list[Location]:
    found = spans(document, parsed, children)[:most]
    return [Location(uri, text.range(span), _excerpt(text, span, document)) for span in found]


def _excerpt(text: Lines, span: Span, document: Document) -> str:
    """Without sequence numbers, and from a long line only the part around the span's start."""
    left, right = document.margins(span.line)
    start = max(left, span.column - _LONGEST_TEXT // 2)
    shown = " ".join("".join(text.lines[span.line : span.line + 1])[start:right][:_LONGEST_TEXT].split())
    return "".join(character if character.isprintable() else "\ufffd" for character in shown)
