"""Beam search, constrained to valid programs. Several tasks advance together, a token at a time."""

import heapq
import math
import re
import time
from collections.abc import Sequence

import torch
from torch import Tensor

from branchline.aster.cells import Cells, task_cells
from branchline.aster.description import DescriptionEmbedder
from branchline.aster.features import categories
from branchline.aster.model import Aster, Cache
from branchline.aster.protocol import Candidate
from branchline.aster.tokenizer.automaton import INITIAL, Automaton
from branchline.aster.tokenizer.encoder import FILE_NAME
from branchline.aster.tokenizer.vocabulary import START, Vocabulary
from branchline.errors import BranchlineError
from branchline.execution.examples import Spec

# A hypothesis this many nats behind the best one is dropped, however much room the beam has.
_REACH = 14.0
# What to leave of a time limit for turning each finished hypothesis into source.
_SECONDS_TO_WRITE = 0.0005
_DEFINITION = re.compile(r"^def (\w+)\(", re.MULTILINE)


class Beam:
    """One task's hypotheses, best first."""

    def __init__(
        self, proposer: "Proposer", cache: Cache, is_function: bool, width: int, deadline: float
    ) -> None:
        self._proposer = proposer
        self._is_function = is_function
        self._width = width
        self._deadline = deadline
        self.cache = cache
        self.last_tokens = torch.tensor([START], device=proposer.model.device)
        self._scores = torch.zeros(1, device=proposer.model.device)
        self._best_score = 0.0
        self._states = [INITIAL]
        self._histories: list[tuple[int, ...]] = [()]
        self._finished: list[tuple[float, tuple[int, ...]]] = []  # a heap of the best, worst first

    def __len__(self) -> int:
        return len(self._states)

    @property
    def done(self) -> bool:
        out_of_time = time.monotonic() + len(self._finished) * _SECONDS_TO_WRITE > self._deadline
        return out_of_time or not self._states or self.cache.length == self._proposer.model.config.max_tokens

    def extend(self, log_probabilities: Tensor) -> None:
        """Keeps the best valid continuations. Few are invalid, so they are checked in order, as needed."""
        advance, finished = self._proposer.automaton.advance, self._finished
        kept, states, histories = [], [], []
        for score, parent, token in self._continuations(log_probabilities):
            state = advance(self._states[parent], token)
            if state is None:
                continue
            history = (*self._histories[parent], token)
            if state.finished:
                (heapq.heappush if len(finished) < self._width else heapq.heappushpop)(
                    finished, (score, history)
                )
                continue
            kept.append((score, parent, token))
            states.append(state)
            histories.append(history)
            if len(kept) == self._width:
                break
        self._states, self._histories = states, histories
        if kept:
            self._best_score = kept[0][0]
            self._scores, parents, tokens = torch.tensor(list(zip(*kept)), device=self._scores.device)
            self.last_tokens = tokens.long()
            self.cache.keep(parents.long())

    def _continuations(self, log_probabilities: Tensor) -> list[tuple[float, int, int]]:
        floor = self._best_score - _REACH
        if len(self._finished) == self._width:
            floor = max(floor, self._finished[0][0])
        parents, tokens = (log_probabilities > (floor - self._scores)[:, None]).nonzero().unbind(1)
        scores = log_probabilities[parents, tokens] + self._scores[parents]
        scores, order = scores.topk(min(len(scores), self._width * 3 // 2 + 32))
        return list(zip(scores.tolist(), parents[order].tolist(), tokens[order].tolist()))

    def candidates(self) -> list[Candidate]:
        found: dict[str, Candidate] = {}
        for score, tokens in sorted(self._finished, reverse=True):
            source = _compiling_source(self._proposer.vocabulary, tokens)
            entries = _DEFINITION.findall(source) if self._is_function else [None]
            if source and entries:
                found.setdefault(source, Candidate(source, score, entries[-1]))
        return list(found.values())


def _compiling_source(vocabulary: Vocabulary, tokens: Sequence[int]) -> str:
    """Empty for what the automaton lets through but Python refuses, such as a parameter named twice."""
    try:
        source = vocabulary.source(tokens)
        compile(source, FILE_NAME, "exec", dont_inherit=True)
    except (BranchlineError, SyntaxError, ValueError):
        return ""
    return source


class Proposer:
    def __init__(self, model: Aster, vocabulary: Vocabulary) -> None:
        self.model = model
        self.vocabulary = vocabulary
        self.automaton = Automaton(vocabulary)
        name = model.config.description_model
        self._describe = DescriptionEmbedder(name, model.device) if name else None
        # The last task is usually asked again, with a wider beam.
        self._last_task: object = None
        self._memory: list[tuple[Tensor, Tensor]] = []

    def propose(self, spec: Spec, width: int, description: str | None = None) -> list[Candidate]:
        beam = self.begin(spec, width, math.inf, description)
        while not beam.done:
            self.step([beam])
        return beam.candidates()

    @torch.inference_mode()
    def begin(self, spec: Spec, width: int, deadline: float, description: str | None = None) -> Beam:
        """`deadline` is on the clock of `time.monotonic`."""
        description = description if self._describe else None
        cells = task_cells(spec, self.model.config.max_cells, bool(description))
        task = (cells.layout.tobytes(), cells.content.tobytes(), description)
        if task != self._last_task:
            self._memory, self._last_task = self._read(cells, description), task
        return Beam(self, Cache(self._memory), spec.kind == "function", width, deadline)

    @torch.inference_mode()
    def step(self, beams: Sequence[Beam]) -> None:
        results = self.model.step([beam.cache for beam in beams], [beam.last_tokens for beam in beams])
        for beam, log_probabilities in zip(beams, results):
            beam.extend(log_probabilities)

    def _read(self, cells: Cells, description: str | None) -> list[tuple[Tensor, Tensor]]:
        layout, content = (torch.from_numpy(array)[None] for array in cells)
        device = self.model.device
        descriptions = self._describe([description]) if self._describe and description else None
        # The features need float64, which Apple's GPUs lack, and one task's are quick on the CPU.
        encoded = self.model.encode(layout.to(device), categories(layout, content).to(device), descriptions)
        return self.model.memory(encoded)
