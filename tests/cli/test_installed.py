"""The built wheel, away from the checkout, in a locale that is not UTF-8."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]
SOURCES = {
    "mine kilder/bær.py": "def blåbær(text):\n    # 'æ ø' -> 'Æ Ø'\n    # 'blå b' -> 'BLÅ B'\n    ...\n",
    "mine kilder/lønn.pli": " P: PROC OPTIONS(MAIN);\n   PUT LIST('lønn');\n END P;\n",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed") / "på disk"
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, PROJECT], check=True
    )
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder)
    return folder


def test_the_main_jobs_run_and_write_nothing_in_the_workspace(site, files, branchline):
    root = files(SOURCES)
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    env |= {"PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": ""}
    model_alone = ["--engines", "aster", "--guess", "--timeout", 60]
    workspace = root / "mine kilder"
    workspace.chmod(0o555)
    try:
        assert "PL/I" in branchline("coverage", workspace, env=env).stdout
        branchline("augment", workspace, "--out", "ut", "--count", 4, env=env)
        diff = branchline("synthesize", workspace / "bær.py", *model_alone, env=env).stdout
    finally:
        workspace.chmod(0o755)
    assert len([json.loads(row) for row in (root / "ut/programs.jsonl").read_bytes().splitlines()]) == 4
    assert "+    return text.upper()" in diff
    assert sorted(path.name for path in workspace.iterdir()) == ["bær.py", "lønn.pli"]
    assert list(site.glob("branchline/aster/__pycache__/beam.*")), "the model ran from the checkout"
