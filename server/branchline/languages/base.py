"""The one interface through which coverage, generation and the editor see a language.

Lines and columns count from 0 here, columns in code points. Lines end at CR, LF and CRLF only.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path as FilePath
from random import Random
from typing import NamedTuple

from branchline import cache, sources
from branchline.errors import BranchlineError
from branchline.grammar.graph import Context, Node, Path
from branchline.grammar.graph import Key as Key
from branchline.grammar.rules import Grammar, read_grammar
from branchline.languages import profiles
from branchline.settings import SourceFormat

Summary = Counter[Key]
"""How often each key occurs."""

Members = Callable[[str], str | None]
"""Gives the text of an included member, by its upper-case name without folder or suffix; None if missing.

While a member is unchanged the same string comes back, so a reader can cache its work by that text.
"""

STATISTIC = "#"
ELSEWHERE = "elsewhere"
"""The holder of whatever stands in none of a rule's other holders."""

DEAD = "dead code after a jump"
"""A reason for `Language.excluded` that every language has."""


class Span(NamedTuple):
    line: int
    column: int
    end_line: int
    end_column: int

    def holds(self, line: int, column: int) -> bool:
        return (self.line, self.column) <= (line, column) < (self.end_line, self.end_column)


class Diagnostic(NamedTuple):
    span: Span
    message: str


@dataclass(frozen=True)
class ParseResult:
    """What one text holds. Its `summary` is never changed afterwards."""

    summary: Summary
    errors: Sequence[Diagnostic]
    statements: int
    source_format: SourceFormat = field(default_factory=SourceFormat)
    """The margins and signs that the text turned out to use."""
    includes: Mapping[str, bool] = field(default_factory=dict)
    """Each name that the text or its members looked up in `Members`, and whether it was found."""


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


class Fact(NamedTuple):
    """Something that only the symbol table shows, such as the conversion in an assignment."""

    title: str
    choices: Mapping[str, str]
    """Each choice's symbol, and its whole name as a programmer would say it."""
    requires: tuple[str, ...] = ()
    """Rules and terminals. If one of them is left out, so is the fact."""


class Document(ABC):
    """An open text. It keeps what it read, so that an edit costs only what it touches."""

    @abstractmethod
    def update(self, text: str) -> ParseResult:
        """Take the whole new text. The result equals `Language.read` of it with the current members."""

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

    def warnings(self) -> Sequence[Diagnostic]:
        """What is valid but probably a mistake, such as one END that closes several groups."""
        return ()

    def margins(self, line: int) -> tuple[int, int | None]:
        """The first column of a line that is code, and the one after the last; None if the line may grow."""
        return 0, None


@dataclass(frozen=True)
class Style:
    """How programs should look. It holds no name or literal of the workspace."""

    lines: tuple[int, int] | None = None
    """The fewest and most lines. With None, lengths follow the profile."""
    excluded: frozenset[str] = frozenset()
    """Rules and terminals that the user does not want."""
    source_format: SourceFormat = field(default_factory=SourceFormat)
    depth: int = 1
    """D. A path whose context is shorter starts at the top of a file."""
    profile: Mapping[Key, int] = field(default_factory=dict)
    """The summary of the code to resemble, from which the unplanned choices are drawn. It can be large."""
    strict: bool = False
    """Whether to write nothing that the profile lacks."""
    temperature: float = 0.0
    """0 follows the profile. 1 makes all choices equally likely, unusual spellings included."""
    runnable: bool = False
    """Whether programs read standard input, print their results and do nothing undefined."""
    minimal: bool = False
    """Whether a program is as short as its first path allows."""

    @property
    def tests_parsers(self) -> bool:
        """Whether the temperature is so high that unusual syntax matters more than sense."""
        return self.temperature > 0.5


