"""The array libraries that the model runs on: NumPy on a CPU, and torch to train and on a GPU."""

from __future__ import annotations

import os
import shutil
from importlib.util import find_spec
from typing import TYPE_CHECKING

from branchline.aster.config import Config
from branchline.aster.extra import require
from branchline.processes import cores

if TYPE_CHECKING:
    from branchline.aster.backends.base import Backend

MOST_THREADS = 4  # the matrices are too small for more


def limit_threads(threads: int | None) -> None:
    """Has an effect only before NumPy is imported."""
    for variable in ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "OMP_NUM_THREADS"):
        if threads or variable not in os.environ:
            os.environ[variable] = str(threads or min(cores(), MOST_THREADS))


def choose_backend(config: Config, device: str | None = None) -> Backend:
    """For the named device, or else for an NVIDIA GPU if torch can use one, or else for the CPU."""
    device = device or ("cuda" if _has_cuda() else "cpu")
    if device == "cpu" and not config.description_model:
        from branchline.aster.backends.numpy_backend import NumpyBackend

        return NumpyBackend()
    require("aster", "a model that reads through BERT" if device == "cpu" else f"the device {device}")
    from branchline.aster.backends.torch_backend import TorchBackend

    return TorchBackend(device)


def _has_cuda() -> bool:
    # Importing torch takes seconds, so the driver's own program is looked for first.
    if not (shutil.which("nvidia-smi") and find_spec("torch")):
        return False
    import torch

    return torch.cuda.is_available()
