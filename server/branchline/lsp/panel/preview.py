"""The example that the panel previews for a node or a path. The same seed gives the same example."""

from __future__ import annotations

import re
from random import Random
from textwrap import dedent

import attrs
from lsprotocol import types

from branchline.coverage.counts import Coverage
from branchline.coverage.layout import Diagram
from branchline.coverage.locations import children_read, spans
from branchline.coverage.naming import naming
from branchline.coverage.planning import Planner
from branchline.errors import BranchlineError
from branchline.generation.examples import example_program
from branchline.generation.writing import Program
from branchline.grammar.rules import Grammar
from branchline.languages.base import with_line_feeds
from branchline.lsp.example_writing import in_background, place_example
from branchline.lsp.panel.subject import PanelSubject
from branchline.lsp.server import Server
from branchline.settings import SourceFormat

EXAMPLE = "branchline/example"
_PATHS_TRIED = 3
_WORD = re.compile(r"\w\w+")


@attrs.define(kw_only=True)
class ExampleParams(PanelSubject):
    seed: int = 0
    uri: str | None = None
    """The document to insert into."""
    line: int = 0


@attrs.define
class Preview:
    title: str
    path: list[int]
    preview: str
    """What `edit` inserts or, without one, the part of `program` that follows the path."""
    focus: int | None
    """The line of `preview` that visits the node."""
    keywords: list[str]
    """The words of `preview` that are the grammar's."""
    program: str
    edit: types.TextEdit | None


def register(server: Server) -> None:
    @server.request(EXAMPLE, ExampleParams)
    async def example(params: ExampleParams) -> Preview:
        coverage = params.coverage(server)
        diagram, buffer = params.diagram(coverage), server.buffer(params.uri or "")
        cursor = buffer.mark(params.line) if buffer and buffer.is_in(params.language) else None
        program = await in_background(lambda: _program(params, coverage, diagram))
        placed = None
        if buffer and cursor:
            placed = await place_example(buffer, cursor, coverage, lambda: program.paths, params.seed)
        preview = dedent(with_line_feeds(placed.edit.new_text if placed else program.snippet)).strip("\n")
        keywords = sorted(_keywords(coverage.language.grammar).intersection(_WORD.findall(preview)))
        path = program.paths[0]
        aim = next(iter(coverage.gaps(path)), path.nodes[0]) if params.node is None else params.node
        focus = await in_background(lambda: _line_of(coverage, preview, diagram, aim))
        title = naming(coverage.layout).of(diagram)[aim].construct.replace("`", "")
        edit = placed.edit if placed else None
        return Preview(title, list(path.nodes), preview, focus, keywords, program.text, edit)


def _program(params: ExampleParams, coverage: Coverage, diagram: Diagram) -> Program:
    paths = [params.route(coverage, diagram)]
    if params.node is not None:
        planner = Planner(coverage, Random(params.seed))
        paths = [
            plan(diagram, params.node)
            for plan in (planner.plainest, planner.through)
            for _ in range(_PATHS_TRIED)
        ]
    if program := example_program(coverage, filter(None, paths), Random(params.seed)):
        return program
    raise BranchlineError("no valid program was found for this; try another gap")


def _line_of(coverage: Coverage, preview: str, diagram: Diagram, node: int) -> int | None:
    """Where the preview visits the node. On its own, its outermost statements have lost their context."""
    document = coverage.language.open(SourceFormat())
    reading = document.update(preview)
    children = children_read(coverage.layout, diagram, node)
    found = spans(document, reading, children) or spans(
        document, reading, lambda key: children((diagram[0], *key[1:]))
    )
    return found[0].line if found else None


def _keywords(grammar: Grammar) -> set[str]:
    """A keyword's pattern spells out its label and its synonyms, such as `DCL`."""
    patterns = (
        each.pattern for each in grammar.terminals.values() if each.pattern and each.label in each.pattern
    )
    return set(_WORD.findall(" ".join(patterns)))
