"""Start-up: of the command line, of the server, and of synthesis, with how fast that is once started."""

import json
import statistics
from collections.abc import Callable
from pathlib import Path
from random import Random

from lsprotocol import types

from benchmarks.editor import BARE, OURS, Editor, started, timed
from benchmarks.inputs import Case
from benchmarks.measuring import Figure, python, run

_WORDS = "harbour signal copper meadow lantern orchard timber velvet quarry falcon ember nickel".split()  # noqa: SIM905


def _phrase(rng: Random) -> str:
    return " ".join(rng.sample(_WORDS, rng.randint(2, 4)))


def _numbers(rng: Random) -> list[int]:
    return rng.sample(range(-40, 90), rng.randint(4, 7))


_TASKS: list[tuple[Callable[[Random], object], Callable]] = [
    (_phrase, lambda text: text.split()[-1].upper()),
    (_phrase, lambda text: "-".join(reversed(text.split()))),
    (_phrase, lambda text: f"{text.split()[0].title()} ({len(text)})"),
    (_numbers, lambda numbers: max(numbers) - min(numbers)),
    (_numbers, lambda numbers: sorted(n * n for n in numbers)),
    (_numbers, lambda numbers: [n + 1 for n in numbers if n > 0]),
]
"""Easy on purpose: they time the way to an answer. `benchmarks/synthesis.py` measures what is solved."""
_EMPTY_PYTHON = "`python -c pass`"


async def start_up(scratch: Path, once: bool) -> list[Figure]:
    """Medians, with each command and its peer taking turns."""
    helps, empty, servers = [], [], {OURS: [], BARE: []}
    (root := scratch / "empty").mkdir()
    for _ in range(1 if once else 7):
        helps.append(run("--help"))
        empty.append(python("pass").wall)
        for command, samples in servers.items():
            async with started(root, scratch / "cache", command) as editor:
                samples.append((editor.age, editor.tree.sample()))
    cost, (seconds, megabytes), (bare, _) = map(statistics.median_low, (helps, *servers.values()))
    return [
        Figure("`--help`", "command", cost.wall, cost.megabytes, cost.wall / min(empty), _EMPTY_PYTHON),
        Figure("`initialize`", "LSP", seconds, megabytes, seconds / bare, "bare pygls"),
    ]


def _examples(count: int) -> list[list[tuple[object, object]]]:
    rng = Random(0)
    return [[(value := draw(rng), solve(value)) for _ in range(count)] for draw, solve in _TASKS]


async def _ghost_text(editor: Editor, case: Case, examples: list[tuple[object, object]]) -> bool:
    """Whether a body is offered for a stub that is pasted at the end of the open file."""
    comments = "".join(f"    # wanted({value!r}) -> {result!r}\n" for value, result in examples)
    start, end = types.Position(case.document.count("\n"), 0), types.Position(len(editor.lines), 0)
    await editor.edit(start, end, stub := f"\n\ndef wanted(value):\n{comments}    ")
    editor.lines = (case.document + stub).splitlines(keepends=True)
    params = types.InlineCompletionParams(
        context=types.InlineCompletionContext(types.InlineCompletionTriggerKind.Invoked),
        text_document=editor.document,
        position=types.Position(len(editor.lines) - 1, 4),
    )
    return bool(await editor.client.text_document_inline_completion_async(params))


def _unsolved(answers: list[object]) -> str:
    return "" if all(answers) else f"{sum(map(bool, answers))} of {len(answers)} solved"


async def synthesis(case: Case) -> list[Figure]:
    first, *later = _examples(case.size.examples)[: 2 if case.once else None]
    assert case.cold.output and case.document
    torch, empty = python("import torch").wall, min(python("pass").wall for _ in range(3))

    def cold(through: str, seconds: float, megabytes: float, answer: object) -> Figure:
        feature = "first synthesis, from a cold start"
        ratio = seconds / torch
        return Figure(feature, through, seconds, megabytes, ratio, "`import torch`", _unsolved([answer]))

    def warm(through: str, seconds: list[float], megabytes: float, answers: list[object]) -> Figure:
        median = statistics.median(seconds)
        ratio = median / empty
        return Figure("synthesis", through, median, megabytes, ratio, _EMPTY_PYTHON, _unsolved(answers))

    cost = run("synthesize", *(f"--example=f({value!r}) == {result!r}" for value, result in first))
    figures = [cold("command", cost.wall, cost.megabytes, cost.output)]

    tasks = case.scratch / "tasks.jsonl"
    with tasks.open("w") as file:
        for number, examples in enumerate(later):
            rows = [{"input": repr((value,)), "output": repr(result)} for value, result in examples]
            print(json.dumps({"id": number, "examples": rows}), file=file)
    cost = run("synthesize", "--tasks", tasks)
    rows = [json.loads(line) for line in cost.output.splitlines()]
    seconds, programs = ([row[key] for row in rows] for key in ("seconds", "program"))
    figures.append(warm("command", seconds, cost.megabytes, programs))

    async with started(case.workspace, case.cache) as editor:
        answers, seconds = [], []

        async def ask(examples: list[tuple[object, object]]) -> None:
            answers.append(await _ghost_text(editor, case, examples))

        with editor.tree.watched():
            editor.open("python", case.document)
            await ask(first)
            figures.append(cold("LSP", editor.age, editor.tree.sample(), answers.pop()))
            for examples in later:
                if not case.once:
                    await editor.idle()  # the model has loaded
                seconds.append(await timed(ask(examples)))
        figures.append(warm("LSP", seconds, editor.tree.peak, answers))
    return figures
