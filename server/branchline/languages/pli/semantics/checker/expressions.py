"""What each expression refers to, and what kind of value it has."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from branchline.languages.pli.semantics.builtins import signatures
from branchline.languages.pli.semantics.checker.attributes import extents
from branchline.languages.pli.semantics.declarations import Declarations, attributes_of
from branchline.languages.pli.semantics.symbols import (
    ARITHMETIC_ATTRIBUTES,
    KIND_OF,
    BlockScope,
    SymbolEntry,
    integer,
    name_of,
    names_in,
)
from branchline.languages.pli.syntax.priorities import PRIORITY
from branchline.languages.pli.syntax.tree import SyntaxNode

_SUPPLIED = re.compile(r"SQL\w*|EIB\w+|DFH\w+|DIB\w+|CEE\w+")
"""Names that the SQL, CICS and DL/I translators and the system's own include members declare."""
_STANDARD_FILES = {"SYSIN": ("STREAM", "INPUT"), "SYSPRINT": ("STREAM", "OUTPUT", "PRINT")}
_NUMERAL = re.compile(r"""['"] *([+-]?(\d+\.?\d*|\.\d+)(E[+-]?\d+)?B?I?)* *['"]""", re.I)
_TYPE_FUNCTIONS = {"BIND": "handle", "NEW": "handle", "FIRST": "ordinal", "LAST": "ordinal", "SIZE": "data"}
_NOUNS = {
    "data": "a number or string",
    "locator": "a pointer or offset",
    "text": "a string that is no number",
}


class ExpressionValue(NamedTuple):
    kind: str
    """As in `KIND_OF`, or `text` for a string constant that cannot be converted to a number."""
    symbol: SymbolEntry | None = None
    """The variable, if the expression is just a reference."""
    array: bool | None = False
    """None where that is not known."""

    def suits(self, wanted: str) -> bool:
        if "any" in (wanted, self.kind) or wanted == self.kind:
            return True
        match wanted:
            case "variable":
                return self.symbol is not None
            case "array":
                return self.array is not False
            case "number":
                return self.kind in ("data", "structure")
            case "data":
                return self.kind in ("text", "structure")
        return False


UNKNOWN = ExpressionValue("any", array=None)


def noun(kind: str) -> str:
    return _NOUNS.get(kind, f"{'an' if kind[0] in 'aeo' else 'a'} {kind}")


def accepted_by(target: ExpressionValue) -> str:
    """The kind of value that can be assigned to it."""
    if (
        target.symbol
        and target.kind == "data"
        and not ARITHMETIC_ATTRIBUTES.isdisjoint(target.symbol.attributes)
    ):
        return "number"
    return "any" if target.kind == "structure" else target.kind


