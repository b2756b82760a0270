import os
import pickle
import socket
import subprocess
import sys
from datetime import date
from decimal import Decimal

import psutil
import pytest

from branchline.execution.codec import decode
from branchline.execution.examples import Example, Spec
from branchline.execution.sandbox import Sandbox

SUCCESSOR = Spec("function", (Example((1,), 2), Example((5,), 6), Example((-1,), 0)))
GOOD = "def f(x): return x + 1"


@pytest.fixture(scope="module")
def sandbox():
    with Sandbox(megabytes=256, output_bytes=10_000) as running:
        yield running


def one(sandbox, source, *args):
    return sandbox.run(source, "function", [args], seconds=1)[0]


def test_each_program_of_a_batch_gets_its_own_verdict(sandbox):
    sources = [GOOD, "def f(x): return abs(x) + 1", "def f(x): return x / 0", "def f(:"]
    good, near, raising, broken = sandbox.check(sources, SUCCESSOR, seconds=1)
    assert (good.fits, good.passed) == (True, 3)
    assert (near.fits, near.passed, near.failure.value) == (False, 2, 2)
    assert raising.failure.error == "ZeroDivisionError: division by zero"
    assert broken.failure.error.startswith("SyntaxError")


def test_checking_stops_at_the_first_failure_unless_it_is_patient(sandbox):
    source = "def f(x): return 0 if x == 1 else x + 1"
    assert [sandbox.check([source], SUCCESSOR, 1, patience)[0].passed for patience in (0, 1)] == [0, 2]


def test_the_last_function_is_the_entry(sandbox):
    source = "import math\ndef root(x): return math.isqrt(x)\ndef f(x): return root(x) + 1"
    assert one(sandbox, source, 16).value == 5


@pytest.mark.parametrize(
    ("body", "errors"),
    [
        ("while True: pass", ["timeout"]),
        ("return sum(range(10**15))", ["timeout"]),
        ("return 9 ** 9 ** (9 + x)", ["timeout"]),
        ("import re; return re.match('(a*)*b', 'a' * 99)", ["timeout"]),
        ("while True:\n  try:\n   while True: pass\n  except: pass", ["timeout"]),
        ("return f(x)", ["RecursionError"]),
        ("return [0] * 10**10", ["MemoryError"]),
        ("kept = []\n while True: kept.append([x] * 10**6)", ["MemoryError", "timeout"]),
        ("while True: print('x' * 1000)", ["too much output"]),
        ("return 'x' * 100_000", ["too much output"]),
        ("exit()", ["SystemExit"]),
    ],
)
def test_a_runaway_program_costs_only_itself(sandbox, body, errors):
    before, runaway, after = sandbox.check([GOOD, f"def f(x):\n {body}", GOOD], SUCCESSOR, seconds=0.05)
    assert runaway.failure.error.startswith(tuple(errors))
    assert before.fits and after.fits


def test_an_input_that_gets_the_worker_killed_spares_the_other_inputs(sandbox):
    outcomes = sandbox.run("def f(n): return sum(range(n))", "function", [(3,), (10**15,), (4,)])
    assert [(outcome.value, outcome.error) for outcome in outcomes] == [
        (3, None),
        (None, "timeout"),
        (6, None),
    ]


@pytest.mark.parametrize(
    "statement",
    [
        "import socket",
        "from pathlib import Path; Path(x).parser",
        "from subprocess import run",
        "from . import x",
        "import collections._sys",
        "from re import _compiler",
        "x.__class__",
        "__import__('math')",
        "__builtins__",
        "(y for y in x).gi_frame",
        "'{0.real}'.format(x)",
        "'{0:{1.real}}'.format(x, x)",
        "str.format(x, x)",
        "from datetime import date; date.today()",
        "match x:\n  case int(real=y): pass",
        "class A:\n  def __del__(self): pass",
    ],
)
def test_the_allow_list_refuses(sandbox, statement):
    assert one(sandbox, f"def f(x):\n {statement}", 1).error.startswith("refused: ")


@pytest.mark.parametrize(
    "statement",
    [
        *("eval('1')", "getattr(x, 'real')", "vars()", "globals()", "help()", "open('any')"),
        "import re; re.enum",
        "import sys; sys.modules",
        "import statistics; statistics.sys",
        "from json import decoder",
        "from operator import attrgetter",
        "from string import Formatter",
        "import builtins; builtins.exec",
        "import os; os.listdir",
        "import os.path; os.path.exists",
        "from pathlib import Path; Path('a').read_text",
        "from io import open",
        "from urllib import request",
    ],
)
def test_no_other_module_or_built_in_is_in_reach(sandbox, statement):
    error = one(sandbox, f"def f(x): {statement}", 1).error
    assert error.startswith(("NameError", "AttributeError", "ImportError", "PermissionError"))


