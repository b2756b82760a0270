"""The steps that every way of writing an example shares: finding the call, and reading its arguments."""

import ast
import copy
import enum
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from branchline.execution import records
from branchline.execution.allowlist import BUILTINS, Refused, inspect_tree
from branchline.execution.examples import Example
from branchline.execution.literals import NotALiteral, read_arguments, read_literal
from branchline.pyast.bindings import free_names
from branchline.synthesis.reading.file_scope import FileScope, scope_of
from branchline.synthesis.reading.stubs import Module, Stub, last_name, signature_of
from branchline.synthesis.reading.written_example import Raises, Satisfies, WrittenExample

Variables = Mapping[str, ast.expr]
"""Those in reach of an example, each with the expression that it was given."""

_MAX_NODES = 200_000
_CONVERSIONS = {"list": list, "tuple": tuple, "dict": dict, "set": set}


@dataclass
class ExampleCollector:
    """Gathers the examples of one stub from one file."""

    stub: Stub
    module: Module
    callees: set[str]
    """The ways in which this file spells the function, such as `f`, `shapes.f` or `Shape().f`."""
    trusted: bool = False
    """Whether a test's own condition may be run in the sandbox."""
    examples: list[WrittenExample] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    failing_doctests: list[str] = field(default_factory=list)
    """The locations of those that doctest will fail whatever the body is."""

    @property
    def scope(self) -> FileScope:
        return scope_of(self.stub.module)

    def literal(self, source: str | ast.expr) -> Any:
        return read_literal(source, self.scope.known)

    def as_call(self, node: ast.AST) -> ast.Call | None:
        """The node if it calls the function. Reading a property counts as a call."""
        if self.stub.is_property:
            node = ast.Call(node, [], []) if isinstance(node, ast.Attribute) else ast.Pass()
        match node:
            case ast.Call(ast.Name(name)) if name in self.callees:
                return node
            case ast.Call(ast.Attribute(receiver, name)) if name == self.stub.name:
                spellings = [ast.unparse(receiver)]
                match receiver:
                    case ast.Call(owner) | ast.Attribute(owner):
                        spellings.append(f"{ast.unparse(owner)}()")
                return node if any(f"{each}.{name}" in self.callees for each in spellings) else None
        return None

    def mentions(self, node: ast.AST) -> bool:
        return any(map(self.as_call, ast.walk(node)))

    def note(self, line: int, text: str) -> None:
        self.notes.append(f"{self.module.location(line)}: {text}")

    def unusable(self, line: int, reason: str) -> None:
        self.note(line, f"this example is not used: {reason}")

    def add_equality(self, line: int, left: ast.expr, right: ast.expr, **judging: Any) -> None:
        """`left` and `right` are equal, and one of them is the call."""
        call, result = (left, right) if self.mentions(left) else (right, left)
        try:
            match result:
                case ast.Call(ast.Name("approx") | ast.Attribute(attr="approx")):
                    (output, *_), given = read_arguments(result, self.scope.known)
                    relative = float(given.get("rel", 0.0 if "abs" in given else 1e-6))
                    judging = {"judge": "close", "tolerance": (relative, float(given.get("abs", 1e-12)))}
                case ast.Call(ast.Name("sorted"), [items], []):
                    output = _sorted(self.literal(items))
                case _:
                    output = self.literal(result)
                    output = _sorted(output) if judging.get("is_unordered") else output
        except (NotALiteral, TypeError, ValueError) as error:
            self.unusable(line, str(error))
        else:
            self.add(line, call, output, **judging)

    def add(self, line: int, expression: ast.expr, output: Any, **judging: Any) -> None:
        """`expression` holds the call, and has this output."""
        match expression:
            # Such a conversion leaves its own result alone, so a function that returns this one passes.
            case ast.Call(ast.Name(name), [inner, *more], []) if self.as_call(inner):
                if isinstance(output, Raises) or type(output) is _CONVERSIONS.get(name):
                    expression, judging = inner, {**judging, "is_converted": True}
                elif name == "sorted" and _is_sorted_list(output):
                    expression, judging = inner, {**judging, "is_converted": True, "is_unordered": True}
                elif name == "round" and type(output) in (int, float) and all(map(_is_digit_count, more)):
                    rounding = tuple(map(ast.literal_eval, more))
                    expression, judging = inner, {**judging, "is_converted": True, "rounding": rounding}
        try:
            if call := self.as_call(expression):
                self.add_call(line, call, output, **judging)
            elif not self._add_condition(line, expression, output, judging.get("judge")):
                self.unusable(line, f"it does not give the result of `{self.stub.name}` itself")
        except (NotALiteral, TypeError) as error:
            self.unusable(line, str(error))

    def add_raising(self, line: int, expression: ast.expr, raises: Raises, **judging: Any) -> None:
        try:
            re.compile(raises.pattern or "")
        except re.error as error:
            self.unusable(line, f"its pattern is not valid: {error}")
            return
        if self.scope.exception(raises.exception) is None:
            self.unusable(line, f"a body in this file has no simple way to raise `{raises.exception}`")
        else:
            self.add(line, expression, raises, **judging)

    def add_call(self, line: int, call: ast.Call, output: Any, **judging: Any) -> None:
        """Raises NotALiteral or TypeError if the arguments are no values for the parameters."""
        receiver, example = self._receiver(call), Example(self._arguments(call), output)
        text = ast.unparse(call.func if self.stub.is_property else call)
        self.examples.append(
            WrittenExample(example, self.module.location(line), text, receiver=receiver, **judging)
        )

    def _add_condition(self, line: int, expression: ast.expr, output: Any, judge: str | None) -> bool:
        """Keep a test such as `len(f(3)) == 2` as a condition on the result, if the sandbox can run it."""
        calls = [call for node in ast.walk(expression) if (call := self.as_call(node))]
        if not self.trusted or len(calls) != 1 or judge in ("close", "print") or isinstance(output, Raises):
            return False
        text = ast.unparse(calls[0].func if self.stub.is_property else calls[0])
        whole = ast.unparse(expression).replace(text, "result")
        condition = (
            whole if output is True else f"not ({whole})" if output is False else f"({whole}) == {output!r}"
        )
        try:
            inspect_tree(tree := ast.parse(condition))
        except (Refused, SyntaxError, ValueError):
            return False
        if is_runnable := free_names(tree) <= {"result", *BUILTINS.split()}:
            self.add_call(line, calls[0], Satisfies(condition))
        return is_runnable

    def _receiver(self, call: ast.Call) -> Any:
        """The object of a method call, if it has fields that the body can use."""
        if not (self.stub.owner and self.stub.has_self):
            return None
        owner = ast.Name(self.stub.owner.name)
        match call.func:
            case ast.Attribute(ast.Call(_, args, keywords)):
                try:
                    built = self.literal(ast.Call(owner, args, keywords))
                except NotALiteral:
                    if not (args or keywords):
                        return None
                    if self.scope.can_build(owner.id):
                        raise
                    raise NotALiteral(
                        f"`{owner.id}` is no plain dataclass, and its `__init__` does more than store values"
                    ) from None
                return built if isinstance(built, enum.Enum) or records.fields_of(built) else None
            case ast.Attribute(ast.Attribute(attr=member)) if member != owner.id:
                return self.literal(ast.Attribute(owner, member))
        return None

    def _arguments(self, call: ast.Call) -> tuple[Any, ...]:
        """A value for each parameter, in order."""
        if self.stub.iterable_parameters:
            call = ast.Call(call.func, [_without_iter(arg) for arg in call.args], call.keywords)
        args, named = read_arguments(call, self.scope.known)
        bound = self._signature.bind(*args, **named)
        bound.apply_defaults()
        return tuple(
            self.literal(value) if isinstance(value, ast.expr) else value
            for value in bound.arguments.values()
        )

    @cached_property
    def _signature(self) -> Any:
        return signature_of(self.stub.node, skipped=self.stub.takes_receiver)


