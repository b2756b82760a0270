"""What augmentation reaches, and what it costs.

python -m benchmarks.augmenting planners FOLDER     programs needed by each strategy
python -m benchmarks.augmenting unfolding FOLDER    what a tenth of FOLDER, augmented, covers of the rest
python -m benchmarks.augmenting scaling FOLDER      10,000 programs against 100,000
"""

import argparse
import json
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.measuring import lines_written, run, table
from branchline import languages

LEVELS = (80, 90, 99, 100)


def result_in(out: Path) -> dict[str, Any]:
    [result] = json.loads((out / "manifest.json").read_text())["languages"].values()
    return result


def planners(folder: Path, scratch: Path) -> None:
    """The baselines get three times the programs that `deficit` needs to finish."""

    def rows() -> Iterator[tuple[object, ...]]:
        cap: tuple[object, ...] = ()
        for strategy in ("deficit", "shortest", "random"):
            run("augment", folder, "--out", scratch / strategy, "--strategy", strategy, "--until", 100, *cap)
            result = result_in(scratch / strategy)
            cap = cap or ("--count", 3 * result["programs"])
            needed = (
                next((f"{n:,}" for n, percent in result["curve"] if percent >= level), None)
                for level in LEVELS
            )
            yield (
                strategy,
                *(n or f"over {result['programs']:,}" for n in needed),
                f"{result['curve'][-1][1]}%",
            )

    table(("strategy", *(f"programs to {level}%" for level in LEVELS), "reached"), rows())


def unfolding(folder: Path, scratch: Path) -> None:
    files = sorted(path for path in folder.rglob("*") if languages.name_for(path.name))
    Random(0).shuffle(files)
    for number, file in enumerate(files):
        part = scratch / ("rest" if number % 10 else "tenth")
        part.mkdir(exist_ok=True)
        shutil.copy(file, part / f"{number}{file.suffix}")

    def covered(n: int, *paths: Path) -> str:
        arguments = ("--against", scratch / "rest", "-n", n, "--format", "json")
        [result] = json.loads(run("coverage", *paths, *arguments, cache=scratch / "cache").output)[
            "languages"
        ].values()
        return f"{result['percent']}% of {result['nodes']:,}"

    def rows() -> Iterator[tuple[object, ...]]:
        for n in range(1, 5):
            tenth, out = scratch / "tenth", scratch / f"n{n}"
            run("augment", tenth, "--out", out, "-n", n, "--until", 100)
            both = (tenth, out / "programs.jsonl")
            yield (
                n,
                f"{result_in(out)['programs']:,}",
                covered(n, tenth),
                covered(n, *both),
                covered(4, *both),
            )

    table(("N", "programs", "before", "after", "after, measured at N=4"), rows())


def scaling(folder: Path, scratch: Path) -> None:
    def rows() -> Iterator[tuple[object, ...]]:
        for count in (10_000, 100_000):
            cost = run("augment", folder, "--out", scratch / str(count), "--count", count)
            lines = lines_written(scratch / str(count))
            yield (
                f"{count:,}",
                f"{cost.wall:.0f} s",
                f"{cost.cpu:.0f} s",
                f"{lines / cost.cpu:,.0f}",
                f"{cost.largest:.0f} MB",
                f"{cost.megabytes:.0f} MB",
            )

    table(("programs", "wall", "CPU", "lines a CPU-second", "peak of the largest", "of all"), rows())


def main() -> None:
    benchmarks = {each.__name__: each for each in (planners, unfolding, scaling)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        benchmarks[arguments.benchmark](arguments.folder, Path(temporary))


if __name__ == "__main__":
    main()
