"""Suppressing syntax errors that an include member or the preprocessor could explain.

`DCL N SIZE_T;` does not parse, yet it is valid if a member defines SIZE_T. The rest of the file decides.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from operator import attrgetter

from branchline.languages.pli.syntax import lexer, messages
from branchline.languages.pli.syntax.parse_nodes import positioned
from branchline.languages.pli.syntax.phrases import ParsedStatement
from branchline.languages.pli.syntax.statement_parser import statement_parser

_NAMING = ("macro_declaration", "label", "activation", "macro_replace", "foreign_replacement")
_MULTICS_CONDITION = re.compile(r"CLEANUP|ANY_OTHER|PROGRAM_INTERRUPT|\w+_")
"""The system's own, which a program need not declare."""
_MAX_TYPES = 50
"""Unknown words in one statement."""


def broken(statements: Sequence[str], parses: Sequence[ParsedStatement]) -> list[int]:
    """The numbers of the statements that are wrong whatever the preprocessor does."""
    found = [index for index, parsed in enumerate(parses) if parsed.error]
    macros = set(macro_names(statements, parses)) if found else set()
    found = [
        index
        for index in found
        if not (index and _continues(parses[index - 1], parses[index], statements[index]))
        and not (macros and _fails_at_macro(statements[index], parses[index], macros))
    ]
    return _without_included_types(found, statements, parses)


def _without_included_types(
    found: list[int], statements: Sequence[str], parses: Sequence[ParsedStatement]
) -> list[int]:
    """In `DCL SIZE SIZE_T;` a member may define the type, if the word is no variable and no misspelling."""
    types = {index: words for index in found if (words := _types(statements[index], parses[index]))}
    include = next((index for index, parsed in enumerate(parses) if parsed.includes), None) if types else None
    if include is None:
        return found
    good = " ".join(statement for statement, parsed in zip(statements, parses) if not parsed.error)
    used = set(lexer.WORD.findall(good.upper()))
    return [i for i in found if i < include or i not in types or not used.isdisjoint(types[i])]


def _types(statement: str, parsed: ParsedStatement) -> list[str]:
    """The unknown words that make a statement right if each stands for attributes."""
    token_kinds, words = lexer.token_kinds(), list[str]()
    while parsed.error and len(words) < _MAX_TYPES:
        at = parsed.error.position
        if parsed.kinds[at : at + 1] != token_kinds.classes["NAME"]:
            return []
        words += lexer.names(statement, (at,))
        parsed = statement_parser().parse(
            parsed.kinds[:at] + token_kinds.fixed["UNALIGNED"] + parsed.kinds[at + 1 :]
        )
        if parsed.error and parsed.error.position <= at + 1:
            return []
    is_declaration = not parsed.error and any(phrase.has("layout_attribute") for phrase in parsed.phrases)
    return words if is_declaration and not any(map(messages.resembles_attribute, words)) else []


def _continues(before: ParsedStatement, parsed: ParsedStatement, statement: str) -> bool:
    """The rest of an interrupted declaration is read as members, so only an odd one is suppressed."""
    if not before.interrupted or statement[0] == "%":
        return False
    if before.phrases[0].symbols != ("declare_stmt",) or statement[0] in ",)":
        return True
    return not statement_parser().parse(lexer.token_kinds().fixed["DCL"] + parsed.kinds).error


def macro_names(statements: Sequence[str], parses: Sequence[ParsedStatement]) -> Iterator[str]:
    percent = lexer.token_kinds().fixed["%"]
    naming = {
        parsed
        for parsed in set(parses)
        if parsed.kinds[:1] == percent and parsed.phrases and parsed.phrases[0].has(*_NAMING)
    }
    for statement, parsed in zip(statements, parses) if naming else ():
        if parsed in naming:
            for phrase in parsed.phrases:
                tokens = lexer.tokens(statement)
                for node, first in phrase.walk(*_NAMING):
                    row = positioned(node.children, first)
                    yield from (tokens[at].upper() for child, at in row if child.symbol == "NAME")


def _fails_at_macro(statement: str, parsed: ParsedStatement, macros: set[str]) -> bool:
    """Whether the error is at a preprocessor name, just after one, or in or just after its arguments."""
    assert parsed.error
    at = parsed.error.position
    if statement[0] == "%" or not parsed.kinds.endswith(lexer.token_kinds().fixed[";"]):
        return False
    tokens = [token.upper() for token in lexer.tokens(statement)]
    near = tokens[max(at - 1, 0) : at + 1]
    callers = []
    for position, token in enumerate(tokens[:at]):
        if token == "(":
            callers.append(tokens[position - 1])
        elif token == ")" and callers and position < at - 1:
            callers.pop()
    return not macros.isdisjoint(near + callers)


def unknown_conditions(
    statements: Sequence[str], parses: Sequence[ParsedStatement]
) -> Iterator[tuple[int, int, str]]:
    """`ON name` is Multics' way to write `ON CONDITION(name)`, and otherwise a misspelling."""
    if not any(map(attrgetter("conditions"), parses)):
        return
    fixed = lexer.token_kinds().fixed
    declared = set(macro_names(statements, parses))
    for statement, parsed in zip(statements, parses):
        if (fixed["CONDITION"] in parsed.kinds or fixed["COND"] in parsed.kinds) and not parsed.conditions:
            declared.update(map(str.upper, lexer.tokens(statement)))
    for index, parsed in enumerate(parses):
        tokens = lexer.tokens(statements[index]) if parsed.conditions else []
        for position in parsed.conditions:
            name = tokens[position].upper()
            if name not in declared and not _MULTICS_CONDITION.fullmatch(name):
                yield index, position, messages.unknown_condition(tokens[position])
