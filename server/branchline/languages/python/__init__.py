"""Python 3.11 to 3.14, read through CPython's own parser."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress

from branchline import sources
from branchline.errors import BranchlineError
from branchline.grammar.graph import Context, Node, Path
from branchline.languages.base import (
    Diagnostic,
    Document,
    Language,
    ParseResult,
    Style,
    Writer,
    shipped_grammar,
)
from branchline.languages.python.semantics import feasibility
from branchline.languages.python.syntax import document
from branchline.languages.python.syntax.clauses import CLAUSES
from branchline.settings import SourceFormat

_COOKIE = re.compile(rb"(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)")
_IN_WORDS = {
    "function_def": "function definition",
    "async_function_def": "async function definition",
    "class_def": "class definition",
    "from_import": "from ... import statement",
    "try_star_stmt": "try statement with except*",
    "except_star_clause": "except* clause",
    "loop_else_clause": "else clause of a loop",
    "try_else_clause": "else clause of a try statement",
    "named_expression": "assignment expression (:=)",
    "f_string": "f-string",
    "t_string": "template string",
}


class Python(Language):
    name = "python"
    title = "Python"
    grammar_file = shipped_grammar("python.lark")
    reports_syntax_errors = False
    sequence_rule = "block"
    clauses = CLAUSES

    def decode(self, data: bytes, encoding: str | None) -> str:
        """A coding comment wins over the setting, as it does for Python, unless it cannot be true."""
        if cookie := _COOKIE.match(data, 0, 1000):
            with suppress(BranchlineError, UnicodeError):
                text = sources.decode(data, cookie[1].decode())
                if "coding" in text[:1000]:
                    return text
        return sources.decode(data, encoding)

    def read(self, text: str, source_format: SourceFormat) -> ParseResult:
        return document.read(text)

    def open(self, source_format: SourceFormat) -> Document:
        return document.PythonDocument()

    def excluded(self, context: Context, rule: str, node: Node) -> str | None:
        return feasibility.excluded(context, rule, node)

    def allows(self, path: Path) -> bool:
        return feasibility.allows(path)

    def writer(self, style: Style) -> Writer:
        from branchline.languages.python.writer import PythonWriter

        return PythonWriter(style)

    def check(self, text: str, source_format: SourceFormat) -> Sequence[Diagnostic]:
        from branchline.languages.python.semantics.checker import check

        return check(text)

    def guidance(self) -> Sequence[str]:
        from branchline.languages.python.semantics.checker import GUIDANCE

        return GUIDANCE

    def describe(self, symbol: str) -> str:
        return _IN_WORDS.get(symbol) or super().describe(symbol)


LANGUAGE = Python()
