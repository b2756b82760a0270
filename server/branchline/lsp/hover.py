"""One hover, made of each feature's part."""

from __future__ import annotations

import re

from lsprotocol import types

from branchline.lsp.server import Server


def code(text: str) -> str:
    """`text` as Markdown inline code, whatever it holds."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    pad = " " * ("`" in text)
    return f"{fence}{pad}{' '.join(text.splitlines())}{pad}{fence}"


def register(server: Server) -> None:
    @server.feature(types.TEXT_DOCUMENT_HOVER)
    def hover(params: types.HoverParams) -> types.Hover | None:
        buffer = server.buffer(params.text_document.uri)
        if buffer is None:
            return None
        line, column = buffer.locate(params.position)
        parts = [part for make in server.hover_parts if (part := make(buffer, line, column))]
        if not parts:
            return None
        spans = [span for _, span in parts if span]
        content = types.MarkupContent(types.MarkupKind.Markdown, "\n\n".join(text for text, _ in parts))
        return types.Hover(content, buffer.range(max(spans)) if spans else None)
