"""The training loop: a time budget, checkpoints as it goes, and a process a device under `torchrun`."""

import os
import signal
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import torch
from torch import distributed

from branchline.aster.backends.torch_backend import TorchBackend
from branchline.aster.config import PRESETS, WORD_BUCKETS
from branchline.aster.description import DescriptionEmbedder
from branchline.aster.model import Aster
from branchline.aster.tokenizer.vocabulary import Vocabulary
from branchline.aster.training.batches import Batch, batches
from branchline.aster.training.feed import Feed, TaskSource, sweep
from branchline.aster.training.objective import Objective
from branchline.aster.training.optimizer import Optimizer, initial_weights, rate_share
from branchline.aster.training.options import TrainingOptions
from branchline.aster.training.problems import Pool, prepare, validation
from branchline.aster.weights import SHIPPED, ModelFile, load_model, save_model
from branchline.errors import BranchlineError
from branchline.processes import cores
from branchline.sources import refuse_to_overwrite

_SECONDS_BETWEEN_CHECKPOINTS = 45


def train(options: TrainingOptions) -> None:
    device = torch.device(
        TorchBackend(options.device or ("cuda" if torch.cuda.is_available() else "cpu")).device
    )
    if device.type not in ("cuda", "cpu"):
        raise BranchlineError("training runs on cuda or cpu")
    if "RANK" in os.environ:
        if device.type == "cuda":
            device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
            torch.cuda.set_device(device)
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        _TrainingRun(options, device).train()
    except OSError as error:
        raise BranchlineError(f"training stopped: {error}") from None
    finally:
        if distributed.is_initialized():
            distributed.destroy_process_group()


