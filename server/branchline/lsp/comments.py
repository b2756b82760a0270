"""Commenting PL/I lines out and in, without moving anything past the right margin or the sequence numbers.

$0A = 1;            00002800    ->    /* A = 1; */      00002800

If a line has no room for the delimiters, they go on lines of their own above and below the selection.
Comments do not nest, so one inside the selection is written `\\* like this *\\` until it is restored.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import attrs
from lsprotocol import types

from branchline import sources
from branchline.errors import BranchlineError
from branchline.languages.base import Span
from branchline.lsp.buffers import Buffer
from branchline.lsp.server import Server

TOGGLE_COMMENT = "branchline/toggleComment"
_DELIMITER = re.compile(r"(?<=\*)/|/(?=\*)")
_DISABLED_DELIMITER = re.compile(r"(?<=\*)\\|\\(?=\*)")
_COMMENT = re.compile(r"/\* ?((?:(?!\*/).)*?) ?\*/")


@attrs.define
class ToggleCommentParams:
    uri: str
    ranges: list[types.Range]


class SourceLine(NamedTuple):
    """A line in its parts. `code` is what lies inside the margins, without the blanks on either side."""

    before: str
    code: str
    after: str
    """The blanks up to the right margin, then the sequence field and the line end."""
    right_margin: int | None

    def holds(self, code: str) -> bool:
        return self.right_margin is None or len(self.before + code) <= self.right_margin

    def with_code(self, code: str) -> str:
        """The line with other code, and its sequence field in the same columns."""
        if self.right_margin is None or not self.after.strip():
            return self.before + code + self.after
        field = (self.before + self.code + self.after)[self.right_margin :]
        return (self.before + code).ljust(self.right_margin) + field


def register(server: Server) -> None:
    @server.request(TOGGLE_COMMENT, ToggleCommentParams)
    def toggle_comment(params: ToggleCommentParams) -> list[types.TextEdit]:
        buffer = server.buffer(params.uri)
        return edits(buffer, params.ranges) if buffer and buffer.lines else []


def edits(buffer: Buffer, ranges: Sequence[types.Range]) -> list[types.TextEdit]:
    selected: set[int] = set()
    for each in ranges:
        last = each.end.line - (each.end.character == 0 and each.end.line > each.start.line)
        selected.update(range(each.start.line, min(last + 1, len(buffer.lines))))
    changed: dict[int, str] = {}
    for first in sorted(selected):
        if first - 1 not in selected:
            last = next(line for line in range(first, len(buffer.lines)) if line + 1 not in selected)
            changed |= _toggled(buffer, range(first, last + 1))
    return [edit for row, text in sorted(changed.items()) for edit in _smallest_edits(buffer, row, text)]


def _smallest_edits(buffer: Buffer, row: int, text: str) -> Iterator[types.TextEdit]:
    """They leave the cursor on the character that it was on."""
    old = buffer.lines[row]
    bare = old.rstrip("\r\n")
    if not text:
        yield types.TextEdit(buffer.range(Span(row, 0, row + 1, 0)), "")
        return
    text = text.removesuffix(old[len(bare) :])
    for kind, start, end, first, last in SequenceMatcher(None, bare, text, autojunk=False).get_opcodes():
        if kind != "equal":
            yield types.TextEdit(buffer.range(Span(row, start, row, end)), text[first:last])


def _toggled(buffer: Buffer, rows: range) -> dict[int, str]:
    """The new text of each line that changes."""
    lines = {row: line for row in rows if (line := _split(buffer, row)).code}
    if not lines:
        return {}
    if block := _block_around(buffer, min(lines), max(lines)):
        inside = {row: _split(buffer, row) for row in block[1:-1]}
        restored = {row: line.with_code(_enabled(line.code)) for row, line in inside.items()}
        return restored | {block[0]: "", block[-1]: ""}
    comments = {row: found[1] for row, line in lines.items() if (found := _COMMENT.fullmatch(line.code))}
    if len(comments) == len(lines):
        return {row: line.with_code(_enabled(comments[row])) for row, line in lines.items()}
    disabled = {row: _disabled(line.code) for row, line in lines.items()}
    if all(line.holds(f"/* {disabled[row]} */") for row, line in lines.items()):
        return {row: line.with_code(f"/* {disabled[row]} */") for row, line in lines.items()}
    changed = {row: line.with_code(disabled[row]) for row, line in lines.items()}
    first, last, end = min(lines), max(lines), sources.line_end(buffer.text)
    margin = " " * buffer.document.margins(first)[0]
    changed[first] = f"{margin}/*{end}{changed[first]}"
    ended = changed[last].endswith(("\r", "\n"))
    changed[last] += f"{margin}*/{end}" if ended else f"{end}{margin}*/"
    return changed


def _split(buffer: Buffer, row: int) -> SourceLine:
    text = buffer.lines[row]
    left, right = buffer.document.margins(row)
    if text[:left].startswith(("/*", "*/", "%", "*PROCESS")):  # these are read in column 1 too
        left = 0
    area = text[left:right]
    start, code = left + len(area) - len(area.lstrip()), area.strip()
    return SourceLine(text[:start], code, text[start + len(code) :], right)


def _block_around(buffer: Buffer, first: int, last: int) -> range | None:
    """The lines from a lone `/*` to a lone `*/`, if they are one comment that holds `first` and `last`."""
    lines = buffer.lines
    above = (
        row for row in range(first, -1, -1) if "/*" in lines[row] or (row < first and "*/" in lines[row])
    )
    top = next(above, None)
    if top is None or _split(buffer, top).code != "/*":
        return None
    bottom = next((row for row in range(top, len(lines)) if "*/" in lines[row]), -1)
    return range(top, bottom + 1) if bottom >= last and _split(buffer, bottom).code == "*/" else None


def _disabled(code: str) -> str:
    if _DISABLED_DELIMITER.search(code):
        raise BranchlineError(
            "these lines hold *\\ or \\*, so they could not be commented in again unchanged"
        )
    return _DELIMITER.sub(r"\\", code)


def _enabled(code: str) -> str:
    return _DISABLED_DELIMITER.sub("/", code)
