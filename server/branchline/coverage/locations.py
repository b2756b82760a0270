"""Where code visits a node. The index keeps no locations, so the files that hold its keys are read again."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from branchline import languages
from branchline.coverage.counts import Coverage
from branchline.coverage.gaps import Gap
from branchline.coverage.index import Index
from branchline.coverage.layout import Diagram, Layout
from branchline.coverage.reading import Rows, SourceFile
from branchline.coverage.survey import Survey
from branchline.errors import BranchlineError
from branchline.languages.base import Document, Key, ParseResult, Span, Use

Children = Callable[[Key], list[int]]
"""From a key to those of its children that a node reads. An ε reads the child that follows it."""


class ExampleLocation(NamedTuple):
    file: str
    line: int
    """From 1."""


def children_read(layout: Layout, diagram: Diagram, node: int) -> Children:
    graph = layout.graphs[diagram[1]]
    symbol = graph.nodes[node].symbol

    def children(key: Key) -> list[int]:
        context, rule, symbols = key
        if rule != diagram[1] or (symbol and symbol not in symbols):
            return []
        steps = graph.steps(symbols) if layout.diagram(context, rule) == diagram else ()
        return [index for index, step in enumerate(steps or ()) if node in step]

    return children


def spans(document: Document, result: ParseResult, children: Children) -> list[Span]:
    """Each visit of a node in a document, in order."""
    uses = document.uses_of(set(filter(children, result.summary)))
    return sorted(_span(use, index) for use in uses for index in children(use.key))


def _span(use: Use, child: int) -> Span:
    return next(filter(None, use.children[child : child + 1]), use.span)


def examples(
    gaps: Sequence[Gap], coverage: Coverage, survey: Survey, index: Index
) -> dict[Gap, ExampleLocation]:
    """One use of each gap in the code compared against, which `survey` read into `index`."""
    census = coverage.against and coverage.against.census
    if not census:
        return {}
    wanted = {gap: census.keys_through(gap.nodes[:1]) for gap in gaps}
    found: dict[Gap, ExampleLocation] = {}
    chosen = _shortest_holders(wanted, index, coverage.language.name)
    for source in survey.sources_named(chosen):
        with suppress(BranchlineError):  # the file has changed since, or its language gives no locations
            pending = {gap: wanted[gap] for gap in chosen[source.name]}
            found |= _examples_in(source, pending, coverage.layout, index)
    return found


def _shortest_holders(wanted: Mapping[Gap, set[Key]], index: Index, language: str) -> dict[str, list[Gap]]:
    """Give each gap to the shortest entry that holds it, which is quick to parse and easy to read."""
    entries = [(name, e) for name, e in index.entries.items() if e.language == language]
    pending, chosen = dict(wanted), {}
    keys = set[Key]().union(*pending.values())
    for name, entry in sorted(entries, key=lambda pair: (pair[1].lines, pair[0])):
        if not pending:
            break
        if (held := keys.intersection(entry.summary)) and entry.details.construct_files is None:
            chosen[name] = [gap for gap, own in pending.items() if not held.isdisjoint(own)]
            for gap in chosen[name]:
                del pending[gap]
            keys = set[Key]().union(*pending.values())
    return chosen


def _examples_in(
    source: SourceFile | Rows, pending: dict[Gap, set[Key]], layout: Layout, index: Index
) -> dict[Gap, ExampleLocation]:
    members = index.members.members_for(source.name) if isinstance(source, SourceFile) else None
    language, found = languages.load(source.language), {}
    for name, text in source.texts if isinstance(source, Rows) else [(source.name, source.text())]:
        document = language.open(source.source_format, members)
        keys = set[Key]().union(*pending.values()).intersection(document.update(text).summary)
        uses = sorted(document.uses_of(keys), key=lambda use: use.span) if keys else []
        for gap in list(pending):
            if use := next((use for use in uses if use.key in pending[gap]), None):
                child = children_read(layout, *gap.nodes[0])(use.key)[0]
                found[gap] = ExampleLocation(name, _span(use, child).line + 1)
                del pending[gap]
        if not pending:
            break
    return found
