"""The state of one program while it is written."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum
from random import Random
from typing import Any, NamedTuple

from branchline.languages.derivation import DerivationTree, Engine, Unwritable
from branchline.languages.pli.semantics.declarations import parse_attributes
from branchline.languages.pli.semantics.symbols import BlockScope, SymbolEntry
from branchline.languages.pli.writing.datatypes import DataType, Interval
from branchline.languages.pli.writing.journal import Journal
from branchline.languages.pli.writing.names import PliNamer
from branchline.languages.pli.writing.variables import Access, Variable, VariablePool
from branchline.languages.subjects import SUBJECTS

PARTS = {
    "process": "compiler options",
    "frame": "the whole file, around the outer procedure",
    "options": "more options of the outer procedure",
    "declare": "its declarations",
    "procedure": "its internal procedures",
    "external": "procedures beside it in a package",
    "before": "ahead of the fragment, outside all its clauses",
    "after": "behind the fragment, outside all its clauses",
}
"""Where `{part: text}` sends text. A fragment is one statement of the outer procedure, with its set-up."""


class Effect(IntEnum):
    """What a built-in does outside the program, such as with the clock, an address or the system."""

    NONE = 0
    READS = 1
    CHANGES = 2


class ProgramKind(Enum):
    """Where a program's inputs come from, and where its results go."""

    MAIN = "main"
    SUBROUTINE = "subroutine"
    TRANSACTION = "cics"
    INSERTION = "insertion"


@dataclass
class Loop:
    can_be_labelled: bool
    label: str = ""
    control: Variable | None = None
    values: Interval = field(default_factory=Interval)
    """Those of its control variable."""


@dataclass
class Routine:
    """An inner procedure."""

    name: str
    parameters: Sequence[DataType]
    returns: DataType | None
    results: Interval = field(default_factory=Interval)
    exit_label: str = ""
    jumps_out: bool = False


class Resource(NamedTuple):
    """A file, a based variable or the like, which a template declares."""

    kind: str
    name: str
    fields: dict[str, str]
    """What each hole of its declaration stood for."""


@dataclass(frozen=True)
class StatementPosition:
    """What surrounds the statement that is being written."""

    scope: BlockScope
    sequence: int = 0
    """A number for its statement sequence; 0 is the outer procedure's."""
    clauses: tuple[str, ...] = ("procedure",)
    room: int = 1
    """The most statements that an unplanned sequence may have here."""
    exact: bool = False
    """Whether its sequence is a planned path, to which nothing may be added."""
    ends_a_branch: bool = False
    """Whether nothing would be cut off if it never came back."""
    trips: int = 1
    """The most times that it can run."""
    loops: tuple[Loop, ...] = ()
    """Those of its own block, outermost first."""
    in_group: bool = False
    routine: Routine | None = None
    in_on_unit: bool = False
    is_external: bool = False
    """Whether the outer procedure's names are out of sight."""

    @property
    def in_inner_block(self) -> bool:
        return self.scope.parent is not None


class Composer:
    def __init__(self, engine: Engine, kind: ProgramKind, rng: Random, *reserved: Container[str]) -> None:
        self.engine, self.choices, self.style = engine, engine.choices, engine.style
        self.kind, self.rng = kind, rng
        self.journal = Journal()
        self.names = PliNamer(rng.choice(SUBJECTS), rng, self.journal, *reserved)
        self.variables = VariablePool(self.choices, self.names, rng, self.journal)
        self.name = self.names.new("module")
        self.position = StatementPosition(self.variables.outer)
        self.parts: dict[str, list[str]] = {part: [] for part in PARTS}
        self.fragments: list[str] = []
        self.resources: list[Resource] = []
        """Those that need no set-up, and so can serve any statement."""
        self.live: list[Resource] = []
        """Those that the present fragment has opened, allocated or started."""
        self.routines: list[Routine] = []
        """The procedures that can be called again."""
        self.landings: list[tuple[str, int]] = []
        """Each label that a GOTO names, with the number of the GOTO's fragment."""
        self.has_jumps = False
        self.control_variables: list[Variable] = []
        """Those that the loops of the outer procedure share."""
        self.is_packaged = False
        """Whether the variables and the procedures stand beside the outer procedure, in a package."""
        self.in_statement: list[Variable] = []
        """The variables that the present statement has named so far."""
        self.lenient = False
        """Whether a planned path has failed so often that a conversion or a rare keyword may help it."""
        self.marking = False
        """Whether the planned path is the program's first, whose statements are the snippet."""
        self._sequences = 0

    @property
    def prints(self) -> bool:
        return self.kind is ProgramKind.MAIN and self.choices.permits("put_stmt")

    @property
    def is_self_contained(self) -> bool:
        """Whether it must do without files, other programs, the clock and the operator."""
        return self.style.runnable or self.kind is ProgramKind.INSERTION

    @property
    def allowed_effect(self) -> Effect:
        if self.style.runnable:
            return Effect.NONE
        return Effect.READS if self.kind is ProgramKind.INSERTION else Effect.CHANGES

    def require_outside(self) -> None:
        if self.is_self_contained:
            raise Unwritable("it needs or changes something outside the program")

    def tree(self, symbol: str, *context: str) -> DerivationTree:
        return self.engine.tree(symbol, self.rng, context)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def send(self, part: str, text: str) -> None:
        if text.strip():
            self.journal.append(self.parts[part], text)

    def declare_builtin(self, name: str) -> None:
        if not self.variables.outer.find((name,)):
            self.variables.enter(self.variables.outer, SymbolEntry(name, parse_attributes("BUILTIN")))
            self.send("declare", f"DCL {name} BUILTIN;")

    def note(self, variable: Variable, *, writes: bool, certain: bool = True) -> None:
        certain = certain and self.position.sequence == 0 and not self.has_jumps
        self.journal.append(variable.accesses, Access(writes, self.position.sequence, certain))
        self.journal.append(self.in_statement, variable)

    @contextmanager
    def at(self, **changes: Any) -> Iterator[None]:
        outer, self.position = self.position, replace(self.position, **changes)
        try:
            yield
        finally:
            self.position = outer

    def new_sequence(self) -> int:
        self._sequences += 1
        return self._sequences
