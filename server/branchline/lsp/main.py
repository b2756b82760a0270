"""Putting the server together, and ending it with its client."""

from __future__ import annotations

import asyncio
import logging
import os
import sys
import threading
import time
from importlib import import_module
from typing import NoReturn

from lsprotocol import types

from branchline.lsp.server import Server
from branchline.processes import own_streams

FEATURES = (
    "changes",
    "status",
    "diagnostics",
    "hover",
    "actions",
    "examples",
    "augment",
    "panel.page",
    "panel.locations",
    "panel.preview",
    "gutter",
    "semantic_tokens",
    "outline",
    "comments",
    "synthesis.requests",
)
"""The modules of this package that have a `register(server)`."""

_CLIENT_CHECK_SECONDS = 3
_LEAVING_SECONDS = 10


def create() -> Server:
    server = Server()
    for name in FEATURES:
        import_module(f"{__package__}.{name}").register(server)
    return server


def serve() -> None:
    requests, replies = own_streams()
    logging.basicConfig(format="%(name)s: %(message)s")
    logging.getLogger("branchline").setLevel(logging.INFO)
    logging.getLogger("pygls").setLevel(logging.ERROR)
    sys.setswitchinterval(0.001)  # requests must not wait long for a thread that scans or plans
    server = create()

    def leave() -> NoReturn:
        """Without waiting for threads. Child processes see this one end, and follow."""
        try:
            for hook in server.on_exit:
                hook()
        finally:
            os._exit(0 if server.protocol.is_shut_down else 1)

    def watch(client: int, loop: asyncio.AbstractEventLoop) -> None:
        while _is_running(client):
            time.sleep(_CLIENT_CHECK_SECONDS)
        loop.call_soon_threadsafe(leave)  # from here it might save the index halfway through a change
        time.sleep(_LEAVING_SECONDS)
        os._exit(1)

    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        server.initialization_options = params.initialization_options
        # A client in another container has an id that means nothing here.
        if params.process_id and _is_running(params.process_id):
            loop = asyncio.get_running_loop()
            threading.Thread(target=watch, args=(params.process_id, loop), daemon=True).start()

    server.feature(types.EXIT)(lambda *_: leave())
    server.shutdown = leave  # type: ignore[method-assign]
    server.start_io(requests, replies)


def _is_running(process_id: int) -> bool:
    if sys.platform == "win32":
        import _winapi

        try:
            handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, process_id)
        except OSError:
            return False
        try:
            return _winapi.WaitForSingleObject(handle, 0) == _winapi.WAIT_TIMEOUT
        finally:
            _winapi.CloseHandle(handle)
    try:
        os.kill(process_id, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True
