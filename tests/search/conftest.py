import itertools
import math

import pytest

from branchline.execution.examples import Example, Spec
from branchline.synthesis.search import Found, search


@pytest.fixture
def run_search():
    """Runs the search on a clock that ticks once a reading, so that load changes nothing.

    It is stopped once it has gone on for a while after an answer, as the ranking would stop it.
    """

    def run(pairs, hints=(), kind="function", ticks=40_000, intent=None):
        spec = Spec(kind, tuple(Example(args, output) for args, output in pairs))
        batches, counter, answers, stop = iter([hints]), itertools.count(), [], math.inf

        def clock():
            return math.inf if (now := next(counter)) > stop else now

        for answer in search(spec, ticks, lambda: next(batches, ()), clock, intent):
            answers.append(answer)
            stop = min(stop, 4 * next(counter) + 400)
        return answers

    return run


@pytest.fixture
def best(run_search):
    def cheapest(pairs, **options):
        answers = [answer for answer in run_search(pairs, **options) if isinstance(answer, Found)]
        return min(answers, key=lambda answer: answer.cost)

    return cheapest
