"""What the parts of the checker share: the symbol table, the compiler's options and the errors so far."""

from __future__ import annotations

import re
from collections import defaultdict

from branchline.languages.base import Diagnostic, Span
from branchline.languages.pli.semantics.symbol_table import SymbolTable
from branchline.languages.pli.semantics.symbols import BlockScope, SymbolEntry
from branchline.languages.pli.syntax import suppressions
from branchline.languages.pli.syntax.reader import ParsedSource
from branchline.languages.pli.syntax.source_area import compiler_options
from branchline.languages.pli.syntax.tree import SyntaxNode


class CheckedProgram:
    def __init__(self, source: ParsedSource, *, is_classic: bool) -> None:
        self.source, self.is_classic = source, is_classic
        self.table = SymbolTable(source)
        self.errors: list[Diagnostic] = []
        self.macro_names = set(suppressions.macro_names(source.statements, source.parses))
        self.has_defaults = any(
            phrase.has("default_stmt") for each in set(source.parses) for phrase in each.phrases
        )
        self.opened_as: dict[str, set[str]] = defaultdict(set)
        """The attributes that OPEN statements give each file."""
        self.reads: dict[str, list[int]] = defaultdict(list)
        """For each name, the statement of each use of it for its value alone."""
        self.locates: dict[str, list[int]] = defaultdict(list)
        """The same for its use as a qualifier, or in `BASED(name)`."""
        self.based_on: dict[str, list[str]] = defaultdict(list)
        self._options = set(re.findall(r"\w+", compiler_options(source.code).upper()))

    def has_option(self, option: str) -> bool:
        return option in self._options

    def allows(self, laxity: str) -> bool:
        """Whether a RULES suboption such as LAXIF is on. Older compilers always allow these."""
        return self.is_classic or self.has_option(laxity)

    def scope(self, node: SyntaxNode) -> BlockScope:
        return self.table.scopes[node.statement]

    def is_parameter(self, symbol: SymbolEntry, node: SyntaxNode) -> bool:
        return self.scope(node).is_parameter(symbol)

    def report(self, where: SyntaxNode | Span, message: str) -> None:
        self.errors.append(Diagnostic(where if isinstance(where, Span) else where.span, message))

    def span(self, statement: int, first: int, size: int = 1) -> Span:
        return self.source.span(*self.source.extent(statement, first, first + size))
