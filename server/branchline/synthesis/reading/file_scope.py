"""What a body may take from its file: constants, simple classes, exceptions and pure functions.

Nothing is run here. Each definition is copied out as source with all that it needs, for the sandbox.
"""

import ast
import builtins
import copy
import enum
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from branchline.execution.allowlist import BUILTINS, Refused, inspect_tree
from branchline.execution.literals import NotALiteral, read_literal
from branchline.pyast.bindings import bound_names, free_names
from branchline.pyast.imports import imported_by
from branchline.synthesis.intent import Intent
from branchline.synthesis.reading.classes import ObjectClass, read_class
from branchline.synthesis.reading.stubs import Module, Stub, is_empty, last_name

_MOST_CONSTANTS, _MOST_FUNCTIONS, _MOST_TRIED = 12, 6, 24
_LONGEST_CONSTANT, _LONGEST_FUNCTION = 20_000, 80
"""In characters, and in lines."""
_ALLOWED_BUILTINS = frozenset(BUILTINS.split())
_CHANGING_METHODS = "append add update extend insert pop popitem remove discard clear setdefault sort reverse"
_CHANGE = rf"(\[.*\])?(\.({'|'.join(_CHANGING_METHODS.split())})\(|(?<=\]) *[-+*|]?=(?!=))"


@dataclass(frozen=True)
class Definition:
    source: str
    needs: tuple[str, ...] = ()
    arity: int | None = None
    """For a function, how many arguments it must be given."""


