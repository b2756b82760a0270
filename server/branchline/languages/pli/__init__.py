"""IBM Enterprise PL/I."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from branchline.grammar.graph import Context, Node, Path
from branchline.grammar.rules import Grammar
from branchline.languages.base import (
    Clause,
    Diagnostic,
    Document,
    Key,
    Language,
    Members,
    ParseResult,
    Style,
    Writer,
)
from branchline.languages.pli import constructs
from branchline.languages.pli.semantics.analysis import Analysis
from branchline.languages.pli.semantics.dialects import CLASSIC, ENTERPRISE, is_classic
from branchline.languages.pli.semantics.facts import catalogue, needs
from branchline.languages.pli.syntax import reader, sites, table_inputs, tables
from branchline.languages.pli.syntax.groups import CLAUSE_OF
from branchline.languages.pli.syntax.priorities import PRIORITY
from branchline.processes import collector_paused
from branchline.settings import SourceFormat

_CLAUSE_NAMES = frozenset(CLAUSE_OF.values())
_SAMPLE = 20_000
_DECLARATION = re.compile(
    r"^[ \t01+-]{0,72}(?:DCL\s+[\w$#@(]|\d+ +[\w$#@]+ +(?:CHAR *\(\d+\)|FIXED +(?:BIN|DEC)|PIC *'))",
    re.I | re.M,
)
_TELLING = (
    "declare_stmt", "define_stmt", "default_stmt", "procedure_stmt", "macro_stmt", "macro_procedure_stmt",
    "call_stmt", "do_stmt", "select_stmt", "exec_stmt", "condition", "file_option", "put_stmt", "format_stmt",
)  # fmt: skip
"""Rules that a text in another language is unlikely to hold by chance."""


class Pli(Language):
    name = "pli"
    title = "PL/I"
    grammar_file = table_inputs.GRAMMAR_FILE
    sequence_rule = "block"
    clauses = {  # noqa: RUF012 - the base class declares it a read-only mapping
        name: Clause(rule, _CLAUSE_NAMES, outermost=name == "procedure")
        for rule, name in CLAUSE_OF.items()
        if rule != "macro_procedure"
    }

    dialects = (CLASSIC, ENTERPRISE)
    has_includes = True
    facts = catalogue()
    ancestors = sites.ANCESTORS
    holders = {"expression": sites.HOLDERS}  # noqa: RUF012
    former_names = {  # noqa: RUF012
        "operand": ("expression",),
        "operator": tuple(PRIORITY.keys() - {"prefix_operation"}),
        "arguments": sites.ARGUMENT_LISTS,
    }

    _last: tuple[str, SourceFormat, Members | None, Analysis] | None = None

    @cached_property
    def syntax(self) -> Grammar:
        return tables.grammar()

    def describe(self, symbol: str) -> str:
        return self.facts[symbol].title if symbol in self.facts else constructs.describe(self.grammar, symbol)

    def construct(self, context: Context, rule: str, node: Node) -> str:
        if rule in self.facts:
            return super().construct(context, rule, node)
        return constructs.construct(self.grammar, context, rule, node)

    def spellings(self, symbol: str) -> Sequence[str]:
        return [
            word
            for word in tables.spellings_by_terminal().get(symbol, ())
            if word != self.grammar.label(symbol)
        ]

    def site(self, rule: str, children: Sequence[str], index: int) -> str | None:
        return sites.site(rule, children, index)

    def holder(self, site: str | None) -> str:
        return sites.holder(site)

    def recognises(self, text: str) -> bool:
        """By its start: a line that only PL/I has, or more statements than errors, not all assignments."""
        start = text[:_SAMPLE]
        if _DECLARATION.search(start):
            return True
        parses = reader.read(start, SourceFormat()).parses
        valid = [parsed for parsed in parses if not parsed.error]
        telling = any(phrase.has(*_TELLING) for parsed in valid for phrase in parsed.phrases)
        if len(valid) == len(parses):
            return telling or (bool(parses) and start.isupper())
        return telling and 2 * len(valid) > len(parses)

    def read(self, text: str, source_format: SourceFormat, members: Members | None = None) -> ParseResult:
        with collector_paused():
            analysis = Analysis(reader.read(text, source_format), members, source_format)
            self._last = (text, source_format, members, analysis)
            return analysis.result()

    def statement_keys(
        self, text: str, source_format: SourceFormat, members: Members | None = None
    ) -> Counter[frozenset[Key]]:
        """This is asked just after `read`, whose analysis it takes over."""
        last, self._last = self._last, None
        with collector_paused():
            if last and last[0] is text and last[1:3] == (source_format, members):
                return last[3].statement_keys()
            return Analysis(reader.read(text, source_format), members, source_format).statement_keys()

    def open(self, source_format: SourceFormat, members: Members | None = None) -> Document:
        from branchline.languages.pli.document import PliDocument

        return PliDocument(source_format, members)

    def excluded(self, context: Context, rule: str, node: Node) -> str | None:
        from branchline.languages.pli.semantics import feasibility

        if (
            self.dialect == CLASSIC
            and node.symbol
            and not is_classic(context, rule, node.symbol, node.length)
        ):
            return "not in classic PL/I"
        return feasibility.excluded(context, rule, node)

    def needs(self, context: Context, rule: str, node: Node) -> Iterable[str]:
        own = needs(node.symbol or "") if rule in self.facts else ()
        return [*super().needs(context, rule, node), *own]

    def allows(self, path: Path) -> bool:
        from branchline.languages.pli.semantics import feasibility

        # Iron Spring's programs crash on a decimal quotient that is divided again.
        divides_twice = self.dialect == CLASSIC and path.symbols.count("SLASH") > 1
        return not divides_twice and feasibility.allows(path)

    def writer(self, style: Style) -> Writer:
        from branchline.languages.pli.writing import PliWriter

        return PliWriter(self, style)

    def check(self, text: str, source_format: SourceFormat) -> Sequence[Diagnostic]:
        from branchline.languages.pli.semantics import checker

        return checker.check(text, source_format, is_classic=self.dialect == CLASSIC)

    def check_validity(self, text: str, source_format: SourceFormat) -> Sequence[Diagnostic]:
        from branchline.languages.pli.semantics import checker

        return list(filter(checker.is_about_validity, self.check(text, source_format)))

    def guidance(self) -> Sequence[str]:
        from branchline.languages.pli.semantics import checker

        old = "Use only what OS PL/I has: no packages, types, compound assignments, macros or EXEC commands."
        return (*checker.GUIDANCE, old) if self.dialect == CLASSIC else checker.GUIDANCE


LANGUAGE = Pli()
