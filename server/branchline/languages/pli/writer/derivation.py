"""The children of one rule, as text: the grammar spells the terminals, and a template the rest."""

from __future__ import annotations

from collections.abc import Sequence

_TIGHT_RULES = frozenset({
    "operand", "signed_integer", "bounds", "name_range", "qualified_name", "reference", "locator",
    "component", "repeated_string", "label", "builtin_call", "target", "member", "real_format",
    "type_function", "condition_prefix",
})  # fmt: skip
"""Their children stand together, with a blank only after a comma."""
_LISTS = frozenset({
    "LPAR", "arguments", "dimensions", "parameters", "precision", "descriptors", "initial_list", "type_name",
})  # fmt: skip
_BLANK_AFTER = frozenset({
    "WHEN", "SELECT", "RETURN", "WHILE", "UNTIL", "DISPLAY", "DELAY", "ANSWER", "INTEGER", "RPAR", "ASTERISK",
})  # fmt: skip


def join(rule: str, symbols: Sequence[str], texts: Sequence[str]) -> str:
    joined = texts[0] if texts else ""
    for before, symbol, text in zip(symbols, symbols[1:], texts[1:]):
        attached = (
            symbol in ("COMMA", "SEMICOLON", "RPAR")
            or before in ("LPAR", "PERCENT", "NOT")
            or (rule in _TIGHT_RULES and before != "COMMA")
            or (
                symbol in _LISTS
                and text.startswith("(")
                and before not in _BLANK_AFTER
                and joined[-1].isalnum()
            )
        )
        joined += text if attached else " " + text
    return joined
