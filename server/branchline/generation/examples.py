"""One under-covered example for the editor: as a whole program, or as statements at the cursor."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from random import Random

from branchline import sources
from branchline.coverage.counts import Coverage, paths_taken
from branchline.coverage.layout import Diagram
from branchline.coverage.planning import Planner
from branchline.generation.writing import Program, style_for, write_program
from branchline.grammar.graph import Path
from branchline.languages.base import Document, Insertion, ParseResult, Style
from branchline.settings import SourceFormat

_PATHS_TRIED = 200
_ATTEMPTS = 3


def next_paths(coverage: Coverage, rng: Random) -> Iterator[Path]:
    """The plainest path through each of the gaps, or else the least visited nodes, in a random order.

    A gap comes sooner if the code compared against uses it more. Otherwise each rule has the same chance.
    """
    planner = Planner(coverage, rng)
    nodes = [
        (max(coverage.visits[diagram][node] + 1 - coverage.target, 0), diagram, node)
        for diagram, worths in planner.worth.items()
        for node, worth in enumerate(worths)
        if worth
    ]
    fewest = min(nodes, default=(0,))[0]
    in_rule = Counter(diagram[1] for surplus, diagram, _ in nodes if surplus == fewest)

    def order(entry: tuple[int, Diagram, int]) -> tuple[int, float]:
        surplus, diagram, node = entry
        rate = planner.worth[diagram][node] if coverage.against else 1 / (in_rule[diagram[1]] or 1)
        return surplus, rng.expovariate(rate)

    for _, diagram, node in heapq.nsmallest(_PATHS_TRIED, nodes, key=order):
        if path := planner.plainest(diagram, node) or planner.through(diagram, node):
            yield path


def example_style(coverage: Coverage, source_format: SourceFormat) -> Style:
    return replace(style_for(coverage, source_format), minimal=True)


def example_program(coverage: Coverage, paths: Iterable[Path], rng: Random) -> Program | None:
    """A program along the first of `paths` that can be written."""
    style = example_style(coverage, SourceFormat())
    writer = coverage.language.writer(style)
    results = (write_program(coverage.layout, writer, [path], style, str(rng.random())) for path in paths)
    return next((each for each in results if isinstance(each, Program)), None)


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
    writer = coverage.language.writer(example_style(coverage, before.source_format))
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
