"""How likely each idiom is to be the next one meant, given the function's words and the values at hand."""

import math
from collections.abc import Iterable, Sequence
from operator import itemgetter

from branchline.idioms.kinds import affinity
from branchline.idioms.library import Idiom, idioms
from branchline.idioms.programs import Expression
from branchline.idioms.words import matches
from branchline.synthesis.intent import Intent
from branchline.synthesis.search.stated import file_functions

_DOUBT = 0.25
_MATCH_BITS = 14  # a perfect match is 2 ** 14 times as likely as none
_STEP_BITS = (math.inf, 4.0, 1.5)  # by an idiom's `step_rank`
_UNRELATED_BITS = 4.5  # a function of the file that no word points to is a little dearer than a step
_ELSEWHERE = 100  # the weight of the functions that the library lacks

Menu = list[tuple[float, Idiom]]


class Priors:
    def __init__(self, intent: Intent, fields: Iterable[str]) -> None:
        self.match = matches(intent.name, intent.description, intent.parameters, fields)
        self._from_the_file = _as_idioms(intent)
        self._menus: dict[frozenset[str], Menu] = {}

    def menu(self, values: Sequence[Expression]) -> Menu:
        """The idioms that can take one of these values, each with its bits, likeliest first."""
        kinds = frozenset().union(*(each.kinds for each in values))
        if kinds not in self._menus:
            affinities = {kind: affinity(kind, kinds) for kind in kinds}
            suited = {
                idiom: max(map(affinities.__getitem__, shared))
                for idiom in idioms()
                if (shared := idiom.subjects & kinds)
            }
            worded = {
                idiom: weight * 2 ** (_MATCH_BITS * self.match.get(idiom, 0))
                for idiom, weight in suited.items()
            }
            # The words may mislead, so a share of the probability goes by the kinds alone.
            by_words = (1 - _DOUBT) / (_ELSEWHERE + sum(worded.values()))
            by_kinds = _DOUBT / (_ELSEWHERE + sum(suited.values()))
            menu = [
                (min(-math.log2(by_words * worded[idiom] + by_kinds * weight), self._as_a_step(idiom)), idiom)
                for idiom, weight in suited.items()
            ]
            self._menus[kinds] = sorted(menu + self._from_the_file, key=itemgetter(0))
        return self._menus[kinds]

    def _as_a_step(self, idiom: Idiom) -> float:
        return _STEP_BITS[idiom.step_rank] * (1 - self.match.get(idiom, 0) / 2)


def _as_idioms(intent: Intent) -> Menu:
    """The file's own functions, as steps."""
    menu = []
    functions = file_functions(intent)
    for name, arity in list(intent.file_functions.items())[:40]:
        if 0 < arity <= 4:
            holes = ", ".join(["$data", *(f"$value{place}" for place in range(1, arity))])
            idiom = Idiom((name,), "", f"{name}({holes})", step_rank=1)
            (variant,) = idiom.variants
            variant.function, variant.outside_names = functions[name], {name}
            menu.append((_UNRELATED_BITS * (1 - intent.relevance(name)), idiom))
    return menu
