"""The LALR tables of one statement, made by lark from the grammar and kept in the cache."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from branchline import cache as disk
from branchline.cache import once
from branchline.languages.base import shipped_grammar

if TYPE_CHECKING:
    from lark.grammar import Rule

GRAMMAR_FILE = shipped_grammar("pli.lark")
START = "statement"
END = "$END"
ANY_BUILTIN = "any_builtin"
"""The tables know the families of built-in functions as this one rule."""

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
    spellings: dict[str, list[str]]
    """The terminals that each keyword (in capitals) or sign can be."""
    patterns: dict[str, str]
    """The regular expression of each terminal that is no keyword or sign, in the grammar's order."""
    columns: dict[str, list[str]]
    """The columns of each terminal. Those that are whole alternatives of a rule may share `<rule>`."""
    families: dict[str, str]
    """The family of each built-in function."""


def is_builtin(column: str) -> bool:
    return column.endswith("_builtin>") or column in ("<builtin_subroutine>", "<pseudovariable>")


@once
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
    rules, families = _with_one_family(_of_one_statement(compiled))
    rules = _with_shared_columns(rules, keywords, columns)

    rules = _with_quick_symbols(rules)
    analyzer = LALR_Analyzer(ParserConf(rules, {}, [START]))
    analyzer.compute_lalr()
    table: Any = analyzer.parse_table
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
    return Tables(actions, productions, table.start_states[START], spellings, patterns, columns, families)


def _with_one_family(rules: list[Rule]) -> tuple[list[Rule], dict[str, str]]:
    """Lark's work grows with the square of the number of rules that can start an expression."""
    from lark.grammar import NonTerminal, Rule

    def merged(symbol: Any) -> Any:
        return NonTerminal(ANY_BUILTIN) if symbol.name.endswith("_builtin") else symbol

    listed = [rule for rule in rules if rule.origin.name.endswith("_builtin")]
    families = {_plain(rule.expansion[0].name): _plain(rule.origin.name) for rule in listed}
    return [
        Rule(merged(r.origin), list(map(merged, r.expansion)), options=r.options) for r in rules
    ], families


def _with_shared_columns(rules: list[Rule], keywords: set[str], columns: dict[str, list[str]]) -> list[Rule]:
    """One column for all of a rule's lone keywords, such as 450 built-ins, makes the tables far smaller.

    The name of a label gets its own too: only what comes after it tells it from a variable's.
    """
    from lark.grammar import Rule, Terminal

    leading = {(rule.origin, rule.expansion[0]) for rule in rules if len(rule.expansion) > 1}
    uses = Counter(symbol.name for rule in rules for symbol in rule.expansion if symbol.is_term)
    found: dict[Rule, None] = {}
    for rule in rules:
        name, (first, *rest) = _plain(rule.origin.name), rule.expansion
        is_lone = not rest and (rule.origin, first) not in leading
        is_lone &= first.name in keywords or uses[first.name] == 1
        if name == "label" or (is_lone and not name.endswith("_phrase")):
            column = _plain(f"<{name}>")
            columns[first.name] += [column] * (column not in columns[first.name])
            rule = Rule(rule.origin, [Terminal(column), *rest], options=rule.options)
        found[rule] = None
    return list(found)


def _with_quick_symbols(rules: list[Rule]) -> list[Rule]:
    """Lark compares symbols in Python, a million times. With one object for each, identity will do."""
    from lark.grammar import NonTerminal, Rule, Terminal

    by_identity = {name: getattr(object, name) for name in ("__eq__", "__ne__", "__hash__")}
    kinds = {kind.is_term: type(kind.__name__, (kind,), by_identity) for kind in (Terminal, NonTerminal)}
    made: dict[str, Any] = {START: NonTerminal(START)}

    def quick(symbol: Any) -> Any:
        return made.setdefault(_plain(symbol.name), kinds[symbol.is_term](_plain(symbol.name)))

    return [
        Rule(quick(rule.origin), list(map(quick, rule.expansion)), options=rule.options) for rule in rules
    ]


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
