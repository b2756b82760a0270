"""The three jobs of `branchline synthesize`: files, typed examples, and a file of tasks."""

import difflib
import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from branchline.errors import BranchlineError
from branchline.execution.tasks import read_tasks
from branchline.sources import split_lines
from branchline.synthesis.files import EditableFile
from branchline.synthesis.reading.file_scope import scope_of
from branchline.synthesis.reading.request import Request, read_requests
from branchline.synthesis.reading.stubs import Module
from branchline.synthesis.results import Result, brief
from branchline.synthesis.synthesizer import Synthesizer
from branchline.synthesis.without_file import task_request, typed_request
from branchline.synthesis.writing.bodies import Body
from branchline.synthesis.writing.edits import with_bodies


@dataclass
class SynthesizeCommand:
    """Each job prints its result, and returns whether every function was found."""

    synthesizer: Synthesizer
    seconds: float
    guess: bool = False
    _said: set[str] = field(default_factory=set)

    def files(self, paths: Sequence[Path], write: bool, only: Sequence[str] = ()) -> bool:
        sources = list(
            {source.identity: source for source in map(EditableFile.read, reversed(paths))}.values()
        )[::-1]
        modules = [Module(source.text, source.path) for source in sources]
        named = str(paths[0]) if len(paths) == 1 else f"the {len(sources)} files"
        faults = [fault.message for module in modules for fault in module.faults]
        wanted = [_wanted(module, only) for module in modules]
        missing = set(only) - {stub.name for module in modules for stub in module.stubs}
        if faults and (missing or not any(wanted)):
            raise BranchlineError(faults[0])
        for name in missing:
            raise BranchlineError(f"{named}: no function {name} has an empty body")
        if not any(wanted):
            _say(f"{named}: no function has both an empty body and examples")
            return False
        for fault in faults:
            _say(f"{fault}; the statement that holds it is passed over")
        found = [self._file(*job, write) for job in zip(sources, modules, wanted)]
        return all(found)

    def typed(self, examples: Sequence[str]) -> bool:
        answer = self._solve(typed_request(examples)).answer
        if answer:
            print(answer.body.program, end="")
        return answer is not None

    def tasks(self, path: Path, most_examples: int | None) -> bool:
        tasks = list(read_tasks(path))
        if not tasks:
            raise BranchlineError(f"{path} holds no task")
        self.synthesizer.warm(wait=True)
        for task in tasks:
            result = self.synthesizer.solve(task_request(task, most_examples), self.seconds, guess=self.guess)
            self._say_notices(result)
            print(json.dumps({"id": task.id, **task_row(result)}), flush=True)
            self.synthesizer.warm(wait=True)
        return True

    def _file(self, source: EditableFile, module: Module, wanted: list[Request], write: bool) -> bool:
        written, all_pass = [], True
        for request in wanted:
            result = self._solve(request)
            all_pass &= result.passes
            if result.answer and (stub := request.stub):
                written.append((stub, result.answer.body))
                if not (
                    stub.owner or stub.node.args.kwonlyargs or stub.node.args.vararg or stub.node.args.kwarg
                ):
                    scope_of(module).add_function(stub.name, result.answer.body.program)
        text = with_bodies(module, written)
        if write and written:
            source.replace_text(text)
        elif not write:
            _print_diff(source.path, module.text, text)
        return all_pass

    def _solve(self, request: Request) -> Result:
        for note in request.notes:
            _say(note)
        result = self.synthesizer.solve(request, self.seconds, guess=self.guess)
        self._say_notices(result)
        _say(result.summary)
        if shown := result.guess or result.miss:
            _say("  the guess, which --guess would take:" if result.guess else "  the closest:")
            _say_body(shown.body)
        for other in result.alternatives:
            ours, theirs = brief(repr(other.result_of_answer)), brief(repr(other.result))
            _say(f"  this fits too, but for {brief(other.call)} it gives {theirs} instead of {ours}:")
            _say_body(other.answer.body)
        return result

    def _say_notices(self, result: Result) -> None:
        """An LLM's failure is its answer to one request, so it is named each time."""
        for notice in result.notices:
            if notice.message not in self._said or notice.engine == "llm":
                self._said.add(notice.message)
                _say(f"branchline: {notice.message}")


def task_row(result: Result) -> dict[str, Any]:
    answer, stub = result.answer, result.request.stub
    return {
        "program": answer and answer.body.program,
        "entry": stub.name if answer and stub else None,
        "seconds": round(result.seconds, 3),
        "engine": answer and answer.engine,
        "device": answer and answer.device,
        "confidence": answer and round(answer.confidence, 3),
        "withheld": result.guess and result.guess.body.program,
        "closest": result.miss and result.miss.body.program,
        "message": result.summary,
        "notes": list(result.request.notes),
        "candidates": result.candidates,
        "syntax_errors": result.syntax_errors,
    }


def _wanted(module: Module, only: Sequence[str]) -> list[Request]:
    """A file that is named on the command line is trusted: its pure functions may run in the sandbox."""
    requests = read_requests([stub for stub in module.stubs if stub.name in only or not only], trusted=True)
    return [request for request in requests if only or request.is_wanted]


def _say(message: str) -> None:
    print(message, file=sys.stderr)


def _say_body(body: Body) -> None:
    for line in body.lines:
        _say(f"  {line}")


def _print_diff(path: Path, before: str, after: str) -> None:
    """As bytes, so that the file's own line ends reach `patch` unchanged."""
    name = path.as_posix()
    for line in difflib.unified_diff(split_lines(before), split_lines(after), name, name):
        ending = "" if line.endswith(("\n", "\r")) else "\n\\ No newline at end of file\n"
        sys.stdout.buffer.write((line + ending).encode("utf-8", "surrogateescape"))
    sys.stdout.buffer.flush()
