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


class SearchProposer:
    engine = "search"
    tries: tuple[bool, ...] = (True, False)
    """Whether each try takes hints. A fragment that hangs or exhausts memory takes the worker with it."""

    def __init__(self) -> None:
        self._worker: WorkerProcess | None = None
        self._searching: WorkerProcess | None = None
        self._lock = threading.Lock()

    def warm(self, wait: bool) -> None:
        with self._lock:
            if not (self._worker and self._worker.running()):
                self._worker = WorkerProcess("branchline.synthesis.search_worker", self.engine)
            if wait:
                with contextlib.suppress(WorkerGone):
                    self._worker.send(("function", [], {}, 0, False))
                    self._worker.receive(_START_SECONDS)

    def hint(self, sources: list[str]) -> None:
        """Offer programs that the sandbox has let run."""
        with self._lock, contextlib.suppress(WorkerGone):
            if self._searching and sources:
                self._searching.send(sources)

    def propose(self, job: Job) -> Iterator[list[Candidate]]:
        spec = job.request.spec
        examples = [(example.args, example.output) for example in spec.examples[:_MOST_EXAMPLES]]
        for takes_hints in self.tries:
            self.warm(wait=False)
            with self._lock:
                worker, self._worker = self._worker, None
            assert worker
            finished = False
            try:
                with self._lock:
                    if not job.seconds_left:
                        finished = True
                        return
                    worker.send(
                        (
                            spec.kind,
                            examples,
                            vars(job.request.intent),
                            time.time() + job.seconds_left - _WIND_DOWN_SECONDS,
                            takes_hints,
                        )
                    )
                    self._searching = worker
                while (found := worker.receive(job.seconds_left + 0.5)) is not None:
                    yield [Candidate(found[0], self.engine, "cpu", *found[1:])]
                finished = True
                return
            except WorkerGone:
                if not job.seconds_left:
                    return
            finally:
                self._release(worker, reusable=finished)
        raise BranchlineError(f"the {self.engine} ran out of memory or crashed")

    def stop(self) -> None:
        """End the search in progress. Killing it is quicker than letting it free what it built."""
        with self._lock:
            if self._searching:
                self._searching.kill()

    def close(self) -> None:
        self.stop()
        if self._worker:
            self._worker.close()

    def _release(self, worker: WorkerProcess, reusable: bool) -> None:
        with self._lock:
            if self._searching is worker:
                self._searching = None
            if reusable and not self._worker:
                self._worker = worker
                return
        worker.close()
