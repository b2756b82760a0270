"""A rule's right-hand side as a regular expression over symbols, and its unfolding.

Follows Saito, Tateishi and Katsuno, "Grammar- and Coverage-based Augmentation of Programs for Training
LLMs", equations 1 to 6.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Symbol:
    """A terminal, or a rule with a diagram of its own."""

    name: str


@dataclass(frozen=True)
class Separator:
    """The comma of `x ("," x)*`: it is part of a path, but no node."""

    name: str


@dataclass(frozen=True)
class Series:
    """Items one after another. With none, it is ε."""

    items: tuple[Expression, ...]


@dataclass(frozen=True)
class Choice:
    """The leftmost option that matches is taken."""

    options: tuple[Expression, ...]


@dataclass(frozen=True)
class Longest:
    """A choice of lengths, shortest first. The longest that matches is taken."""

    options: tuple[Expression, ...]


@dataclass(frozen=True)
class Repeat:
    """One or more passes of a body that cannot be empty."""

    body: Expression
    separator: str | None = None


@dataclass(frozen=True)
class Copy:
    """Copy `position` of the `length` that one branch of an unfolded repetition has, counted from 1."""

    body: Expression
    position: int
    length: int


Expression = Symbol | Separator | Series | Choice | Longest | Repeat | Copy

EMPTY = Series(())


def parts(expression: Expression) -> tuple[Expression, ...]:
    match expression:
        case Series(items) | Choice(items) | Longest(items):
            return items
        case Repeat(body) | Copy(body):
            return (body,)
    return ()


def symbols(expression: Expression) -> Iterator[str]:
    """The symbols that are nodes, left to right."""
    if isinstance(expression, Symbol):
        yield expression.name
    for part in parts(expression):
        yield from symbols(part)


def nullable(expression: Expression) -> bool:
    match expression:
        case Symbol() | Separator():
            return False
        case Choice(options) | Longest(options):
            return any(map(nullable, options))
    return all(map(nullable, parts(expression)))


def series(items: Iterable[Expression]) -> Expression:
    flat = [part for item in items for part in (item.items if isinstance(item, Series) else (item,))]
    return flat[0] if len(flat) == 1 else Series(tuple(flat))


def choice(options: Iterable[Expression]) -> Expression:
    flat = [part for item in options for part in (item.options if isinstance(item, Choice) else (item,))]
    distinct = tuple(dict.fromkeys(flat))
    return distinct[0] if len(distinct) == 1 else Choice(distinct)


def optional(body: Expression) -> Expression:
    return body if nullable(body) else Longest((EMPTY, body))


def repeat(body: Expression, separator: str | None = None) -> Expression:
    """`body+`. An empty pass could be taken without end, so `(a?)+` becomes `a*`."""
    if not nullable(body):
        return Repeat(body, separator)
    options = _without_empty(body)
    return optional(Repeat(choice(options), separator)) if options else EMPTY


def _without_empty(expression: Expression) -> list[Expression]:
    """Options that together match all that `expression` does, except the empty string."""
    if not nullable(expression):
        return [expression]
    if isinstance(expression, Series):
        return [
            series((first, *expression.items[index + 1 :]))
            for index, item in enumerate(expression.items)
            for first in _without_empty(item)
        ]
    return [option for part in parts(expression) for option in _without_empty(part)]


def unfold(n: int, expression: Expression) -> Expression:
    """Write each outermost `G+` as `G | GG | ... | Gⁿ | GⁿG+`."""
    match expression:
        case Series(items) | Choice(items):
            return type(expression)(tuple(unfold(n, item) for item in items))
        case Longest(options):
            unfolded = [unfold(n, option) for option in options]
            return Longest(
                tuple(p for u in unfolded for p in (u.options if isinstance(u, Longest) else (u,)))
            )
        case Repeat():
            return Longest(tuple(_branch(expression, length, length > n) for length in range(1, n + 2)))
    return expression


def _branch(loop: Repeat, length: int, ends_in_loop: bool) -> Expression:
    items: list[Expression] = []
    for position in range(1, length + 1):
        if position > 1 and loop.separator:
            items.append(Separator(loop.separator))
        items.append(Copy(loop if ends_in_loop and position == length else loop.body, position, length))
    return series(items)
