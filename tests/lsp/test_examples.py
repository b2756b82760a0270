import json

import pytest
from lsprotocol import types

from branchline.lsp.examples import HERE, IN_NEW_FILE

TEXTS = {
    "python": ("a.py", "def total(orders):\r\n\tcount = 0\r\n$0\treturn count\r\n"),
    "pli": ("a.pli", " T: PROC OPTIONS(MAIN);\n   DCL A FIXED BIN;\n$0   A = 1;\n END T;"),
}


@pytest.mark.parametrize("language", TEXTS)
async def test_each_accepted_example_is_one_new_insertion_that_raises_the_coverage(editor, language):
    name, text = TEXTS[language]
    await editor.start()
    cursor, added = editor.open(name, text), set()
    for _ in range(3):
        before = (await editor.settled())[language]
        offered = {action.title: action for action in await editor.actions(name, cursor)}
        edit = (await editor.client.code_action_resolve_async(offered[HERE])).edit
        [change] = edit.document_changes[0].edits
        assert change.range.start == change.range.end
        assert change.new_text.count("\r\n") == change.new_text.count("\n") * (language == "python")
        added.add(change.new_text)
        editor.apply(name, edit)
        after = (await editor.settled())[language]
        assert after["covered"] > before["covered"]
        assert after["errors"] == 0
    assert len(added) == 3


async def test_a_client_that_cannot_resolve_gets_the_edit_at_once_and_no_light_bulb(editor):
    await editor.start(capabilities=types.ClientCapabilities())
    cursor = editor.open("a.py", "x = 1$0")
    assert not await editor.actions("a.py", cursor, types.CodeActionTriggerKind.Automatic)
    editor.apply("a.py", (await editor.actions("a.py", cursor))[0].edit)
    compile(editor.text("a.py"), "a.py", "exec")
    assert "x = 1" in editor.text("a.py").splitlines()[:1] + editor.text("a.py").splitlines()[-1:]


async def test_an_example_in_a_new_file_overwrites_nothing(editor, files):
    root = files({"a.pli": TEXTS["pli"][1].replace("$0", ""), "example_1.pli": "/* mine */"})
    before = await editor.start()
    [command] = [
        a.command for a in await editor.actions("a.pli", editor.open("a.pli")) if a.title == IN_NEW_FILE
    ]
    params = types.ExecuteCommandParams(command.command, command.arguments)
    assert await editor.client.workspace_execute_command_async(params) == editor.uri("example_2.pli")
    after = await editor.settled()
    assert (root / "example_1.pli").read_text() == "/* mine */"
    assert after["pli"]["covered"] > before["pli"]["covered"]
    assert after["pli"]["errors"] == 0


async def test_augmentation_runs_from_the_editor(editor, files):
    root = files({"a.py": "x = 1"})
    await editor.start()
    result = await editor.request("branchline/augment", out="set", count=5)
    rows = [json.loads(line) for line in (root / "set/programs.jsonl").read_text().splitlines()]
    assert result["programs"] == len(rows) == 5
    assert result["languages"][0]["after"] > result["languages"][0]["before"]
