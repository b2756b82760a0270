"""The example that the panel previews for a node or a path. The same seed gives the same example."""

from __future__ import annotations

import re
from random import Random
from textwrap import dedent

from lsprotocol import types

from branchline.coverage.counts import Coverage
from branchline.coverage.layout import Diagram
from branchline.coverage.planning import Planner
from branchline.errors import BranchlineError
from branchline.generation.examples import example_insertion, example_program
from branchline.grammar.rules import Grammar
from branchline.lsp.panel_places import children_read, spans
from branchline.lsp.panel_protocol import EXAMPLE, Example, ExampleParams
from branchline.lsp.server import Server
from branchline.settings import SourceFormat

_PATHS_TRIED = 4
_WORD = re.compile(r"\w\w+")


def register(server: Server) -> None:
    @server.request(EXAMPLE, ExampleParams)
    def example(params: ExampleParams) -> Example:
        coverage = params.coverage(server)
        diagram = params.diagram(coverage)
        paths = [params.route(coverage, diagram)]
        if params.node is not None:
            planner = Planner(coverage, Random(params.seed))
            paths = [planner.through(diagram, params.node) for _ in range(_PATHS_TRIED)]
        program = example_program(coverage, filter(None, paths), Random(params.seed))
        if program is None:
            raise BranchlineError("no valid program was found that goes this way")
        preview, edit = program.snippet, None
        buffer = server.buffer(params.uri or "")
        if buffer and buffer.language is coverage.language:
            text, rng = buffer.readable_text, Random(params.seed)
            if found := example_insertion(
                coverage, program.paths, rng, buffer.document, buffer.reading, text, params.line
            ):
                line, preview = found[1]
                edit = types.TextEdit(types.Range(*[buffer.position(line, 0)] * 2), preview)
        preview = dedent(re.sub(r"\r\n?", "\n", preview)).strip("\n")
        keywords = sorted(_keywords(coverage.language.grammar).intersection(_WORD.findall(preview)))
        path = program.paths[0]
        aim = next(iter(coverage.gaps(path)), path.nodes[0]) if params.node is None else params.node
        line_of_node = _line_of(coverage, preview, diagram, aim)
        return Example(list(path.nodes), preview, line_of_node, keywords, program.text, edit)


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
