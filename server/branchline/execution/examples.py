"""What a program is asked to do: examples of its input and output."""

from dataclasses import dataclass
from typing import Any, Literal

Kind = Literal["function", "stdio"]


@dataclass(frozen=True)
class Example:
    """A call's positional arguments and its result; for `stdio`, `(standard input,)` and standard output."""

    args: tuple[Any, ...]
    output: Any


@dataclass(frozen=True)
class Spec:
    kind: Kind
    examples: tuple[Example, ...]
