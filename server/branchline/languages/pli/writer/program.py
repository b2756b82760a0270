"""Passages added one by one to a program, or to a block for a user's file, while they fit."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from branchline.languages.pli.writer.composer import MAIN, Composer
from branchline.languages.pli.writer.families import CLASSIC, Family, can_join, family
from branchline.languages.pli.writer.layout import Layout, Line
from branchline.languages.pli.writer.odds import Unwritable

_STANDARD_FILES = {
    "sysprint": re.compile(r"\bPUT\b(?![^;]*\b(FILE|STRING)\()|\bSYSPRINT\b"),
    "sysin": re.compile(r"\bGET\b(?![^;]*\b(FILE|STRING)\()|\bSYSIN\b"),
}
_COMMAND = re.compile(r"EXEC (CICS|SQL)[^;]*")
_BATCH_ONLY = re.compile(
    r"\b(OPEN|GET|DISPLAY|DELAY|STOP|EXIT|ATTACH|FETCH|EXEC DLI)\b|\bFILE (RECORD|STREAM IN)"
)
"""CICS has its own commands for these, and forbids them."""
_PARAGRAPH = 3
"""A passage of so many lines has a blank line on either side."""
_ORDER = tuple(
    map(re.compile, (r"%|DEFINE|DEFAULT|QUALIFY|EXEC", r" FILE\b", r" (ENTRY|BUILTIN|CONDITION)\b"))
)
"""Declarations come in these groups, and then those of data."""


class Program:
    def __init__(
        self, composer: Composer, layout: Layout, accepts: Callable[[Program], bool], *, shared: bool = False
    ) -> None:
        """With `shared`, the declarations and procedures stand at the level of a package."""
        self.composer, self.layout, self.accepts, self.shared = composer, layout, accepts, shared
        self.name, self.package = (
            composer.scope.new_name(role, composer.rng) for role in ("module", "package")
        )
        self._family: Family | None = None
        """That of the first planned passage, which the others must keep to."""
        self._printer = composer.rng.choice(("LIST", "LIST", "DATA", "EDIT"))
        self._laid_out: dict[tuple[str, int], list[Line]] = {}
        self._lines: tuple[Composer, list[Line]] | None = None

    def add(self, write: Callable[[Composer], str], *, planned: bool = True) -> bool:
        """Whether the passage was added. If not, the program is as it was."""
        before, self.composer = self.composer, self.composer.copy()
        self.composer.marking = planned and self._family is None
        try:
            self.composer.end_passage(write(self.composer))
            needs = self._needs(before)
            if self._belongs(needs, planned) and self._settle() and self.accepts(self):
                if planned and self._family is None:
                    self._family = needs
                return True
        except Unwritable:
            pass
        self.composer = before
        return False

    def _needs(self, before: Composer) -> Family:
        """The features of what has been added since `before`."""
        parts = self.composer.parts
        added = [
            text for place in parts if place != "alone" for text in parts[place][len(before.parts[place]) :]
        ]
        if len(parts["external"]) > len(before.parts["external"]):
            added.append("PACKAGE")
        return family(" ".join(added), self.composer.odds.newer_words)

    def _belongs(self, needs: Family, planned: bool) -> bool:
        if not planned:
            return needs == CLASSIC
        return self._family is None or can_join(needs, self._family)

    def _settle(self) -> bool:
        """Declare the standard files, and say whether the passages can stand in one program."""
        parts = self.composer.parts
        text = " ".join([*(text for texts in parts.values() for text in texts), self._report()])
        code = _COMMAND.sub("", text)
        for kind, use in _STANDARD_FILES.items():
            if use.search(code):
                self.composer.variable(kind)
        frames = len(parts["frame"]) + bool(parts["external"] or self.shared)
        return frames < 2 and not ("EXEC CICS" in text and _BATCH_ONLY.search(code))

    def has_output(self) -> bool:
        scope = self.composer.scope
        return bool(scope.unread) or any(variable.kind == "sysprint" for variable in scope.variables)

    def lines(self) -> list[Line]:
        if self._lines is None or self._lines[0] is not self.composer:
            self._lines = self.composer, self._whole()
        return self._lines[1]

    def _whole(self) -> list[Line]:
        parts = self.composer.parts
        head = f"{self.name}: PROC OPTIONS({' '.join(['MAIN', *dict.fromkeys(parts['options'])])});"
        beside = [*parts["external"], *(parts["procedure"] if self.shared else ())]
        frame = f"{self.package}: PACKAGE; {MAIN} {' '.join(beside)} END {self.package};" if beside else MAIN
        opening, closing = (parts["frame"] or [frame])[0].split(MAIN)
        if self.shared:
            lines = self._lay([opening, *parts["declare"], head], 0) + self._lay(self._statements(), 1)
        else:
            lines = self._lay([opening, head], 0) + self._block(1)
        return [*lines, *self._lay([f"END {self.name};"], 1), *self._lay([closing], 0)]

    def stands_alone(self) -> bool:
        """Whether it must be a file of its own."""
        return any(self.composer.parts[place] for place in ("frame", "options", "external", "alone"))

    def as_block(self, builtins: Sequence[str]) -> list[Line]:
        """As a BEGIN block, which keeps its names and ON-units to itself. It declares `builtins` as such."""
        declared = self.composer.parts["declare"]
        declared += [
            f"DCL {name} BUILTIN;" for name in builtins if f"DCL {name} BUILTIN;" not in " ".join(declared)
        ]
        return [*self._lay(["BEGIN;"], 0), *self._block(1), *self._lay(["END;"], 1)]

    def _block(self, depth: int) -> list[Line]:
        parts = self.composer.parts
        lines = self._lay(sorted(parts["declare"], key=_rank), depth)
        previous = _PARAGRAPH
        for text in (*self._statements(), *parts["procedure"]):
            passage = self._lay([text], depth)
            if lines and passage and max(previous, len(passage)) >= _PARAGRAPH:
                lines.append(Line("", False))
            lines += passage
            previous = len(passage) or previous
        return lines

    def _statements(self) -> list[str]:
        return [*self.composer.parts["body"], self._report()]

    def _lay(self, texts: list[str], depth: int) -> list[Line]:
        for text in texts:
            if (text, depth) not in self._laid_out:
                self._laid_out[text, depth] = self.layout.lines(text, depth)
        return [line for text in texts for line in self._laid_out[text, depth]]

    def _report(self) -> str:
        """Statements that print every result that nothing has used."""
        composer = self.composer
        names = [variable.name for variable in composer.scope.unread]
        if "PUT" in composer.odds.banned:
            shown = () if "DISPLAY" in composer.odds.banned else names
            return " ".join(f"DISPLAY ('{composer.caption(name)}: ' || {name});" for name in shown)
        printer = "LIST" if self._printer in composer.odds.banned else self._printer
        if printer == "DATA":
            return f"PUT SKIP DATA({', '.join(names)});" if names else ""
        statements = []
        for start in range(0, len(names), 2):
            items = ", ".join(f"'{composer.caption(name)}:', {name}" for name in names[start : start + 2])
            statements.append(f"PUT SKIP {printer}({items}){' (A, X(1))' if printer == 'EDIT' else ''};")
        return " ".join(statements)


@lru_cache(maxsize=256)
def _rank(declaration: str) -> int:
    return next((rank for rank, group in enumerate(_ORDER) if group.search(declaration)), len(_ORDER))
