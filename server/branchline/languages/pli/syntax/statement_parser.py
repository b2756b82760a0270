"""Parsing one statement from its token kinds, with error recovery and a memo of bounded size."""

from __future__ import annotations

from dataclasses import replace
from itertools import chain

from branchline.cache import once
from branchline.languages.pli.syntax import lexer, recovery, restrictions, table_inputs
from branchline.languages.pli.syntax.lalr import Accepted, Rejected, lalr_parser
from branchline.languages.pli.syntax.parse_nodes import ParseNode, positioned, walk
from branchline.languages.pli.syntax.phrases import ParsedStatement, Phrase, PhraseRole
from branchline.languages.pli.syntax.sites import keys_of

MAX_MEMO_TOKENS = 1_000_000
"""The memo starts afresh when its statements hold this many tokens, which take about 100 MB."""

NOTHING: frozenset[str] = frozenset()

_ROLES = {f"{role.name.lower()}_phrase": role for role in PhraseRole} | {
    "macro_opening_phrase": PhraseRole.OPENING
}
_OPENS = {
    "do_stmt": "do_group",
    "select_stmt": "select_group",
    "begin_stmt": "begin_block",
    "procedure_stmt": "procedure",
    "package_stmt": "package",
    "qualify_stmt": "qualify_block",
    "macro_procedure_stmt": "macro_procedure",
}
_CLAUSES = (PhraseRole.THEN, PhraseRole.ELSE, PhraseRole.WHEN, PhraseRole.OTHERWISE)
_PLAIN_DO = ("DO", "SEMICOLON")
_DECLARING = ("declaration", "macro_declaration", "label", "parameters", "ordinal_value")


class StatementParser:
    def __init__(self) -> None:
        self.lalr_parser = lalr_parser()
        self.token_kinds = lexer.token_kinds()
        self._memo: dict[str | tuple[str, frozenset[str], frozenset[str]], ParsedStatement] = {}
        self._tokens = 0
        all_columns = self.lalr_parser.tables.columns
        columns = {
            kind: all_columns.get(terminals[0], []) for kind, terminals in self.token_kinds.terminals.items()
        }
        self._builtins = frozenset(
            kind for kind in columns if any(map(table_inputs.is_builtin, columns[kind]))
        )
        family = {
            kind: self.lalr_parser.tables.families.get(self.token_kinds.terminals[kind][0])
            for kind in columns
        }
        self._macro_builtins = frozenset(kind for kind in columns if family[kind] == "macro_builtin")
        self._condition_verbs = {self.token_kinds.fixed[word] for word in ("ON", "SIGNAL", "REVERT")}
        spellings = self.token_kinds.spellings
        self._signs = {c: s[0] for c, s in spellings.items() if s[0] in lexer.OR_SIGNS + lexer.NOT_SIGNS}

    def parse(
        self, kinds: str, hidden: frozenset[str] = NOTHING, declared: frozenset[str] = NOTHING
    ) -> ParsedStatement:
        key = (kinds, hidden, declared) if hidden or declared else kinds
        parsed = self._memo.get(key)
        if parsed is None:
            self._tokens += len(kinds) + 20
            if self._tokens > MAX_MEMO_TOKENS:
                self._memo.clear()
                self._tokens = 0
            parsed = self._memo[key] = self._make(kinds, hidden, declared)
            parsed.kinds = kinds
        return parsed

    def _make(self, kinds: str, hidden: frozenset[str], declared: frozenset[str]) -> ParsedStatement:
        violation = restrictions.too_deep(kinds)
        if violation:
            return recovery.broken(kinds, violation)
        result = self.lalr_parser.parse(kinds, hidden, declared)
        if isinstance(result, Accepted):
            return self._whole(kinds, result)
        return (
            self._members(kinds, hidden, declared)
            or self._interrupted(kinds, result, hidden, declared)
            or self._last_label(kinds)
            or recovery.broken(kinds, result)
        )

    def _whole(self, kinds: str, result: Accepted) -> ParsedStatement:
        phrases = _phrases(result)
        violation = restrictions.violation(kinds, phrases)
        if violation:
            return recovery.broken(kinds, violation)
        used = set(kinds)
        parsed = ParsedStatement(
            kinds,
            phrases,
            keys=tuple(chain.from_iterable(keys_of(phrase.root) for phrase in phrases)),
            joined=result.joined,
            builtins="".join(result.builtins),
            bare="".join(result.bare),
        )
        if not used.isdisjoint(self._signs):
            parsed.signs = frozenset(self._signs[kind] for kind in used if kind in self._signs)
        if not result.named.isdisjoint(self._builtins):
            parsed.hides, parsed.declares = self._declared(kinds, phrases)
        if not used.isdisjoint(self._condition_verbs):
            parsed.conditions = tuple(
                at for phrase in phrases for at in phrase.find("foreign_named_condition")
            )
        if phrases[0].opens == "macro_procedure":
            parsed.declares |= self._macro_builtins - parsed.hides
        return parsed

    def _declared(self, kinds: str, phrases: list[Phrase]) -> tuple[frozenset[str], frozenset[str]]:
        """The built-ins' names that a statement declares as something else, and those it declares BUILTIN."""
        hides: set[str] = set()
        declares: set[str] = set()
        for phrase in phrases:
            builtin_until = 0
            for node, first in phrase.walk(*_DECLARING):
                if _says_builtin(node):
                    builtin_until = max(builtin_until, first + node.size)
                for child, position in positioned(node.children, first):
                    if child.symbol == "NAME" and kinds[position] in self._builtins:
                        (declares if position < builtin_until else hides).add(kinds[position])
        return frozenset(hides), frozenset(declares)

    def _members(
        self, kinds: str, hidden: frozenset[str], declared: frozenset[str]
    ) -> ParsedStatement | None:
        """Read `2 KEY CHAR(8), 2 AMOUNT FIXED` as the declaration that it is the middle of."""
        fixed = self.token_kinds.fixed
        members = kinds.removeprefix(fixed[","])
        has_level = members.startswith(self.token_kinds.classes["INTEGER"])
        if not has_level and not (kinds.endswith(fixed[","]) and not kinds.startswith(fixed["DCL"])):
            return None
        members = members.removesuffix(fixed[","]).removesuffix(fixed[";"])
        parsed = self.parse(fixed["DCL"] + members + fixed[";"], hidden, declared)
        implied = int(not kinds.startswith(fixed[","]))
        if parsed.error:
            error = parsed.error
            moved = error._replace(position=error.position - implied)
            return recovery.broken(kinds, moved) if has_level else None
        head, *others = parsed.phrases
        role = PhraseRole.MEMBERS if head.role is PhraseRole.DECLARATIVE else head.role
        return replace(parsed, phrases=[replace(head, role=role), *others], implied=implied)

    def _last_label(self, kinds: str) -> ParsedStatement | None:
        """A member may end in a label, for whichever statement follows its %INCLUDE."""
        fixed = self.token_kinds.fixed
        if kinds[1:] != fixed[":"] or (parsed := self.parse(kinds + fixed[";"])).error:
            return None
        label = replace(parsed.phrases[0], role=PhraseRole.ASIDE)
        return ParsedStatement(kinds, [label], keys=keys_of(label.root))

    def _interrupted(
        self, kinds: str, failure: Rejected, hidden: frozenset[str], declared: frozenset[str]
    ) -> ParsedStatement | None:
        """Read a statement that is right as far as a directive, or a declaration that its file cuts off."""
        fixed = self.token_kinds.fixed
        head, rest = kinds[: failure.position], kinds[failure.position :]
        goes_on = head.endswith(fixed[","]) or head[1:2] == self.token_kinds.classes["INTEGER"]
        if not head or head[0] == fixed["%"] or not (rest.startswith(fixed["%"]) or (goes_on and not rest)):
            return None
        directive = self.parse(rest) if rest else ParsedStatement("", ())
        if directive.error:
            return None
        parsed = self.parse(head.removesuffix(fixed[","]) + fixed[";"], hidden, declared)
        is_declaration = not parsed.error and parsed.phrases[-1].symbols == ("declare_stmt",)
        is_conditional = any(phrase.has("macro_if", "macro_do", "macro_end") for phrase in directive.phrases)
        if not (is_declaration or is_conditional or (rest and (parsed.error or goes_on))):
            return None  # it has only lost its semicolon
        if parsed.error:
            parsed = replace(parsed, error=None)
        asides = [
            replace(p, role=PhraseRole.ASIDE, first=p.first + len(head), names=()) for p in directive.phrases
        ]
        return replace(
            parsed,
            phrases=[*parsed.phrases, *asides],
            keys=(*parsed.keys, *directive.keys),
            interrupted=True,
        )


