"""One written example, and the steps that every way of writing it shares."""

import ast
import copy
import doctest
import inspect
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, Literal

from branchline.execution.compare import same_output, same_value
from branchline.execution.examples import Example, Kind
from branchline.execution.literals import NotALiteral, read_literal
from branchline.execution.sandbox import Outcome
from branchline.synthesis.reading.stubs import Module, Stub

Names = Mapping[str, ast.expr]
"""Variables in reach of an example, each with the expression that it was given."""

_MAX_NODES = 200_000
_CONVERSIONS = {"list": "list", "tuple": "tuple", "dict": "dict", "set": "set", "round": "int float"}


@dataclass(frozen=True)
class WrittenExample:
    """An example, with where it was written and how its writer's tools would judge a result."""

    example: Example
    location: str
    call: str
    judge: Literal["==", "is", "close", "doctest", "print"] | Kind = "=="
    """A task's examples are judged by `same_output`, for their kind."""
    shown: str = ""
    """For a doctest, the text expected."""
    doctest_flags: int = 0
    tolerance: tuple[float, float] = (1e-6, 1e-12)
    """For "close", relative and absolute."""

    def accepts(self, outcome: Outcome) -> bool:
        expected = self.example.output
        if outcome.error:
            return False
        if self.judge == "function" or self.judge == "stdio":
            return same_output(self.judge, outcome.value, expected)
        if self.judge in ("doctest", "print"):
            shown = str(outcome.value) if self.judge == "print" else outcome.shown
            return doctest.OutputChecker().check_output(
                self.shown, f"{shown}\n" if shown else "", self.doctest_flags
            )
        if self.judge == "close" and all(
            type(number) in (int, float) for number in (expected, outcome.value)
        ):
            return math.isclose(outcome.value, expected, rel_tol=self.tolerance[0], abs_tol=self.tolerance[1])
        if self.judge == "close":
            return same_value(outcome.value, expected)
        return outcome.value is expected if self.judge == "is" else bool(outcome.value == expected)


