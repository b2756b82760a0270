"""Which of the programs that fit is likeliest to be what the user meant, and how likely that is.

Two linear models do this. The first scores each program, and the scores share out the probability among
the ways to behave. The second, a logistic regression, gives the chance that the leader is right.
"""

import ast
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from branchline.synthesis.features import Features, is_plainer
from branchline.synthesis.proposers import Candidate
from branchline.synthesis.reading.request import Request
from branchline.synthesis.weights import CONFIDENCE, SCORE

SURE = 0.5
"""Below this confidence a function is a guess."""

Behaviour = tuple[str | None, ...]
"""A program's result on each distinguishing input; None where it fails."""


@dataclass(frozen=True, eq=False)
class Fit:
    """A candidate that passes every example."""

    candidate: Candidate
    source: str
    """The candidate with its guards, taking and giving the user's own values."""
    behaviour: Behaviour
    features: Features

    @cached_property
    def score(self) -> float:
        return weighed(self.features, SCORE)

    @cached_property
    def numbers(self) -> set[float]:
        """Its constants, but for the smallest, which are how Python says "first", "last" or "half"."""
        nodes = ast.walk(ast.parse(self.source))
        values = (node.value for node in nodes if isinstance(node, ast.Constant))
        return {value for value in values if isinstance(value, int | float)} - {0, 1, 2}


@dataclass(frozen=True)
class BehaviourCluster:
    """The fits that behave alike, the best first."""

    fits: tuple[Fit, ...]
    share: float
    """Of the likelihood of all the fits."""
    features: Features

    @property
    def behaviour(self) -> Behaviour:
        return self.fits[0].behaviour

    @property
    def forms(self) -> list[Fit]:
        """The fits in the order in which to try writing them: any that are plainer than the best go first.

        One with a number of its own may differ from the best where no distinguishing input looks.
        """
        best = self.fits[0]
        plainer = [
            fit
            for fit in self.fits
            if is_plainer(fit.features, best.features) and fit.numbers <= best.numbers
        ]
        plainer.sort(key=lambda fit: fit.features["length"])
        return list(dict.fromkeys([*plainer, *self.fits]))

    @property
    def confidence(self) -> float:
        return 1 / (1 + math.exp(-max(weighed(self.features, CONFIDENCE), -50)))


def weighed(features: Features, weights: Mapping[str, float]) -> float:
    return sum(weights.get(name, 0) * value for name, value in features.items())


def differences(one: Behaviour, other: Behaviour) -> list[int]:
    """The distinguishing inputs on which both give a result, and not the same one."""
    return [index for index, pair in enumerate(zip(one, other)) if None not in pair and pair[0] != pair[1]]


def rank(fits: Sequence[Fit], request: Request, evidence: float) -> list[BehaviourCluster]:
    """Likeliest first. Within a cluster each engine counts once, with its best program."""
    groups: dict[Behaviour, list[Fit]] = {}
    for fit in sorted(fits, key=lambda fit: -fit.score):
        groups.setdefault(fit.behaviour, []).append(fit)
    best = max((fit.score for fit in fits), default=0)
    likelihoods = {
        behaviour: sum(math.exp(fit.score - best) for fit in best_of_each_engine(group))
        for behaviour, group in groups.items()
    }
    total = sum(likelihoods.values())
    clusters = []
    for behaviour, group in groups.items():
        agreeing = [other for other in groups if not differences(behaviour, other)]
        support = sum(likelihoods[other] for other in agreeing) / total
        allies = [fit for other in agreeing for fit in groups[other] if not fit.features.get("variant")]
        features = _confidence_features(group[0], allies, support, request, evidence)
        clusters.append(BehaviourCluster(tuple(group), likelihoods[behaviour] / total, features))
    return sorted(clusters, key=lambda cluster: -cluster.share)


def best_of_each_engine(best_first: Sequence[Fit]) -> list[Fit]:
    return list({fit.candidate.engine: fit for fit in reversed(best_first)}.values())


def _confidence_features(
    leader: Fit, allies: Sequence[Fit], support: float, request: Request, evidence: float
) -> Features:
    """`allies` are the engines' own programs that nowhere contradict the leader."""
    own, examples = leader.features, request.spec.examples
    match = max((fit.candidate.match for fit in allies), default=0)
    has_words = bool(request.intent.words)
    is_text = request.kind == "function" and str in map(type, examples[0].args)
    return {
        "constant": 1,
        "score": max(leader.score, -30) / 5,
        "log length": math.log2(2 + max(0, -leader.score)),
        "log evidence": math.log2(2 + min(evidence, 300)),
        "log examples": math.log2(min(max(len(examples), 3), 8)),  # the range of the development tasks
        "one example": len(examples) == 1,
        "support": support,
        "engines": max(0, len({fit.candidate.engine for fit in allies}) - 1),
        "model leads": leader.candidate.engine == "aster",
        "model agrees": any(
            fit.candidate.engine == "aster" for fit in allies if fit.behaviour == leader.behaviour
        ),
        "searched text": leader.candidate.engine == "search" and isinstance(examples[0].output, str),
        "best match": match,
        "unmatched words": has_words * (1 - match),
        "text to text": is_text and isinstance(examples[0].output, str),
        "text given": is_text,
        **{name: own.get(name, 0) for name in _ALSO_IN_CONFIDENCE},
    }


_ALSO_IN_CONFIDENCE = (
    *("memorised", "numbers", "branches", "fixed positions", "failing", "unused arguments", "variant"),
    *(
        "name hits",
        "text hits",
        "word misses",
        "stated used",
        "stated unused",
        "other numbers",
        "related names",
        "other names",
        "idle names",
        "unasked length",
        "guards",
    ),
)
