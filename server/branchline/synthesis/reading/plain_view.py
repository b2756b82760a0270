"""Examples as plain data for the proposers, and their programs turned back into the user's terms.

    def area(self):                       def f(width, height):
        # Rect(2, 3).area() -> 6    ->        # f(2, 3) -> 6
        return self.width * self.height  <-   return width * height

A record that is an argument becomes one argument for each field, and one further down becomes a dict.
A record that the function must build is a tuple. An enum's member is its name, and a path is its text.
"""

import ast
import enum
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from branchline.execution.examples import Example
from branchline.execution.records import DESCRIPTIONS, fields_of, is_record
from branchline.pyast.bindings import names_in, own_nodes
from branchline.pyast.simplification import assign, call, load


@dataclass(frozen=True)
class PlainArgument:
    position: int
    """That of the real argument that it comes from."""
    template: str
    """Its source, with `{}` for the real argument."""
    read: Callable[[Any], Any]
    name: str = ""
    """The field that it is, if any."""


def plain(value: Any, as_tuples: bool = False) -> Any:
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, PurePath):
        return str(value)
    if is_record(value):
        fields = plain(fields_of(value), as_tuples)
        return tuple(fields.values()) if as_tuples else fields
    if type(value) in (list, tuple):
        return type(value)(plain(item, as_tuples) for item in value)
    if type(value) in (set, frozenset):
        return type(value)(plain(item, as_tuples=True) for item in value)
    if type(value) is dict:
        return {plain(key, as_tuples=True): plain(item, as_tuples) for key, item in value.items()}
    return value


