"""Running the synthesizer for an editor: off the event loop, with progress, and stopped by any edit."""

from __future__ import annotations

import threading
import time
from contextlib import nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING

from branchline.lsp.buffers import Buffer
from branchline.lsp.progress import Progress, progress_bar
from branchline.lsp.server import Server
from branchline.synthesis.reading.request import Request

if TYPE_CHECKING:
    from branchline.synthesis.results import Result
    from branchline.synthesis.synthesizer import Synthesizer

_REMEMBERED = 16


class SynthesisRuns:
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

    async def solve(self, buffer: Buffer, request: Request, asked: bool) -> Result | None:
        """None if it was cancelled, or the buffer changed.

        Only a run that was `asked` for calls an LLM and shows a progress bar.
        """
        assert request.stub
        key = self._key(request)
        if (known := self._results.get(key)) and (known.answer or not asked):
            return replace(known, request=request)
        text, seconds = request.stub.module.text, self._server.settings.synthesis_timeout
        self._automatic.set()
        self._status(buffer, "running", request.stub.name, "looking for a function")
        bar = progress_bar(self._server, f"Writing {request.stub.name}", cancellable=True)
        result, start = None, time.monotonic()
        try:
            async with bar if asked else nullcontext(Progress()) as progress:
                cancel = progress.cancel
                self._automatic = threading.Event() if asked else cancel

                def tick() -> None:
                    progress.report("", min(99, int(100 * (time.monotonic() - start) / seconds)))
                    if not self._is_current(buffer, text):
                        cancel.set()

                found = await progress.run(
                    lambda: self._synthesizer().solve(request, seconds, cancel=cancel, use_llm=asked), tick
                )
            if not cancel.is_set() and self._is_current(buffer, text):
                self._keep(key, result := found)
            return result
        finally:
            message = ". ".join([result.summary, *request.notes]) if result else ""
            self._status(buffer, _state(result), request.stub.name, message)

    def _is_current(self, buffer: Buffer, text: str) -> bool:
        return buffer.text == text and self._server.buffer(buffer.uri) is buffer

    def _keep(self, key: object, result: Result) -> None:
        self._results[key] = result
        if len(self._results) > _REMEMBERED:
            del self._results[next(iter(self._results))]
        for notice in result.notices:
            # An LLM's trouble is news each time; the others last as long as the server.
            if notice.engine == "llm" or notice.message not in self._told:
                self._told.add(notice.message)
                if notice.missing_extra:
                    self._server.offer_extra(notice.missing_extra, notice.message)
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
            request.key,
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

    def _status(self, buffer: Buffer, state: str, name: str, message: str) -> None:
        status = {"uri": buffer.uri, "state": state, "name": name, "message": message}
        self._server.protocol.notify("branchline/synthesisStatus", status)


def _state(result: Result | None) -> str:
    if result is None:
        return "cancelled"
    return "found" if result.answer else "guess" if result.guess else "none"
