"""Loops and `with`. Every loop goes through data that it cannot lengthen, so it ends."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from branchline.languages.python.writer.blocks import (
    aims_at,
    branch,
    close,
    complete,
    enter,
    everyday,
    is_exact,
    is_steady,
    mentions,
    pursue,
    statement,
)
from branchline.languages.python.writer.data import (
    bracketed,
    display,
    familiar,
    invent,
    literal,
    need,
    numbers,
    provide,
)
from branchline.languages.python.writer.scope import STEP, Block, Goal, Term, Value
from branchline.languages.python.writer.script import preamble
from branchline.languages.python.writer.simple import assign
from branchline.languages.python.writer.templates import fill

_ITEMS = {"amounts": "amount", "counts": "count", "labels": "label", "entries": "entry"}
_RISKY = ("try", "except", "except*", "try else")


def _turning(text: str, kind: str, word: str, samples: Sequence[Any], first: Value | None = None) -> Value:
    """A loop's variable. Those of one loop share the `first`."""
    value = Value(text, kind, word, unread=True, samples=tuple(samples))
    value.loop = first or value
    return value


def _item(at: Block, source: Value) -> Value:
    kind = _ITEMS[source.kind]
    name = "entry" if kind == "entry" else source.word
    if name not in at.script.items or any(value.text == name for value in at.visible()):
        name = at.script.name(name, f"current_{name}")
    at.script.items.add(name)
    return _turning(name, kind, source.word, source.samples[0] if source.samples else ())


def _records(at: Block) -> Value:
    """A list of instances of the program's one dataclass. Its sample is the fields, then the rows."""
    found = [value for value in at.visible() if value.kind == "records" and value not in at.busy]
    if found:
        return found[0]
    script, home = at.script, preamble(at)
    label, count, amount = script.word("labels"), script.word("counts"), script.word("amounts")
    name = script.class_name()
    head = fill(at, "@<dataclasses.dataclass>")
    fields = f"{STEP}{label}: str\n{STEP}{count}: int\n{STEP}{amount}: float"
    home.helpers["record"] = name, home.indented(f"{head}\nclass {name}:\n{fields}")
    texts = at.rng.sample(script.subject.samples[label], 3)
    columns = {label: texts, count: numbers(script, "count", 3), amount: numbers(script, "amount", 3)}
    rows = [name + literal(row) for row in zip(*columns.values())]
    value = Value("", "records", name.lower(), samples=(columns,))
    return provide(at, [f"{name.lower()}s"], value, bracketed("[", rows, "]", 0))


def _iteration(at: Block, goal: Goal | None, clause: str) -> tuple[str, str, Value, list[Value]]:
    """The target, what it goes through, the source of that, and the values that the body gets."""
    script = at.script
    single = is_exact(goal, clause) or at.exact or at.lean or clause != "for"
    following = goal.clauses[1:2] if goal and goal.clauses[0] == clause else ()
    fresh = [value.kind for value in at.visible() if value.unread and value.kind in _ITEMS]
    kinds = ["amounts", "amounts", "counts", "labels"]
    if following and following[0] in _RISKY and not is_steady(goal):
        kinds = ["entries", "labels"]
    elif fresh:
        kinds = fresh[:1]
    elif following == ("case",):
        kinds = ["labels", "labels", "counts"]
    elif not single and script.odds.allows("tuple_target"):
        kinds += ["table", "numbered"]
        has_class = "record" in preamble(at).helpers
        seen = any(value.kind == "records" and value not in at.busy for value in at.visible())
        if (seen or not has_class) and script.odds.allows("class_def decorator annotated_assignment"):
            kinds += ["records"] * (6 if seen else 1)
    kind = familiar(at, kinds)
    if kind == "records":
        source = _records(at)
        name = script.name(source.word)
        fields: list[Value] = []
        for (word, column), field_kind in zip(source.samples[0].items(), ("label", "count", "amount")):
            fields.append(_turning(f"{name}.{word}", field_kind, word, column, fields[0] if fields else None))
        fields[0].unread = fields[1].unread = False
        return name, source.text, source, fields
    if kind == "table":
        source = need(at, "table", at.busy, known=True)
        keys, held = zip(*source.samples[0].items())
        word = next((w for w, texts in script.subject.samples.items() if keys[0] in texts), "key")
        key = _turning(script.name(word), "label", word, keys)
        item = _turning(script.name(source.word), "amount", source.word, held, key)
        return f"{key.text}, {item.text}", f"{source.text}.items()", source, [key, item]
    source = need(at, "amounts" if kind == "numbered" else kind, at.busy, known=not fresh)
    item = _item(at, source)
    if kind == "numbered":
        position = script.name("day", "rank", "position")
        values = [_turning(position, "other", position, (), item), item]
        return f"{position}, {item.text}", f"enumerate({source.text}, 1)", source, values
    return item.text, source.text, source, [item]


@statement
def for_stmt(at: Block, goal: Goal | None) -> None:
    _for(at, goal, "for")


@statement
def async_for_stmt(at: Block, goal: Goal | None) -> None:
    _for(at, goal, "async for")


def _for(at: Block, goal: Goal | None, clause: str) -> None:
    shape = at.script.shape(clause.replace(" ", "_") + "_stmt")
    target, iterable, source, values = _iteration(at, goal, clause)
    if clause == "async for":
        iterable = fill(at, "<stream>(<it>)", it=iterable)
    inner = enter(at, clause, goal, values)
    inner.busy += (source,)
    lines = complete(inner, goal)
    if inner.exact and values[0].unread and not mentions(lines, target) and "_" not in at.script.foreign:
        target = "_"
    at.add([f"{at.indent}{clause} {target} in {iterable}:", *lines, *_else(at, goal, shape)])


