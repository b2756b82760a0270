"""IBM Enterprise PL/I."""

from __future__ import annotations

from collections.abc import Sequence

from branchline.grammar.graph import Context, Node, Path
from branchline.languages.base import Clause, Document, Language, Problem, Reading, Style, Writer
from branchline.languages.pli import reader, tables
from branchline.languages.pli.blocks import CLAUSE_OF
from branchline.settings import Dialect

_CLAUSE_NAMES = frozenset(CLAUSE_OF.values())


class Pli(Language):
    name = "pli"
    title = "PL/I"
    grammar_file = tables.GRAMMAR_FILE
    sequence_rule = "block"
    clauses = {  # noqa: RUF012 - the base class declares it a read-only mapping
        name: Clause(rule, _CLAUSE_NAMES, outermost=name == "procedure")
        for rule, name in CLAUSE_OF.items()
        if rule != "macro_procedure"
    }

    def read(self, text: str, dialect: Dialect) -> Reading:
        return reader.read(text, dialect, reader.shared()).reading()

    def open(self, dialect: Dialect) -> Document:
        from branchline.languages.pli.document import PliDocument

        return PliDocument(dialect)

    def excluded(self, context: Context, rule: str, node: Node) -> str | None:
        from branchline.languages.pli import feasibility

        return feasibility.excluded(context, rule, node)

    def allows(self, path: Path) -> bool:
        from branchline.languages.pli import feasibility

        return feasibility.allows(path)

    def writer(self, style: Style) -> Writer:
        from branchline.languages.pli.writer import PliWriter

        return PliWriter(self.grammar, style)

    def check(self, text: str, dialect: Dialect) -> Sequence[Problem]:
        from branchline.languages.pli import checker

        return checker.check(text, dialect)

    def guidance(self) -> Sequence[str]:
        from branchline.languages.pli import checker

        return checker.GUIDANCE


LANGUAGE = Pli()
