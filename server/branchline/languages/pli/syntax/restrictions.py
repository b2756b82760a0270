"""Rules of syntax that the grammar does not state, such as that READ needs exactly one FILE option."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from branchline.languages.pli.syntax import lexer
from branchline.languages.pli.syntax.parse_nodes import positioned
from branchline.languages.pli.syntax.phrases import Phrase, PhraseRole, TokenDiagnostic

MAX_NESTING = 1000
"""Of parentheses in a statement, and of groups and clauses in a file."""

_NEED_FILE = ("read_stmt", "write_stmt", "rewrite_stmt", "locate_stmt", "opening")
_HAVE_OPTIONS = (*_NEED_FILE, "get_stmt", "put_stmt")
_WITH_OPTIONS = {*_HAVE_OPTIONS, "open_stmt"}
_DATA = dict.fromkeys(("LIST", "DATA", "EDIT", "input_list", "output_list"), "a data list")
_SAME_OPTION = _DATA | dict.fromkeys(("file_option", "STRING"), "a file or string")


def too_deep(kinds: str) -> TokenDiagnostic | None:
    if len(kinds) <= MAX_NESTING:
        return None
    fixed = lexer.token_kinds().fixed
    steps = {fixed["("]: 1, fixed[")"]: -1}
    depth = 0
    for position, kind in enumerate(kinds):
        depth += steps.get(kind, 0)
        if depth > MAX_NESTING:
            return TokenDiagnostic(position, f"parentheses are nested past the limit of {MAX_NESTING} levels")
    return None


def violation(kinds: str, phrases: Sequence[Phrase]) -> TokenDiagnostic | None:
    for clause, unit in pairwise(phrases):
        if clause.role is PhraseRole.ON_UNIT and unit.role is PhraseRole.GROUP:
            return TokenDiagnostic(unit.first, "an ON-unit cannot start with {}; use BEGIN; ... END;")
    last = phrases[-1]
    if last.symbols[0] == "exec_stmt":
        return _command(kinds, last.first)
    if last.symbols[0] in _WITH_OPTIONS:
        return _options(last)
    return None


def _options(phrase: Phrase) -> TokenDiagnostic | None:
    for node, first in phrase.walk(*_HAVE_OPTIONS):
        seen = set()
        for option, position in positioned(node.children, first):
            if option.symbol.endswith("_option") and not option.is_foreign:
                name = option.children[0].symbol
                same = _SAME_OPTION.get(name, name)
                if same in seen:
                    again = f"this statement already has {same}" if same != name else "{} is given twice"
                    return TokenDiagnostic(position, again)
                seen.add(same)
        if node.symbol in _NEED_FILE and _SAME_OPTION["file_option"] not in seen:
            return TokenDiagnostic(phrase.first, "{} needs a FILE(name) option")
    return None


def _command(kinds: str, first: int) -> TokenDiagnostic | None:
    """Parentheses pair in any command. Outside them, CICS and DL/I have only words."""
    found = lexer.token_kinds()
    is_sql = kinds[first + 1] == found.fixed["SQL"]
    opened = []
    for position in range(first + 3, len(kinds) - 1):
        kind, after = kinds[position], kinds[position + 1]
        if kind == found.fixed["("]:
            opened.append(position)
        elif kind == found.fixed[")"]:
            if not opened:
                return TokenDiagnostic(position, "this ')' has no '('")
            opened.pop()
        elif (kind == found.fixed["EXEC"] and after == kinds[first + 1]) or (
            not (is_sql or opened) and "NAME" not in found.terminals[kind] and kind != found.fixed[","]
        ):
            return TokenDiagnostic(position, "{} cannot stand in this command; is its ';' missing?")
    return TokenDiagnostic(opened[-1], "this '(' is never closed") if opened else None
