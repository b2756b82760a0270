"""Running one function on many items: in this process, on this machine's cores, or on a Dask cluster."""

from __future__ import annotations

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from queue import SimpleQueue
from typing import Any, BinaryIO, Self, TypeVar

from branchline.errors import BranchlineError

Item = TypeVar("Item")
Result = TypeVar("Result")

_START = "from branchline.processes import work; work()"


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work that makes many objects and no cycles, which the garbage collector would only rescan."""
    was_running = gc.isenabled()
    if was_running:  # else another thread's pause could end just before, and nobody would end this one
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
            self._executor = (
                self._connect(self.scheduler) if self.scheduler else _Pool(self.jobs, self.background)
            )
        return self._executor.submit(function, item)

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


class _Pool(ThreadPoolExecutor):
    """Each thread hands its work to a process of its own.

    `ProcessPoolExecutor` shares one pipe, on which a process killed halfway through a result leaves it
    waiting for ever. Here that is the end of a file.
    """

    def __init__(self, jobs: int, background: bool) -> None:
        super().__init__(jobs)
        self._background = background
        self._processes: dict[int, subprocess.Popen[bytes]] = {}

    def submit(self, function: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        return super().submit(self._call, pickle.dumps(partial(function, *args, **kwargs)))

    def _call(self, task: bytes) -> Any:
        thread = threading.get_ident()
        if thread not in self._processes:
            self._processes[thread] = self._start()
        process = self._processes[thread]
        assert process.stdin and process.stdout
        try:
            pickle.dump(task, process.stdin)
            process.stdin.flush()
            reply = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise BrokenExecutor from None
        result, error = pickle.loads(reply)
        if error:
            raise error
        return result

    def _start(self) -> subprocess.Popen[bytes]:
        # Without -P it would import from the current folder, which may be anyone's workspace.
        command = [sys.executable, "-P", f"-Xutf8={sys.flags.utf8_mode}", "-c", _START]
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW | subprocess.BELOW_NORMAL_PRIORITY_CLASS * self._background
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, creationflags=flags
        )
        if sys.platform != "win32" and self._background:
            with suppress(OSError):  # it has ended already, or is lower than that
                os.setpriority(os.PRIO_PROCESS, process.pid, os.nice(0) + 10)
        return process

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        super().shutdown(wait, cancel_futures=cancel_futures)
        while self._processes:
            with suppress(OSError), self._processes.popitem()[1]:
                pass  # leaving it closes its pipes, and waits for its end


def own_streams() -> tuple[BinaryIO, BinaryIO]:
    """Standard input and output under new descriptors, which no stray print and no child can reach."""
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return streams


def work() -> None:
    """A worker's life. It ends when its input does, as that does however the parent ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(10_000)  # trees and summaries are many objects and few cycles
    requests, replies = own_streams()
    tasks: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                tasks.put(pickle.load(requests))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    try:
        while True:
            pickle.dump(_outcome(tasks.get()), replies)
            replies.flush()
    finally:
        os._exit(1)


def _outcome(task: bytes) -> bytes:
    try:
        return pickle.dumps((pickle.loads(task)(), None))
    except Exception as error:
        error.add_note(f"In a worker process:\n{traceback.format_exc()}")
        return pickle.dumps((None, error))
