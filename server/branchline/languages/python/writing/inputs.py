"""Choosing the inputs of a runnable section, by mutation analysis.

An input is worth keeping if it tells the section from a copy with one operator changed. To tell `<` from `<=`
it has to lie on the boundary, and to reach an operator at all it has to take the branch that holds it.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from types import CodeType
from typing import Any, NamedTuple

from branchline.languages.python.writing import trial
from branchline.languages.python.writing import values as v
from branchline.languages.python.writing.scope import ProgramSection

READERS = {
    v.INT: "int(input())",
    v.FLOAT: "float(input())",
    v.KEY: "input()",
    v.BOOL: 'input() == "yes"',
    v.ROW: "[int(word) for word in input().split()]",
}
MOST_CASES = 8
_NO_OPERATORS = 0.7
"""The score of a section with no operator to change. It tests little, so most others are preferred."""
_CANDIDATES = 30
_SWAPS: dict[type, type]
_SWAPS = {ast.Add: ast.Sub, ast.Lt: ast.LtE, ast.Gt: ast.GtE, ast.And: ast.Or, ast.Eq: ast.NotEq}
_SWAPS |= {other: one for one, other in _SWAPS.items()}
_SWAPS |= {ast.Mult: ast.Add, ast.FloorDiv: ast.Mult, ast.Div: ast.Mult, ast.Mod: ast.FloorDiv}


class Cases(NamedTuple):
    inputs: list[list[str]]
    """The lines of each standard input. The first is an ordinary one."""
    exposed: float
    """The share of the mutants that they expose; 0 if the output does not depend on the input."""
    prints: bool


def _line(section: ProgramSection, type_: int, numbers: list[int]) -> str:
    rng = section.rng
    if type_ == v.ROW:
        return " ".join(str(rng.choice(numbers)) for _ in range(rng.randint(2, 4)))
    if type_ == v.FLOAT:
        return rng.choice((section.words.literal(v.FLOAT), f"{rng.choice(numbers)}.0"))
    return str(rng.choice({v.KEY: section.words.keys, v.BOOL: ("yes", "no")}.get(type_, numbers)))


def _mutants(tree: ast.Module) -> Iterator[CodeType | None]:
    node: Any
    for node in ast.walk(tree):
        operators = node.ops if type(node) is ast.Compare else [node.op] if hasattr(node, "op") else []
        for at, operator in enumerate(operators):
            if swap := _SWAPS.get(type(operator)):
                for replacement in (swap(), operator):
                    operators[at] = node.op = replacement
                    if replacement is not operator:
                        yield trial.compiled(tree)


def choose(section: ProgramSection, source: str, is_thorough: bool) -> Cases | None:
    """None if the section fails on any input, since then its types do not hold."""
    code = trial.compiled(source)
    if code is None:
        return None
    tree = ast.parse(source)
    literals = {x.value for x in ast.walk(tree) if type(x) is ast.Constant and type(x.value) is int}
    numbers = [*range(-2, 10), *range(4), *sorted(literals)]
    ties = [[number] for number in section.rng.sample(numbers, 6)]
    pools = [[*range(2, 8)], *ties, *[numbers] * _CANDIDATES][: _CANDIDATES if section.inputs else 1]
    candidates = [[_line(section, each.type, pool) for each in section.inputs] for pool in pools]
    results = [trial.run(code, lines) for lines in candidates]
    if any(result.error for result in results):
        return None
    chosen, exposed = [0], list[bool]()
    for mutant in filter(None, _mutants(tree)) if is_thorough else ():
        spare = [at for at in range(len(candidates)) if at not in chosen and len(chosen) < MOST_CASES]
        outcomes = ((at, trial.run(mutant, candidates[at])) for at in chosen + spare)
        found = next((at for at, got in outcomes if got.error or got.output != results[at].output), None)
        exposed.append(found is not None)
        chosen += [found] if found and found not in chosen else []
    for key in (lambda result: result.steps, lambda result: len(result.output), lambda result: result.output):
        for at, result in enumerate(results):
            if len(chosen) < MOST_CASES - 2 and key(result) not in [key(results[each]) for each in chosen]:
                chosen.append(at)
    varies = len({results[at].output for at in chosen}) > 1
    share = sum(exposed) / len(exposed) if exposed else _NO_OPERATORS * is_thorough
    return Cases([candidates[at] for at in chosen], varies * share, all(result.output for result in results))
