"""Classic PL/I: what IBM's OS PL/I and PL/I for MVS & VM compile, and what Iron Spring's compiler does."""

from __future__ import annotations

from collections.abc import Iterable

from branchline.languages.base import Key

CLASSIC, ENTERPRISE = "classic", "enterprise"


def newer_forms(keys: Iterable[Key]) -> list[str]:
    return []
