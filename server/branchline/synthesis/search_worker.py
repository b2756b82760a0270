"""The search's own process. A tuple from the parent is a task, and a list holds hints for the current one."""

import os
import queue
import signal
import sys
import threading
import time
import traceback
import warnings
from collections import deque
from typing import Any

from branchline.execution.channel import Channel
from branchline.execution.examples import Example, Spec
from branchline.execution.limits import confine
from branchline.synthesis.search import Found, search

MEGABYTES = 1536
_STUCK_SECONDS = 1.5


def main() -> None:
    channel = Channel.to_parent()
    warnings.simplefilter("ignore")
    tasks: queue.SimpleQueue[tuple[Any, ...]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(channel, tasks), daemon=True).start()
    confine(MEGABYTES)
    while True:
        _search(channel, *tasks.get())


def _listen(channel: Channel, tasks: queue.SimpleQueue[tuple[Any, ...]]) -> None:
    hints: deque[str] = deque()
    try:
        while True:
            message = channel.receive()
            if isinstance(message, tuple):
                hints = deque()
                tasks.put((*message, hints))
            else:
                hints += message
    finally:
        os._exit(0)


def _search(
    channel: Channel, kind: Any, examples: Any, deadline: float, takes_hints: bool, hints: deque[str]
) -> None:
    last_heard = 0.0

    def new_hints() -> list[str]:
        return [hints.popleft() for _ in range(len(hints) if takes_hints else 0)]

    def clock() -> float:
        """The search looks at the time often, unless it is stuck."""
        nonlocal last_heard
        now = time.monotonic()
        if takes_hints and now > last_heard + 0.05:
            last_heard = now
            _die_unless_heard_from(_STUCK_SECONDS)
        return now

    spec = Spec(kind, tuple(Example(*example) for example in examples))
    try:
        for found in search(spec, time.monotonic() + deadline - time.time(), new_hints, clock):
            channel.send((found.source, found.cost if isinstance(found, Found) else None))
        _die_unless_heard_from(0)
        channel.send(None)
    except (MemoryError, BrokenPipeError):
        os._exit(1)
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        print(
            f"branchline: the search failed at {os.path.basename(place.filename)}:{place.lineno}: {error!r}",
            file=sys.stderr,
            flush=True,
        )
        os._exit(1)


def _die_unless_heard_from(cpu_seconds: float) -> None:
    """The kernel ends this process when the timer runs out, even inside C code. Zero stops the timer."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
