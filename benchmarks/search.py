"""The search alone, in CPU time, on development tasks or on a task file with hidden examples.

python -m benchmarks.search text lists pipelines tasks.jsonl.gz --seconds 2 --every 3 --show wrong,none

The log names the strategies behind each answer. `--without NAME --needing LOG` is an ablation: it leaves a
strategy out, and runs again only the tasks whose answer in that log used it.
"""

import argparse
import json
import math
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.search_tasks import list_tasks, pipeline_tasks, text_tasks
from branchline.execution.examples import Spec
from branchline.execution.operators import OPERATORS
from branchline.execution.sandbox import Sandbox
from branchline.execution.tasks import read_tasks, task_from_row
from branchline.synthesis.search import Found, rounds, search

DEVELOPMENT = {"text": text_tasks, "lists": list_tasks, "pipelines": pipeline_tasks}
HIDDEN = 6
MADE_BY = {}
"""The strategy that gave each term of the task in hand."""


def tasks_of(name: str, shown: int, seed: int) -> Iterator[tuple[str, Spec, Spec]]:
    if name in DEVELOPMENT:
        for label, examples in DEVELOPMENT[name](seed, shown + HIDDEN):
            yield label, Spec("function", tuple(examples[:shown])), Spec("function", tuple(examples))
    else:
        for task in read_tasks(Path(name)):
            hidden = task_from_row(task.row, field="hidden").spec if task.row.get("hidden") else task.spec
            solution = " ".join("".join(task.row.get("solutions", [])[:1]).split())
            yield f"{task.id} {solution[:200]}", task.spec, hidden


def credited(strategy):
    def run(goal):
        for term in strategy(goal):
            MADE_BY[term] = strategy.__name__
            yield term

    return run


def attempt(label: str, spec: Spec, hidden: Spec, seconds: float, sandbox: Sandbox) -> dict:
    """To save time, the search is stopped soon after its best answer is right, as the ranking would do."""
    MADE_BY.clear()
    start, stop = time.process_time(), math.inf
    result = {"task": label, "outcome": "none", "cost": math.inf, "seconds": seconds, "strategies": []}

    def clock() -> float:
        return math.inf if (now := time.process_time()) > stop else now

    for found in search(spec, start + seconds, clock=clock):
        if isinstance(found, Found) and found.cost < result["cost"]:
            right = sandbox.check([found.source], hidden, seconds=1)[0].fits
            spent = time.process_time() - start
            stop = start + 1.5 * spent + 0.05 if right else math.inf
            result |= {"outcome": "right" if right else "wrong", "seconds": spent}
            result |= {"source": found.source, "cost": found.cost}
            result["strategies"] = sorted({MADE_BY[term] for term in found.term.walk() if term in MADE_BY})
    return result


def summary(name: str, results: list[dict]) -> str:
    times = [result["seconds"] for result in results if result["outcome"] == "right"]
    return (
        f"{name}: {len(results)} tasks, {sum(result['outcome'] != 'none' for result in results)} fit, "
        f"{len(times)} right, found in a median of {statistics.median(times or [math.nan]):.2f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", help=f"{', '.join(DEVELOPMENT)} or a task file")
    parser.add_argument("--seconds", type=float, default=5)
    parser.add_argument("--shown", type=int, default=3, help="examples shown of a development task")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--every", type=int, default=1, help="take every n-th task")
    parser.add_argument("--only", default="", help="take the tasks whose name holds this")
    parser.add_argument("--show", default="", help="outcomes to print, of right, wrong and none")
    parser.add_argument("--log", type=Path, help="append each task's result as JSON")
    parser.add_argument("--without", default="", help="strategies to leave out, with commas between")
    parser.add_argument("--needing", type=Path, help="take the tasks that they solved in this log")
    parser.add_argument("--costs", type=Path, help="changes to the costs, from benchmarks.search_costs")
    options = parser.parse_args()
    changes = json.loads(options.costs.read_text()) if options.costs else {}
    for operator in OPERATORS:
        object.__setattr__(operator, "cost", operator.cost + changes.get(operator.template, 0))
    without = set(options.without.split(","))
    rounds.STRATEGIES = tuple(credited(each) for each in rounds.STRATEGIES if each.__name__ not in without)
    rows = map(json.loads, options.needing.read_text().splitlines()) if options.needing else ()
    needing = {row["task"] for row in rows if row["outcome"] == "right" and without & {*row["strategies"]}}
    credits = Counter()
    with Sandbox() as sandbox:
        for name in options.sets:
            results = []
            for task in list(tasks_of(name, options.shown, options.seed))[:: options.every]:
                if options.only in task[0] and (not options.needing or task[0] in needing):
                    results.append(result := attempt(*task, options.seconds, sandbox))
                    credits.update((each, result["outcome"]) for each in result["strategies"])
                    if result["outcome"] in options.show.split(","):
                        body = " ".join(result.get("source", "").partition("):\n")[2].split())
                        print(f"{result['outcome']}: {task[0]}\n    {result['cost']} bits: {body}")
            if results:
                print(summary(name, results), flush=True)
            if options.log:
                with options.log.open("a", encoding="utf-8") as log:
                    log.writelines(json.dumps({"set": name, **result}) + "\n" for result in results)
    for each in sorted({each for each, _ in credits}, key=lambda each: -credits[each, "right"]):
        print(f"{each}: in {credits[each, 'right']} right and {credits[each, 'wrong']} wrong answers")


if __name__ == "__main__":
    main()
