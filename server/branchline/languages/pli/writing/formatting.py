"""Tokens to statements, and statements, as one run of text, to indented lines inside the margins."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from random import Random
from typing import NamedTuple

from branchline.languages.pli.syntax.source_area import CARD_MARGINS
from branchline.settings import SourceFormat

SHORT_FORMS = {
    "DECLARE": "DCL",
    "PROCEDURE": "PROC",
    "CHARACTER": "CHAR",
    "BINARY": "BIN",
    "DECIMAL": "DEC",
    "INITIAL": "INIT",
    "PICTURE": "PIC",
    "POINTER": "PTR",
    "VARYING": "VAR",
    "CONTROLLED": "CTL",
    "EXTERNAL": "EXT",
    "ENVIRONMENT": "ENV",
    "DEFINED": "DEF",
    "COLUMN": "COL",
    "OTHERWISE": "OTHER",
    "POSITION": "POS",
    "UNALIGNED": "UNAL",
}
_CONTINUATION = 4
_GLUE = "\x06"
"""Where a line may break, but no blank belongs."""

MARK, UNMARK = "\x01", "\x02"
"""Around the text that follows the first path."""
CLOSES_ANOTHER = "\x03"
"""In an END that closes one more group than its own."""

_STATEMENT = re.compile(r"(?>[^;']++|'[^']*')*+;\x02?")
_STRING = re.compile(r"('[^']*')")
_WORD = re.compile(r"(?:[^ ']+|'[^']*')+")
_STRAY_BLANK = re.compile(r" (?=[;,)])")
_NESTED = re.compile(r"\([^()]*\)")
_OPENS = re.compile(r"\b(?:DO|BEGIN|SELECT|X?PROC|X?PROCEDURE|QUALIFY)\b")
_CLOSES = re.compile(r"\bEND\b")
_DECLARES = re.compile(r"X?(?:DCL|DECLARE|DEFINE STRUCTURE) ")
_LONG_FORMS = {short: long for long, short in SHORT_FORMS.items()}
_KEYWORD_OR_NAME = re.compile(r"(?<=[ (])[A-Za-z]\w+|^[A-Za-z]\w+(?= )")
_SYNONYM = re.compile(rf"\b(?:{'|'.join([*SHORT_FORMS, *_LONG_FORMS])})\b")


_TIGHT_RULES = frozenset({
    "prefix_operation", "signed_integer", "bounds", "name_range", "qualified_name", "reference", "locator",
    "component", "repeated_string", "label", "builtin_call", "target", "member", "real_format",
    "type_function", "condition_prefix",
})  # fmt: skip
"""Their children stand together, with a blank only after a comma."""
_BLANK_BEFORE_LIST = frozenset({
    "WHEN", "SELECT", "RETURN", "WHILE", "UNTIL", "DISPLAY", "DELAY", "ANSWER", "INTEGER", "RPAR", "ASTERISK",
})  # fmt: skip


def join(rule: str, symbols: Sequence[str], texts: Sequence[str]) -> str:
    """The children of one rule, with blanks where a programmer would put them."""
    joined = texts[0] if texts else ""
    for before, symbol, text in zip(symbols, symbols[1:], texts[1:]):
        is_list = text.startswith("(") and symbol not in ("expression", "factored", "target", "declaration")
        attached = (
            symbol in ("COMMA", "SEMICOLON", "RPAR")
            or before in ("LPAR", "PERCENT", "NOT")
            or (rule in _TIGHT_RULES and before != "COMMA")
            or (is_list and before not in _BLANK_BEFORE_LIST and joined[-1:].isalnum())
        )
        joined += text if attached else " " + text
    return joined


class OutputLine(NamedTuple):
    text: str
    marked: bool


@dataclass(frozen=True)
class Formatter:
    source_format: SourceFormat
    lower_case: bool = False
    short_forms: bool = True
    step: int = 2
    indent: int = 0
    name_width: int = 0
    """Declared names are padded to it, so that their attributes line up."""
    two_word_goto: bool = False
    oddness: float = 0
    """How often a word is spelled unlike its neighbours, or has a comment after it."""

    @cached_property
    def margins(self) -> tuple[int, int]:
        return self.source_format.margins or CARD_MARGINS

    def lines(self, text: str, depth: int) -> list[OutputLine]:
        lines: list[OutputLine] = []
        marked = False
        for statement in _STATEMENT.findall(text):
            marked |= MARK in statement
            written, depth = _statement(self, statement, depth)
            lines += [OutputLine(line, marked) for line in written]
            marked &= UNMARK not in statement
        return lines

    def holds(self, lines: list[OutputLine]) -> bool:
        """False if some word is too long for the margins."""
        return all(len(line.text) <= self.margins[1] for line in lines)

    def spelled(self, statement: str) -> str:
        """In this program's letter case, abbreviations and signs."""
        forms = {} if "EXEC " in statement else SHORT_FORMS if self.short_forms else _LONG_FORMS
        signs = {
            ord("|"): (self.source_format.or_signs or "|")[0],
            ord("^"): (self.source_format.not_signs or "^")[0],
        }
        parts = _STRING.split(statement)
        for index in range(0, len(parts), 2):
            code = _SYNONYM.sub(lambda word: forms.get(word[0], word[0]), parts[index]).translate(signs)
            code = _STRAY_BLANK.sub("", re.sub(r"\bGOTO\b", "GO TO", code) if self.two_word_goto else code)
            parts[index] = code.lower() if self.lower_case else code
        if self.oddness and "EXEC " not in statement:
            odd = partial(_odd_spelling, Random(statement), self.oddness)
            parts[::2] = [_KEYWORD_OR_NAME.sub(odd, code) for code in parts[::2]]
        return "".join(parts)


