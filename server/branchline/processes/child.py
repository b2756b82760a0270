"""The one way to start a process. It can be given a deadline, and never outlives its parent."""

from __future__ import annotations

import math
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from branchline.processes.channel import Channel
from branchline.processes.groups import ProcessGroup

_START = "import sys; sys.path.append(sys.argv[1]); from {module} import main; main(*sys.argv[2:])"


class Child:
    """Any program, with all that it starts. Ctrl+C does not reach it: its parent decides when it ends."""

    def __init__(self, command: Sequence[object] | str, *, background: bool = False, **options: Any) -> None:
        """`options` are those of `subprocess.Popen`. With `background` it runs at low priority."""
        words = command if isinstance(command, str) else list(map(str, command))
        self._group = ProcessGroup(words, background, **options)
        self.process: subprocess.Popen[bytes] = self._group.leader
        self.late = False
        """Whether it was killed for missing a deadline."""
        self._alive = True
        self._deadline = self._alarm = math.inf
        self._changed = threading.Condition()
        self._timer: threading.Thread | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def running(self) -> bool:
        with self._changed:
            if self.process.poll() is not None:
                self.kill()  # its own children may still be there
            return self._alive

    @contextmanager
    def deadline(self, seconds: float) -> Iterator[None]:
        """Kill the child unless the block ends in time. That ends any wait for it or for its pipes."""
        with self._changed:
            self._deadline = time.monotonic() + seconds
            if self._deadline < self._alarm:
                if not self._timer:
                    self._timer = threading.Thread(target=self._kill_when_late, daemon=True)
                    self._timer.start()
                self._changed.notify()
        try:
            yield
        finally:
            self._deadline = math.inf

    def kill(self) -> None:
        """Safe from any thread."""
        with self._changed:
            if self._alive:
                self._alive = False
                self._group.kill()
                self._changed.notify()

    def close(self) -> None:
        self.kill()
        self.process.wait()
        for pipe in filter(None, (self.process.stdin, self.process.stdout)):
            with suppress(OSError):
                pipe.close()

    def _kill_when_late(self) -> None:
        with self._changed:
            while self._alive:
                self._alarm = self._deadline
                remaining = self._alarm - time.monotonic()
                if remaining <= 0:
                    self.late = True
                    self.kill()
                else:
                    self._changed.wait(min(remaining, 3600))


class WorkerGone(Exception):
    """The worker died, or was killed."""


class Worker(Child):
    """A Python child that runs `main(*args)` of a module. `Channel.to_parent()` is its end of the talk."""

    def __init__(
        self,
        module: str,
        *args: object,
        flags: Sequence[str] = (),
        env: Mapping[str, str] | None = None,
        channel: type[Channel] = Channel,
        background: bool = False,
    ) -> None:
        # Without -P it would import from the current folder, which may be anyone's workspace.
        python = [sys.executable, "-P", *flags, f"-Xutf8={sys.flags.utf8_mode}"]
        super().__init__(
            [*python, "-c", _START.format(module=module), Path(__file__).parents[2], *args],
            background=background,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=env,
        )
        assert self.process.stdin and self.process.stdout
        self._channel = channel(self.process.stdout, self.process.stdin)

    def send(self, message: Any) -> None:
        try:
            self._channel.send(message)
        except (OSError, ValueError):
            self.close()
            raise WorkerGone from None

    def receive(self, seconds: float = math.inf) -> Any:
        """The worker's next message. If none comes in time, the worker is killed."""
        try:
            with self.deadline(seconds):
                return self._channel.receive()
        except EOFError:
            self.close()
            raise WorkerGone from None
