import threading

import pytest

from branchline.errors import BranchlineError
from branchline.llm import CancelledError, Chat, ChatAnswer, Endpoint, NoAnswerError
from branchline.settings import Settings

HELLO = [{"role": "user", "content": "hello"}]
FUNCTION = "def f(x):\n    return x\n"


def chat(url, **options):
    return Chat(Endpoint.named_in(Settings(llm_url=url, llm_model="tiny", llm_key="sk-planted")), **options)


@pytest.mark.parametrize(
    ("refused", "message"),
    [
        (("max_tokens", "temperature"), "Unsupported parameter: '{}' is not supported with this model."),
        (("seed",), 'Invalid JSON payload received. Unknown name "{}": Cannot find field.'),
        (("seed",), "Extra parameters are not allowed."),
    ],
)
def test_a_refused_parameter_is_left_out_from_then_on(mock_llm, refused, message):
    mock_llm.reply = lambda messages: "hi"
    mock_llm.refuse = lambda request: next(
        (message.format(name) for name in refused if name in request), None
    )
    asked = chat(mock_llm.url)
    assert asked.ask(HELLO).text == "hi"
    mock_llm.requests.clear()
    asked.ask(HELLO)
    [request] = mock_llm.requests
    assert "{}" not in message or {"seed", "temperature", "max_tokens"} - set(request) == set(refused)


def test_an_azure_url_keeps_its_query_and_gets_its_header(mock_llm):
    chat(mock_llm.url + "/deployments/d/chat/completions?api-version=2024-10-21").ask(HELLO)
    [request] = mock_llm.requests
    assert request["path"] == "/v1/deployments/d/chat/completions?api-version=2024-10-21"
    assert request["headers"]["api-key"] == "sk-planted"


def test_reasoning_that_uses_up_the_tokens_gets_more(mock_llm):
    mock_llm.reply = lambda _: (
        "done" if mock_llm.requests[-1]["max_tokens"] > 5000 else ("<think>hm", "length")
    )
    assert chat(mock_llm.url).ask(HELLO) == ChatAnswer("done", False)


@pytest.mark.parametrize(
    "content",
    [
        f"Perhaps\n```python\ndef f(x):\n    return 'a first idea'\n```\nNo.</think>\n```\n{FUNCTION}```",
        [{"type": "thinking", "thinking": []}, {"type": "text", "text": f"```py\n{FUNCTION}```"}],
        f"```python\n{FUNCTION}```\nUse it so:\n```python\n{'print(f(1))  # 1' * 9}\n```",
        f"```python\n{FUNCTION}```\n```python\ndef test_f():\n    assert f(1) == 1, 'it is itself'\n```",
        "1. The code:\n   ```python\n   def f(x):\n       return x\n   ```",
    ],
)
def test_the_code_is_found_among_reasoning_and_examples(mock_llm, content):
    mock_llm.reply = lambda messages: content
    answer = chat(mock_llm.url).ask(HELLO)
    assert answer.code == answer.code_defining("f") == FUNCTION


def test_the_servers_message_is_shown_without_the_key(mock_llm):
    mock_llm.refuse = lambda request: "no credit for\nsk-planted"
    with pytest.raises(NoAnswerError, match=r"status 400: no credit for \[key\]$"):
        chat(mock_llm.url).ask(HELLO)


def test_a_request_to_this_machine_goes_through_no_proxy(mock_llm, monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "")
    monkeypatch.setenv("http_proxy", mock_llm.url.removesuffix("/v1"))
    monkeypatch.setenv("all_proxy", mock_llm.url.removesuffix("/v1").replace("http", "socks5"))
    chat(mock_llm.url).ask(HELLO)
    assert mock_llm.requests[0]["path"] == "/v1/chat/completions"  # a proxy is given the whole URL


@pytest.mark.parametrize(
    "url", ["http://127.0.0.1:80a0/v1", "http://127.0.0.1:808080/v1", "127.0.0.1:8080/v1"]
)
def test_a_mistyped_url_is_named(url):
    with pytest.raises(BranchlineError, match="URL must be like"):
        chat(url)


def test_a_server_that_drips_newlines_meets_the_deadline_and_can_be_cancelled(mock_llm):
    mock_llm.drips = 100_000
    with pytest.raises(NoAnswerError, match=r"did not answer in 0\.5 s"):
        chat(mock_llm.url, timeout=0.5, retries=0).ask(HELLO)
    cancel = threading.Event()
    mock_llm.reply = lambda messages: cancel.set()
    with pytest.raises(CancelledError):
        chat(mock_llm.url, timeout=9999, cancel=cancel).ask(HELLO)
