"""What the description embedder adds: two small models learn the same tasks, one with their descriptions.

python -m benchmarks.descriptions RUN/pool.jsonl.gz sentence-transformers/all-MiniLM-L6-v2
"""

import argparse
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import fmean

import torch

from benchmarks.model import is_right
from branchline.aster.beam import Proposer
from branchline.aster.config import PRESETS, Config
from branchline.aster.description import DescriptionEmbedder
from branchline.aster.model import Aster
from branchline.aster.tokenizer.vocabulary import Vocabulary, count_pairs
from branchline.aster.training.batches import batches
from branchline.aster.training.objective import Objective
from branchline.aster.training.optimizer import Optimizer, rate_share
from branchline.aster.training.problems import Pool, Task, stream, validation
from branchline.execution.sandbox import Sandbox

ROWS, RATE, BEAM, SHOWN = 16, 0.005, 128, 4


def trained(config: Config, vocabulary: Vocabulary, tasks: list[Task]) -> tuple[Aster, Objective]:
    torch.manual_seed(0)
    model = Aster(config)
    objective, optimizer, seen = Objective(model, compiled=False), Optimizer(model, {}), 0
    for step, batch in enumerate(batches(tasks, vocabulary, config, ROWS)):
        model.zero_grad(set_to_none=False)
        objective(batch).backward()
        optimizer.step(RATE * rate_share(step, seen / len(tasks)))
        seen += batch.tasks
    return model.eval(), objective


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pool", type=Path)
    parser.add_argument("bert")
    parser.add_argument("--tasks", type=int, default=30_000)
    options = parser.parse_args()
    pool, plain = Pool.load(options.pool), PRESETS["tiny"]
    described = (task for task in stream(0, pool, public_share=1) if task.description)
    sources = (task.source for task in islice(described, 10_000))
    vocabulary = Vocabulary.from_sweep(count_pairs(sources), plain.vocabulary)
    plain = replace(plain, vocabulary=len(vocabulary))
    short = (task for task in described if len(vocabulary.tokens(task.source)) <= plain.max_tokens)
    tasks = list(islice(short, options.tasks))
    held_out = [task for task in validation(pool, 1000, examples=16) if task.description]
    width = DescriptionEmbedder(options.bert, torch.device("cpu")).width
    print(f"| descriptions | held-out loss | right of {len(held_out)} at beam {BEAM} |\n|---|--:|--:|")
    for config in (plain, replace(plain, description_model=options.bert, description_width=width)):
        model, objective = trained(config, vocabulary, tasks)
        with torch.no_grad():
            packed = list(batches(held_out, vocabulary, config, ROWS))
            loss = fmean([objective(batch).item() for batch in packed], [batch.tasks for batch in packed])
        proposer = Proposer(model, vocabulary)
        with Sandbox() as sandbox:
            right = sum(is_right(proposer, sandbox, task, BEAM, SHOWN) for task in held_out)
        print(f"| {'with' if config.description_model else 'without'} | {loss:.3f} | {right} |", flush=True)


if __name__ == "__main__":
    main()
