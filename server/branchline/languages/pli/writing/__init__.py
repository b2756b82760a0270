"""What the derivation engine must be told to write PL/I: how to declare, to set up, and to lay out.

The engine gives the shape of each statement. `values` and `references` give it types, `variables` finds or
declares its variables in the scopes of the symbol table, and `declarations` connects those to the program's
inputs and results.
"""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Container, Sequence
from dataclasses import replace
from functools import cached_property, partial
from random import Random
from typing import TypeVar

from branchline.grammar.graph import Path
from branchline.languages.base import Draft, Insertion, Language, Style, Writer
from branchline.languages.derivation import Engine
from branchline.languages.derivation.engine import ATTEMPTS
from branchline.languages.pli.semantics.dialects import CLASSIC

# These register the writers of their rules.
from branchline.languages.pli.writing import builtins, insertion, loops, operations, statements, transmission  # noqa: F401
from branchline.languages.pli.writing.composer import Composer, ProgramKind
from branchline.languages.pli.writing.formatting import SHORT_FORMS, Formatter, OutputLine
from branchline.languages.pli.writing.fragments import ways
from branchline.languages.pli.writing.insertion import PliInsertionPoint
from branchline.languages.pli.writing.program import Keywords, PliProgram, outside_words
from branchline.languages.pli.writing.sequences import everyday_kinds, unplanned
from branchline.settings import SourceFormat

_USUAL_LINES = (12, 300)
"""A length that is drawn from the profile is kept within these."""
_OUTSIDE_RULES = frozenset({
    "open_stmt", "close_stmt", "flush_stmt", "get_stmt", "read_stmt", "write_stmt", "rewrite_stmt",
    "locate_stmt", "delete_stmt", "display_stmt", "delay_stmt", "fetch_stmt", "release_stmt", "attach_stmt",
    "detach_stmt", "wait_stmt", "cancel_stmt", "exec_stmt", "file_option", "file_attribute", "environment",
    "environment_option", "include_directive",
})  # fmt: skip
_ROOM = 12
_SECONDARY_ATTEMPTS = 8
"""A path that is not the first, and fails this often, will be the first of a later program."""
_OVERFLOWS = 3
_EXAMPLE_DRAWS = 4
"""An example for the editor is the shortest of this many."""
_MISSES = 4
"""A program is full when this many fragments have not fitted."""

Written = TypeVar("Written", Draft, Insertion)


