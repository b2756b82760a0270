import json
import math
from datetime import date
from decimal import Decimal

import pytest
import torch
from safetensors.torch import save_file

from branchline.aster.beam import Proposer
from branchline.aster.cells import task_cells
from branchline.aster.config import PRESETS
from branchline.aster.features import categories
from branchline.aster.model import Aster
from branchline.aster.training.batches import PADDING, batches
from branchline.aster.training.objective import Objective
from branchline.aster.training.problems import Task
from branchline.aster.weights import SHIPPED, load_model
from branchline.errors import BranchlineError
from branchline.execution.examples import Example, Spec
from branchline.execution.sandbox import Sandbox
from tests.aster.conftest import LAST_WORD, spec_of

EVENS = spec_of(([1, 2, 3, 4], [2, 4]), ([7, 10, 5], [10]), ([6, 9, 12, 8, 3], [6, 12, 8]))


@pytest.fixture(scope="module")
def proposer():
    torch.set_num_threads(1)
    saved = load_model(SHIPPED)
    return Proposer(saved.model, saved.vocabulary)


@pytest.mark.parametrize(
    "spec",
    [
        LAST_WORD,
        EVENS,
        spec_of(("oslo", "oslo!"), ("lima", "lima!"), ("bern", "bern!")),
        spec_of((3, 4, 7), (10, 2, 12), (7, 8, 15)),
        Spec("stdio", tuple(Example((f"{a} {b}\n",), f"{a * b}\n") for a, b in [(3, 4), (5, 9), (7, 2)])),
    ],
    ids=["text", "list", "constant", "arithmetic", "script"],
)
def test_the_shipped_model_solves_simple_tasks(proposer, spec):
    candidates = proposer.propose(spec, 64)
    sources = [candidate.source for candidate in candidates]
    scores = [candidate.log_probability for candidate in candidates]
    with Sandbox() as sandbox:
        assert any(verdict.fits for verdict in sandbox.check(sources, spec, seconds=1))
    assert len(set(sources)) == len(sources) and scores == sorted(scores, reverse=True)


def test_the_shipped_weights_fit_in_15_megabytes():
    assert SHIPPED.stat().st_size <= 15_000_000


def test_the_shipped_preset_is_the_shipped_models_size(proposer):
    assert proposer.model.config == PRESETS["shipped"]


def test_cached_decoding_scores_programs_as_training_does(proposer):
    best = [(spec, proposer.propose(spec, 4)[0]) for spec in (LAST_WORD, EVENS)]
    for spec, candidate in best:
        task = Task(candidate.source, spec, None, "generated")
        (batch,) = batches([task], proposer.vocabulary, proposer.model.config, rows=1)
        nats = Objective(proposer.model, compiled=False)(batch).item() * (batch.program[3] != PADDING).sum()
        assert -nats == pytest.approx(candidate.log_probability, abs=0.02)


def test_tasks_decoded_together_get_what_they_get_alone(proposer):
    alone = [[each.source for each in proposer.propose(spec, 4)] for spec in (LAST_WORD, EVENS)]
    beams = [proposer.begin(LAST_WORD, 4, math.inf)]
    proposer.step(beams)
    beams.append(proposer.begin(EVENS, 4, math.inf))
    while running := [beam for beam in beams if not beam.done]:
        proposer.step(running)
    assert [[each.source for each in beam.candidates()] for beam in beams] == alone


def test_a_task_does_not_see_its_neighbour_in_a_row(proposer):
    def encoded(neighbour):
        tasks = [Task("def f(a): return a", spec, None, "generated") for spec in (LAST_WORD, neighbour)]
        (batch,) = batches(tasks, proposer.vocabulary, proposer.model.config, rows=1)
        layout, content = map(torch.from_numpy, batch.cells)
        return proposer.model.encode(layout, categories(layout, content))[0, layout[0, :, 0] == 1]

    assert torch.allclose(encoded(spec_of(("king", "ada"))), encoded(spec_of(([4], "turing"))), atol=1e-3)


def test_any_values_in_any_number_can_be_read(proposer):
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
        assert len(task_cells(spec, 128).layout) <= 128
        assert all(math.isfinite(each.log_probability) for each in proposer.propose(spec, 1))


def test_the_papers_preset_has_its_sizes():
    with torch.device("meta"):
        model = Aster(PRESETS["paper"])
    assert [len(part) for part in (model.sample_embedder, model.token_encoder, model.program_decoder)] == [
        4,
        4,
        8,
    ]
    assert (model.cell_embedding.shape[1], model.token_embedding.shape[1]) == (1024, 768)


def test_a_wrong_file_of_weights_is_named(tmp_path):
    save_file({}, tmp_path / "newer", {"branchline": json.dumps({"format": 99})})
    (tmp_path / "cut").write_bytes(SHIPPED.read_bytes()[:500_000])
    for name, cause in [("newer", "format 99"), ("cut", "damaged"), ("absent", "cannot read")]:
        with pytest.raises(BranchlineError, match=cause):
            load_model(tmp_path / name)
