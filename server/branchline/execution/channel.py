"""Messages between a process and an untrusted worker: plain data alone, whichever side wrote it."""

import os
from typing import Any, Self

from branchline.execution.codec import decode, encode
from branchline.processes import channel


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
