"""What the benchmarks share: running a command under measurement, the limits, and printing a table."""

import os
import subprocess
import sys
import sysconfig
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

import psutil

from branchline import sources

STDLIB = Path(sysconfig.get_paths()["stdlib"])
PYTHON = (sys.executable, "-P")
BRANCHLINE = (*PYTHON, "-m", "branchline")

_BARE_PARSE = """
import ast, sys
for name in sys.argv[2:]:
    with open(name, "rb") as file:
        try:
            tree = ast.parse(file.read())
        except (SyntaxError, ValueError):
            continue
    if sys.argv[1] == "True":
        ast.unparse(tree)
    del tree
"""


class Cost(NamedTuple):
    wall: float
    cpu: float
    """Worker processes included."""
    megabytes: float
    """The peak of the process tree."""
    largest: float
    """The peak of its largest process."""
    output: str


class Figure(NamedTuple):
    """One feature through one interface, on one input."""

    feature: str
    through: str
    seconds: float
    megabytes: float
    ratio: float
    against: str
    remark: str = ""


class Tree:
    """A process and its descendants."""

    def __init__(self, pid: int) -> None:
        self._processes = [psutil.Process(pid)]
        self.peak = 0.0
        """The greatest sum of resident megabytes that was sampled."""

    def _members(self, look_again: bool = True) -> list[psutil.Process]:
        with suppress(psutil.Error):
            if look_again:
                self._processes[1:] = self._processes[0].children(recursive=True)
        return self._processes

    def sample(self, look_again: bool = True) -> float:
        resident = 0
        for process in self._members(look_again):
            with suppress(psutil.Error):
                resident += process.memory_info().rss
        self.peak = max(self.peak, resident / 2**20)
        return self.peak

    def cpu(self) -> float:
        seconds = 0.0
        for process in self._members():
            with suppress(psutil.Error):
                seconds += sum(process.cpu_times()[:4])
        return seconds

    @contextmanager
    def watched(self) -> Iterator[None]:
        """Samples every 20 ms. Looking for new children reads every process, so that is done less often."""
        done = threading.Event()

        def watch() -> None:
            for turn in count(1):
                if done.wait(0.02):
                    return
                self.sample(look_again=turn % 10 == 0)

        thread = threading.Thread(target=watch)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()


def environment(cache: Path | None) -> dict[str, str]:
    return {**os.environ, **({"BRANCHLINE_CACHE": str(cache)} if cache else {})}


def run(*arguments: object, cache: Path | None = None, command: Sequence[str] = BRANCHLINE) -> Cost:
    """POSIX only, as `wait4` is."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
        start = time.perf_counter()
        process = subprocess.Popen(
            [*command, *map(str, arguments)], stdout=output, stderr=messages, env=environment(cache)
        )
        tree = Tree(process.pid)
        with tree.watched():
            _, status, usage = os.wait4(process.pid, 0)
            wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0), messages.seek(0)
        said = messages.read()
        if process.returncode not in (0, 1) or "Traceback" in said:
            sys.exit(said)
        largest = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return Cost(wall, usage.ru_utime + usage.ru_stime, tree.peak, largest, output.read())


def python(source: str, *arguments: object) -> Cost:
    return run(source, *arguments, command=(*PYTHON, "-c"))


def bare_parse(files: Iterable[Path], unparse: bool = False) -> float:
    """The CPU seconds of a new Python that reads the files and hands them to `ast.parse`."""
    return python(_BARE_PARSE, unparse, *files).cpu


def programs_in(out: Path) -> Iterator[str]:
    return (row["text"] for _, row in sources.json_rows(out / "programs.jsonl"))


def lines_written(out: Path) -> int:
    return sum(map(sources.count_lines, programs_in(out)))


def table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Markdown, printed as the rows come."""
    print("\n| " + " | ".join(head) + " |\n|" + "---|" * len(head))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
