"""A function as it travels to workers. It may carry much data, so each worker unpickles it once."""

from __future__ import annotations

import os
import pickle
import threading
import traceback
from collections.abc import Callable
from typing import Any, NamedTuple

_FUNCTIONS_KEPT = 8
_thread = threading.local()


class PackedFunction(NamedTuple):
    token: str
    data: bytes


def pack(function: Callable[[Any], Any]) -> PackedFunction:
    return PackedFunction(os.urandom(8).hex(), pickle.dumps(function))


def call(token: str, function: bytes, item: bytes) -> bytes:
    """Runs in a worker. Each thread has its own copy of the function, which may therefore keep state."""
    loaded = vars(_thread)
    try:
        if token not in loaded:
            if len(loaded) >= _FUNCTIONS_KEPT:
                del loaded[next(iter(loaded))]
            loaded[token] = pickle.loads(function)
        return pickle.dumps((loaded[token](pickle.loads(item)), None))
    except Exception as error:
        error.add_note(f"In a worker process:\n{traceback.format_exc()}")
        return pickle.dumps((None, error))


def unpack(reply: bytes) -> Any:
    """The result of `call`, or the exception that it caught."""
    result, error = pickle.loads(reply)
    if error:
        raise error
    return result
