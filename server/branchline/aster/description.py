"""The optional description embedder: a frozen BERT, distilled to four tokens."""

from collections.abc import Sequence

import torch
from torch import Tensor

from branchline.errors import BranchlineError

_MAX_TOKENS = 256
_REMEMBERED = 20_000


class DescriptionEmbedder:
    def __init__(self, name: str, device: str) -> None:
        try:
            from transformers import AutoModel, AutoTokenizer
        except ImportError:
            raise BranchlineError(
                'descriptions need transformers: run pip install ".[description]" in a clone of Branchline'
            ) from None
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(name)
            self._bert = AutoModel.from_pretrained(name, use_safetensors=True).float().to(device).eval()
        except (OSError, ValueError) as error:
            raise BranchlineError(f"cannot load the description model {name}: {error}") from None
        self.width: int = self._bert.config.hidden_size
        self._known: dict[str, Tensor] = {}

    @torch.no_grad()
    def __call__(self, descriptions: Sequence[str]) -> Tensor:
        """[4 * descriptions, width]: the first, last, least and greatest of each one's hidden states."""
        if len(self._known) > _REMEMBERED:
            self._known.clear()
        if new := [text for text in dict.fromkeys(descriptions) if text not in self._known]:
            tokens = self._tokenizer(
                new, padding=True, truncation=True, max_length=_MAX_TOKENS, return_tensors="pt"
            )
            lengths = tokens["attention_mask"].sum(1).tolist()
            hidden = self._bert(**tokens.to(self._bert.device)).last_hidden_state.float()
            for text, padded, length in zip(new, hidden, lengths):
                states = padded[:length]
                self._known[text] = torch.stack([states[0], states[-1], states.amin(0), states.amax(0)])
        return torch.cat([self._known[text] for text in descriptions])
