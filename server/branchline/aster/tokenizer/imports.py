"""Imports that a name implies. The model leaves them out, so it need not foresee what it will use."""

import ast
from collections.abc import Iterable
from functools import cache
from importlib import import_module

from branchline.execution.allowlist import BUILTINS, MODULES

# Where two of these offer a name, the earlier one has it.
_SOURCES = "collections itertools functools math heapq bisect datetime decimal fractions statistics operator"


@cache
def _implied() -> dict[str, str | None]:
    """Each name's module, or None for a name that is a module."""
    homes: dict[str, str | None] = {module: None for module in MODULES if "." not in module}
    for module in reversed(_SOURCES.split()):
        listed = MODULES[module]
        homes.update(dict.fromkeys(listed.split() if listed else dir(import_module(module)), module))
    built_in = set(BUILTINS.split())
    return {name: home for name, home in homes.items() if name not in built_in and name[0] != "_"}


def drop_implied_imports(tree: ast.Module) -> None:
    def is_implied(statement: ast.stmt) -> bool:
        if not isinstance(statement, ast.Import | ast.ImportFrom):
            return False
        home = statement.module if isinstance(statement, ast.ImportFrom) else None
        return all(not alias.asname and _implied().get(alias.name, "") == home for alias in statement.names)

    tree.body = [statement for statement in tree.body if not is_implied(statement)]


def implied_imports(names: Iterable[str]) -> str:
    """The lines that import those of `names` that imply an import."""
    homes = _implied()
    needed = sorted((homes[name] or "", name) for name in set(names) if name in homes)
    return "".join(f"from {home} import {name}\n" if home else f"import {name}\n" for home, name in needed)
