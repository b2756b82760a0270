"""Reading a whole text: its layout, its statements, their plans, and the blocks that they make."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, chain, count
from operator import add, attrgetter
from weakref import WeakValueDictionary

from branchline.languages.base import Problem, Reading, Span, Summary
from branchline.languages.pli import excuses, lexer, messages
from branchline.languages.pli.blocks import Blocks
from branchline.languages.pli.layout import Layout, allows_multiple_closure, compiler_options, layouts
from branchline.languages.pli.phrases import Plan
from branchline.languages.pli.plans import plans
from branchline.languages.pli.splitting import PROCESS, Known, shared, split
from branchline.settings import Dialect

MAX_ERRORS = 1000
"""Listed for one file."""


class Source:
    """A text read in one layout."""

    def __init__(self, layout: Layout, known: Known) -> None:
        self.code = layout.code
        self.given = layout.dialect
        self.has_right_margin = layout.has_right_margin
        self._pieces = split(_with_standard_signs(self.code, self.given), known)
        self.statements = self._pieces[1::2]
        self.plans = _in_scope(list(map(known.__getitem__, self.statements)))
        self._places: dict[int, list[tuple[int, int]]] = {}
        self.process = self.plans.index(PROCESS) if PROCESS in self.plans else None
        """The number of the first `*PROCESS` statement."""
        self.blocks = Blocks(self.statements, self.plans, self.process is not None)
        del self.plans[self.blocks.read :]
        self.broken = excuses.broken(self.statements, self.plans)
        """The numbers of the statements with an error of their own."""
        self.faults = [*self.blocks.errors, *excuses.unknown_conditions(self.statements, self.plans)]
        """The other errors: the number of a statement, the position of a token, and a message."""
        if self.blocks.unended and allows_multiple_closure(compiler_options(self.code)) is False:
            self.faults += self._lost_ends(", which RULES(NOMULTICLOSE) forbids")

    # Places

    @cached_property
    def offsets(self) -> list[int]:
        """Where each statement starts."""
        return list(accumulate(map(len, self._pieces)))[::2]

    @cached_property
    def line_starts(self) -> list[int]:
        return list(map(add, accumulate(map(len, self.code.split("\n")), initial=0), count()))

    def span(self, start: int, end: int) -> Span:
        starts = self.line_starts
        line, end_line = bisect_right(starts, start) - 1, bisect_right(starts, end) - 1
        return Span(line, start - starts[line], end_line, end - starts[end_line])

    def places(self, index: int) -> list[tuple[int, int]]:
        """Where each token of a statement starts and ends in the code."""
        if index not in self._places:
            offset = self.offsets[index]
            self._places[index] = [(offset + a, offset + b) for a, b in lexer.places(self.statements[index])]
        return self._places[index]

    def whole(self, index: int) -> tuple[int, int]:
        return self.offsets[index], self.offsets[index] + len(self.statements[index])

    def extent(self, index: int, first: int, end: int) -> tuple[int, int]:
        """Where a run of a statement's terminals starts and ends. What a plan only implies has no width."""
        places, plan = self.places(index), self.plans[index]
        first, end = first - plan.implied, end - plan.implied
        if plan.joined:
            start, extra = plan.joined[0], plan.joined[1] - plan.joined[0] - 1
            first, end = first + extra * (first > start), end + extra * (end > start)
        if end <= 0:
            return places[0][0], places[0][0]
        stop = places[min(end, len(places)) - 1][1]
        return places[max(first, 0)][0] if first < len(places) else stop, stop

    # Results

    @property
    def error_count(self) -> int:
        return len(self.broken) + len(self.faults)

    def fails_where_it_differs(self, code: str) -> bool:
        """Whether another layout could mend anything. Most errors are on lines that both share."""
        ours, theirs = self.code.split("\n"), code.split("\n")
        for index in [*self.broken, *(fault[0] for fault in self.faults)]:
            span = self.span(self.whole(index - 1)[1] if index else 0, self.whole(index)[1])
            if ours[span.line : span.end_line + 1] != theirs[span.line : span.end_line + 1]:
                return True
        return False

    @cached_property
    def errors(self) -> list[Problem]:
        found = [self._explained(index) for index in self.broken[:MAX_ERRORS]]
        found += [self._located(*fault) for fault in self.faults[:MAX_ERRORS]]
        return sorted(found)[:MAX_ERRORS]

    @cached_property
    def warnings(self) -> list[Problem]:
        """One END for several groups is valid, but usually a mistake, unless `*PROCESS` asks for it."""
        if not self.blocks.unended or allows_multiple_closure(compiler_options(self.code)) is not None:
            return []
        return sorted(self._located(*fault) for fault in self._lost_ends("")[:MAX_ERRORS])

    def _lost_ends(self, remark: str) -> list[tuple[int, int, str]]:
        """The group that is left open is seldom the one that lost its END, so the message allows for both."""
        found = []
        for group, index, label in self.blocks.unended:
            closer = f"END {messages.shown(label)} on line {self.span(*self.whole(index)).line + 1}"
            message = (
                f"this {group.keyword}, or a group inside it, has no END: {closer} closes it too{remark}"
            )
            found.append((group.first, group.head.first, message))
        return found

    def _located(self, index: int, position: int, message: str) -> Problem:
        start, end = self.places(index)[position]
        return Problem(self.span(start, end), messages.worded(message, self.code[start:end]))

    def _explained(self, index: int) -> Problem:
        places = self.places(index)
        tokens = [token for token in lexer.tokens(self.statements[index]) if token]

        def starts_line(at: int) -> bool:
            return self.code.find("\n", places[at - 1][1], places[at][0]) >= 0

        position, message = messages.explain(self.plans[index], tokens, starts_line)
        start, end = places[min(position, len(places) - 1)]
        line_end = self.code.find("\n", start, end)
        return Problem(self.span(start, end if line_end < 0 else line_end), message)

    @cached_property
    def dialect(self) -> Dialect:
        used = frozenset().union(*map(attrgetter("signs"), set(self.plans)))
        or_signs, not_signs = (
            "".join(filter(used.__contains__, s)) for s in (lexer.OR_SIGNS, lexer.NOT_SIGNS)
        )
        given = self.given
        return replace(
            given, or_signs=given.or_signs or or_signs or "|", not_signs=given.not_signs or not_signs or "^"
        )

    def reading(self) -> Reading:
        summary: Summary = Counter(self.blocks.keys)
        repeats = Counter(self.plans)
        reductions = Counter(chain.from_iterable(map(attrgetter("reductions"), repeats)))
        for plan, times in repeats.items():
            if times > 1:
                for reduction in plan.reductions:
                    reductions[reduction] += times - 1
        for reduction, times in reductions.items():
            if reduction.key:
                summary[reduction.key] = summary.get(reduction.key, 0) + times
        statements = sum(times for plan, times in repeats.items() if plan.reductions)
        return Reading(summary, self.errors, statements, self.dialect)


