"""Examples in, source code out: the model, its vocabulary and the beam search together."""

import re
from collections.abc import Sequence

import numpy as np

from branchline.aster.backends.base import Backend
from branchline.aster.beam import Beam
from branchline.aster.cells import task_cells
from branchline.aster.features import categories
from branchline.aster.key_values import KeyValueCache
from branchline.aster.model import Aster, Memory
from branchline.aster.protocol import ModelCandidate, ModelRequest
from branchline.aster.tokenizer.automaton import Automaton
from branchline.aster.tokenizer.encoder import FILE_NAME
from branchline.aster.tokenizer.vocabulary import Vocabulary
from branchline.aster.weights import ModelFile
from branchline.errors import BranchlineError

_DEFINITION = re.compile(r"^def (\w+)\(", re.MULTILINE)
# A narrow beam reaches a long program long before a wide one does.
_FIRST_WIDTH = 16


class Decoding:
    """One request in progress."""

    def __init__(self, beam: Beam, vocabulary: Vocabulary, is_function: bool) -> None:
        self.beam, self._vocabulary, self._is_function = beam, vocabulary, is_function
        self._seen: set[str] = {""}

    def new_candidates(self, hurried: bool = False) -> list[ModelCandidate]:
        """The programs that have been finished since the last call, best first."""
        found = []
        for cost, tokens in self.beam.take_finished(hurried):
            source = self._compiling_source(tokens)
            entries = _DEFINITION.findall(source) if self._is_function else [None]
            if entries and source not in self._seen:
                self._seen.add(source)
                found.append(ModelCandidate(source, -cost, entries[-1]))
        return found

    def _compiling_source(self, tokens: Sequence[int]) -> str:
        """Empty for what the automaton lets through but Python refuses, such as a parameter named twice."""
        try:
            source = self._vocabulary.source(tokens)
            compile(source, FILE_NAME, "exec", dont_inherit=True)
        except (BranchlineError, SyntaxError, ValueError):
            return ""
        return source


class Predictor:
    def __init__(self, saved: ModelFile, backend: Backend) -> None:
        self.model = Aster(saved.config, saved.matrices, backend)
        self.vocabulary = saved.vocabulary
        self._automaton = Automaton(saved.vocabulary)
        self._describe = None
        if saved.config.description_model:
            from branchline.aster.description import DescriptionEmbedder

            self._describe = DescriptionEmbedder(saved.config.description_model, backend.device)

    def propose(self, request: ModelRequest) -> list[ModelCandidate]:
        """The whole search, however long it takes."""
        decoding = self.begin(request)
        while not decoding.beam.done:
            self.step([decoding])
        return decoding.new_candidates()

    def begin(self, request: ModelRequest) -> Decoding:
        backend, max_tokens = self.model.backend, self.model.config.max_tokens
        cache = KeyValueCache(backend, self._encode(request), request.beam)
        first_width = _FIRST_WIDTH if request.widening else request.beam
        beam = Beam(backend, self._automaton, cache, max_tokens, request.beam, first_width)
        return Decoding(beam, self.vocabulary, request.spec.kind == "function")

    def step(self, decodings: Sequence[Decoding]) -> None:
        beams = [each.beam for each in decodings]
        for beam, log_probabilities in zip(beams, self.model.step([beam.cache for beam in beams])):
            beam.extend(log_probabilities)

    def _encode(self, request: ModelRequest) -> list[Memory]:
        model, description = self.model, request.text.description
        vectors = self._describe([description]) if self._describe and description else None
        layout, content = (each[None] for each in task_cells(request.spec, model.config, request.text))
        # The features need float64, which Apple's GPUs lack, and one task's are quick on the CPU.
        features = categories(np, layout, content, model.config.word_buckets)
        encoded = model.encode(model.backend.from_numpy(layout), model.backend.from_numpy(features), vectors)
        return [block.memory(encoded) for block in model.program_decoder]
