"""What happens to a server, its workers and its counts when something around them dies."""

import asyncio
import json
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from tests.conftest import EXAMPLES

SOURCE = "".join(path.read_text() for path in sorted((EXAMPLES / "python").rglob("*.py")))
MANY = {f"part{number}/m.py": SOURCE.replace("from __future__", "from future") for number in range(200)}


def workers_of(server):
    try:
        return [
            child for child in server.children(True) if "branchline.processes" in " ".join(child.cmdline())
        ]
    except (psutil.Error, OSError):  # a process has ended or, on Windows, has not yet started
        return []


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def test_a_killed_worker_loses_no_file_and_requests_are_answered_meanwhile(editor, files):
    files(MANY)
    await editor.start(wait=False)
    server = psutil.Process(editor.client._server.pid)
    while not (workers := workers_of(server)):
        assert (await editor.request("branchline/status"))["indexing"]
        await asyncio.sleep(0.005)
    workers[0].kill()
    status = (await editor.settled())["python"]
    assert (status["files"], status["errors"]) == (200, 0)
    assert any(editor.client.progress_reports.values())
    assert not workers_of(server)


async def test_switching_to_a_branch_that_changes_every_file_equals_a_fresh_index(editor, files, branchline):
    root = files({f"m{number}.py": "x = 1\n" for number in range(300)})
    await editor.start()
    for number in range(300):
        (root / f"m{number}.py").unlink()
    files({f"m{number}.py": f"y = {[0] * (number % 5)}\n" * 2 for number in range(100, 500)})
    editor.touch(*(f"m{number}.py" for number in range(500)))
    live = (await editor.settled())["python"]
    fresh = branchline("coverage", ".", "--format", "json").json()["languages"]["python"]
    keys = ("files", "lines", "statements", "covered")
    assert [live[key] for key in keys] == [fresh[key] for key in keys]


@pytest.mark.parametrize("ending", ["the pipe closes", "the client dies", "the server is killed"])
def test_no_process_is_left_behind(files, ending):
    root = files(MANY)
    client = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    command = [sys.executable, "-P", "-m", "branchline", "lsp"]
    server = psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
    try:
        hello = {"processId": client.pid, "capabilities": {}, "rootUri": root.as_uri()}
        for message in (
            {"id": 1, "method": "initialize", "params": hello},
            {"method": "initialized", "params": {}},
        ):
            body = json.dumps({"jsonrpc": "2.0", **message}).encode()
            server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        server.stdin.flush()
        while not workers_of(server):
            assert not has_ended(server)
            time.sleep(0.005)
        family = [server, *server.children(True)]
        {"the pipe closes": server.stdin.close, "the client dies": client.kill}.get(ending, server.kill)()
        deadline = time.monotonic() + 60
        while not all(map(has_ended, family)):
            client.poll()
            assert time.monotonic() < deadline
            time.sleep(0.05)
    finally:
        for process in (client, server):
            with suppress(psutil.NoSuchProcess):
                process.kill()
            process.wait()
        server.stdin.close()
