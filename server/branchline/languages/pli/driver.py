"""Running the LALR tables over the codes of one statement.

PL/I reserves no word. Where a word could be a keyword, a built-in or a name, the readings are tried in that
order. The stack is a linked list, so going back to the last such word costs nothing.
"""

from __future__ import annotations

from itertools import chain
from typing import Any, NamedTuple

from branchline.cache import once
from branchline.languages.base import Key
from branchline.languages.pli import lexer, tables

Stack = tuple[int, Any, Any]
"""A state, its value and the stack below. A value is a symbol, or a list of values from an inlined rule."""

Reading = tuple[str, str]
"""The column of the tables for a token, and the terminal that it then is."""

_PREFERENCE = {"<pseudovariable>": 1, "NAME": 3, "<label>": 4}
"""Keywords have 0 and other built-ins 2."""
_MAX_RULES_REMEMBERED = 50_000


class Reduction:
    """A rule with its children. Equal ones are shared, so they are counted by identity, which is quick."""

    __slots__ = ("children", "key", "rule")

    def __init__(self, rule: str, children: tuple[str, ...]) -> None:
        self.rule = rule
        self.children = children
        foreign = rule.startswith("foreign_") or any(child.startswith("foreign_") for child in children)
        self.key: Key | None = None if foreign else ((), rule, children)


class Cut(NamedTuple):
    """The end of a phrase."""

    rule: str
    children: tuple[str, ...]
    reductions: int
    position: int


class Success(NamedTuple):
    reductions: list[Reduction]
    """The parse tree in postfix order."""
    cuts: list[Cut]
    joined: tuple[int, int] | None
    """The first and the end of several tokens that are one terminal: GO TO, or the text of a command."""
    builtins: set[str]
    """The codes of the words that were tried as built-ins where they could be names too."""
    bare: set[str]
    """The codes of those that were not, but would be if the file declared them BUILTIN."""
    named: set[str]
    """The codes of the keywords and built-ins that were read as names."""


class Failure(NamedTuple):
    position: int
    stack: Stack
    as_keyword: Failure | None = None
    """The earlier failure with the first word as a keyword, where it got further as a name."""


