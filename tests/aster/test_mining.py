import json
import subprocess
import sys

import pytest

from branchline.aster.training.problems import prepare

LIBRARY = '''
import os
import re
from .other import hidden

_BOUNDARY = re.compile("(?<=[a-z])(?=[A-Z])")
open("imported", "w")


def snake_case(name: str) -> str:
    """Put underscores between the words.

    More detail.
    """
    return _BOUNDARY.sub("_", name).lower()


def rgb(code):
    """
    >>> rgb("#ff0010"), rgb("#0a0b0c"), rgb("#123456")
    """
    return tuple(int(code[at : at + 2], 16) for at in (1, 3, 5))


def total(numbers: list[int]):
    return sum(numbers)


def shout(text):
    return text.upper()


def home(name):
    return os.environ.get(name, name + "!")


def delegated(text):
    return text[::-1] if text else hidden(text)


def same(value):
    return value


def placeholder(text, count):
    return (count, text)


def unordered(text: str):
    return "".join(set(text))
'''


def package(name, licence, source):
    return {
        f"site/{name}/core.py": source,
        f"site/{name}/_vendor/copy.py": "def vendored(n: int): return n * 7",
        f"site/{name}-1.0.dist-info/METADATA": f"Name: {name}\nVersion: 1.0\nLicense-Expression: {licence}\n",
        f"site/{name}-1.0.dist-info/RECORD": f"{name}/core.py,,\n{name}/_vendor/copy.py,,\n",
    }


@pytest.fixture
def mined(files):
    sums = {"examples": [{"input": "([1, 2],)", "output": "3"}, {"input": "([5, 5, 1],)", "output": "11"}]}
    named = {"name": "shout", "examples": [{"input": "('a',)", "output": "'A!'"}]}
    root = files(
        package("free", "MIT", LIBRARY)
        | package("bound", "MIT AND GPL-3.0-only", "def double(n: int): return n * 2")
        | {"tasks.jsonl": f"{json.dumps(sums)}\n{json.dumps(named)}\n"}
    )
    command = [sys.executable, "-P", "-m", "branchline.aster.training.problems.mined", "site"]
    subprocess.run([*command, "--out=data/mined.jsonl", "--exclude=tasks.jsonl"], cwd=root, check=True)
    return root / "data" / "mined.jsonl"


def test_only_pure_free_telling_functions_outside_the_evaluation_sets_are_kept(mined):
    rows = {row["entry"]: row for row in map(json.loads, mined.read_text().splitlines())}
    assert set(rows) == {"snake_case", "rgb"}
    assert rows["snake_case"]["description"] == "Put underscores between the words."
    assert {"input": "('#ff0010',)", "output": "(255, 0, 16)"} in rows["rgb"]["examples"]
    assert (rows["rgb"]["package"], rows["rgb"]["licence"]) == ("free 1.0", "MIT")
    assert not (mined.parents[1] / "imported").exists()


def test_the_rows_are_training_problems(mined, tmp_path):
    pool = prepare([mined.parent], tmp_path / "pool.jsonl.gz", seconds=200, jobs=1, mutants=2)
    assert {problem["id"] for problem in pool.problems} == {"free.core.snake_case", "free.core.rgb"}
