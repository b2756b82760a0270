"""The Syntax Aware Transformer (ASTer, section 4.1): sample embedder, token encoder and program decoder.

Shapes: R rows, L cells, T program tokens, N hypotheses, H heads, and E and D for the two widths. A row holds
the cells of one or more tasks end to end, without padding; masks say which cells see each other.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn
from torch.nn import functional

from branchline.aster import cells
from branchline.aster.config import HEAD, Config
from branchline.aster.features import CATEGORIES, same

_CACHE_GROWTH = 4  # tokens at a time, since growing copies the cache


def _norm(x: Tensor) -> Tensor:
    return functional.rms_norm(x, (x.shape[-1],), eps=1e-6)


def _heads(x: Tensor) -> Tensor:
    """[..., length, H * HEAD] to [..., H, length, HEAD]."""
    return torch.unflatten(x, -1, (-1, HEAD)).transpose(-2, -3)


def _attend(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None = None) -> Tensor:
    """Takes heads, with keys of unit scale, and returns them joined."""
    query, key = _norm(query).to(value.dtype), key.to(value.dtype)
    mixed = functional.scaled_dot_product_attention(query, key, value, mask, scale=0.2)
    return mixed.transpose(-2, -3).flatten(-2)


def _mask(allowed: Tensor, dtype: torch.dtype) -> Tensor:
    # Finite, so that padding which may see nothing yields no NaN.
    return (~allowed[:, None]).to(dtype) * -1e4


def _linear(inputs: int, outputs: int, gain: float = 1.0) -> nn.Linear:
    layer = nn.Linear(inputs, outputs, bias=False)
    nn.init.normal_(layer.weight, std=gain * inputs**-0.5)
    return layer


class FeedForward(nn.Module):
    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.up, self.down = _linear(width, hidden), _linear(hidden, width, 0.1)

    def forward(self, x: Tensor) -> Tensor:
        hidden = self.up(_norm(x)).relu()
        change: Tensor = self.down(hidden * hidden)
        return x + change


class EncoderBlock(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        width = config.encoder_width
        self.project, self.out = _linear(width, 3 * width), _linear(width, width, 0.1)
        self.feed_forward = FeedForward(width, config.encoder_hidden)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        query, key, value = map(_heads, self.project(_norm(x)).chunk(3, -1))
        return self.feed_forward.forward(x + self.out(_attend(query, _norm(key), value, mask)))


class DecoderBlock(nn.Module):
    """Its self-attention has one key and one value for all heads, which keeps a wide beam's cache small."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        width = config.decoder_width
        self.project, self.out = _linear(width, width + 2 * HEAD), _linear(width, width, 0.1)
        self.ask, self.answer = _linear(width, width), _linear(width, width, 0.1)
        self.remember = _linear(config.encoder_width, 2 * width)
        self.feed_forward = FeedForward(width, config.decoder_hidden)

    def memory(self, encoded: Tensor) -> tuple[Tensor, Tensor]:
        """The examples' keys and values, each [R, H, L, HEAD]."""
        key, value = map(_heads, self.remember(encoded).chunk(2, -1))
        return _norm(key), value

    def forward(self, x: Tensor, encoded: Tensor, own_mask: Tensor, example_mask: Tensor) -> Tensor:
        def look_back(query: Tensor, entries: Tensor) -> Tensor:
            key, value = (
                half.contiguous()
                for half in entries[:, None].expand(-1, query.shape[-1] // HEAD, -1, -1).chunk(2, -1)
            )
            return _attend(_heads(query), key, value, own_mask)

        return self.run(
            x, look_back, lambda query: _attend(_heads(query), *self.memory(encoded), example_mask)
        )

    def run(
        self, x: Tensor, look_back: Callable[[Tensor, Tensor], Tensor], look_up: Callable[[Tensor], Tensor]
    ) -> Tensor:
        query, key, value = self.project(_norm(x)).split([x.shape[-1], HEAD, HEAD], -1)
        x = x + self.out(look_back(query, torch.cat([_norm(key).to(value.dtype), value], -1)))
        x = x + self.answer(look_up(self.ask(_norm(x))))
        return self.feed_forward.forward(x)


@dataclass
class Cache:
    """What decoding keeps for one task's hypotheses, for each decoder block."""

    memory: list[tuple[Tensor, Tensor]]  # shared by the hypotheses
    past: dict[int, Tensor] = field(default_factory=dict)  # [N, T or a little more, 2 * HEAD]
    length: int = 0

    def keep(self, parents: Tensor) -> None:
        self.past = {layer: entries.index_select(0, parents) for layer, entries in self.past.items()}

    def look_back(self, layer: int, query: Tensor, entry: Tensor) -> Tensor:
        if self.length % _CACHE_GROWTH == 0:
            room = entry.new_empty(len(entry), _CACHE_GROWTH, 2 * HEAD)
            self.past[layer] = torch.cat([self.past[layer], room], 1) if self.length else room
        entries = self.past[layer][:, : self.length + 1]
        entries[:, -1] = entry
        # With one key for all heads, the heads can stand where the queries of a sequence would.
        return _attend(query.view(len(query), 1, -1, HEAD), *entries[:, None].chunk(2, -1)).flatten(1)

    def look_up(self, layer: int, query: Tensor) -> Tensor:
        return _attend(_heads(query[None]), *self.memory[layer])[0]


class Aster(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.cell_embedding = nn.Parameter(torch.randn(CATEGORIES, config.encoder_width) * 0.05)
        self.token_embedding = nn.Parameter(torch.randn(config.vocabulary, config.decoder_width) * 0.05)
        self.position_embedding = nn.Parameter(torch.randn(config.max_tokens, config.decoder_width) * 0.02)
        self.sample_embedder = nn.ModuleList(EncoderBlock(config) for _ in range(config.sample_layers))
        self.token_encoder = nn.ModuleList(EncoderBlock(config) for _ in range(config.encoder_layers))
        self.program_decoder = nn.ModuleList(DecoderBlock(config) for _ in range(config.decoder_layers))
        if config.description_width:
            self.description_projection = _linear(config.description_width, config.encoder_width)

    @property
    def device(self) -> torch.device:
        return self.cell_embedding.device

    def encode(self, layout: Tensor, categories: Tensor, descriptions: Tensor | None = None) -> Tensor:
        """[R, L, E]. `descriptions` holds a vector for each description cell, in order."""
        x = self._embed_cells(categories)
        dtype, x = x.dtype, x.float()
        if descriptions is not None:
            x = x.masked_scatter(
                layout[..., cells.KIND, None] == cells.DESCRIPTION,
                self.description_projection(_norm(descriptions)).float(),
            )
        x = _norm(x)
        in_task = same(layout[..., cells.TASK])
        token_wise = _mask(in_task & same(layout[..., cells.SAMPLE]), dtype)
        sample_wise = _mask(in_task & same(layout[..., cells.COLUMN]), dtype)
        for depth, block in enumerate(self.sample_embedder, 1):
            x = block(x, sample_wise if depth == len(self.sample_embedder) - 1 else token_wise)
        everywhere = _mask(in_task, dtype)
        for block in self.token_encoder:
            x = block(x, everywhere)
        return _norm(x).to(dtype)

    def forward(
        self, encoded: Tensor, cell_tasks: Tensor, tokens: Tensor, positions: Tensor, tasks: Tensor
    ) -> Tensor:
        """Logits [R, T, vocabulary] for what follows each of `tokens` [R, T]."""
        own_mask = _mask(same(tasks).tril(), encoded.dtype)
        example_mask = _mask(tasks[:, :, None] == cell_tasks[:, None, :], encoded.dtype)
        x = self._embed_tokens(tokens, positions)
        for block in self.program_decoder:
            x = block(x, encoded, own_mask, example_mask)
        return self._logits(x)

    def memory(self, encoded: Tensor) -> list[tuple[Tensor, Tensor]]:
        halves = (block.memory(encoded) for block in self._decoder_blocks())
        return [(key.contiguous(), value.contiguous()) for key, value in halves]

    def step(self, caches: Sequence[Cache], tokens: Sequence[Tensor]) -> Sequence[Tensor]:
        """Log-probabilities [N, vocabulary] of each task's next tokens, from one pass for all the tasks."""
        sizes = [len(last) for last in tokens]
        positions = [torch.full_like(last, cache.length) for cache, last in zip(caches, tokens)]
        x = self._embed_tokens(torch.cat(list(tokens)), torch.cat(positions))
        for layer, block in enumerate(self._decoder_blocks()):

            def look_back(query: Tensor, entry: Tensor, layer: int = layer) -> Tensor:
                parts = zip(caches, query.split(sizes), entry.split(sizes))
                return torch.cat([cache.look_back(layer, *part) for cache, *part in parts])

            def look_up(query: Tensor, layer: int = layer) -> Tensor:
                return torch.cat(
                    [cache.look_up(layer, part) for cache, part in zip(caches, query.split(sizes))]
                )

            x = block.run(x, look_back, look_up)
        for cache in caches:
            cache.length += 1
        return torch.split(self._logits(x).log_softmax(-1), sizes)

    def _decoder_blocks(self) -> list[DecoderBlock]:
        return [block for block in self.program_decoder if isinstance(block, DecoderBlock)]

    def _embed_cells(self, categories: Tensor) -> Tensor:
        if not (self.training and categories.is_cuda):
            sums = functional.embedding_bag(categories.flatten(0, 1), self.cell_embedding, mode="sum")
            return sums.view(*categories.shape[:2], -1)
        # On a GPU the gradient of a matrix product is far quicker than that of so many look-ups.
        chosen = categories.new_zeros((*categories.shape[:2], CATEGORIES), dtype=torch.bfloat16)
        return chosen.scatter_(-1, categories, 1.0) @ self.cell_embedding.bfloat16()

    def _embed_tokens(self, tokens: Tensor, positions: Tensor) -> Tensor:
        embedded = functional.embedding(tokens, self.token_embedding)
        return _norm(embedded + functional.embedding(positions, self.position_embedding))

    def _logits(self, x: Tensor) -> Tensor:
        return functional.linear(_norm(x), self.token_embedding)
