"""Data sets as Hugging Face and pandas leave them."""

import gzip
import json
import os

import pytest

from branchline.errors import BranchlineError
from tests.coverage.indexing import PLI, PYTHON, index_of

TEXTS = [PYTHON, "import os\n"]


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.fixture
def expected(files):
    return index_of(files({f"plain/{n}.py": text for n, text in enumerate(TEXTS)}) / "plain").summaries


@pytest.mark.parametrize("language", [None, "python"])
@pytest.mark.parametrize("name", ["train.json", "train.json.gz", "train.jsonl", "train.txt"])
@pytest.mark.parametrize("write", [lines, json.dumps, lambda rows: json.dumps(rows, indent=2)])
def test_lines_and_arrays_are_told_by_their_content(files, expected, name, write, language):
    data = write([{"text": text} for text in TEXTS]).encode()
    root = files({name: gzip.compress(data) if name.endswith("gz") else data})
    assert index_of(root / name, language=language).summaries == expected


@pytest.mark.parametrize("orient", ["columns", "records", "index", "split", "table"])
def test_every_orientation_of_pandas_is_read(tmp_path, expected, orient):
    frame = pytest.importorskip("pandas").DataFrame({"id": [7, 8], "text": TEXTS})
    frame.to_json(tmp_path / "d.json", orient=orient)
    assert index_of(tmp_path / "d.json").summaries == expected


def test_a_folder_of_shards_is_one_data_set_whatever_its_other_columns(files, expected):
    pyarrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    root = files({"set/README.md": "", "set/dataset_info.json": '{"features": {}}', "set/data/.keep": ""})
    for number, text in enumerate(TEXTS):
        when = pyarrow.array([2**62 + 1], pyarrow.timestamp("ns", "Nowhere/Land"))
        parquet.write_table(
            pyarrow.table({"when": when, "Text": [text]}), root / f"set/data/{number}.parquet"
        )
    assert index_of(root / "set").summaries == expected
    with pytest.raises(BranchlineError, match="it has: when, Text"):
        index_of(root / "set", text_field="code")


def test_a_data_set_saved_to_disk_in_arrow_is_read(tmp_path, expected):
    pyarrow = pytest.importorskip("pyarrow")
    table = pyarrow.table({"text": TEXTS})
    with pyarrow.ipc.new_stream(str(tmp_path / "data.arrow"), table.schema) as writer:
        writer.write_table(table)
    assert index_of(tmp_path / "data.arrow").summaries == expected


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links")
def test_a_link_into_the_hubs_cache_is_read_by_its_own_name(files, branchline):
    root = files({"blobs/9f2c": lines({"text": text} for text in TEXTS)})
    (root / "train.jsonl").symlink_to("blobs/9f2c")
    for path in ("train.jsonl", "."):
        assert "Read 2 Python files" in branchline("coverage", path).stderr


def test_null_texts_in_the_first_rows_cost_only_themselves(files, expected):
    index = index_of(files({"d.jsonl": lines({"text": text} for text in [None] * 600 + TEXTS)}) / "d.jsonl")
    assert (index.summaries, len(index.totals("python").errors)) == (expected, 600)


def test_every_row_is_read_or_counted_with_its_reason(files):
    labels = {"Python 3": PYTHON, "en": PYTHON, "Enterprise PL/I": PLI, "Java": "int x;", "Perl": "1;"}
    file = (
        files({"d.jsonl": lines({"language": key, "text": text} for key, text in labels.items())}) / "d.jsonl"
    )
    others = {"rows whose language is 'Java'": 1, "rows whose language is 'Perl'": 1}
    index = index_of(file, language="python")
    assert index.totals("python").files == 2
    assert index.skipped == {**others, "rows whose language is 'Enterprise PL/I'": 1}
    index = index_of(file)
    assert (sum(entry.files for entry in index.entries.values()), index.skipped) == (3, others)


def test_a_data_set_beside_source_files_is_reported_and_not_read(files):
    index = index_of(files({"a.py": PYTHON, "d.jsonl": lines([{"text": PYTHON}])}))
    assert index.totals("python").files == 1
    assert [reason[:9] for reason in index.skipped] == ["data sets"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("d.csv", "text\nx = 1\n", ".csv files are not read"),
        ("d.json", '[{"text": "x = 1"}, {"te', "is not JSON"),
        ("d.json", '{"name": "x"}', "name the field with --field"),
        ("d.jsonl", lines([{"text": "x", "language": "Go"}]), "only rows whose language is 'Go'"),
    ],
)
def test_what_cannot_be_read_as_rows_is_never_parsed_as_source(files, name, content, message):
    with pytest.raises(BranchlineError, match=message):
        index_of(files({name: content}) / name, language="python")
