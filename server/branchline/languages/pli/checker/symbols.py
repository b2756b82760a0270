"""Declared names, and the blocks in which they are known."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from branchline.languages.pli.tree import Node

Report = Callable[[Node, str], None]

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
class Symbol:
    name: str
    node: Node
    attributes: dict[str, Node] = field(default_factory=dict)
    """By the first symbol of each, such as FIXED or `returns`."""
    bounds: Sequence[Node] = ()
    parent: Symbol | None = None
    members: list[Symbol] = field(default_factory=list)
    level: int = 1
    constant: bool = False
    """A label, a procedure, a type or a value of an ordinal."""
    loops: tuple[Node, ...] = ()
    """The loops around a label."""
    opened_as: set[str] = field(default_factory=set)
    """The attributes that OPEN statements give a file."""

    @property
    def kind(self) -> str:
        if self.members:
            return "structure"
        kinds = (KIND_OF[name] for name in self.attributes if name in KIND_OF)
        return next(kinds, "entry" if "options" in self.attributes else "any")

    def lineage(self) -> Iterator[Symbol]:
        """Itself and the structures around it, the innermost first."""
        symbol: Symbol | None = self
        while symbol:
            yield symbol
            symbol = symbol.parent

    @property
    def major(self) -> Symbol:
        return self.parent.major if self.parent else self


@dataclass(eq=False)
class Block:
    parent: Block | None
    node: Node
    names: dict[str, list[Symbol]] = field(default_factory=dict)
    returns: set[bool] = field(default_factory=set)
    """For a procedure, whether each of its entry points gives a value."""

    def add(self, symbol: Symbol) -> None:
        self.names.setdefault(symbol.name, []).append(symbol)

    def find(self, names: Sequence[str]) -> list[Symbol]:
        """What a qualified name can mean in the innermost block that knows it. A full qualification wins."""
        found = [symbol for symbol in self.names.get(names[-1], ()) if _qualifies(names, symbol)]
        if len(found) > 1:
            return [symbol for symbol in found if len(list(symbol.lineage())) == len(names)][:1] or found
        return found or (self.parent.find(names) if self.parent else [])


def _qualifies(names: Sequence[str], symbol: Symbol) -> bool:
    outer = (each.name for each in symbol.lineage())
    return all(name in outer for name in reversed(names))


def name_of(node: Node) -> str:
    """The first name directly in `node`, in capitals."""
    token = node.child("NAME")
    return token.text.upper() if token else ""


def names_in(node: Node) -> list[str]:
    return [token.text.upper() for token in node.tokens() if token.symbol == "NAME"]


def integer(node: Node) -> int | None:
    """The value of an expression that is just a whole number."""
    digits = "".join(token.text for token in node.tokens())
    return int(digits) if digits.removeprefix("-").isdecimal() and len(digits) < 20 else None
