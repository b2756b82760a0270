import asyncio
import os
import shutil
import sys
from random import Random

import pytest
from lsprotocol import types

from branchline import languages, sources
from branchline.coverage.counts import Coverage
from branchline.coverage.layout import layout_for
from branchline.settings import SourceFormat
from tests.conftest import EXAMPLES

PLI = " T: PROC OPTIONS(MAIN);\n   DCL A FIXED BIN;\n   A = 1;\n END T;\n"


def at(line, character, end=None):
    return types.Range(
        types.Position(line, character), types.Position(line, character if end is None else end)
    )


async def test_coverage_follows_typing_and_returns_to_the_disk_on_close(editor, files):
    files({"a.py": "x = 1\n"})
    on_disk = await editor.start()
    editor.open("a.py")
    editor.edit("a.py", at(1, 0), "while x:\n    x -= 1\n")
    typed = await editor.settled()
    assert typed["python"]["covered"] > on_disk["python"]["covered"]
    async with asyncio.timeout(30):
        while not editor.changes or editor.changes[-1]["languages"] != [typed["python"]]:
            await asyncio.sleep(0.01)
    editor.close("a.py")
    assert await editor.settled() == on_disk


async def test_watched_files_folders_ignores_and_settings_are_followed(editor, files, tmp_path_factory):
    async def counted():
        return {name: status["files"] for name, status in (await editor.settled()).items()}

    root = files({"a.py": "x = 1"})
    nodes = (await editor.start())["python"]["nodes"]
    files({"lib/b.py": "", "lib/c.pli": PLI})
    editor.touch("lib")
    assert await counted() == {"pli": 1, "python": 2}
    files({".gitignore": "*.pli"})
    editor.touch(".gitignore")
    editor.open("lib/c.pli")
    assert await counted() == {"python": 2}
    shutil.rmtree(root / "lib")
    editor.touch("lib")
    assert await counted() == {"python": 1}

    other = tmp_path_factory.mktemp("other")
    (other / "d.pli").write_text(PLI)
    folders = [[types.WorkspaceFolder(path.as_uri(), path.name)] for path in (other, root)]
    for change, expected in [((folders[0], []), {"pli": 1, "python": 1}), (([], folders[0]), {"python": 1})]:
        event = types.WorkspaceFoldersChangeEvent(*change)
        editor.client.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(event))
        assert await counted() == expected

    editor.configure(unfold=3, depth=99)
    assert (await editor.settled())["python"]["nodes"] > nodes
    assert "depth must be" in editor.client.messages[0].message


async def test_an_unsaved_buffer_counts_and_a_file_from_elsewhere_does_not(editor, tmp_path_factory):
    await editor.start()
    editor.open((tmp_path_factory.mktemp("library") / "os.py").as_uri(), "x = 1")
    assert await editor.settled() == {}
    editor.open("untitled:Untitled-1", "x = 1", "python")
    assert (await editor.settled())["python"]["files"] == 1


@pytest.mark.skipif(sys.platform == "win32", reason="a link takes a privilege there")
async def test_typing_counts_once_in_a_link_wherever_it_leads(editor, files, tmp_path_factory):
    root, outside = files({"a.py": "x = 1\n"}), tmp_path_factory.mktemp("shared") / "b.py"
    outside.write_text("x = 1\n")
    (root / "near.py").symlink_to("a.py")
    (root / "far.py").symlink_to(outside)
    await editor.start()
    for name in ("near.py", "far.py"):
        editor.open(name)
        editor.edit(name, at(1, 0), "y = 2\n")
    typed = (await editor.settled())["python"]
    assert (typed["files"], typed["statements"]) == (2, 4)
    editor.close("far.py")
    assert (await editor.settled())["python"]["statements"] == 3
    (root / "far.py").unlink()
    (root / "far.py").symlink_to("a.py")
    (root / "loop.py").symlink_to("loop.py")
    editor.touch("loop.py", "far.py")
    assert (await editor.settled())["python"]["files"] == 1


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a name must be Unicode")
async def test_an_open_file_whose_name_is_not_utf_8_counts_once(editor, files):
    name = os.fsdecode(b"caf\xe9.py")
    files({name: "x = 1\n"})
    await editor.start()
    editor.open(name, "x = 1\ny = 2\n")
    assert (await editor.settled())["python"]["statements"] == 2


async def test_a_broken_settings_file_is_named_and_the_editors_settings_still_hold(editor, files):
    files({"branchline.toml": "unfold =", "a.py": "x = 1", "old/b.py": "x = 1"})
    assert (await editor.start({"exclude": ["old/"]}))["python"]["files"] == 1
    assert "branchline.toml" in editor.client.messages[0].message


async def test_against_narrows_the_graph_to_what_other_code_uses(editor, files, tmp_path_factory):
    files({"a.py": "x = 1"})
    production = tmp_path_factory.mktemp("production")
    (production / "p.py").write_text("x = 1")
    assert (await editor.start({"against": str(production)}))["python"]["percent"] == 100


@pytest.mark.parametrize(("encoding", "column"), [("utf-16", 12), ("utf-8", 14)])
async def test_pli_errors_are_placed_in_the_clients_units_and_python_gets_none(editor, encoding, column):
    await editor.start(encoding=encoding)
    editor.open("a.py", "x = (")
    editor.open("a.pli", PLI.replace("BIN;", "BIN;\f").replace("A = 1;", "A = '😀' 2;"))
    await editor.settled()
    [error] = editor.client.diagnostics[editor.uri("a.pli")]
    assert error.range.start == types.Position(2, column)
    assert editor.uri("a.py") not in editor.client.diagnostics
    editor.edit("a.pli", at(2, column, column + 1), "")
    await editor.settled()
    assert not editor.client.diagnostics[editor.uri("a.pli")]


