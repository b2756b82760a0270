"""Branchline's three jobs on `examples/`, each command shown and then run. It writes to `build/demo`."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
OUT = "build/demo"
TRAINING, PRODUCTION = "examples/pli/wordcount.pli", "examples/pli/payroll.pli"


def say(text: str) -> None:
    print(f"\n{text}", flush=True)


def branchline(arguments: str, statuses: tuple[int, ...] = (0,)) -> None:
    say(f"$ branchline {arguments}")
    status = subprocess.run([sys.executable, "-P", "-m", "branchline", *shlex.split(arguments)]).returncode
    if status not in statuses:
        sys.exit(f"That command ended with status {status}.")


def fill_a_training_set() -> None:
    say("1. What does a training set lack that production code has?")
    branchline(f"coverage {TRAINING} --against {PRODUCTION}")
    say("Write programs for those gaps.")
    branchline(f"augment {TRAINING} --against {PRODUCTION} --out {OUT}/set --until 95 --lines 10:30 --files")
    first = min(Path(OUT, "set", "programs").iterdir())
    say(f"This is {first.as_posix()}:\n\n{first.read_text(encoding='utf-8').rstrip()}")


def test_a_tool() -> None:
    say("2. Which constructs does a tool get wrong? examples/testing/rewriter.py has two faults.")
    reference = "--run-with 'python {}'"
    branchline(f"augment examples/python --out {OUT}/cases --count 20 {reference}")
    tool = "--with 'python examples/testing/rewriter.py {}'"
    branchline(f"test {OUT}/cases {tool} {reference}", statuses=(0, 1))  # 1 says that programs failed


def write_functions() -> None:
    say("3. Write functions from their examples.")
    branchline("synthesize examples/synthesis/cleanups.py")
    say("The ASTer model writes this one by itself, on this machine.")
    examples = " ".join(
        f"-e 'fibonacci({n}) == {value}'" for n, value in [(6, 8), (7, 13), (10, 55), (12, 144)]
    )
    branchline(f"synthesize {examples} --engines aster --timeout 30")


if __name__ == "__main__":
    os.chdir(ROOT)
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"  # for `python`
    shutil.rmtree(OUT, ignore_errors=True)
    fill_a_training_set()
    test_a_tool()
    write_functions()
    say(f"Open {Path(OUT, 'set', 'report.html').resolve()} to see the gaps, before and after, as diagrams.")
