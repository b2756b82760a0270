import json
from pathlib import Path

import pytest

from branchline.processes.commands import CommandResult
from branchline.testing.blame import Spectrum
from branchline.testing.constructs import Construct
from branchline.testing.verdicts import failure_in, same_way
from tests.conftest import EXAMPLES
from tests.testing.conftest import PYTHON, printed

REWRITER = f'{PYTHON} "{Path(__file__).with_name("faulty_tool.py")}" {{}}'
REFERENCE = ("--run-with", PYTHON + " {}")


def holding(rows, text):
    return [row["id"] for row in rows if text in row["text"]]


def test_each_planted_fault_gets_its_group_its_construct_and_a_short_program(write_set, branchline):
    rows = write_set()
    result = branchline("test", "set", "--with", REWRITER, *REFERENCE, "--format", "json", status=1).json()
    [crash] = (group for group in result["groups"] if "cannot lift" in group["message"])
    [boundary] = (group for group in result["groups"] if group is not crash)
    assert (crash["construct"], crash["ids"]) == ("lambda", holding(rows, "lambda"))
    assert "<=" in boundary["construct"]
    assert boundary["ids"] == [each for each in holding(rows, "<=") if each not in crash["ids"]]
    assert result["failed"] == crash["count"] + boundary["count"] == len(rows) - result["passed"]
    for group, part in ((crash, "lambda"), (boundary, "<=")):
        assert part in group["reduced"]
        assert group["reduced"].count("\n") <= 2
        printed(group["reduced"], group["stdin"])


def test_a_rare_fault_is_found_behind_one_that_every_program_has(write_set, branchline, files):
    files({"tool.py": "import sys\nexec(open(sys.argv[1]).read().replace('//', '%').replace('>>', '<<'))"})
    write_set(
        texts=[
            f"a = int(input())\nprint({n} // a)\n" + "print(a >> 1)\n" * (n % 3 == 0) for n in range(30, 36)
        ]
    )
    done = branchline(
        "test", "set", "--with", PYTHON + " tool.py {}", *REFERENCE, "--format", "json", status=1
    )
    common, rare = done.json()["groups"]
    assert "//" in common["construct"]
    assert ">>" in rare["construct"]


def test_without_a_reference_a_wrong_output_is_blamed_but_not_reduced(write_set, branchline, tmp_path):
    write_set()
    text = branchline("test", "set", "--with", REWRITER, "-o", "report.html", status=1).stdout
    assert "wrong output: line" in text
    assert "Not reduced: only --run-with" in text
    [tally] = (line.removeprefix("lambda: ") for line in text.splitlines() if line.startswith("lambda: "))
    assert (tmp_path / "report.html").read_text("utf-8").count(tally.removesuffix(" fail")) > 1


def test_a_set_without_cases_is_judged_by_exit_status_in_any_language(write_set, branchline, files):
    files({"tool.py": "import sys\nsys.exit('no loops' if 'WHILE' in open(sys.argv[1]).read() else 0)"})
    head = " P: PROC OPTIONS(MAIN);\n DCL N FIXED BIN INIT(3);\n DCL M FIXED BIN INIT(0);\n"
    loops = ["DO WHILE (N > 0)", "DO M = 1 TO N", "DO UNTIL (N < 1)"]
    bodies = [
        f" {loop};\n   N = N - {step};\n   PUT LIST(N, M);\n END;\n" for loop in loops for step in (1, 2)
    ]
    write_set(texts=[f"{head}{body} END P;\n" for body in bodies], language="pli", with_cases=False)
    done = branchline(
        "test", "set/programs.jsonl", "--with", PYTHON + " tool.py {}", "--format", "json", status=1
    )
    [group] = done.json()["groups"]
    assert (group["ids"], group["message"]) == (["p0", "p1"], "exit status 1: no loops")
    assert "WHILE" in group["construct"].upper()
    assert group["reduced"].count("\n") <= 6


