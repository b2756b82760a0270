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


README = ROOT / "README.md"
PAGES = [page for page in (README, *sorted(ROOT.glob("docs/*.md"))) if commands(page)]
IN_DOCS = {line for page in PAGES[1:] for line, _ in commands(page)}


@pytest.mark.parametrize("name", ["training-sets", "testing", "synthesis", "editor"])
def test_a_guide_shows_no_command_that_is_not_run(name):
    assert not re.findall(r"(?m)^branchline .*", (ROOT / "docs" / f"{name}.md").read_text("utf-8"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_of_a_page_run_and_begin_as_it_shows(page, branchline, tmp_path, mock_llm):
    for text, name in ECHO.findall(page.read_text("utf-8")):
        (tmp_path / name).write_text(text + "\n")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    mock_llm.reply = lambda messages: ""
    for line, shown in commands(page):
        if page == README and line in IN_DOCS:
            continue
        line = line.replace("python3 ", "python ").replace("http://127.0.0.1:8080/v1", mock_llm.url)
        arguments = shlex.split(line, comments=True)
        # The example's tool has faults, and this LLM translates nothing.
        done = branchline(*arguments, status=int(arguments[0] in ("test", "translate")), env=path)
        # Counts differ among releases of Python, and times among machines.
        said, expected = (re.sub(r"\d[\d.,]*", "0", text) for text in (done.stdout + done.stderr, shown))
        assert expected.partition("\n")[0].strip() in said, done.stdout + done.stderr
