"""Expands templates into the parts of one program."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random

from branchline.grammar.graph import Path
from branchline.grammar.rules import Grammar
from branchline.languages.pli.writer import derivation
from branchline.languages.pli.writer.layout import CLOSES_ANOTHER, MARK, UNMARK
from branchline.languages.pli.writer.odds import Odds, Unwritable
from branchline.languages.pli.writer.phrasebook import phrasebook
from branchline.languages.pli.writer.scope import Scope, Variable
from branchline.languages.pli.writer.template import Between, Call, Derivation, Either, Hole, Template

MAIN = "\x00"
"""Stands for the main procedure in a frame."""

PLACES = {
    "frame": "the whole file, around the main procedure",
    "options": "more options of the main procedure",
    "declare": "its declarations",
    "body": "its statements",
    "procedure": "its internal procedures",
    "external": "procedures beside it in a package",
    "before": "ahead of the passage, outside all its clauses",
    "after": "behind the passage, outside all its clauses",
    "use": "a statement that uses what a sequence declares, if there is a place for it",
    "entered": "a call of an ENTRY, behind the call of its procedure",
    "alone": "why the passage cannot go into a user's program",
}
"""Where `{place: text}` sends text."""

_BLANK_VALUES = {"whole": "0", "money": "0", "string": "''", "truth": "'0'B"}
"""The initial values of a variable that is declared only to be overwritten."""


@dataclass
class Bindings:
    """What the holes of one template stand for."""

    caller: Bindings | None = None
    arguments: Sequence[str] = ()
    path: Path | None = None
    values: dict[str, str] = field(default_factory=dict)
    variables: dict[str, Variable] = field(default_factory=dict)
    overwritten: set[str] = field(default_factory=set)
    turns: int = 0
    previous: str = ""
    """The symbol before the child that is being written."""

    def in_use(self) -> list[Variable]:
        return [*self.variables.values(), *(self.caller.in_use() if self.caller else ())]


class Composer:
    def __init__(self, grammar: Grammar, odds: Odds, scope: Scope, rng: Random) -> None:
        self.grammar, self.odds, self.scope, self.rng = grammar, odds, scope, rng
        self.book = phrasebook()
        self.parts: dict[str, list[str]] = {place: [] for place in PLACES}
        self.marking = False
        """Whether the next planned text is the snippet."""

    def copy(self) -> Composer:
        """To try a passage on, and to drop if it does not fit."""
        other = Composer(self.grammar, self.odds, self.scope.copy(), self.rng)
        other.parts = {place: list(texts) for place, texts in self.parts.items()}
        return other

    def phrase(self, name: str, *arguments: str) -> str:
        return self._phrase(name, Bindings(arguments=arguments))

    def fresh_phrase(self, name: str) -> str:
        """By preference, an alternative that this program has not had yet."""
        options = self.book.phrases[name]
        for _ in options:
            template = self.odds.alternative(options, self.rng)
            if id(template) not in self.scope.told:
                break
        self.scope.told.add(id(template))
        return self._expand(template, Bindings(), 0)

    def along(self, path: Path) -> str:
        """Statements that hold `path`, which is of any rule but the sequence."""
        row = self.book.row(path.rule, path.symbols)
        if row is None:
            raise Unwritable
        return self.marked(self._expand(row.template, Bindings(path=path), 0))

    def marked(self, text: str) -> str:
        marking, self.marking = self.marking, False
        return MARK + text.strip() + UNMARK if marking else text

    def end_passage(self, core: str) -> None:
        """Put `core` into the body between what it needs and what tidies up after it."""
        parts, scope = self.parts, self.scope
        tidying = [variable.fields.get("cleanup", "") for variable in reversed(scope.live)]
        parts["body"].append(" ".join([*parts["before"], core, *parts["after"], *tidying]))
        parts["before"], parts["after"], parts["use"], scope.live, scope.spent = [], [], [], [], set()

    def variable(self, kind: str, mode: str = "", user: Bindings | None = None) -> Variable:
        scope = self.scope
        known = scope.reuse(kind, mode, user.in_use() if user else (), self.rng)
        variable = known or self._declare(kind, mode)
        scope.note(variable, mode)
        if variable not in scope.live and (mode == "+" or "setup" in variable.fields):
            scope.live.append(variable)
            if mode != "+":
                self.parts["before"].append(variable.fields["setup"])
        if mode == "-":
            scope.live.remove(variable)
            scope.spent.add(variable)
        return variable

    def _declare(self, kind: str, mode: str) -> Variable:
        """A kind without a new name, such as SYSPRINT, is declared once, unless the user's file has it."""
        bindings = Bindings(values=dict(_BLANK_VALUES) if mode == "=" else {})
        text = self._expand(self.odds.alternative(self.book.variables[kind], self.rng), bindings, 0)
        name = next((value for key, value in bindings.values.items() if key.startswith("@")), "")
        if name or kind.upper() not in self.scope.theirs:
            self.parts["declare"].append(text)
        self.scope.variables.append(Variable(kind, name, bindings.values))
        return self.scope.variables[-1]

    def _phrase(self, name: str, bindings: Bindings, turn: int = 0) -> str:
        if name == "string":
            near = bindings.caller.values.values() if bindings.caller else ()
            return f"'{self.scope.sample(' '.join(near), self.rng)}'"
        if name in _CONSTANTS:
            return _CONSTANTS[name](self)
        return self._expand(self.odds.alternative(self.book.phrases[name], self.rng), bindings, turn)

    def _expand(self, template: Template, bindings: Bindings, turn: int) -> str:
        texts = []
        for part in template:
            match part:
                case str():
                    texts.append(part.replace("#", str(turn)))
                case Hole():
                    texts.append(self._hole(part, bindings, turn))
                case Between(low, high):
                    texts.append(str(self.rng.randint(low, high)))
                case Either(options):
                    texts.append(self._expand(self.odds.alternative(options, self.rng), bindings, turn))
                case Call():
                    texts.append(self._call(part, bindings, turn))
                case Derivation():
                    texts.append(self._derive(part, bindings))
        return "".join(texts)

    def _hole(self, hole: Hole, bindings: Bindings, turn: int) -> str:
        mode, name, tag, member = hole
        if not name:
            return bindings.arguments[int(tag) - 1] if int(tag) <= len(bindings.arguments) else ""
        key = ("@" if mode == "@" else "") + name + (str(turn) if tag == "#" else tag)
        if key not in bindings.values:
            if mode == "@":
                bindings.values[key] = self.scope.new_name(name, self.rng)
            elif name in self.book.variables:
                bindings.variables[key] = self.variable(name, mode, bindings)
                bindings.values[key] = bindings.variables[key].name
            else:
                bindings.values[key] = self._phrase(name, Bindings(bindings), turn)
        elif key in bindings.overwritten:
            self.scope.note(bindings.variables[key], mode)
        if mode == "=":
            bindings.overwritten.add(key)
        return bindings.variables[key].fields[member] if member else bindings.values[key]

    def _derive(self, call: Derivation, bindings: Bindings) -> str:
        if "$" in bindings.values:
            return bindings.values["$"]
        assert bindings.path
        marking, self.marking = self.marking, False
        symbols, texts = bindings.path.symbols, []
        for index, symbol in enumerate(symbols):
            turn, bindings.previous = symbols[: index + 1].count(symbol), symbols[index - 1]
            is_last = symbol not in symbols[index + 1 :]
            fills = (is_last and call.fills.get(symbol + "!")) or call.fills.get(symbol)
            if fills:
                texts.append(self._expand(fills[min(turn, len(fills)) - 1], bindings, turn).strip())
            elif symbol in self.grammar.rules:
                raise Unwritable
            else:
                texts.append(self.grammar.label(symbol))
        bindings.values["$"] = derivation.join(bindings.path.rule, symbols, texts)
        self.marking = marking
        return self.marked(bindings.values["$"])

    def _call(self, call: Call, bindings: Bindings, turn: int) -> str:
        def text(index: int, turn: int = turn) -> str:
            given = index < len(call.arguments)
            return self._expand(call.arguments[index], bindings, turn) if given else ""

        symbols = bindings.path.symbols if bindings.path else ()
        match call.name:
            case place if place in PLACES:
                sent = text(0)
                self.parts[place].append(sent)
                return ""
            case "setup" | "cleanup" | "single":
                bindings.values[call.name] = text(0)
                return ""
            case "needs":
                text(0)
                return ""
            case "each" | "list" | "others":
                bindings.turns = symbols.count(text(0))
                turns = range(1, bindings.turns + (call.name != "others"))
                return (", " if call.name == "list" else " ").join(text(1, each) for each in turns)
            case "ends":
                return text(0 if turn == 1 else 2 if turn == bindings.turns else 1)
            case "turn":
                return str(turn + int(text(0)))
            case "given":
                return text(1 if text(0) else 2)
            case "preceded":
                return text(1 if text(0) == bindings.previous else 2)
            case "many":
                return str(symbols.count(text(0)) + int(text(1) or 0))
            case "with":
                return text(1 if text(0) in symbols else 2)
            case "nth":
                return text((turn - 1) % len(call.arguments))
            case "caption":
                return self.caption(text(0))
            case "named":
                if not self.scope.claim(name := text(0)):
                    raise Unwritable
                return name
            case "braces":
                return "{" + text(0) + "}"
        arguments = [text(index) for index in range(len(call.arguments))]
        return self._phrase(call.name, Bindings(bindings, arguments), turn)

    def caption(self, expression: str) -> str:
        """`Unit cost` for BAY.UNIT_COST, and `LENGTH of carrier` for LENGTH(CARRIER)."""
        expression = re.sub(f"[{MARK}{UNMARK}]|'[^']*'", "", expression)
        names = [word for word in re.findall(r"\w+", expression) if word in self.scope.names]
        function = re.match(r"[A-Z]\w*", expression)
        name = "".join(names[-1:] if "->" in expression or "(" not in expression else names[:1])
        name = name.replace("_", " ").lower()
        if function and function[0] not in self.scope.names:
            return f"{function[0]} of {name}" if name else function[0]
        return name.capitalize() or "Value"


_CONSTANTS: dict[str, Callable[[Composer], str]] = {
    "fault": lambda composer: f"'{composer.scope.next_fault()}'",
    "subject": lambda composer: composer.scope.subject.name.upper(),
    "main": lambda _: MAIN,
    "module_name": lambda composer: next(iter(composer.scope.names)),
    "closes_another": lambda _: CLOSES_ANOTHER,
}
