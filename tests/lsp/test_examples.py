import asyncio
import threading

import pytest
from lsprotocol import types

from branchline.lsp.examples import HERE, IN_NEW_FILE
from tests.conftest import EXAMPLES
from tests.lsp.conftest import SECONDS, until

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
    kinds = types.ClientCodeActionLiteralOptions(types.ClientCodeActionKindOptions(["refactor"]))
    literals = types.CodeActionClientCapabilities(code_action_literal_support=kinds)
    await editor.start(
        capabilities=types.ClientCapabilities(
            text_document=types.TextDocumentClientCapabilities(code_action=literals)
        )
    )
    cursor = editor.open("a.py", "x = 1$0")
    assert not await editor.actions("a.py", cursor, types.CodeActionTriggerKind.Automatic)
    editor.apply("a.py", (await editor.actions("a.py", cursor))[0].edit)
    compile(editor.text("a.py"), "a.py", "exec")
    assert "x = 1" in editor.text("a.py").splitlines()[:1] + editor.text("a.py").splitlines()[-1:]


async def test_a_client_without_action_literals_gets_a_command_that_selects_and_names_the_example(editor):
    window = types.WindowClientCapabilities(show_document=types.ShowDocumentClientCapabilities(True))
    workspace = types.WorkspaceClientCapabilities(apply_edit=True)
    await editor.start(capabilities=types.ClientCapabilities(workspace=workspace, window=window))
    offered = await editor.actions("a.py", editor.open("a.py", "x = 1\n$0y = 2\n"))
    assert {type(action) for action in offered} == {types.Command}
    await editor.execute(offered[0])
    selection, lines = editor.client.shown_documents[0].selection, editor.documents["a.py"].lines
    assert len(lines) > 2
    assert lines[: selection.start.line] + lines[selection.end.line :] == ["x = 1\n", "y = 2\n"]
    assert "this fills the gap “" in editor.client.messages[-1].message


async def test_an_example_keeps_inside_the_margins_of_a_card_deck(editor):
    await editor.start()
    text = (EXAMPLES / "pli/account.pli").read_text()
    editor.open("a.pli", text)
    for _ in range(3):
        await editor.choose("a.pli", (await editor.actions("a.pli", types.Position(27, 4)))[0])
    added = [line for line in editor.text("a.pli").splitlines() if line not in text.splitlines()]
    assert added and all(len(line) <= 72 and line[0] == " " for line in added if line)


async def test_an_example_lands_where_the_cursor_was_though_lines_came_during_a_slow_llm(editor, mock_llm):
    typed = threading.Event()
    mock_llm.reply = lambda messages: typed.wait(SECONDS) and 401
    await editor.start({"llmUrl": mock_llm.url, "llmModel": "slow"})
    cursor = editor.open("a.py", "def f(x):\n    x += 1\n$0    return x\n")
    chosen = asyncio.ensure_future(editor.choose("a.py", (await editor.actions("a.py", cursor))[0]))
    await until(lambda: mock_llm.requests)
    above = "def g(y):\n    y += 1\n    y += 2\n    return y\n"
    editor.edit("a.py", types.Range(*[types.Position(0, 0)] * 2), above)
    await editor.settled()
    typed.set()
    await chosen
    assert editor.text("a.py").startswith(above + "def f(x):\n    x += 1\n")
    assert editor.text("a.py").endswith("    return x\n") and editor.text("a.py").count("\n") > 7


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


async def test_the_wait_for_a_hanging_llm_can_be_cancelled_and_inserts_nothing(editor, mock_llm):
    released = threading.Event()
    mock_llm.reply = lambda messages: released.wait(SECONDS) and 500
    await editor.start({"llmUrl": mock_llm.url, "llmModel": "hanging"})
    cursor = editor.open("a.py", "x = 1\n$0")
    chosen = asyncio.ensure_future(editor.choose("a.py", (await editor.actions("a.py", cursor))[0]))
    await until(lambda: mock_llm.requests)
    await editor.cancel_progress("Asking the LLM")
    await chosen
    released.set()
    assert editor.text("a.py") == "x = 1\n" and len(mock_llm.requests) == 1


async def test_with_a_real_llm_the_action_gives_valid_code_and_says_if_the_grammar_stepped_in(
    editor, real_llm
):
    await editor.start({"llmUrl": real_llm, "llmModel": "local"})
    cursor = editor.open("a.py", "x = 1\n$0")
    before = (await editor.settled())["python"]
    await editor.choose("a.py", (await editor.actions("a.py", cursor))[0])
    after = (await editor.settled())["python"]
    assert after["covered"] > before["covered"] and after["errors"] == 0
    titles = [reports[0].title for reports in editor.client.progress_reports.values()]
    assert "Asking the LLM for an example" in titles
    fallbacks = [each.message for each in editor.client.messages if "not the LLM" in each.message]
    assert all("rejected" in message or "did not answer" in message for message in fallbacks), fallbacks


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
