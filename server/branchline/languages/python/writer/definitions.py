"""Functions and classes. A function's parameters are whatever its body turned out to need."""

from __future__ import annotations

from dataclasses import replace

from branchline.languages.python.writer.blocks import complete, enter, statement
from branchline.languages.python.writer.data import SCALARS, TYPES, bracketed, shared
from branchline.languages.python.writer.scope import Block, Goal, Role, Value
from branchline.languages.python.writer.templates import fill, spoken

_CLASSES = {
    """\
class <Name>:
    def __init__(self, <n>, <x>):
        self.<n> = <n>
        self.<x> = <x>

    def total_<x>(self):
        return self.<n> * self.<x>""": ("<Name>(<count>, <amount>).total_<x>()", "amount", "total_{x}"),
    """\
class <Name>:
    default_<x> = <large>.0

    def scaled_<x>(self, <n>):
        return self.default_<x> * <n>""": ("<Name>().scaled_<x>(<count>)", "amount", "scaled_{x}"),
    """\
class <Name>(list):
    def mean(self):
        return sum(self) / len(self)""": ("<Name>(<amounts>).mean()", "amount", "mean"),
    """\
class <Name>:
    max_<n> = <large>""": ("<Name>.max_<n>", "count", "most_{n}"),
}


@statement
def function_def(at: Block, goal: Goal | None) -> None:
    _function(at, goal, "def")


@statement
def async_function_def(at: Block, goal: Goal | None) -> None:
    _function(at, goal, "async def")


def _registered(at: Block, kind: str) -> list[str]:
    """A decorator that hands a definition to code further out, where nothing here could use it."""
    if at.will_be_used() or not at.script.odds.allows("decorator"):
        return []
    return [f"{at.indent}@{shared(at, kind, kind, [kind], '[]').text}.append"]


def _function(at: Block, goal: Goal | None, clause: str) -> None:
    script = at.script
    is_async = clause == "async def"
    head = _registered(at, "jobs" if is_async else "steps")
    is_method = at.scope.clause == "class" and not head
    # What `main` calls is defined before it.
    place = script.top if at is script.body else at
    body = enter(place, clause, goal)
    body.lean = at.lean or at.exact
    body.caller = None if head else at.outside_class()
    if not goal and is_async and script.odds.allows("await_expression") and not (at.is_bare):
        body.emit(fill(body, "await <asyncio.sleep>(0)"))
    lines = complete(body, goal)
    outcome = body.outcome
    if outcome and outcome.name.isidentifier() and script.chance(0.6):
        verbs = at.rng.sample(("get", "compute", "find", "calculate"), 2)
        name = script.name(*(f"{verb}_{outcome.name}" for verb in verbs), lasting=True)
    else:
        name = script.function_name()
    if script.documents and outcome and not body.exact and not body.lean and outcome.name not in name:
        lines.insert(0, f'{body.indent}"""Return the {spoken(outcome.name)}."""')
    parameters = sorted(body.parameters, key=lambda pair: pair[0].kind in SCALARS)
    listed = ["self"] * is_method + [_declared(at, parameter) for parameter, _ in parameters]
    returns = f" -> {TYPES[outcome.kind]}" if script.annotates and outcome and outcome.kind in TYPES else ""
    head += place.indented(bracketed(f"{clause} {name}(", listed, f"){returns}:", 70))
    place.add(head + lines, apart=True)
    if body.caller:
        arguments, by_name = [], False
        for parameter, text in parameters:
            by_name |= not text.isidentifier() or text in ("True", "False")
            named = by_name and parameter.kind in SCALARS and script.odds.allows("keyword_argument")
            arguments.append(f"{parameter.text}={text}" if named else text)
        kind, word = (outcome.kind, outcome.name) if outcome else ("action", "")
        use = Value(
            bracketed(f"{name}(", arguments, ")", 70 - len(name)),
            kind,
            word,
            Role.USE,
            True,
            awaited=is_async,
        )
        use.raises = body.raises
        if is_method:
            use.kind, use.samples = "method", (kind,)
        at.bind(use)


def _declared(at: Block, parameter: Value) -> str:
    annotation = TYPES.get(parameter.kind) if at.script.annotates else None
    return f"{parameter.text}: {annotation}" if annotation else parameter.text


@statement
def class_def(at: Block, goal: Goal | None) -> None:
    script = at.script
    head = _registered(at, "models")
    if goal is None:
        _ready_made(at, head)
        return
    name = script.class_name("Settings", "Summary", "Report")
    body = enter(at, "class", goal)
    at.add([*head, f"{at.indent}class {name}:", *complete(body, goal)], apart=True)
    at.ended |= body.ended
    at.raises = at.raises or body.raises
    for value in body.values:
        if value.unread and value.role is not Role.PROMISE and not body.ended:
            at.bind(_member(name, value))


def _member(owner: str, value: Value) -> Value:
    """How what a class body left unused is reached from outside. Each text starts with the bound name."""
    if value.kind == "method":
        return replace(value, text=f"{owner}().{value.text}", kind=value.samples[0], samples=())
    word = value.word if value.role is Role.USE else value.text
    return replace(value, text=f"{owner}.{value.text}", word=word, role=Role.USE, samples=())


def _ready_made(at: Block, head: list[str]) -> None:
    script = at.script
    has_methods = script.odds.allows("function_def return_stmt binary_operation")
    options = list(_CLASSES) if has_methods else list(_CLASSES)[-1:]
    template = at.rng.choice(options[-1:] if head else options)
    use, kind, word = _CLASSES[template]
    words = {"n": script.word("counts"), "x": script.word("amounts")}
    name = script.class_name(
        *(("Series",) if "(list)" in template else ("Limits",) if "max_" in template else ())
    )
    at.add(head + at.indented(fill(at, template, Name=name, **words)), apart=True)
    if not head:
        text = fill(at.outside_class(), use, Name=name, **words)
        at.bind(Value(text, kind, word.format(**words), Role.USE, unread=True))
