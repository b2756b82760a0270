"""Idioms with their holes filled: their values on the examples, and their source."""

import ast
import copy
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from branchline.idioms.kinds import TESTS, kinds_of
from branchline.idioms.library import EACH, IdiomVariant, homes, kind_name
from branchline.pyast.bindings import bound_names, free_names, names_in, own_nodes, rename
from branchline.pyast.folding import folded
from branchline.pyast.imports import imports_for
from branchline.pyast.simplification import assign, call, load


@dataclass(frozen=True)
class Raised:
    """Stands in a column of values where the code raised this exception."""

    error: type[Exception]


class Expression:
    values: list[Any]
    """One for each example."""

    @cached_property
    def kinds(self) -> frozenset[str]:
        return kinds_of([value for value in self.values if type(value) is not Raised])


class Leaf(Expression):
    def __init__(self, source: str, values: list[Any]) -> None:
        self.source, self.values = source, values


class Element(Expression):
    """The argument of an inner function. Its values are all that were seen, not one for each example."""

    def __init__(self, values: list[Any]) -> None:
        self.values = values


class FilledIdiom(Expression):
    def __init__(self, variant: IdiomVariant, fillers: Sequence[Expression]) -> None:
        self.variant, self.fillers = variant, fillers

    @cached_property
    def values(self) -> list[Any]:  # type: ignore[override]
        return [self._value(args) for args in zip(*(filler.values for filler in self.fillers))]

    def _value(self, args: tuple[Any, ...]) -> Any:
        for arg in args:
            if type(arg) is Raised:
                return arg
        try:
            return self.variant.function(*args)
        except Exception as error:
            return Raised(type(error))


class InnerFunction(Expression):
    """An idiom with an `Element` in one hole. Its value on each example is a function of the element."""

    def __init__(self, variant: IdiomVariant, fillers: Sequence[Expression], rows: int) -> None:
        self.variant, self.fillers = variant, fillers
        self._place = [type(filler) for filler in fillers].index(Element)
        self.values = [self._on(row) for row in range(rows)]

    def _on(self, row: int) -> Any:
        function = self.variant.function
        before = [filler.values[row] for filler in self.fillers[: self._place]]
        after = [filler.values[row] for filler in self.fillers[self._place + 1 :]]
        suits = TESTS[kind_name(self.variant.holes[self._place])]

        def apply(element: Any) -> Any:
            # `max` and `takewhile` stop early while the elements are recorded, so this one may be new.
            if element is not None and not suits(element):
                raise TypeError("the element is not of the hole's kind")
            return function(*before, element, *after)

        return apply


@dataclass(frozen=True)
class Fallback:
    """What a function returns when `condition` holds or, without one, when it raises one of `errors`."""

    result: str
    condition: str = ""
    errors: tuple[str, ...] = ()


def source_of(answer: FilledIdiom, arity: int, fallback: Fallback | None = None) -> str:
    """A module with the function `f`, whose parameters are `arg0`, `arg1` and so on."""
    writer = _SourceWriter()
    writer.statements += writer.body(answer)
    lines = "\n".join(ast.unparse(ast.fix_missing_locations(each)) for each in writer.statements).splitlines()
    if fallback and fallback.condition:
        lines = [f"if {fallback.condition}:", f"    return {fallback.result}", *lines]
    elif fallback:
        handler = [f"except ({', '.join(fallback.errors)}):", f"    return {fallback.result}"]
        lines = ["try:", *(f"    {line}" for line in lines), *handler]
    function = "\n    ".join([f"def f({', '.join(f'arg{place}' for place in range(arity))}):", *lines])
    needed = free_names(ast.parse(function)) - writer.from_the_file
    return "\n".join([*imports_for(needed, homes()), function, ""])


