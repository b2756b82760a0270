"""Declared names, and the blocks in which they are known."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from branchline.languages.pli.syntax.tree import SyntaxNode

Report = Callable[[SyntaxNode, str], None]

FILE_ATTRIBUTES = frozenset({
    "FILE", "STREAM", "RECORD", "INPUT", "OUTPUT", "UPDATE", "SEQUENTIAL", "DIRECT", "KEYED", "PRINT",
    "BUFFERED", "UNBUFFERED", "environment",
})  # fmt: skip
ARITHMETIC_ATTRIBUTES = frozenset({
    "FIXED", "FLOAT", "BINARY", "DECIMAL", "REAL", "COMPLEX", "PRECISION", "SIGNED", "UNSIGNED",
})  # fmt: skip
STRING_ATTRIBUTES = frozenset({
    "CHARACTER", "BIT", "GRAPHIC", "UCHAR", "WIDECHAR",
})  # fmt: skip

KIND_OF = {
    **dict.fromkeys((*ARITHMETIC_ATTRIBUTES, *STRING_ATTRIBUTES, "PICTURE", "WIDEPIC"), "data"),
    **dict.fromkeys(FILE_ATTRIBUTES, "file"),
    **dict.fromkeys(("ENTRY", "returns", "LIMITED", "GENERIC"), "entry"),
    **dict.fromkeys(("POINTER", "OFFSET"), "locator"),
    **{name: name.lower() for name in ("AREA", "HANDLE", "LABEL", "FORMAT", "TASK", "CONDITION", "ORDINAL")},
    **dict.fromkeys(("TYPE", "BUILTIN"), "any"),
    **dict.fromkeys(("LIKE", "INDFOR"), "structure"),
}
"""The kind of value that an attribute makes. Values of one kind convert to each other, and to no other."""


@dataclass(eq=False)
class SymbolEntry:
    name: str
    node: SyntaxNode
    attributes: dict[str, SyntaxNode] = field(default_factory=dict)
    """By the first symbol of each, such as FIXED or `returns`."""
    bounds: Sequence[SyntaxNode] = ()
    parent: SymbolEntry | None = None
    members: list[SymbolEntry] = field(default_factory=list)
    level: int = 1
    constant: bool = False
    """A label, a procedure, a type or a value of an ordinal."""
    loops: tuple[SyntaxNode, ...] = ()
    """The loops around a label."""
    opened_as: set[str] = field(default_factory=set)
    """The attributes that OPEN statements give a file."""

    @property
    def kind(self) -> str:
        if self.members:
            return "structure"
        kinds = (KIND_OF[name] for name in self.attributes if name in KIND_OF)
        return next(kinds, "entry" if "options" in self.attributes else "any")

    def lineage(self) -> Iterator[SymbolEntry]:
        """Itself and the structures around it, the innermost first."""
        symbol: SymbolEntry | None = self
        while symbol:
            yield symbol
            symbol = symbol.parent

    @property
    def major(self) -> SymbolEntry:
        return self.parent.major if self.parent else self


@dataclass(eq=False)
class BlockScope:
    parent: BlockScope | None
    node: SyntaxNode
    names: dict[str, list[SymbolEntry]] = field(default_factory=dict)
    returns: set[bool] = field(default_factory=set)
    """For a procedure, whether each of its entry points gives a value."""

    def add(self, symbol: SymbolEntry) -> None:
        self.names.setdefault(symbol.name, []).append(symbol)

    def find(self, names: Sequence[str]) -> list[SymbolEntry]:
        """What a qualified name can mean in the innermost block that knows it. A full qualification wins."""
        found = [symbol for symbol in self.names.get(names[-1], ()) if _qualifies(names, symbol)]
        if len(found) > 1:
            return [symbol for symbol in found if len(list(symbol.lineage())) == len(names)][:1] or found
        return found or (self.parent.find(names) if self.parent else [])


def _qualifies(names: Sequence[str], symbol: SymbolEntry) -> bool:
    outer = (each.name for each in symbol.lineage())
    return all(name in outer for name in reversed(names))


def name_of(node: SyntaxNode) -> str:
    """The first name directly in `node`, in capitals."""
    token = node.child("NAME")
    return token.text.upper() if token else ""


def names_in(node: SyntaxNode) -> list[str]:
    return [token.text.upper() for token in node.tokens() if token.symbol == "NAME"]


def integer(node: SyntaxNode) -> int | None:
    """The value of an expression that is just a whole number."""
    digits = "".join(token.text for token in node.tokens())
    return int(digits) if digits.removeprefix("-").isdecimal() and len(digits) < 20 else None
