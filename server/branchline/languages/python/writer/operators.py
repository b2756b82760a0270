"""Paths of the rules for operators, constants, calls and subscripts."""

from __future__ import annotations

from textwrap import indent

from branchline.languages.python.writer.blocks import branch, complete
from branchline.languages.python.writer.data import bracketed, declare, literal, loop_over, need, numbers
from branchline.languages.python.writer.expressions import truths
from branchline.languages.python.writer.scope import STEP, Block, Term, Value
from branchline.languages.python.writer.script import Shape
from branchline.languages.python.writer.shapes import HOSTS, example, host, one_of, write_rule
from branchline.languages.python.writer.simple import assign
from branchline.languages.python.writer.templates import fill

# For each operator: the kind of its left side, its right side, the kind of its result, and a name for that.
OPERATIONS = {
    "+": ("amount", "<amount2>", "amount", "combined_{}"),
    "-": ("amount", "1", "amount", "net_{}"),
    "*": ("amount", "<count>", "amount", "total_{}"),
    "/": ("amount", "<small>", "amount", "{}_share"),
    "//": ("count", "2", "count", "half_{}"),
    "%": ("count", "<small>", "count", "leftover_{}"),
    "**": ("amount", "2", "amount", "{}_squared"),
    "&": ("count", "0b11", "count", "{}_low_bits"),
    "|": ("count", "1", "count", "odd_{}"),
    "^": ("count", "<count2>", "count", "{}_checksum"),
    "<<": ("count", "1", "count", "doubled_{}"),
    ">>": ("count", "1", "count", "halved_{}"),
}
_SINGLE = {
    "constant": {
        "STRING": ('"<state>"', "label", "status"),
        "INTEGER": ("min(<count>, <large>)", "count", "capped_{}"),
        "FLOAT": ("max(<amount>, <more>)", "amount", "minimum_{}"),
        "IMAGINARY": ("abs(<amount> + <small>j)", "amount", "{}_magnitude"),
        "BYTES": ('<label>.encode().replace(b" ", b"_")', "other", "{}_bytes"),
        "True": ("sorted(<amounts>, reverse=True)", "amounts", "ranked_{}"),
        "False": ("dict.fromkeys(<labels>, False)", "other", "{}_checked"),
        "None": ('<table>.get("other") is None', "flag", "{}_missing"),
        "...": ("(*<amounts>[:2], ...)", "other", "{}_preview"),
    },
    "unary_operation": {
        "not": ("not <flag>", "flag", "not_{}"),
        "-": ("-<amount>", "other", "reversed_{}"),
        "+": ("(-<amount>, +<amount>)", "other", "{}_bounds"),
        "~": ("<count> & ~1", "count", "even_{}"),
    },
    "comparator": {
        **{sign: (f"<count> {sign} <small>", "flag", "{}_as_planned") for sign in ("==", "!=")},
        **{sign: (f"<amount> {sign} <large>", "flag", "low_{}") for sign in ("<", "<=")},
        **{sign: (f"<amount> {sign} <large>", "flag", "high_{}") for sign in (">", ">=")},
        "in": ("<count> in <counts>", "flag", "{}_seen"),
        "not in": ("<count> not in <counts>", "flag", "{}_unusual"),
        "is": ('<table>.get("other") is None', "flag", "{}_missing"),
        "is not": ('<table>.get("other") is not None', "flag", "{}_known"),
    },
    "argument": {
        "expression": ("sum(<amounts>)", "amount", "total_{}"),
        "keyword_argument": ("round(<amount>, ndigits=1)", "amount", "rounded_{}"),
        "star_argument": ("max(<large>, *<amounts>)", "amount", "{}_ceiling"),
        "double_star_argument": ("dict(<table>, **<table2>)", "other", "complete_{}"),
    },
    "index": {
        "expression": ("<amounts>[-1]", "amount", "last_{}"),
        "slice": ("<amounts>[:2]", "amounts", "first_two_{}"),
    },
    "dict_item": {
        "expression : expression": ("{<label>: <amount>}", "other", "by_{}"),
        "** expression": ('{**<table>, "other": <amount>}', "table", "complete_{}"),
    },
}
_PLAIN = {
    "attribute": {"<label>.title()": ("label", "{}_heading"), "<amount>.is_integer()": ("flag", "whole_{}")},
    "conditional_expression": {
        "<amount> * <less> if <flag> else <amount>": ("amount", "adjusted_{}"),
        '"high" if <amount> > <large> else "low"': ("label", "{}_band"),
    },
    "starred_expression": {
        "[*<amounts>, <amount>]": ("amounts", "extended_{}"),
        "(*<amounts>, <amount>)": ("other", "all_{}"),
        '["all", *<labels>]': ("labels", "{}_choices"),
    },
    "lambda_expression": {
        "min(<amounts>, key=lambda <each>: abs(<each> - <large>))": ("amount", "nearest_{}"),
        "sorted(<table>.items(), key=lambda pair: pair[1])": ("other", "{}_ranking"),
    },
}
_Row = tuple[str, str, str]


def _by_spelling(table: dict[str, _Row], rule: str) -> None:
    HOSTS[rule] = lambda at, shape: example(at, *table.get(" ".join(shape)) or table[shape[0]])


def _always(rule: str, row: _Row) -> None:
    HOSTS[rule] = lambda at, shape: example(at, *row)


def _any_of(rule: str) -> None:
    HOSTS[rule] = lambda at, shape: one_of(at, _PLAIN[rule])


for _rule, _table in _SINGLE.items():
    _by_spelling(_table, _rule)
for _rule in _PLAIN:
    _any_of(_rule)
