"""The writers for paths of the rules other than `block`, and paths for rules that have none planned."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from branchline.grammar.expression import Choice, Expression, Longest, Repeat, Symbol, parts, symbols
from branchline.languages.python.semantics.dialects import RUNNING, lacking
from branchline.languages.python.syntax.terminals import grammar, spelled
from branchline.languages.python.writer.data import TYPES, need
from branchline.languages.python.writer.odds import SLOT
from branchline.languages.python.writer.scope import Block, Term
from branchline.languages.python.writer.script import Script, Shape
from branchline.languages.python.writer.simple import assign
from branchline.languages.python.writer.templates import fill

Host = Callable[[Block, Shape], Term | None]
"""Adds statements that take a path of its rule, or returns an expression that does."""

HOSTS: dict[str, Host] = {}


def host(*rules: str) -> Callable[[Host], Host]:
    def register(function: Host) -> Host:
        HOSTS.update(dict.fromkeys(rules or [function.__name__], function))
        return function

    return register


def write_rule(at: Block, rule: str, shape: Shape | None = None) -> None:
    term = HOSTS[rule](at, any_shape(at.script, rule) if shape is None else shape)
    if term:
        assign(at, term)


def any_shape(script: Script, rule: str) -> Shape:
    return spelled(tuple(_walk(script, rule, grammar().rules[rule])))


def _walk(script: Script, rule: str, expression: Expression) -> Iterator[str]:
    match expression:
        case Symbol(name):
            yield name
        case Choice(options):
            firsts = {next(symbols(option), ""): option for option in reversed(options)}
            usable = [first for first in firsts if first not in lacking(RUNNING)]
            yield from _walk(script, rule, firsts[script.odds.symbol(script.rng, rule, usable)])
        case Longest((_, body)):
            is_usable = all(script.odds.allows(s) and s not in lacking(RUNNING) for s in symbols(body))
            if is_usable and (isinstance(body, Repeat) or script.chance(0.4)):
                yield from _walk(script, rule, body)
        case Repeat(body):
            for _ in range(1 if "clause" in next(symbols(body)) else script.rng.randint(2, 3)):
                yield from _walk(script, rule, body)
        case _:
            for part in parts(expression):
                yield from _walk(script, rule, part)


def example(at: Block, template: str, kind: str, name: str, **given: str) -> Term:
    """A filled template. `{}` in the name is the word of its first variable, and `<each>` an item of that."""
    slot = next((slot for slot in SLOT.findall(template) if slot in TYPES), None)
    if slot is None:
        word = at.script.word("counts" if kind == "count" else "amounts")
        return Term(fill(at, template, **given), kind, word, name.format(word))
    first = need(at, slot)
    each = at.script.name(first.word, "value", "item") if "<each>" in template else ""
    return Term(
        fill(at, template, each=each, **{slot: first}, **given), kind, first.word, name.format(first.word)
    )


def one_of(at: Block, table: dict[str, tuple[str, str]]) -> Term:
    template = at.script.odds.template(at.rng, tuple(table))
    return example(at, template, *table[template])
