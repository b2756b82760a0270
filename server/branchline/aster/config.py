"""The model's sizes."""

from dataclasses import dataclass
from functools import partial

HEAD = 64  # the width of an attention head
WORD_BUCKETS = 1024


@dataclass(frozen=True)
class Config:
    encoder_width: int
    encoder_hidden: int
    sample_layers: int
    encoder_layers: int
    decoder_width: int
    decoder_hidden: int
    decoder_layers: int
    vocabulary: int = 3072
    max_cells: int = 384  # of a task's examples; from 128 to 512
    max_tokens: int = 128  # of a program
    description_model: str | None = None  # a BERT, by name or folder
    description_width: int = 0
    word_buckets: int = 0  # rows of the table that embeds the words of a name and a description


# The examples are read once a task, but the decoder runs for every hypothesis, so it is kept small.
_WITH_WORDS = partial(Config, word_buckets=WORD_BUCKETS)
PRESETS = {
    "small": _WITH_WORDS(128, 256, 2, 1, 128, 384, 2, vocabulary=1536, max_cells=128, max_tokens=64),
    "medium": _WITH_WORDS(384, 1152, 4, 2, 256, 1024, 4),  # the most that fits in 15 MB
    "paper": _WITH_WORDS(1024, 4096, 4, 4, 768, 3072, 8),
    "tiny": _WITH_WORDS(
        64, 128, 2, 1, 64, 128, 1, vocabulary=1024, max_cells=128, max_tokens=64
    ),  # for tests
}
PRESETS["shipped"] = PRESETS["medium"]
