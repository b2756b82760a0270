"""Splitting text into logical lines, with error recovery.

In valid text these are Python's own logical lines. After an unclosed bracket or string, Python's tokenizer
would read on to the end of the file; here the line ends where its indentation suggests.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from branchline.languages.python.syntax.parser import ParseFailure, parse

_MAX_BRACKETS = 200  # CPython's own limit
_INDENT = re.compile(r"(?:[ \t\f]*\f)?([ \t]*)")
_HEAD = re.compile(
    r"@|(?:async\s+(?:def|for|with)|def|class|if|elif|else|for|while|with|try|finally|match|case"
    r"|return|raise|break|continue)\b|except\b(?:\s*\*)?"
)
_ATOM = r"""[^\n"'#\\()\[\]{}]++|(?<![fFtTrR])(?:"[^"\\\n]*+"(?!")|'[^'\\\n]*+'(?!'))"""
_FLAT = rf"(?>{_ATOM}|[(\[{{](?>{_ATOM}|[(\[{{](?>{_ATOM})*+[)\]}}])*+[)\]}}])*+"
_CODE = re.compile(_FLAT)
"""Most of a line in one step: up to a line end, a comment, or a string or bracket that is not simple."""
_FIELD = re.compile(r"""[^\n"'#\\()\[\]{}:]*+""")
_PREFIX = re.compile(r"(?i)(?<!\w)(?:[ft]r?|r[ft])$")
_BODY = {
    quote: re.compile(rf"(?>[^\\{quote[0]}{stop}]++|\\.|{quote[0]}(?!{quote[1:]}))*+", re.DOTALL)
    for quote, stop in (('"', r"\n"), ("'", r"\n"), ('"""', ""), ("'''", ""))
}
_FORMATTED = re.compile(r"""(?>[^\\"'{}\n]++|\\[^{}]|\\)*+""")
_STATEMENT = re.compile(
    r"[ \t]*(?:def|class|return|import|while|try|except|finally|with|raise|pass|break|continue|del|assert"
    r"|elif|global|nonlocal|async[ \t]+(?:def|with))\b"
)
_TWO_OPERANDS = re.compile(
    r"""[ \t]*(?!(?:and|or|not|in|is|if|else|for|from|async|as)\b)[^\W\d]\w*+(?!["'])"""
)
_ENDS_OPERAND = re.compile(
    r"""(?:[)\]}"']|\b(?!(?:and|or|not|in|is|if|else|for|async|as|lambda|await|yield|from)\b)\w+)$"""
)
_LOOKS_OPENING = re.compile(r"(?::[ \t]*\n[ \t]*|[=(][ \t]*|\breturn )[rRfFbB]?$")
_PROSE = re.compile(r"(?!type\b)\w+,? +\w+")
_GOES_ON = tuple(",([{\\+-*/%|&=")
_BLANK = re.compile(r"[ \t\f]*(?:#[^\n]*)?(?:\n|\Z)")

HEADERS = frozenset(
    {"def", "class", "if", "elif", "else", "for", "while", "with", "try", "except", "except*", "finally"}
    | {"async def", "async for", "async with", "match", "case"}
)


class LogicalLine(NamedTuple):
    """A logical or a blank line. It does not hold its position, so it stays valid after edits elsewhere."""

    size: int
    rows: int
    reach: int
    """How many rows the lexer looked at, lookahead included. An edit in any of them invalidates it."""
    indent: str | None
    """None if it is blank or a comment."""
    width: int = 0
    word: str = ""
    """The clause that it opens, `@`, the keyword of a jump, or nothing."""
    opens: bool = False
    """Whether its block is on the lines below."""
    failure: str | None = None


class LocatedLine(NamedTuple):
    row: int
    offset: int
    line: LogicalLine


class LineScanner:
    """Splits a text into logical lines, reading again only those that an edit may have changed."""

    def __init__(self) -> None:
        self.rows: list[str] = []
        self._known: list[LogicalLine | None] = []

    def scan(self, text: str) -> list[LocatedLine]:
        """The lines that are not blank."""
        old, new = self.rows, text.split("\n")
        shared = min(len(old), len(new)) - 1  # the last row has no line end
        head = next((i for i, (a, b) in enumerate(zip(old, new)) if a != b), max(shared, 0))
        tail = 0
        while tail <= shared - head and old[-1 - tail] == new[-1 - tail]:
            tail += 1
        known = [
            line if line and i + line.reach <= head else None for i, line in enumerate(self._known[:head])
        ]
        known += [None] * (len(new) - head - tail) + self._known[len(old) - tail :]
        self.rows, self._known = new, known
        found = []
        row = offset = 0
        make = tuple.__new__  # twice as fast as the class's own constructor
        while offset < len(text):
            line = known[row]
            if line is None:
                line = known[row] = _read_line(text, offset)
            if line[3] is not None:
                found.append(make(LocatedLine, (row, offset, line)))
            offset += line[0]
            row += line[1]
        return found


def _read_line(text: str, start: int, suspects_lost_quotes: bool = True) -> LogicalLine:
    if blank := _BLANK.match(text, start):
        return LogicalLine(blank.end() - start, 1, 1, None)
    margin = _INDENT.match(text, start)
    assert margin
    head = _HEAD.match(text, margin.end())
    word = " ".join(head[0].split()).replace(" *", "*") if head else ""
    lexer = _LineLexer(text, margin.end(), suspects_lost_quotes)
    failure = lexer.run()
    end, colon = lexer.at, lexer.last == ":"
    if failure:
        end, seen = _broken_end(text, start, lexer, word in HEADERS)
        lexer.seen = max(lexer.seen, seen)
        colon = word not in ("match", "case") or text[start:end].rstrip().endswith(":")
    if word == "match" and not colon:
        word = ""
    size, indent = min(end + 1, len(text)) - start, margin[1]
    rows = text.count("\n", start, end) + 1
    reach = rows + text.count("\n", end, lexer.seen)
    return LogicalLine(
        size, rows, reach, indent, len(indent.expandtabs()), word, colon and word in HEADERS, failure
    )


def _row_end(text: str, at: int) -> int:
    end = text.find("\n", at)
    return len(text) if end < 0 else end


def _width(row: str) -> int:
    return len(row[: len(row) - len(row.lstrip(" \t"))].expandtabs())


def _broken_end(text: str, start: int, lexer: _LineLexer, header: bool) -> tuple[int, int]:
    """Where a broken line ends, judged by indentation alone, and how far that had to look."""
    if len(lexer.open) > _MAX_BRACKETS:  # or each of its rows would be read to that depth again
        return (end := _row_end(text, lexer.at)), end
    end = at = _row_end(text, lexer.origin)
    last = text[start:end].rstrip()
    width = _width(last)
    while at < len(text) and lexer.open:
        row = text[at + 1 : (at := _row_end(text, at + 1))].rstrip()
        if _BLANK.match(row):
            continue
        closes = row.lstrip()[:1] in ")]}" and _width(row) >= width
        ended = header and (last.endswith(":") or not last.endswith(_GOES_ON))
        if not closes and (ended or _width(row) <= width or _STATEMENT.match(row)):
            break
        end, last = at, row
    return end, at


class _LineLexer:
    """Finds the end of one logical line, and reports an error only where the text cannot be valid."""

    def __init__(self, text: str, at: int, suspects_lost_quotes: bool) -> None:
        self.text, self.suspects_lost_quotes = text, suspects_lost_quotes
        self.at = self.seen = self.origin = at
        """Where it is, how far it has looked, and where what is not closed began."""
        self.last = ""
        self.open: list[str] = []
        """Brackets, quotes of f-strings, `!` for a field and `:` for its format spec."""

    def run(self) -> str | None:
        """The error message, if the line is broken."""
        text, stack = self.text, self.open
        while True:
            inner = stack[-1] if stack else "("
            failure = self._code(inner == "!") if inner in "([{!" else self._formatted()
            if len(stack) > _MAX_BRACKETS:
                failure = "too many nested brackets"
            if failure is not None or self.at > len(text):
                self.seen = max(self.seen, self.at)
                return failure or None

    def _unclosed(self) -> str:
        first = self.open[0]
        return f"{first!r} was never closed" if first in "([{" else "the f-string was never closed"

    def _code(self, in_field: bool) -> str | None:
        """Advance past the next bracket, string or line end. The result is "" at the end of the line."""
        text, stack, start = self.text, self.open, self.at
        run = (_FIELD if in_field else _CODE).match(text, start)
        assert run
        at = run.end()
        self.last = run[0].rstrip()[-1:] or self.last
        sign = text[at : at + 1]
        code_end = at
        if sign == "#":
            at = _row_end(text, at)
            sign = text[at : at + 1]
        self.at = at + 1
        if sign in ("\n", ""):
            if not stack:
                self.at = at
                return ""
            if not sign or _STATEMENT.match(text, at + 1):
                return self._unclosed()
            if _TWO_OPERANDS.match(text, at + 1) and self._after_operand(start, code_end):
                return self._unclosed() + ", or a comma is missing"
        elif sign == "\\":
            self.at = min(at + 2, len(text))
        elif sign in "\"'":
            self.last = sign
            return self._string(at)
        else:
            self.last = sign
            if not stack:
                self.origin = at
            if sign == ":":
                stack[-1] = ":"
            elif sign in "([{":
                stack.append(sign)
            elif stack:
                stack.pop()
        return None

    def _after_operand(self, start: int, end: int) -> bool:
        code = self.text[start:end].rstrip()
        return self.last in ")]}\"'" or bool(_ENDS_OPERAND.search(code[-12:]))

    def _string(self, at: int) -> str | None:
        text = self.text
        quote = text[at] * 3 if text.startswith(text[at] * 3, at) else text[at]
        if not self.open:
            self.origin = at
        self.at = at + len(quote)
        if _PREFIX.search(text, max(at - 2, 0), at):
            self.open.append(quote)
            return None
        body = _BODY[quote].match(text, self.at)
        assert body
        self.at = body.end() + len(quote)
        if not text.startswith(quote, body.end()) or (
            len(quote) == 3 and self._opens_another(at, body.end())
        ):
            return "the string was never closed"
        return None

    def _formatted(self) -> str | None:
        """Go past some text of an f-string or of a format spec."""
        text, stack = self.text, self.open
        run = _FORMATTED.match(text, self.at)
        assert run
        at = run.end()
        sign, in_spec = text[at : at + 1], stack[-1] == ":"
        self.at = at + 1
        if not sign or (sign == "\n" and not in_spec and len(stack[-1]) == 1):
            return self._unclosed()
        if sign == "{":
            if not in_spec and text.startswith("{{", at):
                self.at += 1
            else:
                stack.append("!")
        elif in_spec:
            if sign == "}":
                stack.pop()
            elif sign == "\n" and _STATEMENT.match(text, self.at):
                return self._unclosed()
        elif text.startswith(stack[-1], at):
            self.at = at + len(stack[-1])
            if len(stack[-1]) == 3 and self._opens_another(self.origin, at):
                return self._unclosed()
            stack.pop()
        return None

    def _opens_another(self, start: int, close: int) -> bool:
        """Whether the quotes that seem to close a long string are the start of the next one.

        They are if they stand where strings start and what follows them cannot be code.
        """
        text = self.text
        if not self.suspects_lost_quotes or text.find("\n", start, close) < 0:
            return False
        if _TWO_OPERANDS.match(text, close + 3):
            return True
        bracketed = any(sign in "([{!" for sign in self.open)
        if bracketed or not _LOOKS_OPENING.search(text, max(start, close - 80), close):
            return False
        at = _row_end(text, close) + 1
        for _ in range(4):
            if at >= len(text):
                break
            line = _read_line(text, at, suspects_lost_quotes=False)
            self.seen = max(self.seen, at + line.size if line.reach == line.rows else len(text))
            source = text[at : at + line.size].strip()
            if _PROSE.match(source) and not line.word and isinstance(parse(source), ParseFailure):
                return True
            at += line.size
        return False
