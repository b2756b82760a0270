"""The server runs as it does without NumPy, so that the search alone answers and no model is loaded."""

import asyncio
import sys

import pytest
import pytest_lsp
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient

from tests.lsp.conftest import SECONDS, Editor, plain

WITHOUT_NUMPY = "import sys; sys.modules['numpy'] = None; from branchline.lsp.main import serve; serve()"
AUTOMATIC, INVOKED = types.InlineCompletionTriggerKind.Automatic, types.InlineCompletionTriggerKind.Invoked
SHOUT = '''def shout(text):
    """
    >>> shout("ab c")
    'AB C'
    >>> shout("xyz")
    'XYZ'
    """
'''
SHOUTED = SHOUT + "    return text.upper()\n"
HOPELESS = "# f('a') -> 'q7#k'\n# f('b') -> 'zz9?p'\n# f('c') -> '!m2w'\ndef f(text):\n    $0"


class Writer(Editor):
    def __init__(self, client, root):
        super().__init__(client, root)
        self.statuses, self.missing, self.questions = asyncio.Queue(), [], []
        client.feature("branchline/synthesisStatus")(lambda params: self.statuses.put_nowait(plain(params)))
        client.feature("branchline/missingExtra")(lambda params: self.missing.append(plain(params)))
        client.feature(types.WORKSPACE_CODE_LENS_REFRESH)(lambda *_: None)
        client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)(lambda params: self.questions.append(params))

    def ghost(self, position, trigger=AUTOMATIC, name="a.py"):
        context = types.InlineCompletionContext(trigger)
        params = types.InlineCompletionParams(
            context=context, text_document=self.identifier(name), position=position
        )
        return asyncio.ensure_future(self.client.text_document_inline_completion_async(params))

    async def accept(self, item):
        self.edit("a.py", item.range, item.insert_text)
        await self.execute(item.command)

    async def lenses(self, name="a.py"):
        lenses = await self.client.text_document_code_lens_async(types.CodeLensParams(self.identifier(name)))
        return [lens.command for lens in lenses or ()]

    async def state(self):
        return (await asyncio.wait_for(self.statuses.get(), SECONDS))["state"]


@pytest_lsp.fixture(config=ClientServerConfig(server_command=[sys.executable, "-P", "-c", WITHOUT_NUMPY]))
async def client(lsp_client: LanguageClient):
    yield
    await lsp_client.shutdown_session()


@pytest.fixture
async def editor(client, tmp_path):
    writer = Writer(client, tmp_path)
    await writer.start({"synthesisTimeout": SECONDS}, wait=False)
    return writer


async def test_ghost_text_fills_an_empty_body_and_the_editor_hears_what_is_missing(editor):
    assert editor.initialized.capabilities.inline_completion_provider
    first, *_ = await editor.ghost(editor.open("a.py", SHOUT + "    $0\n"))
    await editor.accept(first)
    assert editor.text("a.py") == SHOUTED
    assert [await editor.state(), await editor.state()] == ["running", "found"]
    assert [notice["extra"] for notice in editor.missing] == ["model"]


async def test_ghost_text_works_as_inserted_and_its_command_moves_the_imports_up(editor):
    examples = "# f(5) -> 120\r\n# f(7) -> 5040\r\n# f(10) -> 3628800\r\n"
    for stub in (
        "def f(é):  # 😀\r\n\tpa$0ss\r\n",
        "def f(é): ...$0  # 😀\r\n",
        "def f(é):  # 😀\r\n    raise NotImplementedError$0\r\n",
        "def f(é):  # 😀\r\n    return None$0\r\n",
    ):
        first, *_ = await editor.ghost(editor.open("a.py", examples + stub))
        replaced = editor.documents["a.py"].lines[first.range.start.line].rstrip()
        assert first.filter_text.startswith(replaced), "or an editor would hide it"
        assert "math" not in first.insert_text.splitlines()[0], "or the placeholder would cover it"
        editor.edit("a.py", first.range, first.insert_text)
        exec(editor.text("a.py"), scope := {})
        assert scope["f"](4) == 24
        await editor.execute(first.command)
        indent = "\t" if "\t" in stub else "    "
        body = f"def f(é):  # 😀\r\n{indent}return math.factorial(é)\r\n"
        assert editor.text("a.py") == f"import math\r\n\r\n\r\n{examples}{body}"
        editor.close("a.py")


