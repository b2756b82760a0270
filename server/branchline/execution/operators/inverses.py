"""Inverse semantics: for an operator and the result `y` that it must give, what its argument must be.

The search checks each inverse by running the operator on it, so a row need not say where it holds.
"""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

from branchline.execution.operators.rows import NAMESPACE, Operator

# template :: types of the result :: $0 :: cost :: share of the effort for finding $0
_UNARY = """
tuple($0) :: tuple :: list(y) :: 2 :: 0.7
dict($0) :: dict :: list(y.items()) :: 2 :: 1
set($0) :: set[int] set[str] :: sorted(y) :: 2 :: 0.5
str($0) :: str :: literal_eval(y if y[0] in '-0123456789[({' and len(y) < 500 else '') :: 3 :: 0.5
$0[::-1] :: list :: y[::-1] :: 4 :: 0.12
list(accumulate($0)) :: list[int] list[float] :: y[:1] + [b - a for a, b in pairwise(y)] :: 6 :: 0.12
sorted($0) :: list[int] list[str] :: set(y) :: 3 :: 0.3
''.join($0) :: str :: list(y) :: 3 :: 0.3
''.join($0) :: str :: re.findall('[A-Z]?[a-z0-9]+|[A-Z]', y) :: 3 :: 0.2
"""
# template :: types of the result :: $1, given $0 :: cost
_BINARY = """
$1 + $0 :: int float :: y - $0 :: 3
$1 - $0 :: int float :: y + $0 :: 3
$0 - $1 :: int float :: $0 - y :: 3
$0 * $1 :: int :: None if y % $0 else y // $0 :: 3
$0 * $1 :: float :: y / $0 :: 3
$1 / $0 :: float :: y * $0 :: 4
$0 / $1 :: float :: $0 / y :: 4
"""


@dataclass(frozen=True)
class Inverse:
    operator: Operator
    results: tuple[str, ...]
    """It applies to a result whose type starts with one of these."""
    argument: str
    share: float = 0

    @cached_property
    def undo(self) -> Callable[..., Any]:
        """From the result, and `$0` if there are two arguments, to the last argument. It may raise."""
        names = {**NAMESPACE, "literal_eval": ast.literal_eval, "pairwise": pairwise}
        undo: Callable[..., Any] = eval(f"lambda y, a0=None: {self.argument.replace('$', 'a')}", names)
        return undo


def _read(rows: str, arity: int) -> tuple[Inverse, ...]:
    return tuple(
        Inverse(
            Operator(template, ("any",) * arity, "any", int(cost), "inverses"),
            tuple(results.split()),
            argument,
            *map(float, share),
        )
        for template, results, argument, cost, *share in (
            row.split(" :: ") for row in rows.strip().split("\n")
        )
    )


UNARY_INVERSES, BINARY_INVERSES = _read(_UNARY, 1), _read(_BINARY, 2)
