"""One problem's augmentation: verify its solutions, guess inputs, run, and keep a spread of outputs.

`main` is the worker process that `preparation.py` feeds.
"""

import ast
import math
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from operator import ne
from random import Random
from typing import Any

from branchline.aster.training.problems.public.cleaning import clean
from branchline.aster.training.problems.public.guessing import Arguments, argument_guesser
from branchline.aster.training.problems.public.stdin import stdin_guesser
from branchline.aster.training.problems.task import choose_examples
from branchline.execution.channel import RestrictedChannel
from branchline.execution.examples import Example, Kind, Spec
from branchline.execution.sandbox import Sandbox
from branchline.execution.tasks import task_from_row
from branchline.pyast.mutation import Mutator

MOST_LEAVES = 90
LONGEST_VALUE = 100
_LONGEST_SOURCE = 2000
_SOLUTIONS = 6
_GUESSES = 70
_INPUTS = 36
_MUTANT_INPUTS = 16
_CALL_SECONDS = 0.004


def leaves(source: str) -> int:
    """A program's length as the model feels it: its names and constants."""
    counted = (ast.Name, ast.Constant, ast.Attribute, ast.arg, ast.alias, ast.FunctionDef)
    return sum(isinstance(node, counted) for node in ast.walk(ast.parse(source)))


def _is_plain(value: Any) -> bool:
    kind = type(value)
    if kind in (list, tuple, set, dict):
        return len(value) <= LONGEST_VALUE and all(map(_is_plain, value.items() if kind is dict else value))
    if kind in (int, float):
        return bool(abs(value) < 10**18) and not math.isnan(value)
    return kind in (str, bool) or value is None


def _shown(value: Any) -> str | None:
    """The value's literal, if it has a short one."""
    with suppress(RecursionError):
        if _is_plain(value) and len(text := repr(value)) <= LONGEST_VALUE:
            return text
    return None


def _guesses(rng: Random, spec: Spec) -> list[Arguments]:
    known = sorted((example.args for example in spec.examples), key=lambda args: len(repr(args)))
    samples = known[: max(8, len(known) * 3 // 4)]
    guess = (
        stdin_guesser([args[0] for args in samples]) if spec.kind == "stdio" else argument_guesser(samples)
    )
    inputs = rng.sample(known, min(len(known), 16))
    for _ in range(_GUESSES if guess else 0):
        # Known inputs of mixed types can combine into one that makes no sense.
        with suppress(TypeError, ValueError, LookupError, OverflowError):
            inputs.append(guess(rng) if guess else ())
    return list({text: args for args in inputs if (text := _shown(args))}.values())


class _Augmenter:
    def __init__(self, box: Sandbox, kind: Kind, rng: Random) -> None:
        self.box, self.kind, self.rng = box, kind, rng

    def outputs(self, source: str, inputs: Sequence[Arguments], patience: int) -> list[str | None]:
        outcomes = self.box.run(source, self.kind, inputs, _CALL_SECONDS, patience)
        return [None if outcome.error else _shown(outcome.value) for outcome in outcomes]

    def spread(self, source: str, inputs: list[Arguments]) -> list[Arguments]:
        """The paper's distribution control: no output may crowd out the others."""
        outputs = self.outputs(source, inputs, patience=len(inputs) // 2)
        examples = [Example(args, output) for args, output in zip(inputs, outputs) if output is not None]
        chosen = choose_examples(self.rng, examples, _INPUTS)
        counts = sorted(map([e.output for e in chosen].count, {e.output for e in chosen}))
        if len(counts) < 2:
            return []
        # The tail is the commonest output alone.
        return [example.args for example in chosen[: len(chosen) - max(0, counts[-1] - 3 * counts[-2] - 3)]]

    def mutants(
        self, source: str, inputs: list[Arguments], seen: set[Any], tries: int
    ) -> Iterator[list[Any]]:
        inputs = inputs[:_MUTANT_INPUTS]
        original = self.outputs(source, inputs, patience=len(inputs))
        sample = next(filter(None, original), "None")
        mutator = Mutator(source, type(ast.literal_eval(sample)) if self.kind == "function" else None)
        drawn = dict.fromkeys(mutator.mutant(self.rng) for _ in range(tries))
        # Shortest first, so that of mutants that behave alike the simplest stays.
        for mutant in sorted(filter(_uses_its_imports, drawn), key=len):
            outputs = self.outputs(mutant, inputs, patience=1)
            # A change that a few examples would not reveal is noise to a model.
            visible = sum(map(ne, outputs, original)) >= len(inputs) / 4
            if visible and _is_telling(outputs) and tuple(outputs) not in seen:
                seen.add(tuple(outputs))
                yield [mutant, outputs]


def _uses_its_imports(source: str) -> bool:
    imported = " ".join(re.findall(r"^(?:from \S+ )?import (.*)", source, re.MULTILINE))
    return all(
        source.count(name) > 1 for name in re.findall(r"\w+(?=,| (?!as )|$)", imported) if name != "as"
    )


def _is_telling(outputs: list[str | None]) -> bool:
    values = [output for output in outputs if output is not None]
    enough = len(values) >= max(3, len(outputs) * 0.7)
    return enough and max(map(values.count, values)) <= max(1, len(values) * 0.85)


def augment(box: Sandbox, row: dict[str, Any], seed: int, mutants: int) -> dict[str, Any] | None:
    """The problem's line of the pool, or None if no solution is both right and short."""
    spec = task_from_row(row).spec
    if not spec.examples:
        return None
    checks = Spec(spec.kind, tuple(sorted(spec.examples, key=lambda example: len(repr(example.args)))[:8]))
    sources: dict[str, int] = {}
    for solution in sorted(row["solutions"], key=len)[: _SOLUTIONS * 2]:
        source = clean(solution, spec.kind, row.get("entry")) if len(solution) <= _LONGEST_SOURCE else None
        if source and (size := leaves(source)) <= MOST_LEAVES and box.check([source], checks, 0.05)[0].fits:
            sources[source] = size
        if len(sources) == _SOLUTIONS:
            break
    ranked = sorted(sources, key=sources.__getitem__)
    augmenter = _Augmenter(box, spec.kind, Random(f"{seed} {row['id']}"))
    inputs = augmenter.spread(ranked[0], _guesses(augmenter.rng, spec)) if ranked else []
    solutions = [[source, augmenter.outputs(source, inputs, patience=6)] for source in ranked if inputs]
    solutions = [solution for solution in solutions if len(set(solution[1]) - {None}) > 1]
    if not solutions:
        return None
    seen = {tuple(outputs[:_MUTANT_INPUTS]) for _, outputs in solutions}
    relatives: list[list[Any]] = []
    for source in ranked[:3]:
        # A long program's mutants are arbitrary rather than instructive.
        tries = round(mutants * min(1, (30 / sources[source]) ** 2) / len(ranked[:3]) ** 0.5)
        relatives += augmenter.mutants(source, inputs, seen, tries)
    return {
        "id": row["id"],
        "group": row["group"],
        "kind": spec.kind,
        "leaves": sources[ranked[0]],
        "description": row.get("description") or None,
        "name": row.get("entry"),
        "inputs": list(map(repr, inputs)),
        "solutions": solutions,
        "mutants": relatives,
    }


def main(seed: str, mutants: str) -> None:
    channel = RestrictedChannel.to_parent()
    warnings.simplefilter("ignore")
    with Sandbox(output_bytes=1 << 14) as box, suppress(EOFError, BrokenPipeError):
        while True:
            channel.send(augment(box, channel.receive(), int(seed), int(mutants)))