class FileScope:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._values: dict[str, Any] = {}
        self._changed: dict[str, bool] = {}
        self._definitions: dict[str, Definition | None] = {}

    @cached_property
    def _statements(self) -> dict[str, ast.stmt | None]:
        """The statement that binds each top-level name. None if there are several, or it is conditional."""
        found: dict[str, ast.stmt | None] = {}
        for node in self._module.tree.body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                names = {node.name}
            elif isinstance(node, ast.Assert | ast.Expr):
                continue
            else:
                names = bound_names(ast.Module([node], []))
                names |= {name for part in ast.walk(node) for name, _ in imported_by(part)}
            for name in names:
                is_again = name in found and not isinstance(found[name] and node, ast.Import)
                found[name] = None if is_again else node
        return found

    def _is_changed(self, name: str) -> bool:
        """Whether a line anywhere in the file looks as if it changed the variable's value."""
        if name not in self._changed:
            own = re.escape(name)
            change = re.compile(rf"\b(global|del) .*\b{own}\b|(?<![\w.]){own}{_CHANGE}")
            self._changed[name] = any(
                change.search(self._module.lines[at]) for at in self._module.lines_with(name)
            )
        return self._changed[name]

    def binds(self, name: str) -> bool:
        return name in self._statements

    def can_build(self, name: str) -> bool:
        """Whether the name is that of a class that could be read."""
        try:
            return callable(self.known(name))
        except KeyError:
            return False

    @cached_property
    def variables(self) -> dict[str, ast.expr]:
        """The top-level variables that are assigned once and never changed, with what they were given."""
        return {name: value for name in self._statements if (value := self.expression(name))}

    def expression(self, name: str) -> ast.expr | None:
        """What a variable was given, if it is assigned once and never changed."""
        match self._statements.get(name):
            case ast.Assign([ast.Name()], value) | ast.AnnAssign(ast.Name(), value=ast.expr() as value):
                return None if self._is_changed(name) else value
        return None

    def known(self, dotted: str) -> Any:
        """The constant, class or enum member that a name stands for, as `read_literal` asks."""
        path = self._module.path
        name, _, member = (
            dotted.rpartition(f"{path.stem}.")[2].partition(".") if path else dotted.partition(".")
        )
        if name not in self._values:
            self._values[name] = ...  # also what a definition in terms of itself sees
            self._values[name] = self._read(name)
        value = self._values[name]
        if value is ... or (member and not isinstance(value, enum.EnumType)):
            raise KeyError(dotted)
        return value[member] if member else value

    def _read(self, name: str) -> Any:
        node = self._statements.get(name)
        if node and (made := read_class(node, self.known)):
            return made
        try:
            return read_literal(value, self.known) if (value := self.expression(name)) else ...
        except NotALiteral:
            return ...

    def classes_for(self, names: Iterable[str]) -> dict[str, type]:
        """The classes that these offered names need, and those that examples have used."""
        self.prelude(names)
        return {name: value for name, value in self._values.items() if isinstance(value, type)}

    @property
    def object_classes(self) -> dict[type, ObjectClass]:
        return {value.made: value for value in self._values.values() if isinstance(value, ObjectClass)}

    def offered_to(self, stub: Stub, header: Intent, trusted: bool) -> tuple[dict[str, Any], dict[str, int]]:
        """The constants and the functions that the body is likeliest to use. Functions need trust."""

        def remoteness(name: str) -> tuple[float, int]:
            return -header.relevance(name), abs(self._offerable[name].lineno - stub.line)

        constants: dict[str, Any] = {}
        functions: dict[str, int] = {}
        for name in sorted(self._offerable.keys() - set(stub.all_parameters), key=remoteness)[:_MOST_TRIED]:
            if isinstance(self._offerable[name], ast.FunctionDef):
                found = self._definition(name) if trusted and len(functions) < _MOST_FUNCTIONS else None
                if found and found.arity and name != stub.name:
                    functions[name] = found.arity
            elif len(constants) < _MOST_CONSTANTS and self._is_constant(name) and self._definition(name):
                is_misleading = _is_commonplace(self._values[name]) and not header.relevance(name)
                if not is_misleading:
                    constants[name] = self._values[name]
        return constants, functions

    @cached_property
    def _offerable(self) -> dict[str, ast.stmt]:
        return {
            name: node
            for name, node in self._statements.items()
            if isinstance(node, ast.FunctionDef | ast.Assign | ast.AnnAssign)
            and not (name.startswith(("test", "__")) or hasattr(builtins, name))
        }

    def _is_constant(self, name: str) -> bool:
        """A variable in lower case is more likely a script's data than a constant."""
        try:
            value = self.known(name)
        except KeyError:
            return False
        return name.isupper() and not callable(value) and len(repr(value)) <= _LONGEST_CONSTANT

    def add_function(self, name: str, program: str) -> None:
        """Make a body that was just written available to the next."""
        tree = ast.parse(program)
        imported = {each for node in tree.body for each, _ in imported_by(node)}
        if isinstance(entry := tree.body[-1], ast.FunctionDef) and self._statements.get(name):
            needs = free_names(tree) - imported - _ALLOWED_BUILTINS
            self._definitions[name] = Definition(program, tuple(sorted(needs)), len(entry.args.args))

    def exception(self, name: str) -> str | None:
        """Source for an empty class that stands in for an exception. None if the file cannot name it."""
        match self._statements.get(name), getattr(builtins, name, None):
            case None, type() as built_in if issubclass(built_in, Exception):
                if name in _ALLOWED_BUILTINS:
                    return ""
                base = next(kind.__name__ for kind in built_in.__mro__ if kind.__name__ in _ALLOWED_BUILTINS)
            case ast.ClassDef(bases=[parent, *_], body=body), _:
                if any(getattr(member, "name", "") in ("__init__", "__str__") for member in body):
                    return None
                base = last_name(parent) if last_name(parent) in _ALLOWED_BUILTINS else "Exception"
            case ast.ImportFrom(), _:
                base = "Exception"
            case _:
                return None
        return f"class {name}({base}): pass\n"

    def needs_a_class(self, name: str) -> bool:
        definition = self._definition(name)
        return isinstance(self._values.get(name), type) or bool(
            definition and any(map(self.needs_a_class, definition.needs))
        )

    def prelude(self, names: Iterable[str]) -> str:
        """Source that defines these offered names, each after what it needs."""
        sources: dict[str, str] = {}

        def add(name: str) -> None:
            if name not in sources and (definition := self._definition(name)):
                sources[name] = ""
                for need in definition.needs:
                    add(need)
                del sources[name]
                sources[name] = definition.source

        for name in names:
            add(name)
        return "".join(sources.values())

    def _definition(self, name: str) -> Definition | None:
        """None unless the name and all that it needs pass the allow-list."""
        if name not in self._definitions:
            self._definitions[name] = None  # so functions that call each other are left out
            try:
                self._definitions[name] = self._define(name)
            except (Refused, RecursionError, SyntaxError, ValueError):
                return None
        return self._definitions[name]

    def _define(self, name: str) -> Definition | None:
        node, arity = self._statements.get(name), None
        copied: ast.stmt
        match node:
            case ast.Import(names) | ast.ImportFrom(names=names):
                copied = copy.copy(node)
                copied.names = [
                    each for each in names if name == (each.asname or each.name.partition(".")[0])
                ] or names
            case ast.FunctionDef(args=args) if not is_empty(node):
                if not {"cache", "lru_cache"}.issuperset(map(last_name, node.decorator_list)):
                    return None
                if (node.end_lineno or 0) - node.lineno > _LONGEST_FUNCTION:
                    return None
                copied = ast.parse(self._module.source(node)).body[0]  # without its decorators
                assert isinstance(copied, ast.FunctionDef)
                if any(isinstance(part, ast.Global) for part in ast.walk(without_annotations(copied))):
                    return None
                arity = (
                    0 if None in args.kw_defaults else len(args.posonlyargs + args.args) - len(args.defaults)
                )
            case ast.ClassDef() | ast.Assign() if self.can_build(name):
                return (
                    Definition("") if isinstance(self._values[name], type) else None
                )  # the sandbox is given the class
            case ast.ClassDef() if name.endswith(("Error", "Exception")) and (empty := self.exception(name)):
                return Definition(empty)
            case _ if value := self.expression(name):
                copied = ast.Assign([ast.Name(name, ast.Store())], value, lineno=0)
            case _:
                return None
        inspect_tree(copied)
        needs = free_names(ast.Module([copied], []))
        needs -= {each for each in needs & _ALLOWED_BUILTINS if not self.binds(each)}
        if any(hasattr(builtins, need) or not self._definition(need) for need in needs):
            return None
        return Definition(ast.unparse(copied) + "\n", tuple(sorted(needs)), arity)


scope_of = lru_cache(maxsize=8)(FileScope)


def without_annotations(function: ast.FunctionDef) -> ast.FunctionDef:
    """In place. Annotations name things that the sandbox does not have."""
    for node in ast.walk(function):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None
        elif isinstance(node, ast.AnnAssign):
            node.annotation = ast.Constant(None)
    return function


def _is_commonplace(value: Any) -> bool:
    """Such a value is needed by chance too often to be called by an unrelated name from the file."""
    if isinstance(value, str):
        return len(value) <= 2
    return value is None or (
        isinstance(value, int | float) and (value in (10, 100) or abs(value) in range(10))
    )
