"""An editor for the benchmarks: a client of a real server over stdio, with one document open."""

import asyncio
import statistics
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.client import LanguageClient

from benchmarks.measuring import BRANCHLINE, PYTHON, Tree, environment
from branchline import sources
from branchline.generation.checking import suffix

OURS = (*BRANCHLINE, "lsp")
BARE = (
    *PYTHON,
    "-c",
    "from lsprotocol import types; from pygls.lsp.server import LanguageServer\n"
    "server = LanguageServer('bare', '1')\n"
    "server.feature(types.TEXT_DOCUMENT_HOVER)(lambda params: types.Hover('a hover'))\n"
    "server.start_io()",
)
_RESOLVES_EDITS = types.TextDocumentClientCapabilities(
    code_action=types.CodeActionClientCapabilities(
        code_action_literal_support=types.ClientCodeActionLiteralOptions(
            types.ClientCodeActionKindOptions([])
        ),
        resolve_support=types.ClientCodeActionResolveOptions(["edit"]),
    )
)
_IGNORED = (
    types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS,
    types.WINDOW_SHOW_MESSAGE,
    types.WINDOW_LOG_MESSAGE,
    "branchline/synthesisStatus",
    "branchline/missingExtra",
)
_SAMPLES = (20, 100)
_SAMPLING_SECONDS = 1


async def timed(action: Awaitable[object]) -> float:
    start = time.perf_counter()
    await action
    return time.perf_counter() - start


async def percentile(sample: Callable[[], Awaitable[float]], once: bool) -> float:
    """The 95th, of as many samples as fit a second."""
    if once:
        return await sample()
    seconds, end = [], time.perf_counter() + _SAMPLING_SECONDS
    while len(seconds) < _SAMPLES[time.perf_counter() < end]:
        seconds.append(await sample())
    return statistics.quantiles(seconds, n=20, method="inclusive")[-1]


class Editor:
    def __init__(self, client: LanguageClient, root: Path, began: float) -> None:
        self.client, self.root, self.began = client, root, began
        self.tree = Tree(client._server.pid)
        self.document = types.TextDocumentIdentifier("")
        self.lines: list[str] = []
        self._changed = asyncio.Event()
        client.feature("branchline/coverageChanged")(lambda params: self._changed.set())
        for method in _IGNORED:
            client.feature(method)(lambda params: None)

    @property
    def age(self) -> float:
        """Seconds since the server's process was started."""
        return time.perf_counter() - self.began

    async def request(self, method: str, **params: object) -> Any:
        return await self.client.protocol.send_request_async(f"branchline/{method}", params)

    async def indexed(self) -> None:
        while (await self.request("status")).indexing:
            await asyncio.sleep(0.02)

    async def idle(self) -> None:
        """Until the server and its children have stopped working in the background."""
        before = -1.0
        while (now := self.tree.cpu()) - before > 0.015:
            before = now
            await asyncio.sleep(0.2)

    def configure(self, **settings: object) -> None:
        self.client.workspace_did_change_configuration(types.DidChangeConfigurationParams(settings))

    def open(self, language: str, text: str) -> None:
        self.document.uri = (self.root / f"open{suffix(language)}").as_uri()
        self.lines = sources.split_lines(text)
        item = types.TextDocumentItem(self.document.uri, language, 0, text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def place(self, line: int, column: int = 0) -> types.Position:
        """`column` counts from the end of the indentation that the line had at first."""
        return types.Position(line, len(self.lines[line]) - len(self.lines[line].lstrip()) + column)

    async def edit(self, start: types.Position, end: types.Position, text: str) -> None:
        """Returns when the new coverage has arrived."""
        self._changed.clear()
        version = types.VersionedTextDocumentIdentifier(1, self.document.uri)
        change = types.TextDocumentContentChangePartial(types.Range(start, end), text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(version, [change]))
        await self._changed.wait()

    async def hover(self, position: types.Position) -> types.Hover | None:
        return await self.client.text_document_hover_async(types.HoverParams(self.document, position))


@asynccontextmanager
async def started(
    root: Path, cache: Path, command: Sequence[str] = OURS, encoding: str = "utf-16"
) -> AsyncIterator[Editor]:
    """A server that has just answered `initialize`."""
    client, began = LanguageClient("benchmark", "1"), time.perf_counter()
    await client.start_io(*command, env=environment(cache))
    editor = Editor(client, root, began)
    folders = [types.WorkspaceFolder(root.as_uri(), root.name)]
    general = types.GeneralClientCapabilities(position_encodings=[encoding])
    capabilities = types.ClientCapabilities(text_document=_RESOLVES_EDITS, general=general)
    await client.initialize_async(types.InitializeParams(capabilities, workspace_folders=folders))
    client.initialized(types.InitializedParams())
    try:
        yield editor
    finally:
        await client.shutdown_async(None)
        client.exit(None)
        await client.stop()
