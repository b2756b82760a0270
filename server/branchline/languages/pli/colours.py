"""What kind of word each token is, as the parser read it: in `IF IF = THEN THEN`, only two are keywords."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from heapq import merge

from branchline.languages.base import Word
from branchline.languages.pli import lexer, tables
from branchline.languages.pli.phrases import Plan, Role
from branchline.languages.pli.reader import Source
from branchline.languages.pli.shapes import Shape, placed, walk

Piece = tuple[int, int, str]
"""A start, an end and a kind."""

_LABELLED = ("label", "end_stmt", "leave_stmt", "iterate_stmt", "macro_end")
_DIRECTIVES = (Role.MACRO, Role.MACRO_END, Role.ASIDE)


def all_words(source: Source) -> Iterator[Word]:
    found = lexer.COMMENTS.finditer
    end = 0
    for index in range(len(source.plans)):
        start, next_end = source.whole(index)
        gap = ((*comment.span(1), "comment") for comment in found(source.code, end, start))
        inner = (
            (*comment.span(1), "comment") for comment in found(source.code, start, next_end) if comment[1]
        )
        yield from _words(source, merge(gap, inner, _pieces(source, index)))
        end = next_end
    yield from _words(source, ((*rest.span(1), "comment") for rest in found(source.code, end) if rest[1]))


def statement_words(source: Source, index: int) -> Iterator[Word]:
    return _words(source, _pieces(source, index))


def names(statement: str, plan: Plan) -> list[tuple[int, tuple[str, str]]]:
    """The start, and the kind and text, of each label and variable."""
    tokens = zip(lexer.places(statement), _kinds(plan)) if plan.codes else ()
    return [(a, (kind, statement[a:b])) for (a, b), kind in tokens if kind in ("label", "variable")]


def _pieces(source: Source, index: int) -> Iterator[Piece]:
    plan = source.plans[index]
    if not plan.codes:
        return iter([(*source.whole(index), "macro")])
    return ((*place, kind) for place, kind in zip(source.places(index), _kinds(plan)))


def _words(source: Source, pieces: Iterator[Piece]) -> Iterator[Word]:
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
def _kinds(plan: Plan) -> list[str]:
    codes = lexer.codes()
    kinds = [_lexical_kind(codes.terminals[code], codes.spellings.get(code, "")) for code in plan.codes]
    start, end = plan.joined or (len(kinds), len(kinds) + 1)
    for phrase in plan.phrases:
        rows: list[tuple[str, Sequence[Shape], int]] = [("", phrase.shapes, phrase.first)]
        rows += [(shape.symbol, shape.children, at) for shape, at in walk(phrase.shapes, phrase.first)]
        for rule, row, first in rows:
            for token, position in placed(row, first - plan.implied):
                at = position + (end - start - 1) * (position > start)
                if token.reduction or not 0 <= at < len(kinds):
                    continue
                if token.symbol == "COMMAND_TEXT":
                    continue
                if token.symbol == "NAME":
                    kinds[at] = "label" if rule in _LABELLED else "variable"
                elif token.symbol == "PERCENT":
                    kinds[at] = "macro"
                elif kinds[at] in ("keyword", "variable"):
                    is_macro = phrase.role in _DIRECTIVES and at and kinds[at - 1] == "macro"
                    kinds[at] = (
                        "function" if tables.is_builtin(f"<{rule}>") else "macro" if is_macro else "keyword"
                    )
    return kinds


def _lexical_kind(terminals: tuple[str, ...], spelling: str) -> str:
    """For tokens that the parser did not place: those of a command, or of a statement with an error."""
    terminal = terminals[0]
    if "NAME" in terminals:
        return "keyword" if len(spelling) > 1 else "variable"
    if terminal.endswith(("_STRING", "_PICTURE")) or terminal in (lexer.OPEN_STRING, lexer.BAD_CONSTANT):
        return "string"
    if terminal.endswith(("INTEGER", "ISUB", "_NUMBER")):
        return "number"
    return "comment" if terminal == lexer.OPEN_COMMENT else "operator"
