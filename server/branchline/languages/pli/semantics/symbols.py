"""Declared names, and the blocks in which they are known."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Self

from branchline.languages.pli.semantics.attributes import Attributes, names_in
from branchline.languages.pli.semantics.types import UNKNOWN

QualifiedName = tuple[str, ...]


class SymbolEntry:
    """One declared name. Files that hold the same declaration share it, so it is not changed once built."""

    __slots__ = ("attributes", "constant", "kind", "members", "name", "parent", "path", "rank")

    def __init__(
        self, name: str, attributes: Attributes, parent: Self | None = None, *, constant: bool = False
    ) -> None:
        self.name, self.attributes = name, attributes
        self.parent: Self | None = parent
        self.constant = constant
        """Whether it is a label, a procedure, a type or a value of an ordinal."""
        self.kind = attributes.kind
        self.members: Sequence[SymbolEntry] = ()
        self.path: QualifiedName = (*parent.path, name) if parent else (name,)
        self.rank: int = len(attributes.bounds) + (parent.rank if parent else 0)
        """Its dimensions, with those of the structures around it."""

    @property
    def category(self) -> str:
        if self.kind == "STRUCTURE" or (self.constant and not self.attributes.kind):
            return self.kind.lower() or "any"
        return self.attributes.category

    @property
    def major(self) -> Self:
        return self.parent.major if self.parent else self

    def lineage(self) -> Iterator[Self]:
        """Itself and the structures around it, the innermost first."""
        symbol: Self | None = self
        while symbol:
            yield symbol
            symbol = symbol.parent


class LabelEntry(SymbolEntry):
    """The label of a statement: a place to go to, a format, or an entry point."""

    __slots__ = ("parameters", "statement")

    def __init__(self, name: str, attributes: Attributes, kind: str, statement: int) -> None:
        super().__init__(name, attributes, constant=True)
        self.kind = kind
        self.statement: int | None = statement
        """The number of its statement; None if that is in an include member."""
        self.parameters: Sequence[SymbolEntry | None] = ()
        """Those of an entry point; None for one that is not declared."""

    @property
    def category(self) -> str:
        return self.kind.lower()


class NameType(NamedTuple):
    """As much of a name's meaning as decides the facts of a statement, so that statements can share them."""

    kind: str = UNKNOWN
    rank: int = 0
    result: str = UNKNOWN
    """The kind that a function returns."""
    is_outer: bool = False
    """Whether it is an automatic variable of a procedure around the one that uses it."""
    skipped: int = 0
    """How many of the structures around it the reference leaves out."""
    has_fraction: bool = False


STANDARD_FILES = ("SYSIN", "SYSPRINT")
"""These need no declaration."""
_UNDECLARED: dict[str | QualifiedName, NameType] = dict.fromkeys(STANDARD_FILES, NameType("FILE"))
_UNKNOWN_NAME = NameType()
_NOT_AUTOMATIC = frozenset({"STATIC", "external_name", "BASED", "CONTROLLED", "VALUE", "BUILTIN"})


class BlockScope:
    """The names of one block."""

    __slots__ = ("_types", "first", "names", "number", "parameters", "parent", "result", "rule")

    def __init__(self, parent: BlockScope | None, rule: str, first: int = -1, number: int = 0) -> None:
        self.parent = parent
        self.rule = rule
        self.first = first
        """The number of the statement that opens it."""
        self.number = number
        """Which of the text's scopes it is. Unlike `first`, adding a statement does not change it."""
        self.names: dict[str, tuple[SymbolEntry, ...]] = {}
        self.result = UNKNOWN
        """The kind that a function returns."""
        self.parameters: set[str] = set()
        self._types: dict[str | QualifiedName, NameType] = {}

    @property
    def procedure(self) -> BlockScope:
        """The scope of the procedure that it is in, or is."""
        scope = self
        while scope.parent and scope.rule in ("begin_block", "on_unit"):
            scope = scope.parent
        return scope

    def add(self, names: Mapping[str, tuple[SymbolEntry, ...]]) -> None:
        known = self.names
        if known.keys().isdisjoint(names):
            known.update(names)
        else:
            known.update({name: known.get(name, ()) + symbols for name, symbols in names.items()})

    def symbols(self) -> list[SymbolEntry]:
        """Its own, with the members of its structures."""
        return [symbol for named in self.names.values() for symbol in named]

    def visible(self) -> list[SymbolEntry]:
        """Those of the blocks around it, outermost first, and then its own."""
        return [*self.parent.visible(), *self.symbols()] if self.parent else self.symbols()

    def find(self, names: QualifiedName) -> Sequence[SymbolEntry]:
        """What a qualified name can mean in the innermost block that knows it."""
        return self.locate(names)[0]

    def locate(self, names: QualifiedName) -> tuple[Sequence[SymbolEntry], BlockScope]:
        """The same, with that block. A full qualification wins over partial ones."""
        scope: BlockScope | None = self
        while scope is not None:
            if candidates := scope.names.get(names[-1]):
                for symbol in candidates:
                    if symbol.path == names:
                        return (symbol,), scope
                if found := [symbol for symbol in candidates if _qualifies(names, symbol.path)]:
                    return found, scope
            scope = scope.parent
        return (), self

    def is_parameter(self, symbol: SymbolEntry) -> bool:
        """Whether a symbol that is known here is a parameter, or a member of one."""
        return symbol.path[0] in self.locate(symbol.path)[1].parameters

    def types(self, names: Sequence[str | QualifiedName]) -> tuple[NameType, ...]:
        """Asked only once the table is full, since the answers are kept."""
        known = self._types
        return tuple([known.get(name) or self._resolve(name) for name in names])

    def _resolve(self, name: str | QualifiedName) -> NameType:
        names = (name,) if isinstance(name, str) else name
        found, home = self.locate(names)
        result = self._types[name] = (
            self._type(found[0], home, len(names))
            if len(found) == 1
            else _UNDECLARED.get(name, _UNKNOWN_NAME)
        )
        return result

    def _type(self, symbol: SymbolEntry, home: BlockScope, written: int) -> NameType:
        kind, attributes = symbol.kind, symbol.attributes
        if kind == "ENTRY":
            return NameType(kind, symbol.rank, attributes.result.kind if attributes.result else UNKNOWN)
        if not kind and "TYPE" in attributes:
            kind = next((model.kind for model in home.find(names_in(attributes["TYPE"]))), UNKNOWN)
        is_outer = (
            home is not self
            and home.procedure is not self.procedure
            and home.procedure.rule == "procedure"
            and not (symbol.constant or kind == "FILE")
            and _NOT_AUTOMATIC.isdisjoint(symbol.major.attributes)
        )
        return NameType(
            kind, symbol.rank, UNKNOWN, is_outer, len(symbol.path) - written, attributes.has_fraction
        )


def _qualifies(names: QualifiedName, path: QualifiedName) -> bool:
    rest = iter(path)
    return all(name in rest for name in names)
