"""Runs `branchline synthesize --tasks` on task files, and scores what it prints.

    python -m benchmarks.synthesis DATA/eval/mbpp.jsonl.gz --engines aster,search search aster

"fits" reproduces the examples that were shown and "right" the hidden ones too. The synthesizer is never
given the hidden examples, and its own verdict is not used: each program is run and compared here.
"""

import argparse
import json
import math
import random
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from branchline.execution.sandbox import Sandbox
from branchline.execution.tasks import read_rows, task_from_row

COLUMNS = (
    "set | engines | tasks | answered | fits | right | right of answered | right of 0.9 or more | guesses"
    " | median s | longest s | syntax pass"
)


def equal(got: Any, expected: Any) -> bool:
    """Floats within one part in a million; a bool is never an int, nor a list a tuple."""
    if {type(got), type(expected)} in ({float}, {float, int}):
        return got == expected or (
            abs(got) < 1e308 > abs(expected) and math.isclose(got, expected, rel_tol=1e-6)
        )
    if type(got) is not type(expected):
        return False
    if isinstance(got, list | tuple):
        return len(got) == len(expected) and all(map(equal, got, expected))
    if isinstance(got, dict):
        return got.keys() == expected.keys() and all(equal(got[key], expected[key]) for key in got)
    return got == expected


def reproduces(sandbox: Sandbox, program: str, row: dict, field: str) -> bool:
    task = task_from_row({field: [], **row}, field=field)
    kind, examples = task.spec.kind, task.spec.examples
    outcomes = sandbox.run(program, kind, [example.args for example in examples], seconds=2, patience=0)
    return not task.unusable and all(
        not got.error
        and (got.value.split() == each.output.split() if kind == "stdio" else equal(got.value, each.output))
        for got, each in zip(outcomes, examples)
    )


def groups(path: Path, options: argparse.Namespace) -> dict[str, list[dict]]:
    """The file's tasks by difficulty, sampled, with the examples past the cap moved among the hidden."""
    found: dict[str, list[dict]] = defaultdict(list)
    for _, row in read_rows(path):
        shown = row["examples"][: options.max_examples]
        hidden = row["examples"][len(shown) :] + (row.get("hidden") or [])
        name = f"{path.name.partition('.')[0]} {row.get('difficulty') or ''}".strip()
        told = {key: row[key] for key in ("id", "kind", "name", "parameters", "description") if key in row}
        found[name].append({**told, "examples": shown, "hidden": hidden})
    found = {name: rows[options.part[0] - 1 :: options.part[1]] for name, rows in found.items()}
    return {
        name: random.Random(options.seed).sample(rows, min(options.sample, len(rows)))
        if options.sample
        else rows
        for name, rows in sorted(found.items())
    }


def synthesize(rows: list[dict], engines: str, extra: list[str]) -> list[dict]:
    with tempfile.TemporaryDirectory() as folder:
        tasks = Path(folder, "tasks.jsonl")
        tasks.write_text("".join(json.dumps({**row, "hidden": []}) + "\n" for row in rows), "utf-8")
        command = [
            sys.executable,
            "-P",
            "-m",
            "branchline",
            "synthesize",
            "--tasks",
            tasks,
            "--engines",
            engines,
            *extra,
        ]
        return [json.loads(line) for line in subprocess.check_output(command).splitlines()]


def score(rows: list[dict], answers: list[dict]) -> None:
    """Adds "fits" and "right" to each answer."""
    with Sandbox(hash_seed=2) as sandbox:
        for row, answer in zip(rows, answers, strict=True):
            answer["fits"] = bool(answer["program"]) and reproduces(
                sandbox, answer["program"], row, "examples"
            )
            answer["right"] = answer["fits"] and reproduces(sandbox, answer["program"], row, "hidden")


def cells(rows: list[dict], answers: list[dict]) -> list[object]:
    answered = sum(bool(answer["program"]) for answer in answers)
    right = sum(answer["right"] for answer in answers)
    has_hidden = any(row["hidden"] for row in rows)
    sure = [answer["right"] for answer in answers if (answer["confidence"] or 0) >= 0.9]
    seconds = [answer["seconds"] for answer in answers if answer["right"]]
    candidates = sum(answer["candidates"] for answer in answers)
    invalid = sum(answer["syntax_errors"] for answer in answers)
    return [
        len(rows),
        answered,
        sum(answer["fits"] for answer in answers),
        f"{right} ({right / len(rows):.0%})" if has_hidden else "-",
        f"{right / answered:.0%}" if has_hidden and answered else "-",
        f"{sum(sure)} of {len(sure)}" if has_hidden else "-",
        sum(bool(answer["withheld"]) for answer in answers),
        f"{statistics.median(seconds):.2f}" if seconds else "-",
        f"{max(answer['seconds'] for answer in answers):.2f}",
        f"{1 - invalid / candidates:.1%}" if candidates else "-",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="Other options, such as --timeout, --beam and --guess, go to `branchline synthesize`.",
    )
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--engines", nargs="+", default=["aster,search"], help="a run for each list")
    parser.add_argument("--sample", type=int, help="this many tasks of each file and difficulty")
    parser.add_argument(
        "--part", type=int, nargs=2, default=[1, 1], metavar=("I", "N"), help="every Nth task from the Ith"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--max-examples", type=int, help="show this many, and hide the rest")
    parser.add_argument("--answers", type=Path, help="append each scored answer to this file")
    options, extra = parser.parse_known_args()
    if not 1 <= options.part[0] <= options.part[1]:
        parser.error("--part counts from 1 to N")
    print(f"| {COLUMNS} |\n|---|---|{'--:|' * (COLUMNS.count('|') - 1)}")
    for path in options.files:
        for name, rows in groups(path, options).items():
            for engines in options.engines:
                answers = synthesize(rows, engines, extra)
                score(rows, answers)
                print("|", " | ".join(map(str, [name, engines, *cells(rows, answers)])), "|", flush=True)
                if options.answers:
                    with options.answers.open("a", encoding="utf-8") as file:
                        file.writelines(
                            json.dumps({"set": name, "engines": engines, **each}) + "\n" for each in answers
                        )


if __name__ == "__main__":
    main()
