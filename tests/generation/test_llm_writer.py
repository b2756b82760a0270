import time

import pytest

GOOD = "```python\nleft = 3\nwhile left:\n    left -= 1\nprint(left)\n```"
UNDEFINED = GOOD.replace("left = 3", "right = 3")
OFF_PATH = "```python\nleft = 3\nprint(left)\n```"


@pytest.fixture
def ask(augment, files, mock_llm):
    """One program, where the only gap is a `while` statement, from an LLM that answers as scripted."""
    files({"have/a.py": OFF_PATH[10:-3] + "left -= 1\nif left:\n    left -= 1\n", "want/a.py": GOOD[10:-3]})

    def run(answers, *arguments, **how):
        script = iter(answers)
        mock_llm.reply = lambda messages: reply() if callable(reply := next(script, "")) else reply
        llm = (
            "--llm-url",
            mock_llm.url,
            "--llm-model",
            "tiny",
            "--lines",
            "2:60",
            "--weight",
            "while_stmt=9",
        )
        return augment("--count", 1, *llm, *arguments, source=("have", "--against", "want"), **how)

    return run


def last_prompts(mock_llm):
    return [request["messages"][-1]["content"] for request in mock_llm.requests]


def test_a_snippet_is_completed_criticised_and_paid_for_once(ask, mock_llm, tmp_path):
    secrets = {"OPENAI_API_KEY": "secret", "OPENAI_ORG_ID": "secret", "OPENAI_CUSTOM_HEADERS": "X-A: secret"}
    [row] = ask(["while left:\n    left -= 1", f"Sure!\n{GOOD}\nEnjoy.", "OK."], env=secrets).rows
    assert (row["writer"], row["model"], row["text"]) == ("llm", "tiny", GOOD[10:-3])
    assert row["snippet"] == "while left:\n    left -= 1\n"
    assert "# Format\n\nwhile <" in last_prompts(mock_llm)[0]
    assert "secret" not in str(mock_llm.requests)
    (tmp_path / "out/programs.jsonl").write_text("")
    assert ask([]).rows == [row]
    assert len(mock_llm.requests) == 3


@pytest.mark.parametrize(
    ("bad", "finding"),
    [
        ("```python\nwhile (\n```", "line 1"),
        (UNDEFINED, "left"),
        (OFF_PATH, "does not follow the format"),
        ((GOOD[:30], "length"), "cut off"),
        (None, "empty"),
    ],
)
def test_each_kind_of_finding_goes_back_for_repair(ask, mock_llm, bad, finding):
    [row] = ask(["snippet", bad, GOOD, "OK"]).rows
    assert (row["writer"], row["attempt"], row["snippet"]) == ("llm", 1, row["text"])
    assert finding in last_prompts(mock_llm)[2]


def test_the_models_own_critique_goes_back_too(ask, mock_llm):
    [row] = ask(["snippet", GOOD, "The name is vague.", GOOD.replace("left", "tries")]).rows
    assert "The name is vague." in last_prompts(mock_llm)[3]
    assert "tries" in row["text"]


def test_a_rejected_answer_is_never_emitted_and_the_row_says_so(ask, mock_llm):
    [row] = ask([UNDEFINED] * 9).rows
    assert (row["writer"], row["model"], len(mock_llm.requests)) == ("grammar", "", 4)
    assert row["fallback"].startswith("rejected after 2 repairs")


def test_rate_limits_server_errors_and_time_outs_are_tried_again(ask):
    slow = lambda: time.sleep(4) or ""  # noqa: E731
    assert ask([429, 500, slow, "snippet", GOOD, "OK"], "--llm-timeout", 3).rows[0]["writer"] == "llm"


def test_the_cap_counts_retries_too(ask, mock_llm):
    [row] = ask([429, "snippet"], "--max-requests", 2).rows
    assert (len(mock_llm.requests), row["fallback"]) == (2, "the cap on requests was reached")


@pytest.mark.parametrize(("status", "cap"), [(400, 99), (429, 99), (429, 2)])
def test_an_endpoint_that_keeps_failing_ends_the_run_and_the_same_command_goes_on(ask, status, cap):
    done = ask([status] * 99, "--max-requests", cap, status=2)
    assert f"scripted failure {status}" in done.stderr
    assert not done.data
    assert ask(["snippet", GOOD, "OK"]).rows[0]["writer"] == "llm"


def test_a_refused_key_ends_the_run_and_is_never_shown(ask, mock_llm, tmp_path):
    done = ask([401], status=2, env={"BRANCHLINE_LLM_KEY": "sk-planted"})
    assert mock_llm.requests[0]["headers"]["authorization"] == "Bearer sk-planted"
    assert "refused the key" in done.stderr
    assert "planted" not in done.stderr + (tmp_path / "out/manifest.json").read_text()


def test_a_dry_run_shows_prompts_and_calls_and_sends_nothing(ask, mock_llm):
    assert "1 program would take 3 to 5 calls" in ask([], "--dry-run").stdout
    assert not mock_llm.requests


def test_a_real_models_answers_are_checked_like_any_other(augment, files, real_llm, branchline, tmp_path):
    files({"have/a.py": "x = 1"})
    llm = ("--llm-url", real_llm, "--llm-model", "smollm2", "--repairs", 0)
    [row] = augment("--count", 1, *llm, source=["have"]).rows
    assert row["writer"] == "llm" or row["fallback"].startswith("rejected")
    assert len(list((tmp_path / "out/answers").iterdir())) == 2
    assert "no errors" in branchline("coverage", "out/programs.jsonl").stderr
