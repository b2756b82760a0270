"""`if`, `match` and `try`. The data is known, so the clause that holds the goal is one that runs."""

from __future__ import annotations

from functools import partial
from operator import eq
from typing import Any

from branchline.languages.python.limits import JUMPS
from branchline.languages.python.writer.blocks import (
    aims_at,
    branch,
    close,
    complete,
    enter,
    is_exact,
    statement,
)
from branchline.languages.python.writer.data import NUMBERS, literal, numbers, provide
from branchline.languages.python.writer.expressions import test, tested, truths
from branchline.languages.python.writer.reports import printing
from branchline.languages.python.writer.scope import STEP, Block, Goal, Live, Term, Value
from branchline.languages.python.writer.simple import assign
from branchline.languages.python.writer.templates import fill

_ERRORS = (
    "TypeError ValueError KeyError ZeroDivisionError IndexError OverflowError AttributeError RuntimeError "
    "OSError EOFError MemoryError BufferError ImportError AssertionError NameError ReferenceError SystemError"
).split()


def _is_steady(goal: Goal | None) -> bool:
    return goal is not None and goal.steady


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
    clauses = ["if"] + ["elif"] * elifs + ["else"] * has_else
    taken = clauses.index(goal.clauses[0]) if goal else 0
    if elifs:
        about, arms = _ladder(at, elifs + 1, taken, _is_steady(goal))
    else:
        found = test(at, holds=not taken, steady=_is_steady(goal))
        about, text = found.about, found.text
        at.busy += (about,)
        if script.chance(script.odds.share("expression", "and_operation", "comparison", 0.15) / 2):
            text += " and " + truths(at, 1)[0]
        at.busy = at.busy[:-1]
        arms = [(text, found.yes), ("", found.no)]
    lines = []
    for index, (clause, (text, live)) in enumerate(zip(clauses, arms)):
        inner = branch(at, clause, goal if index == taken else None, live, about)
        inner.lean |= len(clauses) > 1 and not (goal and index == taken)
        lines += [
            f"{at.indent}{clause} {text}".rstrip() + ":",
            *complete(inner, goal if index == taken else None),
        ]
    at.add(lines)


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

    def reaches(index: int, sample: float) -> bool:
        return next((i for i, limit in enumerate(limits) if sample >= limit), size) == index

    texts = [f"{about.text} >= {limit}" for limit in limits] + [""]
    return about, [(text, at.narrowed(about, partial(reaches, i))) for i, text in enumerate(texts)]


@statement
def match_stmt(at: Block, goal: Goal | None) -> None:
    script = at.script
    shape = script.shape("match_stmt")
    size = shape.count("case_clause") if shape else 2 + (not at.exact and not at.lean and script.chance(0.4))
    about = tested(at, ("label", "count") if size < 5 else ("count",), _is_steady(goal))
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
        lines += [f"{at.indent}{STEP}case {pattern}:", *complete(inner, aim)]
    at.add(lines)


def _risk(at: Block, must_fail: bool, steady: bool) -> tuple[Term, str, Live | None, Live | None]:
    """An expression that can fail, what it raises, and the turns on which it works and fails."""
    script = at.script
    entries = [
        value for value in at.visible() if value.kind == "entry" and value.loop and value not in at.busy
    ]
    if entries and not steady:
        about, works = entries[0], str.isdigit
        about.unread = False
        term, error = Term(f"int({about.text})", "count", about.word, about.word), "ValueError"
    elif script.chance(0.5) and (steady or not any(v.loop and v.kind == "label" for v in at.visible())):
        word = script.word("counts")
        held = "n/a" if must_fail else str(numbers(script, "count", 1)[0])
        about = provide(at, [f"{word}_text"], Value("", "other", word, samples=(held,)), f'"{held}"', True)
        term, error, works = Term(f"int({about.text})", "count", word, word), "ValueError", str.isdigit
    else:
        about = tested(at, ("label",), steady)
        samples = list(dict.fromkeys(at.samples(about)))
        missing = samples[-1] if must_fail or len(samples) > 1 else None
        known = dict.fromkeys([*samples, *script.subject.samples.get(about.word, script.subject.texts)])
        keys = [key for key in known if key != missing][: max(2, len(samples) - 1)]
        word = script.word("amounts")
        table = dict(zip(keys, numbers(script, "amount", len(keys))))
        value = Value("", "table", word, samples=(table,))
        value = provide(at, [f"{word}_by_{about.word}"], value, literal(table), inline=True)
        term, error, works = (
            Term(f"{value.text}[{about.text}]", "amount", word, word),
            "KeyError",
            keys.__contains__,
        )  # type: ignore[assignment]
    return term, error, at.narrowed(about, works), at.narrowed(about, lambda sample: not works(sample))


