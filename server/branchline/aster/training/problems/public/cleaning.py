"""Turns a published solution into the form that the model writes: only what its entry needs, entry last."""

import ast
import builtins
import importlib
import warnings
from functools import cache

from branchline.execution.allowlist import MODULES, Refused, inspect_tree
from branchline.execution.examples import Kind

# What LeetCode imports for its solutions. A later module's name wins.
_ASSUMED = ("string", "math", "operator", "bisect", "heapq", "functools", "itertools", "collections")


@cache
def _exports(module: str) -> frozenset[str]:
    if module not in MODULES:
        return frozenset()
    allowed = MODULES[module]
    names = allowed.split() if allowed else dir(importlib.import_module(module))
    return frozenset(name for name in names if not name.startswith("_") and not hasattr(builtins, name))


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


def _read_names(node: ast.AST) -> set[str]:
    return {name.id for name in ast.walk(node) if type(name) is ast.Name and type(name.ctx) is ast.Load}


def _bound_names(node: ast.AST) -> set[str]:
    names = set()
    for part in ast.walk(node):
        if isinstance(part, ast.Name) and not isinstance(part.ctx, ast.Load):
            names.add(part.id)
        elif isinstance(part, ast.FunctionDef | ast.ClassDef):
            names.add(part.name)
        elif isinstance(part, ast.arg):
            names.add(part.arg)
        elif isinstance(part, ast.alias):
            names.add(part.asname or part.name)
    return names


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
    wanted = _read_names(main)
    kept: list[ast.stmt] = []
    while reached := [node for node in others if node not in kept and _defines(node) & wanted]:
        kept += reached
        wanted = wanted.union(*map(_read_names, reached))
    return [*(node for node in others if node in kept), main]


def _defines(node: ast.stmt) -> set[str]:
    return {node.name} if isinstance(node, ast.FunctionDef | ast.ClassDef) else _bound_names(node)


def _without_main(statements: list[ast.stmt]) -> list[ast.stmt]:
    """A script that ends by calling a plain `main()` becomes that function's body."""
    match statements:
        case [*before, ast.FunctionDef(name=name) as main, ast.Expr(ast.Call(ast.Name(called), [], []))]:
            special = (ast.Return, ast.Global, ast.Nonlocal)
            if name == called and not any(isinstance(node, special) for node in ast.walk(main)):
                return _without_main([*before, *main.body])
    return statements


def _imports(written: list[ast.Import | ast.ImportFrom], body: ast.Module) -> list[str]:
    """One line for each name that the body reads and does not bind."""
    providers = {module: f"import {module}" for module in MODULES}
    starred = [getattr(node, "module", None) or "" for node in written if node.names[0].name == "*"]
    free = _read_names(body) - _bound_names(body)
    for module in (*_ASSUMED, *starred):
        providers |= {name: f"from {module} import {name}" for name in _exports(module) & free}
    for node in written:
        start = f"from {node.module} import" if isinstance(node, ast.ImportFrom) else "import"
        providers |= {alias.asname or alias.name: f"{start} {ast.unparse(alias)}" for alias in node.names}
    return sorted(providers[name] for name in free & providers.keys())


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
