"""Python 3.9 to 3.14, read through CPython's own parser."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path as FilePath

from branchline import sources
from branchline.errors import BranchlineError
from branchline.grammar.graph import Context, Node, Path
from branchline.languages.base import (
    Diagnostic,
    Document,
    Key,
    Language,
    Members,
    ParseResult,
    Style,
    Writer,
    shipped_grammar,
)
from branchline.languages.python.semantics import dialects as releases
from branchline.languages.python.semantics import feasibility
from branchline.languages.python.syntax import constructs, document, nesting
from branchline.languages.python.syntax.clauses import CLAUSES
from branchline.languages.python.syntax.counting import FACTS
from branchline.settings import SourceFormat

_COOKIE = re.compile(rb"(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)")


class Python(Language):
    name = "python"
    title = "Python"
    grammar_file = shipped_grammar("python.lark")
    reports_syntax_errors = False
    sequence_rule = "block"
    clauses = CLAUSES
    ancestors = nesting.ANCESTORS
    holders = nesting.HOLDERS
    facts = FACTS
    dialects = releases.DIALECTS
    dialect: str

    def decode(self, data: bytes, encoding: str | None) -> str:
        """A coding comment wins over the setting, as it does for Python, unless it cannot be true."""
        if cookie := _COOKIE.match(data, 0, 1000):
            with suppress(BranchlineError, UnicodeError):
                text = sources.decode(data, cookie[1].decode())
                if "coding" in text[:1000]:
                    return text
        return sources.decode(data, encoding)

    def default_dialect(self, summary: Mapping[Key, int], project_folder: FilePath | None) -> str | None:
        return (project_folder and releases.of_project(project_folder)) or releases.needed_by(summary)

    def site(self, rule: str, children: Sequence[str], index: int) -> str | None:
        return nesting.site(rule, children, index)

    def holder(self, site: str | None) -> str:
        return nesting.holder(site)

    def read(self, text: str, source_format: SourceFormat, members: Members | None = None) -> ParseResult:
        return document.read(text)

    def statement_keys(
        self, text: str, source_format: SourceFormat, members: Members | None = None
    ) -> Counter[frozenset[Key]]:
        return document.statement_keys(text)

    def open(self, source_format: SourceFormat, members: Members | None = None) -> Document:
        return document.PythonDocument()

    def excluded(self, context: Context, rule: str, node: Node) -> str | None:
        return feasibility.excluded(context, rule, node, self.dialect)

    def needs(self, context: Context, rule: str, node: Node) -> Iterable[str]:
        general = () if rule in self.holders else super().needs(context, rule, node)
        return (*general, *feasibility.needs(context, rule, node))

    def allows(self, path: Path) -> bool:
        return feasibility.allows(path)

    def writer(self, style: Style) -> Writer:
        from branchline.languages.python.writing import PythonWriter

        return PythonWriter(self, style)

    def check(self, text: str, source_format: SourceFormat) -> Sequence[Diagnostic]:
        from branchline.languages.python.semantics.checker import check

        return check(text)

    def check_runnable(self, text: str, source_format: SourceFormat) -> Sequence[Diagnostic]:
        from branchline.languages.python.semantics.checker import check

        return check(text, may_read_input=True)

    def check_validity(self, text: str, source_format: SourceFormat) -> Sequence[Diagnostic]:
        from branchline.languages.python.semantics.checker import check

        return check(text, only_validity=True)

    def guidance(self) -> Sequence[str]:
        from branchline.languages.python.semantics.checker import GUIDANCE

        return GUIDANCE

    def describe(self, symbol: str) -> str:
        return constructs.IN_WORDS.get(symbol) or super().describe(symbol)

    def construct(self, context: Context, rule: str, node: Node) -> str:
        return constructs.name(self, context, rule, node) or super().construct(context, rule, node)


LANGUAGE = Python()
