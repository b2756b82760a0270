"""Paths of the rules for displays, comprehensions, formatted strings and assignment targets."""

from __future__ import annotations

from branchline.languages.python.writer.data import (
    TYPES,
    bracketed,
    declare,
    literal,
    loop_over,
    need,
    numbers,
)
from branchline.languages.python.writer.expressions import derive
from branchline.languages.python.writer.operators import amounts
from branchline.languages.python.writer.scope import STEP, Block, Term, Value
from branchline.languages.python.writer.script import Shape
from branchline.languages.python.writer.shapes import example, host, write_rule
from branchline.languages.python.writer.simple import assign
from branchline.languages.python.writer.templates import fill, spoken

_ORDINALS = str.split(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth"
)
_FACTORS = ("factor", "weight", "share", "ratio")


def ordinal_names(at: Block, word: str, size: int) -> list[str]:
    return [at.script.name(f"{ordinal}_{word}") for ordinal in _ORDINALS[:size]]


@host("tuple_display", "list_display", "set_display")
def sequence(at: Block, shape: Shape) -> Term:
    size = shape.count("expression")
    if not size:
        empty = "".join(shape)
        return example(
            at,
            f"{'tuple' if empty == '()' else 'list'}(<amounts>) if <flag> else {empty}",
            "other",
            "{}_to_check",
        )
    text = bracketed(shape[0], amounts(at, size), shape[-1])
    if shape[0] == "(" and size == 1:
        text = text[:-1] + ",)"
    if shape[0] == "{":
        return Term(f"sorted({text})", "amounts", "figure", "distinct_figures")
    return Term(
        text, "amounts" if shape[0] == "[" and size > 2 else "other", "figure", f"{at.script.record}_figures"
    )


@host()
def dict_display(at: Block, shape: Shape) -> Term | None:
    script, size = at.script, shape.count("dict_item")
    if size:
        values = amounts(at, size)
        keys = [text if text.isidentifier() else f"{script.record} {n}" for n, text in enumerate(values, 1)]
        items = [f'"{key}": {text}' for key, text in zip(keys, values)]
        return Term(bracketed("{", items, "}"), "table", "figure", f"{script.record}_figures")
    source = need(at, "labels")
    widths, item = (
        assign(at, Term("{}", "other", source.word, f"{source.word}_widths")),
        script.name(source.word),
    )
    at.emit(loop_over(at, item, source.text, [f"{widths.text}[{item}] = len({item})"]))
    return None


@host("list_comprehension", "set_comprehension", "dict_comprehension", "generator_expression")
def comprehension(at: Block, shape: Shape) -> Term:
    script, source = at.script, need(at, "amounts")
    first = element = item = script.name(source.word, "value", "item")
    planned = script.shape("comprehension_clause") or ()
    iterable = fill(at, "<stream>(<it>)", it=source) if "async" in planned else source.text
    clauses = [f"{'async ' * ('async' in planned)}for {item} in {iterable}"]
    filters = [f"{item} > 1", f"{item} < 500", *(f"{item} != {limit}" for limit in range(10, 200, 10))]
    clauses += [f"if {test}" for test in filters[: planned.count("if")]]
    size = shape.count("comprehension_clause")
    multiplies = script.odds.allows("binary_operation")
    scaled = "round(<last> * <more>, 2)" if multiplies else "round(<last>, 1)"
    if size == 1:
        element = fill(at, scaled, last=item)
    for index in range(1, size):
        if index < 3 and multiplies:
            name = script.name(*_FACTORS)
            clauses.append(fill(at, "for <it> in (<less>, <more>)", it=name))
            element = f"{element} * {name}"
        else:  # a single item binds a name, and does not multiply the turns
            name = script.name(f"step_{index}")
            clauses.append(fill(at, f"for <it> in ({scaled},)", it=name, last=element))
            element = name
    opening, closing = {"(": ("sum(", ")"), "{": ("{", "}"), "[": ("[", "]")}[shape[0]]
    pieces = [f"{first}: {element}" if ":" in shape else element, *clauses]
    text = f"{opening}{' '.join(pieces)}{closing}"
    if len(text) > 70:
        text = opening + "".join(f"\n{STEP}{piece}" for piece in pieces) + f"\n{closing}"
    if shape[0] == "(":
        return Term(text, "amount", source.word, f"expected_{source.word}")
    return Term(text, "other", source.word, f"{source.word}_outlook")


@host()
def comprehension_clause(at: Block, shape: Shape) -> None:
    at.script.wanted["comprehension_clause"] = shape
    write_rule(at, "list_comprehension", ("[", "expression", "comprehension_clause", "]"))


@host("f_string", "t_string")
def formatted(at: Block, shape: Shape) -> Term:
    inside, pieces = shape[1:-1], []
    shown: list[Value] = []
    for index, symbol in enumerate(inside):
        if symbol == "replacement_field":
            is_new = len(shown) < 4
            shown.append(
                need(at, ("label", "count", "amount")[len(shown) % 3], shown) if is_new else shown[-3]
            )
            pieces.append(f"{{{shown[-1].text}{':>8' * (inside[index - 1 : index] == (symbol,))}}}")
        elif index == len(inside) - 1:
            pieces.append(fill(at, " (<state>)" if index else "<state>"))
        else:
            pieces.append(" / " if index else f"{at.script.record.title()} ")
    return _string(at, Term("".join(pieces), "other", "line", f"{at.script.record}_line"), shape[0])


