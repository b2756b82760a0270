"""The model by itself: how long a beam takes, and how many held-out training problems it solves.

    python -m benchmarks.model speed --beams 5 128 1024 [--device cuda]
    python -m benchmarks.model start
    python -m benchmarks.model held-out --pool RUN/pool.jsonl.gz --beams 5 256 [--weights FILE]

On a device other than the CPU, `speed` also compares the candidates with the CPU's. `start` times a new
process up to its first candidates.
"""

import argparse
import gc
import statistics
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

from branchline.aster.backends import choose_backend
from branchline.aster.client import ModelClient
from branchline.aster.predictor import Predictor
from branchline.aster.protocol import ModelRequest
from branchline.aster.training.batches import text_of
from branchline.aster.training.problems import Pool, TrainingTask, validation
from branchline.aster.weights import SHIPPED, load_model
from branchline.execution.sandbox import Sandbox


def predictor_on(device: str | None, weights: Path) -> Predictor:
    saved = load_model(weights)
    return Predictor(saved, choose_backend(saved.config, device))


def speed(options: argparse.Namespace) -> None:
    predictor = predictor_on(options.device, options.weights)
    specs = [task.spec for task in validation(None, options.tasks, examples=4)]
    clock = time.process_time if options.cpu_time else time.perf_counter
    predictor.propose(ModelRequest(specs[-1], 64))
    gc.freeze()  # as the model's own process does
    gc.set_threshold(100_000)
    print("| beam | reading, ms | search, ms | writing, ms | first candidate, ms | all, ms | candidates |")
    for width in options.beams:
        rows = []
        for spec in specs:
            start = clock()
            decoding = predictor.begin(ModelRequest(spec, width))
            reading, writing, first, count = clock() - start, 0.0, 0.0, 0
            while not decoding.beam.done:
                predictor.step([decoding])
                searched = clock()
                count += len(decoding.new_candidates())
                writing += clock() - searched
                first = first or (count and clock() - start)
            whole = clock() - start
            rows.append(
                [1000 * t for t in (reading, whole - reading - writing, writing, first, whole)] + [count]
            )
        print(f"| {width} |", " | ".join(f"{statistics.median(column):.0f}" for column in zip(*rows)), "|")
    if predictor.model.backend.device != "cpu":
        on_cpu, width = predictor_on("cpu", options.weights), max(options.beams)
        tops = [
            [
                [each.source for each in one.propose(ModelRequest(spec, width))[:10]]
                for one in (predictor, on_cpu)
            ]
            for spec in specs[:10]
        ]
        agreed = sum(here == there for here, there in tops)
        print(f"the top 10 of beam {width} are the CPU's, in order, on {agreed} of {len(tops)} tasks")


def start(options: argparse.Namespace) -> None:
    seconds = []
    for task in validation(None, options.tasks, examples=4):
        began = time.perf_counter()
        with ModelClient(weights=options.weights) as client:
            next(client.stream(ModelRequest(task.spec, 2048, widening=True)))
            seconds.append(time.perf_counter() - began)
    print(f"from a cold start to the first candidates: median {statistics.median(seconds):.2f} s")


def is_right(predictor: Predictor, sandbox: Sandbox, task: TrainingTask, width: int, shown: int) -> bool:
    """Whether the likeliest candidate to fit the shown examples fits the others too."""
    spec = replace(task.spec, examples=task.spec.examples[:shown])
    sources = [each.source for each in predictor.propose(ModelRequest(spec, width, text=text_of(task)))]
    fits = [source for source, verdict in zip(sources, sandbox.check(sources, spec)) if verdict.fits]
    return bool(fits) and sandbox.check(fits[:1], task.spec)[0].fits


def held_out(options: argparse.Namespace) -> None:
    predictor = predictor_on(options.device, options.weights)
    tasks = validation(Pool.load(options.pool) if options.pool else None, options.tasks, examples=16)
    with Sandbox() as sandbox:
        for width in options.beams:
            total, right = Counter(), Counter()
            for task in tasks:
                group = f"{task.origin} {task.spec.kind}"
                total[group] += 1
                right[group] += is_right(predictor, sandbox, task, width, options.shown)
            print(
                f"beam {width}:",
                ", ".join(f"{group} {right[group]}/{total[group]}" for group in sorted(total)),
            )


if __name__ == "__main__":
    measures = {"speed": speed, "start": start, "held-out": held_out}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("what", choices=measures)
    parser.add_argument("--beams", type=int, nargs="+", default=[5, 128, 1024])
    parser.add_argument("--weights", type=Path, default=SHIPPED)
    parser.add_argument("--device")
    parser.add_argument(
        "--cpu-time", action="store_true", help="time with the CPU's clock, for a busy machine"
    )
    parser.add_argument("--tasks", type=int, default=30)
    parser.add_argument("--pool", type=Path)
    parser.add_argument("--shown", type=int, default=6, help="how many examples the model sees")
    arguments = parser.parse_args()
    measures[arguments.what](arguments)
