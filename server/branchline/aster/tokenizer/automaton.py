"""Which token may come next: a pushdown automaton over the schema, for constrained decoding."""

from functools import lru_cache
from typing import NamedTuple

from branchline.aster.tokenizer.schema import CLOSE, LEAVES, OPENED_BY, RULES, STARTERS, Field, Rule
from branchline.aster.tokenizer.vocabulary import END_OF_SPELLING, START, Vocabulary

# How far a field has come: not begun, owed a value, owed the second of a pair, or free to repeat or end.
_NEW, _FIRST, _SECOND, _MORE = range(4)
# What encloses a node.
_LOOP, _FUNCTION, _TARGET = 1, 2, 4
_NEEDS = {
    "Break": _LOOP,
    "Continue": _LOOP,
    "Return(": _FUNCTION,
    "Yield(": _FUNCTION,
    "YieldFrom": _FUNCTION,
}
# What is owed: syntax, a content subtoken, or the rest of its spelling.
_SYNTAX, _CONTENT, _SPELLING = range(3)
_RULES = RULES | {"": Rule("", (Field(("module",), ("module",), True, False, ""),), False)}

_Stack = tuple[tuple[str, int, int, int], ...]  # node, field number, progress, enclosure


class State(NamedTuple):
    stack: _Stack
    owed: int

    @property
    def finished(self) -> bool:
        return self.stack == (("", 1, _NEW, 0),)


INITIAL = State((("", 0, _NEW, 0),), _SYNTAX)


class Automaton:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self.advance = lru_cache(maxsize=1 << 16)(self._advance)

    def _advance(self, state: State, token: int) -> State | None:
        """The state after `token`, or None if no program goes on that way."""
        piece = self._vocabulary.piece(token)
        if piece is None:
            if state.owed == _SYNTAX or token == START:
                return None
            return State(state.stack, _SYNTAX if token == END_OF_SPELLING else _SPELLING)
        if state.owed != (_SYNTAX if piece.syntax else _CONTENT):
            return None
        stack, atom = state.stack, ""
        for atom in piece.syntax.split():
            if not (stack := _shift(stack, atom)):
                return None
        return State(stack, _CONTENT if atom in LEAVES and piece.content is None else _SYNTAX)


def _shift(stack: _Stack, atom: str) -> _Stack:
    """The stack after `atom`; empty if it cannot come here."""
    while stack:
        (node, at, progress, enclosure), stack = stack[-1], stack[:-1]
        rule = _RULES[node]
        for number, field in enumerate(rule.fields[at:], at):
            if progress == _NEW and field.label:
                if atom == field.label:
                    return (*stack, (node, number, _FIRST, enclosure))
            elif atom in STARTERS[_sort(field, progress, enclosure)]:
                if len(field.sorts) == 2 and progress != _SECOND:
                    stack += ((node, number, _SECOND, enclosure),)
                else:
                    stack += (
                        (node, number, _MORE, enclosure)
                        if field.repeated
                        else (node, number + 1, _NEW, enclosure),
                    )
                inside = _enclosure(node, field, enclosure)
                if _NEEDS.get(atom, 0) & ~inside:
                    return ()
                return (*stack, (OPENED_BY[atom].node, 0, _NEW, inside)) if atom in OPENED_BY else stack
            if progress in (_FIRST, _SECOND) or (progress == _NEW and field.required):
                return ()
            progress = _NEW
        if rule.closed:
            return stack if atom == CLOSE else ()
    return ()


def _sort(field: Field, progress: int, enclosure: int) -> str:
    return "target" if enclosure & _TARGET and field.names == ("elts",) else field.sorts[progress == _SECOND]


def _enclosure(node: str, field: Field, outer: int) -> int:
    name = field.names[0]
    if name == "body" and node in ("FunctionDef", "AsyncFunctionDef", "Lambda", "ClassDef"):
        return 0 if node == "ClassDef" else _FUNCTION
    if name == "body" and node in ("For", "AsyncFor", "While"):
        return outer | _LOOP
    if field.sorts[0] == "target":
        return outer | _TARGET
    return outer if name == "elts" else outer & ~_TARGET