class PliWriter(Writer):
    def __init__(self, language: Language, style: Style) -> None:
        # A path at the top of a file is written in a package, which the engine need not know.
        self._language, self._style, self._engine = language, style, Engine(language, replace(style, depth=0))
        self._spellings: dict[str, list[str]] = {}
        """Each keyword's terminals."""
        for symbol, terminal in language.syntax.terminals.items():
            if terminal.literal:
                for word in (
                    terminal.label,
                    *language.spellings(symbol),
                    SHORT_FORMS.get(terminal.label, ""),
                ):
                    self._spellings.setdefault(word.upper(), []).append(symbol)

    @cached_property
    def _keywords(self) -> Keywords:
        choices = self._engine.choices
        unwanted = {
            word: symbols
            for word, symbols in self._spellings.items()
            if not any(map(choices.permits, symbols))
        }
        excluded = {word for word, symbols in unwanted.items() if all(map(choices.excludes, symbols))}
        return Keywords(excluded, unwanted.keys() - excluded)

    def program(self, paths: Sequence[Path], rng: Random) -> Draft | None:
        if self._style.minimal:
            return _shortest(lambda: self._program(paths, rng))
        return self._program(paths, rng)

    def _program(self, paths: Sequence[Path], rng: Random) -> Draft | None:
        style = self._style
        if style.runnable and self._language.dialect == CLASSIC:
            paths = paths[:1]  # old compilers crash on many rare constructs, and one crash costs the program
        is_packaged = bool(paths) and self._is_external(paths[0])
        drawn = self._engine.choices.observed((), "#program", rng, lambda each: each[0] != "member") or (
            "main",
            "40",
        )
        fewest, most = style.lines or (0, None)
        length = rng.randint(fewest, (fewest + most) // 2) if most else _clamped(int(drawn[1]))
        for kind in self._kinds(drawn[0], paths[:1], is_packaged):
            program = PliProgram(self._composer(kind, rng), self._formatter(rng), self._keywords, most)
            program.composer.is_packaged = is_packaged
            if paths and not style.minimal and length > 2 * _USUAL_LINES[0] and rng.random() < 0.5:
                self._add_everyday(program, 3)
            if paths and not _add_path(program, paths[0], 1 if style.minimal else 3, is_first=True):
                continue
            others = [path for path in paths[1:] if self._is_external(path) == is_packaged]
            self._fill(program, others, fewest if style.minimal and paths else length)
            lines, inputs = program.rendering()
            if program.formatter.holds(lines):
                snippet = [line for line in lines if line.marked] or lines
                return Draft(_text(lines), textwrap.dedent(_text(snippet)), inputs)
        return self._relaxed._program(paths[:1], rng) if style.strict and paths else None

    def obstacle(self, path: Path) -> str | None:
        language = self._language
        labels = {language.grammar.label(symbol) for symbol in path.symbols}
        needs = {
            path.rule,
            *path.symbols,
            *(language.facts[path.rule].requires if path.rule in language.facts else ()),
        }
        is_outside = not (needs.isdisjoint(_OUTSIDE_RULES) and labels.isdisjoint(outside_words()))
        return "it needs more than standard input" if self._style.runnable and is_outside else None

    @cached_property
    def _relaxed(self) -> PliWriter:
        """For a path whose set-up needs something that the profile lacks. It writes little else."""
        return PliWriter(self._language, replace(self._style, strict=False, minimal=True))

    def _kinds(self, drawn: str, first: Sequence[Path], is_packaged: bool) -> list[ProgramKind]:
        """The kind that the profile gives, unless the first path needs another."""
        main, transaction = ProgramKind.MAIN, ProgramKind.TRANSACTION
        if self._style.runnable or is_packaged:
            return [main, main]
        if first and ("cics" in first[0].rule or "CICS" in first[0].symbols):
            return [transaction, transaction]
        kind = {"main": main, "cics": transaction}.get(drawn, ProgramKind.SUBROUTINE)
        if kind is transaction and (self._style.minimal or not self._engine.choices.permits("CICS")):
            kind = ProgramKind.SUBROUTINE
        return [kind, main]

    def _fill(self, program: PliProgram, paths: Sequence[Path], length: int) -> None:
        """Add the other paths that fit, with everyday code between them, until the program has its length."""
        rng, program.overflows = program.composer.rng, 0
        for at, path in enumerate(paths):
            if program.overflows < _OVERFLOWS:
                if length - program.size > 8 * (len(paths) - at):
                    self._add_everyday(program, rng.randint(1, 4))
                _add_path(program, path, 3 if length - program.size > _ROOM else 1)
        misses = 0
        while misses < _MISSES and (
            program.size < length or program.has_open_jump or not program.composer.fragments
        ):
            room = min(max((length - program.size) // 4, 1), _ROOM) >> misses
            misses += not self._add_everyday(program, max(room, 1))

    def _add_everyday(self, program: PliProgram, room: int) -> bool:
        """A run of statements as the profile has them in a procedure, each a fragment of its own."""
        composer = program.composer
        composer.lenient = composer.marking = False
        with composer.at(room=room):
            kinds = everyday_kinds(composer, room) or ["assignment_stmt"]
        return sum(program.add(partial(unplanned, composer, kind), room=room) for kind in kinds) > 0

    def insertion(self, path: Path, rng: Random, text: str, line: int) -> Insertion | None:
        point = insertion.insertion_point(text, line, self._style.source_format)
        if point is None or self._is_external(path):
            return None
        return _shortest(lambda: self._insertion(path, rng, point))

    def _insertion(self, path: Path, rng: Random, point: PliInsertionPoint) -> Insertion | None:
        composer = self._composer(ProgramKind.INSERTION, rng, point.words)
        program = PliProgram(composer, point.formatter, self._keywords, None)
        if not _add_path(program, path, 1):
            return None
        if program.has_open_jump:
            program.add(partial(unplanned, composer, "assignment_stmt"), room=1)
        program.shield_builtins(point.words)
        lines = program.rendering().lines
        return Insertion(point.line, _text(lines)) if point.formatter.holds(lines) else None

    def embed(self, program: str, text: str, line: int) -> Insertion | None:
        block = insertion.as_block(program, SourceFormat())
        point = insertion.insertion_point(text, line, self._style.source_format)
        if not block or not point:
            return None
        lines = point.formatter.lines(block, 0)
        return Insertion(point.line, _text(lines)) if point.formatter.holds(lines) else None

    def _composer(self, kind: ProgramKind, rng: Random, theirs: Container[str] = ()) -> Composer:
        return Composer(self._engine, kind, rng, self._spellings, theirs)

    def _formatter(self, rng: Random) -> Formatter:
        return Formatter(
            self._style.source_format,
            lower_case=rng.random() < 0.2,
            short_forms=rng.random() < 0.85,
            step=rng.choice((2, 2, 3)),
            name_width=rng.choice((0, 16, 20)),
            two_word_goto=rng.random() < 0.5,
            oddness=self._style.temperature,
        )

    def _is_external(self, path: Path) -> bool:
        """A context shorter than D starts at the top of a file."""
        return path.rule == "block" and 0 < len(path.context) < self._style.depth


def _add_path(program: PliProgram, path: Path, room: int, *, is_first: bool = False) -> bool:
    composer = program.composer
    composer.marking, overflows = is_first, program.overflows
    for attempt, write in enumerate(ways(composer, path)):
        composer.lenient = attempt >= ATTEMPTS // 2
        if program.add(write, room=room if attempt < ATTEMPTS // 3 else 1):
            return True
        if not is_first and (program.overflows > overflows or attempt == _SECONDARY_ATTEMPTS):
            break
    return False


def _shortest(write: Callable[[], Written | None]) -> Written | None:
    written = (each for _ in range(_EXAMPLE_DRAWS) if (each := write()))
    return min(written, key=lambda each: len(each.text.split()), default=None)


def _clamped(lines: int) -> int:
    return min(max(lines, _USUAL_LINES[0]), _USUAL_LINES[1])


def _text(lines: Sequence[OutputLine]) -> str:
    return "".join(line.text + "\n" for line in lines)
