"""The variables of one program. Each is declared when a shape first needs it, and as that shape needs it."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Sequence
from enum import Enum
from random import Random
from typing import NamedTuple

from branchline.languages.derivation import Unwritable
from branchline.languages.derivation.choices import Choices
from branchline.languages.pli.semantics.symbols import BlockScope, SymbolEntry
from branchline.languages.pli.writing.datatypes import STRUCTURE, DataType, Interval, data_type_of, draw_type
from branchline.languages.pli.writing.journal import Journal
from branchline.languages.pli.writing.names import PliNamer, role_of

Shape = tuple[int, ...]
"""How many subscripts each name of a reference has: `A.B(I)` is (0, 1)."""

INDEXES = Interval(1, 8)
"""The values of a variable that serves as a subscript or as the limit of a loop."""
_ZERO = Interval(0, 0)
_NOTHING = Interval(math.inf, -math.inf)
_MOST_MEMBERS = 14
_MOST_STRUCTURES = 3


class Purpose(Enum):
    DATA = "any statement may read and assign it"
    INDEX = "it is never assigned, so it stays a valid subscript"
    CONTROL = "only its loop assigns it"
    FIXTURE = "a template relies on its type and on its value"


class Access(NamedTuple):
    writes: bool
    sequence: int
    """Which statement sequence holds it."""
    certain: bool
    """Whether every run of the program gets there."""


class Variable(SymbolEntry):
    """An entry of the symbol table, with what the statements so far have done to it."""

    members: list[Variable]
    is_based = False
    """Whether it lies in storage that a pointer leads to."""
    assigned = _NOTHING
    drift = _ZERO
    """The most that all the additions to it can amount to."""
    promised = False
    """Whether some statement relies on its `range`, which must then not grow."""
    is_settled = False
    """Whether it is sure to hold a constant, so that testing it would be pointless."""

    def __init__(
        self,
        name: str,
        data_type: DataType,
        parent: Variable | None = None,
        dimensions: int = 0,
        purpose: Purpose = Purpose.DATA,
    ) -> None:
        super().__init__(name, data_type.attributes, parent)
        self.type, self.purpose, self.members = data_type, purpose, []
        self.kind = "STRUCTURE" if data_type is STRUCTURE else self.kind
        self.rank += dimensions
        self.shape: Shape = (*parent.shape, dimensions) if parent else (dimensions,)
        self.bounds = (Interval(1, 1),) * dimensions
        """They are not among its attributes, since they grow with the subscripts."""
        self.initial = _ZERO
        """Where its first value lies, whether that is a constant or comes from the input."""
        self.accesses: list[Access] = []
        self.compared_with: list[str] = []

    @property
    def range(self) -> Interval:
        return self.initial.hull(self.assigned).plus(self.drift)

    @property
    def is_input(self) -> bool:
        return bool(self.accesses) and not any(access.writes for access in self.accesses)

    @property
    def is_result(self) -> bool:
        """Whether nothing has used the value that it was last given."""
        return bool(self.accesses) and self.accesses[-1].writes

    @property
    def qualified_name(self) -> str:
        return ".".join(self.path)


class VariablePool:
    def __init__(self, choices: Choices, names: PliNamer, rng: Random, journal: Journal) -> None:
        self._choices, self._names, self._rng, self._journal = choices, names, rng, journal
        self.outer = BlockScope(None, "procedure")
        """The scope of the outer procedure, where every variable goes that is declared on demand."""

    @property
    def leaves(self) -> list[Variable]:
        """The variables of the outer procedure that are no structures."""
        return [each for each in _variables(self.outer.symbols()) if each.type is not STRUCTURE]

    @property
    def roots(self) -> list[Variable]:
        """Its scalars and major structures."""
        return [each for each in _variables(self.outer.symbols()) if not each.parent]

    def enter(self, scope: BlockScope, symbol: SymbolEntry) -> None:
        """Every name is unique in its program, so none hides another, and no reference is ambiguous."""
        self._journal.put(scope.names, symbol.name, (symbol,))

    def local(self, data_type: DataType, values: Interval) -> Variable:
        """A parameter, or a variable with its own DECLARE. It is only read, so it keeps these values."""
        variable = Variable(self._names.new(role_of(data_type, False)), data_type)
        variable.initial, variable.promised = values, True
        return variable

    def find(
        self,
        scope: BlockScope,
        suits: Callable[[DataType], bool],
        shape: Shape,
        purpose: Purpose,
        avoid: Collection[Variable] = (),
        writing_in: int | None = None,
    ) -> Variable:
        """An old or a new variable of that shape, to be read, or to be assigned in the sequence `writing_in`.

        A value that nothing has used yet is the likeliest to be read, and is not overwritten.
        """
        found = [
            variable
            for variable in _variables((scope if writing_in is None else self.outer).visible())
            if variable.shape == shape
            and variable.purpose is purpose
            and suits(variable.type)
            and variable not in avoid
            and not variable.is_based
        ]
        rng = self._rng
        if writing_in is None:
            waiting = [variable for variable in found if variable.is_result or not variable.accesses]
            if waiting and rng.random() < 0.8:
                return waiting[-1] if rng.random() < 0.5 else rng.choice(waiting)
        else:
            found = [variable for variable in found if self._can_overwrite(variable, writing_in)]
        if rng.random() * (len(found) + (0.3 if purpose is Purpose.DATA else 0.1)) < len(found):
            return rng.choice(found)
        data_type = draw_type(self._choices, rng, len(shape) > 1, suits)
        if data_type is None:
            raise Unwritable("no data type suits")
        return self.declare(data_type, shape, purpose, is_read=writing_in is None)

    def _can_overwrite(self, variable: Variable, sequence: int) -> bool:
        if variable.promised and self._choices.style.runnable:
            return False
        last = variable.accesses[-1] if variable.is_result else None
        return last is None or sequence not in (last.sequence, 0)

    def declare(
        self,
        data_type: DataType | str,
        shape: Shape = (0,),
        purpose: Purpose = Purpose.DATA,
        *,
        is_read: bool = False,
        is_based: bool = False,
        role: str = "",
    ) -> Variable:
        data_type = data_type_of(data_type) if isinstance(data_type, str) else data_type
        default_role = {Purpose.INDEX: "position", Purpose.CONTROL: "index"}.get(purpose)
        role = role or default_role or role_of(data_type, shape[-1] > 0)
        name, parent = self._names.new(role), None
        for dimensions in shape[:-1]:
            parent = self._structure_in(parent, dimensions, is_based)
        variable = self._add(Variable(name, data_type, parent, shape[-1], purpose), is_based)
        if purpose is Purpose.INDEX:
            variable.initial = INDEXES
        elif is_read:
            highest = min(data_type.capacity.high, 40 if purpose is Purpose.FIXTURE else 99)
            variable.initial = Interval(min(6, highest) if purpose is Purpose.FIXTURE else 0, highest)
        return variable

    def _add(self, variable: Variable, is_based: bool) -> Variable:
        variable.is_based = is_based
        self.enter(self.outer, variable)
        if variable.parent:
            self._journal.append(variable.parent.members, variable)
        return variable

    def _structure_in(self, parent: Variable | None, dimensions: int, is_based: bool) -> Variable:
        found = [
            each
            for each in (parent.members if parent else self.roots)
            if each.type is STRUCTURE and not (each.is_based or is_based) and len(each.bounds) == dimensions
        ]
        roomy = [each for each in found if len(each.members) < _MOST_MEMBERS]
        if len(found) >= _MOST_STRUCTURES or (roomy and self._rng.random() < 0.85):
            return self._rng.choice(roomy or found)
        role = "records" if dimensions else "group" if parent else "record"
        return self._add(Variable(self._names.new(role), STRUCTURE, parent, dimensions), is_based)

    def subscripted(self, variable: Variable, subscripts: Sequence[Sequence[Interval]]) -> None:
        """Widen the bounds of an array, and of the arrays that hold it, to take these subscripts."""
        for holder, intervals in zip(variable.lineage(), reversed(subscripts)):
            widened = tuple(bounds.hull(interval) for bounds, interval in zip(holder.bounds, intervals))
            self._journal.set(holder, "bounds", widened)

    def promise(self, variable: Variable) -> Interval:
        self._journal.set(variable, "promised", True)
        return variable.range

    def store(self, variable: Variable, values: Interval, additions: int = 0) -> None:
        """Record what is assigned to a number, or added to it so many times.

        A program that is to be run must never give a variable a value that it cannot hold.
        """
        before = variable.range
        if additions:
            added = values.hull(_ZERO).times(Interval(additions, additions))
            self._journal.set(variable, "drift", variable.drift.plus(added))
        else:
            self._journal.set(variable, "assigned", variable.assigned.hull(values))
        room = before if variable.promised else variable.type.capacity
        if self._choices.style.runnable and not variable.range.within(room):
            raise Unwritable("the value may not fit")


def _variables(symbols: Sequence[SymbolEntry]) -> list[Variable]:
    return [symbol for symbol in symbols if isinstance(symbol, Variable)]
