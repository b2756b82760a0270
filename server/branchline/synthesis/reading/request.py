"""Everything that is written about one stub, gathered and checked against itself."""

import ast
import itertools
from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any

from branchline.execution.compare import same_output
from branchline.execution.examples import Example, Kind, Spec
from branchline.execution.records import is_record
from branchline.synthesis.information import parts_of
from branchline.synthesis.intent import Intent
from branchline.synthesis.reading.assertions import read_assertions
from branchline.synthesis.reading.collector import ExampleCollector
from branchline.synthesis.reading.doctests import read_doctests
from branchline.synthesis.reading.file_scope import scope_of
from branchline.synthesis.reading.importers import callers, spellings, tests_importing
from branchline.synthesis.reading.pairs import read_pairs
from branchline.synthesis.reading.plain_view import PlainView, plain
from branchline.synthesis.reading.prose import is_example, read_arrows
from branchline.synthesis.reading.stubs import Stub, last_name
from branchline.synthesis.reading.written_example import Raises, Satisfies, WrittenExample

MAX_EXAMPLES = 1000
MAX_CHARACTERS = 500_000


@dataclass(frozen=True)
class Request:
    stub: Stub | None
    """None for a script, which reads standard input."""
    examples: tuple[WrittenExample, ...]
    notes: tuple[str, ...]
    """The examples that are not used, each with its location and the reason."""
    header: Intent = field(default_factory=Intent)
    """What the function's own header and docstring say."""
    trusted: bool = False
    """Whether the file's pure functions may run in the sandbox."""
    failing_doctests: tuple[str, ...] = ()
    """The locations of those that doctest will fail whatever the body is."""

    @property
    def kind(self) -> Kind:
        return "function" if self.stub else "stdio"

    @property
    def key(self) -> str:
        """Equal for requests that ask the same of the same file."""
        return repr((self.header, self.trusted, [replace(each, location="") for each in self.examples]))

    @cached_property
    def values(self) -> tuple[Example, ...]:
        """The distinct examples that give a value. Of two for one call, the stricter stands for both.

        Those that leave the order open are here only if no other shows an order.
        """
        giving = [each for each in self.examples if each.gives_value]
        outputs = (each.example.output for each in giving if not each.is_unordered)
        shows_order = any(isinstance(output, Sized) and len(output) > 1 for output in outputs)
        found: dict[str, Example] = {}
        for each in giving:
            key = repr(each.example.args)
            if each.is_unordered and shows_order:
                continue
            if key not in found or each.margin <= found[key].margin:
                found[key] = replace(each.example, margin=each.margin)
        return tuple(found.values())

    @cached_property
    def view(self) -> PlainView:
        return PlainView(self.values)

    @cached_property
    def spec(self) -> Spec:
        """The examples as the proposers see them: as plain data."""
        return Spec(self.kind, tuple(map(self.view.example, self.values)))

    @cached_property
    def intent(self) -> Intent:
        """The rest of what the proposers are told, for the arguments of `spec`."""
        if not self.stub:
            return self.header
        scope, header = scope_of(self.stub.module), self.header
        constants, functions = self._offered
        if self.view.changes_arguments:
            header = replace(
                header,
                parameters=tuple(
                    each.name or header.parameters[each.position] for each in self.view.arguments
                ),
                annotations=("",) * len(self.view.arguments),
            )
        constants = {name: plain(value) for name, value in constants.items()}
        changed = {name for name, value in constants.items() if repr(value) != repr(self._offered[0][name])}
        functions = {name: arity for name, arity in functions.items() if not scope.needs_a_class(name)}
        prelude = scope.prelude([*(name for name in constants if name not in changed), *functions])
        prelude += "".join(f"{name} = {constants[name]!r}\n" for name in sorted(changed))
        return replace(
            header,
            file_constants=constants,
            file_functions=functions,
            prelude=self.view.source(prelude),
            members=self.view.members,
        )

    @cached_property
    def prelude(self) -> str:
        """Source for all that a body may take from its file, but for `classes`."""
        if not self.stub:
            return ""
        scope, (constants, functions) = scope_of(self.stub.module), self._offered
        prelude = scope.prelude([*constants, *functions])
        exceptions = (scope.exception(name) or "" for name in self.exceptions)
        return prelude + "".join(source for source in exceptions if source not in prelude)

    @cached_property
    def classes(self) -> dict[str, type]:
        """The stand-ins for the file's classes that the examples and the prelude use."""
        if not self.stub:
            return {}
        return scope_of(self.stub.module).classes_for(itertools.chain(*self._offered))

    @cached_property
    def exceptions(self) -> list[str]:
        outputs = (each.example.output for each in self.examples)
        return sorted({output.exception for output in outputs if isinstance(output, Raises)})

    @property
    def wants_iterator(self) -> bool:
        """Whether the annotation asks for one, and no example compares the result as it is."""
        return (
            self.stub is not None
            and last_name(self.stub.node.returns) in ("Iterator", "Generator")
            and all(each.allows_iterator for each in self.examples)
            and all(type(each.output) is list for each in self.values)
        )

    @cached_property
    def _offered(self) -> tuple[dict[str, Any], dict[str, int]]:
        assert self.stub
        constants, functions = scope_of(self.stub.module).offered_to(self.stub, self.header, self.trusted)
        # Test data is often kept in constants too, and no body should mention it.
        given = {
            repr(part)
            for each in self.values
            for part in parts_of(each.args)
            if not isinstance(part, int | float | str)
        }
        given |= {repr(arg) for each in self.values for arg in each.args if isinstance(arg, str)}
        given |= {
            repr(each.output) for each in self.values if isinstance(each.output, list | dict) and each.output
        }
        return {
            name: value for name, value in constants.items() if not (repr(value) in given or is_record(value))
        }, functions

    @property
    def count(self) -> int:
        """How many distinct examples there are; 0 if none gives a value that the empty body does not."""
        if all(example.output is None for example in self.values):
            return 0
        return len({repr(each.example.args) for each in self.examples})

    @property
    def is_wanted(self) -> bool:
        """Whether something is written about the stub that deserves an answer, or a reason for none."""
        has_conditions = any(isinstance(each.example.output, Satisfies) for each in self.examples)
        return bool(self.count or self.notes or has_conditions)

    @property
    def obstacles(self) -> list[str]:
        """Why no program can be looked for: no example, too many, or two that contradict each other."""
        if not self.values:
            return [f"there is no example {'that gives a result' if self.examples else 'to go by'}"]
        if len(self.examples) > MAX_EXAMPLES:
            return [f"there are {len(self.examples):,} examples, and the limit is {MAX_EXAMPLES:,}"]
        if sum(len(repr(each.example)) for each in self.examples) > MAX_CHARACTERS:
            return [f"the examples are past the limit of {MAX_CHARACTERS:,} characters"]
        first: dict[str, WrittenExample] = {}
        found = []
        for each in self.examples:
            if not (isinstance(here := each.example.output, Satisfies) or each.is_unordered):
                other = first.setdefault(repr(each.example.args), each)
                if not self._agree(here, there := other.example.output, each.margin + other.margin):
                    found.append(
                        f"{each.location}: {each.call} is {here!r} here, but {there!r} at {other.location}"
                    )
        return found

    def _agree(self, one: Any, other: Any, margin: float) -> bool:
        if isinstance(one, Raises) or isinstance(other, Raises):
            return type(one) is type(other)
        return bool(one == other) or same_output(self.kind, one, other, margin)


