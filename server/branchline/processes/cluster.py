"""Workers on a Dask cluster. Its scheduler sees bytes alone, and so needs no Branchline."""

from __future__ import annotations

import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from functools import partial
from typing import Any

from branchline import __version__
from branchline.errors import BranchlineError, MissingExtraError
from branchline.processes.calls import PackedFunction
from branchline.processes.child import WorkerGone

_SECONDS_TO_START = 60
_SECONDS_TO_COME_BACK = 15


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise MissingExtraError('--scheduler needs Dask: pip install ".[cluster]"', "cluster") from None
        self._address = address
        try:
            self._client = Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise BranchlineError(f"cannot reach the scheduler at {address}: {error}") from None
        self.jobs = self._await_workers(_SECONDS_TO_START)
        self._functions: dict[str, Any] = {}
        self._call = _portable_call()

    def submit(self, function: PackedFunction, item: bytes) -> Callable[[], bytes]:
        """Start a call. The result waits for its reply, or raises `WorkerGone`."""
        submit = partial(self._client.submit, pure=False)
        if function.token not in self._functions:
            # Unlike scattered data, a task's result is made again if the workers that hold it die.
            self._functions[function.token] = submit(bytes, function.data)
        future = submit(self._call, __version__, function.token, self._functions[function.token], item)
        return partial(self._result, future)

    def _result(self, future: Any) -> bytes:
        from distributed import KilledWorker

        while True:
            try:
                reply: bytes | str = future.result(timeout=1)
                break
            except TimeoutError:
                self._await_workers(_SECONDS_TO_COME_BACK)
            except (KilledWorker, CancelledError, OSError):
                raise WorkerGone from None
        if isinstance(reply, str):
            raise BranchlineError(f"a worker of {self._address} has {reply}; install {__version__} there")
        return reply

    def _await_workers(self, seconds: float) -> int:
        """How many threads the cluster has."""
        deadline = time.monotonic() + seconds
        try:
            while not (threads := sum(self._client.nthreads().values())):
                if time.monotonic() > deadline:
                    self.close()
                    raise BranchlineError(
                        f"the scheduler at {self._address} has had no worker for {seconds:g} seconds; "
                        "start one and give the same command again"
                    )
                time.sleep(0.2)
        except (OSError, AttributeError):  # the client drops its connection when the scheduler goes
            raise BranchlineError(f"lost the scheduler at {self._address}") from None
        return int(threads)

    def close(self) -> None:
        self._client.close()


def _portable_call() -> Callable[[str, str, bytes, bytes], bytes | str]:
    """A nested function is pickled as its code, where a module's would be imported by the scheduler."""

    def portable(version: str, token: str, function: bytes, item: bytes) -> bytes | str:
        try:
            import branchline
            from branchline.processes.calls import call
        except ImportError:
            return "no Branchline of this release"
        if branchline.__version__ != version:
            return f"Branchline {branchline.__version__}"
        return call(token, function, item)

    return portable
