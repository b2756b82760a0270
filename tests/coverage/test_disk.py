"""A disk that fills up, and a cache that two runs share."""

import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

from branchline import cache, sources

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's file attributes")


@contextmanager
def room_for(size):
    """No file of this process, or of one that it starts, can grow past that."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("linked", [False, True])
def test_a_full_disk_leaves_the_old_file_and_no_draft_and_the_error_names_the_file(files, linked):
    file = files({"out/report.html": "old"}) / "out/report.html"
    if linked:
        os.link(file, file.parents[1] / "link")
    with pytest.raises(OSError, match=r"report\.html"), room_for(100):
        sources.write_atomically(file, b"new" * 100)
    assert [(path, path.read_text()) for path in file.parent.iterdir()] == [(file, "old")]


@pytest.mark.parametrize("content", [b"n", b"much longer"])
def test_hard_links_stay_one_file(files, content):
    root = files({"a.py": "old"})
    os.link(root / "a.py", root / "b.py")
    sources.write_atomically(root / "a.py", content)
    assert (root / "b.py").read_bytes() == content


@on_linux
def test_the_owner_and_the_extended_attributes_stay(files):
    file = files({"a.py": "old"}) / "a.py"
    owner = (1234, 1234) if os.getuid() == 0 else (os.getuid(), os.getgid())
    os.chown(file, *owner)
    try:
        os.setxattr(file, "user.note", b"kept")
    except OSError:
        pytest.skip("this file system has no extended attributes")
    sources.write_atomically(file, b"new")
    assert (file.read_text(), file.stat().st_uid, file.stat().st_gid) == ("new", *owner)
    assert os.getxattr(file, "user.note") == b"kept"


@on_linux
def test_a_file_with_the_longest_name_is_replaced_and_stays_private(tmp_path):
    file = tmp_path / ("x" * 255)
    file.touch(0o600)
    sources.write_atomically(file, b"new")
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_full_cache_keeps_what_it_had(tmp_path, monkeypatch):
    monkeypatch.setenv("BRANCHLINE_CACHE", str(tmp_path))
    cache.save("entry", "1", "small")
    with room_for(1000):
        cache.save("entry", "1", "large" * 1000)
    assert cache.load("entry", "1") == "small"


def test_augment_stopped_by_a_full_disk_goes_on_to_the_same_rows(files, branchline):
    root = files({"in/a.py": "x = 1"})
    arguments = ["augment", "in", "--count", "8", "--jobs", "1", "--out"]
    branchline(*arguments, "whole")
    rows = (root / "whole/programs.jsonl").read_bytes()
    with room_for(len(rows) // 2):
        branchline(*arguments, "cut", status=2, env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert (root / "cut/programs.jsonl").read_bytes() == rows[: len(rows) // 2]
    branchline(*arguments, "cut")
    assert (root / "cut/programs.jsonl").read_bytes() == rows


SHARING = """
import sys
from branchline import cache
# Windows refuses to open a file while it is replaced, which is only a miss.
missed = [None] if sys.platform == "win32" else []
for turn in range(150):
    cache.save("index-shared", "1", sys.argv[1] * 100_000)
    assert cache.load("index-shared", "1") in ("a" * 100_000, "b" * 100_000, *missed)
"""


def test_two_processes_on_one_cache_each_find_a_whole_entry(tmp_path, monkeypatch):
    monkeypatch.setenv("BRANCHLINE_CACHE", str(tmp_path))
    both = [subprocess.Popen([sys.executable, "-c", SHARING, letter]) for letter in "ab"]
    assert [process.wait() for process in both] == [0, 0]
    assert [path.name for path in tmp_path.iterdir()] == ["index-shared"]
