"""The manual against the product: its commands, options, settings and links."""

import dataclasses
import json
import re
import shlex
from pathlib import Path

import pytest
import typer

from branchline.aster.training.options import parse_options
from branchline.cli import COMMANDS, application
from branchline.settings import FileRule, Settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "client-vscode" / "README.md", *sorted(ROOT.glob("docs/*.md"))]
CONTRIBUTED = json.loads((ROOT / "client-vscode" / "package.json").read_text("utf-8"))["contributes"]
FENCED = re.compile(r"(?ms)^```(\w*)\n(.*?)^```")
CLI = typer.main.get_command(application())
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def prose(page):
    return FENCED.sub("", page.read_text("utf-8"))


def shell_lines(page):
    for kind, block in FENCED.findall(page.read_text("utf-8")):
        for line in block.replace("\\\n", "").splitlines():
            if kind == "sh" or (kind == "console" and line.startswith("$ ")):
                words = shlex.split(line.removeprefix("$ "), comments=True)
                yield [word for word in words if not re.fullmatch(r"[A-Z_]+=.*|&", word)]


def first_cells(page, heading):
    """The names in the first column of the tables that have this heading there."""
    tables = re.findall(rf"(?m)^\| {re.escape(heading)} \|.*\n((?:\|.*\n)+)", prose(ROOT / "docs" / page))
    cells = (row.split("|")[1] for table in tables for row in table.splitlines())
    return {name for cell in cells for name in re.findall(r"`(?:\[\[)?([\w.]+)", cell)}


@each_page
def test_every_command_line_parses_and_names_what_exists(page):
    for words in shell_lines(page):
        match words:
            case ["branchline", "train", *arguments]:
                parse_options(arguments)
            case ["branchline", name, *arguments]:
                CLI.commands[name].make_context(name, arguments)
            case ["python", "-m", module, *_] if module.startswith("benchmarks"):
                path = ROOT / module.replace(".", "/")
                assert path.with_suffix(".py").exists() or (path / "__main__.py").exists(), module
            case ["make", "-C", folder, target, *_]:
                assert f"\n{target}:" in (ROOT / folder / "Makefile").read_text("utf-8")
            case ["make", target, *_]:
                assert f"\n{target}:" in (ROOT / "Makefile").read_text("utf-8")
        for word in words:
            assert not word.startswith(("examples/", "benchmarks/")) or any(ROOT.glob(word)), word


def test_every_command_is_shown_and_every_option_has_help():
    assert first_cells("command-line.md", "command") == set(COMMANDS)
    options = [option for command in CLI.commands.values() for option in command.params]
    assert [option.name for option in options if not option.help] == []


@each_page
def test_every_link_and_anchor_leads_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        name, _, anchor = target.partition("#")
        file = page.parent / name if name else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", prose(file))
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], (
                target
            )


def test_every_page_is_linked_from_another():
    text = "".join(map(prose, PAGES))
    assert [page.name for page in ROOT.glob("docs/*.md") if not re.search(rf"[(/]{page.name}", text)] == []


def test_the_settings_page_has_every_setting_and_variable_and_no_other():
    assert first_cells("settings.md", "setting") == {field.name for field in dataclasses.fields(Settings)}
    page = (ROOT / "docs" / "settings.md").read_text("utf-8")
    assert [field.name for field in dataclasses.fields(FileRule) if field.name not in page] == []
    code = "".join(path.read_text("utf-8") for path in ROOT.glob("server/**/*.py"))
    assert first_cells("settings.md", "variable") == set(re.findall(r"BRANCHLINE_[A-Z_]+", code))


def test_the_editors_page_has_the_extensions_settings_and_names_only_its_commands():
    offered = {name for group in CONTRIBUTED["configuration"] for name in group["properties"]}
    assert {f"branchline.{name}" for name in first_cells("editor.md", "`branchline.`")} == offered
    named = {title for page in PAGES for title in re.findall(r"\*Branchline:\s([^*]+)\*", prose(page))}
    assert {" ".join(title.split()) for title in named} <= {each["title"] for each in CONTRIBUTED["commands"]}
