"""The Syntax Aware Transformer (ASTer, section 4.1): sample embedder, token encoder and program decoder.

The same code runs on NumPy arrays and on torch tensors; `backends/` has the few operations that differ.

Shapes: R rows, L cells, T program tokens, N hypotheses, H heads, and E and D for the two widths. A row holds
the cells of one or more tasks end to end, without padding; masks say which cells see each other.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import accumulate

from branchline.aster import cells
from branchline.aster.backends.base import MASKED, Array, Backend, Matrix, Use
from branchline.aster.config import HEAD, Config
from branchline.aster.features import CATEGORIES, same
from branchline.aster.key_values import KeyValueCache

Memory = tuple[Array, Array]
"""The examples' keys and values for one decoder block, each [R, H, L, HEAD]."""


def weight_shapes(config: Config) -> dict[str, tuple[int, int]]:
    """Every matrix of a model. A checkpoint keeps the optimizer's state in this order."""
    e, d = config.encoder_width, config.decoder_width
    encoder_block = {
        "self_attention.query_key_value": (3 * e, e),
        "self_attention.out": (e, e),
        "feed_forward.up": (config.encoder_hidden, e),
        "feed_forward.out": (e, config.encoder_hidden),
    }
    decoder_block = {
        "self_attention.query_key_value": (d + 2 * HEAD, d),
        "self_attention.out": (d, d),
        "cross_attention.query": (d, d),
        "cross_attention.out": (d, d),
        "cross_attention.key_value": (2 * d, e),
        "feed_forward.up": (config.decoder_hidden, d),
        "feed_forward.out": (d, config.decoder_hidden),
    }
    shapes = {
        "cell_embedding": (CATEGORIES, e),
        "token_embedding": (config.vocabulary, d),
        "position_embedding": (config.max_tokens, d),
    }
    for stack, depth, block in (
        ("sample_embedder", config.sample_layers, encoder_block),
        ("token_encoder", config.encoder_layers, encoder_block),
        ("program_decoder", config.decoder_layers, decoder_block),
    ):
        shapes |= {f"{stack}.{layer}.{name}": block[name] for layer in range(depth) for name in block}
    if config.description_width:
        shapes["description_projection"] = (e, config.description_width)
    if config.word_buckets:
        shapes["word_embedding"] = (config.word_buckets, e)
    return shapes


def _use(name: str) -> Use:
    if name.endswith("_embedding"):
        return "embedding"
    in_step = name.startswith("program_decoder") and not name.endswith("cross_attention.key_value")
    return "every step" if in_step else "once a task"


def _heads(x: Array) -> Array:
    """[R, length, H * HEAD] to [R, H, length, HEAD]."""
    return x.reshape(*x.shape[:2], -1, HEAD).swapaxes(1, 2)


def _attend(backend: Backend, query: Array, key: Array, value: Array, mask: Array | None = None) -> Array:
    """Takes heads, with keys of unit scale, and returns them joined: [R, length, H * HEAD]."""
    mixed = backend.attention(backend.norm(query), key, value, mask).swapaxes(1, 2)
    return mixed.reshape(*mixed.shape[:2], -1)


def _mask(backend: Backend, allowed: Array) -> Array:
    """[R, queries, keys] to what is added to the attention scores of every head."""
    return backend.xp.asarray(~allowed[:, None], dtype=backend.xp.float32) * MASKED


class _Block:
    def __init__(self, backend: Backend, weights: Mapping[str, Array], prefix: str) -> None:
        self.backend, self.norm = backend, backend.norm
        self.weights = {
            name[len(prefix) :]: each for name, each in weights.items() if name.startswith(prefix)
        }

    def linear(self, name: str, x: Array) -> Array:
        return self.backend.linear(x, self.weights[name])

    def feed_forward(self, x: Array) -> Array:
        hidden = self.backend.squared_relu(self.linear("feed_forward.up", self.norm(x)))
        return x + self.linear("feed_forward.out", hidden)


class EncoderBlock(_Block):
    def __call__(self, x: Array, mask: Array) -> Array:
        width, projected = x.shape[-1], self.linear("self_attention.query_key_value", self.norm(x))
        query, key, value = (_heads(projected[..., at * width : (at + 1) * width]) for at in range(3))
        attended = _attend(self.backend, query, self.norm(key), value, mask)
        return self.feed_forward(x + self.linear("self_attention.out", attended))


class DecoderBlock(_Block):
    """Its self-attention has one key and one value for all heads, which keeps a wide beam's cache small."""

    def memory(self, encoded: Array) -> Memory:
        both = _heads(self.linear("cross_attention.key_value", encoded))
        heads = both.shape[1] // 2
        return self.norm(both[:, :heads]), both[:, heads:]

    def __call__(self, x: Array, encoded: Array, causal_mask: Array, example_mask: Array) -> Array:
        """All the tokens of whole programs at once, as in training."""
        return self.run(
            x,
            lambda query, key, value: _attend(
                self.backend, _heads(query), _heads(key), _heads(value), causal_mask
            ),
            lambda query: _attend(self.backend, _heads(query), *self.memory(encoded), example_mask),
        )

    def run(
        self,
        x: Array,
        self_attention: Callable[[Array, Array, Array], Array],
        cross_attention: Callable[[Array], Array],
    ) -> Array:
        width, projected = x.shape[-1], self.linear("self_attention.query_key_value", self.norm(x))
        query, key, value = projected[..., :width], projected[..., width:-HEAD], projected[..., -HEAD:]
        x = x + self.linear("self_attention.out", self_attention(query, self.norm(key), value))
        query = self.linear("cross_attention.query", self.norm(x))
        return self.feed_forward(x + self.linear("cross_attention.out", cross_attention(query)))


