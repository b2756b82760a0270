"""Calls of built-in functions, subroutines and pseudovariables, by the signatures in `arguments.txt`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from branchline.languages.derivation import DerivationTree, Unwritable
from branchline.languages.pli.data_files import read_data
from branchline.languages.pli.writing.composer import Composer, Effect
from branchline.languages.pli.writing.datatypes import Interval
from branchline.languages.pli.writing.expansion import fill, registered, write
from branchline.languages.pli.writing.references import LONG_ENOUGH, assign, reference
from branchline.languages.pli.writing.values import ANY, CATEGORIES, OPERANDS, TypedText, Want, value
from branchline.settings import MAX_UNFOLD

_RANGES = {"position": Interval(0, 999), "length": Interval(1, 40)}
_SEPARATOR = "\0"


class Usage(NamedTuple):
    """A sensible way to call a built-in."""

    result: str
    arguments: tuple[str, ...]
    required: int
    effect: Effect

    @property
    def category(self) -> str:
        return "number" if self.result in _RANGES else self.result


@cache
def usages() -> Mapping[str, Usage]:
    """By name. That of a pseudovariable starts with `=`."""
    table: dict[str, Usage] = {}
    for marks, result, listed, names in re.findall(
        r"(?m)^(!*)(\w+)\((.*)\): (.*)", read_data(__file__, "arguments.txt")
    ):
        arguments = [argument.strip() for argument in listed.split("\\") if argument.strip()]
        if arguments and arguments[-1].endswith("..."):
            arguments[-1:] = [arguments[-1].replace("...", "?")] * MAX_UNFOLD
        required = sum(not argument.endswith("?") for argument in arguments)
        usage = Usage(
            result, tuple(argument.rstrip("?") for argument in arguments), required, Effect(len(marks))
        )
        table |= dict.fromkeys(names.split(), usage)
    return table


def _can_call(composer: Composer, tree: DerivationTree, name: str) -> bool:
    """Whether the built-in can stand here, with as many arguments as are planned."""
    usage, arguments = usages().get(name), tree.child("builtin_arguments", "call_arguments")
    if usage is None or usage.effect > composer.allowed_effect:
        return False
    if arguments and arguments.route:
        return usage.required <= len(arguments.all("argument")) <= len(usage.arguments)
    return bool(arguments or not usage.required or (tree.route and not tree.is_goal))


def usage_of(composer: Composer, tree: DerivationTree) -> Usage:
    """Draw which built-in a call, a CALL statement or a target names."""
    word = next(child for child in tree.children if not child.is_terminal)
    prefix = "=" * (word.symbol == "pseudovariable")
    if len(tree.route) > 1 and tree.symbol == "builtin_call" and not word.route:
        with composer.journal:
            word.expand(lambda symbols: _can_call(composer, tree, symbols[0]))
            return usages()[word.symbols[0]]
        return _choose(composer, tree, ANY)
    word.expand(lambda symbols: _can_call(composer, tree, prefix + symbols[0]))
    return usages()[prefix + word.symbols[0]]


@registered(CATEGORIES, "builtin_call")
def _category(composer: Composer, tree: DerivationTree) -> str:
    return usage_of(composer, tree).category


@registered(OPERANDS, "builtin_call")
def builtin_call(composer: Composer, tree: DerivationTree, want: Want) -> TypedText:
    if want.kind in ("long", "digits") and not composer.lenient:
        raise Unwritable(want.kind)
    if tree.symbol == "builtin_call" and not (tree.route or want.accepts(usage_of(composer, tree).category)):
        _choose(composer, tree, want)
    usage = usage_of(composer, tree)
    word = next(child for child in tree.children if not child.is_terminal)
    name, listed = write(composer, word), tree.child("builtin_arguments", "call_arguments")
    if listed is None and usage.required:
        listed = composer.tree("builtin_arguments", "builtin_call")
    if listed is None:
        composer.declare_builtin(name)
        return TypedText(name, usage.category, _RANGES.get(usage.result, Interval()))
    count = min(max(len(listed.all("argument")), usage.required), len(usage.arguments))
    listed.fix(["LPAR", *" COMMA ".join(["argument"] * count).split(), "RPAR"])
    values = _arguments(composer, listed.all("argument"), usage, want)
    text = f"{name}({', '.join(each.text for each in values)})"
    numbers = [each.range for each in values if each.category == "number"]
    largest = 1 + max((abs(limit) for each in numbers for limit in each), default=Interval().high)
    return TypedText(text, usage.category, _RANGES.get(usage.result, Interval(-largest, largest)))


def _choose(composer: Composer, tree: DerivationTree, want: Want) -> Usage:
    """Where the profile gives no function that suits, any that does will serve."""
    users, choices = composer.engine.language.grammar.users, composer.choices
    tree.fix([tree.symbols[0], "builtin_arguments"])
    found = [
        (family, name)
        for name, usage in usages().items()
        if want.accepts(usage.category) and _can_call(composer, tree, name)
        for family in users.get(name, ())
        if family.endswith("_builtin") and choices.permits(family)
        if choices.productions.permits((), family, (name,))
    ]
    if not found:
        raise Unwritable(want.kind)
    family, name = composer.rng.choice(found)
    tree.fix([family, "builtin_arguments"])[0].fix([name])
    return usages()[name]


def _arguments(composer: Composer, trees: list[DerivationTree], usage: Usage, want: Want) -> list[TypedText]:
    """A word is a kind of value that is derived. The templates among them share their holes."""
    templates = _SEPARATOR.join(
        "" if re.fullmatch("[=&]?[a-z]+", each) else each for each in usage.arguments[: len(trees)]
    )
    length = (want.like and want.like.attributes.length) or LONG_ENOUGH
    texts = fill(composer, templates.replace("{length}", str(length))).split(_SEPARATOR)
    values: list[TypedText] = []
    for tree, kind, text in zip(trees, usage.arguments, texts):
        (expression,) = tree.expand(lambda symbols: symbols == ("expression",))
        if text:
            if tree.route:
                raise Unwritable("this argument is fixed")
            values.append(TypedText(text, "number" if text.isdigit() else "", Interval(1, 99)))
        elif kind[0] in "=&":
            values.append(_stored(composer, expression, kind))
        else:
            first = values[0].variable if values else None
            values.append(value(composer, expression, Want(kind, first, non_constant=not values)))
    return values


def _stored(composer: Composer, expression: DerivationTree, kind: str) -> TypedText:
    """A variable whose storage is used: `&` only takes its address, and `=` changes a part of it."""
    (tree,) = expression.expand(lambda symbols: symbols == ("reference",))
    found = reference(composer, tree, Want(kind[1:]), writes=True)
    assert found.variable
    composer.note(found.variable, writes=False)
    if kind[0] == "=":
        assign(composer, found, Interval())
    return found
