"""The lines of a document that hold a construct which the workspace hardly uses."""

from __future__ import annotations

import attrs

from branchline.languages.base import Key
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
        usage = server.project.coverage(buffer.language.name).usage()
        grammar = buffer.language.grammar

        def rarest(key: Key) -> tuple[int, str] | None:
            """Its first rare child. Separators and signs are never what is rare about a construct."""
            _, rule, children = key
            for index, child in enumerate(children):
                count, label = usage.get(rule, {}).get(child, 0), grammar.label(child)
                if count <= _AT_MOST and (len(children) == 1 or label not in ",.;:()[]{}"):
                    often = ("nowhere", "once", "twice")[count]
                    return index, f"{label} in {rule} occurs {often} in the workspace"
            return None

        rare = {key: found for key in buffer.parsed.summary if (found := rarest(key))}
        lines: dict[int, str] = {}
        for use in buffer.document.uses_of(set(rare)):
            index, message = rare[use.key]
            lines.setdefault((use.children[index] or use.span).line, message)
        return [RareLine(*mark) for mark in sorted(lines.items())]
