"""What is wrong in meaning with a whole PL/I program, whoever wrote it. Nothing is run or expanded."""

from __future__ import annotations

from collections.abc import Iterator

from branchline import sources
from branchline.languages.base import Diagnostic, Span
from branchline.languages.pli.semantics.checker import attributes, files
from branchline.languages.pli.semantics.checker.statements import StatementChecker
from branchline.languages.pli.semantics.declarations import Declarations
from branchline.languages.pli.semantics.symbols import Report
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
    "Make every loop end, and put no statement straight after GOTO, LEAVE, ITERATE, RETURN, STOP or EXIT.",
)

_START = Span(0, 0, 0, 0)


def check(text: str, source_format: SourceFormat) -> list[Diagnostic]:
    tree = parse(text, source_format)
    problems = [*tree.errors, *_outside_margins(text, source_format.margins or CARD_MARGINS)]
    if tree.errors:
        return problems
    if tree.root.symbol != "program":
        return [Diagnostic(_START, "this is not a whole program: its statements are in no procedure")]
    try:
        _check_meaning(tree.root, lambda node, message: problems.append(Diagnostic(node.span, message)))
    except RecursionError:
        problems.append(Diagnostic(_START, "this program is nested too deeply to check"))
    return sorted(set(problems))


def _check_meaning(root: SyntaxNode, report: Report) -> None:
    declarations = Declarations(root, report)
    for symbol, _ in declarations.declared:
        for message in attributes.errors(symbol, has_defaults=declarations.has_defaults):
            report(symbol.node, message)
    statements = StatementChecker(declarations)
    for opening, block in declarations.openings:
        statements.expressions.block, options = block, files.options_of(opening)
        file = statements.expressions.value(options["file_option"].children[2]).symbol
        if file and (found := files.opening_error(file, options)):
            report(opening, found)
    statements.visit(root)


def _outside_margins(text: str, margins: tuple[int, int]) -> Iterator[Diagnostic]:
    left, right = margins
    for number, line in enumerate(map(str.rstrip, sources.split_lines(text))):
        if len(line) > right or (line[: left - 1].strip() and line[1:8].upper() != "PROCESS"):
            yield Diagnostic(
                Span(number, 0, number, len(line)), f"this line goes outside columns {left} to {right}"
            )
