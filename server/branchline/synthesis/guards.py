"""Making a program raise where the examples say that it must.

    def f(n):                            def f(n):
        return n ** 0.5          ->          if n < 0:
                                                 raise ValueError("n must not be negative")
    # f(-1) raises ValueError                return n ** 0.5

The conditions come from a short list, and the cheapest that parts the raising examples from the rest wins.
"""

import ast
import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from branchline.execution.allowlist import BUILTINS
from branchline.execution.examples import Example
from branchline.execution.sandbox import Sandbox
from branchline.synthesis.reading.request import Request
from branchline.synthesis.reading.written_example import Raises

_ROUND_NUMBERS = (1, 2, 3, 10, 12, 24, 31, 60, 100, 255, 1000)
_UNSTATED_BITS = 6
_MOST_CONDITIONS = 600
_MOST_ROWS = 64
_MOST_PARTS = 3


@dataclass(frozen=True)
class _Condition:
    bits: float
    test: str
    """Source, in which `\\0` and a digit stand for an argument."""
    message: str
    """What is wrong when it holds, in the same form."""


@dataclass(frozen=True)
class _Guard:
    conditions: tuple[_Condition, ...]
    """Any of them raises. If there are none, the program's own exception must be translated."""
    raises: Raises
    rows: tuple[tuple[Any, ...], ...]


