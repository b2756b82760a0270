"""The whole `branchline augment` command on Python against pysource-codegen, and what its programs are worth.

python -m benchmarks.python_writer [FOLDER] [--count 1000] [--peer FOLDER]
"""

import argparse
import ast
import contextlib
import io
import json
import statistics
import sys
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pyflakes import messages
from pyflakes.checker import Checker

from benchmarks.measuring import programs_in, python, run, table
from branchline import sources

PEER = """
import json, sys
sys.path.append(sys.argv[1])
from pysource_codegen import generate
print(json.dumps([generate(seed, node_limit=100, depth_limit=5) for seed in range(200)]))
"""
UNDEFINED = (messages.UndefinedName, messages.UndefinedLocal)
OUTSIDE = (
    "open",
    "os.",
    "shutil.",
    "subprocess.",
    "socket.connect",
    "socket.bind",
    "socket.get",
    "socket.send",
)
reached: list[str] = []
"""The audit events of the program that is running, as far as they concern files, processes or the network."""


def audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event.startswith(OUTSIDE) and "importlib" not in sys._getframe(1).f_code.co_filename:
        reached.append(event)


def compiles(text: str) -> bool:
    try:
        compile(text, "<program>", "exec")
    except SyntaxError:
        return False
    return True


def lacking(kinds: Any, texts: Sequence[str]) -> int:
    """How many of the texts pyflakes has no message of these kinds for."""
    return sum(not any(isinstance(m, kinds) for m in Checker(ast.parse(text)).messages) for text in texts)


def share_that_runs(text: str) -> float | None:
    """The share of the statements that run, or None unless the program prints and ends well."""
    visited = set()

    def trace(frame: Any, event: str, argument: Any) -> Any:
        if frame.f_code.co_filename != "<program>":
            return None
        visited.add(frame.f_lineno)
        return trace

    with contextlib.redirect_stdout(io.StringIO()) as printed:
        sys.settrace(trace)
        try:
            exec(compile(text, "<program>", "exec"), {"__name__": "__main__"})
        except (Exception, SystemExit) as error:
            if not isinstance(error, SystemExit) or error.code:
                return None
        finally:
            sys.settrace(None)
    nodes = (node for node in ast.walk(ast.parse(text)) if not isinstance(node, ast.Global | ast.Nonlocal))
    statements = {node.lineno for node in nodes if isinstance(node, ast.stmt)}
    return len(statements & visited) / len(statements) if printed.getvalue() else None


def running(texts: Sequence[str]) -> None:
    sys.addaudithook(audit)
    shares, outside = [], 0
    for text in texts:
        reached.clear()
        if (share := share_that_runs(text)) is not None:
            shares.append(share)
        outside += bool(reached)
    print(f"\n{len(shares)} print and run to the end; {statistics.mean(shares):.0%} of their statements run")
    print(f"{outside} touch a file, a process or the network")
    starred = [text for text in texts if "import *" in text]
    doubtful = len(texts) - lacking(messages.ImportStarUsage, texts)
    print(f"{doubtful} have a name that may be undefined; {len(starred)} have `import *`")
    print(f"{len(texts) - lacking(messages.UnusedImport, texts)} have an unused import")


def row(name: str, texts: Sequence[str], seconds: float) -> tuple[object, ...]:
    speed = sum(map(sources.count_lines, texts)) / seconds
    return name, len(texts), f"{speed:,.0f}", sum(map(compiles, texts)), lacking(UNDEFINED, texts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", default="examples/python", help="the code to augment")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--peer", help="from: pip install --no-deps --target FOLDER pysource-codegen")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as out:
        cost = run("augment", arguments.folder, "--out", out, "--count", arguments.count, "--jobs", 1)
        texts = list(programs_in(Path(out)))
    print(cost.output, end="")
    rows = [row("branchline augment", texts, cost.cpu)]
    if arguments.peer:
        cost = python(PEER, arguments.peer)
        rows.append(row("pysource-codegen", json.loads(cost.output), cost.cpu))
    table(("writer", "programs", "lines a CPU-second", "compile", "no undefined name"), rows)
    running(texts)


if __name__ == "__main__":
    main()
