"""Running the synthesizer for an editor: off the event loop, with progress, and stopped by any edit."""

from __future__ import annotations

import asyncio
import threading
from dataclasses import replace
from typing import TYPE_CHECKING

from branchline.lsp.buffers import Buffer
from branchline.lsp.server import Server
from branchline.synthesis.reading.request import Request

if TYPE_CHECKING:
    from branchline.synthesis.results import Result
    from branchline.synthesis.synthesizer import Synthesizer

_REMEMBERED = 16
_WATCH_SECONDS = 0.05


class Runs:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._loaded: tuple[tuple[str | None, ...], Synthesizer] | None = None
        self._loading = threading.Lock()
        self._results: dict[object, Result] = {}
        self._told: set[str] = set()
        self._automatic = threading.Event()
        """Cancels the run that nobody asked for."""

    def warm(self) -> None:
        if not self._loaded:
            threading.Thread(target=self._synthesizer, daemon=True).start()

    def remembered(self, request: Request) -> Result | None:
        result = self._results.get(self._key(request))
        return result and replace(result, request=request)

    async def solve(self, buffer: Buffer, request: Request, asked: bool) -> Result | None:
        """None if it was cancelled, or the buffer changed. Only a run that was `asked` for calls an LLM."""
        if (result := self.remembered(request)) and (result.answer or not asked):
            return result
        assert request.stub
        text, seconds, cancel = (
            request.stub.module.text,
            self._server.settings.synthesis_timeout,
            threading.Event(),
        )
        self._automatic.set()
        self._automatic = threading.Event() if asked else cancel
        self._status(buffer, "running", f"{request.stub.name}: looking for a function")
        loop = asyncio.get_running_loop()
        start = loop.time()
        work = loop.run_in_executor(
            None, lambda: self._synthesizer().solve(request, seconds, cancel=cancel, use_llm=asked)
        )
        result = None
        try:
            async with self._server.progress_bar(
                f"Writing {request.stub.name}", cancellable=True
            ) as progress:
                while not (await asyncio.wait([work], timeout=_WATCH_SECONDS))[0]:
                    if progress.cancelled() or not self._is_current(buffer, text):
                        return None
                    progress.report("", min(99, int(100 * (loop.time() - start) / seconds)))
            if not cancel.is_set() and self._is_current(buffer, text):
                result = work.result()
                self._keep(result)
            return result
        finally:
            cancel.set()
            state = "cancelled" if result is None else "found" if result.answer else "none"
            self._status(buffer, state, ". ".join([result.summary, *request.notes]) if result else "")

    def _is_current(self, buffer: Buffer, text: str) -> bool:
        return buffer.text == text and self._server.buffer(buffer.uri) is buffer

    def _keep(self, result: Result) -> None:
        self._results[self._key(result.request)] = result
        if len(self._results) > _REMEMBERED:
            del self._results[next(iter(self._results))]
        for notice in result.notices:
            if notice.message not in self._told:
                self._told.add(notice.message)
                if notice.missing_extra:
                    self._server.protocol.notify(
                        "branchline/missingExtra", {"extra": notice.missing_extra, "message": notice.message}
                    )
                else:
                    self._server.tell(notice.message)

    def _key(self, request: Request) -> object:
        """Blank lines make no difference, so pressing Enter does not start the search again."""
        assert request.stub
        stub, settings = request.stub, self._server.settings
        lines = tuple(line.rstrip() for line in stub.module.lines if line.strip())
        return (
            lines,
            stub.module.stubs.index(stub),
            repr(request.spec),
            settings.synthesis_timeout,
            self._engines(),
        )

    def _engines(self) -> tuple[str | None, ...]:
        chosen = self._server.settings
        return (
            chosen.model_url,
            chosen.model_token,
            chosen.model_file,
            chosen.llm_url,
            chosen.llm_model,
            chosen.llm_key,
        )

    def _synthesizer(self) -> Synthesizer:
        from branchline.synthesis.synthesizer import Synthesizer

        with self._loading:
            if not self._loaded or self._loaded[0] != self._engines():
                if self._loaded:
                    self._server.on_exit.remove(self._loaded[1].close)
                    self._loaded[1].close()
                self._loaded = self._engines(), Synthesizer(self._server.settings)
                self._server.on_exit.append(self._loaded[1].close)
                self._loaded[1].warm()
            return self._loaded[1]

    def _status(self, buffer: Buffer, state: str, message: str) -> None:
        self._server.protocol.notify(
            "branchline/synthesisStatus", {"uri": buffer.uri, "state": state, "message": message}
        )
