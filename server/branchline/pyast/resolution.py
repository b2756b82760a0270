"""Name resolution: every name is made unambiguous, so that code can be moved without capturing any.

A variable becomes `name#3`, unique in the program, and anything imported becomes its full name, such as
`collections.Counter`, held in one `Name` node. What is left is a built-in, or a name from the user's file.
"""

import ast
import itertools
from typing import Any

from branchline.execution.allowlist import MODULES
from branchline.pyast.bindings import rename_in
from branchline.pyast.imports import imported_by
from branchline.pyast.scopes import Scope, mentions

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
    variables: dict[tuple[Scope, str], str] = {}
    for name, node, owner in mentions(tree):
        if owner is None:
            rename_in(node, imported)
        elif not (owner.is_class or is_variable(name)):
            rename_in(node, {name: variables.setdefault((owner, name), fresh(name))})
    _Normalizer().visit(tree)
    return tree.body


class _Normalizer(ast.NodeTransformer):
    """Removes what does not run, and joins each imported name into one node."""

    def visit(self, node: ast.AST) -> Any:
        match node:
            case ast.Import() | ast.ImportFrom() | ast.Expr(ast.Constant()) | ast.AnnAssign(value=None):
                return None
            case ast.AnnAssign(target, value=ast.expr() as value):
                return self.visit(ast.Assign([target], value, lineno=0))
            case ast.arg():
                node.annotation = None
            case ast.FunctionDef():
                node.returns = None
        self.generic_visit(node)
        if isinstance(node, ast.Attribute) and (package := getattr(node.value, "id", None)) in _PACKAGES:
            return ast.Name(f"{package}.{node.attr}", ast.Load())
        if not isinstance(node, ast.Module) and (body := getattr(node, "body", None)) == []:
            body.append(ast.Pass())
        return node
