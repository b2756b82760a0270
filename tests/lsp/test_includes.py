"""After any change to a member, the live counts equal those of a fresh run over the same texts."""

import re

import pytest
import pytest_lsp
from lsprotocol import types

from branchline import languages

PROGRAM = " P: PROC;\n   %INCLUDE RATES;\n   DCL TOTAL FIXED DEC(7);\n   TOTAL = RATE;\n END P;\n"
AS_TEXT, AS_BITS = " DCL RATE CHAR(4);\n", " DCL RATE BIT(4);\n"
WHOLE = types.Range(types.Position(0, 0), types.Position(9, 0))


async def conversions(editor):
    """The kinds of data that are assigned to FIXED DECIMAL, and how often."""
    await editor.settled()
    facts = languages.load("pli").facts
    rule = next(rule for rule in facts if "BIT assigned to FIXED DECIMAL" in facts[rule].choices.values())
    html = (await editor.request("branchline/view", language="pli", rule=rule))["html"]
    return dict(re.findall(r"<title>(\w+) assigned to FIXED DECIMAL: (\d+) visit", html))


async def test_includers_follow_a_member_that_is_edited_closed_deleted_and_made(editor, files):
    root = files({"open.pli": PROGRAM, "closed.pli": PROGRAM, "copy/rates.inc": AS_TEXT})
    await editor.start({"unfold": 1, "depth": 0})
    editor.open("open.pli")
    editor.open("copy/rates.inc")
    assert await conversions(editor) == {"CHARACTER": "2"}
    editor.edit("copy/rates.inc", WHOLE, AS_BITS)
    assert await conversions(editor) == {"BIT": "2"}
    editor.close("copy/rates.inc")
    assert await conversions(editor) == {"CHARACTER": "2"}
    (root / "copy/rates.inc").unlink()
    editor.touch("copy/rates.inc")
    assert await conversions(editor) == {}
    assert (
        "1 of 1 included member not found"
        in (await editor.request("branchline/view", language="pli"))["html"]
    )
    files({"rates.inc": AS_BITS})
    editor.touch("rates.inc")
    assert await conversions(editor) == {"BIT": "2"}


@pytest.mark.parametrize("where", ["an include folder", "a host"])
async def test_a_member_is_found_outside_the_workspace(editor, files, tmp_path_factory, where):
    files({"closed.pli": PROGRAM})
    await editor.start({"unfold": 1, "depth": 0})
    if where == "a host":
        editor.open("zowe-ds:/host/PAY.INC/RATES.inc", AS_TEXT)
    else:
        (library := tmp_path_factory.mktemp("library")).joinpath("RATES").write_text(AS_TEXT)
        editor.configure(unfold=1, depth=0, includeFolders=[str(library)])
    assert await conversions(editor) == {"CHARACTER": "1"}


async def test_an_include_folder_outside_the_workspace_is_watched(editor, files, tmp_path_factory):
    files({"closed.pli": PROGRAM})
    (member := tmp_path_factory.mktemp("library") / "RATES").write_text(AS_TEXT)
    capabilities = pytest_lsp.client_capabilities("visual-studio-code")
    capabilities.workspace.did_change_watched_files.relative_pattern_support = True
    await editor.start({"includeFolders": [str(member.parent)]}, capabilities=capabilities)
    assert await conversions(editor) == {"CHARACTER": "1"}
    assert member.parent.as_uri() in str(editor.registered)
    member.write_text(AS_BITS)
    editor.touch(member.as_uri())
    assert await conversions(editor) == {"BIT": "1"}
