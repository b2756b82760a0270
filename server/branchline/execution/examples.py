"""What a program is asked to do: examples of its input and output."""

from dataclasses import dataclass, field
from typing import Any, Literal

Kind = Literal["function", "stdio"]


@dataclass(frozen=True)
class Example:
    """A call's positional arguments and its result; for `stdio`, `(standard input,)` and standard output."""

    args: tuple[Any, ...]
    output: Any
    margin: float = field(default=0, repr=False)
    """By how much a number in the result may be off, as when a test rounds it or allows a tolerance."""


@dataclass(frozen=True)
class Spec:
    kind: Kind
    examples: tuple[Example, ...]
