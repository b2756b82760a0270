"""The variables of one program. Each is declared when a shape first needs it, and as that shape needs it."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from enum import Enum
from random import Random
from typing import NamedTuple

from branchline.languages.derivation import Unwritable
from branchline.languages.derivation.choices import Choices
from branchline.languages.pli.writing.datatypes import DataType, Interval, classify, draw_type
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


@dataclass(eq=False)
class Variable:
    name: str
    type: DataType | None
    """None for a structure."""
    purpose: Purpose = Purpose.DATA
    parent: Variable | None = None
    bounds: tuple[Interval, ...] = ()
    shape: Shape = (0,)
    members: list[Variable] = field(default_factory=list)
    is_based: bool = False
    """Whether it lies in storage that a pointer leads to."""
    accesses: list[Access] = field(default_factory=list)
    initial: Interval = _ZERO
    """Where its first value lies, whether that is a constant or comes from the input."""
    assigned: Interval = _NOTHING
    drift: Interval = _ZERO
    """The most that all the additions to it can amount to."""
    promised: bool = False
    """Whether some statement relies on its `range`, which must then not grow."""
    is_settled: bool = False
    """Whether it is sure to hold a constant, so that testing it would be pointless."""
    compared_with: list[str] = field(default_factory=list)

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

    def lineage(self) -> list[Variable]:
        """Its structures, outermost first, and then itself."""
        return [*self.parent.lineage(), self] if self.parent else [self]

    @property
    def qualified_name(self) -> str:
        return ".".join(each.name for each in self.lineage())


class VariableScope:
    def __init__(self, choices: Choices, names: PliNamer, rng: Random, journal: Journal) -> None:
        self._choices, self._names, self._rng, self._journal = choices, names, rng, journal
        self.declared: list[Variable] = []
        """The scalars and the major structures of the outer procedure."""
        self.locals: list[Variable] = []
        """The parameters of the inner procedures that are open."""
        self.leaves: list[Variable] = []
        """Every variable in `declared`, or inside one, that is no structure."""

    def find(
        self,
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
            for variable in (*self.leaves, *self.locals)
            if variable.shape == shape
            and variable.purpose is purpose
            and variable.type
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
        return variable not in self.locals and (last is None or sequence not in (last.sequence, 0))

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
        data_type = classify(data_type) if isinstance(data_type, str) else data_type
        default_role = {Purpose.INDEX: "position", Purpose.CONTROL: "index"}.get(purpose)
        role = role or default_role or role_of(data_type, shape[-1] > 0)
        variable = Variable(self._names.new(role), data_type, purpose, shape=shape, is_based=is_based)
        if purpose is Purpose.INDEX:
            variable.initial = INDEXES
        elif is_read:
            highest = min(data_type.capacity.high, 40 if purpose is Purpose.FIXTURE else 99)
            variable.initial = Interval(min(6, highest) if purpose is Purpose.FIXTURE else 0, highest)
        self._place(variable, shape)
        self._journal.append(self.leaves, variable)
        return variable

    def _place(self, variable: Variable, shape: Shape) -> None:
        variable.bounds = (Interval(1, 1),) * shape[-1]
        parent = None
        for depth in range(1, len(shape)):
            parent = self._structure_in(parent, shape[depth - 1], variable.is_based)
        variable.parent = parent
        self._journal.append(parent.members if parent else self.declared, variable)

    def _structure_in(self, parent: Variable | None, dimensions: int, is_based: bool) -> Variable:
        siblings = parent.members if parent else self.declared
        found = [
            each
            for each in siblings
            if not (each.type or each.is_based or is_based) and len(each.bounds) == dimensions
        ]
        roomy = [each for each in found if len(each.members) < _MOST_MEMBERS]
        if len(found) >= _MOST_STRUCTURES or (roomy and self._rng.random() < 0.85):
            return self._rng.choice(roomy or found)
        role = "records" if dimensions else "group" if parent else "record"
        structure = Variable(
            self._names.new(role),
            None,
            parent=parent,
            bounds=(Interval(1, 1),) * dimensions,
            is_based=is_based,
        )
        self._journal.append(siblings, structure)
        return structure

    def subscripted(self, variable: Variable, subscripts: Sequence[Sequence[Interval]]) -> None:
        """Widen the bounds of an array, and of the arrays that hold it, to take these subscripts."""
        for holder, intervals in zip(variable.lineage(), subscripts):
            widened = tuple(bounds.hull(interval) for bounds, interval in zip(holder.bounds, intervals))
            self._journal.set(holder, "bounds", widened)

    def note(self, variable: Variable, access: Access) -> None:
        self._journal.append(variable.accesses, access)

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
        room = before if variable.promised or not variable.type else variable.type.capacity
        if self._choices.style.runnable and not variable.range.within(room):
            raise Unwritable("the value may not fit")
