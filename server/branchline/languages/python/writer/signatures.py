"""Paths of the rules for what stands before a definition's colon: decorators, parameters, bases and types."""

from __future__ import annotations

from branchline.languages.python.writer.blocks import statement
from branchline.languages.python.writer.data import TYPES, bracketed, literal, need, numbers
from branchline.languages.python.writer.expressions import spend
from branchline.languages.python.writer.scope import STEP, Block, Goal, Role, Term, Value
from branchline.languages.python.writer.script import Shape
from branchline.languages.python.writer.shapes import example, host
from branchline.languages.python.writer.templates import fill, spoken

_TYPE_NAMES = "TUVWXYZABCDEFGHJK"
_GENERIC = {
    "NAME": (
        "def <name>[T<bound><default>](values: list[T]) -> T:\n    return max(values)",
        ("largest_of", "float", "(<amounts>)", "amount", "largest_{}"),
    ),
    "*": (
        "def <name>[*Ts<default>](title: str, *values: *Ts) -> tuple[str, *Ts]:\n"
        "    return title.upper(), *values",
        ("titled_row", "*tuple[float, ...]", "(<label>, <amount>)", "other", "{}_row"),
    ),
    "**": (
        "def <name>[**P<default>](function: <typing.Callable>[P, float], *args: P.args, "
        "**kwargs: P.kwargs):\n"
        "    return round(function(*args, **kwargs), 1)",
        ("rounded_call", "...", "(sum, <amounts>)", "amount", "total_{}"),
    ),
}


def _decorators(at: Block, count: int, usual: str) -> str:
    if count == 1 and usual:
        return fill(at, f"@{usual}\n")
    messages = [*map(spoken, at.script.subject.flags), *at.script.subject.texts] * 2
    return "".join(fill(at, f'@<announced>("{message}")\n') for message in messages[:count])


def _define(at: Block, head: Shape, groups: Shape, planned: dict[str, Shape]) -> Term:
    """A function that adds up its parameters, and a call of it. `planned` has the paths of inner rules."""
    script = at.script
    typed = "->" in head or script.annotates
    number = "T" if "type_parameters" in head else "float"
    words = iter(at.rng.sample(script.subject.amounts, 8) + [f"extra_{n}" for n in range(1, 60)])
    values = iter(numbers(script, "amount", 60))
    listed: list[str] = []
    terms: list[str] = []
    arguments: list[str] = []

    def named(count: int, by_keyword: bool) -> None:
        for _ in range(count):
            name, shape = next(words), planned.get("parameter")
            annotation = f": {number}" * (":" in shape if shape else typed or number == "T")
            has_default = "=" in shape if shape else by_keyword and len(terms) % 2
            default = f"{' = ' if annotation else '='}{next(values)}" * has_default
            listed.append(name + annotation + default)
            terms.append(name)
            if not has_default:
                arguments.append(f"{name}={next(values)}" if by_keyword else literal(next(values)))

    def starred(rule: str, name: str) -> str:
        return name + ": float" * (":" in planned[rule] if rule in planned else typed)

    if "positional_only_parameters" in groups:
        named(planned.get("positional_only_parameters", ("parameter",)).count("parameter"), False)
        listed.append("/")
    named(groups.count("parameter"), False)
    if "star_parameter" in groups:
        listed.append(starred("star_parameter", "*extras"))
        terms.append("sum(extras)")
        arguments += [literal(next(values)), literal(next(values))]
    if "keyword_only_parameters" in groups:
        listed += ["*"] * ("star_parameter" not in groups)
        named(planned.get("keyword_only_parameters", ("parameter",)).count("parameter"), True)
    if "double_star_parameter" in groups:
        listed.append(starred("double_star_parameter", "**others"))
        terms.append("sum(others.values())")
        arguments.append(f"{script.word('counts')}={next(values)}")
    terms = terms or [literal(next(values))]
    if not script.odds.allows("binary_operation"):
        terms = [f"sum(({', '.join(terms)}))"] if terms[1:] else terms
    elif len(terms) < 2:
        terms = [fill(at, "<it> * <more>", it=terms[0])]
    name = script.name(f"{script.record}_total", f"sum_up_{script.record}", lasting=True)
    is_async = "async" in head or not script.odds.allows("function_def")
    opening = f"{'async ' * is_async}def {name}{'[T: float]' * (number == 'T')}("
    signature = bracketed(opening, listed, f"){' -> float' * ('->' in head)}:")
    pause = fill(at, f"{STEP}await <asyncio.sleep>(0)\n") if is_async else ""
    decorators = _decorators(at, head.count("decorator"), "" if is_async else "<functools.cache>")
    at.emit(f"{decorators}{signature}\n{pause}{STEP}return round({' + '.join(terms)}, 2)", apart=True)
    text = bracketed(f"{name}(", arguments, ")")
    return Term(spend(at, Value(text, "amount", "total", awaited=is_async)), "amount", "total", "grand_total")