class Draft(NamedTuple):
    text: str
    """A whole program."""
    snippet: str
    """The part of it that follows the first path."""
    inputs: Sequence[str] = ()
    """For a runnable program, standard inputs that take both sides of its conditions and their boundaries."""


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

    def obstacle(self, path: Path) -> str | None:
        """Why this machine cannot write a path at all, in words for the user."""
        return None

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
    ancestors = 0
    """The most sites that a key's context holds."""
    holders: Mapping[str, Sequence[str]] = {}
    """The rules that are counted apart for each construct that holds them, with those constructs."""
    facts: Mapping[str, Fact] = {}
    """By the name of the rule that `grammar` has for each."""
    former_names: Mapping[str, Sequence[str]] = {}
    """For a rule that an earlier release had, the symbols that its name now stands for in settings."""
    has_includes = False
    """Whether reading a text looks up `Members`."""
    dialects: Sequence[str] = ()
    """The versions of the language, oldest first. Reading is the same in all of them."""
    dialect: str | None = None
    """The version that `excluded`, `writer` and `check` keep to. None if the language has no versions."""

    def __init__(self, dialect: str | None = None) -> None:
        """In the newest dialect, unless another is given."""
        self.dialect = dialect or next(reversed(self.dialects), None)

    @property
    def full_title(self) -> str:
        """With the dialect, as in `Python 3.11` or `PL/I (classic)`."""
        if not self.dialect:
            return self.title
        return (
            f"{self.title} {self.dialect}" if self.dialect[0].isdigit() else f"{self.title} ({self.dialect})"
        )

    def default_dialect(self, summary: Mapping[Key, int], project_folder: FilePath | None) -> str | None:
        """The dialect that the project's files ask for, or else the oldest that has each key of `summary`."""
        return self.dialect

    @cached_property
    def syntax(self) -> Grammar:
        """The rules of the grammar file."""
        text = self.grammar_file.read_text(encoding="utf-8")
        return cache.remember(f"{self.name}-rules", text, lambda: read_grammar(text, str(self.grammar_file)))

    @cached_property
    def grammar(self) -> Grammar:
        """The rules of the grammar file, and one more for each fact."""
        return self.syntax.with_choices({name: fact.choices for name, fact in self.facts.items()})

    @property
    def shipped_profile(self) -> Mapping[Key, int]:
        """How common each key is in public code. Empty for a language that comes without a profile."""
        return profiles.shipped(self.name)

    def site(self, rule: str, children: Sequence[str], index: int) -> str | None:
        """Where `children[index]` stands in `rule`, such as `and_operation` or `subscript.index`.

        None means that the rule only wraps its child, which then has the rule's own context.
        """
        return None

    def holder(self, site: str | None) -> str:
        """The holder of what stands at a site. A rule that lacks this holder is counted under `ELSEWHERE`."""
        return site or ELSEWHERE

    def decode(self, data: bytes, encoding: str | None) -> str:
        return sources.decode(data, encoding)

    def recognises(self, text: str) -> bool:
        """Whether a file with a suffix that other languages share, such as `.inc`, is in this one."""
        return True

    @abstractmethod
    def read(self, text: str, source_format: SourceFormat, members: Members | None = None) -> ParseResult:
        """Count a text, as fast as can be. Never fails: what cannot be read is in `errors`.

        A member gives types to the text's names. Its own statements are counted in its own file alone.
        """

    def statement_keys(
        self, text: str, source_format: SourceFormat, members: Members | None = None
    ) -> Counter[frozenset[Key]]:
        """How many statements hold each set of keys. Only code that others are compared against is asked.

        A statement holds its own keys and facts, but no sequence key and none of the statements inside it.
        """
        return Counter()

    def open(self, source_format: SourceFormat, members: Members | None = None) -> Document:
        raise BranchlineError(f"{self.title} files are read on the command line only")

    def excluded(self, context: Context, rule: str, node: Node) -> str | None:
        """Why no sensible program visits this node, in a few words; None if one can.

        For a sequence, `context` holds the innermost D clauses, so a node counts if it is sensible under any
        outer ones. For a rule in `holders` it is `(holder,)`. What can only be reached through an excluded
        node is left out with it.
        """
        return None

    def needs(self, context: Context, rule: str, node: Node) -> Iterable[str]:
        """Rules and terminals without which no program visits a node, though the grammar does not show it.

        If the user or the dialect excludes one, the node is left out too. A fact about jumps needs GOTO.
        """
        if rule in self.facts:
            return self.facts[rule].requires
        if rule == self.sequence_rule:
            return [self.clauses[clause].rule for clause in context]
        return [holder.partition(".")[0] for holder in context]

    def allows(self, path: Path) -> bool:
        """False for a path whose nodes all count but cannot go together."""
        return True

    @abstractmethod
    def writer(self, style: Style) -> Writer: ...

    def check(self, text: str, source_format: SourceFormat) -> Sequence[Diagnostic]:
        """What is wrong in meaning with a whole program that has no syntax error. Runs nothing."""
        return ()

    def check_runnable(self, text: str, source_format: SourceFormat) -> Sequence[Diagnostic]:
        """As `check`, for a program that may read standard input."""
        return self.check(text, source_format)

    def check_validity(self, text: str, source_format: SourceFormat) -> Sequence[Diagnostic]:
        """The part of `check` that any correct program passes, however pointless, as a reduced one must."""
        return self.check(text, source_format)

    def guidance(self) -> Sequence[str]:
        """The rules that `check` enforces, as instructions to an LLM."""
        return ()

    def describe(self, symbol: str) -> str:
        """A rule in words, for prompts and hovers."""
        return symbol.strip("_").replace("_stmt", " statement").replace("_", " ")

    def construct(self, context: Context, rule: str, node: Node) -> str:
        """A node as a programmer would name it, such as `PUT with SKIP`. Nodes of one name are one gap."""
        if rule in self.facts:
            return self.facts[rule].choices[node.symbol or ""]
        grammar = self.grammar
        symbol = node.symbol or min(node.omitted, key=grammar.is_punctuation, default="")
        words = self.describe(symbol) if symbol in grammar.rules else grammar.label(symbol)
        if not node.symbol and rule != self.sequence_rule:
            return f"{self.describe(rule)} without {words or 'anything'}"
        if rule == self.sequence_rule:
            return (
                f"{words if node.symbol else 'nothing'} in {' in '.join(reversed(context)) or 'a sequence'}"
            )
        if context and context != (ELSEWHERE,):
            return f"{words} inside {self.describe(context[-1].replace('.', ' '))}"
        return f"{self.describe(rule)} with {words}"

    def spellings(self, symbol: str) -> Sequence[str]:
        """A terminal's other spellings, such as `DCL` for DECLARE, by which a search should find it."""
        return ()


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def shipped_grammar(name: str) -> FilePath:
    """`grammars/` lies inside the installed package, and beside `server/` in a checkout."""
    package = FilePath(__file__).parents[1]
    installed = package / "grammars" / name
    return installed if installed.exists() else package.parents[1] / "grammars" / name
