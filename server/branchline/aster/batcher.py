"""The thread that runs the model. Requests join and leave its batch between any two tokens."""

import queue
import threading
import time
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field

from branchline.aster.beam import Beam, Proposer
from branchline.aster.protocol import MAX_BEAM, Candidate, Request


@dataclass(eq=False)
class _Job:
    request: Request
    deadline: float
    result: Future[list[Candidate]] = field(default_factory=Future)


class Batcher:
    def __init__(self, proposer: Proposer) -> None:
        self._proposer = proposer
        self._waiting: queue.SimpleQueue[_Job] = queue.SimpleQueue()
        self._running: dict[_Job, Beam] = {}
        threading.Thread(target=self._run, daemon=True).start()

    def submit(self, request: Request) -> Future[list[Candidate]]:
        """Cancelling the future stops the work."""
        job = _Job(request, time.monotonic() + request.seconds)
        self._waiting.put(job)
        return job.result

    def _run(self) -> None:
        while True:
            self._admit()
            try:
                self._advance()
            except Exception as error:  # such as a GPU out of memory; later requests may well fit
                for job in self._running:
                    _fail(job, error)
                self._running.clear()

    def _admit(self) -> None:
        # The bound on the beams' widths is what bounds memory.
        while not self._running or (
            not self._waiting.empty() and sum(job.request.beam for job in self._running) < MAX_BEAM
        ):
            job = self._waiting.get()
            request = job.request
            try:
                if not job.result.cancelled():
                    self._running[job] = self._proposer.begin(
                        request.spec, request.beam, job.deadline, request.description
                    )
            except Exception as error:
                _fail(job, error)

    def _advance(self) -> None:
        for job, beam in list(self._running.items()):
            if job.result.cancelled():
                del self._running[job]
            elif beam.done:
                with suppress(InvalidStateError):  # cancelled meanwhile
                    job.result.set_result(beam.candidates())
                del self._running[job]
        if self._running:
            self._proposer.step(list(self._running.values()))


def _fail(job: _Job, error: Exception) -> None:
    with suppress(InvalidStateError):
        job.result.set_exception(error)
