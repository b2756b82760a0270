"""Joining the phrases of a file into compound statements: DO with END, IF with ELSE, SELECT with WHEN.

Each phrase goes to the method for its role, which pushes or pops the stack of open groups.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from branchline.languages.pli.syntax import lexer
from branchline.languages.pli.syntax.groups import GroupStack, StatementGroup
from branchline.languages.pli.syntax.messages import shown
from branchline.languages.pli.syntax.phrases import ParsedStatement, Phrase, PhraseRole
from branchline.languages.pli.syntax.restrictions import MAX_NESTING

_NO_SEQUENCE = ("if_stmt", "select_group")
_RULES = {
    PhraseRole.IF: "if_stmt",
    PhraseRole.ON: "on_stmt",
    PhraseRole.THEN: "then_clause",
    PhraseRole.ELSE: "else_clause",
    PhraseRole.WHEN: "when_clause",
    PhraseRole.OTHERWISE: "otherwise_clause",
    PhraseRole.ON_UNIT: "on_unit",
}
_NO_UNIT = "this statement cannot be a unit by itself"


class BlockParser(GroupStack):
    def __init__(
        self, statements: Sequence[str], parses: Sequence[ParsedStatement], has_process: bool
    ) -> None:
        super().__init__()
        self.statements, self.parses = statements, parses
        self.errors: list[tuple[int, int, str]] = []
        """The number of a statement, the position of a token in it, and a message."""
        self.unended: list[tuple[StatementGroup, int, str]] = []
        """Each group that an outer group's END closed, with the number of that statement and its label."""
        self.read = len(parses)
        """How many statements were read."""
        self._labels: Sequence[str] = ()
        self._macro_groups: list[tuple[int, StatementGroup]] = []
        """Where each open %DO or %SELECT starts, and the group that it stands in."""
        self._macro_procedures = 0
        self._sure = True
        """False after anything that may have opened or closed a group unseen, such as an error."""
        self._member_outside = False
        """Whether a member, which may open a procedure, was included outside any."""
        self._after_directives = 0
        self._join()
        self._close_until(lambda group: group is self.root, self.read - 1)
        if self._macro_groups and not any(parsed.error for parsed in parses):
            self.errors.append((self._macro_groups[-1][0], 0, "this preprocessor group has no %END"))
        self.close_root(self.read - 1, has_process)
        for index, phrase in self.misplaced:
            self._complain(index, phrase, "this statement must be inside a procedure")

    def _join(self) -> None:
        handlers: dict[PhraseRole, Callable[[int, Phrase], None]] = {
            PhraseRole.PREFIX: self._prefix,
            PhraseRole.SIMPLE: self._statement,
            PhraseRole.DECLARATIVE: self._declarative,
            PhraseRole.MEMBERS: self._members,
            PhraseRole.IF: self._compound,
            PhraseRole.ON: self._compound,
            PhraseRole.THEN: self._unit,
            PhraseRole.ON_UNIT: self._unit,
            PhraseRole.ELSE: self._else,
            PhraseRole.WHEN: self._choice,
            PhraseRole.OTHERWISE: self._choice,
            PhraseRole.GROUP: self._group,
            PhraseRole.OPENING: self._opening,
            PhraseRole.END: self._end,
            PhraseRole.MACRO: self._macro,
            PhraseRole.MACRO_END: self._macro_end,
            PhraseRole.ASIDE: self._track_macro,
        }
        for index, parsed in enumerate(self.parses):
            if parsed.error:
                self._sure = False
            for phrase in parsed.phrases:
                handlers[phrase.role](index, phrase)
            if len(self.stack) > MAX_NESTING:
                limit = f"statements are nested past the limit of {MAX_NESTING} levels; the rest is not read"
                self.errors.append((index, 0, limit))
                self._sure, self.read = False, index + 1
                return

    def _complain(self, index: int, phrase: Phrase, message: str) -> None:
        """Report an error in the nesting, unless an earlier one may have caused it."""
        if self._sure:
            self.errors.append((index, phrase.first, message))
        self._sure = False

    def _admit(self, index: int, phrase: Phrase) -> bool:
        """Close the IF statements that this statement ends. False if no statement can stand here."""
        while self.top.rule in _NO_SEQUENCE:
            top = self.top
            # A SELECT with an error and no WHEN after it was no SELECT at all.
            if top.rule == "select_group" and (not top.broken or top.parts or phrase.broken):
                self._complain(index, phrase, "expected WHEN, OTHERWISE or END in this SELECT")
                return False
            self.close()
        return True

    def _close_until(self, is_goal: Callable[[StatementGroup], bool], last: int) -> None:
        self.settle()
        while not is_goal(self.top):
            group = self.top
            if not self.parses[last].includes:
                missing = f"this {group.keyword} has no END"
                missing = "no statement follows this clause" if group.single else missing
                self._complain(group.first, group.head, missing)
            group.broken, group.last = True, last
            self.close()
            self.settle()

    def _statement(self, index: int, phrase: Phrase) -> None:
        if self.top.rule in _NO_SEQUENCE and not self._admit(index, phrase):
            return
        top = self.top
        self._labels = ()
        top.last = index
        if phrase.symbols and (symbol := phrase.symbols[0]) != "foreign_statement":
            # After a directive that interrupted a statement, a lone semicolon is that statement's.
            is_rest = symbol == "null_stmt" and index and self.parses[index - 1].interrupted
            if not is_rest:
                top.symbols.append(symbol)
                top.parts.append((index, phrase))
        if top.single:
            self.close()

    def _declarative(self, index: int, phrase: Phrase) -> None:
        if self.top.single:
            self._complain(index, phrase, _NO_UNIT)
            self.close()
        self._statement(index, phrase)

    def _members(self, index: int, phrase: Phrase) -> None:
        before = self.parses[index - 1]
        if not index or before.interrupted or before.error or _is_directive(before):
            self._declarative(index, phrase)
        else:
            self.errors.append((index, 0, "{} cannot start a statement; should the ';' before it be ','?"))

    def _prefix(self, index: int, phrase: Phrase) -> None:
        if self._admit(index, phrase):
            self.top.drop_prefix()
            self.top.add((index, phrase))
        self._labels = lexer.names(self.statements[index], phrase.names)

    def _compound(self, index: int, phrase: Phrase) -> None:
        admitted = self._admit(index, phrase)
        self._labels = ()
        self.push(_RULES[phrase.role], index, phrase).broken |= not admitted

    def _unit(self, index: int, phrase: Phrase) -> None:
        self.push(_RULES[phrase.role], index, phrase).single = not phrase.opens

    def _else(self, index: int, phrase: Phrase) -> None:
        if self.top.rule != "if_stmt":
            if not (index and self.parses[index - 1].includes):
                advice = "a THEN with several statements needs DO; ... END;"
                self._complain(index, phrase, f"this ELSE has no IF; {advice}")
            self.push("if_stmt", index, phrase).broken = True
        self._unit(index, phrase)

    def _choice(self, index: int, phrase: Phrase) -> None:
        self.settle()
        message = None
        if self.top.rule != "select_group":
            message = "{} stands outside a SELECT"
        elif self.top.symbols[-1:] == ["otherwise_clause"]:
            message = "{} cannot follow OTHERWISE"
        self._unit(index, phrase)
        if message:
            self._complain(index, phrase, message)
            self.top.broken = True

    def _group(self, index: int, phrase: Phrase) -> None:
        admitted = self._admit(index, phrase)
        group = self.push(phrase.opens, index, phrase)
        group.broken |= not admitted
        if self._labels:
            group.labels, self._labels = self._labels, ()
            self.open_labels.update(group.labels)

    def _opening(self, index: int, phrase: Phrase) -> None:
        self._labels = lexer.names(self.statements[index], phrase.names)
        self._macro_procedures += phrase.opens == "macro_procedure"
        self._group(index, phrase)
        outer = self.stack[-2]
        if outer.single or (phrase.opens == "package" and outer is not self.root):
            self._complain(index, phrase, _NO_UNIT if outer.single else "a PACKAGE must be outermost")
            self.top.broken = True

    def _end(self, index: int, phrase: Phrase) -> None:
        self._labels = ()
        self.settle()
        while self.top.single:
            self._complain(index, phrase, "a statement is missing before END")
            self.close()
            self.settle()
        if self.top is self.root or self.top.rule == "macro_procedure":
            if not self._member_outside:
                self._complain(index, phrase, "this END has no DO, SELECT, BEGIN or PROCEDURE to close")
            return
        name = lexer.names(self.statements[index], phrase.names)[0] if phrase.names else None
        if name and not self.open_labels[name]:
            if self.parses[index - 1].includes and not self._member_outside:
                self._sure = False  # the member may have opened it
            if not self._member_outside:
                self._complain(index, phrase, f"END {shown(name)} names no open procedure, block or group")
            name = None
        while True:
            group = self.top
            is_last = name is None or name in group.labels
            group.last = index
            group.tail = phrase
            group.broken |= phrase.broken
            if name and not is_last and group.head.opens and self._sure:
                self.unended.append((group, index, name))
            if group.rule == "macro_procedure":
                group.broken = True
                self._macro_procedures -= 1
            self.close()
            if is_last:
                return
            self.settle()

    # The preprocessor

    def _macro(self, index: int, phrase: Phrase) -> None:
        self._track_macro(index, phrase)
        children = phrase.nodes[0].symbols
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
            if following and following.role is PhraseRole.ELSE:
                return False
            self.settle()
        self._member_outside |= is_include and self.top is self.root
        return is_include if self.top.single else self.top.rule != "select_group"

    def _following(self, index: int) -> Phrase | None:
        """The first phrase after the directives that start at `index`."""
        after = max(self._after_directives, index + 1)
        while after < len(self.parses) and _is_directive(self.parses[after]):
            after += 1
        self._after_directives = after
        return self.parses[after].phrases[0] if after < len(self.parses) else None

    def _track_macro(self, index: int, phrase: Phrase) -> None:
        if phrase.symbols == ("macro_end",):
            # The branches of a %IF may each open or close the same group.
            self._sure &= not self._macro_groups or self._macro_groups.pop()[1] is self._innermost_ended()
        elif phrase.has("macro_do", "macro_select"):
            self._macro_groups.append((index, self._innermost_ended()))

    def _innermost_ended(self) -> StatementGroup:
        return next((group for group in reversed(self.stack) if group.head.opens), self.root)

    def _macro_end(self, index: int, phrase: Phrase) -> None:
        if self._macro_procedures:
            self._close_until(lambda group: group.rule == "macro_procedure", index)
            self._macro_procedures -= 1
            self.top.tail, self.top.last = phrase, index
            self.close()
            return
        if not self._macro_groups:
            self._complain(index, phrase, "this %END has no %DO, %SELECT or preprocessor procedure to close")
        self._track_macro(index, phrase)
        statement = self.wrapped("macro_stmt", (index, phrase))
        if self._is_in_sequence(index, False):
            self.top.add(statement)


def _is_directive(parsed: ParsedStatement) -> bool:
    return not parsed.phrases or parsed.phrases[0].role in (PhraseRole.MACRO, PhraseRole.MACRO_END)
