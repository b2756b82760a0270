"""The last word: the very text that the user will get, run as the user's own tools would run it."""

import ast
import contextlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from branchline.execution.sandbox import Outcome, Sandbox
from branchline.pyast.resolution import fresh
from branchline.pyast.simplification import call, load
from branchline.synthesis.features import signature
from branchline.synthesis.ranking import Fit
from branchline.synthesis.reading.file_scope import scope_of
from branchline.synthesis.reading.request import Request
from branchline.synthesis.reading.written_example import Satisfies, WrittenExample
from branchline.synthesis.writing.bodies import Body, Repair, copying, returning, write_body, write_script

CALL_SECONDS = 0.5
PROBE_SECONDS = 0.01

Inputs = Sequence[tuple[Any, ...]]


class Verifier:
    """Runs programs that take the user's own values, among the definitions of the user's file."""

    def __init__(self, request: Request, sandbox: Sandbox) -> None:
        self._request, self._sandbox = request, sandbox

    def run(self, program: str, inputs: Inputs, seconds: float, **options: Any) -> list[Outcome]:
        request = self._request
        source = request.prelude + program
        return self._sandbox.run(source, request.kind, inputs, seconds, given=request.classes, **options)

    def judged(
        self, program: str, examples: Sequence[WrittenExample], seconds: float = CALL_SECONDS
    ) -> list[tuple[WrittenExample, Outcome]]:
        """Each example with the outcome that decides it."""
        inputs = [each.example.args for each in examples]
        outcomes = self.run(program, inputs, seconds, shown=self._request.kind == "function", timeouts=0)
        return [(each, self._deciding(each, outcome)) for each, outcome in zip(examples, outcomes)]

    def _deciding(self, written: WrittenExample, outcome: Outcome) -> Outcome:
        if outcome.error or not isinstance(expected := written.example.output, Satisfies):
            return outcome
        first = "result = iter(result); " * self._request.wants_iterator
        source = f"def holds(result): {first}return bool({expected.condition})"
        holds = self._sandbox.run(source, "function", [(outcome.value,)], CALL_SECONDS)[0].value
        return outcome._replace(value=holds, shown=repr(outcome.value))

    def final_body(self, fit: Fit, probes: Inputs) -> Body | None:
        """The most readable form of the fit that passes every example and changes no argument.

        This sandbox hashes strings differently from the one that found the fit, and is in another time
        zone. That shows up a program that depends on the order of a set, or on where it runs.
        """
        for source in dict.fromkeys([fit.source, self._wrapped(fit.source)]):
            for polish in (True, False):
                # Candidates can be any Python at all. One that defeats the rewriting is passed over.
                with contextlib.suppress(RecursionError, LookupError, ValueError):
                    write = partial(
                        self.written, source, polish, fit.candidate.engine in ("llm", "retrieval")
                    )
                    if body := self._repaired(write, fit, probes):
                        return self._with_private_fields(body)
        return None

    def written(
        self, source: str, polish: bool = True, keep_names: bool = False, repairs: Sequence[Repair] = ()
    ) -> Body:
        request = self._request
        if request.stub is None:
            return write_script(source, polish=polish, keep_names=keep_names)
        return write_body(
            source, request.stub, request.values, polish=polish, keep_names=keep_names, repairs=repairs
        )

    def _repaired(self, write: partial[Body], fit: Fit, probes: Inputs) -> Body | None:
        """The body with the first conversion of its result, and the first copying of arguments, that pass."""
        request = self._request
        iterator = [returning(self._as_iterator)] if request.wants_iterator else []
        # An `Iterable` that the body measures, indexes or reads twice must be made a list first.
        takes_iterables = request.stub and request.stub.iterable_parameters
        for conversion in [None, *_conversions(request)]:
            for copies in [None, *_copies(request)]:
                repairs = [repair for repair in (copies, conversion, *iterator) if repair]
                program = self.as_annotated((body := write(repairs)).program)
                judged = self.judged(program, request.examples)
                if not all(each.accepts(outcome) for each, outcome in judged):
                    if takes_iterables:
                        continue
                    break
                shown = request.kind == "function"
                nearby = (
                    self.run(program, probes, PROBE_SECONDS, timeouts=1, shown=shown)
                    if any(fit.behaviour)
                    else []
                )
                if any(
                    outcome.changed_arguments for outcome in [*(outcome for _, outcome in judged), *nearby]
                ):
                    continue
                if conversion or _behaves_as(fit, nearby):
                    return body
                if not takes_iterables:
                    return None
        return None

    def as_annotated(self, program: str) -> str:
        """Called as its annotations allow, with iterators; and a result that must be one is drained."""
        request, stub = self._request, self._request.stub
        if not (stub and (stub.iterable_parameters or request.wants_iterator)):
            return program
        entry = re.findall(r"(?m)^def (\w+)", program)[-1]
        names = [f"arg{position}" for position in range(len(stub.parameters))]
        passed = [
            f"iter({name})" if own in stub.iterable_parameters else name
            for name, own in zip(names, stub.parameters)
        ]
        result = "list(result) if iter(result) is result else None" if request.wants_iterator else "result"
        header = f"def checked_({', '.join(names)}):"
        return f"{program}\n{header}\n result = {entry}({', '.join(passed)})\n return {result}\n"

    def _wrapped(self, source: str) -> str:
        """For a recursive program, whose own calls need lists where the caller must get an iterator."""
        stub = self._request.stub
        if not (stub and (self._request.wants_iterator or stub.iterable_parameters)):
            return source
        entry = re.findall(r"(?m)^def (\w+)", source)[-1]
        names = ", ".join(f"arg{position}" for position in range(len(stub.parameters)))
        return f"{source}\ndef outer_({names}):\n return {entry}({names})\n"

    def _as_iterator(self, value: ast.expr) -> ast.expr:
        stub = self._request.stub
        assert stub and stub.node.returns
        match value:
            case ast.ListComp(item, clauses) | ast.Call(ast.Name("list"), [ast.GeneratorExp(item, clauses)]):
                return ast.GeneratorExp(item, clauses)
            case ast.Call(ast.Name("list"), [inner]):
                value = inner
        if "Generator" not in ast.unparse(stub.node.returns):
            return call("iter", value)
        name = fresh("item")
        return ast.GeneratorExp(load(name), [ast.comprehension(ast.Name(name, ast.Store()), value, [], 0)])

    def _with_private_fields(self, body: Body) -> Body:
        """In the sandbox `self._items` had to be called `self.items_`."""
        stub = self._request.stub
        lines = body.lines
        for each in scope_of(stub.module).object_classes.values() if stub else ():
            for field, real in each.private_fields.items():
                lines = tuple(re.sub(rf"\.{field}\b", f".{real}", line) for line in lines)
        return replace(body, lines=lines)


