import gzip
import json
from collections import Counter
from datetime import date, datetime, timedelta
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from branchline.errors import BranchlineError
from branchline.execution.compare import same_value
from branchline.execution.examples import Example
from branchline.execution.literals import NotALiteral, read_literal
from branchline.execution.tasks import read_tasks

ROW = json.dumps({"id": "é", "examples": [{"input": "('é',)", "output": "[1]"}]}, ensure_ascii=False)
ATOMS = (
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=5) | st.dates()
) | (st.fractions() | st.decimals(allow_nan=False) | st.timedeltas())


@given(
    st.recursive(
        ATOMS, lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(ATOMS, inner), max_leaves=6
    )
)
def test_the_repr_of_plain_data_reads_back(value):
    assert repr(read_literal(repr(value))) == repr(value)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("date(2020, 1, day=2)", date(2020, 1, 2)),
        ("dt.datetime(2020, 1, 2, 3)", datetime(2020, 1, 2, 3)),
        ("timedelta(hours=-1)", timedelta(hours=-1)),
        ("Decimal('1.10')", Decimal("1.10")),
        ("list(range(3))", [0, 1, 2]),
        ("set()", set()),
        ("dict(**{'a': 1}, b=2)", {"a": 1, "b": 2}),
        ("date(*(2020, 1), 2)", date(2020, 1, 2)),
        ("Counter('aab')", Counter(a=2, b=1)),
        ("10**3 + 1", 1001),
        ("'ab' * 2", "abab"),
    ],
)
def test_pure_constructors_and_small_sums_are_read(text, value):
    assert read_literal(text) == value


@pytest.mark.parametrize(
    "text",
    [
        *(
            "x",
            "open('a')",
            "[x for x in 'a']",
            "date.today()",
            "date(2020, 13, 1)",
            "{[1]}",
            "{**{}}",
            "1 +",
        ),
        *(
            "list(range(10**12))",
            "9**9**9",
            "[0] * 10**9",
            "[[0] * 10**4] * 10**4",
            "Fraction('1e999999999')",
        ),
        *("[" * 5000, "0x" + "f" * 5000),
    ],
    ids=lambda text: text[:24],
)
def test_anything_else_is_refused_unrun(text):
    with pytest.raises(NotALiteral):
        read_literal(text)


@pytest.mark.parametrize(
    ("got", "expected", "same"),
    [
        (0.1 + 0.2, 0.3, True),
        (2, 2.0, True),
        ([1], [True], False),
        ([1], (1,), False),
        (10**7 + 1, 10**7, False),
    ],
)
def test_values_compare_as_the_task_files_mean_them(got, expected, same):
    assert same_value(got, expected) is same


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.jsonl", f"{ROW}\n{ROW}".encode()),
        ("a.jsonl", f"\r\n{ROW}\r\n\r\n{ROW}\r\n".encode("utf-8-sig")),
        ("a.jsonl", f"{ROW}\r{ROW}\r".encode("utf-16")),
        ("a.JSONL.GZ", gzip.compress(f"{ROW}\n{ROW}\n".encode())),
    ],
    ids=["plain", "mark", "utf-16", "gzip"],
)
def test_a_task_file_reads_the_same_however_it_was_saved(files, name, data):
    tasks = read_tasks(files({name: data}) / name)
    assert [(task.id, task.spec.examples) for task in tasks] == [("é", (Example(("é",), [1]),))] * 2


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.jsonl", f"{ROW}\n{{", "a.jsonl:2: this row is not JSON"),
        ("a.jsonl", "[1]", "a.jsonl:1: a task is an object"),
        ("a.jsonl", '{"kind": "sql", "examples": []}', "not 'sql'"),
        ("a.jsonl.gz", ROW, "a.jsonl.gz: Not a gzipped file"),
    ],
)
def test_a_fault_names_the_file_and_line(files, name, text, message):
    with pytest.raises(BranchlineError, match=message):
        list(read_tasks(files({name: text}) / name))


def test_an_example_that_cannot_be_read_is_named_and_the_rest_kept(files):
    pairs = [
        {"input": "(1,)", "output": "2"},
        {"input": "1", "output": "2"},
        {"input": "(x,)", "output": "2"},
    ]
    (task,) = read_tasks(files({"a.jsonl": json.dumps({"examples": pairs})}) / "a.jsonl")
    assert len(task.spec.examples) == 1
    assert [note.partition(":")[0] for note in task.unusable] == ["example 2", "example 3"]


@pytest.mark.parametrize("expected", [3**120, 2**190, 10**9 + 1])
def test_a_float_near_a_long_integer_is_not_that_integer(expected):
    assert not same_value(float(expected - 1), expected)
    assert same_value(3.0, 3)
