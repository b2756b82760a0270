"""The facts of a call: what is called, how each argument reaches it, and whether it can come back round."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain, repeat

from branchline.languages.pli.semantics.attributes import NO_ATTRIBUTES, Attributes
from branchline.languages.pli.semantics.expressions import Operand
from branchline.languages.pli.semantics.facts import Finding, found
from branchline.languages.pli.semantics.symbols import BlockScope, LabelEntry, SymbolEntry

_DUMMIES = {
    "constant": "DUMMY_CONSTANT",
    "expression": "DUMMY_EXPRESSION",
    "parenthesized": "DUMMY_PARENTHESES",
}


def call_kind(callee: SymbolEntry, scope: BlockScope) -> str:
    if isinstance(callee, LabelEntry):
        return "INTERNAL_CALL"
    is_variable = (
        "VARIABLE" in callee.attributes or callee.parent or callee.rank or scope.is_parameter(callee)
    )
    return "VARIABLE_CALL" if is_variable else "EXTERNAL_CALL"


def parameters_of(entry: SymbolEntry) -> Sequence[Attributes] | None:
    """None for an entry whose declaration does not describe them."""
    if isinstance(entry, LabelEntry):
        return [parameter.attributes if parameter else NO_ATTRIBUTES for parameter in entry.parameters]
    return entry.attributes.descriptors


def passing(
    callee: SymbolEntry | None, arguments: Sequence[Operand], variables: Sequence[SymbolEntry | None]
) -> Iterator[Finding]:
    """`variables` has the symbol of each argument that is one."""
    parameters = chain((callee and parameters_of(callee)) or (), repeat(NO_ATTRIBUTES))
    for argument, variable, parameter in zip(arguments, variables, parameters):
        where = argument.first, argument.size
        yield from found(*where, "argument_passing", _how(argument, variable, parameter))
        yield from found(*where, "argument_conversion", argument.kind, parameter.kind)


def _how(argument: Operand, variable: SymbolEntry | None, parameter: Attributes) -> str:
    if "BYVALUE" in parameter:
        return "BY_VALUE"
    if argument.form != "variable":
        return _DUMMIES[argument.form]
    if argument.kind in ("STRUCTURE", "ENTRY", "LABEL", "FILE"):
        return f"{argument.kind}_ARGUMENT"
    if variable is None or not argument.kind:
        return ""
    if argument.rank:
        return "ARRAY_ARGUMENT"
    if parameter.kind and parameter.kind != argument.kind:
        return "DUMMY_CONVERSION"
    sizes = {size.replace(",0)", ")") for size in (parameter.size, variable.attributes.size)}
    return "DUMMY_SIZE" if len(sizes) > 1 and sizes.isdisjoint(("", "(*)")) else "BY_REFERENCE"


def cycles(callees: Mapping[int, Collection[int]]) -> dict[int, int]:
    """For each procedure, a number that it shares with those that it calls and that call it back.

    These are the strongly connected components, by Kosaraju's two searches.
    """
    callers: dict[int, list[int]] = {}
    finished: list[int] = []
    stack = [(-2, iter(callees))]
    while stack:
        caller, rest = stack[-1]
        for callee in rest:
            is_new = callee not in callers
            callers.setdefault(callee, []).extend([caller] * (len(stack) > 1))
            if is_new:
                stack.append((callee, iter(callees.get(callee, ()))))
                break
        else:
            finished.append(stack.pop()[0])
    component: dict[int, int] = {}
    for root in reversed(finished[:-1]):
        pending = [root]
        while pending:
            if (procedure := pending.pop()) not in component:
                component[procedure] = root
                pending += callers[procedure]
    return component
