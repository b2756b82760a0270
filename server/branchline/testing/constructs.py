"""The constructs that a program holds, by the names that coverage gives them."""

from __future__ import annotations

from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from branchline.coverage.layout import Layout, NodeId
from branchline.coverage.naming import naming
from branchline.languages.base import Key
from branchline.testing.sets import SetLanguage, SetProgram

RULE, PART, FACT, PLACE = range(4)
"""How specific a construct is: `lambda`; `lambda with a default`; a conversion; `lambda as an argument`."""


class Construct(NamedTuple):
    name: str
    specificity: int


@lru_cache(maxsize=50_000)
def constructs_of_key(layout: Layout, key: Key) -> dict[Construct, list[NodeId]]:
    language, (_, rule, _) = layout.language, key
    found: dict[Construct, list[NodeId]] = {}
    for diagram, node in layout.nodes_of(key):
        specificity = FACT if rule in language.facts else PLACE if diagram[0] else PART
        name = naming(layout).of(diagram)[node].construct
        found.setdefault(Construct(name, specificity), []).append((diagram, node))
        if specificity == PART:
            found.setdefault(Construct(language.describe(rule), RULE), []).append((diagram, node))
    return found


def constructs_in(language: SetLanguage, text: str) -> Counter[Construct]:
    layout = language.layout
    found: Counter[Construct] = Counter()
    for key, times in layout.language.read(text, language.source_format).summary.items():
        for construct in constructs_of_key(layout, key):
            found[construct] += times
    return found


def constructs_of(program: SetProgram) -> Counter[Construct]:
    return constructs_in(program.language, program.text)
