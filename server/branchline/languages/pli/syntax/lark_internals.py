"""The only module of the PL/I reader that uses lark's private parts. It takes and gives plain data.

Lark's public parser owns its lexer and cannot backtrack, so the reader needs the bare LALR tables.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

from lark.common import ParserConf
from lark.grammar import NonTerminal, Rule, RuleOptions, Terminal
from lark.load_grammar import load_grammar
from lark.parsers.lalr_analysis import LALR_Analyzer, Shift


class BnfRule(NamedTuple):
    name: str
    children: tuple[str, ...]
    priority: int | None = None


class Bnf(NamedTuple):
    rules: list[BnfRule]
    literals: dict[str, list[str]]
    """The spellings of each terminal that is a keyword or sign."""
    patterns: dict[str, str]
    """The regular expression of each other terminal, in the grammar's order."""


def expand(text: str, start: str) -> Bnf:
    """A grammar with its choices, options and repetitions written out as plain productions."""
    grammar, _ = load_grammar(text, "<grammar>", [], True)
    written = {str(name): _literals(tree) for name, (tree, _) in grammar.term_defs}
    terminals, rules, _ = grammar.compile([start], set())
    bnf = Bnf([], {}, {})
    for rule in rules:
        children = tuple(_plain(symbol.name) for symbol in rule.expansion)
        bnf.rules.append(BnfRule(_plain(rule.origin.name), children, rule.options.priority))
    for terminal in terminals:
        name, pattern = _plain(terminal.name), terminal.pattern
        if words := [pattern.value] if pattern.type == "str" else written.get(name):
            bnf.literals[name] = words
        else:
            bnf.patterns[name] = pattern.to_regexp()
    return bnf


def lalr_table(rules: Sequence[BnfRule], start: str) -> tuple[list[dict[str, int]], int]:
    """For each state and symbol, the next state or the complement of a rule's index; and the first state."""
    # Lark compares symbols in Python, a million times. With one object for each, identity will do.
    by_identity = {name: getattr(object, name) for name in ("__eq__", "__ne__", "__hash__")}
    terminal, non_terminal = (type(base.__name__, (base,), by_identity) for base in (Terminal, NonTerminal))
    symbols: dict[str, Any] = {child: terminal(child) for rule in rules for child in rule.children}
    symbols |= {rule.name: non_terminal(rule.name) for rule in rules}
    symbols[start] = NonTerminal(start)
    made = [
        Rule(symbols[name], [symbols[child] for child in children], options=RuleOptions(priority=priority))
        for name, children, priority in rules
    ]
    analyzer = LALR_Analyzer(ParserConf(made, {}, [start]))
    analyzer.compute_lalr()
    table: Any = analyzer.parse_table
    numbers = {id(rule): ~number for number, rule in enumerate(made)}
    actions = [
        {
            _plain(symbol): target if action is Shift else numbers[id(target)]
            for symbol, (action, target) in table.states[state].items()
        }
        for state in range(len(table.states))
    ]
    return actions, table.start_states[start]


def _plain(name: str) -> str:
    """Lark's names can be tokens. One plain string for each keeps the tables small and look-ups quick."""
    return sys.intern(str(name))


def _literals(tree: Any) -> list[str]:
    """The spellings of a terminal that is a choice of words; none for a regular expression."""
    tokens = [node.children[0] for node in tree.find_data("literal")]
    return [token.split('"')[1] for token in tokens if token.type == "STRING"]
