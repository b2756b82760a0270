"""Name resolution: every name is made unambiguous, so that code can be moved without capturing any.

A variable becomes `name#3`, unique in the program, and anything imported becomes its full name, such as
`collections.Counter`, held in one `Name` node. What is left is a built-in, or a name from the user's file.
"""

import ast
import itertools
from typing import Any

from branchline.execution.allowlist import MODULES
from branchline.pyast.bindings import Comprehension, bound_names
from branchline.pyast.imports import imported_by

_PACKAGES = {*MODULES, *(module.partition(".")[0] for module in MODULES)}
_serials = itertools.count()


def fresh(hint: str = "var") -> str:
    return f"{hint}#{next(_serials)}"


def is_variable(name: str) -> bool:
    return "#" in name


def resolved(source: str) -> list[ast.stmt]:
    """The program's statements, without imports, annotations or docstrings."""
    tree = ast.parse(source)
    imported = dict(pair for node in ast.walk(tree) for pair in imported_by(node))
    _Resolver(imported).visit(tree)
    return tree.body


class _Resolver(ast.NodeTransformer):
    def __init__(self, imported: dict[str, str]) -> None:
        self._names = imported

    def visit(self, node: ast.AST) -> Any:
        match node:
            case ast.Import() | ast.ImportFrom() | ast.Expr(ast.Constant()) | ast.AnnAssign(value=None):
                return None
            case ast.AnnAssign(target, value=ast.expr() as value):
                return self.visit(ast.Assign([target], value, lineno=0))
            case ast.Name(name):
                node.id = self._names.get(name, name)
            case ast.arg(name):
                node.arg, node.annotation = self._names[name], None
            case ast.Global(names) | ast.Nonlocal(names):
                node.names = [self._names.get(name, name) for name in names]
            case ast.ExceptHandler(name=str(name)):
                node.name = self._names[name]
            case ast.Attribute(_, attribute):
                node.value = self.visit(node.value)
                if isinstance(node.value, ast.Name) and node.value.id in _PACKAGES:
                    return ast.Name(f"{node.value.id}.{attribute}", ast.Load())
                return node
            case ast.ClassDef(name):
                node.name = self._names.get(name, name)
            case ast.Module() | ast.FunctionDef() | ast.Lambda():
                return self._scope(node)
            case _ if isinstance(node, Comprehension):
                return self._scope(node)
        return self._filled(self.generic_visit(node))

    def _scope(self, node: ast.AST) -> ast.AST:
        outer = self._names
        if isinstance(node, ast.FunctionDef):
            node.name, node.returns = outer.get(node.name, node.name), None
        # The first iterable and the defaults are evaluated outside the scope. Once resolved, a name is
        # in no table, so visiting them again changes nothing.
        if isinstance(node, Comprehension):
            node.generators[0].iter = self.visit(node.generators[0].iter)
        elif isinstance(node, ast.FunctionDef | ast.Lambda):
            node.args.defaults = [self.visit(default) for default in node.args.defaults]
        self._names = outer | {name: name if is_variable(name) else fresh(name) for name in bound_names(node)}
        self.generic_visit(node)
        self._names = outer
        return self._filled(node)

    @staticmethod
    def _filled(node: ast.AST) -> ast.AST:
        if not isinstance(node, ast.Module) and getattr(node, "body", None) == []:
            node.body = [ast.Pass()]  # type: ignore[attr-defined]
        return node