class PlainView:
    def __init__(self, examples: Sequence[Example]) -> None:
        given = [part for example in examples for part in _special_parts(example.args)]
        wanted = [part for example in examples for part in _special_parts(example.output)]
        self._outputs = [example.output for example in examples]
        self._is_identity = not (given or wanted)
        self._builds = not {repr(part) for part in wanted if is_record(part)} <= set(map(repr, given))
        self._selects = any(map(is_record, wanted)) and not self._builds
        self._fields = {
            name: value for part in given if is_record(part) for name, value in fields_of(part).items()
        }
        self._enums = {type(part) for part in given + wanted if isinstance(part, enum.Enum)}
        self.members = tuple(sorted(name for kind in self._enums for name in kind.__members__))
        self.changes_arguments = bool(given)
        self.arguments = [
            argument
            for position, column in enumerate(zip(*(example.args for example in examples)))
            for argument in self._split(PlainArgument(position, "{}", lambda value: value), column)
        ]

    def example(self, example: Example) -> Example:
        if self._is_identity:
            return example
        return Example(self.args(example.args), plain(example.output, self._builds), example.margin)

    def args(self, args: tuple[Any, ...]) -> tuple[Any, ...]:
        """Raises AttributeError or TypeError if they are not of the examples' classes."""
        return (
            tuple(plain(each.read(args[each.position])) for each in self.arguments)
            if self.changes_arguments
            else args
        )

    def source(self, definitions: str) -> str:
        """The file's functions, rewritten to take records as dicts."""
        if not self._fields:
            return definitions
        return ast.unparse(_Subscripts(set(self._fields)).visit(ast.parse(definitions))) + "\n"

    def _split(self, whole: PlainArgument, values: Sequence[Any]) -> Iterator[PlainArgument]:
        def part(field: str, name: str) -> PlainArgument:
            template = f"{whole.template}.{field}"
            return PlainArgument(
                whole.position, template, lambda value: getattr(whole.read(value), field), name
            )

        def converted(template: str) -> PlainArgument:
            return PlainArgument(whole.position, template.format(whole.template), whole.read, whole.name)

        first, is_uniform = values[0], len(set(map(type, values))) == 1
        items = [item for value in values if type(value) in (list, tuple, set) for item in value]
        if is_uniform and isinstance(first, enum.Enum):
            yield from (part("name", whole.name), part("value", "value"))
        elif (
            is_uniform
            and is_record(first)
            and not (self._selects and whole.template == "{}" and self._is_chosen(values))
        ):
            for field in fields_of(first):
                yield from self._split(
                    part(field, field.strip("_")), [getattr(value, field) for value in values]
                )
        elif is_uniform and isinstance(first, PurePath):
            yield converted("str({})")
        elif items and all(isinstance(item, enum.Enum) for item in items):
            yield converted("[member.name for member in {}]")
        elif items and all(isinstance(item, PurePath) for item in items):
            yield converted("[str(path) for path in {}]")
        else:
            yield whole

    def _is_chosen(self, values: Sequence[Any]) -> bool:
        return any(value in list(_special_parts(output)) for value, output in zip(values, self._outputs))

    def restored(self, source: str) -> str:
        """A program for the plain examples, rewritten to take and give the real values."""
        if self._is_identity:
            return source
        tree = ast.parse(source)
        entry = [node for node in tree.body if isinstance(node, ast.FunctionDef)][-1]
        if entry.name in names_in(entry) or len(entry.args.args) != len(self.arguments):
            listed = ", ".join(f"plain{index}" for index in range(len(self.arguments)))
            tree.body += ast.parse(f"def restored({listed}): return {entry.name}({listed})").body
            assert isinstance(tree.body[-1], ast.FunctionDef)
            entry = tree.body[-1]
        if self.changes_arguments:
            self._take_real_arguments(entry)
        tree = _Fields(self._fields, self._enums).visit(tree)
        for node in list(own_nodes(entry)):
            if isinstance(node, ast.Return) and node.value:
                node.value = self._built(node.value, self._outputs)
        imports = "from pathlib import Path\n" if "Path" in names_in(tree) else ""
        return imports + ast.unparse(ast.fix_missing_locations(tree))

    def _take_real_arguments(self, entry: ast.FunctionDef) -> None:
        nodes = [node for statement in entry.body for node in ast.walk(statement)]
        rebound = {
            node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        }
        rebound |= {node.arg for node in nodes if isinstance(node, ast.arg)}
        used, inlined = names_in(entry), {}
        for arg, each in zip(entry.args.args, self.arguments):
            value = _expression(each.template.format(f"real{each.position}"))
            if arg.arg not in rebound and not (each.template[0] == "[" and used.count(arg.arg) > 1):
                inlined[arg.arg] = value
            else:
                entry.body.insert(0, assign(arg.arg, value))
        _Inlined(inlined).visit(entry)
        entry.args.args = [ast.arg(f"real{position}") for position in range(self.arguments[-1].position + 1)]
        entry.args.defaults = []

    def _built(self, node: ast.expr, samples: Sequence[Any]) -> ast.expr:
        """An expression for the real value, given one for its plain form and samples of the real one."""
        samples = [sample for sample in samples if self._needs_building(sample)]
        if not samples:
            return node
        first, name = samples[0], type(samples[0]).__name__
        match node:
            case ast.IfExp(test, one, other):
                return ast.IfExp(test, self._built(one, samples), self._built(other, samples))
            case ast.Constant(None):
                return node
        if isinstance(first, enum.Enum):
            match node:
                case ast.Constant(str(member)):
                    return ast.Attribute(load(name), member, ast.Load())
                case ast.Attribute(member, "name"):
                    return member
            return ast.Subscript(load(name), node, ast.Load())
        if isinstance(first, PurePath):
            return call("Path", node)
        if isinstance(first, dict):
            return self._built_dict(node, samples)
        if isinstance(first, tuple) or is_record(first):
            rows = [list(fields_of(each).values()) if is_record(each) else each for each in samples]
            if isinstance(node, ast.Tuple) and len(node.elts) == len(rows[0]):
                parts = [self._built(part, column) for part, column in zip(node.elts, zip(*rows))]
                return _construction(first, parts) if is_record(first) else ast.Tuple(parts, ast.Load())
            return call(name, ast.Starred(node, ast.Load())) if is_record(first) else node
        items = [item for sample in samples for item in sample]
        if isinstance(node, ast.ListComp | ast.SetComp):
            return type(node)(self._built(node.elt, items), node.generators)
        loop = _loop("item", node)
        return (ast.ListComp if isinstance(first, list) else ast.SetComp)(
            self._built(load("item"), items), loop
        )

    def _built_dict(self, node: ast.expr, samples: Sequence[dict[Any, Any]]) -> ast.expr:
        if not isinstance(node, ast.DictComp):
            pairs = ast.Call(ast.Attribute(node, "items", ast.Load()), [], [])
            node = ast.DictComp(load("key"), load("value"), _loop("key, value", pairs))
        keys = [key for sample in samples for key in sample]
        values = [value for sample in samples for value in sample.values()]
        return ast.DictComp(self._built(node.key, keys), self._built(node.value, values), node.generators)

    def _needs_building(self, value: Any) -> bool:
        if is_record(value):
            return self._builds
        if type(value) in (list, tuple, set, dict):
            return any(map(self._needs_building, [*value, *value.values()] if type(value) is dict else value))
        return isinstance(value, enum.Enum | PurePath)


