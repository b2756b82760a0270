"""A text that is being typed, made into one that parses, with all that is sound left in its place."""

import io
import re
import tokenize
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from branchline.languages.python.syntax.chunking import CONTINUATIONS
from branchline.languages.python.syntax.logical_lines import LineScanner, LocatedLine
from branchline.languages.python.syntax.parser import ParseFailure, explain, parse

_BINDS = re.compile(r"\s*(?:(?:async\s+)?def|class)\s+([^\W\d]\w*)|\s*([^\W\d]\w*)\s*[-+*|]?=")


class BrokenStatement(NamedTuple):
    """A statement of the module or of a class that does not parse, and the line where that shows."""

    rows: range
    line: int
    message: str


class ErrorRecovery:
    """`rows` gets `...` after each `def` with no body, and from `replace_broken` the stand-ins."""

    def __init__(self, rows: list[str]) -> None:
        self.rows = list(rows)
        self.bodiless: set[int] = set()
        self.broken: list[BrokenStatement] = []
        self._lines = lines = LineScanner().scan("".join(rows))
        for (row, _, line), following in zip(lines, [*lines[1:], None]):
            is_header = line.word in ("def", "async def") and line.opens and not line.failure
            if is_header and not (following and following.line.width > line.width):
                self._give_body(row, row + line.rows)

    def replace_broken(self) -> None:
        self._recover(self._lines, "")

    def _give_body(self, start: int, stop: int) -> None:
        header = "".join(self.rows[start:stop])
        if not isinstance(parse(f"{header.lstrip()} ..."), ParseFailure):
            tokens = tokenize.generate_tokens(io.StringIO(header).readline)
            *_, (line, column) = (token.end for token in tokens if token.string == ":")
            row = start + line - 1
            self.rows[row] = self.rows[row][:column] + "...\n"
            self.bodiless.add(row)

    def _recover(self, lines: list[LocatedLine], margin: str) -> None:
        for statement in _statements(lines, len(margin.expandtabs())):
            head = next((n for n, placed in enumerate(statement) if placed.line.word != "@"), 0)
            if not self._fault(statement, margin):
                continue
            members = statement[head + 1 :]
            if members and not margin and statement[head].line.word == "class":
                self._recover(members, members[0].line.indent or "")
            if broken := self._fault(statement, margin):
                self.broken.append(broken)
                # The name stays bound, so that a body neither hides it nor takes it for a built-in.
                bound = _BINDS.match(self.rows[statement[head].row])
                stand_in = f"{bound[1] or bound[2]} = _" if bound else "_"
                stand_in = "_" if isinstance(parse(stand_in), ParseFailure) else stand_in
                blanks = ["\n"] * (len(broken.rows) - 1)
                self.rows[broken.rows.start : broken.rows.stop] = [f"{margin}{stand_in}\n", *blanks]

    def _fault(self, statement: list[LocatedLine], margin: str) -> BrokenStatement | None:
        last = statement[-1]
        rows = range(statement[0].row, min(last.row + last.line.rows, len(self.rows)))
        source = "".join(self.rows[rows.start : rows.stop])
        # Indented text needs a header, and a first statement to be held to.
        above = f"if 1:\n{margin}_\n" if margin else ""
        fault = parse(above + source)
        if not isinstance(fault, ParseFailure):
            return None
        fault = fault._replace(line=min(max(fault.line - above.count("\n"), 0), len(rows) - 1))
        return BrokenStatement(rows, rows.start + fault.line, explain(fault, source))


def _statements(lines: list[LocatedLine], width: int) -> Iterator[list[LocatedLine]]:
    starts = [
        index
        for index, (_, _, line) in enumerate(lines)
        if not index
        or (line.width <= width and line.word not in CONTINUATIONS and lines[index - 1].line.word != "@")
    ]
    return (lines[start:stop] for start, stop in pairwise([*starts, len(lines)]))
