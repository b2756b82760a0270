"""What is wrong in meaning with a whole PL/I program, whoever wrote it. Nothing is run or expanded.

It follows IBM's compiler with its default options, and with those that `*PROCESS` changes. An error that
ends in a number, such as IBM1480, is the compiler's message of that number.
"""

from __future__ import annotations

from collections.abc import Iterator

from branchline import sources
from branchline.languages.base import Diagnostic, Span
from branchline.languages.pli.semantics.checker import declarations, unset
from branchline.languages.pli.semantics.checker.commands import EVERY_ROW
from branchline.languages.pli.semantics.checker.program import CheckedProgram
from branchline.languages.pli.semantics.checker.statements import UNREACHED, StatementChecker
from branchline.languages.pli.semantics.dialects import newer_forms
from branchline.languages.pli.syntax.source_area import CARD_MARGINS
from branchline.languages.pli.syntax.tree import SyntaxNode, parse
from branchline.settings import SourceFormat

GUIDANCE = (
    "Write one whole program: a procedure with OPTIONS(MAIN), or a package that holds one.",
    "Keep every line inside columns 2 to 72, so start each with a blank.",
    "Declare every name once, in the program itself, with a data type and attributes that agree.",
    "Give an array as many subscripts as it has dimensions, within its bounds.",
    "Assign, compare and pass only values that convert: numbers and strings, or pointers, or files.",
    "ALLOCATE and FREE only CONTROLLED or BASED variables, and give each BASED variable a pointer.",
    "Use GET and PUT on STREAM files, and READ, WRITE, REWRITE, LOCATE and DELETE on RECORD files, each in "
    "a direction that the file allows. A key needs a KEYED file.",
    "Give every GOTO, LEAVE, ITERATE and CALL a target. Call a function in an expression and a subroutine "
    "with CALL, with as many arguments as it has parameters.",
    "Give built-in functions the right number and kinds of arguments. Write () after one that takes none.",
    "Give every variable a value before it is read. Make each condition a comparison or a BIT(1) value.",
    "Close every DO, SELECT, BEGIN and PROCEDURE with an END of its own.",
    "Make every loop end, and put no statement straight after GOTO, LEAVE, ITERATE, RETURN, STOP or EXIT.",
)

_START = Span(0, 0, 0, 0)


def check(text: str, source_format: SourceFormat, *, is_classic: bool = False) -> list[Diagnostic]:
    tree = parse(text, source_format)
    errors = [*tree.errors, *_outside_margins(text, source_format.margins or CARD_MARGINS)]
    if tree.errors:
        return errors
    if tree.root.symbol != "program":
        return [Diagnostic(_START, "this is not a whole program: its statements are in no procedure")]
    program = CheckedProgram(tree.source, is_classic=is_classic)
    try:
        _check_meaning(program, tree.root)
    except RecursionError:
        program.report(_START, "this program is nested too deeply to check")
    return sorted({*errors, *program.errors})


def is_about_validity(error: Diagnostic) -> bool:
    """False for what makes a program pointless or dangerous, but not wrong."""
    return error.message != UNREACHED and not error.message.endswith(EVERY_ROW)


def _check_meaning(program: CheckedProgram, root: SyntaxNode) -> None:
    declarations.check(program)
    StatementChecker(program).check(root)
    unset.check(program)
    if not program.allows("MULTICLOSE"):
        for warning in program.source.warnings:
            program.report(warning.span, f"{warning.message} (IBM1480)")
    for index, parsed in enumerate(program.source.parses if program.is_classic else ()):
        if form := next(newer_forms(each.key for each in parsed.keys), None):
            program.report(program.span(index, 0), f"{form} is not in classic PL/I")


def _outside_margins(text: str, margins: tuple[int, int]) -> Iterator[Diagnostic]:
    left, right = margins
    for number, line in enumerate(map(str.rstrip, sources.split_lines(text))):
        if len(line) > right or (line[: left - 1].strip() and line[1:8].upper() != "PROCESS"):
            yield Diagnostic(
                Span(number, 0, number, len(line)), f"this line goes outside columns {left} to {right}"
            )
