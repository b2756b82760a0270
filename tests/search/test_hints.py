import pytest

from branchline.synthesis.search.metering import metered

COLLATZ = """
def steps(n):
    count = 0
    while n != 1:
        n = 3 * n + 1 if n % 2 else n // 2
        count += 1
    return count
"""
PAIRS = [((n,), f"{steps} steps") for n, steps in ((6, 8), (7, 16), (27, 111), (9, 19), (97, 118))]


def test_a_candidate_that_nearly_fits_is_built_on(best):
    scope = {}
    exec(best(PAIRS, hints=[COLLATZ]).source, scope)
    assert scope["f"](25) == "23 steps"


def test_a_part_of_a_wrong_candidate_is_built_on(best):
    hint = (
        "def g(text):\n    kept = text.translate({97: 52, 101: 51}).center(11, '~')\n    return len(kept)\n"
    )
    pairs = [
        ((word,), word.translate({97: 52, 101: 51}).center(11, "~").upper())
        for word in ("tea", "beaver", "ox")
    ]
    assert "translate" in best(pairs, hints=[hint]).source


def test_broken_and_endless_candidates_are_passed_over(best):
    hints = [
        "def g(n:",
        "",
        "def g(a, b):\n    return a + b",
        "def g(n):\n    return 9 ** 9 ** (n + 99)",
        "def g(n):\n    while n:\n        n += 1\n    return n",
        COLLATZ,
    ]
    assert "while" in best(PAIRS, hints=hints).source


@pytest.mark.parametrize(
    "expression",
    [
        "sum(range(10 ** 12))",
        "[0] * 10 ** 10",
        "1 << 10 ** 10",
        "math.factorial(10 ** 7)",
        "[x for x in 'ab' * 600]",
    ],
)
def test_metered_code_stops_before_it_grows_huge(expression):
    with pytest.raises(OverflowError):
        metered([], [f"return {expression}"], steps=1000)()


def test_metered_code_leaves_its_arguments_alone():
    items = [3, 1]
    assert metered(["items"], ["items.sort()", "return items"], steps=10)(items) == [1, 3]
    assert items == [3, 1]
