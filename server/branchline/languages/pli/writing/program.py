"""Fragments added one by one to a program while they fit, and the program's text."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Sequence, Set
from functools import cache
from typing import NamedTuple

from branchline.languages.derivation import Unwritable
from branchline.languages.pli.semantics.builtins import signatures
from branchline.languages.pli.writing.builtins import usages
from branchline.languages.pli.writing.composer import Composer, Effect, ProgramKind
from branchline.languages.pli.writing.declarations import interface, report_results
from branchline.languages.pli.writing.expansion import HOLES, registered
from branchline.languages.pli.writing.formatting import CLOSES_ANOTHER, Formatter, OutputLine
from branchline.languages.pli.writing.sequences import NOTHING

_MAIN = "\x05"
"""Where a frame has the outer procedure."""
_STRING_OR_COMMAND = re.compile(r"'[^']*'\w*|\bEXEC (?:[^;']|'[^']*')*")
_WORD = re.compile(r"[A-Z][A-Z0-9_]*")
_CALLED = re.compile(r"(?:[=(,+*/|&^<>-] ?|\b(?:IF|CALL|THEN|ELSE|TO) |; )([A-Z][A-Z0-9]*)\(")
_TAKES_NO_LABEL = re.compile(r"[\s\x01\x04]*(?:%|;|X?DCL\b|X?DECLARE\b|X?DEFINE\b|DEFAULT\b|\(|[\w()]+:)")
_UNNEEDED = re.compile(rf"(?<=;)(\x02?)(?:\s*{NOTHING})+")
_OTHER_PROGRAM = re.compile(r"\bDCL [^;]*\b(?:ENTRY|EXTERNAL)\b")
_ACTS = re.compile(r"\b(?:PUT(?! STRING\()|STOP|EXIT)\b")


@cache
def outside_words(allowed: Effect = Effect.NONE) -> frozenset[str]:
    """Those of the statements and built-ins that do more outside the program than is `allowed`."""
    statements = {"FILE", "TASK", "DISPLAY", "DELAY", "GET", "INCLUDE", "XINCLUDE", "INSCAN", "XINSCAN"}
    impure = {name for name, usage in usages().items() if usage.effect > allowed}
    also_keywords = {
        "ADDR",
        "ADDRDATA",
        "NULL",
        "ALLOCATE",
        "AUTOMATIC",
        "POINTER",
        "SYSTEM",
        "DATE",
        "ENDFILE",
    }
    clock = {name for name in signatures() if name.startswith(("PLISTCK", "COMPILE", "PLISRT", "PLISAX"))}
    return frozenset(statements | clock | impure - also_keywords)


@registered(HOLES, "main")
def _main(_: Composer) -> str:
    return _MAIN


@registered(HOLES, "module_name")
def _module_name(composer: Composer) -> str:
    return composer.name


@registered(HOLES, "closes_another")
def _closes_another(_: Composer) -> str:
    return CLOSES_ANOTHER


class Keywords(NamedTuple):
    """The words that a template may hold, but this program may not."""

    excluded: Set[str]
    unused: Set[str]
    """By the code that it is compared against. A planned path may have them if nothing else helps it."""


class Rendering(NamedTuple):
    lines: list[OutputLine]
    inputs: Sequence[str]


class PliProgram:
    def __init__(
        self, composer: Composer, formatter: Formatter, keywords: Keywords, most: int | None
    ) -> None:
        """It has at most `most` lines."""
        self.composer, self.formatter, self._keywords, self._most = composer, formatter, keywords, most
        self._rendering: Rendering | None = None
        self.overflows = 0
        """How many fragments did not fit."""

    @property
    def size(self) -> int:
        """Its lines, or an estimate if they have no limit."""
        if self._most and self.composer.fragments:
            return len(self.rendering().lines)
        parts = self.composer.parts
        texts = (*self.composer.fragments, *parts["procedure"], *parts["declare"], *parts["external"])
        return sum(text.count(";") for text in texts) + len(self.composer.variables.leaves)

    def add(self, write: Callable[[], str], *, room: int) -> bool:
        """Add a statement with its set-up, unless it cannot be written or does not fit."""
        composer, journal = self.composer, self.composer.journal
        lasting = [texts for part, texts in composer.parts.items() if part not in ("before", "after")]
        known, size = list(map(len, lasting)), self.size
        with journal, composer.at(room=room):
            composer.parts["before"], composer.parts["after"], composer.live = [], [], []
            composer.in_statement = []
            text = write()
            results = report_results(composer) if composer.style.runnable else []
            before, after = composer.parts["before"], reversed(composer.parts["after"])
            fragment = " ".join([*before, text, *after, *results])
            added = [fragment, *(each for texts, count in zip(lasting, known) for each in texts[count:])]
            self._check_words(added)
            journal.append(composer.fragments, fragment)
            journal.set(self, "_rendering", None)
            # Counting its statements first spares most renderings of what cannot fit.
            statements = sum(each.count(";") for each in added)
            if self._most and (size + statements > self._most or self.size > self._most):
                self.overflows += 1
                raise Unwritable("the program would be too long")
            return True
        return False

    def _check_words(self, texts: Sequence[str]) -> None:
        composer, code = self.composer, _STRING_OR_COMMAND.sub("", " ".join(texts))
        words = set(_WORD.findall(code))
        if not words.isdisjoint(outside_words(composer.allowed_effect)) or _OTHER_PROGRAM.search(code):
            composer.require_outside()
        is_out_of_place = not words.isdisjoint(self._keywords.unused) or (
            composer.kind is ProgramKind.TRANSACTION and "FILE" in words
        )
        if (
            not words.isdisjoint(self._keywords.excluded)
            or (composer.is_packaged and any("EXEC SQL" in text for text in texts))
            or (is_out_of_place and not composer.lenient)
            or (composer.kind is ProgramKind.INSERTION and _ACTS.search(code))
        ):
            raise Unwritable("it holds a keyword that is not wanted")

    def shield_builtins(self, theirs: Container[str]) -> None:
        """Declare each built-in whose name the user's file may have given to something else."""
        composer = self.composer
        texts = (*composer.fragments, *composer.parts["declare"], *composer.parts["procedure"])
        for name in dict.fromkeys([*_CALLED.findall(" ".join(texts)), "NULL"]):
            if name in signatures() and name in theirs:
                composer.declare_builtin(name)

    @property
    def has_open_jump(self) -> bool:
        """Whether a GOTO in the last fragment would skip nothing."""
        composer = self.composer
        return any(number == len(composer.fragments) - 1 for _, number in composer.landings)

    def rendering(self) -> Rendering:
        """Working out the declarations changes the variables, so it is undone again."""
        if self._rendering is None:
            with self.composer.journal:
                text, inputs = self._text()
                self._rendering = Rendering(self.formatter.lines(text, 0), inputs)
                raise Unwritable("only the text is wanted")
        assert self._rendering
        return self._rendering

    def _text(self) -> tuple[str, Sequence[str]]:
        composer, parts = self.composer, self.composer.parts
        around = interface(composer)
        ending = ["EXEC CICS RETURN;"] if composer.kind is ProgramKind.TRANSACTION else []
        is_insertion = composer.kind is ProgramKind.INSERTION
        end = "END;" if is_insertion else f"END {composer.name};"
        *statements, end = self._labelled([*composer.fragments, *around.epilogue, *ending, end])
        declarations, procedures = [*around.declarations, *parts["declare"]], parts["procedure"]
        inside = [*around.prologue, *statements]
        outside = list(parts["external"])
        if composer.is_packaged:
            outside += procedures
        else:
            inside, declarations = [*declarations, *inside, *procedures], []
        text = " ".join(["BEGIN;" if is_insertion else self._heading(around.parameters), *inside, end])
        if parts["frame"]:
            text = parts["frame"][0].replace(_MAIN, " ".join([text, *outside]))
        elif composer.is_packaged or outside:
            text = " ".join([text, *outside])
            if composer.is_packaged or composer.choices.permits("package"):
                name = composer.names.new("package")
                text = " ".join([f"{name}: PACKAGE;", *declarations, text, f"END {name};"])
        if parts["process"]:
            text = f"*PROCESS {' '.join(parts['process'])}; {text}"
        return _UNNEEDED.sub(r"\1", text).replace(NOTHING, ";"), around.inputs

    def _heading(self, parameters: Sequence[str]) -> str:
        composer = self.composer
        options = ["MAIN"] * (composer.kind is not ProgramKind.SUBROUTINE) + composer.parts["options"]
        heading = f"{composer.name}: PROCEDURE" + f"({', '.join(parameters)})" * bool(parameters)
        return heading + f" OPTIONS({' '.join(dict.fromkeys(options))})" * bool(options) + ";"

    def _labelled(self, statements: list[str]) -> list[str]:
        """Each label goes on the first statement that can take it, past the one after its last GOTO."""
        for label, number in dict(self.composer.landings).items():
            later = range(number + 2, len(statements))
            at = next((at for at in later if not _TAKES_NO_LABEL.match(statements[at])), len(statements) - 1)
            if at == len(statements) - 1 and _TAKES_NO_LABEL.match(statements[at]):
                statements.insert(at, f"{label}: ;")
            else:
                statements[at] = f"{label}: {statements[at]}"
        return statements
