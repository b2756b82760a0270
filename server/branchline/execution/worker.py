"""The sandbox's own process. It takes batches of programs and answers with one message for each.

A call that overruns its CPU time is interrupted by a signal. One that ignores the signal, inside C code or
behind a bare `except`, is killed by the kernel, and a fresh copy of the worker is forked in its place.
Windows has neither timers nor `fork`: there the parent kills the worker and starts another.
"""

import ast
import contextlib
import decimal
import gc
import os
import pickle
import signal
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

from branchline.execution.allowlist import Refused, inspect_tree
from branchline.execution.channel import RestrictedChannel
from branchline.execution.codec import encode
from branchline.execution.compare import same_output
from branchline.execution.environment import Console, Environment, TooMuchOutput
from branchline.execution.examples import Kind
from branchline.execution.limits import confine

READY, KILLED, RETIRED = "ready", "killed", "retired"
TIMEOUT, TOO_MUCH_OUTPUT = "timeout", "too much output"
MAX_SOURCE = 100_000
_RETIRED_STATUS, _GRACE_SECONDS = 75, 0.015

Call = Callable[[tuple[Any, ...]], Any]


class _Timeout(BaseException):
    pass


class _Runner:
    def __init__(self, output_limit: int) -> None:
        self._output_limit = output_limit
        self._console = Console(output_limit)
        self._environment = Environment(self._console)
        self._timing = False
        self._tainted = False
        if sys.platform != "win32":
            signal.signal(signal.SIGVTALRM, self._interrupt)
            signal.signal(signal.SIGPROF, signal.SIG_DFL)

    def serve(self, channel: RestrictedChannel) -> int:
        """Answer until the parent leaves, or a program may have changed what the next one would see."""
        while True:
            try:
                kind, sources, cases, seconds, options = channel.receive()
                for source in sources:
                    channel.send((self._answer(kind, source, cases, seconds, **options), self._tainted))
                    if self._tainted:
                        return _RETIRED_STATUS
            except (EOFError, BrokenPipeError):
                return 0

    def _answer(
        self,
        kind: Kind,
        source: str,
        cases: list[Any],
        seconds: float,
        *,
        patience: int,
        timeouts: int = 0,
        checking: bool = False,
        shown: bool = False,
        given: bytes | None = None,
    ) -> tuple[int, list[Any], list[int]]:
        """How many cases passed, the outcomes (when `checking`, of the first to fail), and which failed."""
        self._environment.preload(source[:MAX_SOURCE])
        names = pickle.loads(given) if given else {}
        call, error = self._timed(max(seconds, len(source) / 50_000), self._load, kind, source, names)
        if error:
            return 0, [(None, error)], list(range(len(cases)))
        passed, failed = 0, []
        outcomes: list[Any] = []
        for index, (arguments, expected) in enumerate(cases):
            args = pickle.loads(arguments)
            if checking:
                outcome, error = self._timed(seconds, self._mismatch, kind, call, args, *expected)
            else:
                outcome, error = self._timed(seconds, self._observe, call, args, shown)
            if outcome is None and error is None:
                passed += 1
                continue
            outcome = outcome or (None, error)
            if not (checking and outcomes):
                outcomes.append(outcome)
            if checking or outcome[1]:
                failed.append(index)
            timeouts -= error == TIMEOUT
            if len(failed) > patience or timeouts < 0:
                break
        return passed, outcomes, failed

    def _load(self, kind: Kind, source: str, given: dict[str, Any]) -> Call:
        if len(source) > MAX_SOURCE:
            raise Refused(f"a program of more than {MAX_SOURCE:,} characters")
        tree = ast.parse(source, "<program>")
        self._tainted = inspect_tree(tree)
        code = compile(tree, "<program>", "exec", dont_inherit=True)
        decimal.setcontext(decimal.Context())
        if kind == "stdio":

            def run_script(args: tuple[Any, ...]) -> str:
                with contextlib.suppress(SystemExit):
                    exec(code, self._environment.namespace("__main__", args[0]))
                return self._console.output()

            return run_script
        names = [node.name for node in tree.body if isinstance(node, ast.FunctionDef)]
        if not names:
            raise Refused("a program with no function")
        namespace = self._environment.namespace("program") | given
        exec(code, namespace)
        entry = namespace[names[-1]]
        return lambda args: entry(*args)

    def _mismatch(
        self, kind: Kind, call: Call, args: Any, expected: Any, margin: float
    ) -> tuple[Any, ...] | None:
        value = call(args)
        return None if same_output(kind, value, expected, margin) else (self._encoded(value), None)

    def _observe(self, call: Call, args: Any, shown: bool) -> tuple[Any, ...]:
        if not shown:
            return self._encoded(call(args)), None
        before, printed = repr(args), self._console.output()
        try:
            value = call(args)
        except Exception as error:
            classes = tuple(kind.__name__ for kind in type(error).__mro__)
            return None, _described(error), str(error)[: self._output_limit], False, classes
        text = self._console.output()[len(printed) :] + ("" if value is None else repr(value))
        return self._encoded(value), None, text[: self._output_limit], repr(args) != before

    def _encoded(self, value: Any) -> bytes:
        data = encode(value)
        if len(data) > self._output_limit:
            raise TooMuchOutput
        return data

    def _timed(self, seconds: float, work: Callable[..., Any], *args: Any) -> tuple[Any, str | None]:
        """The result of `work(*args)`, or why there is none."""
        try:
            try:
                self._timing = True
                _set_timers(seconds, 1.5 * seconds + _GRACE_SECONDS)
                return work(*args), None
            finally:
                self._timing = False
        except _Timeout:
            return None, TIMEOUT
        except TooMuchOutput:
            return None, TOO_MUCH_OUTPUT
        except Refused as refusal:
            return None, f"refused: {refusal}"
        except BaseException as error:
            return None, _described(error)
        finally:
            _set_timers(0, 0)

    def _interrupt(self, *_: object) -> None:
        if self._timing:
            self._timing = False
            raise _Timeout


def _described(error: BaseException) -> str:
    message = error.args[0] if error.args and type(error.args[0]) is str else ""
    return f"{type(error).__name__}: {message[:200]}".removesuffix(": ")


def _set_timers(interrupt: float, kill: float) -> None:
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_VIRTUAL, interrupt)
        signal.setitimer(signal.ITIMER_PROF, kill)


def main(megabytes: str, output_limit: str, time_zone: str) -> None:
    if sys.platform != "win32":
        os.environ["TZ"] = time_zone
        time.tzset()
    channel = RestrictedChannel.to_parent()
    warnings.simplefilter("ignore")
    sys.unraisablehook = lambda _: None
    runner = _Runner(int(output_limit))
    gc.freeze()
    if sys.platform == "win32":
        confine(int(megabytes))
        channel.send(READY)
        runner.serve(channel)
        return
    greeting = READY
    while copy := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(copy, 0)[1])
        if status == 0:
            return
        greeting = RETIRED if status == _RETIRED_STATUS else KILLED
    try:
        confine(int(megabytes))
        channel.send(greeting)
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            print(f"branchline: the sandbox cannot limit itself: {error}", file=sys.stderr)
        os._exit(0)
    os._exit(runner.serve(channel))
