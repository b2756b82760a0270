"""Each case gives a reference and inputs. The last input is hidden from the search."""

from datetime import date
from decimal import Decimal

import pytest

from branchline.execution.operators import NAMESPACE
from branchline.synthesis.intent import Intent

NAMES = ["ada king", "alan m turing", "grace b m hopper", "jo wu lee"]
NUMBERS = [[3, -1, 8, 4], [10, 7, -6, 2, 15], [-9, 12, 5, 1, 6, 30], [14, 3, 22, -5, 9], [2, 11, -4, 17]]
DAYS = ["2021-03-14", "1999-12-01", "2008-07-29", "2015-10-31"]

CASES = {
    "a map over words": ("''.join(w[0] for w in a.split()).upper()", NAMES),
    "pieces and constants": ("a.split()[-1].title() + ', ' + a[0].upper() + '.'", NAMES),
    "fixed places": (
        "f'({a[:3]}) {a[3:6]}-{a[6:]}'",
        ["4155550123", "2068419977", "9173026458", "6502530001"],
    ),
    "several replacements": (
        "a.replace('&', 'and').replace('%', ' pct')",
        ["x & y 5%", "9% r&d", "a&b&c", "1%&"],
    ),
    "a date's format": ("datetime.strptime(a, '%Y-%m-%d').strftime('%d %B %Y')", DAYS),
    "date arithmetic": ("a + timedelta(days=3)", [date.fromisoformat(day) for day in DAYS]),
    "text to a date": ("datetime.strptime(a, '%Y-%m-%d').date()", DAYS),
    "decimals": ("a * 3 + 1", [Decimal(text) for text in ("1.25", "3.10", "7", "0.05")]),
    "a number's format": ("f'${float(a):,.2f}'", ["1234.5", "7.126", "98765.432", "1000000.1"]),
    "padding": ("a.ljust(8, '.')", ["ab", "hello", "xyz", "four"]),
    "a condition on text": ("f'({a[1:]})' if '-' in a else a", ["-12", "7", "-305", "48", "-9"]),
    "a map with an outer value": ("[x - min(a) for x in a]", NUMBERS),
    "a condition inside a map": ("[x // 2 if x % 2 == 0 else x for x in a]", NUMBERS),
    "a filter and a map": ("[x * x + 1 for x in a if x % 2 == 0]", NUMBERS),
    "running state": ("list(accumulate(a, lambda s, x: 2 * s + x))", NUMBERS),
    "a sum over a body": ("sum(x * x * i for i, x in enumerate(a))", NUMBERS),
    "a sort key": ("sorted(a, key=lambda x: x % 10)", NUMBERS),
    "the fields of a tuple": ("(min(a), sum(a) / len(a))", NUMBERS),
    "a line": ("113 - 17 * a", [1, 4, 9, 12, 20, 33]),
    "a rate, rounded to cents": ("round(a * 1.2, 2)", [100, 19.99, 7.5, 3.33]),
    "a recurrence": ("round(1.618033988749895 ** a / 5 ** 0.5)", [3, 6, 10, 15, 21, 12]),
    "an empty input": ("max(a) - min(a) if a else 0", [[], *NUMBERS]),
    "a dictionary": ("{w: len(w) for w in a.split()}", NAMES),
    "a record's field": (
        "[p['name'] for p in a]",
        [
            [{"name": "Ann", "age": 30}, {"name": "Bo", "age": 4}],
            [{"name": "Cy", "age": 9}],
            [{"age": 1, "name": "Di"}],
        ],
    ),
}


def entry(source):
    scope = {}
    exec(source, scope)
    return scope["f"]


@pytest.mark.parametrize("kind", CASES)
def test_the_answer_holds_on_a_hidden_input(kind, best):
    reference, inputs = CASES[kind]
    pairs = [((given,), eval(reference, {**NAMESPACE, "a": given})) for given in inputs]
    answer = best(pairs[:-1])
    function = entry(answer.source)
    assert [function(*args) for args, _ in pairs] == [output for _, output in pairs], answer.source


def test_one_example_is_enough_for_a_plain_edit(best):
    assert entry(best([(("Ada King",), "King, A.")]).source)("Grace Hopper") == "Hopper, G."


def test_whole_outputs_from_fractional_inputs_are_not_taken_for_a_floor(best):
    pairs = [((2,), 1), ((5.6,), 3), ((20,), 11), ((-7,), -4), ((9.2,), 5)]
    assert entry(best(pairs).source)(3) == pytest.approx(14 / 9)


def test_dates_in_several_formats_are_all_read(best):
    pairs = [
        (("14 March 2021",), "2021-03-14"),
        (("12/25/1999",), "1999-12-25"),
        (("Jul 3, 2008",), "2008-07-03"),
    ]
    assert entry(best(pairs).source)("01/31/2020") == "2020-01-31"


def test_a_test_that_uses_both_parameters_beats_a_cheaper_one_that_does_not(best):
    pairs = [(("Red", "RED"), True), (("blue", "Sky"), False), (("tree", "bush"), False)]
    assert entry(best(pairs).source)("oak", "OAK") is True


def test_an_example_outside_the_working_set_still_counts(best):
    pairs = [((n,), n) for n in range(1, 40)] + [((-1000,), 1000)]
    assert entry(best(pairs).source)(-7) == 7


def test_a_repeated_part_is_computed_once(best):
    pairs = [((day,), "{0.day}/{0.month}".format(date.fromisoformat(day))) for day in DAYS]
    assert best(pairs).source.count("strptime") == 1


def test_text_that_looks_like_a_hole_stays_text(best):
    assert entry(best([(("a",), "$0 a $x"), (("bc",), "$0 bc $x")]).source)("z") == "$0 z $x"


def test_a_number_from_the_docstring_beats_a_cheaper_coincidence(best):
    pairs = [((21,), False), ((24,), True), ((40,), True), ((3,), False)]
    function = entry(best(pairs, intent=Intent(description="True from 24 on.")).source)
    assert (function(22), function(25)) == (False, True)


def test_the_files_constants_and_functions_are_used_by_name(best):
    prelude = "def scramble(text):\n    return text[1::2] + text[::2]\n"
    intent = Intent(
        file_constants={"SKIP": {"of", "the", "a"}}, file_functions={"scramble": 1}, prelude=prelude
    )
    pairs = [
        (("the lord of the rings",), ["lord", "rings"]),
        (("a tale of woe now",), ["tale", "woe", "now"]),
    ]
    assert "in SKIP" in best(pairs, intent=intent).source
    pairs = [(("monday",), "/x/odymna"), (("hello",), "/x/elhlo")]
    assert "scramble(arg0)" in best(pairs, intent=intent).source