async def test_nothing_starts_by_itself_elsewhere(editor):
    cases = {
        "one_example.py": "# f(1) -> 2\ndef f(n):\n    $0",
        "written.py": SHOUTED + "    $0",
        "in_docstring.py": SHOUT.replace('"""\n', '"""\n    $0\n', 1),
        "below.py": SHOUT + "\n\n$0",
        "abstract.py": "@abstractmethod\n" + SHOUT + "    $0",
        "broken.py": SHOUT + "    $0\n    x = (",
        "stub.pyi": SHOUT + "    $0",
    }
    for name, text in cases.items():
        assert not await editor.ghost(editor.open(name, text, "python"), name=name), name
    editor.configure(inlineSynthesis=False)
    assert not await editor.ghost(editor.open("a.py", SHOUT + "    $0"))
    assert editor.statuses.empty()
    assert not await editor.lenses("abstract.py") and not await editor.lenses("written.py")


async def test_a_lens_and_an_action_write_the_body_from_a_test_files_examples(editor, files):
    files(
        {"test_a.py": "from a import shout\nassert shout('ab c') == 'AB C'\nassert shout('xyz') == 'XYZ'\n"}
    )
    position = editor.open("a.py", "def shout(text):\n    raise $0NotImplementedError\n")
    (lens,) = await editor.lenses()
    assert lens.title == "Write the body from 2 examples"
    assert (await editor.actions("a.py", position))[0].title == lens.title
    reply = await editor.execute(lens)
    assert reply["written"] and "fits 2 examples" in reply["message"]
    assert editor.text("a.py") == "def shout(text):\n    return text.upper()\n"


async def test_one_action_settles_an_ambiguity_by_adding_an_example(editor):
    editor.open(
        "a.py", "# f([3, 1, 70]) -> 70\n# f([2, 150]) -> 150\n# f([8, 9, 4, 99]) -> 99\ndef f(xs): ...\n"
    )
    await editor.execute((await editor.lenses())[0])
    first_guess = editor.text("a.py").splitlines()[-1]
    _, other, *_ = await editor.lenses()
    assert other.title in [action.title for action in editor.questions[0].actions]
    await editor.execute(other)
    call, result = other.title.removeprefix("Add example: ").split(" → ")
    scope = {}
    exec(editor.text("a.py"), scope)
    assert f"# {call} -> {result}\n" in editor.text("a.py") and first_guess not in editor.text("a.py")
    assert repr(eval(call, scope)) == result


async def test_the_lenses_that_add_an_example_stand_on_the_right_one_of_two_methods_of_one_name(editor):
    examples = "    # f([3, 1, 70]) -> 70\n    # f([2, 150]) -> 150\n    # f([8, 9, 4, 99]) -> 99\n"
    first = "class A:\n    def f(self): return 1\n"
    editor.open("a.py", f"{first}class B:\n{examples}    @staticmethod\n    def f(xs): ...\n")
    await editor.execute((await editor.lenses())[0])
    lenses = await editor.client.text_document_code_lens_async(
        types.CodeLensParams(editor.identifier("a.py"))
    )
    lines = {lens.range.start.line for lens in lenses if lens.command.title.startswith("Add example")}
    assert [editor.documents["a.py"].lines[line].split(":")[0] for line in lines] == ["    def f(xs)"]


async def test_a_client_that_takes_no_edit_from_a_command_gets_the_body_from_the_action(client, tmp_path):
    editor, capabilities = Writer(client, tmp_path), pytest_lsp.client_capabilities("visual-studio-code")
    capabilities.workspace.apply_edit = False
    await editor.start({"synthesisTimeout": SECONDS}, capabilities=capabilities)
    position = editor.open("a.py", SHOUT + "    $0pass\n")
    assert not await editor.lenses() and not (await editor.ghost(position))[0].command
    action = await client.code_action_resolve_async((await editor.actions("a.py", position))[0])
    editor.apply("a.py", action.edit)
    assert editor.text("a.py") == SHOUTED


