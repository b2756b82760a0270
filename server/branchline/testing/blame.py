"""Spectrum-based fault localization: which construct best parts failing programs from passing ones."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from math import log

from branchline.testing.constructs import FACT, PLACE, Construct

Held = Mapping[Construct, int]
"""How often a program holds each construct."""

_EXTRA_EVIDENCE = {FACT: 0.5, PLACE: 2.0}
"""What a more specific explanation must add, in nats, to be preferred to a plainer one."""
_CONVINCING = 3.0


class Spectrum:
    def __init__(self, passing: Sequence[Held], failing: Sequence[Held]) -> None:
        self._passing_count = len(passing)
        self.passing = _programs_with(passing)
        self.failing = _programs_with(failing)
        self._uses: Counter[Construct] = Counter()
        for held in (*passing, *failing):
            self._uses.update(held)

    def tally(self, construct: Construct) -> tuple[int, int]:
        """Of the programs that hold it, how many fail, and how many there are."""
        return self.failing[construct], self.failing[construct] + self.passing[construct]

    def blame(
        self, suspects: Collection[Construct], failing: Sequence[Held], near_misses: Collection[Held] = ()
    ) -> Construct | None:
        """The suspect that says most about which programs are among `failing` rather than passing.

        `near_misses` are passing variants of a failing program. They decide where the set cannot, as when
        every program fails: the less a variant lost, the likelier each lost construct is the cause. After
        that the rarer construct is blamed.
        """
        with_it = _programs_with(failing)
        losses = [{each for each in suspects if each not in held} for held in near_misses]

        def rank(construct: Construct) -> tuple[float, int, int, int, str]:
            cures = [len(lost) for lost in losses if construct in lost]
            score = self._evidence(construct, with_it[construct], len(failing))
            score += len(cures) / (len(losses) + 1) - log(min(cures, default=len(suspects)))
            score -= _EXTRA_EVIDENCE.get(construct.specificity, 0)
            return (
                round(score, 6),
                -self._uses[construct],
                -construct.specificity,
                -len(construct.name),
                construct.name,
            )

        return max(suspects, key=rank, default=None)

    def culprits(self, failing: Sequence[Held]) -> Iterator[Construct]:
        """By the counts alone: the constructs that explain failures beyond chance, the clearest first."""
        while construct := self.blame(with_it := _programs_with(failing), failing):
            if self._evidence(construct, with_it[construct], len(failing)) < _CONVINCING:
                return
            yield construct
            failing = [held for held in failing if construct not in held]

    def common_cause(
        self, causes: Mapping[Construct, int], suspects: Iterable[Construct]
    ) -> Construct | None:
        """A suspect that explains the failures of several constructs better than they do, if there is one.

        `causes` has the number of failures of each. Naming one more cause costs as much as picking it out of
        all the constructs does (minimum description length).
        """
        apart = sum(_log_likelihood(count, self.passing[each]) for each, count in causes.items())
        apart -= (len(causes) - 1) * log(len(self._uses))
        best = min(suspects, key=lambda each: (self.passing[each], each.specificity, each.name), default=None)
        failing = sum(causes.values())
        if best is None or self._evidence(best, failing, failing) < _CONVINCING:
            return None
        return best if _log_likelihood(failing, self.passing[best]) > apart else None

    def _evidence(self, construct: Construct, failing_with: int, failing: int) -> float:
        """The log-likelihood ratio of two failure rates, with and without the construct, to a single one."""
        passing_with, passing = self.passing[construct], self._passing_count
        gain = (
            _log_likelihood(failing_with, passing_with)
            + _log_likelihood(failing - failing_with, passing - passing_with)
            - _log_likelihood(failing, passing)
        )
        return gain if failing_with * passing >= passing_with * failing else -gain


def _programs_with(programs: Iterable[Held]) -> Counter[Construct]:
    return Counter(construct for held in programs for construct in held)


def _log_likelihood(*counts: int) -> float:
    return sum(count * log(count / sum(counts)) for count in counts if count)
