"""A worker that runs untrusted code: it gets no environment and no site packages, and sends plain data."""

import os

from branchline.execution.channel import RestrictedChannel
from branchline.processes.child import Worker, WorkerGone

__all__ = ["WorkerGone", "WorkerProcess"]

_INHERITED = ("SYSTEMROOT", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPYCACHEPREFIX")


class WorkerProcess(Worker):
    """Runs `main(*args)` of a module that needs only the standard library and this package."""

    def __init__(self, module: str, *args: object, hash_seed: int = 0) -> None:
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        environment |= {"PYTHONHASHSEED": str(hash_seed), "MALLOC_ARENA_MAX": "1"}
        super().__init__(module, *args, flags=["-S", "-Xutf8"], env=environment, channel=RestrictedChannel)
