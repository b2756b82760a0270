"""Values written as Python source, read without running anything."""

import ast
import operator
from collections import Counter, OrderedDict, deque
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from pathlib import PurePath, PurePosixPath, PureWindowsPath
from typing import Any

from branchline.errors import BranchlineError

MAX_LENGTH = 100_000
"""The most items that `range(n)` or `[0] * n` may stand for."""

Known = Callable[[str], Any]
"""Gives the value or class that a dotted name stands for in the user's file, or raises KeyError."""


def _time_zone(key: str) -> Any:
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(key)
    except (KeyError, OSError):
        raise ValueError(f"no time zone {key!r} is installed") from None


_LIBRARY_CLASSES = (date, datetime, time, timedelta, timezone, Decimal, Fraction, Counter, OrderedDict, deque)
_NAMES: dict[str, Any] = {
    **{kind.__name__: kind for kind in (set, frozenset, list, tuple, dict, range, float, complex)},
    **{
        prefix + kind.__name__: kind
        for kind in _LIBRARY_CLASSES
        for prefix in ("", f"{kind.__module__}.", "dt.")
    },
    **{
        prefix + name: kind
        for kind, names in (
            (PurePath, "Path PurePath"),
            (PurePosixPath, "PosixPath PurePosixPath"),
            (PureWindowsPath, "WindowsPath PureWindowsPath"),
        )
        for name in names.split()
        for prefix in ("", "pathlib.")
    },
    **dict.fromkeys(("ZoneInfo", "zoneinfo.ZoneInfo"), _time_zone),
    **{prefix + name: UTC for name in ("UTC", "timezone.utc") for prefix in ("", "datetime.", "dt.")},
    **{prefix + name: float(name) for name in ("inf", "nan") for prefix in ("", "math.")},
}
_ARITHMETIC: dict[type[ast.operator], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}


class NotALiteral(BranchlineError):
    """The text is neither a literal nor a call of a pure constructor."""


def read_literal(source: str | ast.expr, known: Known = _NAMES.__getitem__) -> Any:
    """The value of a literal, which may hold `date(...)`, `Decimal(...)`, `range(...)` and the like."""
    try:
        node = ast.parse(source.strip(), mode="eval").body if isinstance(source, str) else source
        return _value(node, known)
    except SyntaxError as error:
        raise NotALiteral(f"not a Python value ({error.msg})") from None
    except (ArithmeticError, TypeError, ValueError) as error:
        raise NotALiteral(f"not a valid value ({error})") from None
    except (RecursionError, MemoryError):
        raise NotALiteral("nested too deeply") from None


def read_arguments(call: ast.Call, known: Known) -> tuple[list[Any], dict[str, Any]]:
    """A call's positional and named arguments, with `*` and `**` spread. A repeated name is a TypeError."""
    values: list[Any] = []
    named: dict[str, Any] = {}
    for arg in call.args:
        values += (
            read_literal(arg.value, known) if isinstance(arg, ast.Starred) else [read_literal(arg, known)]
        )
    for keyword in call.keywords:
        value = read_literal(keyword.value, known)
        named = dict(**named, **({keyword.arg: value} if keyword.arg else value))
    return values, named


def _value(node: ast.expr | None, known: Known) -> Any:
    match node:
        case ast.Constant(value) if value is not ...:
            return _printable(value)
        case ast.List(items):
            return [_value(item, known) for item in items]
        case ast.Tuple(items):
            return tuple([_value(item, known) for item in items])
        case ast.Set(items):
            return {_value(item, known) for item in items}
        case ast.Dict(keys, values) if None not in keys:
            return {_value(key, known): _value(value, known) for key, value in zip(keys, values)}
        case ast.UnaryOp(ast.USub(), operand):
            return -_value(operand, known)
        case ast.UnaryOp(ast.UAdd(), operand):
            return +_value(operand, known)
        case ast.BinOp(left, op, right) if type(op) in _ARITHMETIC:
            return _arithmetic(op, _value(left, known), _value(right, known))
        case ast.Name() | ast.Attribute() if (value := _named(node, known)) is not ... and not callable(
            value
        ):
            return value
        case ast.Call(ast.Attribute(ast.Constant(str(text)), "split")):
            return _construct(text.split, *read_arguments(node, known))
        case ast.Call(callee) if callable(kind := _named(callee, known)):
            return _construct(kind, *read_arguments(node, known))
    raise NotALiteral(f"`{ast.unparse(node)[:60] if node else '**'}` is not a literal")


def _named(node: ast.expr, known: Known) -> Any:
    """What the name stands for, or `...`."""
    name = ast.unparse(node)
    try:
        return known(name)
    except KeyError:
        return _NAMES.get(name, ...)


def _construct(kind: Callable[..., Any], args: list[Any], named: dict[str, Any]) -> Any:
    if kind is Fraction and any(
        abs(Decimal(arg).adjusted()) > 4000 for arg in args if "e" in str(arg).lower()
    ):
        raise NotALiteral("a fraction is too large")
    value = kind(*args, **named)
    if isinstance(value, range) and len(value) > MAX_LENGTH:
        raise NotALiteral(f"a range holds more than {MAX_LENGTH:,} items")
    return value


def _arithmetic(op: ast.operator, left: Any, right: Any) -> Any:
    """Small sums such as `10**6`, `1 + 2j` and `"ab" * 3`, refused before they can grow large."""
    too_large = False
    if isinstance(op, ast.Pow):
        too_large = len(str(left)) * abs(right) > 4000
    elif isinstance(op, ast.Mult):
        count, repeated = (left, right) if isinstance(left, int) else (right, left)
        too_large = hasattr(repeated, "__len__") and len(repr(repeated)) * count > 4 * MAX_LENGTH
    if too_large:
        raise NotALiteral("a value is too large")
    return _printable(_ARITHMETIC[type(op)](left, right))


def _printable(value: Any) -> Any:
    if isinstance(value, int) and value.bit_length() > 14_000:
        raise NotALiteral("a number is too long for Python to print")
    return value
