"""`try`, around something that fails for some of the data and works for the rest."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from branchline.languages.python.semantics.feasibility import JUMPS
from branchline.languages.python.syntax.clauses import CLAUSES
from branchline.languages.python.writer.blocks import (
    aims_at,
    branch,
    complete,
    enter,
    is_exact,
    is_guarded,
    is_steady,
    mentions,
    statement,
)
from branchline.languages.python.writer.data import EMPTY, bracketed, numbers, provide, respelled, table_for
from branchline.languages.python.writer.expressions import tested
from branchline.languages.python.writer.reports import printing
from branchline.languages.python.writer.scope import READERS, Block, Goal, Live, Term, Value
from branchline.languages.python.writer.simple import assign
from branchline.languages.python.writer.templates import fill

_ERRORS = str.split(
    "TypeError ValueError KeyError ZeroDivisionError IndexError OverflowError AttributeError RuntimeError "
    "OSError EOFError MemoryError BufferError ImportError AssertionError NameError ReferenceError SystemError"
)
_RAISED_BY = {"import_stmt": "ImportError", "from_import": "ImportError", "assert_stmt": "AssertionError"}


class _Risk(NamedTuple):
    """An expression that can fail, and the turns on which it works and fails."""

    term: Term
    error: str
    worked: Live | None
    failed: Live | None


def _risk(at: Block, must_fail: bool, steady: bool) -> _Risk:
    script = at.script
    turning = [] if steady else [value for value in at.visible() if value.loop and value not in at.busy]
    entries = [
        value
        for value in turning
        if value.kind == "entry" and len({*map(str.isdigit, at.samples(value))}) > 1
    ]
    works: Callable[[str], bool] = str.isdigit
    if entries or (script.chance(0.5) and not any(value.kind == "label" for value in turning)):
        word = script.word("counts")
        held = "n/a" if must_fail else str(numbers(script, "count", 1)[0])
        text = Value("", "other", word, samples=(held,))
        about = entries[0] if entries else provide(at, [f"{word}_text"], text, f'"{held}"', inline=True)
        about.unread = False
        term, error = Term(f"int({about.text})", "count", about.word, about.word), "ValueError"
    else:
        about = tested(at, ("label",), steady)
        samples = list(dict.fromkeys(at.samples(about)))
        missing = samples[-1] if must_fail or len(samples) > 1 else None
        known = dict.fromkeys([*samples, *script.subject.samples.get(about.word, script.subject.texts)])
        keys = [key for key in known if key != missing][: max(2, len(samples) - 1)]
        table, works = table_for(at, about, keys), keys.__contains__
        term, error = Term(f"{table.text}[{about.text}]", "amount", table.word, table.word), "KeyError"
    return _Risk(term, error, at.narrowed(about, works), at.narrowed(about, lambda text: not works(text)))


@statement
def try_stmt(at: Block, goal: Goal | None) -> None:
    _try(at, goal, "try_stmt", "except")


@statement
def try_star_stmt(at: Block, goal: Goal | None) -> None:
    _try(at, goal, "try_star_stmt", "except*")


def _clauses(at: Block, goal: Goal | None, rule: str, handler: str) -> tuple[int, bool, bool]:
    """How many handlers there are, and whether there is an `else` and a `finally`."""
    script = at.script
    if shape := script.shape(rule):
        return shape.count(handler), "try_else_clause" in shape, "finally_clause" in shape
    odds, is_free = partial(script.odds.share, rule), not at.exact and not goal
    has_else = aims_at(goal, "try else") or (is_free and script.chance(odds("try_else_clause", "try", 0.2)))
    has_finally = aims_at(goal, "finally") or (is_free and script.chance(odds("finally_clause", "try", 0.15)))
    only_cleans_up = rule == "try_stmt" and aims_at(goal, "finally") and script.chance(0.6)
    handlers = int(script.odds.allows(handler) and not only_cleans_up)
    return handlers, has_else, has_finally or not handlers


def _try(at: Block, goal: Goal | None, rule: str, keyword: str) -> None:
    script = at.script
    handler_rule = CLAUSES[keyword].rule
    handlers, has_else, has_finally = _clauses(at, goal, rule, handler_rule)
    fails = aims_at(goal, keyword) or (not goal and not has_else and script.chance(0.4))
    body = enter(at, "try", goal)
    body.lean |= not aims_at(goal, "try")
    error = "ValueError"
    worked: Live | None = at.live
    failed: Live | None = None
    outcome: list[Value] = []
    jumps = goal is not None and aims_at(goal, "try") and not JUMPS.isdisjoint(goal.kinds)
    if at.is_bare or not handlers or body.exact or jumps:
        lines = complete(body, goal)
        kinds = goal.kinds if goal and body.exact else ()
        error = body.raises or next((_RAISED_BY[kind] for kind in kinds if kind in _RAISED_BY), error)
    elif keyword == "except*" and fails and script.odds.allows("raise_stmt") and script.chance(0.25):
        faults = [f'ValueError("{fault}")' for fault in at.rng.sample(script.subject.faults, 2)]
        name = script.name("failures")
        body.emit(f"{name} = {respelled(at, bracketed('[', faults, ']'))}")
        body.emit(fill(at, f'raise ExceptionGroup("could not <verb> the <record>", {name})'))
        lines, worked, failed, body.ended = body.render(), None, at.live, True
    else:
        term, error, worked, failed = _risk(at, fails, is_steady(goal))
        value = assign(body, term)
        body.always, body.live = worked is at.live, worked or at.live
        is_plain = not (goal or has_else or has_finally or script.wanted) and handlers == 1
        is_read_here = not at.exact or not READERS.isdisjoint(at.rest)
        falls_back = at.will_be_used() if at.scope.clause == "class" else is_read_here and script.chance(0.4)
        if is_plain and falls_back:
            default = f"{body.indent}{value.text} = {EMPTY[value.kind]}"
            at.add([f"{at.indent}try:", *body.render(), f"{at.indent}{keyword} {error}:", default])
            at.bind(value)
            return
        if has_else and not (goal and is_exact(goal, "try else") and not READERS.issuperset(goal.kinds)):
            outcome, lines = [value], body.render()
        else:
            lines = complete(body, goal)
    lines.insert(0, f"{at.indent}try:")
    errors = [error, *(other for other in _ERRORS if other != error)]
    never_completes = body.ended
    for index in range(handlers):
        aim = goal if not index and aims_at(goal, keyword) else None
        inner = branch(at, keyword, aim, None if index else failed)
        lines += _handler(at, inner, aim, errors[index], script.shape(handler_rule))
        if not aim and failed is None and is_guarded(at, goal) and not aims_at(goal, "finally"):
            lines += inner.indented("raise")
        never_completes &= inner.ended
    for clause, is_there, live in (("try else", has_else, worked), ("finally", has_finally, at.live)):
        if is_there:
            inner = branch(at, clause, goal, live)
            inner.values += outcome if clause == "try else" else ()
            lines += [f"{at.indent}{clause.split()[-1]}:", *complete(inner, goal)]
            never_completes |= inner.ended and clause == "finally"
    at.ended |= never_completes
    at.raises = at.raises or ("" if handlers else body.raises)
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
    text = f"{name}.exceptions" if is_group and script.odds.allows("attribute") else name
    caught = Value(text, "error", "failures" if is_group else "error")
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
    caught_as = f" {error} as {name}" if mentions(lines, name) else f" {error}"
    if shape and "expression" not in shape:
        caught_as = ""
    return [f"{at.indent}{inner.clause}{caught_as}:", *lines]
