"""The hover: how often the construct under the cursor occurs, and what ASTer's tokenizer makes of it."""

from __future__ import annotations

from lsprotocol import types

from branchline.lsp import coverage_hover, token_hover
from branchline.lsp.markup import MARKDOWN, PLAIN_TEXT
from branchline.lsp.server import Server

PASSING_HOVER = "branchline/passingHover"
"""A hover for a mouse that merely rests on the text. It opens on keywords and operators alone."""
HIDE_TOKENS = "branchline.hideTokenHover"


def register(server: Server) -> None:
    def hover(params: types.HoverParams, passing: bool) -> types.Hover | None:
        buffer, settings = server.buffer(params.text_document.uri), server.settings
        if not (buffer and buffer.language):
            return None
        line, column = buffer.locate(params.position)
        text = "".join(buffer.lines[line : line + 1])
        if not passing and not text[column : column + 1].strip():
            column = max(column - 1, 0)  # a cursor at the end of a word is on that word
        if not text[column : column + 1].strip():
            return None
        uses = [use for use in buffer.document.uses(line) if use.span.holds(line, column)]
        keyword = coverage_hover.keyword_at(buffer, uses, line, column)
        if passing and not keyword:
            return None
        formats = server.supports("text_document.hover.content_format") or ()
        markup = MARKDOWN if types.MarkupKind.Markdown in formats else PLAIN_TEXT
        parts = []
        if keyword and settings.coverage_hover:
            coverage = server.project.coverage(buffer.language.name)
            parts.append(coverage_hover.describe(coverage, keyword, uses, markup))
        if settings.token_hover and (statement := token_hover.statement_at(buffer, uses, line, column)):
            links = markup is MARKDOWN and HIDE_TOKENS in (server.supports("experimental.commands") or ())
            hide = f" · [Hide](command:{HIDE_TOKENS})" if links else ""
            parts.append(token_hover.describe(statement, markup, hide))
        if not any(parts):
            return None
        content = types.MarkupContent(markup.kind, "\n\n".join(filter(None, parts)))
        return types.Hover(content, buffer.range(keyword.span) if keyword else None)

    server.feature(types.TEXT_DOCUMENT_HOVER)(lambda params: hover(params, passing=False))
    server.request(PASSING_HOVER, types.HoverParams)(lambda params: hover(params, passing=True))
