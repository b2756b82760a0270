"""Each case is a name, a description and examples. The last example is hidden."""

import pytest

from branchline.execution.examples import Example
from branchline.synthesis.intent import Intent
from branchline.synthesis.retrieval import retrieve

ANN, BOB, CY = ({"name": name, "age": age} for name, age in (("Ann", 31), ("Bob", 17), ("Cy", 18)))
CASES = {
    "by its name": ("ordinal", "", [(1, "1st"), (22, "22nd"), (112, "112th")]),
    "with no words": ("", "", [(3725, "01:02:05"), (59, "00:00:59"), (86399, "23:59:59")]),
    "with a field and a number from the docstring": (
        "grown_ups",
        "Names of those aged 18 or more.",
        [([ANN, BOB], ["Ann"]), ([BOB, CY, ANN], ["Cy", "Ann"]), ([{"name": "Di", "age": 20}, BOB], ["Di"])],
    ),
    "between reading and writing a date": (
        "",
        "",
        [("09:07", "09:00"), ("14:44", "14:30"), ("23:59", "23:45"), ("10:16", "10:15")],
    ),
    "on two parsed parameters": (
        "nights",
        "",
        [("2024-03-01", "2024-03-05", 4), ("2023-12-30", "2024-01-02", 3), ("2020-02-01", "2020-03-01", 29)],
    ),
    "inside a loop": (
        "emails_per_domain",
        "",
        [(["a@x.io", "b@y.io", "c@x.io"], {"x.io": 2, "y.io": 1}), ([], {}), (["q@z.org"], {"z.org": 1})],
    ),
    "with a fallback that an example shows": ("median", "", [([3, 1, 2, 8], 2.5), ([], 0), ([9, 1, 4], 4)]),
    "with a fallback that only the docstring promises": (
        "median",
        "None if it is empty.",
        [([3, 1, 2, 8], 2.5), ([7], 7), ([], None)],
    ),
    "with a step that only the docstring asks for": (
        "mean",
        "Rounded to 1 decimal.",
        [([1, 2], 1.5), ([2, 4, 9], 5.0), ([1, 1, 2], 1.3)],
    ),
}


def best(rows, intent):
    examples = [Example(row[:-1], row[-1]) for row in rows]
    return min(retrieve(examples, intent, lambda: True), key=lambda found: found.bits)


def function(source):
    scope = {}
    exec(source, scope)
    return scope["f"]


@pytest.mark.parametrize("how", CASES)
def test_an_idiom_is_found(how):
    name, description, rows = CASES[how]
    found = best(rows[:-1], Intent(name, description=description))
    assert [function(found.source)(*row[:-1]) for row in rows] == [row[-1] for row in rows], found


def test_matching_words_lower_the_cost_and_are_reported():
    rows = [("Hello, World", "hello-world"), ("A  b", "a-b")]
    named, nameless = best(rows, Intent("slugify")), best(rows, Intent())
    assert named.match > 0.8 and nameless.match == 0
    assert named.bits + 5 < nameless.bits


def test_the_files_constants_and_functions_are_used_by_name():
    prelude = "SKIP = {'of', 'the'}\ndef shout(text):\n    return text.upper() + '!'\n"
    intent = Intent(
        "without_stopwords",
        file_constants={"SKIP": {"of", "the"}},
        file_functions={"shout": 1},
        prelude=prelude,
    )
    found = best([("the end of it", "END IT!"), ("a cat", "A CAT!")], intent)
    assert "SKIP" in found.source and "shout(" in found.source
    assert function(prelude + found.source)("of mice") == "MICE!"


def test_when_nothing_fits_the_idiom_that_was_asked_for_is_the_closest():
    found = best([(4, "IV"), (9, "IX"), (14, "walrus")], Intent("to_roman"))
    assert function(found.source)(14) == "XIV"


def test_unrelated_outputs_get_nothing():
    examples = [Example((n,), word) for n, word in ((1, "walrus"), (2, "teapot"), (3, "quartz"))]
    assert list(retrieve(examples, Intent(), lambda: True)) == []


def test_an_inner_idiom_must_suit_the_last_element_as_well_as_the_first():
    rows = [(["ab"] * 40, [["ab", "ba"]] * 40), (["ab"] * 50 + ["abcdefghijklmn"], [])]
    examples = [Example((words,), orderings) for words, orderings in rows]
    found = retrieve(examples, Intent("permutations_of_each"), lambda: True)
    assert not any("permutations" in each.source for each in found)


@pytest.mark.parametrize(
    "value",
    [10**29, -(10**9), 1e29, float("nan"), "9" * 400, "1-99999999999", "a" * 300, [10**20, -1], None, b"x"],
)
def test_extreme_inputs_neither_crash_nor_stall_it(value):
    for args in ((value,), (value, 400)):
        assert (
            list(retrieve([Example(args, ["x", 1j]), Example(args[::-1], [2j])], Intent(), lambda: True))
            == []
        )


def test_an_idiom_fits_results_that_the_examples_give_only_roughly():
    examples = [Example((1,), 3.14, 0.01), Example((2,), 12.566, 0.001), Example((3,), 28.3, 0.1)]
    best = min(retrieve(examples, Intent("circle_area"), lambda: True), key=lambda each: each.bits)
    assert "return math.pi * arg0 ** 2\n" in best.source
