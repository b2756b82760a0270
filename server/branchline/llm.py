"""Asking an OpenAI-compatible endpoint that the user named."""

from __future__ import annotations

import json
import math
import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from branchline import cache
from branchline.errors import BranchlineError
from branchline.settings import Settings
from branchline.sources import write_atomically

Message = dict[str, str]
_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}
_NO_COMPLETION = "the LLM endpoint's answer is no chat completion"


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    key: str | None = field(default=None, repr=False)

    @staticmethod
    def named_in(settings: Settings) -> Endpoint | None:
        if not settings.llm_url and not settings.llm_model:
            return None
        if not settings.llm_url or not settings.llm_model:
            raise BranchlineError("an LLM needs both its URL and the name of its model")
        return Endpoint(settings.llm_url, settings.llm_model, settings.llm_key)


class NoAnswerError(BranchlineError):
    """This request failed; another may not."""


@dataclass(frozen=True)
class Answer:
    text: str
    truncated: bool

    @property
    def code(self) -> str:
        """The longest fenced block, closed or not, or else the whole answer."""
        text = re.sub(r"(?s)^\s*<think>.*?</think>", "", self.text).replace("\r\n", "\n")
        blocks = re.findall(r"(?ms)^[ \t]*```[^\n]*\n(.*?)(?:^[ \t]*```|\Z)", text)
        code: str = max(blocks, key=len, default=text)
        return code.strip("\n").rstrip() + "\n" if code.strip() else ""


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
    ) -> None:
        try:
            import openai
        except ImportError:
            raise BranchlineError('an LLM needs the openai package: pip install ".[llm]"') from None
        self.endpoint = endpoint
        self.answers = answers
        self.requests_left = max_requests
        """Retries count; answers from the folder do not."""
        self._lock = threading.Lock()
        self._capped = openai.OpenAIError("the cap on requests was reached")
        self._client = openai.OpenAI(
            base_url=endpoint.url,
            api_key="set in _release",
            timeout=timeout,
            max_retries=retries,
            http_client=openai.DefaultHttpxClient(event_hooks={"request": [self._release]}),
        )

    def _release(self, request: Any) -> None:
        """Every request passes here, retries too."""
        with self._lock:
            if self.requests_left < 1:
                raise self._capped
            self.requests_left -= 1
        # The client adds headers from the environment, which are meant for some other endpoint.
        for name in set(request.headers) - _HEADERS:
            del request.headers[name]
        if self.endpoint.key and str(request.url).startswith(str(self._client.base_url)):
            request.headers["authorization"] = f"Bearer {self.endpoint.key}"

    def ask(
        self, messages: Sequence[Message], *, seed: int = 0, temperature: float = 0.7, max_tokens: int = 2048
    ) -> Answer:
        """Rate limits and server errors are retried with back-off. A wrong key or model is not."""
        request = {
            "model": self.endpoint.model,
            "messages": list(messages),
            "seed": seed,
            "temperature": temperature,
            "max_tokens": max_tokens,
        }
        if self.answers is None:
            return self._send(request)
        kept = self.answers / f"{cache.digest(json.dumps(request))}.json"
        try:
            return Answer(**json.loads(kept.read_bytes()))
        except (OSError, ValueError):
            answer = self._send(request)
        self.answers.mkdir(parents=True, exist_ok=True)
        write_atomically(kept, json.dumps(vars(answer)).encode())
        return answer

    def _send(self, request: dict[str, Any]) -> Answer:
        import openai

        try:
            choice = self._client.chat.completions.create(**request).choices[0]
            return Answer(str(choice.message.content or ""), choice.finish_reason == "length")
        except (openai.AuthenticationError, openai.PermissionDeniedError):
            raise BranchlineError("the LLM endpoint refused the key") from None
        except openai.NotFoundError:
            raise BranchlineError(
                f"the LLM endpoint has no model {self.endpoint.model!r} at that URL"
            ) from None
        except openai.APIStatusError as error:
            raise NoAnswerError(f"the LLM endpoint answered with status {error.status_code}") from None
        except openai.APITimeoutError:
            raise NoAnswerError("the LLM endpoint did not answer in time") from None
        except openai.APIConnectionError:
            raise BranchlineError(
                "the LLM endpoint cannot be reached; is its URL right, and is it running?"
            ) from None
        except openai.OpenAIError as error:
            raise NoAnswerError(str(error) if error is self._capped else _NO_COMPLETION) from None
        except (AttributeError, LookupError, TypeError, ValueError):
            raise NoAnswerError(_NO_COMPLETION) from None
