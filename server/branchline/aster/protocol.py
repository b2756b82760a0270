"""What the model server and its clients say to each other."""

import json
from dataclasses import dataclass, field
from typing import Any

from branchline.aster.words import TaskText
from branchline.errors import BranchlineError
from branchline.execution.examples import Example, Spec
from branchline.execution.literals import read_literal

TOKEN_VARIABLE = "BRANCHLINE_MODEL_TOKEN"
READY = "serving on "  # begins the line that gives the server's address
MAX_REQUEST_BYTES = 1 << 20
MAX_EXAMPLES = 64
MAX_BEAM = 8192
MAX_SECONDS = 600
POLL_SECONDS = 0.01  # how soon a client notices that it is cancelled


@dataclass(frozen=True)
class ModelCandidate:
    source: str  # a module that compiles
    log_probability: float
    entry: str | None  # the last top-level function; None for a script


Report = list[ModelCandidate] | Exception | None
"""News of a request: more candidates, the error that ended it, or None when it is done."""


@dataclass(frozen=True)
class ModelRequest:
    spec: Spec
    beam: int
    seconds: float = MAX_SECONDS
    text: TaskText = field(default_factory=TaskText)
    widening: bool = False
    """Whether the beam starts narrow, which finds long programs sooner."""
    stream: bool = True
    """Whether an HTTP answer comes a line at a time."""

    def to_json(self) -> bytes:
        """Examples are written as in the data sets. The model reads only a few, so long ones are left out."""
        examples, room = [], MAX_REQUEST_BYTES // 2
        for example in self.spec.examples[:MAX_EXAMPLES]:
            texts = (example.args[0], example.output) if self.spec.kind == "stdio" else _literals(example)
            if texts and (size := len(json.dumps(texts))) <= room:
                examples.append({"input": texts[0], "output": texts[1]})
                room -= size
        if not examples:
            raise BranchlineError("the model needs an example of under 500 kB")
        fields = {
            "kind": self.spec.kind,
            "examples": examples,
            "beam": min(self.beam, MAX_BEAM),
            "seconds": min(self.seconds, MAX_SECONDS),
            "name": self.text.name,
            "parameters": self.text.parameters,
            "description": self.text.description[:10_000],
            "widening": self.widening,
            "stream": self.stream,
        }
        return json.dumps(fields).encode()

    @classmethod
    def from_json(cls, body: bytes) -> "ModelRequest":
        try:
            fields = json.loads(body)
        except (ValueError, RecursionError):
            raise BranchlineError("the request is not JSON") from None
        if not isinstance(fields, dict):
            raise BranchlineError("the request must be a JSON object")
        kind, examples = fields.get("kind", "function"), fields.get("examples")
        beam, seconds = fields.get("beam", 5), fields.get("seconds", 10)
        name, description = fields.get("name") or "", fields.get("description") or ""
        parameters = fields.get("parameters") or []
        if kind not in ("function", "stdio"):
            raise BranchlineError("kind must be function or stdio")
        if not isinstance(examples, list) or not 1 <= len(examples) <= MAX_EXAMPLES:
            raise BranchlineError(f"examples must be a list of 1 to {MAX_EXAMPLES}")
        if type(beam) is not int or not 1 <= beam <= MAX_BEAM:
            raise BranchlineError(f"beam must be a whole number from 1 to {MAX_BEAM}")
        if type(seconds) not in (int, float) or not 0 <= seconds <= MAX_SECONDS:
            raise BranchlineError(f"seconds must be from 0 to {MAX_SECONDS}")
        if not isinstance(parameters, list) or {type(each) for each in (name, description, *parameters)} != {
            str
        }:
            raise BranchlineError("name and description must be text, and parameters a list of texts")
        spec = Spec(kind, tuple(_example(kind, each) for each in examples))
        text = TaskText(name, tuple(parameters), description)
        return cls(spec, beam, seconds, text, fields.get("widening") is True, fields.get("stream") is True)


def _literals(example: Example) -> tuple[str, str] | None:
    try:
        return repr(tuple(example.args)), repr(example.output)
    except ValueError:  # an integer with more digits than Python will write
        return None


def _example(kind: str, fields: Any) -> Example:
    match fields:
        case {"input": str(given), "output": str(output)} if kind == "stdio":
            return Example((given,), output)
        case {"input": str(given), "output": str(output)} if type(args := read_literal(given)) is tuple:
            return Example(args, read_literal(output))
    raise BranchlineError("an example is {input, output}, both text; a function's input is a tuple's literal")
