"""Breaking a dense expression into named steps: what it repeats, and what makes it long."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from branchline.synthesis.writing.idioms import (
    assign,
    fits_in_f_string,
    has_effects,
    is_text,
    load,
    operands_of,
)
from branchline.synthesis.writing.scopes import Comprehension, fresh

_COMFORTABLE = 72
_SHORTEST_STEP = 11
_ITERATORS = {"zip", "map", "filter", "enumerate", "reversed", "iter", "range"}


def in_steps(statements: list[ast.stmt]) -> list[ast.stmt]:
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
    parts = [part for part in _always_evaluated(value) if part is not value and _can_stand_alone(part)]
    counts = Counter(_shape(node) for node in ast.walk(value) if isinstance(node, ast.expr))
    repeated = [part for part in parts if counts[_shape(part)] > 1]
    length = _length(value)
    if repeated:
        step = max(repeated, key=_length)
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
    name, shape = fresh(), _shape(step)

    class Replace(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> Any:
            return (
                load(name)
                if isinstance(node, ast.expr) and _shape(node) == shape
                else self.generic_visit(node)
            )

    statement.value = Replace().visit(value)
    return _split(assign(name, step)) + _split(statement)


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
    kinds = ast.Call | ast.Subscript | ast.BinOp | ast.IfExp | ast.ListComp | ast.SetComp | ast.DictComp
    return isinstance(node, kinds) and _length(node) >= _SHORTEST_STEP


def _shape(node: ast.expr) -> str:
    """Equal for expressions that differ only in the names of their own variables."""
    text = ast.unparse(node)
    own = [
        part.id for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)
    ]
    return re.sub(r"\w+#\d+", lambda name: f"#{own.index(name[0])}" if name[0] in own else name[0], text)


def _length(node: ast.expr) -> int:
    return len(re.sub(r"\w+#\d+", "names", re.sub(r"\b\w+\.(?=datetime|Counter)", "", ast.unparse(node))))
