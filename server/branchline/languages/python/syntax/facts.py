"""Facts of meaning: what a definition is for, and how a function's names are bound."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import Any

from branchline.languages.base import Fact
from branchline.languages.python.syntax.walking import ScopeBody
from branchline.pyast.bindings import free_names

SPECIAL_METHODS = {
    f"__{name}__": f"METHOD_{name.upper()}"
    for name in str.split(
        "init new post_init init_subclass class_getitem del repr str format bytes hash bool int float index "
        "eq ne lt le gt ge len iter next reversed contains getitem setitem delitem missing call enter exit "
        "aenter aexit aiter anext await getattr getattribute setattr delattr dir get set set_name add sub "
        "mul matmul truediv floordiv mod pow and or xor lshift rshift radd rsub rmul iadd isub imul ior neg "
        "pos abs invert round copy deepcopy reduce getstate setstate"
    )
}
_DECORATORS = {
    "property": "PROPERTY",
    "cached_property": "CACHED_PROPERTY",
    "setter": "SETTER",
    "staticmethod": "STATIC_METHOD",
    "classmethod": "CLASS_METHOD",
    "abstractmethod": "ABSTRACT_METHOD",
    "dataclass": "DATACLASS",
    "contextmanager": "CONTEXT_MANAGER",
    "cache": "MEMOISED",
    "lru_cache": "MEMOISED",
    "wraps": "WRAPS",
}
MEANINGS = {
    "special_method": Fact(
        "special method",
        {symbol: f"the special method {name}" for name, symbol in SPECIAL_METHODS.items()},
        ("class_def", "function_def"),
    ),
    "decorator_kind": Fact(
        "kind of decorator",
        {symbol: f"@{name}" for name, symbol in _DECORATORS.items()}
        | {"SETTER": "a property's setter", "OTHER_DECORATOR": "any other decorator"},
        ("decorator", "class_def", "function_def"),
    ),
    "default_kind": Fact(
        "kind of default",
        {
            "NONE_DEFAULT": "None as a default",
            "CONSTANT_DEFAULT": "a constant as a default",
            "MUTABLE_DEFAULT": "a mutable default, which all calls share",
            "COMPUTED_DEFAULT": "a default that is computed when the function is defined",
        },
        ("function_def",),
    ),
    "closure": Fact(
        "closure",
        {
            "FUNCTION_CLOSURE": "a function that uses an enclosing function's variable",
            "LAMBDA_CLOSURE": "a lambda that uses an enclosing function's variable",
            "METHOD_CLOSURE": "a method that uses an enclosing function's variable",
            "LOOP_CLOSURE": "a closure over a loop's variable",
        },
        ("function_def",),
    ),
    "generator": Fact(
        "generator function",
        {
            "GENERATOR": "a generator function",
            "RETURNING_GENERATOR": "a generator that returns a value",
            "ASYNC_GENERATOR": "an asynchronous generator",
        },
        ("function_def", "yield_expression"),
    ),
    "recursion": Fact(
        "recursion",
        {
            "RECURSIVE_FUNCTION": "a function that calls itself",
            "RECURSIVE_METHOD": "a method that calls itself",
        },
        ("function_def", "call"),
    ),
}

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_MUTABLE = (ast.List, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.SetComp)
_HEADER = re.compile(r"(?m)^\s*(?:async\s+)?def\s+(\w+)")
_RECEIVERS = ("self", "cls")
_TELLING = frozenset({ast.Call, ast.Yield, ast.YieldFrom, ast.Lambda})


def of_definition(node: Any) -> Iterator[str]:
    """What the header of a function or class shows."""
    for decorator in node.decorator_list:
        named = decorator.func if type(decorator) is ast.Call else decorator
        yield _DECORATORS.get(getattr(named, "id", None) or getattr(named, "attr", ""), "OTHER_DECORATOR")
    if type(node) is ast.ClassDef:
        return
    if node.name in SPECIAL_METHODS:
        yield SPECIAL_METHODS[node.name]
    for default in filter(None, node.args.defaults + node.args.kw_defaults):
        if type(default) is ast.Constant:
            yield "NONE_DEFAULT" if default.value is None else "CONSTANT_DEFAULT"
        elif type(getattr(default, "operand", None)) is ast.Constant:
            yield "CONSTANT_DEFAULT"
        else:
            yield "MUTABLE_DEFAULT" if isinstance(default, _MUTABLE) else "COMPUTED_DEFAULT"


def of_functions(bodies: list[ScopeBody]) -> list[tuple[str, Any]]:
    """What only a whole function shows, each with its node. The `bodies` have been walked."""
    found: list[tuple[str, Any]] = []
    variables: dict[int, dict[str, bool]] = {}

    def capture(choice: str, node: Any, names: set[str], outer: ScopeBody | None) -> None:
        captured: list[bool] = []
        while outer:
            if isinstance(outer.owner, FUNCTIONS):
                if id(outer) not in variables:
                    variables[id(outer)] = _variables(outer)
                captured += [variables[id(outer)][name] for name in names & variables[id(outer)].keys()]
                names = names - variables[id(outer)].keys()
            outer = outer.parent
        if captured:
            found.append(("LOOP_CLOSURE" if any(captured) else choice, node))

    for body in bodies:
        function, outer = body.owner, body.parent
        if not isinstance(function, FUNCTIONS) or outer is None:
            continue
        # A method may be read without its class, so it is known by its first parameter.
        is_method = any(
            first.arg in _RECEIVERS for first in (function.args.posonlyargs + function.args.args)[:1]
        )
        yields = recurses = False
        for node in [node for _, node in body.nodes if type(node) in _TELLING]:
            if type(node) is ast.Call:
                if getattr(node.func, "attr" if is_method else "id", None) == function.name:
                    recurses = (
                        recurses
                        or not is_method
                        or getattr(getattr(node.func, "value", ""), "id", "") in _RECEIVERS
                    )
            elif type(node) is ast.Lambda:
                capture("LAMBDA_CLOSURE", node, free_names(node), body)
            else:
                yields = True
        if recurses:
            found.append(("RECURSIVE_METHOD" if is_method else "RECURSIVE_FUNCTION", function))
        if yields:
            returns = any(type(node) is ast.Return and node.value for node in body.statements)
            kind = "RETURNING_GENERATOR" if returns else "GENERATOR"
            found.append((kind if type(function) is ast.FunctionDef else "ASYNC_GENERATOR", function))
        if _is_in_function(outer):
            used = {node.id for _, node in body.nodes if type(node) is ast.Name} - {function.name}
            used -= {name for node in body.statements if type(node) is ast.Global for name in node.names}
            choice = "METHOD_CLOSURE" if type(outer.owner) is ast.ClassDef else "FUNCTION_CLOSURE"
            capture(choice, function, used - _variables(body).keys(), outer)
    return found


def _is_in_function(body: ScopeBody | None) -> bool:
    return body is not None and (isinstance(body.owner, FUNCTIONS) or _is_in_function(body.parent))


def may_show_something(function: str) -> bool:
    """Whether the source of a function may hold a fact of `of_functions`. Far quicker than parsing it."""
    header = _HEADER.search(function)
    if header is None or "yield" in function or "lambda" in function:
        return True
    return function.count("def") > 1 or function.count(header[1]) > 1


def _variables(body: ScopeBody) -> dict[str, bool]:
    """A function's local names, and for each whether a `for` statement binds it."""
    bound = [node.id for _, node in body.nodes if type(node) is ast.Name and type(node.ctx) is ast.Store]
    bound += [node.arg for node in ast.iter_child_nodes(body.owner.args) if type(node) is ast.arg]
    found = dict.fromkeys(bound, False)
    for node in body.statements:
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            found[node.name] = False
        elif isinstance(node, ast.For | ast.AsyncFor):
            found |= {part.id: True for part in ast.walk(node.target) if type(part) is ast.Name}
    for node in body.statements:
        if isinstance(node, ast.Global | ast.Nonlocal):
            for name in node.names:
                found.pop(name, None)
    return found
