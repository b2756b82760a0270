"""Python's rules of scope: which nodes bind a name, in which scope, and which binding a use refers to."""

import ast
from collections.abc import Iterator
from typing import NamedTuple, Self

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda | ast.ClassDef

NAME_FIELDS: dict[type[ast.AST], str] = {
    ast.Name: "id",
    ast.arg: "arg",
    ast.MatchMapping: "rest",
    **dict.fromkeys((ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef), "name"),
    **dict.fromkeys((ast.ExceptHandler, ast.MatchAs, ast.MatchStar), "name"),
}
"""The nodes that may hold a variable's name, apart from imports and declarations, and where each holds it."""


def is_read(node: ast.AST) -> bool:
    """Whether a node that holds a name only reads it. All the others bind theirs."""
    return type(node) is ast.Name and type(node.ctx) is ast.Load


class Scope:
    """That of a module, a function, a class or a comprehension."""

    def __init__(self, node: ast.AST, parent: Self | None) -> None:
        self.node, self.parent = node, parent
        self.is_class = type(node) is ast.ClassDef
        self.bindings: dict[str, ast.AST] = {}
        """For each name in order, the node that first binds it, or else any import of it."""
        self.rebound: set[str] = set()
        self.declared: dict[str, type[ast.AST]] = {}
        """The names in its `global` and `nonlocal` statements."""

    def bind(self, name: str, node: ast.AST) -> None:
        if name in self.bindings:
            self.rebound.add(name)
        if name not in self.bindings or type(node) is ast.alias:
            self.bindings[name] = node

    def bind_import(self, alias: ast.alias) -> None:
        self.bind((alias.asname or alias.name).partition(".")[0], alias)

    def imports(self, name: str) -> bool:
        return type(self.bindings[name]) is ast.alias

    @property
    def module(self) -> Self:
        return self.parent.module if self.parent else self

    @property
    def outside_comprehensions(self) -> Self:
        """Where `:=` binds."""
        is_inside = isinstance(self.node, Comprehension)
        return self.parent.outside_comprehensions if is_inside and self.parent else self

    def settle_declarations(self) -> None:
        """Hand the `global` and `nonlocal` names to their owners. Do this for outer scopes first."""
        for name, declaration in self.declared.items() if self.parent else ():
            node = self.bindings.pop(name, None)
            owner = self.module if declaration is ast.Global else self.owner(name)
            if node and owner:
                owner.bind(name, node)

    def owner(self, name: str) -> Self | None:
        """The scope whose binding a use of the name here refers to. None for a built-in or unknown name."""
        scope: Self | None = self
        while scope:
            if scope is self or not scope.is_class:
                if name in scope.bindings:
                    return scope
                if scope.declared.get(name) is ast.Global:
                    return self.module if name in self.module.bindings else None
            scope = scope.parent
        return None


class Mention(NamedTuple):
    name: str
    node: ast.AST
    """One of the kinds in `NAME_FIELDS`, or a `global` or `nonlocal` statement."""
    owner: Scope | None
    """The scope of the variable. None for an import, a built-in, or a name from outside the tree."""


def mentions(tree: ast.AST) -> Iterator[Mention]:
    """Every mention of a name, resolved. A tree that is no module is taken as all that a module holds."""
    scopes = [Scope(ast.Module([], []), None)]
    found: list[tuple[str, ast.AST, Scope]] = []

    def visit(node: ast.AST, scope: Scope) -> None:
        if (field := NAME_FIELDS.get(type(node))) and (name := getattr(node, field)):
            found.append((name, node, scope))
            if not is_read(node):
                scope.bind(name, node)
        if type(node) is ast.Name:
            return
        if isinstance(node, Definition | Comprehension):
            scopes.append(inner := Scope(node, scope))
            for part, is_inside in _parts(node):
                visit(part, inner if is_inside else scope)
        elif type(node) is ast.NamedExpr:
            visit(node.value, scope)
            visit(node.target, scope.outside_comprehensions)
        elif type(node) is ast.alias:
            scope.bind_import(node)
        elif isinstance(node, ast.Global | ast.Nonlocal):
            scope.declared |= dict.fromkeys(node.names, type(node))
            found.extend((name, node, scope) for name in node.names)
        elif type(node) is not ast.arg:
            for child in ast.iter_child_nodes(node):
                visit(child, scope)

    visit(tree, scopes[0])
    for scope in scopes:
        scope.settle_declarations()
    for name, node, scope in found:
        owner = scope.owner(name)
        yield Mention(name, node, None if owner is None or owner.imports(name) else owner)


def _parts(node: Definition | Comprehension) -> Iterator[tuple[ast.AST, bool]]:
    """Each with whether it is inside the scope. A header and a first iterable are evaluated outside."""
    if isinstance(node, Comprehension):
        first = node.generators[0]
        for child in ast.iter_child_nodes(node):
            for part in ast.iter_child_nodes(child) if child is first else [child]:
                yield part, part is not first.iter
        return
    body = [node.body] if isinstance(node, ast.Lambda) else node.body
    inside = set(body)
    for child in ast.iter_child_nodes(node):
        for part in ast.iter_child_nodes(child) if isinstance(child, ast.arguments) else [child]:
            if isinstance(part, ast.arg) and part.annotation:
                yield part.annotation, False
            yield part, isinstance(part, ast.arg) or part in inside
