"""The block that is being written, and the typed values that can be seen from it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, NamedTuple

from branchline.languages.python.syntax.clauses import LOOPS, SCOPES

if TYPE_CHECKING:
    from branchline.languages.python.writer.script import Script

STEP = "    "
READERS = frozenset(
    {"expression_stmt", "assignment", "annotated_assignment", "return_stmt", "if_stmt", "for_stmt"}
    | {
        "while_stmt",
        "with_stmt",
        "try_stmt",
        "try_star_stmt",
        "match_stmt",
        "async_for_stmt",
        "async_with_stmt",
    }
)
"""The statements that can make use of any value."""
_BINDERS = frozenset(
    {"function_def", "async_function_def", "class_def", "import_stmt", "from_import"}
    | {"annotated_assignment", "type_alias"}
)


class Stuck(Exception):
    """The choices made so far leave no way on. Others may."""


class Role(Enum):
    DATA = auto()
    """A variable that expressions may read. A number is never negative, and a string or list never empty."""
    RESULT = auto()
    """A variable that statements add to. It is shown when its block ends."""
    USE = auto()
    """An expression that puts a definition or an import to work. It is written once."""
    PROMISE = auto()
    """A name declared `global` or `nonlocal` that still has to be assigned."""


@dataclass(eq=False)
class Value:
    text: str
    kind: str
    """count, amount, label, flag, their plurals for lists, table, and so on; `other` can only be printed."""
    word: str
    """What it is about. Names that derive from it are built on this."""
    role: Role = Role.DATA
    unread: bool = False
    samples: tuple[Any, ...] = ()
    """What it holds, if that is known: one value, or one for each turn of `loop`."""
    loop: Value | None = None
    awaited: bool = False
    raises: str = ""
    """The class of exception that evaluating it may raise."""


class Term(NamedTuple):
    """An expression."""

    text: str
    kind: str
    word: str
    name: str
    """What a variable that holds it could be called."""


class Goal(NamedTuple):
    """What is to be written at the end of a chain of clauses."""

    clauses: tuple[str, ...]
    write: Callable[[Block], None]
    kinds: tuple[str, ...] = ()
    exact: bool = False
    """Whether the last block holds the statements `kinds` and no others."""


def binds_for_later(kinds: tuple[str, ...]) -> bool:
    """Whether a block of these statements binds a name that only code after the block can use."""
    while not READERS.isdisjoint(kinds[1:]):
        kinds = kinds[1:]
    return not _BINDERS.isdisjoint(kinds)


Live = dict[Value, tuple[int, ...]]
"""For the first variable of each loop, the turns on which a block runs; all of them if it is not listed."""


class Block:
    """A statement joins its block when it is complete, so whatever it turns out to need lands before it."""

    def __init__(self, script: Script, parent: Block | None, clause: str, steps: int = 1) -> None:
        self.script, self.rng, self.parent, self.clause = script, script.rng, parent, clause
        self.scope: Block = self if parent is None or clause in SCOPES else parent.scope
        self.indent: str = parent.indent + STEP * steps if parent else ""
        self.live: Live = parent.live if parent else {}
        self.busy: tuple[Value, ...] = parent.busy if parent else ()
        """What the headers around it test or go through; doing so again would be pointless."""
        self.lean: bool = bool(parent and (parent.lean or parent.exact))
        self.mood = ""
        """What the test that leads here found, as a word for names: `high`, `urgent`, `retail`."""
        self.values: list[Value] = []
        self.arriving: list[Value] = []
        """What a clause of the unfinished statement binds. Its other clauses cannot use that."""
        self.planned_imports: tuple[str, ...] = ()
        self.imports: dict[tuple[str, str], str] = {}
        self.helpers: dict[str, tuple[str, list[str]]] = {}
        self.items: list[tuple[list[str], bool]] = []
        self.breaks: list[int] = []
        """The items that start a paragraph."""
        self.exact: bool = False
        self.rest: Sequence[str] = ()
        """In an exact block, the statements after the one that is being written."""
        self.always = True
        """Whether it runs whenever the statement that holds it does."""
        self.ended = False
        """Whether a further statement could never run."""
        self.leaves_turn = False
        """Whether it ends in `break` or `continue`, so that what it binds can only be used after the loop."""
        self.raises = ""
        self.caller: Block | None = None
        """For a function's body, where its arguments come from. Without one it is a closure."""
        self.parameters: list[tuple[Value, str]] = []
        self.returns: list[Value] | None = None
        self.outcome: Term | None = None
        """For a function's body, what it gives back."""

    @property
    def is_bare(self) -> bool:
        """Whether it is an exact top level: then there is no place for anything that a header needs."""
        return self.exact and self.parent is None

    def chain(self) -> Iterator[Block]:
        block: Block | None = self
        while block:
            yield block
            block = block.parent

    def local(self) -> Iterator[Block]:
        """This block and those around it in the same scope."""
        for block in self.chain():
            yield block
            if block is self.scope:
                return

    def home(self) -> Block | None:
        """The outermost block of this scope that can take one more statement."""
        found = None
        for block in self.local():
            found = found if block.exact else block
        return found

    def outside_class(self) -> Block:
        block = self
        while block.scope.clause == "class" and block.scope.parent:
            block = block.scope.parent
        return block

    def visible(self) -> list[Value]:
        """The readable variables, the latest first."""
        found: list[Value] = []
        for block in self.chain():
            if block.scope is self.scope or block.scope.clause != "class":
                found += [value for value in reversed(block.values) if value.role is Role.DATA]
            if block.caller:
                break
        return found

    def owed(self, *roles: Role) -> list[Value]:
        """The values of this scope that nothing has used yet, the latest first."""
        return [v for block in self.local() for v in reversed(block.values) if v.unread and v.role in roles]

    def samples(self, value: Value) -> Sequence[Any]:
        turns = self.live.get(value.loop) if value.loop else None
        return value.samples if turns is None else [value.samples[turn] for turn in turns]

    def narrowed(self, value: Value, holds: Callable[[Any], object]) -> Live | None:
        """The turns on which `holds` is true of the value; None if there are none."""
        if value.loop is None:
            return self.live if holds(value.samples[0]) else None
        before = self.live.get(value.loop) or range(len(value.samples))
        turns = tuple(turn for turn in before if holds(value.samples[turn]))
        if len(turns) == len(before):
            return self.live
        return {**self.live, value.loop: turns} if turns else None

    def can_collect(self) -> bool:
        """Whether it is in a loop, and a variable can start before that loop."""
        home = self.home()
        return home is not None and any(
            block.clause in LOOPS and len(block.indent) > len(home.indent) for block in self.local()
        )

    def will_be_used(self) -> bool:
        """Whether something later can use a name that is bound now."""
        if not self.exact or not READERS.isdisjoint(self.rest) or self.parent is None:
            return True
        if "raise_stmt" in self.rest:  # as an argument of the exception
            return self.scope.clause != "class" and self.is_caught()
        if self is self.scope:
            return self.clause == "class"
        return self.always and (self.scope.clause != "class" or self.parent.is_sure())

    def is_caught(self) -> bool:
        """Whether something of ours can catch what is raised here."""
        return any(block.clause == "try" or block.caller for block in self.chain())

    def is_sure(self) -> bool:
        return all(block.always for block in self.local())

    def bind(self, value: Value) -> Value:
        self.values.append(value)
        return value

    def emit(self, text: str, apart: bool = False) -> None:
        """Add a statement that is written from the left margin. One that stands `apart` gets blank lines."""
        self.items.append((self.indented(text), apart))

    def add(self, lines: list[str], apart: bool = False) -> None:
        """Add a compound statement."""
        self.items.append((lines, apart))
        self.values += self.arriving
        self.arriving = []

    def indented(self, text: str) -> list[str]:
        return [self.indent + line if line else "" for line in text.split("\n")]

    def statements(self, start: int = 0) -> list[str]:
        lines: list[str] = []
        before = False
        for index, (item, apart) in enumerate(self.items[start:], start):
            if lines and (apart or before):
                lines += self._gap()
            elif lines and index in self.breaks:
                lines.append("")
            lines += item
            before = apart
        return lines

    def render(self) -> list[str]:
        """The imports, the helpers and the statements."""
        lines = self._import_lines() if self.imports else []
        lines += self.planned_imports
        for _, helper in self.helpers.values():
            lines += self._gap() * bool(lines) + helper
        if lines and self.items:
            lines += self._gap() if self.helpers or self.items[0][1] else [""]
        return lines + self.statements()

    def _gap(self) -> list[str]:
        return [""] * (2 if self.clause == "module" else 1)

    def _import_lines(self) -> list[str]:
        plain, named = [], dict[str, list[str]]()
        for (module, member), name in sorted(self.imports.items()):
            alias = "" if name == (member or module) else f" as {name}"
            if member:
                named.setdefault(module, []).append(member + alias)
            else:
                plain.append(f"{self.indent}import {module}{alias}")
        return plain + [f"{self.indent}from {m} import {', '.join(names)}" for m, names in named.items()]
