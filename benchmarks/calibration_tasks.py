"""The development tasks on which the ranking is fitted. None comes from an evaluation set."""

import random
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks import search_tasks
from branchline.aster.training.problems.public.cleaning import clean
from branchline.aster.training.problems.public.pool import is_held_out
from branchline.execution.examples import Example
from branchline.execution.sandbox import Sandbox
from branchline.execution.tasks import read_tasks, task_from_row
from branchline.synthesis.distinguishing import distinguishing_inputs
from branchline.synthesis.reading.request import Request
from branchline.synthesis.reading.stubs import Module
from branchline.synthesis.without_file import task_request

_IMPORTS = """
import base64, calendar, csv, html, posixpath, re, statistics, types, unicodedata
from collections import Counter
from datetime import UTC, date, datetime, timedelta
from functools import reduce
from itertools import accumulate, groupby
from pathlib import PurePosixPath
from urllib.parse import parse_qsl, urlencode, urlparse
os = types.SimpleNamespace(path=posixpath)
"""
_LONGEST_EXAMPLE = 300
_LONGEST_SOLUTION = 400


def row_of(title: str, examples: list[Example], shown: int, **more: Any) -> dict[str, Any]:
    pairs = [{"input": repr(each.args), "output": repr(each.output)} for each in examples]
    return {"id": title, "examples": pairs[:shown], "hidden": pairs[shown:], **more}


def helpers(seed: int = 0) -> Iterator[dict[str, Any]]:
    """Everyday helpers with a name, and three examples that have different results."""
    lines = Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines()
    file = "".join(f"{line[2:]}\n" for line in lines if line.startswith("!"))
    from_the_file: dict[str, Any] = {}
    exec(file, from_the_file)
    scope = dict(from_the_file)
    exec(_IMPORTS, scope)
    for number, line in enumerate(lines):
        if line.startswith("@"):
            exec(line[2:], scope)
        elif line and not line.startswith(("#", "!")):
            header, description, reference, inputs = line.split(" :: ")
            name, parameters = header.split("(")[0], header[:-1].split("(")[1].split(", ")
            own = dict(scope)  # a task may have the name of one of the file's functions
            exec(f"def {header}: return {reference}", own)
            calls = [args if len(parameters) > 1 else (args,) for args in eval(inputs, scope)]
            examples = [Example(args, own[name](*args)) for args in calls]
            random.Random(f"{seed} {name}").shuffle(examples)
            needs_file = from_the_file.keys() & re.findall(r"\w+", reference)
            is_in_file = needs_file or (number % 3 == 0 and name not in from_the_file)
            told = {"name": name, "parameters": parameters, "file": file if is_in_file else ""}
            examples = _telling_first(examples)
            if description:
                yield row_of(f"helper {name}", examples, 3, description=description, **told)
            if not description or (number % 2 == 0 and not re.search(r"\d|'", description)):
                yield row_of(f"terse {name}", examples, 3, **told)


def request_of(row: dict[str, Any]) -> Request:
    request = task_request(task_from_row(row))
    if not row.get("file"):
        return request
    module = Module(f"{row['file']}def {row['name']}({', '.join(row['parameters'])}): ...\n")
    return replace(request, stub=module.stubs[0], trusted=True)


def _telling_first(examples: list[Example]) -> list[Example]:
    """As a person would, show results that differ from each other and from the input."""
    examples = sorted(
        examples, key=lambda each: each.output in each.args[:1] or each.output in ([], {}, None)
    )
    first = list({repr(each.output): each for each in reversed(examples)}.values())
    first.sort(key=examples.index)
    return first[:3] + [each for each in examples if each not in first[:3]]


def unnamed() -> Iterator[dict[str, Any]]:
    """Spreadsheet clean-ups and list puzzles, with three examples and no words."""
    for kind, tasks in (
        ("text", search_tasks.text_tasks),
        ("list", search_tasks.list_tasks),
        ("list", search_tasks.pipeline_tasks),
    ):
        for reference, examples in tasks(seed=11, count=10):
            yield row_of(f"{kind} {reference}", examples, 3)


def public(folder: Path) -> Iterator[dict[str, Any]]:
    """Training problems with eight examples and no words. Their own solutions give the further results.

    The model has learned those of the kind `public` by heart, so the ones that it never saw are added.
    """
    with Sandbox() as sandbox:
        for task in (task for path in sorted(folder.glob("*.jsonl.gz")) for task in read_tasks(path)):
            given, name = list(task.spec.examples), str(task.id)
            kind = "held-out" if is_held_out(name) else "public" if name.startswith("mbpp") else None
            if not kind or task.spec.kind != "function" or not given or not given[0].args:
                continue
            source = clean(min(task.row["solutions"], key=len), "function", task.row["entry"])
            if (
                not source
                or len(source) > _LONGEST_SOLUTION
                or not sandbox.check([source], task.spec, 0.05)[0].fits
            ):
                continue
            inputs = distinguishing_inputs(task_request(replace(task, row={})), 25)
            outcomes = sandbox.run(source, "function", inputs, 0.01, timeouts=0)
            more = [Example(args, each.value) for args, each in zip(inputs, outcomes) if not each.error]
            try:
                examples = [each for each in given + more if len(repr(each)) < _LONGEST_EXAMPLE]
            except ValueError:
                continue
            if len(examples) >= 20 and len({repr(each.output) for each in examples[:8]}) > 1:
                yield row_of(f"{kind} {name}", examples, 8)
