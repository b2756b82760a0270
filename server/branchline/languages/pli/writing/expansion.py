"""From a derivation tree to text: by the rule's own writer, by its template, or as the grammar spells it."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, TypeVar

from branchline.languages.derivation import DerivationTree, Unwritable
from branchline.languages.pli.writing import template
from branchline.languages.pli.writing.composer import PARTS, Composer, ProgramKind, Resource
from branchline.languages.pli.writing.formatting import MARK, UNMARK, join
from branchline.languages.pli.writing.library import library
from branchline.languages.pli.writing.template import Template
from branchline.languages.pli.writing.variables import Purpose, Variable

_Function = TypeVar("_Function")

WRITERS: dict[str, Callable[[Composer, DerivationTree], str]] = {}
"""The rules that need more than their spelling."""
HOLES: dict[str, Callable[..., str]] = {}
"""The holes that code fills. Each takes the composer, and then the text of each argument."""

_SCALARS = {
    "count": ("count", "FIXED BINARY(31)"),
    "amount": ("amount", "FIXED DECIMAL(9,2)"),
    "real": ("amount", "FLOAT BINARY(53)"),
    "digits": ("amount", "PICTURE '9999V99'"),
    "size": ("size", "FIXED BINARY(31)"),
    "status": ("status", "FIXED BINARY(31)"),
    "text": ("label", "CHARACTER(40) VARYING"),
    "field": ("label", "CHARACTER(20)"),
    "line": ("buffer", "CHARACTER(80)"),
    "flag": ("flag", "BIT(1)"),
    "mask": ("mask", "BIT(8)"),
    "complex": ("complex", "COMPLEX FLOAT BINARY(53)"),
    "wide": ("wide", "WIDECHAR(30) VARYING"),
    "utf": ("utf", "UCHAR(30) VARYING"),
}
"""The role of the name, and the attributes, of each scalar that a template can ask for by one word."""
_ACCESSES = {"read": "", "set": "=", "update": "&"}
_DISTINCT = frozenset({"prefix_condition", "condition"})
"""One list never names one of these twice."""


def registered(registry: dict[str, Any], *names: str) -> Callable[[_Function], _Function]:
    def register(function: _Function) -> _Function:
        registry.update(dict.fromkeys(names, function))
        return function

    return register


def write(composer: Composer, tree: DerivationTree) -> str:
    if writer := WRITERS.get(tree.symbol):
        return writer(composer, tree)
    if tree.is_terminal:
        return _spell_terminal(composer, tree.symbol)
    inline = library().inline
    if tree.symbol in inline:
        tree.expand(lambda symbols: inline.find(tree.symbol, symbols) is not None)
        if (found := inline.find(tree.symbol, tree.symbols)) is not None:
            if tree.route and not template.spells_the_tree(found):
                raise Unwritable(tree.symbol)
            return fill(composer, found, tree)
    return spell(composer, tree)


def spell(composer: Composer, tree: DerivationTree, **texts: str | Sequence[str]) -> str:
    """Its children in order. `texts` gives those of a symbol; the others are written in their turn."""
    children, seen = tree.children, set[str]()
    for child in sorted(children, key=lambda child: not child.route):
        if child.symbol in _DISTINCT and child.symbol not in texts:
            child.expand(lambda symbols: symbols[0].removeprefix("NO") not in seen)
            seen.add(child.symbols[0].removeprefix("NO"))
    given = {symbol: iter([each] if isinstance(each, str) else each) for symbol, each in texts.items()}
    written = [next(given[c.symbol]) if c.symbol in given else write(composer, c) for c in children]
    return join(tree.symbol, tree.symbols, written)


def _spell_terminal(composer: Composer, symbol: str) -> str:
    terminal = composer.engine.language.grammar.terminals[symbol]
    if terminal.literal:
        return terminal.label
    if symbol.lower() not in library().phrases and symbol.lower() not in HOLES:
        raise Unwritable(f"no constant is known for {symbol}")
    return _Expansion(composer).call(symbol.lower(), ())


def fill(
    composer: Composer, text: Template | str, tree: DerivationTree | None = None, *, marks: bool = False
) -> str:
    """The text of a template. `{$}` spells `tree`, which is the snippet if it `marks`."""
    return _Expansion(composer, tree, marks).text(_parsed(text) if isinstance(text, str) else text)


_parsed = cache(template.parse)


@dataclass
class _Expansion:
    composer: Composer
    tree: DerivationTree | None = None
    marks: bool = False
    arguments: Sequence[str] = ()
    turn: int = 1
    values: dict[str, str] = field(default_factory=dict)
    """What each hole stands for."""
    variables: dict[str, Variable] = field(default_factory=dict)
    resources: dict[str, Resource] = field(default_factory=dict)

    def text(self, parts: Template) -> str:
        return "".join(
            part.replace("#", str(self.turn)) if isinstance(part, str) else self._part(part) for part in parts
        )

    def _part(self, part: template.Part) -> str:
        rng = self.composer.rng
        match part:
            case template.Between(low, high):
                return str(rng.randint(low, high))
            case template.Either(options):
                return self.text(rng.choice(options))
            case template.Spelling(fills):
                if "$" not in self.values:
                    spelled = self.values["$"] = self._spelling(fills)
                    return MARK + spelled + UNMARK if self.marks else spelled
                return self.values["$"]
            case template.Directive(name, arguments):
                return self._directive(name, arguments)
        return self._hole(part)

    def _spelling(self, fills: Mapping[str, Sequence[Template]]) -> str:
        assert self.tree
        texts: dict[str, list[str]] = {}
        for symbol, turns in fills.items():
            children = self.tree.all(symbol.rstrip("!"))
            if symbol.endswith("!"):
                continue
            for turn, child in enumerate(children, 1):
                is_last = turn == len(children) and f"{symbol}!" in fills
                chosen = fills[f"{symbol}!"][0] if is_last else turns[min(turn, len(turns)) - 1]
                has_choices = child.route and len(self.composer.choices.productions.basis(symbol)) > 1
                is_planned = has_choices or len(child.route) > 1
                texts.setdefault(symbol, []).append(
                    write(self.composer, child) if is_planned else replace(self, turn=turn).text(chosen)
                )
        return spell(self.composer, self.tree, **texts)

    def _hole(self, hole: template.TemplateHole) -> str:
        tag = str(self.turn) if hole.tag == "#" else hole.tag
        if not hole.name:
            return "".join(self.arguments[int(tag) - 1 : int(tag)])
        key, composer = f"{'@' * (hole.mode == '@')}{hole.name}{tag}", self.composer
        if hole.mode != "@" and hole.name in _SCALARS:
            return self._scalar(key, hole.mode, *_SCALARS[hole.name])
        if hole.mode != "@" and hole.name in library().resources:
            if key not in self.resources:
                self.resources[key] = self._resource(hole.name, hole.mode)
            return self.resources[key].fields[hole.field] if hole.field else self.resources[key].name
        if key not in self.values:
            self.values[key] = composer.names.new(hole.name) if hole.mode == "@" else self.call(hole.name, ())
        return self.values[key]

    def call(self, name: str, arguments: Sequence[str]) -> str:
        if name in HOLES:
            return HOLES[name](self.composer, *arguments)
        phrase = self.composer.rng.choice(library().phrases[name])
        return _Expansion(self.composer, self.tree, False, arguments, self.turn).text(phrase)

    def _scalar(self, key: str, mode: str, role: str, attributes: str) -> str:
        """Templates have variables of their own, so that they can rely on their values."""
        composer = self.composer
        if composer.position.is_external:
            raise Unwritable("the variable would be out of sight")
        variable = self.variables.get(key)
        if variable is None:
            unchanged = [
                each
                for each in composer.variables.leaves
                if each.purpose is Purpose.FIXTURE
                and each.is_input
                and each.type.text == attributes
                and each not in (*self.variables.values(), *composer.in_statement)
            ]
            variable = self.variables[key] = (
                composer.rng.choice(unchanged)
                if unchanged and not mode
                else composer.variables.declare(attributes, purpose=Purpose.FIXTURE, is_read=True, role=role)
            )
        elif not mode:
            composer.note(variable, writes=False)
            return variable.name
        if mode != "=":
            composer.note(variable, writes=False)
        if mode:
            composer.note(variable, writes=True, certain=False)
        return variable.name

    def _resource(self, kind: str, mode: str) -> Resource:
        """With `+` the statement itself sets it up, and with `-` it tears it down."""
        composer = self.composer
        others = self.resources.values()
        found = [each for each in (*composer.live, *composer.resources) if each.kind == kind]
        found = [each for each in found if each not in others]
        if found and mode not in ("+", "-"):
            return found[-1]
        expansion = _Expansion(composer)
        with composer.at(sequence=composer.new_sequence(), loops=(), in_group=False, is_external=False):
            declaration = expansion.text(composer.rng.choice(library().resources[kind]))
        fields = expansion.values
        composer.send("declare", declaration)
        resource = Resource(kind, next((text for key, text in fields.items() if key[0] == "@"), ""), fields)
        setup, use, cleanup = (fields.get(f"{step}:", "") for step in ("setup", "use", "cleanup"))
        if mode == "+":
            is_sure = len(composer.position.clauses) == 1
            composer.send("after", f"{use} {cleanup}" * is_sure)
        elif mode == "-":
            if composer.style.runnable and composer.position.trips > 1:
                raise Unwritable("it would be torn down twice")
            composer.send("before", f"{setup} {use}")
        else:
            composer.send("before", setup)
            composer.send("after", cleanup)
            composer.journal.append(composer.live if setup or cleanup else composer.resources, resource)
        return resource

    def _directive(self, name: str, arguments: Sequence[Template]) -> str:
        symbols = self.tree.symbols if self.tree else ()

        def text(index: int, turn: int = self.turn) -> str:
            return replace(self, turn=turn).text(arguments[index]) if index < len(arguments) else ""

        match name:
            case "with":
                return text(1 if text(0) in symbols else 2)
            case "given":
                return text(1 if text(0) else 2)
            case "many":
                return str(symbols.count(text(0)) + int(text(1) or 0))
            case "turn":
                return str(self.turn + int(text(0)))
            case "nth":
                return text((self.turn - 1) % len(arguments))
            case "each" | "list" | "others":
                turns = range(1, symbols.count(text(0)) + (name != "others"))
                return (", " if name == "list" else " ").join(text(1, turn) for turn in turns)
            case "read" | "set" | "update":
                key = f"{text(1) or len(self.variables)}:"
                known = self.variables.get(key)
                return self._scalar(key, _ACCESSES[name], "", known.type.text if known else text(0))
            case "setup" | "use" | "cleanup":
                self.values[f"{name}:"] = text(0)
            case "needs":
                text(0)
            case _ if name in PARTS:
                self._send(name, lambda: text(0))
            case _:
                return self.call(name, [text(index) for index in range(len(arguments))])
        return ""

    def _send(self, part: str, text: Callable[[], str]) -> None:
        composer = self.composer
        is_whole_file = part in ("frame", "options", "external", "process")
        if is_whole_file and composer.kind is ProgramKind.INSERTION:
            raise Unwritable("it needs a file of its own")
        if (
            is_whole_file
            and part != "process"
            and (composer.kind is not ProgramKind.MAIN or composer.parts["frame"])
        ):
            raise Unwritable("the program has another frame")
        if part in ("before", "after"):
            with composer.at(is_external=False):
                composer.send(part, text())
            return
        with composer.at(
            sequence=composer.new_sequence(), loops=(), is_external=part in ("external", "frame")
        ):
            written = text()
        if not (part == "process" and written in composer.parts[part]):
            composer.send(part, written)


@registered(HOLES, "outside")
def _outside(composer: Composer, _: str = "") -> str:
    composer.require_outside()
    return ""


@registered(HOLES, "in_sight")
def _in_sight(composer: Composer) -> str:
    """Not empty if the outer procedure can use what is declared here."""
    return "" if composer.position.in_inner_block or composer.is_self_contained else "yes"


@registered(HOLES, "named")
def _named(composer: Composer, name: str) -> str:
    if not composer.names.claim(name):
        raise Unwritable(f"{name} is taken")
    return name


@registered(HOLES, "caption")
def _caption(_: Composer, text: str) -> str:
    words = re.findall(r"[A-Z][A-Z0-9_]*", text.partition("(")[0].rpartition(".")[2].rpartition(">")[2])
    return (words[0] if words else "Result").replace("_", " ").capitalize()


@registered(HOLES, "braces")
def _braces(_: Composer, text: str) -> str:
    return f"{{{text}}}"
