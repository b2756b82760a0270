"""The model by itself: how long a beam takes, and how many held-out training problems it solves.

    python -m benchmarks.model speed --beams 5 128 1024 [--device cuda]
    python -m benchmarks.model held-out --pool RUN/pool.jsonl.gz --beams 5 256 [--weights FILE]

On a device other than the CPU, `speed` also compares the candidates with the CPU's.
"""

import argparse
import math
import statistics
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import torch

from branchline.aster.beam import Proposer
from branchline.aster.training.problems import Pool, Task, validation
from branchline.aster.weights import SHIPPED, best_device, load_model
from branchline.execution.sandbox import Sandbox


def proposer_on(device: str | None, weights: Path) -> Proposer:
    saved = load_model(weights)
    return Proposer(saved.model.to(best_device(device)), saved.vocabulary)


def speed(options: argparse.Namespace) -> None:
    proposer = proposer_on(options.device, options.weights)
    specs = [task.spec for task in validation(None, options.tasks, examples=4)]
    clock = time.process_time if options.cpu_time else time.perf_counter
    proposer.propose(specs[-1], max(options.beams))
    print("| beam | reading, ms | search, ms | writing, ms | all, median | all, 90th centile | candidates |")
    for width in options.beams:
        rows = []
        for spec in specs:
            start = clock()
            beam = proposer.begin(spec, width, math.inf)
            read = clock()
            while not beam.done:
                proposer.step([beam])
            searched = clock()
            count = len(beam.candidates())
            end = clock()
            rows.append(
                [1000 * span for span in (read - start, searched - read, end - searched, end - start)]
                + [count]
            )
        *medians, candidates = (statistics.median(column) for column in zip(*rows))
        slow = statistics.quantiles([row[3] for row in rows], n=10)[-1]
        print(
            f"| {width} |",
            " | ".join(f"{value:.0f}" for value in (*medians, slow, candidates)),
            "|",
            flush=True,
        )
    if proposer.model.device.type != "cpu":
        on_cpu, width = proposer_on("cpu", options.weights), max(options.beams)
        tops = [
            [[each.source for each in which.propose(spec, width)[:10]] for which in (proposer, on_cpu)]
            for spec in specs[:10]
        ]
        agreed = sum(here == there for here, there in tops)
        print(f"the top 10 of beam {width} are the CPU's, in order, on {agreed} of {len(tops)} tasks")


def is_right(proposer: Proposer, sandbox: Sandbox, task: Task, width: int, shown: int) -> bool:
    """Whether the likeliest candidate to fit the shown examples fits the others too."""
    spec = replace(task.spec, examples=task.spec.examples[:shown])
    sources = [each.source for each in proposer.propose(spec, width, task.description)]
    fits = [source for source, verdict in zip(sources, sandbox.check(sources, spec)) if verdict.fits]
    return bool(fits) and sandbox.check(fits[:1], task.spec)[0].fits


def held_out(options: argparse.Namespace) -> None:
    proposer = proposer_on(options.device, options.weights)
    tasks = validation(Pool.load(options.pool) if options.pool else None, options.tasks, examples=16)
    with Sandbox() as sandbox:
        for width in options.beams:
            total, right = Counter(), Counter()
            for task in tasks:
                group = f"{task.origin} {task.spec.kind}"
                total[group] += 1
                right[group] += is_right(proposer, sandbox, task, width, options.shown)
            print(
                f"beam {width}:",
                ", ".join(f"{group} {right[group]}/{total[group]}" for group in sorted(total)),
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("what", choices=["speed", "held-out"])
    parser.add_argument("--beams", type=int, nargs="+", default=[5, 128, 1024])
    parser.add_argument("--weights", type=Path, default=SHIPPED)
    parser.add_argument("--device")
    parser.add_argument("--threads", type=int)
    parser.add_argument(
        "--cpu-time", action="store_true", help="time with the CPU's clock, for a busy machine"
    )
    parser.add_argument("--tasks", type=int, default=30)
    parser.add_argument("--pool", type=Path)
    parser.add_argument("--shown", type=int, default=6, help="how many examples the model sees")
    arguments = parser.parse_args()
    if arguments.threads:
        torch.set_num_threads(arguments.threads)
    (speed if arguments.what == "speed" else held_out)(arguments)
