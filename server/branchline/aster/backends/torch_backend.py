"""The model in torch: with gradients for training, or on a GPU for serving."""

from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from branchline.aster.backends.base import ATTENTION_SCALE, NORM_EPSILON, Matrix, Use, dequantized
from branchline.errors import BranchlineError


class TorchBackend:
    xp: Any = torch

    def __init__(self, device: str, training: bool = False) -> None:
        try:
            self.device = str(torch.zeros(1, device=device).device)
        except (RuntimeError, AssertionError):
            raise BranchlineError(f"torch has no device {device!r} here") from None
        self._training = training

    def rows_per_step(self, width: int) -> int:
        return width

    def weight(self, matrix: Matrix, use: Use) -> Tensor:
        return torch.tensor(dequantized(matrix), device=self.device, requires_grad=self._training)

    def from_numpy(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def to_numpy(self, array: Tensor) -> NDArray[Any]:
        return array.detach().cpu().numpy()

    def embed(self, table: Tensor, indices: Tensor) -> Tensor:
        return functional.embedding(indices, table)

    def embed_sum(self, table: Tensor, indices: Tensor) -> Tensor:
        if not (self._training and indices.is_cuda):
            sums = functional.embedding_bag(indices.flatten(0, -2), table, mode="sum")
            return sums.view(*indices.shape[:-1], -1)
        # On a GPU the gradient of a matrix product is far quicker than that of so many look-ups.
        chosen = indices.new_zeros((*indices.shape[:-1], len(table)), dtype=torch.bfloat16)
        return (chosen.scatter_(-1, indices, 1.0) @ table.bfloat16()).float()

    def linear(self, x: Tensor, weight: Tensor) -> Tensor:
        return functional.linear(x, weight)

    def norm(self, x: Tensor) -> Tensor:
        return functional.rms_norm(x, (x.shape[-1],), eps=NORM_EPSILON)

    def squared_relu(self, x: Tensor) -> Tensor:
        positive = x.relu()
        return positive * positive

    def attention(self, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None) -> Tensor:
        if key.shape[1] < query.shape[1]:
            key, value = (each.expand(-1, query.shape[1], -1, -1).contiguous() for each in (key, value))
        dtype = value.dtype  # in mixed precision, the lower one
        return functional.scaled_dot_product_attention(
            query.to(dtype),
            key.to(dtype),
            value,
            None if mask is None else mask.to(dtype),
            scale=ATTENTION_SCALE,
        )

    def log_softmax(self, x: Tensor) -> Tensor:
        return x.log_softmax(-1)
