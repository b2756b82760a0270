"""Messages between a process and its child. Each is its length, then its pickled value."""

from __future__ import annotations

import math
import os
import pickle
from typing import IO, Any, BinaryIO, Self

_HEADER_BYTES = 8


def own_streams() -> tuple[BinaryIO, BinaryIO]:
    """Standard input and output under new descriptors, which no stray print and no child can reach."""
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return streams


class Channel:
    """Both sides trust each other. A subclass may restrict what can be sent, and how much."""

    max_bytes: float = math.inf

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing

    @classmethod
    def to_parent(cls) -> Self:
        """The child's end."""
        return cls(*own_streams())

    def encode(self, message: Any) -> bytes:
        return pickle.dumps(message, pickle.HIGHEST_PROTOCOL)

    def decode(self, data: bytes) -> Any:
        return pickle.loads(data)

    def send(self, message: Any) -> None:
        data = self.encode(message)
        self._outgoing.write(len(data).to_bytes(_HEADER_BYTES) + data)
        self._outgoing.flush()

    def receive(self) -> Any:
        """The next message. `EOFError` means that the other side is gone or sent something else."""
        try:
            size = int.from_bytes(self._incoming.read(_HEADER_BYTES))
            return self.decode(self._incoming.read(size if size <= self.max_bytes else 0))
        except Exception as error:
            raise EOFError from error
