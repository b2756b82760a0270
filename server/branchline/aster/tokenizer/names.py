"""The name pool: which names are the user's, and what each becomes.

A name is replaced only where every use of it can be found in the file. Imports, built-ins, their
attributes and their keyword arguments therefore stay, and so does a name that may be reached through a
string or an unknown object.
"""

import ast
import builtins
import io
import re
from collections import defaultdict
from functools import cached_property
from itertools import count
from typing import Self

from branchline.pyast.scopes import Comprehension, Scope

ROLES = ("func", "class", "arg", "var", "item", "attr")
_ROLES_BY_BINDER = {
    ast.FunctionDef: "func",
    ast.AsyncFunctionDef: "func",
    ast.ClassDef: "class",
    ast.arg: "arg",
}
_POOL_NAME = re.compile(rf"({'|'.join(ROLES)})_\d+")
_BUILTINS = frozenset(dir(builtins)) | {"exit", "quit", "help", "copyright", "credits", "license"}
_REFLECTION = ("eval", "exec", "locals", "globals", "vars", "__all__")
# Library code calls these on objects that it is handed.
_PROTOCOLS = frozenset(name for kind in (str, list, dict, set, float, io.StringIO) for name in dir(kind))


def pool_role(name: str) -> str | None:
    """`var` for `var_3`, and None for a name that is not from the pool."""
    match = _POOL_NAME.fullmatch(name)
    return match[1] if match else None


class NameScope(Scope):
    """A scope, with what renaming needs to know of it."""

    def __init__(self, node: ast.AST, parent: Self | None) -> None:
        super().__init__(node, parent)
        self.holds_items = isinstance(node, ast.Lambda | Comprehension)
        self.mentions: defaultdict[str, list[int]] = defaultdict(list)  # positions among the contents
        self.parameters: list[str] = []
        self.meanings: dict[str, NameScope | ast.expr] = {}  # the def, class or value that a name was given
        self.captured: list[tuple[NameScope, str]] = []  # outer names used here or further in
        self.pooled: dict[str, str] = {}

    def role(self, name: str) -> str:
        return "item" if self.holds_items else _ROLES_BY_BINDER.get(type(self.bindings[name]), "var")


