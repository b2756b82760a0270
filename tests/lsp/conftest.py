import asyncio
import sys

import pytest
import pytest_lsp
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient

from branchline.lsp.buffers import Buffer, Lines
from branchline.settings import SourceFormat

SECONDS = 90


def plain(value):
    """pygls hands over the result of a custom request as named tuples."""
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list) else value


async def until(condition):
    async with asyncio.timeout(SECONDS):
        while not condition():
            await asyncio.sleep(0.02)


def buffer_of(text, language):
    """An open document without a server, and the position of `$0` in it."""
    before = text.partition("$0")[0].split("\n")
    buffer = Buffer(types.TextDocumentItem("untitled:a", language, 1, text.replace("$0", "")), "utf-32")
    buffer.assign(language, SourceFormat(), in_workspace=False)
    return buffer, types.Position(len(before) - 1, len(before[-1]))


class Editor:
    """A client over stdio that keeps its documents as an editor does."""

    def __init__(self, client, root):
        self.client, self.root = client, root
        self.documents, self.versions, self.changes = {}, {}, []
        self.encoding = "utf-16"
        client.feature("branchline/coverageChanged")(lambda params: self.changes.append(plain(params)))
        self.registered = []
        client.feature(types.CLIENT_REGISTER_CAPABILITY)(lambda params: self.registered.append(plain(params)))

        @client.feature(types.WORKSPACE_APPLY_EDIT)
        def apply_edit(params):
            changes = params.edit.document_changes
            uri = changes[0].text_document.uri if changes else next(iter(params.edit.changes))
            name = next(name for name in self.documents if self.uri(name) == uri)
            assert not changes or changes[0].text_document.version == self.versions[name]
            self.apply(name, params.edit)
            return types.ApplyWorkspaceEditResult(True)

    async def start(self, settings=None, *, capabilities="visual-studio-code", encoding="utf-16", wait=True):
        if isinstance(capabilities, str):
            capabilities = pytest_lsp.client_capabilities(capabilities)
        capabilities.general = types.GeneralClientCapabilities(position_encodings=[encoding])
        self.encoding = encoding
        self.initialized = await self.client.initialize_session(
            types.InitializeParams(
                capabilities=capabilities,
                workspace_folders=[types.WorkspaceFolder(self.root.as_uri(), "root")],
                initialization_options=settings,
            )
        )
        return await self.settled() if wait else None

    def uri(self, name):
        return name if ":" in name else (self.root / name).as_uri()

    def identifier(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    def open(self, name, text=None, language_id=None):
        """Returns the position of `$0` in the text, if any."""
        text = (self.root / name).read_bytes().decode() if text is None else text
        before = Lines(text.partition("$0")[0], self.encoding)
        text = text.replace("$0", "")
        self.documents[name], self.versions[name] = Lines(text, self.encoding), 1
        language_id = language_id or ("python" if name.endswith(".py") else "pli")
        item = types.TextDocumentItem(self.uri(name), language_id, 1, text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return before.position(len(before.lines), 0)

    def text(self, name):
        return self.documents[name].text

    def edit(self, name, where, text):
        change = types.TextDocumentContentChangePartial(where, text)
        self.documents[name].apply(change)
        self.versions[name] += 1
        document = types.VersionedTextDocumentIdentifier(self.versions[name], self.uri(name))
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def apply(self, name, edit):
        for change in reversed(
            edit.document_changes[0].edits if edit.document_changes else edit.changes[self.uri(name)]
        ):
            self.edit(name, change.range, change.new_text)

    def close(self, name):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.identifier(name)))

    def touch(self, *names):
        events = [types.FileEvent(self.uri(name), types.FileChangeType.Changed) for name in names]
        self.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams(events))

    def configure(self, **settings):
        self.client.workspace_did_change_configuration(
            types.DidChangeConfigurationParams({"branchline": settings})
        )

    async def request(self, method, **params):
        return plain(await self.client.protocol.send_request_async(method, params))

    async def execute(self, command):
        params = types.ExecuteCommandParams(command.command, command.arguments)
        return plain(await self.client.workspace_execute_command_async(params))

    async def choose(self, name, action):
        """Does all that an editor does with a code action that the user has chosen."""
        if isinstance(action, types.Command):
            return await self.execute(action)
        action = await self.client.code_action_resolve_async(action)
        if action.edit:
            self.apply(name, action.edit)
        return action.command and await self.execute(action.command)

    async def cancel_progress(self, title):
        """Presses Cancel on the next progress bar of that title."""
        async with asyncio.timeout(SECONDS):
            while True:
                for token, reports in self.client.progress_reports.items():
                    if reports and title in reports[0].title and reports[-1].kind != "end":
                        return self.client.window_work_done_progress_cancel(
                            types.WorkDoneProgressCancelParams(token)
                        )
                await asyncio.sleep(0.02)

    async def settled(self):
        """Each language's status, once the server has nothing left to index."""
        async with asyncio.timeout(SECONDS):
            while (status := await self.request("branchline/status"))["indexing"]:
                await asyncio.sleep(0.02)
        return {language["language"]: language for language in status["languages"]}

    async def hover(self, name, position):
        hover = await self.client.text_document_hover_async(
            types.HoverParams(self.identifier(name), position)
        )
        return hover and hover.contents.value

    async def actions(self, name, position, trigger=types.CodeActionTriggerKind.Invoked):
        context = types.CodeActionContext([], trigger_kind=trigger)
        params = types.CodeActionParams(self.identifier(name), types.Range(position, position), context)
        return await self.client.text_document_code_action_async(params)


@pytest_lsp.fixture(
    config=ClientServerConfig(server_command=[sys.executable, "-P", "-m", "branchline", "lsp"])
)
async def client(lsp_client: LanguageClient):
    yield
    await lsp_client.shutdown_session()


@pytest.fixture
def editor(client, tmp_path):
    return Editor(client, tmp_path)
