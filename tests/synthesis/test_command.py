import json
import os
import subprocess
import sys

import pytest

from branchline.errors import BranchlineError
from branchline.synthesis.files import EditableFile
from tests.conftest import EXAMPLES

SEARCH = ("--engines", "search", "--timeout", 90)
LLM = ("--engines", "llm", "--llm-model", "tiny", "--timeout", 200)
SHOUT = "# café\n# shout('ab c') -> 'AB C'\n# shout('xyz') -> 'XYZ'\ndef shout(text):\n    pass\n"


def test_the_example_files_get_bodies_that_pass_their_own_tests(branchline, files):
    text = "".join(path.read_text() for path in sorted((EXAMPLES / "synthesis").glob("*.py")))
    folder = files({"all.py": text})
    done = branchline("synthesize", "all.py", "--write", *SEARCH)
    assert done.stderr.count(": fits ") == 4
    check = "import all, doctest; all.test_even_squares();"
    check += "print(doctest.testmod(all), all.iso_date('May 1, 2000'))"
    printed = subprocess.check_output([sys.executable, "-c", check], cwd=folder, text=True)
    assert printed.startswith("TestResults(failed=0, attempted=4") and printed.endswith("2000-05-01\n")


def test_without_write_it_prints_a_diff_and_never_runs_the_file(branchline, files):
    text = SHOUT + "open('ran', 'w')\nassert shout(secret()) == 'X'\n"
    folder = files({"a.py": text})
    done = branchline("synthesize", "a.py", *SEARCH)
    assert "-    pass\n+    return text.upper()\n" in done.stdout
    assert "a.py:7: this example is not used: `secret()` is not a literal" in done.stderr
    assert os.listdir(folder) == ["a.py"] and (folder / "a.py").read_text("utf-8") == text


@pytest.mark.parametrize(
    ("header", "encoding", "newline"),
    [
        ("", "utf-8-sig", "\r\n"),
        ("", "utf-16", "\r\n"),
        ("", "cp1252", "\r"),
        ("# coding: latin-1\n", "latin-1", "\n"),
    ],
)
def test_writing_leaves_every_other_byte_alone(files, header, encoding, newline):
    data = (header + SHOUT).replace("\n", newline).encode(encoding)
    source = EditableFile.read(files({"a.py": data}) / "a.py")
    source.replace_text(source.text.replace("pass", "return 1"))
    assert source.path.read_bytes() == data.decode(encoding).replace("pass", "return 1").encode(encoding)


def test_a_file_that_changed_meanwhile_is_not_overwritten(files):
    source = EditableFile.read(files({"a.py": SHOUT}) / "a.py")
    source.path.write_text("newer")
    with pytest.raises(BranchlineError, match="changed in the meantime"):
        source.replace_text("")
    assert source.path.read_text() == "newer"


def test_several_files_are_written_and_a_syntax_error_elsewhere_is_named_and_kept(branchline, files):
    folder = files({"a.py": SHOUT + "x = (\n", "b.py": SHOUT, "c.py": "", "d.py": "def f(:\n"})
    done = branchline("synthesize", "a.py", "b.py", "c.py", "--write", *SEARCH)
    assert "a.py:6: '(' was never closed" in done.stderr
    written = SHOUT.replace("pass", "return text.upper()")
    assert [(folder / name).read_text("utf-8") for name in ("a.py", "b.py")] == [written + "x = (\n", written]
    assert "d.py:1: " in branchline("synthesize", "d.py", *SEARCH, status=2).stderr


def test_a_file_named_twice_is_written_once_and_stays_one_file(branchline, files):
    folder = files({"a.py": SHOUT})
    os.link(folder / "a.py", folder / "b.py")
    assert branchline("synthesize", "a.py", "b.py", "--write", *SEARCH).stderr.count("fits 2") == 1
    assert (folder / "b.py").samefile(folder / "a.py") and "upper" in (folder / "b.py").read_text("utf-8")


def test_a_guess_is_shown_and_not_written(branchline, files, mock_llm):
    text = "def f(a): ...\nassert f(3)\nassert not f(4)\n"
    folder = files({"a.py": text})
    mock_llm.reply = lambda _: "def f(a): return (a * 7 + 3) % 5 > (a * a + 11) % 3 + 1"
    done = branchline("synthesize", "a.py", "--write", "--llm-url", mock_llm.url, *LLM, status=1)
    assert "only a guess" in done.stderr and "% 5" in done.stderr
    assert (folder / "a.py").read_text() == text


def test_an_llm_that_talks_nonsense_is_named_for_each_function(branchline, files, mock_llm):
    files({"a.py": SHOUT + SHOUT.replace("shout", "yell")})
    mock_llm.reply = lambda _: "I would rather not."
    done = branchline("synthesize", "a.py", "--llm-url", mock_llm.url, *LLM, status=1)
    assert done.stderr.count("the LLM gave 3 answers, and none is a function that passes") == 2


