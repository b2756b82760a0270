"""Reading just enough of an include member to know the names that it gives to its includer.

Many a member holds only procedures, which give their names and parameters. Their bodies are then not parsed.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from branchline.languages.pli.syntax import lexer, reader, splitting
from branchline.languages.pli.syntax.reader import ParsedSource
from branchline.languages.pli.syntax.source_area import source_areas
from branchline.settings import SourceFormat

_PROCEDURE = re.compile(rf"({lexer.WORD.pattern})\s*:\s*PROC(?:EDURE)?\b\s*(\([^)]*\))?", re.I)
_INNER_PROCEDURE = re.compile(r":\s*PROC", re.I)
_ENTRY = re.compile(r":\s*ENTRY\b", re.I)
_DECLARATION = re.compile(r"(?:DCL|DECLARE)\b", re.I)
_NAMED_END = re.compile(rf"(?:END|end|End)\s+({lexer.WORD.pattern})\s*;")


def read_member(text: str, source_format: SourceFormat) -> ParsedSource:
    area = next(source_areas(text, source_format))
    outline = _outline(area.code)
    if outline is None:
        return reader.read(text, source_format)
    return ParsedSource(area._replace(code=" ".join(outline)), splitting.shared())


def _outline(code: str) -> list[str] | None:
    """The procedures without their bodies. None unless they are all that there is, and each END names one."""
    outline: list[str] = []
    position = 0
    while first := next(_statements(code, position, len(code)), None):
        head = _PROCEDURE.match(first[2])
        ends = _NAMED_END.finditer(code, first.end())
        end = head and next((each for each in ends if each[1].upper() == head[1].upper()), None)
        if not (head and end) or _ENTRY.search(code, first.end(), end.start()):
            return None
        outline.append(first[2])
        if parameters := set(lexer.WORD.findall((head[2] or "").upper())):
            inner = _INNER_PROCEDURE.search(code, first.end(), end.start()) or end
            outline += _declaring(parameters, _statements(code, first.end(), inner.start()))
        outline.append("END;")
        position = end.end()
    return outline


def _statements(code: str, start: int, end: int) -> Iterator[re.Match[str]]:
    found = lexer.STATEMENT.finditer(code, start, end)
    return (each for each in found if each[2] and not lexer.IS_LISTING.match(each[2]))


def _declaring(names: set[str], statements: Iterator[re.Match[str]]) -> Iterator[str]:
    """The DECLARE statements that mention one of the names."""
    for statement in statements:
        if _DECLARATION.match(statement[2]):
            words = lexer.WORD.findall(statement[2].upper())
            yield from [statement[2]] * (not names.isdisjoint(words))
