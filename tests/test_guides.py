"""Every `$ branchline` line of the manual is run, in order, in a copy of `examples/`."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
CONSOLE = re.compile(r"(?ms)^```console\n(.*?)^```")
ECHO = re.compile(r"(?m)^\$ echo '(.*)' > (\S+)$")
COMMAND = re.compile(r"(?m)^\$ branchline (.*)\n((?:(?!\$ ).*\n)*)")


def commands(page):
    """Each command's arguments, with the output that the page shows for it."""
    blocks = CONSOLE.findall(page.read_text("utf-8").replace("\\\n", ""))
    return [found for block in blocks for found in COMMAND.findall(block)]


PAGES = [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if commands(page)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_of_a_page_run_and_begin_as_it_shows(page, branchline, tmp_path):
    for text, name in ECHO.findall(page.read_text("utf-8")):
        (tmp_path / name).write_text(text + "\n")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for line, shown in commands(page):
        arguments = shlex.split(line.replace("python3 ", "python "), comments=True)
        done = branchline(*arguments, status=int(arguments[0] == "test"), env=path)  # the example has faults
        # Counts differ among releases of Python, and times among machines.
        said, expected = (re.sub(r"\d[\d.,]*", "0", text) for text in (done.stdout + done.stderr, shown))
        assert expected.partition("\n")[0].strip() in said, done.stdout + done.stderr