class _SourceWriter:
    def __init__(self) -> None:
        self.statements: list[ast.stmt] = []
        self.from_the_file: set[str] = set()
        self._taken: set[str] = set()

    def body(self, filled: FilledIdiom | InnerFunction, element: ast.expr | None = None) -> list[ast.stmt]:
        """The idiom's statements with the holes filled. What the fillers need goes to `statements`."""
        fillers = dict(zip(filled.variant.holes, filled.fillers))
        inner = fillers.pop(EACH, None)
        values = {hole: self._expression(filler, element) for hole, filler in fillers.items()}
        tree = ast.parse(filled.variant.code)
        self.from_the_file |= filled.variant.outside_names
        mentions, assigned = names_in(tree), bound_names(tree)
        own = {
            node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and type(node.ctx) is ast.Store
        }
        rename(tree, {name: self._unused(name) for name in sorted(own - values.keys())})
        self._taken |= set(names_in(tree)) if inner else bound_names(tree)
        first: list[ast.stmt] = []
        for hole, value in values.items():
            is_constant = not names_in(value) and len(ast.unparse(value)) < 30
            is_simple = is_constant or isinstance(value, ast.Name) or isinstance(fillers[hole], Leaf)
            if (
                not isinstance(value, ast.Name)
                if hole in assigned
                else not (is_simple or _runs_once(tree, hole, mentions))
            ):
                self._taken.add(name := self._unused(_VARIABLES.get(kind_name(hole), kind_name(hole)), own))
                first.append(assign(name, value))
                values[hole] = load(name)
        writer = self

        class Substitute(ast.NodeTransformer):
            def visit(self, node: ast.AST) -> Any:
                self.generic_visit(node)
                match node:
                    case ast.Name(name) if name in values:
                        return copy.deepcopy(values[name])
                    case ast.Call(ast.Name(name), [argument]) if name == EACH:
                        assert isinstance(inner, InnerFunction)
                        return writer._applied(inner, argument)
                return (isinstance(node, ast.expr) and folded(node)) or node

        return [*first, *Substitute().visit(tree).body]

    def _expression(self, expression: Expression, element: ast.expr | None) -> ast.expr:
        if isinstance(expression, Leaf):
            value = ast.parse(expression.source, mode="eval").body
            self.from_the_file.update(names_in(value))
            return value
        if not isinstance(expression, FilledIdiom):
            assert element
            return element
        *steps, last = body = self.body(expression)
        exits = sum(isinstance(node, ast.Return) for node in own_nodes(ast.Module(body, [])))
        if exits == 1 and isinstance(last, ast.Return) and last.value:
            self.statements += steps
            return last.value
        return self._helper(expression.variant, body)

    def _applied(self, inner: InnerFunction, argument: ast.expr) -> ast.expr:
        match self.body(inner, argument):
            case [ast.Return(ast.expr() as value)]:
                return value
            case body:
                return self._helper(inner.variant, body, names_in(argument))

    def _helper(self, variant: IdiomVariant, body: list[ast.stmt], variables: Sequence[str] = ()) -> ast.expr:
        """Define a local function with this body, and return a call of it."""
        mentioned = sorted(
            name for name in set(names_in(*body)) if name.startswith("arg") or name in variables
        )
        self._taken.add(name := self._unused(variant.name))
        (definition,) = ast.parse(f"def {name}({', '.join(mentioned)}): pass").body
        assert isinstance(definition, ast.FunctionDef)
        definition.body = body
        self.statements.append(definition)
        return call(name, *map(load, mentioned))

    def _unused(self, name: str, also_taken: set[str] | frozenset[str] = frozenset()) -> str:
        while name in self._taken or name in also_taken:
            name = f"other_{name}"
        return name


_VARIABLES = {
    "date": "day",
    "nums": "numbers",
    "several": "numbers",
    "num": "number",
    "seq": "items",
    "group": "items",
    "json": "text",
}
_VARIABLES |= {"csv": "text", "html": "text", "ident": "name", "lines": "text"}


def _runs_once(tree: ast.AST, hole: str, mentions: list[str]) -> bool:
    """Whether an expression can stand in the hole without being computed twice, or inside an f-string."""
    if mentions.count(hole) > 1:
        return False
    for node in ast.walk(tree):
        repeats = isinstance(node, ast.For | ast.While | ast.Lambda | ast.JoinedStr | ast.FunctionDef)
        source = node.generators[0] if hasattr(node, "generators") else node
        if (repeats or source is not node) and hole in names_in(node):
            return hasattr(source, "iter") and hole in names_in(source.iter)
    return True
