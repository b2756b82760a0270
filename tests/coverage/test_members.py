"""`%INCLUDE`: which file a name finds, and that the index follows its changes."""

from random import Random

import pytest

from branchline import settings
from branchline.coverage.parallel import read_sources
from branchline.coverage.reading import SourceFile
from branchline.processes import Workers
from tests.coverage.indexing import index_of

PROGRAM = " T: PROC;\n %INCLUDE REC;\n DCL N FIXED DEC(5);\n N = A;\n END T;\n"
TEXT, BITS = " DCL A CHAR(5);\n", " DCL A BIT(8);\n"


def summary_of(index, file):
    return index.entries[str(file)].summary


@pytest.fixture
def typed(files):
    """The program's summary when A is text, bits, or of unknown type."""
    root = files(
        {"0/p.pli": PROGRAM, "0/rec.inc": TEXT, "1/p.pli": PROGRAM, "1/rec.inc": BITS, "2/p.pli": PROGRAM}
    )
    found = [summary_of(index_of(root / name), root / name / "p.pli") for name in "012"]
    assert found[0] != found[1] != found[2] != found[0]
    return dict(zip((TEXT, BITS, None), found))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("src/REC.inc", "other/REC.inc"),
        ("src/copy/Rec.cpy", "other/REC.inc"),
        ("other/REC.inc", "src/REC.pli"),
        ("../syslib/REC", "src/copy/REC.inc"),
        ("src/REC.inc", "../syslib/REC"),
    ],
)
def test_the_nearest_member_is_found(files, typed, first, second):
    setting = {"w/branchline.toml": "include_folders = ['../syslib']", "syslib/OTHER": ""}
    root = files({**setting, "w/src/p.pli": PROGRAM, f"w/{first}": TEXT, f"w/{second}": BITS}) / "w"
    assert summary_of(index_of(root), root / "src/p.pli") == typed[TEXT]


def test_a_named_file_finds_the_members_beside_it_which_are_not_counted(tmp_path, typed):
    index = index_of(tmp_path / "0/p.pli")
    assert (index.summaries["pli"], index.totals("pli").files) == (typed[TEXT], 1)


def test_a_program_does_not_include_itself_and_missing_members_are_counted(files, branchline):
    files({"rec.pli": PROGRAM, "b.pli": " %INCLUDE HERE;\n %INCLUDE REC2;\n", "here.inc": TEXT})
    done = branchline("coverage", ".", "--format", "json")
    result = done.json()["languages"]["pli"]
    assert (result["members"], result["missing_members"], result["errors"]) == (3, ["REC", "REC2"], [])
    assert "not found: 2 of 3" in done.stderr


def test_after_any_changes_of_members_a_cached_index_equals_a_fresh_one(files):
    root = files({"p.pli": PROGRAM, "long.py": "\n" * 6000})
    rng = Random(0)
    for turn in range(30):
        file = root / rng.choice(["rec.inc", "copy/REC.inc", "copy/inner.inc"])
        if text := rng.choice([TEXT, BITS, " %INCLUDE INNER;\n", " %INCLUDE REC;\n", None]):
            files({file: text + "\n" * turn})
        else:
            file.unlink(missing_ok=True)
        assert index_of(root, cached=True).summaries == index_of(root).summaries


def test_an_editors_text_stands_for_the_member_and_names_its_includers(tmp_path, typed):
    index, program, member = index_of(tmp_path / "0"), tmp_path / "0/p.pli", str(tmp_path / "0/rec.inc")
    source = SourceFile(str(program), "pli", settings.SourceFormat())
    assert index.includers(member) == [str(program)] and index.is_current(source)
    index.members.hold(member, BITS)
    assert not index.is_current(source)
    [[(_, entry)]] = read_sources([source], Workers(1), index.members)
    assert entry.summary == typed[BITS]


def test_a_cluster_is_sent_the_members_that_a_file_turns_out_to_need(files, typed):
    distributed = pytest.importorskip("distributed")
    root = files({"w/p.pli": PROGRAM, "w/rec.inc": " %INCLUDE INNER;\n", "w/inner.inc": TEXT}) / "w"
    local = index_of(root)
    with (
        distributed.LocalCluster(
            n_workers=1, processes=False, protocol="tcp://", host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        Workers(scheduler=cluster.scheduler_address) as workers,
    ):
        assert local.survey.index(workers, cached=False).entries == local.entries
