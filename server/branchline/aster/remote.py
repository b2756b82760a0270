"""The client's side of `branchline serve`."""

import http.client
import json
import socket
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

from branchline.aster.protocol import POLL_SECONDS, ModelCandidate, ModelRequest
from branchline.errors import BranchlineError

_GRACE_SECONDS = 5  # how late an answer may be before the server counts as stuck


class RemoteModel:
    def __init__(self, url: str, token: str | None) -> None:
        self._url, self._token = url, token

    def about(self, seconds: float, cancel: threading.Event) -> dict[str, Any] | None:
        return next(self._exchange("/device", None, 0, cancel), None)

    def stream(self, request: ModelRequest, cancel: threading.Event) -> Iterator[list[ModelCandidate]]:
        for line in self._exchange("/propose", request.to_json(), request.seconds, cancel):
            try:
                yield [
                    ModelCandidate(c["source"], c["log_probability"], c["entry"]) for c in line["candidates"]
                ]
            except (LookupError, TypeError):
                detail = str(line.get("detail", "something other than candidates"))[:200]
                raise BranchlineError(f"the model server at {self._url} answered: {detail}") from None

    def _exchange(
        self, path: str, body: bytes | None, seconds: float, cancel: threading.Event
    ) -> Iterator[dict[str, Any]]:
        """The object on each line of the answer."""
        headers = {"Content-Type": "application/json"}
        if self._token:
            headers["Authorization"] = f"Bearer {self._token}"
        try:
            address = urlsplit(self._url)
            if address.scheme not in ("http", "https") or not address.hostname:
                raise BranchlineError(
                    f"the model server's address must be like http://host:port, not {self._url!r}"
                )
            # Not urllib, which would send examples and the token through a proxy named in the environment.
            kind = http.client.HTTPSConnection if address.scheme == "https" else http.client.HTTPConnection
            patience = min(seconds, 3600) + _GRACE_SECONDS
            with closing(kind(address.hostname, address.port, timeout=patience)) as connection:
                connection.request("POST" if body else "GET", address.path.rstrip("/") + path, body, headers)
                with _hanging_up(connection.sock, cancel), connection.getresponse() as response:
                    if response.status != 200:
                        answer = f"{response.status}: {_detail(response.read())}"
                        raise BranchlineError(f"the model server at {self._url} answered {answer}")
                    yield from (dict(json.loads(line)) for line in response)
        except (OSError, ValueError, TypeError, http.client.HTTPException) as error:
            if not cancel.is_set():
                raise BranchlineError(f"the model server at {self._url} does not answer: {error}") from None


def _detail(body: bytes) -> str:
    with suppress(ValueError, LookupError, TypeError):
        return str(json.loads(body)["detail"])
    return body.decode(errors="replace")[:200]


@contextmanager
def _hanging_up(connection: socket.socket, cancel: threading.Event) -> Iterator[None]:
    """Hangs up when `cancel` is set, which both ends our wait and tells the server to stop."""
    answered = threading.Event()

    def watch() -> None:
        while not answered.is_set():
            if cancel.wait(POLL_SECONDS):
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)
                return

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        answered.set()
