"""The options of `branchline train`, on argparse so that training needs no command-line library."""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from branchline.aster.config import PRESETS


@dataclass(frozen=True)
class TrainingOptions:
    out: Path
    data: list[Path]
    pool: Path | None
    minutes: float
    preset: str | None
    fine_tune: str | None
    public_share: float
    words: bool | None
    description_model: str | None
    device: str | None
    rows: int | None
    rate: float
    jobs: int | None
    seed: int
    compile: bool


def parse_options(arguments: Sequence[str]) -> TrainingOptions:
    parser = argparse.ArgumentParser(
        prog="branchline train",
        description="Train an ASTer model into OUT/model.safetensors. Run the same command again to resume.",
    )
    add = parser.add_argument
    add("--out", type=Path, required=True, help="the folder for the weights and the checkpoint")
    add("--data", type=Path, action="append", default=[], metavar="DIR", help="a folder of solved problems")
    add("--pool", type=Path, metavar="FILE", help="an earlier run's pool.jsonl.gz, in place of --data")
    add("--minutes", type=float, default=20, help="how long to train, over all resumed runs (default 20)")
    add("--preset", choices=PRESETS, help="the model's size (default shipped on CUDA, else small)")
    add("--fine-tune", nargs="?", const="", metavar="WEIGHTS", help="start from WEIGHTS, or the shipped ones")
    add("--public-share", type=float, metavar="P", help="tasks from --data (default 0.15; 0.5 to fine-tune)")
    add(
        "--words",
        action=argparse.BooleanOptionalAction,
        help="read names and descriptions (default: yes; to fine-tune, as the model does)",
    )
    add("--description-model", metavar="BERT", help="read descriptions through this model instead")
    add("--device", help="cuda or cpu (default: the best one present)")
    add("--rows", type=int, help="rows of a few tasks in a batch (default 128 on CUDA, else 16)")
    add("--rate", type=float, help="the peak learning rate (default 0.002; 0.0003 to fine-tune)")
    add("--jobs", type=int, help="processes that make tasks (default: a core each on CUDA, else 1)")
    add("--seed", type=int, default=0)
    add("--no-compile", dest="compile", action="store_false", help="do without torch.compile on CUDA")
    options = parser.parse_args(arguments)
    tuning = options.fine_tune is not None
    defaults = {"public_share": 0.5 if tuning else 0.15, "rate": 0.0003 if tuning else 0.002}
    for name, value in defaults.items():
        if getattr(options, name) is None:
            setattr(options, name, value)
    for name in ("minutes", "rows", "rate", "jobs"):
        if (value := getattr(options, name)) is not None and not 0 < value < float("inf"):
            parser.error(f"--{name} must be above 0")
    if not 0 <= options.public_share <= 1:
        parser.error("--public-share must be from 0 to 1")
    if options.data and options.pool:
        parser.error("give --data or --pool, not both")
    return TrainingOptions(**vars(options))
