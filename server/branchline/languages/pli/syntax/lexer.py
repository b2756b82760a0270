"""Cutting code into statements, and a statement into tokens.

Each token becomes one character, its *kind*. A keyword or sign has its own kind. All names share one, as
do all constants of one type. Statements with the same kinds parse alike, so each such string is parsed once.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from branchline.cache import once
from branchline.languages.pli.syntax import table_inputs, tables

OR_SIGNS = "|!]¦"
NOT_SIGNS = "^¬~\udcaa\udcac\ufffd"
"""With the bytes of ¬ in code page 850 and Latin-1, and what is left of either after a lossy conversion."""

# Before Python 3.11.5, `(?:X)*+` ends in the wrong place if X fails halfway. `(?>X)*+` does not.
_SPACE = r" *+[\x00\t-\r\x1a\ufeff\udca0\udcff\s]*+"
"""With the bytes of a no-break space in Latin-1 and code page 850."""
_COMMENT = r"/\*[^*]*+\*++(?>[^/*][^*]*+\*++)*+/|//[^\n]*+"
_GAP = rf"{_SPACE}(?>(?:{_COMMENT}){_SPACE})*+"
_QUOTED = r"""'[^']*+'?|"[^"]*+"?"""
_LISTING = r"%\s*+(?i:PAGE|SKIP\s*+(?:\(\s*\d+\s*\))?|(?:NO)?PRINT)?\s*;"
_PROCESS = r"[*%] ?(?i:PROCESS)\b(?!\s*[:=])(?:[^;\n]*,[ ]*\n)*[^;\n]*+(?:;|(?:\n[ \w(),']*+){1,3};)?"
_TEXT = rf"{_QUOTED}|{_COMMENT}|/\*(?s:.*)"
"""A string or a comment. One that is never closed takes the rest, so that it is scanned only once."""
_BODY = rf"[^;'\"/%]++|{_TEXT}|/"
STATEMENT = re.compile(
    rf"({_GAP})"
    rf"({_PROCESS}"
    rf"|%(?>{_BODY}|%)*+;?"
    rf"|(?i:EXEC\s+SQL)\b(?>[^;'\"/-]++|--[^\n]*+|-|{_BODY})*+;?"
    rf"|(?>{_BODY}|{_LISTING}|%)*+;?)"
)
"""Blanks and comments, then a statement. A listing directive within a statement does not end it."""

_LETTER = r"A-Za-z0-9_\w$#@£§\u0300-\u036f\ufffd\udc80-\udca9\udcab\udcad-\udcfe"
_DIGITS = r"(?:\d[\d_]*+(?:\.[\d_]*+)?|\.\d[\d_]*+)(?:[EeSsDdQqFf][+-]?\d++)?"
_BITS = r"(?:[01][01_]*+(?:\.[01_]*+)?|\.[01]++)(?:[EeSsDdQqFf][+-]?\d++)?"
_OR, _NOT = (f"[{re.escape(signs)}]" for signs in (OR_SIGNS, NOT_SIGNS))
_TOKEN = re.compile(
    rf"{_GAP}("
    rf"[A-Za-z][{_LETTER}]*+|[(),;:]|\.(?!\d)"
    rf"|(?:(?>'[^']*+')++|(?>\"[^\"]*+\")++)(?:(?i:B[1-4X]?|X[NU]?|[GW]X?|UX|[AEM])(?![{_LETTER}]))?"
    rf"|(?i:{_BITS}BI?|{_DIGITS}I|\d++SUB)(?![{_LETTER}(])|{_DIGITS}"
    rf"|{_NOT}[=<>]|[{_LETTER}]++|{_OR}{_OR}?=?|[-=]>|<>|\*\*=?|[-+*/&<>]="
    rf"|(?s:/\*.*|['\"].*|.)|\Z)"
)
_FIXED_EXPONENT = re.compile(r"F[+-]?\d+", re.I)  # Multics writes a million as 1f6
WORD = re.compile(rf"[{_LETTER}]+")
_NOISE = re.compile(rf"{_TEXT}|({_LISTING})")
_SQL_NOISE = re.compile(rf"{_TEXT}|(--[^\n]*)")
_MACRO_DO_NOISE = re.compile(rf"{_TEXT}|(%)(?=\s*(?i:TO|BY|WHILE|UNTIL)\b)")
_IS_MACRO_DO = re.compile(r"%\s*DO\b", re.I)
_IS_SQL = re.compile(r"\bEXEC\s+SQL\b", re.I)
IS_LISTING = re.compile(_LISTING)
IS_PROCESS = re.compile(_PROCESS)
COMMENTS = re.compile(rf"{_QUOTED}|({_COMMENT}|/\*(?s:.*))")

_PICTURE = re.compile(r"(?:[AX9]+|(?:[9VZ*Y,./BS+$TIREK-]|CR|DB|<[^>]*>)+(?:F[+-]?\d+)?)", re.I)
_FACTOR = re.compile(r"\s|(?<![Ff])\(\s*\d+\s*\)|[()](?=.)|\)")
_MAX_REMEMBERED = 200_000

