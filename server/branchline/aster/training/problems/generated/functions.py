"""Whole generated functions: a theme's inputs, a few steps, and the source that chains them."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Any

from branchline.aster.training.problems.generated import inputs
from branchline.aster.training.problems.generated.columns import ROWS, Column, Unfit, column_of
from branchline.aster.training.problems.generated.growth import ANYTHING, NAMES, Grower, Step, enclosed
from branchline.aster.training.problems.generated.steps import PARAMETERS, SUBJECT
from branchline.execution.examples import Example
from branchline.execution.operators import NAMESPACE
from branchline.pyast.imports import imports_for

_FUNCTIONS_PER_COLUMN = 4
_WINDOW = 4000
_LONGEST_SOURCE = 380
_LOCALS = "δεζηθ"
_ITERATES = re.compile(rf"(?:sum|min|max|any|all|sorted|set|tuple|join|prod)\({SUBJECT}\)")
_MAP = re.compile(rf"\[.* for x in {SUBJECT}\]")
_CONSUMES = re.compile(rf"{_ITERATES.pattern}|for \w+ in {SUBJECT}[]) :]")
_LISTED = re.compile(r"list\((?:accumulate|range|\w+while)\([^()]*\)\)")
_BUILDS_TEXT = re.compile(r'f"|join|strftime|format| \+ ')
_ASSIGNED = re.compile(r"^ *(?:for )?([\w, ]+?) (?:=|in) ", re.MULTILINE)
_NAMES = {str: ("text", "other", "third"), int: ("n", "k", "m"), float: ("amount", "factor", "offset")}
_CONTAINER_NAMES = ("items", "others", "extras")


@dataclass(frozen=True)
class Function:
    imports: list[str]
    parameters: list[str]
    statements: list[str]
    result: str
    single_exit: bool
    examples: list[Example]

    @property
    def source(self) -> str:
        body = "\n    ".join([*self.statements, f"return {self.result}"])
        return "\n".join([*self.imports, f"def f({', '.join(self.parameters)}):\n    {body}\n"])


def functions(rng: Random) -> Iterator[Function]:
    """Endless functions. A short one does not recur within a window, or a few would be half of them."""
    recent: set[str] = set()
    while True:
        if len(recent) > _WINDOW:
            recent.clear()
        theme = inputs.theme(rng)
        column = column_of([theme.draw(rng) for _ in range(ROWS)], theme)
        for _ in range(_FUNCTIONS_PER_COLUMN):
            try:
                function = _grow(rng, column)
            except Unfit:
                continue
            # Loops are what a search cannot reach, so they alone may recur.
            if (source := function.source) not in recent or len(function.statements) > 2:
                recent.add(source)
                yield function


def _chance_of_more(history: list[Column], result: str) -> float:
    """How likely another step is: values that are seldom an answer go on, and summaries seldom do."""
    kinds, steps = history[-1].kinds, len(history) - 1
    if "date" in kinds:
        return 1
    if steps >= 5:
        return 0
    if kinds & {"set", "bools"} or ("chars" in kinds and "chars" not in history[0].kinds):
        return 0.85
    if "bool" in kinds or result.startswith(('f"', "{")) or " else '" in result:
        return 0.06
    if "num" in kinds:
        return 0.3 if "num" in history[0].kinds else 0.12
    if "ints" in kinds:
        return 0.72
    return 0.7 if "list" in kinds and "list" not in history[0].kinds else 0.4


def _grow(rng: Random, column: Column) -> Function:
    grower, body, history = Grower(rng), _Body(), [column]
    failed: set[int] = set()
    while len(history) == 1 or (
        body.open and rng.random() < _chance_of_more(history, body.result) ** (1 + body.size / 250)
    ):
        arity = len(grower.parameters)
        try:
            step = grower.step(history, ANYTHING, 0, body.held)
        except Unfit:
            break
        if len(history) > 1 and not _follows_well(body, step.text, history[-1]):
            del grower.parameters[arity:]
            continue
        body.add(step, history[-1])
        history.append(step.result)
        failed.update(step.failed_rows)
    if len(history) == 1 or "date" in history[-1].kinds or len(failed) > 4 or body.size > _LONGEST_SOURCE:
        raise Unfit
    outputs = history[-1].values
    loses_tuple = type(column.values[0]) is tuple and set(map(type, outputs)) == {list}
    if loses_tuple and body.open and not body.result.startswith("list(") and rng.random() < 0.8:
        body.chain(f"tuple({SUBJECT})", history[-1])
        outputs = list(map(tuple, outputs))
    columns = dict(zip(SUBJECT + PARAMETERS, [column.values, *grower.parameters]))
    if "flat" in column.kinds and len(columns) < 3 and not body.recursive and rng.random() < 0.04:
        # Signatures carried over from other languages pass a list's length, which Python code ignores.
        columns[PARAMETERS[-1]] = list(map(len, column.values))
    order = list(columns)
    if not body.recursive and rng.random() < (0.3 if column.kinds & {"ints", "num"} else 0.1):
        rng.shuffle(order)
    rows = zip(zip(*[columns[name] for name in order]), outputs)
    examples = [Example(*row) for index, row in enumerate(rows) if index not in failed]
    return body.finish({name: columns[name][0] for name in order}, examples)


def _follows_well(body: "_Body", text: str, subject: Column) -> bool:
    """Whether a person might take this step next. Chance alone joins steps that have no purpose together."""
    if "date" in subject.kinds:
        return True
    if _MAP.fullmatch(text) and body.last.startswith("[") and f" for x in {SUBJECT}" in body.last:
        return False  # Two maps are one, which an inner function of two steps already gives.
    if type(subject.values[0]) is str and _BUILDS_TEXT.search(body.last):
        return len(text) <= 18 and "split" not in text
    if "num" in subject.kinds:
        return len(text) <= 24 or body.size <= 12
    return len(text) <= 50 or body.size <= 46


class _Body:
    """Statements and a result, in terms of placeholders."""

    def __init__(self) -> None:
        self.statements: list[str] = []
        self.result = self.last = SUBJECT
        self.locals: dict[str, Any] = {}
        self.held: set[str] = set()
        self.open, self.recursive, self.size = True, False, 0

    def add(self, step: Step, subject: Column) -> None:
        self.chain(step.text, subject)
        self.last = step.text
        self.size += len(step.text)
        self.recursive = step.idiom.recursive
        self.open = step.text.count("return ") < 2 and not self.recursive
        if "\n" in step.text:
            assigned = {name.strip() for names in _ASSIGNED.findall(step.text) for name in names.split(",")}
            self.held = assigned.intersection(NAMES.findall(self.result)) - {SUBJECT}

    def chain(self, text: str, subject: Column) -> None:
        """Make the result so far the subject of `text`: in place where that reads well, else by a name."""
        argument = self.result
        if not argument.isidentifier():
            if _ITERATES.search(text) and text.count(SUBJECT) == 1 and _is_comprehension(argument):
                text = text.replace(f"({SUBJECT})", SUBJECT)
                argument = argument[1:-1]
            elif text.count(SUBJECT) == 1 and _CONSUMES.search(text) and _LISTED.fullmatch(argument):
                argument = argument.removeprefix("list")
            elif text.count(SUBJECT) > 1 or (" for " in argument and "for " in text) or _buries(text):
                name = _LOCALS[len(self.locals) % len(_LOCALS)]
                self.locals[name] = subject.values[0]
                self.statements.append(f"{name} = {argument}")
                argument = name
        *statements, last = text.replace(SUBJECT, enclosed(argument)).split("\n")
        self.statements += statements
        self.result = last.removeprefix("return ")

    def finish(self, parameters: dict[str, Any], examples: list[Example]) -> Function:
        text = "\n".join([*self.statements, self.result])
        used = set(NAMES.findall(text))
        imports = imports_for(used & NAMESPACE.keys())
        names: list[str] = []
        for placeholder, value in (parameters | self.locals).items():
            options = _NAMES.get(type(value), _CONTAINER_NAMES)
            name = next((name for name in options if name not in used), f"value{len(names)}")
            used.add(name)
            names.append(name)
            text = text.replace(placeholder, name)
        *statements, result = text.split("\n")
        return Function(imports, names[: len(parameters)], statements, result, self.open, examples)


def _buries(text: str) -> bool:
    """Whether the subject, written in place, would be hard to read or computed again at each pass."""
    if 'f"' in text:
        return True  # Before Python 3.12, quotes and backslashes may not stand inside an f-string.
    return f" in {SUBJECT}" not in text and ("\n" in text or " for " in text or "lambda" in text)


def _is_comprehension(text: str) -> bool:
    return text[0] == "[" and " for " in text and type(ast.parse(text, mode="eval").body) is ast.ListComp
