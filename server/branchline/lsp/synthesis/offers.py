"""What the editor is offered for a function with examples, and the edits that follow when it is taken."""

from __future__ import annotations

import asyncio
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

from lsprotocol import types

from branchline.errors import BranchlineError
from branchline.lsp.buffers import Buffer
from branchline.lsp.server import Offer, ResolvedEdit, Server
from branchline.lsp.synthesis.commands import ADD_EXAMPLE, FINISH_BODY, WRITE_BODY
from branchline.lsp.synthesis.questions import Question
from branchline.lsp.synthesis.runs import SynthesisRuns
from branchline.synthesis.reading.request import Request, read_requests
from branchline.synthesis.reading.stubs import Module, Stub
from branchline.synthesis.results import Result
from branchline.synthesis.writing.edits import applied, ghost_edits, with_body
from branchline.wording import plural

FINISHING = "Finish the body"
"""The extension joins an edit of this name to the undo step of the ghost text."""
WRITING = "Write the function"
MAX_CHARACTERS = 1_000_000
"""Parsing holds up the whole server, so past this size functions are written on request only."""
_MAY_BE_EMPTY_BODY = re.compile(r"\s*$|.*(\.\.\.|\bpass\b|NotImplemented|\breturn(\s+None)?\s*(#|$))")
_GHOSTS_KEPT = 12


@dataclass(frozen=True)
class _Ghost:
    """An item that was shown as ghost text."""

    result: Result
    inserted: str
    """The text once the editor has inserted it."""
    finished: str
    """With its imports at the top, and without the placeholders."""


