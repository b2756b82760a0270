"""Everything that is written about one stub, gathered and checked against itself."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import MappingProxyType

from branchline.execution.compare import same_output
from branchline.execution.examples import Spec
from branchline.synthesis.intent import Intent
from branchline.synthesis.reading.assertions import read_assertions
from branchline.synthesis.reading.collector import ExampleCollector, WrittenExample
from branchline.synthesis.reading.importers import importing_tests, spellings
from branchline.synthesis.reading.pairs import read_pairs
from branchline.synthesis.reading.prose import read_arrows, read_doctests
from branchline.synthesis.reading.stubs import Stub

MAX_EXAMPLES = 1000
MAX_CHARACTERS = 500_000


@dataclass(frozen=True)
class Request:
    stub: Stub | None
    """None for a script, which reads standard input."""
    examples: tuple[WrittenExample, ...]
    notes: tuple[str, ...]
    """The examples that are not used, each with its place and the reason."""
    intent: Intent = field(default_factory=Intent)

    @property
    def description(self) -> str:
        return self.intent.description

    @property
    def key(self) -> str:
        """Equal for requests that ask the same."""
        return repr((self.intent, [(each.example, each.judge) for each in self.examples]))

    @cached_property
    def spec(self) -> Spec:
        distinct = {repr(stated.example.args): stated.example for stated in self.examples}
        return Spec("function" if self.stub else "stdio", tuple(distinct.values()))

    @property
    def count(self) -> int:
        """How many examples ask for something that the empty body does not already do."""
        examples = self.spec.examples
        return len(examples) if any(example.output is not None for example in examples) else 0

    @property
    def obstacles(self) -> list[str]:
        """Why no program can be looked for: no example, too many, or two that contradict each other."""
        if not self.examples:
            return ["there is no example to go by"]
        if len(self.examples) > MAX_EXAMPLES:
            return [f"there are {len(self.examples):,} examples, and the limit is {MAX_EXAMPLES:,}"]
        if sum(len(repr(stated.example)) for stated in self.examples) > MAX_CHARACTERS:
            return [f"the examples are past the limit of {MAX_CHARACTERS:,} characters"]
        first: dict[str, WrittenExample] = {}
        found = []
        for stated in self.examples:
            other = first.setdefault(repr(stated.example.args), stated)
            here, there = stated.example.output, other.example.output
            if here != there and not same_output(self.spec.kind, here, there):
                found.append(
                    f"{stated.location}: {stated.call} is {here!r} here, but {there!r} at {other.location}"
                )
        return found


def read_request(
    stub: Stub, unsaved: Mapping[Path, str] = MappingProxyType({}), trusted: bool = False
) -> Request:
    """The stub's examples, from its own file and from the test files that import it."""
    in_prose = ExampleCollector(stub, stub.module, spellings(stub) | {stub.name})
    in_code = [ExampleCollector(stub, stub.module, spellings(stub))]
    in_code += [ExampleCollector(stub, module, callees) for module, callees in importing_tests(stub, unsaved)]
    steps = [
        (read_doctests, in_prose),
        (read_arrows, in_prose),
        (read_pairs, in_prose),
        *((read_assertions, each) for each in in_code),
    ]
    for read, collector in steps:
        try:
            read(collector)
        except RecursionError:
            collector.unusable(0, "something in this file is nested too deeply to be read")
    collectors = [in_prose, *in_code]
    examples = tuple(stated for collector in collectors for stated in collector.examples)
    notes = tuple(dict.fromkeys(note for each in collectors for note in each.notes))
    return Request(stub, examples, notes, intent_of(stub))


def intent_of(stub: Stub) -> Intent:
    annotations = {
        arg.arg: ast.unparse(arg.annotation)
        for arg in ast.walk(stub.node.args)
        if isinstance(arg, ast.arg) and arg.annotation
    }
    return Intent(
        stub.name,
        tuple(stub.parameters),
        tuple(annotations.get(name, "") for name in stub.parameters),
        ast.unparse(stub.node.returns) if stub.node.returns else "",
        (ast.get_docstring(stub.node) or "").partition(">>>")[0].strip(),
    )
