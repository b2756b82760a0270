"""`if` and `match`. The data is known, so the clause that holds the goal is one that runs."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from operator import eq
from typing import Any

from branchline.languages.python.writer.blocks import (
    aims_at,
    branch,
    complete,
    is_guarded,
    is_steady,
    refusal,
    statement,
)
from branchline.languages.python.writer.data import NUMBERS, literal, numbers
from branchline.languages.python.writer.expressions import slug, test, tested, truths
from branchline.languages.python.writer.scope import STEP, Block, Goal, Live, Value


@statement
def if_stmt(at: Block, goal: Goal | None) -> None:
    script = at.script
    if shape := script.shape("if_stmt"):
        elifs, has_else = shape.count("elif_clause"), "else_clause" in shape
    else:
        turning = not at.exact and any(value.loop for value in at.visible())
        odds = partial(script.odds.share, "if_stmt")
        elifs = int(aims_at(goal, "elif") or (turning and script.chance(odds("elif_clause", "if", 0.15))))
        has_else = aims_at(goal, "else") or (turning and script.chance(odds("else_clause", "if", 0.4)))
        has_else |= is_guarded(at, goal) and script.odds.allows("else_clause")
    clauses = ["if"] + ["elif"] * elifs + ["else"] * has_else
    taken = clauses.index(goal.clauses[0]) if goal else 0
    if elifs:
        about, arms = _ladder(at, elifs + 1, taken, is_steady(goal))
        moods: Sequence[str] = (
            ["high", "medium"] if elifs == 1 else [f"band_{n + 1}" for n in range(elifs + 1)]
        )
        moods = [*moods, "low"]
    else:
        found = test(at, holds=not taken, steady=is_steady(goal))
        about, text, moods = found.about, found.text, found.moods
        at.busy += (about,)
        joined = script.odds.share("expression", "and_operation", "comparison", 0.15) / 2
        if not at.is_bare and script.chance(min(joined, 0.4)):
            text += " and " + truths(at, 1)[0]
        at.busy = at.busy[:-1]
        arms = [(text, found.yes), ("", found.no)]
    lines = []
    for index, (clause, (text, live)) in enumerate(zip(clauses, arms)):
        inner = branch(at, clause, goal if index == taken else None, live, about)
        inner.lean |= len(clauses) > 1 and not (goal and index == taken)
        inner.mood = "" if at.is_bare else moods[index]
        lines.append(f"{at.indent}{clause} {text}".rstrip() + ":")
        lines += _fill_arm(at, inner, goal, index == taken, live)
    at.add(lines)


def _fill_arm(at: Block, inner: Block, goal: Goal | None, is_taken: bool, live: Live | None) -> list[str]:
    if not is_taken and live is None and is_guarded(at, goal):
        return refusal(inner)
    return complete(inner, goal if is_taken else None)


def _ladder(at: Block, size: int, taken: int, steady: bool) -> tuple[Value, list[tuple[str, Live | None]]]:
    """Falling thresholds, with the turns on which each, and then `else`, is the first to hold."""
    about = tested(at, NUMBERS if size < 3 else ("amount",), steady)
    samples = sorted(at.samples(about), reverse=True)
    hit = samples[min(taken, len(samples) - 1)]
    step = max(round((samples[0] - samples[-1]) / size or hit / 3), 1)
    below = [round(hit * (size - index) / (size - taken + 0.5), 2) for index in range(taken, size)]
    if len({int(limit) for limit in below} - {0}) == len(below):
        below = [int(limit) for limit in below]
    limits = [int(hit) + step * (taken - index) for index in range(taken)] + below
    between = [int((high + low + 1) / 2) for high, low in pairwise(samples)][:size]
    if len(between) == size and all(
        low < limit <= high for limit, (high, low) in zip(between, pairwise(samples))
    ):
        limits = [*between]

    def reaches(index: int, sample: float) -> bool:
        return next((i for i, limit in enumerate(limits) if sample >= limit), size) == index

    # No number here is negative, so the quotient is true from the limit up.
    sign = ">=" if at.script.odds.allows("comparison") else "//"
    texts = [f"{about.text} {sign} {limit}" for limit in limits] + [""]
    return about, [(text, at.narrowed(about, partial(reaches, i))) for i, text in enumerate(texts)]


@statement
def match_stmt(at: Block, goal: Goal | None) -> None:
    script = at.script
    shape = script.shape("match_stmt")
    size = shape.count("case_clause") if shape else 2 + (not at.exact and not at.lean and script.chance(0.4))
    about = tested(at, ("label", "count") if size < 5 else ("count",), is_steady(goal))
    spare: Any = numbers(script, "count", size)
    if about.kind == "label":
        spare = script.subject.samples.get(about.word, script.subject.texts)
    has_default = size > 1 and script.odds.allows("wildcard_pattern")
    listed = [*dict.fromkeys([*at.samples(about), *spare])][: size - has_default]
    lines = [f"{at.indent}match {about.text}:"]
    for index in range(size):
        aim = None if index else goal
        if index < len(listed):
            pattern, live = literal(listed[index]), at.narrowed(about, partial(eq, listed[index]))
        else:
            pattern, live = "_", at.narrowed(about, lambda sample: sample not in listed)
        inner = branch(at, "case", aim, live, about)
        inner.lean |= aim is None
        inner.mood = "" if at.is_bare else slug(listed[index]) if index < len(listed) else "other"
        lines += [f"{at.indent}{STEP}case {pattern}:", *_fill_arm(at, inner, goal, not index, live)]
    at.add(lines)
