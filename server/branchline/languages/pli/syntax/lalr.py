"""Running the LALR tables over the token kinds of one statement.

PL/I reserves no word. Where a word could be a keyword, a built-in or a name, the three are tried in that
order, with backtracking. The stack is a linked list, so going back to the last such word costs nothing.
"""

from __future__ import annotations

from itertools import chain
from typing import Any, NamedTuple

from branchline.cache import once
from branchline.languages.pli.syntax import lexer, table_inputs, tables
from branchline.languages.pli.syntax.parse_nodes import ParseNode, token
from branchline.languages.pli.syntax.priorities import NodePool

Stack = tuple[int, Any, Any]
"""A state, its value and the stack below. A value is a node, or the values of an inlined rule, last first."""

TokenInterpretation = tuple[str, str]
"""The column of the tables for a token, and the terminal that it then is."""

_PREFERENCE = {"<pseudovariable>": 1, "NAME": 3, "<label>": 4}
"""Keywords have 0 and other built-ins 2."""


class Accepted(NamedTuple):
    phrases: list[ParseNode]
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
        self.nodes = NodePool(self.tables.families)
        self._productions = [
            (
                rule,
                len(children),
                rule[0] == "_" or rule == table_inputs.START,
                any(c[0] == "_" for c in children),
            )
            for rule, children in self.tables.productions
        ]
        """The rule, its length, whether it is inlined, and whether one of its children is."""
        self._viable: list[dict[str, tuple[TokenInterpretation, ...]]] = [{} for _ in self.tables.actions]
        self._families = set(
            filter(table_inputs.is_builtin, chain.from_iterable(self.tables.columns.values()))
        )
        fixed = self.token_kinds.fixed
        self._open, self._close, self._semicolon = fixed["("], fixed[")"], fixed[";"]
        self._go, self._to, self._percent = fixed["GO"], fixed["TO"], fixed["%"]
        self._end = self.token_kinds.classes[table_inputs.END]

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
        nodes, start = self.nodes, table_inputs.START
        kinds += self._end
        stack: Stack = (0, None, None)
        choices: list[tuple[int, Stack, tuple[TokenInterpretation, ...]]] = []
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
            if (
                kind != name
                and len(options) > 1
                and not families.isdisjoint([column for column, _ in options])
            ):
                possible, options = options, self._in_scope(options, kinds, position, hidden, declared)
                if len(options) < len(possible):
                    bare.add(kind)
                if not families.isdisjoint([column for column, _ in options]):
                    builtins.add(kind)
            before = stack
            while True:
                if options:
                    if len(options) > 1:
                        choices.append((position, stack, options[1:]))
                    column, terminal = options[0]
                    action = actions[stack[0]].get(column)
                    while action is not None and action < 0:
                        rule, size, is_inlined, has_inlined = productions[~action]
                        if size == 1 and (is_inlined or not has_inlined or type(stack[1]) is not list):
                            _, value, stack = stack
                            value = value if is_inlined else nodes[rule, value]
                        else:
                            value = []
                            for _ in range(size):
                                value.append(stack[1])
                                stack = stack[2]
                            if not is_inlined:
                                children = _flattened(value) if has_inlined else value[::-1]
                                # Reducing a long list again costs as much as reading tokens again.
                                spare -= len(children) >> 5
                                value = nodes[rule, *children]
                        if rule == start:
                            return Accepted(_flattened([value]), joined, builtins, bare, named)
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
                position, stack, options = choices.pop()
                if not position:
                    as_keyword = as_keyword or failure
                kind, before = kinds[position], stack
                joined = joined if joined and joined[0] < position else None
            if kind != name and terminal == "NAME":
                named.add(kind)
            stack = (action, token(terminal), stack)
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

    def expected(self, stack: Stack) -> set[str]:
        """The terminals that could really come next, which are fewer than the state's look-aheads."""
        actions = self.tables.actions
        found = set()
        for column in actions[stack[0]]:
            top, action = stack, actions[stack[0]].get(column) if not column[0].islower() else None
            while action is not None and action < 0:
                rule, size, _, _ = self._productions[~action]
                for _ in range(size):
                    top = top[2]
                top = (actions[top[0]][rule], None, top)
                action = actions[top[0]].get(column)
            if action is not None and column[0] != "_":
                found.add(column)
        found -= self._families
        return {terminal for terminal, columns in self.tables.columns.items() if found.intersection(columns)}


def _flattened(values: list[Any]) -> list[ParseNode]:
    """The nodes in a list of values, which it uses up, in the order of the text."""
    found = []
    while values:
        value = values.pop()
        if type(value) is list:
            values += value
        else:
            found.append(value)
    return found


@once
def lalr_parser() -> LalrParser:
    return LalrParser()
