"""Writing examples for the code action and the panel, in one thread beside the event loop."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from random import Random
from typing import NamedTuple, TypeVar

from lsprotocol import types

from branchline import sources
from branchline.coverage.counts import Coverage
from branchline.generation.examples import example_insertion
from branchline.generation.writing import Program
from branchline.grammar.graph import Path
from branchline.languages.base import Insertion
from branchline.lsp.buffers import Buffer, LineMarker

Value = TypeVar("Value")

_THREAD = ThreadPoolExecutor(1, "examples")


class PlacedExample(NamedTuple):
    path: Path
    edit: types.TextEdit

    @property
    def range(self) -> types.Range:
        """Where it stands once the edit is made."""
        start = self.edit.range.start
        return types.Range(start, types.Position(start.line + sources.count_lines(self.edit.new_text), 0))


def in_background(work: Callable[[], Value]) -> asyncio.Future[Value]:
    """`work` must read only what the event loop will not change, such as a copy of the coverage."""
    return asyncio.get_running_loop().run_in_executor(_THREAD, work)


async def place_example(
    buffer: Buffer,
    cursor: LineMarker,
    coverage: Coverage,
    paths: Callable[[], Iterable[Path]],
    seed: float,
    program: Program | None = None,
) -> PlacedExample | None:
    """Statements near the cursor along the first of `paths` that can go there, from `program` if given.

    The edit fits the buffer as it is on return: if the user types meanwhile, the work is done again.
    """

    def write(text: str, line: int) -> tuple[Path, Insertion] | None:
        document, parsed = buffer.background_parser.parse(text)
        return example_insertion(coverage, paths(), Random(seed), document, parsed, text, line, program)

    while (text := buffer.text) is buffer.readable_text:
        found = await in_background(partial(write, text, cursor.line))
        if buffer.text is text:
            if found is None:
                break
            at = buffer.position(found[1].line, 0)
            return PlacedExample(found[0], types.TextEdit(types.Range(at, at), found[1].text))
    return None
