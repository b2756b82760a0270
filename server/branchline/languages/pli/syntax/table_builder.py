"""Making the LALR tables of one statement from the grammar. It is slow, so `tables` keeps the result."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from branchline.languages.pli.syntax.lark_internals import BnfRule, expand, lalr_table
from branchline.languages.pli.syntax.tables import ANY_BUILTIN, START, LalrProduction, LalrTables

_JOINED = {
    "_executable": {"if_stmt", "do_group", "select_group", "begin_block"},
    "_declarative": {"procedure", "qualify_block", "macro_stmt"},
    "on_stmt": {"on_unit"},
    "macro_stmt": {"macro_procedure", "macro_end"},
}
"""The alternatives that are put together from phrases, and so are not in the tables."""


def build(text: str) -> LalrTables:
    bnf = expand(text, START)
    spellings: dict[str, list[str]] = {}
    for name, words in bnf.literals.items():
        for word in words:
            spellings.setdefault(word.upper(), []).append(name)
    keywords = {name for name, words in bnf.literals.items() if words[0][0].isalpha()}
    columns = {name: [name] for name in (*bnf.literals, *bnf.patterns)}
    rules, families = _with_one_family(_of_one_statement(bnf.rules))
    rules = _with_shared_columns(rules, keywords, columns)
    actions, start = lalr_table(rules, START)
    productions = [LalrProduction(rule.name, rule.children) for rule in rules]
    return LalrTables(actions, productions, start, spellings, bnf.patterns, columns, families)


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
