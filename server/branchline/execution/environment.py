"""The built-ins, modules and standard streams that a sandboxed program sees."""

import ast
import builtins
import io
import re
import sys
from importlib import import_module
from types import ModuleType, SimpleNamespace
from typing import Any

from branchline.execution.allowlist import BUILTINS, MODULES, inspect_tree


class TooMuchOutput(BaseException):
    """Not an `Exception`, so that a program's own handler rarely catches it."""


class Console:
    """One run's standard input and output, in memory."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._stdin = io.TextIOWrapper(io.BytesIO(), "utf-8", "replace")
        self._stdout = io.StringIO()
        self._writer = SimpleNamespace(write=self._write, flush=lambda: None)

    def reset(self, text: str) -> None:
        self._stdin = io.TextIOWrapper(io.BytesIO(text.encode("utf-8", "replace")), "utf-8", "replace")
        self._stdout = io.StringIO()

    def output(self) -> str:
        return self._stdout.getvalue()

    def streams(self) -> dict[str, Any]:
        discard = SimpleNamespace(write=len, flush=lambda: None)
        return {"stdin": self._stdin, "stdout": self._writer, "stderr": discard}

    def builtins(self) -> dict[str, Any]:
        return {"print": self._print, "input": self._input, "open": self._open}

    def _write(self, text: str) -> int:
        if self._stdout.tell() + len(text) > self._limit:
            raise TooMuchOutput
        return self._stdout.write(text)

    def _print(self, *values: Any, file: Any = None, **options: Any) -> None:
        print(*values, file=file or self._writer, **options)

    def _input(self, prompt: str = "") -> str:
        self._write(prompt)
        line = self._stdin.readline()
        if not line:
            raise EOFError("EOF when reading a line")
        return line.removesuffix("\n")

    def _open(self, file: object) -> io.TextIOWrapper:
        if file != 0:
            raise PermissionError("only standard input can be opened")
        return self._stdin


class Environment:
    """Hands out namespaces whose modules are copies that hold the allowed names and nothing else."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._modules: dict[str, ModuleType] = {}
        self._unloaded = {name for name in MODULES if "." not in name}
        self._builtins = {
            **{name: getattr(builtins, name) for name in [*BUILTINS.split(), "__build_class__"]},
            **console.builtins(),
            "exit": sys.exit,
            "quit": sys.exit,
            "__import__": self._import,
        }
        self._load("sys")
        vars(self._modules["sys"])["setrecursionlimit"] = lambda _: None
        import_module("_strptime")  # `strptime` would load it in the middle of a timed call

    def preload(self, source: str) -> None:
        """Load the modules that a program may import, so that loading is not counted as its time."""
        if "import" in source:
            for package in self._unloaded.intersection(re.findall(r"\w+", source)):
                self._load(package)

    def namespace(self, name: str, stdin: str = "") -> dict[str, Any]:
        self._console.reset(stdin)
        vars(self._modules["sys"]).update(self._console.streams())
        return {"__builtins__": self._builtins, "__name__": name}

    def _load(self, package: str) -> None:
        copy = self._modules[package] = _public_copy(package)
        for name in MODULES:
            if name.startswith(f"{package}."):
                self._modules[name] = vars(copy)[name.partition(".")[2]] = _public_copy(name)
        if package == "pathlib":
            vars(copy)["Path"] = copy.PurePath
        self._unloaded.discard(package)

    def _import(
        self, name: str, _globals: Any = None, _locals: Any = None, names: Any = (), _level: int = 0
    ) -> Any:
        package = name.partition(".")[0]
        if package in self._unloaded:
            self._load(package)
        if name in self._modules:
            return self._modules[name if names else package]
        # The allow-list refused any other import statement, so this is C code loading its own helper.
        # It takes the module from `sys.modules`, not from us.
        import_module(name)
        return None


def load(prelude: str) -> dict[str, Any]:
    """The names that allow-listed source defines. It is run, so call this in a confined process only."""
    tree = ast.parse(prelude)
    inspect_tree(tree)
    namespace = Environment(Console(1 << 20)).namespace("program")
    exec(compile(tree, "<prelude>", "exec", dont_inherit=True), namespace)
    return namespace


def _public_copy(name: str) -> ModuleType:
    module, names = import_module(name), MODULES[name]
    # Under the real name, `from x import y` would fall back on `sys.modules["x.y"]`.
    copy = ModuleType(f"sandboxed {name}")
    for attribute in names.split() if names else dir(module):
        value = getattr(module, attribute, None)
        if value is not None and not attribute.startswith("_") and not isinstance(value, ModuleType):
            setattr(copy, attribute, value)
    return copy
