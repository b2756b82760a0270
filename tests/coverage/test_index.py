import gzip
import json
import os
import tracemalloc
from pathlib import Path

import pytest

from branchline import cache, settings, sources
from branchline.coverage import datasets
from branchline.coverage.reading import SourceFile
from branchline.errors import BranchlineError
from tests.coverage.indexing import PLI, PYTHON, index_of, names


def test_ignored_files_and_environments_are_skipped_and_counted(files):
    root = files(
        {
            ".gitignore": "build/\r\n*_pb2.py\r\n!keep_pb2.py\r\n\\\r\n",
            "src/.gitignore": "/local.py",
            "env/pyvenv.cfg": "",
            "notes.txt": "",
            **dict.fromkeys(["a.py", "build/b.py", "x_pb2.py", "keep_pb2.py", "env/lib/c.py"], PYTHON),
            **dict.fromkeys(["src/local.py", "src/deep/local.py", "node_modules/p/d.py"], PYTHON),
        }
    )
    index = index_of(root)
    assert names(index, root) == ["a.py", "keep_pb2.py", "src/deep/local.py"]
    assert index.skipped == {
        "ignored by .gitignore": 3,
        "environments and installed packages": 2,
        "other files": 3,
    }


def test_the_repositorys_ignores_hold_in_a_subfolder_unless_they_ignore_that_folder(files):
    root = files(
        {".git/HEAD": "", ".gitignore": "b.py\nout/", "src/a.py": "", "src/b.py": "", "out/c.py": ""}
    )
    assert names(index_of(root / "src"), root) == ["src/a.py"]
    assert names(index_of(root / "out"), root) == ["out/c.py"]


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links")
def test_overlapping_paths_and_links_count_a_file_once(files):
    root = files({"src/a.py": PYTHON})
    (root / "src/loop").symlink_to(root)
    (root / "same.py").symlink_to(root / "src/a.py")
    assert names(index_of(root, root / "src", root / "src/a.py"), root) == ["src/a.py"]


@pytest.mark.skipif(os.name != "posix", reason="needs links and named pipes")
def test_a_bad_file_is_an_error_that_costs_the_others_nothing(files, monkeypatch):
    monkeypatch.setattr(sources, "MAX_FILE_BYTES", 2000)
    root = files({"good.py": PYTHON, "binary.py": bytes(range(256)) * 4, "huge.py": "x = 1\n" * 400})
    (root / "dangling.py").symlink_to("/no/such/file")
    os.mkfifo(root / "pipe.py")
    index = index_of(root)
    errors = {Path(error.file).name: error.message for error in index.totals("python").errors}
    expected = {"binary.py": "binary", "huge.py": "limit", "dangling.py": "cannot read", "pipe.py": "regular"}
    assert {name: word for name, word in expected.items() if word in errors[name]} == expected
    assert index.summaries == index_of(root / "good.py").summaries


@pytest.mark.parametrize("seen_first", [False, True])
def test_a_file_that_vanishes_during_the_scan_is_no_error(files, seen_first):
    file = files({"gone.py": PYTHON}) / "gone.py"
    source = SourceFile(str(file), "python", settings.SourceFormat())
    assert not seen_first or source.size
    file.unlink()
    assert (source.read().files, source.read().errors) == (0, ())


def test_a_file_lost_to_a_lack_of_memory_is_read_again_next_time(files, monkeypatch):
    root = files({"big.py": PYTHON * 2000, "lost.py": PYTHON})

    def short(self, *how, real=SourceFile.read):
        return bytes(2**60) if self.name.endswith("lost.py") else real(self, *how)

    with monkeypatch.context() as patch:
        patch.setattr(SourceFile, "read", short)
        [error] = index_of(root, cached=True).totals("python").errors
    assert error.file.endswith("lost.py") and "memory" in error.message
    assert index_of(root, cached=True).totals("python").errors == []


def test_other_languages_include_files_are_not_pli(files):
    root = files(
        {"a.pli": PLI, "page.inc": "<?php\necho $x;\n?>\n", "REC.INC": " 2 KEY CHAR(8),\n 2 N FIXED;\n"}
    )
    assert names(index_of(root), root) == ["REC.INC", "a.pli"]


@pytest.mark.parametrize("name", ["a.py", "A.PLI"])
@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\n"), ("cp1252", "\r")])
def test_any_line_end_and_encoding_gives_the_clean_result(files, name, encoding, end):
    text = PYTHON if name == "a.py" else PLI
    root = files({f"clean/{name}": text, f"saved/{name}": text.replace("\n", end).encode(encoding)})
    clean, saved = index_of(root / "clean"), index_of(root / "saved")
    assert saved.summaries == clean.summaries
    assert saved.totals(clean.languages()[0]) == clean.totals(clean.languages()[0])


