"""The ASTer subtokens of the statement under the cursor.

total = len($0row)    ->    ASTer's syntax tokens and `content tokens`
                            Assign( Name `var_0=total` value= Call( Name `len` Name ▸ `arg_0=row` ) )
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from branchline.errors import BranchlineError
from branchline.languages.base import Document, Use
from branchline.lsp.buffers import Buffer
from branchline.lsp.markup import Markup
from branchline.processes import collector_paused

if TYPE_CHECKING:
    from branchline.aster.tokenizer import Subtokens
    from branchline.aster.tokenizer.statements import Statement

_MAX_CHARACTERS = 240
_MAX_SUBTOKEN = 60
_QUICK_LINES = 400
"""So many lines are tokenized in a few milliseconds."""
_MAX_LINES = 40_000


def statement_at(buffer: Buffer, uses: Sequence[Use], line: int, column: int) -> Statement | None:
    """`uses` are those that hold the position."""
    from branchline.aster.tokenizer.statements import python_statement_at
    from branchline.aster.tokenizer.words import interleave

    if not buffer.is_in("python"):
        words = buffer.document.statement_words(line, column)
        if not any(word.span.holds(line, column) for word in words):
            return None
        return interleave(words, _name_pool(buffer.document, buffer.text), (line, column))
    offset = len(buffer.lines[line][:column].encode(errors="replace"))
    for rows in _surroundings(buffer, uses, line, column):
        text = "".join(buffer.lines[rows.start : rows.stop])
        opener = "if 1:\n" * (rows.start > 0 and text[0] in " \t")
        if subtokens := _python_subtokens(opener + text):
            return python_statement_at(subtokens, line - rows.start + bool(opener), offset)
    return None


def _surroundings(buffer: Buffer, uses: Sequence[Use], line: int, column: int) -> Iterator[range]:
    """The file and the statements around a position, widest first, and the long ones last.

    Pool names are numbered within what is tokenized, so the widest that parses is the most exact.
    """
    assert buffer.language
    sequences = (use for use in uses if use.key[1] == buffer.language.sequence_rule)
    spans = [span for use in sequences for span in use.children if span and span.holds(line, column)]
    rows = {range(len(buffer.lines)), *(range(span.line, span.end_line + 1) for span in spans)}
    yield from sorted((each for each in rows if len(each) <= _QUICK_LINES), key=len, reverse=True)
    if spans:
        yield from sorted((each for each in rows if _QUICK_LINES < len(each) <= _MAX_LINES), key=len)[:1]


@lru_cache(maxsize=4)
def _python_subtokens(text: str) -> Subtokens | None:
    from branchline.aster.tokenizer import encode
    from branchline.languages.python.syntax.parser import normalize

    try:
        with collector_paused():
            return encode(normalize(text))
    except BranchlineError:
        return None


@lru_cache(maxsize=1)
def _name_pool(document: Document, text: str) -> dict[str, str]:
    """`text` is here to key the cache."""
    from branchline.aster.tokenizer.words import name_pool

    return name_pool(document.names())


def describe(statement: Statement, markup: Markup, after_heading: str = "") -> str:
    """The heading is its own legend. A long statement is cut down to the part around the cursor."""
    texts = [text[:_MAX_SUBTOKEN] + "…" * (len(text) > _MAX_SUBTOKEN) for text in statement.texts()]
    start = end = statement.marked or 0
    while sum(map(len, texts[start : end + 1])) < _MAX_CHARACTERS and (start > 0 or end < len(texts) - 1):
        start, end = max(start - 1, 0), min(end + 1, len(texts) - 1)
    parts = ["…" * (start > 0)]
    for at in range(start, end + 1):
        text = markup.code(texts[at]) if at % 2 else markup.text(texts[at])
        parts.append(f"▸ {markup.bold(text)}" if at == statement.marked and text else text)
    tokens = " ".join(filter(None, [*parts, "…" * (end < len(texts) - 1)]))
    heading = f"ASTer's syntax tokens and {markup.code('content tokens')}{after_heading}"
    return heading + markup.line_break + tokens
