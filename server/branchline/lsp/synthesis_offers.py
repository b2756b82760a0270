"""What the editor is offered for a function with examples, and the edits that follow when it is taken."""

from __future__ import annotations

import asyncio
import difflib
import itertools
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from lsprotocol import types

from branchline.errors import BranchlineError
from branchline.lsp.buffers import Buffer
from branchline.lsp.server import Server
from branchline.lsp.synthesis import ADD_EXAMPLE, FINISH_BODY, WRITE_BODY
from branchline.lsp.synthesis_runs import Runs
from branchline.sources import split_lines
from branchline.synthesis.reading.request import Request, read_request
from branchline.synthesis.reading.stubs import Module, Stub
from branchline.synthesis.results import Result, brief
from branchline.synthesis.writing.edits import applied, example_edit, ghost_edits, with_body
from branchline.wording import plural

PAUSE_SECONDS = 0.25
FINISHING = "Finish the body"
"""The extension joins an edit of this name to the undo step of the ghost text."""
MAX_CHARACTERS = 1_000_000
"""Parsing holds up the whole server, so past this size functions are written on request only."""
_MAY_BE_EMPTY_BODY = re.compile(r"\s*$|.*(\.\.\.|\bpass\b|NotImplemented|\breturn(\s+None)?\s*(#|$))")


@dataclass(frozen=True)
class _Ghost:
    """An item that was shown as ghost text."""

    result: Result
    inserted: str
    """The text once the editor has inserted it."""
    finished: str
    """With its imports at the top, and without the placeholders."""


@dataclass(frozen=True)
class _Question:
    """The examples allow several functions. Each choice is a title, and the text with that example added."""

    text: str
    """The text to which it applies."""
    name: str
    choices: dict[str, str]