def test_host_members_are_read_through_a_setting_which_the_message_names(files):
    sources.codec("cp1047")
    records = "".join(line.ljust(80) for line in PLI.splitlines()).encode("cp1047")
    root = files({"clean/a.pli": PLI, "host/PAYROLL": records, "named/a.pli": records})
    assert "setting `files`" in index_of(root / "named").totals("pli").errors[0].message
    with pytest.raises(BranchlineError, match="setting `files`"):
        index_of(root / "host")
    rule = '[[files]]\npattern = "host/*"\nlanguage = "pli"\nencoding = "cp1047"\nrecord_length = 80'
    files({"branchline.toml": rule})
    assert index_of(root / "host").summaries == index_of(root / "clean").summaries


def test_a_warm_index_reads_only_what_changed_and_equals_a_fresh_one(files, monkeypatch):
    root = files({"big.py": PYTHON * 2000, "edited.py": "x = 1", "deleted.py": "del x"})
    index_of(root, cached=True)
    (root / "deleted.py").unlink()
    files({"edited.py": "x = y", "new.pli": PLI})
    fresh, read = index_of(root), []
    monkeypatch.setattr(
        SourceFile,
        "read",
        lambda self, *how, real=SourceFile.read: read.append(self.name) or real(self, *how),
    )
    assert index_of(root, cached=True).summaries == fresh.summaries
    assert sorted(Path(name).name for name in read) == ["edited.py", "new.pli"]


def test_a_corrupt_or_unwritable_cache_costs_only_time(files, monkeypatch, tmp_path_factory):
    root = files({"big.py": PYTHON * 2000})
    monkeypatch.setenv("BRANCHLINE_CACHE", str(tmp_path_factory.mktemp("cache")))
    expected = index_of(root, cached=True).summaries
    [file] = cache.folder().glob("index-*")
    file.write_bytes(file.read_bytes()[:-9] + b"corrupted")
    assert index_of(root, cached=True).summaries == expected
    monkeypatch.setenv("BRANCHLINE_CACHE", str(root / "big.py" / "cache"))
    assert index_of(root, cached=True).summaries == expected


def test_data_sets_count_as_their_texts_do(files):
    rows = [{"text": PYTHON}, {"text": "import os"}]
    lines = "\r\n\r\n".join(map(json.dumps, rows))
    root = files({"in/a.py": PYTHON, "in/b.py": "import os", "d.jsonl": lines.encode("utf-16")})
    files({"d.jsonl.gz": gzip.compress(lines.encode())})
    for name in ("d.jsonl", "d.jsonl.gz"):
        assert index_of(root / name).summaries == index_of(root / "in").summaries


def test_a_data_set_may_mix_languages_and_a_bad_row_is_named(files):
    rows = [{"code": PLI, "language": "PL/I"}, {"code": PYTHON, "language": "python"}, {"code": None}]
    root = files({"d.jsonl": "\n".join([*map(json.dumps, rows), "{cut off"])})
    index = index_of(root / "d.jsonl", text_field="code")
    assert [index.totals(name).files for name in ("pli", "python")] == [1, 1]
    assert [error.line for error in index.totals("pli").errors] == [3, 4]
    with pytest.raises(BranchlineError, match=r"--field \(it has: code, language"):
        index_of(root / "d.jsonl")


def test_a_row_past_the_limit_is_refused_without_being_held_in_memory(files, monkeypatch):
    monkeypatch.setattr(sources, "MAX_FILE_BYTES", 100)
    rows = [json.dumps({"text": "#" * size}) for size in (88, 89, 30_000_000, 1)]
    root = files({"d.jsonl.gz": gzip.compress("\n".join(rows).encode(), 1)})
    tracemalloc.start()
    try:
        [batch] = datasets.read_rows(root / "d.jsonl.gz", "text", "python", settings.SourceFormat())
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()
    assert [len(text) for _, text in batch.texts] == [88, 1]
    assert [error.line for error in batch.errors if "limit" in error.message] == [2, 3]


def test_large_rows_are_handed_on_a_few_at_a_time(files):
    root = files({"d.jsonl": (json.dumps({"text": "#" * 1_000_000}) + "\n") * 6})
    batches = datasets.read_rows(root / "d.jsonl", "text", "python", settings.SourceFormat())
    assert [len(batch.texts) for batch in batches] == [2, 2, 2]


def test_data_sets_joined_end_to_end_lose_no_row(files):
    part = (json.dumps({"text": PYTHON}) + "\r\n").encode("utf-8-sig")
    totals = index_of(files({"d.jsonl": part * 3 + b"\x1a"}) / "d.jsonl").totals("python")
    assert (totals.files, totals.errors) == (3, [])


def test_a_file_of_nothing_but_errors_keeps_the_first_thousand(files):
    errors = index_of(files({"a.py": "x = = 1\n" * 1200})).totals("python").errors
    assert [error.line for error in errors] == list(range(1, 1001))
