"""Finding undefined names with pyflakes. This is the only module that uses pyflakes's private parts.

The subclass skips the work that serves only pyflakes's advice on style. A test compares it with the original.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Container, Iterable
from itertools import chain
from typing import Any

from pyflakes import checker

_BUILTINS = frozenset(checker.Checker(ast.parse("")).builtIns)
_WORD = re.compile(r"\w+")
_TAKES_TYPES = re.compile(r"cast|assert_type|Type[A-Zd]\w*|NamedTuple|NewType|ParamSpec")
"""The functions of `typing` in whose arguments pyflakes reads a string as a type."""
_OPERANDS: dict[type, Callable[[Any], Iterable[ast.AST | None]]] = {
    ast.Constant: lambda node: (),
    ast.Call: lambda node: (node.func, *node.args, *node.keywords),
    ast.keyword: lambda node: (node.value,),
    ast.JoinedStr: lambda node: node.values,
    ast.FormattedValue: lambda node: (node.value, node.format_spec),
    ast.BinOp: lambda node: (node.left, node.right),
    ast.Compare: lambda node: (node.left, *node.comparators),
    ast.UnaryOp: lambda node: (node.operand,),
    ast.BoolOp: lambda node: node.values,
    ast.Attribute: lambda node: (node.value,),
    ast.Dict: lambda node: chain.from_iterable(zip(node.keys, node.values)),
}
"""Expressions that bind nothing and open no scope, and their parts in the order in which they run."""


class NameChecker(checker.Checker):  # type: ignore[misc]
    """It also keeps the attributes, and the reads of the `watched` built-ins, each with its parent."""

    def __init__(self, tree: ast.Module, text: str, watched: Container[str]) -> None:
        self.builtins_read: list[tuple[ast.Name, ast.AST]] = []
        self.attributes: list[ast.Attribute] = []
        words = set(_WORD.findall(text))
        self._watched, self._mentioned = watched, _BUILTINS & words
        self._strings_may_be_types = "typing" in text and any(map(_TAKES_TYPES.fullmatch, words))
        super().__init__(tree, withDoctest=False)

    # A program mentions few of the built-ins, and each takes time to bind.
    builtIns = property(lambda self: self._mentioned, lambda self, names: None)

    def handleNode(self, node: Any, parent: Any) -> None:
        kind = type(node)
        if kind is ast.Name and type(node.ctx) is ast.Load:
            self.handleNodeLoad(node, parent)
        elif kind in _OPERANDS and not (self._in_annotation or self._strings_may_be_types):
            self._skim(node, parent)
        else:
            super().handleNode(node, parent)

    def _skim(self, node: Any, visited: Any) -> None:
        """`visited` is the nearest node around it that pyflakes knows."""
        if type(node) is ast.Attribute:
            self.attributes.append(node)
        for part in _OPERANDS[type(node)](node):
            if type(part) is ast.Name:
                self.handleNodeLoad(part, node)
            elif type(part) in _OPERANDS:
                self._skim(part, visited)
            elif part:
                super().handleNode(part, visited)

    def handleNodeLoad(self, node: Any, parent: Any) -> None:
        name = getattr(node, "id", "")
        if name in self._watched:
            bindings = (scope.get(name) for scope in self.scopeStack)
            if all(binding is None or isinstance(binding, checker.Builtin) for binding in bindings):
                self.builtins_read.append((node, parent))
        super().handleNodeLoad(node, parent)

    def ATTRIBUTE(self, node: ast.Attribute) -> None:
        self.attributes.append(node)
        self.handleNode(node.value, node)