STRAY, OPEN_STRING, OPEN_COMMENT, BAD_CONSTANT = (
    "<stray>",
    "<open string>",
    "<open comment>",
    "<bad constant>",
)


class TokenKinds(dict[str, str]):
    """Maps the text of a token to its kind, which is worked out when first asked for."""

    def __init__(self) -> None:
        found = tables.load()
        self.terminals: dict[str, tuple[str, ...]] = {}
        """The terminals that each kind can be."""
        self.spellings: dict[str, str] = {}
        self.classes = {
            name: self._new(name, *(["CHARACTER_STRING"] if name.endswith("_PICTURE") else []))
            for name in (*found.patterns, STRAY, OPEN_STRING, OPEN_COMMENT, BAD_CONSTANT, table_inputs.END)
        }
        self.fixed: dict[str, str] = {}
        for spelling, terminals in found.spellings.items():
            word = spelling.split()[0]
            for variant in _variants(word):
                kind = self.fixed[variant] = self._new(*terminals, *(["NAME"] if word[0].isalpha() else []))
                self.spellings[kind] = variant
        self.fixed["<>"] = self.fixed["^="]
        patterns = {name: re.compile(pattern) for name, pattern in found.patterns.items()}
        self._pictures = [(n, p) for n, p in reversed(patterns.items()) if n.endswith("_PICTURE")]
        self._constants = [(n, p) for n, p in patterns.items() if n.endswith(_CONSTANTS)]
        introducers = "".join(self.fixed[word] for word in ("PIC", "PICTURE", "WIDEPIC", "P"))
        self._picture_position = re.compile(f"[{introducers}]{self.classes['CHARACTER_STRING']}")

    def _new(self, *terminals: str) -> str:
        kind = chr(0x100 + len(self.terminals))
        self.terminals[kind] = terminals
        return kind

    def __missing__(self, token: str) -> str:
        if len(self) > _MAX_REMEMBERED:
            self.clear()
        kind = self.fixed.get(token.upper()) or (self.classes[self._classify(token)] if token else "")
        if len(token) < 100:
            self[token] = kind
        return kind

    def _classify(self, token: str) -> str:
        quote = token[0]
        if quote in "'\"":
            if token.count(quote) % 2:
                return OPEN_STRING
            if token[-1] == quote:
                return "CHARACTER_STRING"
            body, _, suffix = token[1:].rpartition(quote)
            token = "'" + "".join(body.replace("'", "?").split()) + "'" + suffix.replace("2", "3")
        elif not (quote.isdigit() or quote == "."):
            return "NAME" if WORD.match(token) else OPEN_COMMENT if token.startswith("/*") else STRAY
        else:
            token = _FIXED_EXPONENT.sub("", token)
        return next((name for name, pattern in self._constants if pattern.fullmatch(token)), BAD_CONSTANT)

    def of(self, tokens: list[str]) -> str:
        kinds = "".join(map(self.__getitem__, tokens))
        if self._picture_position.search(kinds):
            return self._picture_position.sub(
                lambda at: at[0][0] + self._picture(tokens[at.start() + 1]), kinds
            )
        return kinds

    def _picture(self, literal: str) -> str:
        picture = _FACTOR.sub("", literal[1:-1]).upper()
        if not _PICTURE.fullmatch(picture):
            return self.classes["CHARACTER_STRING"]
        picture = re.sub(r"<[^>]*>|(?<=F).*", lambda part: "<" * part[0].startswith("<"), picture)
        return self.classes[next((n for n, p in self._pictures if p.search(picture)), "INTEGER_PICTURE")]


_CONSTANTS = ("INTEGER", "ISUB", "_NUMBER", "_STRING")


def _variants(sign: str) -> list[str]:
    """Each way of writing a sign has its own kind, so that a file's own way can be told."""
    for standard, signs in (("|", OR_SIGNS), ("^", NOT_SIGNS)):
        if standard in sign:
            return [sign.replace(standard, other) for other in signs]
    return [sign]


@once
def token_kinds() -> TokenKinds:
    return TokenKinds()


def _without_noise(statement: str) -> str:
    """Blank out the listing directives within a statement, the % of %TO, and SQL's own comments."""
    if "%" in statement and statement[0] != "%":
        statement = _NOISE.sub(_blanked, statement)
    elif _IS_MACRO_DO.match(statement):
        statement = _MACRO_DO_NOISE.sub(_blanked, statement)
    if "--" in statement and _IS_SQL.search(statement):
        statement = _SQL_NOISE.sub(_blanked, statement)
    return statement


def _blanked(found: re.Match[str]) -> str:
    return " " * len(found[0]) if found[1] else found[0]


def tokens(statement: str) -> list[str]:
    """The tokens, and after them one or two empty strings."""
    return _TOKEN.findall(_without_noise(statement))


@lru_cache(maxsize=4096)
def names(statement: str, positions: tuple[int, ...]) -> list[str]:
    found = tokens(statement)
    return [found[position].upper() for position in positions]


def token_offsets(statement: str) -> Iterator[tuple[int, int]]:
    """Where each token starts and ends."""
    return (found.span(1) for found in _TOKEN.finditer(_without_noise(statement)) if found[1])
