"""What kind of word each token is, as the parser read it: in `IF IF = THEN THEN`, only two are keywords."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from heapq import merge

from branchline.languages.base import Word
from branchline.languages.pli.syntax import lexer, table_inputs
from branchline.languages.pli.syntax.parse_nodes import ParseNode, positioned, walk
from branchline.languages.pli.syntax.phrases import ParsedStatement, PhraseRole
from branchline.languages.pli.syntax.reader import ParsedSource

Piece = tuple[int, int, str]
"""A start, an end and a kind."""

_LABELLED = ("label", "end_stmt", "leave_stmt", "iterate_stmt", "macro_end")
_DIRECTIVES = (PhraseRole.MACRO, PhraseRole.MACRO_END, PhraseRole.ASIDE)


def all_words(source: ParsedSource) -> Iterator[Word]:
    found = lexer.COMMENTS.finditer
    end = 0
    for index in range(len(source.parses)):
        start, next_end = source.whole(index)
        gap = ((*comment.span(1), "comment") for comment in found(source.code, end, start))
        inner = (
            (*comment.span(1), "comment") for comment in found(source.code, start, next_end) if comment[1]
        )
        yield from _words(source, merge(gap, inner, _pieces(source, index)))
        end = next_end
    yield from _words(source, ((*rest.span(1), "comment") for rest in found(source.code, end) if rest[1]))


def statement_words(source: ParsedSource, index: int) -> Iterator[Word]:
    return _words(source, _pieces(source, index))


def names(statement: str, parsed: ParsedStatement) -> list[tuple[int, tuple[str, str]]]:
    """The start, and the kind and text, of each label and variable."""
    tokens = zip(lexer.token_offsets(statement), _colours(parsed)) if parsed.kinds else ()
    return [(a, (kind, statement[a:b])) for (a, b), kind in tokens if kind in ("label", "variable")]


def _pieces(source: ParsedSource, index: int) -> Iterator[Piece]:
    parsed = source.parses[index]
    if not parsed.kinds:
        return iter([(*source.whole(index), "macro")])
    return ((*place, kind) for place, kind in zip(source.token_offsets(index), _colours(parsed)))


def _words(source: ParsedSource, pieces: Iterator[Piece]) -> Iterator[Word]:
    """A word lies on one line, so a longer string or comment is several."""
    done = 0
    for start, end, kind in pieces:
        if start < done:
            continue
        done = end
        if source.code.find("\n", start, end) < 0:
            yield Word(source.span(start, end), kind, source.code[start:end])
            continue
        for line in source.code[start:end].split("\n"):
            if text := line.strip():
                first = start + len(line) - len(line.lstrip())
                yield Word(source.span(first, first + len(text)), kind, text)
            start += len(line) + 1


@lru_cache(maxsize=4096)
def _colours(parsed: ParsedStatement) -> list[str]:
    token_kinds = lexer.token_kinds()
    colours = [
        _lexical_colour(token_kinds.terminals[code], token_kinds.spellings.get(code, ""))
        for code in parsed.kinds
    ]
    for phrase in parsed.phrases:
        rows: list[tuple[str, Sequence[ParseNode], int]] = [("", phrase.nodes, phrase.first)]
        rows += [(node.symbol, node.children, at) for node, at in walk(phrase.nodes, phrase.first)]
        for rule, row, first in rows:
            for token, position in positioned(row, first):
                at = parsed.token_position(position)
                if token.children or not 0 <= at < len(colours):
                    continue
                if token.symbol == "COMMAND_TEXT":
                    continue
                if token.symbol == "NAME":
                    colours[at] = "label" if rule in _LABELLED else "variable"
                elif token.symbol == "PERCENT":
                    colours[at] = "macro"
                elif colours[at] in ("keyword", "variable"):
                    is_macro = phrase.role in _DIRECTIVES and at and colours[at - 1] == "macro"
                    colours[at] = (
                        "function"
                        if table_inputs.is_builtin(f"<{rule}>")
                        else "macro"
                        if is_macro
                        else "keyword"
                    )
    return colours


def _lexical_colour(terminals: tuple[str, ...], spelling: str) -> str:
    """For tokens that the parser did not place: those of a command, or of a statement with an error."""
    terminal = terminals[0]
    if "NAME" in terminals:
        return "keyword" if len(spelling) > 1 else "variable"
    if terminal.endswith(("_STRING", "_PICTURE")) or terminal in (lexer.OPEN_STRING, lexer.BAD_CONSTANT):
        return "string"
    if terminal.endswith(("INTEGER", "ISUB", "_NUMBER")):
        return "number"
    return "comment" if terminal == lexer.OPEN_COMMENT else "operator"
