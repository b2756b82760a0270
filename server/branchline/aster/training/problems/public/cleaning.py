"""Turns a published solution into the form that the model writes: only what its entry needs, entry last."""

import ast
import builtins
import warnings

from branchline.execution.allowlist import Refused, inspect_tree
from branchline.execution.examples import Kind
from branchline.pyast.bindings import bound_names, free_names
from branchline.pyast.imports import implied, imported_by, imports_for


class _Stripper(ast.NodeTransformer):
    """Drops annotations, docstrings and the `__main__` guard, and makes `class Solution` plain functions."""

    def __init__(self, kind: Kind) -> None:
        self.kind = kind
        self.methods: set[str] = set()

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST | list[ast.stmt]:
        if node.name != "Solution":
            return self.generic_visit(node)
        for method in node.body:
            if isinstance(method, ast.FunctionDef) and method.args.args[:1]:
                self.methods.add(method.name)
                del method.args.args[0]
        self.generic_visit(node)
        return node.body

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if node.attr in self.methods and isinstance(node.value, ast.Name) and node.value.id == "self":
            return ast.Name(node.attr, node.ctx)
        return self.generic_visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        node.name = node.name.removeprefix("__") if not node.name.endswith("__") else node.name
        return self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        node.id = node.id.removeprefix("__") or node.id if not node.id.endswith("__") else node.id
        return node

    def visit_arg(self, node: ast.arg) -> ast.AST:
        node.annotation = None
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        return node.value and ast.copy_location(ast.Assign([node.target], self.visit(node.value)), node)

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_If(self, node: ast.If) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        if isinstance(node.test, ast.Compare) and getattr(node.test.left, "id", None) == "__name__":
            return node.body if self.kind == "stdio" else []
        return node


def _as_def(statement: ast.stmt) -> ast.stmt:
    match statement:
        case ast.Assign([ast.Name(name)], ast.Lambda(args, body)):
            return ast.parse(f"def {name}({ast.unparse(args)}): return {ast.unparse(body)}").body[0]
    return statement


def _needed_by(entry: str | None, statements: list[ast.stmt]) -> list[ast.stmt]:
    """The entry, last, and before it the statements that it reaches."""
    defs = [node for node in map(_as_def, statements) if isinstance(node, ast.FunctionDef)]
    named = [node for node in defs if entry in (node.name, None)]
    if not named:
        return []
    main = named[-1]
    others = [node for node in map(_as_def, statements) if getattr(node, "name", None) != main.name]
    wanted = free_names(main)
    kept: list[ast.stmt] = []
    while reached := [node for node in others if node not in kept and _defines(node) & wanted]:
        kept += reached
        wanted = wanted.union(*map(free_names, reached))
    return [*(node for node in others if node in kept), main]


def _defines(node: ast.stmt) -> set[str]:
    return bound_names(ast.Module([node], []))


def _without_main(statements: list[ast.stmt]) -> list[ast.stmt]:
    """A script that ends by calling a plain `main()` becomes that function's body."""
    match statements:
        case [*before, ast.FunctionDef(name=name) as main, ast.Expr(ast.Call(ast.Name(called), [], []))]:
            special = (ast.Return, ast.Global, ast.Nonlocal)
            if name == called and not any(isinstance(node, special) for node in ast.walk(main)):
                return _without_main([*before, *main.body])
    return statements


def _imports(written: list[ast.Import | ast.ImportFrom], body: ast.Module) -> list[str]:
    """The imports for the names that the body leaves free. LeetCode imports many for its solutions."""
    homes = dict(implied("string"))
    for node in written:
        is_star = node.names[0].name == "*"  # `from math import *` would hide the built-in `pow`
        homes |= {name: full for name, full in imported_by(node) if not (is_star and hasattr(builtins, name))}
    return imports_for(free_names(body), homes)


def clean(source: str, kind: Kind, entry: str | None) -> str | None:
    """The tidied source, or None if it is not Python that the sandbox would run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = _Stripper(kind).visit(ast.parse(source))
        holders = [tree, *(node for node in tree.body if isinstance(node, ast.FunctionDef))]
        written = []
        for holder in holders:
            written += [node for node in holder.body if isinstance(node, ast.Import | ast.ImportFrom)]
            holder.body = [node for node in holder.body if node not in written]
        tree.body = _without_main(tree.body) if kind == "stdio" else _needed_by(entry, tree.body)
        cleaned = "\n".join([*_imports(written, tree), ast.unparse(tree).replace("\n\n", "\n")]) + "\n"
        inspect_tree(ast.parse(cleaned))
    except (SyntaxError, ValueError, RecursionError, Refused):
        return None
    return cleaned if tree.body else None
