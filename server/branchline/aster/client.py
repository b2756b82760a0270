"""Asks a model server for candidates: one that the user names, or a child that lives as long as needed."""

import http.client
import json
import math
import os
import secrets
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from branchline.aster.extra import SERVING, MissingExtra, require
from branchline.aster.protocol import READY, TOKEN_VARIABLE, Candidate, Request
from branchline.errors import BranchlineError
from branchline.execution.examples import Spec

__all__ = ["Candidate", "MissingExtra", "ModelClient"]

_POLL_SECONDS = 0.01
_GRACE_SECONDS = 5  # how late an answer may be before the server counts as stuck


class _Child:
    """A `branchline serve` that ends when its standard input closes, as it does however we end."""

    def __init__(self, options: list[str]) -> None:
        require(SERVING)
        self.token = secrets.token_urlsafe()
        self.url: str | None = None
        self.last_words = ""
        self.settled = threading.Event()  # it is serving, or never will
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "branchline", "serve", "--port=0", "--end-with-stdin", *options],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            # Threads that spin while they wait would take the cores from the search.
            env={"OMP_WAIT_POLICY": "passive", **os.environ, TOKEN_VARIABLE: self.token, "PYTHONUTF8": "1"},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        assert self.process.stdout
        with self.process:
            for data in self.process.stdout:
                line = data.decode(errors="replace").strip()
                self.last_words = line.removeprefix("branchline: ") or self.last_words
                if line.startswith(READY):
                    self.url = line.removeprefix(READY)
                    self.settled.set()
        self.settled.set()

    def end(self) -> None:
        self.process.kill()
        self.process.wait()


class ModelClient:
    """Safe to use from several threads."""

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        weights: Path | None = None,
        threads: int | None = None,
        idle_minutes: float = 10,
    ) -> None:
        self._url, self._token = url, token
        options = {"weights": weights, "threads": threads, "idle-minutes": idle_minutes}
        self._options = [f"--{name}={value}" for name, value in options.items() if value]
        self._child: _Child | None = None
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self) -> None:
        """Lets the model load in the background."""
        if not self._url:
            self._running_child()

    def device(self) -> str:
        """Waits for the model to load."""
        return str(self._ask(None, math.inf, threading.Event())["device"])

    def propose(
        self,
        spec: Spec,
        beam: int,
        seconds: float,
        cancel: threading.Event | None = None,
        description: str | None = None,
    ) -> list[Candidate]:
        """The candidates that are finished within `seconds`, best first; none once `cancel` is set.

        `description` is sent only to a model that reads descriptions.
        """
        deadline, cancel = time.monotonic() + seconds, cancel or threading.Event()
        if description and not self._ask(None, deadline, cancel).get("descriptions"):
            description = None
        reply = self._ask(Request(spec, beam, seconds, description), deadline, cancel)
        found = reply.get("candidates", ())
        return [Candidate(each["source"], each["log_probability"], each["entry"]) for each in found]

    def close(self) -> None:
        with self._lock:
            child, self._child = self._child, None
        if child:
            child.end()

    def _running_child(self) -> _Child:
        with self._lock:
            # One that never came to serve is kept until `_ask` has reported why.
            if not self._child or (self._child.url and self._child.process.poll() is not None):
                self._child = _Child(self._options)
            return self._child

    def _ask(self, request: Request | None, deadline: float, cancel: threading.Event) -> Any:
        if self._url:
            try:
                return _exchange(self._url, self._token, request, deadline, cancel)
            except (OSError, ValueError, http.client.HTTPException) as error:
                raise BranchlineError(f"the model server at {self._url} does not answer: {error}") from None
        # A child may die, or idle out, just as it is asked. Its successor gets one try.
        for _ in range(2):
            child = self._running_child()
            while not child.settled.wait(_POLL_SECONDS):
                if cancel.is_set() or time.monotonic() > deadline:
                    return {}
            if child.url:
                with suppress(OSError, http.client.HTTPException):
                    return _exchange(child.url, child.token, request, deadline, cancel)
            if self._child is None and request:  # closed meanwhile
                return {}
            child.end()
            if not child.url:
                with self._lock:
                    self._child = None if self._child is child else self._child
                break
        raise BranchlineError(f"the model server stopped: {child.last_words}")


def _exchange(
    url: str, token: str | None, request: Request | None, deadline: float, cancel: threading.Event
) -> Any:
    address = urlsplit(url)
    if address.scheme not in ("http", "https") or not address.hostname:
        raise BranchlineError(f"the model server's address must be like http://host:port, not {url!r}")
    seconds = deadline - time.monotonic() if request else 0
    if cancel.is_set() or seconds < 0:
        return {}
    body = replace(request, seconds=seconds).to_json() if request else None
    headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
    # Not urllib, which would send examples and the token through a proxy named in the environment.
    kind = http.client.HTTPSConnection if address.scheme == "https" else http.client.HTTPConnection
    with closing(
        kind(address.hostname, address.port, timeout=min(seconds, 3600) + _GRACE_SECONDS)
    ) as connection:
        path = address.path.rstrip("/") + ("/propose" if request else "/device")
        connection.request("POST" if request else "GET", path, body, headers)
        try:
            with _hanging_up(connection.sock, cancel):
                response = connection.getresponse()
                text = response.read()
        except (OSError, http.client.HTTPException):
            if cancel.is_set():
                return {}
            raise
    if response.status != 200:
        detail = text.decode(errors="replace")[:200]
        with suppress(ValueError, LookupError, TypeError):
            detail = json.loads(text)["detail"]
        raise BranchlineError(f"the model server at {url} answered {response.status}: {detail}")
    return json.loads(text)


@contextmanager
def _hanging_up(connection: socket.socket, cancel: threading.Event) -> Iterator[None]:
    """Hangs up when `cancel` is set, which both ends our wait and tells the server to stop."""
    answered = threading.Event()

    def watch() -> None:
        while not answered.is_set():
            if cancel.wait(_POLL_SECONDS):
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)
                return

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        answered.set()
