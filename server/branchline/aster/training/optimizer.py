"""Muon (Jordan et al. 2024) for the matrices and Adam for the embeddings.

Matrices of one shape are orthogonalised together: one at a time, as in `torch.optim.Muon`, launching the
kernels takes a GPU about as long as the rest of a small model's step.
"""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from branchline.aster.backends.base import Matrix
from branchline.aster.config import Config
from branchline.aster.model import weight_shapes

_EMBEDDING_DEVIATIONS = {
    "cell_embedding": 0.05,
    "token_embedding": 0.05,
    "position_embedding": 0.02,
    "word_embedding": 0.02,
}
_MOMENTUM = 0.95
_WEIGHT_DECAY = 0.05
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
_WARM_UP_STEPS = 100
_DECAY_SHARE = 0.7  # the last part of the budget, in which the rate falls to zero


def initial_weights(config: Config, seed: int) -> dict[str, Matrix]:
    """A block's output starts small, so that the block at first changes little."""
    random = np.random.default_rng(seed)
    weights: dict[str, Matrix] = {}
    for name, shape in weight_shapes(config).items():
        deviation = (
            _EMBEDDING_DEVIATIONS.get(name) or (0.1 if name.endswith(".out") else 1) * shape[1] ** -0.5
        )
        weights[name] = random.standard_normal(shape, np.float32) * np.float32(deviation)
    return weights


def rate_share(steps: int, spent: float) -> float:
    """How much of the peak rate to take after `steps` steps, with the share `spent` of the budget gone."""
    return min((steps + 1) / _WARM_UP_STEPS, 1) * min(max(1 - spent, 0) / _DECAY_SHARE, 1)


class Optimizer:
    def __init__(self, weights: Mapping[str, Tensor], state: Mapping[str, NDArray[np.float32]]) -> None:
        self.gradients = []
        embeddings = []
        self._matrices: defaultdict[str, list[Tensor]] = defaultdict(list)
        for name, weight in weights.items():
            weight.grad = torch.zeros_like(weight)
            self.gradients.append(weight.grad)
            if name.endswith("_embedding"):
                embeddings.append(weight)
            else:
                self._matrices["x".join(map(str, weight.shape))].append(weight)
        self._momenta = {
            shape: torch.zeros_like(torch.stack(group)) for shape, group in self._matrices.items()
        }
        self._adam = torch.optim.AdamW(embeddings, lr=0.0, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
        self._adam.step()  # changes no weight, but makes the state that is restored below
        for name, tensor in self._tensors().items():
            if name in state:
                tensor.copy_(torch.tensor(state[name]))

    def state(self) -> dict[str, NDArray[np.float32]]:
        return {name: tensor.cpu().numpy() for name, tensor in self._tensors().items()}

    def _tensors(self) -> dict[str, Tensor]:
        adam = self._adam.state.values()
        return self._momenta | {f"adam.{at}.{key}": part[key] for at, part in enumerate(adam) for key in part}

    def clear_gradients(self) -> None:
        torch._foreach_zero_(self.gradients)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()
        for shape, weights in self._matrices.items():
            gradients = torch.stack([weight.grad for weight in weights if weight.grad is not None])
            momentum = self._momenta[shape].lerp_(gradients, 1 - _MOMENTUM)
            update = _orthogonalise(gradients.lerp_(momentum, _MOMENTUM)).float().contiguous()
            torch._foreach_mul_(weights, 1 - rate * _WEIGHT_DECAY)
            # At this scale an update is as large as Adam's, so the two share a rate.
            torch._foreach_add_(weights, update.unbind(), alpha=-rate * 0.2 * max(update.shape[1:]) ** 0.5)


def _orthogonalise(matrices: Tensor) -> Tensor:
    tall = matrices.shape[1] > matrices.shape[2]
    x = matrices.mT if tall else matrices
    x = x / (x.norm(dim=(1, 2), keepdim=True) + 1e-12)
    x = x.bfloat16() if x.is_cuda else x
    a, b, c = _NEWTON_SCHULZ
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x.mT if tall else x
