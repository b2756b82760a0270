"""What the model needs of an array library, beyond what NumPy and torch spell alike."""

from typing import Any, Literal, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = Any
"""A NumPy array or a torch tensor, whichever the back end uses."""

Use = Literal["embedding", "once a task", "every step"]
"""Only an embedding goes to any operation but `linear`."""

NORM_EPSILON = 1e-6
ATTENTION_SCALE = 0.2
MASKED = -1e4  # finite, so that padding which may see nothing yields no NaN


class Quantized(NamedTuple):
    """A matrix with a byte for each weight, and a factor for each row."""

    values: NDArray[np.int8]
    scale: NDArray[np.float32]


Matrix: TypeAlias = Quantized | NDArray[np.float32]


def dequantized(matrix: Matrix) -> NDArray[np.float32]:
    return matrix.values * matrix.scale if isinstance(matrix, Quantized) else matrix


class Backend(Protocol):
    xp: Any
    """The module, `numpy` or `torch`."""
    device: str

    def rows_per_step(self, width: int) -> int:
        """How many hypotheses to extend together. More run faster, but more of them turn out needless."""

    def weight(self, matrix: Matrix, use: Use) -> Array:
        """A stored matrix, in the form that suits its use."""

    def from_numpy(self, array: NDArray[Any]) -> Array: ...

    def to_numpy(self, array: Array) -> NDArray[Any]: ...

    def embed(self, table: Array, indices: Array) -> Array:
        """The rows of `table` at `indices`."""

    def embed_sum(self, table: Array, indices: Array) -> Array:
        """The same, summed over the last axis of `indices`."""

    def linear(self, x: Array, weight: Array) -> Array:
        """[..., inputs] times [outputs, inputs], to [..., outputs]."""

    def norm(self, x: Array) -> Array:
        """Scales the last axis to a root mean square of 1."""

    def squared_relu(self, x: Array) -> Array:
        """May overwrite `x`."""

    def attention(self, query: Array, key: Array, value: Array, mask: Array | None) -> Array:
        """Each is [rows, heads, length, HEAD]; `key` and `value` may have one head. `mask` is added."""

    def log_softmax(self, x: Array) -> Array:
        """May overwrite `x`."""
