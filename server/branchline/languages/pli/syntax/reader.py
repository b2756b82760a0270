"""Reading a whole text: its margins, its statements, and the groups that they make."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, count
from operator import add, attrgetter
from weakref import WeakValueDictionary

from branchline.languages.base import Diagnostic, Span
from branchline.languages.pli.syntax import lexer, messages, suppressions
from branchline.languages.pli.syntax.blocks import BlockParser
from branchline.languages.pli.syntax.phrases import ParsedStatement
from branchline.languages.pli.syntax.source_area import (
    SourceArea,
    allows_multiple_closure,
    compiler_options,
    source_areas,
)
from branchline.languages.pli.syntax.splitting import PROCESS, StatementCache, shared, split
from branchline.languages.pli.syntax.statement_parser import statement_parser
from branchline.settings import SourceFormat

MAX_ERRORS = 1000
"""Listed for one file."""


class ParsedSource:
    """A text parsed with one choice of margins."""

    def __init__(self, area: SourceArea, known: StatementCache) -> None:
        self.code = area.code
        self.given = area.source_format
        self.has_right_margin = area.has_right_margin
        self._pieces = split(_with_standard_signs(self.code, self.given), known)
        self.statements = self._pieces[1::2]
        self.parses = _in_scope(list(map(known.__getitem__, self.statements)))
        self._lexed = known.take_tokens()
        self._token_offsets: dict[int, list[tuple[int, int]]] = {}
        self.process = self.parses.index(PROCESS) if PROCESS in self.parses else None
        """The number of the first `*PROCESS` statement."""
        self.blocks = BlockParser(self.statements, self.parses, self.process is not None)
        del self.parses[self.blocks.read :]
        self.broken = suppressions.broken(self.statements, self.parses)
        """The numbers of the statements with an error of their own."""
        self.diagnostics = [
            *self.blocks.errors,
            *suppressions.unknown_conditions(self.statements, self.parses),
        ]
        """The other errors: the number of a statement, the position of a token, and a message."""
        if self.blocks.unended and allows_multiple_closure(compiler_options(self.code)) is False:
            self.diagnostics += self._lost_ends(", which RULES(NOMULTICLOSE) forbids")

    # Locations

    @cached_property
    def offsets(self) -> list[int]:
        """Where each statement starts."""
        return list(accumulate(map(len, self._pieces)))[::2]

    @cached_property
    def line_starts(self) -> list[int]:
        return list(map(add, accumulate(map(len, self.code.split("\n")), initial=0), count()))

    def span(self, start: int, end: int) -> Span:
        starts = self.line_starts
        line, end_line = bisect_right(starts, start) - 1, bisect_right(starts, end) - 1
        return Span(line, start - starts[line], end_line, end - starts[end_line])

    def token_offsets(self, index: int) -> list[tuple[int, int]]:
        """Where each token of a statement starts and ends in the code."""
        if index not in self._token_offsets:
            offset = self.offsets[index]
            self._token_offsets[index] = [
                (offset + a, offset + b) for a, b in lexer.token_offsets(self.statements[index])
            ]
        return self._token_offsets[index]

    def whole(self, index: int) -> tuple[int, int]:
        return self.offsets[index], self.offsets[index] + len(self.statements[index])

    def extent(self, index: int, first: int, end: int) -> tuple[int, int]:
        """Where a run of a statement's terminals starts and ends. An implied token has no width."""
        token_offsets, parsed = self.token_offsets(index), self.parses[index]
        first, end = parsed.token_position(first), parsed.token_position(end)
        if end <= 0:
            return token_offsets[0][0], token_offsets[0][0]
        stop = token_offsets[min(end, len(token_offsets)) - 1][1]
        return token_offsets[max(first, 0)][0] if first < len(token_offsets) else stop, stop

    # Results

    @property
    def error_count(self) -> int:
        return len(self.broken) + len(self.diagnostics)

    def fails_where_it_differs(self, code: str) -> bool:
        """Whether some error is on a line that differs in `code`, the text under other margins."""
        ours, theirs = self.code.split("\n"), code.split("\n")
        for index in [*self.broken, *(diagnostic[0] for diagnostic in self.diagnostics)]:
            span = self.span(self.whole(index - 1)[1] if index else 0, self.whole(index)[1])
            if ours[span.line : span.end_line + 1] != theirs[span.line : span.end_line + 1]:
                return True
        return False

    @cached_property
    def errors(self) -> list[Diagnostic]:
        found = [self._explained(index) for index in self.broken[:MAX_ERRORS]]
        found += [self._located(*diagnostic) for diagnostic in self.diagnostics[:MAX_ERRORS]]
        return sorted(found)[:MAX_ERRORS]

    @cached_property
    def warnings(self) -> list[Diagnostic]:
        """One END for several groups is valid, but usually a mistake, unless `*PROCESS` asks for it."""
        if not self.blocks.unended or allows_multiple_closure(compiler_options(self.code)) is not None:
            return []
        return sorted(self._located(*diagnostic) for diagnostic in self._lost_ends("")[:MAX_ERRORS])

    def _lost_ends(self, remark: str) -> list[tuple[int, int, str]]:
        """The group that is left open is seldom the one that lost its END, so the message allows for both."""
        found = []
        for group, index, label in self.blocks.unended:
            closer = f"END {messages.shown(label)} on line {self.span(*self.whole(index)).line + 1}"
            message = (
                f"this {group.keyword}, or a group inside it, has no END: {closer} closes it too{remark}"
            )
            found.append((group.first, group.head.first, message))
        return found

    def _located(self, index: int, position: int, message: str) -> Diagnostic:
        start, end = self.token_offsets(index)[position]
        return Diagnostic(self.span(start, end), messages.worded(message, self.code[start:end]))

    def _explained(self, index: int) -> Diagnostic:
        token_offsets = self.token_offsets(index)
        tokens = [token for token in lexer.tokens(self.statements[index]) if token]

        def starts_line(at: int) -> bool:
            return self.code.find("\n", token_offsets[at - 1][1], token_offsets[at][0]) >= 0

        position, message = messages.explain(self.parses[index], tokens, starts_line)
        start, end = token_offsets[min(position, len(token_offsets) - 1)]
        line_end = self.code.find("\n", start, end)
        return Diagnostic(self.span(start, end if line_end < 0 else line_end), message)

    @cached_property
    def source_format(self) -> SourceFormat:
        used = frozenset().union(*map(attrgetter("signs"), set(self.parses)))
        or_signs, not_signs = (
            "".join(filter(used.__contains__, s)) for s in (lexer.OR_SIGNS, lexer.NOT_SIGNS)
        )
        given = self.given
        return replace(
            given, or_signs=given.or_signs or or_signs or "|", not_signs=given.not_signs or not_signs or "^"
        )

    @property
    def length(self) -> int:
        """The number of lines from the first statement on."""
        first = 2 * (self.parses[0] is PROCESS)
        return self.code.count("\n", sum(map(len, self._pieces[: first + 1]))) or 1

    def words(self, statement: str, parsed: ParsedStatement) -> list[str]:
        """The tokens of a statement in capitals, each at its terminal's position. A command has several."""
        words = self._lexed.pop(statement, None) or lexer.tokens(statement)
        if not statement.isupper():
            words = list(map(str.upper, words))
        if parsed.implied:
            return ["DCL", *words]
        if parsed.joined and words[parsed.joined[0]] == "GO":
            return words[: parsed.joined[0]] + words[parsed.joined[0] + 1 :]
        return words

    def words_of(self, index: int) -> list[str]:
        return self.words(self.statements[index], self.parses[index])


