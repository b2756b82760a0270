"""Grows a function step by step with its values at hand, so that every step does something."""

import re
from bisect import bisect
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from operator import eq
from random import Random
from textwrap import indent
from typing import Any, NamedTuple

from branchline.aster.training.problems.generated.columns import (
    BOUNDED,
    ROWS,
    Column,
    Unfit,
    column_of,
    kinds_of,
)
from branchline.aster.training.problems.generated.constants import CONSTANTS, pick, second_argument
from branchline.aster.training.problems.generated.steps import (
    PARAMETERS,
    RECURSION,
    SUBJECT,
    StepPattern,
    menu,
)
from branchline.execution.operators import NAMESPACE
from branchline.idioms.notation import IdiomHole, Pattern, TemplateChoice

VALUES = frozenset({"num", "str", "part", "item", "same", "list", "other"})
ANYTHING = VALUES | {"test"}
# For each inner function: the sections that its last step may come from, and the types it may give.
_INNER: dict[str, tuple[frozenset[str], tuple[type, ...]]] = {
    "test": (frozenset({"test"}), (bool,)),
    "num": (frozenset({"num", "item"}), (int, float)),
    "str": (frozenset({"str", "part", "item", "same"}), (str,)),
    "list": (frozenset({"list", "same"}), (list,)),
    "any": (VALUES, (int, float, str, list, tuple)),
    "part": (frozenset({"part"}), (str,)),
    "key": (frozenset({"key"}), (int, float, str, bool, tuple)),
}
_DULL = {"''", "[]", "()", "{}", "set()", "None", "0", "-1"}
_LONGEST_VALUE = 130
_LARGEST_NUMBER = 10**12
_OPTIONAL_CALL = re.compile(
    r"\.(?:lower|upper|title|capitalize|strip)\(\)|\.replace\('[^']*', '[^']*'\)"
    r"|(?<=\])\.split\('[^']*'\)\[-?\d\]"
)
# One spelling for each idea, or a beam fills with programs that differ in nothing else.
_RESPELLINGS = [
    (cue, re.compile(pattern), replacement)
    for cue, pattern, replacement in (
        ("split(' ')", r"\.split\(' '\)", ".split()"),
        ("lambda", r"lambda (\w+): \((len|sum|abs|max|min|str)\(\1\)\)", r"\2"),
        ("lambda", r"lambda a, b: (max|min)\(a, b\)", r"\1"),
        ("1 * ", r"(?<=[( ])1 \* |^1 \* ", ""),
        (" * 1", r" \* 1(?![\d.])", ""),
        ("accumulate", r", lambda a, b: a \+ b\)", ")"),
    )
]
# A quote or a backslash in an f-string's field, which Python 3.11 cannot read.
_NESTED_QUOTING = re.compile(r'f"[^"]*\{[^{}"]*[\\"]')
_MOST_PASSES = 2000
_WHILE = re.compile(r"\bwhile (.*):(?=\n)")
NAMES = re.compile(r"(?<![\w'\\%.])[^\W\d]\w*(?![\w'])")


class Step(NamedTuple):
    idiom: StepPattern
    text: str
    result: Column
    failed_rows: list[int]


@lru_cache(maxsize=1 << 16)
def _function(text: str, arity: int, guard: str) -> Callable[..., Any]:
    if guard:
        text = f"if not ({guard}): raise OverflowError\nreturn {text}"
    if _WHILE.search(text):
        # One endless loop would stall a training run for good, so each has a ration of passes.
        text = f"passes = iter(range(1, {_MOST_PASSES}))\n" + _WHILE.sub(
            r"while next(passes) and (\1):", text
        )
    body = indent(text, " ") if "\n" in text else f" return {text}"
    scope: dict[str, Callable[..., Any]] = {}
    # A recursive idiom looks itself up among the globals, so it needs some of its own.
    space = scope if RECURSION.search(text) else NAMESPACE
    if space is scope:
        scope.update(NAMESPACE)
    exec(f"def f({', '.join(SUBJECT + PARAMETERS[:arity])}):\n{body}", space, scope)
    return scope["f"]


def enclosed(text: str) -> str:
    return text if text.isidentifier() else f"({text})"


def rename(text: str, names: set[str]) -> str:
    """The text with other names for these variables."""
    return NAMES.sub(lambda name: name[0] + "2" if name[0] in names else name[0], text) if names else text


