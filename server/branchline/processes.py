"""Running one function on many items: in this process, on this machine's cores, or on a Dask cluster."""

from __future__ import annotations

import gc
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from contextlib import contextmanager
from typing import Any, Self, TypeVar

from branchline.errors import BranchlineError

Item = TypeVar("Item")
Result = TypeVar("Result")

_SAFE_PATH = "PYTHONSAFEPATH"


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work that makes many objects and no cycles, which the garbage collector would only rescan."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


class Workers:
    """Processes start on first use, and end with `close` or with this process."""

    def __init__(self, jobs: int | None = None, *, background: bool = False, scheduler: str | None = None):
        self.jobs = jobs or cores()
        self.background = background
        """Work at low priority, and never in this process."""
        self.scheduler = scheduler
        self._executor: Executor | None = None
        self._client: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._client:
            self._client.close()
        elif self._executor:
            self._executor.shutdown(cancel_futures=True)
        self._executor = self._client = None

    def map(
        self,
        function: Callable[[Item], Result],
        items: Iterable[Item],
        on_crash: Callable[[Item], Result] | None = None,
    ) -> Iterator[Result]:
        """Results in order, a bounded number ahead. Work lost with a killed process is done again.

        An item that ends a second process, running alone, is handed to `on_crash`.
        """
        if self.jobs == 1 and not (self.background or self.scheduler):
            yield from map(function, items)
            return
        running: deque[tuple[Item, Future[Result]]] = deque()
        waiting = iter(items)
        while True:
            for item in waiting:
                running.append((item, self._submit(function, item)))
                if len(running) >= 4 * self.jobs:
                    break
            if not running:
                return
            try:
                result = running[0][1].result()
            except (BrokenExecutor, CancelledError):
                self.close()
                while running:
                    yield self._alone(function, running.popleft()[0], on_crash)
            else:
                running.popleft()
                yield result

    def _alone(
        self, function: Callable[[Item], Result], item: Item, on_crash: Callable[[Item], Result] | None
    ) -> Result:
        try:
            return self._submit(function, item).result()
        except BrokenExecutor:
            self.close()
        if on_crash is None:
            raise BranchlineError("a worker process ended twice on the same work; is memory short?")
        return on_crash(item)

    def _submit(self, function: Callable[[Item], Result], item: Item) -> Future[Result]:
        if self._executor is None:
            self._executor = self._connect(self.scheduler) if self.scheduler else self._start()
        try:
            return self._executor.submit(function, item)
        except BrokenExecutor as error:
            failed: Future[Result] = Future()
            failed.set_exception(error)
            return failed

    def _start(self) -> Executor:
        from concurrent.futures import ProcessPoolExecutor
        from multiprocessing import get_context

        most = 61 if sys.platform == "win32" else self.jobs
        own = os.environ.get(_SAFE_PATH)
        # A new interpreter would otherwise import from the current folder, which may be anyone's workspace.
        _set_safe_path("1")
        try:
            pool = ProcessPoolExecutor(
                min(self.jobs, most), get_context("spawn"), _begin, (self.background, own)
            )
            # Start them all now: one that starts just as another is killed makes the pool wait for ever.
            pool._safe_to_dynamically_spawn_children = False  # type: ignore[attr-defined]
            pool.submit(int)
        finally:
            _set_safe_path(own)
        return pool

    def _connect(self, address: str) -> Executor:
        try:
            from distributed import Client
        except ImportError:
            raise BranchlineError('--scheduler needs Dask: pip install ".[cluster]"') from None
        try:
            self._client = Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise BranchlineError(f"cannot reach the scheduler at {address}: {error}") from None
        try:
            self._client.wait_for_workers(1, timeout=60)
        except TimeoutError:
            raise BranchlineError(f"the scheduler at {address} has had no worker for a minute") from None
        self.jobs = max(self.jobs, sum(self._client.nthreads().values()))
        executor: Executor = self._client.get_executor(pure=False)
        return executor


def _set_safe_path(value: str | None) -> None:
    if value is None:
        os.environ.pop(_SAFE_PATH, None)
    else:
        os.environ[_SAFE_PATH] = value


def _begin(background: bool, safe_path: str | None) -> None:
    from multiprocessing import parent_process

    _set_safe_path(safe_path)  # the user's own, for the commands that a worker runs

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if background and sys.platform == "win32":
        import ctypes

        below_normal = 0x4000
        ctypes.windll.kernel32.SetPriorityClass(ctypes.c_void_p(-1), below_normal)
    elif background:
        os.nice(10)
