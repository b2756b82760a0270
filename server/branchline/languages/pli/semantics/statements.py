"""What a statement says before its names are looked up: what it declares, includes and refers to."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from operator import itemgetter
from pathlib import PureWindowsPath
from typing import NamedTuple

from branchline.languages.pli.semantics import commands, statistics
from branchline.languages.pli.semantics.attributes import Attributes, describe
from branchline.languages.pli.semantics.declarations import NameSlot, SymbolGroup, declared_names, name_slots
from branchline.languages.pli.semantics.expressions import StatementFacts
from branchline.languages.pli.semantics.facts import Finding, fact_key, statistic
from branchline.languages.pli.semantics.symbols import NameType, QualifiedName
from branchline.languages.pli.syntax.parse_nodes import ParseNode, positioned
from branchline.languages.pli.syntax.phrases import ParsedStatement, Phrase
from branchline.languages.pli.syntax.reader import ParsedSource

MAX_TREE_DEPTH = 200
"""An expression that is nested more deeply has no facts."""
_MAX_REMEMBERED = 300_000
_MAX_TYPINGS = 5000
_UNEVALUATED = (
    "declare_stmt",
    "define_stmt",
    "default_stmt",
    "macro_stmt",
    "macro_end",
    "macro_procedure_stmt",
)
_LABEL_KINDS = {"procedure_stmt": "ENTRY", "entry_stmt": "ENTRY", "format_stmt": "FORMAT"}
_LABEL_KINDS |= {"prefix": "LABEL", "end_stmt": "LABEL"}


class Label(NamedTuple):
    name: str
    kind: str
    first: int
    attributes: Attributes
    """The options of an entry point."""
    parameters: Sequence[str]
    subscripts: int


class StatementPattern:
    """Where the names stand in all the statements that have one parse."""

    def __init__(self, parsed: ParsedStatement) -> None:
        self.slots: list[NameSlot] = []
        self.defines = ""
        self.labelled: list[Phrase] = []
        self.members: list[tuple[ParseNode, int]] = []
        self.command: Phrase | None = None
        self.callee: int | None = None
        """Which reference a CALL statement calls."""
        self._evaluated: list[Phrase] = []
        self._references: dict[tuple[int, int], int] = {}
        self._facts: dict[tuple[NameType, ...], StatementFacts] = {}
        self.getters: list[Callable[[Sequence[str]], str | QualifiedName]] = []
        """Each takes the name, or the tuple of qualified names, of one reference from the words."""
        for phrase in parsed.phrases:
            if phrase.symbols:
                self._add(phrase)

    def _add(self, phrase: Phrase) -> None:
        rule, node = phrase.symbols[0], phrase.nodes[0]
        if rule in ("declare_stmt", "define_stmt"):
            self.slots = name_slots(node, phrase.first)
            self.defines = node.symbols[1] if rule == "define_stmt" else ""
        elif rule == "macro_stmt":
            self.members += phrase.walk("member") if "include_directive" in node.symbols else ()
        elif rule == "exec_stmt":
            self.command = phrase
        elif rule in _LABEL_KINDS and "label" in node.symbols:
            self.labelled.append(phrase)
        if rule not in _UNEVALUATED and phrase.root.depth < MAX_TREE_DEPTH:
            self._evaluated.append(phrase)
            if rule == "call_stmt" and node.symbols[1] == "reference":
                self.callee = len(self.getters)
            for reference, first in phrase.walk("reference"):
                self._references[first, reference.size] = len(self.getters)
                row = positioned(reference.children, first)
                self.getters.append(itemgetter(*(at for child, at in row if child.symbol == "component")))

    def facts(self, types: tuple[NameType, ...]) -> StatementFacts:
        found = self._facts.get(types)
        if found is None:
            if len(self._facts) > _MAX_TYPINGS:
                self._facts.clear()
            found = self._facts[types] = StatementFacts(self._evaluated, self._references, types)
        return found


_pattern = lru_cache(maxsize=50_000)(StatementPattern)


class StatementMeaning:
    """One statement text. `findings` are the facts and statistics that need no symbol table."""

    __slots__ = ("declares", "findings", "group", "includes", "labels", "names", "pattern")

    def __init__(self, parsed: ParsedStatement, words: list[str]) -> None:
        pattern = self.pattern = _pattern(parsed)
        self.names: list[str | QualifiedName] = [getter(words) for getter in pattern.getters]
        self.findings: Sequence[Finding] = ()
        self.group: SymbolGroup | None = None
        self.includes: Sequence[str] = ()
        self.labels: Sequence[Label] = ()
        if pattern.slots:
            declared = declared_names(pattern.slots, words)
            self.group = SymbolGroup(declared, is_open=parsed.interrupted, defines=pattern.defines)
            self.findings = statistics.of_declaration(self.group, pattern.slots)
        elif pattern.command:
            self._command(pattern.command, words)
        elif (
            pattern.callee is not None and (callee := self.names[pattern.callee]) in commands.system_entries()
        ):
            key = fact_key("system_call", f"CALL_{callee}")
            self.findings = [Finding(key, parsed.phrases[-1].first + 1)] if key else ()
        if pattern.members:
            self.includes = [
                _member_name(node, words[first : first + node.size]) for node, first in pattern.members
            ]
        if pattern.labelled:
            self.labels = [label for phrase in pattern.labelled for label in _labels(phrase, words)]
        self.declares = bool(self.group or self.includes or self.labels)

    def _command(self, phrase: Phrase, words: list[str]) -> None:
        first = phrase.first
        system, text = words[first + 1].lower(), words[first + 2 :]
        if (system, text[0]) == ("sql", "INCLUDE") and text[1] not in ("SQLCA", "SQLDA", ";"):
            self.includes = [text[1].strip("'\"")]
        if found := commands.recognize(system, text):
            keys = (fact_key(*choice) for choice in found.choices())
            self.findings = [Finding(key, first, phrase.root.size) for key in keys if key]
            self.findings.append(statistic("#command", found.command.rule, *found.options))


def _member_name(member: ParseNode, words: Sequence[str]) -> str:
    """`%INCLUDE SYSLIB(NAME)`, `%INCLUDE 'folder/name.inc'` and `%INCLUDE name.inc` all ask for NAME."""
    if member.symbols[0] == "CHARACTER_STRING":
        return PureWindowsPath(words[0][1:-1]).name.partition(".")[0]
    return words[-2] if words[-1] == ")" else words[0]


def _labels(phrase: Phrase, words: Sequence[str]) -> Iterator[Label]:
    statement = phrase.nodes[0]
    row = list(positioned(statement.children, phrase.first))
    options = [(node, at) for node, at in row if node.symbol.endswith("_option")]
    option_words = tuple(word for node, at in options for word in words[at : at + node.size])
    attributes = describe(tuple(node for node, _ in options), option_words)
    parameters = [
        words[position]
        for node, first in row
        if node.symbol == "parameters"
        for child, position in positioned(node.children, first)
        if child.symbol == "NAME"
    ]
    for node, first in row:
        if node.symbol == "label":
            subscripts = node.children[1].symbols.count("argument")
            yield Label(
                words[first], _LABEL_KINDS[statement.symbol], first, attributes, parameters, subscripts
            )


_meanings: dict[tuple[str, ParsedStatement], StatementMeaning] = {}


def meanings(source: ParsedSource) -> list[StatementMeaning]:
    if len(_meanings) > _MAX_REMEMBERED:
        _meanings.clear()
    found = []
    for key in zip(source.statements, source.parses):
        meaning = _meanings.get(key)
        if meaning is None:
            meaning = _meanings[key] = StatementMeaning(key[1], source.words(*key))
        found.append(meaning)
    return found
