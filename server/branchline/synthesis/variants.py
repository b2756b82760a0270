"""Programs one small change away from another: `[-1]` for `[1]`, `<=` for `<`, a call dropped.

The search merges expressions that agree on the examples, so it never reports two that differ only elsewhere.
Those are just the ones that a user needs to be asked about, and most of them are found here.
"""

import ast
import copy
import itertools
from collections.abc import Iterator

_NAMES = [
    family.split()
    for family in (
        "min max sum len",
        "any all",
        "int round",
        "floor ceil",
        "find rfind",
        "strip lstrip rstrip",
        "title capitalize",
        "partition rpartition",
        "isalpha isalnum islower",
    )
]
_COMPARISONS: list[list[type[ast.cmpop]]] = [
    [ast.Lt, ast.LtE, ast.NotEq],
    [ast.Gt, ast.GtE, ast.NotEq],
    [ast.Eq, ast.LtE, ast.GtE],
]
_LONGEST = 600


def variants(source: str, most: int = 96) -> list[str]:
    return list(itertools.islice(_variants(ast.parse(source)), most)) if len(source) <= _LONGEST else []


def _variants(tree: ast.AST) -> Iterator[str]:
    for parent in ast.walk(tree):
        for field, value in ast.iter_fields(parent):
            slots = value if isinstance(value, list) else [value]
            for index, node in enumerate(slots):
                if isinstance(node, ast.expr) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
                    for other in _replacements(node):
                        setattr(
                            parent,
                            field,
                            [*slots[:index], other, *slots[index + 1 :]] if slots is value else other,
                        )
                        text = ast.unparse(tree)
                        setattr(parent, field, value)
                        yield text


def _replacements(node: ast.expr) -> Iterator[ast.expr]:
    match node:
        case ast.Subscript(whole, ast.Constant(int()) | ast.UnaryOp(ast.USub(), ast.Constant()) as index):
            yield from (
                each
                for each in _choices(whole)
                if ast.unparse(each) != ast.unparse(ast.Subscript(whole, index))
            )
        case ast.Call(ast.Name("min" | "max"), [whole]):
            yield from _choices(whole)
        case ast.Call(ast.Name("sorted"), [inner]) | ast.Subscript(
            inner, ast.Slice(None, None, ast.UnaryOp())
        ):
            yield inner
            yield ast.Subscript(inner, ast.Slice(step=ast.Constant(-1)))
            yield ast.Call(ast.Name("sorted"), [inner], [])
        case ast.Call(ast.Attribute(inner), _) | ast.Call(ast.Name(), [inner]) | ast.Subscript(inner):
            yield inner
        case ast.ListComp(item, [clause]) | ast.GeneratorExp(item, [clause]):
            if clause.ifs:
                yield type(node)(item, [ast.comprehension(clause.target, clause.iter, [], 0)])
            if ast.unparse(item) == ast.unparse(clause.target):
                yield clause.iter
        case ast.Constant(value) if type(value) is int:
            yield from (ast.Constant(other) for other in (value - 1, value + 1) if other >= 0)
        case ast.Compare(left, [op], right):
            family = next((family for family in _COMPARISONS if type(op) in family[:2]), [])
            yield from (ast.Compare(left, [kind()], right) for kind in family if kind is not type(op))
        case ast.BinOp(left, _, right) | ast.BoolOp(_, [left, right]) | ast.IfExp(_, left, right):
            yield from (left, right)
        case ast.Name(name) | ast.Attribute(attr=name):
            for other in next((family for family in _NAMES if name in family), ()):
                if other != name:
                    renamed = copy.copy(node)
                    setattr(renamed, "id" if isinstance(node, ast.Name) else "attr", other)
                    yield renamed


def _choices(whole: ast.expr) -> Iterator[ast.expr]:
    """The usual ways to pick one item."""
    for index in ("0", "1", "2", "-1", "-2"):
        yield ast.Subscript(whole, ast.parse(index, mode="eval").body)
    for name in ("min", "max") if isinstance(whole, ast.Name) else ():
        yield ast.Call(ast.Name(name), [whole], [])
