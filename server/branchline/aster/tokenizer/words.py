"""Subtokens for a language that is read as words, such as PL/I: keywords and operators are the syntax."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from branchline.aster.tokenizer.statements import Statement
from branchline.languages.base import Word

_ROLES = {"label": "func", "variable": "var"}


def name_pool(words: Iterable[Word]) -> dict[str, str]:
    """Each user name, in capitals, and its pool name. One spelling has one pool name in the whole file."""
    roles: dict[str, str] = {}
    for word in words:
        if word.kind in _ROLES and roles.get(word.text.upper()) != "func":
            roles[word.text.upper()] = _ROLES[word.kind]
    numbers = {role: count() for role in _ROLES.values()}
    return {name: f"{role}_{next(numbers[role])}" for name, role in roles.items()}


def interleave(
    words: Sequence[Word], pool: dict[str, str], place: tuple[int, int] | None = None
) -> Statement:
    """`words` as n+1 syntax subtokens around n content subtokens, with the one at `place` marked."""
    groups: list[list[str]] = [[]]
    content: list[str] = []
    originals, marked = [], None
    for word in words:
        is_content = word.kind not in ("keyword", "operator")
        if place and word.span.holds(*place):
            marked = 2 * len(content) + is_content
        if is_content:
            content.append(pool.get(word.text.upper(), word.text) if word.kind in _ROLES else word.text)
            originals.append(word.text)
            groups.append([])
        else:
            groups[-1].append(word.text.upper())
    line = words[0].span.line if words else 0
    return Statement(line, [" ".join(group) for group in groups], content, originals, marked)


def split_statements(words: Iterable[Word]) -> Iterator[list[Word]]:
    statement: list[Word] = []
    for word in words:
        statement.append(word)
        if word.text == ";":
            yield statement
            statement = []
    if statement:
        yield statement
