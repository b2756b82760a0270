"""Which columns and lines of a file are PL/I, and which characters are its OR and NOT signs."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from branchline.languages.base import with_line_feeds
from branchline.settings import SourceFormat

CARD_MARGINS = (2, 72)
CARD_WIDTH = 80
CARRIAGE_CONTROL = frozenset("01-+")

_CARD = re.compile(r"\s*//(?:\*.*\n//)*[\w$#@.]* +(?:JOB|EXEC|DD|PROC|JCLLIB|SET)(?!\S)")
_STREAM_END = re.compile(r"//(?:\*|[A-Z$#@][\w$#@.]* | +[A-Z]+ |\s*+\d*$)|\./ ")
"""A card of JCL, or one of IEBUPDTE, which parts the members of a library."""
_DATA_END = re.compile(r"/\*\s*+\w{0,8}\s*$")
_LIBRARY_CARD = re.compile(r"^(?:( +)\+\+INCLUDE|-INC) +([\w$#@]+)(?:[ ,][^;'*\n]*)?$", re.M)
"""Panvalet's and Librarian's ways to include a member. The rest of the card is a comment."""
_CONDITIONAL = re.compile(
    r"%(?:else)?if\b[^;]{0,400}?%then\b|%(?:else|endif)\b"
    r"|^[ \t]*\$(?:(?:else)?if|else|endif|(?:un)?define)\b.*",
    re.I | re.M,
)
"""The conditional compilation of Multics and Stratus VOS, which has no semicolons."""
_END_OF_FILE = re.compile(r"\n\x1a.*", re.S)
_RECORD = 128
"""CP/M marks the end of a text, and leaves anything at all in the rest of its last record."""
_DELIMITER = re.compile(r"\bDLM='?([^\s',]{2,18})")
_SOURCE = re.compile(
    r":\s*(?:PROC|PROCEDURE|PACKAGE)\b|(?:^[ \t\d+-]*|; *)(?:DCL|DECLARE)\b|%\s*INCLUDE\b", re.I | re.M
)
_PROCESS = re.compile(r" ?[*%] ?PROCESS\b", re.I)
_COMMENT = re.compile(r"/\*(?>[^*]++|\*(?!/))*+(?:\*/|\Z)")
_LEADING = re.compile(
    rf"(?:[\s\x1a\d]++|{_COMMENT.pattern}|(?P<process>[*%] ?(?i:PROCESS)\b)(?:[^;\n]*,\s*\n)*[^\n]*)*"
)
_MARGINS = re.compile(r"\bMAR(?:GINS)?\s*\(\s*(\d{1,5})\s*,\s*(\d{1,5})", re.I)
_SIGNS = re.compile(r"\b(OR|NOT)\s*\(\s*['\"]([^'\"\s]+)['\"]", re.I)
_MULTICLOSE = re.compile(r"\b(NO)?MULTICLOSE\b", re.I)
_SEQUENCE_FIELD = re.compile(r"[\w$#@ .]{0,6}\d\d")
_LEADING_NUMBER = re.compile(r"\d{5,8}")
_FIRST = re.compile(r"\n([^\s\x1a])")
_CONTROL = re.compile(r"\n(?!/[*/]|\*/|\* ?(?i:PROCESS)\b)[^\s%]")
_SURELY_CONTROL = re.compile(r"\n(?:0 +[A-Za-z]\w* *[=:(;]|[01][A-Za-z]{3}|[01]/\*)")
_SAMPLE = 100
"""So many lines, spread over a file, are enough to show that most are numbered."""


class SourceArea(NamedTuple):
    code: str
    """The text with LF line ends and without what lies outside the margins. Only a `-INC` card has moved."""
    source_format: SourceFormat
    """The margins in use, and the signs that a setting or `*PROCESS` gave."""
    has_right_margin: bool = True
    """False where lines may be of any length. `dialect` then has the width of the longest."""


def source_areas(text: str, given: SourceFormat) -> Iterator[SourceArea]:
    """The text within its likeliest margins and then, where the columns leave doubt, within others."""
    text = with_line_feeds(text)
    if is_job := _CARD.match(text):
        text = _without_job_control(text)
    if "++INCLUDE" in text or "-INC " in text:
        text = _LIBRARY_CARD.sub(r"\1 %INCLUDE \2;", text)
    if mark := _END_OF_FILE.search(text, max(len(text) - _RECORD - 1, 0)):
        text = text[: mark.start() + 1]
    if ("endif" in text or "ENDIF" in text) and re.search(r"[%$](?:endif|ENDIF)\b(?!\s*[;:=])", text):
        text = _CONDITIONAL.sub(lambda found: re.sub(r"\S", " ", found[0]), text)
    declared = _declared(text)
    margins = given.margins or declared.margins
    signs = (given.or_signs or declared.or_signs, given.not_signs or declared.not_signs)
    lines = text.split("\n")
    if margins:
        yield SourceArea(_within(lines, *margins), SourceFormat(margins, *signs))
        return
    spread = text.expandtabs().split("\n") if "\t" in text else lines
    rights = dict.fromkeys([*_right_margins(spread), *([CARD_MARGINS[1]] if is_job else [])])
    firsts = _firsts(text)
    for left in _left_margins(lines, firsts):
        for right in rights:
            kept = lines if right is None or spread is lines else list(map(_untagged, lines, spread))
            code = _within(kept, 1 if left == 2 and not firsts else left, right)
            width = right or max(CARD_MARGINS[1], max(map(len, map(str.rstrip, lines))))
            yield SourceArea(code, SourceFormat((left, width), *signs), right is not None)


def compiler_options(text: str) -> str:
    """The `*PROCESS` lines at the start of a text, without comments."""
    leading = _LEADING.match(text)
    return _COMMENT.sub("", leading[0]) if leading and leading["process"] else ""


def allows_multiple_closure(options: str) -> bool | None:
    """What the last RULES suboption says about one END for several groups; None if there is none."""
    found = _MULTICLOSE.findall(options)
    return not found[-1] if found else None


def _declared(text: str) -> SourceFormat:
    options = compiler_options(text)
    found = _MARGINS.search(options)
    margins = (int(found[1]), int(found[2])) if found and 0 < int(found[1]) < int(found[2]) else None
    signs = {name.upper(): value for name, value in _SIGNS.findall(options)}
    return SourceFormat(margins, signs.get("OR"), signs.get("NOT"))


def _without_job_control(text: str) -> str:
    """Keep the in-stream data sets that hold PL/I. Cards, linker input and test data become blank lines."""
    kept: list[str] = []
    stream: list[str] = []
    delimiter = None
    for line in [*text.split("\n"), "//"]:
        is_end = line.startswith(delimiter[1]) if delimiter else _DATA_END.match(line)
        if is_end or _STREAM_END.match(line) or (not stream and line.startswith("//")):
            delimiter = None if is_end else _DELIMITER.search(line) or delimiter
            kept += stream if _SOURCE.search("\n".join(stream)) else [""] * len(stream)
            kept.append("")
            stream = []
        else:
            stream.append(line)
    return "\n".join(kept[:-1])


def _right_margins(lines: list[str]) -> list[int | None]:
    right = CARD_MARGINS[1]
    sample = lines[:: len(lines) // _SAMPLE + 1]
    if sum(line[right:].isdigit() for line in sample) > _SAMPLE // 2:
        return [right]
    tails = [tail for line in lines if (tail := line[right:].rstrip())]
    if not tails:
        return [None]
    numbered = sum(map(str.isdigit, tails))
    if numbered < len(tails):
        numbered = sum(map(bool, map(_SEQUENCE_FIELD.fullmatch, tails)))
    if numbered * 2 > len(tails):
        return [right] if numbered > 2 else [right, None]
    joined = "\n".join(tails)
    could_be_tags = max(map(len, tails)) <= CARD_WIDTH - right and ";" not in joined and "*/" not in joined
    return [None, right] if could_be_tags or numbered * 10 > len(tails) else [None]


def _untagged(line: str, spread: str) -> str:
    """Tabs make a line shorter than it looks, so its sequence field is counted from the end."""
    tag = spread[CARD_MARGINS[1] :].strip()
    return line.rstrip().removesuffix(tag) if tag else line


def _firsts(text: str) -> Counter[str]:
    """What column 1 holds, other than blanks."""
    return Counter(_FIRST.findall("\n" + text))


def _left_margins(lines: list[str], firsts: Counter[str]) -> list[int]:
    most = (len(lines) - lines.count("")) // 2
    if sum(count for first, count in firsts.items() if first.isdigit()) > most:
        widths = [len(found[0]) for found in map(_LEADING_NUMBER.match, lines) if found]
        if len(widths) > most:
            left = min(widths) + 1
            rest = [line[left - 1 :] for line in lines]
            return [left + margin - 1 for margin in _first_columns(rest, _firsts("\n".join(rest)))]
    return _first_columns(lines, firsts)


def _first_columns(lines: list[str], firsts: Counter[str]) -> list[int]:
    """Whether code starts in column 1, or in 2 after carriage control."""
    used = dict(firsts)
    if "*" in used or "%" in used:
        for line in lines:
            if line[:1] in ("*", "%") and _PROCESS.match(line):
                used[line[0]] -= 1
    control = sum(used.get(first, 0) for first in CARRIAGE_CONTROL)
    others = sum(used.values()) - control
    if not others:
        return [2, 1] if control and not _SURELY_CONTROL.search("\n".join(lines)) else [2]
    return [1, 2] if control >= others - used.get("/", 0) - used.get("%", 0) and control else [1]


def _within(lines: list[str], left: int, right: int | None) -> str:
    if right:
        lines = [line[:right] for line in lines]
    if left == 2:
        # Editors off the host put comments and directives in column 1 of files that otherwise keep it free.
        return _CONTROL.sub("\n ", "\n".join(["", *lines]))[1:]
    if left > 2:
        margin = " " * (left - 1)
        lines = [line if _PROCESS.match(line) else margin + line[left - 1 :] for line in lines]
    return "\n".join(lines)
