import ast
import os
import re
import subprocess
import sys
from itertools import islice
from random import Random

import pytest

from branchline.aster.training.problems import stream, validation
from branchline.aster.training.problems.generated.columns import Unfit, column_of
from branchline.aster.training.problems.generated.constants import CONSTANTS
from branchline.aster.training.problems.generated.growth import Grower
from branchline.aster.training.problems.generated.steps import StepPattern, parse, patterns
from branchline.idioms.notation import IdiomHole, TemplateChoice


@pytest.fixture(scope="module")
def tasks():
    return list(islice(stream(0), 4608))


def test_every_program_gives_its_examples_in_the_sandbox(tasks, sandbox):
    for task in {task.source: task for task in tasks}.values():
        assert sandbox.check([task.source], task.spec, seconds=1)[0].fits, task


def test_examples_are_literals_with_distinct_inputs_and_varied_outputs(tasks):
    for task in tasks:
        pairs = [(example.args, example.output) for example in task.spec.examples]
        assert ast.literal_eval(repr(pairs)) == pairs
        assert len({repr(args) for args, _ in pairs}) == len(pairs) >= 2
        assert pairs[0][1] != pairs[1][1], task


def test_the_stream_has_loops_recursion_dates_patterns_and_scripts(tasks):
    sources = "\n".join(task.source for task in tasks)
    for idiom in ("while ", "    for ", "strptime", "re.sub", "key=", "accumulate", "input()"):
        assert idiom in sources
    assert re.search(r"(?<!def) f\(", sources)
    assert {len(task.spec.examples[0].args) for task in tasks} >= {1, 2, 3}
    assert len({task.source for task in tasks}) > len(tasks) / 3.5


def test_a_fifth_of_the_tasks_are_named_idioms_with_their_words(tasks):
    named = [task for task in tasks if task.origin == "idiom"]
    assert 0.15 < len(named) / len(tasks) < 0.25
    assert all(task.description and len(task.parameters) == len(task.spec.examples[0].args) for task in named)
    assert len({task.name for task in named}) > 300


def test_a_seed_gives_the_same_stream_whatever_the_hash_seed():
    code = (
        "import itertools, zlib; from branchline.aster.training.problems import stream;"
        "print(zlib.crc32(''.join(task.source for task in itertools.islice(stream(7), 1500)).encode()))"
    )
    program = [sys.executable, "-c", code]
    assert len({subprocess.check_output(program, env=os.environ | {"PYTHONHASHSEED": n}) for n in "12"}) == 1


def test_other_seeds_and_validation_give_other_tasks(tasks):
    assert list(islice(stream(1), 5)) != tasks[:5]
    assert validation(None, 5) == validation(None, 5) != tasks[:5]


def holes(template):
    for node in template:
        if isinstance(node, TemplateChoice):
            for option in node.options:
                yield from holes(option)
        elif isinstance(node, IdiomHole):
            yield node
            yield from (hole for argument in node.arguments for hole in holes(argument))


def test_every_hole_in_the_idiom_files_has_a_filler():
    functions = {"test", "num", "str", "list", "any", "part", "key"}
    values = {*CONSTANTS, "layout", "twin", "peer", "akin", "words", "ints", "text"}
    for idiom in patterns():
        for hole in holes(idiom.template):
            assert hole.name.lower() in (functions if hole.arguments else values), idiom.text


def grow(monkeypatch, text, *earlier, guard=""):
    idiom = StepPattern(text, parse(text, {}), "ints", "num", 1, 1, parse(guard, {}))
    monkeypatch.setattr(f"{Grower.__module__}.menu", lambda *_: ([idiom], [1]))
    return Grower(Random(0)).step([column_of(values) for values in earlier], frozenset(), 0, set())


LISTS = [[n % 5, n, 3] for n in range(12)]


def test_a_step_that_makes_the_one_before_useless_is_dropped(monkeypatch):
    ordered = list(map(sorted, LISTS))
    assert grow(monkeypatch, "$x[-1]", LISTS, ordered).result.values == list(map(max, LISTS))
    with pytest.raises(Unfit):
        grow(monkeypatch, "sum($x)", LISTS, ordered)


def test_a_call_that_changes_nothing_is_dropped(monkeypatch):
    assert ".upper()" not in grow(monkeypatch, "str($x).upper()", LISTS).text


def test_an_operator_is_not_run_past_its_guard(monkeypatch):
    assert grow(monkeypatch, "sum($x)", LISTS, guard="len($x) <= 3")
    with pytest.raises(Unfit):
        grow(monkeypatch, "sum($x)", LISTS, guard="len($x) <= 2")


def test_an_endless_loop_costs_only_its_idiom(monkeypatch):
    with pytest.raises(Unfit):
        grow(monkeypatch, "while $x:\n    pass\nreturn $x", LISTS)
