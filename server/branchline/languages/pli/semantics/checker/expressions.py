"""What each expression refers to, and what category of value it has."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from branchline.languages.pli.semantics.attributes import Attributes, extents, integer, name_of, names_in
from branchline.languages.pli.semantics.builtins import signatures
from branchline.languages.pli.semantics.calls import parameters_of
from branchline.languages.pli.semantics.checker import builtins
from branchline.languages.pli.semantics.checker.program import CheckedProgram
from branchline.languages.pli.semantics.symbol_table import SymbolTable
from branchline.languages.pli.semantics.symbols import STANDARD_FILES, LabelEntry, QualifiedName, SymbolEntry
from branchline.languages.pli.semantics.types import ARITHMETIC_ATTRIBUTES
from branchline.languages.pli.syntax import reader
from branchline.languages.pli.syntax.priorities import PRIORITY
from branchline.languages.pli.syntax.tree import Subtree, SyntaxNode
from branchline.settings import SourceFormat

_SUPPLIED = re.compile(r"SQL\w*|EIB\w+|DFH\w+|DIB\w+|CEE\w+")
"""Names that the SQL, CICS and DL/I translators and the system's own include members declare."""
_HEX_DIGITS = {"HEX_STRING": 2, "HEX_WIDE_STRING": 4, "HEX_GRAPHIC_STRING": 4}
"""How many digits make one character."""
_NUMERAL = re.compile(r"""['"] *([+-]?(\d+\.?\d*|\.\d+)(E[+-]?\d+)?B?I?)* *['"]""", re.I)
_TYPE_FUNCTIONS = {"BIND": "handle", "NEW": "handle", "FIRST": "ordinal", "LAST": "ordinal", "SIZE": "data"}
_NOUNS = {
    "data": "a number or string",
    "locator": "a pointer or offset",
    "text": "a string that is no number",
}


class ExpressionValue(NamedTuple):
    category: str
    """As in `CATEGORY_OF`, or `text` for a string constant that cannot be converted to a number."""
    symbol: SymbolEntry | None = None
    """The variable, if the expression is just a reference."""
    array: bool | None = False
    """None where that is not known."""

    def suits(self, wanted: str) -> bool:
        if "any" in (wanted, self.category) or wanted == self.category:
            return True
        match wanted:
            case "variable":
                return self.symbol is not None
            case "array":
                return self.array is not False
            case "number":
                return self.category in ("data", "structure")
            case "data":
                return self.category in ("text", "structure")
        return False


UNKNOWN = ExpressionValue("any", array=None)


def noun(category: str) -> str:
    return _NOUNS.get(category, f"{'an' if category[0] in 'aeo' else 'a'} {category}")


def accepted_by(target: ExpressionValue) -> str:
    """The category of value that can be assigned to it."""
    if target.symbol and target.category == "data":
        return _accepted(target.symbol.attributes)
    return "any" if target.category == "structure" else target.category


def _accepted(attributes: Attributes) -> str:
    if not ARITHMETIC_ATTRIBUTES.isdisjoint(attributes):
        return "number"
    return "any" if attributes.category == "structure" else attributes.category