class ExpressionChecker:
    def __init__(self, declarations: Declarations) -> None:
        self.declarations, self.report = declarations, declarations.report
        self.block: BlockScope = declarations.outermost

    def expect(self, node: SyntaxNode, wanted: str, role: str) -> ExpressionValue:
        value = self.value(node)
        if not value.suits(wanted):
            self.report(node, f"{role} must be {noun(wanted)}, not {noun(value.kind)}")
        return value

    def value(self, node: SyntaxNode) -> ExpressionValue:
        children = node.children
        match node.symbol:
            case "reference":
                return self.reference(node)
            case "prefix_operation":
                return self.expect(children[1], "data", "the operand of a sign")._replace(symbol=None)
            case rule if rule in PRIORITY:
                return self._operation(node)
            case "builtin_call" | "target" if children[0].symbol != "reference":
                return self.builtin(children[0], node.child("builtin_arguments"))
            case "parenthesized":
                return self.value(children[1])._replace(symbol=None)
            case "string":
                token = children[0]
                is_text = token.symbol == "CHARACTER_STRING" and not _NUMERAL.fullmatch(token.text)
                return ExpressionValue("text" if is_text else "data")
            case "type_function":
                if not self.block.find(names := names_in(children[3])):
                    self.report(node, f"{'.'.join(names)} is no defined type")
                for expression in node.all("expression"):
                    self.value(expression)
                return ExpressionValue(_TYPE_FUNCTIONS.get(children[0].symbol, "any"))
            case "number" | "repeated_string" | "ISUB":
                return ExpressionValue("data")
        return self.value(children[0]) if children else UNKNOWN

    def _operation(self, node: SyntaxNode) -> ExpressionValue:
        values = [self.value(operand) for operand in node.children[::2]]
        kinds = {value.kind for value in values}
        if node.symbol == "relation":
            left, right = values
            if not (left.suits(right.kind) or right.suits(left.kind)):
                self.report(node, f"{noun(left.kind)} cannot be compared with {noun(right.kind)}")
        elif node.symbol in ("sum", "product", "power"):
            valid = {"data", "any", "structure", *(("locator", "handle") if node.symbol == "sum" else ())}
            if wrong := sorted(kinds - valid):
                self.report(node, f"there is no arithmetic on {noun(wrong[0])}")
        is_address = node.symbol == "sum" and not kinds.isdisjoint({"locator", "handle", "any"})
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

    def find(self, node: SyntaxNode, names: Sequence[str]) -> SymbolEntry | None:
        """None for a name that is reported, or that is declared where the checker cannot see."""
        found, spelled = self.block.find(names), ".".join(names)
        if len(found) > 1:
            self.report(node, f"{spelled} is ambiguous; qualify it")
        elif found:
            return found[0]
        elif spelled in _STANDARD_FILES:
            return SymbolEntry(spelled, node, dict.fromkeys(_STANDARD_FILES[spelled], node))
        elif not (_SUPPLIED.fullmatch(names[0]) or names[0] in self.declarations.macro_names):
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
        names = [name_of(component) for component in components]
        if names[0] in ("DFHRESP", "DFHVALUE"):  # The CICS translator replaces them, argument and all.
            return ExpressionValue("data")
        values = [[self.value(argument) for argument in arguments] for arguments in lists]
        if locator and locator.children[1].symbol == "HANDLE_TO":
            return self._through_handle(locator, names)
        if locator:
            self.expect(locator.children[0], "locator", "what stands before ->")
        symbol = self.find(node, names)
        if symbol is None:
            return UNKNOWN
        based = symbol.major.attributes.get("BASED")
        if locator and not based:
            self.report(node, f"{symbol.name} is not BASED, so no pointer can qualify it")
        elif based and not (locator or located or based.child("expression")):
            self.report(node, f"{symbol.name} is BASED on no pointer, so it needs one with ->")
        bounds = [each for outer in reversed(list(symbol.lineage())) for each in outer.bounds]
        if symbol.kind == "entry":
            invoked = lists[-1] if len(lists) > bool(bounds) else [] if called else None
            return self._invocation(node, symbol, invoked, values[-1] if invoked else [], called)
        return self._element(
            node, symbol, bounds, [argument for arguments in lists for argument in arguments]
        )

    def _through_handle(self, locator: SyntaxNode, names: list[str]) -> ExpressionValue:
        handle = self.expect(locator.children[0], "handle", "what stands before =>").symbol
        if handle and "HANDLE" in handle.attributes:
            for member in self.block.find(names_in(handle.attributes["HANDLE"])):
                if member.members and not _holds(member, names[0]):
                    self.report(locator, f"{member.name} has no member {names[0]}")
        return UNKNOWN

    def _element(
        self, node: SyntaxNode, symbol: SymbolEntry, bounds: list[SyntaxNode], subscripts: list[SyntaxNode]
    ) -> ExpressionValue:
        if symbol.kind == "any":  # A type or a default may give it dimensions.
            return ExpressionValue("any", symbol, None)
        if subscripts and len(subscripts) != len(bounds) and (bounds or not self.declarations.has_defaults):
            self.report(node, f"{symbol.name} has {len(bounds)} dimensions, but {len(subscripts)} subscripts")
        for subscript, limits in zip(subscripts, map(extents, bounds)):
            if limits and (index := integer(subscript)) is not None and not limits[0] <= index <= limits[1]:
                self.report(node, f"{symbol.name} has no element {index}")
        whole = (bool(bounds) and not subscripts) or any(each.child("ASTERISK") for each in subscripts)
        return ExpressionValue(
            symbol.kind, symbol, whole or (None if self.declarations.has_defaults else False)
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
        wanted = self._parameter_kinds(entry)
        if wanted is not None and len(wanted) != len(arguments):
            self.report(node, f"{entry.name} takes {len(wanted)} arguments, not {len(arguments)}")
        for number, (value, kind) in enumerate(zip(values, wanted or ()), 1):
            if not value.suits(kind):
                self.report(
                    node, f"argument {number} of {entry.name} must be {noun(kind)}, not {noun(value.kind)}"
                )
        return ExpressionValue("any", None, None)

    def _parameter_kinds(self, entry: SymbolEntry) -> list[str] | None:
        """None if it may take any arguments."""
        head = entry.attributes.get("ENTRY")
        if head and entry.constant:
            block, listed = self.declarations.home[head], head.child("parameters")
            found = [block.find([name]) for name in (names_in(listed) if listed else ())]
            if any(each and each[0].attributes.keys() & {"LIST", "OPTIONAL"} for each in found):
                return None
            return [accepted_by(ExpressionValue(each[0].kind, each[0])) if each else "any" for each in found]
        descriptors = head.child("descriptors") if head else None
        if descriptors is None:
            return None
        listed_attributes = [
            attributes_of(each)
            for each in descriptors.all("descriptor")
            if not (level := each.child("level")) or integer(level) == 1
        ]
        if any(attributes.keys() & {"LIST", "OPTIONAL"} for attributes in listed_attributes):
            return None
        return [
            next((KIND_OF[a] for a in attributes if a in KIND_OF), "any") for attributes in listed_attributes
        ]


def _holds(structure: SymbolEntry, name: str) -> bool:
    return any(member.name == name or _holds(member, name) for member in structure.members)
