"""The code actions that write an under-covered example, at the cursor or in a new file.

def total(orders):              def total(orders):
    $0return sum(orders)   ->       for price in [4, 9]:
                                        ...
                                    return sum(orders)
"""

from __future__ import annotations

import asyncio
import os
import threading
from collections.abc import Iterable, Iterator
from itertools import count, filterfalse
from pathlib import Path as FilePath
from random import Random

from lsprotocol import types

from branchline import sources
from branchline.coverage.counts import Coverage
from branchline.errors import BranchlineError
from branchline.generation.checking import suffix
from branchline.generation.examples import example_insertion, example_program, next_paths
from branchline.generation.writing import Program, style_for
from branchline.grammar.graph import Path
from branchline.llm import Chat, Endpoint
from branchline.lsp.buffers import Buffer
from branchline.lsp.server import Server
from branchline.settings import SourceFormat

HERE = "Generate under-covered example"
IN_NEW_FILE = "Generate under-covered example in a new file"
NEW_EXAMPLE = "branchline.newExample"


def insertion_edit(
    server: Server,
    buffer: Buffer,
    line: int,
    coverage: Coverage,
    paths: Iterable[Path],
    program: Program | None = None,
) -> types.WorkspaceEdit | None:
    """One edit that adds statements near `line` along the first of `paths` that can go there."""
    found = example_insertion(
        coverage, paths, Random(), buffer.document, buffer.reading, buffer.readable_text, line, program
    )
    if found is None:
        return None
    at = buffer.position(found[1].line, 0)
    edit = types.TextEdit(types.Range(at, at), found[1].text)
    if not server.supports("workspace.workspace_edit.document_changes"):
        return types.WorkspaceEdit({buffer.uri: [edit]})
    document = types.OptionalVersionedTextDocumentIdentifier(uri=buffer.uri, version=buffer.version)
    return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(document, [edit])])


def register(server: Server) -> None:
    project = server.project
    warmed: set[str] = set()

    def offer(buffer: Buffer, params: types.CodeActionParams) -> Iterator[types.CodeAction]:
        if params.context.trigger_kind == types.CodeActionTriggerKind.Automatic or not buffer.language:
            return
        data = {"feature": "example", "uri": buffer.uri, "line": params.range.start.line}
        yield types.CodeAction(HERE, types.CodeActionKind.Refactor, data=data)
        if folder_for(buffer):
            command = types.Command(IN_NEW_FILE, NEW_EXAMPLE, arguments=[buffer.uri])
            yield types.CodeAction(IN_NEW_FILE, types.CodeActionKind.Refactor, command=command)

    def folder_for(buffer: Buffer) -> FilePath | None:
        return buffer.path.parent if buffer.path and buffer.counted else next(iter(project.folders), None)

    async def from_llm(coverage: Coverage) -> Program | None:
        """None without an LLM, or when it fails; the grammar then fills in."""
        from branchline.generation.llm_writer import LlmWriter

        try:
            endpoint = Endpoint.named_in(server.settings)
            path = next(next_paths(coverage, Random()), None) if endpoint else None
            if not (endpoint and path):
                return None
            style = style_for(coverage, SourceFormat())
            async with server.progress_bar("Asking the LLM for an example"):
                chat = await asyncio.to_thread(Chat, endpoint, timeout=60, retries=1)
                writer = LlmWriter(chat, coverage.layout, style)
                result = await asyncio.to_thread(writer.write, path, str(Random().random()))
        except BranchlineError as error:
            result = str(error)
        if isinstance(result, Program):
            return result
        server.tell(f"this example comes from the grammar, not the LLM ({result})", types.MessageType.Info)
        return None

    async def resolve(action: types.CodeAction) -> types.CodeAction:
        assert action.data
        buffer, line = server.buffer(action.data["uri"]), action.data["line"]
        if not (buffer and buffer.language):
            return action
        # A client that cannot resolve later asks for every listing, which must not cost an LLM's call.
        chosen = server.supports("text_document.code_action.resolve_support")
        program = await from_llm(project.coverage(buffer.language.name)) if chosen else None
        coverage = project.coverage(buffer.language.name)
        if program:
            action.edit = insertion_edit(server, buffer, line, coverage, program.paths, program)
        action.edit = action.edit or insertion_edit(
            server, buffer, line, coverage, next_paths(coverage, Random())
        )
        if chosen and not action.edit:
            server.tell(
                "no statement can go at the cursor; try the example in a new file", types.MessageType.Info
            )
        return action

    @server.command(NEW_EXAMPLE)
    async def new_example(uri: str) -> str | None:
        buffer = server.buffer(uri)
        if not (buffer and buffer.language and (folder := folder_for(buffer))):
            return None
        coverage = project.coverage(buffer.language.name)
        program = await from_llm(coverage) or example_program(
            coverage, next_paths(coverage, Random()), Random()
        )
        if program is None:
            server.tell("there is no path left to write", types.MessageType.Info)
            return None
        try:
            file = _create(folder, suffix(buffer.language.name), program.text)
        except OSError as error:
            server.tell(f"cannot write to {folder}: {error.strerror}")
            return None
        project.touched([file])
        if server.supports("window.show_document.support"):
            server.window_show_document(types.ShowDocumentParams(file.as_uri(), take_focus=True))
        else:
            server.tell(f"wrote {file.name}", types.MessageType.Info)
        return file.as_uri()

    def warm_up() -> None:
        """The first example would otherwise wait for imports and tables."""
        names = {buffer.language.name for buffer in project.buffers.values() if buffer.language} - warmed
        for name in () if project.indexing else names:
            warmed.add(name)
            coverage = project.coverage(name).copy()
            threading.Thread(target=_rehearse, args=(coverage,), daemon=True).start()

    server.action_sources.append(offer)
    server.action_resolvers["example"] = resolve
    project.on_change.append(warm_up)


def _rehearse(coverage: Coverage) -> None:
    next(next_paths(coverage, Random()), None)
    coverage.language.writer(style_for(coverage, SourceFormat()))


def _create(folder: FilePath, ending: str, text: str) -> FilePath:
    names = (folder / f"example_{number}{ending}" for number in count(1))
    file = next(filterfalse(os.path.lexists, names))
    sources.write_atomically(file, text.encode())
    return file