def _behaves_as(fit: Fit, outcomes: list[Outcome]) -> bool:
    return all(
        before is None or after.error == "timeout" or (not after.error and signature(after.value) == before)
        for before, after in zip(fit.behaviour, outcomes)
    )


def _conversions(request: Request) -> Iterator[Repair]:
    """A fit may be `2` for `2.0` or off in the sixteenth digit, where a doctest or `==` is exact."""
    outputs = [example.output for example in request.values] if request.stub else []
    kinds = set(map(type, outputs))
    for kind, name in {float: "float", int: "int", dict: "dict", Counter: "collections.Counter"}.items():
        if kinds == {kind}:
            yield returning(partial(call, name))
    if float in kinds and kinds <= {int, float}:
        places = max(len(repr(output).partition(".")[2]) for output in outputs)
        for digits in (max(10, places), places):
            yield returning(partial(_rounded, digits=digits))


def _rounded(value: ast.expr, digits: int) -> ast.expr:
    return call("round", value, ast.Constant(digits))


def _copies(request: Request) -> Iterator[Repair]:
    """Ways to leave the caller's arguments alone, the least intrusive first."""
    args, stub = request.values[0].args, request.stub
    iterables = (
        [at for at, name in enumerate(stub.parameters) if name in stub.iterable_parameters] if stub else []
    )
    mutable = [at for at, arg in enumerate(args) if not isinstance(arg, str | int | float)]
    for position in sorted({*mutable, *iterables}):
        if position in iterables or type(args[position]) in (list, dict, set):
            yield copying([position], "list" if position in iterables else type(args[position]).__name__)
    if len(iterables) > 1:
        yield copying(iterables, "list")
    yield copying(mutable, "copy.deepcopy")
