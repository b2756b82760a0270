"""Writing a function from its examples: as ghost text, and by a code action or a code lens.

def initials(name):                     def initials(name):
    # initials("ada king") -> "AK"          # initials("ada king") -> "AK"
    # initials("alan t") -> "AT"     ->     # initials("alan t") -> "AT"
    $0                                      return "".join(word[0] for word in name.split()).upper()
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Any

from lsprotocol import types

from branchline.lsp.buffers import Buffer
from branchline.lsp.server import Offer, Server
from branchline.lsp.synthesis.commands import ADD_EXAMPLE, FINISH_BODY, WRITE_BODY

if TYPE_CHECKING:
    from branchline.lsp.synthesis.offers import Offers


def register(server: Server) -> None:
    @cache
    def offers() -> Offers:
        """Loaded with the first Python file, so that `initialize` does not wait for it."""
        from branchline.lsp.synthesis.offers import Offers

        return Offers(server)

    def python(uri: object) -> Buffer | None:
        buffer = server.buffer(str(uri))
        return buffer if buffer and buffer.is_in("python") else None

    @server.feature(types.TEXT_DOCUMENT_INLINE_COMPLETION, types.InlineCompletionOptions())
    async def ghost_text(params: types.InlineCompletionParams) -> list[types.InlineCompletionItem]:
        buffer = python(params.text_document.uri)
        invoked = params.context.trigger_kind == types.InlineCompletionTriggerKind.Invoked
        if not buffer or not (invoked or server.settings.inline_synthesis):
            return []
        return await offers().ghost_text(buffer, *buffer.locate(params.position), invoked)

    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    async def lenses(params: types.CodeLensParams) -> list[types.CodeLens]:
        buffer = python(params.text_document.uri)
        return await offers().lenses(buffer) if buffer and server.supports("workspace.apply_edit") else []

    def actions(buffer: Buffer, params: types.CodeActionParams) -> Iterable[Offer]:
        return offers().actions(buffer, params.range.start.line) if buffer.is_in("python") else []

    @server.command(WRITE_BODY)
    async def write_body(target: Any) -> dict[str, Any]:
        buffer = python(target["uri"])
        if buffer is None:
            return {"written": False, "message": "functions are written in Python files only"}
        written, message = await offers().write_body(buffer, int(target["line"]))
        return {"written": written, "message": message}

    @server.command(FINISH_BODY)
    async def finish_body(target: Any) -> None:
        if buffer := python(target["uri"]):
            await offers().finish_body(buffer, target["item"])

    @server.command(ADD_EXAMPLE)
    async def add_example(target: Any) -> None:
        if buffer := python(target["uri"]):
            await offers().add_example(buffer, target["choice"])

    server.offer_sources.append(actions)
