"""The result of parsing one statement, which all statements with the same token kinds share.

Here a statement is the text between two semicolons. It is made of phrases: `IF A THEN DO;` has three.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import NamedTuple

from branchline.languages.pli.syntax.lalr import Rejected
from branchline.languages.pli.syntax.parse_nodes import ParseNode, walk
from branchline.languages.pli.syntax.sites import InternedKey


class PhraseRole(IntEnum):
    """What a phrase does to the nesting of blocks."""

    PREFIX = auto()
    SIMPLE = auto()
    DECLARATIVE = auto()
    IF = auto()
    THEN = auto()
    ELSE = auto()
    WHEN = auto()
    OTHERWISE = auto()
    ON = auto()
    ON_UNIT = auto()
    GROUP = auto()
    """DO, SELECT or BEGIN."""
    OPENING = auto()
    """A procedure, a package or a QUALIFY block."""
    END = auto()
    MACRO = auto()
    MACRO_END = auto()
    MEMBERS = auto()
    """The middle of a declaration, whose DECLARE is in another file or before a directive."""
    ASIDE = auto()
    """Part of no sequence."""


_NO_NODES = ParseNode("empty_phrase")


@dataclass(eq=False, slots=True)
class Phrase:
    """A run of tokens that is a whole simple statement, or the head or end of a compound one."""

    role: PhraseRole
    root: ParseNode = _NO_NODES
    """Its children go to the rule around the phrase. There are none in a statement with an error."""
    first: int = 0
    opens: str = ""
    """The rule that a GROUP or OPENING starts. For a clause, not empty if END closes it."""
    names: tuple[int, ...] = ()
    """The positions of its labels or, for END, of the name after it."""
    broken: bool = False
    symbols: tuple[str, ...] = field(init=False)

    def __post_init__(self) -> None:
        self.symbols = self.root.symbols

    @property
    def nodes(self) -> Sequence[ParseNode]:
        return self.root.children

    def walk(self, *rules: str) -> Iterator[tuple[ParseNode, int]]:
        """The nodes of these rules, or of all, each with the position of its first terminal."""
        return walk(self.nodes, self.first, *rules)

    def find(self, rule: str) -> tuple[int, ...]:
        return tuple(position for _, position in self.walk(rule))

    def has(self, *rules: str) -> bool:
        return self.root.has(*rules)


class TokenDiagnostic(NamedTuple):
    """What is wrong with a statement that the tables accept. `{}` stands for the token."""

    position: int
    message: str


@dataclass(eq=False, slots=True)
class ParsedStatement:
    """The phrases of a statement, or its error, and what the reader must know of it without its text."""

    kinds: str
    phrases: Sequence[Phrase]
    error: Rejected | TokenDiagnostic | None = None
    keys: Sequence[InternedKey] = ()
    """Those of all phrases."""
    joined: tuple[int, int] | None = None
    implied: int = 0
    """How many tokens the phrases have before the first real one: the DECLARE of a list of members."""
    interrupted: bool = False
    """Whether a directive stands in the middle, so that the rest is in a member or comes later."""
    builtins: str = ""
    """The kinds of words that are built-ins unless the file declares them as something else."""
    bare: str = ""
    """The kinds of words that are built-ins only if the file declares them so."""
    hides: frozenset[str] = frozenset()
    """The kinds of built-ins' names that it declares as something else."""
    declares: frozenset[str] = frozenset()
    """The kinds of those that it declares BUILTIN."""
    conditions: tuple[int, ...] = ()
    """The positions of names that stand for conditions without CONDITION(...), as on Multics."""
    signs: frozenset[str] = frozenset()
    """The OR and NOT characters in it."""

    @property
    def includes(self) -> bool:
        return any(phrase.has("include_directive") for phrase in self.phrases)

    def token_position(self, terminal: int) -> int:
        """Where a terminal's first token is. The two differ after an implied DECLARE, and after GO TO."""
        position = terminal - self.implied
        if self.joined and position > self.joined[0]:
            return position + self.joined[1] - self.joined[0] - 1
        return position
