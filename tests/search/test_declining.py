import gc
import itertools
import random

import pytest

from branchline.execution.examples import Example, Spec
from branchline.execution.sandbox import Sandbox
from branchline.synthesis.search import Found, NearMiss, rounds, search


@pytest.mark.parametrize(
    "pairs",
    [
        [((1,), "walrus"), ((2,), "teapot"), ((3,), "quartz"), ((4,), "violin")],
        [(("DE",), "Germany"), (("fr",), "France"), (("Es",), "Spain")],
    ],
)
def test_outputs_are_not_spelled_out_whole_reversed_or_in_pieces(pairs, run_search):
    assert [answer for answer in run_search(pairs, ticks=6000) if isinstance(answer, Found)] == []


def test_contradicting_examples_give_the_closest_miss(run_search):
    (miss,) = run_search([((1,), 2), ((5,), 10), ((7,), 14), ((7,), 3)], ticks=2000)
    assert isinstance(miss, NearMiss)
    assert miss.passed == 3


def test_a_passed_deadline_ends_the_search_and_restores_the_collector(run_search):
    assert run_search([(("ada king",), "AK")], ticks=0) == []
    assert gc.isenabled()


def test_a_bug_in_a_strategy_is_raised_or_reported_but_never_hidden(monkeypatch):
    def broken(goal):
        raise TypeError("ours")

    monkeypatch.setattr(rounds, "STRATEGIES", (broken, *rounds.STRATEGIES))
    spec = Spec("function", (Example(("ada king",), "king, a."), Example(("jo wu",), "wu, j.")))
    with pytest.raises(TypeError, match="ours"):
        list(search(spec, 500, clock=itertools.count().__next__))
    bugs = []
    assert list(search(spec, 500, clock=itertools.count().__next__, on_bug=bugs.append))
    assert {str(bug) for bug in bugs} == {"ours"}


def odd_value(rng, depth=0):
    atoms = [None, True, 0, -3, 10**30, 2.5, float("inf"), "", "a b", "é\n\\$1", "12/3", b"x", 1j]
    kind = rng.choice([None, None, list, tuple, dict] if depth < 2 else [None])
    if kind is dict:
        return {rng.choice(["k", 1, (2,)]): odd_value(rng, depth + 1) for _ in range(rng.randrange(3))}
    return kind(odd_value(rng, depth + 1) for _ in range(rng.randrange(4))) if kind else rng.choice(atoms)


def test_odd_values_never_crash_it_and_every_answer_fits(run_search):
    rng, answered = random.Random(0), 0
    with Sandbox() as sandbox:
        for _ in range(60):
            arity = rng.randrange(3)
            inputs = [tuple(odd_value(rng) for _ in range(arity)) for _ in range(rng.randint(1, 3))]
            pairs = [(args, rng.choice([odd_value(rng), list(args)])) for args in inputs]
            sources = [answer.source for answer in run_search(pairs, ticks=700) if isinstance(answer, Found)]
            spec = Spec("function", tuple(Example(*pair) for pair in pairs))
            assert all(verdict.fits for verdict in sandbox.check(sources, spec, seconds=5)), pairs
            answered += bool(sources)
    assert answered > 10
