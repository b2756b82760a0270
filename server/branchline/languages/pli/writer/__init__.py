"""Writes PL/I along planned paths. docs/pli-writer.md has the design."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Container, Sequence
from functools import partial
from random import Random

from branchline.grammar.graph import Path
from branchline.grammar.rules import Grammar
from branchline.languages.base import Draft, Insertion, Style, Writer
from branchline.languages.pli.tree import parse
from branchline.languages.pli.writer import host, sequence
from branchline.languages.pli.writer.composer import Composer
from branchline.languages.pli.writer.layout import SHORT_FORMS, Layout, Line
from branchline.languages.pli.writer.odds import Odds
from branchline.languages.pli.writer.program import Program
from branchline.languages.pli.writer.scope import Scope
from branchline.languages.subjects import SUBJECTS
from branchline.settings import Dialect

_ATTEMPTS = 6
_MISSES = 4
"""A program is full when this many passages have not fitted."""


class PliWriter(Writer):
    def __init__(self, grammar: Grammar, style: Style) -> None:
        self._grammar, self._style, self._odds = grammar, style, Odds(grammar, style)
        labels = (terminal.label for terminal in grammar.terminals.values())
        self._keywords = frozenset([*labels, *SHORT_FORMS.values()])

    def program(self, paths: Sequence[Path], rng: Random) -> Draft | None:
        for attempt in range(_ATTEMPTS):
            layout = Layout(
                self._style.dialect, rng.random() < 0.3, rng.random() < 0.7, rng.choice((2, 2, 3))
            )
            shared = self._is_external(paths[0])
            program = Program(self._composer(rng), layout, self._fits, shared=shared)
            if attempt == 0 and rng.random() < 2 / len(paths):
                program.add(sequence.ordinary)
            if program.add(self._passage(paths[0]), marked=True):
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
            misses += not program.add(self._passage(path))
            if misses == _MISSES:
                break
        length = rng.randint(least, (least + most) // 2)
        for _ in range(least + 2 * _ATTEMPTS):
            if len(program.lines()) >= length and program.has_output():
                break
            program.add(sequence.ordinary)

    def insertion(self, path: Path, rng: Random, text: str, line: int) -> Insertion | None:
        site = host.site(text, line, self._style.dialect)
        if site is None or self._is_external(path):
            return None
        theirs = host.Words(text)
        for _ in range(_ATTEMPTS):
            program = Program(self._composer(rng, theirs), site.layout, self._is_wanted)
            if program.add(self._passage(path)):
                lines = program.as_block()
                return Insertion(site.line, _text(lines)) if lines else None
        return None

    def embed(self, program: str, text: str, line: int) -> Insertion | None:
        block, site = host.as_block(program, Dialect()), host.site(text, line, self._style.dialect)
        if not block or not site:
            return None
        lines = site.layout.lines(block, 0)
        return Insertion(site.line, _text(lines)) if site.layout.holds(lines) else None

    def _composer(self, rng: Random, theirs: Container[str] = ()) -> Composer:
        return Composer(self._grammar, self._odds, Scope(rng.choice(SUBJECTS), self._keywords, theirs), rng)

    def _is_external(self, path: Path) -> bool:
        """A context shorter than D starts at the top of a file."""
        return 0 < len(path.context) < self._style.depth

    def _passage(self, path: Path) -> Callable[[Composer], str]:
        if path.rule == "block":
            return partial(sequence.planned, path=path, external=self._is_external(path))
        return partial(Composer.along, path=path)

    def _fits(self, program: Program) -> bool:
        room = self._style.lines[1] - (0 if program.has_output() else 3)
        return len(program.lines()) <= room and self._is_wanted(program)

    def _is_wanted(self, program: Program) -> bool:
        """Whether it stays inside the margins and holds nothing that the user excludes."""
        lines = program.lines()
        if not program.layout.holds(lines):
            return False
        if not self._style.excluded:
            return True
        nodes = parse(_text(lines), program.layout.dialect).root.walk()
        return self._style.excluded.isdisjoint(node.symbol for node in nodes)


def _text(lines: Sequence[Line]) -> str:
    return "".join(line.text + "\n" for line in lines)
