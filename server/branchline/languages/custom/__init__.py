"""The language of a user's own `.lark` file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from lark import Lark, Token, Tree
from lark.exceptions import LarkError, UnexpectedCharacters, UnexpectedInput

from branchline import sources
from branchline.errors import BranchlineError
from branchline.grammar.graph import Context, Node
from branchline.grammar.lark_internals import Definitions
from branchline.grammar.rules import Grammar, grammar_error, read_grammar
from branchline.languages.base import (
    Diagnostic,
    Key,
    Language,
    Members,
    ParseResult,
    Span,
    Style,
    Writer,
    with_line_feeds,
)
from branchline.settings import SourceFormat

_KEPT = "kept"
"""Lark drops a rule whose name starts with `_`, so those with a diagram are parsed under this prefix."""


class CustomLanguage(Language):
    ambiguous = True

    def __init__(self, grammar_file: Path) -> None:
        if grammar_file.suffix.lower() in (".g4", ".g"):
            raise BranchlineError(f"{grammar_file}: ANTLR grammars are not read; give one in Lark's notation")
        self.name = self.title = grammar_file.stem
        self.grammar_file = grammar_file
        self._text = "".join(
            line.rstrip("\r\n") + "\n" for line in sources.split_lines(sources.read_text(grammar_file))
        )

    @cached_property
    def syntax(self) -> Grammar:
        return read_grammar(self._text, str(self.grammar_file))

    @property
    def shipped_profile(self) -> Mapping[Key, int]:
        """Empty, even if the grammar's file is named as one of our languages is."""
        return {}

    @cached_property
    def _lalr(self) -> Lark | None:
        """Quick, where the grammar allows it."""
        try:
            return self._parser("lalr")
        except LarkError:
            return None

    @cached_property
    def _earley(self) -> Lark:
        """Takes any grammar, and so has the last word."""
        try:
            return self._parser("earley")
        except LarkError as error:
            raise grammar_error(str(self.grammar_file), error) from None

    def _parser(self, algorithm: str) -> Lark:
        """A parser whose trees keep every token and every rule that has a diagram, under its own name."""
        names = {name: _KEPT + name for name in self.grammar.rules}
        definitions = Definitions(self._text, str(self.grammar_file))
        return definitions.into_parser(algorithm, names[self.grammar.start], names)

    def read(self, text: str, source_format: SourceFormat, members: Members | None = None) -> ParseResult:
        """With no statements to recover at, an error costs the whole input."""
        plain = with_line_feeds(text)
        # Editors add a last line end, and a grammar need not provide for it.
        spellings = dict.fromkeys((plain, text, plain.rstrip("\n"), plain + "\n"))
        errors = []
        for quick in (True, False) if self._lalr else (False,):
            parser = (quick and self._lalr) or self._earley
            for spelling in spellings:
                try:
                    return ParseResult(Counter(_keys(parser.parse(spelling))), (), 1)
                except UnexpectedInput as error:
                    errors.append(error)
        return ParseResult(Counter(), [self._diagnostic(errors[-len(spellings)], plain)], 0)

    def _diagnostic(self, error: Any, text: str) -> Diagnostic:
        if isinstance(error, UnexpectedCharacters):
            line, column, found, expected = error.line - 1, error.column - 1, repr(error.char), error.allowed
        else:
            line, column, found, expected = (
                max(sources.count_lines(text) - 1, 0),
                0,
                "the end",
                error.expected,
            )
        declared = {name for name, terminal in self.grammar.terminals.items() if terminal.pattern is None}
        labels = sorted({self.grammar.label(str(name)) for name in expected or () if name not in declared})
        wanted = f"; expected {' or '.join(labels[:8])}" if labels else ""
        return Diagnostic(Span(line, column, line, column + 1), f"{found} does not fit the grammar{wanted}")

    def ignores(self, text: str) -> bool:
        patterns = (
            self.grammar.terminals[name].pattern for name in (self._lalr or self._earley).ignore_tokens
        )
        return any(re.fullmatch(pattern or "", text) for pattern in patterns)

    def excluded(self, context: Context, rule: str, node: Node) -> str | None:
        terminal = self.grammar.terminals.get(node.symbol or "")
        return "a terminal with no pattern" if terminal and terminal.pattern is None else None

    def writer(self, style: Style) -> Writer:
        from branchline.languages.custom.writer import GrammarWriter

        return GrammarWriter(self, style)


def _keys(tree: Tree[Token]) -> Iterator[Key]:
    pending = [tree]
    while pending:
        node = pending.pop()
        children = (c.type if isinstance(c, Token) else c.data.removeprefix(_KEPT) for c in node.children)
        yield (), node.data.removeprefix(_KEPT), tuple(map(str, children))
        pending += [child for child in node.children if isinstance(child, Tree)]
