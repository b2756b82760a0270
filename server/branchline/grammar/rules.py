"""Reading a `.lark` file as one regular expression for each rule."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from branchline.errors import BranchlineError
from branchline.grammar.expression import (
    EMPTY,
    Expression,
    Longest,
    Repeat,
    Series,
    Symbol,
    choice,
    nullable,
    optional,
    repeat,
    series,
    symbols,
)

if TYPE_CHECKING:
    from lark import Tree

    from branchline.grammar.lark_internals import TerminalDefinition


@dataclass(frozen=True)
class Terminal:
    label: str
    """What a diagram shows: the first spelling of a keyword or sign, else the terminal's name."""
    pattern: str | None
    """Its regular expression; None after `%declare`."""
    literal: bool = False
    """Whether the label spells it."""


@dataclass(frozen=True)
class Grammar:
    """The rules that have a diagram, from the start rule on, and the terminals, under lark's own names."""

    start: str
    rules: Mapping[str, Expression]
    terminals: Mapping[str, Terminal]

    @cached_property
    def users(self) -> Mapping[str, Sequence[str]]:
        """For each symbol, the rules that have it as a node."""
        users: dict[str, list[str]] = {}
        for rule, expression in self.rules.items():
            for symbol in set(symbols(expression)):
                users.setdefault(symbol, []).append(rule)
        return users

    def with_choices(self, choices: Mapping[str, Mapping[str, str]]) -> Grammar:
        """With one more rule for each entry: a choice of new terminals, which are given with their labels."""
        rules = {name: choice(map(Symbol, labels)) for name, labels in choices.items()}
        terminals = {
            symbol: Terminal(label, None) for labels in choices.values() for symbol, label in labels.items()
        }
        return Grammar(self.start, {**self.rules, **rules}, {**terminals, **self.terminals})

    def is_punctuation(self, symbol: str) -> bool:
        return self.label(symbol) in "()[]{},;:"

    def label(self, symbol: str) -> str:
        return self.terminals[symbol].label if symbol in self.terminals else symbol


def grammar_error(source: str, error: Exception) -> BranchlineError:
    cause = str(error).strip().split("\n")[0].rstrip(":") or type(error).__name__
    return BranchlineError(f"{source} is not a usable grammar: {cause}")


def read_grammar(text: str, source: str = "<grammar>") -> Grammar:
    """The start rule is `start`, or else the first."""
    from branchline.grammar.lark_internals import LOADING_ERRORS, Definitions

    try:
        definitions = Definitions(text, source)
    except LOADING_ERRORS as error:
        raise grammar_error(source, error) from None
    trees = definitions.rules()
    if not trees:
        raise BranchlineError(f"{source} is not a usable grammar: it has no rule")
    terminals = {name: _terminal(name, definition) for name, definition in definitions.terminals().items()}
    start = "start" if "start" in trees else next(iter(trees))
    converter = _Converter(trees, start)
    found: dict[str, Expression] = {}
    pending = [start]
    while pending:
        name = pending.pop()
        if name in trees and name not in found:
            found[name] = converter.convert(trees[name])
            pending.extend(symbols(found[name]))
    return Grammar(start, {name: found[name] for name in trees if name in found}, terminals)


def _terminal(name: str, definition: TerminalDefinition | None) -> Terminal:
    if definition is None:
        return Terminal(name, None)
    pattern, (first, *others), is_choice_of_strings = definition
    if is_choice_of_strings and first.strip() and (not others or _are_synonyms(name, first)):
        return Terminal(first, pattern, True)
    return Terminal(f"/{first}/" if name.startswith("__ANON") else name, pattern)


def _are_synonyms(name: str, first: str) -> bool:
    """`DECLARE: "DECLARE" | "DCL"` is one word; `SIGN: "+" | "-"` is a class of them."""
    return re.sub(r"\W|_", "", first).upper() == name.replace("_", "")


class _Converter:
    def __init__(self, trees: Mapping[str, Tree[Any]], start: str) -> None:
        self.trees = trees
        hidden = {name for name in trees if name.startswith("_") and name != start}
        self.inlined = {name for name in hidden if not self._reaches(name, name, hidden)}

    def _reaches(self, rule: str, goal: str, through: set[str]) -> bool:
        pending = [rule]
        seen: set[str] = set()
        while pending:
            used = self.trees[pending.pop()].scan_values(lambda value: getattr(value, "name", "") in through)
            fresh = {symbol.name for symbol in used} - seen
            seen |= fresh
            pending.extend(fresh)
        return goal in seen

    def convert(self, tree: Any) -> Expression:
        match getattr(tree, "data", None):
            case None:
                name = str(tree.name)
                return self.convert(self.trees[name]) if name in self.inlined else Symbol(name)
            case "expansions":
                return choice(map(self.convert, tree.children))
            case "expansion":
                return self._fold_lists(series(map(self.convert, tree.children)))
            case "maybe":
                return optional(self.convert(tree.children[0]))
            case "expr":
                body, operator, *bounds = tree.children
                return _quantify(self.convert(body), str(operator), [int(bound) for bound in bounds])
        return self.convert(tree.children[0])

    def _fold_lists(self, expression: Expression) -> Expression:
        """Read `x ("," x)*` as `x+`."""
        if not isinstance(expression, Series):
            return expression
        items: list[Expression] = []
        for item in expression.items:
            match item:
                case Longest((Series(()), Repeat(Series((Symbol(separator), *body)), None))) if (
                    separator not in self.trees and items[-len(body) :] == body and not nullable(series(body))
                ):
                    items[-len(body) :] = [Repeat(series(body), separator)]
                case _:
                    items.append(item)
        return series(items)


def _quantify(body: Expression, operator: str, bounds: list[int]) -> Expression:
    if operator == "~":
        return (
            series([body] * bounds[0] + [optional(body)] * (bounds[-1] - bounds[0])) if bounds[-1] else EMPTY
        )
    if operator == "?":
        return optional(body)
    return repeat(body) if operator == "+" else optional(repeat(body))
