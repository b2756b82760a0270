"""What a statement with an error was meant to do to the nesting, so that the error costs nothing else."""

from __future__ import annotations

from collections.abc import Iterator

from branchline.languages.pli import lexer
from branchline.languages.pli.driver import Failure
from branchline.languages.pli.phrases import Fault, Phrase, Plan, Role

_CLAUSES = {"ELSE": Role.ELSE, "WHEN": Role.WHEN, "OTHERWISE": Role.OTHERWISE}
_GROUPS = {"DO": "do_group", "SELECT": "select_group", "BEGIN": "begin_block"}
_OPENINGS = {"PROCEDURE": "procedure", "PACKAGE": "package", "QUALIFY": "qualify_block"}


def broken(codes: str, error: Failure | Fault) -> Plan:
    terminals = lexer.codes().terminals
    return Plan(codes, list(_guess([terminals[code][0] for code in codes])), error)


def _guess(words: list[str]) -> Iterator[Phrase]:
    """Go by the keywords alone. After a lost semicolon there are two statements here, not one."""
    if words[:1] == ["PERCENT"]:
        if "PROCEDURE" in words:
            yield Phrase(Role.OPENING, opens="macro_procedure", broken=True)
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
                yield Phrase(Role.SIMPLE, broken=True)
            if word == "IF":
                yield Phrase(Role.IF, broken=True)
            phrase = Phrase(Role.END if word == "END" else _CLAUSES.get(word, Role.THEN), broken=True)
            clause = None if word == "END" else phrase
        elif word in _OPENINGS and (before == "COLON" or position < 2):
            phrase, clause = Phrase(Role.OPENING, opens=_OPENINGS[word], broken=True), None
        elif word in _GROUPS and not (word == "SELECT" and in_command) and not (stream and after == "NAME"):
            phrase, clause = Phrase(Role.GROUP, opens=_GROUPS[word], broken=True), None
        else:
            continue
        anything = True
        yield phrase
    if clause or not anything:
        yield Phrase(Role.SIMPLE, broken=True)
