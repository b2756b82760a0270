"""Write the pure functions of some installed packages as training problems.

    pip install --no-deps --only-binary :all: --target packages boltons inflection
    python -m branchline.aster.training.problems.mined packages --out data/mined.jsonl --exclude tasks.jsonl

It prints the packages that gave something, with their licences, for the model card.
"""

import argparse
import json
import sys
from collections import Counter
from importlib.metadata import distributions
from pathlib import Path

from branchline.aster.training.problems.mined.mining import Miner
from branchline.errors import BranchlineError
from branchline.execution.sandbox import Sandbox
from branchline.execution.tasks import read_tasks
from branchline.sources import refuse_to_overwrite, write_atomically


def mine(folders: list[Path], out: Path, exclude: list[Path]) -> None:
    refuse_to_overwrite(out, exclude)
    if out.suffix != ".jsonl":
        raise BranchlineError(f"{out} must end in .jsonl")
    packages = sorted(distributions(path=list(map(str, folders))), key=lambda package: package.name.lower())
    excluded = [task for path in exclude for task in read_tasks(path)]
    with Sandbox() as sandbox, Sandbox(hash_seed=1) as verifier:
        miner = Miner(sandbox, verifier, excluded)
        rows = list(miner.rows(packages))
    if not rows:
        raise BranchlineError(f"found no pure function with a permissive licence in {len(packages)} packages")
    out.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(out, "".join(json.dumps(row) + "\n" for row in rows).encode())
    for (package, licence), count in Counter((row["package"], row["licence"]) for row in rows).items():
        print(f"{count:6}  {package}  ({licence})")
    print(f"{len(rows):6}  in all; {miner.matches} more matched an excluded task")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("folders", type=Path, nargs="+", metavar="FOLDER", help="where pip has installed packages")
    add("--out", type=Path, required=True, metavar="FILE")
    add("--exclude", type=Path, nargs="+", default=[], metavar="TASKS", help="evaluation sets to keep out")
    try:
        mine(**vars(parser.parse_args()))
    except BranchlineError as error:
        print(f"branchline: {error}", file=sys.stderr)
        sys.exit(2)
