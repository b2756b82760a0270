"""Cutting code into statements and parsing each, with caches of the statements seen before."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable
from functools import cache
from itertools import accumulate, chain, compress, count
from operator import attrgetter

from branchline.languages.pli.syntax import lexer, messages, recovery
from branchline.languages.pli.syntax.phrases import ParsedStatement, TokenDiagnostic
from branchline.languages.pli.syntax.statement_parser import statement_parser

_MAX_OPEN_STRINGS = 50
_MAX_KNOWN_CHARACTERS = 20_000_000
PROCESS = ParsedStatement("", ())
_CLOSED = r"/\*.*?(?:\*/|\Z)|'[^'\n]*'" + r'|"[^"\n]*"'
_STRING = re.compile(rf"""{_CLOSED}|(['"][^;\n]*+(?:\n(?>{_CLOSED}|[^;])*+)?;?)""", re.S)
"""Its group runs from a quote that its line does not close to where the statement was meant to end."""


class StatementCache(dict[str, ParsedStatement]):
    """Maps the text of each recent statement to its parse. Half of a system's statements are repeats."""

    def __init__(self) -> None:
        self.characters = 0
        self._tokens: dict[str, list[str]] = {}
        self._lexer, self._parser = lexer.token_kinds(), statement_parser()

    def __missing__(self, statement: str) -> ParsedStatement:
        if statement[0] in "*%" and lexer.IS_PROCESS.match(statement):
            parsed = PROCESS
        else:
            tokens = self._tokens[statement] = lexer.tokens(statement)
            kinds = self._lexer.of(tokens)
            is_open = kinds[-1] == self._lexer.classes[lexer.OPEN_STRING]
            parsed = self._with_open_string(kinds, tokens) if is_open else self._parser.parse(kinds)
        self.characters += len(statement) + 100
        self[statement] = parsed
        return parsed

    def _with_open_string(self, kinds: str, tokens: list[str]) -> ParsedStatement:
        """The quote at fault is the first that its line does not close. A DO after it still opens a group."""
        first = next((at for at, token in enumerate(tokens) if "\n" in token), len(kinds) - 1)
        words = lexer.tokens(re.sub(r"['\"]", " ", " ".join(tokens[first:])))
        parsed = recovery.broken(
            kinds[:first] + self._lexer.of(words), TokenDiagnostic(first, messages.OPEN_STRING)
        )
        parsed.kinds = kinds
        return parsed

    def take_tokens(self) -> dict[str, list[str]]:
        """The tokens of the statements that were new since the last call, so that none is lexed twice."""
        tokens, self._tokens = self._tokens, {}
        return tokens

    def pieces(self, code: str) -> list[str]:
        return _cut(code, 0)

    def trim(self, limit: int = _MAX_KNOWN_CHARACTERS) -> None:
        if self.characters > limit:
            self.clear()
            self.characters = 0


class IncrementalCache(StatementCache):
    """For a text that is read again and again: only the statements around an edit are cut anew."""

    def __init__(self) -> None:
        super().__init__()
        self._code = ""
        self._pieces: list[str] = []

    def pieces(self, code: str) -> list[str]:
        old, growth = self._code, len(code) - len(self._code)
        shorter = min(len(old), len(code))
        head = _longest(shorter, lambda size: code.startswith(old[:size]))
        tail = _longest(shorter - head, lambda size: code.endswith(old[len(old) - size :]))
        starts = list(accumulate(map(len, self._pieces), initial=0))[::2]
        # Where a *PROCESS statement ends can depend on the statement after it.
        kept = max(bisect_left(starts, head) - 3, 0)
        pieces = self._pieces[: 2 * kept]
        for found in lexer.STATEMENT.finditer(code, starts[kept]):
            was = found.start() - growth
            if (
                was >= len(old) - tail
                and starts[same := min(bisect_left(starts, was), len(starts) - 1)] == was
            ):
                pieces += self._pieces[2 * same :]
                break
            pieces += found.groups()
        self._code, self._pieces = code, _without_last_gap(pieces)
        return pieces[:]


def _longest(limit: int, is_common: Callable[[int], bool]) -> int:
    return bisect_left(range(1, limit + 1), True, key=lambda size: not is_common(size))


def _cut(code: str, start: int) -> list[str]:
    return _without_last_gap(list(chain.from_iterable(lexer.STATEMENT.findall(code, start))))


def _without_last_gap(pieces: list[str]) -> list[str]:
    while pieces and not pieces[-1]:
        del pieces[-2:]
    return pieces


_shared = cache(StatementCache)


def shared() -> StatementCache:
    """For texts that are read once."""
    _shared().trim()
    return _shared()


def split(code: str, known: StatementCache) -> list[str]:
    """The gaps and the statements, in turn.

    A lost quote would turn the rest of the file inside out. So where a statement with an error has a string
    that runs over a line end, the statement ends on that line, and splitting starts again.
    """
    pieces: list[str] = []
    start = 0
    for attempt in range(_MAX_OPEN_STRINGS, -1, -1):
        found = _cut(code, start) if start else known.pieces(code)
        cut = _open_string(found[1::2], known) if attempt else None
        if cut is None:
            return pieces + found
        index, length = cut
        found[2 * index + 1 :] = [found[2 * index + 1][:length]]
        pieces += found
        start += sum(map(len, found))
    return pieces


def _open_string(statements: list[str], known: StatementCache) -> tuple[int, int] | None:
    for index in compress(count(), map(attrgetter("error"), map(known.__getitem__, statements))):
        found = next((string for string in _STRING.finditer(statements[index]) if string[1]), None)
        if found and found.end() < len(statements[index]):
            return index, found.end()
    return None