async def test_an_async_stub_gets_its_true_reason(editor):
    editor.open("a.py", "# f(1) -> 2\nasync def f(n): ...\n")
    command = types.Command("", "branchline.writeBody", arguments=[{"uri": editor.uri("a.py"), "line": 1}])
    assert "async" in (await editor.execute(command))["message"]


async def test_a_guess_is_no_ghost_text_and_is_written_only_when_chosen(editor):
    editor.configure(synthesisTimeout=2)
    text = "# f(17) -> 54\ndef f(n):\n    pass\n"
    assert not await editor.ghost(editor.open("a.py", text.replace("pass", "$0pass")), INVOKED)
    assert [await editor.state(), await editor.state()] == ["running", "guess"]
    write, *choices, guess = await editor.lenses()
    assert choices[0].title.startswith("Add example: f(") and guess.title.startswith("Use the guess: return ")
    assert not (await editor.execute(write))["written"] and editor.text("a.py") == text
    await editor.execute(guess)
    assert editor.text("a.py").endswith(guess.title.removeprefix("Use the guess: ") + "\n")


async def test_a_guess_that_was_shown_can_still_be_chosen_after_another_run(editor):
    editor.configure(synthesisTimeout=2)
    editor.open("a.py", "# f(17) -> 54\ndef f(n):\n    pass\n# g(12) -> 49\ndef g(m):\n    pass\n")
    write_f, write_g = await editor.lenses()
    await editor.execute(write_f)
    guess = (await editor.lenses())[-1]
    await editor.execute(write_g)
    await editor.execute(guess)
    assert f"def f(n):\n    {guess.title.removeprefix('Use the guess: ')}\n" in editor.text("a.py")


async def test_a_contradiction_is_named_and_nothing_is_written(editor):
    text = "# f(1) -> 2\n# f(1) -> 3\ndef f(n): ...\n"
    editor.open("a.py", text)
    reply = await editor.execute((await editor.lenses())[0])
    assert not reply["written"] and editor.text("a.py") == text
    assert "a.py:2: f(1) is 3 here, but 2 at a.py:1" in editor.client.messages[-1].message


async def test_an_edit_or_a_cancellation_ends_the_run_while_other_requests_are_answered(editor):
    position = editor.open("a.py", HOPELESS)
    pending = editor.ghost(position)
    assert await editor.state() == "running"
    assert await editor.lenses() and not pending.done()
    editor.edit("a.py", types.Range(position, position), "\n    ")
    assert not await pending and await editor.state() == "cancelled"

    context = types.InlineCompletionContext(INVOKED)
    params = types.InlineCompletionParams(
        context=context, text_document=editor.identifier("a.py"), position=position
    )
    pending = asyncio.ensure_future(
        editor.client.protocol.send_request_async("textDocument/inlineCompletion", params, msg_id="ghost")
    )
    assert await editor.state() == "running"
    editor.client.protocol.notify("$/cancelRequest", types.CancelParams("ghost"))
    assert await editor.state() == "cancelled"
    with pytest.raises(Exception, match="cancel"):
        await pending

    pending = asyncio.ensure_future(editor.execute((await editor.lenses())[0]))
    await editor.cancel_progress("Writing f")
    assert not (await pending)["written"]


async def test_only_a_run_that_was_asked_for_calls_the_llm(editor, mock_llm):
    editor.configure(llmUrl=mock_llm.url, llmModel="any", synthesisTimeout=0.5)
    position = editor.open("a.py", HOPELESS)
    assert not await editor.ghost(position) and not mock_llm.requests
    editor.configure(llmUrl=mock_llm.url, llmModel="any", synthesisTimeout=SECONDS)
    pending = editor.ghost(position, INVOKED)
    async with asyncio.timeout(SECONDS):
        while not mock_llm.requests:
            await asyncio.sleep(0.02)
    editor.close("a.py")
    assert not await pending


async def test_a_real_llm_that_finds_nothing_is_named_and_nothing_is_written(editor, real_llm):
    editor.configure(llmUrl=real_llm, llmModel="local", synthesisTimeout=3)
    editor.open("a.py", HOPELESS)
    reply = await editor.execute((await editor.lenses())[0])
    assert not reply["written"] and editor.text("a.py") == HOPELESS.replace("$0", "")
    assert any("LLM" in each.message for each in editor.client.messages)