@contextmanager
def _interruption() -> Iterator[threading.Event]:
    """Ctrl-C and a polite kill only set this, so that the step is finished and saved."""
    interrupted = threading.Event()
    before = {
        each: signal.signal(each, lambda *_: interrupted.set()) for each in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield interrupted
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


class _TrainingRun:
    def __init__(self, options: TrainingOptions, device: torch.device) -> None:
        self.options = options
        self.device = device
        self.rank = distributed.get_rank() if distributed.is_initialized() else 0
        self.checkpoint = options.out / "checkpoint.safetensors"
        on_gpu = device.type == "cuda"
        own_cores = cores() // int(os.environ.get("LOCAL_WORLD_SIZE", 1))
        self.jobs = options.jobs or (max(own_cores - 1, 1) if on_gpu else 1)
        self.rows = options.rows or (128 if on_gpu else 16)
        self.pool = options.out / "pool.jsonl.gz" if options.data else options.pool
        if self.rank == 0:
            self.prepare()
        if distributed.is_initialized():
            distributed.barrier()
        config, matrices, self.vocabulary, self.progress, state = load_model(self.checkpoint)
        self.model = Aster(config, matrices, TorchBackend(str(device), training=True))
        self.optimizer = Optimizer(self.model.weights, state)

    def prepare(self) -> None:
        """Leaves the pool and a checkpoint in the output folder, unless an earlier run has."""
        options = self.options
        self.protect_inputs()
        options.out.mkdir(parents=True, exist_ok=True)
        if options.data and self.pool and not self.pool.exists():
            self.say("running the solutions on new inputs")
            seconds = max(options.minutes * 60, 30)
            prepare(options.data, self.pool, seconds=seconds, jobs=options.jobs, seed=options.seed)
        if self.checkpoint.exists():
            return
        start = None if options.fine_tune is None else load_model(Path(options.fine_tune or SHIPPED))
        preset = options.preset or ("shipped" if self.device.type == "cuda" else "small")
        config = start.config if start else PRESETS[preset]
        if start:
            vocabulary = start.vocabulary
        else:
            self.say("sweeping for the vocabulary")
            tasks = min(int(options.minutes * 5000) + 200, max(8000 * self.jobs, 20_000))
            vocabulary = Vocabulary.from_sweep(
                sweep(self.source("sweep"), tasks, self.jobs), config.vocabulary
            )
        config = replace(config, vocabulary=len(vocabulary))
        if options.words is not None:
            config = replace(config, word_buckets=WORD_BUCKETS if options.words else 0)
        if config.word_buckets:
            config = replace(config, description_model=None, description_width=0)
        if name := options.description_model:
            width = DescriptionEmbedder(name, str(self.device)).width
            config = replace(config, description_model=name, description_width=width, word_buckets=0)
        matrices = initial_weights(config, options.seed)
        if start:
            matrices |= {name: matrix for name, matrix in start.matrices.items() if name in matrices}
        progress = {"seconds": 0.0, "steps": 0, "tasks": 0, "fresh_tasks": 0}
        save_model(self.checkpoint, ModelFile(config, matrices, vocabulary, progress, {}), exact=True)

    def protect_inputs(self) -> None:
        options = self.options
        start = None if options.fine_tune is None else Path(options.fine_tune or SHIPPED)
        for written in (self.checkpoint, options.out / "model.safetensors"):
            refuse_to_overwrite(written, filter(None, [start, options.pool]))

    def source(self, purpose: str) -> TaskSource:
        return TaskSource(self.pool, self.options.public_share, f"{self.options.seed}/{purpose}")

    def train(self) -> None:
        progress, budget = self.progress, self.options.minutes * 60
        if progress["seconds"] >= budget:
            self.say(f"{self.options.out} has trained for that long already; give more --minutes to go on")
            return
        if progress["steps"]:
            self.say(
                f"resuming at step {progress['steps']}, after {progress['seconds']:.0f} of {budget:.0f} s"
            )
        source = self.source(f"{self.rank}/{progress['steps']}")
        on_gpu = self.device.type == "cuda"
        feed = Feed(source, self.vocabulary, self.model.config, self.rows, self.jobs, repeat=on_gpu)
        try:
            objective = Objective(self.model, self.options.compile and on_gpu)
            held_out = self.held_out() if self.rank == 0 else {}
            objective(feed.next()).backward()  # compiles, which is not counted as training
            with _interruption() as interrupted:
                self.loop(objective, feed, held_out, interrupted)
        finally:
            feed.close()

    def loop(
        self, objective: Objective, feed: Feed, held_out: dict[str, list[Batch]], interrupted: threading.Event
    ) -> None:
        progress, budget = self.progress, self.options.minutes * 60
        began, fresh_before = time.monotonic() - progress["seconds"], progress["fresh_tasks"]
        losses, next_checkpoint, stop = [], progress["seconds"] + _SECONDS_BETWEEN_CHECKPOINTS, False
        while not stop:
            batch = feed.next()
            rate = self.options.rate * rate_share(progress["steps"], progress["seconds"] / budget)
            losses.append(self.step(objective, batch, rate))
            seconds, stopping = self.agree(time.monotonic() - began, interrupted.is_set())
            progress.update(
                seconds=seconds, steps=progress["steps"] + 1, tasks=progress["tasks"] + batch.tasks
            )
            progress["fresh_tasks"] = fresh_before + feed.fresh_tasks
            stop = stopping or seconds >= budget
            if stop or seconds >= next_checkpoint:
                self.save(float(torch.stack(losses).mean()), objective, held_out)
                losses, next_checkpoint = [], seconds + _SECONDS_BETWEEN_CHECKPOINTS

    def step(self, objective: Objective, batch: Batch, rate: float) -> torch.Tensor:
        gradients = self.optimizer.gradients
        self.optimizer.clear_gradients()
        loss = objective(batch)
        loss.backward()
        if distributed.is_initialized():
            total = torch.cat([gradient.flatten() for gradient in gradients])
            distributed.all_reduce(total)
            for gradient, part in zip(gradients, total.split([gradient.numel() for gradient in gradients])):
                gradient.copy_(part.view_as(gradient) / distributed.get_world_size())
        torch.nn.utils.clip_grad_norm_(self.model.weights.values(), 1.0)
        self.optimizer.step(rate)
        return loss.detach()

    def agree(self, seconds: float, stopping: bool) -> tuple[float, bool]:
        """All processes must take the same rate, and stop at the same step."""
        if not distributed.is_initialized():
            return seconds, stopping
        shared = torch.tensor([seconds, stopping], device=self.device)
        distributed.all_reduce(shared, distributed.ReduceOp.MAX)
        return float(shared[0]), bool(shared[1])

    def held_out(self) -> dict[str, list[Batch]]:
        by_origin = defaultdict(list)
        for task in validation(Pool.load(self.pool) if self.pool else None, 4 * self.rows):
            by_origin[task.origin].append(task)
        config = self.model.config
        return {
            origin: list(batches(tasks, self.vocabulary, config, self.rows))
            for origin, tasks in by_origin.items()
        }

    def save(self, loss: float, objective: Objective, held_out: dict[str, list[Batch]]) -> None:
        progress = self.progress
        if loss != loss:
            raise BranchlineError(
                "the loss is not a number; resume from the last checkpoint with a lower --rate"
            )
        if self.rank:
            return
        matrices = {name: self.model.backend.to_numpy(weight) for name, weight in self.model.weights.items()}
        saved = ModelFile(
            self.model.config, dict(matrices), self.vocabulary, progress, self.optimizer.state()
        )
        save_model(self.checkpoint, saved, exact=True)
        save_model(self.options.out / "model.safetensors", saved, exact=False)
        report = f"{progress['seconds']:.0f} s, step {progress['steps']}, {progress['tasks']:,} tasks"
        report += f" ({progress['fresh_tasks']:,} fresh), loss {loss:.3f}"
        for origin, group in held_out.items():
            # With gradients on, as in training, so that nothing is compiled a second time.
            if losses := [objective(batch).item() for batch in group]:
                report += f", held-out {origin} {fmean(losses, [batch.tasks for batch in group]):.3f}"
        self.say(report)

    def say(self, message: str) -> None:
        if self.rank == 0:
            print(message, file=sys.stderr, flush=True)
