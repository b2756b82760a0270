"""Does a generated set teach a pretrained language model anything about real PL/I?

python -m benchmarks.finetuning FOLDER [--model NAME] [--tokens N]

FOLDER is split by file into a small training set, production code and held-out code. The model is fine-tuned
four times, on the same number of tokens: the training set alone, and with each of three additions.
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from itertools import cycle, groupby, islice
from pathlib import Path
from random import Random
from typing import NamedTuple

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from benchmarks.measuring import BRANCHLINE, table
from branchline import languages
from branchline.coverage.counts import Coverage
from branchline.coverage.layout import layout_for
from branchline.settings import SourceFormat

PLI = languages.load("pli")
UNBOUNDED = SourceFormat((1, 1_000_000))
WINDOW = 256
BATCH = 2
LEARNING_RATE = 1e-4
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


class Window(NamedTuple):
    """Held-out tokens, and for each whether its statement holds a construct that the training set lacks."""

    tokens: list[int]
    lacking: list[bool]


def statements(text: str) -> list[str]:
    """One a line, in capitals and without comments, so that layout favours no arm."""
    document = PLI.open(SourceFormat())
    document.update(text)
    words = (word.text.upper() for word in document.words() if word.kind != "comment")
    runs = groupby(words, key=lambda word: word == ";")
    return [" ".join(run) + " ;\n" for is_end, run in runs if not is_end]


def lacking_lines(lines: Sequence[str], known: Coverage) -> set[int]:
    document, layout = PLI.open(UNBOUNDED), known.layout
    document.update("".join(lines))
    found = set()
    for (context, rule, children), span, _ in document.uses():
        diagram = layout.diagram(context, rule)
        if span.line == span.end_line and rule != PLI.sequence_rule and diagram in known.visits:
            nodes = layout.graphs[rule].trace(children) or ()
            if any(not known.visits[diagram][node] and not known.reasons[diagram][node] for node in nodes):
                found.add(span.line)
    return found


def augmented(train: Path, production: Path, strategy: str, seed: int) -> Iterator[str]:
    out = train.parent / strategy
    options = [
        "--against",
        production,
        "--out",
        out,
        "--count",
        "40",
        "--strategy",
        strategy,
        "--seed",
        str(seed),
    ]
    subprocess.run([*BRANCHLINE, "augment", train, *options], capture_output=True)
    rows = (out / "programs.jsonl").read_text(encoding="utf-8").splitlines()
    return (json.loads(row)["text"] for row in rows)


class Experiment:
    def __init__(self, model: str, seed: int) -> None:
        self.model, self.seed, self.tokenizer = model, seed, AutoTokenizer.from_pretrained(model)

    def windows(self, texts: Sequence[str] | Iterator[str]) -> list[list[int]]:
        """Every window of the texts, shuffled."""
        tokens = [token for text in texts for token in self.tokenizer.encode("".join(statements(text)))]
        found = [tokens[start : start + WINDOW] for start in range(0, len(tokens) - WINDOW + 1, WINDOW)]
        Random(self.seed).shuffle(found)
        return found

    def held_out(self, text: str, known: Coverage, rng: Random) -> Window | None:
        """A window that starts at a random statement."""
        lines = statements(text)
        lacking, window = lacking_lines(lines, known), Window([], [])
        for number in range(rng.randrange(len(lines) or 1), len(lines)):
            tokens = self.tokenizer.encode(lines[number])
            window.tokens.extend(tokens)
            window.lacking.extend([number in lacking] * len(tokens))
            if len(window.tokens) >= WINDOW:
                return Window(window.tokens[:WINDOW], window.lacking[:WINDOW])
        return None

    def losses(self, training: Sequence[list[int]], held_out: Sequence[Window]) -> tuple[float, float]:
        """After fine-tuning, in nats a token: over all statements, and over the lacking ones."""
        torch.manual_seed(self.seed)
        model = AutoModelForCausalLM.from_pretrained(self.model, dtype=torch.float32).to(DEVICE).train()
        optimizer = torch.optim.AdamW(model.parameters(), LEARNING_RATE, fused=True)
        steps = len(training) // BATCH
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min((step + 1) / 5, 1 - step / (steps or 1))
        )
        for step in range(steps):
            batch = torch.tensor(training[step * BATCH : (step + 1) * BATCH], device=DEVICE)
            model(batch, labels=batch).loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
        model.eval()
        found = []
        with torch.inference_mode():
            for window in held_out:
                tokens = torch.tensor(window.tokens, device=DEVICE)
                logits = model(tokens[None]).logits[0, :-1]
                found.append(torch.nn.functional.cross_entropy(logits, tokens[1:], reduction="none").cpu())
        every = torch.cat(found)
        lacking = torch.tensor([flag for window in held_out for flag in window.lacking[1:]])
        return every.mean().item(), every[lacking].mean().item()


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.finetuning", description=__doc__.partition("\n")[0]
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M")
    parser.add_argument("--tokens", type=int, default=40_000, help="to train on, in each arm")
    parser.add_argument("--held-out", type=int, default=60, help="files, of which one window each is scored")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    experiment, rng, count = (
        Experiment(options.model, options.seed),
        Random(options.seed),
        options.tokens // WINDOW,
    )

    files = sorted({file.stem: file for file in sorted(options.folder.rglob("*.[pP][lL][iI1]"))}.values())
    rng.shuffle(files)
    texts = [PLI.decode(file.read_bytes(), None) for file in files]
    train: list[str] = []
    for text in (text for text in texts if 20 <= text.count(";") <= 80):
        if len(own := experiment.windows(train)) >= count // 3:
            break
        train.append(text)
    rest = [text for text in texts if text not in train]
    production = [text for at, text in enumerate(rest) if at % 3]
    known = Coverage(layout_for(PLI, 2, 1), {})
    for text in train:
        known.add(PLI.read(text, SourceFormat()).summary.items())
    windows = (experiment.held_out(text, known, rng) for text in rest[::3])
    held_out = list(islice(filter(None, windows), options.held_out))

    with tempfile.TemporaryDirectory() as scratch:
        folders = Path(scratch, "train"), Path(scratch, "production")
        for folder, chosen in zip(folders, (train, production)):
            folder.mkdir()
            for at, text in enumerate(chosen):
                (folder / f"m{at}.pli").write_bytes(text.encode("utf-8", "surrogateescape"))
        additions = {
            "the training set alone": own,
            "with the default augmentation": experiment.windows(augmented(*folders, "deficit", options.seed)),
            "with `--strategy random`": experiment.windows(augmented(*folders, "random", options.seed)),
            "with as much real code": experiment.windows(production[:40]),
        }
    rows = [("no fine-tuning", *experiment.losses([], held_out))]
    for name, added in additions.items():
        training = [*own, *islice(cycle(added), count - len(own))]
        Random(options.seed).shuffle(training)
        rows.append((name, *experiment.losses(training, held_out)))
        print(*rows[-1], flush=True)
    lacking = sum(sum(window.lacking[1:]) for window in held_out)
    print(f"{len(train)} training files of {len(own) * WINDOW:,} tokens; {count * WINDOW:,} tokens an arm;")
    print(f"{len(held_out) * (WINDOW - 1):,} held-out tokens, {lacking:,} of them in lacking statements")
    head = ("trained on", "loss, all statements", "loss, statements with a lacking construct")
    table(head, ((name, f"{every:.3f}", f"{lacking:.3f}") for name, every, lacking in rows))


if __name__ == "__main__":
    main()
