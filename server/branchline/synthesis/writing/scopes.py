"""A candidate with every name made unambiguous, so that code can be moved without capturing any.

A variable becomes `name#3`, unique in the program, and anything imported becomes its full name, such as
`collections.Counter`, held in one `Name` node. What is left is a built-in.
"""

import ast
import itertools
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from branchline.execution.allowlist import MODULES

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
Scope = ast.FunctionDef | ast.Lambda | Comprehension

_serials = itertools.count()


def fresh(hint: str = "var") -> str:
    return f"{hint}#{next(_serials)}"


def is_variable(name: str) -> bool:
    return "#" in name


def names_in(*nodes: ast.AST) -> list[str]:
    return [part.id for node in nodes for part in ast.walk(node) if isinstance(part, ast.Name)]


def own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    """The nodes of a scope in source order, without the insides of the scopes that it holds."""
    for child in ast.iter_child_nodes(scope):
        yield child
        if not isinstance(child, Scope | ast.ClassDef):
            yield from own_nodes(child)


def bound_names(scope: ast.AST) -> set[str]:
    bound, elsewhere = set(), set()
    for node in own_nodes(scope):
        match node:
            case ast.Name(name, ast.Store() | ast.Del()) | ast.arg(name):
                bound.add(name)
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                bound.add(name)
            case ast.ExceptHandler(name=str(name)):
                bound.add(name)
            case ast.Global(names) | ast.Nonlocal(names):
                elsewhere.update(names)
    return bound - elsewhere


def resolved(source: str) -> list[ast.stmt]:
    """The program's statements, without imports, annotations or docstrings."""
    tree = ast.parse(source)
    imported = dict(pair for node in ast.walk(tree) for pair in imported_by(node))
    _Resolver(imported).visit(tree)
    return tree.body


def imported_by(node: ast.AST) -> Iterator[tuple[str, str]]:
    """Each name that an import statement binds, with the full name of what it stands for."""
    if isinstance(node, ast.Import):
        for alias in node.names:
            package = alias.name.partition(".")[0]
            yield (alias.asname, alias.name) if alias.asname else (package, package)
    elif isinstance(node, ast.ImportFrom):
        module = "." * node.level + (node.module or "")
        for alias in node.names:
            if alias.name != "*":
                yield alias.asname or alias.name, f"{module}.{alias.name}"
            elif module in MODULES:
                listed = MODULES[module]
                for name in listed.split() if listed else dir(import_module(module)):
                    yield name, f"{module}.{name}"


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
            case ast.Attribute(ast.Name(name), attribute) if self._names.get(name) in MODULES:
                return ast.Name(f"{self._names[name]}.{attribute}", ast.Load())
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