OPEN: WeakValueDictionary[tuple[str, Dialect], Source] = WeakValueDictionary()
"""What the open documents have read, by text and the dialect found, so a tree needs no second reading."""


def read(text: str, dialect: Dialect, known: Known | None = None) -> Source:
    """In the first layout that gives no error, or else in the one that gives fewest."""
    known = shared() if known is None else known
    candidates = layouts(text, dialect)
    best = Source(next(candidates), known)
    while best.error_count and (layout := next(candidates, None)):
        if best.fails_where_it_differs(layout.code):
            best = min(best, Source(layout, known), key=attrgetter("error_count"))
    return best


def _with_standard_signs(code: str, dialect: Dialect) -> str:
    for signs, usual in ((dialect.or_signs, lexer.OR_SIGNS), (dialect.not_signs, lexer.NOT_SIGNS)):
        for sign in signs or ():
            if sign not in usual:
                code = code.replace(sign, usual[0])
    return code


def _in_scope(found: list[Plan]) -> list[Plan]:
    """Plan again the statements in which the file's declarations decide whether a word is a built-in."""
    distinct = set(found)
    declared = frozenset().union(*map(attrgetter("declares"), distinct))
    hidden = frozenset().union(*map(attrgetter("hides"), distinct)) - declared
    changed = {
        plan: plans().of(plan.codes, hidden.intersection(plan.builtins), declared.intersection(plan.bare))
        for plan in (distinct if declared or hidden else ())
        if not (hidden.isdisjoint(plan.builtins) and declared.isdisjoint(plan.bare))
    }
    return [changed.get(plan, plan) for plan in found] if changed else found