def test_a_tasks_name_parameters_and_description_are_used(branchline, files):
    examples = [{"input": f"({age},)", "output": repr(age >= 18)} for age in (17, 18, 40, 3)]
    task = {
        "name": "is_adult",
        "parameters": ["age"],
        "description": "True from 18 on.",
        "examples": examples,
    }
    files({"t.jsonl": json.dumps(task)})
    row = branchline("synthesize", "--tasks", "t.jsonl", *SEARCH).json()
    scope = {}
    exec(row["program"], scope)
    assert row["entry"] == "is_adult" and [scope["is_adult"](age=age) for age in (4, 19)] == [False, True]


def test_typed_examples_print_a_module(branchline):
    done = branchline(
        "synthesize", "-e", "last('ab cde') == 'cde'", "-e", "last('x yy zzzz') -> 'zzzz'", *SEARCH
    )
    scope = {}
    exec(done.stdout, scope)
    assert scope["last"]("one two three") == "three"


def test_a_contradiction_or_a_file_without_examples_exits_with_1(branchline, files):
    files({"a.py": "def f(a): pass\n"})
    assert "no function has both" in branchline("synthesize", "a.py", *SEARCH, status=1).stderr
    assert (
        "but 2 at example 1"
        in branchline("synthesize", "-e", "f(1) == 2", "-e", "f(1) == 3", *SEARCH, status=1).stderr
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "give one of"),
        (("gone.py",), "cannot read gone.py"),
        (("-e", "f(1) == 1", "--engines", "x"), "--engines takes"),
    ],
)
def test_a_wrong_call_exits_with_2(branchline, arguments, message):
    assert message in branchline("synthesize", *arguments, status=2).stderr


def test_tasks_print_a_line_each_and_the_benchmark_tells_fits_from_right(branchline, files):
    def pairs(*rows):
        return [{"input": given, "output": wanted} for given, wanted in rows]

    shout = pairs(("('ab c',)", "'AB C'"), ("('xyz',)", "'XYZ'"))
    tasks = [
        {"id": "right", "kind": "function", "examples": shout, "hidden": pairs(("('q',)", "'Q'"))},
        {"id": "fits", "kind": "function", "examples": shout, "hidden": pairs(("('q',)", "'other'"))},
        {
            "id": "script",
            "kind": "stdio",
            "examples": pairs(("31 400\n", "431\n"), ("1050 7\n", "1057\n"), ("88 88\n", "176\n")),
        },
        {"id": "none", "kind": "function", "examples": pairs(("(1,)", "2"), ("(1,)", "3"))},
    ]
    folder = files({"t.jsonl": "".join(json.dumps(task) + "\n" for task in tasks)})
    rows = [
        json.loads(line)
        for line in branchline("synthesize", "--tasks", "t.jsonl", *SEARCH).stdout.splitlines()
    ]
    assert [(row["id"], row["entry"], bool(row["program"])) for row in rows] == [
        ("right", "f", True),
        ("fits", "f", True),
        ("script", None, True),
        ("none", None, False),
    ]
    benchmark = [
        sys.executable,
        EXAMPLES.parent / "benchmarks" / "synthesis.py",
        folder / "t.jsonl",
        *map(str, SEARCH),
    ]
    assert "| t | search | 4 | 3 | 3 | 2 (50%) | 67% |" in subprocess.check_output(benchmark, text=True)


def test_an_llm_gets_the_signature_docstring_and_examples_and_no_more(branchline, files, mock_llm):
    stub = 'def vowels(word: Text) -> int:\n    "Count them."\n    # PLANTED\n'
    folder = files(
        {"PLANTED.py": f"KEY = 'PLANTED'\n{stub}assert vowels('abe') == 2\nassert vowels('x') == 0\n"}
    )
    right = "def vowels(word: Text):\n    hits = [c for c in word if c in 'aeiou']\n    hits.sort()\n"
    right += "    return len(hits)\nprint(vowels('a'))"
    answers = iter(["def vowels(word): return len(word)", f"Here it is:\n```python\n{right}\n```", ""])
    mock_llm.reply = lambda _: next(answers)
    done = branchline("synthesize", "PLANTED.py", "--write", "--llm-url", mock_llm.url, *LLM)
    assert "(llm, tiny" in done.stderr
    assert "    return len(hits)\nassert" in (folder / "PLANTED.py").read_text()
    sent = str(mock_llm.requests)
    assert all(part in sent for part in ("vowels(word: Text) -> int", "Count them.", "abe"))
    assert "PLANTED" not in sent


def test_a_function_with_conditions_alone_is_not_passed_over_in_silence(branchline, files):
    files({"a.py": "def f(a): ...\nassert len(f(1)) == 3\n"})
    assert (
        "f: there is no example that gives a result"
        in branchline("synthesize", "a.py", *SEARCH, status=1).stderr
    )
