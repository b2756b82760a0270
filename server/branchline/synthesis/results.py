"""What a run of the synthesizer found, and how to say it in a line."""

from dataclasses import dataclass
from typing import Any, Literal

from branchline.execution.sandbox import Outcome
from branchline.synthesis.reading.claims import Claim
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
class Miss:
    """The candidate that passed the most examples, and the first that it failed."""

    body: Body
    passed: int
    claim: Claim
    outcome: Outcome


@dataclass(frozen=True)
class Notice:
    """Why an engine took no part."""

    message: str
    missing_extra: Literal["aster", "llm"] | None = None


@dataclass(frozen=True)
class Result:
    request: Request
    seconds: float = 0.0
    answer: Answer | None = None
    alternatives: tuple[Alternative, ...] = ()
    withheld: Answer | None = None
    """A function that fits, but more likely by chance than not."""
    miss: Miss | None = None
    notices: tuple[Notice, ...] = ()
    candidates: int = 0
    syntax_errors: int = 0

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
            claim, outcome = self.miss.claim, self.miss.outcome
            wanted = brief(repr(claim.example.output))
            got = f"fails with {outcome.error}" if outcome.error else f"gives {brief(repr(outcome.value))}"
            return (
                f"{name}no function found; the closest passes {self.miss.passed} of {examples}, but for "
                f"{brief(claim.call)} at {claim.place} it {got} instead of {wanted}"
            )
        return f"{name}no function found in {self.seconds:.1f} s"


def brief(text: str, width: int = 80) -> str:
    return text if len(text) <= width else f"{text[: width - 3]}..."
