"""The parts of a text that fold, and among them those that the outline names."""

from __future__ import annotations

from collections.abc import Iterator

from branchline.languages.base import Section
from branchline.languages.pli.syntax import lexer
from branchline.languages.pli.syntax.parse_nodes import positioned
from branchline.languages.pli.syntax.reader import ParsedSource
from branchline.languages.pli.syntax.tree import NodeFactory

_KINDS = {
    "procedure": "function",
    "macro_procedure": "function",
    "package": "package",
    "qualify_block": "namespace",
}
_MAX_LEVELS = 40
"""Deeper sections are listed beside their parents, so that no client has to recurse without end."""

Part = tuple[int, int, str | None, str]
"""A start, an end, a name and a kind."""


def sections(source: ParsedSource) -> list[Section]:
    parts = [*_groups(source), *_statements(source), *_comments(source)]
    top: list[Section] = []
    enclosing: list[tuple[int, list[Section]]] = []
    for start, end, name, kind in sorted(parts, key=lambda part: (part[0], -part[1])):
        span = source.span(start, end)
        if name or span.end_line > span.line:
            while enclosing and enclosing[-1][0] < end:
                enclosing.pop()
            children: list[Section] = []
            (enclosing[-1][1] if enclosing else top).append(Section(span, name, kind, children))
            if len(enclosing) < _MAX_LEVELS:
                enclosing.append((end, children))
    return top


def _groups(source: ParsedSource) -> Iterator[Part]:
    nodes = NodeFactory(source)
    for group in source.blocks.closed:
        if group.head.opens:
            name = None
            if group.rule in _KINDS and group.head.names:
                first = group.head.names[0]
                name = source.code[slice(*source.extent(group.first, first, first + 1))]
            yield *nodes.extent(group), name, _KINDS.get(group.rule, "region")


def _statements(source: ParsedSource) -> Iterator[Part]:
    """Entries and structures are named. Any other declaration or command folds."""
    for index, parsed in enumerate(source.parses):
        for phrase in parsed.phrases:
            symbol = phrase.symbols[0] if phrase.symbols else ""
            if symbol == "entry_stmt":
                name = source.code[slice(*source.extent(index, phrase.first, phrase.first + 1))]
                yield *source.whole(index), name, "function"
            elif symbol in ("declare_stmt", "define_stmt", "exec_stmt"):
                structures = list(_structures(source, index)) if phrase.has("level") else []
                if len(structures) == 1:
                    yield *source.whole(index), *structures[0][2:]
                else:
                    yield *source.whole(index), None, "region"
                    yield from structures


def _structures(source: ParsedSource, index: int) -> Iterator[Part]:
    phrase = next(phrase for phrase in source.parses[index].phrases if phrase.has("level"))
    holder, first = phrase.nodes[0], phrase.first
    if holder.symbol == "define_stmt":
        holder, first = holder.children[1], first + 1

    def text(position: int) -> str:
        return source.code[slice(*source.extent(index, position, position + 1))]

    found: list[Part] = []
    inside = False
    for node, position in positioned(holder.children, first):
        if node.symbol == "declaration":
            start, end = source.extent(index, position, position + node.size)
            if node.children[0].symbol != "level":
                inside = False
            elif text(position).lstrip("0") == "1":
                inside = node.children[1].symbol == "NAME"
                found += [(start, end, text(position + 1), "struct")] * inside
            elif inside:
                found[-1] = (found[-1][0], end, *found[-1][2:])
    return iter(found)


def _comments(source: ParsedSource) -> Iterator[Part]:
    """Comments with only blanks between them fold as one."""
    code = source.code
    start = end = 0
    for found in lexer.COMMENTS.finditer(code):
        if found[1]:
            between = code[end : found.start()]
            if not end or between.strip() or between.count("\n") > 1:
                yield start, end, None, "comment"
                start = found.start()
            end = found.end()
    yield start, end, None, "comment"
