"""A worker process, seen from its parent: started clean, and killed when it is late."""

import contextlib
import math
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any

from branchline.execution.channel import Channel

_START = "import sys; sys.path.append(sys.argv[1]); from {module} import main; main(*sys.argv[2:])"
_INHERITED = ("SYSTEMROOT", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPYCACHEPREFIX")


class WorkerGone(Exception):
    """The worker died, or was killed."""


class WorkerProcess:
    """Runs `main(*args)` of a module that needs only the standard library and this package."""

    def __init__(self, module: str, *args: object, hash_seed: int = 0) -> None:
        package_root = Path(__file__).parents[2]
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self._process = subprocess.Popen(
            [sys.executable, "-S", "-P", "-c", _START.format(module=module), package_root, *map(str, args)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**environment, "PYTHONHASHSEED": str(hash_seed), "PYTHONUTF8": "1", "MALLOC_ARENA_MAX": "1"},
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        assert self._process.stdin and self._process.stdout
        self._pipes = (self._process.stdout, self._process.stdin)
        self._channel = Channel(*self._pipes)
        self._deadline = self._alarm = math.inf
        self._changed = threading.Condition()
        self._alive = True
        threading.Thread(target=self._kill_when_late, daemon=True).start()

    def running(self) -> bool:
        with self._changed:
            if self._process.poll() is not None:
                self.kill()  # its forked copy may still be there
            return self._alive

    def send(self, message: Any) -> None:
        try:
            self._channel.send(message)
        except (OSError, ValueError):
            self.close()
            raise WorkerGone from None

    def receive(self, seconds: float) -> Any:
        """The worker's next message. If none comes in time, the worker is killed."""
        with self._changed:
            self._deadline = time.monotonic() + seconds
            if self._deadline < self._alarm:
                self._changed.notify()
        try:
            return self._channel.receive()
        except (EOFError, OSError, ValueError):
            self.close()
            raise WorkerGone from None
        finally:
            self._deadline = math.inf

    def kill(self) -> None:
        """Safe from any thread: a `receive` in progress raises `WorkerGone`."""
        with self._changed:
            if self._alive:
                self._alive = False
                with contextlib.suppress(OSError):
                    if sys.platform == "win32":
                        self._process.kill()
                    else:
                        os.killpg(self._process.pid, signal.SIGKILL)
                self._changed.notify()

    def close(self) -> None:
        self.kill()
        self._process.wait()
        for pipe in self._pipes:
            with contextlib.suppress(OSError):
                pipe.close()

    def _kill_when_late(self) -> None:
        with self._changed:
            while self._alive:
                self._alarm = self._deadline
                remaining = self._alarm - time.monotonic()
                if remaining <= 0:
                    self.kill()
                else:
                    self._changed.wait(min(remaining, 3600))
