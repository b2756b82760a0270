"""What words add: two small models learn the same tasks, and one also reads their names and descriptions.

python -m benchmarks.descriptions RUN/pool.jsonl.gz
"""

import argparse
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import fmean

import torch

from benchmarks.model import is_right
from branchline.aster.backends.numpy_backend import NumpyBackend
from branchline.aster.backends.torch_backend import TorchBackend
from branchline.aster.config import PRESETS, Config
from branchline.aster.model import Aster
from branchline.aster.predictor import Predictor
from branchline.aster.tokenizer.vocabulary import Vocabulary, count_pairs
from branchline.aster.training.batches import batches
from branchline.aster.training.objective import Objective
from branchline.aster.training.optimizer import Optimizer, initial_weights, rate_share
from branchline.aster.training.problems import Pool, TrainingTask, stream, validation
from branchline.aster.weights import ModelFile
from branchline.execution.sandbox import Sandbox

ROWS, RATE, BEAM, SHOWN = 16, 0.005, 32, 4


def trained(config: Config, vocabulary: Vocabulary, tasks: list[TrainingTask]) -> tuple[Aster, Objective]:
    model = Aster(config, initial_weights(config, 0), TorchBackend("cpu", training=True))
    objective, optimizer, seen = Objective(model, compiled=False), Optimizer(model.weights, {}), 0
    for step, batch in enumerate(batches(tasks, vocabulary, config, ROWS)):
        optimizer.clear_gradients()
        objective(batch).backward()
        optimizer.step(RATE * rate_share(step, seen / len(tasks)))
        seen += batch.tasks
    return model, objective


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pool", type=Path)
    parser.add_argument("--tasks", type=int, default=30_000)
    options = parser.parse_args()
    pool, tiny = Pool.load(options.pool), PRESETS["tiny"]
    described = stream(0, pool)
    sources = (task.source for task in islice(described, 10_000))
    vocabulary = Vocabulary.from_sweep(count_pairs(sources), tiny.vocabulary)
    tiny = replace(tiny, vocabulary=len(vocabulary))
    short = (task for task in described if len(vocabulary.tokens(task.source)) <= tiny.max_tokens)
    tasks = list(islice(short, options.tasks))
    held_out = validation(pool, 1000, examples=16)
    groups = {origin: [task for task in held_out if task.origin == origin] for origin in ("idiom", "public")}
    print(f"| words | tasks | loss | right at beam {BEAM} |\n|---|---|--:|--:|")
    for config in (replace(tiny, word_buckets=0), tiny):
        model, objective = trained(config, vocabulary, tasks)
        matrices = {name: weight.detach().numpy() for name, weight in model.weights.items()}
        predictor = Predictor(ModelFile(config, matrices, vocabulary, {}, {}), NumpyBackend())
        for origin, group in groups.items():
            with torch.no_grad():
                packed = list(batches(group, vocabulary, config, ROWS))
                loss = fmean([objective(batch).item() for batch in packed], [batch.tasks for batch in packed])
            with Sandbox() as sandbox:
                right = sum(is_right(predictor, sandbox, task, BEAM, SHOWN) for task in group)
            words = "with" if config.word_buckets else "without"
            print(f"| {words} | {origin} | {loss:.3f} | {right} of {len(group)} |", flush=True)


if __name__ == "__main__":
    main()
