"""Making the LALR tables of one statement from the grammar. It is slow, so `tables` keeps the result."""

from __future__ import annotations

import gzip
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import astuple
from typing import Any

from branchline import cache
from branchline.grammar.expression import Expression, Repeat, Symbol, parts
from branchline.grammar.rules import read_grammar
from branchline.languages.pli.syntax.lark_internals import BnfRule, expand, lalr_table
from branchline.languages.pli.syntax.table_inputs import (
    ANY_BUILTIN,
    GRAMMAR_FILE,
    SHIPPED_FILE,
    START,
    grammar_texts,
)

_JOINED = {
    "_executable": {"if_stmt", "do_group", "select_group", "begin_block"},
    "_declarative": {"procedure", "qualify_block", "macro_stmt"},
    "on_stmt": {"on_unit"},
    "macro_stmt": {"macro_procedure", "macro_end"},
}
"""The alternatives that are put together from phrases, and so are not in the tables."""


def build() -> dict[str, Any]:
    """As `tables` stores them. The same grammar always gives the same result."""
    texts = grammar_texts()
    bnf = expand("\n".join(texts), START)
    spellings: dict[str, list[str]] = {}
    for name, words in bnf.literals.items():
        for word in words:
            spellings.setdefault(word.upper(), []).append(name)
    keywords = {name for name, words in bnf.literals.items() if words[0][0].isalpha()}
    columns = {name: [name] for name in (*bnf.literals, *bnf.patterns)}
    rules, families = _with_one_family(_of_one_statement(bnf.rules))
    rules = _with_shared_columns(rules, keywords, columns)
    states = _renumbered(*lalr_table(rules, START))
    symbols = {symbol: number for number, symbol in enumerate(sorted(set().union(*states)))}
    rows = {row: number for number, row in enumerate(dict.fromkeys(map(tuple, states)))}
    grammar = read_grammar(texts[0], str(GRAMMAR_FILE))
    return {
        "version": cache.digest("".join(texts)),
        "symbols": list(symbols),
        "rows": [[symbols[symbol] for symbol in row] for row in rows],
        "actions": [[rows[tuple(state)], *state.values()] for state in states],
        "productions": [[rule.name, *rule.children] for rule in rules],
        "spellings": spellings,
        "patterns": bnf.patterns,
        "columns": columns,
        "families": families,
        "grammar": [
            grammar.start,
            {name: _stored(expression) for name, expression in grammar.rules.items()},
            {name: list(astuple(terminal)) for name, terminal in grammar.terminals.items()},
        ],
    }


def _renumbered(actions: list[dict[str, int]], start: int) -> list[dict[str, int]]:
    """Lark's numbers depend on hashing. These follow a breadth-first search from the start."""
    order, numbers = [start], {start: 0}
    for state in order:
        for _, target in sorted(actions[state].items()):
            if target >= 0 and target not in numbers:
                numbers[target] = len(order)
                order.append(target)
    return [{symbol: numbers.get(to, to) for symbol, to in sorted(actions[state].items())} for state in order]


def _stored(expression: Expression) -> Any:
    if isinstance(expression, Symbol):
        return expression.name
    separator = [expression.separator] if isinstance(expression, Repeat) else []
    return [type(expression).__name__, *map(_stored, parts(expression)), *separator]


def _of_one_statement(rules: Iterable[BnfRule]) -> list[BnfRule]:
    """Leave out the productions that hold a whole block, and what only they use."""
    by_name: dict[str, list[BnfRule]] = {}
    for rule in rules:
        if _JOINED.get(rule.name, set()).isdisjoint(rule.children):
            by_name.setdefault(rule.name, []).append(rule)
    reachable = [START]
    for name in reachable:
        used = dict.fromkeys(child for rule in by_name[name] for child in rule.children)
        reachable.extend(other for other in used if other in by_name and other not in reachable)
    return [rule for name in reachable for rule in by_name[name]]


def _with_one_family(rules: list[BnfRule]) -> tuple[list[BnfRule], dict[str, str]]:
    """Merge the families of built-ins: lark's work grows with the square of an expression's first rules."""

    def merged(symbol: str) -> str:
        return ANY_BUILTIN if symbol.endswith("_builtin") else symbol

    families = {rule.children[0]: rule.name for rule in rules if rule.name.endswith("_builtin")}
    return [BnfRule(merged(r.name), tuple(map(merged, r.children)), r.priority) for r in rules], families


def _with_shared_columns(
    rules: list[BnfRule], keywords: set[str], columns: dict[str, list[str]]
) -> list[BnfRule]:
    """One column for all of a rule's lone keywords, such as 450 built-ins, makes the tables far smaller.

    The name of a label gets its own too: only what comes after it tells it from a variable's.
    """
    leading = {(rule.name, rule.children[0]) for rule in rules if len(rule.children) > 1}
    uses = Counter(child for rule in rules for child in rule.children if child in columns)
    found: dict[BnfRule, None] = {}
    for rule in rules:
        first, *rest = rule.children
        is_lone = not rest and (rule.name, first) not in leading and (first in keywords or uses[first] == 1)
        if rule.name == "label" or (is_lone and not rule.name.endswith("_phrase")):
            column = f"<{rule.name}>"
            columns[first] += [column] * (column not in columns[first])
            rule = rule._replace(children=(column, *rest))
        found[rule] = None
    return list(found)


if __name__ == "__main__":
    SHIPPED_FILE.write_bytes(gzip.compress(json.dumps(build(), separators=(",", ":")).encode(), mtime=0))