class Offers:
    def __init__(self, server: Server) -> None:
        self._server, self._runs = server, Runs(server)
        self._serials = itertools.count()
        self._ghosts: dict[int, _Ghost] = {}
        self._question: _Question | None = None
        self._tasks: set[asyncio.Task[None]] = set()

    async def ghost_text(
        self, buffer: Buffer, line: int, column: int, invoked: bool
    ) -> list[types.InlineCompletionItem]:
        text = buffer.text
        if len(text) > MAX_CHARACTERS or not _MAY_BE_EMPTY_BODY.match("".join(buffer.lines[line : line + 1])):
            return []
        stubs = await asyncio.to_thread(_stubs, text, buffer.path)
        stub = next((stub for stub in stubs if stub.is_cursor_in_body(line, column)), None)
        if stub is None:
            return []
        request = await asyncio.to_thread(read_request, stub, self._unsaved())
        if request.count < (1 if invoked else 2):
            return []
        if not invoked and not self._runs.remembered(request):
            self._runs.warm()
            await asyncio.sleep(PAUSE_SECONDS)
        result = await self._runs.solve(buffer, request, invoked) if buffer.text == text else None
        if not (result and result.answer):
            return []
        self._pose(result, text)
        items = []
        match self._server.supports("experimental"):
            case {"ghostTextInsertsOnly": True}:
                insert_only = True
            case _:
                insert_only = False
        for body in [result.answer.body, *(other.answer.body for other in result.alternatives)]:
            (edit, finished), serial = ghost_edits(stub, body, line, insert_only), next(self._serials)
            self._ghosts[serial] = _Ghost(result, applied(text, [edit]), finished)
            self._ghosts.pop(serial - 12, None)
            where = types.Range(buffer.position(*edit.start), buffer.position(*edit.end))
            finish = types.Command(FINISHING, FINISH_BODY, arguments=[{"uri": buffer.uri, "item": serial}])
            # An editor shows an item only if what it replaces is a prefix of its filter text.
            replaced = "".join(buffer.lines[line : line + 1])[: edit.end[1]]
            matching = None if edit.text.startswith(replaced) else replaced + edit.text
            items.append(
                types.InlineCompletionItem(edit.text, filter_text=matching, range=where, command=finish)
            )
        return items

    async def finish_body(self, buffer: Buffer, item: int) -> None:
        """After ghost text is accepted, move its imports to the top and remove the placeholders."""
        if not (ghost := self._ghosts.get(item)):
            return
        if buffer.text.split() == ghost.inserted.split():
            self._pose(ghost.result, ghost.finished)
            await self._rewrite(buffer, ghost.finished, FINISHING)
        elif (stub := ghost.result.request.stub) and stub.placeholders and ghost.finished != ghost.inserted:
            self._server.tell(f"the file changed, so a placeholder may be left in {stub.name}")

    async def lenses(self, buffer: Buffer) -> list[types.CodeLens]:
        text, unsaved = buffer.text, self._unsaved()
        if len(text) > MAX_CHARACTERS:
            return []
        requests = await asyncio.to_thread(
            lambda: [read_request(stub, unsaved) for stub in _stubs(text, buffer.path)]
        )
        offered = [
            (each.stub.line, _write_command(buffer, each)) for each in requests if each.stub and each.count
        ]
        if offered and self._server.settings.inline_synthesis:
            self._runs.warm()
        offered += self._choices(buffer)
        starts = [(types.Position(line, 0), command) for line, command in offered]
        return [types.CodeLens(types.Range(start, start), command) for start, command in starts]

    def commands_at(self, buffer: Buffer, line: int) -> list[types.Command]:
        stubs = _stubs(buffer.text, buffer.path) if len(buffer.text) <= MAX_CHARACTERS else []
        requests = [read_request(stub, self._unsaved()) for stub in stubs if stub.holds(line)]
        commands = [_write_command(buffer, request) for request in requests if request.count or request.notes]
        for header, command in self._choices(buffer):
            below = buffer.lines[header + 1 : line + 1]
            if line >= header and not any(
                text[:1].strip() or text.lstrip().startswith("def ") for text in below
            ):
                commands.append(command)
        return commands

    async def write_body(self, buffer: Buffer, line: int) -> tuple[bool, str]:
        """Whether it was written, and what the user is told."""
        try:
            module = Module(buffer.text, buffer.path)
            if fault := next((fault for fault in module.faults if line in fault.rows), None):
                raise BranchlineError(fault.message)
            stub = next((stub for stub in module.stubs if stub.holds(line)), None)
            if stub is None:
                raise BranchlineError("put the cursor in a function that has parameters and an empty body")
            request = read_request(stub, self._unsaved())
            result = await self._runs.solve(buffer, request, asked=True)
        except BranchlineError as error:
            self._server.tell(str(error))
            return False, str(error)
        if result is None:
            message = f"{stub.name} was not written: the run was cancelled, or the file changed"
            self._server.tell(message, types.MessageType.Info)
            return False, message
        message = ". ".join([result.summary, *request.notes])
        if not result.answer or request.notes:
            self._server.tell(message)
        if not result.answer:
            return False, message
        text = with_body(stub, result.answer.body)
        self._pose(result, text)
        written = await self._rewrite(buffer, text)
        if written and result.alternatives:
            task = asyncio.create_task(self._ask(buffer, stub.name))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        return written, message

    async def add_example(self, buffer: Buffer, choice: str) -> None:
        question = self._question
        if question and buffer.text == question.text and choice in question.choices:
            self._question = None
            await self._rewrite(buffer, question.choices[choice])
        else:
            self._server.tell("the file changed, so the example was not added", types.MessageType.Info)

    def _pose(self, result: Result, text: str) -> None:
        """Remember the alternatives for as long as the buffer holds `text`."""
        stub, choices = result.request.stub, {}
        assert stub and result.answer
        for other in result.alternatives:
            for answer, value in ((result.answer, other.result_of_answer), (other.answer, other.result)):
                title = f"Add example: {brief(other.call, 60)} → {brief(repr(value), 40)}"
                choices[title] = with_body(stub, answer.body, example_edit(stub, other.call, repr(value)))
        self._question = _Question(text, stub.name, choices)
        if choices and self._server.supports("workspace.code_lens.refresh_support"):
            self._server.workspace_code_lens_refresh(None)

    def _choices(self, buffer: Buffer) -> list[tuple[int, types.Command]]:
        """Each with the line of its function's header."""
        if not (self._question and buffer.text == self._question.text):
            return []
        header = re.compile(rf"\s*def\s+{re.escape(self._question.name)}\b")
        line = next((number for number, text in enumerate(buffer.lines) if header.match(text)), 0)
        return [
            (line, types.Command(title, ADD_EXAMPLE, arguments=[{"uri": buffer.uri, "choice": title}]))
            for title in self._question.choices
        ]

    async def _ask(self, buffer: Buffer, name: str) -> None:
        titles = list(self._question.choices)[:2] if self._question else []
        message = f"Branchline: more than one function fits the examples of {name}. Which is right?"
        actions = [types.MessageActionItem(title) for title in titles]
        question = types.ShowMessageRequestParams(types.MessageType.Info, message, actions)
        if chosen := await self._server.window_show_message_request_async(question):
            await self.add_example(buffer, chosen.title)

    async def _rewrite(self, buffer: Buffer, text: str, label: str = "Write the function") -> bool:
        """Edit the lines that differ. The edit names a version, so that a client refuses a stale one."""
        lines = split_lines(text)
        edits = [
            types.TextEdit(
                types.Range(buffer.position(start, 0), buffer.position(end, 0)), "".join(lines[first:last])
            )
            for kind, start, end, first, last in difflib.SequenceMatcher(
                None, buffer.lines, lines
            ).get_opcodes()
            if kind != "equal"
        ]
        if not edits:
            return True
        edit = types.WorkspaceEdit({buffer.uri: edits})
        if self._server.supports("workspace.workspace_edit.document_changes"):
            document = types.OptionalVersionedTextDocumentIdentifier(uri=buffer.uri, version=buffer.version)
            edit = types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(document, edits)])
        reply = await self._server.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(edit, label))
        return bool(reply.applied)

    def _unsaved(self) -> dict[Path, str]:
        return {buffer.path: buffer.text for buffer in self._server.project.buffers.values() if buffer.path}


@lru_cache(maxsize=2)
def _stubs(text: str, path: Path | None) -> list[Stub]:
    try:
        return Module(text, path).stubs
    except BranchlineError:
        return []


def _write_command(buffer: Buffer, request: Request) -> types.Command:
    assert request.stub
    title = f"Write the body from {plural(request.count, 'example')}"
    return types.Command(title, WRITE_BODY, arguments=[{"uri": buffer.uri, "line": request.stub.line}])
