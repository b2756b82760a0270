"""Finds self-contained functions in the source of permissively licensed packages. Nothing is imported."""

import ast
import re
import warnings
from collections.abc import Iterator
from functools import cache
from importlib.metadata import Distribution
from typing import NamedTuple

from branchline.aster.training.problems.public.augmentation import MOST_LEAVES, leaves
from branchline.aster.training.problems.public.cleaning import clean
from branchline.execution.allowlist import BUILTINS
from branchline.pyast.bindings import bound_names, free_names, names_in
from branchline.pyast.imports import imported_by

_PERMISSIVE = re.compile(r"\b(MIT|0?BSD|Apache|ISC|PSF|Python Software Foundation|Unlicense|Zlib)\b", re.I)
_RESTRICTIVE = re.compile(r"GPL|MPL|Mozilla|EPL|Eclipse|CC.BY|Proprietary|Commercial", re.I)
# Tests are not what programmers look up, and a vendored copy has a licence of its own.
_NOT_ITS_OWN = re.compile(r"_*(tests?|testing|vendor(ed)?|extern(al)?|third_party|conftest\.py|test_.*)")
_MOST_PARAMETERS = 3
_MOST_HELPERS = 4
_MOST_LINES = 120  # with its docstring


class MinedFunction(NamedTuple):
    module: str
    definition: ast.FunctionDef
    parameters: list[ast.arg]  # those without a default
    source: str  # with the constants, helpers and imports that it needs


def permissive_licence(package: Distribution) -> str | None:
    """The licence as the package names it, if that is a permissive one and nothing else."""
    fields = package.metadata
    classifiers = [each for each in fields.get_all("Classifier") or () if each.startswith("License ::")]
    # `License` may hold a whole text, whose first line names it.
    named = fields.get_all("License-Expression") or [
        *(each.rpartition(" :: ")[2] for each in classifiers),
        *(each.strip().partition("\n")[0] for each in fields.get_all("License") or ()),
    ]
    if any(map(_RESTRICTIVE.search, named)):
        return None
    return next(filter(_PERMISSIVE.search, named), None)


def functions_of(package: Distribution) -> Iterator[MinedFunction]:
    for file in sorted(package.files or ()):
        if file.suffix == ".py" and not any(map(_NOT_ITS_OWN.fullmatch, file.parts)):
            try:
                with warnings.catch_warnings(action="ignore"):
                    tree = ast.parse(file.read_binary())
                yield from functions_in(tree, ".".join(file.with_suffix("").parts))
            except (OSError, SyntaxError, ValueError, RecursionError):
                continue


def functions_in(tree: ast.Module, module: str) -> Iterator[MinedFunction]:
    """The short top-level functions that need nothing but what the sandbox allows."""
    candidates = [
        (node, found) for node in tree.body if isinstance(node, ast.FunctionDef) if (found := _required(node))
    ]
    makers: dict[str, list[ast.stmt]] = {}
    for statement in tree.body if candidates else ():
        for name in bound_names(ast.Module([statement], [])).union(dict(imported_by(statement))):
            makers.setdefault(name, []).append(statement)
    for definition, parameters in candidates:
        needed = _needed(definition, makers)
        text = "\n".join(ast.unparse(statement) for statement in tree.body if statement in needed)
        source = clean(text, "function", definition.name) if needed else None
        if source and leaves(source) <= MOST_LEAVES and _is_worth_running(ast.parse(source)):
            yield MinedFunction(module, definition, parameters, source)
    _used_names.cache_clear()


def _required(function: ast.FunctionDef) -> list[ast.arg]:
    """Empty if examples with a few positional arguments cannot stand for the function."""
    arguments = function.args
    positional = [*arguments.posonlyargs, *arguments.args]
    required = positional[: len(positional) - len(arguments.defaults)]
    is_plain = not (arguments.vararg or arguments.kwarg or None in arguments.kw_defaults)
    is_short = (function.end_lineno or 0) - function.lineno < _MOST_LINES and len(
        required
    ) <= _MOST_PARAMETERS
    return required if is_plain and is_short and not {"self", "cls"} & {each.arg for each in required} else []


_used_names = cache(free_names)


def _needed(function: ast.FunctionDef, makers: dict[str, list[ast.stmt]]) -> list[ast.stmt]:
    """The function and the statements that it reaches. Empty if those are many, or include a class."""
    needed: list[ast.stmt] = [function]
    helpers = 0
    for statement in needed:
        for name in _used_names(statement):
            for maker in makers.get(name, ()):
                if maker not in needed:
                    helpers += not isinstance(maker, ast.Import | ast.ImportFrom)
                    if helpers > _MOST_HELPERS or isinstance(maker, ast.ClassDef):
                        return []
                    needed.append(maker)
    return needed


def _is_worth_running(tree: ast.Module) -> bool:
    """Whether it lacks no name, and is no placeholder, which ignores a parameter or only hands them back."""
    imported = {name for node in ast.walk(tree) for name, _ in imported_by(node)}
    entry = tree.body[-1]
    assert isinstance(entry, ast.FunctionDef)
    inside = [node for statement in entry.body for node in ast.walk(statement)]
    return (
        free_names(tree) <= imported.union(BUILTINS.split())
        and {each.arg for each in entry.args.args} <= set(names_in(*entry.body))
        and not all(isinstance(node, ast.Return | ast.Tuple | ast.Name | ast.Load) for node in inside)
    )
