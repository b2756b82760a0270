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
_IMPORT = re.compile(r"(?m)^[ \t]*(?:from|import) (?:[^(\n]*\([^)]*|.*)")
_PROJECT_MARKS = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", ".git")


def spellings(stub: Stub, prefix: str = "", alias: str | None = None) -> set[str]:
    """How a call starts, given what stands before the top-level name or replaces it."""
    top = prefix + (alias or (stub.owner or stub).name)
    return {f"{top}.{stub.name}", f"{top}().{stub.name}"} if stub.owner else {top}


def tests_importing(module: Module, unsaved: Mapping[Path, str]) -> dict[Path, str]:
    """The text of each test file with an import that names the module. `unsaved` holds the editor's texts."""
    if module.path is None:
        return {}
    path, found = Path(os.path.abspath(module.path)), {}
    name = _dotted(path).rpartition(".")[2]
    for test in itertools.islice(_test_files(path), MAX_FILES):
        with contextlib.suppress(BranchlineError, OSError):  # a file that is gone is no fault of the function
            text = unsaved[test] if test in unsaved else _read(test, test.stat().st_mtime_ns)
            # Far quicker than parsing, and it rules out nearly every file.
            imports = _IMPORT.findall(text) if name in text and test != path else ()
            if any(name in re.findall(r"\w+", statement) for statement in imports):
                found[test] = text
    return found


def callers(stub: Stub, tests: Mapping[Path, str]) -> Iterator[tuple[Module, set[str]]]:
    """Those of the tests that import the stub, each with its spellings there."""
    for test, text in tests.items():
        if stub.module.path and (stub.mention in text or re.search(rf"\b{stub.name}(,| as )", text)):
            with contextlib.suppress(BranchlineError):
                module = _parse(text, test)
                if callees := _imported_as(stub, module, f".{_dotted(stub.module.path)}"):
                    yield module, callees


def _dotted(path: Path) -> str:
    path = Path(os.path.abspath(path))
    return ".".join(path.parent.parts if path.stem == "__init__" else path.with_suffix("").parts)


@lru_cache(maxsize=16)
def _imports(module: Module) -> list[ast.Import | ast.ImportFrom]:
    return [node for node in ast.walk(module.tree) if isinstance(node, ast.Import | ast.ImportFrom)]


@lru_cache(maxsize=MAX_FILES)
def _read(path: Path, _modified: int) -> str:
    return read_text(path)


_parse = lru_cache(maxsize=16)(Module)


def _imported_as(stub: Stub, module: Module, dotted: str) -> set[str]:
    callees: set[str] = set()
    top = (stub.owner or stub).name
    for node in _imports(module):
        if isinstance(node, ast.Import):
            for alias in node.names:
                if dotted.endswith(f".{alias.name}"):
                    callees |= spellings(stub, f"{alias.asname or alias.name}.")
        else:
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
