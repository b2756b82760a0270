"""One example as the user wrote it, and how the user's own tools would judge a result."""

import doctest
import math
import re
from dataclasses import dataclass
from typing import Any, Literal

from branchline.execution.compare import same_output, same_value
from branchline.execution.examples import Example, Kind
from branchline.execution.sandbox import Outcome


@dataclass(frozen=True, repr=False)
class Raises:
    """In place of an example's output: the call must raise."""

    exception: str
    message: str | None = None
    """What a doctest shows after the exception's name."""
    pattern: str | None = None
    """What `pytest.raises` or `assertRaisesRegex` searches for."""

    def __repr__(self) -> str:
        text = self.message or self.pattern
        return f"raise {self.exception}({text!r})" if text else f"raise {self.exception}"


@dataclass(frozen=True, repr=False)
class Satisfies:
    """In place of an example's output: a condition on `result`, such as `len(result) == 3`."""

    condition: str

    def __repr__(self) -> str:
        return f"a result for which {self.condition}"


@dataclass(frozen=True)
class WrittenExample:
    example: Example
    location: str
    call: str
    judge: Literal["==", "is", "close", "doctest", "print", "prose"] | Kind = "=="
    """A task's examples are judged by `same_output`, for their kind."""
    shown: str = ""
    """For a doctest, the text expected."""
    doctest_flags: int = 0
    tolerance: tuple[float, float] = (1e-6, 1e-12)
    """For "close", relative and absolute."""
    is_converted: bool = False
    """Whether the call stands inside `list(...)` or the like."""
    rounding: tuple[int, ...] | None = None
    """If the call stands inside `round(...)`, the other arguments of that."""
    is_unordered: bool = False
    """Whether the result's items may come in any order. The output has them sorted."""
    receiver: Any = None
    """For a method, the object, if it has fields."""

    @property
    def gives_value(self) -> bool:
        return not isinstance(self.example.output, Raises | Satisfies)

    @property
    def allows_iterator(self) -> bool:
        return self.is_converted or not self.gives_value or self.judge in ("prose", "function")

    @property
    def margin(self) -> float:
        """By how much a number in the result may be off."""
        expected, (relative, absolute) = self.example.output, self.tolerance
        if self.rounding is not None:
            return 0.5 * 10.0 ** -sum(self.rounding)
        if self.judge != "close":
            return 0
        parts = expected.values() if isinstance(expected, dict) else expected
        numbers = parts if isinstance(expected, list | tuple | dict) else [expected]
        size = min((abs(each) for each in numbers if type(each) in (int, float)), default=0)
        return max(relative * min(size, 1e300), absolute)

    def accepts(self, outcome: Outcome) -> bool:
        """For a `Satisfies`, the outcome is that of its condition."""
        expected = self.example.output
        value: Any = outcome.value
        if isinstance(expected, Raises):
            return self._is_raised(expected, outcome)
        if outcome.error or isinstance(expected, Satisfies):
            return value is True
        try:
            value = value if self.rounding is None else round(value, *self.rounding)
            value = sorted(value) if self.is_unordered else value
        except (TypeError, ValueError, OverflowError):
            return False
        if self.judge == "function" or self.judge == "stdio":
            return same_output(self.judge, value, expected)
        if self.judge in ("doctest", "print") and not self.is_converted:
            # A container prints as its repr, and only the sandbox saw whether it was, say, a Counter.
            is_repr = self.judge == "doctest" or isinstance(value, dict | list | tuple)
            return self._shows(self.shown, (outcome.shown or "") if is_repr else str(value))
        if self.judge in ("doctest", "print"):
            return self._shows(self.shown, repr(value))
        if self.judge == "close" and {type(expected), type(value)} <= {int, float}:
            return math.isclose(value, expected, rel_tol=self.tolerance[0], abs_tol=self.tolerance[1])
        if self.judge == "close":
            return same_value(value, expected, self.margin)
        return value is expected if self.judge == "is" else bool(value == expected)

    def _is_raised(self, expected: Raises, outcome: Outcome) -> bool:
        message = outcome.shown or ""
        if self.judge != "doctest":
            return expected.exception in outcome.raised and bool(re.search(expected.pattern or "", message))
        return outcome.raised[:1] == (expected.exception,) and (
            expected.message is None or self._shows(expected.message + "\n" * bool(expected.message), message)
        )

    def _shows(self, wanted: str, shown: str) -> bool:
        return doctest.OutputChecker().check_output(wanted, f"{shown}\n" if shown else "", self.doctest_flags)
