"""How a file spells what a body needs from other modules: by its own imports if it can, else by new ones."""

import ast
import builtins
from dataclasses import dataclass, field
from functools import lru_cache

from branchline.pyast.bindings import bound_names, names_in, own_nodes, rename
from branchline.pyast.imports import imported_by
from branchline.pyast.naming import choose
from branchline.pyast.resolution import is_variable

# Their members are usually imported by name. Other modules are imported whole.
_BY_MEMBER = {
    "collections",
    "collections.abc",
    "copy",
    "datetime",
    "decimal",
    "fractions",
    "functools",
    "itertools",
    "pathlib",
    "typing",
    "zoneinfo",
}


@dataclass
class Imports:
    taken: set[str]
    """Every name that means something where the body goes."""
    available: dict[str, str] = field(default_factory=dict)
    """The name under which the file has each module or member that it imports, by full name."""
    used: dict[str, str] = field(default_factory=dict)
    added: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, tree: ast.Module, before_line: int, parameters: list[str]) -> "Imports":
        bound, imported = _top_level(tree)
        available = {
            full: name for line, name, full in imported if line <= before_line and name not in parameters
        }
        return cls(bound | set(parameters), available)

    def spell(self, statements: list[ast.stmt]) -> None:
        """Replace each full name, and each built-in that the file hides, by what reaches it."""
        needed = sorted({name for name in names_in(*statements) if not is_variable(name)})
        hidden = {name for name in needed if name in self.taken and hasattr(builtins, name)}
        spellings = {name: self._spelling(f"builtins.{name}") for name in sorted(hidden)}
        spellings |= {name: self._spelling(name) for name in needed if "." in name}
        rename(ast.Module(statements, []), spellings)

    def _spelling(self, full: str) -> str:
        module, _, member = full.rpartition(".")
        if full not in self.available and module not in self.available:
            if module == "os.path":
                return f"{self._spelling(module)}.{member}"
            options = [(module, module), (full, member)][:: -1 if module in _BY_MEMBER else 1]
            free = [(what, name) for what, name in options if name not in self.taken and name.isidentifier()]
            what, name = next(
                ((what, name) for what, name in free if not hasattr(builtins, name)),
                (full, f"{module.replace('.', '_')}_{member}"),
            )
            self.available[what] = self.added[what] = choose([name], self.taken)
        what = full if full in self.available else module
        self.used[what] = self.available[what]
        return self.used[what] if what == full else f"{self.used[what]}.{member}"


@lru_cache(maxsize=2)
def _top_level(tree: ast.Module) -> tuple[set[str], list[tuple[int, str, str]]]:
    """All that a file binds; and the line, name and full name of each import that nothing rebinds."""
    others = bound_names(tree)
    sources: dict[str, set[str]] = {}
    for node in own_nodes(tree):
        for name, full in imported_by(node):
            sources.setdefault(name, set()).add(full)
    imported = [
        (node.lineno, name, full)
        for node in tree.body
        for name, full in imported_by(node)
        if name not in others and len(sources[name]) == 1
    ]
    return others | set(sources), imported
