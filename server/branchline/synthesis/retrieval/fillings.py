"""The ways to fill the holes of an idiom with the values at hand and with constants, cheapest first."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import permutations
from operator import itemgetter
from typing import NamedTuple

from branchline.idioms.kinds import LOOKS
from branchline.idioms.library import EACH, Idiom, IdiomVariant, kind_name
from branchline.idioms.programs import Expression
from branchline.synthesis.retrieval.constants import Constants
from branchline.synthesis.retrieval.cues import Cue

RECORDER = Expression()
"""Stands in the hole of an inner function until one is chosen."""


class Filling(NamedTuple):
    bits: float
    variant: IdiomVariant
    fillers: tuple[Expression, ...]


class HoleFiller:
    def __init__(self, constants: Constants, cues: Sequence[Cue]) -> None:
        self._constants, self._cues = constants, cues
        self.work = 0
        """In calls of an idiom, or as much time."""

    def fillings(
        self,
        idiom: Idiom,
        unused: tuple[Expression, ...],
        sizes: Sequence[int],
        most: int,
        cues: frozenset[Cue],
        needs_first: bool = False,
    ) -> list[Filling]:
        """The cheapest ways to put so many of the unused values into holes, and constants into the others."""
        found: list[Filling] = []
        kinds = tuple(each.kinds for each in unused)
        for variant in idiom.variants[: most if not self._cues else most * 2]:
            for placement in _placements(variant.holes, kinds, tuple(sizes), needs_first, idiom.subjects):
                bits = variant.bits + _disorder(variant.holes, placement)
                # A cue chooses among an idiom's variants, and says little for the idiom itself.
                bits -= sum(
                    cue.bits * (0.3 if not idiom.step_rank and _shows(cue, idiom.variants[0]) else 1)
                    for cue in self.cues_met(variant) - cues
                )
                ways: list[tuple[float, tuple[Expression, ...]]] = [(bits, ())]
                for hole, place in zip(variant.holes, placement):
                    if place is not None:
                        options = [(_unlikeness(hole, unused[place]), unused[place])]
                    else:
                        options = [(0, RECORDER)] if hole == EACH else self._constants.options(idiom, hole)
                    ways = [(a + b, (*fillers, one)) for a, fillers in ways for b, one in options[:most]]
                    if len(ways) > most:
                        ways = sorted(ways, key=itemgetter(0))[:most]
                self.work += 1 + len(ways) // 4
                found += [Filling(bits, variant, fillers) for bits, fillers in ways]
        return sorted(found, key=itemgetter(0))[:most]

    def cues_met(self, variant: IdiomVariant) -> frozenset[Cue]:
        return frozenset(cue for cue in self._cues if _shows(cue, variant))


@cache
def _placements(
    holes: tuple[str, ...],
    kinds: tuple[frozenset[str], ...],
    sizes: tuple[int, ...],
    needs_first: bool,
    subjects: frozenset[str],
) -> list[tuple[int | None, ...]]:
    """For each hole, the position of the value that goes there, or None for a constant."""
    names = [kind_name(hole) for hole in holes]
    ways: list[tuple[int | None, ...]] = [()]
    for name in names:
        options = [place for place, allowed in enumerate(kinds) if name in allowed]
        ways = [
            (*way, place) for way in ways for place in (*options, None) if place is None or place not in way
        ]
    return [
        way
        for way in ways
        if len(way) - way.count(None) in sizes
        and (0 in way or not needs_first)
        and any(place is not None and name in subjects for name, place in zip(names, way))
    ][:60]


@cache
def _disorder(holes: tuple[str, ...], placement: tuple[int | None, ...]) -> float:
    """Holes of one kind, such as `$text` and `$text2`, usually take the parameters in their order."""
    placed = [(hole, place) for hole, place in zip(holes, placement) if place is not None]
    swapped = any(
        a < b and i > j and kind_name(a) == kind_name(b) for (a, i), (b, j) in permutations(placed, 2)
    )
    return 1.0 if swapped else 0.0


def _unlikeness(hole: str, expression: Expression) -> float:
    return 1 if kind_name(hole) in LOOKS and f"like {kind_name(hole)}" not in expression.kinds else 0


@cache
def _shows(cue: Cue, variant: IdiomVariant) -> bool:
    return bool(re.search(cue.code, variant.code))
