"""The test files that import a stub, and the names under which they know it."""

import ast
import contextlib
import itertools
import os
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from branchline.errors import BranchlineError
from branchline.sources import read_text
from branchline.synthesis.reading.stubs import Module, Stub

MAX_FILES = 5000
_PROJECT_MARKS = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", ".git")


def spellings(stub: Stub, prefix: str = "", alias: str | None = None) -> set[str]:
    """How a call starts, given what stands before the top-level name or replaces it."""
    top = prefix + (alias or (stub.owner or stub).name)
    return {f"{top}.{stub.name}", f"{top}().{stub.name}"} if stub.owner else {top}


def importing_tests(stub: Stub, unsaved: Mapping[Path, str]) -> Iterator[tuple[Module, set[str]]]:
    """Each test file that imports the stub, with its spellings there. `unsaved` holds the editor's texts."""
    path = stub.module.path
    if path is None:
        return
    path = Path(os.path.abspath(path))
    dotted = ".".join(path.parent.parts if path.stem == "__init__" else path.with_suffix("").parts)
    for test in itertools.islice(_test_files(path), MAX_FILES):
        # A test file that is half typed or gone is no fault of the function.
        with contextlib.suppress(BranchlineError, OSError):
            text = unsaved[test] if test in unsaved else _read(test, test.stat().st_mtime_ns)
            if test != path and _may_call(stub, dotted.rpartition(".")[2], text):
                module = _parse(text, test)
                if callees := _imported_as(stub, module, f".{dotted}"):
                    yield module, callees


def _may_call(stub: Stub, module_name: str, text: str) -> bool:
    """Far quicker than parsing, and it rules out nearly every file."""
    if not all(word in text for word in (stub.name, (stub.owner or stub).name, module_name)):
        return False
    imports = re.finditer(r"(?m)^[ \t]*(?:from|import) (?:[^(\n]*\([^)]*|.*)", text)
    return (stub.mention in text or f"{stub.name} as " in text) and any(
        module_name in re.findall(r"\w+", found[0]) for found in imports
    )


@lru_cache(maxsize=MAX_FILES)
def _read(path: Path, _modified: int) -> str:
    return read_text(path)


_parse = lru_cache(maxsize=16)(Module)


def _imported_as(stub: Stub, module: Module, dotted: str) -> set[str]:
    callees: set[str] = set()
    top = (stub.owner or stub).name
    for node in ast.walk(module.tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                if dotted.endswith(f".{alias.name}"):
                    callees |= spellings(stub, f"{alias.asname or alias.name}.")
        elif isinstance(node, ast.ImportFrom):
            source = f".{node.module}" if node.module else ""
            for alias in node.names:
                if dotted.endswith(f"{source}.{alias.name}"):
                    callees |= spellings(stub, f"{alias.asname or alias.name}.")
                if source and dotted.endswith(source) and alias.name in (top, "*"):
                    callees |= spellings(stub, alias=alias.asname)
    return callees


def _test_files(path: Path) -> Iterator[Path]:
    """Those beside the file or in a folder above it within its project, and in `tests` folders there."""
    folders = list(path.parents)
    marked = [
        index for index, folder in enumerate(folders) if any((folder / m).exists() for m in _PROJECT_MARKS)
    ]
    is_source_folder = folders[0].name in ("src", "lib") or (folders[0] / "__init__.py").exists()
    for folder in folders[: marked[0] + 1 if marked else 1 + is_source_folder]:
        for parent, children, files in os.walk(folder):
            wanted = ("tests", "test", "testing") if Path(parent) == folder else children
            children[:] = sorted(child for child in children if child in wanted and child[0] not in "._")
            for name in sorted(files):
                if name.endswith(".py") and (name.startswith("test") or name.endswith("_test.py")):
                    yield Path(parent, name)
