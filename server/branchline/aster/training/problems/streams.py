"""The endless stream of training tasks, and the fixed ones for validation."""

from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random

from branchline.aster.training.problems.generated.functions import functions
from branchline.aster.training.problems.generated.named import named_tasks
from branchline.aster.training.problems.generated.scripts import script
from branchline.aster.training.problems.public.pool import Pool, task_of
from branchline.aster.training.problems.task import TrainingTask, choose_examples
from branchline.execution.examples import Kind, Spec

SIZES = (2, 3, 3, 3, 3, 3, 4, 4, 4, 4, 5, 5, 6, 8, 8)
_SCRIPT_SHARE = 0.08
_NAMED_SHARE = 0.2
_TASKS_PER_FUNCTION = 3
_MIXED_FUNCTIONS = 256


def _generated(rng: Random, sizes: Sequence[int], repeats: int) -> Iterator[TrainingTask]:
    """A function costs more than its examples, so each serves a few tasks, shuffled apart."""
    grown, named = functions(rng), named_tasks(rng, sizes)
    while True:
        tasks = []
        for function in islice(grown, _MIXED_FUNCTIONS):
            as_script = script(rng, function) if rng.random() < _SCRIPT_SHARE else None
            kind: Kind = "stdio" if as_script else "function"
            source, examples = as_script or (function.source, function.examples)
            for _ in range(repeats):
                spec = Spec(kind, choose_examples(rng, examples, rng.choice(sizes)))
                tasks.append(TrainingTask(source, spec, None, "generated"))
        tasks += islice(named, int(len(tasks) * _NAMED_SHARE / (1 - _NAMED_SHARE)))
        rng.shuffle(tasks)
        yield from tasks


def stream(
    seed: int | str, pool: Pool | None = None, *, public_share: float = 0.15, sizes: Sequence[int] = SIZES
) -> Iterator[TrainingTask]:
    """Tasks without end, the same for the same seed. `sizes` says how many examples they have at most."""
    rng = Random(f"training {seed}")
    generated = _generated(rng, sizes, _TASKS_PER_FUNCTION)
    public = pool.tasks(rng, sizes) if pool else generated
    while True:
        yield next(public if rng.random() < public_share else generated)


def validation(pool: Pool | None, count: int, *, examples: int = 8) -> list[TrainingTask]:
    """Up to half are held-out problems, with their shortest solutions; the rest are generated."""
    rng = Random("validation")
    held_out = pool.split(held_out=True) if pool else []
    problems = rng.sample(held_out, min(len(held_out), count // 2))
    tasks = [task_of(rng, problem, problem["solutions"][0], examples, "public") for problem in problems]
    return tasks + list(islice(_generated(rng, (examples,), 1), count - len(tasks)))
