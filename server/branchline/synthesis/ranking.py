"""Which of the programs that fit is likeliest to be what the user meant, and how likely that is."""

from collections.abc import Sequence
from dataclasses import dataclass

from branchline.execution.examples import Spec
from branchline.execution.sandbox import Outcome
from branchline.synthesis.proposers import Candidate
from branchline.synthesis.search import appraise

SURE = 0.85
"""At this confidence, waiting for more candidates rarely changes the answer."""
LIKELY = 0.4
"""Below this, the program is withheld."""


@dataclass(frozen=True)
class Fit:
    """A candidate that reproduces every example."""

    candidate: Candidate
    cost: float
    """Its description length, in bits."""
    prior: float
    """Its chance of being right, going by its cost against the bits that the outputs give."""
    outcomes: tuple[Outcome, ...]
    """On the nearby inputs."""

    @classmethod
    def of(cls, candidate: Candidate, spec: Spec, outcomes: Sequence[Outcome]) -> "Fit":
        appraisal = appraise(candidate.source, spec)
        return cls(candidate, appraisal.cost, appraisal.confidence, tuple(outcomes))

    @property
    def behaviour(self) -> tuple[str | None, ...]:
        return tuple(None if outcome.error else signature(outcome.value) for outcome in self.outcomes)


@dataclass(frozen=True)
class Reading:
    """The fits that behave alike, which is to say one way of reading the examples. Plainest first."""

    fits: tuple[Fit, ...]
    confidence: float


def signature(value: object) -> str:
    """Equal for results that a user would call the same."""
    if type(value) is float:
        return repr(int(value)) if value.is_integer() else f"{value:.9g}"
    if isinstance(value, set | frozenset | dict):
        return repr(sorted(map(repr, value.items() if isinstance(value, dict) else value)))
    return repr(value)


def rank(fits: Sequence[Fit]) -> list[Reading]:
    """Likeliest first."""
    groups: dict[tuple[str | None, ...], list[Fit]] = {}
    for fit in sorted(fits, key=lambda fit: fit.cost):
        groups.setdefault(fit.behaviour, []).append(fit)
    readings = [
        Reading(tuple(group), max(0.9 if fit.candidate.engine == "llm" else fit.prior for fit in group))
        for group in groups.values()
    ]
    return sorted(readings, key=lambda reading: -reading.confidence)
