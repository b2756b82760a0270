"""The grammar, and the LALR tables of one statement.

Lark needs over a second to make them, so they are shipped in `tables.json.gz`. If the grammar has changed
since, they are made again and kept in the cache. Running `table_builder` as a module rewrites the file.
"""

from __future__ import annotations

import json
import sys
import zlib
from dataclasses import dataclass
from typing import Any, NamedTuple

from branchline import cache as disk
from branchline.cache import once
from branchline.grammar.expression import Choice, Expression, Longest, Repeat, Series, Symbol
from branchline.grammar.rules import Grammar, Terminal
from branchline.languages.pli.syntax import table_inputs


class LalrProduction(NamedTuple):
    rule: str
    children: tuple[str, ...]


@dataclass(frozen=True)
class LalrTables:
    actions: list[dict[str, int]]
    """For each state from 0 and each symbol, the next state, or the complement of a production's number."""
    productions: list[LalrProduction]
    spellings: dict[str, list[str]]
    """The terminals that each keyword (in capitals) or sign can be."""
    patterns: dict[str, str]
    """The regular expression of each terminal that is no keyword or sign, in the grammar's order."""
    columns: dict[str, list[str]]
    """The columns of each terminal. Those that are whole alternatives of a rule may share `<rule>`."""
    families: dict[str, str]
    """The family of each built-in function."""


@once
def _stored() -> Any:
    version = disk.digest("".join(table_inputs.grammar_texts()))
    shipped = json.loads(zlib.decompress(table_inputs.SHIPPED_FILE.read_bytes(), wbits=31))
    return shipped if shipped["version"] == version else disk.remember("pli-tables", version, _build)


def _build() -> Any:
    from branchline.languages.pli.syntax import table_builder

    return table_builder.build()


@once
def load() -> LalrTables:
    stored, name = _stored(), sys.intern
    symbols = list(map(name, stored["symbols"]))
    rows = [[symbols[number] for number in row] for row in stored["rows"]]
    return LalrTables(
        [dict(zip(rows[row], actions)) for row, *actions in stored["actions"]],
        [LalrProduction(name(rule), tuple(map(name, children))) for rule, *children in stored["productions"]],
        {word: list(map(name, terminals)) for word, terminals in stored["spellings"].items()},
        {name(terminal): pattern for terminal, pattern in stored["patterns"].items()},
        {terminal: list(map(name, columns)) for terminal, columns in stored["columns"].items()},
        {builtin: name(family) for builtin, family in stored["families"].items()},
    )


@once
def spellings_by_terminal() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for word, terminals in _stored()["spellings"].items():
        for terminal in terminals:
            found.setdefault(terminal, []).append(word)
    return found


def grammar() -> Grammar:
    start, rules, terminals = _stored()["grammar"]
    return Grammar(
        start,
        {name: _expression(stored) for name, stored in rules.items()},
        {name: Terminal(*stored) for name, stored in terminals.items()},
    )


def _expression(stored: Any) -> Expression:
    if isinstance(stored, str):
        return Symbol(stored)
    kind, *parts = stored
    if kind == "Repeat":
        return Repeat(_expression(parts[0]), parts[1])
    inner = tuple(map(_expression, parts))
    return Series(inner) if kind == "Series" else Choice(inner) if kind == "Choice" else Longest(inner)
