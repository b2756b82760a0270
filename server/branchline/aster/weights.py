"""Models on disk: one safetensors file with the sizes and the vocabulary in its header."""

import json
import re
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from branchline.aster.backends.base import Matrix, Quantized, dequantized
from branchline.aster.config import Config
from branchline.aster.model import weight_shapes
from branchline.aster.tokenizer.vocabulary import Vocabulary
from branchline.errors import BranchlineError

FORMAT = 2
SHIPPED = Path(__file__).with_name("aster.safetensors")
_OPTIMIZER = "optimizer."
_TYPES = {"I8": "i1", "F32": "<f4"}
_LARGEST_HEADER = 1 << 24
# Format 1 has the same matrices under other names, each with `.weight` after it.
_FORMAT_1_NAMES = {
    "project": "self_attention.query_key_value",
    "out": "self_attention.out",
    "ask": "cross_attention.query",
    "answer": "cross_attention.out",
    "remember": "cross_attention.key_value",
    "feed_forward.down": "feed_forward.out",
}


class ModelFile(NamedTuple):
    config: Config
    matrices: dict[str, Matrix]
    vocabulary: Vocabulary
    progress: dict[str, Any]  # how far training came
    optimizer: dict[str, NDArray[np.float32]]


def save_model(path: Path, saved: ModelFile, *, exact: bool) -> None:
    """An exact file is a checkpoint, with the optimizer's state. In any other, each weight takes one byte."""
    from safetensors.numpy import save

    from branchline.sources import write_atomically

    tensors: dict[str, NDArray[Any]] = {}
    if exact:
        tensors = {_OPTIMIZER + name: state for name, state in saved.optimizer.items()}
    for name, matrix in saved.matrices.items():
        weight = dequantized(matrix)
        if exact:
            tensors[name] = weight
        else:
            scale = (abs(weight).max(1, keepdims=True) / 127).clip(min=1e-12)
            tensors[name], tensors[f"{name}.scale"] = (weight / scale).round().astype(np.int8), scale
    header = {
        "format": FORMAT,
        "config": asdict(saved.config),
        "vocabulary": saved.vocabulary.pieces,
        "progress": saved.progress,
    }
    write_atomically(path, save(tensors, {"branchline": json.dumps(header, separators=(",", ":"))}))


def load_model(path: Path) -> ModelFile:
    try:
        metadata, tensors = _read_safetensors(path)
        header = json.loads(metadata["branchline"])
        if header["format"] not in range(1, FORMAT + 1):
            raise BranchlineError(
                f"{path} has format {header['format']}; this version reads formats up to {FORMAT}"
            )
        if header["format"] == 1:
            tensors = {_renamed(name): tensor for name, tensor in tensors.items()}
        config, vocabulary = Config(**header["config"]), Vocabulary(header["vocabulary"])
        matrices: dict[str, Matrix] = {}
        for name, shape in weight_shapes(config).items():
            if tensors[name].shape != shape:
                raise ValueError(name)
            scale = tensors.get(f"{name}.scale")
            matrices[name] = tensors[name] if scale is None else Quantized(tensors[name], scale)
        optimizer = {
            name.removeprefix(_OPTIMIZER): state
            for name, state in tensors.items()
            if name.startswith(_OPTIMIZER)
        }
        return ModelFile(config, matrices, vocabulary, header["progress"], optimizer)
    except OSError:
        raise BranchlineError(f"cannot read the weights {path}") from None
    except (AttributeError, LookupError, TypeError, ValueError):
        raise BranchlineError(f"{path} is damaged, or is not a file from `branchline train`") from None


def _read_safetensors(path: Path) -> tuple[dict[str, str], dict[str, NDArray[Any]]]:
    """Read here, and not by the library, so that running the model needs no native package but NumPy."""
    with path.open("rb") as file:
        size = int.from_bytes(file.read(8), "little")
        entries = json.loads(file.read(min(size, _LARGEST_HEADER)))
        metadata, tensors = entries.pop("__metadata__"), {}
        for name, entry in entries.items():
            start, end = entry["data_offsets"]
            file.seek(8 + size + start)
            data = file.read(min(end - start, path.stat().st_size))
            tensors[name] = np.frombuffer(data, _TYPES[entry["dtype"]]).reshape(entry["shape"])
    return metadata, tensors


def _renamed(name: str) -> str:
    if parts := re.fullmatch(r"(\w+\.\d+\.)?(.+)\.weight(\.scale)?", name):
        block, matrix, scale = parts.groups("")
        return block + _FORMAT_1_NAMES.get(matrix, matrix) + scale
    return name
