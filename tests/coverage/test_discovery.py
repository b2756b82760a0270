"""Which files of a folder are read."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from random import Random

import pytest

from branchline import settings
from branchline.coverage import discovery, ignores
from branchline.coverage.discovery import Finder
from tests.coverage.indexing import PLI, PYTHON, index_of, names

FOLDERS = ["", "a/", "b/", "a/a/", "a/b/", "a/b/c/", "gen.py/", "B c/"]
FILES = ["x.py", "y.py", "ab.py", "X1.py", "#z.py"]
PIECES = [
    "*",
    "**",
    "a",
    "b",
    "c",
    "*.py",
    "x.py",
    "?.py",
    "[xy].py",
    "[!x]*",
    "a*",
    "gen.py",
    "B c",
    "x1.py",
]
PIECES += ["\\#z.py", "[", "*b", "[[:upper:]]*"]


def found(root, **given):
    finder = Finder(root, settings.Settings().updated(given, "the test"))
    return sorted(Path(source.name).relative_to(root).as_posix() for source in finder.find())


def random_patterns(rng):
    def pattern():
        body = "/".join(rng.choices(PIECES, k=rng.choice([1, 1, 1, 2, 3])))
        return rng.choice(["", "", "!"]) + rng.choice(["", "", "/"]) + body + rng.choice(["", "", "/", " "])

    return "".join(pattern() + rng.choice(["\n", "\r\n"]) for _ in range(rng.randint(0, 4))).encode()


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_the_files_found_are_those_that_git_sees(files, monkeypatch):
    root = files({f"repo/{folder}{name}": "" for folder in FOLDERS for name in FILES}) / "repo"
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(root.parent / "config"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")

    def git(*arguments):
        return subprocess.run(["git", *arguments], cwd=root, capture_output=True, check=True).stdout.decode()

    git("init", "-q", "--template=")
    git("config", "--global", "core.excludesFile", str(root.parent / "ignore"))
    git("add", "a/b/y.py", "ab.py")
    (root / ".git/info").mkdir()
    lists = [root / folder / ".gitignore" for folder in ("", "a", "a/b")]
    for seed in range(int(os.environ.get("IGNORE_SEEDS", 150))):
        rng = Random(seed)
        for file in [*lists, root / ".git/info/exclude", root.parent / "ignore"]:
            file.write_bytes(random_patterns(rng))
        seen = git("ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
        assert found(root) == sorted(name for name in seen if name.endswith(".py")), seed


def test_a_list_that_ignores_all_but_folders_and_python_loses_no_folder(files):
    root = files({".gitignore": "*\n!*/\n!*.py", "a.py": "", "src/deep/b.py": "", "src/c.pli": ""})
    assert found(root) == ["a.py", "src/deep/b.py"]


def test_an_inner_repository_has_its_own_rules(files):
    root = files({".git/HEAD": "", ".gitignore": "a.py", "a.py": "", "lib/.git/HEAD": "", "lib/a.py": ""})
    assert found(root) == ["lib/a.py"]


def test_a_repository_may_say_that_letter_case_is_ignored(files):
    root = files(
        {".git/config": "[core]\nignorecase = true", ".gitignore": "gen/", "GEN/a.py": "", "b.py": ""}
    )
    assert found(root) == ["b.py"]


def test_patterns_in_settings_take_backslashes_and_the_systems_view_of_letter_case(files):
    root = files({"GEN/A.PLI": "", "GEN/B.PLI": "", "Old/C.PLI": ""})
    rest = [] if ignores.CASE_IS_IGNORED else ["Old/C.PLI"]
    assert found(root, exclude=["GEN\\A.PLI", "old\\"]) == ["GEN/B.PLI", *rest]


def test_a_file_renamed_to_another_letter_case_is_never_found_under_its_old_name(files):
    root = files({"src/PAY.pli": PLI})
    sources = Finder(root, settings.Settings()).find(root / "src/Pay.pli")
    assert [Path(source.name).name for source in sources] == ["PAY.pli"] * discovery.CASE_IS_IGNORED


def test_a_folder_that_we_wrote_is_read_only_when_named(files):
    ours = {"aug/manifest.json": json.dumps({"format": 1, "run": {}}), "aug/programs/p.py": PYTHON}
    root = files({**ours, "a.py": PYTHON, "web/manifest.json": '{"format": 1}', "web/b.py": PYTHON})
    index = index_of(root)
    assert names(index, root) == ["a.py", "web/b.py"]
    assert index.skipped["folders that Branchline wrote"] == 1
    assert names(index_of(root / "aug"), root) == ["aug/programs/p.py"]


def test_of_a_named_output_folder_only_the_accepted_rows_count(files):
    row = json.dumps({"text": PYTHON})
    root = files({"manifest.json": '{"format": 1, "run": {}}', "programs.jsonl": row, "rejected.jsonl": row})
    assert index_of(root).totals("python").files == 1


def test_a_named_file_in_another_language_is_skipped_and_not_misread(files):
    root = files({"a.py": PYTHON, "b.pli": PLI})
    index = index_of(root / "a.py", root / "b.pli", language="python")
    assert (names(index, root), index.skipped) == (["a.py"], {"other files": 1})
