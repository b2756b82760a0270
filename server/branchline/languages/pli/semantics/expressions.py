"""The facts of one statement, given the type of each name in it: conversions, aggregates and qualification.

Statements with the same token kinds and the same types have the same facts, so each is evaluated once.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from branchline.languages.pli.semantics import types
from branchline.languages.pli.semantics.builtins import STRING_FUNCTIONS, signatures
from branchline.languages.pli.semantics.facts import Finding, fact_key, statistic
from branchline.languages.pli.semantics.symbols import NameType
from branchline.languages.pli.syntax.parse_nodes import ParseNode, positioned, rule_bits
from branchline.languages.pli.syntax.phrases import Phrase, PhraseRole

_VALUED = rule_bits("expression", "reference", "builtin_subroutine")
_WRAPPERS = ("expression", "argument", "target")
_TRANSMITTED = {"output_item": "PUT", "input_item": "GET"}


class Operand(NamedTuple):
    kind: str
    rank: int
    form: str
    """`variable`, `parenthesized` (a variable in parentheses), `constant` or `expression`."""
    first: int
    size: int
    reference: int = -1
    """For a variable, which of the statement's references it is."""

    @property
    def shape(self) -> str:
        if self.kind == "STRUCTURE":
            return "STRUCTURE_ARRAY" if self.rank else "STRUCTURE"
        return "ARRAY" if self.rank else "SCALAR"


class Invocation(NamedTuple):
    callee: Operand
    arguments: Sequence[Operand]


class Jump(NamedTuple):
    target: Operand
    leaves_on_unit: bool
    """Whether the GOTO is itself an ON-unit."""


