"""Chat requests: retried, capped, kept on disk, and adapted to the parameters that an endpoint takes."""

from __future__ import annotations

import json
import math
import threading
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from branchline import cache
from branchline.errors import BranchlineError, MissingExtraError
from branchline.llm.answers import ChatAnswer, read_completion, without_reasoning
from branchline.llm.endpoint import Endpoint
from branchline.llm.errors import CancelledError, NoAnswerError, RequestCapError
from branchline.sources import write_atomically

if TYPE_CHECKING:
    import httpx

Message = dict[str, str]
_OPTIONAL = frozenset(("seed", "temperature", "max_tokens"))
_MOST_TOKENS = 32_768
_LONGEST_PAUSE_SECONDS = 60
_MESSAGE_CHARACTERS = 400


class Chat:
    """Safe to share among threads. With `answers`, a folder, no request is paid for twice."""

    def __init__(
        self,
        endpoint: Endpoint,
        *,
        timeout: float = 120,
        retries: int = 4,
        answers: Path | None = None,
        max_requests: float = math.inf,
        cancel: threading.Event | None = None,
    ) -> None:
        if not find_spec("httpx"):
            raise MissingExtraError('an LLM needs the httpx package: pip install ".[llm]"', "llm")
        self.endpoint, self.timeout, self.retries, self.answers = endpoint, timeout, retries, answers
        self.requests_left = max_requests
        """Retries count; answers from the folder do not."""
        self.cancel = cancel or threading.Event()
        """Once it is set, every request ends with `CancelledError`."""
        self._refused: frozenset[str] = frozenset()
        self._tokens_to_reason = 0
        self._lock = threading.Lock()

    def ask(
        self, messages: Sequence[Message], *, seed: int = 0, temperature: float = 0.7, max_tokens: int = 2048
    ) -> ChatAnswer:
        """Rate limits and server errors are retried with back-off. A wrong key or model is not."""
        request = {
            "model": self.endpoint.model,
            "messages": list(messages),
            "seed": seed,
            "temperature": temperature,
            "max_tokens": max_tokens,
        }
        if self.answers is None:
            return self._complete(request)
        kept = self.answers / f"{cache.digest(json.dumps(request))}.json"
        with suppress(OSError, ValueError, LookupError, TypeError):
            stored = json.loads(kept.read_bytes())
            return ChatAnswer(without_reasoning(stored["text"]), stored["truncated"])
        answer = self._complete(request)
        self.answers.mkdir(parents=True, exist_ok=True)
        write_atomically(kept, json.dumps(vars(answer)).encode())
        return answer

    def _complete(self, request: dict[str, Any]) -> ChatAnswer:
        """A model whose reasoning uses up the tokens is asked again with more, and keeps that many."""
        while True:
            tokens = max(request["max_tokens"], self._tokens_to_reason)
            response = self._negotiate({**request, "max_tokens": tokens})
            try:
                answer, reasoned = read_completion(response.json())
            except (AttributeError, LookupError, TypeError, ValueError):
                raise NoAnswerError(
                    f"the LLM endpoint's answer is no chat completion: {self._said(response)}"
                ) from None
            if not (answer.truncated and reasoned) or tokens >= _MOST_TOKENS or "max_tokens" in self._refused:
                return answer
            self._tokens_to_reason = max(self._tokens_to_reason, min(4 * tokens, _MOST_TOKENS))

    def _negotiate(self, request: dict[str, Any]) -> httpx.Response:
        """Leave out the optional parameters that a refusal names, or all if it names none."""
        refused = self._refused
        while True:
            response = self._send({name: value for name, value in request.items() if name not in refused})
            status = response.status_code
            if status < 300:
                self._refused |= refused
                return response
            if status in (401, 403):
                raise BranchlineError(f"the LLM endpoint refused the key: {self._said(response)}")
            if status in (404, 405) or status < 400:
                raise BranchlineError(
                    f"the LLM endpoint has no model {self.endpoint.model!r} at that URL "
                    f"(status {status}): {self._said(response)}"
                )
            if status not in (400, 422) or not (sent := _OPTIONAL - refused) or self.requests_left < 1:
                raise NoAnswerError(f"the LLM endpoint answered with status {status}: {self._said(response)}")
            refused |= {name for name in sent if name in response.text} or sent

    def _send(self, request: dict[str, Any]) -> httpx.Response:
        """The first response that is not worth a retry, or the last one."""
        import httpx

        attempt = 0
        while True:
            self._count_request()
            response, failure = None, None
            try:
                response = self.endpoint.post(request, self.timeout, self.cancel)
            except TimeoutError:
                failure = f"the LLM endpoint did not answer in {self.timeout:g} s"
            except (httpx.ConnectError, httpx.ProxyError, httpx.InvalidURL) as error:
                raise BranchlineError(
                    f"the LLM endpoint cannot be reached ({error}); is its URL right, and is it running?"
                ) from None
            except httpx.HTTPError as error:
                failure = f"the LLM endpoint broke off its answer ({type(error).__name__})"
            last = attempt >= self.retries or self.requests_left < 1
            if response is not None and (last or not _is_passing(response.status_code)):
                return response
            if last:
                raise NoAnswerError(failure)
            self.cancel.wait(_pause(response, attempt))
            attempt += 1

    def _count_request(self) -> None:
        with self._lock:
            if self.cancel.is_set():
                raise CancelledError("cancelled")
            if self.requests_left < 1:
                raise RequestCapError("the cap on requests was reached")
            self.requests_left -= 1

    def _said(self, response: httpx.Response) -> str:
        """The server's own message, as one line and without the key."""
        said: Any = response.text
        with suppress(ValueError):
            said = response.json()
        for field in (0, "error", "message", "detail"):  # each provider nests it differently
            with suppress(LookupError, TypeError):
                said = said if isinstance(said, str) else said[field]
        text = str(said).replace(self.endpoint.key, "[key]") if self.endpoint.key else str(said)
        line = "".join(filter(str.isprintable, " ".join(text.split())))
        return line[:_MESSAGE_CHARACTERS] or "no message"


def _is_passing(status: int) -> bool:
    return status in (408, 409, 429) or status >= 500


def _pause(response: httpx.Response | None, attempt: int) -> float:
    for header, seconds in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if response is not None:
                return max(0, min(float(response.headers[header]) * seconds, _LONGEST_PAUSE_SECONDS))
    return 0.5 * 2.0**attempt
