import json

import pytest

from branchline.errors import BranchlineError
from tests.conftest import EXAMPLES
from tests.coverage.indexing import index_of

BOTH = [EXAMPLES / "pli", EXAMPLES / "python"]
FORMAT_1 = {
    "format": 1,
    "languages": {
        "python": {
            "files": 2,
            "lines": 9,
            "statements": 7,
            "dialect": "3.11",
            "keys": [
                [["module"], "block", ["pass_stmt"], 2],
                [[], "retired_stmt", ["RETIRE"], 3],
                [["retired.site"], "block", ["retired_stmt"], 4],
                [[], "#retired", ["7"], 1],
            ],
            "construct_files": {"retired": 1},
            "statement_keys": [[[0, 1], 2]],
        },
        "cobol": {"keys": []},
    },
}


def test_a_profile_stands_for_its_code_on_either_side(files, branchline):
    root = files({"train/a.py": "x = 1", "train/b.pli": " A = 1;"})
    branchline("coverage", *BOTH, "-o", "p.profile.json")

    def results(*arguments):
        found = branchline("coverage", *arguments, "--format", "json").json()["languages"]
        for result in found.values():
            result["gaps"] = [gap | {"example": None} for gap in result["gaps"]]
            del result["against"], result["members"], result["missing_members"]
        return found

    assert results("p.profile.json") == results(*BOTH)
    code = [word for folder in BOTH for word in ("--against", folder)]
    assert results("train", "--against", "p.profile.json") == results("train", *code)
    again = branchline("coverage", "p.profile.json", "--format", "profile").stdout
    assert again == (root / "p.profile.json").read_text("utf-8")


def test_a_profile_holds_no_name_literal_comment_or_path(files, branchline):
    pli = """ ZQPROC: PROC; /* zq */ %INCLUDE ZQMEMBER; DCL ZQNAME CHAR(8) INIT('zq'); N = 918273;
 EXEC CICS SEND MAP('ZQMAP') ZQOPTION; EXEC SQL SELECT ZQA INTO :ZQNAME FROM ZQTABLE; CALL ZQSUB; END;"""
    python = "import zqmodule\n@zqmodule.zq\ndef __zq__(zq='zq'):  # zq\n    return f'{zq:zq}', 918273\n"
    files({"zqfolder/zq.pli": pli, "zqfolder/zq.py": python})
    profile = branchline("coverage", "zqfolder", "--format", "profile").stdout
    assert set(json.loads(profile)["languages"]) == {"pli", "python"}
    assert "zq" not in profile.lower() and "918273" not in profile


def test_a_profile_of_another_grammar_loads_and_says_what_no_longer_counts(files):
    index = index_of(files({"old.profile.json": json.dumps(FORMAT_1)}) / "old.profile.json", detailed=True)
    assert index.summaries["python"] == {
        (("module",), "block", ("pass_stmt",)): 2,
        ((), "#retired", ("7",)): 1,
    }
    assert sorted(index.skipped.values()) == [1, 7]


def test_a_baseline_kept_beside_the_code_is_not_counted_with_it(files):
    root = files({"a.py": "x = 1", "old.profile.json": json.dumps(FORMAT_1)})
    assert index_of(root).totals("python").files == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (json.dumps(FORMAT_1)[:-40], "not a whole profile"),
        (json.dumps(FORMAT_1).replace("3]", '"3"]'), "not a whole profile"),
        ("[]", "not a whole profile"),
        ('{"format": 2}', "reads profiles of format 1"),
    ],
)
def test_a_damaged_or_newer_profile_is_refused(files, text, message):
    with pytest.raises(BranchlineError, match=message):
        index_of(files({"p.profile.json": text}) / "p.profile.json")
