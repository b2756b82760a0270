"""What a run of the synthesizer found, and how to say it in a line."""

from dataclasses import dataclass
from typing import Any, Literal

from branchline.execution.sandbox import Outcome
from branchline.synthesis.reading.collector import WrittenExample
from branchline.synthesis.reading.request import Request
from branchline.synthesis.writing.bodies import Body
from branchline.wording import plural


@dataclass(frozen=True)
class Answer:
    body: Body
    engine: str
    device: str
    confidence: float


@dataclass(frozen=True)
class Alternative:
    """Another function that fits, and a call on which it and the answer differ."""

    answer: Answer
    call: str
    result: Any
    result_of_answer: Any


@dataclass(frozen=True)
class ExampleChoice:
    """An example that the user could add, and the function that it would select."""

    call: str
    value: Any
    answer: Answer


@dataclass(frozen=True)
class ClosestMiss:
    """The candidate that passed the most examples, and the first that it failed."""

    body: Body
    passed: int
    stated: WrittenExample
    outcome: Outcome


@dataclass(frozen=True)
class Notice:
    """Why an engine took no part."""

    message: str
    missing_extra: Literal["model", "llm"] | None = None
    engine: str = ""


@dataclass(frozen=True)
class Result:
    request: Request
    seconds: float = 0.0
    answer: Answer | None = None
    alternatives: tuple[Alternative, ...] = ()
    guess: Answer | None = None
    """A function that fits, but may do so by chance. It is never written unasked."""
    choices: tuple[ExampleChoice, ...] = ()
    miss: ClosestMiss | None = None
    notices: tuple[Notice, ...] = ()
    candidates: int = 0
    syntax_errors: int = 0

    @property
    def leader(self) -> Answer | None:
        return self.answer or self.guess

    @property
    def withheld(self) -> Answer | None:
        return self.guess

    @property
    def summary(self) -> str:
        request, count = self.request, len(self.request.spec.examples)
        name = f"{request.stub.name}: " if request.stub else ""
        examples = plural(count, "example")
        if self.answer:
            return f"{name}fits {examples} ({self.answer.engine}, {self.answer.device}, {self.seconds:.1f} s)"
        if request.obstacles:
            return name + "; ".join(request.obstacles[:3])
        if self.withheld:
            return f"{name}the only fit to {examples} may be by chance; add a different one"
        if self.miss:
            stated, outcome = self.miss.stated, self.miss.outcome
            wanted = brief(repr(stated.example.output))
            got = f"fails with {outcome.error}" if outcome.error else f"gives {brief(repr(outcome.value))}"
            return (
                f"{name}no function found; the closest passes {self.miss.passed} of {examples}, but for "
                f"{brief(stated.call)} at {stated.location} it {got} instead of {wanted}"
            )
        return f"{name}no function found in {self.seconds:.1f} s"


def brief(text: str, width: int = 80) -> str:
    return text if len(text) <= width else f"{text[: width - 3]}..."
