"""What the model server and its clients say to each other."""

import json
from dataclasses import dataclass
from typing import Any

from branchline.errors import BranchlineError
from branchline.execution.examples import Example, Spec
from branchline.execution.literals import read_literal

TOKEN_VARIABLE = "BRANCHLINE_MODEL_TOKEN"
READY = "serving on "  # begins the line that gives the server's address
MAX_REQUEST_BYTES = 1 << 20
MAX_EXAMPLES = 64
MAX_BEAM = 8192
MAX_SECONDS = 600


@dataclass(frozen=True)
class Candidate:
    source: str  # a module that compiles
    log_probability: float
    entry: str | None  # the last top-level function; None for a script


@dataclass(frozen=True)
class Request:
    spec: Spec
    beam: int
    seconds: float
    description: str | None = None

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
        fields: dict[str, object] = {
            "kind": self.spec.kind,
            "examples": examples,
            "beam": min(self.beam, MAX_BEAM),
        }
        fields |= {
            "seconds": min(self.seconds, MAX_SECONDS),
            "description": (self.description or "")[:10_000],
        }
        return json.dumps(fields).encode()

    @classmethod
    def from_json(cls, body: bytes) -> "Request":
        try:
            fields = json.loads(body)
        except (ValueError, RecursionError):
            raise BranchlineError("the request is not JSON") from None
        if not isinstance(fields, dict):
            raise BranchlineError("the request must be a JSON object")
        kind, examples = fields.get("kind", "function"), fields.get("examples")
        beam, seconds = fields.get("beam", 5), fields.get("seconds", 10)
        description = fields.get("description")
        if kind not in ("function", "stdio"):
            raise BranchlineError("kind must be function or stdio")
        if not isinstance(examples, list) or not 1 <= len(examples) <= MAX_EXAMPLES:
            raise BranchlineError(f"examples must be a list of 1 to {MAX_EXAMPLES}")
        if type(beam) is not int or not 1 <= beam <= MAX_BEAM:
            raise BranchlineError(f"beam must be a whole number from 1 to {MAX_BEAM}")
        if type(seconds) not in (int, float) or not 0 <= seconds <= MAX_SECONDS:
            raise BranchlineError(f"seconds must be from 0 to {MAX_SECONDS}")
        if not isinstance(description, str | None):
            raise BranchlineError("description must be text")
        return cls(Spec(kind, tuple(_example(kind, each) for each in examples)), beam, seconds, description)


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
