"""The calls to ask the user about: one that tells two functions apart, or one that would confirm a guess."""

from collections.abc import Sequence
from typing import Any

from branchline.synthesis.ranking import Fit
from branchline.synthesis.reading.doctests import ENUM_REPR
from branchline.synthesis.reading.file_scope import scope_of
from branchline.synthesis.reading.request import Request
from branchline.synthesis.results import Alternative, Answer, ExampleChoice
from branchline.synthesis.verification import CALL_SECONDS, Inputs, Verifier
from branchline.synthesis.writing.bodies import style_of
from branchline.synthesis.writing.printer import literal

_INPUTS_TRIED = 4


class Questions:
    def __init__(self, request: Request, verifier: Verifier) -> None:
        self._request, self._verifier = request, verifier

    def telling_apart(self, leader: Answer, other: Answer, inputs: Inputs) -> Alternative | None:
        for args in sorted(inputs, key=_plainness)[:_INPUTS_TRIED]:
            # The final texts may convert their results, so the question quotes them and not the fits.
            ours, theirs = self._result(leader, args), self._result(other, args)
            if ours and theirs and ours != theirs and (call := self._call_text(args)):
                return Alternative(other, call, theirs[0], ours[0])
        return None

    def choices(self, leader: Answer, alternatives: Sequence[Alternative]) -> tuple[ExampleChoice, ...]:
        found = {
            (other.call, repr(value)): ExampleChoice(other.call, value, answer)
            for other in alternatives
            for answer, value in ((leader, other.result_of_answer), (other.answer, other.result))
        }
        return tuple(found.values())

    def confirming(self, guess: Answer, fit: Fit, probes: Inputs) -> tuple[ExampleChoice, ...]:
        """A short call for which the guess gives, if it can, a result that no example has."""
        shown = {repr(example.output) for example in self._request.values}
        answered = [pair for pair in zip(fit.behaviour, probes) if pair[0] is not None and self._request.stub]
        for _, args in sorted(answered, key=lambda pair: (pair[0] in shown, _plainness(pair[1])))[
            :_INPUTS_TRIED
        ]:
            if (result := self._result(guess, args)) and (call := self._call_text(args)):
                return (ExampleChoice(call, result[0], guess),)
        return ()

    def _result(self, answer: Answer, args: tuple[Any, ...]) -> list[Any]:
        """The result in a list, which is empty if the call fails."""
        (outcome,) = self._verifier.run(
            self._verifier.as_annotated(answer.body.program), [args], CALL_SECONDS
        )
        return [] if outcome.error else [outcome.value]

    def _call_text(self, args: tuple[Any, ...]) -> str | None:
        stub = self._request.stub
        assert stub
        texts = [self._spelled(arg) for arg in args]
        if None in texts:
            return None
        signature = stub.node.args
        prefixes = {arg.arg: f"{arg.arg}=" for arg in signature.kwonlyargs}
        prefixes |= {
            arg.arg: stars for arg, stars in ((signature.vararg, "*"), (signature.kwarg, "**")) if arg
        }
        listed = [f"{prefixes.get(name, '')}{text}" for name, text in zip(stub.parameters, texts)]
        owner = f"{stub.owner.name}{'()' * stub.has_self}." if stub.owner else ""
        owner = f"{listed.pop(0)}." if stub.uses_self else owner
        call = f"{owner}{stub.name}" + ("" if stub.is_property else f"({', '.join(listed)})")
        return f"list({call})" if self._request.wants_iterator else call

    def _spelled(self, value: Any) -> str | None:
        """Source for a value. None for an object that no call of its class is known to build."""
        stub = self._request.stub
        assert stub
        if maker := scope_of(stub.module).object_classes.get(type(value)):
            named = maker.arguments_for(value)
            listed = ", ".join(f"{name}={self._spelled(part)}" for name, part in (named or {}).items())
            return None if named is None else f"{type(value).__name__}({listed})"
        return literal(_Source(ENUM_REPR.sub(r"\1", repr(value))), style_of(stub))


def _plainness(args: tuple[Any, ...]) -> tuple[bool, int]:
    """Short inputs make the best questions, but a nearly empty one shows little of the rule."""
    first = args[0]
    is_bare = isinstance(first, str | list | dict) and len(first) < (4 if isinstance(first, str) else 2)
    return is_bare, len(repr(args))


class _Source(str):
    def __repr__(self) -> str:
        return str(self)
