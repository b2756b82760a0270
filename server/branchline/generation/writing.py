"""One checked program along planned paths, from the grammar."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from branchline.coverage.counts import Coverage
from branchline.coverage.layout import Layout
from branchline.generation.checking import examine
from branchline.grammar.graph import Path
from branchline.languages.base import Style, Summary, Writer
from branchline.settings import SourceFormat

ATTEMPTS = 6


@dataclass(frozen=True)
class Program:
    text: str
    snippet: str
    paths: Sequence[Path]
    """The planned paths that it really takes."""
    summary: Summary
    writer: str = "grammar"
    attempt: int = 0
    fallback: str = ""
    """Why the LLM's program was not used."""


def style_for(coverage: Coverage, source_format: SourceFormat, lines: tuple[int, int] = Style.lines) -> Style:
    """Unplanned choices follow the code that is aimed at: the reference if there is one, else the input."""
    layout = coverage.layout
    return Style(lines, (coverage.against or coverage).usage(), layout.unwanted, source_format, layout.depth)


def write_program(
    layout: Layout, writer: Writer, paths: Sequence[Path], style: Style, seed: str
) -> Program | None:
    """Each failed attempt halves the paths, since any of them may be the cause."""
    for attempt in range(ATTEMPTS):
        wanted = paths[: max(len(paths) >> attempt, 1)]
        draft = writer.program(wanted, Random(f"{seed}/{attempt}"))
        if draft:
            verdict = examine(layout, draft.text, wanted, style)
            if not verdict.findings:
                return Program(draft.text, draft.snippet, verdict.taken, verdict.summary, attempt=attempt)
    return None
