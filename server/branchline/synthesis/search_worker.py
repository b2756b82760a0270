"""The process of the search, or of retrieval. A tuple from the parent is a task, and a list holds hints."""

import os
import queue
import signal
import sys
import threading
import time
import traceback
import warnings
from collections import deque
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from branchline.execution.channel import RestrictedChannel
from branchline.execution.examples import Example, Spec
from branchline.execution.limits import confine
from branchline.synthesis.intent import Intent
from branchline.synthesis.search import Found, search

MEGABYTES = 1536
_STUCK_SECONDS = 1.5

Engine = Callable[
    [Spec, Intent, float, Callable[[], list[str]], Callable[[], float]], Iterable[tuple[Any, ...]]
]
"""From a task, a deadline, a source of hints and a clock, to each answer's source, bits and word match."""


def main(name: str) -> None:
    channel = RestrictedChannel.to_parent()
    warnings.simplefilter("ignore")
    tasks: queue.SimpleQueue[tuple[Any, ...]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(channel, tasks), daemon=True).start()
    engine = _retrieval() if name == "retrieval" else _search
    confine(MEGABYTES)
    while True:
        _run(engine, channel, *tasks.get())


def _search(
    spec: Spec, intent: Intent, deadline: float, hints: Callable[[], list[str]], clock: Callable[[], float]
) -> Iterable[tuple[Any, ...]]:
    for found in search(spec, deadline, hints, clock):
        yield found.source, found.cost if isinstance(found, Found) else None


def _retrieval() -> Engine:
    from branchline.synthesis.retrieval import load_library, retrieve

    load_library()
    return lambda spec, intent, deadline, _, clock: retrieve(
        spec.examples, intent, lambda: clock() < deadline
    )


def _listen(channel: RestrictedChannel, tasks: queue.SimpleQueue[tuple[Any, ...]]) -> None:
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


def _run(
    engine: Engine,
    channel: RestrictedChannel,
    kind: Any,
    examples: Any,
    intent: dict[str, Any],
    deadline: float,
    takes_hints: bool,
    hints: deque[str],
) -> None:
    last_heard = 0.0

    def new_hints() -> list[str]:
        return [hints.popleft() for _ in range(len(hints) if takes_hints else 0)]

    def clock() -> float:
        """An engine looks at the time often, unless it is stuck."""
        nonlocal last_heard
        now = time.monotonic()
        if takes_hints and now > last_heard + 0.05:
            last_heard = now
            _die_unless_heard_from(_STUCK_SECONDS)
        return now

    spec = Spec(kind, tuple(Example(*example) for example in examples))
    try:
        for found in engine(
            spec, Intent(**intent), time.monotonic() + deadline - time.time(), new_hints, clock
        ):
            channel.send(tuple(found))
        _die_unless_heard_from(0)
        channel.send(None)
    except (MemoryError, BrokenPipeError):
        os._exit(1)
    except Exception as error:
        _report_bug(error)
        os._exit(1)


def _report_bug(error: Exception) -> None:
    place = traceback.extract_tb(error.__traceback__)[-1]
    _print_once(f"{type(error).__name__} at {os.path.basename(place.filename)}:{place.lineno}")


@cache
def _print_once(what: str) -> None:
    print(f"branchline: a bug in the search: {what}", file=sys.stderr, flush=True)


def _die_unless_heard_from(cpu_seconds: float) -> None:
    """The kernel ends this process when the timer runs out, even inside C code. Zero stops the timer."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
