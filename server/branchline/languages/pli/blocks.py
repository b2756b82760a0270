"""Joining phrases into compound statements with a stack: DO with END, IF with ELSE, SELECT with WHEN."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from branchline.grammar.graph import Context
from branchline.languages.base import Key
from branchline.languages.pli.phrases import Phrase, Plan, Role
from branchline.languages.pli.restrictions import MAX_NESTING
from branchline.settings import MAX_DEPTH

Place = tuple[int, Phrase]
"""A phrase, and the number of its statement."""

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

_TOP_LEVEL = frozenset(
    ["procedure", "declare_stmt", "default_stmt", "define_stmt", "qualify_block", "macro_stmt"]
)
_ITEMS = {
    "program": ("external", _TOP_LEVEL | {"package"}),
    "package": ("package_item", _TOP_LEVEL),
    "qualify_block": ("qualify_item", frozenset(["declare_stmt", "define_stmt", "qualify_block"])),
}
_ENDED = ("procedure", "package", "qualify_block", "begin_block", "do_group", "select_group")
_WORDS = {"do_group": "DO", "select_group": "SELECT", "begin_block": "BEGIN", "qualify_block": "QUALIFY"}
_NO_HEAD = Phrase(Role.ASIDE)


class Group:
    """A compound statement or a clause: a head, the parts within it, and perhaps an END."""

    __slots__ = (
        "broken", "context", "first", "head", "key", "labels", "last", "parts", "rule", "sequence", "single",
        "symbols", "tail",
    )  # fmt: skip

    def __init__(self, rule: str, head: Phrase, first: int, context: Context) -> None:
        self.rule = rule
        self.head = head
        self.first = self.last = first
        """The numbers of its first and last statements."""
        self.context = context
        self.broken = head.broken
        self.symbols: list[str] = []
        self.parts: list[Group | Place] = []
        self.tail: Phrase | None = None
        self.single = False
        """Whether it ends with its first statement."""
        self.labels: Sequence[str] = ()
        self.key: Key | None = None
        self.sequence: Key | None = None
        """The key of its parts, where they are a `block`."""


class Blocks:
    def __init__(self, plans: Sequence[Plan], names: Mapping[int, Mapping[int, str]], process: bool) -> None:
        self.plans = plans
        self.names = names
        self.root = self.top = Group("block", _NO_HEAD, 0, ("procedure",))
        self.stack = [self.root]
        self.groups: list[Group] = []
        """Every group, in the order of their ends."""
        self.keys: list[Key] = []
        self.errors: list[tuple[int, int, str]] = []
        """The number of a statement, the position of a token in it, and a message."""
        self.read = len(plans)
        """How many statements were read."""
        self._labels: Sequence[str] = ()
        self._open_labels: dict[str, int] = {}
        self._macro_groups: list[Place] = []
        self._macro_procedures = 0
        self._sure = True
        """False after anything that may have opened or closed a group unseen, such as an error."""
        self._member_outside = False
        self._next_real = 0
        self._join()
        self._finish(process)

    def _join(self) -> None:
        handlers: dict[Role, Callable[[int, Phrase], None]] = {
            Role.PREFIX: self._prefix,
            Role.SIMPLE: self._statement,
            Role.DECLARATIVE: self._statement,
            Role.MEMBERS: self._members,
            Role.IF: self._compound,
            Role.ON: self._compound,
            Role.THEN: self._unit,
            Role.ON_UNIT: self._unit,
            Role.ELSE: self._else,
            Role.WHEN: self._choice,
            Role.OTHERWISE: self._choice,
            Role.GROUP: self._group,
            Role.OPENING: self._group,
            Role.END: self._end,
            Role.MACRO: self._macro,
            Role.MACRO_END: self._macro_end,
            Role.ASIDE: self._track_macro,
        }
        for index, plan in enumerate(self.plans):
            if plan.error:
                self._sure = False
            for phrase in plan.phrases:
                handlers[phrase.role](index, phrase)
            if len(self.stack) > MAX_NESTING:
                limit = f"statements are nested past the limit of {MAX_NESTING} levels; the rest is not read"
                self.errors.append((index, 0, limit))
                self._sure, self.read = False, index + 1
                return

    def _complain(self, index: int, phrase: Phrase, message: str) -> None:
        if self._sure and not self.plans[index].error:
            self.errors.append((index, phrase.first, message))
        self._sure = False

    # Opening and closing

    def _push(self, rule: str, index: int, head: Phrase) -> Group:
        context = self.top.context
        if rule in CLAUSE_OF and not (self.top is self.root and CLAUSE_OF[rule] == "procedure"):
            context = (*context[1 - MAX_DEPTH :], CLAUSE_OF[rule])
        group = self.top = Group(rule, head, index, context)
        self.stack.append(group)
        return group

    def _close(self) -> None:
        """End the innermost group, and then each clause and statement that ends with it."""
        while True:
            group = self.stack.pop()
            parent = self.top = self.stack[-1]
            for label in group.labels:
                self._open_labels[label] -= 1
            self._count(group)
            parent.last = group.last
            if not group.broken:
                self._add(parent, group)
            elif parent.single or group.rule in ("then_clause", "on_unit"):
                parent.broken = True
            if not (parent.single or group.rule in ("else_clause", "on_unit")):
                return

    def _add(self, parent: Group, group: Group) -> None:
        if group.rule == "macro_procedure":
            group = self._wrapped("macro_stmt", group.rule, group)
        parent.symbols.append(group.rule)
        parent.parts.append(group)

    def _count(self, group: Group) -> None:
        rule = group.rule
        self.groups.append(group)
        if rule in _ITEMS:
            self._wrap_items(group)
        if group.symbols and group.symbols[-1] == "prefix":
            self._drop_prefix(group)
        inner = tuple(group.symbols)
        if inner and (rule in CLAUSE_OF or rule == "block"):
            group.sequence = (group.context, "block", inner)
            self.keys.append(group.sequence)
            inner = ("block",)
        elif not inner and (group.single or rule in _ITEMS):
            group.broken = True
        if not group.broken and rule != "block":
            group.key = ((), rule, group.head.symbols + inner + (group.tail.symbols if group.tail else ()))
            self.keys.append(group.key)

    def _drop_prefix(self, group: Group) -> None:
        """The statement that it stood before is lost."""
        del group.symbols[-1], group.parts[-1]

    def _wrapped(self, rule: str, symbol: str, part: Group | Place) -> Group:
        group = Group(rule, _NO_HEAD, part.first if isinstance(part, Group) else part[0], ())
        group.last = part.last if isinstance(part, Group) else part[0]
        group.symbols, group.parts = [symbol], [part]
        self._count(group)
        return group

    def _wrap_items(self, group: Group) -> None:
        item, allowed = _ITEMS[group.rule]
        parts: list[Group | Place] = []
        for symbol, part in zip(group.symbols, group.parts):
            if symbol in allowed:
                parts.append(self._wrapped(item, symbol, part))
            elif symbol not in ("null_stmt", "prefix"):
                place = (part.first, part.head) if isinstance(part, Group) else part
                self._complain(*place, "this statement must be inside a procedure")
        group.symbols, group.parts = [item] * len(parts), parts

    def _settle(self) -> None:
        """No ELSE follows, so the open IF statements are whole."""
        while self.top.rule == "if_stmt":
            self._close()

    def _admit(self, index: int, phrase: Phrase) -> bool:
        """Make ready for a statement; False where none can stand."""
        self._settle()
        if self.top.rule != "select_group":
            return True
        if self.top.broken and not self.top.parts and not phrase.broken:
            self._close()  # what had the error was no SELECT after all
            return self._admit(index, phrase)
        self._complain(index, phrase, "expected WHEN, OTHERWISE or END in this SELECT")
        return False

    # The phrases

    def _statement(self, index: int, phrase: Phrase) -> None:
        top = self.top
        if top.rule in _NO_SEQUENCE:
            if not self._admit(index, phrase):
                return
            top = self.top
        self._labels = ()
        top.last = index
        if top.single and phrase.role is not Role.SIMPLE and phrase.role is not Role.MACRO:
            self._complain(index, phrase, "this statement cannot be a unit by itself")
        elif not phrase.broken and not (index and self._is_rest(index, phrase)):
            top.symbols.append(phrase.symbols[0])
            top.parts.append((index, phrase))
        if top.single:
            self._close()

    def _is_rest(self, index: int, phrase: Phrase) -> bool:
        """Whether this is the `;` of a statement that a directive interrupted."""
        return phrase.symbols[0] == "null_stmt" and self.plans[index - 1].interrupted

    def _prefix(self, index: int, phrase: Phrase) -> None:
        if self._admit(index, phrase):
            if self.top.symbols[-1:] == ["prefix"]:
                self._drop_prefix(self.top)
            self.top.symbols.append("prefix")
            self.top.parts.append((index, phrase))
        self._labels = [self.names[index][position] for position in phrase.names]

    def _members(self, index: int, phrase: Phrase) -> None:
        before = self.plans[index - 1]
        if index and not before.interrupted and not _is_directive(before) and not before.error:
            self.errors.append(
                (index, 0, "a level number cannot start a statement; should the ';' before it be ','?")
            )
        else:
            self._statement(index, phrase)

    def _compound(self, index: int, phrase: Phrase) -> None:
        admitted = self._admit(index, phrase)
        self._labels = ()
        self._push("if_stmt" if phrase.role is Role.IF else "on_stmt", index, phrase).broken |= not admitted

    def _unit(self, index: int, phrase: Phrase) -> None:
        self._push(_UNITS[phrase.role], index, phrase).single = not phrase.opens

    def _else(self, index: int, phrase: Phrase) -> None:
        if self.top.rule != "if_stmt":
            if not (index and _includes(self.plans[index - 1])):
                self._complain(
                    index, phrase, "this ELSE has no IF; a THEN with several statements needs DO; ... END;"
                )
            self._push("if_stmt", index, phrase).broken = True
        self._unit(index, phrase)

    def _choice(self, index: int, phrase: Phrase) -> None:
        self._settle()
        placed = self.top.rule == "select_group"
        if not placed:
            self._complain(index, phrase, "{} stands outside a SELECT")
        elif self.top.symbols[-1:] == ["otherwise_clause"]:
            self._complain(index, phrase, "{} cannot follow OTHERWISE")
            placed = False
        self._unit(index, phrase)
        self.top.broken |= not placed

    def _group(self, index: int, phrase: Phrase) -> None:
        admitted = self._admit(index, phrase)
        if phrase.role is Role.OPENING:
            self._labels = [self.names[index][position] for position in phrase.names]
            self._macro_procedures += phrase.opens == "macro_procedure"
            if self.top.single:
                admitted = False
                self._complain(index, phrase, "this statement cannot be a unit by itself")
            if phrase.opens == "package" and self.top is not self.root:
                admitted = False
                self._complain(index, phrase, "a PACKAGE cannot stand inside a procedure or group")
        group = self._push(phrase.opens, index, phrase)
        group.broken |= not admitted
        group.labels, self._labels = self._labels, ()
        for label in group.labels:
            self._open_labels[label] = self._open_labels.get(label, 0) + 1

    def _end(self, index: int, phrase: Phrase) -> None:
        self._settle()
        while self.top.single:
            self._complain(index, phrase, "a statement is missing before END")
            self._close()
            self._settle()
        name = self.names[index][phrase.names[0]] if phrase.names else None
        if self.top is self.root or self.top.rule == "macro_procedure":
            if not self._member_outside:
                self._complain(index, phrase, "this END has no DO, SELECT, BEGIN or PROCEDURE to close")
            return
        if name and not self._open_labels.get(name):
            if not self._member_outside:
                self._complain(index, phrase, f"END {name} names no open procedure, block or group")
            name = None
        while True:
            group = self.top
            is_last = name is None or name in group.labels
            group.last = index
            group.broken |= phrase.broken or group.rule == "macro_procedure"
            self._macro_procedures -= group.rule == "macro_procedure"
            group.tail = phrase if is_last or group.rule != "do_group" else None
            self._close()
            if is_last:
                return
            self._settle()

    # The preprocessor

    def _macro(self, index: int, phrase: Phrase) -> None:
        self._track_macro(index, phrase)
        children = phrase.reductions[-1].children
        if children[0] != "PERCENT":
            if not self._macro_procedures and not self._member_outside and self.top is not self.root:
                self._complain(index, phrase, "{} can stand only in a preprocessor procedure")
            self._statement(index, phrase)
        elif self._is_in_sequence(index, "include_directive" in children):
            self._statement(index, phrase)

    def _is_in_sequence(self, index: int, is_include: bool) -> bool:
        """A directive leaves no statement behind, so it can stand where no statement can."""
        if self.top.rule == "if_stmt":
            following = self._following(index)
            if following and following.role is Role.ELSE:
                return False
            self._settle()
        self._member_outside |= is_include and self.top is self.root
        return is_include if self.top.single else self.top.rule != "select_group"

    def _following(self, index: int) -> Phrase | None:
        """The first phrase after the directives that start at `index`."""
        self._next_real = max(self._next_real, index + 1)
        while self._next_real < len(self.plans) and _is_directive(self.plans[self._next_real]):
            self._next_real += 1
        return self.plans[self._next_real].phrases[0] if self._next_real < len(self.plans) else None

    def _track_macro(self, index: int, phrase: Phrase) -> None:
        if phrase.has("macro_do", "macro_select"):
            self._macro_groups.append((index, phrase))
        elif phrase.symbols == ("macro_end",) and self._macro_groups:
            self._macro_groups.pop()
        # The branches of a %IF may each open or close the same group.
        self._sure &= not phrase.has("macro_if", "macro_select", "foreign_directive")

    def _macro_end(self, index: int, phrase: Phrase) -> None:
        if self._macro_procedures:
            self._close_until(lambda group: group.rule == "macro_procedure", index)
            self._macro_procedures -= 1
            self.top.tail, self.top.last = phrase, index
            self._close()
            return
        if not self._macro_groups and not any(plan.error for plan in self.plans[max(0, index - 200) : index]):
            self.errors.append((index, 0, "this %END has no %DO, %SELECT or preprocessor procedure to close"))
        self._track_macro(index, phrase)
        statement = self._wrapped("macro_stmt", "macro_end", (index, phrase))
        if self._is_in_sequence(index, False):
            self._add(self.top, statement)

    # The end of the file

    def _close_until(self, is_goal: Callable[[Group], bool], last: int) -> None:
        self._settle()
        while not is_goal(self.top):
            group = self.top
            if not _includes(self.plans[last]):
                word = _WORDS.get(group.head.opens, group.rule.split("_")[-1].upper())
                missing = "no statement follows this clause" if group.single else f"this {word} has no END"
                self._complain(group.first, group.head, missing)
            group.broken, group.last = True, last
            self._close()
            self._settle()

    def _finish(self, process: bool) -> None:
        root = self.root
        self._close_until(lambda group: group is root, self.read - 1)
        if self._macro_groups and not any(plan.error for plan in self.plans):
            self.errors.append((self._macro_groups[-1][0], 0, "this preprocessor group has no %END"))
        kinds = set(root.symbols) - {"null_stmt"}
        if kinds & {"procedure", "package"} and (kinds <= _ITEMS["program"][1] or "package" in kinds):
            root.rule = "program"
            root.head = Phrase(Role.ASIDE, ("PROCESS_LINE",) * process)
        root.last = self.read - 1
        self._count(root)


_NO_SEQUENCE = ("if_stmt", "select_group")
_UNITS = {
    Role.THEN: "then_clause",
    Role.ELSE: "else_clause",
    Role.WHEN: "when_clause",
    Role.OTHERWISE: "otherwise_clause",
    Role.ON_UNIT: "on_unit",
}


def _is_directive(plan: Plan) -> bool:
    return not plan.phrases or plan.phrases[0].role in (Role.MACRO, Role.MACRO_END)


def _includes(plan: Plan) -> bool:
    return any(phrase.has("include_directive") for phrase in plan.phrases)
