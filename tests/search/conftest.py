import itertools

import pytest

from branchline.execution.examples import Example, Spec
from branchline.synthesis.search import Found, search


@pytest.fixture
def run_search():
    """Runs the search on a clock that ticks once a reading, so that load changes nothing."""

    def run(pairs, hints=(), kind="function", ticks=40_000):
        spec = Spec(kind, tuple(Example(args, output) for args, output in pairs))
        batches = iter([hints])
        return list(search(spec, ticks, lambda: next(batches, ()), itertools.count().__next__))

    return run


@pytest.fixture
def best(run_search):
    def cheapest(pairs, **options):
        answers = [answer for answer in run_search(pairs, **options) if isinstance(answer, Found)]
        return min(answers, key=lambda answer: answer.cost)

    return cheapest