@statement
def try_stmt(at: Block, goal: Goal | None) -> None:
    _try(at, goal, "try_stmt", "except")


@statement
def try_star_stmt(at: Block, goal: Goal | None) -> None:
    _try(at, goal, "try_star_stmt", "except*")


def _try(at: Block, goal: Goal | None, rule: str, keyword: str) -> None:
    script = at.script
    handler_rule = rule.replace("try", "except").replace("stmt", "clause")
    if shape := script.shape(rule):
        handlers = shape.count(handler_rule)
        has_else, has_finally = "try_else_clause" in shape, "finally_clause" in shape
    else:
        odds, free = partial(script.odds.share, rule), not at.exact and not goal
        has_else = aims_at(goal, "try else") or (free and script.chance(odds("try_else_clause", "try", 0.2)))
        has_finally = aims_at(goal, "finally") or (
            free and script.chance(odds("finally_clause", "try", 0.15))
        )
        handlers = int(
            script.odds.allows(handler_rule) and not (aims_at(goal, "finally") and script.chance(0.6))
        )
        has_finally |= not handlers
    fails = aims_at(goal, keyword) or (bool(handlers) and not goal and not has_else and script.chance(0.4))
    body = enter(at, "try", goal)
    body.lean = not aims_at(goal, "try") or body.lean
    error, worked, failed = "ValueError", at.live, None
    worked: Live | None
    outcome: list[Value] = []
    if (
        not handlers
        or is_exact(goal, "try")
        or (aims_at(goal, "try") and JUMPS.intersection(goal.kinds if goal else ()))
    ):
        lines = complete(body, goal)
        error = body.raises or error
    elif keyword == "except*" and fails and script.chance(0.6):
        faults = [f'{STEP}ValueError("{fault}"),' for fault in at.rng.sample(script.subject.faults, 2)]
        body.emit("\n".join([fill(at, 'raise ExceptionGroup("could not <verb> <record>", ['), *faults, "])"]))
        lines, worked, failed = body.render(), None, at.live
    else:
        term, error, worked, failed = _risk(at, fails, _is_steady(goal))
        value = assign(body, term)
        body.always, body.live = worked is at.live, worked or at.live
        if has_else:
            outcome, value.unread = [value], False
            close(body)
            lines, value.unread = body.render(), True
        else:
            lines = complete(body, goal)
    lines.insert(0, f"{at.indent}try:")
    errors = [error, *(other for other in _ERRORS if other != error)]
    for index in range(handlers):
        aim = goal if not index and aims_at(goal, keyword) else None
        inner = branch(at, keyword, aim, None if index else failed)
        lines += _handler(at, inner, aim, errors[index], script.shape(handler_rule))
    for clause, present, live in (("try else", has_else, worked), ("finally", has_finally, at.live)):
        if present:
            inner = branch(at, clause, goal, live)
            inner.values += outcome if clause == "try else" else ()
            lines += [f"{at.indent}{clause.split()[-1]}:", *complete(inner, goal)]
            at.ended |= inner.ended and clause == "finally"
    if not handlers:
        at.ended |= body.ended
        at.raises = at.raises or body.raises
    at.add(lines)


def _handler(
    at: Block, inner: Block, goal: Goal | None, error: str, shape: tuple[str, ...] | None
) -> list[str]:
    script = at.script
    is_group = inner.clause == "except*"
    names_it = "as" in shape if shape else script.odds.allows("as") and (bool(goal) or script.chance(0.7))
    name = (
        script.name(*(("group", "errors") if is_group else ("error", "problem", "failure")))
        if names_it
        else ""
    )
    caught = Value(f"{name}.exceptions" if is_group else name, "error", "failures" if is_group else "error")
    if goal:
        if name:
            caught.unread = True
            inner.bind(caught)
        lines = complete(inner, goal)
    else:
        if name:
            inner.emit(printing(inner, [Term(caught.text, "other", "", f"skipped {script.record}")]))
        else:
            inner.emit(fill(at, 'print("Could not <verb> the <record>")'))
        lines = inner.render()
    caught_as = f" {error} as {name}" if name and not caught.unread else f" {error}"
    if shape and "expression" not in shape:
        caught_as = ""
    return [f"{at.indent}{inner.clause}{caught_as}:", *lines]
