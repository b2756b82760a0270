"""Turns packages into rows that `branchline train --data` reads."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from importlib.metadata import Distribution
from random import Random
from typing import Any

from branchline.aster.training.problems.mined.inputs import guessed_inputs
from branchline.aster.training.problems.mined.packages import MinedFunction, functions_of, permissive_licence
from branchline.execution.examples import Example, Spec
from branchline.execution.sandbox import Sandbox
from branchline.execution.tasks import Task

_CALL_SECONDS = 0.004
_LONGEST_VALUE = 100
_GOOD_ENOUGH, _WORTH_KEEPING = 0.75, 0.3


class Miner:
    def __init__(self, sandbox: Sandbox, verifier: Sandbox, excluded: Sequence[Task]) -> None:
        """`verifier` hashes with another seed. A function that solves an `excluded` task is dropped."""
        self._sandbox, self._verifier = sandbox, verifier
        self._excluded = [task for task in excluded if task.spec.kind == "function" and task.spec.examples]
        self._seen: set[str] = set()
        self.matches = 0
        """How many functions were dropped for the sake of the excluded tasks."""

    def rows(self, packages: Iterable[Distribution]) -> Iterator[dict[str, Any]]:
        for package in packages:
            licence = permissive_licence(package)
            for function in functions_of(package) if licence else ():
                if function.source not in self._seen and (examples := self._examples(function)):
                    self._seen.add(function.source)
                    if self._solves_an_excluded_task(function):
                        self.matches += 1
                        continue
                    yield {
                        "id": f"{function.module}.{function.definition.name}",
                        "kind": "function",
                        "entry": function.definition.name,
                        "description": _summary(function.definition),
                        "solutions": [function.source],
                        "examples": [{"input": repr(e.args), "output": repr(e.output)} for e in examples],
                        "package": f"{package.name} {package.version}",
                        "licence": licence,
                    }

    def _examples(self, function: MinedFunction) -> tuple[Example, ...]:
        """From the guess on which the function does the most."""
        best, best_score = tuple[Example, ...](), _WORTH_KEEPING
        for inputs in guessed_inputs(function, Random(function.source)):
            outcomes = self._sandbox.run(
                function.source, "function", inputs, _CALL_SECONDS, patience=3, timeouts=0
            )
            examples = tuple(
                Example(args, outcome.value)
                for args, outcome in zip(inputs, outcomes)
                if not outcome.error and _is_short_literal((args, outcome.value))
            )
            if (score := _informativeness(examples, len(inputs))) > best_score:
                best, best_score = examples, score
            if best_score >= _GOOD_ENOUGH:
                break
        is_repeatable = best and self._verifier.check([function.source], Spec("function", best))[0].fits
        return best if is_repeatable else ()

    def _solves_an_excluded_task(self, function: MinedFunction) -> bool:
        if any(task.row.get("name") == function.definition.name.strip("_") for task in self._excluded):
            return True
        specs = [
            task.spec
            for task in self._excluded
            if len(task.spec.examples[0].args) == len(function.parameters)
        ]
        first_inputs = [spec.examples[0].args for spec in specs]
        outcomes = (
            self._sandbox.run(function.source, "function", first_inputs, _CALL_SECONDS) if specs else []
        )
        return any(
            not outcome.error and self._sandbox.check([function.source], spec, _CALL_SECONDS)[0].fits
            for spec, outcome in zip(specs, outcomes)
        )


def _informativeness(examples: Sequence[Example], tried: int) -> float:
    """From 0 to 1: the share of inputs that give something new, or how evenly a predicate answers."""
    outputs = [example.output for example in examples]
    if outputs and all(type(output) is bool for output in outputs):
        return 2 * min(outputs.count(True), outputs.count(False)) / tried * 1.5
    # An output that only repeats an argument, in whatever type, shows none of the function's work.
    changed = {
        repr(e.output) for e in examples if str(e.output) not in map(str, e.args) and e.output is not None
    }
    return len(changed) / tried if len(changed) > 1 else 0


def _is_short_literal(value: object) -> bool:
    with suppress(ValueError, SyntaxError, RecursionError):
        return len(text := repr(value)) <= 2 * _LONGEST_VALUE and bool(ast.literal_eval(text) == value)
    return False


def _summary(function: ast.FunctionDef) -> str:
    """The docstring's first paragraph."""
    return " ".join(re.split(r"\n\s*\n|>>>|\n\s*:", ast.get_docstring(function) or "")[0].split())
