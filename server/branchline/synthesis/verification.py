"""The last word: the very text that the user will get, run as the user's own tools would run it."""

import ast
import contextlib
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from branchline.execution.sandbox import Outcome, Sandbox
from branchline.pyast.simplification import call
from branchline.synthesis.ranking import Fit, signature
from branchline.synthesis.reading.request import Request
from branchline.synthesis.writing.bodies import Body, Repair, copying, returning, write_body, write_script

CALL_SECONDS = 0.5
PROBE_SECONDS = 0.01


def final_body(
    fit: Fit, request: Request, probes: Sequence[tuple[Any, ...]], sandbox: Sandbox
) -> Body | None:
    """The most readable form of the fit that passes every example and changes no argument.

    `sandbox` hashes strings differently from the one that found the fit, which shows up a program that
    depends on the order of a set.
    """
    kind, inputs = request.spec.kind, [stated.example.args for stated in request.examples]

    def attempt(polish: bool, repairs: Sequence[Repair]) -> tuple[Body, list[Outcome]]:
        body = written(fit.candidate.source, request, polish, fit.candidate.engine == "llm", repairs)
        return body, sandbox.run(
            body.program, kind, inputs, CALL_SECONDS, patience=0, shown=kind == "function"
        )

    def is_accepted(outcomes: list[Outcome]) -> bool:
        return all(stated.accepts(outcome) for stated, outcome in zip(request.examples, outcomes))

    for polish in (True, False):
        # Candidates can be any Python at all. One that defeats the rewriting is passed over.
        with contextlib.suppress(RecursionError, LookupError, ValueError):
            body, outcomes = attempt(polish, [])
            conversions: list[Repair] = []
            for conversion in () if is_accepted(outcomes) else _conversions(request):
                if is_accepted((tried := attempt(polish, [conversion]))[1]):
                    conversions, (body, outcomes) = [conversion], tried
                    break
            if not is_accepted(outcomes):
                continue
            for copies in [None, *_copies(request)]:
                if copies:
                    body, outcomes = attempt(polish, [copies, *conversions])
                nearby = (
                    sandbox.run(
                        body.program, kind, probes, PROBE_SECONDS, timeouts=1, shown=kind == "function"
                    )
                    if any(fit.behaviour)
                    else []
                )
                if not any(outcome.changed_arguments for outcome in outcomes + nearby):
                    if is_accepted(outcomes) and (conversions or _behaves_as(fit, nearby)):
                        return body
                    break
    return None


def written(
    source: str,
    request: Request,
    polish: bool = True,
    keep_names: bool = False,
    repairs: Sequence[Repair] = (),
) -> Body:
    if request.stub is None:
        return write_script(source, polish=polish, keep_names=keep_names)
    examples = request.spec.examples
    return write_body(source, request.stub, examples, polish=polish, keep_names=keep_names, repairs=repairs)


def _behaves_as(fit: Fit, outcomes: list[Outcome]) -> bool:
    return all(
        before is None or after.error == "timeout" or (not after.error and signature(after.value) == before)
        for before, after in zip(fit.behaviour, outcomes)
    )


def _conversions(request: Request) -> Iterator[Repair]:
    """A fit may be `2` for `2.0` or off in the sixteenth digit, where a doctest or `==` is exact."""
    outputs = [stated.example.output for stated in request.examples] if request.stub else []
    kinds = set(map(type, outputs))
    for kind, name in {float: "float", int: "int", dict: "dict", Counter: "collections.Counter"}.items():
        if kinds == {kind}:
            yield returning(lambda value, name=name: call(name, value))  # type: ignore[misc]
    if float in kinds and kinds <= {int, float}:
        places = max(len(repr(output).partition(".")[2]) for output in outputs)
        for digits in (max(10, places), places):
            yield returning(lambda value, digits=digits: call("round", value, ast.Constant(digits)))  # type: ignore[misc]


def _copies(request: Request) -> Iterator[Repair]:
    """Ways to leave the caller's arguments alone, the least intrusive first."""
    args = request.examples[0].example.args
    mutable = [position for position, arg in enumerate(args) if not isinstance(arg, str | int | float)]
    for position in mutable:
        if type(args[position]) in (list, dict, set):
            yield copying([position], type(args[position]).__name__)
    yield copying(mutable, "copy.deepcopy")
