"""An undo log, so that a shape which turns out to be unwritable leaves no name or declaration behind."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from branchline.languages.derivation import Unwritable

_Item = TypeVar("_Item")


class Journal:
    def __init__(self) -> None:
        self._undo: list[Callable[[], object]] = []
        self._attempts: list[int] = []

    def append(self, items: list[_Item], item: _Item) -> None:
        items.append(item)
        self._undo.append(items.pop)

    def add(self, items: set[_Item], item: _Item) -> None:
        if item not in items:
            items.add(item)
            self._undo.append(partial(items.discard, item))

    def put(self, items: dict[str, _Item], key: str, item: _Item) -> None:
        """The key must be new."""
        items[key] = item
        self._undo.append(partial(items.pop, key))

    def set(self, owner: object, name: str, value: object) -> None:
        self._undo.append(partial(setattr, owner, name, getattr(owner, name)))
        setattr(owner, name, value)

    def __enter__(self) -> None:
        """Start an attempt. `Unwritable` undoes it, and execution goes on after the `with` statement."""
        self._attempts.append(len(self._undo))

    def __exit__(self, kind: object, error: object, traceback: object) -> bool:
        start = self._attempts.pop()
        if not isinstance(error, Unwritable):
            return False
        while len(self._undo) > start:
            self._undo.pop()()
        return True
