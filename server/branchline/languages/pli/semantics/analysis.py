"""The facts and statistics of a whole text, and its summary."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from operator import attrgetter

from branchline.languages.base import STATISTIC, Key, Members, ParseResult, Summary
from branchline.languages.pli.semantics import calls
from branchline.languages.pli.semantics.attributes import name_of
from branchline.languages.pli.semantics.expressions import Invocation, Jump, Operand
from branchline.languages.pli.semantics.facts import Finding, fact_key, rounded
from branchline.languages.pli.semantics.symbol_table import SymbolTable
from branchline.languages.pli.semantics.symbols import BlockScope, LabelEntry, NameType, SymbolEntry
from branchline.languages.pli.syntax import lexer
from branchline.languages.pli.syntax.reader import ParsedSource
from branchline.languages.pli.syntax.sites import counted
from branchline.settings import SourceFormat

_CLOSURES = {"do_group": "CLOSES_DO", "select_group": "CLOSES_SELECT"}
_LEFT_BLOCKS = {"on_unit": "OUT_OF_ON_UNIT", "procedure": "OUT_OF_PROCEDURE", "begin_block": "OUT_OF_BEGIN"}


class Analysis:
    def __init__(self, source: ParsedSource, members: Members | None, settings: SourceFormat) -> None:
        self.source = source
        table = self.table = SymbolTable(source, members, settings)
        self.findings: list[Sequence[Finding]] = []
        """Those of each statement."""
        self._calls: list[tuple[int, Operand, int, int]] = []
        """Each call within the text: its statement, its callee, and where the two procedures start."""
        for index, (meaning, scope) in enumerate(zip(table.meanings, table.scopes)):
            facts = meaning.pattern.facts(scope.types(meaning.names))
            self.findings.append([*meaning.findings, *facts.findings] if meaning.findings else facts.findings)
            if meaning.group:
                self._overlays(index, meaning.group.overlays, scope)
            for transfer in facts.transfers:
                if isinstance(transfer, Jump):
                    self._jump(index, transfer)
                else:
                    self._invocation(index, transfer)
        self._recursion()
        for group, index, _ in source.blocks.unended:
            choice = _CLOSURES.get(group.head.opens, "CLOSES_BLOCK")
            self._note(index, source.parses[index].phrases[-1].first, 2, "multiple_closure", choice)

    def _note(self, index: int, first: int, size: int, fact: str, *parts: str) -> None:
        if key := fact_key(fact, *parts):
            self.findings[index] = [*self.findings[index], Finding(key, first, size)]

    def _symbol(self, index: int, operand: Operand) -> SymbolEntry | None:
        if operand.reference < 0:
            return None
        name = self.table.meanings[index].names[operand.reference]
        found = self.table.scopes[index].find((name,) if isinstance(name, str) else name)
        return found[0] if len(found) == 1 else None

    def _overlays(self, index: int, positions: Sequence[int], scope: BlockScope) -> None:
        meaning = self.table.meanings[index]
        for position in positions:
            assert meaning.group
            symbol, slot = meaning.group.symbols[position], meaning.pattern.slots[position]
            assert symbol.attributes.base
            how, reference = symbol.attributes.base
            overlay, base = scope.types([symbol.path, tuple(map(name_of, reference.all("component")))])
            kinds = _overlaid(overlay), _overlaid(base, is_element=reference.node.has("arguments"))
            self._note(index, slot.first, slot.size, "overlay", how, *kinds)

    def _invocation(self, index: int, call: Invocation) -> None:
        callee = self._symbol(index, call.callee)
        if callee and callee.kind == "ENTRY":
            self._note(
                index,
                call.callee.first,
                call.callee.size,
                "call_kind",
                calls.call_kind(callee, self.table.scopes[index]),
            )
            if isinstance(callee, LabelEntry) and callee.statement is not None:
                body = self.table.opened.get(callee.statement, self.table.scopes[callee.statement].procedure)
                self._calls.append((index, call.callee, self.table.scopes[index].procedure.first, body.first))
        if call.arguments:
            variables = [self._symbol(index, argument) for argument in call.arguments]
            self.findings[index] = [*self.findings[index], *calls.passing(callee, call.arguments, variables)]

    def _recursion(self) -> None:
        callees = defaultdict(set)
        for _, _, caller, callee in self._calls:
            callees[caller].add(callee)
        cycle_of = calls.cycles(callees)
        for index, where, caller, callee in self._calls:
            if cycle_of[caller] == cycle_of[callee]:
                choice = "DIRECT_RECURSION" if caller == callee else "MUTUAL_RECURSION"
                self._note(index, where.first, where.size, "call_kind", choice)

    def _jump(self, index: int, jump: Jump) -> None:
        label = self._symbol(index, jump.target)
        choices = []
        if jump.leaves_on_unit:
            choices.append("OUT_OF_ON_UNIT")
        if isinstance(label, LabelEntry) and label.statement is not None:
            choices = choices or self._distance(index, label.statement)
        elif label and label.kind == "LABEL":
            choices.append("TO_LABEL_VARIABLE")
        for choice in choices:
            self._note(index, jump.target.first - 1, jump.target.size + 1, "jump", choice)

    def _distance(self, index: int, target: int) -> list[str]:
        scope: BlockScope | None = self.table.scopes[index]
        left = set()
        while scope is not None and scope is not self.table.scopes[target]:
            left.add(scope.rule)
            scope = scope.parent
        if left:
            return [choice for rule, choice in _LEFT_BLOCKS.items() if rule in left][:1]
        loop = self.table.loops[index]
        leaves_loop = loop is not None and not loop.first < target <= loop.last
        return ["FORWARD_JUMP" if target > index else "BACKWARD_JUMP", *["OUT_OF_LOOP"] * leaves_loop]

    # Results

    def result(self) -> ParseResult:
        source = self.source
        of_syntax = chain.from_iterable(map(attrgetter("keys"), source.parses))
        of_meaning = map(attrgetter("key"), chain.from_iterable(self.findings))
        summary = counted(chain(of_syntax, of_meaning))
        summary.update(source.blocks.keys)
        statements = sum(map(bool, map(attrgetter("keys"), source.parses)))
        if statements:
            summary[(), "#program", (self._program_kind(summary), rounded(source.length))] = 1
        return ParseResult(summary, source.errors, statements, source.source_format, self.table.includes)

    def _program_kind(self, summary: Summary) -> str:
        root, cics = self.source.blocks.root, lexer.token_kinds().fixed["CICS"]
        if root.rule != "program":
            return "member"
        if ((), "external", ("package",)) in summary:
            return "package"
        if any(
            cics in parsed.kinds and parsed.phrases[-1].has("cics_verb") for parsed in set(self.source.parses)
        ):
            return "cics"
        main = lexer.token_kinds().fixed["MAIN"]
        heads = (self.source.parses[entry.statement or 0] for entry, _, _ in self.table.entry_points[:1])
        return "main" if any(main in head.kinds[1:] for head in heads) else "subroutine"

    def statement_keys(self) -> Counter[frozenset[Key]]:
        distinct = Counter(
            (parsed, tuple(finding.key for finding in findings))
            for parsed, findings in zip(self.source.parses, self.findings)
            if parsed.keys
        )
        sets: Counter[frozenset[Key]] = Counter()
        for (parsed, facts), times in distinct.items():
            keys = (each.key for each in (*parsed.keys, *facts))
            sets[frozenset(key for key in keys if not key[1].startswith(STATISTIC))] += times
        return sets


def _overlaid(name: NameType, *, is_element: bool = False) -> str:
    return "ARRAY" if name.rank and not is_element and name.kind != "STRUCTURE" else name.kind
