"""The facts of a declaration by itself, and the statistics from which the writer learns to declare.

#attributes   `scalar` or `member`, then each attribute: ("member", "FIXED", "DECIMAL(7,2)", "INITIAL")
#dimensions   the rounded number of elements in each dimension of an array
#structure    the depth of a structure, from 1, and the rounded number of its own members
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from branchline.languages.pli.semantics import facts
from branchline.languages.pli.semantics.attributes import Attributes, extents
from branchline.languages.pli.semantics.declarations import NameSlot, SymbolGroup
from branchline.languages.pli.semantics.facts import Finding, rounded, statistic
from branchline.languages.pli.semantics.types import ARITHMETIC_ATTRIBUTES, STRING_ATTRIBUTES, family

_LONGEST_EXACT = 256
_PLAIN_SIZE = re.compile(r"(?:\((\d{1,9})(?:,[+-]?\d{1,3})?\))?")
_PLAIN_PICTURE = re.compile(r"['\"][^<]*")


def of_declaration(group: SymbolGroup, slots: Sequence[NameSlot]) -> list[Finding]:
    found: list[Finding] = []
    outside = int(group.continues)
    deepest = (1, slots[0])
    for symbol, slot in zip(group.symbols, slots):
        depth = len(symbol.path) + outside
        if symbol.members:
            found.append(statistic("#structure", str(depth), rounded(len(symbol.members))))
        else:
            found += _of_attributes(symbol.attributes)[depth > 1]
        if (initial := symbol.attributes.initial_kind) and family(initial) != family(symbol.kind):
            choice = f"{family(initial)}_INITIAL_OF_{family(symbol.kind)}"
            found += (
                facts.found(slot.first, slot.size, "other_conversion", choice)
                if symbol.kind != "PICTURE"
                else ()
            )
        if depth == 1:
            found += _shape(f"DEPTH_{min(deepest[0], 5)}", deepest[1])
        if depth == 1 or depth > deepest[0]:
            deepest = (depth, slot)
        if symbol.attributes.bounds:
            found += _shape("ARRAY_OF_STRUCTURES", slot) if symbol.members else ()
            if symbol.parent and symbol.parent.rank:
                found += _shape("ARRAY_IN_ARRAY", slot)
            elif depth > 1 and not symbol.members:
                found += _shape("ARRAY_IN_STRUCTURE", slot)
    return found + _shape(f"DEPTH_{min(deepest[0], 5)}", deepest[1])


def _shape(choice: str, slot: NameSlot) -> list[Finding]:
    return facts.found(slot.first, slot.size, "structure_shape", choice)


@lru_cache(maxsize=20_000)
def _of_attributes(attributes: Attributes) -> list[list[Finding]]:
    """The statistics of a scalar with these attributes, and those of a member."""
    spelled = _spelled(attributes)
    limits = list(filter(None, map(extents, attributes.bounds)))
    sizes = [rounded(last - first + 1) for first, last in limits]
    dimensions = [statistic("#dimensions", *sizes)] if sizes and len(sizes) == len(attributes.bounds) else []
    return [
        [statistic("#attributes", place, *spelled), *dimensions] if spelled else dimensions
        for place in ("scalar", "member")
    ]


def _spelled(attributes: Attributes) -> list[str]:
    """Nothing for what is no data, or has a name in its size."""
    if attributes.category not in ("data", "locator") or not all(
        map(str.isupper, attributes.keys() - {"external_name"})
    ):
        return []
    spelled = []
    for name, node in attributes.items():
        size = ""
        if name in ("PICTURE", "WIDEPIC"):
            if not _PLAIN_PICTURE.fullmatch(node.words[1]):
                return []
            size = f" '{''.join(node.words[1][1:-1].split())}'"
        elif name in ARITHMETIC_ATTRIBUTES or name in STRING_ATTRIBUTES:
            size = "".join(node.words[1:])
            if not (plain := _PLAIN_SIZE.fullmatch(size)):
                return []
            if plain[1] and int(plain[1]) > _LONGEST_EXACT:
                size = f"({rounded(int(plain[1]))})"
        spelled.append(("EXTERNAL" if name == "external_name" else name) + size)
    return spelled