def _else(at: Block, goal: Goal | None, shape: tuple[str, ...] | None) -> list[str]:
    if not (aims_at(goal, "loop else") or "loop_else_clause" in (shape or ())):
        return []
    inner = branch(at, "loop else", goal, at.live)
    lines = complete(inner, goal)
    at.ended |= inner.ended
    return [f"{at.indent}else:", *lines]


@statement
def while_stmt(at: Block, goal: Goal | None) -> None:
    script = at.script
    shape = script.shape("while_stmt")
    inner = enter(at, "while", goal)
    if at.is_bare:  # nothing can be bound before it
        _once(at, inner, goal)
        return
    # Bound right here it is fresh on every turn of an outer loop; bound further out it may be used up.
    own = not at.exact and at.scope.clause != "class"
    inner.always = own
    if own and not inner.exact and script.chance(0.4) and script.odds.allows("augmented_assignment"):
        word = script.word("counts")
        name, start = script.name(f"{word}_left"), at.rng.randint(3, 4)
        at.emit(f"{name} = {start}")
        condition = f"{name} > 0" if script.odds.allows("comparison") else name
        inner.emit(f"{name} -= 1")
        inner.bind(_turning(name, "count", word, range(start - 1, -1, -1)))
    else:
        kind = familiar(at, ("amounts", "counts"))
        _, word, held = invent(script, kind)
        initial = display(at, held)
        if own or not script.body.exact:
            source = need(at if own else script.body, kind, at.busy, known=True)
            word, held, initial = source.word, source.samples[0], f"list({source.text})"
        pops = script.odds.allows("attribute")
        initial = initial if pops else f"reversed({initial})"
        queue, names = Value("", "other", word), [f"pending_{word}", f"queued_{word}"]
        if own:
            queue.text = script.name(*names)
            at.emit(f"{queue.text} = {initial}")
        else:
            queue = provide(at, names, queue, initial)
        item = inner.bind(_item(at, Value("", kind, word, samples=(held[::-1],))))
        guard, take = (
            (f"{queue.text} and ", f"{queue.text}.pop()") if pops else ("", f"next({queue.text}, 0)")
        )
        if pops and not inner.exact:
            condition = queue.text
            inner.emit(f"{item.text} = {take}")
        elif script.odds.allows("named_expression"):
            condition = f"{guard}({item.text} := {take})"
        else:
            condition = guard + take
            inner.values.clear()
    lines = complete(inner, goal)
    if (
        inner.exact
        and inner.values
        and inner.values[0].loop
        and inner.values[0].unread
        and not mentions(lines, inner.values[0].text)
    ):
        condition = condition.replace(f"({inner.values[0].text} := ", "")[:-1]
    at.add([f"{at.indent}while {condition}:", *lines, *_else(at, goal, shape)])


def _once(at: Block, inner: Block, goal: Goal | None) -> None:
    if goal:
        pursue(inner, goal._replace(clauses=goal.clauses[1:]))
    else:
        everyday(inner)
    close(inner)
    inner.emit("break")
    at.add([f"{at.indent}while True:", *inner.render()])


@statement
def with_stmt(at: Block, goal: Goal | None) -> None:
    _with(at, goal, "with")


@statement
def async_with_stmt(at: Block, goal: Goal | None) -> None:
    _with(at, goal, "async with")


def _with(at: Block, goal: Goal | None, clause: str) -> None:
    script = at.script
    shape = script.shape(clause.replace(" ", "_") + "_stmt")
    inner = enter(at, clause, goal)
    count = shape.count("with_item") if shape else 1
    items = [_manager(at, inner, clause == "async with", index) for index in range(count)]
    lines = complete(inner, goal)
    at.ended |= inner.ended
    listed = bracketed("(", items, ")", 70)
    at.add(
        [*at.indented(f"{clause} {listed if len(listed) > 72 and count > 1 else ', '.join(items)}:"), *lines]
    )


def _manager(at: Block, inner: Block, is_async: bool, index: int) -> str:
    script = at.script
    shape = script.shape("with_item")
    binds = "as" in shape if shape else index > 1 or (not inner.exact and not index and script.chance(0.3))
    binds &= script.odds.allows("as")
    if at.is_bare:
        view = script.name("packet")
        assign(inner, Term(f"len({view})", "count", "size", "size"))
        return fill(at, 'memoryview(b"<record>") as <view>', view=view)
    if is_async and not index and not binds and not script.is_guest and script.chance(0.7):
        return fill(at, "<asyncio.timeout>(<small>)")
    if not binds:
        if not is_async and not index and script.odds.allows("yield_expression") and script.chance(0.5):
            return fill(at, '<section>("<verb> <record>")')
        make = fill(at, "<asyncio.Lock>()" if is_async else "<threading.Lock>()")
        return provide(at, ["lock", f"{script.record}_lock"], Value("", "lock", ""), make).text
    word = script.word("amounts")
    if is_async:
        name = script.name(f"{word}_feed")
        assign(inner, Term(f"await anext({name})", "amount", word, word))
        held = display(at, numbers(script, "amount", 2))
        return fill(at, "<contextlib.aclosing>(<stream>(<held>)) as <name>", held=held, name=name)
    name = script.name(f"{word}_source")
    row = f"{name}.readline()" if script.odds.allows("attribute") else f"next({name})"
    assign(inner, Term(f"float({row})", "amount", word, word))
    held = "".join(f"{number}\\n" for number in numbers(script, "amount", 2))
    return fill(at, '<io.StringIO>("<held>") as <name>', held=held, name=name)
