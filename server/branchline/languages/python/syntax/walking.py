"""Walking CPython's tree in the terms of the grammar, as fast as it can be done. Nothing recurses.

The keys that a node gives depend only on its `Position`, its class and its children's spelling. So they are
worked out once and memoised, and each later node costs two look-ups. The tables are only ever added to.
"""

from __future__ import annotations

import ast
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from branchline.grammar.graph import Context
from branchline.languages.base import Key
from branchline.languages.python.syntax.clauses import COMPOUND, SCOPES, bodies
from branchline.languages.python.syntax.nesting import ANCESTORS, site
from branchline.languages.python.syntax.node_kinds import STATEMENTS
from branchline.languages.python.syntax.productions import RULES, only_child
from branchline.languages.python.syntax.terminals import symbols
from branchline.settings import MAX_DEPTH

_LONGEST_MEMOISED = 200


def child_contexts(context: Context, rule: str, children: tuple[str, ...]) -> Iterator[tuple[Context, str]]:
    """The context and the rule of each child that has a node."""
    for index, child in enumerate(children):
        if child in RULES:
            place = site(rule, children, index)
            yield (*context, place)[-ANCESTORS:] if place else context, child


@dataclass(slots=True, eq=False)
class Visit:
    """The keys of one node, and the positions of its children."""

    keys: tuple[Key, ...]
    children: tuple[Position, ...] = ()


class _Visits(dict[str, Visit]):
    """For one class of node at one position, the visit for each spelling."""

    __slots__ = ("context", "expand", "in_field", "leaf", "rule", "wrappers")

    def __init__(self, position: Position, kind: type) -> None:
        self.context, rule = position.context, position.rule or STATEMENTS[kind]
        self.wrappers: tuple[Key, ...] = ()
        while child := only_child(rule, kind):
            self.wrappers += ((self.context, rule, (child,)),)
            rule = child
        self.rule, self.expand, self.leaf = rule, RULES.get(rule), Visit(self.wrappers)
        self.in_field = position.in_field or rule == "replacement_field"

    def __missing__(self, spelling: str) -> Visit:
        key = self.context, self.rule, symbols(spelling)
        children = tuple([_position(*child, self.in_field) for child in child_contexts(*key)])
        visit = Visit((*self.wrappers, key), children)
        if len(spelling) < _LONGEST_MEMOISED:
            self[spelling] = visit
        return visit


class Position(dict[type, _Visits]):
    """A rule in one context. The rule of a statement is left empty, because its class tells it."""

    __slots__ = ("context", "in_field", "rule")

    def __init__(self, context: Context, rule: str, in_field: bool) -> None:
        self.context, self.rule = context, rule
        self.in_field = in_field
        """Inside an f-string's field, where releases before 3.12 give nodes wrong columns."""

    def __missing__(self, kind: type) -> _Visits:
        visits = self[kind] = _Visits(self, kind)
        return visits


_position = cache(Position)
_STATEMENT = Position((), "", False)


def walk(statements: list[ast.stmt]) -> tuple[list[tuple[Position, Any]], list[Visit]]:
    """The nodes of these statements, without their blocks, and the visit of each."""
    nodes: list[tuple[Position, Any]] = [(_STATEMENT, node) for node in statements]
    found: list[Visit] = []
    add = found.append
    for position, node in nodes:
        visits = position[type(node)]
        if expand := visits.expand:
            spelling, parts = expand(node)
            add(visit := visits[spelling])
            if len(parts) == 1:
                nodes.append((visit.children[0], parts[0]))
            elif parts:
                nodes += zip(visit.children, parts)
        else:
            add(visits.leaf)
    return nodes, found


@dataclass(slots=True)
class ScopeBody:
    """The code of one function or class, or that outside any, without the bodies that it holds."""

    owner: Any
    parent: ScopeBody | None
    blocks: list[tuple[Context, list[ast.stmt]]]
    statements: list[ast.stmt] = field(default_factory=list)
    nodes: list[tuple[Position, Any]] = field(default_factory=list)
    """Filled by whoever walks the statements."""


def bodies_in(statements: list[ast.stmt], context: Context, stubs: Container[int] = ()) -> list[ScopeBody]:
    """Every block in `statements`, by body, outermost first. A block on a line in `stubs` is left out."""
    found = [ScopeBody(None, None, [(context, statements)])]
    for body in found:
        for context, block in body.blocks:
            body.statements += block
            for node in block:
                if type(node) in COMPOUND:
                    for clause, inner in bodies(node):
                        if inner[0].lineno not in stubs:
                            entry = (*context, clause)[-MAX_DEPTH:], inner
                            if clause in SCOPES:
                                found.append(ScopeBody(node, body, [entry]))
                            else:
                                body.blocks.append(entry)
    return found


def blocks(statements: list[ast.stmt], context: Context) -> list[tuple[Context, list[ast.stmt]]]:
    return [block for body in bodies_in(statements, context) for block in body.blocks]