class Aster:
    def __init__(self, config: Config, matrices: Mapping[str, Matrix], backend: Backend) -> None:
        self.config, self.backend = config, backend
        self.weights = {name: backend.weight(matrices[name], _use(name)) for name in weight_shapes(config)}

        def prefixes(stack: str, depth: int) -> list[tuple[Backend, Mapping[str, Array], str]]:
            return [(backend, self.weights, f"{stack}.{layer}.") for layer in range(depth)]

        self.sample_embedder = [EncoderBlock(*at) for at in prefixes("sample_embedder", config.sample_layers)]
        self.token_encoder = [EncoderBlock(*at) for at in prefixes("token_encoder", config.encoder_layers)]
        self.program_decoder = [
            DecoderBlock(*at) for at in prefixes("program_decoder", config.decoder_layers)
        ]

    def encode(self, layout: Array, categories: Array, descriptions: Array | None = None) -> Array:
        """[R, L, E]. `descriptions` holds a vector from BERT for each description cell, in order."""
        backend, weights = self.backend, self.weights
        table = weights["cell_embedding"]
        if self.config.word_buckets:
            table = backend.xp.concatenate([table, weights["word_embedding"]])
        x = backend.embed_sum(table, categories)
        if descriptions is not None:
            projected = backend.linear(backend.norm(descriptions), weights["description_projection"])
            x = x.masked_scatter(layout[..., cells.KIND, None] == cells.DESCRIPTION, projected.float())
        x = backend.norm(x)
        in_task = same(layout[..., cells.TASK])
        token_wise = _mask(backend, in_task & same(layout[..., cells.SAMPLE]))
        sample_wise = _mask(backend, in_task & same(layout[..., cells.COLUMN]))
        for depth, block in enumerate(self.sample_embedder, 1):
            x = block(x, sample_wise if depth == len(self.sample_embedder) - 1 else token_wise)
        everywhere = _mask(backend, in_task)
        for block in self.token_encoder:
            x = block(x, everywhere)
        return backend.norm(x)

    def logits(
        self, encoded: Array, cell_tasks: Array, tokens: Array, positions: Array, tasks: Array
    ) -> Array:
        """[R, T, vocabulary] for what follows each of `tokens` [R, T]."""
        causal_mask = _mask(self.backend, self.backend.xp.tril(same(tasks)))
        example_mask = _mask(self.backend, tasks[:, :, None] == cell_tasks[:, None, :])
        x = self._embed_tokens(tokens, positions)
        for block in self.program_decoder:
            x = block(x, encoded, causal_mask, example_mask)
        return self._unembed(x)

    def step(self, caches: Sequence[KeyValueCache]) -> list[Array]:
        """Log-probabilities [N, vocabulary] of what follows each cache's newest tokens, in one pass."""
        backend, join = self.backend, self.backend.xp.concatenate
        ends = list(accumulate(len(cache.tokens) for cache in caches))
        spans = list(map(slice, [0, *ends], ends))
        masks = [_mask(backend, cache.visible[:, None]) for cache in caches]

        def self_attention(layer: int, query: Array, key: Array, value: Array) -> Array:
            parts = []
            for cache, span, mask in zip(caches, spans, masks):
                keys, values = cache.store(layer, key[span], value[span])
                # With one key for all heads, the heads can stand where the queries of a sequence would.
                heads = query[span].reshape(len(keys), 1, -1, HEAD)
                parts.append(_attend(backend, heads, keys[:, None], values[:, None], mask))
            return join(parts).reshape(query.shape)

        def cross_attention(layer: int, query: Array) -> Array:
            parts = zip(caches, spans)
            return join([_attend(backend, _heads(query[None, at]), *c.memory[layer])[0] for c, at in parts])

        x = join([self._embed_tokens(cache.tokens, cache.positions) for cache in caches])
        for layer, block in enumerate(self.program_decoder):
            x = block.run(x, partial(self_attention, layer), partial(cross_attention, layer))
        log_probabilities = backend.log_softmax(self._unembed(x))
        return [log_probabilities[span] for span in spans]

    def _embed_tokens(self, tokens: Array, positions: Array) -> Array:
        embed, weights = self.backend.embed, self.weights
        return self.backend.norm(
            embed(weights["token_embedding"], tokens) + embed(weights["position_embedding"], positions)
        )

    def _unembed(self, x: Array) -> Array:
        return self.backend.linear(self.backend.norm(x), self.weights["token_embedding"])
