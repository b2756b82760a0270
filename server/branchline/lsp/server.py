"""The server that features register with. It keeps the open documents and the settings."""

from __future__ import annotations

import asyncio
import inspect
import uuid
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable
from contextlib import asynccontextmanager
from typing import Any, TypeVar

import attrs
from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer
from pygls.protocol import JsonRPCRequestMessage, LanguageServerProtocol, lsp_method

from branchline import __version__
from branchline.errors import BranchlineError
from branchline.languages.base import Span
from branchline.lsp.buffers import Buffer
from branchline.lsp.project import Project
from branchline.settings import Settings

Params = TypeVar("Params")
Handler = Callable[[Params], Any]
HoverPart = Callable[[Buffer, int, int], tuple[str, Span | None] | None]
"""From a buffer, a line and a column to Markdown and what it is about."""
ActionSource = Callable[[Buffer, types.CodeActionParams], Iterable[types.CodeAction]]
ActionResolver = Callable[[types.CodeAction], Coroutine[Any, Any, types.CodeAction]]

REQUEST_FAILED = -32803


class _Protocol(LanguageServerProtocol):
    """Leaves documents to `Buffer`, and gives custom requests their parameters as they came."""

    _server: Server

    @lsp_method(types.TEXT_DOCUMENT_DID_OPEN)
    def lsp_text_document__did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        self._server.project.open(Buffer(params.text_document, self._server.position_encoding))

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        if buffer := self._server.project.buffer(params.text_document.uri):
            for change in params.content_changes:
                buffer.apply(change)
            buffer.version = params.text_document.version
            self._server.project.edited(buffer)

    @lsp_method(types.TEXT_DOCUMENT_DID_CLOSE)
    def lsp_text_document__did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        self._server.project.close(params.text_document.uri)

    def structure_message(self, data: dict[str, Any]) -> Any:
        if "jsonrpc" in data and "id" in data and str(data.get("method")).startswith("branchline/"):
            return JsonRPCRequestMessage(
                data["id"], data["method"], data["jsonrpc"], data.get("params") or {}
            )
        return super().structure_message(data)


@attrs.define
class Progress:
    report: Callable[[str, int | None], None] = lambda message, percent: None
    cancelled: Callable[[], bool] = lambda: False


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("branchline", __version__, protocol_cls=_Protocol)
        self.project = Project(self.tell)
        self.initialization_options: Any = None
        # LSP has one handler for each method, and these methods serve several features.
        self.hover_parts: list[HoverPart] = []
        self.action_sources: list[ActionSource] = []
        self.action_resolvers: dict[str, ActionResolver] = {}
        """By the `feature` in an action's `data`."""
        self.on_exit: list[Callable[[], None]] = [self.project.stop]

    @property
    def settings(self) -> Settings:
        return self.project.settings

    @property
    def position_encoding(self) -> str:
        return str(getattr(self.workspace.position_encoding, "value", self.workspace.position_encoding))

    def buffer(self, uri: str) -> Buffer | None:
        """The open document at `uri`, if it is in one of our languages."""
        buffer = self.project.buffer(uri)
        return buffer if buffer and buffer.language else None

    def supports(self, capability: str) -> Any:
        """The client's capability at a dotted path, such as `window.work_done_progress`, or None."""
        found: Any = self.client_capabilities
        for name in capability.split("."):
            found = getattr(found, name, None)
        return found

    def tell(self, message: str, kind: types.MessageType = types.MessageType.Warning) -> None:
        # Editors make a link of [text](target) in a message, and a message may quote a user's file.
        self.window_show_message(types.ShowMessageParams(kind, "Branchline: " + message.replace("](", "] (")))

    def request(self, method: str, params: type[Params]) -> Callable[[Handler[Params]], Handler[Params]]:
        """Register a `branchline/...` request, typed by attrs classes, which are camelCase on the wire."""

        def register(handler: Handler[Params]) -> Handler[Params]:
            @self.feature(method)
            async def answer(raw: Any) -> Any:
                try:
                    typed = self.protocol._converter.structure(raw, params)
                except Exception as error:
                    raise JsonRpcInvalidParams(f"{method}: {error}") from None
                try:
                    result = handler(typed)
                    return await result if inspect.isawaitable(result) else result
                except BranchlineError as error:
                    raise JsonRpcException(str(error), REQUEST_FAILED) from None

            return handler

        return register

    @asynccontextmanager
    async def progress_bar(self, title: str, *, cancellable: bool = False) -> AsyncIterator[Progress]:
        token, bar = str(uuid.uuid4()), self.work_done_progress
        shown = bool(self.supports("window.work_done_progress"))
        try:
            if shown:
                await asyncio.wait_for(bar.create_async(token), 2)
        except (JsonRpcException, TimeoutError):
            shown = False
        if not shown:
            yield Progress()
            return
        bar.begin(token, types.WorkDoneProgressBegin(title=title, cancellable=cancellable, percentage=0))
        try:
            yield Progress(
                lambda message, percent: bar.report(
                    token, types.WorkDoneProgressReport(message=message, percentage=percent)
                ),
                bar.tokens[token].cancelled,
            )
        finally:
            bar.end(token, types.WorkDoneProgressEnd())
