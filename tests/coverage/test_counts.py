from itertools import islice
from random import Random

import pytest

from branchline import languages
from branchline.coverage.counts import NOT_IN_REFERENCE, Coverage
from branchline.coverage.layout import BY_USER, ENDLESS, SHADOWED, layout_for
from branchline.coverage.planning import Planner
from branchline.errors import BranchlineError
from branchline.settings import SourceFormat

PYTHON = languages.load("python")


def coverage(language, *texts, n=2, depth=1, exclude=(), against=None):
    result = Coverage(layout_for(language, n, depth, exclude), {}, against)
    for text in texts:
        result.add(language.read(text, SourceFormat()).summary.items())
    return result


@pytest.fixture
def grammar(files):
    return lambda text: languages.load(str(files({"g.lark": text}) / "g.lark"))


def visited(coverage):
    return {context for (context, rule), visits in coverage.visits.items() if rule == "block" and any(visits)}


def test_depth_counts_a_sequence_apart_for_its_innermost_clauses():
    text = "def f():\n    if x:\n        pass\n"
    assert visited(coverage(PYTHON, text, depth=0)) == {()}
    assert visited(coverage(PYTHON, text, depth=1)) == {("module",), ("def",), ("if",)}
    assert visited(coverage(PYTHON, text, depth=2)) == {("module",), ("module", "def"), ("def", "if")}
    assert coverage(PYTHON, text, depth=2).summed("block") == coverage(PYTHON, text, depth=0).summed("block")


def test_taking_a_text_away_again_leaves_nothing():
    counted = coverage(PYTHON, "x = [1, 2, 3, 4]")
    assert counted.covered
    counted.add(
        (key, -count) for key, count in PYTHON.read("x = [1, 2, 3, 4]", SourceFormat()).summary.items()
    )
    assert counted.covered == 0


def test_excluding_a_rule_excludes_what_only_it_leads_to(grammar):
    language = grammar('start: "a" | "(" x ")"\nx: y "b"\ny: "c" | "d"')
    counted = coverage(language, "a", exclude=("x",))
    assert (counted.percent, counted.excluded()) == (100, {BY_USER: 7})


def test_excluding_a_statement_excludes_its_clauses():
    reasons = coverage(PYTHON, exclude=("while_stmt",)).reasons
    assert all(reasons[("while",), "block"])
    assert not all(reasons[("for",), "block"])


def test_nodes_that_no_input_can_visit_do_not_count(grammar):
    assert coverage(grammar('start: "a"* "a"*'), n=1).excluded() == {SHADOWED: 3}


def test_against_counts_what_the_reference_uses_and_plans_the_most_frequent_first(grammar):
    language = grammar('start: "a" | "b" | "c" | "d"')
    counted = coverage(language, "a", against=coverage(language, *"abccc"))
    assert (counted.covered, counted.nodes, counted.excluded()) == (1, 3, {NOT_IN_REFERENCE: 1})
    assert [path.symbols for path in islice(Planner(counted, Random(0)).paths(), 2)] == [("C",), ("B",)]


def test_a_rule_that_cannot_end_does_not_count(grammar):
    language = grammar('start: "x" | loop\nloop: "(" loop ")" | KEY\nKEY: "k"')
    assert coverage(language, "x").excluded() == {}
    assert coverage(language, "x", exclude=("KEY",)).excluded() == {ENDLESS: 4, BY_USER: 1}


def test_a_path_keeps_to_the_nodes_of_the_code_compared_against(grammar):
    language = grammar('start: ("a" | "b" | "c") ("x" | "y" | "z")')
    counted = coverage(language, "cx", against=coverage(language, "cx", "cy"))
    assert {next(Planner(counted, Random(seed)).paths()).symbols for seed in range(9)} == {("C", "Y")}


def test_a_gap_that_production_reaches_only_through_an_excluded_node_is_still_planned(grammar):
    language = grammar('start: ("a" | "b") ("x" | "y")')
    counted = coverage(language, exclude=("a",), against=coverage(language, "ay", exclude=("a",)))
    assert next(Planner(counted, Random(0)).paths()).symbols == ("B", "Y")


def test_too_many_nodes_are_refused():
    with pytest.raises(BranchlineError, match="N=16 and D=3"):
        layout_for(PYTHON, 16, 3)


def paths_to_cover(counted, strategy):
    counted = counted.copy()
    for number, path in enumerate(
        islice(Planner(counted, Random(0)).paths(strategy), max(counted.nodes, 1000)), 1
    ):
        assert counted.layout.graphs[path.rule].trace(path.symbols) == list(path.nodes)
        assert not any(counted.layout.reasons[path.context, path.rule][node] for node in path.nodes)
        counted.visit((path.context, path.rule), path.nodes)
        if counted.percent == 100:
            return number
    return pytest.fail(f"{counted.nodes - counted.covered} nodes were never planned")


def test_deficit_meets_the_lower_bound_and_beats_the_other_strategies(grammar):
    counted = coverage(grammar('start: ("a" | "b" | "c" | "d" | "e" | "f")+'), "a", "ab", "aab")
    needed = {strategy: paths_to_cover(counted, strategy) for strategy in ("deficit", "shortest", "random")}
    assert needed["deficit"] == 5 + 5 + 5
    assert min(needed["shortest"], needed["random"]) >= 2 * needed["deficit"]


@pytest.mark.parametrize("name", ["pli", "python"])
def test_planned_paths_reach_every_countable_node_and_no_excluded_one(name):
    counted = coverage(languages.load(name))
    assert paths_to_cover(counted, "deficit") < counted.nodes


def test_the_target_rises_when_no_gap_is_left(grammar):
    planner = Planner(coverage(grammar('start: "a" | "b"'), "a", "a", "a", "b"), Random(0))
    assert [path.symbols for path in islice(planner.paths(), 2)] == [("B",), ("B",)]
    assert planner.target == 3


def test_a_weight_brings_a_rule_forward(grammar):
    counted = coverage(grammar('start: "a" "b" | x\nx: "c" | "d"'), "c")
    assert next(Planner(counted, Random(0)).paths()).rule == "start"
    assert next(Planner(counted, Random(0), weights={"D": 5}).paths()).symbols == ("D",)
