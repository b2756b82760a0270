"""Walks a program's statements, with a method for each rule that has something to check."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager

from branchline.languages.pli.semantics.checker import files, loops
from branchline.languages.pli.semantics.checker.expressions import (
    ExpressionChecker,
    ExpressionValue,
    accepted_by,
    noun,
)
from branchline.languages.pli.semantics.declarations import Declarations, is_loop
from branchline.languages.pli.semantics.feasibility import DECLARATIVES, JUMPS
from branchline.languages.pli.semantics.symbols import SymbolEntry, name_of, names_in
from branchline.languages.pli.syntax.tree import SyntaxNode

_OPERANDS = {
    "file_option": "file",
    "in_option": "area",
    "set_option": "locator",
    "thread_option": "task",
    "condition": "file",
    "if_stmt": "data",
    "while_option": "data",
    "until_option": "data",
    "range": "number",
    "delay_stmt": "number",
    "skip_option": "number",
    "display_stmt": "data",
}
"""The kind of value that the expression or reference directly in each of these rules must have."""
_HOST_VARIABLE = re.compile(r"'[^']*'|:([\w$#@]+(?:\.[\w$#@]+)*)")


class StatementChecker:
    def __init__(self, declarations: Declarations) -> None:
        self.declarations, self.report = declarations, declarations.report
        self.expressions = ExpressionChecker(declarations)
        self.groups: list[tuple[SyntaxNode, list[str]]] = []
        """The DO groups around the present statement in its own block, with their labels."""
        self._labels: list[str] = []

    def visit(self, node: SyntaxNode) -> None:
        if node in self.declarations.blocks:
            with self._inside(node):
                self._children(node)
        elif node.symbol in files.STATEMENTS:
            self._transmission(node)
        else:
            getattr(self, f"_{node.symbol}", self._children)(node)

    def _children(self, node: SyntaxNode) -> None:
        for child in node.children:
            if child.symbol in ("expression", "reference"):
                role = f"what follows {node.children[0].text.upper()}"
                self.expressions.expect(child, _OPERANDS.get(node.symbol, "any"), role)
            elif child.symbol.startswith("foreign_"):
                self.report(child, "this is not Enterprise PL/I")
            elif child.children:
                self.visit(child)

    @contextmanager
    def _inside(self, node: SyntaxNode) -> Iterator[None]:
        outer = self.expressions.block, self.groups
        self.expressions.block, self.groups = self.declarations.blocks[node], []
        yield
        self.expressions.block, self.groups = outer

    # Control

    def _block(self, node: SyntaxNode) -> None:
        reachable, labels = True, []
        for statement in node.children:
            kind = statement.symbol
            if kind == "prefix":
                labels = [name_of(label) for label in statement.all("label")]
                reachable = reachable or bool(labels)
                continue
            if kind == "entry_stmt" and (self.groups or node.context[-1] != "procedure"):
                self.report(statement, "an ENTRY statement must stand directly in a procedure")
            if not reachable and kind not in DECLARATIVES and kind != "null_stmt":
                self.report(statement, "this statement follows a jump, so it is never reached")
            if kind not in DECLARATIVES or kind in ("entry_stmt", "macro_stmt"):
                reachable = kind not in JUMPS
            self._labels, labels = labels, []
            self.visit(statement)

    def _do_group(self, node: SyntaxNode) -> None:
        if is_loop(node) and loops.is_endless(node, self.expressions.block):
            self.report(node.children[0], "this loop never ends")
        self.groups.append((node, self._labels))
        self._children(node)
        self.groups.pop()

    def _then_clause(self, node: SyntaxNode) -> None:
        """The DO of `THEN DO;` is a group that LEAVE can leave."""
        outer = self.groups
        self.groups = [*outer, (node, [])] if node.child("end_stmt") else outer
        self._children(node)
        self.groups = outer

    _else_clause = _when_clause = _otherwise_clause = _then_clause

    def _leave_stmt(self, node: SyntaxNode) -> None:
        verb, label = node.children[0].symbol, name_of(node)
        groups = [group for group, labels in self.groups if not label or label in labels]
        if not groups:
            self.report(
                node, f"{verb} is in no DO group {f'labelled {label} ' if label else ''}of its own block"
            )
        elif verb == "ITERATE" and not any(map(is_loop, groups)):
            self.report(node, "ITERATE needs a DO group that repeats")

    _iterate_stmt = _leave_stmt

    def _goto_stmt(self, node: SyntaxNode) -> None:
        label = self.expressions.expect(node.children[1], "label", "the target of GOTO").symbol
        own = label and label in self.expressions.block.names.get(label.name, ())
        if label and own and not set(label.loops) <= {group for group, _ in self.groups}:
            self.report(node, f"{label.name} is inside a loop, which GOTO cannot enter")

    def _return_stmt(self, node: SyntaxNode) -> None:
        block = self.expressions.block
        while block.node.symbol == "begin_block" and block.parent:
            block = block.parent
        has_value = node.child("expression") is not None
        if block.node.symbol == "on_unit":
            self.report(node, "an ON-unit cannot RETURN")
        elif has_value not in block.returns:
            self.report(
                node, "this procedure has no RETURNS" if has_value else "this function must return a value"
            )
        self._children(node)

    def _call_stmt(self, node: SyntaxNode) -> None:
        callee = node.children[1]
        if callee.symbol == "builtin_subroutine":
            self.expressions.builtin(callee, node.child("call_arguments"))
        elif not (
            value := self.expressions.reference(callee, called=True, given=node.child("call_arguments"))
        ).suits("entry"):
            self.report(callee, f"CALL needs a procedure, not {noun(value.kind)}")

    def _condition(self, node: SyntaxNode) -> None:
        for symbol in self.expressions.block.find([name]) if (name := name_of(node)) else ():
            if symbol.kind != "condition":
                self.report(node, f"{name} is no CONDITION")
        self._children(node)

    def _attach_stmt(self, node: SyntaxNode) -> None:
        self.expressions.expect(node.children[1], "entry", "what ATTACH starts")
        self._children(node)

    def _fetched(self, node: SyntaxNode) -> None:
        for token in node.all("NAME"):
            symbol = self.expressions.find(token, [token.text.upper()])
            if symbol and (symbol.kind != "entry" or symbol.constant):
                self.report(token, f"{symbol.name} is no external ENTRY")
        self._children(node)

    _release_stmt = _fetched

    # Values and storage

    def _target(self, node: SyntaxNode) -> ExpressionValue:
        value = self.expressions.value(node)
        symbol = value.symbol
        if symbol and (symbol.constant or symbol.attributes.keys() & {"VALUE", "NONASSIGNABLE", "CONDITION"}):
            self.report(node, f"{symbol.name} is a constant")
        return value

    def _assignment_stmt(self, node: SyntaxNode) -> None:
        source, *others = map(self.expressions.value, node.all("expression"))
        for target in map(self._target, node.all("target")):
            name = target.symbol.name if target.symbol else "this target"
            clears = target.kind == "locator" and "".join(t.text for t in node.children[-2].tokens()) == "''"
            if not source.suits(accepted_by(target)) and not clears and not node.child("compound_operator"):
                self.report(node, f"{noun(source.kind)} cannot be assigned to {name}")
            elif source.array and target.array is False and target.kind != "structure" and not others:
                self.report(node, f"an array cannot be assigned to {name}")
            elif source.kind == "structure" and target.kind == "data":
                self.report(node, f"a structure cannot be assigned to {name}")

    def _allocation(self, node: SyntaxNode) -> None:
        level = node.child("level")
        symbol = self.expressions.find(node, [name_of(node)])
        if symbol and not (level and symbol.parent) and self._is_dynamic(node, symbol, "ALLOCATE"):
            based = symbol.attributes.get("BASED")
            if based and not (based.child("expression") or node.child("set_option")):
                self.report(node, f"{symbol.name} is BASED on no pointer, so ALLOCATE needs SET")
            elif based and (node.child("dimensions") or node.child("attributes")):
                self.report(node, f"{symbol.name} is BASED, so ALLOCATE cannot give it bounds or attributes")
            elif not based and (node.child("set_option") or node.child("in_option")):
                self.report(node, f"{symbol.name} is CONTROLLED, so ALLOCATE takes neither SET nor IN")
        self._children(node)

    def _freed(self, node: SyntaxNode) -> None:
        if symbol := self.expressions.value(node.children[0]).symbol:
            self._is_dynamic(node, symbol, "FREE")
        for option in node.all("in_option"):
            self.visit(option)

    def _is_dynamic(self, node: SyntaxNode, symbol: SymbolEntry, verb: str) -> bool:
        dynamic = not symbol.attributes.keys().isdisjoint({"BASED", "CONTROLLED"})
        if not dynamic:
            self.report(node, f"{verb} needs a CONTROLLED or BASED variable, which {symbol.name} is not")
        return dynamic

    def _initial_attribute(self, node: SyntaxNode) -> None:
        if routine := node.child("reference"):
            self.expressions.reference(routine, called=True)
        else:
            self._children(node)

    def _option(self, node: SyntaxNode) -> None:
        """The names in OPTIONS are no variables."""

    def _macro_stmt(self, node: SyntaxNode) -> None:
        known = {name for each in node.walk() if each.symbol == "declare_stmt" for name in names_in(each)}
        for each in node.walk():
            if each.symbol == "macro_assignment" and (name := name_of(each.children[0])) not in (
                known | self.declarations.macro_names
            ):
                self.report(each, f"{name} is not declared with %DECLARE")

    # Input and output

    def _transmission(self, node: SyntaxNode) -> None:
        options = files.options_of(node)
        if "file_option" in options:
            file = self.expressions.value(options["file_option"].children[2]).symbol
            for message in files.errors(node.symbol, options, file) if file and file.kind == "file" else ():
                self.report(node, message)
        if node.symbol == "locate_stmt":
            record = self.expressions.find(node, [name_of(node)])
            if record and "BASED" not in record.attributes:
                self.report(node, f"LOCATE needs a BASED variable, which {record.name} is not")
        self._children(node)

    def _edited_output(self, node: SyntaxNode) -> None:
        if not any(each.symbol == "data_format" for each in node.children[1].walk()):
            self.report(node, "this format list has no format for data")
        self._children(node)

    _edited_input = _edited_output

    def _data_format(self, node: SyntaxNode) -> None:
        if remote := node.child("reference"):
            label = self.expressions.value(remote)
            if not label.suits("format") and not (
                label.symbol and "LABEL" in label.symbol.attributes and not label.symbol.constant
            ):
                self.report(remote, "R needs the label of a FORMAT statement")
            elif (
                label.symbol
                and label.symbol.constant
                and label.symbol.name not in self.expressions.block.names
            ):
                self.report(remote, "R needs a FORMAT statement of its own block")
        else:
            self._children(node)

    def _exec_stmt(self, node: SyntaxNode) -> None:
        command = node.child("COMMAND_TEXT")
        for name in (
            filter(None, _HOST_VARIABLE.findall(command.text)) if command and node.child("SQL") else ()
        ):
            self.expressions.find(node, name.upper().split("."))
