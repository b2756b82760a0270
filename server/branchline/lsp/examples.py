"""The code actions that write an under-covered example, at the cursor or in a new file.

def total(orders):              def total(orders):
    $0return sum(orders)   ->       for price in [4, 9]:
                                        ...
                                    return sum(orders)
"""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from functools import partial
from itertools import count, filterfalse
from pathlib import Path as FilePath
from random import Random, random
from typing import Any

from lsprotocol import types

from branchline import sources
from branchline.coverage.counts import Coverage
from branchline.coverage.gaps import ranked_gaps
from branchline.coverage.naming import naming
from branchline.coverage.planning import Planner
from branchline.errors import BranchlineError
from branchline.generation.checking import suffix
from branchline.generation.examples import example_program, example_style, next_paths
from branchline.generation.writing import Program
from branchline.grammar.graph import Path
from branchline.llm import CancelledError, Chat, Endpoint
from branchline.lsp.buffers import Buffer
from branchline.lsp.example_writing import in_background, place_example
from branchline.lsp.progress import progress_bar
from branchline.lsp.server import Offer, ResolvedEdit, Server
from branchline.settings import SourceFormat

HERE = "Generate under-covered example"
IN_NEW_FILE = "Generate under-covered example in a new file"
INSERT_EXAMPLE = "branchline.insertExample"
SELECT_EXAMPLE = "branchline.selectExample"
NEW_EXAMPLE = "branchline.newExample"
_FIRST_GAPS = 12
_INFO = types.MessageType.Info


class _Aims:
    """The paths to try for an example, and what each one is for. They rest on a copy of the coverage."""

    def __init__(self, coverage: Coverage) -> None:
        self.coverage = coverage
        self._gaps: dict[Path, str] = {}

    def paths(self) -> Iterator[Path]:
        """Through the gaps on top of the panel's list, in any order, and then through any other."""
        rng = Random()
        planner = Planner(self.coverage, rng)
        first = [gap for gap in ranked_gaps(self.coverage) if not gap.is_sequence][:_FIRST_GAPS]
        for gap in rng.sample(first, len(first)):
            if path := planner.plainest(*gap.nodes[0]):
                self._gaps[path] = gap.construct
                yield path
        yield from next_paths(self.coverage, rng)

    def purpose(self, path: Path) -> str:
        gaps, names = self.coverage.gaps(path), naming(self.coverage.layout).of((path.context, path.rule))
        name = self._gaps.get(path, names[(gaps or path.nodes)[0]].construct).replace("`", "")
        return f"fills the gap “{name}”" if gaps else f"shows the rare “{name}”"


