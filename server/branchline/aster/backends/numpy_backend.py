"""The model on a CPU. NumPy multiplies matrices as fast as torch does, and loads in a tenth of the time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from branchline.aster.backends.base import (
    ATTENTION_SCALE,
    NORM_EPSILON,
    Array,
    Matrix,
    Quantized,
    Use,
    dequantized,
)

_LEAST_EXPONENT = -60  # below this, products with the exponential are subnormal, and very slow


class NumpyBackend:
    xp: Any = np
    device = "cpu"

    def rows_per_step(self, width: int) -> int:
        return min(width, max(width // 4, 64), 256)

    def weight(self, matrix: Matrix, use: Use) -> Array:
        if use == "once a task":
            return matrix  # most of the weights are these, and as bytes they take a quarter of the room
        return np.asarray(dequantized(matrix), order="C" if use == "embedding" else "F")

    def from_numpy(self, array: NDArray[Any]) -> Array:
        return array

    def to_numpy(self, array: Array) -> NDArray[Any]:
        return np.asarray(array)

    def embed(self, table: Array, indices: Array) -> Array:
        return table.take(indices, 0)

    def embed_sum(self, table: Array, indices: Array) -> Array:
        return sum(table.take(column, 0) for column in np.moveaxis(indices, -1, 0))

    def linear(self, x: Array, weight: Array) -> Array:
        if isinstance(weight, Quantized):
            return (x @ weight.values.astype(np.float32).T) * weight.scale.T
        return x @ weight.T

    def norm(self, x: Array) -> Array:
        return x * ((np.vecdot(x, x) / x.shape[-1] + NORM_EPSILON) ** -0.5)[..., None]

    def squared_relu(self, x: Array) -> Array:
        return np.square(np.maximum(x, 0, out=x), out=x)

    def attention(self, query: Array, key: Array, value: Array, mask: Array | None) -> Array:
        scores = query @ key.swapaxes(-1, -2)
        scores *= ATTENTION_SCALE
        if mask is not None:
            scores += mask
            np.maximum(scores, _LEAST_EXPONENT, out=scores)
        # Queries and keys are normalised, so no score is large enough to overflow.
        weights = np.exp(scores, out=scores)
        mixed = weights @ value
        mixed /= weights.sum(-1, keepdims=True)
        return mixed

    def log_softmax(self, x: Array) -> Array:
        x -= x.max(-1, keepdims=True)
        x -= np.log(np.exp(x).sum(-1, keepdims=True))
        return x