def _odd_spelling(rng: Random, oddness: float, found: re.Match[str]) -> str:
    word = found[0]
    if rng.random() >= oddness / 2:
        return word
    synonym = SHORT_FORMS.get(word.upper()) or _LONG_FORMS.get(word.upper()) or word
    return rng.choice((synonym, word.swapcase(), word.capitalize(), f"{word}/**/", f"{word}/*;*/"))


@lru_cache(maxsize=1024)
def _statement(formatter: Formatter, text: str, depth: int) -> tuple[list[str], int]:
    """Its lines, and the depth of the next statement."""
    depth -= text.count(CLOSES_ANOTHER)
    text = " ".join(_WORD.findall(re.sub("[\x01-\x03]", "", text)))
    if text.startswith("*PROCESS"):  # The compiler looks for it in column 1, whatever the margins.
        return [text], depth
    code = "" if "EXEC " in text else _STRING.sub("''", text)
    while _NESTED.search(code):
        code = _NESTED.sub("", code)
    depth -= bool(_CLOSES.search(code))
    left, right = formatter.margins
    indent = left - 1 + min(formatter.indent + max(depth, 0) * formatter.step, (right - left) // 2)
    words = _WORD.findall(formatter.spelled(text))
    if len(text) > right - indent:  # A long qualified name may be broken after a dot.
        words = [part for word in words for part in _pieces(word, right - indent - _CONTINUATION)]
    if _DECLARES.match(code) and re.search(r", \d+ ", code):
        lines = [line for shift, item in _members(words) for line in _wrap(item, indent + shift, right)]
    else:
        if (
            re.match(r"(DCL|DECLARE) \w", code)
            and len(words) > 2
            and "," not in code + words[1]
            and depth <= 1
        ):
            padded = [words[0], words[1].ljust(formatter.name_width), *words[2:]]
            words = padded if indent + len(" ".join(padded)) <= right else words
        lines = _wrap(words, indent, right, formatter.step)
    lines = [line.replace(_GLUE + " ", "").replace(_GLUE, "") for line in lines]
    return lines, depth + bool(_OPENS.search(code))


def _pieces(word: str, width: int) -> list[str]:
    return (
        re.sub(r"(?<=[.(])(?=\D)", _GLUE + " ", word).split()
        if len(word) > width and "'" not in word
        else [word]
    )


def _members(words: list[str]) -> list[tuple[int, list[str]]]:
    """A structure's declaration as one item a line, each indented by its level."""
    items: list[list[str]] = [[]]
    for word, depth in zip(words, _depths(words)):
        items[-1].append(word)
        if word.endswith(",") and depth == 0:
            items.append([])
    head = len(words[0]) + 1
    levels = [int(item[0]) if item[0].isdigit() else 1 for item in items[1:]]
    return list(zip([0, *(head + 2 * min(level - 1, 6) for level in levels)], items))


def _depths(words: list[str]) -> list[int]:
    """How many parentheses are open after each word."""
    depths, depth = [], 0
    for word in words:
        code = _STRING.sub("", word)
        depth += code.count("(") - code.count(")")
        depths.append(depth)
    return depths


def _wrap(words: list[str], indent: int, right: int, step: int = 2) -> list[str]:
    """Break after THEN or before PUT, or else at the least nested blank in the line's second half."""
    lines: list[str] = []
    margin, depths = indent, None
    while margin + len(" ".join(words)) > right and len(words) > 1:
        depths = depths or _depths(words)
        width, best, cut = margin - 1, (False, False, 0, False), 1
        for index, word in enumerate(words[:-1]):
            width += len(word) + 1
            if width > right:
                break
            starts_unit = word.upper() == "THEN" or (depths[index] == 0 and words[index + 1].upper() == "PUT")
            rank = (starts_unit, 2 * width > right + margin, 9 - depths[index], word.endswith(","))
            if rank >= best:
                best, cut = rank, index + 1
        lines.append(" " * margin + " ".join(words[:cut]))
        words, depths, margin = words[cut:], depths[cut:], indent + (step if best[0] else _CONTINUATION)
    return [*lines, " " * margin + " ".join(words)]
