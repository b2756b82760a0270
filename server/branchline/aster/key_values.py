"""What the decoder keeps for one task between steps."""

from collections.abc import Sequence

import numpy as np

from branchline.aster.backends.base import Array, Backend
from branchline.aster.config import HEAD

_USUAL_TOKENS = 20  # for each unit of the beam's width; room that is never written costs no memory

Slots = tuple[int, ...]
"""Where the cache holds each token of a hypothesis."""


class KeyValueCache:
    """Each token's key and value are stored once, however many hypotheses begin with the same tokens."""

    def __init__(self, backend: Backend, memory: Sequence[tuple[Array, Array]], width: int) -> None:
        self._backend = backend
        self.memory = memory
        """The examples' keys and values, for each decoder block."""
        self._entries = self._allocate(width * _USUAL_TOKENS)
        self._new = slice(0, 0)

    def begin_step(self, prefixes: Sequence[Slots], tokens: Sequence[int]) -> list[Slots]:
        """Makes room for one more token after each prefix, and returns the longer prefixes."""
        self._new = slice(self._new.stop, self._new.stop + len(tokens))
        if self._new.stop > self._entries.shape[1]:
            stored, self._entries = self._entries[:, : self._new.start], self._allocate(2 * self._new.stop)
            self._entries[:, : self._new.start] = stored
        longer = [(*prefix, slot) for slot, prefix in enumerate(prefixes, self._new.start)]
        positions = np.array([len(prefix) for prefix in prefixes])
        visible = np.arange(positions.max() + 1) <= positions[:, None]
        slots = np.zeros(visible.shape, np.int64)
        slots[visible] = [slot for prefix in longer for slot in prefix]
        # These are [N], [N], [N, T] and [N, T]. The padding of a shorter hypothesis is not visible.
        self.tokens, self.positions, self.visible, self._slots = map(
            self._backend.from_numpy, (np.array(tokens), positions, visible, slots)
        )
        return longer

    def store(self, layer: int, key: Array, value: Array) -> tuple[Array, Array]:
        """Takes the new tokens' [N, HEAD], and returns those of the whole hypotheses, [N, T, HEAD]."""
        entries = self._entries[layer]
        entries[self._new, :HEAD], entries[self._new, HEAD:] = key, value
        gathered = self._backend.embed(entries, self._slots)
        return gathered[..., :HEAD], gathered[..., HEAD:]

    def _allocate(self, slots: int) -> Array:
        xp = self._backend.xp
        return xp.empty((len(self.memory), slots, 2 * HEAD), dtype=xp.float32, device=self._backend.device)
