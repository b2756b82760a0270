"""Recognising a program that only lists the examples. It fits, and is no answer."""

import ast
import contextlib
from collections.abc import Iterable

from branchline.execution.examples import Spec
from branchline.execution.literals import NotALiteral, read_literal


def is_table(source: str, spec: Spec) -> bool:
    """Whether the program ignores its input, or has a written-out result for each or most examples."""
    tree = ast.parse(source)
    if not any(used_arguments(tree, spec)):
        return True
    keys: set[str] = set()
    results: set[str] = set()
    for node in ast.walk(tree):
        match node:
            case ast.Compare(left, [ast.Eq() | ast.In()], [right]) if not isinstance(left, ast.BinOp):
                keys |= _literals([left, right, *getattr(right, "elts", ())])
            case ast.Dict(listed, values):
                keys |= _literals(listed)
                results |= _literals(values)
            case ast.Call(ast.Attribute(attr="replace"), [old, new]):
                keys |= _literals([old])
                results |= _literals([new])
            case ast.IfExp(_, one, other):
                results |= _literals([one, other])
            case ast.Return(value) | ast.Call(ast.Name("print"), [value]):
                results |= _literals([value])
            case ast.Subscript(ast.List(values) | ast.Tuple(values)):
                results |= _literals(values)
    outputs = [_plain(example.output) for example in spec.examples]
    if len(set(outputs)) == len(outputs) and results.issuperset(outputs):
        return True
    by_input = sum(
        output in results and not keys.isdisjoint(map(_plain, (example.args, *example.args)))
        for output, example in zip(outputs, spec.examples)
    )
    # A recursion's base cases are listed too, but then the other examples are computed.
    return by_input >= max(2, len(outputs) / 2) and results.issuperset(outputs)


def used_arguments(tree: ast.Module, spec: Spec) -> list[bool]:
    """Whether the program reads each argument. A script has one: standard input."""
    if spec.kind == "stdio":
        return [any(word in ast.dump(tree) for word in ("'input'", "'stdin'", "'open'"))]
    entry = [node for node in tree.body if isinstance(node, ast.FunctionDef)][-1]
    names = {node.id for node in ast.walk(entry) if isinstance(node, ast.Name)}
    return [arg.arg in names for arg in ast.walk(entry.args) if isinstance(arg, ast.arg)]


def _plain(value: object) -> str:
    return str(value).strip()


def _literals(nodes: Iterable[ast.expr | None]) -> set[str]:
    found = set()
    for node in filter(None, nodes):
        with contextlib.suppress(NotALiteral):
            found.add(_plain(read_literal(node)))
    return found
