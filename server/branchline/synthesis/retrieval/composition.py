"""A best-first search over short chains of idioms, in which the function's words make some idioms cheap.

A state is the list of values still to be used, at first the parameters. A move puts some of them into the
holes of an idiom, fills its other holes with constants, and replaces them by the result. A chain is an answer
when one value is left and it equals the outputs. Costs are in bits, and effort is counted in work done.
"""

import heapq
import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from operator import itemgetter
from typing import Any, NamedTuple

from branchline.execution.compare import same_value
from branchline.execution.examples import Example
from branchline.execution.operators import is_small
from branchline.idioms.library import EACH, Idiom, IdiomVariant, idioms
from branchline.idioms.programs import (
    Element,
    Expression,
    FilledIdiom,
    InnerFunction,
    Leaf,
    source_of,
)
from branchline.idioms.words import matches
from branchline.synthesis.intent import Intent
from branchline.synthesis.retrieval.constants import Constants, is_placeholder
from branchline.synthesis.retrieval.cues import Cue, cues_in
from branchline.synthesis.retrieval.fallbacks import fallback_for
from branchline.synthesis.retrieval.fillings import RECORDER, Filling, HoleFiller
from branchline.synthesis.retrieval.priors import Priors
from branchline.synthesis.search.terms import key_of

_SECOND_IDIOM_BITS = 2.0
_UNUSED_BITS = 7.0
_RIVAL_BITS = 5.0  # an answer this much dearer than the best is still worth reporting
_MOST_BITS = 26.0
_MOST_STEPS = 4
_MOST_ANSWERS = 8
_MOST_ROWS = 16
_TESTS_EACH = re.compile(rf"(if |if not |all\(|any\(|while\(lambda item: ){EACH}")
_WORK = 240_000  # a unit is one call of an idiom


class Retrieved(NamedTuple):
    source: str
    bits: float
    match: float
    """How well the words match, from 0 to 1."""


@dataclass(eq=False)
class _State:
    bits: float
    unused: tuple[Expression, ...]
    chain: tuple[Idiom, ...] = ()
    cues: frozenset[Cue] = frozenset()
    head_start: float = 0
    """Bits by which it is taken from the queue early."""
    inner: dict[bytes, list[tuple[float, Expression, Idiom]]] = field(default_factory=dict)
    """The inner functions that suit each sample of elements."""


def load_library() -> None:
    """Do ahead of the first request what it would otherwise wait for."""
    matches("")
    idioms()[0].variants[0].function("")


def retrieve(examples: Sequence[Example], intent: Intent, in_time: Callable[[], bool]) -> Iterator[Retrieved]:
    """Programs that fit the shortest examples; or, if there is none, the idiom that the words ask for."""
    if len({len(example.args) for example in examples}) == 1 and 0 < len(examples[0].args) <= 6:
        rows = sorted(examples, key=lambda example: len(repr(example)))[:_MOST_ROWS]
        yield from _Retrieval(rows, intent, in_time).run()


