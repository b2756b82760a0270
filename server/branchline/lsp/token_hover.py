"""The ASTer subtokens of the statement under the cursor.

total = len($0row)    ->    ASTer: Assign( Name `var_0=total` value= Call( Name `len` Name ▸`arg_0=row` ) )
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from branchline.errors import BranchlineError
from branchline.languages.base import Document, Span
from branchline.lsp.buffers import Buffer
from branchline.lsp.hover import code
from branchline.lsp.server import Server
from branchline.processes import collector_paused

if TYPE_CHECKING:
    from branchline.aster.tokenizer import Subtokens
    from branchline.aster.tokenizer.statements import Statement

HIDE_COMMAND = "branchline.hideTokenHover"  # linked for the clients that say they have it
_MAX_CHARACTERS = 240
_MAX_SUBTOKEN = 60
_MAX_FILE_CHARACTERS = 2_000_000  # tokenizing more would hold up the server for seconds


def register(server: Server) -> None:
    def part(buffer: Buffer, line: int, column: int) -> tuple[str, Span | None] | None:
        statement = statement_at(buffer, line, column) if server.settings.token_hover else None
        if not statement:
            return None
        match server.supports("experimental"):
            case {"commands": list(commands)} if HIDE_COMMAND in commands:
                return f"{describe(statement)} · [Hide](command:{HIDE_COMMAND})", None
        return describe(statement), None

    server.hover_parts.append(part)


def statement_at(buffer: Buffer, line: int, column: int) -> Statement | None:
    from branchline.aster.tokenizer.statements import python_statement_at
    from branchline.aster.tokenizer.words import interleave

    text = "".join(buffer.lines[line : line + 1])
    if (
        not buffer.language
        or not text[column : column + 1].strip()
        or len(buffer.text) > _MAX_FILE_CHARACTERS
    ):
        return None
    if buffer.language.name == "python":
        subtokens = _python_subtokens(buffer.text)
        offset = len(text[:column].encode(errors="replace"))
        return python_statement_at(subtokens, line, offset) if subtokens else None
    words = buffer.document.statement_words(line, column)
    if not any(word.span.holds(line, column) for word in words):
        return None
    return interleave(words, _name_pool(buffer.document, buffer.text), (line, column))


@lru_cache(maxsize=1)
def _python_subtokens(text: str) -> Subtokens | None:
    from branchline.aster.tokenizer import encode
    from branchline.languages.python.parsing import plain

    try:
        with collector_paused():
            return encode(plain(text))
    except BranchlineError:
        return None


@lru_cache(maxsize=1)
def _name_pool(document: Document, text: str) -> dict[str, str]:
    """`text` is here to key the cache."""
    from branchline.aster.tokenizer.words import name_pool

    return name_pool(document.names())


def describe(statement: Statement) -> str:
    """Syntax is plain text and content is code. A long statement is cut down to the part around the mark."""
    texts = [text[:_MAX_SUBTOKEN] + "…" * (len(text) > _MAX_SUBTOKEN) for text in statement.texts()]
    start = end = statement.marked or 0
    while sum(map(len, texts[start : end + 1])) < _MAX_CHARACTERS and (start > 0 or end < len(texts) - 1):
        start, end = max(start - 1, 0), min(end + 1, len(texts) - 1)
    parts = ["ASTer:", "…" * (start > 0)]
    for at in range(start, end + 1):
        text = code(texts[at]) if at % 2 else re.sub(r"([\\`*_\[\]<>&|~#!$])", r"\\\1", texts[at])
        parts.append(f"▸ **{text}**" if at == statement.marked and text else text)
    return " ".join(filter(None, [*parts, "…" * (end < len(texts) - 1)]))
