"""Gives names to the common subexpressions of a statement, and to parts of one that is too long to read."""

import ast
import copy
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from branchline.pyast.resolution import fresh
from branchline.pyast.scopes import Comprehension
from branchline.pyast.simplification import assign, fits_in_f_string, has_effects, is_text, load, operands_of

_COMFORTABLE = 72
_SHORTEST_STEP = 11
_NAMEABLE = ast.Call | ast.Subscript | ast.BinOp | ast.IfExp | ast.ListComp | ast.SetComp | ast.DictComp
_ITERATORS = {"zip", "map", "filter", "enumerate", "reversed", "iter", "range"}


def in_steps(statements: list[ast.stmt]) -> list[ast.stmt]:
    """The statements, which must come from `resolved`, with assignments before those that need them."""
    result: list[ast.stmt] = []
    for statement in statements:
        if isinstance(statement, ast.FunctionDef | ast.For | ast.While | ast.If):
            statement.body = in_steps(statement.body)
        result += _split(statement)
    return result


def _split(statement: ast.stmt) -> list[ast.stmt]:
    if not isinstance(statement, ast.Return | ast.Assign) or not statement.value:
        return [statement]
    value = statement.value
    if has_effects(value):
        return [statement]
    parts, length = _parts(value), _length(value)
    if repeated := _longest_repeated(value):
        step = repeated
    elif awkward := [part for part in _pieces_of_text(value) if part in parts and not fits_in_f_string(part)]:
        step = awkward[0]
    elif length > _COMFORTABLE and isinstance(statement, ast.Return) and isinstance(value, ast.IfExp):
        return in_steps([ast.If(value.test, [ast.Return(value.body)], []), ast.Return(value.orelse)])
    elif length > _COMFORTABLE and (
        worthwhile := [part for part in parts if 16 <= _length(part) <= length - 12]
    ):
        step = min(worthwhile, key=lambda part: abs(_length(part) - length / 2))
    else:
        return [statement]
    name = fresh()
    statement.value = replaced(value, step, load(name))
    return _split(assign(name, step)) + _split(statement)


def without_repeats(value: ast.expr, new_name: Callable[[], str]) -> tuple[list[ast.stmt], ast.expr]:
    """Assignments for the expression's common subexpressions, and the expression in terms of those."""
    steps: list[ast.stmt] = []
    while step := _longest_repeated(value):
        name = new_name()
        value = replaced(value, step, load(name))
        steps.append(assign(name, step))
    return steps, value


def replaced(whole: ast.expr, old: ast.expr, new: ast.expr) -> ast.expr:
    """`whole`, changed in place so that `new` stands wherever an expression like `old` did."""
    shape = _shape(old)

    class Replace(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> Any:
            is_old = type(node) is type(old) and _shape(node) == shape
            return copy.deepcopy(new) if is_old else self.generic_visit(node)

    result: ast.expr = Replace().visit(whole)
    return result


def _parts(value: ast.expr) -> list[ast.expr]:
    return [part for part in _always_evaluated(value) if part is not value and _can_stand_alone(part)]


def _longest_repeated(value: ast.expr) -> ast.expr | None:
    counts = Counter(_shape(node) for node in ast.walk(value) if isinstance(node, _NAMEABLE))
    return max((part for part in _parts(value) if counts[_shape(part)] > 1), key=_length, default=None)


def _pieces_of_text(node: ast.expr) -> list[ast.expr]:
    """The operands of a concatenation that would read better as one f-string."""
    operands = operands_of(node)
    return operands if len(operands) > 2 and any(map(is_text, operands)) else []


def _always_evaluated(node: ast.AST) -> Iterator[ast.expr]:
    """Only these can be computed earlier without raising where the original did not."""
    if isinstance(node, ast.expr):
        yield node
    children: list[ast.AST] = list(ast.iter_child_nodes(node))
    if isinstance(node, Comprehension):
        children = [node.generators[0].iter]
    elif isinstance(node, ast.IfExp | ast.BoolOp):
        children = [node.test if isinstance(node, ast.IfExp) else node.values[0]]
    elif isinstance(node, ast.Lambda):
        children = []
    for child in children:
        yield from _always_evaluated(child)


def _can_stand_alone(node: ast.expr) -> bool:
    match node:
        case ast.Call(ast.Name(name)) if name in _ITERATORS or name.startswith("itertools."):
            return False
    return isinstance(node, _NAMEABLE) and _length(node) >= _SHORTEST_STEP


def _shape(node: ast.AST) -> str:
    """Equal for expressions that differ only in the names of their own variables."""
    text = ast.unparse(node)
    own = [
        part.id for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)
    ]
    return re.sub(r"\w+#\d+", lambda name: f"#{own.index(name[0])}" if name[0] in own else name[0], text)


def _length(node: ast.expr) -> int:
    return len(re.sub(r"\w+#\d+", "names", re.sub(r"\b\w+\.(?=datetime|Counter)", "", ast.unparse(node))))