class Guards:
    """Those of one request. They depend on its examples alone, so they are found once."""

    def __init__(self, request: Request, sandbox: Sandbox) -> None:
        self._request, self._sandbox = request, sandbox
        self._found: dict[tuple[str, ...], list[_Guard]] = {}

    def added(self, source: str, failing: Sequence[Example]) -> tuple[str, float]:
        """The plain program with guards for the raising examples that it fails, and their cost in bits."""
        key = tuple(map(repr, failing))
        if key not in self._found:
            self._found[key] = list(self._find(failing))
        tree = ast.parse(source)
        entry = [node for node in tree.body if isinstance(node, ast.FunctionDef)][-1]
        variables = [arg.arg for arg in entry.args.args]
        if len(variables) != len(self._request.view.arguments):
            return source, 0
        checks: list[ast.stmt] = []
        for guard in self._found[key]:
            statement = self._raise(guard, variables)
            if guard.conditions:
                test = " or ".join(_filled(each.test, variables) for each in guard.conditions)
                checks += ast.parse(f"if {test}: {statement}").body
            elif caught := self._raised_by(source, guard.rows):
                (attempt,) = ast.parse(f"try: pass\nexcept {caught}: {statement} from None").body
                assert isinstance(attempt, ast.Try)
                attempt.body, entry.body = entry.body, [attempt]
        entry.body[:0] = checks
        return ast.unparse(tree), sum(each.bits for guard in self._found[key] for each in guard.conditions)

    def _find(self, failing: Sequence[Example]) -> Iterator[_Guard]:
        groups: dict[Raises, list[tuple[Any, ...]]] = defaultdict(list)
        for example in failing:
            with suppress(AttributeError, TypeError):
                args = self._request.view.args(example.args)
                groups[_generalised(example.output, args)].append(args)
        valid = [example.args for example in self._request.spec.examples[:_MOST_ROWS]]
        raising = [args for rows in groups.values() for args in rows]
        conditions = sorted(self._conditions(valid, raising), key=lambda each: each.bits)[:_MOST_CONDITIONS]
        # An argument of the wrong type would break the other conditions, so TypeError is tested first.
        pending = sorted(groups, key=lambda raises: raises.exception != "TypeError")
        truth = dict(zip(conditions, self._evaluate(conditions, valid + raising)))
        usable = {each: row[len(valid) :] for each, row in truth.items() if set(row[: len(valid)]) == {False}}
        for raises in list(pending):
            pending.remove(raises)
            wanted = {index for index, args in enumerate(raising) if args in groups[raises]}
            later = [index for index, args in enumerate(raising) if any(args in groups[r] for r in pending)]
            holds_on = {
                each: {index for index in wanted if row[index]}
                for each, row in usable.items()
                if all(row[index] is False for index in later)
            }
            yield _Guard(_cover(wanted, holds_on), raises, tuple(groups[raises]))

    def _evaluate(self, conditions: list[_Condition], rows: list[tuple[Any, ...]]) -> list[list[bool | None]]:
        """Each condition's value on each row; None where it raises."""
        variables = [f"arg{index}" for index in range(len(rows[0]))]
        tests = "".join(f"lambda: {_filled(each.test, variables)}, " for each in conditions)
        source = (
            f"{self._request.intent.prelude}\n"
            "def attempt(test):\n try: return bool(test())\n except Exception: return None\n"
            f"def values({', '.join(variables)}): return [attempt(test) for test in [{tests}]]"
        )
        outcomes = self._sandbox.run(source, "function", rows, seconds=0.5)
        return [[each.value and each.value[index] for each in outcomes] for index in range(len(conditions))]

    def _raised_by(self, source: str, rows: Sequence[tuple[Any, ...]]) -> str | None:
        """The program's own exceptions on these rows, as an `except` names them."""
        outcomes = self._sandbox.run(self._request.intent.prelude + source, "function", rows, shown=True)
        if not all(outcome.raised for outcome in outcomes):
            return None
        names = sorted({next(filter(_is_built_in, outcome.raised)) for outcome in outcomes})
        return names[0] if len(names) == 1 else f"({', '.join(names)})"

    @property
    def _names(self) -> list[str]:
        stub, view = self._request.stub, self._request.view
        assert stub
        return [each.name or stub.parameters[each.position] for each in view.arguments]

    def _raise(self, guard: _Guard, variables: list[str]) -> str:
        raises = guard.raises
        message = raises.message if raises.message is not None else _matching(raises.pattern)
        if message is None:
            described = " and ".join(each.message for each in guard.conditions)
            message = _filled(described, self._names) or f"invalid {self._names[0]}"
        if "\0" not in message:
            return f"raise {raises.exception}({message!r})" if message else f"raise {raises.exception}"
        text = repr(message.replace("{", "{{").replace("}", "}}"))
        fields = re.sub(
            r"\\x00(\d)(!r)?", lambda found: f"{{{variables[int(found[1])]}{found[2] or ''}}}", text
        )
        return f"raise {raises.exception}(f{fields})"

    def _conditions(
        self, valid: list[tuple[Any, ...]], raising: list[tuple[Any, ...]]
    ) -> Iterator[_Condition]:
        intent = self._request.intent
        stated = {repr(value): value for value in intent.constants} | dict(intent.file_constants)
        numbers = {repr(value): _UNSTATED_BITS for value in _ROUND_NUMBERS}
        numbers |= {text: 0 for text, value in stated.items() if type(value) in (int, float)}
        tables = [
            name for name, value in stated.items() if isinstance(value, dict | set | frozenset | list | tuple)
        ]
        columns = list(enumerate(zip(*valid)))[:10]
        for index, column in columns:
            x, others = f"\0{index}", [args[index] for args in raising]
            yield from _of_any(x, column, tables)
            if type(column[0]) in (int, float):
                # A valid value next to one that raises shows where the limit is.
                limits = {repr(n): 1 for n in column if n + 1 in others or n - 1 in others}
                yield from _of_number(x, numbers | {text: min(1, numbers.get(text, 1)) for text in limits})
            elif hasattr(column[0], "__len__"):
                yield from _of_sized(x, column, numbers)
        for (one, _), (other, _) in itertools.permutations(columns, 2):
            yield from _of_pair(f"\0{one}", f"\0{other}")


def _of_any(x: str, valid: Sequence[Any], tables: list[str]) -> Iterator[_Condition]:
    kinds = {type(value).__name__ for value in valid}
    yield _Condition(1, f"{x} is None", f"{x} must not be None")
    if len(kinds) == 1 or kinds == {"int", "float"}:
        listed = "(int, float)" if "float" in kinds else min(kinds)
        wanted = "a number" if "float" in kinds else f"of type {listed}"
        yield _Condition(3, f"not isinstance({x}, {listed})", f"{x} must be {wanted}")
    for name in tables:
        yield _Condition(1.5, f"{x} not in {name}", f"{x} must be in {name}")


def _of_number(x: str, numbers: dict[str, int]) -> Iterator[_Condition]:
    yield _Condition(1, f"{x} == 0", f"{x} must not be zero")
    yield _Condition(1, f"{x} < 0", f"{x} must not be negative")
    yield _Condition(1.5, f"{x} <= 0", f"{x} must be positive")
    yield _Condition(7, f"{x} % 2", f"{x} must be even")
    for number, bits in numbers.items():
        yield _Condition(2 + bits, f"{x} > {number}", f"{x} must be at most {number}")
        yield _Condition(2 + bits, f"{x} < {number}", f"{x} must be at least {number}")
        yield _Condition(3 + bits, f"{x} >= {number}", f"{x} must be less than {number}")
        for low in (0, 1):
            yield _Condition(
                2.5 + low + bits, f"not {low} <= {x} <= {number}", f"{x} must be from {low} to {number}"
            )


