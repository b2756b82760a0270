"""Augments every problem in some folders, on all cores and within a time budget."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from branchline.aster.training.problems.public.pool import Pool
from branchline.errors import BranchlineError
from branchline.execution.process import WorkerGone, WorkerProcess
from branchline.execution.tasks import read_rows, task_from_row
from branchline.processes import cores

_WORKER = "branchline.aster.training.problems.public.augmentation"
_LONGEST_DESCRIPTION = 1500


def _files(source: Path) -> list[Path]:
    if not source.is_dir():
        return [source]
    found = sorted(path for path in source.iterdir() if path.name.lower().endswith((".jsonl", ".jsonl.gz")))
    if not found:
        raise BranchlineError(f"{source}: holds no .jsonl or .jsonl.gz file")
    return found


def _problems(path: Path) -> Iterator[dict[str, Any]]:
    for number, row in read_rows(path):
        try:
            # Only the row's form is checked here; the workers read its examples.
            task_from_row({**row, "examples": row["examples"][:0]})
            solutions = row["solutions"]
            if type(solutions) is not list or not all(type(source) is str for source in solutions):
                raise TypeError
        except (KeyError, TypeError):
            raise BranchlineError(
                f'{path}:{number}: a problem needs lists of "examples" and "solutions"'
            ) from None
        except BranchlineError as error:
            raise BranchlineError(f"{path}:{number}: {error}") from None
        if solutions:
            group = path.name.partition(".")[0]
            description = str(row.get("description") or "")[:_LONGEST_DESCRIPTION]
            yield row | {
                "id": str(row.get("id", f"{group}/{number}")),
                "group": group,
                "description": description,
            }


def prepare(
    folders: Sequence[Path],
    out: Path,
    *,
    seconds: float,
    jobs: int | None = None,
    seed: int = 0,
    mutants: int = 130,
) -> Pool:
    """Write a pool to `out`. Problems with short solutions go first, so they are in it if time runs out.

    `mutants` is how many are tried for a short solution.
    """
    deadline = time.monotonic() + seconds
    rows = [row for folder in folders for path in _files(folder) for row in _problems(path)]
    rows.sort(key=lambda row: min(map(len, row["solutions"])))
    pending = deque(enumerate(rows))
    done: dict[int, Any] = {}

    def feed() -> None:
        while pending and time.monotonic() < deadline:
            worker = WorkerProcess(_WORKER, seed, mutants)
            try:
                while (remaining := deadline - time.monotonic()) > 0:
                    index, row = pending.popleft()
                    worker.send(row)
                    done[index] = worker.receive(remaining)
            except (IndexError, WorkerGone):
                pass  # Nothing is left, or this problem alone is lost.
            finally:
                worker.close()

    jobs = min(jobs or cores(), len(rows) + 1)
    with ThreadPoolExecutor(jobs) as threads:
        try:
            for feeder in [threads.submit(feed) for _ in range(jobs)]:
                feeder.result()
        finally:
            pending.clear()
    pool = Pool([done[index] for index in sorted(done) if done[index]])
    if not pool.problems:
        cause = (
            f"in {seconds:g} seconds"
            if len(done) < len(rows)
            else "that is short and reproduces its examples"
        )
        raise BranchlineError(f"found no solution {cause} ({len(done)} of {len(rows)} problems tried)")
    pool.save(out)
    return pool