@dataclass
class ExampleCollector:
    """Gathers the examples of one stub from one file."""

    stub: Stub
    module: Module
    callees: set[str]
    """The ways in which this file spells the function, such as `f`, `shapes.f` or `Shape().f`."""
    examples: list[WrittenExample] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def is_call(self, node: ast.AST) -> bool:
        if not isinstance(node, ast.Call):
            return False
        if isinstance(node.func, ast.Attribute):
            return node.func.attr == self.stub.name and ast.unparse(node.func) in self.callees
        return isinstance(node.func, ast.Name) and node.func.id in self.callees

    def mentions(self, node: ast.AST) -> bool:
        """Whether the function is called in `node`, be it on an object that has state."""
        return any(self.is_call(part) or self._has_state(part) for part in ast.walk(node))

    def note(self, line: int, text: str) -> None:
        self.notes.append(f"{self.module.location(line)}: {text}")

    def unusable(self, line: int, reason: str) -> None:
        self.note(line, f"this example is not used: {reason}")

    def add_equality(self, line: int, left: ast.expr, right: ast.expr, **judging: Any) -> None:
        """`left` and `right` are equal, and one of them is the call."""
        call, result = (left, right) if self.mentions(left) else (right, left)
        try:
            match result:
                case ast.Call(ast.Name("approx") | ast.Attribute(attr="approx"), [inner], options):
                    given = {option.arg: float(read_literal(option.value)) for option in options}
                    relative = given.get("rel", 0.0 if "abs" in given else 1e-6)
                    result, judging = (
                        inner,
                        {"judge": "close", "tolerance": (relative, given.get("abs", 1e-12))},
                    )
            self.add(line, call, read_literal(result), **judging)
        except (NotALiteral, TypeError, ValueError) as error:
            self.unusable(line, str(error))

    def add(self, line: int, call: ast.expr, output: Any, **judging: Any) -> None:
        match call:
            # Such a conversion leaves its own result alone, so a function that returns this one passes.
            case ast.Call(ast.Name(name), [ast.Call() as inner, *_], []) if not self.is_call(call):
                if type(output).__name__ in _CONVERSIONS.get(name, "").split():
                    call = inner
        if self._has_state(call):
            self.unusable(
                line, "the object is built with arguments, and only methods that ignore it are written"
            )
        elif not (isinstance(call, ast.Call) and self.is_call(call)):
            self.unusable(line, f"it does not give the result of `{self.stub.name}` itself")
        else:
            try:
                self.add_call(line, call, output, **judging)
            except (NotALiteral, TypeError) as error:
                self.unusable(line, str(error))

    def add_call(self, line: int, call: ast.expr, output: Any, **judging: Any) -> None:
        """Raises NotALiteral or TypeError if the arguments are no values for the parameters."""
        assert isinstance(call, ast.Call)
        example = Example(self._arguments(call), output)
        self.examples.append(
            WrittenExample(example, self.module.location(line), ast.unparse(call), **judging)
        )

    def _has_state(self, node: ast.AST) -> bool:
        match node:
            case ast.Call(ast.Attribute(ast.Call(maker) as built, name)) if name == self.stub.name:
                return bool(built.args or built.keywords) and f"{ast.unparse(maker)}().{name}" in self.callees
        return False

    def _arguments(self, call: ast.Call) -> tuple[Any, ...]:
        """A value for each parameter, in order."""
        args: list[Any] = []
        named: dict[str, Any] = {}
        for arg in call.args:
            args += read_literal(arg.value) if isinstance(arg, ast.Starred) else [read_literal(arg)]
        for keyword in call.keywords:
            value = read_literal(keyword.value)
            named |= {keyword.arg: value} if keyword.arg else value
        bound = self._signature.bind(*args, **named)
        bound.apply_defaults()
        return tuple(
            read_literal(substituted(value, module_constants(self.stub.module)))
            if isinstance(value, ast.expr)
            else value
            for value in bound.arguments.values()
        )

    @cached_property
    def _signature(self) -> inspect.Signature:
        args, parameter = self.stub.node.args, inspect.Parameter
        kinds = [
            *[parameter.POSITIONAL_ONLY] * len(args.posonlyargs),
            *[parameter.POSITIONAL_OR_KEYWORD] * len(args.args),
            *[parameter.VAR_POSITIONAL] * bool(args.vararg),
            *[parameter.KEYWORD_ONLY] * len(args.kwonlyargs),
            *[parameter.VAR_KEYWORD] * bool(args.kwarg),
        ]
        defaults = {
            arg.arg: default
            for arg, default in [
                *zip(reversed(args.posonlyargs + args.args), reversed(args.defaults)),
                *zip(args.kwonlyargs, args.kw_defaults),
            ]
        }
        parameters = [
            parameter(name, kind, default=defaults.get(name) or parameter.empty)
            for name, kind in zip(self.stub.all_parameters, kinds)
        ]
        return inspect.Signature(parameters[self.stub.takes_receiver :], __validate_parameters__=False)


@lru_cache(maxsize=8)
def module_constants(module: Module) -> Names:
    """Top-level variables that are assigned once."""
    values: dict[str, ast.expr] = {}
    repeated = set()
    for statement in module.tree.body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(
                ast.Name(name), value=ast.expr() as value
            ):
                repeated |= {name} & values.keys()
                values[name] = value
            case (
                ast.AugAssign(ast.Name(name) | ast.Subscript(ast.Name(name)))
                | ast.Assign([ast.Subscript(ast.Name(name))])
                | ast.Expr(ast.Call(ast.Attribute(ast.Name(name))))
            ):
                repeated.add(name)
    return {name: value for name, value in values.items() if name not in repeated}


def substituted(node: ast.expr, names: Names) -> ast.expr:
    """A copy of `node` with each known variable, or `self.variable`, replaced by its expression.

    So is a cell of one, such as `case["want"]`.
    """
    budget = _MAX_NODES

    class Replace(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            nonlocal budget
            match node:
                case ast.Name(name) | ast.Attribute(ast.Name("self"), name) if budget > 0:
                    if value := names.get(name if isinstance(node, ast.Name) else f"self.{name}"):
                        budget -= sum(1 for _ in ast.walk(value))
                        return value
            match node := self.generic_visit(node):
                case ast.Subscript(ast.Dict(keys, values), ast.Constant(wanted)):
                    cells = {
                        key.value: cell for key, cell in zip(keys, values) if isinstance(key, ast.Constant)
                    }
                    return cells.get(wanted, node) if len(cells) == len(keys) else node
                case ast.Subscript(ast.List(items) | ast.Tuple(items), ast.Constant(int(index))):
                    is_plain = not any(isinstance(item, ast.Starred) for item in items)
                    return items[index] if is_plain and index < len(items) else node
            return node

    replaced = Replace().visit(copy.deepcopy(node))
    assert isinstance(replaced, ast.expr)
    return replaced
