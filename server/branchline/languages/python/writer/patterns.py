"""Paths of the rules for patterns: a `match` whose subject fits the planned pattern."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from branchline.languages.python.writer.blocks import branch, complete
from branchline.languages.python.writer.data import bracketed, declare, literal, need, numbers
from branchline.languages.python.writer.displays import ordinal_names
from branchline.languages.python.writer.scope import STEP, Block, Value
from branchline.languages.python.writer.script import Shape
from branchline.languages.python.writer.shapes import HOSTS, host
from branchline.languages.python.writer.templates import fill


class Case(NamedTuple):
    subject: str
    pattern: str
    captured: list[Value]
    is_total: bool = False
    """Whether it matches anything, and so has to come last."""


_Builder = Callable[[Block, Shape], Case]


def _case(*rules: str) -> Callable[[_Builder], _Builder]:
    def register(build: _Builder) -> _Builder:
        HOSTS.update(dict.fromkeys(rules, lambda at, shape: _match(at, build(at, shape))))
        return build

    return register


def _match(at: Block, case: Case) -> None:
    inner = branch(at, "case", None, at.live)
    inner.always, inner.lean = False, True
    inner.values += case.captured
    own = [f"{at.indent}{STEP}case {case.pattern}:", *complete(inner, None)]
    pattern, message = ("0", "Nothing to <verb>") if case.is_total else ("_", "Unexpected <record>")
    other = at.indented(fill(at, f'{STEP}case {pattern}:\n{STEP * 2}print("{message}")'))
    at.add([f"{at.indent}match {case.subject}:", *(other + own if case.is_total else own + other)])


def _captured(name: str, kind: str, word: str) -> Value:
    return Value(name, kind, word, unread=True)


def _fields(at: Block, size: int) -> list[str]:
    words = [*at.script.subject.amounts, *at.script.subject.counts]
    fields = at.rng.sample(words, min(size, len(words)))
    return fields + [f"extra_{number}" for number in range(size - len(fields))]


@host()
def case_clause(at: Block, shape: Shape) -> None:
    case = _sequence(at, ("pattern", "pattern"))
    guard = f" if {case.captured[0].text} != {case.captured[1].text}" * ("if" in shape)
    _match(at, case._replace(pattern=case.pattern + guard))


@_case("literal_pattern")
def _literal(at: Block, shape: Shape) -> Case:
    if shape[0] == "expression":
        label = need(at, "label", known=True)
        return Case(label.text, literal(label.samples[0]), [])
    subject = {"None": '<table>.get("other")', "True": "<amount> > 1", "False": "<amount> > 500"}[shape[0]]
    return Case(fill(at, subject), shape[0], [])


@_case("value_pattern")
def _value(at: Block, shape: Shape) -> Case:
    script = at.script
    name = script.class_name("State")
    states = [flag.upper() for flag in at.rng.sample(script.subject.flags, 2)]
    members = "".join(f"\n{STEP}{state} = {number}" for number, state in enumerate(states, 1))
    at.emit(fill(at, f"class {name}(<enum.Enum>):{members}"), apart=True)
    state = declare(at, [f"{script.record}_state"], Value("", "other", "state"), f"{name}(1)")
    return Case(state.text, f"{name}.{states[0]}", [])


@_case("capture_pattern")
def _capture(at: Block, shape: Shape) -> Case:
    source = need(at, "counts")
    name = at.script.name(f"total_{source.word}")
    return Case(f"sum({source.text})", name, [_captured(name, "count", source.word)], is_total=True)


@_case("wildcard_pattern")
def _wildcard(at: Block, shape: Shape) -> Case:
    return Case(need(at, "count", known=True).text, "_", [], is_total=True)


@_case("sequence_pattern")
def _sequence(at: Block, shape: Shape) -> Case:
    size, word = shape.count("pattern"), at.script.word("amounts")
    row = declare(at, [f"{word}_row"], Value("", "other", word), literal(numbers(at.script, "amount", size)))
    names = ordinal_names(at, word, size)
    return Case(row.text, f"[{', '.join(names)}]", [_captured(name, "amount", word) for name in names])


@_case("star_pattern")
def _star(at: Block, shape: Shape) -> Case:
    source = need(at, "amounts")
    first = _captured(at.script.name(f"first_{source.word}"), "amount", source.word)
    rest = (
        [_captured(at.script.name(f"later_{source.word}"), "other", source.word)] if "NAME" in shape else []
    )
    return Case(source.text, f"[{first.text}, *{rest[0].text if rest else '_'}]", [first, *rest])


@_case("mapping_pattern", "key_pattern")
def _mapping(at: Block, shape: Shape) -> Case:
    script = at.script
    size = shape.count("key_pattern") if shape[0] == "{" else 1
    keys = _fields(at, size + 1)
    items = [f'"{key}": {number}' for key, number in zip(keys, numbers(script, "amount", size + 1))]
    record = declare(at, [script.record], Value("", "other", script.record), bracketed("{", items, "}"))
    captured = [_captured(script.name(key), "amount", key) for key in keys[:size]]
    parts = [f'"{value.word}": {value.text}' for value in captured]
    if "**" in shape:
        captured.append(_captured(script.name("others", "other_fields"), "other", "others"))
        parts.append(f"**{captured[-1].text}")
    return Case(record.text, f"{{{', '.join(parts)}}}", captured)


@_case("class_pattern", "keyword_pattern")
def _instance(at: Block, shape: Shape) -> Case:
    script = at.script
    positional, named = (shape.count("pattern"), shape.count("keyword_pattern")) if "(" in shape else (0, 1)
    if not positional + named:
        return Case(need(at, "amount").text, "float()", [])
    fields, name = _fields(at, positional + named), script.class_name()
    body = "".join(f"\n{STEP}{field}: float" for field in fields)
    at.emit(fill(at, f"@<dataclasses.dataclass>\nclass {name}:{body}"), apart=True)
    held = ", ".join(map(literal, numbers(script, "amount", len(fields))))
    record = declare(at, [name.lower()], Value("", "other", name.lower()), f"{name}({held})")
    captured = [_captured(script.name(field), "amount", field) for field in fields]
    parts = [f"{v.word}=" * (index >= positional) + v.text for index, v in enumerate(captured)]
    return Case(record.text, f"{name}({', '.join(parts)})", captured)


@_case("or_pattern")
def _alternatives(at: Block, shape: Shape) -> Case:
    size, count = shape.count("pattern"), need(at, "count", known=True)
    options = sorted([*dict.fromkeys([count.samples[0], *numbers(at.script, "count", size)])][:size])
    return Case(count.text, " | ".join(map(str, options)), [])


@_case("as_pattern")
def _named(at: Block, shape: Shape) -> Case:
    source = need(at, "amounts")
    name = at.script.name(f"highest_{source.word}")
    return Case(f"max({source.text})", f"float() as {name}", [_captured(name, "amount", source.word)])
