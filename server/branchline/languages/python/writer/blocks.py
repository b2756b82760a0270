"""Filling a block, with a goal or with everyday statements, and settling what it leaves unused."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from branchline.languages.python.semantics.feasibility import JUMPS
from branchline.languages.python.syntax.clauses import CLAUSES, FUNCTIONS, LOOPS
from branchline.languages.python.writer.data import EMPTY, NUMBERS
from branchline.languages.python.writer.expressions import derive
from branchline.languages.python.writer.reports import show, term_of
from branchline.languages.python.writer.scope import Block, Goal, Live, Role, Value, binds_for_later
from branchline.languages.python.writer.templates import fill

Statement = Callable[[Block, Goal | None], None]
STATEMENTS: dict[str, Statement] = {}
"""For each kind of statement, what adds one to a block. A goal's first clause is one of the statement's."""

_HOLDERS = {
    "elif": "if_stmt",
    "else": "if_stmt",
    "except": "try_stmt",
    "except*": "try_star_stmt",
    "try else": "try_stmt",
    "finally": "try_stmt",
    "case": "match_stmt",
}
_PROSE = re.compile(r'"[A-Z][\w ]*: ?')


def statement(function: Statement) -> Statement:
    STATEMENTS[function.__name__] = function
    return function


def pursue(at: Block, goal: Goal) -> None:
    """Write the goal here, or the statement that opens its next clause."""
    if not goal.clauses:
        goal.write(at)
        return
    clause, odds = goal.clauses[0], at.script.odds
    kind = _HOLDERS.get(clause) or CLAUSES[clause].rule
    if clause == "loop else":
        kind = _pick(at, "for_stmt", "while_stmt")
    elif kind == "try_stmt" and clause != "except" and not odds.allows(kind):
        kind = "try_star_stmt"
    STATEMENTS[kind](at, goal)


def write_exactly(at: Block, kinds: Sequence[str]) -> None:
    for index, kind in enumerate(kinds):
        at.rest = kinds[index + 1 :]
        STATEMENTS[kind](at, None)


def aims_at(goal: Goal | None, *clauses: str) -> bool:
    return goal is not None and goal.clauses[0] in clauses


def mentions(lines: Sequence[str], name: str) -> bool:
    """Whether a header needs to bind the name. A word in a message is none."""
    return bool(name) and re.search(rf"(?<![\w.]){name}\b", _PROSE.sub("", "\n".join(lines))) is not None


def is_steady(goal: Goal | None) -> bool:
    """Whether the goal has to be reached on every turn, since later code needs a name from it."""
    return goal is not None and goal.exact and binds_for_later(goal.kinds)


def is_guarded(at: Block, goal: Goal | None) -> bool:
    """Whether the other clauses should raise, since what follows needs a name that only the goal's binds."""
    if not (goal and is_steady(goal) and len(goal.clauses) == 1 and JUMPS.isdisjoint(goal.kinds)):
        return False
    return not at.is_bare and not at.script.is_guest and at.script.odds.allows("raise_stmt")


def refusal(inner: Block) -> list[str]:
    return inner.indented(fill(inner, 'raise ValueError("<fault>")'))


def is_exact(goal: Goal | None, clause: str) -> bool:
    """Whether the goal leaves no room in this clause for statements of its own."""
    return goal is not None and goal.exact and goal.clauses == (clause,)


def enter(at: Block, clause: str, goal: Goal | None, values: Iterable[Value] = (), steps: int = 1) -> Block:
    inner = Block(at.script, at, clause, steps)
    inner.exact = is_exact(goal, clause)
    inner.lean |= goal is not None and not aims_at(goal, clause)
    inner.values += values
    return inner


def branch(at: Block, clause: str, goal: Goal | None, live: Live | None, about: Value | None = None) -> Block:
    """A clause that runs on the turns in `live`, and so perhaps never."""
    inner = enter(at, clause, goal, steps=2 if clause == "case" else 1)
    inner.always = live is at.live
    inner.live = at.live if live is None else live
    inner.busy += (about,) if about else ()
    return inner


def complete(inner: Block, goal: Goal | None) -> list[str]:
    """Fill the block and return its lines."""
    if goal and aims_at(goal, inner.clause):
        pursue(inner, goal._replace(clauses=goal.clauses[1:]))
    else:
        everyday(inner)
    close(inner)
    return inner.render()


def everyday(at: Block) -> None:
    script = at.script
    depth = sum(1 for _ in at.local())
    if not at.lean and (at.clause in FUNCTIONS or (at.clause in LOOPS and depth < 3 and script.chance(0.5))):
        work(at)
        return
    if at.clause in FUNCTIONS:
        STATEMENTS["return_stmt"](at, None)
        return
    if not at.lean and not at.mood and _pick(at, "assignment", *_simple(at)) == "assignment":
        STATEMENTS["assignment"](at, None)
    STATEMENTS[_pick(at, *_simple(at))](at, None)


