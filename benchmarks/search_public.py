"""Makes development tasks from training problems: short solutions, run on guessed inputs.

python -m benchmarks.search_public DATA/train/mbpp.jsonl.gz tasks.jsonl
"""

import argparse
import json
import random
import tempfile
from pathlib import Path

from branchline.aster.training.problems import prepare

SHOWN = 8
LEAST_HIDDEN = 6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        pool = prepare(
            [options.problems], Path(folder, "pool.jsonl"), seconds=options.seconds, jobs=1, mutants=0
        )
    with options.out.open("w", encoding="utf-8") as out:
        for problem in pool.problems:
            source, outputs = problem["solutions"][0]
            rows = [{"input": i, "output": o} for i, o in zip(problem["inputs"], outputs) if o is not None]
            random.Random(problem["id"]).shuffle(rows)
            if problem["kind"] == "function" and len(rows) >= SHOWN + LEAST_HIDDEN:
                task = {"id": problem["id"], "kind": "function", "solutions": [source]}
                out.write(json.dumps(task | {"examples": rows[:SHOWN], "hidden": rows[SHOWN:]}) + "\n")


if __name__ == "__main__":
    main()
