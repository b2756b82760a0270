"""The search alone, in CPU time, on development tasks or on a task file with hidden examples.

python -m benchmarks.search text lists pipelines tasks.jsonl.gz --seconds 2 --every 3 --show wrong,none
"""

import argparse
import json
import math
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.search_tasks import list_tasks, pipeline_tasks, text_tasks
from branchline.execution.examples import Spec
from branchline.execution.sandbox import Sandbox
from branchline.execution.tasks import read_tasks, task_from_row
from branchline.synthesis.search import CONFIDENT, Found, search

DEVELOPMENT = {"text": text_tasks, "lists": list_tasks, "pipelines": pipeline_tasks}
HIDDEN = 6


def tasks_of(name: str, shown: int, seed: int) -> Iterator[tuple[str, Spec, Spec]]:
    if name in DEVELOPMENT:
        for label, examples in DEVELOPMENT[name](seed, shown + HIDDEN):
            yield label, Spec("function", tuple(examples[:shown])), Spec("function", tuple(examples))
    else:
        for task in read_tasks(Path(name)):
            hidden = task_from_row(task.row, field="hidden").spec if task.row.get("hidden") else task.spec
            solution = " ".join("".join(task.row.get("solutions", [])[:1]).split())
            yield f"{task.id} {solution[:200]}", task.spec, hidden


def attempt(label: str, spec: Spec, hidden: Spec, seconds: float, sandbox: Sandbox) -> dict:
    start = time.process_time()
    found = [a for a in search(spec, start + seconds, clock=time.process_time) if isinstance(a, Found)]
    result = {"task": label, "seconds": time.process_time() - start, "outcome": "none", "confidence": 0}
    if found:
        best = min(found, key=lambda answer: answer.cost)
        right = sandbox.check([best.source], hidden, seconds=1)[0].fits
        result |= vars(best) | {"outcome": "right" if right else "wrong"}

        result |= {"examples": repr([(example.args, example.output) for example in spec.examples])}
    return result


def summary(name: str, results: list[dict]) -> str:
    given = [result for result in results if result["confidence"] >= CONFIDENT]
    times = [result["seconds"] for result in given if result["outcome"] == "right"]
    return (
        f"{name}: {len(results)} tasks, {sum(result['outcome'] != 'none' for result in results)} fit, "
        f"{sum(result['outcome'] == 'right' for result in results)} right before declining; "
        f"{len(given)} answered, {len(times)} right, median {statistics.median(times or [math.nan]):.2f} s, "
        f"longest {max(result['seconds'] for result in results):.2f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", help=f"{', '.join(DEVELOPMENT)} or a task file")
    parser.add_argument("--seconds", type=float, default=5)
    parser.add_argument("--shown", type=int, default=3, help="examples shown of a development task")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--every", type=int, default=1, help="take every n-th task")
    parser.add_argument("--skip", type=int, default=0, help="leave out the first so many")
    parser.add_argument("--only", default="", help="take the tasks whose name holds this")
    parser.add_argument("--show", default="", help="outcomes to print, of right, wrong and none")
    parser.add_argument("--log", type=Path, help="append each task's result as JSON, for calibration")
    options = parser.parse_args()
    with Sandbox() as sandbox:
        for name in options.sets:
            results = []
            for task in list(tasks_of(name, options.shown, options.seed))[options.skip :: options.every]:
                if options.only in task[0]:
                    results.append(result := attempt(*task, options.seconds, sandbox))
                    if result["outcome"] in options.show.split(","):
                        print(f"{result['outcome']} {result['seconds']:.2f} s: {task[0]}")
                        if "source" in result:
                            body = " ".join(result["source"].partition("):\n")[2].split())
                            print(f"    {result['cost']} bits, {result['confidence']:.0%}: {body}")
            if results:
                print(summary(name, results), flush=True)
            if options.log:
                with options.log.open("a", encoding="utf-8") as log:
                    log.writelines(json.dumps({"set": name, **result}) + "\n" for result in results)


if __name__ == "__main__":
    main()
