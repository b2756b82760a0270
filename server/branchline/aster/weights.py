"""Models on disk: one safetensors file with the sizes and the vocabulary in its header."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from branchline.aster.config import Config
from branchline.aster.model import Aster
from branchline.aster.tokenizer.vocabulary import Vocabulary
from branchline.errors import BranchlineError
from branchline.sources import write_atomically

FORMAT = 1
SHIPPED = Path(__file__).with_name("aster.safetensors")


class Saved(NamedTuple):
    model: Aster
    vocabulary: Vocabulary
    progress: dict[str, Any]  # how far training came
    optimizer: dict[str, Tensor]


def save_model(path: Path, saved: Saved) -> None:
    """With optimizer state it is an exact checkpoint. Without, each weight takes one byte."""
    tensors = {f"optimizer.{name}": tensor for name, tensor in saved.optimizer.items()}
    for name, weight in saved.model.state_dict().items():
        if saved.optimizer:
            tensors[name] = weight
        else:
            scale = (weight.abs().amax(1, keepdim=True) / 127).clamp(min=1e-12)
            tensors[name], tensors[f"{name}.scale"] = (weight / scale).round().to(torch.int8), scale
    header = {
        "format": FORMAT,
        "config": asdict(saved.model.config),
        "vocabulary": saved.vocabulary.pieces,
        "progress": saved.progress,
    }
    on_cpu = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
    write_atomically(path, save(on_cpu, {"branchline": json.dumps(header, separators=(",", ":"))}))


def load_model(path: Path) -> Saved:
    try:
        with safe_open(path, "pt") as file:
            header = json.loads((file.metadata() or {})["branchline"])
            if header["format"] != FORMAT:
                raise BranchlineError(
                    f"{path} has format {header['format']}; this version reads format {FORMAT}"
                )
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
        model = Aster(Config(**header["config"]))
        model.load_state_dict(
            {name: tensors[name].float() * tensors.get(f"{name}.scale", 1) for name in model.state_dict()}
        )
        prefix = "optimizer."
        optimizer = {
            name[len(prefix) :]: tensor for name, tensor in tensors.items() if name.startswith(prefix)
        }
        return Saved(model.eval(), Vocabulary(header["vocabulary"]), header["progress"], optimizer)
    except OSError:
        raise BranchlineError(f"cannot read the weights {path}") from None
    except (SafetensorError, LookupError, TypeError, ValueError, RuntimeError):
        raise BranchlineError(f"{path} is damaged, or is not a file from `branchline train`") from None


def best_device(name: str | None = None) -> torch.device:
    """The named device, or else CUDA, Apple's MPS or the CPU."""
    if name is None:
        name = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError):
        raise BranchlineError(f"torch has no device {name!r} here") from None
