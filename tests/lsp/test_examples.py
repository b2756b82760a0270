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
    [command] = [a for a in await editor.actions("a.pli", editor.open("a.pli")) if a.title == IN_NEW_FILE]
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


async def test_the_code_action_uses_the_llm_when_one_is_set(editor, files, mock_llm, tmp_path_factory):
    program = "tries = 3\n" + "tries += 1\n" * 6 + "while tries:\n    tries -= 1\nprint(tries)\n"
    files({"a.py": "secret_name = 0\n" + program.replace("while", "if").replace("-= 1", "-= 1\n    pass")})
    production = tmp_path_factory.mktemp("production")
    (production / "p.py").write_text(program + "while tries:\n    tries -= 1\n" * 50)
    mock_llm.reply = lambda messages: "OK" if "Review" in messages[-1]["content"] else program
    await editor.start({"llmUrl": mock_llm.url, "llmModel": "tiny", "against": str(production)})
    [action] = [a for a in await editor.actions("a.py", editor.open("a.py")) if a.title == HERE]
    assert not mock_llm.requests
    edit = (await editor.client.code_action_resolve_async(action)).edit
    assert "while tries:" in edit.document_changes[0].edits[0].new_text
    assert "secret_name" not in str(mock_llm.requests)