class _Retrieval:
    def __init__(self, examples: list[Example], intent: Intent, in_time: Callable[[], bool]) -> None:
        self._examples, self._intent, self._in_time = examples, intent, in_time
        self._target = [example.output for example in examples]
        columns = zip(*(example.args for example in examples))
        self._parameters = [Leaf(f"arg{place}", list(values)) for place, values in enumerate(columns)]
        # Each filling is tried on this example first. It is the one that is least likely to fit by chance.
        self._probe = max(range(len(examples)), key=lambda row: _distinctiveness(self._target, row))
        constants = Constants(examples, intent)
        self._filler = HoleFiller(constants, cues_in(intent.description))
        self._priors = Priors(intent, constants.fields)
        self._seen: set[tuple[Any, ...]] = set()
        self._queue: list[tuple[float, int, _State, int]] = []
        self._serial = count()
        self._limit, self._work = _MOST_BITS, 0
        self._closest: tuple[float, FilledIdiom, _State] | None = None

    def run(self) -> Iterator[Retrieved]:
        self._start()
        given: dict[str, float] = {}
        while self._queue and self._work + self._filler.work < _WORK and self._in_time():
            bits, _, state, place = heapq.heappop(self._queue)
            if bits > self._limit:
                break
            if place == 0 and not self._is_worth_extending(state):
                continue
            menu = self._priors.menu(state.unused[: 1 if state.chain else None])
            if place + 1 < len(menu):
                self._push(state, place + 1, menu[place + 1][0] - state.head_start)
            for answer in self._move(state, *menu[place]):
                if (
                    answer.source not in given
                    and sum(old <= answer.bits for old in given.values()) < _MOST_ANSWERS
                ):
                    given[answer.source] = answer.bits
                    yield answer
        if not given and self._closest:
            _, filled, state = self._closest
            yield Retrieved(source_of(filled, len(self._parameters)), state.bits, self._match_of(state))

    def _start(self) -> None:
        parameters = self._parameters
        self._push(_State(0, tuple(parameters)), 0, 0)
        lengths = [[len(v) if hasattr(v, "__len__") else None for v in each.values] for each in parameters]
        for left_out in parameters if len(parameters) > 1 else ():
            bits = 1 if left_out.values in lengths else _UNUSED_BITS
            self._push(_State(bits, tuple(each for each in parameters if each is not left_out)), 0, 0)
        for packed in parameters:
            sizes = {len(value) if isinstance(value, tuple | list) else 0 for value in packed.values}
            if sizes in ({2}, {3}) and len(parameters) <= 2:
                fields = [
                    Leaf(f"{packed.source}[{at}]", [value[at] for value in packed.values])
                    for at in range(max(sizes))
                ]
                self._push(_State(4, (*fields, *(each for each in parameters if each is not packed))), 0, 0)

    def _push(self, state: _State, place: int, bits: float) -> None:
        heapq.heappush(self._queue, (state.bits + bits, next(self._serial), state, place))

    def _is_worth_extending(self, state: _State) -> bool:
        self._work += 30
        values = state.unused[0].values
        if state.chain and not (all(map(is_small, values)) and any(values)):
            return False
        key = (*sorted(key_of(each.values) for each in state.unused), state.cues)
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new

    def _move(self, state: _State, prior: float, idiom: Idiom) -> Iterator[Retrieved]:
        """Try an idiom on a state: report the fillings that fit, and queue the best others as new states."""
        self._work += 3
        main = sum(not each.step_rank for each in state.chain)
        if idiom in state.chain[-1:] and len(state.unused) == 1:
            return
        if expired := {cue for cue in state.cues if cue.is_last}:
            state = replace(
                state, bits=state.bits + sum(cue.bits for cue in expired), cues=state.cues - expired
            )
        base = state.bits + prior + _SECOND_IDIOM_BITS * (main and not idiom.step_rank)
        most = int(min(1500, max(6, 2 ** ((19 - base) / 1.5))))
        extensions = 2 + most // 12 if len(state.chain) + 1 < _MOST_STEPS else 0
        probe, wanted = self._probe, self._target[self._probe]
        margin = self._examples[probe].margin
        is_rough = margin > 0 or _has_floats(wanted)
        is_asked_for = not state.chain and self._priors.match.get(idiom, 0) > 0.4
        fits, promising = 0, 4 * bool(extensions)
        for bits, variant, fillers, inner in self._moves(
            state, idiom, base, most, extensions > 0 and prior < 6
        ):
            self._work += 6 if inner else 1
            try:
                value = variant.function(*[filler.values[probe] for filler in fillers])
                is_right = value == wanted or (is_rough and same_value(value, wanted, margin))
                rest = tuple(each for each in state.unused if not _holds(fillers, each))
                # A result that needs only sorting, rounding or the like is extended however late it comes.
                is_promising = promising > 0 and not rest and not is_right and _resembles(value, wanted)
            except Exception:
                continue
            is_close = not rest and is_asked_for and type(value) is type(wanted)
            if not (extensions or is_close or is_promising or (is_right and not rest)):
                continue
            self._work += 4
            filled = FilledIdiom(variant, fillers)
            cues = self._filler.cues_met(variant) | state.cues
            after = _State(base + bits, (filled, *rest), (*state.chain, idiom, *inner), cues)
            if cues == state.cues and self._is_detour(idiom, filled):
                continue
            if is_right and not rest and after.bits < self._limit + 2 and (answer := self._answer(after)):
                yield answer
                if (fits := fits + 1) == 4:
                    return
            elif is_close:
                self._note_miss(filled, after)
            if (extensions or is_promising) and after.bits < self._limit - 2:
                extensions, promising = (
                    (extensions, promising - 1) if is_promising else (extensions - 1, promising)
                )
                after.head_start = 4 * is_promising
                self._push(after, 0, 1 - after.head_start)
                if idiom.step_rank and len(rest) == len(state.unused) - 1 > 0:
                    self._repeat_on_others(after, state.unused)

    def _is_detour(self, idiom: Idiom, filled: FilledIdiom) -> bool:
        """Whether this step only leads back to a value that the chain had before, and no word asks for it."""
        if not idiom.step_rank or idiom.names[0] in self._intent.description.split():
            return False
        key = key_of(filled.values)
        return any(key_of(each.values) == key for each in _earlier(filled))

    def _repeat_on_others(self, state: _State, before: tuple[Expression, ...]) -> None:
        """A step that suits one parameter often suits the others of its kind: both dates are parsed."""
        first = state.unused[0]
        assert isinstance(first, FilledIdiom)
        (subject,) = (each for each in before if each not in state.unused)
        stepped = [
            FilledIdiom(first.variant, [each if filler is subject else filler for filler in first.fillers])
            if each.kinds == subject.kinds
            else each
            for each in before
        ]
        if subject in first.fillers and sum(a is not b for a, b in zip(stepped, before)) > 1:
            self._push(replace(state, unused=tuple(stepped), inner={}), 0, 0)

    def _moves(
        self, state: _State, idiom: Idiom, base: float, most: int, partial: bool
    ) -> Iterator[tuple[float, IdiomVariant, tuple[Expression, ...], tuple[Idiom, ...]]]:
        """The cheapest fillings, each with the idiom of its inner function if it has one."""
        unused = state.unused
        if EACH not in idiom.variants[0].holes:
            # A step may leave values for later. Anything else takes them all, unless the words ask for it.
            sizes = range(len(unused), 0 if partial else len(unused) - 1, -1)
            for filling in self._filler.fillings(idiom, unused, sizes, most, state.cues, bool(state.chain)):
                yield *filling, ()
            return
        for outer in self._filler.fillings(
            idiom, unused, [1, 2], 10 if base < 9 else 4, state.cues, bool(state.chain)
        ):
            place = outer.variant.holes.index(EACH)
            rest = tuple(each for each in unused if each not in outer.fillers)
            for bits, function, inner in self._inner_functions(state, outer, rest)[:most]:
                if base + outer.bits + bits > self._limit:
                    break
                fillers = (*outer.fillers[:place], function, *outer.fillers[place + 1 :])
                yield outer.bits + bits, outer.variant, fillers, (inner,)

    def _inner_functions(
        self, state: _State, outer: Filling, rest: tuple[Expression, ...]
    ) -> list[tuple[float, Expression, Idiom]]:
        """Running the outer idiom with a function that only records its argument shows what that will be."""
        seen: list[Any] = []
        for row in range(len(self._target)):
            with suppress(Exception):
                outer.variant.function(
                    *[seen.append if each is RECORDER else each.values[row] for each in outer.fillers]
                )
        is_test = bool(_TESTS_EACH.search(outer.variant.code))
        key = key_of(seen) + bytes([is_test, *map(state.unused.index, rest)])
        if key not in state.inner:
            element = Element(seen)
            found = state.inner[key] = []
            for prior, idiom in (
                self._priors.menu([element])[: (24 if state.chain else 60) * (1 + is_test)] if seen else ()
            ):
                if EACH not in idiom.variants[0].holes:
                    self._work += 8
                    unused = (element, *rest)
                    most = int(min(40, max(2, 2 ** (9 - prior))))
                    for bits, variant, fillers in self._filler.fillings(
                        idiom, unused, [len(unused)], most, state.cues
                    ):
                        function = InnerFunction(variant, fillers, len(self._target))
                        with suppress(Exception):
                            if not is_test or type(function.values[0](seen[0])) is bool:
                                found.append((prior + bits, function, idiom))
            found.sort(key=itemgetter(0))
        return state.inner[key]

    def _answer(self, state: _State) -> Retrieved | None:
        (filled,) = state.unused
        assert isinstance(filled, FilledIdiom)
        self._work += len(self._target)
        if not (verdict := fallback_for(filled, self._parameters, self._examples, self._intent.description)):
            return None
        fallback, extra = verdict
        try:
            source = source_of(filled, len(self._parameters), fallback)
        except (ValueError, SyntaxError):  # before Python 3.12, some constants cannot stand in an f-string
            return None
        self._limit = min(self._limit, state.bits + extra + _RIVAL_BITS)
        # Cues can take the cost below zero. Adding a little to all keeps the order among the cheapest.
        return Retrieved(source, max(1, state.bits + extra + 2), self._match_of(state))

    def _note_miss(self, filled: FilledIdiom, state: _State) -> None:
        if self._closest is None or state.bits < self._closest[2].bits + 2:
            merit = sum(map(same_value, filled.values, self._target)) - state.bits / 4
            if self._closest is None or merit > self._closest[0]:
                self._closest = merit, filled, state

    def _match_of(self, state: _State) -> float:
        """That of the best idiom, less a little for each step, and more for an unasked idiom."""
        best, *others = sorted(state.chain, key=lambda idiom: -self._priors.match.get(idiom, 0))
        return self._priors.match.get(best, 0) * math.prod(
            0.9 if idiom.step_rank else min(0.9, 0.5 + self._priors.match.get(idiom, 0)) for idiom in others
        )


def _earlier(filled: FilledIdiom) -> Iterator[Expression]:
    """The results of the steps that lead up to this one."""
    for each in filled.fillers:
        if isinstance(each, FilledIdiom):
            yield each
            yield from _earlier(each)


def _holds(fillers: Sequence[Expression], expression: Expression) -> bool:
    return any(
        filler is expression or (type(filler) is InnerFunction and expression in filler.fillers)
        for filler in fillers
    )


def _resembles(value: Any, wanted: Any) -> bool:
    if type(wanted) is float:
        return type(value) is float and math.isclose(value, wanted, rel_tol=0.005)
    if isinstance(wanted, str | list | tuple | set) and isinstance(value, str | list | tuple | set):
        return len(wanted) > 1 and {str(each).lower() for each in value} == {
            str(each).lower() for each in wanted
        }
    return False


def _has_floats(value: Any) -> bool:
    if isinstance(value, list | tuple | dict):
        return any(map(_has_floats, list(value.values() if isinstance(value, dict) else value)[:3]))
    return type(value) is float


def _distinctiveness(target: list[Any], row: int) -> tuple[bool, int, int]:
    return not is_placeholder(target[row]), -target.count(target[row]), min(len(repr(target[row])), 30)
