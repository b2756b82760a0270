"""A progress bar in the editor, and work in a thread that its Cancel button stops."""

from __future__ import annotations

import asyncio
import threading
import uuid
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

Value = TypeVar("Value")

_TICK_SECONDS = 0.05
_CREATION_SECONDS = 2


class Progress:
    """On its own it shows nothing. `progress_bar` makes one that the user sees."""

    def __init__(self, send: Callable[[types.WorkDoneProgressReport], None] = lambda report: None) -> None:
        self.cancel = threading.Event()
        """Set when the work should stop: the user has cancelled it, or nobody waits for it any more."""
        self._send = send
        self._reported: tuple[str, int | None] | None = None

    def report(self, message: str, percent: int | None = None) -> None:
        if self._reported != (message, percent):
            self._reported = (message, percent)
            self._send(types.WorkDoneProgressReport(message=message, percentage=percent))

    async def run(self, work: Callable[[], Value], tick: Callable[[], None] = lambda: None) -> Value:
        """Run `work`, which must watch `cancel`, in a thread. Meanwhile `tick` is called now and then."""
        running = asyncio.get_running_loop().run_in_executor(None, work)
        try:
            while not (await asyncio.wait([running], timeout=_TICK_SECONDS))[0]:
                tick()
        except asyncio.CancelledError:
            self.cancel.set()
            running.cancel()
            raise
        return running.result()


@asynccontextmanager
async def progress_bar(
    server: LanguageServer, title: str, *, cancellable: bool = False, measured: bool = True
) -> AsyncIterator[Progress]:
    """A bar that is not `measured` shows activity, and no percentage."""
    token, bars, window = str(uuid.uuid4()), server.work_done_progress, server.client_capabilities.window
    shown = bool(window and window.work_done_progress)
    try:
        if shown:
            await asyncio.wait_for(bars.create_async(token), _CREATION_SECONDS)
    except (JsonRpcException, TimeoutError):
        shown = False
    if not shown:
        yield Progress()
        return
    progress = Progress(lambda report: bars.report(token, report))
    percentage = 0 if measured else None
    bars.begin(token, types.WorkDoneProgressBegin(title, cancellable=cancellable, percentage=percentage))
    bars.tokens[token].add_done_callback(lambda _: progress.cancel.set())
    try:
        yield progress
    finally:
        bars.end(token, types.WorkDoneProgressEnd())
