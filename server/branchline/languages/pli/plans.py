"""From the codes of a statement to its plan, through a memo of bounded size."""

from __future__ import annotations

from dataclasses import replace
from itertools import chain

from branchline.cache import once
from branchline.languages.pli import lexer, recovery, restrictions, tables
from branchline.languages.pli.driver import Cut, Failure, Success, driver
from branchline.languages.pli.phrases import Phrase, Plan, Role
from branchline.languages.pli.shapes import Shape, placed, walk

MAX_MEMO_TOKENS = 1_000_000
"""The memo starts afresh when its statements hold this many tokens, which take about 100 MB."""

NOTHING: frozenset[str] = frozenset()

_ROLES = {f"{role.name.lower()}_phrase": role for role in Role} | {"macro_opening_phrase": Role.OPENING}
_OPENS = {
    "do_stmt": "do_group",
    "select_stmt": "select_group",
    "begin_stmt": "begin_block",
    "procedure_stmt": "procedure",
    "package_stmt": "package",
    "qualify_stmt": "qualify_block",
    "macro_procedure_stmt": "macro_procedure",
}
_CLAUSES = (Role.THEN, Role.ELSE, Role.WHEN, Role.OTHERWISE)
_PLAIN_DO = ("DO", "SEMICOLON")
_DECLARING = ("declaration", "macro_declaration", "label", "parameters", "ordinal_value")


class Plans:
    def __init__(self) -> None:
        self.driver = driver()
        self.codes = lexer.codes()
        self._memo: dict[str | tuple[str, frozenset[str], frozenset[str]], Plan] = {}
        self._tokens = 0
        all_columns = self.driver.tables.columns
        columns = {
            code: all_columns.get(terminals[0], []) for code, terminals in self.codes.terminals.items()
        }
        self._builtins = frozenset(code for code in columns if any(map(tables.is_builtin, columns[code])))
        family = {code: self.driver.tables.families.get(self.codes.terminals[code][0]) for code in columns}
        self._macro_builtins = frozenset(code for code in columns if family[code] == "macro_builtin")
        self._condition_verbs = {self.codes.fixed[word] for word in ("ON", "SIGNAL", "REVERT")}
        spellings = self.codes.spellings
        self._signs = {c: s[0] for c, s in spellings.items() if s[0] in lexer.OR_SIGNS + lexer.NOT_SIGNS}

    def of(self, codes: str, hidden: frozenset[str] = NOTHING, declared: frozenset[str] = NOTHING) -> Plan:
        key = (codes, hidden, declared) if hidden or declared else codes
        plan = self._memo.get(key)
        if plan is None:
            self._tokens += len(codes) + 20
            if self._tokens > MAX_MEMO_TOKENS:
                self._memo.clear()
                self._tokens = 0
            plan = self._memo[key] = self._make(codes, hidden, declared)
            plan.codes = codes
        return plan

    def _make(self, codes: str, hidden: frozenset[str], declared: frozenset[str]) -> Plan:
        fault = restrictions.too_deep(codes)
        if fault:
            return recovery.broken(codes, fault)
        result = self.driver.parse(codes, hidden, declared)
        if isinstance(result, Success):
            return self._whole(codes, result)
        return (
            self._members(codes, hidden, declared)
            or self._interrupted(codes, result, hidden, declared)
            or self._last_label(codes)
            or recovery.broken(codes, result)
        )

    def _whole(self, codes: str, result: Success) -> Plan:
        phrases = _phrases(result)
        fault = restrictions.fault(codes, phrases)
        if fault:
            return recovery.broken(codes, fault)
        used = set(codes)
        plan = Plan(
            codes,
            phrases,
            reductions=tuple(chain.from_iterable(phrase.reductions for phrase in phrases)),
            joined=result.joined,
            builtins="".join(result.builtins),
            bare="".join(result.bare),
        )
        if not used.isdisjoint(self._signs):
            plan.signs = frozenset(self._signs[code] for code in used if code in self._signs)
        if not result.named.isdisjoint(self._builtins):
            plan.hides, plan.declares = self._declared(codes, phrases)
        if not used.isdisjoint(self._condition_verbs):
            plan.conditions = tuple(at for phrase in phrases for at in phrase.find("foreign_named_condition"))
        if phrases[0].opens == "macro_procedure":
            plan.declares |= self._macro_builtins - plan.hides
        return plan

    def _declared(self, codes: str, phrases: list[Phrase]) -> tuple[frozenset[str], frozenset[str]]:
        """The built-ins' names that a statement declares as something else, and those it declares BUILTIN."""
        hides: set[str] = set()
        declares: set[str] = set()
        for phrase in phrases:
            if not phrase.has(*_DECLARING):
                continue
            builtin_until = 0
            for shape, first in phrase.walk():
                if shape.symbol in _DECLARING:
                    if _says_builtin(shape):
                        builtin_until = max(builtin_until, first + shape.size)
                    for child, position in placed(shape.children, first):
                        if child.symbol == "NAME" and codes[position] in self._builtins:
                            (declares if position < builtin_until else hides).add(codes[position])
        return frozenset(hides), frozenset(declares)

    def _members(self, codes: str, hidden: frozenset[str], declared: frozenset[str]) -> Plan | None:
        """Read `2 KEY CHAR(8), 2 AMOUNT FIXED` as the declaration that it is the middle of."""
        fixed = self.codes.fixed
        members = codes.removeprefix(fixed[","])
        has_level = members.startswith(self.codes.kinds["INTEGER"])
        if not has_level and not (codes.endswith(fixed[","]) and not codes.startswith(fixed["DCL"])):
            return None
        members = members.removesuffix(fixed[","]).removesuffix(fixed[";"])
        plan = self.of(fixed["DCL"] + members + fixed[";"], hidden, declared)
        implied = int(not codes.startswith(fixed[","]))
        if plan.error:
            error = plan.error
            moved = error._replace(position=error.position - implied)
            return recovery.broken(codes, moved) if has_level else None
        head, *others = plan.phrases
        role = Role.MEMBERS if head.role is Role.DECLARATIVE else head.role
        return replace(plan, phrases=[replace(head, role=role), *others], implied=implied)

    def _last_label(self, codes: str) -> Plan | None:
        """A member may end in a label, for whichever statement follows its %INCLUDE."""
        fixed = self.codes.fixed
        if codes[1:] != fixed[":"] or (plan := self.of(codes + fixed[";"])).error:
            return None
        label = replace(plan.phrases[0], role=Role.ASIDE)
        return Plan(codes, [label], reductions=label.reductions)

    def _interrupted(
        self, codes: str, failure: Failure, hidden: frozenset[str], declared: frozenset[str]
    ) -> Plan | None:
        """Read a statement that is right as far as a directive, or a declaration that its file cuts off."""
        fixed = self.codes.fixed
        head, rest = codes[: failure.position], codes[failure.position :]
        goes_on = head.endswith(fixed[","]) or head[1:2] == self.codes.kinds["INTEGER"]
        if not head or head[0] == fixed["%"] or not (rest.startswith(fixed["%"]) or (goes_on and not rest)):
            return None
        directive = self.of(rest) if rest else Plan("", ())
        if directive.error:
            return None
        plan = self.of(head.removesuffix(fixed[","]) + fixed[";"], hidden, declared)
        is_declaration = not plan.error and plan.phrases[-1].symbols == ("declare_stmt",)
        is_conditional = any(phrase.has("macro_if", "macro_do", "macro_end") for phrase in directive.phrases)
        if not (is_declaration or is_conditional or (rest and (plan.error or goes_on))):
            return None  # it has only lost its semicolon
        if plan.error:
            plan = replace(plan, error=None)
        asides = [replace(p, role=Role.ASIDE, first=p.first + len(head), names=()) for p in directive.phrases]
        return replace(
            plan,
            phrases=[*plan.phrases, *asides],
            reductions=(*plan.reductions, *directive.reductions),
            interrupted=True,
        )