def register(server: Server) -> None:
    project = server.project
    warmed: set[str] = set()

    def offer(buffer: Buffer, params: types.CodeActionParams) -> Iterator[Offer]:
        if params.context.trigger_kind == types.CodeActionTriggerKind.Automatic:
            return
        line, refactor = params.range.start.line, types.CodeActionKind.Refactor
        here = types.Command(HERE, INSERT_EXAMPLE, arguments=[{"uri": buffer.uri, "line": line}])
        yield Offer(refactor, here, partial(_example_edit, server, buffer, line), quick=True)
        if folder_for(buffer):
            yield Offer(
                refactor, types.Command(IN_NEW_FILE, NEW_EXAMPLE, arguments=[buffer.uri]), edits=False
            )

    def folder_for(buffer: Buffer) -> FilePath | None:
        return buffer.path.parent if buffer.path and buffer.counted else next(iter(project.folders), None)

    @server.command(INSERT_EXAMPLE)
    async def insert_example(target: Any) -> None:
        buffer = server.buffer(target["uri"])
        if buffer and (resolved := await _example_edit(server, buffer, int(target["line"]), chosen=True)):
            edit, select = resolved
            if await server.apply(edit, HERE) and select and select.arguments:
                select_example(*select.arguments)

    @server.command(SELECT_EXAMPLE)
    def select_example(target: Any) -> None:
        if server.supports("window.show_document.support"):
            selection = server.protocol.converter.structure(target["range"], types.Range)
            server.window_show_document(
                types.ShowDocumentParams(target["uri"], take_focus=True, selection=selection)
            )
        server.tell(f"this {target['purpose']}", _INFO)

    @server.command(NEW_EXAMPLE)
    async def new_example(uri: str) -> str | None:
        buffer = server.buffer(uri)
        if not (buffer and buffer.language and (folder := folder_for(buffer))):
            return None
        aims = _Aims(coverage := project.coverage(buffer.language.name).copy())
        try:
            program = await _from_llm(server, aims) or await in_background(
                lambda: example_program(coverage, aims.paths(), Random())
            )
        except CancelledError:
            return None
        if program is None:
            server.tell("no valid program was found for any of the gaps that are left", _INFO)
            return None
        try:
            file = _create(folder, suffix(coverage.language.name), program.text)
        except OSError as error:
            server.tell(f"cannot write to {folder}: {error.strerror}")
            return None
        project.touched([file])
        if server.supports("window.show_document.support"):
            server.window_show_document(types.ShowDocumentParams(file.as_uri(), take_focus=True))
        server.tell(f"{file.name} {aims.purpose(program.paths[0])}", _INFO)
        return file.as_uri()

    def warm_up() -> None:
        """The first example would otherwise wait for imports and tables."""
        names = {buffer.language.name for buffer in project.buffers.values() if buffer.language} - warmed
        for name in () if project.indexing else names:
            warmed.add(name)
            in_background(partial(_load_writer, project.coverage(name).copy()))

    server.offer_sources.append(offer)
    project.on_change.append(warm_up)


async def _example_edit(server: Server, buffer: Buffer, line: int, chosen: bool) -> ResolvedEdit | None:
    """An action that the user has not chosen yet costs no call of an LLM, and gives no message."""
    if not buffer.language:
        return None
    cursor, coverage = buffer.mark(line), server.project.coverage(buffer.language.name).copy()
    aims = _Aims(coverage)
    try:
        program = await _from_llm(server, aims) if chosen else None
    except CancelledError:
        return None
    example = program and await place_example(buffer, cursor, coverage, lambda: program.paths, 0, program)
    example = example or await place_example(buffer, cursor, coverage, aims.paths, random())
    if not example:
        if chosen:
            server.tell(f"no statement can go at the cursor; try “{IN_NEW_FILE}”", _INFO)
        return None
    where = server.protocol.converter.unstructure(example.range)
    target = {"uri": buffer.uri, "range": where, "purpose": aims.purpose(example.path)}
    return server.edit_of(buffer, [example.edit]), types.Command("Select", SELECT_EXAMPLE, arguments=[target])


async def _from_llm(server: Server, aims: _Aims) -> Program | None:
    """None without an LLM, or when it fails; the grammar then fills in."""
    from branchline.generation.llm_writer import LlmWriter

    def ask(endpoint: Endpoint, cancel: threading.Event) -> Program | str:
        coverage, path = aims.coverage, next(aims.paths(), None)
        chat = Chat(endpoint, timeout=60, retries=1, cancel=cancel)
        writer = LlmWriter(chat, coverage.layout, example_style(coverage, SourceFormat()))
        return writer.write(path, str(random())) if path else "there is no gap left"

    try:
        if not (endpoint := Endpoint.named_in(server.settings)):
            return None
        async with progress_bar(
            server, "Asking the LLM for an example", cancellable=True, measured=False
        ) as bar:
            result = await bar.run(partial(ask, endpoint, bar.cancel))
    except CancelledError:
        raise
    except BranchlineError as error:
        result = str(error)
    if isinstance(result, Program):
        return result
    server.tell(f"this example comes from the grammar, not the LLM: {result}", _INFO)
    return None


def _load_writer(coverage: Coverage) -> None:
    next(_Aims(coverage).paths(), None)
    coverage.language.writer(example_style(coverage, SourceFormat()))


def _create(folder: FilePath, ending: str, text: str) -> FilePath:
    names = (folder / f"example_{number}{ending}" for number in count(1))
    file = next(filterfalse(os.path.lexists, names))
    sources.write_atomically(file, text.encode())
    return file