for _rule in ("keyword_argument", "star_argument", "double_star_argument"):
    _always(_rule, _SINGLE["argument"][_rule])
_always("await_expression", ("await <fetch>(<amount>)", "amount", "fetched_{}"))


def amounts(at: Block, size: int) -> list[str]:
    """Variables, and then numbers."""
    variables: list[Value] = []
    for _ in range(min(size, 2)):
        variables.append(need(at, "amount", variables))
    return [value.text for value in variables] + list(map(literal, numbers(at.script, "amount", size)[2:]))


@host("expression", "pattern")
def choice(at: Block, shape: Shape) -> Term | None:
    if shape == ("NAME",):
        return example(at, "max(<amount>, <amount2>)", "amount", "larger_{}")
    write_rule(at, shape[0])
    return None


@host()
def binary_operation(at: Block, shape: Shape) -> Term:
    if shape[1] == "@":
        return example(at, "(<Scale>(<amount>, 0) @ <Scale>(<more>, <small>)).offset", "amount", "{}_offset")
    left, right, kind, name = OPERATIONS[shape[1]]
    return example(at, f"<{left}> {shape[1]} {right}", kind, name)


@host()
def comparison(at: Block, shape: Shape) -> Term:
    size = shape.count("comparator")
    if size == 1:
        return example(at, "<amount> > <large>", "flag", "high_{}")
    bounds = " <= ".join(str(100 * step) for step in range(1, size - 2))
    middle = " <= max(<amount>, <amount2>)" * (size > 2)
    return example(
        at, f"0 < <amount>{middle}{bounds and ' <= '}{bounds} < {100 * size}", "flag", "{}_in_range"
    )


@host("and_operation", "or_operation")
def boolean(at: Block, shape: Shape) -> Term:
    tests = truths(at, shape.count("expression"))
    text = f" {shape[1]} ".join(tests)
    if len(text) > 64:
        text = "(\n    " + f"\n    {shape[1]} ".join(tests) + "\n)"
    word = at.script.word("flags")
    return Term(text, "other", word, word)


@host()
def named_expression(at: Block, shape: Shape) -> None:
    source = need(at, "amounts")
    name = at.script.name(f"total_{source.word}")
    inner = branch(at, "if", None, at.live)
    inner.always = False
    inner.bind(Value(name, "amount", source.word, unread=True))
    at.add([f"{at.indent}if ({name} := sum({source.text})) > 1:", *complete(inner, None)])


@host()
def call(at: Block, shape: Shape) -> Term:
    size = shape.count("argument")
    if size < 2:
        return example(
            at, *(("<label>.upper()", "label", "{}_code"), ("sum(<amounts>)", "amount", "total_{}"))[size]
        )
    function, name = at.rng.choice((("max", "largest"), ("min", "smallest")))
    return Term(bracketed(f"{function}(", amounts(at, size), ")"), "amount", "figure", f"{name}_figure")


@host()
def subscript(at: Block, shape: Shape) -> Term:
    script, size = at.script, shape.count("index")
    if size == 1:
        return example(at, "<amounts>[0]", "amount", "first_{}")
    label, word = script.word("labels"), script.word("amounts")
    texts = at.rng.sample(script.subject.samples[label], 2)
    keys = [literal((text, *(at.rng.randint(1, 4) for _ in range(size - 1)))) for text in texts]
    items = [f"{key}: {number}" for key, number in zip(keys, numbers(script, "amount", 2))]
    grid = declare(at, [f"{word}_grid"], Value("", "other", word), bracketed("{", items, "}"))
    return Term(f"{grid.text}[{keys[1][1:-1]}]", "amount", word, f"listed_{word}")


@host("slice")
def slicing(at: Block, shape: Shape) -> Term:
    values = iter(("1", "3", "2"))
    bounds = [next(values) * bool(part.strip()) for part in " ".join(shape).split(":")]
    return example(
        at, f"<amounts>[{':'.join(bounds)}]", "amounts", "sampled_{}" if any(bounds) else "{}_copy"
    )


@host("yield_expression", "yield_from_expression")
def generator(at: Block, shape: Shape) -> Term | None:
    script = at.script
    if shape == ("yield",):
        inner = branch(at, "with", None, at.live)
        at.add([at.indent + fill(at, 'with <section>("<verb> <record>"):'), *complete(inner, None)])
        return None
    source = need(at, "amounts")
    if "from" in shape:
        name = script.name("there_and_back", lasting=True)
        body = "yield from values\nyield from reversed(values[:-1])"
    else:
        name = script.name("running_totals", lasting=True)
        body = "total = 0.0\n" + loop_over(at, "value", "values", ["total += value", "yield total"])
    at.emit(f"def {name}(values):\n{indent(body, STEP)}", apart=True)
    return Term(f"list({name}({source.text}))", "amounts", source.word, f"{source.word}_series")


@host()
def augmented_assignment(at: Block, shape: Shape) -> None:
    sign = shape[1].removesuffix("=")
    if sign == "@":
        scale = assign(at, example(at, "<Scale>(<more>, <amount>)", "other", "{}_scale"))
        at.emit(fill(at, "<it> @= <Scale>(<less>, <small>)", it=scale))
        scale.unread = False
        assign(at, Term(f"{scale.text}.offset", "amount", scale.word, f"{scale.word}_offset"))
        return
    left, right, kind, name = OPERATIONS[sign]
    start = example(at, f"sum(<{left}s>)", kind, name)
    operand = fill(at, right.replace("2>", ">"))
    at.emit(f"{assign(at, start).text} {sign}= {operand}")