def _says_builtin(declaration: Shape) -> bool:
    attributes = [
        child for child in declaration.children if child.symbol in ("attributes", "macro_attribute")
    ]
    return any(shape.children[0].symbol == "BUILTIN" for shape, _ in walk(attributes, 0))


def _phrases(result: Success) -> list[Phrase]:
    phrases = []
    previous = Cut("", (), 0, 0)
    for cut in result.cuts:
        reductions = result.reductions[previous.reductions : cut.reductions]
        phrase = Phrase(_ROLES[cut.rule], cut.children, reductions, previous.position)
        phrase.opens = _OPENS.get(cut.children[0], "")
        if phrase.role in (Role.PREFIX, Role.OPENING):
            phrase.names = phrase.find("label")
        elif phrase.role is Role.END and reductions[-1].children[-2] == "NAME":
            phrase.names = (cut.position - 2,)
        phrases.append(phrase)
        if phrase.role is Role.ON:
            phrases.append(Phrase(Role.ON_UNIT, first=cut.position))
        previous = cut
    *heads, last = phrases
    clause = heads[-1] if heads else None
    # A plain DO, or the BEGIN of an ON-unit, gives its statements to the clause.
    if clause and clause.role in _CLAUSES and last.opens and last.reductions[-1].children == _PLAIN_DO:
        clause.symbols += _PLAIN_DO
        clause.opens = last.opens
    elif clause and clause.role is Role.ON_UNIT and last.opens == "begin_block":
        heads[-1] = replace(last, role=Role.ON_UNIT)
    else:
        if clause and clause.role is Role.PREFIX and last.role not in (Role.SIMPLE, Role.GROUP):
            clause.role = Role.ASIDE  # a label on a declaration or directive is only a place to go to
        heads.append(last)
    return heads


@once
def plans() -> Plans:
    return Plans()
