"""Colours for PL/I. It reserves no word, so only a parser can tell `IF` the keyword from `IF` the name."""

from __future__ import annotations

import attrs
from lsprotocol import types

from branchline import languages
from branchline.lsp.server import Server

KINDS = ["keyword", "operator", "variable", "label", "function", "number", "string", "comment", "macro"]
_NUMBERS = {kind: number for number, kind in enumerate(KINDS)}


@attrs.define
class LanguageParams:
    uri: str
    text: str | None = None
    """For a document that is no file, such as a member on a host."""


def register(server: Server) -> None:
    @server.request("branchline/language", LanguageParams)
    def language(params: LanguageParams) -> str | None:
        """What the index read a file as. An editor cannot tell for `.inc`, or for a member with no suffix."""
        if params.text is not None:
            return "pli" if languages.load("pli").recognises(params.text) else None
        entry = server.project.index.entries.get(server.project.name_of(params.uri))
        return entry.language if entry and entry.statements else None

    @server.feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, types.SemanticTokensLegend(KINDS, []))
    def tokens(params: types.SemanticTokensParams) -> types.SemanticTokens | None:
        """None, not an empty list, leaves a language to the tools that colour it."""
        buffer = server.buffer(params.text_document.uri)
        if buffer is None:
            return None
        data: list[int] = []
        last_line = last_start = 0
        for span, kind, _ in buffer.document.words():
            line, start, _, end = span
            if not buffer.lines[line].isascii():
                start, end = (buffer.position(line, column).character for column in (start, end))
            data += line - last_line, start - last_start * (line == last_line), end - start, _NUMBERS[kind], 0
            last_line, last_start = line, start
        return types.SemanticTokens(data) if data else None
