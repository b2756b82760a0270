"""The language server's latencies over stdio, with a 5,000-line file open in a large workspace.

python -m benchmarks.editing FOLDER...      the folders make one workspace
"""

import asyncio
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from random import Random

from lsprotocol import types
from pygls.lsp.client import LanguageClient

from benchmarks.measuring import BRANCHLINE, table
from branchline import languages, sources

BARE_SERVER = "from pygls.lsp.server import LanguageServer; LanguageServer('bare', '1').start_io()"
CAPABILITIES = types.ClientCapabilities(
    text_document=types.TextDocumentClientCapabilities(
        code_action=types.CodeActionClientCapabilities(
            resolve_support=types.ClientCodeActionResolveOptions(["edit"])
        )
    )
)
TYPED = {"python": "total = total + 1\n", "pli": " TOTAL = TOTAL + 1;\n"}


async def timed(action: Awaitable[object]) -> float:
    start = time.perf_counter()
    await action
    return time.perf_counter() - start


async def start(command: Sequence[str], folders: Sequence[Path], cache: str) -> tuple[LanguageClient, float]:
    client = LanguageClient("benchmark", "1")
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: None)
    await client.start_io(*command, env={**os.environ, "BRANCHLINE_CACHE": cache})
    roots = [types.WorkspaceFolder(folder.resolve().as_uri(), folder.name) for folder in folders]
    return client, await timed(
        client.initialize_async(types.InitializeParams(CAPABILITIES, workspace_folders=roots))
    )


async def stop(client: LanguageClient) -> None:
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()


async def start_up(cache: str) -> tuple[str, ...]:
    seconds: dict[bool, list[float]] = {True: [], False: []}
    for ours in (True, False) * 7:
        client, took = await start(
            (*BRANCHLINE, "lsp") if ours else (sys.executable, "-c", BARE_SERVER), [], cache
        )
        seconds[ours].append(took)
        await stop(client)
    ours_median, bare = statistics.median(seconds[True]), statistics.median(seconds[False])
    return "`initialize`", f"{ours_median * 1000:.0f} ms", f"{ours_median / bare:.2f} x bare pygls"


def row(name: str, seconds: Sequence[float]) -> tuple[str, ...]:
    return name, *(f"{statistics.quantiles(seconds, n=20)[cut] * 1000:.1f} ms" for cut in (9, 18))


async def edit_one(client: LanguageClient, changed: asyncio.Event, file: Path) -> list[tuple[str, ...]]:
    language, rng = languages.name_for(file.name) or "", Random(0)
    text, document = sources.read_text(file), types.TextDocumentIdentifier(file.resolve().as_uri())
    lines = sources.split_lines(text)
    starts = [n for n, line in enumerate(lines) if line.lstrip().lower().startswith(("if ", "return "))]
    client.text_document_did_open(
        types.DidOpenTextDocumentParams(types.TextDocumentItem(document.uri, language, 0, text))
    )
    await asyncio.sleep(2)

    def place(line: int, column: int = 0) -> types.Position:
        return types.Position(line, len(lines[line]) - len(lines[line].lstrip()) + column)

    async def edit(where: types.Range, new: str) -> None:
        changed.clear()
        version = types.VersionedTextDocumentIdentifier(1, document.uri)
        change = types.TextDocumentContentChangePartial(where, new)
        client.text_document_did_change(types.DidChangeTextDocumentParams(version, [change]))
        await changed.wait()

    async def example(line: int) -> None:
        where = types.Range(place(line), place(line))
        params = types.CodeActionParams(document, where, types.CodeActionContext([]))
        action = await client.code_action_resolve_async(
            (await client.text_document_code_action_async(params))[0]
        )
        assert action.edit

    def hover(line: int) -> Awaitable[object]:
        return client.text_document_hover_async(types.HoverParams(document, place(line, rng.randrange(9))))

    edits = []
    for line in rng.sample(starts, 10):  # key by key, through every half-typed state
        typed = TYPED[language].strip()
        await edit(types.Range(*[types.Position(line, 0)] * 2), lines[line][: place(line).character] + "\n")
        edits += [await timed(edit(types.Range(*[place(line, n)] * 2), key)) for n, key in enumerate(typed)]
        await edit(types.Range(types.Position(line, 0), types.Position(line + 1, 0)), "")
    requests: list[tuple[str, Callable[[int], Awaitable[object]], int]] = [
        ("hover", hover, 200),
        ("example", example, 60),
    ]
    name = f"{language}, {len(lines):,} lines: "
    return [row(name + "edit to new coverage", edits)] + [
        row(name + title, [await timed(ask(rng.choice(starts))) for _ in range(times)])
        for title, ask, times in requests
    ]


async def measure(folders: Sequence[Path]) -> list[tuple[str, ...]]:
    sizes = {
        path: sources.count_lines(sources.read_text(path))
        for folder in folders
        for path in folder.rglob("*")
        if languages.name_for(path.name)
        and "site-packages" not in path.parts
        and 100_000 < path.stat().st_size < 500_000
    }
    nearest = {
        languages.name_for(p.name): p for p in sorted(sizes, key=lambda path: -abs(sizes[path] - 5000))
    }
    with tempfile.TemporaryDirectory() as cache:
        rows = [await start_up(cache)]
        client, _ = await start((*BRANCHLINE, "lsp"), folders, cache)
        changed = asyncio.Event()
        client.feature("branchline/coverageChanged")(lambda params: changed.set())
        client.initialized(types.InitializedParams())
        waits, began = [], time.perf_counter()
        while True:
            asked = client.protocol.send_request_async("branchline/status", {})
            waits.append(await timed(asked))
            if not asked.result().indexing:
                break
            await asyncio.sleep(0.02)
        total = sum(language.lines for language in asked.result().languages)
        rows.append(
            row(f"a request while {total:,} lines are indexed ({time.perf_counter() - began:.1f} s)", waits)
        )
        for file in nearest.values():
            rows += await edit_one(client, changed, file)
        await stop(client)
    return rows


if __name__ == "__main__":
    table(("", "median", "95th percentile"), asyncio.run(measure([Path(name) for name in sys.argv[1:]])))