def _string(at: Block, inside: Term, opening: str = "") -> Term:
    """An f-string, or else a template string and what it holds."""
    opening = opening or ('f"' if at.script.odds.allows("f_string") else 't"')
    whole = inside._replace(text=f'{opening}{inside.text}"')
    if opening == 'f"':
        return whole
    template = assign(at, whole._replace(kind="other", name="template"))
    template.unread = False
    return Term(f"{template.text}.{'values' if '{' in inside.text else 'strings'}", "other", "parts", "parts")


@host()
def replacement_field(at: Block, shape: Shape) -> Term:
    conversion = next((symbol for symbol in shape if symbol.startswith("!")), "")
    spec = at.rng.choice((":>16", ":<20", ":^18")) * ("format_spec" in shape)
    label = need(at, "label")
    text = f"{spoken(label.word)}: {{{label.text}{conversion}{spec}}}"
    return _string(at, Term(text, "label", label.word, f"{label.word}_line"))


@host()
def format_spec(at: Block, shape: Shape) -> Term:
    usual = {
        "T": "<amount>:,.2f",
        "F": "<amount>:{<count>}",
        "TF": "<label>:>{<count> + 10}",
        "FT": "<amount>:{<count>}.1f",
        "TFT": "<amount>:.{<count> % 3}f",
        "FTF": "<amount>:{<count>}.{<count2>}",
        "FTFT": "<amount>:{<count>}.{<count2> % 3}f",
        "TFTFT": "<amount>:>{<count>}.{<count2> % 3}f",
    }.get("".join("T" if symbol == "TEXT" else "F" for symbol in shape[1:]))
    if usual:
        return _string(at, example(at, f"{{{usual}}}", "label", "{}_cell"))
    # Only a date takes any mixture of text and fields.
    day = declare(at, ["due"], Value("", "other", "due"), fill(at, "<datetime.date>(2024, <small>, 14)"))
    codes = [f"%{code}" for code in "dmYjaAbBywuUWVGHM"[: shape.count("replacement_field")]]
    parts = declare(at, ["date_parts"], Value("", "other", "parts"), literal(codes))
    indexes = iter(range(len(codes)))
    spec = "".join(" " if symbol == "TEXT" else f"{{{parts.text}[{next(indexes)}]}}" for symbol in shape[1:])
    return _string(at, Term(f"{{{day.text}:{spec}}}", "label", "due", "due_text"))


@host("tuple_target", "list_target")
def unpacking(at: Block, shape: Shape) -> None:
    script, size = at.script, shape.count("target")
    if not size:
        stray = example(at, "[<each> for <each> in <amounts> if <each> < 0]", "other", "")
        at.emit(f"{''.join(shape)} = {stray.text}  # fails unless there are none")
        return
    word = script.word("amounts")
    row = declare(at, [f"{word}_row"], Value("", "other", word), literal(numbers(script, "amount", size)))
    names = ordinal_names(at, word, size)
    targets = bracketed(shape[0], names, "," * (size == 1 and shape[0] == "(") + shape[-1])
    at.emit(
        f"{targets[1:-1] if shape[0] == '(' and size > 1 and len(targets) < 66 else targets} = {row.text}"
    )
    at.values += [Value(name, "amount", word, unread=True) for name in names]


@host()
def starred_target(at: Block, shape: Shape) -> None:
    source = need(at, "amounts")
    first, rest = at.script.name(f"first_{source.word}"), at.script.name(f"later_{source.word}")
    at.emit(f"{first}, *{rest} = {source.text}")
    at.values += [
        Value(first, "amount", source.word, unread=True),
        Value(rest, "other", source.word, unread=True),
    ]


def store_into(at: Block, kind: str) -> None:
    """Assign to an attribute or a subscript."""
    term = derive(at)
    if kind == "attribute":
        holder = assign(at, Term(fill(at, "<types.SimpleNamespace>()"), "other", "summary", "summary"))
        at.emit(f"{holder.text}.{term.name} = {term.text}")
    else:
        holder = assign(at, Term("{}", "other", "summary", "summary"))
        at.emit(f'{holder.text}["{term.name}"] = {term.text}')


@host()
def target(at: Block, shape: Shape) -> Term | None:
    if shape[0] in ("attribute", "subscript"):
        store_into(at, shape[0])
    elif shape[0] == "NAME":
        return derive(at)
    else:
        write_rule(at, shape[0])
    return None


@host()
def assignment(at: Block, shape: Shape) -> Term | None:
    size = shape.count("target")
    if size == 1:
        return derive(at)
    source = need(at, "amounts")
    roles = ["lowest", "highest", "opening", "closing", *_ORDINALS][:size]
    names = [at.script.name(f"{role}_{source.word}") for role in roles]
    item = at.script.name(source.word, "value")
    at.emit(" = ".join([*names, f"{source.text}[0]"]))
    updates = [f"{name} = {pick}({name}, {item})" for name, pick in zip(names, ("min", "max"))]
    at.emit(loop_over(at, item, source.text, updates))
    at.values += [Value(name, "amount", source.word, unread=True) for name in names]
    return None


@host()
def annotated_assignment(at: Block, shape: Shape) -> None:
    term = derive(at)
    if "=" in shape:
        assign(at, term, TYPES[term.kind])
    else:
        name = at.script.name(term.name)
        at.emit(f"{name}: {TYPES[term.kind]}\n{name} = {term.text}")
        at.bind(Value(name, term.kind, term.word, unread=True))
