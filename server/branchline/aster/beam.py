"""Best-first beam search (Meister, Vieira and Cotterell 2020), constrained to valid programs.

Plain beam search extends the `width` likeliest hypotheses of each length, one length after another. This
search keeps that limit, but always extends the likeliest hypotheses next, whatever their lengths. So programs
are finished best first, little is spent on hypotheses that cannot reach the top `width`, and the beam can
be widened without repeating any work.
"""

import heapq
import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from branchline.aster.backends.base import Array, Backend
from branchline.aster.key_values import KeyValueCache, Slots
from branchline.aster.tokenizer.automaton import INITIAL, Automaton, State
from branchline.aster.tokenizer.vocabulary import START

# A hypothesis this many nats behind the best one of its length is dropped, however much room the beam has.
_REACH = 14.0
_WIDENING = 4

Tokens = tuple[int, ...]


class _Hypothesis(NamedTuple):
    cost: float  # in nats: the negative log-probability
    tokens: Tokens  # the first is START
    state: State
    slots: Slots  # of all the tokens that have been through the decoder


class _Continuation(NamedTuple):
    """The likeliest untried token after a hypothesis. `costs` and `tokens` list the others, up to `end`."""

    cost: float
    parent: _Hypothesis
    at: int
    end: int
    costs: "memoryview[float]"
    tokens: memoryview


class _Best:
    """The lowest costs seen, up to a number of them."""

    def __init__(self) -> None:
        self._negated: list[float] = []

    def limit(self, width: int) -> float:
        """The cost to beat, to be among the lowest `width`."""
        return -self._negated[0] if len(self._negated) >= width else math.inf

    def add(self, cost: float, width: int) -> None:
        (heapq.heappush if len(self._negated) < width else heapq.heappushpop)(self._negated, -cost)


class Beam:
    """One task's search. Call `select`, run the model on `cache`, call `extend`, and repeat until `done`."""

    def __init__(
        self,
        backend: Backend,
        automaton: Automaton,
        cache: KeyValueCache,
        max_tokens: int,
        width: int,
        first_width: int,
    ) -> None:
        """The beam starts at `first_width`, and widens each time that it has found its programs."""
        self._backend, self._automaton, self.cache = backend, automaton, cache
        self._max_tokens, self._last_width, self._width = max_tokens, width, min(first_width, width)
        self._selected = [_Hypothesis(0.0, (START,), INITIAL, ())]
        self._agenda: list[_Continuation] = []  # a heap
        self._crowded_out: list[_Continuation] = []  # until the beam widens
        self._extended: defaultdict[int, _Best] = defaultdict(_Best)  # by length
        self._least_cost = np.full(max_tokens + 1, np.inf)  # by length
        self._programs = _Best()
        self._finished: list[tuple[float, Tokens]] = []  # a heap of those not yet taken
        self._load_selected()

    @property
    def done(self) -> bool:
        return not self._selected

    def take_finished(self, hurried: bool = False) -> list[tuple[float, Tokens]]:
        """New programs with their costs, best first. Each waits until nothing better can follow it."""
        bound = self._programs.limit(self._width)
        if self._selected and not hurried:
            bound = min(bound, self._selected[0].cost)
        taken = []
        while self._finished and self._finished[0][0] <= bound:
            taken.append(heapq.heappop(self._finished))
        return taken

    def extend(self, log_probabilities: Array) -> None:
        """Takes the model's output for `cache`, [N, vocabulary], and loads the next hypotheses into it."""
        self._add_continuations(log_probabilities)
        self._select()
        while not self._selected and self._width < self._last_width:
            self._width = min(self._width * _WIDENING, self._last_width)
            self._agenda += self._crowded_out
            self._crowded_out.clear()
            heapq.heapify(self._agenda)
            self._select()
        if self._selected:
            self._load_selected()

    def _load_selected(self) -> None:
        selected = self._selected
        self._slots = self.cache.begin_step(
            [each.slots for each in selected], [each.tokens[-1] for each in selected]
        )

    def _add_continuations(self, log_probabilities: Array) -> None:
        backend = self._backend
        so_far = np.array([each.cost for each in self._selected], np.float32)
        lengths = np.array([len(each.tokens) for each in self._selected])
        np.minimum.at(self._least_cost, lengths, so_far)
        limits = np.minimum(self._least_cost[lengths] + _REACH, self._programs.limit(self._last_width))
        floors = backend.from_numpy((so_far - limits).astype(np.float32))
        (found,) = backend.xp.where((log_probabilities > floors[:, None]).reshape(-1))
        rows, tokens = np.divmod(backend.to_numpy(found), log_probabilities.shape[1])
        costs = so_far[rows] - backend.to_numpy(log_probabilities.reshape(-1)[found])
        order = np.argsort(rows * 4096.0 + costs)  # by row, then by cost
        listed = costs[order].data, tokens[order].astype(np.int32).data
        ends = np.bincount(rows, minlength=len(so_far)).cumsum().tolist()
        for parent, slots, at, end in zip(self._selected, self._slots, [0, *ends], ends):
            if at < end:
                parent = _Hypothesis(parent.cost, parent.tokens, parent.state, slots)
                heapq.heappush(self._agenda, _Continuation(listed[0][at], parent, at, end, *listed))

    def _select(self) -> None:
        """Picks the likeliest valid hypotheses. Few tokens are invalid, so each is checked in its turn."""
        agenda, width, self._selected = self._agenda, self._width, []
        room = self._backend.rows_per_step(width)
        while agenda and len(self._selected) < room and agenda[0].cost < self._programs.limit(width):
            cost, parent, at, end, costs, tokens = agenda[0]
            rivals = self._extended[len(parent.tokens)]
            if cost >= rivals.limit(width):
                self._crowded_out.append(heapq.heappop(agenda))
                continue
            if at + 1 < end:
                heapq.heapreplace(agenda, _Continuation(costs[at + 1], parent, at + 1, end, costs, tokens))
            else:
                heapq.heappop(agenda)
            state = self._automaton.advance(parent.state, tokens[at])
            if state and state.finished:
                self._programs.add(cost, width)
                heapq.heappush(self._finished, (cost, (*parent.tokens[1:], tokens[at])))
            elif state and len(parent.tokens) < self._max_tokens:
                rivals.add(cost, width)
                self._selected.append(_Hypothesis(cost, (*parent.tokens, tokens[at]), state, parent.slots))
