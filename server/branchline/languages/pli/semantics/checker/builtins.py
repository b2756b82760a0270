"""What some built-ins ask of a variable that is their argument, beyond the categories in `builtins.txt`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from branchline.languages.pli.semantics.builtins import DECIMAL_FLOAT_FUNCTIONS
from branchline.languages.pli.semantics.checker.program import CheckedProgram
from branchline.languages.pli.semantics.symbols import SymbolEntry
from branchline.languages.pli.syntax.tree import SyntaxNode

_FIRST_ARGUMENT = {
    **dict.fromkeys(
        (
            "EPSILON",
            "EXPONENT",
            "HUGE",
            "MAXEXP",
            "MINEXP",
            "PLACES",
            "PRED",
            "RADIX",
            "SCALE",
            "SUCC",
            "TINY",
        ),
        (("FLOAT",), "FLOAT (IBM1535)"),
    ),
    **dict.fromkeys(DECIMAL_FLOAT_FUNCTIONS, (("FLOAT",), "FLOAT DECIMAL (IBM2185)")),
    "VALID": (("DECIMAL", "PICTURE", "CHARACTER"), "FIXED DECIMAL or a PICTURE (IBM1558)"),
    "RANK": (("CHARACTER",), "CHARACTER(1) (IBM1543)"),
}
"""The kinds that the first argument may have, and how to say so."""
_EVENTS = {"PLISAXA": 24, "PLISAXB": 24, "PLISAXC": 19, "PLISAXD": 19}
"""How many handlers each XML parser calls."""


def errors(
    program: CheckedProgram, word: SyntaxNode, variables: Sequence[SymbolEntry | None]
) -> Iterator[str]:
    name, first = word.children[0].symbol, next(iter(variables), None)
    if name in DECIMAL_FLOAT_FUNCTIONS and not program.has_option("DFP"):
        yield f"{name} needs the compiler option FLOAT(DFP) (IBM2185)"
    if first is None or first.kind in ("", "ENTRY"):
        return
    if name in _FIRST_ARGUMENT and first.kind not in _FIRST_ARGUMENT[name][0]:
        yield f"the argument of {name} must be {_FIRST_ARGUMENT[name][1]}"
    if name == "ALLOCATION" and "CONTROLLED" not in first.attributes:
        yield "the argument of ALLOCATION must be a CONTROLLED variable (IBM1570)"
    if name in ("OMITTED", "PRESENT") and not program.is_parameter(first, word):
        yield f"the argument of {name} must be a parameter (IBM1571)"
    if name in _EVENTS and first.members:
        yield from _events(first, _EVENTS[name])


def _events(structure: SymbolEntry, wanted: int) -> Iterator[str]:
    if len(structure.members) < wanted:
        yield f"{structure.name} needs a member for each of {wanted} events (IBM2142)"
    for member in structure.members:
        if member.rank:
            yield f"the event {member.name} must be a scalar (IBM2144)"
        elif member.kind and not {"ENTRY", "LIMITED", "returns"} <= member.attributes.keys():
            yield f"the event {member.name} must be a LIMITED ENTRY that returns a value (IBM2145, IBM2146)"
    if len({len(each.attributes.descriptors or ()) for each in structure.members if each.kind}) == 1:
        yield f"the events of {structure.name} do not all take the same number of parameters (IBM2148)"
