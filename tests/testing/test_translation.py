import json
import re
import shutil

import pytest

from tests.testing.conftest import PYTHON

JAVA = """```java
public class Main {{
    public static void main(String[] arguments) {{
        var input = new java.util.Scanner(System.in);
        int a = input.nextInt(), b = input.nextInt();
        System.out.println({});
    }}
}}
```"""


@pytest.fixture
def translate(branchline, mock_llm, tmp_path):
    def run(*arguments, to="python", tool=PYTHON + " {}", **how):
        llm = ("--llm-url", mock_llm.url, "--llm-model", "tiny")
        done = branchline(
            "translate", "set", "--to", to, "--with", tool, *llm, "--out", "out", *arguments, **how
        )
        pairs = tmp_path / "out/pairs.jsonl"
        done.pairs = [json.loads(line) for line in pairs.read_text().splitlines()] if pairs.exists() else []
        return done

    return run


def echo(messages):
    """The original program, as the answer."""
    return re.search(r"(?s)```.*?```", messages[0]["content"])[0]


@pytest.mark.skipif(not shutil.which("java"), reason="needs a JDK")
def test_a_mismatch_on_a_case_that_the_llm_never_saw_goes_back_for_repair(write_set, translate, mock_llm):
    [row] = write_set(texts=["a = int(input())\nb = int(input())\nprint((b - 2 * a) // 2)\n"])
    answers = [JAVA.format("(b - 2 * a) / 2"), JAVA.format("Math.floorDiv(b - 2 * a, 2)")]
    mock_llm.reply = lambda messages: answers[len(messages) // 2]
    [pair] = translate(to="java", tool="java {}").pairs
    assert pair == {**row, "to": "java", "translation": answers[1][8:-3]}
    assert "5\n5" not in mock_llm.requests[0]["messages"][0]["content"]
    assert "is '-2', and should be '-3'" in mock_llm.requests[1]["messages"][-1]["content"]


def test_only_agreeing_pairs_are_kept_and_the_construct_that_fails_is_named(write_set, translate, mock_llm):
    rows = write_set(16)
    mock_llm.reply = lambda messages: echo(messages).replace("<=", "<")
    done = translate("--repairs", 1)
    bad = sum("<=" in row["text"] for row in rows)
    assert [pair["id"] for pair in done.pairs] == [row["id"] for row in rows if "<=" not in row["text"]]
    assert f": {bad} of {bad} fail" in done.stdout
    paid = len(mock_llm.requests)
    assert translate("--repairs", 1).stdout == done.stdout
    assert len(mock_llm.requests) == paid


def test_a_stopped_run_goes_on_and_a_mended_command_pays_for_nothing_again(write_set, translate, mock_llm):
    write_set(4)
    mock_llm.reply = lambda messages: 429
    assert "scripted failure 429" in translate(status=2).stderr
    mock_llm.reply = echo
    mock_llm.requests.clear()
    assert (
        "2 are left" in translate("--max-requests", 2, "--repairs", 0, tool=PYTHON + " x {}", status=1).stderr
    )
    assert len(translate().pairs) == len(mock_llm.requests) == 4


def test_a_set_without_cases_and_a_folder_of_another_run_are_refused(write_set, translate, mock_llm):
    write_set(1, with_cases=False)
    assert "augment --run-with" in translate(status=2).stderr
    write_set(1)
    mock_llm.reply = echo
    kept = translate().pairs
    assert translate(to="ruby", status=2).pairs == kept != []
