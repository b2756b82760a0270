import json
import signal
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from branchline.aster.backends.base import dequantized
from branchline.aster.config import PRESETS
from branchline.aster.model import Aster
from branchline.aster.tokenizer.vocabulary import Vocabulary, count_pairs
from branchline.aster.training.batches import batches
from branchline.aster.training.launch import launch
from branchline.aster.training.problems import TrainingTask
from branchline.aster.weights import ModelFile, load_model, save_model
from branchline.errors import BranchlineError
from tests.aster.conftest import spec_of

torch = pytest.importorskip("torch")

from branchline.aster.backends.torch_backend import TorchBackend  # noqa: E402
from branchline.aster.training.objective import Objective  # noqa: E402
from branchline.aster.training.optimizer import Optimizer, initial_weights  # noqa: E402

TINY = ["--preset=tiny", "--rows=1", "--device=cpu"]
PROGRAMS = {
    "loud": "def func_0(arg_0):\n    return arg_0.upper()\n",
    "flip": "def func_0(arg_0):\n    return arg_0.swapcase()\n",
}
CAPITALS = spec_of(("ada king", "ADA KING"), ("oslo", "OSLO"))  # both programs fit


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """The folder of a short run on two processes."""
    out = tmp_path_factory.mktemp("run")
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    torchrun += ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1", "-m", "branchline.aster.training"]
    subprocess.run([*torchrun, *TINY, f"--out={out}", "--minutes=0.005"], check=True, timeout=600)
    return out


@pytest.fixture
def train():
    torch.set_num_threads(1)
    return lambda *arguments: launch([*TINY, *map(str, arguments)])


def alike(one, other, name, tolerance):
    return np.allclose(*(dequantized(saved.matrices[name]) for saved in (one, other)), atol=tolerance)


def test_torchrun_leaves_a_checkpoint_and_weights_that_agree(run):
    exact, small = (load_model(run / f"{name}.safetensors") for name in ("checkpoint", "model"))
    assert exact.progress["steps"] > 0 and exact.optimizer and not small.optimizer
    assert alike(exact, small, "token_embedding", 2e-3)


def test_the_same_command_resumes_and_a_finished_run_is_left_alone(run, train, capsys):
    before = load_model(run / "checkpoint.safetensors").progress
    minutes = (before["seconds"] + 0.05) / 60
    train("--out", run, "--minutes", minutes)
    after = load_model(run / "checkpoint.safetensors").progress
    assert (
        f"resuming at step {before['steps']}" in capsys.readouterr().err and after["steps"] > before["steps"]
    )
    train("--out", run, "--minutes", minutes)
    assert load_model(run / "checkpoint.safetensors").progress == after


def test_an_interrupted_run_saves_its_last_step(run, train, monkeypatch):
    before = load_model(run / "checkpoint.safetensors").progress["steps"]
    monkeypatch.setattr(Optimizer, "step", lambda *_: signal.raise_signal(signal.SIGTERM))
    train("--out", run, "--minutes", 600)
    assert load_model(run / "checkpoint.safetensors").progress["steps"] == before + 1


def test_fine_tuning_reads_a_users_problems_and_keeps_the_vocabulary(run, train, files):
    examples = [{"input": f"({number},)", "output": str(number * 3)} for number in range(6)]
    problem = {
        "id": "a",
        "kind": "function",
        "entry": "f",
        "solutions": ["def f(n): return n * 3"],
        "examples": examples,
    }
    folder = files({"data/mine.jsonl": json.dumps(problem)})
    train(
        "--out",
        folder,
        "--data",
        folder / "data",
        "--fine-tune",
        run / "model.safetensors",
        "--minutes",
        0.002,
        "--jobs",
        1,
    )
    tuned, start = (load_model(each / "model.safetensors") for each in (folder, run))
    assert (folder / "pool.jsonl.gz").exists() and tuned.vocabulary.pieces == start.vocabulary.pieces
    assert alike(tuned, start, "cell_embedding", 0.01)


def test_the_weights_to_start_from_are_never_written_over(run, train, tmp_path):
    start = tmp_path / "model.safetensors"
    start.write_bytes((run / start.name).read_bytes())
    with pytest.raises(BranchlineError, match="is read by this command"):
        train("--out", tmp_path, "--fine-tune", start)
    assert start.read_bytes() == (run / start.name).read_bytes()


def with_bert(config, folder):
    from transformers import BertConfig, BertModel, BertTokenizer

    torch.manual_seed(0)
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *PROGRAMS]
    BertTokenizer(vocab={word: at for at, word in enumerate(words)}).save_pretrained(folder)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 16}
    BertModel(BertConfig(vocab_size=len(words), initializer_range=1.0, **sizes)).save_pretrained(folder)
    return replace(config, description_model=str(folder), description_width=16, word_buckets=0)


@pytest.mark.parametrize("clue", ["name", "docstring", "docstring through BERT"])
def test_synthesis_follows_the_words_that_a_model_learned(tmp_path, files, branchline, clue):
    torch.set_num_threads(1)
    vocabulary = Vocabulary.from_sweep(count_pairs(PROGRAMS.values()), 1024)
    config = replace(PRESETS["tiny"], vocabulary=len(vocabulary))
    config = with_bert(config, tmp_path) if "BERT" in clue else config
    model = Aster(config, initial_weights(config, 0), TorchBackend("cpu", training=True))
    texts = [(word, "") for word in PROGRAMS] if clue == "name" else list(zip("fg", PROGRAMS))
    tasks = [
        TrainingTask(source, CAPITALS, description, "public", name, ("text",))
        for source, (name, description) in zip(PROGRAMS.values(), texts)
    ]
    (batch,) = batches(tasks, vocabulary, config, 1)
    objective, optimizer = Objective(model, compiled=False), Optimizer(model.weights, {})
    for _ in range(1000):
        optimizer.clear_gradients()
        loss = objective(batch)
        if loss < 0.02:  # a model that ignores the words stays at 0.14
            break
        loss.backward()
        optimizer.step(0.005)
    assert loss < 0.02
    matrices = {name: weight.detach().numpy() for name, weight in model.weights.items()}
    save_model(
        tmp_path / "described.safetensors", ModelFile(config, matrices, vocabulary, {}, {}), exact=False
    )
    examples = "".join(f"\n    >>> f({each.args[0]!r})\n    {each.output!r}" for each in CAPITALS.examples)
    stubs = (
        f'def f(text):\n    """{word}\n{examples}\n    """\n'.replace("f(", f"{name}(")
        for name, word in texts
    )
    files({"stubs.py": "\n\n".join(stubs)})
    options = [
        "--engines=aster",
        "--beam=1",
        "--guess",
        "--timeout=300",
        "--model-file=described.safetensors",
    ]
    branchline("synthesize", "stubs.py", "--write", *options)
    first, second = (tmp_path / "stubs.py").read_text().split("def ")[1:]
    assert "text.upper()" in first and "text.swapcase()" in second


def test_training_imports_none_of_the_other_dependencies():
    others = ("lark", "pygls", "typer", "fastapi", "webencodings", "networkx", "platformdirs", "transformers")
    # torch itself takes networkx if it is there, so it is loaded first.
    code = f"import sys, torch; sys.modules.update(dict.fromkeys({others}))"
    code += "; import branchline.aster.training.trainer"
    subprocess.run([sys.executable, "-P", "-c", code], check=True)


def test_the_command_has_the_same_options(branchline):
    assert "--fine-tune" in branchline("train", "--help").stdout
    assert "--minutes must be above 0" in branchline("train", "--out=a", "--minutes=0", status=2).stderr
