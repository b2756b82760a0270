"""Which columns and lines of a file are PL/I, and which characters are its OR and NOT signs."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from branchline.settings import Dialect

CARD_MARGINS = (2, 72)
CARD_WIDTH = 80
CARRIAGE_CONTROL = frozenset("01-+")
_BLANK = frozenset(["", " ", "\t", "\f", "\v", "\x1a"])

_CARD = re.compile(r"\s*//(?:\*.*\n//)*[\w$#@.]* +(?:JOB|EXEC|DD|PROC|JCLLIB|SET)(?!\S)")
_STREAM_END = re.compile(r"//(?:\*|[A-Z$#@][\w$#@.]* | +[A-Z]+ |\s*\d*$)|/\*\s*\w{0,8}\s*$")
_SOURCE = re.compile(r":\s*(?:PROC|PROCEDURE|PACKAGE)\b|\b(?:DCL|DECLARE)\b|%\s*INCLUDE\b", re.I)
_PROCESS = re.compile(r" ?[*%] ?PROCESS\b", re.I)
_LEADING = re.compile(r"(?:[\s\x1a]++|/\*.*?\*/|\d++|[*%] ?PROCESS\b(?:[^;\n]*,\s*\n)*[^\n]*)*+", re.I | re.S)
_COMMENT = re.compile(r"/\*.*?\*/", re.S)
_MARGINS = re.compile(r"\bMAR(?:GINS)?\s*\(\s*(\d{1,5})\s*,\s*(\d{1,5})", re.I)
_SIGNS = re.compile(r"\b(OR|NOT)\s*\(\s*['\"]([^'\"\s]+)['\"]", re.I)
_SEQUENCE_FIELD = re.compile(r"[\w$#@ .]{0,6}\d\d")
_LEADING_NUMBER = re.compile(r"\d{5,8}")


class Layout(NamedTuple):
    code: str
    """The text with LF line ends and without what lies outside the margins. Nothing else has moved."""
    dialect: Dialect
    """The margins in use, and the signs that a setting or `*PROCESS` gave."""


def layouts(text: str, given: Dialect) -> Iterator[Layout]:
    """The likeliest layout and then, where the columns alone leave doubt, the others worth a try."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if _CARD.match(text):
        text = _without_job_control(text)
    declared = _declared(text)
    margins = given.margins or declared.margins
    signs = (given.or_signs or declared.or_signs, given.not_signs or declared.not_signs)
    lines = text.split("\n")
    if margins:
        yield Layout(_within(lines, *margins), Dialect(margins, *signs))
        return
    spread = text.expandtabs().split("\n") if "\t" in text else lines
    rights = _right_margins(spread)
    for left in _left_margins(lines):
        for right in rights:
            kept = lines if right is None or spread is lines else list(map(_untagged, lines, spread))
            width = right or max(
                CARD_MARGINS[1], *(len(line.rstrip()) for line in lines if len(line) > 72), 0
            )
            yield Layout(_within(kept, left, right), Dialect((left, width), *signs))


def _declared(text: str) -> Dialect:
    leading = _LEADING.match(text)
    options = _COMMENT.sub("", leading[0]) if leading else ""
    found = _MARGINS.search(options)
    margins = (int(found[1]), int(found[2])) if found and 0 < int(found[1]) < int(found[2]) else None
    signs = {name.upper(): value for name, value in _SIGNS.findall(options)}
    return Dialect(margins, signs.get("OR"), signs.get("NOT"))


def _without_job_control(text: str) -> str:
    """Keep the in-stream data sets that hold PL/I. Cards, link-edit input and test data become blank lines."""
    kept: list[str] = []
    stream: list[str] = []
    for line in [*text.split("\n"), "//"]:
        if _STREAM_END.match(line) or (not stream and line.startswith("//")):
            kept += stream if _SOURCE.search("\n".join(stream)) else [""] * len(stream)
            kept.append("")
            stream = []
        else:
            stream.append(line)
    return "\n".join(kept[:-1])


def _right_margins(lines: list[str]) -> list[int | None]:
    right = CARD_MARGINS[1]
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


def _left_margins(lines: list[str]) -> list[int]:
    firsts = Counter([line[:1] for line in lines])
    used = {first: count for first, count in firsts.items() if first not in _BLANK}
    if sum(count for first, count in used.items() if first.isdigit()) * 2 > len(lines) - firsts[""]:
        widths = [len(found[0]) for found in map(_LEADING_NUMBER.match, lines) if found]
        if len(widths) * 2 > len(lines) - firsts[""]:
            left = min(widths) + 1
            return [left + margin - 1 for margin in _left_margins([line[left - 1 :] for line in lines])]
    if "*" in used or "%" in used:
        for line in filter(_PROCESS.match, lines):
            used[line[0]] = used.get(line[0], 1) - 1
    control = sum(used.get(first, 0) for first in CARRIAGE_CONTROL)
    others = sum(used.values()) - control
    if not others:
        return [2, 1] if control else [2]
    return [1, 2] if control >= others - used.get("/", 0) - used.get("%", 0) and control else [1]


def _within(lines: list[str], left: int, right: int | None) -> str:
    if right:
        lines = [line[:right] for line in lines]
    if left == 2:
        # Editors off the host put comments and directives in column 1 of files that otherwise keep it free.
        kept = _BLANK | {"%"}
        lines = [line if line[:1] in kept or _stays(line) else " " + line[1:] for line in lines]
    elif left > 2:
        margin = " " * (left - 1)
        lines = [line if _PROCESS.match(line) else margin + line[left - 1 :] for line in lines]
    return "\n".join(lines)


def _stays(line: str) -> bool:
    return line.startswith(("/*", "*/", "//")) or bool(_PROCESS.match(line))