class Grower:
    """Holds what one function's steps share: the random source and the further parameters."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.parameters: list[list[Any]] = []

    def step(self, history: list[Column], gives: frozenset[str], depth: int, taken: set[str]) -> Step:
        """Apply some idiom to the last column. `taken` are variables that it must leave alone."""
        subject = history[-1]
        first = len(history) == 1
        options, weights = menu(subject.kinds, gives, 1 if depth else 0 if first else 0.4)
        arity = len(self.parameters)
        for _ in range((3 if depth else 4) if options else 0):
            idiom = options[bisect(weights, self.rng.random() * weights[-1])]
            recursive = idiom.recursive
            # A second and third filling keep idioms with choosy holes from being rare.
            for _ in range(0 if recursive and not first else 1 if depth or len(idiom.template) == 1 else 3):
                try:
                    filling = _HoleFiller(self, subject, depth, promote=not recursive)
                    text = rename(filling.fill(idiom.template), taken)
                    return self._apply(idiom, text, filling.fill(idiom.guard or []), history, depth)
                except Exception:  # a hole or the filled idiom met values that it cannot handle
                    del self.parameters[arity:]
        raise Unfit

    def _apply(self, idiom: StepPattern, text: str, guard: str, history: list[Column], depth: int) -> Step:
        if 'f"' in text and _NESTED_QUOTING.search(text):
            raise Unfit
        for cue, pattern, replacement in _RESPELLINGS:
            if cue in text:
                text = pattern.sub(replacement, text)
        function = _function(text, len(self.parameters), guard)
        values, failed = self._run(function, history[-1].values)
        for call in [] if "\n" in text else reversed(list(_OPTIONAL_CALL.finditer(text))):
            plainer = text[: call.start()] + text[call.end() :]
            with suppress(Unfit, SyntaxError):
                without = self._run(_function(plainer, len(self.parameters), guard), history[-1].values)
                if sum(map(eq, values, without[0])) > ROWS - 3:
                    text, (values, failed) = plainer, without
        shown = list(map(repr, values))
        _require_telling(values, shown, depth)
        for earlier in history:
            if type(values[0]) is type(earlier.values[0]) and sum(map(eq, values, earlier.values)) > ROWS - 4:
                raise Unfit
        for earlier in history[:-1]:
            both_lists = type(earlier.values[0]) is type(history[-1].values[0]) is list
            if idiom.takes in earlier.kinds or (both_lists and idiom.takes not in BOUNDED):
                try:
                    shortcut, _ = self._run(function, earlier.values)
                except Unfit:
                    continue
                if sum(map(eq, values, shortcut)) > ROWS - 3:
                    raise Unfit
        return Step(idiom, text, Column(values, shown, kinds_of(values)), failed)

    def _run(self, function: Callable[..., Any], subjects: list[Any]) -> tuple[list[Any], list[int]]:
        """The values, a good one standing in for each that failed, and the rows that did."""
        values: list[Any] = []
        failed: list[int] = []
        results = map(function, subjects, *self.parameters)
        while len(values) < ROWS:
            try:
                values.extend(results)
                if len(values) < ROWS:  # `next` raised StopIteration inside the function
                    raise Unfit
            except Exception:
                failed.append(len(values))
                values.append(None)
                if len(failed) > 3:
                    raise Unfit from None
        for row in failed:
            values[row] = next(value for index, value in enumerate(values) if index not in failed)
        return values, failed

    def inner(self, name: str, view: Column, depth: int) -> str:
        """An expression of SUBJECT, of one to three steps, that suits the view's values."""
        gives, types = _INNER[name]
        arity = len(self.parameters)
        compound = not view.kinds & {"num", "str", "char"}
        for _ in range(2):
            roll = self.rng.random() * (0.45 if compound and name == "test" else 1)
            direct = name in ("part", "key") or "char" in view.kinds
            lead = (
                0 if direct else (roll < (0.1 if name == "test" and not compound else 0.25)) + (roll < 0.03)
            )
            history, text = [view], SUBJECT
            try:
                for wanted in [VALUES] * lead + [gives]:
                    step = self.step(history, wanted, depth, set())
                    if step.text.count(SUBJECT) > 1 and len(text) > 12:
                        raise Unfit
                    text = step.text.replace(SUBJECT, enclosed(text))
                    # The view is only a sample of what the function will meet, so it bounds nothing.
                    step.result.kinds -= BOUNDED
                    history.append(step.result)
                if type(history[-1].values[0]) in types:
                    return text
            except Unfit:
                pass
            del self.parameters[arity:]
        raise Unfit


def _require_telling(values: list[Any], shown: list[str], depth: int) -> None:
    """Values must be small and vary enough to say something about the function."""
    distinct = len(set(shown))
    if distinct < 2 or max(map(len, shown)) > _LONGEST_VALUE:
        raise Unfit
    kind = type(values[0])
    if kind in (int, float) and any(type(v) is kind and not abs(v) < _LARGEST_NUMBER for v in values):
        raise Unfit
    if not depth:
        rarest = 2 if kind is bool else 3
        if max(map(shown.count, shown)) > ROWS - rarest or sum(map(_DULL.__contains__, shown)) > ROWS - 4:
            raise Unfit
    if re.search(r"\\x|j\)|\binf\b|\bnan\b", "".join(shown)):
        raise Unfit


