"""Tasks packed end to end into rows of one size, so that little is padding and every batch has one shape."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from branchline.aster.cells import LAYOUT_WIDTH, TASK, Cells, task_cells
from branchline.aster.config import Config
from branchline.aster.tokenizer.vocabulary import START, Vocabulary
from branchline.aster.training.problems import TrainingTask
from branchline.aster.words import TaskText
from branchline.errors import BranchlineError

PADDING = -100  # the target that the loss ignores


class Batch(NamedTuple):
    cells: Cells  # [rows, max_cells, ...]
    program: NDArray[np.int16]  # [4, rows, max_tokens]: token, position, task, and the token that follows
    descriptions: list[str]
    tasks: int


class _Item(NamedTuple):
    cells: Cells
    tokens: list[int]
    description: str | None


def text_of(task: TrainingTask) -> TaskText:
    return TaskText(task.name or "", task.parameters, task.description or "")


def batches(
    tasks: Iterable[TrainingTask], vocabulary: Vocabulary, config: Config, rows: int
) -> Iterator[Batch]:
    """Leaves out the programs that are too long for the model, or that the tokenizer refuses."""

    @lru_cache(maxsize=1 << 15)
    def tokens_of(source: str) -> list[int]:
        try:
            return vocabulary.tokens(source)
        except BranchlineError:
            return []

    waiting: list[_Item] = []
    cell_count = token_count = left_out = 0
    for task in tasks:
        tokens = tokens_of(task.source)
        left_out = 0 if 0 < len(tokens) <= config.max_tokens else left_out + 1
        if left_out > 10_000:
            raise BranchlineError(f"every solution is longer than the model's {config.max_tokens} tokens")
        if left_out:
            continue
        text = text_of(task)
        for_bert = text.description if config.description_model else None
        waiting.append(_Item(task_cells(task.spec, config, text), tokens, for_bert))
        cell_count += len(waiting[-1].cells.layout)
        token_count += len(tokens)
        if cell_count >= rows * config.max_cells or token_count >= rows * config.max_tokens:
            batch, waiting = _pack(waiting, rows, config)
            yield batch
            cell_count = sum(len(item.cells.layout) for item in waiting)
            token_count = sum(len(item.tokens) for item in waiting)
    while waiting:
        batch, waiting = _pack(waiting, rows, config)
        yield batch


def _pack(items: list[_Item], rows: int, config: Config) -> tuple[Batch, list[_Item]]:
    """The largest first, each into the row that it leaves the most room in. Returns what did not fit, too."""
    cell_room, token_room = np.ones(rows), np.ones(rows)
    placed: list[list[_Item]] = [[] for _ in range(rows)]
    left_over = []
    shares = [
        (len(item.cells.layout) / config.max_cells, len(item.tokens) / config.max_tokens, item)
        for item in items
    ]
    for cell_share, token_share, item in sorted(shares, key=lambda share: -max(share[:2])):
        room = np.minimum(cell_room - cell_share, token_room - token_share)
        row = int(room.argmax())
        if room[row] < -1e-9:
            left_over.append(item)
        else:
            placed[row].append(item)
            cell_room[row] -= cell_share
            token_room[row] -= token_share
    return _fill(placed, config), left_over


def _fill(rows: list[list[_Item]], config: Config) -> Batch:
    layout = np.zeros((len(rows), config.max_cells, LAYOUT_WIDTH), np.int16)
    content = np.full((len(rows), config.max_cells, 2), np.nan)
    program = np.zeros((4, len(rows), config.max_tokens), np.int16)
    program[3] = PADDING
    for row, items in enumerate(rows):
        cell = token = 0
        for task, (cells, tokens, _) in enumerate(items, 1):
            cell_span, token_span = slice(cell, cell + len(cells.layout)), slice(token, token + len(tokens))
            layout[row, cell_span], content[row, cell_span] = cells
            layout[row, cell_span, TASK] = task
            program[:, row, token_span] = (
                [START, *tokens[:-1]],
                range(len(tokens)),
                [task] * len(tokens),
                tokens,
            )
            cell, token = cell_span.stop, token_span.stop
    descriptions = [item.description for items in rows for item in items if item.description]
    return Batch(Cells(layout, content), program, descriptions, sum(map(len, rows)))
