"""Values written as Python source, read without running anything."""

import ast
import math
import operator
from collections import Counter, OrderedDict, deque
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any

from branchline.errors import BranchlineError

MAX_LENGTH = 100_000
"""The most items that `range(n)` or `[0] * n` may stand for."""

_CONSTRUCTORS: dict[str, Callable[..., Any]] = {
    **{kind.__name__: kind for kind in (set, frozenset, list, tuple, dict, range, float, complex)},
    **{
        prefix + kind.__name__: kind
        for kind in (date, datetime, time, timedelta, Decimal, Fraction, Counter, OrderedDict, deque)
        for prefix in ("", f"{kind.__module__}.", "dt.")
    },
}
_CONSTANTS = {"inf": math.inf, "nan": math.nan, "math.inf": math.inf, "math.nan": math.nan}
_ARITHMETIC: dict[type[ast.operator], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}


class NotALiteral(BranchlineError):
    """The text is neither a literal nor a call of a pure constructor."""


def read_literal(source: str | ast.expr) -> Any:
    """The value of a literal, which may hold `date(...)`, `Decimal(...)`, `range(...)` and the like."""
    try:
        return _value(ast.parse(source.strip(), mode="eval").body if isinstance(source, str) else source)
    except SyntaxError as error:
        raise NotALiteral(f"not a Python value ({error.msg})") from None
    except (ArithmeticError, TypeError, ValueError) as error:
        raise NotALiteral(f"not a valid value ({error})") from None
    except (RecursionError, MemoryError):
        raise NotALiteral("nested too deeply") from None


def _value(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(value) if value is not ...:
            return _printable(value)
        case ast.List(items):
            return [_value(item) for item in items]
        case ast.Tuple(items):
            return tuple([_value(item) for item in items])
        case ast.Set(items):
            return {_value(item) for item in items}
        case ast.Dict(keys, values) if None not in keys:
            return {_value(key): _value(value) for key, value in zip(keys, values)}
        case ast.UnaryOp(ast.USub(), operand):
            return -_value(operand)
        case ast.UnaryOp(ast.UAdd(), operand):
            return +_value(operand)
        case ast.BinOp(left, op, right) if type(op) in _ARITHMETIC:
            return _arithmetic(op, _value(left), _value(right))
        case ast.Name() | ast.Attribute() if ast.unparse(node) in _CONSTANTS:
            return _CONSTANTS[ast.unparse(node)]
        case ast.Call(callee, args, keywords) if ast.unparse(callee) in _CONSTRUCTORS:
            return _construct(_CONSTRUCTORS[ast.unparse(callee)], *_arguments(args, keywords))
    raise NotALiteral(f"`{ast.unparse(node)[:60] if node else '**'}` is not a literal")


def _arguments(args: list[ast.expr], keywords: list[ast.keyword]) -> tuple[list[Any], dict[str, Any]]:
    values: list[Any] = []
    named: dict[str, Any] = {}
    for arg in args:
        values += _value(arg.value) if isinstance(arg, ast.Starred) else [_value(arg)]
    for keyword in keywords:
        more = {keyword.arg: _value(keyword.value)} if keyword.arg else _value(keyword.value)
        named = dict(**named, **more)
    return values, named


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
