"""What users stored with release 0.1.0 still opens. That release wrote the files in `format1/`.

Its weights are a short pattern repeated, which is why they compress so well. The losses are its own.
"""

import gzip
import json
import shutil
from pathlib import Path
from random import Random

import pytest

from branchline import settings
from branchline.aster.backends.numpy_backend import NumpyBackend
from branchline.aster.model import Aster
from branchline.aster.predictor import Predictor
from branchline.aster.protocol import ModelRequest
from branchline.aster.training.batches import batches
from branchline.aster.training.problems import Pool, TrainingTask
from branchline.aster.weights import SHIPPED, load_model
from tests.aster.conftest import LAST_WORD, spec_of

FIXTURES = Path(__file__).with_name("format1")
CAPITALS = spec_of(("ada king", "ADA KING"), ("oslo", "OSLO"))


def unpacked(name, folder):
    (folder / name).write_bytes(gzip.decompress((FIXTURES / f"{name}.gz").read_bytes()))
    return folder / name


def test_every_setting_keeps_its_meaning():
    read = settings.for_folder(FIXTURES / "workspace")
    assert (read.unfold, read.depth, read.exclude, read.encoding) == (3, 2, ("generated/",), "utf-8")
    assert (read.margins, read.or_signs, read.not_signs) == ((2, 72), "!", "^")
    assert read.files == (settings.FileRule("host/*", "pli", "cp1047", 80, (2, 72)),)


def test_the_excluded_rules_are_still_known_and_left_out(tmp_path, branchline):
    shutil.copytree(FIXTURES / "workspace", tmp_path / "with")
    shutil.copytree(FIXTURES / "workspace", tmp_path / "without")
    file = tmp_path / "without" / "branchline.toml"
    file.write_text(file.read_text().replace("exclude_rules", "# exclude_rules"))
    options = ["--format=json", "--unfold=1", "--depth=0"]
    fewer, more = (branchline("coverage", name, *options).json()["languages"] for name in ("with", "without"))
    assert all(0 < fewer[language]["nodes"] < more[language]["nodes"] for language in ("pli", "python"))


def test_a_data_set_is_read_whole(branchline):
    read = branchline("coverage", FIXTURES / "set" / "programs.jsonl", "--format=json").json()["languages"]
    assert {name: (each["files"], len(each["errors"])) for name, each in read.items()} == {
        "pli": (2, 0),
        "python": (2, 0),
    }


def test_the_same_command_extends_a_data_set(tmp_path, branchline):
    shutil.copytree(FIXTURES / "set", tmp_path / "set")
    shutil.copytree(FIXTURES / "workspace", tmp_path / "code", ignore=shutil.ignore_patterns("*.toml"))
    branchline("augment", "code", "--out=set", "--count=6", "--lines=5:15")
    rows = (tmp_path / "set" / "programs.jsonl").read_bytes()
    assert rows.startswith((FIXTURES / "set" / "programs.jsonl").read_bytes()) and rows.count(b"\n") == 6


def test_a_data_set_with_other_options_is_refused_and_left_alone(tmp_path, branchline):
    shutil.copytree(FIXTURES / "set", tmp_path / "set")
    branchline("augment", FIXTURES / "workspace", "--out=set", "--count=6", status=2)
    for name in ("programs.jsonl", "manifest.json"):
        assert (tmp_path / "set" / name).read_bytes() == (FIXTURES / "set" / name).read_bytes()


def test_a_pool_gives_tasks():
    task = next(Pool.load(FIXTURES / "pool.jsonl.gz").tasks(Random(0), [4]))
    namespace = {}
    exec(task.source, namespace)
    assert [namespace["triple"](*each.args) for each in task.spec.examples] == [
        each.output for each in task.spec.examples
    ]
    assert len(task.spec.examples) == 4


def test_the_released_model_gives_the_released_candidates():
    found = Predictor(load_model(SHIPPED), NumpyBackend()).propose(ModelRequest(LAST_WORD, 8))
    released = json.loads((FIXTURES / "candidates.json").read_text())
    assert {each.source: each.log_probability for each in found} == pytest.approx(released, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [("checkpoint.safetensors", 5.94138, 5.31268), ("model.safetensors", 5.93994, 4.21729)],
)
def test_training_goes_on_as_it_would_have(tmp_path, name, before, after):
    pytest.importorskip("torch")
    from branchline.aster.backends.torch_backend import TorchBackend
    from branchline.aster.training.objective import Objective
    from branchline.aster.training.optimizer import Optimizer

    saved = load_model(unpacked(name, tmp_path))
    model = Aster(saved.config, saved.matrices, TorchBackend("cpu", training=True))
    objective, optimizer = Objective(model, compiled=False), Optimizer(model.weights, saved.optimizer)
    task = TrainingTask("def func_0(arg_0):\n    return arg_0.upper()\n", CAPITALS, None, "public")
    (batch,) = batches([task], saved.vocabulary, saved.config, 1)
    loss = objective(batch)
    loss.backward()
    optimizer.step(0.01)
    assert (loss.item(), objective(batch).item()) == pytest.approx((before, after), abs=2e-3)
    assert saved.progress == {"seconds": 1.0, "steps": 3, "tasks": 9, "fresh_tasks": 9}
