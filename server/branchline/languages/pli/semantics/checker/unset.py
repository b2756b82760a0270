"""Automatic variables that are plainly read before they have a value. Any doubt lets a variable pass.

A mention of a name that is neither its declaration nor a plain read may set it, so it is taken to.
"""

from __future__ import annotations

from collections import Counter, defaultdict

from branchline.languages.pli.semantics.checker.program import CheckedProgram
from branchline.languages.pli.semantics.symbols import SymbolEntry
from branchline.languages.pli.semantics.types import CATEGORY_OF, COMPUTATIONAL, VARYING_ATTRIBUTES

_KINDS = (*COMPUTATIONAL, "VARYING", "POINTER")
_PLAIN = {*CATEGORY_OF, *VARYING_ATTRIBUTES, "ALIGNED", "UNALIGNED", "AUTOMATIC"}
_OUT_OF_ORDER = ("GOTO", "GO", "ADDR", "ENTRY", "EXEC")
"""With one of these, a later statement may run first or set the variable under another name."""


def check(program: CheckedProgram) -> None:
    source, table = program.source, program.table
    suspects = [
        (index, slot, symbol)
        for index, (meaning, scope) in enumerate(zip(table.meanings, table.scopes))
        if meaning.group and not meaning.pattern.defines and scope.procedure.rule == "procedure"
        for slot, symbol in zip(meaning.pattern.slots, meaning.group.symbols)
        if symbol.kind in _KINDS
        and symbol.path[0] not in scope.parameters
        and all(_PLAIN.issuperset(each.attributes) for each in symbol.lineage())
    ]
    if not suspects or program.has_defaults:
        return
    mentions: dict[str, Counter[int]] = defaultdict(Counter)
    for index in range(len(source.parses)):
        for word in source.words_of(index):
            mentions[word][index] += 1
    if "GET" in mentions and "DATA" in mentions:
        return
    for index, slot, symbol in suspects:
        if message := _error(program, mentions, index, symbol):
            program.report(program.span(index, slot.first, slot.size), f"{symbol.name} {message}")


def _error(
    program: CheckedProgram, mentions: dict[str, Counter[int]], declared: int, symbol: SymbolEntry
) -> str | None:
    reads, settings = list(program.reads[symbol.name]), Counter[int]()
    for name in symbol.path:
        settings += mentions[name] - Counter([declared, *program.reads[name], *program.locates[name]])
    if symbol.kind == "POINTER":
        if "ALLOCATE" in mentions or "ALLOC" in mentions or "LOCATE" in mentions:
            return None
        reads += [index for based in program.based_on[symbol.name] for index in program.reads[based]]
    if not reads:
        return None
    if not settings:
        return "is read, but never given a value"
    first, table = min(reads), program.table
    is_assignment = program.source.parses[first].phrases[-1].symbols == ("assignment_stmt",)
    is_straight = not any(word in mentions for word in _OUT_OF_ORDER) and table.loops[first] is None
    is_local = all(table.scopes[index] is table.scopes[declared] for index in (first, *settings))
    is_early = first < min(settings) or (first == min(settings) and is_assignment)
    is_immediate = not any(
        phrase.has("condition")
        for index in (first, *settings)
        for phrase in program.source.parses[index].phrases
    )
    is_set_later = min(settings) > declared and is_early
    return (
        "is read before it is given a value"
        if is_straight and is_local and is_immediate and is_set_later
        else None
    )
