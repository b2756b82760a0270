"""Maps, filters and running state, whose inner function is solved as a smaller task."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from branchline.synthesis.search.bank import Bank, Seed, kind_of
from branchline.synthesis.search.conditions import Conditions, mask_of
from branchline.synthesis.search.elements import Elements, flatten, fresh_name, is_map, shape_of
from branchline.synthesis.search.goals import Goal
from branchline.synthesis.search.productions import direct_productions, on_every_row
from branchline.synthesis.search.terms import Term, Values, combine, key_of

_LOOP_COST = 3
_MOST_LOOPS = 8
_USUAL = re.compile(r"range\(|split\(\)|combinations|zip\(|items|str\(abs|\$y in groupby|values")


def _is_list(goal: Goal) -> bool:
    return goal.kind.startswith("list") and any(goal.target)


def sources_shaped(goal: Goal, shape: list[int]) -> Iterator[Term]:
    """The sequences with these lengths that are worth looping over, cheapest first."""
    longest = shape.index(max(shape))
    for term in goal.bank.sequences(goal.count(3, least=200)):
        values = term.values
        if len(values[longest]) == shape[longest] and shape_of(values) == shape and not is_map(term):
            yield term


def _determines(inputs: Values, outputs: Values) -> int:
    """How often an input recurs with the same output, or -1 if one recurs with another."""
    table: dict[str, Any] = {}
    if any(table.setdefault(repr(given), wanted) != wanted for given, wanted in zip(inputs, outputs)):
        return -1
    return len(inputs) - len(table)


def map_elements(goal: Goal) -> Iterator[Term]:
    if not _is_list(goal):
        return
    wanted = flatten(goal.target)
    sources = list(islice(sources_shaped(goal, shape_of(goal.target)), 40))
    sources[1:] = sorted(
        sources[1:], key=lambda term: term.cost - 2 * min(_determines(flatten(term.values), wanted), 3)
    )
    for source, share in zip(sources, (1.0, 0.2, 0.1, 0.05, 0.03, 0.03)):
        if source is not sources[0] and goal.effort * share < 600:
            break
        if source.cost > 12:
            share /= 2
        if source.cost + _LOOP_COST + 1 < goal.limit and (elements := Elements.of(goal.bank, source)):
            elements.borrow(int(goal.effort * share))
            if body := goal.solve(wanted, share, _LOOP_COST + source.cost, elements.bank):
                yield elements.loop(_LOOP_COST, body)


def _selection(items: Any, kept: Any) -> list[bool] | None:
    """Which items make up `kept`, in order; None if they do not."""
    flags, place = [], 0
    for item in items:
        taken = place < len(kept) and item == kept[place]
        flags.append(taken)
        place += taken
    return flags if place == len(kept) else None


def _selections(source: Values, target: Values) -> Values | None:
    flags = []
    for items, kept in zip(source, target):
        if (selection := _selection(items, kept)) is None:
            return None
        flags += selection
    return None if all(flags) else flags


def filter_elements(goal: Goal) -> Iterator[Term]:
    if not _is_list(goal):
        return
    shares = [0.7, 0.15, 0.05]
    for source in goal.bank.sequences(goal.count(30, least=40)):
        if not shares or source.cost + _LOOP_COST + 4 >= goal.limit:
            return
        if (flags := _selections(source.values, goal.target)) and (
            elements := Elements.of(goal.bank, source)
        ):
            share = shares.pop(0)
            elements.borrow(int(goal.effort * share))
            if test := goal.solve(flags, share, _LOOP_COST + source.cost + 1, elements.bank):
                yield elements.loop(_LOOP_COST, elements.element, test)


def take_while(goal: Goal) -> Iterator[Term]:
    """The target is a sequence up to, or from, the first element that fails a test."""
    for source in goal.bank.variables[:2] if _is_list(goal) else ():
        if not kind_of(source.values).startswith(("list", "tuple", "str")) or not (
            elements := Elements.of(goal.bank, source)
        ):
            continue
        for name in ("takewhile", "dropwhile"):
            passing = failing = 0
            for span, wanted in zip(elements.spans, goal.target):
                items = elements.element.values[span]
                cut = len(wanted) if name == "takewhile" else len(items) - len(wanted)
                if (items[:cut] if name == "takewhile" else items[cut:]) != wanted:
                    break
                passing |= mask_of([False] * span.start + [True] * cut)
                failing |= mask_of([False] * (span.start + cut) + [cut < len(items)])
            else:
                elements.bank.grow(goal.effort // 5)
                conditions = Conditions.of(elements.bank, goal.effort // 5)
                test = conditions.telling(passing, failing, goal.limit - 6 - source.cost, 5)
                if test and elements.uses_only_the_element(test):
                    yield combine(
                        f"list({name}(lambda {elements.element.template}: $1, $0))", 6, source, test
                    )


def main_loops(goal: Goal) -> Iterator[tuple[Elements, float]]:
    """The loops that a task is likeliest to need, each grown by its share of the effort."""
    bank = goal.bank
    distinct = {
        key_of(term.values): term
        for term in (*bank.keep("usual", lambda: _usual_sources(bank)), *bank.sequences(80))
    }
    sources = [
        term
        for term in distinct.values()
        if not is_map(term) and term.template not in _SAME_ELEMENTS and max(map(len, term.values)) > 1
    ]
    sources.sort(key=_promise)
    for place, source in enumerate(sources[:_MOST_LOOPS]):
        share = 0.5 / (place + 1) ** 1.3 / (2 if goal.bank.in_loop else 1)
        if goal.effort * share < 500 or source.cost + 9 >= goal.limit:
            return
        if elements := Elements.of(goal.bank, source):
            elements.bank.grow(int(goal.effort * share), goal.limit - source.cost - 3)
            yield elements, share


def _usual_sources(bank: Bank) -> list[Term]:
    """The words, digits, pairs or range of a variable, before the bank has got as far."""
    terms = []
    for variable in bank.variables[:3]:
        for production in direct_productions(kind_of(variable.values)):
            operator = production.operator
            if (
                len(production.pools) == 1
                and production.result.startswith("list")
                and _USUAL.search(operator.template)
            ):
                with suppress(ArithmeticError, ValueError, TypeError):
                    values = on_every_row(operator)(variable)
                    terms.append(combine(operator.template, operator.cost, variable, values=values))
    return terms


def _promise(source: Term) -> int:
    """Lower for what people loop over: a parameter or one of the usual sources, rather than a slice."""
    if not source.children or source.template == "$0":
        return source.cost
    if _USUAL.search(source.template) and all(child.cost <= 2 for child in source.children):
        return 2 + source.cost // 3
    return source.cost + (3 if isinstance(source.values[0], str) else 1)


_SAME_ELEMENTS = {"$0[::-1]", "sorted($0, reverse=True)", "$0 + $1", "$0[:-1]", "$0[:$1]", "$0 * $1", "[$0]"}


def running_state(goal: Goal) -> Iterator[Term]:
    """Each output comes from the one before it and the next element."""
    if not _is_list(goal) or goal.effort < 2000 or max(shape := shape_of(goal.target)) < 3:
        return
    firsts = key_of([items[0] for items in goal.target if items])
    wanted, before = (
        flatten([items[1:] for items in goal.target]),
        flatten([items[:-1] for items in goal.target]),
    )
    shares = [0.5, 0.15, 0.05]
    for place, source in enumerate(islice(sources_shaped(goal, shape), 200)):
        starts_alike = key_of([items[0] for items in source.values if items]) == firsts
        if not shares or not (starts_alike or place == 0) or not (elements := Elements.of(goal.bank, source)):
            continue
        if starts_alike:
            rows = [row for span in elements.spans for row in range(span.start + 1, span.stop)]
            state, inner = _with_state(elements, rows, before)
            body = goal.solve(wanted, shares.pop(0), 7 + source.cost, inner)
            if body and elements.uses_only_the_element(body):
                function = f"lambda {state}, {elements.element.template}: $1"
                yield combine(f"list(accumulate($0, {function}))", 6, source, body)
        if place == 0 and goal.kind == "list[int]":
            for start in (0, 1):
                earlier = flatten([[start, *items][:-1] for items in goal.target])
                state, inner = _with_state(elements, list(range(len(earlier))), earlier)
                body = goal.solve(flatten(goal.target), 0.15 - start / 10, 10 + source.cost, inner)
                if body and elements.uses_only_the_element(body):
                    lines = f"$r = []\n{state} = {start}\nfor {elements.element.template} in $0:\n"
                    yield combine(f"{lines}    {state} = $1\n    $r.append({state})", 10, source, body)


def _with_state(elements: Elements, rows: list[int], values: Values) -> tuple[str, Bank]:
    def make() -> tuple[str, Bank]:
        name = fresh_name()
        return name, elements.bank.select(rows, Seed(Term(name, (), 1, values)))

    return elements.bank.keep(("state", key_of(values)), make)
