"""The benchmark command still runs. Nothing here depends on how long anything takes."""

import subprocess
import sys

import pytest

from tests.conftest import EXAMPLES

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the benchmarks read POSIX's resource usage")


def rows_of(*arguments):
    command = [sys.executable, "-m", "benchmarks", *arguments, "--once", "--sizes", "small"]
    done = subprocess.run(
        [*command, "--python", EXAMPLES / "python"], cwd=EXAMPLES.parent, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    cells = [[cell.strip() for cell in line.split("|")[1:-1]] for line in done.stdout.splitlines()]
    return {tuple(row[:3]) for row in cells if len(row) == 7 and row[3].partition(" (")[0].endswith("s")}


def test_every_feature_gets_a_row_for_each_of_its_interfaces():
    pytest.importorskip("torch")  # its import is the peer of a cold start
    rows = rows_of("--languages", "python")
    assert {through for feature, through, _ in rows if feature == "coverage, cold"} == {"command", "LSP"}
    assert {through for feature, through, _ in rows if feature == "HTML report"} == {"command", "panel"}
    assert len(rows) == 30


def test_features_can_be_picked_and_generated_code_is_named_so():
    assert rows_of("tokens", "--languages", "pli") == {("tokens", "command", "generated PL/I")}
