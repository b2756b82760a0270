"""Reading just enough of an include member to know the names that it gives to its includer.

Many a member is one procedure, which gives only its name and its parameters. Its body is then not parsed.
"""

from __future__ import annotations

import re

from branchline.languages.pli.syntax import lexer, reader, splitting
from branchline.languages.pli.syntax.reader import ParsedSource
from branchline.languages.pli.syntax.source_area import source_areas
from branchline.settings import SourceFormat

_PROCEDURE = re.compile(rf"({lexer.WORD.pattern})\s*:\s*PROC(?:EDURE)?\b\s*(\([^)]*\))?", re.I)
_ENTRY_POINT = re.compile(r":\s*(PROC|PROCEDURE|ENTRY)\b", re.I)
_DECLARATION = re.compile(r"(?:DCL|DECLARE)\b", re.I)


def read_member(text: str, source_format: SourceFormat) -> ParsedSource:
    area = next(source_areas(text, source_format))
    found = (statement for _, statement in lexer.STATEMENT.findall(area.code))
    statements = [each for each in found if each and not (each[0] == "%" and lexer.IS_LISTING.match(each))]
    outline = _one_procedure(statements) if len(statements) > 1 else None
    if outline is None:
        return reader.read(text, source_format)
    return ParsedSource(area._replace(code=" ".join(outline)), splitting.shared())


def _one_procedure(statements: list[str]) -> list[str] | None:
    """Its heading, the declarations of its parameters, and an END. None unless it is the whole member."""
    first, *body, last = statements
    head = _PROCEDURE.match(first)
    if not head:
        return None
    others = {
        at: found[1].upper()
        for at, each in enumerate(body)
        if ":" in each and (found := _ENTRY_POINT.search(each))
    }
    ending = list(filter(None, lexer.tokens(last.upper())))
    is_its_end = ending[-3:] == ["END", head[1].upper(), ";"] or (ending[-2:] == ["END", ";"] and not others)
    if not is_its_end or "ENTRY" in others.values():
        return None
    parameters = set(lexer.WORD.findall((head[2] or "").upper()))
    declarations = [
        statement
        for statement in (body[: min(others, default=None)] if parameters else ())
        if _DECLARATION.match(statement) and not parameters.isdisjoint(lexer.WORD.findall(statement.upper()))
    ]
    return [first, *declarations, "END;"]
