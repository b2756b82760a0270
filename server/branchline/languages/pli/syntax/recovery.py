"""Error recovery: guessing which groups a broken statement opens or closes, so that no error follows."""

from __future__ import annotations

from collections.abc import Iterator

from branchline.languages.pli.syntax import lexer
from branchline.languages.pli.syntax.lalr import Rejected
from branchline.languages.pli.syntax.phrases import ParsedStatement, Phrase, PhraseRole, TokenDiagnostic

_CLAUSES = {"ELSE": PhraseRole.ELSE, "WHEN": PhraseRole.WHEN, "OTHERWISE": PhraseRole.OTHERWISE}
_GROUPS = {"DO": "do_group", "SELECT": "select_group", "BEGIN": "begin_block"}
_OPENINGS = {"PROCEDURE": "procedure", "PACKAGE": "package", "QUALIFY": "qualify_block"}


def broken(kinds: str, error: Rejected | TokenDiagnostic) -> ParsedStatement:
    terminals = lexer.token_kinds().terminals
    return ParsedStatement(kinds, list(_guess([terminals[kind][0] for kind in kinds])), error)


def _guess(words: list[str]) -> Iterator[Phrase]:
    """Go by the keywords alone. After a lost semicolon there are two statements here, not one."""
    if words[:1] == ["PERCENT"]:
        if "PROCEDURE" in words:
            yield Phrase(PhraseRole.OPENING, opens="macro_procedure", broken=True)
        return
    clause: Phrase | None = None  # one that still waits for its unit
    anything = in_command = False
    stream = "PUT" in words or "GET" in words
    for position, (before, word, after) in enumerate(zip(["", *words], words, [*words[1:], ""])):
        in_command = in_command or word == "EXEC"
        if after in ("EQUAL", "DOT", "COLON", "COMMA") or before == "DOT":
            continue
        if word == "IF" or word in _CLAUSES or (word == "END" and not in_command):
            if clause and word != "IF":
                yield Phrase(PhraseRole.SIMPLE, broken=True)
            if word == "IF":
                yield Phrase(PhraseRole.IF, broken=True)
            phrase = Phrase(
                PhraseRole.END if word == "END" else _CLAUSES.get(word, PhraseRole.THEN), broken=True
            )
            clause = None if word == "END" else phrase
        elif word in _OPENINGS and (before == "COLON" or position < 2):
            phrase, clause = Phrase(PhraseRole.OPENING, opens=_OPENINGS[word], broken=True), None
        elif word in _GROUPS and not (word == "SELECT" and in_command) and not (stream and after == "NAME"):
            phrase, clause = Phrase(PhraseRole.GROUP, opens=_GROUPS[word], broken=True), None
        else:
            continue
        anything = True
        yield phrase
    if clause or not anything:
        yield Phrase(PhraseRole.SIMPLE, broken=True)