OPEN: WeakValueDictionary[tuple[str, SourceFormat], ParsedSource] = WeakValueDictionary()
"""What the open documents have read, by text and the dialect found, so a tree needs no second reading."""


def read(text: str, source_format: SourceFormat, known: StatementCache | None = None) -> ParsedSource:
    """Parse with the first margins that give no error, or else with those that give fewest."""
    known = shared() if known is None else known
    candidates = source_areas(text, source_format)
    best = ParsedSource(next(candidates), known)
    while best.error_count and (area := next(candidates, None)):
        if best.fails_where_it_differs(area.code):
            best = min(best, ParsedSource(area, known), key=attrgetter("error_count"))
    return best


def _with_standard_signs(code: str, source_format: SourceFormat) -> str:
    for signs, usual in (
        (source_format.or_signs, lexer.OR_SIGNS),
        (source_format.not_signs, lexer.NOT_SIGNS),
    ):
        for sign in signs or ():
            if sign not in usual:
                code = code.replace(sign, usual[0])
    return code


def _in_scope(found: list[ParsedStatement]) -> list[ParsedStatement]:
    """Parse again the statements in which the file's declarations decide whether a word is a built-in."""
    distinct = set(found)
    declared = frozenset().union(*map(attrgetter("declares"), distinct))
    hidden = frozenset().union(*map(attrgetter("hides"), distinct)) - declared
    changed = {
        parsed: statement_parser().parse(
            parsed.kinds, hidden.intersection(parsed.builtins), declared.intersection(parsed.bare)
        )
        for parsed in (distinct if declared or hidden else ())
        if not (hidden.isdisjoint(parsed.builtins) and declared.isdisjoint(parsed.bare))
    }
    return [changed.get(parsed, parsed) for parsed in found] if changed else found
