"""The stack of compound statements and clauses that are open, and the keys that each gives as it closes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cache

from branchline.grammar.graph import Context
from branchline.languages.base import Key
from branchline.languages.pli.syntax.parse_nodes import ParseNode, token
from branchline.languages.pli.syntax.phrases import Phrase, PhraseRole
from branchline.settings import MAX_DEPTH

PhraseLocation = tuple[int, Phrase]
"""The number of a statement, and one of its phrases."""

CLAUSE_OF = {
    "procedure": "procedure",
    "macro_procedure": "procedure",
    "begin_block": "begin",
    "do_group": "do",
    "then_clause": "then",
    "else_clause": "else",
    "when_clause": "when",
    "otherwise_clause": "otherwise",
    "on_unit": "on",
}
"""The rules that hold a `block`, and what each adds to its context."""

_DEFINITIONS = {"declare_stmt", "define_stmt", "qualify_block"}
_PACKAGED = _DEFINITIONS | {"procedure", "default_stmt", "macro_stmt"}
_ITEMS = {
    "program": ("external", _PACKAGED | {"package"}),
    "package": ("package_item", _PACKAGED),
    "qualify_block": ("qualify_item", _DEFINITIONS),
}
"""The rules that hold no block but items: the rule of an item, and what it can be."""

_NO_HEAD = Phrase(PhraseRole.ASIDE)
_PROCESS_HEAD = Phrase(PhraseRole.ASIDE, ParseNode("process_phrase", [token("PROCESS_LINE")]))


class StatementGroup:
    """A compound statement or a clause: a head, the parts within it, and perhaps an END."""

    tail: Phrase | None = None
    single = False
    """Whether it ends with its first statement."""
    labels: Sequence[str] = ()
    key: Key | None = None
    sequence: Key | None = None
    """The key of its parts, where they are a `block`."""

    def __init__(self, rule: str, head: Phrase, first: int, context: Context) -> None:
        self.rule = rule
        self.head = head
        self.first = self.last = first
        """The numbers of its first and last statements."""
        self.context = context
        self.broken = head.broken
        self.symbols: list[str] = []
        self.parts: list[StatementGroup | PhraseLocation] = []

    @property
    def keyword(self) -> str:
        """The word that opens it, for messages."""
        return self.head.opens.split("_")[0].upper().replace("MACRO", "preprocessor PROCEDURE")

    def add(self, part: StatementGroup | PhraseLocation) -> None:
        self.symbols.append(part.rule if isinstance(part, StatementGroup) else part[1].symbols[0])
        self.parts.append(part)

    def drop_prefix(self) -> None:
        """Remove a trailing prefix, whose statement had an error."""
        if self.symbols and self.symbols[-1] == "prefix":
            del self.symbols[-1], self.parts[-1]


@cache
def _inside(context: Context, rule: str) -> Context:
    return (*context[1 - MAX_DEPTH :], CLAUSE_OF[rule]) if rule in CLAUSE_OF else context


class GroupStack:
    def __init__(self) -> None:
        self.root = self.top = StatementGroup("block", _NO_HEAD, 0, ("procedure",))
        """A fragment's statements count as a procedure's."""
        self.stack = [self.root]
        self.open_labels: Counter[str] = Counter()
        self.closed: list[StatementGroup] = []
        self.keys: list[Key] = []
        self.misplaced: list[PhraseLocation] = []
        """Statements that a program, package or QUALIFY block cannot hold."""

    def push(self, rule: str, index: int, head: Phrase) -> StatementGroup:
        top = self.top
        is_external = (top is self.root or top.rule == "package") and CLAUSE_OF.get(rule) == "procedure"
        group = self.top = StatementGroup(
            rule, head, index, top.context if is_external else _inside(top.context, rule)
        )
        self.stack.append(group)
        return group

    def close(self) -> None:
        """End the innermost group, and then each clause and statement that ends with it."""
        stack = self.stack
        while True:
            group = stack.pop()
            parent = self.top = stack[-1]
            if group.labels:
                self.open_labels.subtract(group.labels)
            self._count(group)
            parent.last = group.last
            rule = group.rule
            if not group.broken:
                part = self.wrapped("macro_stmt", group) if rule == "macro_procedure" else group
                parent.symbols.append(part.rule)
                parent.parts.append(part)
            elif parent.single or rule in ("then_clause", "on_unit"):
                parent.broken = True
            if not (parent.single or rule in ("else_clause", "on_unit")):
                return

    def settle(self) -> None:
        """Close the open IF statements, once it is known that no ELSE follows."""
        while self.top.rule == "if_stmt":
            self.close()

    def close_root(self, last: int, has_process: bool) -> None:
        """A file with procedures and no statement to run outside them is a program, not a fragment."""
        root = self.root
        kinds = set(root.symbols) - {"null_stmt"}
        if "package" in kinds or ("procedure" in kinds and kinds <= _PACKAGED):
            root.rule = "program"
            root.head = _PROCESS_HEAD if has_process else _NO_HEAD
        root.last = last
        self._count(root)

    def wrapped(self, rule: str, part: StatementGroup | PhraseLocation) -> StatementGroup:
        """A rule with `part` as its only child."""
        first, last = (part.first, part.last) if isinstance(part, StatementGroup) else (part[0], part[0])
        group = StatementGroup(rule, _NO_HEAD, first, ())
        group.last = last
        group.add(part)
        self._count(group)
        return group

    def _count(self, group: StatementGroup) -> None:
        rule = group.rule
        self.closed.append(group)
        if rule in _ITEMS:
            self._wrap_items(group)
        group.drop_prefix()
        inner = tuple(group.symbols)
        if not inner:
            group.broken |= group.single or rule in _ITEMS
        elif rule in CLAUSE_OF or rule == "block":
            key = group.sequence = (group.context, "block", inner)
            self.keys.append(key)
            inner = ("block",)
        if not group.broken and rule != "block":
            children = group.head.symbols + inner
            key = group.key = ((), rule, children + group.tail.symbols if group.tail else children)
            self.keys.append(key)

    def _wrap_items(self, group: StatementGroup) -> None:
        item, allowed = _ITEMS[group.rule]
        held = list(zip(group.symbols, group.parts))
        group.symbols, group.parts = [], []
        for symbol, part in held:
            if symbol in allowed:
                group.add(self.wrapped(item, part))
            elif symbol not in ("null_stmt", "prefix", "macro_stmt"):
                self.misplaced.append((part.first, part.head) if isinstance(part, StatementGroup) else part)