@pytest.mark.parametrize(
    ("imports", "expression", "expected"),
    [
        ("import os", "os.path.splitext('a.tar.gz')[1]", ".gz"),
        ("from pathlib import Path", "Path('a/b.txt').stem", "b"),
        ("from urllib.parse import urlparse", "urlparse('//a.example/x').hostname", "a.example"),
        ("import csv", """next(csv.reader(['a,"b,c"']))""", ["a", "b,c"]),
        ("import html", "html.unescape('&lt;')", "<"),
        ("import base64", "base64.b64encode(b'a').decode()", "YQ=="),
        ("import hashlib", "hashlib.sha256(b'').hexdigest()[:4]", "e3b0"),
        ("from datetime import datetime, UTC", "datetime.fromtimestamp(0, UTC).year", 1970),
    ],
)
def test_the_pure_parts_of_the_standard_library_work(sandbox, imports, expression, expected):
    assert one(sandbox, f"{imports}\ndef f(x): return {expression}", 0)[:2] == (expected, None)


def test_a_program_leaves_nothing_for_the_next(sandbox):
    meddler = "import math, decimal\nmath.pi = 3\ndecimal.getcontext().prec = 1\ndef f(x): return math.pi"
    witness = "import math, decimal\ndef f(x): return round(math.pi, 2), str(decimal.Decimal(1) / 8)"
    assert one(sandbox, meddler, 0).value == 3
    assert one(sandbox, witness, 0).value == (3.14, "0.125")


def test_each_call_gets_fresh_arguments_and_a_change_to_them_is_seen(sandbox):
    numbers = [2, 1]
    outcomes = sandbox.run("def f(xs): return xs.pop()", "function", [(numbers,)] * 2, shown=True)
    assert [(outcome.value, outcome.changed_arguments) for outcome in outcomes] == [(1, True)] * 2


def test_results_come_back_as_plain_data(sandbox):
    source = """from collections import Counter
from datetime import datetime
def f(x): return Counter('aab'), datetime.strptime('2020', '%Y').date(), x"""
    assert one(sandbox, source, Decimal("1.5")).value == ({"a": 2, "b": 1}, date(2020, 1, 1), Decimal("1.5"))
    assert "not plain data" in one(sandbox, "def f(x): return map(str, [x])", 1).error


def test_nothing_but_plain_data_is_unpickled():
    with pytest.raises(pickle.UnpicklingError, match="not plain data"):
        decode(pickle.dumps(os.getcwd))


@pytest.mark.parametrize(
    "script",
    [
        "input()\nprint(sum(map(int, input().split())))",
        "import sys\nsys.stdout.write(str(sum(map(int, sys.stdin.read().split()[1:]))))",
        "from sys import stdin\nstdin.buffer.readline()\nprint(sum(map(int, stdin.buffer.read().split())))",
        "if __name__ == '__main__':\n print(sum(map(int, open(0).read().split()[1:])))\n exit()\nprint(0)",
    ],
)
def test_a_script_reads_standard_input_and_prints(sandbox, script):
    spec = Spec("stdio", (Example(("2\n3 4\n",), "7\n"), Example(("1\n5",), " 5 ")))
    assert sandbox.check([script], spec, seconds=1)[0].fits


def test_a_worker_that_was_killed_is_replaced_and_a_closed_one_is_gone():
    others = set(psutil.Process().children(recursive=True))
    with Sandbox() as sandbox:
        assert one(sandbox, GOOD, 1).value == 2
        children = set(psutil.Process().children()) - others
        (worker,) = (child for child in children if "branchline" in " ".join(child.cmdline()))
        worker.kill()
        while worker.is_running() and worker.status() != psutil.STATUS_ZOMBIE:
            pass
        assert one(sandbox, GOOD, 2).value == 3
        workers = set(psutil.Process().children(recursive=True)) - others
    assert workers
    _, left = psutil.wait_procs(workers, timeout=0.1)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in left)


def test_a_module_in_the_current_folder_is_not_imported(tmp_path, monkeypatch):
    (tmp_path / "decimal.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with Sandbox() as sandbox:
        assert one(sandbox, GOOD, 1).value == 2


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the second wall")
def test_a_confined_process_cannot_write_a_file_connect_or_fork(tmp_path):
    script = """
import os, socket, sys
from branchline.execution.limits import confine
confine(512)
attempts = [
    lambda: open("new", "w"),
    lambda: open("kept", "r+"),
    lambda: os.remove("kept"),
    lambda: socket.socket().connect(("127.0.0.1", int(sys.argv[1]))),
    os.fork,
]
for attempt in attempts:
    try:
        attempt()
    except PermissionError:
        print("denied")
"""
    (tmp_path / "kept").write_text("text")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-P", "-c", script, str(listener.getsockname()[1])]
        assert subprocess.check_output(command, cwd=tmp_path).split() == [b"denied"] * 5
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("kept", "text")]
