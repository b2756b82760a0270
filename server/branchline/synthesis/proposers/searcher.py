"""The search, in a limited worker that is kept warm. It evaluates fragments of the model's candidates."""

import contextlib
import threading
import time
from collections.abc import Iterator

from branchline.errors import BranchlineError
from branchline.execution.process import WorkerGone, WorkerProcess
from branchline.synthesis.proposers import Candidate, Job

_MOST_EXAMPLES = 64
_WIND_DOWN_SECONDS = 0.1
_START_SECONDS = 60
_QUICK_SECONDS = 1.0
"""After searching for longer, a worker takes longer to free what it built than a new one takes to start."""


class SearchProposer:
    engine = "search"
    tries: tuple[bool, ...] = (True, False)
    """Whether each try runs the model's fragments and the file's functions, which may hang the worker."""

    def __init__(self) -> None:
        self._worker: WorkerProcess | None = None
        self._searching_since: float | None = None
        self._lock = threading.Lock()
        self._turn = threading.Lock()  # held from sending a task until its last reply is read

    def warm(self, wait: bool) -> None:
        worker = self._running_worker()
        if wait:
            with self._turn, contextlib.suppress(WorkerGone):
                worker.send(("function", [], {}, 0, False))
                worker.receive(_START_SECONDS)

    def hint(self, sources: list[str]) -> None:
        """Offer programs that the sandbox has let run."""
        with self._lock, contextlib.suppress(WorkerGone):
            if self._worker and self._searching_since is not None and sources:
                self._worker.send(sources)

    def propose(self, job: Job) -> Iterator[list[Candidate]]:
        spec, intent = job.request.spec, vars(job.request.intent)
        examples = [(each.args, each.output, each.margin) for each in spec.examples[:_MOST_EXAMPLES]]
        for is_bold in self.tries:
            with self._turn:
                worker = self._running_worker()
                try:
                    with self._lock:
                        if not job.seconds_left:
                            return
                        deadline = time.time() + job.seconds_left - _WIND_DOWN_SECONDS
                        worker.send((spec.kind, examples, intent, deadline, is_bold))
                        self._searching_since = time.monotonic()
                    while (found := worker.receive(job.seconds_left + 0.5)) is not None:
                        yield [Candidate(found[0], self.engine, "cpu", *found[1:])]
                    return
                except WorkerGone:
                    if not job.seconds_left:
                        return
                except BaseException:
                    worker.close()  # replies are still on their way, and would answer the next task
                    raise
                finally:
                    with self._lock:
                        self._searching_since = None
        raise BranchlineError(f"the {self.engine} ran out of memory or crashed")

    def stop(self) -> None:
        """End the search in progress."""
        with self._lock, contextlib.suppress(WorkerGone):
            if self._worker and self._searching_since is not None:
                if time.monotonic() < self._searching_since + _QUICK_SECONDS:
                    self._worker.send(None)
                else:
                    self._worker.kill()

    def close(self) -> None:
        if self._worker:
            self._worker.kill()
            with self._turn:
                self._worker.close()

    def _running_worker(self) -> WorkerProcess:
        with self._lock:
            if not (self._worker and self._worker.running()):
                self._worker = WorkerProcess("branchline.synthesis.search_worker", self.engine)
            return self._worker