@host("function_def", "async_function_def")
def function(at: Block, shape: Shape) -> Term:
    return _define(at, shape, ("parameter", "parameter"), {})


@host()
def decorator(at: Block, shape: Shape) -> Term:
    return _define(at, ("decorator",), ("parameter", "parameter"), {})


@host()
def parameters(at: Block, shape: Shape) -> Term:
    return _define(at, (), shape, {})


@host()
def parameter(at: Block, shape: Shape) -> Term:
    return _define(at, (), ("parameter", "parameter"), {"parameter": shape})


def _group(rule: str) -> None:
    host(rule)(lambda at, shape: _define(at, (), ("parameter", rule), {rule: shape}))


for _rule in (
    "positional_only_parameters",
    "keyword_only_parameters",
    "star_parameter",
    "double_star_parameter",
):
    _group(_rule)


@host()
def class_def(at: Block, shape: Shape) -> Term:
    script = at.script
    name, field, size = script.class_name(), script.word("amounts"), shape.count("argument")
    number = "T" if "type_parameters" in shape else "float"
    flags = [*script.subject.flags, *script.subject.labels, *script.subject.verbs]
    bases = [fill(at, "<Configurable>"), *(f"{flag}=True" for flag in flags[: size - 1])] if size else []
    head = f"class {name}{'[T: float]' * (number == 'T')}{bracketed('(', bases, ')') if bases else ''}:"
    body = f"{STEP}def __init__(self, {field}: {number}):\n{STEP * 2}self.{field} = {field}"
    at.emit(_decorators(at, shape.count("decorator"), "<typing.final>") + f"{head}\n{body}", apart=True)
    if size > 1:
        at.bind(Value(f"{name}.options", "other", "options", Role.USE, unread=True))
    return Term(fill(at, f"{name}(<amount>).{field}"), "amount", field, f"{name.lower()}_{field}")


@host()
def type_parameters(at: Block, shape: Shape) -> Term:
    types = _TYPE_NAMES[: shape.count("type_parameter")]
    name, listed = at.script.name("reversed_row", lasting=True), ", ".join(types)
    names = [f"{letter.lower()}_value" for letter in types]
    head = bracketed(f"def {name}[{listed}](", [f"{n}: {t}" for n, t in zip(names, types)], ")")
    row = ", ".join(reversed(names)) + "," * (len(names) == 1)
    at.emit(f"{head} -> tuple[{', '.join(reversed(types))}]:\n{STEP}return ({row})", apart=True)
    arguments = [need(at, "label").text, *map(literal, numbers(at.script, "amount", len(types) - 1))]
    return Term(bracketed(f"{name}(", arguments, ")"), "other", "row", f"{at.script.record}_row")


@host("type_parameter", "type_default")
def type_parameter(at: Block, shape: Shape) -> Term:
    template, (name, default, arguments, kind, result) = _GENERIC.get(shape[0], _GENERIC["NAME"])
    name = at.script.name(name, lasting=True)
    default = f" = {default}" * ("type_default" in shape or shape[0] == "=")
    at.emit(fill(at, template, name=name, bound=": float" * (":" in shape), default=default), apart=True)
    return example(at, name + arguments, kind, result)


@statement
def type_alias(at: Block, goal: Goal | None) -> None:
    script = at.script
    word = script.word("amounts").title().replace("_", "")
    suffix, kind = at.rng.choice((("Series", "amounts"), ("Table", "table")))
    name = script.name(word + suffix, lasting=True)
    if "type_parameters" in (script.shape("type_alias") or ()):
        at.emit(f"type {name}[T] = {TYPES[kind].replace('float', 'T')}")
    else:
        at.emit(f"type {name} = {TYPES[kind]}")
    if at.will_be_used():
        at.bind(Value(f"{name}.__value__", "other", f"{suffix.lower()}_type", Role.USE, unread=True))
