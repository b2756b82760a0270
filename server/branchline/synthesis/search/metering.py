"""Runs source in this process with a cap on its steps and on the size of what it builds.

This keeps the search alive; it is no sandbox. What runs here came from the table or passed the allow-list,
and the process around it is limited and can be killed.
"""

import ast
import builtins
import copy
import itertools
import math
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from types import SimpleNamespace
from typing import Any

from branchline.execution.operators import NAMESPACE

_BUILTINS = (
    "abs all any bin bool chr dict divmod enumerate filter float format hex int isinstance len list map max "
    "min next ord reversed round set sorted str sum tuple zip iter ValueError"
)
_GROWING = {ast.Pow: "pow", ast.Mult: "mul", ast.LShift: "lshift"}
_LARGEST = 100_000  # bits of a number, or elements of a sequence


class _Meter(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> Any:
        self.generic_visit(node)
        if isinstance(node, ast.comprehension | ast.For):
            node.iter = _call("_each", node.iter)
        elif isinstance(node, ast.While):
            node.test = _call("_step", node.test)
        elif isinstance(node, ast.BinOp) and type(node.op) in _GROWING:
            return _call("_grow", ast.Constant(_GROWING[type(node.op)]), node.left, node.right)
        elif isinstance(node, ast.AugAssign):
            node.value = _call("_step", node.value)
        return node


def _call(name: str, *args: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load()), list(args), [])


def _size(value: Any) -> int:
    return (
        value.bit_length()
        if isinstance(value, int)
        else len(value)
        if isinstance(value, str | list | tuple)
        else 1
    )


def _grow(name: str, left: Any, right: Any) -> Any:
    if name == "pow":
        size = _size(left) * right if isinstance(right, int) else 0
    elif name == "lshift":
        size = right
    elif isinstance(left, int) == isinstance(right, int):
        size = _size(left) + _size(right)
    else:
        size = left * _size(right) if isinstance(left, int) and not isinstance(right, float) else 0
        size += right * _size(left) if isinstance(right, int) and not isinstance(left, float) else 0
    if size > _LARGEST:
        raise OverflowError
    return getattr(operator, name)(left, right)


def _capped(function: Callable[..., Any], size: Callable[..., int], most: int) -> Callable[..., Any]:
    def call(*args: Any) -> Any:
        if size(*args) > most:
            raise OverflowError
        return function(*args)

    return call


NAMES: dict[str, Any] = {
    **{name: value for name, value in NAMESPACE.items() if not name.startswith("_")},
    **{name: getattr(builtins, name) for name in _BUILTINS.split()},
    "range": _capped(range, lambda *args: len(range(*args)), 1_000_000),
    "combinations": _capped(itertools.combinations, lambda items, k: math.comb(len(items), k), _LARGEST),
    "math": SimpleNamespace(
        **vars(math)
        | {name: _capped(getattr(math, name), max, 3000) for name in ("comb", "perm")}
        | {"factorial": _capped(math.factorial, int, 3000)}
    ),
}
"""The only global names that metered code sees."""


def metered(
    parameters: list[str], lines: list[str], steps: int, names: Mapping[str, Any] | None = None
) -> Callable[..., Any]:
    """The function with this body. It works on copies, and raises OverflowError past `steps` passes."""
    left = steps

    def step(value: Any) -> Any:
        nonlocal left
        left -= 1
        if left < 0 or _size(value) > _LARGEST:
            raise OverflowError
        return value

    def each(items: Iterable[Any]) -> Iterator[Any]:
        return map(step, items)

    tree = _Meter().visit(ast.parse("\n    ".join([f"def body({', '.join(parameters)}):", *lines])))
    scope = {**NAMES, **(names or {}), "_each": each, "_step": step, "_grow": _grow}
    # strptime and strftime load their helpers through the caller's `__import__`.
    scope["__builtins__"] = {"__import__": __import__}
    exec(compile(ast.fix_missing_locations(tree), "<candidate>", "exec"), scope)

    def run(*args: Any) -> Any:
        nonlocal left
        left = steps
        return scope["body"](*copy.deepcopy(args))

    return run
