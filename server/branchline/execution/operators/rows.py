"""One row of the table: how it is written as source, and how it is computed without growing huge."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

MAX_LENGTH = 2000
MAX_MAGNITUDE = 10**40

_IMPORTS = """
import math, re
from collections import Counter
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from functools import reduce
from itertools import accumulate, combinations, dropwhile, groupby, takewhile
"""
NAMESPACE: dict[str, Any] = {}
exec(_IMPORTS, NAMESPACE)

_HOLE = re.compile(r"\$(\d|[xyr])")


def is_small(value: Any) -> bool:
    """Whether a result is modest enough to be an argument in turn. The guards count on it."""
    if isinstance(value, int | float):
        return -MAX_MAGNITUDE < value < MAX_MAGNITUDE
    if isinstance(value, str | list | tuple | set | dict):
        return len(value) <= MAX_LENGTH
    return not isinstance(value, complex)


@dataclass(frozen=True)
class Operator:
    """A template with holes `$0`, `$1`, ... for arguments and `$x`, `$y`, `$r` for variables of its own.

    An argument is a type pattern, `@name` for a constant among `CHOICES[name]`, or a body such as
    `x:T,y:T=>U`: an expression of type U that may use `$x` and `$y`.
    A template of several lines is a loop that leaves its result in `$r`.
    """

    template: str
    args: tuple[str, ...]
    result: str
    cost: int  # about -log2 of how often people write it
    group: str
    guard: str = ""  # a condition on the arguments, without which the result could be huge or slow
    names: Mapping[str, Any] = field(default_factory=dict, hash=False)  # those of the user's file

    @property
    def is_loop(self) -> bool:
        return "\n" in self.template

    @cached_property
    def bodies(self) -> dict[int, tuple[dict[str, str], str]]:
        """For each argument that is a body: its variables' patterns by name, and its result's."""
        return {
            position: (dict(re.findall(r"([xyr]):(\S+?)(?=,[xyr]:|$)", variables)), result)
            for position, (variables, arrow, result) in enumerate(arg.partition("=>") for arg in self.args)
            if arrow
        }

    def render(self, args: Sequence[str], x: str = "x", y: str = "y", r: str = "result") -> str:
        """Source with the holes filled. `ast.unparse` drops the parentheses that prove needless."""
        holes = {"x": x, "y": y, "r": r} | {str(index): f"({arg})" for index, arg in enumerate(args)}
        return _HOLE.sub(lambda hole: holes[hole[1]], self.template)

    @cached_property
    def function(self) -> Callable[..., Any]:
        """Computes the operator; a body is passed as a function. Raises if it fails or the guard does."""
        names = [f"a{index}" for index in range(len(self.args))]
        calls = [
            f"{name}({', '.join(self.bodies[index][0])})" if index in self.bodies else name
            for index, name in enumerate(names)
        ]
        lines = [f"if not ({self.guard.replace('$', 'a')}): raise OverflowError"] if self.guard else []
        code = self.render(calls, r="r")
        lines += [*code.splitlines(), "return r"] if self.is_loop else [f"return {code}"]
        scope: dict[str, Callable[..., Any]] = {}
        exec("\n ".join([f"def apply({', '.join(names)}):", *lines]), {**NAMESPACE, **self.names}, scope)
        return scope["apply"]
