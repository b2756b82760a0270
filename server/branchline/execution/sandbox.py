"""Running programs that nobody has read. A program that loops, recurses or allocates costs only itself."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self

from branchline.errors import BranchlineError
from branchline.execution.codec import decode, encode
from branchline.execution.examples import Kind, Spec
from branchline.execution.process import WorkerGone, WorkerProcess
from branchline.execution.worker import KILLED, TIMEOUT

_START_SECONDS = 60
_POSIX = sys.platform != "win32"


class Outcome(NamedTuple):
    """What one call gave: a value, or an error such as "timeout", "refused: ..." or "KeyError: ..."."""

    value: Any
    error: str | None = None
    shown: str | None = None
    """What an interactive session would print, if asked for. After an exception, its message."""
    changed_arguments: bool = False
    """Known only when `shown` is."""
    raised: tuple[str, ...] = ()
    """The exception's class and that class's bases, by name. Known only when `shown` is."""


class Verdict(NamedTuple):
    passed: int
    """How many examples passed before checking stopped."""
    failure: Outcome | None
    """The first example's outcome that was not as expected."""
    failed: tuple[int, ...] = ()
    """The positions of the examples that failed before checking stopped."""

    @property
    def fits(self) -> bool:
        return self.failure is None


class Sandbox:
    """One persistent worker, for one thread at a time. `seconds` is always CPU time for one call.

    A function program is a module whose last top-level `def` is the entry. A stdio program is a script.
    `given` holds global names for a function program, such as the classes of `records.py`.
    """

    def __init__(
        self, megabytes: int = 512, output_bytes: int = 1 << 20, hash_seed: int = 0, time_zone: str = "UTC0"
    ) -> None:
        self._settings = (megabytes, output_bytes, time_zone)
        self._hash_seed = hash_seed
        self._start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._worker.close()

    def check(
        self,
        sources: Sequence[str],
        spec: Spec,
        seconds: float = 0.01,
        patience: int = 0,
        given: Mapping[str, Any] | None = None,
    ) -> list[Verdict]:
        """Judge each program by `same_output`, giving up on it after `patience` + 1 failures."""
        cases = [(encode(each.args), (each.output, each.margin)) for each in spec.examples]
        replies = self._ask(spec.kind, sources, cases, seconds, given, patience=patience, checking=True)
        return [
            Verdict(reply[0], _outcome(*reply[1][0]) if reply[1] else None, tuple(reply[2]))
            if reply
            else Verdict(0, Outcome(None, TIMEOUT))
            for reply in replies
        ]

    def run(
        self,
        source: str,
        kind: Kind,
        inputs: Sequence[tuple[Any, ...]],
        seconds: float = 0.05,
        patience: int | None = None,
        shown: bool = False,
        timeouts: int | None = None,
        given: Mapping[str, Any] | None = None,
    ) -> list[Outcome]:
        """One outcome for each input.

        After more than `patience` errors or `timeouts` timeouts, the rest repeat the last error unrun.
        """
        patience = len(inputs) if patience is None else patience
        timeouts = len(inputs) if timeouts is None else timeouts
        cases = [(encode(args), None) for args in inputs]
        (reply,) = self._ask(
            kind, [source], cases, seconds, given, patience=patience, timeouts=timeouts, shown=shown
        )
        if reply:
            outcomes = [_outcome(*outcome) for outcome in reply[1]]
        elif len(inputs) <= 1:
            outcomes = [Outcome(None, TIMEOUT)]
        else:
            # The worker was killed and took the outcomes with it, so find out which input did that.
            outcomes = []
            for args in inputs:
                outcomes += self.run(source, kind, [args], seconds, shown=shown, given=given)
                errors = [outcome.error for outcome in outcomes if outcome.error]
                if len(errors) > patience or errors.count(TIMEOUT) > timeouts:
                    break
        return (outcomes + outcomes[-1:] * len(inputs))[: len(inputs)]

    def _ask(
        self,
        kind: Kind,
        sources: Sequence[str],
        cases: list[Any],
        seconds: float,
        given: Mapping[str, Any] | None,
        **options: Any,
    ) -> Iterator[Any]:
        """The worker's reply for each program, or None for one that was killed."""
        # Where the kernel enforces CPU time, the wall clock is only a backstop, and must allow for load.
        wall_seconds = (len(cases) + 1) * seconds * (20 if _POSIX else 1) + (10 if _POSIX else 0.25)
        options["given"] = encode(dict(given)) if given else None
        done = 0
        while done < len(sources):
            self._await_ready()
            try:
                self._ready = False
                self._worker.send((kind, list(sources[done:]), cases, seconds, options))
                retiring = False
                while done < len(sources) and not retiring:
                    message = self._worker.receive(wall_seconds)
                    done += 1
                    if message == KILLED:
                        yield None
                        break
                    reply, retiring = message
                    yield reply
                self._ready = not retiring
                if retiring and not _POSIX:
                    self._worker.close()
            except WorkerGone:
                done += 1
                yield None
            except BaseException:
                self._worker.close()  # replies are still on their way, and would answer the next question
                raise

    def _start(self) -> None:
        self._worker = WorkerProcess(
            "branchline.execution.worker", *self._settings, hash_seed=self._hash_seed
        )
        self._ready = False

    def _await_ready(self) -> None:
        if not self._worker.running():
            self._worker.close()
            self._start()
        if not self._ready:
            try:
                self._worker.receive(_START_SECONDS)
            except WorkerGone:
                raise BranchlineError("the sandbox's worker process did not start") from None


def _outcome(data: bytes | None, *rest: Any) -> Outcome:
    return Outcome(None if data is None else decode(data), *rest)
