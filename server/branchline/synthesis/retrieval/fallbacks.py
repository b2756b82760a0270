"""Decides whether an idiom fits, perhaps once it is given a result for empty or invalid input."""

import re
from collections.abc import Sequence
from typing import Any

from branchline.execution.compare import same_value
from branchline.execution.examples import Example
from branchline.idioms.programs import Fallback, FilledIdiom, Leaf, Raised
from branchline.synthesis.retrieval.constants import is_placeholder
from branchline.synthesis.retrieval.cues import fallbacks_in

_BITS = 3.0
_INVALID = r"invalid|malformed|cannot|can't|fails?\b|unpars|not (a |an )?(valid|pars|number)"


def fallback_for(
    filled: FilledIdiom, parameters: Sequence[Leaf], examples: Sequence[Example], description: str
) -> tuple[Fallback | None, float] | None:
    """None if the idiom cannot be made to fit. Otherwise the fallback that it needs, and what that costs."""
    target, margins = [each.output for each in examples], [each.margin for each in examples]
    wrong = [row for row, fits in enumerate(map(same_value, filled.values, target, margins)) if not fits]
    named = fallbacks_in(description)
    if not wrong:
        return _promised(filled, parameters, named, description), 0
    if len(wrong) > len(target) * 0.7:
        return None
    results = [(each.source, each.values) for each in parameters]
    if is_placeholder(first := target[wrong[0]]):
        results.insert(0, (repr(first), [first] * len(target)))
    bits = 1 if any(same_value(first, value) for value in named) else _BITS
    for result, values in results:
        covered = {row for row, pair in enumerate(zip(values, target)) if same_value(*pair)}
        for each in parameters:
            for condition, holds in _conditions(each):
                if set(wrong) <= holds <= covered:
                    return Fallback(result, condition), bits
        raised = [filled.values[row] for row in wrong]
        if set(wrong) <= covered and all(type(value) is Raised for value in raised):
            errors = sorted({_built_in(value.error) for value in raised})
            # Only invalid input is worth catching. Any other error means that the idiom is the wrong one.
            if {"ValueError", "ZeroDivisionError"} & {*errors} or bits < _BITS:
                return Fallback(result, errors=tuple(errors)), bits + 1 + 2 * (result[0] == "a")
    return None


def _conditions(parameter: Leaf) -> list[tuple[str, set[int]]]:
    """The usual tests for a missing argument, each with the examples that it holds on."""
    name, rows = parameter.source, list(enumerate(parameter.values))
    is_number = any(type(value) in (int, float) for _, value in rows)
    tests = [(f"{name} is None", {row for row, value in rows if value is None})] * is_number
    tests.append((f"{name} == 0" if is_number else f"not {name}", {row for row, value in rows if not value}))
    if all(type(value) is str for _, value in rows):
        tests.append((f"not {name}.strip()", {row for row, value in rows if not value.strip()}))
    return tests


def _promised(
    filled: FilledIdiom, parameters: Sequence[Leaf], named: list[Any], description: str
) -> Fallback | None:
    """The fallback that the description promises and no example shows, as in "None if the list is empty"."""
    if not named:
        return None
    first, code = parameters[0], filled.variant.code
    if "empty" in description and "hole_default" not in code and "if " not in code:
        if all(value and isinstance(value, str | list | tuple | dict) for value in first.values):
            return Fallback(repr(named[0]), f"not {first.source}")
    elif re.search(_INVALID, description) and re.search(
        r"\b(int|float|strptime|fromisoformat|loads)\(", code
    ):
        return None if "except" in code else Fallback(repr(named[0]), errors=("ValueError",))
    return None


def _built_in(error: type[Exception]) -> str:
    return next(each for each in error.__mro__ if each.__module__ == "builtins").__name__
