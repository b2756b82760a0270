"""One under-covered example for the editor: as a whole program, or as statements at the cursor."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from random import Random

from branchline import sources
from branchline.coverage.counts import Coverage, paths_taken
from branchline.coverage.planning import Planner
from branchline.generation.writing import Program, style_for, write_program
from branchline.grammar.graph import Path
from branchline.languages.base import Document, Insertion, ParseResult
from branchline.settings import SourceFormat

_PATHS_TRIED = 200
_ATTEMPTS = 3


def next_paths(coverage: Coverage, rng: Random) -> Iterator[Path]:
    return islice(Planner(coverage, rng).paths(), _PATHS_TRIED)


def example_program(coverage: Coverage, paths: Iterable[Path], rng: Random) -> Program | None:
    """A program along the first of `paths` that can be written."""
    style = style_for(coverage, SourceFormat())
    writer = coverage.language.writer(style)
    programs = (write_program(coverage.layout, writer, [path], style, str(rng.random())) for path in paths)
    return next(filter(None, programs), None)


def example_insertion(
    coverage: Coverage,
    paths: Iterable[Path],
    rng: Random,
    document: Document,
    before: ParseResult,
    text: str,
    line: int,
    program: Program | None = None,
) -> tuple[Path, Insertion] | None:
    """Statements near `line` along the first of `paths` that can go there, in the text's own line ends.

    They come from `program` if one is given. `document` has read `text` as `before`, and is left so.
    """
    writer = coverage.language.writer(style_for(coverage, before.source_format))
    lines, end = sources.split_lines(text), sources.line_end(text)
    try:
        for path in paths:
            for _ in range(1 if program else _ATTEMPTS):
                found = (
                    writer.embed(program.text, text, line)
                    if program
                    else writer.insertion(path, rng, text, line)
                )
                if found is None:
                    break
                head = "".join(lines[: found.line])
                unended = head[-1:] not in ("", "\r", "\n")
                added = ("\n" * unended + found.text).replace("\n", end)
                after = document.update(head + added + text[len(head) :])
                gained = (key for key, count in after.summary.items() if count > before.summary.get(key, 0))
                if len(after.errors) <= len(before.errors) and any(
                    paths_taken(coverage.layout, gained, [path])
                ):
                    return path, Insertion(min(found.line, len(lines)), added)
        return None
    finally:
        document.update(text)
