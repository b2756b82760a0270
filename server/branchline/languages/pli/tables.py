"""The LALR tables of one statement, made by lark from the grammar and kept in the cache."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from branchline import cache as disk
from branchline.languages.base import shipped_grammar

if TYPE_CHECKING:
    from lark.grammar import Rule

GRAMMAR_FILE = shipped_grammar("pli.lark")
START = "statement"
END = "$END"

_JOINED = {
    "_executable": {"if_stmt", "do_group", "select_group", "begin_block"},
    "_declarative": {"procedure", "qualify_block", "macro_stmt"},
    "on_stmt": {"on_unit"},
    "macro_stmt": {"macro_procedure", "macro_end"},
}
"""The alternatives that are put together from phrases, and so are not in the tables."""


class Production(NamedTuple):
    rule: str
    children: tuple[str, ...]


@dataclass(frozen=True)
class Tables:
    actions: list[dict[str, int]]
    """For each state and symbol, the next state, or the complement of a production's number."""
    productions: list[Production]
    start: int
    accepting: int
    spellings: dict[str, list[str]]
    """The terminals that each keyword (in capitals) or sign can be."""
    patterns: dict[str, str]
    """The regular expression of each terminal that is no keyword or sign, in the grammar's order."""
    columns: dict[str, list[str]]
    """The columns of each terminal. The keywords that are whole alternatives of a rule share `<rule>`."""


def is_builtin(column: str) -> bool:
    return column.endswith("_builtin>") or column in ("<builtin_subroutine>", "<pseudovariable>")


@cache
def load() -> Tables:
    files = (GRAMMAR_FILE, Path(__file__).with_name("statements.lark"))
    text = "\n".join(file.read_text(encoding="utf-8") for file in files)
    return disk.remember("pli-tables", text, lambda: _build(text))


def _build(text: str) -> Tables:
    from lark.common import ParserConf
    from lark.load_grammar import load_grammar
    from lark.parsers.lalr_analysis import LALR_Analyzer, Shift

    grammar, _ = load_grammar(text, str(GRAMMAR_FILE), [], True)
    literals = {str(name): _literals(tree) for name, (tree, _) in grammar.term_defs}
    terminals, compiled, _ = grammar.compile([START], set())

    spellings: dict[str, list[str]] = {}
    patterns = {}
    for terminal in terminals:
        name, pattern = _plain(terminal.name), terminal.pattern
        words = [pattern.value] if pattern.type == "str" else literals.get(name)
        for word in words or ():
            spellings.setdefault(word.upper(), []).append(name)
        if not words:
            patterns[name] = pattern.to_regexp()
    keywords = {name for word, names in spellings.items() if word[0].isalpha() for name in names}
    columns = {_plain(terminal.name): [_plain(terminal.name)] for terminal in terminals}
    rules = _with_shared_columns(_of_one_statement(compiled), keywords, columns)

    analyzer = LALR_Analyzer(ParserConf(rules, {}, [START]))
    analyzer.compute_lalr()
    table = analyzer.parse_table
    numbers = {id(rule): ~number for number, rule in enumerate(rules)}
    actions = [
        {
            _plain(symbol): target if action is Shift else numbers[id(target)]
            for symbol, (action, target) in table.states[state].items()
        }
        for state in range(len(table.states))
    ]
    productions = [
        Production(_plain(r.origin.name), tuple(_plain(s.name) for s in r.expansion)) for r in rules
    ]
    start, accepting = table.start_states[START], table.end_states[START]
    return Tables(actions, productions, start, accepting, spellings, patterns, columns)


def _with_shared_columns(rules: list[Rule], keywords: set[str], columns: dict[str, list[str]]) -> list[Rule]:
    """One column for all of a rule's lone keywords, such as 450 built-ins, makes the tables far smaller.

    The name of a label gets its own too: only what comes after it tells it from a variable's.
    """
    from lark.grammar import Rule, Terminal

    leading = {(rule.origin, rule.expansion[0]) for rule in rules if len(rule.expansion) > 1}
    found = {}
    for rule in rules:
        name, (first, *rest) = _plain(rule.origin.name), rule.expansion
        is_lone = first.name in keywords and not rest and (rule.origin, first) not in leading
        if name == "label" or (is_lone and not name.endswith("_phrase")):
            column = _plain(f"<{name}>")
            columns[first.name] += [column] * (column not in columns[first.name])
            rule = Rule(rule.origin, [Terminal(column), *rest], options=rule.options)
        found[rule] = None
    return list(found)


def _plain(name: str) -> str:
    """Lark's names can be tokens. One plain string for each keeps the pickle small and look-ups quick."""
    return sys.intern(str(name))


def _literals(tree: Any) -> list[str]:
    """The spellings of a terminal that is a choice of words; none for a regular expression."""
    tokens = [node.children[0] for node in tree.find_data("literal")]
    return [token.split('"')[1] for token in tokens if token.type == "STRING"]


def _of_one_statement(compiled: Iterable[Rule]) -> list[Rule]:
    """Leave out the productions that hold a whole block, and what only they use."""
    by_origin: dict[str, list[Rule]] = {}
    for rule in compiled:
        if _JOINED.get(rule.origin.name, set()).isdisjoint(symbol.name for symbol in rule.expansion):
            by_origin.setdefault(rule.origin.name, []).append(rule)
    return [rule for name in _reachable(by_origin) for rule in by_origin[name]]


def _reachable(by_origin: Mapping[str, list[Rule]]) -> list[str]:
    found = [START]
    for name in found:
        used = dict.fromkeys(symbol.name for rule in by_origin[name] for symbol in rule.expansion)
        found.extend(other for other in used if other in by_origin and other not in found)
    return found
