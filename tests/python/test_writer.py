import ast
import contextlib
import io
import os
import subprocess
import sys
from collections import Counter
from itertools import islice, takewhile
from random import Random

import pytest
from pyflakes.checker import Checker
from pyflakes.messages import UndefinedName

from branchline.coverage.counts import Coverage, paths_taken
from branchline.coverage.layout import layout_for
from branchline.coverage.planning import Planner
from branchline.grammar.graph import Node, Path
from branchline.languages.base import Style
from branchline.languages.python import LANGUAGE
from branchline.settings import SourceFormat

pytestmark = pytest.mark.filterwarnings("ignore::SyntaxWarning")  # 3.14 frowns on a jump in `finally`


def planned(layout, seed=0):
    """Paths that together visit every countable node."""
    planner = Planner(Coverage(layout, {}), Random(seed))
    paths = list(takewhile(lambda _: planner.target == 1, planner.paths()))
    Random(seed).shuffle(paths)
    return paths


def summary_of(text):
    return LANGUAGE.read(text, SourceFormat()).summary


def output_of(text):
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed):
        try:
            exec(compile(text, "<branchline>", "exec"), {"__name__": "__main__"})
        except SystemExit as stop:
            assert not stop.code
    return printed.getvalue()


def sound(layout, draft, path):
    """The draft's summary, once it is known to follow the path, pass the checks, and run."""
    assert draft, path
    summary = summary_of(draft.text)
    assert list(paths_taken(layout, summary, [path])), draft.text
    assert not LANGUAGE.check(draft.text, SourceFormat()), draft.text
    assert draft.snippet and draft.snippet in draft.text
    assert output_of(draft.text), draft.text
    return summary


def test_programs_reach_every_countable_node_and_each_runs_and_prints():
    layout = layout_for(LANGUAGE, 2, 1)
    coverage, writer, rng = Coverage(layout, {}), LANGUAGE.writer(Style()), Random(0)
    waiting, programs = planned(layout), 0
    while waiting := [path for path in waiting if coverage.gaps(path)]:
        draft = writer.program(waiting[:8], rng)
        coverage.add(sound(layout, draft, waiting[0]).items())
        assert 10 <= draft.text.count("\n") <= 60
        programs += 1
    assert coverage.percent == 100
    assert programs < 1000


@pytest.mark.parametrize(("unfold", "depth"), [(1, 0), (7, 0), (16, 0), (2, 2)])
def test_it_follows_paths_at_any_unfold_and_depth(unfold, depth):
    layout, writer = layout_for(LANGUAGE, unfold, depth), LANGUAGE.writer(Style(lines=(10, 200)))
    planner = Planner(Coverage(layout, {}), Random(1))
    diagrams = [diagram for diagram, reasons in layout.reasons.items() if None in reasons]
    for index, diagram in enumerate(Random(2).sample(diagrams, 100)):
        path = next(planner.paths(within=diagram))
        draft = writer.program([path], Random(index))
        sound(layout, draft, path)
        assert not any(isinstance(found, UndefinedName) for found in Checker(ast.parse(draft.text)).messages)


@pytest.mark.parametrize(
    ("context", "kinds"),
    [
        (("class", "except*", "while"), "function_def nonlocal_stmt break_stmt"),
        (("async def", "def", "async def"), "async_with_stmt return_stmt"),
        (("try", "loop else", "finally"), "del_stmt continue_stmt"),
        (("module", "case", "class"), "global_stmt raise_stmt"),
    ],
)
def test_a_sequence_path_gives_a_block_of_exactly_those_statements(context, kinds):
    path = Path("block", context, (), tuple(kinds.split()))
    for seed in range(10):
        text = LANGUAGE.writer(Style()).program([path], Random(seed)).text
        assert summary_of(text)[context, "block", path.symbols] and output_of(text)


@pytest.mark.parametrize("lines", [(3, 16), (80, 120)])
def test_it_keeps_to_the_lines_asked_for(lines):
    writer = LANGUAGE.writer(Style(lines=lines))
    paths = [path for path in planned(layout_for(LANGUAGE, 1, 0)) if path.rule.endswith("_operation")]
    for seed, path in enumerate(paths):
        assert lines[0] <= writer.program([path, *paths], Random(seed)).text.count("\n") <= lines[1]


