"""Running the LALR tables over the token kinds of one statement.

PL/I reserves no word. Where a word could be a keyword, a built-in or a name, the three are tried in that
order, with backtracking. The stack is a linked list, so going back to the last such word costs nothing.
"""

from __future__ import annotations

from itertools import chain
from typing import Any, NamedTuple

from branchline.cache import once
from branchline.languages.base import Key
from branchline.languages.pli.syntax import lexer, tables

Stack = tuple[int, Any, Any]
"""A state, its value and the stack below. A value is a symbol, or a list of values from an inlined rule."""

TokenInterpretation = tuple[str, str]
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


class PhraseEnd(NamedTuple):
    """A finished phrase, with the number of reductions and of tokens up to its end."""

    rule: str
    children: tuple[str, ...]
    reductions: int
    position: int


class Accepted(NamedTuple):
    reductions: list[Reduction]
    """The parse tree in postfix order."""
    ends: list[PhraseEnd]
    joined: tuple[int, int] | None
    """The first and the end of several tokens that are one terminal: GO TO, or the text of a command."""
    builtins: set[str]
    """The kinds of the words that were tried as built-ins where they could be names too."""
    bare: set[str]
    """The kinds of those that were not, but would be if the file declared them BUILTIN."""
    named: set[str]
    """The kinds of the keywords and built-ins that were read as names."""


class Rejected(NamedTuple):
    position: int
    stack: Stack
    as_keyword: Rejected | None = None
    """The earlier failure with the first word as a keyword, where it got further as a name."""


class LalrParser:
    def __init__(self) -> None:
        self.tables = tables.load()
        self.token_kinds = lexer.token_kinds()
        self._reductions: dict[tuple[str, tuple[str, ...]], Reduction] = {}
        self._productions = [self._prepared(*production) for production in self.tables.productions]
        self._viable: list[dict[str, tuple[TokenInterpretation, ...]]] = [{} for _ in self.tables.actions]
        self._families = set(filter(tables.is_builtin, chain.from_iterable(self.tables.columns.values())))
        fixed = self.token_kinds.fixed
        self._open, self._close, self._semicolon = fixed["("], fixed[")"], fixed[";"]
        self._go, self._to, self._percent = fixed["GO"], fixed["TO"], fixed["%"]
        self._end = self.token_kinds.classes[tables.END]

    def _prepared(self, rule: str, children: tuple[str, ...]) -> tuple[str, int, Reduction | None]:
        """Most productions always have the same children, so their reduction is made once."""
        varies = rule[0] == "_" or rule.endswith("_phrase") or rule == tables.START
        varies = varies or any(child[0] in "_<" for child in children)
        return rule, len(children), None if varies else Reduction(rule, children)

    def _interpretations(self, state: int, kind: str) -> tuple[TokenInterpretation, ...]:
        columns = self.tables.columns
        options = [(column, t) for t in self.token_kinds.terminals[kind] for column in columns.get(t, [t])]
        options.sort(key=lambda option: _PREFERENCE.get(option[0], 2 * (option[0] in self._families)))
        actions = self.tables.actions[state]
        if "COMMAND_TEXT" in actions and kind != self._semicolon:
            options = [("COMMAND_TEXT", "COMMAND_TEXT")]
        viable = self._viable[state][kind] = tuple(option for option in options if option[0] in actions)
        return viable

    def parse(self, kinds: str, hidden: frozenset[str], declared: frozenset[str]) -> Accepted | Rejected:
        """`hidden`: built-ins whose names the file uses for itself. `declared`: those it calls BUILTIN."""
        actions, viable, productions = self.tables.actions, self._viable, self._productions
        families, name = self._families, self.token_kinds.classes["NAME"]
        kinds += self._end
        stack: Stack = (self.tables.start, None, None)
        reductions: list[Reduction] = []
        ends: list[PhraseEnd] = []
        choices: list[tuple[int, Stack, int, int, tuple[TokenInterpretation, ...]]] = []
        builtins: set[str] = set()
        bare: set[str] = set()
        named: set[str] = set()
        joined = None
        failure, as_keyword = Rejected(0, stack), None
        spare = 4 * len(kinds) + 200  # how many tokens may be read again
        position = 0
        while True:
            kind = kinds[position]
            options = viable[stack[0]].get(kind) or self._interpretations(stack[0], kind)
            if len(options) > 1 and not families.isdisjoint([column for column, _ in options]):
                possible, options = options, self._in_scope(options, kinds, position, hidden, declared)
                if len(options) < len(possible):
                    bare.add(kind)
                if not families.isdisjoint([column for column, _ in options]):
                    builtins.add(kind)
            before = stack
            while True:
                if options:
                    if len(options) > 1:
                        choices.append((position, stack, len(reductions), len(ends), options[1:]))
                    column, terminal = options[0]
                    action = actions[stack[0]].get(column)
                    while action is not None and action < 0:
                        rule, size, reduction = productions[~action]
                        if reduction is None:
                            stack, value = self._gather(stack, rule, size, reductions, ends, position)
                            if rule == tables.START:
                                return Accepted(reductions, ends, joined, builtins, bare, named)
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
                        if terminal != "COMMAND_TEXT" and kind != self._go:
                            break
                        end = self._joined_end(terminal, kinds, position)
                        if end > position:
                            joined = (position, end) if end > position + 1 else joined
                            position = end - 1
                            break
                if position > failure.position:
                    failure = Rejected(position, before, as_keyword)
                if not choices or spare < 0:
                    return failure
                spare -= position - choices[-1][0] + 1
                position, stack, reduced, ended, options = choices.pop()
                if not position:
                    as_keyword = as_keyword or failure
                # Undoing a long list, such as thousands of labels, is as dear as reading many tokens.
                spare -= sum(len(undone.children) for undone in reductions[reduced:]) // 32
                del reductions[reduced:], ends[ended:]
                kind, before = kinds[position], stack
                joined = joined if joined and joined[0] < position else None
            if kind != name and terminal == "NAME":
                named.add(kind)
            stack = (action, terminal, stack)
            position += 1

    def _in_scope(
        self,
        options: tuple[TokenInterpretation, ...],
        kinds: str,
        position: int,
        hidden: frozenset[str],
        declared: frozenset[str],
    ) -> tuple[TokenInterpretation, ...]:
        """Drop the built-ins that the file's declarations, or the lack of arguments, rule out."""
        kind = kinds[position]
        if kind in declared:
            return options
        is_macro = self.tables.families.get(self.token_kinds.terminals[kind][0]) == "macro_builtin"
        called = kinds[0] == self._percent if is_macro else kinds[position + 1] == self._open
        return tuple(
            (column, terminal)
            for column, terminal in options
            if column not in self._families or (kind not in hidden and (called or "subroutine" in column))
        )

    def _joined_end(self, terminal: str, kinds: str, position: int) -> int:
        """Where a terminal of several tokens ends; at `position` if it is not there after all."""
        if terminal == "GOTO":
            return position + 2 * (kinds[position + 1] == self._to)
        if terminal == "COMMAND_TEXT":
            return len(kinds) - 1 - (kinds[-2] == self._semicolon)
        return position + 1

    def _gather(
        self,
        stack: Stack,
        rule: str,
        size: int,
        reductions: list[Reduction],
        ends: list[PhraseEnd],
        position: int,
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
            ends.append(PhraseEnd(rule, children, len(reductions), position))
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
def lalr_parser() -> LalrParser:
    return LalrParser()
