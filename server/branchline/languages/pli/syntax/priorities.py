"""The priorities of the operators, and the nodes that the LALR tables leave for later.

The tables read `A + B * C` as a flat row, which keeps them small. `NodePool` regroups the row into a tree.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from branchline.languages.pli.syntax.parse_nodes import ParseNode
from branchline.languages.pli.syntax.table_inputs import ANY_BUILTIN

_INFIX = {
    "or_operation": ("VBAR", "NOT"),
    "and_operation": ("AMPERSAND",),
    "relation": (
        *("EQUAL", "NOT_EQUAL", "LESSTHAN", "MORETHAN", "AT_MOST", "AT_LEAST", "NOT_LESS", "NOT_GREATER"),
        "foreign_spaced_operator",
    ),
    "concatenation": ("CONCATENATE",),
    "sum": ("PLUS", "MINUS"),
    "product": ("STAR", "SLASH"),
}
_RULES = list(_INFIX)
PRIORITY = {rule: level for level, rule in enumerate(_RULES)}
"""A higher number binds more tightly. Only prefix operators and `**` group from the right."""
PRIORITY |= dict.fromkeys(("power", "prefix_operation"), len(_RULES))
_LEVELS = {operator: PRIORITY[rule] for rule, operators in _INFIX.items() for operator in operators}
_MAX_NODES = 200_000


class NodePool(dict[tuple[Any, ...], ParseNode]):
    """Maps `(rule, *children)`, as the tables reduce it, to the one node that the grammar has for it."""

    def __init__(self, families: Mapping[str, str]) -> None:
        self._families = families

    def __missing__(self, key: tuple[Any, ...]) -> ParseNode:
        rule, children = key[0], key[1:]
        if rule == "expression" and len(children) > 1:
            node = self._expression(children)
        elif rule == "call_stmt" and children[1].symbol == "reference":
            node = self._call(children)
        else:
            node = ParseNode(self._families[children[0].symbol] if rule == ANY_BUILTIN else rule, children)
        if len(self) > _MAX_NODES:
            self.clear()
        if len(children) < 100:
            self[key] = node
        return node

    def _operation(self, rule: str, *children: ParseNode) -> ParseNode:
        return self["expression", self[rule, *children]]

    def _expression(self, row: Sequence[ParseNode]) -> ParseNode:
        """Group a row of operands and operators, from the tightest priority to the loosest."""
        row = self._powers(row)
        for level in sorted({_LEVELS[operator.symbol] for operator in row[1::2]}, reverse=True):
            rule, grouped, run = _RULES[level], [], [row[0]]
            for operator, operand in zip(row[1::2], row[2::2]):
                if _LEVELS[operator.symbol] != level:
                    grouped += [self._operation(rule, *run) if run[1:] else run[0], operator]
                    run = [operand]
                elif rule == "relation":
                    run = [self._operation(rule, run[0], operator, operand)]
                else:
                    run += [operator, operand]
            row = [*grouped, self._operation(rule, *run) if run[1:] else run[0]]
        return row[0]

    def _powers(self, row: Sequence[ParseNode]) -> list[ParseNode]:
        """Apply prefix operators and `**` from the right. Expressions and infix operators then alternate."""
        done: list[ParseNode] = []
        for index in reversed(range(len(row))):
            node = row[index]
            if not _is_operator(node):
                done.append(self["expression", node])
                if len(done) > 1 and done[-2].symbol == "POWER":
                    done[-3:] = [self._operation("power", *reversed(done[-3:]))]
            elif index == 0 or _is_operator(row[index - 1]):
                done[-1] = self._operation("prefix_operation", node, done[-1])
            else:
                done.append(node)
        return done[::-1]

    def _call(self, children: Sequence[ParseNode]) -> ParseNode:
        """The tables take the arguments of `CALL P(X)` for subscripts of P."""
        keyword, reference, *rest = children
        *qualifiers, component = reference.children
        *name, arguments = component.children
        if name and rest[0].symbol != "call_arguments":
            reference = self["reference", *qualifiers, self["component", *name]]
            rest.insert(0, self["call_arguments", *arguments.children])
        return ParseNode("call_stmt", (keyword, reference, *rest))


def _is_operator(node: ParseNode) -> bool:
    return node.symbol in _LEVELS or node.symbol == "POWER"
