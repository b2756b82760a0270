"""Running a section that the writer has just made, to learn whether it ends well and what it prints.

Only the writer's own text is ever run here, never a user's or an LLM's. That text reaches nothing outside.
Each turn of a loop and each call is a step. Steps have a budget, and each checks the size of the values.
"""

from __future__ import annotations

import builtins
import re
import sys
from collections.abc import Coroutine, Iterable, Sequence
from types import CodeType, SimpleNamespace
from typing import Any, NamedTuple

from branchline.languages.python.syntax.parser import FILE_NAME

_BUDGET = 400
_UNCHECKED = 4
_LARGE = 500
"""Elements, characters or bits. The code between two steps multiplies a size by a small number at most."""
_SIZED = (str, list, tuple, dict, set)
_MODULE = "branchline.languages.python.writing"
"""The name under which a section runs. `dataclass` needs that of a real module."""
_HEADER = re.compile(r"^( *)(?:async )?(?:for|while|def) .*:$", re.MULTILINE)
PASSED = "__passed__()"
"""A statement that marks how far a trial came."""


class _OutOfSteps(BaseException):
    """If the program catches it, the next step raises it again."""


class TrialResult(NamedTuple):
    output: tuple[str, ...]
    error: BaseException | None
    printed: list[int]
    """For each mark that it passed, how many lines it had printed by then."""
    steps: int


def instrumented(text: str) -> str:
    return _HEADER.sub(r"\g<0>\n\1    __step__()", text.replace('"__main__"', "__name__"))


def compiled(source: Any) -> CodeType | None:
    try:
        code: CodeType = compile(source, FILE_NAME, "exec", dont_inherit=True)
    except SyntaxError:
        return None
    return code


def _holds_something_large(values: Iterable[Any], depth: int = 4) -> bool:
    """It also looks into the program's own classes and objects, without running their special methods."""
    for value in values:
        kind = type(value)
        if kind in _SIZED:
            is_large = len(value) > _LARGE
        elif kind is int:
            is_large = value.bit_length() > _LARGE
        elif (
            depth and (value if kind is type else kind).__module__ == _MODULE and not issubclass(kind, tuple)
        ):
            members = vars(value) if kind is type else object.__getattribute__(value, "__dict__")
            is_large = _holds_something_large(members.values(), depth - 1)
        else:
            continue
        if is_large:
            return True
    return False


class _Run:
    """The world as one trial sees it. Coroutines run without an event loop, since the caller may have one."""

    def __init__(self) -> None:
        self.output: list[str] = []
        self.printed: list[int] = []
        self.steps = 0
        self._is_running = False

    def step(self) -> None:
        self.steps += 1
        if self.steps > _UNCHECKED:
            frame = sys._getframe(1)
            if _holds_something_large((*frame.f_locals.values(), *frame.f_globals.values())):
                self.steps += _BUDGET
        if self.steps > _BUDGET:
            raise _OutOfSteps

    def mark(self) -> None:
        self.printed.append(len(self.output))

    def print(self, *values: object) -> None:
        line = " ".join(map(str, values))
        if " at 0x" in line:
            self.steps += _BUDGET  # an address differs from run to run, so the section is of no use
        self.output.append(line)

    def load(self, name: str, *more: Any) -> Any:
        if name == "logging":  # the real one would configure this process's own log
            return SimpleNamespace(debug=lambda *_: None, info=lambda *_: None)
        return SimpleNamespace(run=self._run, sleep=_sleep) if name == "asyncio" else __import__(name, *more)

    def _run(self, coroutine: Coroutine[Any, Any, Any]) -> Any:
        was_running, self._is_running = self._is_running, True
        try:
            if was_running:
                self.steps = _BUDGET
                self.step()
            coroutine.send(None)
        except StopIteration as stop:
            return stop.value
        finally:
            self._is_running = was_running
            coroutine.close()


async def _sleep(delay: float, result: Any = None) -> Any:
    return result


def run(code: CodeType, lines: Sequence[str] = ()) -> TrialResult:
    """`lines` are its standard input."""
    world, error = _Run(), None
    names = {"print": world.print, "input": iter(lines).__next__, "__import__": world.load}
    names |= {"__step__": world.step, "__passed__": world.mark}
    try:
        exec(code, {"__name__": _MODULE, "__builtins__": vars(builtins) | names})
    except SystemExit:
        pass
    except (Exception, _OutOfSteps) as raised:
        error = raised.with_traceback(None)
    if world.steps > _BUDGET:
        error = _OutOfSteps()
    return TrialResult(tuple(world.output), error, world.printed, world.steps)