def _says_builtin(declaration: ParseNode) -> bool:
    attributes = [
        child for child in declaration.children if child.symbol in ("attributes", "macro_attribute")
    ]
    return any(
        node.children[0].symbol == "BUILTIN"
        for node, _ in walk(attributes, 0, "control_attribute", "macro_attribute")
    )


def _phrases(result: Accepted) -> list[Phrase]:
    phrases = []
    for root, first in positioned(result.phrases, 0):
        end = first + root.size
        phrase = Phrase(_ROLES[root.symbol], root, first, _OPENS.get(root.symbols[0], ""))
        if phrase.role in (PhraseRole.PREFIX, PhraseRole.OPENING):
            phrase.names = phrase.find("label")
        elif phrase.role is PhraseRole.END and root.children[0].symbols[-2] == "NAME":
            phrase.names = (end - 2,)
        phrases.append(phrase)
        if phrase.role is PhraseRole.ON:
            phrases.append(Phrase(PhraseRole.ON_UNIT, first=end))
    *heads, last = phrases
    clause = heads[-1] if heads else None
    # A plain DO, or the BEGIN of an ON-unit, gives its statements to the clause.
    if clause and clause.role in _CLAUSES and last.opens and last.nodes[0].symbols == _PLAIN_DO:
        root = ParseNode(clause.root.symbol, (*clause.nodes, *last.nodes[0].children))
        heads[-1] = replace(clause, root=root, opens=last.opens)
    elif clause and clause.role is PhraseRole.ON_UNIT and last.opens == "begin_block":
        heads[-1] = replace(last, role=PhraseRole.ON_UNIT)
    else:
        if (
            clause
            and clause.role is PhraseRole.PREFIX
            and last.role not in (PhraseRole.SIMPLE, PhraseRole.GROUP)
        ):
            clause.role = PhraseRole.ASIDE  # a label on a declaration or directive is only a place to go to
        heads.append(last)
    return heads


@once
def statement_parser() -> StatementParser:
    return StatementParser()
