"""When a result counts as the expected one."""

import math
from itertools import repeat
from typing import Any

from branchline.execution.examples import Kind

_TOLERANCE = 1e-6
_EXACT_FLOATS = 2**53
"""From here on a float cannot tell one integer from the next."""


def same_output(kind: Kind, got: Any, expected: Any, margin: float = 0) -> bool:
    """Standard output compares word by word, and a function's result by `same_value`."""
    return bool(got.split() == expected.split()) if kind == "stdio" else same_value(got, expected, margin)


def same_value(got: Any, expected: Any, margin: float = 0) -> bool:
    """Like `==`, but floats may differ by one part in a million or the margin, and a bool is no number."""
    if isinstance(got, bool) or isinstance(expected, bool):
        return got is expected
    if margin and _is_measure(got) and _is_measure(expected) and abs(got - expected) <= margin:
        return True
    if isinstance(expected, list | tuple):
        return (
            isinstance(got, list if isinstance(expected, list) else tuple)
            and len(got) == len(expected)
            and all(map(same_value, got, expected, repeat(margin)))
        )
    if isinstance(expected, dict):
        return (
            isinstance(got, dict)
            and got.keys() == expected.keys()
            and all(same_value(got[key], value, margin) for key, value in expected.items())
        )
    if isinstance(expected, int) and isinstance(got, float):
        return abs(expected) < _EXACT_FLOATS and abs(got - expected) <= min(abs(expected), 1) * _TOLERANCE
    if isinstance(expected, float):
        try:
            return math.isclose(got, expected, rel_tol=_TOLERANCE) or (
                math.isnan(got) and math.isnan(expected)
            )
        except (TypeError, OverflowError):
            return False
    return bool(got == expected)


def _is_measure(value: Any) -> bool:
    return isinstance(value, float) or (isinstance(value, int) and abs(value) < _EXACT_FLOATS)
