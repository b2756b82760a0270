"""What the builder of the LALR tables and their users agree on: the files, and the special symbols."""

from __future__ import annotations

from pathlib import Path

from branchline.languages.base import shipped_grammar

GRAMMAR_FILE = shipped_grammar("pli.lark")
SHIPPED_FILE = Path(__file__).with_name("tables.json.gz")
START = "statement"
END = "$END"
ANY_BUILTIN = "any_builtin"
"""The tables know the families of built-in functions as this one rule."""


def is_builtin(column: str) -> bool:
    return column.endswith("_builtin>") or column in ("<builtin_subroutine>", "<pseudovariable>")


def grammar_texts() -> tuple[str, str]:
    """The grammar, and what is added to it for the tables."""
    additions = Path(__file__).with_name("statements.lark")
    return GRAMMAR_FILE.read_text(encoding="utf-8"), additions.read_text(encoding="utf-8")
