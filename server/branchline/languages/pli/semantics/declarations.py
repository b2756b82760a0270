"""From DECLARE and DEFINE statements to symbols."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from branchline.languages.pli.semantics.attributes import NO_ATTRIBUTES, Attributes, describe
from branchline.languages.pli.semantics.symbols import SymbolEntry
from branchline.languages.pli.syntax import lexer
from branchline.languages.pli.syntax.parse_nodes import ParseNode, positioned
from branchline.languages.pli.syntax.statement_parser import statement_parser
from branchline.languages.pli.syntax.tree import DetachedNode

MAX_DEPTH = 15
"""Of a structure, as in IBM's compiler. Deeper members are entered at this depth."""
MODELS = ("LIKE", "INDFOR", "TYPE")


class NameSlot(NamedTuple):
    """Where one name, its level and its attributes stand in every statement with the same token kinds."""

    first: int
    size: int
    name: int | None
    level: int | None
    row: tuple[ParseNode, ...]
    """Its `dimensions` and `attributes`: those of the factors around it, then its own."""
    spans: tuple[slice, ...]


def name_slots(statement: ParseNode, first: int) -> list[NameSlot]:
    """Those of a `declare_stmt` or a `define_stmt`."""
    if statement.symbol == "define_stmt":
        statement, first = statement.children[1], first + 1
        if statement.symbol != "structure_definition":
            values = [
                each for each in positioned(statement.children, first) if each[0].symbol == "ordinal_value"
            ]
            return [_slot(node, start, None) for node, start in [(statement, first), *values]]
    slots = []
    stack: list[tuple[ParseNode, int, NameSlot | None]] = []
    stack += reversed([(*each, None) for each in positioned(statement.children, first)])
    while stack:
        node, start, outer = stack.pop()
        if node.symbol == "declaration":
            slot = _slot(node, start, outer)
            factored = [each for each in positioned(node.children, start) if each[0].symbol == "factored"]
            for inner, at in factored:
                stack += reversed([(*each, slot) for each in positioned(inner.children, at)])
            slots += [slot] * (not factored)
    return slots


def _slot(node: ParseNode, first: int, outer: NameSlot | None) -> NameSlot:
    name, level, row, spans = None, *(outer[3:] if outer else (None, (), ()))
    for child, position in positioned(node.children, first):
        if child.symbol == "NAME":
            name = position
        elif child.symbol == "level":
            level = position
        elif child.symbol in ("dimensions", "attributes"):
            row, spans = (*row, child), (*spans, slice(position, position + child.size))
    return NameSlot(first, node.size, name, level, row, spans)


DeclaredName = tuple[int, str, Attributes]
"""A level number or 0, a name that is empty for `*`, and attributes."""


def declared_names(slots: Iterable[NameSlot], words: Sequence[str]) -> list[DeclaredName]:
    found = []
    for _, _, name, level, row, spans in slots:
        tokens = words[spans[0]] if len(spans) == 1 else [word for span in spans for word in words[span]]
        number = 0 if level is None else int(words[level].replace("_", "")[:9])
        found.append((number, "" if name is None else words[name], describe(row, tuple(tokens))))
    return found


def parse_attributes(text: str) -> Attributes:
    """Those in a text such as `FIXED DEC(7,2)`. There are none if it is no list of attributes."""
    words = lexer.tokens(f"DECLARE X {text.upper()};")
    parsed = statement_parser().parse(lexer.token_kinds().of(words))
    if parsed.error:
        return NO_ATTRIBUTES
    return declared_names(name_slots(parsed.phrases[0].nodes[0], 0), words)[0][2]


class SymbolGroup:
    """The symbols of one declaration, which may be put together from several include members."""

    __slots__ = ("declared", "modelled", "names", "overlays", "symbols")

    def __init__(self, declared: Sequence[DeclaredName], *, is_open: bool = False, defines: str = "") -> None:
        """`is_open`: a member, perhaps a missing one, goes on with it. `defines`: the rule after DEFINE."""
        self.declared = declared
        self.symbols: list[SymbolEntry] = []
        self.names: dict[str, tuple[SymbolEntry, ...]] = {}
        self.modelled: list[SymbolEntry] = []
        """Those that take their members from another name, with LIKE or TYPE."""
        self.overlays: list[tuple[int, SymbolEntry, tuple[str, DetachedNode]]] = []
        """Each that lies on another variable, with its index and its `Attributes.base`."""
        around: list[tuple[int, SymbolEntry, list[SymbolEntry]]] = []
        for level, name, attributes in declared:
            while around and (around[-1][0] >= level or len(around) >= MAX_DEPTH):
                around.pop()
            if around:
                _, parent, members = around[-1]
                symbol = SymbolEntry(name, attributes, parent)
                members.append(symbol)
                parent.members, parent.kind = members, "STRUCTURE"
            else:
                symbol = SymbolEntry(name, attributes, constant=bool(defines))
                if defines == "ordinal_definition":
                    symbol.kind = "ORDINAL"
            # The members of a type are known only through a variable of that type.
            if not (defines and around):
                self.names[name] = (*self.names[name], symbol) if name in self.names else (symbol,)
                if attributes.kind in ("", "STRUCTURE") and not attributes.keys().isdisjoint(MODELS):
                    self.modelled.append(symbol)
            if attributes.base:
                self.overlays.append((len(self.symbols), symbol, attributes.base))
            around.append((level or 1, symbol, []))
            self.symbols.append(symbol)
        if is_open and declared and declared[-1][0] and not self.symbols[-1].kind:
            self.symbols[-1].kind = "STRUCTURE"

    @property
    def continues(self) -> bool:
        """Whether it starts in the middle of a structure."""
        return self.declared[0][0] > 1


@lru_cache(maxsize=2048)
def joined(*groups: SymbolGroup) -> SymbolGroup:
    return SymbolGroup([name for group in groups for name in group.declared])


@lru_cache(maxsize=2048)
def copied_members(
    owner: SymbolEntry, members: tuple[SymbolEntry, ...]
) -> dict[str, tuple[SymbolEntry, ...]]:
    """The names that LIKE, TYPE or QUALIFY puts under `owner`."""
    names: dict[str, tuple[SymbolEntry, ...]] = {}
    for copy in _copies(owner, members):
        names[copy.name] = (*names.get(copy.name, ()), copy)
    return names


def _copies(parent: SymbolEntry, members: Iterable[SymbolEntry]) -> Iterator[SymbolEntry]:
    for member in members:
        copy = SymbolEntry(member.name, member.attributes, parent, constant=member.constant)
        copy.kind, copy.members = member.kind, member.members
        yield copy
        if member.kind != "STRUCTURE" or not member.constant:  # The members of a type stay hidden.
            yield from _copies(copy, member.members)


def qualifier(name: str) -> SymbolEntry:
    """The label of a QUALIFY block, whose names are known outside it as the members of a structure are."""
    return SymbolEntry(name, NO_ATTRIBUTES, constant=True)
