"""Statements without a block."""

from __future__ import annotations

from branchline.languages.python.syntax.clauses import FUNCTIONS, LOOPS
from branchline.languages.python.writer.blocks import statement
from branchline.languages.python.writer.data import (
    EMPTY,
    NUMBERS,
    SCALARS,
    TYPES,
    bracketed,
    declare,
    display,
    invent,
    literal,
    numbers,
    provide,
    respelled,
    result,
    shared,
)
from branchline.languages.python.writer.expressions import derive, operand, pending, test
from branchline.languages.python.writer.reports import fits_a_field, printing, term_of
from branchline.languages.python.writer.scope import READERS, Block, Goal, Role, Stuck, Term, Value
from branchline.languages.python.writer.templates import fill, spoken


def assign(at: Block, term: Term, annotation: str = "") -> Value:
    """Bind a new variable, which something later has to use."""
    name = at.script.name(term.name)
    at.emit(f"{name}{annotation and ': '}{annotation} = {respelled(at, term.text)}")
    return at.bind(Value(name, term.kind, term.word, unread=True))


def docstring(at: Block) -> str:
    return fill(
        at,
        '"""Figures for one <record>."""' if at.clause == "class" else '"""Used to <verb> each <record>."""',
    )


def _is_constant(at: Block) -> bool:
    """Whether a plain setting is more at home here than a computation."""
    return at is at.scope and at.clause not in FUNCTIONS and not at.values and (at.exact or bool(at.parent))


def _setting(at: Block, annotated: bool) -> None:
    kinds = NUMBERS if {"augmented_assignment", "del_stmt"} & {*at.rest} else (*NUMBERS, "label", "amounts")
    kind = at.rng.choice(kinds)
    names, word, held = invent(at.script, kind)
    assign(at, Term(display(at, held), kind, word, names[0]), TYPES[kind] * annotated).samples = (held,)


@statement
def expression_stmt(at: Block, goal: Goal | None) -> None:
    script = at.script
    usable = NUMBERS if at.mood else TYPES
    may_document = at.exact and at is at.scope and not at.items and at.parent
    if may_document and (at.rest or at.clause == "class") and script.chance(0.5):
        at.emit(docstring(at))
    elif term := pending(at):
        others = iter(lambda: pending(at), None) if at.exact and READERS.isdisjoint(at.rest) else ()
        at.emit(printing(at, [term, *others]))
    elif odd := [v for v in at.owed(Role.DATA) if v.kind not in usable and not v.loop]:
        at.emit(printing(at, [term_of(at, odd[0])]))
    else:
        term = operand(at, SCALARS)
        keys = [term_of(at, value) for value in at.values if value.loop and value.unread][:1]
        if (
            not keys
            and term.kind != "flag"
            and term.name != term.text
            and at.can_collect()
            and _varies(at, term)
            and script.chance(0.5)
            and script.odds.allows("attribute")
        ):
            log = shared(at, "log", term.name, [f"{term.name}_list", f"{term.name}_log"], "[]")
            at.emit(f"{log.text}.append({term.text})")
        else:
            at.emit(printing(at, [*keys, term]))


@statement
def assignment(at: Block, goal: Goal | None) -> None:
    promised = at.owed(Role.PROMISE)
    if promised:
        term = operand(at, (promised[0].kind,) if promised[0].kind == "amount" else NUMBERS)
        _keep_promise(at, promised[0], f"= {term.text}")
    elif _is_constant(at):
        _setting(at, annotated=False)
    elif not at.exact or not READERS.isdisjoint(at.rest) or at.scope.clause == "class" or not at.parent:
        assign(at, pending(at) or derive(at))
    else:
        _store(at, pending(at) or operand(at, SCALARS))


def _keep_promise(at: Block, promise: Value, change: str) -> None:
    at.emit(f"{promise.text} {change}")
    promise.unread = False
    if not promise.samples:  # nothing outside knows of it
        at.bind(Value(promise.text, "other", promise.word, unread=True))


def _varies(at: Block, term: Term) -> bool:
    return any(value.loop and value.text in term.text for value in at.visible())


