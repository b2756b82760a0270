"""Worker processes that make tasks: first for the vocabulary's sweep, then as batches."""

import gc
import queue
import random
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Generic, TypeVar

from branchline.aster.config import Config
from branchline.aster.tokenizer.vocabulary import Pairs, Piece, Vocabulary, count_pairs
from branchline.aster.training.batches import Batch, batches
from branchline.aster.training.problems import Pool, TrainingTask, stream
from branchline.errors import BranchlineError
from branchline.processes.channel import Channel
from branchline.processes.child import Worker, WorkerGone

_EXAMPLE_COUNTS = (2, 2, 3, 3, 3, 3, 3, 4, 4, 4, 5, 6, 8, 8, 8, 12)
_REMEMBERED_BATCHES = 2048
_SWEEP_CHUNK = 1000
_DROPPED_TEXT = 0.3
_SECONDS_TO_START, _SECONDS_TO_STALL = 90, 20
_Item = TypeVar("_Item")


@dataclass(frozen=True)
class TaskSource:
    """Where tasks come from."""

    pool: Path | None
    public_share: float
    seed: str

    def tasks(self, worker: str) -> Iterator[TrainingTask]:
        pool = Pool.load(self.pool) if self.pool else None
        return stream(f"{self.seed}/{worker}", pool, public_share=self.public_share, sizes=_EXAMPLE_COUNTS)


def sweep(source: TaskSource, tasks: int, jobs: int) -> Pairs:
    with closing(_Producers(partial(_count, source), jobs)) as workers:
        pairs: Pairs = Counter()
        for _ in range(0, tasks, _SWEEP_CHUNK):
            pairs.update(workers.take())
        return pairs


def _count(source: TaskSource, worker: str) -> Iterator[Pairs]:
    tasks = source.tasks(worker)
    while True:
        yield count_pairs(task.source for task in islice(tasks, _SWEEP_CHUNK))


class Feed:
    """Endless batches. With `repeat`, a GPU that outruns the workers gets earlier ones rather than idle."""

    def __init__(
        self, source: TaskSource, vocabulary: Vocabulary, config: Config, rows: int, jobs: int, repeat: bool
    ) -> None:
        self._workers = _Producers(partial(_batches, source, vocabulary.pieces, config, rows), jobs)
        self._seen: deque[Batch] = deque(maxlen=_REMEMBERED_BATCHES if repeat else 0)
        self._random = random.Random(source.seed)
        self.fresh_tasks = 0

    def next(self) -> Batch:
        if len(self._seen) >= 64 and self._workers.made.empty():
            return self._random.choice(self._seen)
        batch = self._workers.take()
        self._seen.append(batch)
        self.fresh_tasks += batch.tasks
        return batch

    def close(self) -> None:
        self._workers.close()


def _batches(
    source: TaskSource, pieces: list[Piece], config: Config, rows: int, worker: str
) -> Iterator[Batch]:
    tasks = map(partial(_with_less_text, random.Random(worker)), source.tasks(worker))
    return batches(tasks, Vocabulary(pieces), config, rows)


def _with_less_text(rng: random.Random, task: TrainingTask) -> TrainingTask:
    """Programmers often give no docstring or no telling names, so the model must also do without."""
    if task.description and rng.random() < _DROPPED_TEXT:
        task = replace(task, description=None)
    return replace(task, name=None, parameters=()) if task.name and rng.random() < _DROPPED_TEXT else task


class _Producers(Generic[_Item]):
    """Processes that each run `produce` under a name of their own.

    Making tasks runs generated programs, so one that dies or stalls is replaced, under a new name.
    """

    def __init__(self, produce: Callable[[str], Iterator[_Item]], jobs: int) -> None:
        self.made: queue.Queue[_Item | BranchlineError] = queue.Queue(32 * jobs)
        self._produce = produce
        self._processes: dict[int, Worker] = {}
        self._closed = False
        self._lock = threading.Lock()
        for job in range(jobs):
            threading.Thread(target=self._supervise, args=(job,), daemon=True).start()

    def take(self) -> _Item:
        item = self.made.get()
        if isinstance(item, BranchlineError):
            raise item
        return item

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process in self._processes.values():
                process.kill()

    def _supervise(self, job: int) -> None:
        fruitless = 0
        for attempt in count():
            with self._lock:
                if self._closed:
                    return
                worker = self._processes[job] = Worker(__name__)
            fruitless += 1
            with worker, suppress(WorkerGone):
                worker.send((self._produce, f"{job}/{attempt}"))
                while True:
                    self.made.put(worker.receive(_SECONDS_TO_START if fruitless else _SECONDS_TO_STALL))
                    fruitless = 0
            if fruitless == 3:
                self.made.put(BranchlineError("the processes that make tasks keep failing"))
                return


def main() -> None:
    """A worker's process."""
    gc.set_threshold(100_000)  # the pool is millions of objects, which each full collection would walk
    channel = Channel.to_parent()
    with suppress(EOFError, OSError):
        produce, name = channel.receive()
        try:
            for item in produce(name):
                channel.send(item)
        except BranchlineError as error:
            channel.send(error)
