"""What a run of the synthesizer found, and how to say it in a line."""

from dataclasses import dataclass
from typing import Any

from branchline.execution.sandbox import Outcome
from branchline.synthesis.reading.request import Request
from branchline.synthesis.reading.written_example import Raises, Satisfies, WrittenExample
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
    """Another function that fits, and a call on which it and the leader differ."""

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
    """The candidate that came nearest, and the first example that it failed."""

    body: Body
    passed: int
    failed: WrittenExample
    outcome: Outcome

    @property
    def failure(self) -> str:
        expected, outcome = self.failed.example.output, self.outcome
        shown = outcome.shown if isinstance(expected, Satisfies) else repr(outcome.value)
        got = f"fails with {outcome.error}" if outcome.error else f"gives {brief(shown or '')}"
        wanted = (
            f"where it should {expected!r}"
            if isinstance(expected, Raises)
            else f"instead of {brief(repr(expected))}"
        )
        return f"for {brief(self.failed.call)} at {self.failed.location} it {got} {wanted}"


@dataclass(frozen=True)
class Notice:
    """Why an engine took no part, or was of no help."""

    message: str
    missing_extra: str | None = None
    engine: str = ""


@dataclass(frozen=True)
class Result:
    request: Request
    seconds: float = 0.0
    answer: Answer | None = None
    """Set only when it is sure, or when guesses were asked for."""
    guess: Answer | None = None
    """A function that fits, but may do so by chance. It is never written unasked."""
    alternatives: tuple[Alternative, ...] = ()
    choices: tuple[ExampleChoice, ...] = ()
    miss: ClosestMiss | None = None
    only_tables: bool = False
    """Whether all that fitted were programs that list the examples."""
    notices: tuple[Notice, ...] = ()
    candidates: int = 0
    syntax_errors: int = 0

    @property
    def leader(self) -> Answer | None:
        return self.answer or self.guess

    @property
    def passes(self) -> bool:
        """Whether there is an answer with which the user's own examples will pass."""
        return self.answer is not None and not self.request.failing_doctests

    @property
    def summary(self) -> str:
        request = self.request
        name = f"{request.stub.name}: " if request.stub else ""
        examples = plural(request.count or len(request.values), "example")
        if self.answer:
            how = f"({self.answer.engine}, {self.answer.device}, {self.seconds:.1f} s)"
            if failing := ", ".join(request.failing_doctests[:3]):
                return f"{name}gives the values of {examples} {how}, but doctest will fail at {failing}"
            return f"{name}fits {examples} {how}"
        if request.obstacles:
            return name + "; ".join(request.obstacles[:3])
        if self.guess:
            return f"{name}only a guess, which may match {examples} by chance; {self._deciding}"
        if self.only_tables:
            return f"{name}only a table of the examples would fit; {self._advice}"
        if self.miss:
            closest = f"the closest passes {self.miss.passed} of {examples}, but {self.miss.failure}"
            return f"{name}no function found; {closest}; {self._advice}"
        return f"{name}no function found in {self.seconds:.1f} s; {self._advice}"

    @property
    def _deciding(self) -> str:
        if not self.choices:
            return "add a different example"
        call = self.choices[0].call
        values = [brief(repr(each.value), 40) for each in self.choices if each.call == call]
        return f"add an example to decide: is {brief(call)} {' or '.join(values)}?"

    @property
    def _advice(self) -> str:
        """What to try next."""
        request = self.request
        if self.only_tables:
            return "put the table in a constant of the file, or add examples that show the rule"
        if self.miss and self.miss.passed >= max(2, request.count - 1):
            return "check that example, or add one more like it"
        if request.stub and not request.header.description:
            return "say in a docstring what it does, or split it into simpler functions"
        return "try simpler examples, smaller functions, a longer time limit or an LLM"


def brief(text: str, width: int = 80) -> str:
    return text if len(text) <= width else f"{text[: width - 3]}..."
