import pytest

from branchline.aster.training.problems.public.cleaning import clean


def test_solution_methods_become_functions_with_their_imports_and_the_entry_last():
    source = """
class Solution:
    def most(self, xs: List[int]) -> int:
        "The commonest."
        best: int = self.tally(xs)
        return pow(best, 2, 7)
    def tally(self, xs):
        return max(Counter(xs).values())
    def unused(self):
        return inf
"""
    assert clean(source, "function", "most") == (
        "from collections import Counter\n"
        "def tally(xs):\n    return max(Counter(xs).values())\n"
        "def most(xs):\n    best = tally(xs)\n    return pow(best, 2, 7)\n"
    )


def test_star_imports_are_spelled_out_and_demonstrations_dropped():
    source = "from math import *\nimport re\nLIMIT = 3\nf = lambda x: floor(x) + LIMIT\nprint(f(2))"
    expected = "from math import floor\nLIMIT = 3\ndef f(x):\n    return floor(x) + LIMIT\n"
    assert clean(source, "function", "f") == expected


def test_a_script_loses_its_main_function():
    source = "def main():\n    print(input())\nif __name__ == '__main__':\n    main()"
    assert clean(source, "stdio", None) == "print(input())\n"


@pytest.mark.parametrize(
    "source", ["def f(:", "def g(): pass", "import gc\ndef f(): return gc.garbage", "\0"]
)
def test_what_cannot_run_is_left_out(source):
    assert clean(source, "function", "f") is None
