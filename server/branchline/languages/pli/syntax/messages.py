"""Saying what is wrong with a statement in a PL/I programmer's words."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import islice

from branchline.languages.pli.syntax import lexer
from branchline.languages.pli.syntax.lalr import Rejected, lalr_parser
from branchline.languages.pli.syntax.phrases import ParsedStatement, TokenDiagnostic
from branchline.languages.pli.syntax.statement_parser import NOTHING, statement_parser

OPEN_STRING = "this string has no closing quote"
_LEXICAL = {
    lexer.OPEN_COMMENT: "this comment has no closing */",
    lexer.BAD_CONSTANT: "{} has a digit that its kind of constant does not allow",
    lexer.STRAY: "the character {} cannot stand outside a string or comment",
}
_CLASSES = (
    ("a statement", {"CALL", "PUT"}),
    ("an expression", {"NAME", "INTEGER", "CHARACTER_STRING", "MINUS"}),
    ("an attribute", {"CHARACTER", "STATIC"}),
    ("a condition", {"ZERODIVIDE"}),
    ("a format item", {"COLUMN", "X"}),
    ("a valid picture", {"INTEGER_PICTURE"}),
    ("an SQL statement", {"WHENEVER"}),
    ("a CICS command", {"XCTL"}),
    ("a DL/I command", {"ISRT"}),
    ("a preprocessor statement", {"XINCLUDE"}),
)
"""What to call a set of terminals, known by a few of them."""
_KINDS = {"NAME": "a name", "INTEGER": "a whole number", "CHARACTER_STRING": "a string"}
_CLOSERS = ("THEN", "RPAR", "COMMA", "SEMICOLON")
_FILE_CONDITIONS = ["ENDFILE", "ENDPAGE", "KEY", "NAME", "RECORD", "TRANSMIT", "UNDEFINEDFILE", "UNDF"]
_NO_UNITS = dict.fromkeys(("DCL", "DECLARE", "DEFINE", "DEFAULT", "DFT"), "as the only statement of a clause")
_NO_UNITS |= dict.fromkeys(("ELSE", "THEN", "END", "OTHERWISE", "OTHER"), "where a statement should start")
_UNTOLD = {"DOT", "POINTS_TO", "HANDLE_TO", "EVENT", "PRIORITY", "TASK", "NOLOCK"}
"""What could come next but is hardly ever what was meant."""
_LOOK_BACK = 40
_MAX_LISTED = 7


def explain(
    parsed: ParsedStatement, tokens: Sequence[str], starts_line: Callable[[int], bool]
) -> tuple[int, str]:
    """The position of the token to mark, and the message."""
    error = parsed.error
    assert error
    position = min(error.position, len(tokens))
    token = tokens[position] if position < len(tokens) else ""
    if isinstance(error, TokenDiagnostic):
        return position, worded(error.message, token)
    token_kinds = lexer.token_kinds()
    kind = token_kinds.terminals[token_kinds[token]][0] if token else ""
    if kind in _LEXICAL:
        return position, worded(_LEXICAL[kind], token)
    expected = lalr_parser().expected(error.stack)
    lost = _lost_semicolon(parsed.kinds, position, starts_line)
    if lost is None and "SEMICOLON" in expected and position:
        lost = position if not token or (starts_line(position) and _is_word(token)) else None
    if lost is not None:
        return lost - 1, f"';' is missing after {shown(tokens[lost - 1])}"
    if "APPEND" in expected and error.as_keyword and error.as_keyword.position > 1 and tokens[1] == "(":
        return explain(replace(parsed, error=error.as_keyword), tokens, starts_line)
    found = shown(token) if token else "the end of the file"
    if "APPEND" in expected and _is_word(token or "?") and kind != "PROCEDURE":
        word = tokens[position - 1]
        if word.upper() in _NO_UNITS:
            return position - 1, f"{word} cannot stand here, {_NO_UNITS[word.upper()]}"
        if _is_word(word):
            return position - 1, f"{shown(word)} does not start a statement{_hint(word, _statement_words())}"
    is_call = token == ";" and "APPEND" in expected and _is_word(tokens[0]) and tokens[1] in ("(", ";")
    if is_call and tokens[0].upper() not in _statement_words():
        return 0, f"{shown(tokens[0])} does not start a statement; a procedure is invoked with CALL"
    hint = _hint(token, _spellings(expected)) if _is_word(token or "?") else ""
    if kind == "PROCEDURE" and not position:
        return position, "a PROCEDURE needs a name and a colon before it"
    return min(position, len(tokens) - 1), f"expected {_listed(expected)} but found {found}{hint}"


def _lost_semicolon(kinds: str, position: int, starts_line: Callable[[int], bool]) -> int | None:
    """A place near the error where a semicolon would make two good statements."""
    semicolon = lexer.token_kinds().fixed[";"]
    near = range(min(position, len(kinds) - 2), max(position - _LOOK_BACK, 0), -1)
    for at in sorted(islice((at for at in near if at == position or starts_line(at)), 3)):
        if (
            not statement_parser().parse(kinds[at:]).error
            and not statement_parser().parse(kinds[:at] + semicolon).error
        ):
            return at
    return None


@lru_cache(maxsize=1000)
def unknown_condition(word: str) -> str:
    columns = lalr_parser().tables.columns
    conditions = _spellings({terminal for terminal in columns if "<condition>" in columns[terminal]})
    if word.upper() in _FILE_CONDITIONS:
        return "the condition {} needs its file in parentheses"
    return "{} is not a condition" + (_hint(word, conditions + _FILE_CONDITIONS) or "; write CONDITION({})")


def worded(message: str, token: str) -> str:
    return message.replace("{}", shown(token))


def _is_word(token: str) -> bool:
    token_kinds = lexer.token_kinds()
    return "NAME" in token_kinds.terminals[token_kinds[token]]


def shown(token: str) -> str:
    text = "".join(c if c.isprintable() else _escaped(c) for c in token[:40]) + "..." * (len(token) > 40)
    return text if token[:1].isalnum() or token[:1] in "'\"" else f"'{text}'"


def _escaped(character: str) -> str:
    """A legacy byte is kept as a surrogate, which no output could encode."""
    number = ord(character)
    return f"\\x{number & 0xFF:02X}" if number < 0x100 or 0xDC80 <= number <= 0xDCFF else f"U+{number:04X}"


def _listed(expected: set[str]) -> str:
    named = [name for name, members in _CLASSES if members <= expected][:1]
    if "POWER" in expected:
        named = ["an operator"]
    if named in (["a statement"], ["an expression"]):
        return named[0]
    if named:
        rest = [terminal for terminal in _CLOSERS if terminal in expected]
    elif "APPEND" in expected:
        rest = ["EQUAL"]
    else:
        rest = sorted(
            (t for t in expected - _UNTOLD if t in _KINDS or t in _labels()), key=lambda t: (t in _CLOSERS, t)
        )
    if len(rest) > _MAX_LISTED:
        named, rest = ["an option"], [terminal for terminal in _CLOSERS if terminal in expected]
    *others, last = named + [_KINDS.get(terminal) or shown(_labels()[terminal]) for terminal in rest] or [
        "';'"
    ]
    return f"{', '.join(others)} or {last}" if others else last


@cache
def _labels() -> dict[str, str]:
    spellings = lalr_parser().tables.spellings
    return {terminal: word for word in reversed(spellings) for terminal in spellings[word]}


def _spellings(terminals: set[str]) -> list[str]:
    spellings = lalr_parser().tables.spellings
    return [
        word for word, meanings in spellings.items() if word[0].isalpha() and terminals.intersection(meanings)
    ]


@cache
def _statement_words() -> list[str]:
    return [*_spellings(lalr_parser().expected((0, None, None))), "PROCEDURE"]


@lru_cache(maxsize=1000)
def resembles_attribute(word: str) -> bool:
    if "_" in word:
        return False
    declaration = lalr_parser().parse(lexer.token_kinds().of(["DCL", "A1", "?"]), NOTHING, NOTHING)
    assert isinstance(declaration, Rejected)
    return bool(
        difflib.get_close_matches(word, _spellings(lalr_parser().expected(declaration.stack)), 1, 0.66)
    )


def _hint(word: str, words: list[str]) -> str:
    typed = word.upper()[:40]
    close = [other for other in words if sorted(other) == sorted(typed)]
    close = close or difflib.get_close_matches(typed, words, 1, 0.75)
    return f"; did you mean {close[0]}?" if close and close[0] != typed else ""
