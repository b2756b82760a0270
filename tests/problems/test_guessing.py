import re
from random import Random

from branchline.aster.training.problems.public.guessing import argument_guesser
from branchline.aster.training.problems.public.stdin import stdin_guesser


def guesses(guess):
    rng = Random(0)
    drawn = [guess(rng) for _ in range(100)]
    assert len(set(map(repr, drawn))) > 30
    return drawn


def test_a_count_follows_its_list():
    for items, count in guesses(argument_guesser([([4, 1, 7], 3), ([2, 2, 9, 5, 1], 5)])):
        assert count == len(items)


def test_parallel_lists_stay_equally_long_and_sorted_ones_sorted():
    known = [([1, 3, 5, 8, 9], [7, 2, 4, 4, 1]), ([2, 2, 6], [9, 1, 3])]
    assert all(len(first) == len(second) for first, second in guesses(argument_guesser(known)))
    assert all(items == sorted(items) for (items,) in guesses(argument_guesser([(a,) for a, _ in known])))


def test_signs_and_alphabets_are_kept_and_stress_sizes_are_not():
    for number, text in guesses(argument_guesser([(30, "(())()" * 500), (52, ")(("), (10**18, "()")])):
        assert 0 < number < 10**4
        assert set(text) <= set("()")
        assert len(text) <= 60


def test_square_matrices_stay_square():
    known = [([[1, 2], [3, 4]],), ([[5, 1, 0], [2, 2, 7], [9, 8, 3]],)]
    assert all(len(row) == len(matrix) for (matrix,) in guesses(argument_guesser(known)) for row in matrix)


def test_a_line_holds_as_many_numbers_as_the_line_before_says():
    for (text,) in guesses(stdin_guesser(["3 10\n4 9 2\n", "5 20\n1 1 8 3 6\n"])):
        header, numbers = map(str.split, text.splitlines())
        assert int(header[0]) == len(numbers)


def test_counted_cases_each_hold_their_counted_rows():
    for (text,) in guesses(stdin_guesser(["2\n3\n1 2\n3 4\n5 9\n1\n7 8\n"])):
        lines = iter(text.splitlines())
        for _ in range(int(next(lines))):
            for _ in range(int(next(lines))):
                assert re.fullmatch(r"\d+ \d+", next(lines))
        assert next(lines, None) is None


def test_inputs_with_no_common_layout_are_not_guessed():
    assert stdin_guesser(["a\n", "b\nc\nd\n"]) is None