class ExpressionChecker:
    def __init__(self, program: CheckedProgram) -> None:
        self.program, self.report = program, program.report

    def read(self, node: SyntaxNode, wanted: str = "any", role: str = "") -> ExpressionValue:
        """An expression that is used for its value alone, so that it cannot set a variable."""
        value = self.expect(node, wanted, role)
        if value.symbol:
            self.program.reads[value.symbol.name].append(node.statement)
            reference = next(each for each in node.walk() if each.symbol == "reference")
            for qualifier in reference.all("component")[:-1]:
                self.program.locates[name_of(qualifier)].append(node.statement)
        return value

    def condition(self, node: SyntaxNode, role: str) -> None:
        if (
            self.read(node, "data", role).suits("data")
            and not self.program.allows("LAXIF")
            and not self._may_be_a_bit(node)
        ):
            self.report(node, f"{role} must be a comparison or a BIT(1) value (IBM1274)")

    def _may_be_a_bit(self, node: SyntaxNode) -> bool:
        inner = node.children[0]
        match inner.symbol:
            case "parenthesized" | "and_operation" | "or_operation" | "prefix_operation":
                is_sign = inner.children[0].symbol in ("PLUS", "MINUS")
                return not is_sign and all(map(self._may_be_a_bit, inner.all("expression")))
            case "reference":
                found = self.program.scope(inner).find(tuple(map(name_of, inner.all("component"))))
                types = [each.attributes.result or each.attributes for each in found]
                return all(
                    each.kind in ("", "ENTRY") or (each.kind == "BIT" and each.length == 1) for each in types
                )
            case "builtin_call":
                return signatures()[inner.children[0].children[0].symbol].kind in ("", "BIT", "string")
            case "string":
                return inner.children[0].text.upper().replace('"', "'") in ("'0'B", "'1'B")
        return inner.symbol in ("relation", "type_function")

    def expect(self, node: SyntaxNode, wanted: str, role: str) -> ExpressionValue:
        value = self.value(node)
        if not value.suits(wanted):
            self.report(node, f"{role} must be {noun(wanted)}, not {noun(value.category)}")
        return value

    def value(self, node: SyntaxNode) -> ExpressionValue:
        children = node.children
        match node.symbol:
            case "reference":
                return self.reference(node)
            case "prefix_operation":
                return self.read(children[1], "data", "the operand of a sign")._replace(symbol=None)
            case rule if rule in PRIORITY:
                return self._operation(node)
            case "builtin_call" | "target" if children[0].symbol != "reference":
                return self.builtin(children[0], node.child("builtin_arguments"))
            case "parenthesized":
                return self.value(children[1])._replace(symbol=None)
            case "string":
                token = children[0]
                digits = _HEX_DIGITS.get(token.symbol)
                if digits and len(re.sub(r"[ _]", "", token.text[1:].split(token.text[0])[0])) % digits:
                    self.report(node, f"this constant needs a multiple of {digits} digits (IBM1428)")
                is_text = token.symbol == "CHARACTER_STRING" and not _NUMERAL.fullmatch(token.text)
                return ExpressionValue("text" if is_text else "data")
            case "type_function":
                if not self.program.scope(node).find(names := names_in(children[3])):
                    self.report(node, f"{'.'.join(names)} is no defined type")
                for expression in node.all("expression"):
                    self.value(expression)
                return ExpressionValue(_TYPE_FUNCTIONS.get(children[0].symbol, "any"))
            case "number" | "repeated_string" | "ISUB":
                return ExpressionValue("data")
        return self.value(children[0]) if children else UNKNOWN

    def _operation(self, node: SyntaxNode) -> ExpressionValue:
        values = [self.read(operand) for operand in node.children[::2]]
        categories = {value.category for value in values}
        if node.symbol == "relation":
            left, right = values
            if not (left.suits(right.category) or right.suits(left.category)):
                self.report(node, f"{noun(left.category)} cannot be compared with {noun(right.category)}")
            elif categories & {"label", "entry", "file", "format"} and node.children[1].symbol not in (
                "EQUAL",
                "NOT_EQUAL",
            ):
                self.report(node, f"{noun(left.category)} can be compared only for equality (IBM1242)")
            elif categories & {"area", "task"}:
                self.report(node, f"{noun(left.category)} cannot be compared (IBM1735, IBM1739)")
        elif node.symbol in ("sum", "product", "power"):
            valid = {"data", "any", "structure", *(("locator", "handle") if node.symbol == "sum" else ())}
            if wrong := sorted(categories - valid):
                self.report(node, f"there is no arithmetic on {noun(wrong[0])}")
        elif wrong := sorted(categories - {"data", "text", "any", "structure"}):
            self.report(
                node, f"{noun(wrong[0])} cannot be an operand of a string or bit operator (IBM1733, IBM1781)"
            )
        is_address = node.symbol == "sum" and not categories.isdisjoint({"locator", "handle", "any"})
        return ExpressionValue(
            "any" if is_address else "data", array=False if all(v.array is False for v in values) else None
        )

    def builtin(self, word: SyntaxNode, arguments: SyntaxNode | None) -> ExpressionValue:
        name = word.children[0].symbol
        signature, given = signatures()[name], arguments.all("argument") if arguments else []
        if not signature.takes(len(given)):
            self.report(word, f"{name} takes {signature.describe()}, not {len(given)}")
            return UNKNOWN
        values = []
        for index, argument in enumerate(given):
            wanted = signature.parameters[min(index, len(signature.parameters) - 1)]
            if wanted == "variable" or name == "UNSPEC":
                values.append(
                    self.variable(argument, f"argument {index + 1} of {name}", needed=name != "UNSPEC")
                )
            else:
                values.append(self.expect(argument, wanted, f"argument {index + 1} of {name}"))
        for message in builtins.errors(self.program, word, [value.symbol for value in values]):
            self.report(word, message)
        return ExpressionValue(
            signature.result, array=False if all(v.array is False for v in values) else None
        )

    def variable(self, node: SyntaxNode, role: str, *, needed: bool = True) -> ExpressionValue:
        """A reference that is only measured or addressed, so that a based one needs no pointer."""
        inner = node
        while inner.symbol != "reference" and len(inner.children) == 1:
            inner = inner.children[0]
        if inner.symbol == "reference":
            return self.reference(inner, located=True)
        return self.expect(node, "variable" if needed else "any", role)

    def find(self, node: SyntaxNode, names: QualifiedName) -> SymbolEntry | None:
        """None for a name that is reported, or that is declared where the checker cannot see."""
        found, spelled = self.program.scope(node).find(names), ".".join(names)
        if len(found) > 1:
            self.report(node, f"{spelled} is ambiguous; qualify it")
        elif found:
            return found[0]
        elif spelled in STANDARD_FILES:
            return standard_file(spelled)
        elif not (_SUPPLIED.fullmatch(names[0]) or names[0] in self.program.macro_names):
            self.report(node, f"{spelled} is not declared")
        return None

    def reference(
        self,
        node: SyntaxNode,
        *,
        located: bool = False,
        called: bool = False,
        given: SyntaxNode | None = None,
    ) -> ExpressionValue:
        locator, components = node.child("locator"), node.all("component")
        lists = [each.all("argument") for component in components for each in component.all("arguments")]
        lists += [given.all("argument")] if given else []
        names = tuple(map(name_of, components))
        if names[0] in ("DFHRESP", "DFHVALUE"):  # The CICS translator replaces them, argument and all.
            return ExpressionValue("data")
        values = [[self.value(argument) for argument in arguments] for arguments in lists]
        if locator and locator.children[1].symbol == "HANDLE_TO":
            return self._through_handle(locator, names)
        if locator:
            self.read(locator.children[0], "locator", "what stands before ->")
        symbol = self.find(node, names)
        if symbol is None:
            return UNKNOWN
        based = symbol.major.attributes.get("BASED")
        if locator and not based:
            self.report(node, f"{symbol.name} is not BASED, so no pointer can qualify it")
        elif based and not (locator or located or based.child("expression")):
            self.report(node, f"{symbol.name} is BASED on no pointer, so it needs one with ->")
        bounds = [each for outer in reversed(list(symbol.lineage())) for each in outer.attributes.bounds]
        if symbol.category == "entry":
            invoked = lists[-1] if len(lists) > bool(bounds) else [] if called else None
            return self._invocation(node, symbol, invoked, values[-1] if invoked else [], called)
        return self._element(
            node, symbol, bounds, [argument for arguments in lists for argument in arguments]
        )

    def _through_handle(self, locator: SyntaxNode, names: QualifiedName) -> ExpressionValue:
        handle = self.expect(locator.children[0], "handle", "what stands before =>").symbol
        if handle and "HANDLE" in handle.attributes:
            for member in self.program.scope(locator).find(names_in(handle.attributes["HANDLE"])):
                if member.members and not _holds(member, names[0]):
                    self.report(locator, f"{member.name} has no member {names[0]}")
        return UNKNOWN

    def _element(
        self, node: SyntaxNode, symbol: SymbolEntry, bounds: Sequence[Subtree], subscripts: list[SyntaxNode]
    ) -> ExpressionValue:
        if isinstance(symbol, LabelEntry) and len(subscripts) == symbol.rank:
            return ExpressionValue(symbol.category, symbol)
        if symbol.category == "any":  # A type or a default may give it dimensions.
            return ExpressionValue("any", symbol, None)
        if subscripts and len(subscripts) != len(bounds) and (bounds or not self.program.has_defaults):
            self.report(node, f"{symbol.name} has {len(bounds)} dimensions, but {len(subscripts)} subscripts")
        for subscript, limits in zip(subscripts, map(extents, bounds)):
            if limits and (index := integer(subscript)) is not None and not limits[0] <= index <= limits[1]:
                self.report(node, f"{symbol.name} has no element {index}")
        whole = (bool(bounds) and not subscripts) or any(each.child("ASTERISK") for each in subscripts)
        return ExpressionValue(
            symbol.category, symbol, whole or (None if self.program.has_defaults else False)
        )

    def _invocation(
        self,
        node: SyntaxNode,
        entry: SymbolEntry,
        arguments: list[SyntaxNode] | None,
        values: list[ExpressionValue],
        called: bool,
    ) -> ExpressionValue:
        """Without arguments, the name of a function may stand for the entry or for its result."""
        returns = entry.attributes.get("returns")
        if "GENERIC" in entry.attributes or (arguments is None and returns):
            return ExpressionValue("any", entry, None)
        if arguments is None:
            return ExpressionValue("entry", entry)
        if called == bool(returns):
            why = "is a function, so CALL cannot" if called else "has no RETURNS, so only CALL can"
            self.report(node, f"{entry.name} {why} run it")
        parameters = parameters_of(entry)
        if parameters is None or any("LIST" in each or "OPTIONAL" in each for each in parameters):
            return UNKNOWN
        if len(parameters) != len(arguments):
            self.report(node, f"{entry.name} takes {len(parameters)} arguments, not {len(arguments)}")
        for number, (value, parameter) in enumerate(zip(values, parameters), 1):
            wanted, role = _accepted(parameter), f"argument {number} of {entry.name}"
            if not value.suits(wanted):
                self.report(node, f"{role} must be {noun(wanted)}, not {noun(value.category)}")
            elif (
                parameter.category == "data"
                and not parameter.bounds
                and (value.array or value.category == "structure")
            ):
                self.report(node, f"{role} must be a scalar (IBM1511)")
        return UNKNOWN


@cache
def standard_file(name: str) -> SymbolEntry:
    direction = "INPUT" if name == "SYSIN" else "OUTPUT PRINT"
    table = SymbolTable(reader.read(f" DCL {name} STREAM {direction};", SourceFormat()))
    return table.outermost.names[name][0]


def _holds(structure: SymbolEntry, name: str) -> bool:
    return any(member.name == name or _holds(member, name) for member in structure.members)