def _store(at: Block, term: Term) -> None:
    """Keep a value for after the block."""
    is_peak = term.kind in NUMBERS and _varies(at, term)
    name = f"peak_{term.word}" if is_peak else term.name if term.name != term.text else f"final_{term.name}"
    kept = result(at, term.kind, name, [name], EMPTY.get(term.kind, "None"))
    if kept is None:
        summary = shared(at, "summary", "", ["summary", "report"], "{}")
        at.emit(f'{summary.text}["{term.name}"] = {term.text}')
    else:
        at.emit(f"{kept.text} = {f'max({kept.text}, {term.text})' if is_peak else term.text}")


@statement
def annotated_assignment(at: Block, goal: Goal | None) -> None:
    if _is_constant(at):
        _setting(at, annotated=True)
        return
    term = pending(at) or derive(at)
    annotation = TYPES.get(term.kind, "object")
    if at.will_be_used():
        assign(at, term, annotation)
    else:
        summary = shared(at, "summary", "", ["summary", "report"], "{}")
        at.emit(f'{summary.text}["{term.name}"]: {annotation} = {term.text}')


@statement
def augmented_assignment(at: Block, goal: Goal | None) -> None:
    script = at.script
    sign = "+=" if script.odds.allows("+=") else "-="
    if promised := [value for value in at.owed(Role.PROMISE) if value.samples]:
        _keep_promise(at, promised[0], f"{sign} {operand(at).text}")
        return
    own = [v for v in at.values if v.role is Role.DATA and v.kind in NUMBERS and v.text.isidentifier()]
    if at.exact and own and (not at.parent or at.clause == "class" or not READERS.isdisjoint(at.rest)):
        value = own[-1]
        changes = (
            ("+= <small>", "*= 2") if value.kind == "count" else ("*= <more>", "*= <less>", "/= <small>")
        )
        at.emit(f"{value.text} {fill(at, at.rng.choice(changes))}")
        value.unread, value.samples, value.loop = True, (), None
        return
    if at.scope.clause == "class" and not at.home() and not at.owed(Role.DATA):
        registry = shared(at, "registry", "", ["registry"], display(at, {"classes": 0}))
        at.emit(f'{registry.text}["classes"] {sign} 1  # counted as it is defined')
        return
    if at.mood and at.can_collect() and not at.owed(Role.DATA) and script.chance(0.4):
        term, names = Term("1", "count", at.mood, at.mood), [f"{at.mood}_count"]
    else:
        term = operand(at)
        names = [f"total_{term.word}", f"{term.word}_sum", f"running_{term.word}"]
    start = EMPTY[term.kind] if at.can_collect() else literal(numbers(script, term.kind, 1)[0])
    total = result(at, term.kind, term.word, names, start)
    if total:
        at.emit(f"{total.text} {sign} {term.text}")
    else:
        totals = shared(
            at, "totals", term.word, ["totals", f"{term.word}_totals"], display(at, {term.word: 0})
        )
        at.emit(f'{totals.text}["{term.word}"] {sign} {term.text}')


@statement
def del_stmt(at: Block, goal: Goal | None) -> None:
    script = at.script
    if not at.exact:
        _delete_entries(at, (script.shape("del_stmt") or ("target",)).count("target"))
        return
    # A definition that is called later may still need the name.
    is_safe = not any(apart for _, apart in at.items) and all(v.role is Role.DATA for v in at.values)
    names = [v for v in at.values if v.role is Role.DATA and v.text.isidentifier() and not v.loop]
    spent = [value for value in names if not value.unread and value.kind != "error"]
    if (is_safe and spent) or (names and at.is_bare):
        value = (spent or names)[-1]
        at.values.remove(value)
        at.emit(f"del {value.text}")
        return
    if at.scope.clause == "class" and LOOPS.isdisjoint(block.clause for block in at.chain()):
        stubs = Value("", "log", "stubs", Role.RESULT, unread=True)
        records = dict.fromkeys((*script.subject.records[:2], script.record))
        stubs = provide(at, ["stand_ins"], stubs, display(at, records))
        at.emit(f'del {stubs.text}["{script.record}"]  # this class takes its place')
        return
    word = script.word("amounts")
    recent = Value("", "log", word, Role.RESULT, unread=True)
    recent = provide(at, [f"recent_{word}"], recent, display(at, numbers(script, "amount", 4)))
    kept = at.rng.randint(2, 3)
    at.emit(f"del {recent.text}[:-{kept}]  # keep the latest {kept}")


