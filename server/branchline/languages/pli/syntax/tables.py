"""The LALR tables of one statement, made by lark from the grammar and kept in the cache."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from branchline import cache as disk
from branchline.cache import once
from branchline.languages.base import shipped_grammar

GRAMMAR_FILE = shipped_grammar("pli.lark")
START = "statement"
END = "$END"
ANY_BUILTIN = "any_builtin"
"""The tables know the families of built-in functions as this one rule."""


class LalrProduction(NamedTuple):
    rule: str
    children: tuple[str, ...]


@dataclass(frozen=True)
class LalrTables:
    actions: list[dict[str, int]]
    """For each state and symbol, the next state, or the complement of a production's number."""
    productions: list[LalrProduction]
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
def load() -> LalrTables:
    files = (GRAMMAR_FILE, Path(__file__).with_name("statements.lark"))
    text = "\n".join(file.read_text(encoding="utf-8") for file in files)
    return disk.remember("pli-tables", text, lambda: _build(text))


def _build(text: str) -> LalrTables:
    from branchline.languages.pli.syntax import table_builder

    return table_builder.build(text)
