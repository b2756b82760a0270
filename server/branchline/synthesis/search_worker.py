"""The process of the search, or of retrieval.

A tuple from the parent is a task, a list holds hints for that task, and None stops it.
"""

import math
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
from dataclasses import replace
from functools import cache
from typing import Any

from branchline.execution.channel import RestrictedChannel
from branchline.execution.examples import Example, Spec
from branchline.execution.limits import confine
from branchline.synthesis.intent import Intent
from branchline.synthesis.search import Found, search

MEGABYTES = 1536
_STUCK_SECONDS = 1.5


class _Task:
    def __init__(
        self, kind: Any, examples: Any, intent: dict[str, Any], deadline: float, is_bold: bool
    ) -> None:
        self.spec = Spec(kind, tuple(Example(*example) for example in examples))
        self.intent = Intent(**intent) if is_bold else replace(Intent(**intent), file_functions={})
        self.deadline = time.monotonic() + deadline - time.time()
        self.hints: deque[str] = deque()
        self.is_stopped = False
        self._is_bold, self._last_heard = is_bold, 0.0

    def new_hints(self) -> list[str]:
        return [self.hints.popleft() for _ in range(len(self.hints) if self._is_bold else 0)]

    def clock(self) -> float:
        """An engine looks at the time often, unless it is stuck. A stopped task is past any deadline."""
        now = time.monotonic()
        if self._is_bold and now > self._last_heard + 0.05:
            self._last_heard = now
            _die_unless_heard_from(_STUCK_SECONDS)
        return math.inf if self.is_stopped else now


Engine = Callable[[_Task], Iterable[tuple[Any, ...]]]
"""Gives each answer's source, its bits and perhaps how well its words match."""


def main(name: str) -> None:
    channel = RestrictedChannel.to_parent()
    warnings.simplefilter("ignore")
    tasks: queue.SimpleQueue[_Task] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(channel, tasks), daemon=True).start()
    engine = _retrieval() if name == "retrieval" else _search
    confine(MEGABYTES)
    try:
        while True:
            for found in engine(tasks.get()):
                channel.send(tuple(found))
            _die_unless_heard_from(0)
            channel.send(None)
    except (MemoryError, BrokenPipeError):
        pass
    except Exception as error:
        _report_bug(error)
    os._exit(1)


def _search(task: _Task) -> Iterable[tuple[Any, ...]]:
    for found in search(task.spec, task.deadline, task.new_hints, task.clock, task.intent, _report_bug):
        yield found.source, found.cost if isinstance(found, Found) else None


def _retrieval() -> Engine:
    from branchline.synthesis.retrieval import load_library, retrieve

    load_library()
    return lambda task: retrieve(task.spec.examples, task.intent, lambda: task.clock() < task.deadline)


def _listen(channel: RestrictedChannel, tasks: queue.SimpleQueue[_Task]) -> None:
    try:
        while True:
            message = channel.receive()
            if isinstance(message, tuple):
                tasks.put(task := _Task(*message))
            elif message is None:
                task.is_stopped = True
            else:
                task.hints += message
    finally:
        os._exit(0)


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