class Driver:
    def __init__(self) -> None:
        self.tables = tables.load()
        self.codes = lexer.codes()
        self._reductions: dict[tuple[str, tuple[str, ...]], Reduction] = {}
        self._productions = [self._prepared(*production) for production in self.tables.productions]
        self._viable: list[dict[str, tuple[Reading, ...]]] = [{} for _ in self.tables.actions]
        self._families = set(filter(tables.is_builtin, chain.from_iterable(self.tables.columns.values())))
        fixed = self.codes.fixed
        self._open, self._close, self._semicolon = fixed["("], fixed[")"], fixed[";"]
        self._go, self._to, self._percent = fixed["GO"], fixed["TO"], fixed["%"]
        self._end = self.codes.kinds[tables.END]

    def _prepared(self, rule: str, children: tuple[str, ...]) -> tuple[str, int, Reduction | None]:
        """Most productions always have the same children, so their reduction is made once."""
        varies = rule[0] == "_" or rule.endswith("_phrase") or rule == tables.START
        varies = varies or any(child[0] in "_<" for child in children)
        return rule, len(children), None if varies else Reduction(rule, children)

    def _readings(self, state: int, code: str) -> tuple[Reading, ...]:
        columns = self.tables.columns
        readings = [(column, t) for t in self.codes.terminals[code] for column in columns.get(t, [t])]
        readings.sort(key=lambda reading: _PREFERENCE.get(reading[0], 2 * (reading[0] in self._families)))
        actions = self.tables.actions[state]
        if "COMMAND_TEXT" in actions and code != self._semicolon:
            readings = [("COMMAND_TEXT", "COMMAND_TEXT")]
        viable = self._viable[state][code] = tuple(reading for reading in readings if reading[0] in actions)
        return viable

    def parse(self, codes: str, hidden: frozenset[str], declared: frozenset[str]) -> Success | Failure:
        """`hidden`: built-ins whose names the file uses for itself. `declared`: those it calls BUILTIN."""
        actions, viable, productions = self.tables.actions, self._viable, self._productions
        families, name = self._families, self.codes.kinds["NAME"]
        codes += self._end
        stack: Stack = (self.tables.start, None, None)
        reductions: list[Reduction] = []
        cuts: list[Cut] = []
        choices: list[tuple[int, Stack, int, int, tuple[Reading, ...]]] = []
        builtins: set[str] = set()
        bare: set[str] = set()
        named: set[str] = set()
        joined = None
        failure, as_keyword = Failure(0, stack), None
        spare = 4 * len(codes) + 200  # how many tokens may be read again
        position = 0
        while True:
            code = codes[position]
            readings = viable[stack[0]].get(code) or self._readings(stack[0], code)
            if len(readings) > 1 and not families.isdisjoint([column for column, _ in readings]):
                possible, readings = readings, self._in_scope(readings, codes, position, hidden, declared)
                if len(readings) < len(possible):
                    bare.add(code)
                if not families.isdisjoint([column for column, _ in readings]):
                    builtins.add(code)
            before = stack
            while True:
                if readings:
                    if len(readings) > 1:
                        choices.append((position, stack, len(reductions), len(cuts), readings[1:]))
                    column, terminal = readings[0]
                    action = actions[stack[0]].get(column)
                    while action is not None and action < 0:
                        rule, size, reduction = productions[~action]
                        if reduction is None:
                            stack, value = self._gather(stack, rule, size, reductions, cuts, position)
                            if rule == tables.START:
                                return Success(reductions, cuts, joined, builtins, bare, named)
                        else:
                            reductions.append(reduction)
                            value = rule
                            stack = stack[2]
                            while size > 1:
                                stack = stack[2]
                                size -= 1
                        state = actions[stack[0]][rule]
                        stack = (state, value, stack)
                        action = actions[state].get(column)
                    if action is not None:
                        if terminal != "COMMAND_TEXT" and code != self._go:
                            break
                        end = self._joined_end(terminal, codes, position)
                        if end > position:
                            joined = (position, end) if end > position + 1 else joined
                            position = end - 1
                            break
                if position > failure.position:
                    failure = Failure(position, before, as_keyword)
                if not choices or spare < 0:
                    return failure
                spare -= position - choices[-1][0] + 1
                position, stack, reduced, cut, readings = choices.pop()
                if not position:
                    as_keyword = as_keyword or failure
                # Undoing a long list, such as thousands of labels, is as dear as reading many tokens.
                spare -= sum(len(undone.children) for undone in reductions[reduced:]) // 32
                del reductions[reduced:], cuts[cut:]
                code, before = codes[position], stack
                joined = joined if joined and joined[0] < position else None
            if code != name and terminal == "NAME":
                named.add(code)
            stack = (action, terminal, stack)
            position += 1

    def _in_scope(
        self,
        readings: tuple[Reading, ...],
        codes: str,
        position: int,
        hidden: frozenset[str],
        declared: frozenset[str],
    ) -> tuple[Reading, ...]:
        """Without the built-in readings that the file's declarations, or the lack of arguments, rule out."""
        code = codes[position]
        if code in declared:
            return readings
        is_macro = self.tables.families.get(self.codes.terminals[code][0]) == "macro_builtin"
        called = codes[0] == self._percent if is_macro else codes[position + 1] == self._open
        return tuple(
            (column, terminal)
            for column, terminal in readings
            if column not in self._families or (code not in hidden and (called or "subroutine" in column))
        )

    def _joined_end(self, terminal: str, codes: str, position: int) -> int:
        """Where a terminal of several tokens ends; at `position` if it is not there after all."""
        if terminal == "GOTO":
            return position + 2 * (codes[position + 1] == self._to)
        if terminal == "COMMAND_TEXT":
            return len(codes) - 1 - (codes[-2] == self._semicolon)
        return position + 1

    def _gather(
        self, stack: Stack, rule: str, size: int, reductions: list[Reduction], cuts: list[Cut], position: int
    ) -> tuple[Stack, Any]:
        """Reduce by a production whose children vary: the stack below it, and its value."""
        values = []
        for _ in range(size):
            values.append(stack[1])
            stack = stack[2]
        if rule[0] == "_" or rule == tables.START:
            return stack, values
        found = []
        while values:
            value = values.pop()
            if type(value) is str:
                found.append(value)
            else:
                values += value
        children = tuple(found)
        if rule.endswith("_phrase"):
            cuts.append(Cut(rule, children, len(reductions), position))
            return stack, rule
        if rule == tables.ANY_BUILTIN:
            rule = self.tables.families[children[0]]
        reduction = self._reductions.get((rule, children))
        if reduction is None:
            if len(self._reductions) > _MAX_RULES_REMEMBERED:
                self._reductions.clear()
            reduction = Reduction(rule, children)
            if len(children) < 100:
                self._reductions[rule, children] = reduction
        reductions.append(reduction)
        return stack, rule

    def expected(self, stack: Stack) -> set[str]:
        """The terminals that could really come next, which are fewer than the state's look-aheads."""
        actions = self.tables.actions
        found = set()
        for column in actions[stack[0]]:
            top, action = stack, actions[stack[0]].get(column) if not column[0].islower() else None
            while action is not None and action < 0:
                rule, size, _ = self._productions[~action]
                for _ in range(size):
                    top = top[2]
                top = (actions[top[0]][rule], None, top)
                action = actions[top[0]].get(column)
            if action is not None and column[0] != "_":
                found.add(column)
        found -= self._families
        return {terminal for terminal, columns in self.tables.columns.items() if found.intersection(columns)}


@once
def driver() -> Driver:
    return Driver()
