import copy
from collections import Counter
from itertools import islice

import pytest

from branchline.aster.training.problems import Pool, prepare, stream, validation
from branchline.errors import BranchlineError


def named(pool, name):
    return next(problem for problem in pool.problems if problem["id"] == name)


def test_only_solutions_that_reproduce_their_examples_are_kept(pool):
    assert {problem["id"] for problem in pool.problems} == {"positive total", "round number", "largest"}
    ((source, _),) = named(pool, "positive total")["solutions"]
    assert "x > 0" in source


def test_two_known_examples_become_many(pool):
    assert len(set(named(pool, "positive total")["inputs"])) > 20
    assert len(set(named(pool, "largest")["inputs"])) > 20


def test_a_rare_output_is_not_crowded_out(pool):
    counts = Counter(named(pool, "round number")["solutions"][0][1])
    assert counts["True"] / counts.total() >= 0.2


def test_mutants_differ_from_their_solution_and_from_each_other(pool):
    problem = named(pool, "positive total")
    behaviours = [tuple(outputs[:16]) for _, outputs in problem["solutions"] + problem["mutants"]]
    assert len(set(behaviours)) == len(behaviours) > 4


def test_public_tasks_are_true_of_their_programs(pool, sandbox):
    tasks = list(islice(stream(0, pool, public_share=1), 150))
    assert {task.origin for task in tasks} == {"public", "mutant"}
    for task in tasks:
        assert sandbox.check([task.source], task.spec, seconds=1)[0].fits, task
        assert (task.description is None) == (task.origin == "mutant")


def test_a_saved_pool_loads_equal(pool, pool_file):
    assert Pool.load(pool_file).problems == pool.problems


def test_a_pool_of_another_format_is_refused(tmp_path):
    path = tmp_path / "pool.jsonl"
    path.write_text('{"format": "branchline-pool", "version": 0}\n')
    with pytest.raises(BranchlineError, match="prepare it again"):
        Pool.load(path)


def test_held_out_problems_never_reach_training(pool):
    model = named(pool, "positive total") | {"mutants": []}
    large = Pool([copy.deepcopy(model) | {"id": str(n), "description": str(n)} for n in range(200)])
    held_out = {task.description for task in validation(large, 100) if task.origin == "public"}
    trained = {task.description for task in islice(stream(0, large, public_share=1), 4000)}
    assert held_out
    assert not held_out & trained
    assert len(held_out | trained) == 200


def test_a_small_pool_holds_nothing_out(pool):
    assert pool.split(held_out=False) == pool.problems


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{", "bad.jsonl:1: this row is not JSON"),
        ("[1]", "bad.jsonl:1: a problem needs"),
        ('{"examples": []}', "bad.jsonl:1: a problem needs"),
        ('{"examples": [], "solutions": [], "kind": "other"}', 'bad.jsonl:1: "kind"'),
        ('{"examples": [], "solutions": ["def f(): pass"]}', "no solution that is short and reproduces"),
    ],
)
def test_unusable_data_is_named_and_leaves_the_old_pool(tmp_path, line, message):
    (tmp_path / "bad.jsonl").write_text(line)
    out = tmp_path / "pool.gz"
    out.write_text("old")
    with pytest.raises(BranchlineError, match=message):
        prepare([tmp_path], out, seconds=300, jobs=1)
    assert out.read_text() == "old"


def test_a_spent_budget_is_named(folder, tmp_path):
    with pytest.raises(BranchlineError, match="in 0 seconds"):
        prepare([folder], tmp_path / "pool.gz", seconds=0)