def _of_sized(x: str, valid: Sequence[Any], numbers: dict[str, int]) -> Iterator[_Condition]:
    yield _Condition(1, f"not {x}", f"{x} must not be empty")
    yield _Condition(7, f"len({x}) % 2", f"{x} must have an even length")
    if len(lengths := {len(value) for value in valid if hasattr(value, "__len__")}) == 1:
        length = repr(min(lengths))
        yield _Condition(
            2 + numbers.get(length, 4), f"len({x}) != {length}", f"{x} must have length {length}"
        )
    for number, bits in numbers.items():
        yield _Condition(2 + bits, f"len({x}) < {number}", f"{x} must have a length of at least {number}")
        yield _Condition(2 + bits, f"len({x}) > {number}", f"{x} must have a length of at most {number}")
    if all(isinstance(value, str) for value in valid):
        yield _Condition(3, f"not {x}.strip()", f"{x} must not be blank")
        yield _Condition(4, f"not {x}.isdigit()", f"{x} must hold digits only")
        yield _Condition(4.5, f"not {x}.strip().isdigit()", f"{x} must hold digits only")
        yield _Condition(5, f"not {x}.isalpha()", f"{x} must hold letters only")
        for mark in sorted(set.intersection(*map(set, valid))):
            if mark.isprintable() and not mark.isalnum():
                yield _Condition(3.5, f"{mark!r} not in {x}", f"{x} must contain {mark!r}")
    else:
        yield _Condition(5, f"any(item < 0 for item in {x})", f"{x} must hold no negative number")


def _of_pair(x: str, y: str) -> Iterator[_Condition]:
    yield _Condition(3, f"{x} > {y}", f"{x} must not be greater than {y}")
    yield _Condition(4, f"{x} >= {y}", f"{x} must be less than {y}")
    yield _Condition(2.5, f"len({x}) != len({y})", f"{x} and {y} must have the same length")
    yield _Condition(3, f"{x} not in {y}", f"{x} must be in {y}")
    yield _Condition(4, f"{x} > len({y})", f"{x} must not be greater than the length of {y}")
    yield _Condition(5, f"not 0 <= {x} < len({y})", f"{x} must be an index of {y}")


def _cover(wanted: set[int], holds_on: dict[_Condition, set[int]]) -> tuple[_Condition, ...]:
    """The cheapest few conditions that cover the wanted rows, if any. `holds_on` is cheapest first."""
    distinct = {frozenset(rows): each for each, rows in reversed(holds_on.items()) if rows}
    options = sorted(distinct.items(), key=lambda pair: pair[1].bits)[:20]
    covers = [
        tuple(each for _, each in chosen)
        for count in range(1, _MOST_PARTS + 1)
        for chosen in itertools.combinations(options, count)
        if wanted <= frozenset().union(*(rows for rows, _ in chosen))
    ]
    return min(covers, key=lambda cover: sum(each.bits + 1 for each in cover), default=())


def _generalised(raises: Raises, args: tuple[Any, ...]) -> Raises:
    """With the arguments that the message quotes replaced by their marks, so that it fits other calls."""
    message = raises.message
    for index, value in enumerate(args[:10]):
        for text, conversion in ((repr(value), "!r" * isinstance(value, str)), (str(value), "")):
            # In "must be at least 0", the 0 is no quotation.
            if message and text and not (value in (0, 1) and not re.search(rf"(:|got|not) {text}$", message)):
                message = re.sub(
                    rf"(?<![\w\0.-]){re.escape(text)}(?!\w)", f"\0{index}{conversion}", message, count=1
                )
    return Raises(raises.exception, message, raises.pattern)


def _matching(pattern: str | None) -> str | None:
    """A text in which a simple pattern is found."""
    if pattern is None:
        return None
    return re.sub(
        r"\\(\W)", r"\1", re.sub(r"^\(\?i\)|^\^|(?<!\\)\$$", "", pattern).partition("|")[0].replace(".*", " ")
    )


def _filled(text: str, names: Sequence[str]) -> str:
    return re.sub(r"\0(\d)", lambda found: names[int(found[1])], text)


def _is_built_in(name: str) -> bool:
    return name in BUILTINS.split()
