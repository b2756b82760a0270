import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["tests.llm_servers"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"
UNDER_WINE = "BRANCHLINE_UNDER_WINE" in os.environ

# On a busy machine, the threads of NumPy and torch mostly wait for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# The JDK that `make test` fetches comes first, also when pytest is started by hand.
os.environ["PATH"] = f"{ROOT / '.tools' / 'jdk' / 'bin'}{os.pathsep}{os.environ['PATH']}"


def pytest_configure(config):
    """One cache for the whole run and its workers, and never the user's."""
    if "PYTEST_XDIST_WORKER" not in os.environ:
        folder = tempfile.TemporaryDirectory()
        config.add_cleanup(folder.cleanup)
        os.environ["BRANCHLINE_CACHE"] = folder.name


def pytest_collection_modifyitems(items):
    for item in items:
        if UNDER_WINE and "real_llm" in item.fixturenames:
            item.add_marker(pytest.mark.skip(reason="the LLM server is a Linux program"))


@pytest.fixture
def files(tmp_path):
    """Write {relative path: text or bytes} into the test's folder, and return that folder."""

    def write(contents):
        for name, content in contents.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path

    return write


@pytest.fixture
def branchline(tmp_path):
    """Run the real command in the test's folder, and hold it to an exit status."""

    def run(*arguments, status=0, env=None):
        done = subprocess.run(
            [sys.executable, "-P", "-m", "branchline", *map(str, arguments)],
            cwd=tmp_path,
            capture_output=True,
            encoding="utf-8",
            errors="replace",  # on Windows, messages to a pipe are in the code page
            env={**os.environ, **(env or {})},
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        done.json = lambda: json.loads(done.stdout)
        return done

    return run
