import os

import pytest

from tests.conftest import EXAMPLES

PAPER = {"g.lark": 'start: "a" "b"* "c"? "d"+', "in/one.txt": "abdd\n"}


def test_the_papers_example_through_a_users_grammar(files, branchline):
    files({**PAPER, "in/two.txt": "abx"})
    result = branchline("coverage", "in", "--grammar", "g.lark", "--format", "json").json()["languages"]["g"]
    assert (result["files"], result["nodes"], result["covered"]) == (2, 16, 5)
    assert [node["label"] for node in result["rules"]["start"] if node["count"]] == ["a", "b", "ε", "d", "d"]
    assert [(error["line"], error["message"][:3]) for error in result["errors"]] == [(1, "'x'")]


def test_the_examples_have_no_errors_in_either_language(branchline):
    done = branchline("coverage", EXAMPLES / "pli", EXAMPLES / "python", "--format", "json")
    for result in map(done.json()["languages"].get, ("pli", "python")):
        assert result["errors"] == []
        assert 0 < result["covered"] < result["nodes"]
    assert done.stderr.count("no errors") == 2


def test_text_goes_to_an_ascii_terminal_and_a_threshold_sets_the_status(files, branchline):
    files({"a b/é.py": "x = (\n[red]y = 1\n"})
    done = branchline("coverage", "a b", "--fail-under", 50, status=1, env={"PYTHONIOENCODING": "ascii"})
    assert done.stdout.startswith("Python")
    assert f"a b{os.sep}\\xe9.py:1: " in done.stdout
    assert "under 50%" in done.stderr


def test_paths_lists_the_biggest_gaps_first(files, branchline):
    files(PAPER)
    done = branchline("paths", "in", "--grammar", "g.lark", "-k", 3, "--format", "json")
    assert [path["new_nodes"] for path in done.json()["languages"]["g"]["paths"]] == [7, 3, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing"], "missing does not exist"),
        (["-"], "standard input is not read"),
        (["in"], "holds no source"),
        (["in", "--grammar", "in/one.txt"], "is not a usable grammar"),
        (["in", "--grammar", "none.lark"], "cannot read"),
        (["in", "--language", "cobol"], "there is no language 'cobol'"),
        (["in", "--grammar", "Json.g4"], "ANTLR grammars are not read"),
        (["in", "--dialect", "2.7"], "a Python version from"),
        (["in", "--grammar", "g.lark", "-I", "copy"], "copy does not exist"),
        ([], "give a PATH"),
        (["in", "--grammar", "g.lark", "-n", 0], "from 1 to 16"),
    ],
)
def test_a_wrong_call_gets_one_line_and_status_2(files, branchline, arguments, message):
    files(PAPER)
    done = branchline("coverage", *arguments, status=2)
    assert message in done.stderr
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)


def test_the_suffix_of_the_output_picks_its_format_and_a_fault_names_that_file(files, branchline):
    root = files(PAPER)
    branchline("coverage", "in", "--grammar", "g.lark", "-o", "new/r.HTML")
    assert (root / "new/r.HTML").read_text("utf-8").lower().startswith("<!doctype html>")
    done = branchline("coverage", "in", "--grammar", "g.lark", "-o", "g.lark/r.txt", status=2)
    assert "branchline: cannot write g.lark" in done.stderr and "Errno" not in done.stderr


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links")
def test_a_loop_of_links_is_a_wrong_call(tmp_path, branchline):
    (tmp_path / "a.py").symlink_to("a.py")
    for command in (["tokens"], ["augment", "--out", "set"]):
        assert "a.py" in branchline(*command, "a.py", status=2).stderr


def test_a_misspelt_rule_gets_the_nearest(files, branchline):
    files(PAPER)
    done = branchline("paths", "in", "--grammar", "g.lark", "--exclude-rule", "stat", status=2)
    assert "did you mean start?" in done.stderr


def test_a_module_in_the_current_folder_is_never_imported_by_a_worker(files, branchline):
    hostile = "open('ran', 'w')"
    big = {f"big{number}.py": f"x = {'a' * 500_000!r}" for number in range(4)}
    root = files({**big, **dict.fromkeys(["random.py", "pickle.py", "signal.py", "branchline.py"], hostile)})
    assert (
        branchline("coverage", ".", "--jobs", 2, "--format", "json").json()["languages"]["python"]["files"]
        == 8
    )
    assert not (root / "ran").exists()


@pytest.mark.parametrize(
    ("rules", "options"),
    [
        ('loop\nloop: "(" loop ")"', []),
        ('pair\npair: KEY ":" pair?\nKEY: /[a-c]+/', ["--exclude-rule", "KEY"]),
        ('INDENT "y"\n%declare INDENT', []),
    ],
)
def test_what_a_users_grammar_cannot_derive_is_left_out_and_the_rest_is_written(
    files, branchline, rules, options
):
    files({"g.lark": f'start: "x" | "z" | {rules}', "in/good.txt": "x", "in/bad.txt": "?"})
    done = branchline("coverage", "in", "--grammar", "g.lark", *options)
    assert "1 of 2 nodes" in done.stdout and "'?' does not fit the grammar" in done.stdout
    assert "100.0%" in branchline("augment", "in", "--grammar", "g.lark", "--out", "set", *options).stdout
