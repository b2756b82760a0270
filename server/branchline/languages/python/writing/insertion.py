"""Finding where an example can go in a user's file, and fitting it in there."""

from __future__ import annotations

import ast
import builtins
import re
from bisect import bisect_left, bisect_right
from copy import copy
from itertools import count, pairwise

from branchline.languages.base import Insertion
from branchline.languages.python.syntax.chunking import CONTINUATIONS
from branchline.languages.python.syntax.clauses import SCOPES
from branchline.languages.python.syntax.logical_lines import LineScanner, LocatedLine
from branchline.languages.python.syntax.parser import ParseFailure, normalize, parse
from branchline.languages.python.writing.scope import STEP

_WORD = re.compile(r"\w+")
_JUMPS = ("return", "raise", "break", "continue")
_MUST_LEAD = re.compile(r"""\s*(?:\(*[rRuU]?["']|from\s+__future__\b)""")
_DEFINES = re.compile(r"(?:async +)?(?:def|class) +(\w+)")
_MAY_BIND = re.compile(r"[^=!<>]=[^=]|\b(?:as|import|for)\b")
_BUILTINS = frozenset(dir(builtins)) - {"True", "False", "None", "_"}


class _File:
    def __init__(self, text: str, scanner: LineScanner) -> None:
        self.given, self.text, self.scanner = text, normalize(text), scanner
        self.lines = scanner.scan(self.text)
        self.rows = scanner.rows
        self.words = frozenset(_WORD.findall(" ".join(set(self.text.split()))))
        self._bound: dict[str, bool] = {}

    def source(self, line: LocatedLine) -> str:
        return self.text[line.offset : line.offset + line.line.size]

    def may_bind(self, name: str) -> bool:
        """Whether the file gives the name of a built-in another meaning, outside a parameter list."""
        if name not in self._bound:
            # The name comes first in the pattern, so that the search can skip to it.
            word = rf"{name}\b(?<![\w.]{name})(?:(?![(.\[])|(?<=def {name})|(?<=class {name}))"
            starts = [found.start() for found in re.finditer(word, self.text)] if name in self.words else []
            indexes = {bisect_right(self.lines, start, key=lambda line: line.offset) - 1 for start in starts}
            self._bound[name] = any(name in self._bound_by(self.lines[i]) for i in indexes if i >= 0)
        return self._bound[name]

    def _bound_by(self, line: LocatedLine) -> set[str]:
        source = self.source(line).strip()
        if found := _DEFINES.match(source):
            return {found[1]}
        if not _MAY_BIND.search(source) or _MUST_LEAD.match(source):
            return set()
        tree = parse((source[2:] if line.line.word == "elif" else source) + "\n pass" * line.line.opens)
        if isinstance(tree, ParseFailure):
            return set(re.findall(r"\bas +(\w+)", source))
        names = {n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        return names | {n.asname or n.name for n in ast.walk(tree) if isinstance(n, ast.alias)}


_latest = _File("", LineScanner())
"""The next request is usually about the same text, or the same with one edit."""


def point_at(text: str, line: int) -> PythonInsertionPoint:
    global _latest
    file = _latest
    if file.given != text:
        file = _latest = _File(text, copy(file.scanner))
    return PythonInsertionPoint(file, line)


class PythonInsertionPoint:
    """The nearest place to a line where a statement can start and will run."""

    def __init__(self, file: _File, row: int) -> None:
        self.file, lines = file, file.lines
        row = max(0, min(row, len(file.rows) - (not file.rows[-1])))
        index = bisect_left(lines, row, key=lambda line: line.row)
        if index and row < lines[index - 1].row + lines[index - 1].line.rows:
            index, row = index - 1, lines[index - 1].row
        self.step = self._step()
        self.indent = self._wanted_indent(index, row)
        settled = self._settle(index)
        if settled != index:
            before = lines[settled - 1] if settled > index else None
            row = before.row + before.line.rows if before else lines[settled].row
        elif not index:  # below a shebang or a coding comment
            while row < min(2, len(file.rows) - 1) and any(r.startswith("#") for r in file.rows[row:2]):
                if lines and row == lines[0].row:
                    break
                row += 1
        self.row, self._index = row, settled
        self.headers = self._headers(settled, self.indent)
        self.scope = next((h.line.word for h in self.headers if h.line.word in SCOPES), "module")

    def _wanted_indent(self, index: int, row: int) -> str:
        """That of the cursor's statement; on a blank line, the cursor's own if a statement could have it."""
        lines = self.file.lines
        following = lines[index] if index < len(lines) else None
        previous = lines[index - 1] if index else None
        has_body = previous and following and following.line.width > previous.line.width
        if previous and previous.line.opens and not has_body:
            return (previous.line.indent or "") + self.step
        own = self.file.rows[row] if row < len(self.file.rows) else ""
        own = own[: len(own) - len(own.lstrip(" \t"))]
        if previous and not previous.line.opens and not (following and following.row == row):
            levels = [x.line.indent for x in (previous, *self._headers(index, previous.line.indent or ""))]
            if own in levels and len(own.expandtabs()) >= (following.line.width if following else 0):
                return own
        return (following.line.indent or "") if following else ""

    def _headers(self, index: int, indent: str) -> list[LocatedLine]:
        """The headers around a statement with this indentation, the innermost first."""
        found, width = [], len(indent.expandtabs())
        while index and width:
            index -= 1
            line = self.file.lines[index]
            if line.line.width < width:
                found.append(line)
                width = line.line.width
        return found

    def _settle(self, index: int) -> int:
        """Move out of the middle of a statement, out of dead code, and below what must come first."""
        lines = self.file.lines
        while True:
            width = len(self.indent.expandtabs())
            start = index
            while start and lines[start - 1].line.width >= width:
                start -= 1
            siblings = [i for i in range(start, index) if lines[i].line.width == width]
            here = lines[index].line if index < len(lines) and lines[index].line.width == width else None
            jump = next((i for i in siblings if lines[i].line.word in _JUMPS), None)
            if start and lines[start - 1].line.word == "match":
                index, self.indent = start - 1, lines[start - 1].line.indent or ""
            elif jump is not None:
                index = jump
            elif siblings and (
                lines[siblings[-1]].line.word == "@"
                or (here and here.word in CONTINUATIONS)
                or self._may_not_complete(siblings[-1], index)
            ):
                index = siblings[-1]
            else:
                break
        while index < len(lines) and lines[index].line.width == width and self._must_lead(index, start):
            index += 1
        return index

    def _may_not_complete(self, last: int, index: int) -> bool:
        """Whether the clause before ends a statement that leaves by a jump, or is an endless loop."""
        lines = self.file.lines
        word = lines[last].line.word
        if word == "while":
            return bool(re.match(r"\s*while\s+(?:True|1)\s*:", self.file.source(lines[last])))
        return word in ("else", "except", "finally", "with", "match") and lines[index - 1].line.word in _JUMPS

    def _must_lead(self, index: int, start: int) -> bool:
        found = _MUST_LEAD.match(self.file.source(self.file.lines[index]))
        return found is not None and (index == start or "__future__" in found[0])

    def _step(self) -> str:
        lines = self.file.lines
        steps = (
            (below.line.indent or "").removeprefix(above.line.indent or "")
            for above, below in pairwise(lines)
            if above.line.opens and below.line.width > above.line.width
        )
        return next(steps, STEP)

    def shadows_something_in(self, code: str) -> bool:
        used = _BUILTINS.intersection(re.findall(r"(?<![.\w])\w+", re.sub(r'(?<!f)"[^"\n]*"', "", code)))
        signatures = "".join(self.file.source(h) for h in self.headers if h.line.word.endswith("def"))
        parameters = re.findall(r"[(,*]\s*(\w+)\s*(?=[:,)=])", re.sub(r"\[[^\]]*\]", "", signatures))
        return any(name in parameters or self.file.may_bind(name) for name in used)

    def place(self, code: str) -> Insertion:
        rows = []
        for row in code.splitlines():
            levels = (len(row) - len(row.lstrip(" "))) // len(STEP)
            rows.append(row and self.indent + self.step * levels + row[levels * len(STEP) :])
        follows = self.row < len(self.file.rows) and self.file.rows[self.row].strip()
        return Insertion(self.row, "\n".join(rows) + "\n" * (2 if follows else 1))

    def embed(self, program: str) -> Insertion | None:
        """The program becomes the body of a function, unless it leans on being a module.

        Nothing calls that function: an LLM's program may exit, sleep, or change the state of a library.
        """
        program = normalize(program)
        tree = parse(program)
        if isinstance(tree, ParseFailure) or not tree.body or self.shadows_something_in(program):
            return None
        for node in ast.walk(tree):
            match node:
                case ast.ImportFrom("__future__") | ast.ImportFrom(names=[ast.alias("*")]) | ast.Global():
                    return None
        name = next(name for n in count(1) if (name := "example" + f"_{n}" * (n > 1)) not in self.file.words)
        scanner = LineScanner()
        lines = scanner.scan(program)
        rows, widths = scanner.rows[:], [0]
        for row, _, line in lines:
            widths = [width for width in widths if width < line.width] + [line.width]
            margin = self.indent + self.step * len(widths)
            is_text = line.rows > 1 and re.search(r"\"\"\"|'''|\\\n", "\n".join(rows[row : row + line.rows]))
            for index in range(row, row + (1 if is_text else line.rows)):
                rows[index] = margin + rows[index].removeprefix(line.indent or "")
        in_class = self.scope == "class"
        text = f"{self.indent}def {name}({'self' * in_class}):\n" + "\n".join(rows).rstrip("\n") + "\n"
        return Insertion(self.row, text + "\n")