def _without_iter(node: ast.expr) -> ast.expr:
    return node.args[0] if isinstance(node, ast.Call) and last_name(node) == "iter" and node.args else node


def substituted(node: ast.expr, variables: Variables) -> ast.expr:
    """`node` with each known variable, or `self.variable`, replaced by its expression.

    So is a cell of one, such as `case["want"]`. The parts that do not change are shared, not copied.
    """
    budget = _MAX_NODES

    def replaced(node: Any) -> Any:
        nonlocal budget
        match node:
            case list():
                return [replaced(item) for item in node]
            case ast.Name(name, ast.Load()) | ast.Attribute(ast.Name("self"), name) if budget > 0:
                if value := variables.get(name if isinstance(node, ast.Name) else f"self.{name}"):
                    budget -= sum(1 for _ in ast.walk(value))
                    return value
        if not isinstance(node, ast.AST) or isinstance(node, ast.Constant | ast.Name) or not node._fields:
            return node
        node = copy.copy(node)
        for name, child in ast.iter_fields(node):
            setattr(node, name, replaced(child))
        match node:
            case ast.Subscript(ast.Dict(keys, values), ast.Constant(wanted)):
                cells = {key.value: cell for key, cell in zip(keys, values) if isinstance(key, ast.Constant)}
                return cells.get(wanted, node) if len(cells) == len(keys) else node
            case ast.Subscript(ast.List(items) | ast.Tuple(items), ast.Constant(int(index))):
                is_plain = not any(isinstance(item, ast.Starred) for item in items)
                return items[index] if is_plain and index < len(items) else node
        return node

    result: ast.expr = replaced(node)
    return result


def _sorted(items: Any) -> list[Any]:
    try:
        return sorted(items)
    except TypeError:
        raise NotALiteral("its result is no collection that can be sorted") from None


def _is_sorted_list(value: Any) -> bool:
    try:
        return bool(value == _sorted(value))
    except NotALiteral:
        return False


def _is_digit_count(node: ast.expr) -> bool:
    return bool(re.fullmatch(r"-?\d\d?", ast.unparse(node)))