class StatementFacts:
    def __init__(
        self, phrases: Sequence[Phrase], references: Mapping[tuple[int, int], int], names: Sequence[NameType]
    ) -> None:
        """`references` gives each reference's index in `names`, by its first position and size."""
        self.findings: list[Finding] = []
        self.invocations: list[Invocation] = []
        self.jumps: list[Jump] = []
        """The facts of these and of the calls depend on the declarations themselves, not only on types."""
        self.returned: Operand | None = None
        self.selected: list[Operand] = []
        """The expressions of a WHEN."""
        self.subject: Operand | None = None
        """That of a SELECT."""
        self._references, self._names = references, names
        self._in_on_unit = False
        for phrase in phrases:
            self._in_on_unit |= phrase.role is PhraseRole.ON
            self._visit(phrase.root, phrase.first)

    def _note(self, where: Operand, fact: str, *parts: str) -> None:
        if key := fact_key(fact, *parts):
            self.findings.append(Finding(key, where.first, where.size))

    def _values(self, node: ParseNode, first: int, *rules: str) -> list[Operand]:
        values = []
        for child in node.children:
            if child.symbol in rules:
                values.append(self._value(child, first))
            first += child.size
        return values

    def _visit(self, node: ParseNode, first: int) -> None:
        match node.symbol:
            case "assignment_stmt":
                source, *_ = self._values(node, first, "expression")
                for target in self._values(node, first, "target"):
                    self._assignment(source, target, "compound_operator" in node.symbols)
            case "call_stmt":
                self._call(node, first)
            case "goto_stmt":
                self.jumps.append(Jump(self._value(node.children[1], first + 1), self._in_on_unit))
            case rule:
                for child, position in positioned(node.children, first):
                    if child.symbol in ("expression", "reference", "target"):
                        self._operand_of(rule, self._value(child, position))
                    elif child.rules & _VALUED:
                        self._visit(child, position)

    def _operand_of(self, rule: str, value: Operand) -> None:
        if rule == "iteration":
            self._note(value, "operand_kind", "COUNTER", value.kind)
        elif rule in ("if_phrase", "while_option", "until_option", "range"):
            use = "LIMIT" if rule == "range" else "CONDITION"
            self._note(value, "other_conversion", f"{types.family(value.kind)}_AS_{use}")
        elif rule in ("into_option", "from_option"):
            self._aggregate(value, "RECORD")
        elif rule == "return_stmt":
            self.returned = value
        elif rule == "when_phrase":
            self.selected.append(value)
        elif rule == "select_stmt":
            self.subject = value
        elif verb := _TRANSMITTED.get(rule):
            self._note(value, "operand_kind", verb, value.kind)
            self._aggregate(value, verb)

    def _aggregate(self, value: Operand, use: str) -> None:
        if value.rank or value.kind == "STRUCTURE":
            self._note(value, "aggregate_use", f"{value.shape.partition('_')[0]}_{use}")

    def _assignment(self, source: Operand, target: Operand, is_compound: bool) -> None:
        if is_compound:
            self._note(target, "arithmetic_conversion", source.kind, target.kind)
        else:
            self._note(target, "assignment_conversion", source.kind, target.kind)
        if min(source.reference, target.reference) >= 0 and target.kind in types.ARITHMETIC:
            fractions = self._names[source.reference].has_fraction, self._names[target.reference].has_fraction
            self._note(target, "other_conversion", "FRACTION_DROPPED" if fractions == (True, False) else "")
        if source.kind:
            self._note(target, "aggregate_use", f"{source.shape}_TO_{target.shape}")

    def _call(self, node: ParseNode, first: int) -> None:
        (callee, start), (listed, at), *_ = list(positioned(node.children, first))[1:]
        arguments = self._values(listed, at, "argument")
        if callee.symbol == "reference":
            self.invocations.append(Invocation(self._reference(callee, start, is_callee=True), arguments))

    def _value(self, node: ParseNode, first: int) -> Operand:
        while node.symbol in _WRAPPERS and len(node.children) == 1 and node.symbols[0] != "pseudovariable":
            node = node.children[0]
        children = node.children
        match node.symbol:
            case "reference":
                return self._reference(node, first)
            case "number" | "string":
                return Operand(types.constant_kind(node.symbols[0]), 0, "constant", first, 1)
            case "repeated_string":
                return Operand(types.constant_kind(children[3].symbols[0]), 0, "constant", first, node.size)
            case "parenthesized":
                inner = self._value(children[1], first + 1)
                return inner._replace(form="parenthesized") if inner.form == "variable" else inner
            case "builtin_call" | "target":
                return self._builtin(node, first)
            case "type_function" | "ISUB" | "ASTERISK":
                self._values(node, first, "expression")
                return Operand(types.UNKNOWN, 0, "expression", first, node.size)
        return self._operation(node, first)

    def _operation(self, node: ParseNode, first: int) -> Operand:
        operands = self._values(node, first, "expression")
        kinds = [operand.kind for operand in operands]
        whole = Operand("BIT", max(operand.rank for operand in operands), "expression", first, node.size)
        for operand in operands:
            self._aggregate(operand, "OPERAND")
        kind = "BIT"
        if node.symbol == "relation":
            self._note(whole, "comparison_conversion", *kinds)
        elif node.symbol in ("and_operation", "or_operation", "concatenation") or node.symbols[0] == "NOT":
            role = "CONCATENATED" if node.symbol == "concatenation" else "LOGICAL"
            for operand in operands:
                self._note(operand, "operand_kind", role, operand.kind)
            kind = types.string_kind(kinds) if role == "CONCATENATED" else kind
        elif node.symbol == "prefix_operation":
            if operands[0].form == "constant":
                return operands[0]._replace(first=first, size=node.size)
            kind = types.arithmetic_kind(kinds)
        else:
            kind = kinds[0]
            for operator, right in zip(node.symbols[1::2], kinds[1:]):
                self._note(whole, "arithmetic_conversion", kind, right)
                kind = types.arithmetic_kind((kind, right))
                if operator == "SLASH":
                    self._note(whole, "operand_kind", "DIVIDED", kind)
                elif operator == "POWER" and right != "NUMBER":
                    kind = "FLOAT"
        return whole._replace(kind="STRUCTURE" if "STRUCTURE" in kinds else kind)

    def _builtin(self, node: ParseNode, first: int) -> Operand:
        name = node.children[0].symbols[0]
        signature = signatures()[name]
        arguments = self._values(node.children[1], first + 1, "argument") if node.children[1:] else []
        self.findings.append(statistic("#builtin", name, str(len(arguments))))
        for argument, parameter in zip(arguments, signature.parameters):
            self._aggregate(argument, "BUILTIN_ARGUMENT")
            if parameter == "number":
                self._note(argument, "operand_kind", "NUMERIC_ARGUMENT", argument.kind)
        if arguments and name in STRING_FUNCTIONS:
            self._note(arguments[0], "operand_kind", "STRING_ARGUMENT", arguments[0].kind)
        elemental = (
            value for value, wanted in zip(arguments, signature.parameters) if wanted in ("data", "number")
        )
        rank = max((value.rank for value in elemental), default=0)
        return Operand(
            signature.result_kind([each.kind for each in arguments]), rank, "expression", first, node.size
        )

    def _reference(self, node: ParseNode, first: int, *, is_callee: bool = False) -> Operand:
        index = self._references[first, node.size]
        name = self._names[index]
        whole = Operand(name.kind, name.rank, "variable", first, node.size, index)
        if node.size == 1 and not (name.skipped or name.is_outer or name.result):
            return whole
        lists: list[tuple[ParseNode, int]] = []
        for child, position in positioned(node.children, first):
            if child.symbol == "locator":
                self._value(child.children[0], position)
            elif child.symbol == "component":
                lists += list(positioned(child.children, position))[1:]
        self._qualification(node, whole, name)
        values = [self._values(*each, "argument") for each in lists]
        if name.kind == "ENTRY" and not is_callee and (len(lists) > bool(name.rank)):
            self._note(whole, "name_use", "FUNCTION_REFERENCE")
            self.invocations.append(Invocation(whole, values[-1]))
            return Operand(name.result, 0, "expression", first, node.size)
        if name.result and not is_callee:  # A function's name alone may stand for it or for its result.
            return whole._replace(kind=types.UNKNOWN)
        if not (name.rank and lists):
            return whole
        for subscript in (value for row in values for value in row):
            self._note(subscript, "operand_kind", "SUBSCRIPT", subscript.kind)
        rank = sum(each.symbols == ("ASTERISK",) for listed, _ in lists for each in listed.children)
        self._note(whole, *(("aggregate_use", "CROSS_SECTION") if rank else ("name_use", "ARRAY_ELEMENT")))
        return whole._replace(rank=rank + max(name.rank - sum(map(len, values)), 0))

    def _qualification(self, node: ParseNode, whole: Operand, name: NameType) -> None:
        *qualifiers, _ = [child for child in node.children if child.symbol == "component"]
        if qualifiers:
            self._note(whole, "qualification", f"NAMES_{min(len(qualifiers) + 1, 4)}")
        if any(each.size > 1 for each in qualifiers):
            self._note(whole, "qualification", "INNER_SUBSCRIPT")
        if name.skipped:
            self._note(whole, "qualification", "PARTLY_QUALIFIED" if qualifiers else "UNQUALIFIED")
        if name.is_outer:
            self._note(whole, "name_use", "OUTER_VARIABLE")
