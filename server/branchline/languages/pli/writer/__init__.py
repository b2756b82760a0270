"""Writes PL/I along planned paths. docs/pli-writer.md has the design."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Container, Sequence
from functools import partial
from random import Random

from branchline.grammar.graph import Path
from branchline.grammar.rules import Grammar
from branchline.languages.base import Draft, Insertion, Style, Summary, Writer
from branchline.languages.pli.syntax import reader
from branchline.languages.pli.writer import host, sequence
from branchline.languages.pli.writer.composer import Composer
from branchline.languages.pli.writer.layout import SHORT_FORMS, Layout, Line
from branchline.languages.pli.writer.odds import Odds
from branchline.languages.pli.writer.program import Program
from branchline.languages.pli.writer.scope import Scope
from branchline.languages.subjects import SUBJECTS
from branchline.settings import SourceFormat

_ATTEMPTS = 6
_MISSES = 4
"""A program is full when this many passages have not fitted in its last lines."""
_NEARLY_FULL = 15
_ROOM_FOR_OUTPUT = 4
_BUILTIN_RULES = ("_builtin", "builtin_subroutine", "pseudovariable")


class PliWriter(Writer):
    def __init__(self, grammar: Grammar, style: Style) -> None:
        self._grammar, self._style, self._odds = grammar, style, Odds(grammar, style)
        labels = (terminal.label for terminal in grammar.terminals.values())
        self._keywords = frozenset([*labels, *SHORT_FORMS.values()])

    def program(self, paths: Sequence[Path], rng: Random) -> Draft | None:
        shared = self._is_external(paths[0])
        for attempt in range(_ATTEMPTS):
            layout = Layout(
                self._style.source_format,
                lower_case=rng.random() < 0.3,
                short_forms=rng.random() < 0.7,
                step=rng.choice((2, 2, 3)),
                name_width=rng.choice((0, 14, 16)),
            )
            program = Program(self._composer(rng), layout, self._fits, shared=shared)
            if attempt == 0 and rng.random() < 2 / len(paths):
                program.add(sequence.ordinary, planned=False)
            if program.add(self._passage(paths[0])):
                self._fill(program, [path for path in paths[1:] if self._is_external(path) == shared], rng)
                lines = program.lines()
                snippet = [line for line in lines if line.marked] or lines
                return Draft(_text(lines), textwrap.dedent(_text(snippet)))
        return None

    def _fill(self, program: Program, paths: Sequence[Path], rng: Random) -> None:
        """Add the other paths that fit, then ordinary code until the program has a result and its length."""
        least, most = self._style.lines
        misses = 0
        for path in paths:
            misses += not program.add(self._passage(path)) and len(program.lines()) > most - _NEARLY_FULL
            if misses == _MISSES:
                break
        length = rng.randint(least, (least + most) // 2)
        for _ in range(length + 2 * _ATTEMPTS):
            if len(program.lines()) >= length and program.has_output():
                break
            program.add(sequence.ordinary, planned=False)

    def insertion(self, path: Path, rng: Random, text: str, line: int) -> Insertion | None:
        site = host.site(text, line, self._style.source_format)
        if site is None or self._is_external(path):
            return None
        for attempt in range(_ATTEMPTS):
            program = Program(self._composer(rng, site.words), site.layout, self._is_wanted)
            if not program.add(self._passage(path)):
                continue
            if program.stands_alone():
                return None
            # The user's file may give a built-in's name to a variable. Better to use another than to say so.
            builtins = [key[2][0] for key in _summary(program) if key[1].endswith(_BUILTIN_RULES)]
            doubtful = sorted(name for name in builtins if name in site.words)
            if not doubtful or attempt >= _ATTEMPTS // 2:
                return Insertion(site.line, _text(program.as_block(doubtful)))
        return None

    def embed(self, program: str, text: str, line: int) -> Insertion | None:
        block, site = host.as_block(program, SourceFormat()), host.site(text, line, self._style.source_format)
        if not block or not site:
            return None
        lines = site.layout.lines(block, 0)
        return Insertion(site.line, _text(lines)) if site.layout.holds(lines) else None

    def _composer(self, rng: Random, theirs: Container[str] = ()) -> Composer:
        scope = Scope(rng.choice(SUBJECTS), self._keywords, theirs, faults=rng.randrange(4))
        return Composer(self._grammar, self._odds, scope, rng)

    def _is_external(self, path: Path) -> bool:
        """A context shorter than D starts at the top of a file."""
        return 0 < len(path.context) < self._style.depth

    def _passage(self, path: Path) -> Callable[[Composer], str]:
        if path.rule == "block":
            return partial(sequence.planned, path=path, external=self._is_external(path))
        return partial(Composer.along, path=path)

    def _fits(self, program: Program) -> bool:
        room = self._style.lines[1] - (0 if program.has_output() else _ROOM_FOR_OUTPUT)
        return len(program.lines()) <= room and self._is_wanted(program)

    def _is_wanted(self, program: Program) -> bool:
        """Whether it stays inside the margins and holds nothing that the user excludes."""
        excluded = self._style.excluded
        return program.layout.holds(program.lines()) and (
            not excluded or all(excluded.isdisjoint(children) for _, _, children in _summary(program))
        )


def _summary(program: Program) -> Summary:
    return reader.read(_text(program.lines()), program.layout.source_format).reading().summary


def _text(lines: Sequence[Line]) -> str:
    return "".join(line.text + "\n" for line in lines)
