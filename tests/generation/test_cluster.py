import json
import subprocess
import sys
import time

import pytest

from branchline.errors import BranchlineError
from branchline.processes import Workers, cluster
from tests.conftest import EXAMPLES

distributed = pytest.importorskip("distributed")

DASK = "import sys; {}; from dask.__main__ import main; main()"
WITHOUT_BRANCHLINE = "sys.modules['branchline'] = None"
LOCAL = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard")


class Dask:
    """A scheduler that cannot import Branchline."""

    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def start(self):
        place = self.folder / "scheduler.json"
        self._run(WITHOUT_BRANCHLINE, "scheduler", "--port", "0", "--scheduler-file", place)
        while not (place.exists() and place.read_text().endswith("}")):
            assert self.processes[0].poll() is None
            time.sleep(0.05)
        self.address = json.loads(place.read_text())["address"]

    def workers(self, count, setup="pass"):
        started = [
            self._run(setup, "worker", self.address, "--no-nanny", "--nthreads", "1") for _ in range(count)
        ]
        with distributed.Client(self.address) as client:
            client.wait_for_workers(count)
        return started

    def _run(self, setup, *arguments):
        command = [sys.executable, "-c", DASK.format(setup), *arguments, *LOCAL]
        self.processes.append(subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL))
        return self.processes[-1]


@pytest.fixture
def dask(tmp_path_factory):
    dask = Dask(tmp_path_factory.mktemp("dask"))
    try:
        dask.start()
        yield dask
    finally:
        for process in dask.processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_same_bytes_though_a_worker_is_killed(augment, dask, tmp_path):
    workers, rows = dask.workers(2), tmp_path / "cluster/programs.jsonl"
    options = [EXAMPLES / "python", "--count", "100", "--lines", "10:60", "--no-cache"]
    command = [sys.executable, "-m", "branchline", "augment", *options, "--out", rows.parent]
    dask.processes.append(run := subprocess.Popen([*command, "--scheduler", dask.address]))
    while not (rows.exists() and rows.stat().st_size):
        assert run.poll() is None
        time.sleep(0.02)
    workers[0].kill()
    assert rows.read_bytes().count(b"\n") < 100
    assert run.wait() == 0
    assert rows.read_bytes() == augment(source=options).data


def test_a_worker_without_branchline_is_named_and_losing_the_last_one_ends_the_wait(dask, monkeypatch):
    monkeypatch.setattr(cluster, "_SECONDS_TO_COME_BACK", 0.5)
    [worker] = dask.workers(1, WITHOUT_BRANCHLINE)
    with Workers(scheduler=dask.address) as workers:
        with pytest.raises(BranchlineError, match="has no Branchline"):
            list(workers.map(abs, [1]))
        worker.kill()
        with pytest.raises(BranchlineError, match="has had no worker"):
            list(workers.map(abs, [1]))


def test_a_tool_and_translations_run_on_the_cluster(branchline, dask, files, mock_llm, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("ON_A_WORKER", "1")
        dask.workers(1)
    text, cases = "print(input())\n", [{"stdin": "a\n", "stdout": "a\n"}]
    row = {"id": "p", "language": "python", "text": text, "cases": cases}
    tool = "import os, sys\nos.environ['ON_A_WORKER']\nexec(open(sys.argv[1]).read())"
    files({"set/programs.jsonl": json.dumps(row), "tool.py": tool})
    options = ("set", "--with", f'"{sys.executable}" tool.py {{}}', "--scheduler", dask.address)
    branchline("test", *options)
    mock_llm.reply = lambda messages: f"```\n{text}```"
    llm = ("--llm-url", mock_llm.url, "--llm-model", "tiny")
    assert "Kept 1 pair" in branchline("translate", *options, *llm, "--to", "python", "--out", "out").stdout
