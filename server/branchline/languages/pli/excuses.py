"""Errors that only the whole file can confirm: a member or the preprocessor may make a statement right."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from operator import attrgetter

from branchline.languages.pli import lexer, messages
from branchline.languages.pli.phrases import Plan
from branchline.languages.pli.plans import plans as memo
from branchline.languages.pli.shapes import placed

_NAMING = ("macro_declaration", "label", "activation", "macro_replace", "foreign_replacement")
_MULTICS_CONDITION = re.compile(r"CLEANUP|ANY_OTHER|PROGRAM_INTERRUPT|\w+_")
"""The system's own, which a program need not declare."""
_MAX_TYPES = 50
"""Unknown words in one statement."""


def broken(statements: Sequence[str], plans: Sequence[Plan]) -> list[int]:
    """The numbers of the statements that are wrong whatever the preprocessor does."""
    found = [index for index, plan in enumerate(plans) if plan.error]
    macros = set(_macro_names(statements, plans)) if found else set()
    found = [
        index
        for index in found
        if not (index and _continues(plans[index - 1], plans[index], statements[index]))
        and not (macros and _fails_at_macro(statements[index], plans[index], macros))
    ]
    return _without_included_types(found, statements, plans)


def _without_included_types(found: list[int], statements: Sequence[str], plans: Sequence[Plan]) -> list[int]:
    """In `DCL SIZE SIZE_T;` a member may define the type, if the word is no variable and no misspelling."""
    types = {index: words for index in found if (words := _types(statements[index], plans[index]))}
    include = next((index for index, plan in enumerate(plans) if plan.includes), None) if types else None
    if include is None:
        return found
    good = " ".join(statement for statement, plan in zip(statements, plans) if not plan.error)
    used = set(lexer.WORD.findall(good.upper()))
    return [i for i in found if i < include or i not in types or not used.isdisjoint(types[i])]


def _types(statement: str, plan: Plan) -> list[str]:
    """The unknown words that make a statement right if each stands for attributes."""
    codes, words = lexer.codes(), list[str]()
    while plan.error and len(words) < _MAX_TYPES:
        at = plan.error.position
        if plan.codes[at : at + 1] != codes.kinds["NAME"]:
            return []
        words += lexer.names(statement, (at,))
        plan = memo().of(plan.codes[:at] + codes.fixed["UNALIGNED"] + plan.codes[at + 1 :])
        if plan.error and plan.error.position <= at + 1:
            return []
    is_declaration = not plan.error and any(phrase.has("layout_attribute") for phrase in plan.phrases)
    return words if is_declaration and not any(map(messages.resembles_attribute, words)) else []


def _continues(before: Plan, plan: Plan, statement: str) -> bool:
    """The rest of an interrupted declaration is read as members, so only an odd one is excused."""
    if not before.interrupted or statement[0] == "%":
        return False
    if before.phrases[0].symbols != ("declare_stmt",) or statement[0] in ",)":
        return True
    return not memo().of(lexer.codes().fixed["DCL"] + plan.codes).error


def _macro_names(statements: Sequence[str], plans: Sequence[Plan]) -> Iterator[str]:
    percent = lexer.codes().fixed["%"]
    naming = {
        plan
        for plan in set(plans)
        if plan.codes[:1] == percent and plan.phrases and plan.phrases[0].has(*_NAMING)
    }
    for statement, plan in zip(statements, plans) if naming else ():
        if plan in naming:
            for phrase in plan.phrases:
                tokens = lexer.tokens(statement)
                for shape, first in phrase.walk():
                    if shape.symbol in _NAMING:
                        row = placed(shape.children, first)
                        yield from (tokens[at].upper() for child, at in row if child.symbol == "NAME")


def _fails_at_macro(statement: str, plan: Plan, macros: set[str]) -> bool:
    """Whether the error is at a preprocessor name, just after one, or in or just after its arguments."""
    assert plan.error
    at = plan.error.position
    if statement[0] == "%" or not plan.codes.endswith(lexer.codes().fixed[";"]):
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


def unknown_conditions(statements: Sequence[str], plans: Sequence[Plan]) -> Iterator[tuple[int, int, str]]:
    """`ON name` is Multics' way to write `ON CONDITION(name)`, and otherwise a misspelling."""
    if not any(map(attrgetter("conditions"), plans)):
        return
    fixed = lexer.codes().fixed
    declared = set(_macro_names(statements, plans))
    for statement, plan in zip(statements, plans):
        if (fixed["CONDITION"] in plan.codes or fixed["COND"] in plan.codes) and not plan.conditions:
            declared.update(map(str.upper, lexer.tokens(statement)))
    for index, plan in enumerate(plans):
        tokens = lexer.tokens(statements[index]) if plan.conditions else []
        for position in plan.conditions:
            name = tokens[position].upper()
            if name not in declared and not _MULTICS_CONDITION.fullmatch(name):
                yield index, position, messages.unknown_condition(tokens[position])
