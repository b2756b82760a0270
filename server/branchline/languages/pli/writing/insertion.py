"""Where in a user's file new statements can go, and how they should look there."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from branchline import sources
from branchline.languages.pli.semantics.feasibility import JUMPS
from branchline.languages.pli.syntax.source_area import CARD_MARGINS
from branchline.languages.pli.syntax.tree import SyntaxNode, parse
from branchline.languages.pli.writing.formatting import Formatter
from branchline.settings import SourceFormat

_WIDEST = 100
_REACH = 8
"""How many statements on either side of the cursor are looked at."""
_CLAUSES = frozenset({"then_clause", "else_clause", "when_clause", "otherwise_clause", "on_unit"})
_SEQUENCE_HOLDERS = _CLAUSES | {"procedure", "begin_block", "do_group"}
_ON_THE_WAY = _SEQUENCE_HOLDERS | {
    *("program", "external", "package", "package_item", "block", "if_stmt", "select_group", "on_stmt")
}
_COMMENT_OR_STRING = re.compile(r"/\*.*?\*/|('[^']*')", re.S)


class FileWords:
    """The words of a text. Looking a few up is quicker than listing those of a long file."""

    def __init__(self, text: str) -> None:
        self._text = text.upper()

    def __contains__(self, word: object) -> bool:
        return bool(re.search(rf"{word}(?![\w$#@])(?<![\w$#@]{word})", self._text))


@dataclass(frozen=True)
class PliInsertionPoint:
    line: int
    formatter: Formatter
    words: FileWords


@dataclass(frozen=True)
class _Boundary:
    """The place between two statements of a sequence."""

    start: tuple[int, int]
    end: tuple[int, int]
    neighbour: SyntaxNode
    """A statement whose indentation suits the place."""
    deeper: bool
    reachable: bool


@lru_cache(maxsize=1)
def insertion_point(text: str, line: int, source_format: SourceFormat) -> PliInsertionPoint | None:
    """The nearest start of a line that is between statements and outside comments, if control gets there."""
    tree, lines = parse(text, source_format), sources.split_lines(text)
    left, right = tree.source_format.margins or CARD_MARGINS
    if not tree.root.children:
        return None if text.strip() else PliInsertionPoint(0, Formatter(tree.source_format), FileWords(text))
    boundaries = list(_boundaries(tree.root, line, len(lines)))
    for boundary in sorted(
        boundaries, key=lambda boundary: (not boundary.reachable, abs(_nearest(boundary, line) - line))
    ):
        for chosen in (_nearest(boundary, line), boundary.start[0] + 1, boundary.end[0]):
            if boundary.start[0] < chosen <= boundary.end[0] and not _in_comment(
                lines, boundary.start, chosen, right
            ):
                row = boundary.neighbour.span.line
                code = lines[row][left - 1 : right].expandtabs().rstrip()
                indent = len(code) - len(code.lstrip()) + 2 * boundary.deeper
                word = next(boundary.neighbour.tokens()).text
                margins = (left, min(right, max(_WIDEST, left + CARD_MARGINS[1])))
                formatter = Formatter(
                    replace(tree.source_format, margins=margins), word.islower(), indent=indent
                )
                return PliInsertionPoint(chosen, formatter, FileWords(text))
    return None


def _nearest(boundary: _Boundary, line: int) -> int:
    return min(max(line, boundary.start[0] + 1), boundary.end[0])


def _in_comment(lines: list[str], start: tuple[int, int], line: int, right: int) -> bool:
    """Also where a statement with an error, which the tree leaves out, is unfinished."""
    first = lines[start[0]][start[1] : right] if start[0] >= 0 else ""
    between = "".join(
        [first, *(row[1:right] if row[1:2] != "*" else row[:right] for row in lines[start[0] + 1 : line])]
    )
    rest = _COMMENT_OR_STRING.sub("", between).strip()
    return "/*" in rest or rest[-1:] not in ("", ";")


def _boundaries(node: SyntaxNode, line: int, lines: int) -> Iterator[_Boundary]:
    """Those of the sequences around `line` and next to it, the innermost first."""
    if node.symbol not in _ON_THE_WAY:
        return
    children = node.children
    if node.symbol in ("program", "package"):
        children = [child for child in children if child.child("procedure") or child.child("package")]
    for child in _around(children, line):
        is_bare_unit = node.symbol in _CLAUSES and child.symbol == "block" and not node.child("end_stmt")
        for inner in child.children if is_bare_unit else [child]:
            if inner.symbol != "block":
                yield from _boundaries(inner, line, lines)
    if node.symbol == "block":
        yield from _between(None, node, None, line, lines)
    elif node.symbol in _SEQUENCE_HOLDERS and children[-1].symbol == "end_stmt":
        block = node.child("block")
        for child in _around(block.children, line) if block else ():
            yield from _boundaries(child, line, lines)
        yield from _between(children[-3 if block else -2], block, children[-1], line, lines)


def _around(nodes: Sequence[SyntaxNode], line: int) -> list[SyntaxNode]:
    """Those at the line and on either side of it. Only a few spans are worked out."""
    index = bisect_left(nodes, line, key=lambda node: node.span.end_line)
    return list(nodes[max(index - 1, 0) : index + 2])


def _between(
    head: SyntaxNode | None, block: SyntaxNode | None, end: SyntaxNode | None, line: int, lines: int
) -> Iterator[_Boundary]:
    statements = list(block.children) if block else []
    row: list[SyntaxNode | None] = [head, *statements, end]
    index = bisect_left(statements, line, key=lambda node: node.span.end_line)
    for at in range(max(index - _REACH, 0), min(index + _REACH, len(row) - 1)):
        before, after = row[at], row[at + 1]
        neighbour = after or before
        if neighbour and not (before and before.symbol == "prefix") and not _is_macro_clause(after):
            start = (before.span.end_line, before.span.end_column) if before else (-1, 0)
            stop = (after.span.line, after.span.column) if after else (lines, 0)
            yield _Boundary(start, stop, neighbour, neighbour is end, not (before and before.symbol in JUMPS))


def _is_macro_clause(node: SyntaxNode | None) -> bool:
    """Nothing may come between %IF and %ELSE, or ahead of a %WHEN."""
    clauses = ("macro_else", "macro_when", "macro_otherwise")
    return bool(node and node.symbol == "macro_stmt" and node.children[-1].symbol in clauses)


def as_block(program: str, source_format: SourceFormat) -> str | None:
    """A whole program as a BEGIN block that calls it; None unless it is one procedure that returns."""
    tree = parse(program, source_format)
    procedures = [external.child("procedure") for external in tree.root.all("external")]
    if tree.errors or len(tree.root.children) != 1 or not procedures or not procedures[0]:
        return None
    ends = any(node.symbol in ("stop_stmt", "exit_stmt") for node in tree.root.walk())
    head = procedures[0].children[0]
    if ends or head.child("parameters") or '"' in program:
        return None
    parts = _COMMENT_OR_STRING.split(program)
    code = "".join(part or " " if index % 2 else part.upper() for index, part in enumerate(parts))
    name = next(head.all("label")[0].tokens()).text.upper()
    body = re.sub(r"\s*[\r\n\t]\s*", " ", code).partition(";")[2]
    return f"BEGIN; CALL {name}; {name}: PROC; {body} END;"
