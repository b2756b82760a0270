"""What a CI job relies on: the exit status, and that no input is damaged."""

import json
import os

import pytest

from tests.coverage.indexing import PLI, PYTHON

INPUTS = {
    "a.py": PYTHON,
    "b.py": PYTHON,
    "d.json": json.dumps([{"text": PYTHON}]),
    "branchline.toml": "unfold = 2",
    "g.lark": 'start: "x"',
    "words/one.txt": "x",
    "words/two.txt": "x",
}


@pytest.mark.parametrize(
    "arguments",
    [
        "a.py -o a.py",
        "-o a.py b.py",
        ". -o link.txt",
        "b.py --against a.py -o link.txt",
        "a.py -o branchline.toml",
        "a.py -o d.json",
        "words --grammar g.lark -o g.lark",
        "words --grammar g.lark -o words/one.txt",
        "--grammar g.lark -o words/one.txt words/two.txt",
    ],
)
def test_a_report_never_replaces_input(files, branchline, arguments):
    root = files(INPUTS)
    os.link(root / "a.py", root / "link.txt")
    assert "choose another file" in branchline("coverage", *arguments.split(), status=2).stderr
    assert {name: (root / name).read_text("utf-8") for name in INPUTS} == INPUTS


@pytest.mark.parametrize("name", ["report.json", "base.profile.json", "report.txt"])
def test_a_report_replaces_an_earlier_one(files, branchline, name):
    root = files({"a.py": PYTHON})
    branchline("coverage", ".", "-o", name)
    first = (root / name).read_bytes()
    files({"a.py": "import os"})
    branchline("coverage", ".", "-o", name)
    assert (root / name).read_bytes() != first


@pytest.mark.parametrize("only", [[], ["--language", "PL/I"]])
def test_a_language_that_only_production_has_is_at_zero(files, branchline, only):
    files({"train/a.py": PYTHON, "prod/a.py": PYTHON, "prod/b.pli": PLI})
    arguments = ["train", "--against", "prod", "--fail-under", 100, "--format", "json", *only]
    assert branchline("coverage", *arguments, status=1).json()["languages"]["pli"]["percent"] == 0


def test_errors_fail_a_gate_on_either_side_when_asked(files, branchline):
    files({"good/a.py": PYTHON, "bad/a.py": PYTHON, "bad/garbage.py": ")( ?!"})
    branchline("coverage", "good", "--against", "bad", "--fail-under", 100)
    branchline("coverage", "good", "--fail-on-errors")
    for arguments in (["bad"], ["good", "--against", "bad"]):
        assert "garbage.py:1" in branchline("coverage", *arguments, "--fail-on-errors", status=1).stderr


def test_a_comparison_with_nothing_in_it_passes_no_gate(files, branchline):
    files({"a.py": PYTHON, "garbage.py": b"\0\1\2\3" * 50})
    done = branchline("coverage", "a.py", "--against", "garbage.py", "--fail-under", 1, status=1)
    assert "nothing to measure" in done.stderr
