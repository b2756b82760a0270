"""The syntax tree of a regular expression. This is the only module that touches the private parts of `re`."""

from collections.abc import Callable
from functools import cache
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any


@cache
def parse_regex(pattern: str) -> Any:
    """The `(operator, value)` items, where `operator.name` is `LITERAL`, `IN`, `BRANCH` and so on."""
    return _parser.parse(pattern)


def item_matcher(operator: Any, value: Any) -> Callable[[str], object]:
    """A test of whether one item of such a tree matches at the start of a text."""
    match: Callable[[str], object] = _compiler.compile(
        _parser.SubPattern(_parser.State(), [(operator, value)])
    ).match
    return match
