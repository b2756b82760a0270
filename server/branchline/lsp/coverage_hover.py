"""How often the construct of the keyword or operator under the cursor occurs.

IF A & (B $0| C) THEN    ->    OR: 12 times in the workspace
                               OR inside AND: once
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from branchline.coverage.counts import Coverage
from branchline.coverage.layout import Diagram
from branchline.coverage.naming import naming
from branchline.languages.base import Language, Span, Use
from branchline.lsp.buffers import Buffer
from branchline.lsp.markup import Markup

_OPERATOR = re.compile(r"""[^\w\s'"()\[\]{},.;:#$]+|:=""")
_MOST_LINES = 4


class Keyword(NamedTuple):
    """A keyword, an operator or a built-in's name, as the child at `child` of `use`."""

    use: Use
    child: int
    span: Span


def keyword_at(buffer: Buffer, uses: Sequence[Use], line: int, column: int) -> Keyword | None:
    """`uses` are those that hold the position. A user's own name or literal is no keyword."""
    assert buffer.language
    language, grammar = buffer.language, buffer.language.grammar
    for use in uses:
        _, rule, children = use.key
        if rule not in language.syntax.rules or rule == language.sequence_rule:
            continue
        for child, (symbol, span) in enumerate(zip(children, use.children)):
            if (
                span
                and span.holds(line, column)
                and span.line == span.end_line
                and symbol in grammar.terminals
            ):
                written = " ".join(buffer.lines[line][span.column : span.end_column].upper().split())
                if _OPERATOR.fullmatch(written) or _spells(written, symbol, language):
                    return Keyword(use, child, span)
    return None


def _spells(written: str, symbol: str, language: Language) -> bool:
    spellings = map(str.upper, (language.grammar.label(symbol), *language.spellings(symbol)))
    return written.lstrip("%")[:1].isalpha() and symbol != "NAME" and written in spellings


def describe(coverage: Coverage, keyword: Keyword, uses: Sequence[Use], markup: Markup) -> str:
    """The construct, the construct that holds it, and what the symbol table says of it."""
    counts = dict(filter(None, (_count(coverage, *each) for each in _aspects(coverage, keyword, uses))))
    lines = [
        f"{markup.bold(markup.text(name.replace('`', '')))}: {how_often(count)}"
        for name, count in counts.items()
    ]
    lines[:1] = [f"{first} in the workspace" for first in lines[:1]]
    return markup.line_break.join(lines[:_MOST_LINES])


def _aspects(coverage: Coverage, keyword: Keyword, uses: Sequence[Use]) -> Iterator[tuple[Use, int]]:
    language, whole = coverage.language, keyword.use.span
    yield keyword.use, keyword.child
    for use in uses:
        _, rule, children = use.key
        if rule in language.holders and keyword.use.key[1] in children and use.span == whole:
            yield use, children.index(keyword.use.key[1])
    yield from ((use, 0) for use in uses if use.key[1] in language.facts and use.span == whole)


def _count(coverage: Coverage, use: Use, child: int) -> tuple[str, int] | None:
    """The name of a child's node, and the visits of the nodes of that name in its diagram."""
    context, rule, children = use.key
    diagram, graph = coverage.layout.diagram(context, rule), coverage.layout.graphs[rule]
    node = graph.node_of(children, child)
    if node is None or diagram not in coverage.visits:
        return None
    name = naming(coverage.layout).of(diagram)[node].construct
    return name, construct_counts(coverage, diagram)[name]


def construct_counts(coverage: Coverage, diagram: Diagram) -> Counter[str]:
    """How often each construct of a diagram occurs, at whatever position of a list.

    Different symbols of one name, such as DECLARE and its first declaration, are visited together.
    """
    names, nodes = naming(coverage.layout), coverage.layout.graphs[diagram[1]].nodes
    by_symbol: Counter[tuple[str, str | None]] = Counter()
    for node in set(names.leaders(diagram[1])):
        by_symbol[names.of(diagram)[node].construct, nodes[node].symbol] += coverage.visits[diagram][node]
    return Counter({name: count for (name, _), count in reversed(by_symbol.most_common())})


def how_often(count: int) -> str:
    return {0: "nowhere", 1: "once", 2: "twice"}.get(count, f"{count:,} times")