async def test_an_end_that_closes_several_groups_is_a_warning(editor):
    await editor.start()
    editor.open("a.pli", PLI.replace("A = 1;", "DO; A = 1;"))
    assert (await editor.settled())["pli"]["errors"] == 0
    [warning] = editor.client.diagnostics[editor.uri("a.pli")]
    assert warning.severity == types.DiagnosticSeverity.Warning


async def test_a_deleted_or_moved_file_stops_counting_unless_its_tab_has_unsaved_edits(editor, files):
    async def statements():
        return (await editor.settled())["python"]["statements"]

    root = files({"kept.py": "x = 1\n", "a.py": "y = 1\n"})
    await editor.start()
    editor.open("a.py")
    files({"a.py": "y = 1\ny = 2\n"})  # a branch switch, after which the editor loads the file again
    editor.edit("a.py", at(1, 0), "y = 2\n")
    editor.touch("a.py")
    assert await statements() == 3
    (root / "a.py").rename(root / "b.py")
    editor.touch("a.py", "b.py")
    assert await statements() == 3
    (root / "b.py").unlink()
    editor.touch("b.py")
    assert await statements() == 1
    editor.edit("a.py", at(2, 0), "y = 3\n")
    assert await statements() == 4
    editor.edit("a.py", at(2, 0, 5), "")
    assert await statements() == 1
    files({"a.py": "y = 1\ny = 2\n"})
    editor.touch("a.py")
    assert await statements() == 3


@pytest.mark.parametrize("opened", [False, True])
async def test_a_rename_that_changes_only_letter_case_counts_once(editor, files, opened):
    root = files({"Src/Pay.pli": PLI})
    await editor.start()
    if opened:
        editor.open("Src/Pay.pli")
        await editor.settled()
    for old, new in [("Src/Pay.pli", "Src/PAY.pli"), ("Src", "SRC")]:
        (root / old).rename(root / new)
        editor.touch(old, new)
        assert (await editor.settled())["pli"]["files"] == 1


async def test_members_opened_from_a_host_count_and_copies_from_git_do_not(editor):
    await editor.start()
    for uri in ("zowe-ds:/host/PAY.PLI/MAIN.pli", "zowe-uss:/host/u/a.pli", "git:/a.pli"):
        editor.open(uri, PLI)
    assert (await editor.settled())["pli"]["files"] == 2


async def test_the_dialect_comes_from_the_project_and_a_setting_wins(editor, files):
    files({"a.py": "x = 1", ".python-version": "3.10\n"})
    assert (await editor.start())["python"]["fullTitle"] == "Python 3.10"
    files({".python-version": "3.9\n"})
    editor.touch(".python-version")
    assert (await editor.settled())["python"]["fullTitle"] == "Python 3.9"
    editor.configure(dialect="3.11")
    assert (await editor.settled())["python"]["fullTitle"] == "Python 3.11"


async def test_too_large_a_graph_is_refused_and_everything_goes_on_with_the_defaults(editor, files):
    files({"a.py": "x = 1"})
    usual = (await editor.start())["python"]
    editor.configure(unfold=6, depth=3)
    refused = (await editor.settled())["python"]
    assert refused["nodes"] == usual["nodes"] and "N=6 and D=3" in refused["notice"]
    assert await editor.hover("a.py", editor.open("a.py", "$0pass"))
    editor.configure(unfold=2)
    assert not (await editor.settled())["python"].get("notice")


PIECES = [
    "😀",
    "\f",
    "\r",
    "\n",
    "\r\n",
    "\u2028",
    " ",
    "(",
    ")",
    "'",
    ";",
    ":",
    "x",
    "END;",
    "if x:\n  ",
    "/*",
    "*/",
]


@pytest.mark.parametrize(("name", "encoding"), [("python", "utf-16"), ("pli", "utf-8")])
async def test_after_random_edits_the_index_equals_a_fresh_one(editor, name, encoding):
    file = "edited" + languages.SUFFIXES[name][0]
    text = max((EXAMPLES / name).rglob("*" + file[6:]), key=lambda path: path.stat().st_size).read_text()
    dialect = {"python": "3.11", "pli": "enterprise"}[name]
    await editor.start({"dialect": dialect}, encoding=encoding)
    editor.open(file, text)
    rng, codec = Random(0), {"utf-16": "utf-16-le", "utf-8": "utf-8"}[encoding]

    def position(offset):
        lines = sources.split_lines(text[:offset] + "|")
        return types.Position(len(lines) - 1, len(lines[-1].encode(codec)) // len("|".encode(codec)) - 1)

    for number in range(300):
        start = rng.randrange(len(text))
        end, piece = min(start + rng.randrange(4), len(text)), rng.choice(PIECES)
        if "\r\n" not in (text[start - 1 : start + 1], text[end - 1 : end + 1]):
            editor.edit(file, types.Range(position(start), position(end)), piece)
            text = text[:start] + piece + text[end:]
        if number % 25 == 0:
            reading = languages.load(name).read(text, SourceFormat())
            fresh = Coverage(layout_for(languages.load(name, dialect), 2, 1), reading.summary)
            status = (await editor.settled())[name]
            expected = (sources.count_lines(text), reading.statements, len(reading.errors), fresh.covered)
            assert (status["lines"], status["statements"], status["errors"], status["covered"]) == expected
