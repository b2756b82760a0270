"""Which names a piece of code binds, and which it takes from outside."""

import ast
from collections.abc import Iterator, Mapping

from branchline.pyast.scopes import NAME_FIELDS, Comprehension, Definition, is_read, mentions


def names_in(*nodes: ast.AST) -> list[str]:
    """Every mention of a variable, whatever its scope."""
    return [part.id for node in nodes for part in ast.walk(node) if isinstance(part, ast.Name)]


def own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    """The nodes of a scope in source order, without the insides of the scopes that it holds."""
    for child in ast.iter_child_nodes(scope):
        yield child
        if not isinstance(child, Definition | Comprehension):
            yield from own_nodes(child)


def bound_names(module: ast.AST) -> set[str]:
    """The names that a module's own statements bind, apart from its imports."""
    binders = (node for node in own_nodes(module) if type(node) in NAME_FIELDS and not is_read(node))
    return {name for node in binders if (name := getattr(node, NAME_FIELDS[type(node)]))}


def free_names(tree: ast.AST) -> set[str]:
    """The names that the code reads and does not bind itself. Built-ins and imports are among them."""
    return {name for name, node, owner in mentions(tree) if owner is None and is_read(node)}


def rename(tree: ast.AST, names: Mapping[str, str]) -> None:
    """Rename in place, in every scope alike."""
    for node in ast.walk(tree):
        rename_in(node, names)


def rename_in(node: ast.AST, names: Mapping[str, str]) -> None:
    """Rename what this one node holds, and nothing in its children."""
    if (field := NAME_FIELDS.get(type(node))) and (name := getattr(node, field)) in names:
        setattr(node, field, names[name])
    elif isinstance(node, ast.Global | ast.Nonlocal):
        node.names = [names.get(name, name) for name in node.names]
