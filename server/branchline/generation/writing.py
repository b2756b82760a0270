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
SHORT = (10, 60)
"""The lines of a program that a person or an LLM is to read whole."""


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
    inputs: Sequence[str] = ()


def style_for(coverage: Coverage, source_format: SourceFormat) -> Style:
    """The style that keeps to a coverage's exclusions and depth."""
    return Style(excluded=coverage.layout.unwanted, source_format=source_format, depth=coverage.layout.depth)


def write_program(
    layout: Layout, writer: Writer, paths: Sequence[Path], style: Style, seed: str
) -> Program | str:
    """A program, or why there is none. Each failed attempt halves the paths, since any may be the cause."""
    reason = "the writer found no program for it" + " that needs only standard input" * style.runnable
    for attempt in range(ATTEMPTS):
        wanted = paths[: max(len(paths) >> attempt, 1)]
        if draft := writer.program(wanted, Random(f"{seed}/{attempt}")):
            summary, taken, findings = examine(layout, draft.text, wanted, style)
            if not findings:
                return Program(
                    draft.text, draft.snippet, taken, summary, attempt=attempt, inputs=draft.inputs
                )
            reason = f"its programs failed the check: {findings[0]}"
    return reason