def test_a_users_grammar_is_reduced_by_tokens(write_set, branchline, files):
    files({"tool.py": "import sys\nsys.exit('null' in open(sys.argv[1]).read())"})
    write_set(texts=["[1, 2]", '[1, {"a": null}, true]', '{"b": true}'], language="json", with_cases=False)
    command = ("test", "set", "--with", PYTHON + " tool.py {}", "--format", "json")
    assert "--grammar" in branchline(*command, status=2).stderr
    [group] = branchline(*command, "--grammar", EXAMPLES / "json/json.lark", status=1).json()["groups"]
    assert "null" in group["construct"]
    assert len(group["reduced"]) <= len('{"a": null}')


def test_a_good_tool_passes_and_one_that_hangs_fails(write_set, branchline):
    write_set(2)
    assert branchline("test", "set", "--with", PYTHON + " {}").stdout == "2 passed, 0 failed.\n"
    branchline("test", "set", "--with", PYTHON + " -m ast {}", "--ignore-output")
    hangs = PYTHON + ' -c "import time; time.sleep(60)" {}'
    assert (
        "no result in 0.2 s" in branchline("test", "set", "--with", hangs, "--timeout", 0.2, status=1).stdout
    )


@pytest.mark.parametrize("output", ["set/programs.jsonl", "tool.py"])
def test_the_report_replaces_neither_the_set_nor_the_tool(write_set, branchline, files, output):
    write_set(1)
    files({"tool.py": ""})
    done = branchline("test", "set", "--with", PYTHON + " tool.py {}", "-o", output, status=2)
    assert "is read by this command" in done.stderr


def test_a_bad_row_is_named(branchline, files):
    files({"rows.jsonl": json.dumps({"language": "python", "text": "", "cases": [{"stdin": 1}]})})
    assert "rows.jsonl:1 needs" in branchline("test", "rows.jsonl", "--with", "x {}", status=2).stderr


def test_line_ends_make_no_difference(write_set, branchline):
    write_set(texts=["print('a\\r\\r')\nprint('b\\r')\n"])
    branchline("test", "set", "--with", PYTHON + " {}")


def test_messages_that_differ_only_by_quoting_their_programs_are_the_same_failure():
    def failing(said, text):
        return failure_in(CommandResult(1, "exit status 1", "", said, 0), "", None), text

    first = failing("error: cannot parse 3:7: total = price", "total = price")
    assert same_way(*first, *failing("error: cannot parse 12:1: del rows", "del rows"))
    assert not same_way(*first, *failing("error: out of registers", "del rows"))


def groups_for(branchline, files, replaced, by):
    files({"tool.py": f"import sys\nexec(open(sys.argv[1]).read().replace({replaced!r}, {by!r}))"})
    tool = PYTHON + " tool.py {}"
    return branchline("test", "set", "--with", tool, *REFERENCE, "--format", "json", status=1).json()[
        "groups"
    ]


def test_a_fault_inside_a_method_is_lifted_out_of_its_class(write_set, branchline, files):
    method = (
        "    def halves(self, count):\n        for step in (1, 3):\n            yield count // self.size\n"
    )
    head = "class Batch:\n    def __init__(self, size):\n        self.size = size\n\n"
    write_set(texts=[f"{head}{method}print(list(Batch(2).halves(int(input()))))\n", "print(input() * 2)\n"])
    [group] = groups_for(branchline, files, "//", "/")
    assert "//" in group["construct"] and "class" not in group["reduced"]


def test_one_cause_is_preferred_to_a_bystander_for_each_failure():
    cause, first, second, usual = (Construct(name, 1) for name in "abcd")
    failing = [{cause: 1, first: 1, usual: 1}, {cause: 1, second: 1, usual: 1}]
    passing = [{usual: 1, Construct(str(at), 1): 1} for at in range(60)] + [{cause: 1}] * 3
    spectrum = Spectrum(passing, failing)
    assert spectrum.common_cause({first: 1, second: 1}, [cause, usual]) == cause
    assert spectrum.common_cause({first: 1, second: 1}, [usual]) is None
