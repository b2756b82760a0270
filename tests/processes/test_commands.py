import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import psutil
import pytest

from branchline.errors import BranchlineError
from branchline.processes import Workers
from branchline.processes.commands import Command

PYTHON = f'"{sys.executable}" -S'
SPAWNS = (
    "import subprocess, sys, time\n"
    "child = subprocess.Popen([sys.executable, '-Sc', 'import time; time.sleep(60)'])\n"
    "open({file!r}, 'w').write(f'{{child.pid}}.')\n"
    "time.sleep(60)\n"
)


def run(text, template=PYTHON + " {}", seconds=60, stdin=""):
    return Command.given(template, "--with", seconds).run(text, "program.py", stdin)


def wait_for_end(file):
    try:
        process = psutil.Process(int(file.read_text()[:-1]))
        while process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.02)
    except psutil.NoSuchProcess:
        pass


def test_a_command_gets_its_input_in_a_folder_of_its_own_that_no_output_names():
    done = run("import os; print(input(), os.listdir()); print(__file__); 1 / 0", stdin="7\n")
    assert (done.status, done.stdout) == (1, "7 ['program.py']\nprogram.py\n")
    assert done.message.startswith('exit status 1: Traceback (most recent call last):\n  File "program.py"')


def test_files_that_a_command_names_are_found_from_where_it_was_typed(files, monkeypatch):
    folder = files({"my tool.py": "print('found')", "log": "mine"})
    monkeypatch.chdir(folder)
    assert run("", PYTHON + ' "my tool.py" {}').stdout == "found\n"
    assert run("", PYTHON + " {} > log").status == 0
    assert (folder / "log").read_text() == "mine"


def test_a_missing_command_is_named_but_a_program_may_exit_as_the_shell_does():
    with pytest.raises(BranchlineError, match=r"--with cannot run its command: .*no-such-tool"):
        run("", "no-such-tool {}")
    assert run("raise SystemExit(127)").status == 127


@pytest.mark.skipif(sys.platform == "win32", reason="a virtual environment's launcher hides the worker's id")
def test_closing_the_pool_in_the_middle_of_a_command_leaves_no_folder(tmp_path):
    file = tmp_path / "folder"
    slow = f"import os, time; print(os.getcwd(), file=open({str(file)!r}, 'w'), flush=True); time.sleep(60)"
    with Workers(2) as workers:
        next(workers.map(partial(Command(PYTHON + " {}", "").run, file_name="a.py"), ["", slow]))
        while not (file.exists() and file.read_text().endswith("\n")):
            time.sleep(0.02)
    assert not Path(file.read_text().strip()).exists()


def test_endless_output_is_cut_off():
    assert run("while True: print('x' * 10_000)").ending == "more than 8 MiB of output"


@pytest.mark.timeout(50)
def test_a_late_command_is_ended_with_its_children(tmp_path):
    assert run(SPAWNS.format(file=str(tmp_path / "pid")), seconds=3).message == "no result in 3 s"
    wait_for_end(tmp_path / "pid")


@pytest.mark.timeout(50)
def test_a_command_and_its_children_end_with_a_killed_parent(tmp_path):
    file = tmp_path / "pid"
    call = f"Command({PYTHON + ' {}'!r}, '', 60).run({SPAWNS.format(file=str(file))!r}, 'a.py')"
    code = f"from branchline.processes.commands import Command; {call}"
    with subprocess.Popen([sys.executable, "-c", code]) as parent:
        while not (file.exists() and file.read_text().endswith(".")):
            time.sleep(0.02)
        parent.kill()
    wait_for_end(file)