class NamePool:
    """What the encoder notes about names on its one walk, and the renaming that follows from it."""

    def __init__(self, tree: ast.Module) -> None:
        self.module = NameScope(tree, None)
        self.scopes = [self.module]  # outer before inner
        self.kept: set[str] = set()
        self.strings: list[str] = []
        self.attributes: defaultdict[str, list[tuple[int, ast.Attribute, NameScope]]] = defaultdict(list)
        self.keywords: list[tuple[int, str | None, ast.AST, NameScope]] = []  # position, name, call, scope
        self.star_import = False
        self._members: dict[str, str] = {}

    def rename(self, content: list[str], nodes: list[ast.AST]) -> dict[str, str]:
        """Puts pool names into `content`, and returns the originals of the file-wide ones."""
        for scope in self.scopes:
            scope.settle_declarations()
        uses = [(scope, name, scope.owner(name)) for scope in self.scopes for name in scope.mentions]
        self._keep_what_is_looked_up_late(uses, nodes)
        self._pool_members(content)
        passed, unresolved = self._resolve_keywords()
        # A name that stays may itself look like one from the pool.
        taken = self.kept | unresolved
        taken.update(name for _, name, owner in uses if not owner or owner.is_class or owner.imports(name))
        for scope, name, owner in uses:
            while owner and scope is not owner and scope.parent:
                scope.captured.append((owner, name))
                scope = scope.parent
        for scope in self.scopes:
            self._pool_scope(scope, taken, unresolved)
        for scope, name, owner in uses:
            if owner and (pooled := owner.pooled.get(name)):
                for position in scope.mentions[name]:
                    content[position] = pooled
        for position, name, function in passed:
            content[position] = function.pooled.get(name, name)
        return {
            pooled: name for names in (self.module.pooled, self._members) for name, pooled in names.items()
        }

    @cached_property
    def _words(self) -> set[str]:
        return set(re.findall(r"\w+", " ".join(self.strings)))

    def _keep_what_is_looked_up_late(
        self, uses: list[tuple[NameScope, str, NameScope | None]], nodes: list[ast.AST]
    ) -> None:
        """A module or class body may read an outer name before it binds its own: `sum = sum(row)`."""
        module = self.module
        for scope, name, owner in uses:
            if name in _REFLECTION and (owner is None or owner is module):
                self.kept |= self._words
            if scope.is_class and owner is scope and len(scope.mentions[name]) > 1:
                if name in module.bindings or name in _BUILTINS:
                    self.kept.add(name)
            elif scope is owner is module and (name in _BUILTINS or self.star_import):
                lines = [getattr(nodes[position], "lineno", 0) for position in scope.mentions[name]]
                if name in _BUILTINS or name in scope.rebound or lines[1:2] == lines[:1]:
                    self.kept.add(name)

    def _meaning(self, scope: NameScope, expression: ast.AST) -> NameScope | ast.expr | None:
        if type(expression) is ast.Name and (owner := scope.owner(expression.id)):
            return None if expression.id in owner.rebound else owner.meanings.get(expression.id)
        return None

    def _class_of(self, scope: NameScope, receiver: ast.expr) -> NameScope | None:
        """The user's class that `receiver` is, or is an instance of, where that is certain."""
        if type(receiver) is ast.Name and (owner := scope.owner(receiver.id)):
            if owner.parameters[:1] == [receiver.id] and receiver.id in ("self", "cls"):
                return owner.parent if owner.parent and owner.parent.is_class else None
            value = self._meaning(scope, receiver)
            if isinstance(value, ast.Call):
                scope, receiver = owner, value
        meaning = self._meaning(scope, receiver.func if type(receiver) is ast.Call else receiver)
        return meaning if isinstance(meaning, NameScope) and meaning.is_class else None

    def _pool_members(self, content: list[str]) -> None:
        """Only of classes that stand alone, since a base class or a decorator may need the real names."""
        classes = [(scope, scope.node) for scope in self.scopes if isinstance(scope.node, ast.ClassDef)]
        bases = {base.id for _, node in classes for base in node.bases if isinstance(base, ast.Name)}
        alone = {
            scope
            for scope, node in classes
            if not (node.bases or node.keywords or node.decorator_list or node.name in bases)
        }
        if not alone:
            return
        barred = {name for scope, _ in classes if scope not in alone for name in scope.bindings}
        barred |= {name for scope in alone for name in scope.bindings if scope.imports(name)}
        barred |= self.kept | self._words | _PROTOCOLS
        members = [
            name
            for name, accesses in self.attributes.items()
            if name not in barred
            and not name.startswith("__")
            and all(self._class_of(scope, node.value) in alone for _, node, scope in accesses)
        ]
        taken = set(self.attributes).union(*(scope.bindings for scope in alone)).difference(members)
        fresh = (name for index in count() if (name := f"attr_{index}") not in taken)
        self._members = dict(zip(members, fresh))
        for name, pooled in self._members.items():
            for position, _, _ in self.attributes[name]:
                content[position] = pooled

    def _callee(self, scope: NameScope, function: ast.expr) -> NameScope | ast.expr | None:
        if isinstance(function, ast.Attribute) and function.attr in self._members:
            owner = self._class_of(scope, function.value)
            return owner.meanings.get(function.attr) if owner and function.attr not in owner.rebound else None
        return self._meaning(scope, function)

    def _resolve_keywords(self) -> tuple[list[tuple[int, str, NameScope]], set[str]]:
        """The keyword arguments whose parameter is known, and the names that may reach any parameter."""
        passed, unresolved = [], set()
        unpacks = False
        for position, name, call, scope in self.keywords:
            function = call.func if isinstance(call, ast.Call) else None
            callee = function and self._callee(scope, function)
            if name is None:
                unpacks = True
            elif isinstance(callee, NameScope) and _takes_keyword(callee.node, name):
                passed.append((position, name, callee))
            elif not self._is_built_in(scope, function):
                unresolved.add(name)
        return passed, (unresolved | self._words if unpacks else unresolved)

    def _is_built_in(self, scope: NameScope, function: ast.expr | None) -> bool:
        if isinstance(function, ast.Attribute):
            return isinstance(function.value, ast.Constant)
        # The keywords of `dict` may be unpacked into a call of the user's.
        return (
            isinstance(function, ast.Name)
            and function.id != "dict"
            and function.id in _BUILTINS
            and not scope.owner(function.id)
        )

    def _pool_scope(self, scope: NameScope, taken: set[str], unresolved: set[str]) -> None:
        if scope.is_class:
            scope.pooled = {name: self._members[name] for name in scope.bindings if name in self._members}
            return
        visible = {owner.pooled.get(name) for owner, name in scope.captured}
        if scope.holds_items and scope.parent:
            # Shadowing an enclosing comprehension's variable would be legal, but hard to read.
            visible.update(scope.parent.pooled.values())
        counters = dict.fromkeys(ROLES, 0)
        for name in scope.bindings:
            if scope.imports(name) or name in self.kept or name.startswith("__"):
                continue
            if name in unresolved and name in scope.parameters:
                continue
            role = scope.role(name)
            while (pooled := f"{role}_{counters[role]}") in taken or pooled in visible:
                counters[role] += 1
            counters[role] += 1
            scope.pooled[name] = pooled


def _takes_keyword(node: ast.AST, name: str) -> bool:
    return (
        isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        and not node.decorator_list
        and any(parameter.arg == name for parameter in node.args.args + node.args.kwonlyargs)
    )
