"""Everything that is written about one stub, gathered and checked against itself."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import MappingProxyType

from branchline.execution.compare import same_output
from branchline.execution.examples import Spec
from branchline.synthesis.reading.assertions import read_assertions
from branchline.synthesis.reading.claims import Claim, Collector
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
    claims: tuple[Claim, ...]
    notes: tuple[str, ...]
    """The examples that are not used, each with its place and the reason."""
    description: str | None = None
    """What the program should do, in words."""

    @cached_property
    def spec(self) -> Spec:
        distinct = {repr(claim.example.args): claim.example for claim in self.claims}
        return Spec("function" if self.stub else "stdio", tuple(distinct.values()))

    @property
    def count(self) -> int:
        """How many examples ask for something that the empty body does not already do."""
        examples = self.spec.examples
        return len(examples) if any(example.output is not None for example in examples) else 0

    @property
    def obstacles(self) -> list[str]:
        """Why no program can be looked for: no example, too many, or two that contradict each other."""
        if not self.claims:
            return ["there is no example to go by"]
        if len(self.claims) > MAX_EXAMPLES:
            return [f"there are {len(self.claims):,} examples, and the limit is {MAX_EXAMPLES:,}"]
        if sum(len(repr(claim.example)) for claim in self.claims) > MAX_CHARACTERS:
            return [f"the examples are past the limit of {MAX_CHARACTERS:,} characters"]
        first: dict[str, Claim] = {}
        found = []
        for claim in self.claims:
            other = first.setdefault(repr(claim.example.args), claim)
            here, there = claim.example.output, other.example.output
            if here != there and not same_output(self.spec.kind, here, there):
                found.append(f"{claim.place}: {claim.call} is {here!r} here, but {there!r} at {other.place}")
        return found


def read_request(stub: Stub, unsaved: Mapping[Path, str] = MappingProxyType({})) -> Request:
    """The stub's examples, from its own file and from the test files that import it."""
    in_prose = Collector(stub, stub.module, spellings(stub) | {stub.name})
    in_code = [Collector(stub, stub.module, spellings(stub))]
    in_code += [Collector(stub, module, callees) for module, callees in importing_tests(stub, unsaved)]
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
    claims = tuple(claim for collector in collectors for claim in collector.claims)
    notes = tuple(dict.fromkeys(note for each in collectors for note in each.notes))
    return Request(stub, claims, notes, (ast.get_docstring(stub.node) or "").partition(">>>")[0].strip())
