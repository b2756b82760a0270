"""Which of the programs that fit is likeliest to be what the user meant, and how likely that is."""

import ast
import math
from collections.abc import Sequence
from dataclasses import dataclass

from branchline.execution.examples import Spec
from branchline.execution.sandbox import Outcome
from branchline.synthesis.name_hints import hinted_bits
from branchline.synthesis.proposers import Candidate
from branchline.synthesis.reading.request import Request
from branchline.synthesis.search import appraise
from branchline.synthesis.search.confidence import confidence
from branchline.synthesis.tables import used_arguments

SURE = 0.8
"""At this confidence, waiting for more candidates rarely changes the answer."""

_BITS_A_DOUBLING = 2.5
"""A program that is this much cheaper is taken to be twice as likely."""
_VARIANT_BITS = 3
_MODEL_LENGTH_SHARE = 0.2
"""The model's own probability says more of its programs than their length does."""
_LLM_DISCOUNT = 0.4
"""An LLM has also read the name and the docstring, so less of its program is owed to the examples."""
WEIGHTS = {"constant": -3.76, "prior": 0.81, "support": 3.58, "errors": -1.43, "unused": -1.72, "both": 1.0}
"""A logistic regression on development tasks that the search solved. "both" alone is set by judgement."""

Behaviour = tuple[str | None, ...]
"""A program's result on each nearby input; None where it fails."""


@dataclass(frozen=True)
class Fit:
    """A candidate that reproduces every example."""

    candidate: Candidate
    behaviour: Behaviour
    length: float
    """Its description length in bits, measured the same way for every engine."""
    cost: float
    """That length, corrected by what its own engine knows."""
    ignores_an_argument: bool
    """One whose value differs among the examples."""

    @classmethod
    def of(
        cls,
        candidate: Candidate,
        request: Request,
        outcomes: Sequence[Outcome],
        original: "Fit | None" = None,
    ) -> "Fit":
        """`original` is the fit of which this one is a variant."""
        hinted = hinted_bits(candidate.source, request.stub)
        appraised = appraise(candidate.source, request.spec).cost
        length = appraised - hinted
        if original:
            cost = original.cost + length - original.length + _VARIANT_BITS
        elif candidate.bits is None:
            cost = length * _LLM_DISCOUNT
        elif candidate.engine == "search":
            cost = candidate.bits - hinted
        else:
            cost = candidate.bits - hinted + _MODEL_LENGTH_SHARE * appraised
        behaviour = tuple(None if outcome.error else signature(outcome.value) for outcome in outcomes)
        columns = zip(*(example.args for example in request.spec.examples))
        used = used_arguments(ast.parse(candidate.source), request.spec)
        ignores = any(
            not is_used and len(set(map(repr, column))) > 1 for is_used, column in zip(used, columns)
        )
        return cls(candidate, behaviour, length, max(cost, 1), ignores)


@dataclass(frozen=True)
class BehaviourCluster:
    """The fits that behave alike, which is to say one way of reading the examples. Plainest first."""

    fits: tuple[Fit, ...]
    share: float
    """Of the likelihood of all the fits."""
    features: dict[str, float]

    @property
    def behaviour(self) -> Behaviour:
        return self.fits[0].behaviour

    @property
    def confidence(self) -> float:
        return 1 / (1 + math.exp(-sum(weight * self.features[name] for name, weight in WEIGHTS.items())))


def least_confidence(spec: Spec) -> float:
    """Below this, a program is withheld. On text, few fits are by chance, so declining gains little."""
    return 0.15 if spec.kind == "function" and str in map(type, spec.examples[0].args) else 0.5


def signature(value: object) -> str | None:
    """Equal for results that a user would call the same. None for an integer too long to be shown."""
    if type(value) is float:
        return repr(int(value)) if value.is_integer() else f"{value:.9g}"
    try:
        if isinstance(value, set | frozenset | dict):
            return repr(sorted(map(repr, value.items() if isinstance(value, dict) else value)))
        return repr(value)
    except ValueError:
        return None


def differences(one: Behaviour, other: Behaviour) -> list[int]:
    """The nearby inputs on which both give a result, and not the same one."""
    return [index for index, pair in enumerate(zip(one, other)) if None not in pair and pair[0] != pair[1]]


def rank(fits: Sequence[Fit], spec: Spec) -> list[BehaviourCluster]:
    """Likeliest first."""
    groups: dict[Behaviour, list[Fit]] = {}
    for fit in sorted(fits, key=lambda fit: fit.cost):
        groups.setdefault(fit.behaviour, []).append(fit)
    cheapest = min((fit.cost for fit in fits), default=0)
    likelihoods = {
        behaviour: (1 - 0.8 * _failing(behaviour))
        * sum(2 ** ((cheapest - fit.cost) / _BITS_A_DOUBLING - place) for place, fit in enumerate(group))
        for behaviour, group in groups.items()
    }
    shares = {
        behaviour: likelihood / sum(likelihoods.values()) for behaviour, likelihood in likelihoods.items()
    }
    clusters = []
    for behaviour, group in groups.items():
        agreeing = [other for other in groups if not differences(behaviour, other)]
        prior = min(max(confidence(group[0].cost, spec.examples), 0.001), 0.95)
        features = {
            "constant": 1,
            "prior": math.log(prior / (1 - prior)),
            "support": sum(shares[other] for other in agreeing),
            "both": len({fit.candidate.engine for other in agreeing for fit in groups[other]}) > 1,
            "errors": _failing(behaviour),
            "unused": group[0].ignores_an_argument,
        }
        clusters.append(BehaviourCluster(tuple(group), shares[behaviour], features))
    return sorted(clusters, key=lambda reading: -reading.share)


def _failing(behaviour: Behaviour) -> float:
    return behaviour.count(None) / max(1, len(behaviour))
