"""The one interface through which coverage, generation and the editor see a language.

Lines and columns count from 0 here, columns in code points. Lines end at CR, LF and CRLF only.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path as FilePath
from random import Random
from typing import NamedTuple

from branchline import cache, sources
from branchline.errors import BranchlineError
from branchline.grammar.graph import Context, Node, Path
from branchline.grammar.rules import Grammar, read_grammar
from branchline.settings import Dialect

Key = tuple[Context, str, tuple[str, ...]]
"""(context, rule, child symbols). Tokens and separators are children; an inlined `_rule` gives its own."""

Summary = Counter[Key]
"""How often each key occurs. A context holds the innermost `MAX_DEPTH` clauses, whatever D is."""


DEAD = "dead code after a jump"
"""A reason for `Language.excluded` that every language has."""


class Span(NamedTuple):
    line: int
    column: int
    end_line: int
    end_column: int

    def holds(self, line: int, column: int) -> bool:
        return (self.line, self.column) <= (line, column) < (self.end_line, self.end_column)


class Problem(NamedTuple):
    span: Span
    message: str


@dataclass(frozen=True)
class Reading:
    """What one text holds. Its `summary` is never changed afterwards."""

    summary: Summary
    errors: Sequence[Problem]
    statements: int
    dialect: Dialect = field(default_factory=Dialect)
    """The margins and signs that the text turned out to use."""


class Use(NamedTuple):
    """One occurrence of a key, with its place and the place of each child, where that is known."""

    key: Key
    span: Span
    children: Sequence[Span | None]


class Word(NamedTuple):
    """A token on one line.

    `kind` is keyword, operator, variable, label, function (a built-in), number, string, comment or macro.
    """

    span: Span
    kind: str
    text: str


class Section(NamedTuple):
    """A part of the text that folds. With a `name` it is in the outline too, as a `kind` of LSP symbol."""

    span: Span
    name: str | None
    kind: str
    children: Sequence[Section]


class Clause(NamedTuple):
    """Something that encloses a statement sequence: `else`, `WHEN`, a procedure, the file itself."""

    rule: str
    """The rule that opens it; excluding the rule excludes the clause."""
    within: frozenset[str]
    """The clauses in whose sequence it can stand."""
    outermost: bool = False
    """Whether it can stand in no clause at all."""


class Document(ABC):
    """An open text. It keeps what it read, so that an edit costs only what it touches."""

    @abstractmethod
    def update(self, text: str) -> Reading:
        """Take the whole new text. The result equals `Language.read` of it."""

    @abstractmethod
    def uses(self, line: int | None = None) -> Iterator[Use]:
        """Every occurrence that the summary counts, or at least those whose span touches `line`."""

    def uses_of(self, keys: Set[Key]) -> Iterator[Use]:
        """The occurrences of these keys alone."""
        return (use for use in self.uses() if use.key in keys)

    def names(self) -> Iterator[Word]:
        """Of `words`, the first occurrence of each label and of each variable."""
        return iter(())

    def words(self) -> Iterator[Word]:
        """The tokens in order, for a language that no other tool colours."""
        return iter(())

    def statement_words(self, line: int, column: int) -> Sequence[Word]:
        """The tokens of the statement at a position, without comments."""
        return ()

    def sections(self) -> Sequence[Section]:
        return ()


@dataclass(frozen=True)
class Style:
    """How programs should look. It holds no name or literal of the workspace."""

    lines: tuple[int, int] = (10, 60)
    usage: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    """For each rule, how often the workspace uses each child symbol: the odds of the unplanned choices."""
    excluded: frozenset[str] = frozenset()
    """Rules and terminals that the user does not want."""
    dialect: Dialect = field(default_factory=Dialect)
    depth: int = 1
    """D. A path whose context is shorter starts at the top of a file."""


class Draft(NamedTuple):
    text: str
    """A whole program."""
    snippet: str
    """The part of it that follows the first path."""


class Insertion(NamedTuple):
    line: int
    """The text goes before this line: the cursor's, or the nearest where a statement can start."""
    text: str
    """Whole lines, each ending in LF."""


class Writer(ABC):
    """Derives code from the grammar. All chance comes from `rng`, whatever the process or its hash seed."""

    @abstractmethod
    def program(self, paths: Sequence[Path], rng: Random) -> Draft | None:
        """A program along the first path and as many of the others as fit; None if the first defeats it."""

    def insertion(self, path: Path, rng: Random, text: str, line: int) -> Insertion | None:
        """Statements along `path` that are valid in `text` near `line`, or None if it cannot go there.

        They declare their own names, change none of the user's, and leave the user's code reachable.
        """
        return None

    def embed(self, program: str, text: str, line: int) -> Insertion | None:
        """A checked whole program, such as an LLM's, as an insertion with a scope of its own."""
        return None


class Language(ABC):
    name: str
    title: str
    """The name as people write it."""
    grammar_file: FilePath
    reports_syntax_errors = True
    """False where the user's other tools already do."""
    ambiguous = False
    """Whether two paths through a rule may spell the same children."""
    sequence_rule: str | None = None
    """The rule of a statement sequence, which is counted apart for each context."""
    clauses: Mapping[str, Clause] = {}

    @cached_property
    def grammar(self) -> Grammar:
        text = self.grammar_file.read_text(encoding="utf-8")
        return cache.remember(f"{self.name}-rules", text, lambda: read_grammar(text, str(self.grammar_file)))

    def decode(self, data: bytes, encoding: str | None) -> str:
        return sources.decode(data, encoding)

    def recognises(self, text: str) -> bool:
        """Whether a file with a suffix that other languages share, such as `.inc`, is in this one."""
        return True

    @abstractmethod
    def read(self, text: str, dialect: Dialect) -> Reading:
        """Count a text, as fast as can be. Never fails: what cannot be read is in `errors`."""

    def open(self, dialect: Dialect) -> Document:
        raise BranchlineError(f"{self.title} files are read on the command line only")

    def excluded(self, context: Context, rule: str, node: Node) -> str | None:
        """Why no sensible program visits this node, in a few words; None if one can.

        `context` holds the innermost D clauses, so a node counts if it is sensible under any outer ones.
        What can only be reached through an excluded node is left out with it.
        """
        return None

    def allows(self, path: Path) -> bool:
        """False for a path whose nodes all count but cannot go together."""
        return True

    @abstractmethod
    def writer(self, style: Style) -> Writer: ...

    def check(self, text: str, dialect: Dialect) -> Sequence[Problem]:
        """What is wrong in meaning with a whole program that has no syntax error. Runs nothing."""
        return ()

    def guidance(self) -> Sequence[str]:
        """The rules that `check` enforces, as instructions to an LLM."""
        return ()

    def describe(self, symbol: str) -> str:
        """A rule in words, for prompts and hovers."""
        return symbol.strip("_").replace("_stmt", " statement").replace("_", " ")


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def shipped_grammar(name: str) -> FilePath:
    """`grammars/` lies inside the installed package, and beside `server/` in a checkout."""
    package = FilePath(__file__).parents[1]
    installed = package / "grammars" / name
    return installed if installed.exists() else package.parents[1] / "grammars" / name
