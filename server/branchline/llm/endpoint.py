"""An endpoint's address, and one HTTP request to it, with a deadline for the whole exchange."""

from __future__ import annotations

import ipaddress
import ssl
import threading
import time
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from branchline.errors import BranchlineError
from branchline.llm.errors import CancelledError
from branchline.settings import Settings

if TYPE_CHECKING:
    import httpx

_POLL_SECONDS = 0.05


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
        try:
            address = urlsplit(settings.llm_url.strip())
            valid = address.scheme in ("http", "https") and address.hostname and address.port != 0
        except ValueError:
            valid = False
        if not valid:
            raise BranchlineError(
                "the LLM's URL must be like http://127.0.0.1:8080/v1; check its host and port"
            )
        key = (settings.llm_key or "").strip()
        if not (key.isascii() and key.isprintable()):
            raise BranchlineError("the LLM's key holds a character that no key has")
        return Endpoint(address.geturl(), settings.llm_model, key or None)

    def post(self, body: dict[str, Any], seconds: float, cancel: threading.Event) -> httpx.Response:
        """Raises `TimeoutError` after `seconds`, even while the server keeps sending."""
        import asyncio

        async def watched() -> httpx.Response:
            request, deadline = asyncio.ensure_future(self._post(body)), time.monotonic() + seconds
            while not (await asyncio.wait([request], timeout=_POLL_SECONDS))[0]:
                if cancel.is_set():
                    raise CancelledError("cancelled")
                if time.monotonic() > deadline:
                    raise TimeoutError
            return request.result()

        return asyncio.run(watched())

    async def _post(self, body: dict[str, Any]) -> httpx.Response:
        import httpx

        address = urlsplit(self.url)
        path = address.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        headers = {"authorization": f"Bearer {self.key}"} if self.key else {}
        if self.key and "api-version=" in address.query:  # Azure
            headers["api-key"] = self.key
        try:
            # A proxy would see the key and the prompts, and could not reach this machine's own server.
            client = httpx.AsyncClient(
                timeout=None, verify=_certificates(), trust_env=not _is_this_machine(address.hostname or "")
            )
        except (ImportError, ValueError, httpx.InvalidURL):
            raise BranchlineError(
                "the proxy in HTTP_PROXY, HTTPS_PROXY or ALL_PROXY cannot be used; "
                "it must be like http://host:port, or socks5://host:port with the package socksio"
            ) from None
        async with client:
            return await client.post(address._replace(path=path).geturl(), json=body, headers=headers)


@cache
def _certificates() -> ssl.SSLContext:
    """The system's, which include a company's own authority."""
    return ssl.create_default_context()


def _is_this_machine(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return f".{host.rstrip('.')}".endswith(".localhost")
    return address.is_loopback or address.is_unspecified
