"""The disposable cache, in the user's own folder. A missing, corrupt or unwritable one costs only time."""

from __future__ import annotations

import hashlib
import os
import pickle
import sys
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar

import platformdirs

from branchline.sources import replace_file

T = TypeVar("T")
_KEPT_INDEXES = 32
_BUILDING = threading.RLock()


def once(build: Callable[[], T]) -> Callable[[], T]:
    """Like `functools.cache`, but threads that ask at the same time get the same object."""
    built = cache(build)

    @wraps(build)
    def shared() -> T:
        if built.cache_info().currsize:
            return built()
        with _BUILDING:
            return built()

    return shared


def folder() -> Path:
    return Path(os.environ.get("BRANCHLINE_CACHE") or platformdirs.user_cache_dir("branchline", False))


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=12).hexdigest()


@cache
def _code_version() -> str:
    """Changes with the interpreter and with each file of the readers, so that no entry outlives them."""
    package = Path(__file__).parent
    files = [str(package / "sources.py"), str(package / "settings.py")]
    for part in ("grammar", "languages", "coverage"):
        for parent, folders, names in os.walk(package / part):
            folders[:] = sorted(set(folders) - {"__pycache__"})
            files += [os.path.join(parent, name) for name in sorted(names)]
    return digest(repr([sys.version, *((stat.st_mtime_ns, stat.st_size) for stat in map(os.stat, files))]))


def load(name: str, version: str) -> Any:
    """What `save` stored under this name and version, or None."""
    with suppress(OSError):
        head, _, body = (folder() / name).read_bytes().partition(b"\n")
        if head == _head(version, body):
            return pickle.loads(body)
    return None


def save(name: str, version: str, value: object) -> None:
    body = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    with suppress(OSError):
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        replace_file(folder() / name, _head(version, body) + b"\n" + body)
        for old in sorted(folder().glob("index-*"), key=os.path.getmtime)[:-_KEPT_INDEXES]:
            old.unlink()


def _head(version: str, body: bytes) -> bytes:
    return f"{_code_version()} {digest(version)} {zlib.crc32(body)}".encode()


def remember(name: str, version: str, build: Callable[[], T]) -> T:
    """`build()`, or its result from an earlier run with the same `version`."""
    value: T | None = load(name, version)
    if value is None:
        value = build()
        save(name, version, value)
    return value
