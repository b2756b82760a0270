import pytest

from branchline.execution.examples import Example, Spec


def spec_of(*rows):
    """Each row is a call's arguments, then its result."""
    return Spec("function", tuple(Example(row[:-1], row[-1]) for row in rows))


LAST_WORD = spec_of(("ada king", "king"), ("alan m turing", "turing"), ("grace b hopper", "hopper"))


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    """On a busy machine, torch's threads mostly wait for each other."""
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
