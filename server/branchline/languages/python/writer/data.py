"""The values that a program works on: finding one of a kind, or bringing a new one into scope."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from branchline.languages.python.writer.scope import STEP, Block, Role, Stuck, Value
from branchline.languages.python.writer.script import Script

NUMBERS = ("count", "amount")
SCALARS = (*NUMBERS, "label", "flag")
TYPES = {
    "count": "int",
    "amount": "float",
    "label": "str",
    "flag": "bool",
    "entry": "str",
    "counts": "list[int]",
    "amounts": "list[float]",
    "labels": "list[str]",
    "entries": "list[str]",
    "table": "dict[str, float]",
}
EMPTY = {"count": "0", "amount": "0.0", "label": '""', "flag": "False"}
_WIDTH = 88


def literal(value: Any) -> str:
    return repr(value).replace("'", '"')


def bracketed(opening: str, items: Sequence[str], closing: str, room: int = 64) -> str:
    """On one line if the items fit into `room` columns, or else one to a line."""
    flat = ", ".join(items)
    if len(flat) <= room and "\n" not in flat:
        return f"{opening}{flat}{closing}"
    rows = "".join(STEP + item.replace("\n", "\n" + STEP) + ",\n" for item in items)
    return f"{opening}\n{rows}{closing}"


def plural(word: str) -> str:
    if word.endswith("y") and word[-2] not in "aeou":
        return word[:-1] + "ies"
    if word.endswith("lf"):
        return word[:-1] + "ves"
    return word + ("es" if word.endswith(("s", "sh", "ch", "x")) else "s")


def numbers(script: Script, kind: str, size: int) -> list[Any]:
    """Distinct, and of one order of magnitude."""
    if kind == "count":
        return script.rng.sample(range(2, max(13, 3 * size)), size)
    unit = script.rng.choice((0.25, 0.5, 2.5))
    return [steps * unit for steps in script.rng.sample(range(5, max(60, 3 * size)), size)]


def invent(script: Script, kind: str) -> tuple[list[str], str, Any]:
    """Names for a new input, its word, and what it holds."""
    rng, size = script.rng, script.rng.choice((3, 3, 4))
    if kind in ("count", "amount", "counts", "amounts"):
        word = script.word(kind.rstrip("s") + "s")
        held = numbers(script, kind.rstrip("s"), size)
        if kind in NUMBERS:
            return [word], word, held[0]
        names = [f"{word}_per_{script.record}", f"daily_{word}", f"{word}_history", f"weekly_{word}"]
        return rng.sample(names["_per_" in word :], 3), word, held
    if kind == "flag":
        word = script.word("flags")
        return [word], word, script.chance(0.7)
    if kind in ("entry", "entries"):
        word = script.word("counts")
        entries = [str(number) for number in numbers(script, "count", size)]
        entries[rng.randrange(1, size)] = rng.choice(("n/a", "unknown", "none"))
        if kind == "entry":
            return [f"{word}_text"], word, entries[0]
        return [f"{word}_entries", f"raw_{word}"], word, entries
    label = script.word("labels")
    texts = rng.sample(script.subject.samples[label], size)
    if kind == "label":
        return [label], label, texts[0]
    if kind == "labels":
        return [plural(label)], label, texts
    word = script.word("amounts")
    return [f"{word}_by_{label}"], word, dict(zip(texts[:3], numbers(script, "amount", 3)))


def familiar(at: Block, kinds: Sequence[str]) -> str:
    """One of `kinds`, by preference one that the program already has data of."""
    there = {value.kind for value in at.script.body.values if value not in at.busy}
    known = [kind for kind in kinds if kind in there]
    return at.rng.choice(known if known and at.script.chance(0.9) else kinds)


def need(at: Block, kind: str, avoid: Collection[Value] = (), known: bool = False) -> Value:
    """A variable of this kind, which now counts as read. One that is `known` is the same on every turn."""
    found = [
        value
        for value in at.visible()
        if value.kind == kind and value not in avoid and (not known or (value.samples and not value.loop))
    ]
    if found:
        value = next((value for value in found if value.unread), None) or at.rng.choice(found[:2])
        value.unread = False
        return value
    if boundary := next((block for block in at.chain() if block.caller), None):
        assert boundary.caller
        passed = {argument for _, argument in boundary.parameters}
        there = [value for value in boundary.caller.visible() if value.text in passed or value in avoid]
        is_there = any(value.kind == kind and value not in there for value in boundary.caller.visible())
        if kind not in SCALARS or is_there or at.script.chance(0.7):
            return _parameter(boundary, need(boundary.caller, kind, there, known))
    names, word, held = invent(at.script, kind)
    value = Value("", kind, word, samples=(held,))
    if boundary and kind in SCALARS:
        return _parameter(boundary, replace(value, text=literal(held)))
    return provide(at, names, value, display(at, held), inline=True)


def table_for(at: Block, label: Value, keys: Sequence[str]) -> Value:
    word = at.script.word("amounts")
    table = dict(zip(keys, numbers(at.script, "amount", len(keys))))
    value = Value("", "table", word, samples=(table,))
    return provide(at, [f"{word}_by_{label.word}"], value, display(at, table), inline=True)


def display(at: Block, held: Any) -> str:
    if isinstance(held, dict) and not at.script.odds.allows("dict_display"):
        return f"dict({display(at, list(held.items()))})"
    return respelled(at, literal(held))


def respelled(at: Block, text: str) -> str:
    """A list or an empty dictionary, as a call if the user excluded its display."""
    allows = at.script.odds.allows
    if text[0] == "[" and " for " not in text and not allows("list_display"):
        items = text[1:-1] + "," * ("," not in text)
        return "list()" if text == "[]" else f"list(({items}))"
    return "dict()" if text == "{}" and not allows("dict_display") else text


def provide(at: Block, names: Sequence[str], value: Value, initial: str, inline: bool = False) -> Value:
    """Bind `value` as far out as can be, pass it in to `at`, and return it as it is seen there.

    Where no statement can be added, one that may be `inline` is written out in place of a name.
    """
    scope = at.scope
    if scope.caller:
        return _parameter(scope, provide(scope.caller, names, value, initial, inline))
    is_cut_off = scope.clause == "class" and at.outside_class().is_bare
    if scope.parent and scope is not at.script.body and not is_cut_off:
        return provide(scope.parent, names, value, initial, inline)
    if home := at.home():
        return declare(home, names, value, initial)
    if not inline:
        raise Stuck
    value.text = initial
    return value


def declare(home: Block, names: Sequence[str], value: Value, initial: str) -> Value:
    value.text = value.text or home.script.name(*names)
    initial = respelled(home, initial)
    annotate = value.kind in TYPES and not home.script.odds.allows("assignment")
    line = f"{value.text}{f': {TYPES[value.kind]}' if annotate else ''} = {initial}"
    if len(home.indent + line) > _WIDTH and initial[0] == "{" and "\n" not in initial and "(" not in initial:
        line = line.replace(initial, bracketed("{", initial[1:-1].split(", "), "}", 0))
    home.emit(line)
    return home.bind(value)


def loop_over(at: Block, item: str, source: str, body: Sequence[str]) -> str:
    head = [f"for {item} in {source}:"]
    if not at.script.odds.allows("for_stmt"):
        rest = at.script.name("remaining")
        head = [f"{rest} = list({source})\nwhile {rest}:", f"{item} = {rest}.pop(0)"]
    return f"\n{STEP}".join([*head, *body])


def _parameter(function: Block, argument: Value) -> Value:
    script = function.script
    name = argument.text
    if not name.isidentifier() or name in ("True", "False"):
        name = script.name(argument.word if argument.kind in SCALARS else f"{argument.word}_values")
    samples = () if argument.loop else argument.samples
    parameter = Value(name, argument.kind, argument.word, argument.role, samples=samples)
    function.parameters.append((parameter, argument.text))
    function.values.insert(0, parameter)
    return parameter


def result(at: Block, kind: str, word: str, names: Sequence[str], initial: str) -> Value | None:
    """A variable of this scope to collect into; None if there is nowhere to start one."""
    for value in at.owed(Role.RESULT):
        if value.kind == kind and value.word == word and names[0] in value.text:
            return value
    home = at.home()
    return declare(home, names, Value("", kind, word, Role.RESULT, unread=True), initial) if home else None


def shared(at: Block, kind: str, word: str, names: Sequence[str], initial: str) -> Value:
    """A list or dictionary to collect into, which is passed in if it cannot start in this scope."""
    own = result(at, kind, word, names, initial) if at.scope.clause != "class" else None
    if own:
        return own
    known = (v for v in at.scope.values if v.role is Role.RESULT and (v.kind, v.word) == (kind, word))
    return next(known, None) or provide(at, names, Value("", kind, word, Role.RESULT, unread=True), initial)
