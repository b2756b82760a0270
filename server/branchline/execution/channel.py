"""Messages between a process and its worker: plain data alone, whichever side wrote it."""

import io
import os
import pickle
import sys
from collections import deque
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from typing import IO, Any

MAX_MESSAGE = 256 << 20

_PLAIN = (complex, range, date, datetime, time, timedelta, timezone, Decimal, Fraction, deque, dict, tuple)
_BY_NAME = {(kind.__module__, kind.__name__): kind for kind in _PLAIN}


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Pickle asks this about anything but the basic built-in types."""
        if type(value) in _PLAIN or any(value is kind for kind in _PLAIN):
            return NotImplemented
        if isinstance(value, dict):
            return dict, (list(value.items()),)
        if isinstance(value, tuple):
            return tuple, (list(value),)
        raise TypeError(f"a {type(value).__name__} is not plain data")


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in _BY_NAME:
            raise pickle.UnpicklingError(f"{module}.{name} is not plain data")
        return _BY_NAME[module, name]


def encode(value: Any) -> bytes:
    """A `Counter` travels as a dict and a named tuple as a tuple. Other objects raise `TypeError`."""
    buffer = io.BytesIO()
    _Pickler(buffer, protocol=5).dump(value)
    return buffer.getvalue()


def decode(data: bytes) -> Any:
    return _Unpickler(io.BytesIO(data)).load()


class Channel:
    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing

    @classmethod
    def to_parent(cls) -> "Channel":
        """A worker's end. It takes over the standard streams, so that a stray print breaks nothing."""
        channel = cls(sys.stdin.buffer, os.fdopen(os.dup(1), "wb"))
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return channel

    def send(self, message: Any) -> None:
        data = encode(message)
        self._outgoing.write(len(data).to_bytes(4, "big") + data)
        self._outgoing.flush()

    def receive(self) -> Any:
        """The next message. `EOFError` means that the other side is gone or sent something else."""
        size = int.from_bytes(self._incoming.read(4), "big")
        try:
            return decode(self._incoming.read(size if size <= MAX_MESSAGE else 0))
        except Exception as error:
            raise EOFError from error
