"""The outline and the folding of PL/I: packages, procedures and the groups inside them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lsprotocol import types

from branchline.languages.base import Section
from branchline.lsp.buffers import Buffer
from branchline.lsp.server import Server

_SYMBOL_KINDS = {kind.name.lower(): kind for kind in types.SymbolKind}


def register(server: Server) -> None:
    """With nothing to show both answer None, which leaves the document to other tools."""

    @server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
    def outline(
        params: types.DocumentSymbolParams,
    ) -> list[types.DocumentSymbol] | list[types.SymbolInformation] | None:
        buffer = server.buffer(params.text_document.uri)
        if not (buffer and (symbols := list(_symbols(buffer, buffer.document.sections())))):
            return None
        nests = server.supports("text_document.document_symbol.hierarchical_document_symbol_support")
        return symbols if nests else list(_flattened(buffer.uri, symbols, None))

    @server.feature(types.TEXT_DOCUMENT_FOLDING_RANGE)
    def folding(params: types.FoldingRangeParams) -> list[types.FoldingRange] | None:
        buffer = server.buffer(params.text_document.uri)
        return (buffer and list(_folds(buffer.document.sections()))) or None


def _symbols(buffer: Buffer, sections: Sequence[Section]) -> Iterator[types.DocumentSymbol]:
    for section in sections:
        inside = list(_symbols(buffer, section.children))
        if section.name:
            whole = buffer.range(section.span)
            start = types.Range(whole.start, whole.start)
            name = section.name.encode(errors="replace").decode()
            yield types.DocumentSymbol(
                name, _SYMBOL_KINDS[section.kind.lower()], whole, start, children=inside
            )
        else:
            yield from inside


def _flattened(
    uri: str, symbols: Sequence[types.DocumentSymbol], container: str | None
) -> Iterator[types.SymbolInformation]:
    for symbol in symbols:
        location = types.Location(uri, symbol.range)
        yield types.SymbolInformation(location, symbol.name, symbol.kind, container_name=container)
        yield from _flattened(uri, symbol.children or (), symbol.name)


def _folds(sections: Sequence[Section]) -> Iterator[types.FoldingRange]:
    for section in sections:
        # A group's END stays in sight, as a closing brace does: an ELSE may follow on its line.
        is_comment = section.kind == "comment"
        first, last = section.span.line, section.span.end_line - (not is_comment)
        if last > first:
            yield types.FoldingRange(first, last, kind=types.FoldingRangeKind.Comment if is_comment else None)
        yield from _folds(section.children)