class Offers:
    def __init__(self, server: Server) -> None:
        self._server, self._runs = server, SynthesisRuns(server)
        self._serials = itertools.count()
        self._ghosts: dict[int, _Ghost] = {}
        self._question: Question | None = None
        self._shown: dict[str, Question] = {}
        """By the title of a choice. A lens stays on screen while another run finds other choices."""
        self._tasks: set[asyncio.Task[None]] = set()

    async def ghost_text(
        self, buffer: Buffer, line: int, column: int, invoked: bool
    ) -> list[types.InlineCompletionItem]:
        """Only a sure answer is ghost text. A guess gets lenses, with the example that would decide."""
        text = buffer.text
        if len(text) > MAX_CHARACTERS or not _MAY_BE_EMPTY_BODY.match("".join(buffer.lines[line : line + 1])):
            return []
        stubs = await asyncio.to_thread(_stubs, text, buffer.path)
        stub = next((stub for stub in stubs if stub.is_cursor_in_body(line, column)), None)
        if stub is None:
            return []
        [request] = await asyncio.to_thread(self._reader(), [stub])
        if request.count < (1 if invoked else 2) or buffer.text != text:
            return []
        if not (result := await self._runs.solve(buffer, request, invoked)):
            return []
        self._pose(result, text)
        if not result.answer:
            return []
        items, insert_only = [], bool(self._server.supports("experimental.ghostTextInsertsOnly"))
        for body in [result.answer.body, *(other.answer.body for other in result.alternatives)]:
            (edit, finished), serial = ghost_edits(stub, body, line, insert_only), next(self._serials)
            self._ghosts[serial] = _Ghost(result, applied(text, [edit]), finished)
            self._ghosts.pop(serial - _GHOSTS_KEPT, None)
            where = types.Range(buffer.position(*edit.start), buffer.position(*edit.end))
            item = types.InlineCompletionItem(edit.text, range=where)
            # An editor shows an item only if what it replaces is a prefix of its filter text.
            replaced = "".join(buffer.lines[line : line + 1])[: edit.end[1]]
            item.filter_text = None if edit.text.startswith(replaced) else replaced + edit.text
            if self._server.supports("workspace.apply_edit"):
                item.command = types.Command(
                    FINISHING, FINISH_BODY, arguments=[{"uri": buffer.uri, "item": serial}]
                )
            items.append(item)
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
        text, read = buffer.text, self._reader()
        if len(text) > MAX_CHARACTERS:
            return []
        requests = await asyncio.to_thread(lambda: read(_stubs(text, buffer.path)))
        offered = [
            (each.stub.line, _write_command(buffer, each)) for each in requests if each.stub and each.count
        ]
        if offered and self._server.settings.inline_synthesis:
            self._runs.warm()
        offered += self._choices(buffer)
        starts = [(types.Position(line, 0), command) for line, command in offered]
        return [types.CodeLens(types.Range(start, start), command) for start, command in starts]

    def actions(self, buffer: Buffer, line: int) -> Iterator[Offer]:
        stubs = _stubs(buffer.text, buffer.path) if len(buffer.text) <= MAX_CHARACTERS else []
        for request in self._reader()([stub for stub in stubs if stub.holds(line)]):
            if request.is_wanted:
                resolve = partial(self._body_as_edit, buffer, line)
                yield Offer(types.CodeActionKind.QuickFix, _write_command(buffer, request), resolve)
        for header, command in self._choices(buffer):
            below = buffer.lines[header + 1 : line + 1]
            if line >= header and not any(each[:1].strip() or each.lstrip()[:4] == "def " for each in below):
                yield Offer(types.CodeActionKind.QuickFix, command)

    async def write_body(self, buffer: Buffer, line: int) -> tuple[bool, str]:
        """Whether it was written, and what the user is told."""
        text, message = await self._text_with_body(buffer, line)
        written = text is not None and await self._rewrite(buffer, text)
        if (question := self._question) and question.choices and question.text == (text or buffer.text):
            task = asyncio.create_task(self._ask(buffer, question))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        return written, message

    async def _body_as_edit(self, buffer: Buffer, line: int, chosen: bool) -> ResolvedEdit | None:
        text, _ = await self._text_with_body(buffer, line)
        return (self._server.edit_of(buffer, buffer.edits_to(text)), None) if text else None

    async def _text_with_body(self, buffer: Buffer, line: int) -> tuple[str | None, str]:
        """The document's new text, if a function was found, and how the run went."""
        self._question = None
        try:
            stub = _stub_at(Module(buffer.text, buffer.path), line)
            [request] = self._reader()([stub])
            result = await self._runs.solve(buffer, request, asked=True)
        except BranchlineError as error:
            self._server.tell(str(error))
            return None, str(error)
        if result is None:
            message = f"{stub.name} was not written: the run was cancelled, or the file changed"
            self._server.tell(message, types.MessageType.Info)
            return None, message
        message = ". ".join([result.summary, *request.notes])
        text = with_body(stub, result.answer.body) if result.answer else None
        self._pose(result, text or buffer.text)
        if not (result.answer and result.passes) or request.notes:
            self._server.tell(message)
        return text, message

    async def add_example(self, buffer: Buffer, choice: str) -> None:
        if (question := self._shown.get(choice)) and buffer.text == question.text:
            self._question = None
            await self._rewrite(buffer, question.answered(choice))
        else:
            self._server.tell("the file changed, so the example was not added", types.MessageType.Info)

    def _pose(self, result: Result, text: str) -> None:
        self._question = Question.about(result, text)
        self._shown = {title: each for title, each in self._shown.items() if each.text == text}
        self._shown |= dict.fromkeys(self._question.choices, self._question)
        if self._question.choices and self._server.supports("workspace.code_lens.refresh_support"):
            self._server.workspace_code_lens_refresh(None)

    def _choices(self, buffer: Buffer) -> list[tuple[int, types.Command]]:
        """Each with the line of its function's header."""
        if not (self._question and self._question.choices and buffer.text == self._question.text):
            return []
        line = self._question.header(buffer.lines)
        return [
            (line, types.Command(title, ADD_EXAMPLE, arguments=[{"uri": buffer.uri, "choice": title}]))
            for title in self._question.choices
        ]

    async def _ask(self, buffer: Buffer, question: Question) -> None:
        message = f"more than one function may fit the examples of {question.stub.name}. Which is right?"
        if chosen := await self._server.ask(message, list(question.choices)[:2]):
            await self.add_example(buffer, chosen)

    async def _rewrite(self, buffer: Buffer, text: str, label: str = WRITING) -> bool:
        edits = buffer.edits_to(text)
        return not edits or await self._server.apply(self._server.edit_of(buffer, edits), label)

    def _reader(self) -> partial[list[Request]]:
        """Reads the examples of stubs, in any thread, from the documents as they are now."""
        unsaved = {each.path: each.text for each in self._server.project.buffers.values() if each.path}
        trusted = not self._server.supports("experimental.untrustedWorkspace")
        return partial(read_requests, unsaved=unsaved, trusted=trusted)


@lru_cache(maxsize=2)
def _stubs(text: str, path: Path | None) -> list[Stub]:
    try:
        return Module(text, path).stubs
    except BranchlineError:
        return []


def _stub_at(module: Module, line: int) -> Stub:
    if fault := next((fault for fault in module.faults if line in fault.rows), None):
        raise BranchlineError(fault.message)
    if stub := next((stub for stub in module.stubs if stub.holds(line)), None):
        return stub
    raise BranchlineError(module.why_no_stub(line))


def _write_command(buffer: Buffer, request: Request) -> types.Command:
    assert request.stub
    title = f"Write the body from {plural(request.count, 'example')}"
    return types.Command(title, WRITE_BODY, arguments=[{"uri": buffer.uri, "line": request.stub.line}])
