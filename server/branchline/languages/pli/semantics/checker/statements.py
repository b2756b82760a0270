"""Walks a program's statements, with a method for each rule that has something to check."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from branchline.languages.pli.semantics.attributes import integer, name_of, names_in
from branchline.languages.pli.semantics.checker import commands, files, loops
from branchline.languages.pli.semantics.checker.expressions import (
    ExpressionChecker,
    ExpressionValue,
    accepted_by,
    noun,
)
from branchline.languages.pli.semantics.checker.loops import is_loop
from branchline.languages.pli.semantics.checker.program import CheckedProgram
from branchline.languages.pli.semantics.feasibility import DECLARATIVES, JUMPS
from branchline.languages.pli.semantics.symbols import LabelEntry, SymbolEntry
from branchline.languages.pli.semantics.types import FILE_ATTRIBUTES, VARYING_ATTRIBUTES
from branchline.languages.pli.syntax.tree import SyntaxNode

_OPERANDS = {
    "file_option": "file",
    "in_option": "area",
    "set_option": "locator",
    "thread_option": "task",
    "condition": "file",
    "range": "number",
    "delay_stmt": "number",
    "skip_option": "number",
    "display_stmt": "data",
}
"""The category of value that the expression or reference directly in each of these rules must have."""
UNREACHED = "this statement follows a jump, so it is never reached"
_CONDITIONS = ("if_stmt", "while_option", "until_option")
_BLOCKS = ("procedure", "package", "begin_block", "on_unit")
_NOT_WITH_STRING = frozenset({"skip_option", "PAGE", "LINE", "COLUMN", "L", "G"})


class StatementChecker:
    def __init__(self, program: CheckedProgram) -> None:
        self.program, self.report = program, program.report
        self.expressions = ExpressionChecker(program)
        self._block_rule = "procedure"
        """The innermost procedure or ON-unit."""
        self.groups: list[tuple[SyntaxNode, list[str]]] = []
        """The DO groups around the present statement in its own block, with their labels."""
        self._labels: list[str] = []

    def check(self, root: SyntaxNode) -> None:
        if any(phrase.has("opening") for parsed in self.program.source.parses for phrase in parsed.phrases):
            for node in root.walk():
                if node.symbol == "opening":
                    self._open(node)
        self.visit(root)

    def visit(self, node: SyntaxNode) -> None:
        if node.symbol in _BLOCKS:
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
                if node.symbol in _CONDITIONS:
                    self.expressions.condition(child, role)
                elif node.symbol in ("output_item", "return_stmt", "range"):
                    self.expressions.read(child, _OPERANDS.get(node.symbol, "any"), role)
                else:
                    self.expressions.expect(child, _OPERANDS.get(node.symbol, "any"), role)
            elif child.symbol.startswith("foreign_"):
                self.report(child, "this is not Enterprise PL/I")
            elif child.children:
                self.visit(child)

    @contextmanager
    def _inside(self, node: SyntaxNode) -> Iterator[None]:
        outer = self._block_rule, self.groups
        self._block_rule, self.groups = outer[0] if node.symbol == "begin_block" else node.symbol, []
        yield
        self._block_rule, self.groups = outer

    # Control

    def _block(self, node: SyntaxNode) -> None:
        reachable, labels = True, []
        for statement in node.children:
            rule = statement.symbol
            if rule == "prefix":
                labels = [name_of(label) for label in statement.all("label")]
                reachable = reachable or bool(labels)
                continue
            if rule == "entry_stmt" and (self.groups or node.context[-1] != "procedure"):
                self.report(statement, "an ENTRY statement must stand directly in a procedure")
            if not reachable and rule not in DECLARATIVES and rule != "null_stmt":
                self.report(statement, UNREACHED)
            if rule not in DECLARATIVES or rule in ("entry_stmt", "macro_stmt"):
                reachable = rule not in JUMPS
            self._labels, labels = labels, []
            self.visit(statement)

    def _do_group(self, node: SyntaxNode) -> None:
        if is_loop(node) and loops.is_endless(node, self.program.scope(node)):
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
        if isinstance(label, LabelEntry) and label.statement is not None:
            loop = self.program.table.loops[label.statement]
            if loop and not loop.first < node.statement <= loop.last:
                self.report(node, f"{label.name} is inside a loop, which GOTO cannot enter")

    def _return_stmt(self, node: SyntaxNode) -> None:
        body, has_value = self.program.scope(node).procedure, node.child("expression") is not None
        entries = [entry for entry, _, scope in self.program.table.entry_points if scope is body]
        if self._block_rule == "on_unit":
            self.report(node, "an ON-unit cannot RETURN")
        elif all(("returns" in entry.attributes) != has_value for entry in entries):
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
            self.report(callee, f"CALL needs a procedure, not {noun(value.category)}")

    def _condition(self, node: SyntaxNode) -> None:
        for symbol in self.program.scope(node).find((name,)) if (name := name_of(node)) else ():
            if symbol.category != "condition":
                self.report(node, f"{name} is no CONDITION")
        self._children(node)

    def _signal_stmt(self, node: SyntaxNode) -> None:
        if node.children[1].child("ANYCONDITION"):
            self.report(node, "ANYCONDITION cannot be signalled (IBM1780)")
        self._children(node)

    def _on_stmt(self, node: SyntaxNode) -> None:
        unit = node.children[-1].children
        if (
            unit
            and unit[0].symbol == "block"
            and (prefix := unit[0].child("prefix"))
            and prefix.child("label")
        ):
            self.report(prefix, "an ON-unit cannot have a label (IBM1913)")
        self._children(node)

    def _procedure_stmt(self, node: SyntaxNode) -> None:
        if {"MAIN", "FROMALIEN"} <= {token.symbol for token in node.tokens()}:
            self.report(node, "a MAIN procedure cannot be FROMALIEN (IBM1675)")
        self._children(node)

    def _exports(self, node: SyntaxNode) -> None:
        names = list(map(name_of, node.all("export")))
        for name in names:
            if names.count(name) > 1 or not self.program.table.opened[node.statement].names.get(name):
                self.report(
                    node, f"{name} must be a procedure of the package, exported once (IBM1324, IBM1325)"
                )

    def _attach_stmt(self, node: SyntaxNode) -> None:
        entry = self.expressions.expect(node.children[1], "entry", "what ATTACH starts").symbol
        if (
            isinstance(entry, LabelEntry)
            and self.program.table.scopes[entry.statement or 0].rule == "procedure"
        ):
            self.report(node, "ATTACH cannot start a nested procedure (IBM2009)")
        self._children(node)

    def _fetched(self, node: SyntaxNode) -> None:
        for token in node.all("NAME"):
            symbol = self.expressions.find(token, (token.text.upper(),))
            if symbol and (symbol.category != "entry" or symbol.constant):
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
        source, *others = map(self.expressions.read, node.all("expression"))
        for target in map(self._target, node.all("target")):
            name = target.symbol.name if target.symbol else "this target"
            clears = (
                target.category == "locator" and "".join(t.text for t in node.children[-2].tokens()) == "''"
            )
            if not source.suits(accepted_by(target)) and not clears and not node.child("compound_operator"):
                self.report(node, f"{noun(source.category)} cannot be assigned to {name}")
            elif source.array and target.array is False and target.category != "structure" and not others:
                self.report(node, f"an array cannot be assigned to {name}")
            elif source.category == "structure" and target.category == "data":
                self.report(node, f"a structure cannot be assigned to {name}")
            elif target.symbol and (message := self._mismatch(node, source, target.symbol)):
                self.report(node, message)

    def _mismatch(self, node: SyntaxNode, source: ExpressionValue, target: SymbolEntry) -> str | None:
        operator, given = node.child("compound_operator"), source.symbol
        is_bit = target.kind in ("", "STRUCTURE") or (
            target.kind == "BIT" and target.attributes.size in ("", "(1)")
        )
        if (
            operator
            and operator.child("APPEND")
            and target.kind
            and not VARYING_ATTRIBUTES & target.attributes.keys()
        ):
            return f"||= needs a VARYING string, which {target.name} is not (IBM1673)"
        if node.all("expression")[0].child("relation") and not is_bit and not self.program.allows("LAXIF"):
            return f"a comparison needs parentheses to be assigned to {target.name} (IBM2451)"
        if node.child("NAME_KEYWORD"):
            return (
                f"BY NAME needs a structure, which {target.name} is not (IBM1682)"
                if target.kind not in ("", "STRUCTURE")
                else None
            )
        if given and given.members and target.members and len(given.members) != len(target.members):
            return f"{given.name} and {target.name} differ in their number of members (IBM1637)"
        for offset in (
            each
            for each in (given, target)
            if given and each and {given.kind, target.kind} == {"POINTER", "OFFSET"}
        ):
            if offset.kind == "OFFSET" and not offset.attributes["OFFSET"].child("reference"):
                return f"{offset.name} names no AREA, so it does not convert to or from a pointer (IBM1679)"
        return None

    def _allocation(self, node: SyntaxNode) -> None:
        level = node.child("level")
        symbol = self.expressions.find(node, (name_of(node),))
        if symbol and not (level and symbol.parent) and self._is_dynamic(node, symbol, "ALLOCATE"):
            based = symbol.attributes.get("BASED")
            if based and not (based.child("expression") or node.child("set_option")):
                self.report(node, f"{symbol.name} is BASED on no pointer, so ALLOCATE needs SET")
            elif based and (node.child("dimensions") or node.child("attributes")):
                self.report(node, f"{symbol.name} is BASED, so ALLOCATE cannot give it bounds or attributes")
            elif not based and (node.child("set_option") or node.child("in_option")):
                self.report(node, f"{symbol.name} is CONTROLLED, so ALLOCATE takes neither SET nor IN")
            elif not based and not self.program.allows("LAXCTL") and _overrides_a_constant(node, symbol):
                self.report(
                    node,
                    f"{symbol.name} has a constant extent, so ALLOCATE cannot give one (IBM2063)",
                )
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
                known | self.program.macro_names
            ):
                self.report(each, f"{name} is not declared with %DECLARE")

    # Input and output

    def _open(self, opening: SyntaxNode) -> None:
        options = files.options_of(opening)
        if file := self.expressions.value(options["file_option"].children[2]).symbol:
            self.program.opened_as[file.name].update(FILE_ATTRIBUTES & options.keys())
            if pair := files.opening_error(file.attributes, options):
                self.report(opening, f"{file.name} cannot be both {pair}")

    def _transmission(self, node: SyntaxNode) -> None:
        options = files.options_of(node)
        if "file_option" in options:
            file = self.expressions.value(options["file_option"].children[2]).symbol
            if file and file.category == "file":
                opened_as, is_variable = (
                    self.program.opened_as[file.name],
                    self.program.is_parameter(file, node),
                )
                for message in files.errors(node.symbol, options, file, opened_as, is_variable=is_variable):
                    self.report(node, message)
        if "STRING" in options and any(each.symbol in _NOT_WITH_STRING for each in node.walk()):
            self.report(node, "a STRING has no lines or pages (IBM1818, IBM1846)")
        if (
            node.symbol == "get_stmt"
            and "DATA" in options
            and any(each.symbol == "arguments" for each in options["DATA"].walk())
        ):
            self.report(node, "GET DATA cannot name an element of an array (IBM1840)")
        if node.symbol == "locate_stmt":
            record = self.expressions.find(node, (name_of(node),))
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
                and label.symbol.name not in self.program.scope(node).names
            ):
                self.report(remote, "R needs a FORMAT statement of its own block")
        else:
            self._children(node)

    def _exec_stmt(self, node: SyntaxNode) -> None:
        words = self.program.source.words_of(node.statement)
        words = words[words.index(node.children[1].symbol) :]
        for message in commands.errors(words):
            self.report(node, message)
        for names in commands.host_variables(words):
            self.expressions.find(node, names)


def _overrides_a_constant(allocation: SyntaxNode, symbol: SymbolEntry) -> bool:
    dimensions = allocation.child("dimensions")
    pairs = list(zip(dimensions.all("bounds") if dimensions else (), symbol.attributes.bounds))
    for given in (each for each in allocation.walk() if each.symbol == "string_attribute"):
        pairs += [(given, declared) for name, declared in symbol.attributes.items() if given.child(name)]
    return any(
        integer(old) is not None and not new.child("ASTERISK")
        for given, declared in pairs
        for new, old in zip(given.all("extent")[::-1], declared.all("extent")[::-1])
    )
