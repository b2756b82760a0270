"""Constant folding: what a person would have written had they known the constants from the start."""

import ast
import operator
from collections.abc import Callable

_ARITHMETIC: dict[type[ast.operator], Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
}
_SMALL = 12
"""A larger product or power, such as `60 * 60`, says more unfolded."""


def folded(node: ast.expr) -> ast.expr | None:
    """A simpler expression with the same value, if the constants at its top allow one."""
    match node:
        case ast.BinOp(left, op, right):
            return _folded_operation(left, op, right)
        case ast.IfExp(ast.Constant(value), body, otherwise):
            return body if value else otherwise
        case ast.IfExp(test, body, ast.IfExp(again, _, otherwise)) if ast.dump(test) == ast.dump(again):
            return ast.IfExp(test, body, otherwise)
        case ast.FormattedValue(ast.Constant(str() | int() as value), -1, None):
            return ast.Constant(str(value))
        case ast.Call(ast.Name("len"), [ast.Constant(str(text))]):
            return ast.Constant(len(text))
        case ast.Call(ast.Attribute(ast.Constant(str(text)), "lower" | "lstrip" | "rstrip" as method), args):
            if all(isinstance(each, ast.Constant) for each in args):
                return ast.Constant(getattr(text, method)(*map(ast.literal_eval, args)))
    return None


def _folded_operation(left: ast.expr, op: ast.operator, right: ast.expr) -> ast.expr | None:
    a, b = _integer(left), _integer(right)
    if a is not None and b is not None and type(op) in _ARITHMETIC:
        value = _ARITHMETIC[type(op)](a, b)
        if abs(value) <= _SMALL or not isinstance(op, ast.Mult):
            return _literal(value)
    match a, op, b:
        case (_, ast.Mult() | ast.Pow(), 1) | (_, ast.Add() | ast.Sub(), 0):
            return left
        case (1, ast.Mult(), _) | (0, ast.Add(), _):
            return right
        case _, ast.Mult(), -1:
            return ast.UnaryOp(ast.USub(), left)
    match left, op, right:
        case ast.BinOp(first, ast.Add(), ast.Constant(int(more))), ast.Sub(), ast.Constant(int(less)):
            if more >= less:
                return ast.BinOp(first, ast.Add(), ast.Constant(more - less)) if more > less else first
        case ast.BinOp(first, ast.Add(), ast.Constant(str(one))), ast.Add(), ast.Constant(str(other)):
            return ast.BinOp(first, ast.Add(), ast.Constant(one + other))
    return None


def _integer(node: ast.expr) -> int | None:
    match node:
        case ast.Constant(int(value)) if type(value) is int:
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int(value))):
            return -value
    return None


def _literal(value: int) -> ast.expr:
    """A negative constant would be printed without the brackets that `(-1) ** n` needs."""
    return ast.Constant(value) if value >= 0 else ast.UnaryOp(ast.USub(), ast.Constant(-value))
