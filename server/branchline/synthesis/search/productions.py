"""The operator table made concrete: for each type, the operators that take it first, compiled for speed."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any

from branchline.execution.operators import NAMESPACE, OPERATORS, Operator, bind, element_type, substitute
from branchline.synthesis.search.terms import Term, Values

FIXED = "="  # marks the pool of a type's terms that do not depend on the row: constants, outer values

# Conditions are combined on bit masks, and date formats are inferred, both far faster than by enumeration.
_ELSEWHERE = {"not $0:bool", "$0 and $1:bool", "$0 or $1:bool", "$1 if $0 else $2:bool", "$0 != $1:T"}
_ELSEWHERE |= {"datetime.strptime($0, $1):str", "$0.strftime($1):date"}
_SYMMETRIC = re.compile(r"\$0 [+*^&|] \$1|\$0 == \$1|(min|max|math\.(gcd|lcm|hypot))\(\$0, \$1\)")
_ORDER_FREE = re.compile(r"(len|min|max|sum|sorted)\(|not |\$0 . \$1|\$1 in")
# What is rarer for some types than the table's one cost says: (types, templates, extra cost).
_ODD = (
    ("str", r"(min|max)\(\$0\)", 5),
    ("str", r"sorted\(\$0(, reverse=True)?\)$|m..\(\$0, key=len", 2),
    ("^str", r"list\(\$0\) ==|len\(set|\[\$x for \$x, _|\$0\[1?::2|\$0.isal|any\(|\$1.join", 2),
    (r"list\[str", r"\$0 [+*] |list\(\$0\) ==", 3),
    (r"\[int\]$", r"\$0\[(1|1:|:-1|1:-1)\]$", 1),
)
_DEEPEST = 3
_LIFTED_UP_TO = 5


@dataclass(frozen=True)
class Production:
    operator: Operator
    pools: tuple[str, ...]  # where each argument comes from: a type, a FIXED type, `sep`, `index` or `@name`
    result: str  # holds "any" if it depends on the values
    cost: int
    symmetric: bool = False


@cache
def productions_for(kind: str) -> tuple[Production, ...]:
    """What can be done to a term of this type, also element by element."""
    own = (*direct_productions(kind), *_lifted(kind))
    return (*own, *_ventured(kind, {production.operator for production in own}))


def _ventured(kind: str, known: set[Operator]) -> Iterator[Production]:
    """Values of mixed types may still all have a length, or all be numbers. Trying is the way to know."""
    if kind not in ("any", "list[any]", "tuple[any]"):
        return
    for production in direct_productions("float") if kind == "any" else ():
        # Decimals and fractions. The guard keeps a sequence from being repeated.
        if production.operator.template in ("$0 + $1", "$0 - $1", "$0 * $1", "$0 / $1", "round($0, $1)"):
            guard = "not any(isinstance(value, (str, list, tuple, bytes)) for value in ($0, $1))"
            operator = replace(production.operator, guard=guard)
            pools = tuple(pool.replace("float", "any") for pool in production.pools)
            yield Production(operator, pools, "any", production.cost + 1)
    for guess in ("float", "str", "list[int]"):
        like = kind.replace("any", guess)
        for production in productions_for(like):
            # A product could repeat a sequence past all bounds.
            usable = production.cost <= 8 and not re.search(r"prod|\* \$x", production.operator.template)
            if production.pools == (like,) and production.operator not in known and usable:
                known.add(production.operator)
                yield Production(production.operator, (kind,), "any", production.cost + 1)


@cache
def direct_productions(kind: str) -> tuple[Production, ...]:
    return tuple(
        production
        for operator in OPERATORS
        if not operator.bodies and f"{operator.template}:{operator.args[0]}" not in _ELSEWHERE
        for production in _instances(operator, kind)
    )


def _instances(operator: Operator, kind: str) -> Iterator[Production]:
    bindings = bind(operator.args[0], kind, {})
    if bindings is None or (kind.startswith("set") and not _ORDER_FREE.match(operator.template)):
        return
    if (kind == "bool" and operator.args[0] != "bool") or (operator.args[0] == "any" and kind != "any"):
        return
    cost = operator.cost + _oddness(operator, kind)
    for rest, bound in _other_arguments(operator.args[1:], bindings, kind):
        result = substitute(operator.result, bound)
        if result.count("[") > _DEEPEST or (result.startswith(("set[", "dict[")) and "[list" in result):
            continue
        if not rest:
            yield Production(operator, (kind,), result, cost)
            continue
        symmetric = bool(_SYMMETRIC.fullmatch(operator.template)) and rest == (kind,)
        symmetric &= kind in ("int", "float") or result == "bool"
        yield Production(operator, (kind, *rest), result, cost, symmetric)
        if rest[0] not in ("sep", "index") and not rest[0].startswith("@"):
            yield Production(operator, (kind, *(FIXED + pool for pool in rest)), result, cost)
        if not symmetric and not rest[0].startswith("@") and (kind != "str" or rest == ("index",)):
            others = ("int",) if rest == ("index",) else rest
            yield Production(operator, (FIXED + kind, *others), result, cost)


def _oddness(operator: Operator, kind: str) -> int:
    return next(
        (
            extra
            for kinds, templates, extra in _ODD
            if re.search(kinds, kind) and re.match(templates, operator.template)
        ),
        0,
    )


def _other_arguments(
    patterns: tuple[str, ...], bindings: dict[str, str], first: str
) -> Iterator[tuple[tuple[str, ...], dict[str, str]]]:
    if not patterns:
        yield (), bindings
        return
    pattern = patterns[0]
    if pattern in ("sep", "index") or pattern.startswith("@"):
        options = [(pattern, bindings)]
    else:
        wanted = substitute(pattern, bindings)
        guesses = dict.fromkeys((wanted, first, "int", "float", "list[int]", "list[str]"))
        options = [
            (guess, bound)
            for guess in guesses
            if not re.search(r"\b([A-Z]|num|seq|iter)\b", guess)
            and (bound := bind(pattern, guess, bindings)) is not None
        ]
    for pool, bound in options:
        for rest, final in _other_arguments(patterns[1:], bound, first):
            yield (pool, *rest), final


def _lifted(kind: str) -> Iterator[Production]:
    """Maps, filters and sort keys whose body is one operator. Longer bodies are found from the outputs."""
    element = element_type(kind)
    if element is None or kind.startswith(("set", "dict")):
        return
    for inner in direct_productions(element):
        operator = inner.operator
        if inner.pools[0] != element or (inner.pools[1:2] == (FIXED + element,) and kind == "str"):
            continue
        is_test = inner.result == "bool"
        if operator.cost > _LIFTED_UP_TO + 3 * is_test or "$x" in operator.template or len(inner.pools) > 3:
            continue
        if kind == "str" and not (is_test or operator.template in ("int($0)", "ord($0)")):
            continue
        guard = operator.guard and f"all({operator.guard.replace('$0', 'x')} for x in $0)"
        bodies = [(operator.template.replace("$0", "$x"), guard)]
        numeric = element in ("int", "float") and inner.pools[1:] in ((element,), (FIXED + element,))
        if numeric and operator.template in ("$0 - $1", "$0 < $1", "$0 <= $1"):
            bodies.append((operator.template.replace("$1", "$x").replace("$0", "$1"), ""))
        for body, body_guard in bodies:
            for template, result, cost in _loops_over(kind, element, body, inner):
                lifted = replace(operator, template=template, guard=body_guard, group="lifted")
                yield Production(lifted, (kind, *inner.pools[1:]), result, cost + operator.cost)


def _loops_over(kind: str, element: str, body: str, inner: Production) -> Iterator[tuple[str, str, int]]:
    if inner.result == "bool":
        yield f"[$x for $x in $0 if {body}]", f"list[{element}]", 4
        yield f"[$x for $x in $0 if not ({body})]", f"list[{element}]", 5
    elif inner.result.count("[") < 2:
        yield f"[{body} for $x in $0]", f"list[{inner.result}]", 4
        if len(inner.pools) == 1 and kind != "str" and ("[" in element or body == "abs($x)"):
            yield f"sorted($0, key=lambda $x: {body})", f"list[{element}]", 6


def _fail() -> None:
    raise OverflowError


def _compile(source: str, operator: Operator) -> Any:
    scope: dict[str, Any] = {}
    exec(source, {**NAMESPACE, **operator.names, "fail": _fail}, scope)
    return scope["run"]


def _expression(operator: Operator) -> str:
    code = operator.render([f"a{index}" for index in range(len(operator.args))])
    return f"(({code}) if {operator.guard.replace('$', 'a')} else fail())" if operator.guard else f"({code})"


@lru_cache(maxsize=8192)
def on_every_row(operator: Operator) -> Callable[..., Values]:
    """A function from argument terms to the operator's values."""
    if operator.is_loop:
        return lambda *terms: list(map(operator.function, *(term.values for term in terms)))
    numbers = range(len(operator.args))
    columns = ", ".join(f"t{index}.values" for index in numbers)
    run: Callable[..., Values] = _compile(
        f"run = lambda {', '.join(f't{index}' for index in numbers)}: [{_expression(operator)} "
        f"for {', '.join(f'a{index}' for index in numbers)} in "
        f"{f'zip({columns})' if len(numbers) > 1 else columns}]",
        operator,
    )
    return run


@lru_cache(maxsize=8192)
def on_one_row(operator: Operator, roughly: bool) -> Callable[..., list[tuple[Term, ...]]]:
    """A function of a wanted value and, for each argument, (value, term) pairs: the arguments that give it.

    Twenty times as quick as computing every row, which is what lets the search look past its bank.
    """
    numbers = range(len(operator.args))
    lines = [f"def run(wanted, {', '.join(f'p{index}' for index in numbers)}):", " hits = []"]
    lines += [" " * (index + 1) + f"for a{index}, t{index} in p{index}:" for index in numbers]
    test = "abs({} - wanted) <= 1e-7 * abs(wanted)" if roughly else "{} == wanted"
    indent = " " * (len(numbers) + 1)
    lines += [
        f"{indent}try:",
        f"{indent} if {test.format(_expression(operator))}:",
        f"{indent}  hits.append(({''.join(f't{index}, ' for index in numbers)}))",
        f"{indent}except Exception: pass",
        " return hits",
    ]
    run: Callable[..., list[tuple[Term, ...]]] = _compile("\n".join(lines), operator)
    return run
