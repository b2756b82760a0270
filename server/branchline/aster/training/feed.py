"""Worker processes that make tasks: first for the vocabulary's sweep, then as batches."""

import multiprocessing
import os
import queue
import random
import signal
import threading
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from branchline.aster.config import Config
from branchline.aster.tokenizer.vocabulary import Pairs, Vocabulary, count_pairs
from branchline.aster.training.batches import Batch, batches
from branchline.aster.training.problems import Pool, Task, stream
from branchline.errors import BranchlineError

# A fork would copy torch's threads and the GPU's state.
_PROCESSES = multiprocessing.get_context("spawn")
_EXAMPLE_COUNTS = (2, 2, 3, 3, 3, 3, 3, 4, 4, 4, 5, 6, 8, 8, 8, 12)
_REMEMBERED_BATCHES = 2048


@dataclass(frozen=True)
class Source:
    """Where tasks come from."""

    pool: Path | None
    public_share: float
    seed: str

    def tasks(self, worker: int) -> Iterator[Task]:
        pool = Pool.load(self.pool) if self.pool else None
        return stream(f"{self.seed}/{worker}", pool, public_share=self.public_share, sizes=_EXAMPLE_COUNTS)


def sweep(source: Source, tasks: int, jobs: int) -> Pairs:
    with _PROCESSES.Pool(jobs, _become_worker) as workers:
        counts = workers.starmap(_sweep, [(source, worker, tasks // jobs) for worker in range(jobs)])
    return sum(counts, Counter())


def _sweep(source: Source, worker: int, tasks: int) -> Pairs:
    return count_pairs(task.source for task in islice(source.tasks(worker), tasks))


class Feed:
    """Endless batches. A device that outruns the workers is given earlier ones again rather than left idle."""

    def __init__(self, source: Source, vocabulary: Vocabulary, config: Config, rows: int, jobs: int) -> None:
        self._made: multiprocessing.Queue[Batch | BranchlineError] = _PROCESSES.Queue(2 * jobs)
        self._fresh: queue.Queue[Batch | BranchlineError] = queue.Queue(32 * jobs)
        self._seen: deque[Batch] = deque(maxlen=_REMEMBERED_BATCHES)
        self._random = random.Random(source.seed)
        self.fresh_tasks = 0
        arguments = (self._made, source, vocabulary.pieces, config, rows)
        self._workers = [
            _PROCESSES.Process(target=_make_batches, args=(*arguments, worker), daemon=True)
            for worker in range(jobs)
        ]
        for worker in self._workers:
            worker.start()
        threading.Thread(target=self._receive, daemon=True).start()

    def next(self) -> Batch:
        while True:
            if not all(worker.is_alive() for worker in self._workers):
                raise BranchlineError("a worker that makes tasks has died; run the command again to resume")
            may_repeat = len(self._seen) >= 64
            try:
                batch = self._fresh.get(block=not may_repeat, timeout=1)
            except queue.Empty:
                if may_repeat:
                    return self._random.choice(self._seen)
                continue
            if isinstance(batch, BranchlineError):
                raise batch
            self._seen.append(batch)
            self.fresh_tasks += batch.tasks
            return batch

    def close(self) -> None:
        for worker in self._workers:
            worker.kill()
            worker.join()

    def _receive(self) -> None:
        while True:
            self._fresh.put(self._made.get())


def _become_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the trainer saves first, and then ends the workers
    if hasattr(os, "nice"):
        os.nice(5)
    if parent := multiprocessing.parent_process():

        def end_with_parent() -> None:
            parent.join()
            os._exit(0)

        threading.Thread(target=end_with_parent, daemon=True).start()


def _make_batches(made: Any, source: Source, pieces: Any, config: Config, rows: int, worker: int) -> None:
    _become_worker()
    try:
        for batch in batches(source.tasks(worker), Vocabulary(pieces), config, rows):
            made.put(batch)
    except BranchlineError as error:
        made.put(error)
        threading.Event().wait()  # stay, so that the trainer reports this cause and not a death
