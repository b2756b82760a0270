"""Finding the source location of each key that a chunk counts."""

from __future__ import annotations

import ast
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from functools import lru_cache
from itertools import accumulate
from typing import Any

from branchline.grammar.graph import Context
from branchline.languages.base import Span, Use
from branchline.languages.python.syntax.chunks import Chunk
from branchline.languages.python.syntax.counting import blocks
from branchline.languages.python.syntax.node_kinds import STATEMENTS
from branchline.languages.python.syntax.productions import RULES, Queues
from branchline.languages.python.syntax.terminals import symbols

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

    def __init__(self, chunk: Chunk, row: int, rows: Sequence[str]) -> None:
        tree = chunk.statements()
        self.statements = tree if isinstance(tree, list) else []
        self.stubs, self.rows = chunk.stubs, rows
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

    def uses(self, context: Context, line: int | None, rules: Set[str] | None = None) -> Iterator[Use]:
        """Everything in the chunk but the block that it stands in, or at least the uses of `rules`."""
        pending: list[tuple[str, Any, Span]] = []
        for inside, block in blocks(self.statements, context, self.stubs):
            kinds = tuple(STATEMENTS[type(node)] for node in block)
            spans = [span for node in block if (span := self.span(node))]
            if block is not self.statements:
                yield Use((inside, "block", kinds), hull(spans), spans)
            pending += zip(kinds, block, spans)
        for rule, node, span in () if rules == {"block"} else pending:
            if line is not None and not span.line <= line <= span.end_line:
                continue
            to: Queues = defaultdict(list)
            spelling = RULES[rule](node, to)
            words = spelling.split()
            queues = {name: iter(nodes) for name, nodes in to.items()}
            parts = [next(queues[word]) if word in queues else None for word in words]
            children = [self._child(word, node, part, span) for word, part in zip(words, parts)]
            # A part with no place of its own takes the one that filling gives it.
            if (
                rules is None
                or rule in rules
                or any(w in queues and not at for w, at in zip(words, children))
            ):
                self._fill(words, parts, children, span)
                yield Use(((), rule, symbols(spelling)), span, children)
            nowhere = Span(*span[:2], *span[:2])
            pending += [
                (w, part, at or nowhere) for w, part, at in zip(words, parts, children) if w in queues
            ]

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
                sought = RULES[word](parts[index], defaultdict(list)) if is_operator else word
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
