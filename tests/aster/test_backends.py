"""NumPy and torch run one model."""

import numpy as np
import pytest

from branchline.aster.backends.numpy_backend import NumpyBackend
from branchline.aster.config import PRESETS
from branchline.aster.features import categories
from branchline.aster.model import Aster
from branchline.aster.predictor import Predictor
from branchline.aster.protocol import ModelRequest
from branchline.aster.training.batches import PADDING, batches
from branchline.aster.training.problems import TrainingTask, validation
from branchline.aster.weights import SHIPPED, load_model
from tests.aster.conftest import EVENS, LAST_WORD, PRODUCT

torch = pytest.importorskip("torch")

from branchline.aster.backends.torch_backend import TorchBackend  # noqa: E402
from branchline.aster.training.objective import Objective  # noqa: E402


@pytest.fixture(scope="module")
def saved():
    torch.set_num_threads(1)
    return load_model(SHIPPED)


def test_both_give_the_same_candidates(saved):
    predictors = Predictor(saved, NumpyBackend()), Predictor(saved, TorchBackend("cpu"))
    for spec in (LAST_WORD, EVENS, PRODUCT):
        ours, theirs = (
            {each.source: each.log_probability for each in predictor.propose(ModelRequest(spec, 32))}
            for predictor in predictors
        )
        assert len(ours) >= 30 and ours == pytest.approx(theirs, abs=1e-3)


def test_both_compute_the_same_features(saved):
    config = PRESETS["medium"]
    for batch in batches(validation(None, 60), saved.vocabulary, config, rows=2):
        ours = categories(np, *batch.cells, config.word_buckets)
        theirs = categories(torch, *map(torch.from_numpy, batch.cells), config.word_buckets)
        assert np.array_equal(ours, theirs.numpy())


def test_cached_decoding_scores_programs_as_training_does(saved):
    predictor = Predictor(saved, NumpyBackend())
    objective = Objective(Aster(saved.config, saved.matrices, TorchBackend("cpu")), compiled=False)
    for spec in (LAST_WORD, EVENS):
        best = predictor.propose(ModelRequest(spec, 4))[0]
        (batch,) = batches(
            [TrainingTask(best.source, spec, None, "generated")], saved.vocabulary, saved.config, rows=1
        )
        nats = objective(batch).item() * (batch.program[3] != PADDING).sum()
        assert -nats == pytest.approx(best.log_probability, abs=0.02)


def test_what_is_compiled_for_a_gpu_traces_whole_and_once_for_each_kind_of_block(saved, monkeypatch):
    graphs, real_compile = [], torch.compile

    def record(graph, _):
        graphs.append(graph)
        return graph.forward

    monkeypatch.setattr(
        torch, "compile", lambda code, **rest: real_compile(code, backend=record, fullgraph=True, **rest)
    )
    (batch,) = batches(
        [TrainingTask("def f(a): return a", EVENS, None, "generated")], saved.vocabulary, saved.config, 1
    )
    plain, compiled = (
        Objective(Aster(saved.config, saved.matrices, TorchBackend("cpu", training=True)), each)(batch).item()
        for each in (False, True)
    )
    assert compiled == pytest.approx(plain) and len(graphs) == 3  # the features, and the two kinds of block
