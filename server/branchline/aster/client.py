"""Asks the model for candidates: on a server that the user names, or in a child that lives while needed."""

import math
import queue
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from branchline.aster.extra import require
from branchline.aster.protocol import POLL_SECONDS, ModelCandidate, ModelRequest, Report
from branchline.aster.words import TaskText
from branchline.errors import BranchlineError
from branchline.processes.child import Worker, WorkerGone

if TYPE_CHECKING:
    from branchline.aster.remote import RemoteModel


class _LocalModel:
    """One life of the child in `worker.py`."""

    def __init__(self, weights: Path | None, threads: int | None, idle_minutes: float) -> None:
        require("model", "the ASTer model")
        self.worker = Worker("branchline.aster.worker", weights or "", threads or 0, idle_minutes * 60)
        self.ended = False
        self._about: dict[str, Any] | BranchlineError = BranchlineError("the model's process failed to start")
        self._loaded = threading.Event()  # or it never will be
        self._inboxes: dict[int, queue.SimpleQueue[Report]] = {}
        self._numbers = count(1)
        self._sending = threading.Lock()
        threading.Thread(target=self._listen, daemon=True).start()

    def about(self, seconds: float, cancel: threading.Event) -> dict[str, Any] | None:
        """None if the model has not loaded in time."""
        deadline = time.monotonic() + seconds
        while not self._loaded.wait(POLL_SECONDS):
            if cancel.is_set() or time.monotonic() > deadline:
                return None
        if isinstance(self._about, BranchlineError):
            raise self._about
        return self._about

    def stream(self, request: ModelRequest, cancel: threading.Event) -> Iterator[list[ModelCandidate]]:
        number = next(self._numbers)
        inbox = self._inboxes[number] = queue.SimpleQueue()
        try:
            self._send((number, request))
            while not cancel.is_set():
                try:
                    news = inbox.get(timeout=POLL_SECONDS)
                except queue.Empty:
                    if self.ended and inbox.empty():
                        raise WorkerGone from None
                    continue
                if news is None:
                    return
                if isinstance(news, Exception):
                    raise news
                yield news
        finally:
            del self._inboxes[number]
            with suppress(WorkerGone):
                self._send((number, None))

    def _send(self, message: object) -> None:
        with self._sending:
            self.worker.send(message)

    def _listen(self) -> None:
        with suppress(WorkerGone):
            _, self._about = self.worker.receive()
            self._loaded.set()
            while True:
                number, news = self.worker.receive()
                if inbox := self._inboxes.get(number):
                    inbox.put(news)
        self.ended = True
        self._loaded.set()


class ModelClient:
    """Safe to use from several threads."""

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        weights: Path | None = None,
        threads: int | None = None,
        idle_minutes: float = 10,
    ) -> None:
        self._remote: RemoteModel | None = None
        if url:
            from branchline.aster import remote

            self._remote = remote.RemoteModel(url, token)
        self._options = weights, threads, idle_minutes
        self._local: _LocalModel | None = None
        self._lock = threading.Lock()
        self.device = "cpu"
        """Where the model ran when it was last asked."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self, wait: bool = False) -> None:
        """Loads the model, in the background unless told to wait."""
        model = self._model()
        if wait:
            model.about(math.inf, threading.Event())

    def stream(
        self, request: ModelRequest, cancel: threading.Event | None = None
    ) -> Iterator[list[ModelCandidate]]:
        """Candidates as they are found, until the search or its time is over, or `cancel` is set.

        The request's name and description are sent only to a model that reads them.
        """
        deadline, cancel = time.monotonic() + request.seconds, cancel or threading.Event()
        # A child may die, or idle out, just as it is asked. Its successor gets one try.
        for _ in range(2):
            model = self._model()
            about = model.about(deadline - time.monotonic(), cancel)
            seconds = deadline - time.monotonic()
            if about is None or seconds < 0 or cancel.is_set():
                return
            self.device = str(about.get("device"))
            text = request.text if about.get("descriptions") else TaskText()
            try:
                yield from model.stream(replace(request, seconds=seconds, text=text), cancel)
                return
            except WorkerGone:
                with self._lock:
                    if self._local is None:  # closed meanwhile
                        return
                    if self._local is model:
                        self._local.ended = True
        raise BranchlineError("the model's process ended unexpectedly")

    def close(self) -> None:
        with self._lock:
            local, self._local = self._local, None
        if local:
            local.worker.kill()
            local.worker.process.wait()

    def _model(self) -> "RemoteModel | _LocalModel":
        if self._remote:
            return self._remote
        with self._lock:
            if not self._local or self._local.ended:
                self._local = _LocalModel(*self._options)
            return self._local
