"""What the benchmarks share: running a command under measurement, and the limit that reading is held to."""

import ast
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

STDLIB = Path(sysconfig.get_paths()["stdlib"])
BRANCHLINE = (sys.executable, "-P", "-m", "branchline")


class Cost(NamedTuple):
    wall: float
    cpu: float
    """Worker processes included."""
    megabytes: float
    """The peak of the largest process."""
    output: str


def run(*arguments: object, cache: Path | None = None, command: Sequence[str] = BRANCHLINE) -> Cost:
    """POSIX only, as `wait4` is."""
    environment = {**os.environ, **({"BRANCHLINE_CACHE": str(cache)} if cache else {})}
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
        start = time.perf_counter()
        process = subprocess.Popen(
            [*command, *map(str, arguments)], stdout=output, stderr=messages, env=environment
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0), messages.seek(0)
        if process.returncode not in (0, 1):
            sys.exit(messages.read())
        unit = 2**20 if sys.platform == "darwin" else 2**10
        return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit, output.read())


def python_files(folder: Path) -> list[Path]:
    return sorted(
        path for path in folder.rglob("*.py") if "site-packages" not in path.relative_to(folder).parts
    )


def bare_parse(files: Iterable[Path]) -> float:
    """CPU seconds a line for `ast.parse` alone, on files that are already in memory."""
    lines, seconds = 0, 0.0
    for data in map(Path.read_bytes, files):
        start = time.process_time()
        try:
            with warnings.catch_warnings(action="ignore"):
                ast.parse(data)
        except (SyntaxError, ValueError):
            continue
        seconds += time.process_time() - start
        lines += data.count(b"\n")
    return seconds / lines


def table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Markdown, printed as the rows come."""
    print("\n| " + " | ".join(head) + " |\n|" + "---|" * len(head))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
