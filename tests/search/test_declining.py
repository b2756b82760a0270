import gc
import random

import pytest

from branchline.execution.examples import Example, Spec
from branchline.execution.sandbox import Sandbox
from branchline.synthesis.search import CONFIDENT, Found, Miss, appraise


@pytest.mark.parametrize(
    "pairs",
    [
        [(("a",), 13127), (("bb",), -5), (("x",), 977)],
        [((1,), "walrus"), ((2,), "teapot"), ((3,), "quartz"), ((4,), "violin")],
        [(("tea",), "~~~~T34~~~~"), (("beaver",), "~~~B34V3R~~"), (("ox",), "~~~~~OX~~~~")],
        [((n,), output) for n, output in zip((4, 9, 15, 22, 31), (871, 12, 5309, 77, 460))],
    ],
)
def test_unrelated_outputs_get_no_confident_answer(pairs, run_search):
    answers = run_search(pairs, ticks=6000)
    assert all(answer.confidence < CONFIDENT for answer in answers if isinstance(answer, Found))


def test_contradicting_examples_give_the_closest_miss(run_search):
    (miss,) = run_search([((1,), 2), ((5,), 10), ((7,), 14), ((7,), 3)], ticks=2000)
    assert isinstance(miss, Miss)
    assert miss.passed == 3


def test_a_passed_deadline_ends_the_search_and_restores_the_collector(run_search):
    assert run_search([(("ada king",), "AK")], ticks=0) == []
    assert gc.isenabled()


def test_more_examples_and_shorter_programs_earn_more_confidence():
    examples = tuple(Example((n,), 3 * n) for n in (2, 11, 25, 40, 73))
    short, long = "def f(n):\n    return 3 * n\n", "def f(n):\n    return 3 * n if n != 977 else n + n + n\n"
    few, many = Spec("function", examples[:1]), Spec("function", examples)
    assert appraise(short, many).confidence > appraise(short, few).confidence
    assert appraise(short, many).confidence > appraise(long, many).confidence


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
