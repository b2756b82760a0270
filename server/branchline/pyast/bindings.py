"""Which names a piece of code binds, and which it takes from outside."""

import ast
from collections.abc import Iterator, Mapping

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_Scope = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda | ast.ClassDef | Comprehension


def names_in(*nodes: ast.AST) -> list[str]:
    """Every mention of a variable, whatever its scope."""
    return [part.id for node in nodes for part in ast.walk(node) if isinstance(part, ast.Name)]


def own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    """The nodes of a scope in source order, without the insides of the scopes that it holds."""
    for child in ast.iter_child_nodes(scope):
        yield child
        if not isinstance(child, _Scope):
            yield from own_nodes(child)


def bound_names(scope: ast.AST) -> set[str]:
    """The names that belong to a module, function, class or comprehension, apart from its imports."""
    bound, elsewhere = set(), set()
    for node in own_nodes(scope):
        match node:
            case ast.Name(name, ast.Store() | ast.Del()) | ast.arg(name):
                bound.add(name)
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                bound.add(name)
            case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)):
                bound.add(name)
            case ast.Global(names) | ast.Nonlocal(names):
                elsewhere.update(names)
    return bound - elsewhere


def free_names(node: ast.AST) -> set[str]:
    """The names that the code reads and no scope inside it binds. Built-ins and imports are among them."""
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Load) else set()
    free = set().union(*map(free_names, ast.iter_child_nodes(node)))
    if isinstance(node, _Scope | ast.Module):
        free = (free - bound_names(node)).union(*map(free_names, evaluated_outside(node)))
    return free


def evaluated_outside(scope: ast.AST) -> list[ast.expr]:
    """The parts of a scope that see the names around it: default values, and the first iterable."""
    if isinstance(scope, Comprehension):
        return [scope.generators[0].iter]
    return scope.args.defaults if isinstance(scope, ast.FunctionDef | ast.Lambda) else []


def rename(node: ast.AST, names: Mapping[str, str]) -> None:
    """Rename in place, in every scope alike."""
    for part in ast.walk(node):
        if isinstance(part, ast.Name):
            part.id = names.get(part.id, part.id)
        elif isinstance(part, ast.arg):
            part.arg = names.get(part.arg, part.arg)
        elif isinstance(part, ast.FunctionDef | ast.ClassDef | ast.ExceptHandler) and part.name:
            part.name = names.get(part.name, part.name)
        elif isinstance(part, ast.Global | ast.Nonlocal):
            part.names = [names.get(name, name) for name in part.names]
