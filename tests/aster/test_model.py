import json
import math
from dataclasses import replace
from datetime import date
from decimal import Decimal

import numpy as np
import pytest

from branchline.aster.backends.numpy_backend import NumpyBackend
from branchline.aster.cells import task_cells
from branchline.aster.config import PRESETS
from branchline.aster.features import categories
from branchline.aster.model import weight_shapes
from branchline.aster.predictor import Predictor
from branchline.aster.protocol import ModelRequest
from branchline.aster.training.batches import batches
from branchline.aster.training.problems import TrainingTask
from branchline.aster.weights import SHIPPED, load_model, save_model
from branchline.aster.words import TaskText
from branchline.errors import BranchlineError
from branchline.execution.examples import Example, Spec
from branchline.execution.sandbox import Sandbox
from tests.aster.conftest import EVENS, LAST_WORD, PRODUCT, spec_of

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(scope="module")
def predictor():
    return Predictor(load_model(SHIPPED), NumpyBackend())


def sources(candidates):
    return [each.source for each in candidates]


@pytest.mark.parametrize(
    "spec",
    [
        LAST_WORD,
        EVENS,
        spec_of(("oslo", "oslo!"), ("lima", "lima!"), ("bern", "bern!")),
        spec_of((3, 4, 7), (10, 2, 12), (7, 8, 15)),
        PRODUCT,
    ],
    ids=["text", "list", "constant", "arithmetic", "script"],
)
def test_the_shipped_model_solves_simple_tasks(predictor, spec):
    candidates = predictor.propose(ModelRequest(spec, 64))
    found, scores = sources(candidates), [candidate.log_probability for candidate in candidates]
    with Sandbox() as sandbox:
        assert any(verdict.fits for verdict in sandbox.check(found, spec, seconds=1))
    assert len(set(found)) == len(found) <= 64 and scores == sorted(scores, reverse=True)


def test_the_shipped_weights_fit_in_15_megabytes():
    assert SHIPPED.stat().st_size <= 15_000_000


def test_the_shipped_preset_is_the_shipped_models_size(predictor):
    assert predictor.model.config == replace(PRESETS["shipped"], word_buckets=0)


def test_candidates_are_handed_over_best_first_long_before_the_search_ends(predictor):
    decoding, handed, work = predictor.begin(ModelRequest(EVENS, 256)), [], []
    while not decoding.beam.done:
        predictor.step([decoding])
        handed += decoding.new_candidates()
        work.append(len(handed))
    scores = [each.log_probability for each in handed]
    assert scores == sorted(scores, reverse=True) and len(handed) > 240
    assert work[len(work) // 2] > 0


def test_a_widening_beam_finds_what_its_last_width_finds(predictor):
    fixed, widening = (
        sources(predictor.propose(ModelRequest(EVENS, 64, widening=each))) for each in (False, True)
    )
    assert set(fixed[:50]) <= set(widening) and len(set(widening)) == len(widening)


def test_tasks_decoded_together_get_what_they_get_alone(predictor):
    requests = [ModelRequest(spec, 4) for spec in (LAST_WORD, EVENS)]
    decodings = [predictor.begin(requests[0])]
    predictor.step(decodings)
    decodings.append(predictor.begin(requests[1]))
    while running := [each for each in decodings if not each.beam.done]:
        predictor.step(running)
    together = [sources(each.new_candidates()) for each in decodings]
    assert together == [sources(predictor.propose(each)) for each in requests]


def test_a_task_does_not_see_its_neighbour_in_a_row(predictor):
    def encoded(neighbour):
        tasks = [
            TrainingTask("def f(a): return a", spec, None, "generated") for spec in (LAST_WORD, neighbour)
        ]
        (batch,) = batches(tasks, predictor.vocabulary, predictor.model.config, rows=1)
        layout, content = batch.cells
        return predictor.model.encode(layout, categories(np, layout, content, 0))[0, layout[0, :, 0] == 1]

    assert np.allclose(encoded(spec_of(("king", "ada"))), encoded(spec_of(([4], "turing"))), atol=1e-3)


def test_any_values_in_any_number_can_be_read(predictor):
    loop = []
    loop.append(loop)
    odd = [
        10**400,
        -math.inf,
        math.nan,
        "\ud800😀",
        b"x",
        2j,
        date(2020, 1, 2),
        Decimal("sNaN"),
        {1: {None}},
        loop,
    ]
    for spec in (
        spec_of(*[(value, value) for value in odd]),
        spec_of(*[(number,) for number in range(100)]),
        spec_of((*["x" * 100_000] * 20, range(10**6))),
        Spec("stdio", (Example(("",), ""), Example(("1 a\n" * 500,), "2.5"))),
    ):
        text = TaskText("a_very_long_name" * 9, ("first_one",) * 20, "Ünder 18 or 2.5 \ud800 " * 999)
        assert len(task_cells(spec, PRESETS["tiny"], text).layout) <= 128
        assert all(math.isfinite(each.log_probability) for each in predictor.propose(ModelRequest(spec, 1)))


def test_the_papers_preset_has_its_sizes():
    shapes = weight_shapes(PRESETS["paper"])
    blocks = [name.split(".")[0] for name in shapes if name.endswith("feed_forward.up")]
    assert blocks == ["sample_embedder"] * 4 + ["token_encoder"] * 4 + ["program_decoder"] * 8
    assert (shapes["cell_embedding"][1], shapes["token_embedding"][1]) == (1024, 768)


def test_weights_saved_in_the_newest_format_give_the_same_candidates(predictor, tmp_path):
    pytest.importorskip("safetensors")
    save_model(tmp_path / "new", load_model(SHIPPED), exact=False)
    again, request = Predictor(load_model(tmp_path / "new"), NumpyBackend()), ModelRequest(EVENS, 8)
    assert sources(again.propose(request)) == sources(predictor.propose(request))


def test_a_wrong_file_of_weights_is_named(tmp_path):
    header = json.dumps({"__metadata__": {"branchline": json.dumps({"format": 99})}}).encode()
    (tmp_path / "newer").write_bytes(len(header).to_bytes(8, "little") + header)
    (tmp_path / "text").write_text("These are not weights.")
    (tmp_path / "cut").write_bytes(SHIPPED.read_bytes()[:500_000])
    for name, cause in [
        ("newer", "format 99"),
        ("cut", "damaged"),
        ("text", "damaged"),
        ("absent", "cannot read"),
    ]:
        with pytest.raises(BranchlineError, match=cause):
            load_model(tmp_path / name)
