"""Reading and writing import statements.

Imports are a mapping from a full name, such as `collections.Counter`, to the name that it is bound to.
Some names imply their import (`math`, `Counter`), so generated code is built without any and gets them last.
"""

import ast
import builtins
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib import import_module

from branchline.execution.allowlist import MODULES

# The shipped model leaves out the imports of these modules, and of the members of the first group.
# Where two offer a name, the earlier has it.
_IMPLYING = "collections itertools functools math heapq bisect datetime decimal fractions statistics operator"
_ONLY_WHOLE = "builtins calendar cmath copy json re string sys textwrap typing unicodedata"


@cache
def exports(module: str) -> tuple[str, ...]:
    """The names that a sandboxed program can import from a module."""
    if module not in MODULES:
        return ()
    listed = MODULES[module]
    return tuple(
        name for name in (listed.split() if listed else dir(import_module(module))) if name[0] != "_"
    )


@cache
def implied(*more: str) -> Mapping[str, str]:
    """The full name of each name that implies an import, with the members of `more` modules too."""
    homes = {module: module for module in f"{_IMPLYING} {_ONLY_WHOLE}".split()}
    for module in reversed([*_IMPLYING.split(), *more]):
        homes |= {name: f"{module}.{name}" for name in exports(module) if not hasattr(builtins, name)}
    return homes


def imported_by(node: ast.AST) -> Iterator[tuple[str, str]]:
    """Each name that an import statement binds, with the full name of what it stands for."""
    if isinstance(node, ast.Import):
        for alias in node.names:
            package = alias.name.partition(".")[0]
            yield (alias.asname, alias.name) if alias.asname else (package, package)
    elif isinstance(node, ast.ImportFrom):
        module = "." * node.level + (node.module or "")
        for alias in node.names:
            if alias.name == "*":
                yield from ((name, f"{module}.{name}") for name in exports(module))
            else:
                yield alias.asname or alias.name, f"{module}.{alias.name}"


def import_lines(imports: Mapping[str, str]) -> list[str]:
    """The statements that make these imports, in the usual order."""
    whole, members = [], dict[str, list[str]]()
    for full, name in sorted(imports.items()):
        module, _, member = full.rpartition(".")
        text = member if name == member else f"{member} as {name}"
        if module and name != full:
            members.setdefault(module, []).append(text)
        else:
            whole.append(f"import {full if module else text}")
    return whole + [f"from {module} import {', '.join(texts)}" for module, texts in members.items()]


def imports_for(names: Iterable[str], homes: Mapping[str, str] | None = None) -> list[str]:
    """The statements that import those of `names` that have a home: by default, the implied one."""
    homes = implied() if homes is None else homes
    return import_lines({homes[name]: name for name in names if name in homes})


def drop_implied_imports(tree: ast.Module) -> None:
    """Remove the top-level imports that `imports_for` would put back."""

    def is_implied(node: ast.stmt) -> bool:
        if not isinstance(node, ast.Import | ast.ImportFrom):
            return False
        home = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
        return all(
            not alias.asname and implied().get(alias.name) == home + alias.name for alias in node.names
        )

    tree.body = [node for node in tree.body if not is_implied(node)]
