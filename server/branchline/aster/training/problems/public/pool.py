"""The pool: public programs with their outputs on each problem's inputs, stored as gzipped JSON Lines."""

import ast
import gzip
import json
import sys
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import Any, Self

from branchline.aster.training.problems.task import Origin, TrainingTask, choose_examples
from branchline.errors import BranchlineError
from branchline.execution.examples import Example, Spec
from branchline.execution.tasks import read_rows
from branchline.sources import write_atomically

_HEADER = {"format": "branchline-pool", "version": 1}
_HELD_OUT = 25  # one problem in so many
_MUTANT_SHARE = 0.6

Problem = dict[str, Any]
_literal = lru_cache(maxsize=1 << 19)(ast.literal_eval)


def is_held_out(problem_id: str) -> bool:
    return zlib.crc32(problem_id.encode()) % _HELD_OUT == 0


class Pool:
    def __init__(self, problems: list[Problem]) -> None:
        self.problems = problems

    def __len__(self) -> int:
        return sum(len(problem["solutions"]) + len(problem["mutants"]) for problem in self.problems)

    @classmethod
    def load(cls, path: Path) -> Self:
        rows = (row for _, row in read_rows(path))
        if next(rows, None) != _HEADER:
            raise BranchlineError(f"{path}: not a pool of format {_HEADER['version']}; prepare it again")
        problems = []
        for problem in rows:
            for program in problem["solutions"] + problem["mutants"]:
                program[1] = [output and sys.intern(output) for output in program[1]]
            problems.append(problem)
        return cls(problems)

    def save(self, path: Path) -> None:
        data = "".join(
            json.dumps(row, separators=(",", ":")) + "\n" for row in (_HEADER, *self.problems)
        ).encode()
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, gzip.compress(data, 6, mtime=0) if path.suffix.lower() == ".gz" else data)
        except OSError as error:
            raise BranchlineError(f"{path}: {error.strerror}") from None

    def split(self, held_out: bool) -> list[Problem]:
        """Problems are held out by a hash of their id. A pool too small to spare any holds none out."""
        spare = len(self.problems) >= 2 * _HELD_OUT
        return [p for p in self.problems if (spare and is_held_out(p["id"])) == held_out]

    def tasks(self, rng: Random, sizes: Sequence[int]) -> Iterator[TrainingTask]:
        """Endless training tasks. Short programs, and files with few problems, come up more often."""
        problems = self.split(held_out=False)
        group_sizes = Counter(problem["group"] for problem in problems)
        weights = list(
            accumulate(
                min(1, 30 / problem["leaves"])
                * min(1, len(problem["inputs"]) / 12)
                / group_sizes[problem["group"]] ** 0.2
                for problem in problems
            )
        )
        while True:
            for problem in rng.choices(problems, cum_weights=weights, k=256):
                mutants = problem["mutants"]
                if rng.random() < _MUTANT_SHARE * min(1, len(mutants) / 8):
                    yield task_of(rng, problem, rng.choice(mutants), rng.choice(sizes), "mutant")
                else:
                    shorter = min(rng.choices(range(len(problem["solutions"])), k=2))
                    yield task_of(rng, problem, problem["solutions"][shorter], rng.choice(sizes), "public")


def task_of(rng: Random, problem: Problem, program: list[Any], count: int, origin: Origin) -> TrainingTask:
    source, outputs = program
    # Chosen as text, so that only the chosen are parsed.
    rows = [
        Example((args,), output) for args, output in zip(problem["inputs"], outputs) if output is not None
    ]
    examples = tuple(
        Example(_literal(e.args[0]), _literal(e.output)) for e in choose_examples(rng, rows, count)
    )
    return TrainingTask(
        source,
        Spec(problem["kind"], examples),
        problem["description"] if origin == "public" else None,
        origin,
        problem.get("name") if origin == "public" else None,
    )