@pytest.mark.parametrize(
    "rules",
    [
        "f_string while_stmt lambda_expression conditional_expression",
        "for_stmt list_display",
        "binary_operation",
        "comparison",
    ],
)
def test_what_the_user_excludes_is_not_written_and_the_rest_still_is(rules):
    layout = layout_for(LANGUAGE, 2, 1, tuple(rules.split()))
    writer = LANGUAGE.writer(Style(excluded=layout.unwanted))
    for seed, path in enumerate([path for path in planned(layout) if path.rule == "block"][:80]):
        summary = sound(layout, writer.program([path], Random(seed)), path)
        assert not any(layout.unwanted.intersection(children) for _, _, children in summary)


@pytest.mark.parametrize("clause", ["while", "async for", "async with", "with", "except*"])
def test_loops_coroutines_and_imports_do_without_attributes(clause):
    writer = LANGUAGE.writer(Style(excluded=frozenset({"attribute"})))
    path = Path("block", (clause,), (), ("import_stmt", "expression_stmt"))
    for seed in range(3):
        assert output_of(writer.program([path], Random(seed)).text)


@pytest.mark.parametrize("clause", ["if", "elif", "else", "case"])
def test_the_other_clauses_refuse_when_only_one_binds_what_follows_needs(clause):
    path = Path("block", (clause,), (), ("import_stmt",))
    for seed in range(5):
        text = LANGUAGE.writer(Style()).program([path], Random(seed)).text
        assert "raise ValueError" in text and output_of(text)


def test_an_import_goes_to_the_top_unless_a_path_puts_it_elsewhere():
    planner = Planner(Coverage(layout_for(LANGUAGE, 2, 1), {}), Random(0))
    for seed, path in enumerate(islice(planner.paths(within=((), "import_stmt")), 5)):
        draft = LANGUAGE.writer(Style()).program([path], Random(seed))
        assert draft.snippet in draft.text.partition("\n\n")[0]


def test_unplanned_choices_follow_the_workspace():
    def loops_written(favourite):
        writer = LANGUAGE.writer(Style(lines=(50, 80), usage={"block": {favourite: 1000}}))
        path = Path("pass_stmt", (), (0,), ("PASS",))
        summaries = [summary_of(writer.program([path], Random(seed)).text) for seed in range(10)]
        return Counter(key[1] for summary in summaries for key in summary.elements())

    assert loops_written("while_stmt")["while_stmt"] > 3 * loops_written("for_stmt")["while_stmt"]


def test_the_same_seed_gives_the_same_program_whatever_the_hash_seed():
    program = (
        "from tests.python.test_writer import *\n"
        "paths, writer = planned(layout_for(LANGUAGE, 1, 0)), LANGUAGE.writer(Style())\n"
        "for i in range(0, len(paths), 4): print(writer.program(paths[i : i + 4], Random(i)))"
    )
    root = os.path.join(os.path.dirname(__file__), "..", "..")
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", program], cwd=root, env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second and first.count(b"print(") > 100


@pytest.mark.parametrize(
    ("context", "node", "reason"),
    [
        (("def",), Node("break_stmt", 1, 1), "invalid there"),
        (("if",), Node("break_stmt", 1, 1), None),
        (("for", "except*"), Node("continue_stmt", 1, 1), "invalid there"),
        (("module", "def"), Node("nonlocal_stmt", 1, 1), "invalid there"),
        (("def",), Node("return_stmt", 1, 2), "dead code after a jump"),
        (("module",), Node("pass_stmt", 1, 1), "cannot run alone"),
        (("module",), Node("pass_stmt", 1, 2), None),
    ],
)
def test_a_node_is_left_out_only_for_a_stated_reason(context, node, reason):
    assert LANGUAGE.excluded(context, "block", node) == reason


def test_the_planner_is_kept_from_dead_code():
    layout = layout_for(LANGUAGE, 2, 1)
    for path in islice(Planner(Coverage(layout, {}), Random(0)).paths("random"), 300):
        assert "return_stmt" not in path.symbols[:-1]
