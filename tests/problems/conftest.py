import json

import pytest

from branchline.aster.training.problems import prepare
from branchline.execution.sandbox import Sandbox


def problem(name, solutions, examples, kind="function", entry="f"):
    pairs = [{"input": given, "output": expected} for given, expected in examples]
    row = {"id": name, "kind": kind, "description": f"About {name}.", "entry": entry}
    return row | {"solutions": solutions, "examples": pairs}


PROBLEMS = [
    problem(
        "positive total",
        [
            "def f(xs):\n    return sum(x for x in xs if x > 0)",
            "def f(xs):\n    return sum(xs)",
            "def f(xs):\n    while True: pass",
            "import os\ndef f(xs):\n    return os.getpid()",
            "def f(xs:",
        ],
        [("([1, -2, 3],)", "4"), ("([5, 6, -1, 2, 8],)", "21")],
    ),
    problem(
        "round number",
        ["class Solution:\n    def isRound(self, n: int) -> bool:\n        return gcd(n, 10) == 10"],
        [("(40,)", "True"), ("(73,)", "False"), ("(20,)", "True")],
        entry="isRound",
    ),
    problem(
        "largest",
        ["n = int(input())\nxs = list(map(int, input().split()))\nprint(max(xs[i] for i in range(n)))"],
        [("3\n4 9 2\n", "9\n"), ("2\n7 1\n", "7\n")],
        kind="stdio",
        entry=None,
    ),
    problem("unsolved", ["def f(n):\n    return n"], [("(1,)", "2")]),
]


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("problems")
    (path / "mine.jsonl").write_text("".join(json.dumps(row) + "\n" for row in PROBLEMS))
    return path


@pytest.fixture(scope="session")
def pool_file(tmp_path_factory):
    return tmp_path_factory.mktemp("pool") / "pool.jsonl.gz"


@pytest.fixture(scope="session")
def pool(folder, pool_file):
    return prepare([folder], pool_file, seconds=300, jobs=2, mutants=20)


@pytest.fixture(scope="session")
def sandbox():
    with Sandbox() as box:
        yield box
