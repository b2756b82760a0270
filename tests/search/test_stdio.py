import pytest

from branchline.execution.examples import Example, Spec
from branchline.execution.sandbox import Sandbox

CASES = {
    "numbers on one line": [("3 4\n", "12\n"), ("10 7\n", "70\n"), ("6 9\n", "54\n"), ("11 11\n", "121\n")],
    "a count and a list": [
        ("3\n5 1 9\n", "1 5 9\n"),
        ("4\n8 20 3 4\n", "3 4 8 20\n"),
        ("2\n7 6\n", "6 7\n"),
        ("3\n2 30 11\n", "2 11 30\n"),
    ],
    "a line for each item": [
        ("3\n5\n1\n9\n", "15\n"),
        ("2\n40\n2\n", "42\n"),
        ("4\n1\n2\n3\n70\n", "76\n"),
        ("1\n8\n", "8\n"),
    ],
    "several cases": [("3\nabc\nhello\nxy\n", "CBA\nOLLEH\nYX\n"), ("1\nstop\n", "POTS\n")],
}


@pytest.mark.parametrize("layout", CASES)
def test_the_script_holds_on_a_hidden_input(layout, best):
    pairs = [((given,), wanted) for given, wanted in CASES[layout]]
    source = best(pairs[:-1], kind="stdio").source
    with Sandbox() as sandbox:
        (verdict,) = sandbox.check(
            [source], Spec("stdio", tuple(Example(*pair) for pair in pairs)), seconds=5
        )
    assert verdict.fits, source
