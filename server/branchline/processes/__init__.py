"""Child processes: one supervised child, and on top of it a pool, a Dask cluster and the user's commands."""

from __future__ import annotations

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from branchline.processes.channel import own_streams

__all__ = ["Workers", "collector_paused", "cores", "own_streams"]

if TYPE_CHECKING:
    from branchline.processes.workers import Workers
else:

    def __getattr__(name: str) -> object:
        """A child imports this package for its channel, and should not wait for the pool's imports."""
        if name != "Workers":
            raise AttributeError(name)
        from branchline.processes.workers import Workers

        return Workers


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
