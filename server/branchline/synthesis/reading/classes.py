"""The user's classes, read from their source: dataclasses, named tuples, enums and simple objects."""

import ast
import inspect
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from branchline.execution import records
from branchline.execution.literals import Known, NotALiteral, read_literal
from branchline.synthesis.reading.stubs import last_name, signature_of

_DATACLASS_OPTIONS = {"frozen", "order", "kw_only", "unsafe_hash"}
_CHANGES_MEANING = {"__new__", "__eq__", "__getattr__", "__getattribute__", "__setattr__", "_missing_"}


@dataclass(frozen=True)
class ObjectClass:
    """A class whose `__init__` only stores values. Calling it gives a record of what would be stored."""

    made: type
    signature: inspect.Signature
    stored: dict[str, ast.expr]
    """By the names of the file."""
    known: Known

    def __call__(self, *args: Any, **named: Any) -> Any:
        bound = self.signature.bind(*args, **named)
        bound.apply_defaults()

        def known(name: str) -> Any:
            value = bound.arguments[name] if name in bound.arguments else self.known(name)
            return read_literal(value, self.known) if isinstance(value, ast.expr) else value

        return self.made(
            **{public(field): read_literal(value, known) for field, value in self.stored.items()}
        )

    @property
    def private_fields(self) -> dict[str, str]:
        """The file's name for each field that the sandbox knows by another."""
        return {public(field): field for field in self.stored if field.startswith("_")}

    def arguments_for(self, record: Any) -> dict[str, Any] | None:
        """Those that would build this record, if they can be read off its fields."""
        fields = records.fields_of(record)
        named = {
            value.id: fields[public(field)]
            for field, value in self.stored.items()
            if isinstance(value, ast.Name) and value.id in self.signature.parameters
        }
        try:
            return named if self(**named) == record else None
        except (NotALiteral, TypeError):
            return None


def read_class(node: ast.stmt, known: Known) -> type | ObjectClass | None:
    """What stands in for the class that this statement defines, or None if it is not that simple."""
    try:
        match node:
            case ast.Assign([ast.Name(name)], ast.Call(maker, [_, listed], [])) if (
                last_name(maker) == "namedtuple"
            ):
                fields = read_literal(listed)
                fields = fields.replace(",", " ").split() if isinstance(fields, str) else fields
                return records.define("NamedTuple", name, tuple(fields), {})
            case ast.ClassDef() if not node.keywords and _CHANGES_MEANING.isdisjoint(_methods(node)):
                return _read_definition(node, known)
    except (NotALiteral, TypeError, ValueError):
        pass
    return None


def public(field: str) -> str:
    """The sandbox refuses attributes that start with `_`, so there `_items` is called `items_`."""
    return field.lstrip("_") + "_" * (len(field) - len(field.lstrip("_")))


def _read_definition(node: ast.ClassDef, known: Known) -> type | ObjectClass | None:
    bases, decorators = [*map(last_name, node.bases)], [*map(last_name, node.decorator_list)]
    match bases, decorators:
        case [] | ["object"], ["dataclass"]:
            return _read_dataclass(node, known)
        case ["NamedTuple"], []:
            return records.define("NamedTuple", node.name, *_fields(node, known))
        case ["Enum" | "IntEnum" | "StrEnum"] | ["str" | "int", "Enum"], [] | ["unique"]:
            kind = bases[0] if len(bases) == 1 else f"{bases[0].title()}Enum"
            members = _members(node, known, is_text=bases == ["StrEnum"])
            return None if "__init__" in _methods(node) else records.define(kind, node.name, (), members)
        case [] | ["object"], []:
            return _read_object_class(node, known)
    return None


def _read_dataclass(node: ast.ClassDef, known: Known) -> type | None:
    methods = _methods(node)
    given = {each.arg: read_literal(each.value) for each in getattr(node.decorator_list[0], "keywords", ())}
    later = ast.walk(methods["__post_init__"]) if "__post_init__" in methods else ()
    changes_fields = any(
        isinstance(part, ast.Attribute) and (isinstance(part.ctx, ast.Store) or part.attr == "__setattr__")
        for part in later
    )
    if changes_fields or "__init__" in methods or not all(given.get(name, True) for name in ("eq", "init")):
        return None
    options = tuple(sorted(name for name in _DATACLASS_OPTIONS if given.get(name)))
    return records.define("dataclass", node.name, *_fields(node, known), options)


def _fields(node: ast.ClassDef, known: Known) -> tuple[tuple[str, ...], dict[str, Any]]:
    """The annotated names, and the defaults of those that have one."""
    fields, defaults = [], {}
    for statement in node.body:
        match statement:
            case ast.AnnAssign(ast.Name(name), annotation, value) if last_name(annotation) != "ClassVar":
                fields.append(name)
                match value:
                    case ast.Call(ast.Name("field") | ast.Attribute(attr="field"), [], [option]) if (
                        option.arg in ("default", "default_factory")
                    ):
                        value = option.value if option.arg == "default" else ast.Call(option.value, [], [])
                if value:
                    defaults[name] = read_literal(value, known)
    return tuple(fields), defaults


def _members(node: ast.ClassDef, known: Known, is_text: bool) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for name, value in _assignments(node):
        if isinstance(value, ast.Call) and last_name(value) == "auto":
            members[name] = name.lower() if is_text else max(members.values(), default=0) + 1
        else:
            members[name] = read_literal(value, known)
    return members


def _read_object_class(node: ast.ClassDef, known: Known) -> ObjectClass | None:
    stored = dict(_assignments(node))
    initializer, signature = _methods(node).get("__init__"), inspect.Signature()
    if initializer and initializer.args.args:
        signature, receiver = signature_of(initializer, skipped=1), initializer.args.args[0].arg
        for statement in initializer.body:
            match statement:
                case ast.Assign([ast.Attribute(ast.Name(owner), field)], value) | ast.AnnAssign(
                    ast.Attribute(ast.Name(owner), field), value=ast.expr() as value
                ) if owner == receiver:
                    stored[field] = value
                case ast.Expr(ast.Constant()) | ast.Assert() | ast.If(body=[ast.Raise()], orelse=[]):
                    continue
                case _:
                    return None
    return ObjectClass(
        records.define("dataclass", node.name, tuple(map(public, stored)), {}), signature, stored, known
    )


def _assignments(node: ast.ClassDef) -> Iterator[tuple[str, ast.expr]]:
    for statement in node.body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(
                ast.Name(name), value=ast.expr() as value
            ) if not name.endswith("_"):
                yield name, value


def _methods(node: ast.ClassDef) -> dict[str, ast.FunctionDef]:
    return {member.name: member for member in node.body if isinstance(member, ast.FunctionDef)}