def read_request(
    stub: Stub, unsaved: Mapping[Path, str] = MappingProxyType({}), trusted: bool = False
) -> Request:
    """The stub's examples, from its own file and from the test files that import it."""
    return read_requests([stub], unsaved, trusted)[0]


def read_requests(
    stubs: Sequence[Stub], unsaved: Mapping[Path, str] = MappingProxyType({}), trusted: bool = False
) -> list[Request]:
    """For stubs of one file, whose test files are then looked for only once."""
    tests = tests_importing(stubs[0].module, unsaved) if stubs else {}
    return [_read(stub, tests, trusted) for stub in stubs]


def _read(stub: Stub, tests: Mapping[Path, str], trusted: bool) -> Request:
    in_prose = ExampleCollector(stub, stub.module, spellings(stub) | {stub.name}, trusted)
    files = [(stub.module, spellings(stub)), *callers(stub, tests)]
    in_code = [ExampleCollector(stub, module, callees, trusted) for module, callees in files]
    steps = [
        *((read, in_prose) for read in (read_doctests, read_arrows, read_pairs)),
        *((read_assertions, each) for each in in_code),
    ]
    for read, collector in steps:
        try:
            read(collector)
        except RecursionError:
            collector.unusable(0, "something in this file is nested too deeply to be read")
    examples = [each for collector in (in_prose, *in_code) for each in collector.examples]
    notes = [note for collector in (in_prose, *in_code) for note in collector.notes]
    if any(each.receiver is not None for each in examples):
        stub = replace(stub, uses_self=True)
        examples = _with_receivers(examples, notes)
    elif not stub.parameters:
        examples = []
    failing = tuple(dict.fromkeys(in_prose.failing_doctests))
    return Request(stub, tuple(examples), tuple(dict.fromkeys(notes)), header_of(stub), trusted, failing)


def header_of(stub: Stub) -> Intent:
    annotations = {
        arg.arg: ast.unparse(arg.annotation)
        for arg in ast.walk(stub.node.args)
        if isinstance(arg, ast.arg) and arg.annotation
    }
    own = (ast.get_docstring(stub.node) or "").partition(">>>")[0].splitlines()
    # An example's own numbers and texts must not pass for constants that the description states.
    description = "\n".join(line for line in own if not is_example(line, stub)).strip()
    return Intent(
        stub.name,
        tuple(stub.parameters),
        tuple(annotations.get(name, "") for name in stub.parameters),
        ast.unparse(stub.node.returns) if stub.node.returns else "",
        description,
    )


def _with_receivers(examples: list[WrittenExample], notes: list[str]) -> list[WrittenExample]:
    """Each example with its object as the first argument."""
    kept = []
    for each in examples:
        if each.receiver is None:
            notes.append(f"{each.location}: this example is not used: it does not say what `self` is")
        else:
            kept.append(
                replace(each, example=replace(each.example, args=(each.receiver, *each.example.args)))
            )
    return kept
