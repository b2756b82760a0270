import inspect
import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from http.client import HTTPConnection
from pathlib import Path

import httpx
import psutil
import pytest

from branchline import __file__ as package_file
from branchline.aster.client import ModelClient
from branchline.aster.protocol import MAX_BEAM, READY, ModelRequest
from branchline.aster.words import TaskText
from branchline.cli import serve
from branchline.errors import BranchlineError
from tests.aster.conftest import LAST_WORD, spec_of

PATIENCE = 300
EXAMPLES = [{"input": "('Ada king',)", "output": "'ADA KING'"}, {"input": "('oslo',)", "output": "'OSLO'"}]


def propose(client, spec, beam, cancel=None, **rest):
    request = ModelRequest(spec, beam, PATIENCE, **rest)
    return [each.source for found in client.stream(request, cancel) for each in found]


@pytest.fixture(scope="module")
def server():
    pytest.importorskip("fastapi")
    command = [
        sys.executable,
        "-P",
        "-m",
        "branchline",
        "serve",
        "--host=127.0.0.1",
        "--port=0",
        "--threads=1",
        "--end-with-stdin",
    ]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as process:
        process.token = process.stderr.readline().split()[-1]
        process.url = process.stdout.readline().removeprefix(READY).strip()
        yield process
        # This is how it ends with its parent.
        process.stdin.close()
        assert process.wait(PATIENCE) == 0


def post(server, **request):
    headers = {"Authorization": f"Bearer {server.token}"}
    return httpx.post(f"{server.url}/propose", headers=headers, timeout=PATIENCE, trust_env=False, **request)


def test_by_default_it_is_local_and_needs_its_token(server):
    assert inspect.signature(serve.command).parameters["host"].default == "127.0.0.1"
    for token in (None, "wrong"):
        with pytest.raises(BranchlineError, match="401: the token"):
            propose(ModelClient(server.url, token), LAST_WORD, 1)


def test_examples_in_the_data_sets_form_give_candidates(server):
    found = post(server, json={"examples": EXAMPLES, "beam": 16, "seconds": PATIENCE}).json()["candidates"]
    assert ("def func_0(arg_0):\n    return arg_0.upper()\n", "func_0") in [
        (each["source"], each["entry"]) for each in found
    ]


def test_a_description_is_not_sent_to_a_model_that_reads_none(server, monkeypatch):
    sent, send = [], HTTPConnection.send
    monkeypatch.setattr(HTTPConnection, "send", lambda self, data: (sent.append(data), send(self, data)))
    assert propose(
        ModelClient(server.url, server.token), LAST_WORD, 4, text=TaskText("private", ("private",), "private")
    )
    assert b"turing" in b"".join(sent) and b"private" not in b"".join(sent)


def test_synthesize_solves_a_task_with_the_shipped_model_alone(files, branchline):
    files({"tasks.jsonl": json.dumps({"id": "loud", "kind": "function", "examples": EXAMPLES})})
    answer = branchline(
        "synthesize", "--tasks=tasks.jsonl", "--engines=aster", "--beam=16", "--timeout=300"
    ).json()
    assert answer["engine"] == "aster" and ".upper()" in answer["program"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"examples": []}, "examples"),
        ({"beam": MAX_BEAM + 1}, "beam"),
        ({"seconds": "soon"}, "seconds"),
        ({"kind": "class"}, "kind"),
        ({"examples": [{"input": "1", "output": "1"}]}, "tuple"),
        ({"examples": [{"input": "(print(1),)", "output": "1"}]}, "not a literal"),
    ],
)
def test_a_wrong_request_is_told_why(server, fields, cause):
    response = post(server, json={"examples": EXAMPLES} | fields)
    assert response.status_code == 422 and cause in response.json()["detail"]


def test_a_request_is_bounded_in_size(server):
    assert post(server, content=b" " * (2**20 + 1)).status_code == 413


@pytest.fixture(params=["server", "child"])
def client(request):
    """With the process that runs the model as `process`."""
    if request.param == "server":
        server = request.getfixturevalue("server")
        client = ModelClient(server.url, server.token)
        client.process = psutil.Process(server.pid)
    else:
        client = ModelClient(threads=1)
        client.start(wait=True)
        client.process = psutil.Process(client._local.worker.process.pid)
    with client:
        yield client


def test_concurrent_requests_each_get_their_own_answer(client):
    specs = [LAST_WORD, spec_of((2, 4), (7, 14)), spec_of((date(2020, 1, 2), "x" * 600_000), (date.min, "0"))]

    def best(spec):
        return propose(client, spec, 2)

    with ThreadPoolExecutor() as threads:
        assert list(threads.map(best, specs)) == list(map(best, specs))


@pytest.mark.parametrize("how", ["cancel", "stop reading"])
def test_the_first_candidates_come_early_and_leaving_frees_the_model(client, how):
    cancel, used = threading.Event(), client.process.cpu_times().user
    stream = client.stream(ModelRequest(LAST_WORD, MAX_BEAM, PATIENCE, widening=True), cancel)
    assert next(stream)
    if how == "cancel":
        cancel.set()
        assert sum(map(len, stream)) < MAX_BEAM // 2
    stream.close()
    # The widest beam takes the whole batch, so this one is admitted only once that has gone.
    assert propose(client, LAST_WORD, 1)
    assert client.process.cpu_times().user - used < 5


def test_a_child_that_idled_out_or_died_is_replaced_and_ends_with_its_client():
    with ModelClient(idle_minutes=0.02) as client:
        client.start()
        assert client._local.worker.process.wait(PATIENCE) == 0
        assert propose(client, LAST_WORD, 1)
        client._local.worker.process.kill()
        assert propose(client, LAST_WORD, 1)
        last = client._local.worker.process
    assert last.poll() is not None


def test_a_child_that_cannot_load_says_why(tmp_path):
    with ModelClient(weights=tmp_path / "absent") as client, pytest.raises(BranchlineError, match="absent"):
        client.start(wait=True)


def test_the_model_needs_no_extra():
    code = "import sys; sys.modules.update(dict.fromkeys(['torch', 'safetensors', 'fastapi', 'uvicorn']))"
    code += "; from branchline.aster.batcher import Batcher; print(Batcher.load(None, None).about['device'])"
    assert subprocess.check_output([sys.executable, "-P", "-c", code], text=True) == "cpu\n"


def test_without_numpy_the_message_says_how_to_get_it():
    code = (
        "import sys; sys.path += sys.argv[1:]; import branchline.aster.client as c; c.ModelClient().start()"
    )
    root = Path(package_file).parents[1]
    done = subprocess.run([sys.executable, "-I", "-S", "-c", code, root], capture_output=True, text=True)
    assert "needs numpy: run pip install ." in done.stderr.splitlines()[-1]
