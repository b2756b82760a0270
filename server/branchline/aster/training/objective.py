"""The loss of a batch."""

import torch
from torch import Tensor
from torch.nn import functional

from branchline.aster.cells import TASK
from branchline.aster.description import DescriptionEmbedder
from branchline.aster.features import categories
from branchline.aster.model import Aster
from branchline.aster.training.batches import PADDING, Batch


class Objective:
    def __init__(self, model: Aster, compiled: bool) -> None:
        self._model = model
        name = model.config.description_model
        self._describe = DescriptionEmbedder(name, model.backend.device) if name else None
        self._categories = torch.compile(categories, dynamic=False) if compiled else categories
        if compiled:
            # Block by block: blocks of a kind share their code, so this takes seconds and not minutes.
            for stack in (model.sample_embedder, model.token_encoder, model.program_decoder):
                stack[:] = [torch.compile(block, dynamic=False) for block in stack]  # type: ignore[misc]

    def __call__(self, batch: Batch) -> Tensor:
        """The mean cross-entropy of the programs' tokens, in nats."""
        model, device = self._model, self._model.backend.device
        on_gpu = device.startswith("cuda")
        tensors = (torch.from_numpy(array) for array in (*batch.cells, batch.program))
        layout, content, program = (
            tensor.pin_memory().to(device, non_blocking=True) if on_gpu else tensor for tensor in tensors
        )
        tokens, positions, tasks, targets = program.long()
        features = self._categories(torch, layout, content, model.config.word_buckets)
        with torch.autocast("cuda", torch.bfloat16, enabled=on_gpu):
            descriptions = (
                self._describe(batch.descriptions) if self._describe and batch.descriptions else None
            )
            encoded = model.encode(layout, features, descriptions)
            logits = model.logits(encoded, layout[..., TASK], tokens, positions, tasks)
            return functional.cross_entropy(logits.flatten(0, 1), targets.flatten(), ignore_index=PADDING)
