"""The rules of syntax that a diagram of options in any order cannot state."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from branchline.languages.pli import lexer
from branchline.languages.pli.phrases import Fault, Phrase, Role
from branchline.languages.pli.shapes import placed

MAX_NESTING = 1000
"""Of parentheses in a statement, and of groups and clauses in a file."""

_NEED_FILE = ("read_stmt", "write_stmt", "rewrite_stmt", "locate_stmt", "opening")
_HAVE_OPTIONS = (*_NEED_FILE, "get_stmt", "put_stmt")
_WITH_OPTIONS = {*_HAVE_OPTIONS, "open_stmt"}
_DATA = dict.fromkeys(("LIST", "DATA", "EDIT", "input_list", "output_list"), "a data list")
_SAME_OPTION = _DATA | dict.fromkeys(("file_option", "STRING"), "a file or string")


def too_deep(codes: str) -> Fault | None:
    if len(codes) <= MAX_NESTING:
        return None
    fixed = lexer.codes().fixed
    steps = {fixed["("]: 1, fixed[")"]: -1}
    depth = 0
    for position, code in enumerate(codes):
        depth += steps.get(code, 0)
        if depth > MAX_NESTING:
            return Fault(position, f"parentheses are nested past the limit of {MAX_NESTING} levels")
    return None


def fault(codes: str, phrases: Sequence[Phrase]) -> Fault | None:
    for clause, unit in pairwise(phrases):
        if clause.role is Role.ON_UNIT and unit.role is Role.GROUP:
            return Fault(unit.first, "an ON-unit cannot start with {}; use BEGIN; ... END;")
    last = phrases[-1]
    if last.symbols[0] == "exec_stmt":
        return _command(codes, last.first)
    if last.symbols[0] in _WITH_OPTIONS:
        return _options(last)
    return None


def _options(phrase: Phrase) -> Fault | None:
    for shape, first in phrase.walk():
        if shape.symbol not in _HAVE_OPTIONS:
            continue
        seen = set()
        for option, position in placed(shape.children, first):
            if option.symbol.endswith("_option") and option.reduction and option.reduction.key:
                kind = option.children[0].symbol
                same = _SAME_OPTION.get(kind, kind)
                if same in seen:
                    again = f"this statement already has {same}" if same != kind else "{} is given twice"
                    return Fault(position, again)
                seen.add(same)
        if shape.symbol in _NEED_FILE and _SAME_OPTION["file_option"] not in seen:
            return Fault(phrase.first, "{} needs a FILE(name) option")
    return None


def _command(codes: str, first: int) -> Fault | None:
    """Parentheses pair in any command. Outside them, CICS and DL/I have only words."""
    found = lexer.codes()
    is_sql = codes[first + 1] == found.fixed["SQL"]
    opened = []
    for position in range(first + 3, len(codes) - 1):
        code, after = codes[position], codes[position + 1]
        if code == found.fixed["("]:
            opened.append(position)
        elif code == found.fixed[")"]:
            if not opened:
                return Fault(position, "this ')' has no '('")
            opened.pop()
        elif (code == found.fixed["EXEC"] and after == codes[first + 1]) or (
            not (is_sql or opened) and "NAME" not in found.terminals[code] and code != found.fixed[","]
        ):
            return Fault(position, "{} cannot stand in this command; is its ';' missing?")
    return Fault(opened[-1], "this '(' is never closed") if opened else None
