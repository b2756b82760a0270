"""What the trainer learns from: a program and a few examples that tell it apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Literal

from branchline.execution.examples import Example, Spec

Origin = Literal["generated", "public", "mutant", "idiom"]


@dataclass(frozen=True)
class TrainingTask:
    source: str
    spec: Spec
    description: str | None
    origin: Origin
    name: str | None = None
    parameters: tuple[str, ...] = ()
    """Like `name`, given only where a person chose them, so that they say something."""


def choose_examples(rng: Random, examples: Sequence[Example], count: int) -> tuple[Example, ...]:
    """Examples as a person picks them: one that shows some work, then those with other outputs."""
    pending = sorted(examples, key=lambda _: rng.random())
    for index, example in enumerate(pending):
        if example.output is False or (example.output and (example.output,) != example.args[:1]):
            pending.insert(0, pending.pop(index))
            break
    chosen: list[Example] = []
    # Each pass takes one example for each output, which also balances a predicate's answers.
    while pending and len(chosen) < count:
        outputs, passed_over = [], []
        for example in pending:
            if example.output in outputs:
                passed_over.append(example)
            elif len(chosen) < count and all(example.args != other.args for other in chosen):
                outputs.append(example.output)
                chosen.append(example)
        pending = passed_over
    return tuple(chosen)
