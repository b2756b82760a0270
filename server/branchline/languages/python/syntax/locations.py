"""Finding the source location of each key that a chunk counts."""

from __future__ import annotations

import ast
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence, Set
from functools import lru_cache
from itertools import accumulate
from typing import Any

from branchline.grammar.graph import Context
from branchline.languages.base import Span, Use
from branchline.languages.python.syntax.chunks import Chunk
from branchline.languages.python.syntax.clauses import COMPOUND
from branchline.languages.python.syntax.counting import FACT_KEYS, FACTS, Counts
from branchline.languages.python.syntax.node_kinds import STATEMENTS
from branchline.languages.python.syntax.productions import RULES
from branchline.languages.python.syntax.terminals import symbols
from branchline.languages.python.syntax.walking import child_contexts

_LEADS = {
    "else_clause": "else",
    "loop_else_clause": "else",
    "try_else_clause": "else",
    "finally_clause": "finally",
    "case_clause": "case",
    "comprehension_clause": "for",
    "decorator": "@",
    "star_parameter": "*",
    "double_star_parameter": "**",
    "type_parameters": "[",
    "type_default": "=",
}
"""Rules that begin with a token which is in none of their nodes."""
_SKIPPED = re.compile(r"#.*")


def hull(spans: Sequence[Span]) -> Span:
    return Span(*min(span[:2] for span in spans), *max(span[2:] for span in spans))


@lru_cache(maxsize=16)
def _byte_ends(row: str) -> list[int]:
    return list(accumulate(map(len, map(str.encode, row))))


class Locator:
    """The tree of one chunk that starts at `row` of the text."""

    def __init__(self, chunk: Chunk, row: int, rows: Sequence[str], context: Context = ()) -> None:
        counts = chunk.counts(context)
        assert isinstance(counts, Counts)
        self.counts, self.statements, self.rows = counts, counts.bodies[0].blocks[0][1], rows
        self.offset = row - 1 - chunk.shift
        self._parsed = [""] * (1 + chunk.shift) + chunk.source.split("\n")

    def _column(self, lineno: int, byte: int) -> int:
        row = self._parsed[min(lineno, len(self._parsed) - 1)]
        return byte if row.isascii() else bisect_right(_byte_ends(row), byte)

    def span(self, node: Any) -> Span | None:
        """Of a node, or of the nodes inside something that has no position of its own."""
        if hasattr(node, "lineno"):
            first = (getattr(node, "decorator_list", None) or [node])[0]
            column = self._column(node.lineno, node.col_offset)
            end = self._column(node.end_lineno, node.end_col_offset)
            return Span(first.lineno + self.offset, column, node.end_lineno + self.offset, end)
        inside = ast.iter_child_nodes(node) if isinstance(node, ast.AST) else node or ()
        spans = [span for part in inside if (span := self.span(part))]
        return hull(spans) if spans else None

    def facts(self, found: Sequence[tuple[str, Any]]) -> Iterator[Use]:
        """A fact about a definition or another compound statement is placed on its first line."""
        for choice, node in found:
            if span := self.span(node):
                if type(node) in COMPOUND:
                    row = node.lineno + self.offset
                    span = Span(row, span.column, row, len(self.rows[row]))
                yield Use(FACT_KEYS[choice], span, [span])

    def uses(self, line: int | None, rules: Set[str] | None = None) -> Iterator[Use]:
        """What the chunk's summary and its inner blocks count, or at least the uses of `rules`."""
        pending: list[tuple[Context, str, Any, Span]] = []
        for inside, block in (block for body in self.counts.bodies for block in body.blocks):
            kinds = tuple(STATEMENTS[type(node)] for node in block)
            spans = [span for node in block if (span := self.span(node))]
            if block is not self.statements:
                yield Use((inside, "block", kinds), hull(spans), spans)
            pending += [((), *statement) for statement in zip(kinds, block, spans)]
        if rules is None or not rules.isdisjoint(FACTS):
            yield from self.facts(self.counts.local_facts)
        for context, rule, node, span in pending if rules is None or not rules.isdisjoint(RULES) else ():
            if line is not None and not span.line <= line <= span.end_line:
                continue
            spelling, nodes = RULES[rule](node)
            words, key, rest = spelling.split(), (context, rule, symbols(spelling)), iter(nodes)
            parts = [next(rest) if word in RULES else None for word in words]
            children = [self._child(word, node, part, span) for word, part in zip(words, parts)]
            # A part with no position of its own takes the one that filling gives it.
            if rules is None or rule in rules or any(w in RULES and not at for w, at in zip(words, children)):
                self._fill(words, parts, children, span)
                yield Use(key, span, children)
            spans = [at or Span(*span[:2], *span[:2]) for word, at in zip(words, children) if word in RULES]
            pending += [(*child, part, at) for child, part, at in zip(child_contexts(*key), nodes, spans)]

    def _child(self, word: str, parent: Any, part: Any, within: Span) -> Span | None:
        if word == "block":
            return self.span(getattr(parent, "body", parent))
        span = self.span(part)
        if span and word == "elif_clause" and (body := self.span(part.body)):
            return Span(*span[:2], *body[2:])
        if span and word in _LEADS:
            lead = self._find(_LEADS[word], within[:2], span[:2], last=True)
            return hull([lead, span]) if lead else span
        return span

    def _fill(self, words: list[str], parts: list[Any], children: list[Span | None], span: Span) -> None:
        """Place the tokens, each in the gap between the nodes on either side of it."""
        if len(words) == 1:
            children[0] = children[0] or span
            return
        at = span[:2]
        following = span[2:]
        limits = []
        for child in reversed(children):
            limits.append(following)
            following = child[:2] if child else following
        for index, (word, limit) in enumerate(zip(words, reversed(limits))):
            if children[index] is None and word != "TEXT":
                is_operator = word == "comparator"
                sought = RULES[word](parts[index])[0] if is_operator else word
                children[index] = self._find(sought, at, limit)
            if child := children[index]:
                at = child[2:]

    def _find(
        self, word: str, start: tuple[int, ...], end: tuple[int, ...], last: bool = False
    ) -> Span | None:
        pattern = re.escape(word).replace(r"\ ", r"\s+")
        if word.endswith("NAME") or word[0].isalpha():
            pattern = r"[\w.]+" if word.endswith("NAME") else rf"\b{pattern}"
        rows = range(start[0], min(end[0], len(self.rows) - 1) + 1)
        for row in reversed(rows) if last else rows:
            begin = start[1] if row == start[0] else 0
            text = self.rows[row][begin : end[1] if row == end[0] else None]
            found = re.finditer(pattern, _SKIPPED.sub("", text))
            if match := next(reversed(list(found)) if last else found, None):
                return Span(row, begin + match.start(), row, begin + match.end())
        return None
