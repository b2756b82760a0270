"""The names under which PL/I's nodes are reported, from `constructs.txt`."""

from __future__ import annotations

import re
from functools import cache

from branchline.grammar.graph import Context, Node
from branchline.grammar.rules import Grammar
from branchline.languages.pli.data_files import read_data
from branchline.wording import indefinite

_CLAUSES = {"procedure": "a procedure", "begin": "a BEGIN block", "do": "a DO group", "on": "an ON-unit"}
_KEYWORDS = ("exports", "reserves", "returns", "options")
"""Rules that are named after their keyword, as the `*_option` rules are."""


@cache
def _table() -> dict[tuple[str, str], str]:
    """By rule and symbol. The name of a symbol itself has an empty rule."""
    text = read_data(__file__, "constructs.txt")
    return {
        (rule, symbol): words
        for rules, symbols, words in re.findall(r"(?m)^(?:([\w ]+): )?([\w .*-]+?) = (.*)", text)
        for rule in rules.split() or [""]
        for symbol in symbols.split()
    }


def describe(grammar: Grammar, symbol: str) -> str:
    if words := _table().get(("", symbol)):
        return words
    if symbol not in grammar.rules:
        return grammar.label(symbol)
    stem, _, ending = symbol.rpartition("_")
    if symbol in _KEYWORDS or ending == "option":
        return (stem or ending).upper()
    if ending in ("attribute", "builtin"):
        return indefinite(f"{stem} {ending.replace('builtin', 'built-in')}")
    if stem == "macro":
        return f"%{ending.upper()}"
    return f"{stem.upper()} statement" if ending == "stmt" else symbol.replace("_", " ")


def construct(grammar: Grammar, context: Context, rule: str, node: Node) -> str:
    symbol = node.symbol
    table, words = _table(), describe(grammar, symbol or "")
    if rule == "block":
        clauses = [_CLAUSES.get(clause, clause.upper()) for clause in reversed(context)]
        return f"{words or 'nothing'} in {' in '.join(clauses) or 'a sequence'}"
    if rule == "expression" and context:
        holder = context[0]
        return f"{words} {table.get(('', f'in.{holder}')) or f'inside {describe(grammar, holder)}'}"
    if (rule, symbol) == ("reference", "component") and node.length > 1:
        return "a qualified name A.B" + ".C" * (node.length > 2)  # as the fact `qualification` has it
    own = describe(grammar, rule)
    short = own.removesuffix(" statement") if rule not in ("entry_stmt", "null_stmt", "macro_stmt") else own
    is_punctuation = words in ("(", ")", ";", "%")
    if pattern := table.get((rule, symbol or "-")) or (
        symbol and not is_punctuation and table.get((rule, "*"))
    ):
        return pattern.replace("{}", words).replace("{rule}", short)
    if symbol is None:
        omitted = [each for each in node.omitted if not grammar.is_punctuation(each)] or node.omitted
        return f"{short} without {' or '.join(describe(grammar, each) for each in omitted)}"
    if rule.endswith("_builtin"):
        return f"the built-in {words}"
    is_own_keyword = words.removesuffix(" statement") in own.lstrip("%").split() or is_punctuation
    return own if is_own_keyword else f"{short} with {words}"