def _delete_entries(at: Block, count: int) -> None:
    script = at.script
    word = script.word("amounts")
    keys = [f"{script.record} {number}" for number in range(1, count + 3)]
    table = dict(zip(keys, numbers(script, "amount", len(keys))))
    value = Value("", "other", word, unread=True)
    declare(at, [f"open_{script.record}s"], value, display(at, table))
    at.emit("del " + ", ".join(f'{value.text}["{key}"]' for key in at.rng.sample(keys, count)))


@statement
def assert_stmt(at: Block, goal: Goal | None) -> None:
    script = at.script
    shape = script.shape("assert_stmt")
    fresh = [value for value in at.owed(Role.DATA) if value.kind in NUMBERS]
    if fresh and script.odds.allows("comparison"):
        condition, message = f"{fresh[0].text} >= 0", f"{spoken(fresh[0].word)} cannot be negative"
        fresh[0].unread = bool(fresh[0].samples) or not READERS.isdisjoint(at.rest)
    else:
        found = test(at, steady=True)
        condition, message = found.text, f"unexpected {spoken(found.about.word)}"
    explains = "," in shape if shape else script.chance(script.odds.share("assert_stmt", ",", "assert", 0.5))
    at.emit(f"assert {condition}" + f', "{message}"' * explains)


@statement
def pass_stmt(at: Block, goal: Goal | None) -> None:
    script = at.script
    script.variables.add(verb := script.word("verbs"))
    reason = f"TODO: {verb} the {script.record}" if at.items or at.rest else f"nothing to {verb} here"
    at.emit(f"pass  # {reason}")


@statement
def break_stmt(at: Block, goal: Goal | None) -> None:
    at.emit("break" + "  # the first one is enough" * (at.clause in LOOPS))
    at.ended = at.leaves_turn = True


@statement
def continue_stmt(at: Block, goal: Goal | None) -> None:
    at.emit("continue")
    at.ended = at.leaves_turn = True


@statement
def raise_stmt(at: Block, goal: Goal | None) -> None:
    script = at.script
    shape = script.shape("raise_stmt")
    at.ended = True
    if not at.is_caught():
        at.emit("raise SystemExit(0)")
        return
    own = [v for v in at.owed(Role.DATA, Role.USE) if v in at.values and v.kind not in ("error", "method")]
    if shape == ("raise",) or (not shape and not own and at.clause == "except" and script.chance(0.3)):
        at.raises = "Exception"
        at.emit("raise")
        return
    at.raises = "ValueError"
    owed = [value for value in at.owed(Role.DATA) if fits_a_field(value.text)]
    causes = [value for value in owed if value.kind == "error" and at.clause == "except"]
    details = [value for value in owed if value not in causes] if script.odds.allows("f_string") else []
    message = fill(at, '"<fault>"')
    if details:
        message = f'f{message[:-1]}: {{{term_of(at, details[0]).text}}}"'
    chained = "from" in shape if shape else bool(causes) and script.odds.allows("from")
    cause = f" from {term_of(at, causes[0]).text if causes else None}" if chained else ""
    arguments = [message, *(term_of(at, value).text for value in own if value.unread)]
    at.emit(bracketed("raise ValueError(", arguments, f"){cause}"))


def _promise(at: Block, keyword: str, owner: Block | None, shown_in: Block | None) -> None:
    script = at.script
    names = []
    for _ in range((script.shape(f"{keyword}_stmt") or ("NAME",)).count("NAME")):
        word = script.word("amounts")
        is_global = keyword == "global"
        name = script.name(f"{'overall' if is_global else 'carried'}_{word}", lasting=is_global)
        promise = at.bind(Value(name, "amount", word, Role.PROMISE, unread=True))
        if owner and shown_in:
            owner.emit(f"{name} = 0.0")
            shown_in.bind(Value(name, "amount", word, Role.RESULT, unread=True))
            promise.samples = (0.0,)
        names.append(name)
    at.emit(f"{keyword} {', '.join(names)}")


@statement
def global_stmt(at: Block, goal: Goal | None) -> None:
    top = at.script.top
    is_ours = top.clause == "module" and not top.exact and at.scope is not top
    _promise(at, "global", top if is_ours else None, at.script.body)


@statement
def nonlocal_stmt(at: Block, goal: Goal | None) -> None:
    owner = at.scope.parent and at.scope.parent.outside_class().scope
    if not owner or owner.exact or owner.clause not in FUNCTIONS:
        raise Stuck
    _promise(at, "nonlocal", owner, owner)
