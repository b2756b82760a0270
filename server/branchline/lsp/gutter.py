"""The lines of a document that hold a construct which the workspace hardly uses."""

from __future__ import annotations

from collections import Counter
from functools import cache

import attrs

from branchline.coverage.layout import Diagram
from branchline.coverage.naming import naming
from branchline.languages.base import Key
from branchline.lsp.coverage_hover import construct_counts, how_often
from branchline.lsp.server import Server

RARE_LINES = "branchline/rareLines"
_AT_MOST = 2


@attrs.define
class RareLinesParams:
    uri: str


@attrs.define
class RareLine:
    line: int
    message: str
    """Plain text."""


def register(server: Server) -> None:
    @server.request(RARE_LINES, RareLinesParams)
    def rare_lines(params: RareLinesParams) -> list[RareLine]:
        buffer = server.buffer(params.uri)
        if not (buffer and buffer.language):
            return []
        coverage = server.project.coverage(buffer.language.name)
        layout = coverage.layout

        @cache
        def counts(diagram: Diagram) -> Counter[str]:
            return construct_counts(coverage, diagram)

        def rarest(key: Key) -> tuple[int, int, str] | None:
            """The count, the child and the name of its rarest construct. A position is no construct."""
            diagram, found = layout.diagram(*key[:2]), []
            if diagram not in coverage.visits or key[1] == coverage.language.sequence_rule:
                return None
            for child in range(len(key[2])):
                if (node := layout.graphs[key[1]].node_of(key[2], child)) is not None:
                    name = naming(layout).of(diagram)[node].construct
                    found.append((counts(diagram)[name], child, name.replace("`", "")))
            return min((each for each in found if each[0] <= _AT_MOST), default=None)

        rare = {key: found for key in buffer.parsed.summary if (found := rarest(key))}
        lines: dict[int, tuple[int, str]] = {}
        for use in buffer.document.uses_of(set(rare)):
            count, child, name = rare[use.key]
            line = (next(filter(None, use.children[child : child + 1]), use.span)).line
            lines[line] = min(lines.get(line, (count, name)), (count, name), key=lambda each: each[0])
        return [
            RareLine(line, f"{name}: {how_often(count)} in the workspace")
            for line, (count, name) in sorted(lines.items())
        ]
