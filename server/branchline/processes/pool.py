"""Worker processes on this machine."""

from __future__ import annotations

import gc
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from branchline.processes.calls import PackedFunction, call
from branchline.processes.channel import Channel
from branchline.processes.child import Worker, WorkerGone
from branchline.processes.commands import remove_folders_of


class ProcessPool:
    """Each thread hands its work to a process of its own.

    `ProcessPoolExecutor` shares one pipe, on which a process killed halfway through a result leaves it
    waiting for ever. Here that is the end of a file.
    """

    def __init__(self, jobs: int, background: bool) -> None:
        self.jobs, self._background = jobs, background
        self._threads = ThreadPoolExecutor(jobs)
        self._workers: dict[int, tuple[Worker, set[str]]] = {}
        """Each thread's process, and the tokens of the functions that it has."""
        self._closed = False
        self._lock = threading.Lock()

    def submit(self, function: PackedFunction, item: bytes) -> Callable[[], bytes]:
        """Start a call. The result waits for its reply, or raises `WorkerGone`."""
        return self._threads.submit(self._call, function, item).result

    def _call(self, function: PackedFunction, item: bytes) -> bytes:
        with self._lock:
            if self._closed:
                raise WorkerGone
            if threading.get_ident() not in self._workers:
                self._workers[threading.get_ident()] = Worker(__name__, background=self._background), set()
            worker, tokens = self._workers[threading.get_ident()]
        worker.send((function.token, None if function.token in tokens else function.data, item))
        tokens.add(function.token)
        reply: bytes = worker.receive()
        return reply

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for worker, _ in self._workers.values():
            worker.kill()
        self._threads.shutdown(cancel_futures=True)
        for worker, _ in self._workers.values():
            worker.close()
            remove_folders_of(worker.process.pid)


def main() -> None:
    gc.set_threshold(10_000, 500)  # trees and summaries are many objects and few cycles
    channel = Channel.to_parent()
    functions: dict[str, bytes] = {}
    try:
        while True:
            token, function, item = channel.receive()
            channel.send(call(token, functions.setdefault(token, function), item))
    except (EOFError, BrokenPipeError):
        return
