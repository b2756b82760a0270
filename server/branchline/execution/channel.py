"""Messages between a process and an untrusted worker: plain data alone, whichever side wrote it."""

import io
import os
import pickle
from collections import deque
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from typing import Any, Self

from branchline.processes import channel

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


class RestrictedChannel(channel.Channel):
    max_bytes = 256 << 20

    @classmethod
    def to_parent(cls) -> Self:
        """The worker's end. Whatever else it prints is discarded."""
        end = super().to_parent()
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return end

    def encode(self, message: Any) -> bytes:
        return encode(message)

    def decode(self, data: bytes) -> Any:
        return decode(data)


Channel = RestrictedChannel
