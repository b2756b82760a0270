"""The facts and statistics of a whole text, and its summary."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, compress, count
from operator import attrgetter, itemgetter
from typing import NamedTuple

from branchline.languages.base import STATISTIC, Key, Members, ParseResult, Summary
from branchline.languages.pli.semantics import calls
from branchline.languages.pli.semantics.attributes import name_of
from branchline.languages.pli.semantics.expressions import Jump, Operand, StatementFacts
from branchline.languages.pli.semantics.facts import Finding, found, rounded
from branchline.languages.pli.semantics.statements import StatementMeaning
from branchline.languages.pli.semantics.symbol_table import SymbolTable
from branchline.languages.pli.semantics.symbols import BlockScope, LabelEntry, NameType, SymbolEntry
from branchline.languages.pli.semantics.types import family
from branchline.languages.pli.syntax import lexer
from branchline.languages.pli.syntax.groups import StatementGroup
from branchline.languages.pli.syntax.reader import ParsedSource
from branchline.languages.pli.syntax.sites import counted
from branchline.settings import SourceFormat

_CLOSURES = {"do_group": "CLOSES_DO", "select_group": "CLOSES_SELECT"}
_LEFT_BLOCKS = {"on_unit": "OUT_OF_ON_UNIT", "procedure": "OUT_OF_PROCEDURE", "begin_block": "OUT_OF_BEGIN"}


class _Resolved(NamedTuple):
    """What a statement text means in one scope, wherever in that scope it stands."""

    findings: Sequence[Finding]
    jumps: Sequence[Jump]
    calls: Sequence[tuple[Operand, int]]
    """Each call of a procedure in the same text, with the number of that procedure's scope."""
    facts: StatementFacts


class Analysis:
    def __init__(
        self,
        source: ParsedSource,
        members: Members | None,
        settings: SourceFormat,
        earlier: Analysis | None = None,
    ) -> None:
        """While an edit changes no declaration, the statements keep the meaning that they had `earlier`."""
        self.source = source
        self._of_syntax: Summary = self._count_syntax(earlier)
        table = self.table = SymbolTable(source, members, settings)
        self._resolved: dict[tuple[int, StatementMeaning], _Resolved] = {}
        if (
            earlier
            and earlier.table.signature() == table.signature()
            and len(earlier._resolved) < 2 * len(table.scopes)
        ):
            self._resolved = earlier._resolved
        keys = list(zip(map(attrgetter("number"), table.scopes), table.meanings))
        known = self._resolved
        resolved = [known.get(key) or self._resolve(key, scope) for key, scope in zip(keys, table.scopes)]
        self.findings: list[Sequence[Finding]] = list(map(itemgetter(0), resolved))
        """Those of each statement."""
        for index in compress(count(), map(itemgetter(1), resolved)):
            for jump in resolved[index].jumps:
                self._jump(index, jump)
        self._recursion(
            {index: resolved[index].calls for index in compress(count(), map(itemgetter(2), resolved))}
        )
        for group in source.blocks.closed:
            if group.rule == "select_group" and (subject := resolved[group.first].facts.subject):
                for clause in group.parts:
                    index = clause.first if isinstance(clause, StatementGroup) else clause[0]
                    for value in resolved[index].facts.selected:
                        self._note(
                            index, value.first, value.size, "comparison_conversion", subject.kind, value.kind
                        )
        for group, index, _ in source.blocks.unended:
            choice = _CLOSURES.get(group.head.opens, "CLOSES_BLOCK")
            self._note(index, source.parses[index].phrases[-1].first, 2, "multiple_closure", choice)

    def _count_syntax(self, earlier: Analysis | None) -> Summary:
        """After an edit, only the statements that came or went are counted."""
        if earlier is None:
            return counted(chain.from_iterable(map(attrgetter("keys"), self.source.parses)))
        summary, change = earlier._of_syntax.copy(), Counter(self.source.parses)
        change.subtract(Counter(earlier.source.parses))
        for parsed, times in filter(itemgetter(1), change.items()):
            for each in parsed.keys:
                summary[each.key] += times
                if not summary[each.key]:
                    del summary[each.key]
        return summary

    def _resolve(self, key: tuple[int, StatementMeaning], scope: BlockScope) -> _Resolved:
        meaning = key[1]
        facts = meaning.pattern.facts(scope.types(meaning.names))
        findings, internal = facts.findings, []
        if meaning.findings or meaning.group or facts.invocations or facts.returned:
            findings = [*findings, *meaning.findings, *_overlays(meaning, scope)]
        if value := facts.returned:
            choice = f"{family(value.kind)}_RETURNED_AS_{family(scope.procedure.result)}"
            findings += found(value.first, value.size, "other_conversion", choice)
        for callee, arguments in facts.invocations:
            entry = _symbol(meaning, scope, callee)
            variables = [_symbol(meaning, scope, argument) for argument in arguments]
            findings += calls.passing(entry, arguments, variables)
            if entry and entry.kind == "ENTRY":
                findings += found(callee.first, callee.size, "call_kind", calls.call_kind(entry, scope))
            if isinstance(entry, LabelEntry) and entry.statement is not None:
                body = self.table.opened.get(entry.statement, self.table.scopes[entry.statement].procedure)
                internal.append((callee, body.number))
        resolved = self._resolved[key] = _Resolved(findings, facts.jumps, internal, facts)
        return resolved

    def _note(self, index: int, first: int, size: int, fact: str, *parts: str) -> None:
        self.findings[index] = [*self.findings[index], *found(first, size, fact, *parts)]

    def _recursion(self, made: Mapping[int, Sequence[tuple[Operand, int]]]) -> None:
        """`made` has the calls of each statement."""
        scopes = self.table.scopes
        edges = [(index, scopes[index].procedure.number, *call) for index in made for call in made[index]]
        callees = defaultdict(set)
        for _, caller, _, callee in edges:
            callees[caller].add(callee)
        cycle_of = calls.cycles(callees)
        for index, caller, where, callee in edges:
            if cycle_of[caller] == cycle_of[callee]:
                choice = "DIRECT_RECURSION" if caller == callee else "MUTUAL_RECURSION"
                self._note(index, where.first, where.size, "call_kind", choice)

    def _jump(self, index: int, jump: Jump) -> None:
        label = _symbol(self.table.meanings[index], self.table.scopes[index], jump.target)
        choices = ["OUT_OF_ON_UNIT"] * jump.leaves_on_unit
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
        summary = self._of_syntax.copy()
        summary.update(counted(map(attrgetter("key"), chain.from_iterable(self.findings))))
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


def _symbol(meaning: StatementMeaning, scope: BlockScope, operand: Operand) -> SymbolEntry | None:
    if operand.reference < 0:
        return None
    name = meaning.names[operand.reference]
    symbols = scope.find((name,) if isinstance(name, str) else name)
    return symbols[0] if len(symbols) == 1 else None


def _overlays(meaning: StatementMeaning, scope: BlockScope) -> Iterator[Finding]:
    for position, symbol, (how, reference) in meaning.group.overlays if meaning.group else ():
        slot = meaning.pattern.slots[position]
        overlay, base = scope.types([symbol.path, tuple(map(name_of, reference.all("component")))])
        kinds = _overlaid(overlay), _overlaid(base, is_element=reference.node.has("arguments"))
        yield from found(slot.first, slot.size, "overlay", how, *kinds)


def _overlaid(name: NameType, *, is_element: bool = False) -> str:
    return "ARRAY" if name.rank and not is_element and name.kind != "STRUCTURE" else name.kind
