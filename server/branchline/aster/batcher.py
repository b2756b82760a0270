"""The thread that runs the model. Requests join and leave its batch between any two steps."""

import gc
import queue
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from branchline.aster.backends import choose_backend
from branchline.aster.predictor import Decoding, Predictor
from branchline.aster.protocol import MAX_BEAM, ModelRequest, Report
from branchline.aster.weights import SHIPPED, load_model


@dataclass(eq=False)
class Submission:
    request: ModelRequest
    report: Callable[[Report], object]
    deadline: float
    cancelled: bool = False
    """Set this, from any thread, to stop the work."""


class Batcher:
    def __init__(self, predictor: Predictor) -> None:
        self._predictor = predictor
        config, device = predictor.model.config, predictor.model.backend.device
        self.about = {
            "device": device.partition(":")[0],
            "descriptions": bool(config.description_model or config.word_buckets),
        }
        self._waiting: queue.SimpleQueue[Submission] = queue.SimpleQueue()
        self._running: dict[Submission, Decoding] = {}
        self._last_active = time.monotonic()
        threading.Thread(target=self._run, daemon=True).start()

    @classmethod
    def load(cls, weights: Path | None, device: str | None) -> Self:
        """For a process that does nothing but serve the model."""
        saved = load_model(weights or SHIPPED)
        predictor = Predictor(saved, choose_backend(saved.config, device))
        # A search makes many tuples and no cycles, and the collector would only scan them again and again.
        gc.freeze()
        gc.set_threshold(100_000)
        return cls(predictor)

    def submit(self, request: ModelRequest, report: Callable[[Report], object]) -> Submission:
        """`report` is called from the model's thread."""
        self._last_active = time.monotonic()
        submission = Submission(request, report, self._last_active + request.seconds)
        self._waiting.put(submission)
        return submission

    def wait_until_idle(self, seconds: float) -> None:
        """Returns once there has been nothing to do for that long."""
        while (left := self._last_active + seconds - time.monotonic()) > 0 or self._running:
            time.sleep(max(left, 0.1))

    def _run(self) -> None:
        while True:
            self._admit()
            try:
                self._advance()
            except Exception as error:  # such as a GPU out of memory; later requests may well fit
                for submission in self._running:
                    submission.report(error)
                self._running.clear()
            self._last_active = time.monotonic()

    def _admit(self) -> None:
        # The bound on the beams' widths is what bounds memory.
        while not self._running or (
            not self._waiting.empty() and sum(each.request.beam for each in self._running) < MAX_BEAM
        ):
            submission = self._waiting.get()
            try:
                if not submission.cancelled:
                    self._running[submission] = self._predictor.begin(submission.request)
            except Exception as error:
                submission.report(error)

    def _advance(self) -> None:
        self._running = {each: decoding for each, decoding in self._running.items() if not each.cancelled}
        if self._running:
            self._predictor.step(list(self._running.values()))
        for submission, decoding in list(self._running.items()):
            late = time.monotonic() > submission.deadline
            if candidates := decoding.new_candidates(hurried=late):
                submission.report(candidates)
            if late or decoding.beam.done:
                del self._running[submission]
                submission.report(None)