class _HoleFiller:
    """One attempt at an idiom's holes."""

    def __init__(self, grower: Grower, subject: Column, depth: int, promote: bool) -> None:
        self.grower, self.rng, self.subject = grower, grower.rng, subject
        self.depth, self.promote = depth, promote
        self.linked: dict[str, str] = {}
        self.rolls: dict[str, float] = {}
        self.separator = " "

    def fill(self, template: Pattern) -> str:
        return "".join([node if isinstance(node, str) else self._node(node) for node in template])

    def _node(self, node: TemplateChoice | IdiomHole) -> str:
        if isinstance(node, TemplateChoice):
            roll = self.rolls.setdefault(node.link, self.rng.random()) if node.link else self.rng.random()
            return self.fill(node.options[int(roll * len(node.options))])
        argument = self.fill(node.arguments[0]) if node.arguments else ""
        text = self.linked.get(node.name + node.link) if node.link else None
        if text is None:
            text = self._function(node.name, argument) if argument else self._constant(node.name)
            self.linked[node.name + node.link] = text
        if not argument:
            return text
        if " for " in text or "lambda" in text:
            text = rename(text, set(NAMES.findall(argument)) - {SUBJECT, *PARAMETERS})
        return enclosed(text.replace(SUBJECT, enclosed(argument)))

    def _function(self, name: str, argument: str) -> str:
        if self.depth > 1:
            raise Unfit
        return self.grower.inner(name, self._view(argument), self.depth + 1)

    def _view(self, argument: str) -> Column:
        """A sample of what the argument will be, one for each row. The variable's name says what it holds."""
        subject = self.subject
        if argument == SUBJECT:
            return subject
        if argument in PARAMETERS:
            view = column_of(self.grower.parameters[PARAMETERS.index(argument)])
            view.kinds -= BOUNDED
            return view
        if argument in ("i", "d"):
            values = self.rng.choices(range(10) if argument == "d" else range(1, 16), k=ROWS)
            return Column(values, [], frozenset({"num", "int", "nat"}))
        rows = subject.values
        if argument in ("word", "part"):
            rows = [str.split(row, self.separator if argument == "part" else None) for row in rows]
        elif argument == "value":
            rows = [[pair[1] for pair in (row.items() if type(row) is dict else row)] for row in rows]
        elif argument == "key":
            rows = [[pair[0] for pair in (row.items() if type(row) is dict else row)] for row in rows]
        elif argument == "cell":
            rows = [[cell for line in row for cell in line] for row in rows]
        everything = [item for row in rows for item in row]
        random = self.rng.random
        values = [row[int(random() * len(row))] if row else pick(self.rng, everything) for row in rows]
        kinds = kinds_of(everything)
        return Column(values, [], kinds - BOUNDED if self.depth else kinds)

    def _constant(self, name: str) -> str:
        rng, rows = self.rng, self.subject.values
        if name == "layout":
            return repr(self.subject.theme and self.subject.theme.date_format)
        if name.lower() not in CONSTANTS:
            return self._parameter(lambda: second_argument(rng, name, self.subject))
        sample, as_parameter = CONSTANTS[name.lower()]
        if name.istitle():
            pasted = sample(rng, rows)
            if name == "Item" and not pasted.isalnum():  # it may stand in a regular expression
                raise Unfit
            return repr(pasted).strip("'")
        free = self.promote and len(self.grower.parameters) < len(PARAMETERS)
        if as_parameter == 1 or (free and rng.random() < as_parameter * 0.6 ** len(self.grower.parameters)):
            # Drawing for another row now and then gives an item that is absent, or a bound that is missed.
            astray = 0.5 if self.depth else 0.2 if name in ("item", "needle", "prefix", "suffix") else 0
            return self._parameter(
                lambda: [sample(rng, [pick(rng, rows) if rng.random() < astray else row]) for row in rows]
            )
        value = sample(rng, rows)
        if name == "sep":
            if self.linked.get("sep") == repr(value):
                raise Unfit
            self.separator = value
        if type(value) not in (str, int, float):
            raise Unfit
        return repr(value) if type(value) is str or value >= 0 else f"({value})"

    def _parameter(self, draw: Callable[[], list[Any]]) -> str:
        parameters = self.grower.parameters
        if len(parameters) == len(PARAMETERS):
            raise Unfit
        values = draw()
        if values.count(values[0]) > ROWS - 3:
            raise Unfit
        parameters.append(values)
        return PARAMETERS[len(parameters) - 1]
