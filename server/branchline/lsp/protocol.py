"""Where Branchline departs from pygls. No other module uses a private part of that library."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from cattrs import Converter
from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidRequest, JsonRpcServerNotInitialized
from pygls.lsp.server import LanguageServer
from pygls.protocol import JsonRPCRequestMessage, LanguageServerProtocol

_DOCUMENT_SYNC = (types.TEXT_DOCUMENT_DID_OPEN, types.TEXT_DOCUMENT_DID_CHANGE, types.TEXT_DOCUMENT_DID_CLOSE)


class StrictProtocol(LanguageServerProtocol):
    """Answers every request, also one that comes too early, too late or malformed, as LSP specifies."""

    def __init__(self, server: LanguageServer, converter: Converter) -> None:
        super().__init__(server, converter)
        self.converter = converter
        self.is_initialized = self.is_shut_down = False
        self.before_request: Callable[[], None] = lambda: None
        # pygls would keep its own copy of each document, and end its lines at form feeds too.
        for method in _DOCUMENT_SYNC:
            del self.fm.builtin_features[method]

    def structure_message(self, data: dict[str, Any]) -> Any:
        if not {"jsonrpc", "id", "method"} <= data.keys():
            return super().structure_message(data)
        # pygls would turn the parameters of our own requests into named tuples.
        raw = JsonRPCRequestMessage(data["id"], data["method"], data["jsonrpc"], data.get("params") or {})
        if str(raw.method).startswith("branchline/"):
            return raw
        try:
            return super().structure_message(data)
        except JsonRpcException as error:
            raw.params = error
            return raw

    def handle_message(self, message: Any) -> None:
        method = getattr(message, "method", None)
        is_request = method is not None and hasattr(message, "id")
        if method not in (None, types.EXIT) and (error := self._refusal(message)):
            if is_request:
                self._send_response(message.id, error=error.to_response_error())
            return
        if is_request:
            self.before_request()
        self.is_initialized |= method == types.INITIALIZE
        self.is_shut_down |= method == types.SHUTDOWN
        super().handle_message(message)

    def _refusal(self, message: Any) -> JsonRpcException | None:
        if self.is_shut_down:
            return JsonRpcInvalidRequest("the server has been shut down")
        if message.method == types.INITIALIZE and self.is_initialized:
            return JsonRpcInvalidRequest("the server is initialized already")
        if message.method != types.INITIALIZE and not self.is_initialized:
            return JsonRpcServerNotInitialized("the first request must be initialize")
        return message.params if isinstance(message.params, JsonRpcException) else None