def _special_parts(value: Any) -> Iterator[Any]:
    """The records, enum members and paths in a value."""
    if type(value) in DESCRIPTIONS or isinstance(value, PurePath):
        yield value
        yield from _special_parts(fields_of(value)) if is_record(value) else ()
    elif type(value) in (list, tuple, set, frozenset, dict):
        for item in [*value, *value.values()] if type(value) is dict else value:
            yield from _special_parts(item)


def _construction(sample: Any, parts: list[ast.expr]) -> ast.expr:
    _, name, fields, _, options = DESCRIPTIONS[type(sample)]
    if len(parts) > 2 or "kw_only" in options:
        return ast.Call(load(name), [], [ast.keyword(field, part) for field, part in zip(fields, parts)])
    return call(name, *parts)


def _expression(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body


def _loop(targets: str, iterable: ast.expr) -> list[ast.comprehension]:
    comprehension = _expression(f"[_ for {targets} in _]")
    assert isinstance(comprehension, ast.ListComp)
    comprehension.generators[0].iter = iterable
    return comprehension.generators


class _Inlined(ast.NodeTransformer):
    def __init__(self, values: dict[str, ast.expr]) -> None:
        self._values = values

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return _expression(ast.unparse(self._values[node.id])) if node.id in self._values else node


class _Subscripts(ast.NodeTransformer):
    """`row.price` becomes `row["price"]`, but `text.title()` stays though a field is called `title`."""

    def __init__(self, fields: set[str]) -> None:
        self._fields = fields
        self._called: set[ast.expr] = set()

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.Call):
            self._called.add(node.func)
        match self.generic_visit(node):
            case ast.Attribute(row, field) if field in self._fields and node not in self._called:
                return ast.Subscript(row, ast.Constant(field), ast.Load())
        return node


class _Fields(ast.NodeTransformer):
    """`row["price"]` becomes `row.price`, and `color.name == "RED"` becomes `color == Color.RED`."""

    def __init__(self, fields: dict[str, Any], enums: set[Any]) -> None:
        self._fields = fields
        self._members = {name: f"{kind.__name__}.{name}" for kind in enums for name in kind.__members__}

    def visit(self, node: ast.AST) -> Any:
        match node := self.generic_visit(node):
            case ast.Subscript(row, ast.Constant(str(field))) | ast.Call(
                ast.Attribute(row, "get"), [ast.Constant(str(field)), *_]
            ) if field in self._fields:
                return self._field(row, field)
            case ast.Call(
                ast.Name("itemgetter") | ast.Attribute(attr="itemgetter"), [ast.Constant(str(field))]
            ) if field in self._fields:
                return _expression(f"lambda row: {ast.unparse(self._field(load('row'), field))}")
            case ast.Compare(ast.Attribute(member, "name"), [op], [ast.Constant(str(name))]) if (
                name in self._members
            ):
                return ast.Compare(member, [op], [_expression(self._members[name])])
            case ast.Compare(
                ast.Attribute(one, "name"), [ast.Eq() | ast.NotEq() as op], [ast.Attribute(other, "name")]
            ) if self._members and "name" not in self._fields:
                return ast.Compare(one, [op], [other])
            # The file's own tables hold the members themselves.
            case ast.Subscript(ast.Name(table), ast.Attribute(member, "name")) if self._is_table(
                table, member
            ):
                node.slice = member
            case ast.Compare(ast.Attribute(member, "name"), [ast.In() | ast.NotIn()], [ast.Name(table)]) if (
                self._is_table(table, member)
            ):
                node.left = member
            case ast.Call(
                ast.Name("Path" | "PurePath" | "PurePosixPath"), [ast.Call(ast.Name("str"), [path])]
            ):
                node.args = [path]
        return node

    def _is_table(self, name: str, member: ast.expr) -> bool:
        is_field = isinstance(member, ast.Attribute) and isinstance(self._fields.get(member.attr), enum.Enum)
        return name.isupper() and bool(self._members) and (is_field or "name" not in self._fields)

    def _field(self, row: ast.expr, field: str) -> ast.expr:
        value = ast.Attribute(row, field, ast.Load())
        if isinstance(self._fields[field], enum.Enum):
            return ast.Attribute(value, "name", ast.Load())
        return call("str", value) if isinstance(self._fields[field], PurePath) else value