def _simple(at: Block) -> tuple[str, ...]:
    return ("augmented_assignment",) * at.can_collect() + ("expression_stmt",)


def _pick(at: Block, *kinds: str) -> str:
    return at.script.odds.symbol(at.rng, "block", kinds)


def work(at: Block) -> None:
    """A compound statement, as the workspace might have written it."""
    script = at.script
    if at.clause in LOOPS:
        kinds: tuple[str, ...] = ("if_stmt", "try_stmt", "match_stmt", "assignment")
    else:
        kinds = ("for_stmt", "while_stmt", "with_stmt", "assignment")
        if script.chance(0.3) and script.odds.allows("assignment"):
            STATEMENTS["assignment"](at, None)
    kind = _pick(at, *kinds)
    if (
        kind == "assignment"
        and at.clause not in LOOPS
        and script.chance(0.6)
        and script.odds.allows("for_stmt")
    ):
        kind = "for_stmt"
    STATEMENTS[kind](at, None)
    if kind == "assignment":
        STATEMENTS[_pick(at, "if_stmt", "assignment", *_simple(at))](at, None)


def settle(at: Block, results_too: bool = True) -> None:
    """Use up what this block owes, and what the exact blocks right around it do."""
    owed = []
    for block in at.local():
        if block is not at and not block.exact:
            break
        roles = (Role.DATA, Role.USE, Role.PROMISE, *([Role.RESULT] * (block is at and results_too)))
        owed += [v for v in block.values if v.unread and v.role in roles and v.kind != "method"]
    for value in owed:
        if value.role is Role.PROMISE and value.unread:
            STATEMENTS["augmented_assignment" if value.samples else "assignment"](at, None)
    if any(value.role is Role.PROMISE for value in owed):
        settle(at, results_too)
    else:
        show(at, [value for value in owed if value.unread])


def close(inner: Block) -> None:
    parent = inner.parent
    assert parent
    if not inner.exact and not inner.ended:
        if inner.clause in FUNCTIONS:
            _finish_function(inner)
        elif inner.clause != "class":
            settle(inner)
    if inner is inner.scope:
        return
    if inner.raises and inner.clause != "try":
        parent.raises = "Exception" if inner.clause == "except*" else inner.raises
    if inner.leaves_turn:
        parent = next(block for block in inner.local() if block.clause in LOOPS).parent or parent
    for value in inner.values:
        lasts = inner.always and value.kind != "error" and not value.loop
        if value.unread and (lasts or value.role is Role.PROMISE):
            parent.arriving.append(value)
        elif lasts and parent.is_bare and value.kind in NUMBERS and value.role is not Role.USE:
            parent.arriving.append(replace(value, role=Role.DATA, samples=()))


def _finish_function(body: Block) -> None:
    """End with a `return` of the same kinds as an earlier one, or else of what the function worked out."""
    earlier = body.returns
    if earlier is None:
        if body.owed(Role.PROMISE) or any(value.raises or value.kind == "action" for value in body.values):
            settle(body, results_too=False)
        if returnable(body) or not body.items:
            STATEMENTS["return_stmt"](body, None)
        else:
            settle(body)
        return
    kept = [value for value in earlier if value in body.values and value.role is not Role.USE]
    for value in kept:
        value.unread = False
    settle(body)
    if earlier:
        texts = [value.text if value in kept else EMPTY.get(value.kind, "None") for value in earlier]
        body.emit("return " + ", ".join(texts))


def returnable(at: Block) -> list[Value]:
    """What a `return` here would hand back, in the order in which it was made."""
    owed = at.owed(Role.DATA, Role.USE, Role.RESULT)
    found = [value for value in reversed(owed) if value.kind != "error"]
    return sorted(found, key=lambda value: value.role is not Role.USE)


@statement
def return_stmt(at: Block, goal: Goal | None) -> None:
    function = at.scope
    if at.script.shape("return_stmt") == ("return",):
        function.returns = []
        at.emit("return")
        at.ended = True
        return
    values = returnable(at)
    if not at.exact:
        special = [value for value in values if value.kind in ("steps", "jobs", "models")]
        show(at, special)
        values = [value for value in values if value not in special]
    values = [value for value in values if not value.loop] or values
    terms = [term_of(at, value) for value in values]
    if not terms or (all(value.loop for value in values) and at.script.chance(0.5)):
        for value in values:
            value.unread = True
        terms = [derive(at)]
        values = [Value(terms[0].text, terms[0].kind, terms[0].word)]
    at.emit("return " + ", ".join(term.text for term in terms))
    function.returns = values
    summary = f"{at.script.record}_figures"
    function.outcome = terms[0] if len(terms) == 1 else terms[0]._replace(kind="other", name=summary)
    at.ended = True
