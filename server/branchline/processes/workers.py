"""Running one function on many items: in this process, on this machine's cores, or on a Dask cluster."""

from __future__ import annotations

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from typing import Any, Self, TypeVar

from branchline.errors import BranchlineError
from branchline.processes import cores
from branchline.processes.calls import PackedFunction, pack, unpack
from branchline.processes.child import WorkerGone
from branchline.processes.cluster import Cluster
from branchline.processes.pool import ProcessPool

Item = TypeVar("Item")
Result = TypeVar("Result")


class Workers:
    """Processes start on first use, and end with `close` or with this process."""

    def __init__(self, jobs: int | None = None, *, background: bool = False, scheduler: str | None = None):
        self.jobs = jobs or cores()
        self.background = background
        """Work at low priority, and never in this process."""
        self.scheduler = scheduler
        self._backend: ProcessPool | Cluster | None = None
        self._packed: dict[int, tuple[object, PackedFunction]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def connect(self) -> None:
        """Reach the cluster now, if there is one, and fail if its workers cannot run Branchline."""
        if self.scheduler:
            list(self.map(bool, [None]))

    def close(self) -> None:
        backend, self._backend = self._backend, None
        if backend:
            backend.close()

    def map(
        self,
        function: Callable[[Item], Result],
        items: Iterable[Item],
        on_crash: Callable[[Item], Result] | None = None,
    ) -> Iterator[Result]:
        """Results in order, a bounded number ahead. Work lost with a killed process is done again.

        One function object is sent to each worker once, however often it is mapped, so it must not change.
        An item that ends a second process, running alone, is handed to `on_crash`.
        """
        if self.jobs == 1 and not (self.background or self.scheduler):
            yield from map(function, items)
            return
        running: deque[tuple[Item, Callable[[], bytes]]] = deque()
        waiting = iter(items)
        while True:
            for item in waiting:
                running.append((item, self._submit(function, item)))
                if len(running) >= 4 * self.jobs:
                    break
            if not running:
                return
            try:
                reply = running[0][1]()
            except (WorkerGone, CancelledError):
                self.close()
                while running:
                    yield self._alone(function, running.popleft()[0], on_crash)
            else:
                running.popleft()
                yield unpack(reply)

    def _alone(
        self, function: Callable[[Item], Result], item: Item, on_crash: Callable[[Item], Result] | None
    ) -> Result:
        try:
            result: Result = unpack(self._submit(function, item)())
            return result
        except WorkerGone:
            self.close()
        if on_crash is None:
            raise BranchlineError("a worker process ended twice on the same work; is memory short?")
        return on_crash(item)

    def _submit(self, function: Callable[[Any], Any], item: object) -> Callable[[], bytes]:
        if self._backend is None:
            self._backend = (
                Cluster(self.scheduler) if self.scheduler else ProcessPool(self.jobs, self.background)
            )
            self.jobs = max(self.jobs, self._backend.jobs)
        if id(function) not in self._packed:
            self._packed[id(function)] = function, pack(function)  # kept, so that its id is not used again
        return self._backend.submit(self._packed[id(function)][1], pickle.dumps(item))
