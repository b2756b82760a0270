"""The server that features register with, and what they share for talking to the client."""

from __future__ import annotations

import inspect
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from branchline import __version__
from branchline.errors import BranchlineError
from branchline.lsp.buffers import Buffer
from branchline.lsp.project import Project
from branchline.lsp.protocol import StrictProtocol
from branchline.settings import Settings

Params = TypeVar("Params")
Handler = Callable[[Params], Any]
ResolvedEdit = tuple[types.WorkspaceEdit, types.Command | None]
"""An edit for the client to apply, and a command for it to run afterwards."""

REQUEST_FAILED = -32803
MISSING_EXTRA = "branchline/missingExtra"


class Offer(NamedTuple):
    """A code action, before it is put in the form that the client understands."""

    kind: types.CodeActionKind
    command: types.Command
    """It carries the title, and makes its change through `workspace/applyEdit`."""
    resolve: Callable[[bool], Awaitable[ResolvedEdit | None]] | None = None
    """Gives the same change as an edit. Its argument says whether the user has chosen the action yet."""
    quick: bool = False
    """Whether `resolve` costs so little that it can run for an action that the user may not choose."""
    edits: bool = True
    """Whether the command changes the document."""


class Server(LanguageServer):
    protocol: StrictProtocol

    def __init__(self) -> None:
        super().__init__("branchline", __version__, protocol_cls=StrictProtocol)
        self.project = Project(self.tell)
        self.protocol.before_request = self.project.read_edits
        self.initialization_options: Any = None
        self.offer_sources: list[Callable[[Buffer, types.CodeActionParams], Iterable[Offer]]] = []
        self.on_exit: list[Callable[[], None]] = []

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
        """The client's capability at a dotted path, such as `workspace.apply_edit`, or None."""
        found: Any = self.client_capabilities
        for name in capability.split("."):
            found = found.get(name) if isinstance(found, dict) else getattr(found, name, None)
        return found

    def tell(self, message: str, kind: types.MessageType = types.MessageType.Warning) -> None:
        self.window_show_message(types.ShowMessageParams(kind, _as_text(message)))

    async def ask(self, question: str, choices: Iterable[str]) -> str | None:
        actions = [types.MessageActionItem(choice) for choice in choices]
        params = types.ShowMessageRequestParams(types.MessageType.Info, _as_text(question), actions)
        chosen = await self.window_show_message_request_async(params)
        return chosen.title if chosen else None

    def offer_extra(self, extra: str, message: str) -> None:
        """The VS Code extension can install an extra. Any other client's user is told how to."""
        self.protocol.notify(MISSING_EXTRA, {"extra": extra, "message": message})
        if not self.supports("experimental.installsExtras"):
            self.tell(message)

    def edit_of(self, buffer: Buffer, edits: Sequence[types.TextEdit]) -> types.WorkspaceEdit:
        """It names the buffer's version where the client allows, so that a stale edit is refused."""
        if not self.supports("workspace.workspace_edit.document_changes"):
            return types.WorkspaceEdit({buffer.uri: list(edits)})
        document = types.OptionalVersionedTextDocumentIdentifier(uri=buffer.uri, version=buffer.version)
        return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(document, list(edits))])

    async def apply(self, edit: types.WorkspaceEdit, label: str) -> bool:
        """Whether the client made the edit."""
        if not self.supports("workspace.apply_edit"):
            self.tell("this editor takes no edits from a command; use the code action instead")
            return False
        return (await self.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(edit, label))).applied

    def request(self, method: str, params: type[Params]) -> Callable[[Handler[Params]], Handler[Params]]:
        """Register a `branchline/...` request, typed by attrs classes, which are camelCase on the wire."""

        def register(handler: Handler[Params]) -> Handler[Params]:
            @self.feature(method)
            async def answer(raw: Any) -> Any:
                try:
                    typed = self.protocol.converter.structure(raw, params)
                except Exception as error:
                    raise JsonRpcInvalidParams(f"{method}: {error}") from None
                try:
                    result = handler(typed)
                    return await result if inspect.isawaitable(result) else result
                except BranchlineError as error:
                    raise JsonRpcException(str(error), REQUEST_FAILED) from None

            return handler

        return register


def _as_text(message: str) -> str:
    """Editors make a link of [text](target) in a message, and a message may quote a user's file."""
    return "Branchline: " + message.replace("](", "] (")
