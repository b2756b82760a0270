"""Candidates are given here rather than proposed, to hold what happens to them afterwards."""

import pytest

from branchline.execution.sandbox import Sandbox
from branchline.synthesis.distinguishing import distinguishing_inputs
from branchline.synthesis.proposers import Candidate
from branchline.synthesis.ranking import BehaviourCluster, Fit
from branchline.synthesis.without_file import typed_request
from tests.synthesis.conftest import lines


def test_the_plainest_of_those_that_behave_alike_is_the_answer(judge):
    result = judge(
        ["f('ab') == 'AB'", "f('cde') == 'CDE'"], "return ''.join([x.upper() for x in a])", "return a.upper()"
    )
    assert lines(result.answer) == ["return text.upper()"]
    assert not result.alternatives


def test_a_step_that_no_example_calls_for_is_dropped(judge):
    result = judge(["f([1, 2, 3]) == 6", "f([4, 50]) == 54"], "return sum([x for x in a if x > 0])")
    assert lines(result.answer) == ["return sum(numbers)"]


def test_one_that_behaves_differently_is_offered_with_an_input_that_tells_them_apart(judge):
    result = judge(["f([3, 1, 7]) == 7", "f([2, 15]) == 15"], "return max(a)", "return a[-1]")
    (other,) = result.alternatives
    for answer, expected in ((result.answer, other.result_of_answer), (other.answer, other.result)):
        scope = {}
        exec(answer.body.program, scope)
        assert eval(other.call, scope) == expected
    assert other.result != other.result_of_answer


@pytest.mark.parametrize(
    "table",
    [
        "return {1: 'one', 22: 'two', 5: 'five'}[a]",
        "return 'one' if a == 1 else 'two' if a == 22 else 'five'",
        "return ['two', 'one', 'five'][a % 11 % 3]",
        "return ('eno' if a < 2 else 'evif' if a < 6 else 'owt')[::-1]",
        "return ('o' + 'ne') * (a < 2) + ('fi' + 've') * (a == 5) + ('t' + 'wo') * (a > 6)",
        "return 'two one five'.split()[a % 11 % 3]",
        "if a < 2: return 'one'\n if a < 6: return 'five'\n return 'two'",
    ],
)
def test_a_table_of_the_examples_is_no_answer(judge, table):
    result = judge(["f(1) == 'one'", "f(22) == 'two'", "f(5) == 'five'"], table)
    assert (result.answer, result.guess, result.miss) == (None, None, None)
    assert "only a table" in result.summary


def test_labels_and_base_cases_are_not_taken_for_a_table(judge):
    labels = judge(["f(1) == 'odd'", "f(4) == 'even'", "f(7) == 'odd'"], "return 'odd' if a % 2 else 'even'")
    recursion = "if a == 0: return 0\n if a == 1: return 1\n return g(a - 1) + g(a - 2)"
    assert labels.answer and judge(["f(0) == 0", "f(1) == 1", "f(7) == 13"], recursion).answer


@pytest.mark.parametrize(("name", "expected"), [("largest", "max(numbers)"), ("lastItem", "numbers[-1]")])
@pytest.mark.parametrize("proposed", ["return max(a)", "return a[-1]"])
def test_the_functions_name_settles_what_its_examples_leave_open(judge, name, expected, proposed):
    result = judge([f"{name}([3, 1, 7]) == 7", f"{name}([2, 15]) == 15"], proposed)
    assert lines(result.answer) == [f"return {expected}"]


def test_a_long_program_on_little_evidence_is_a_guess_with_an_input_to_decide(judge):
    result = judge(["f(3) is True", "not f(4)"], "return (a * 7 + 3) % 5 > (a * a + 11) % 3 + 1", guess=False)
    assert result.answer is None and result.guess
    scope = {}
    exec(result.guess.body.program, scope)
    assert result.choices[0].call in result.summary
    assert eval(result.choices[0].call, scope) == result.choices[0].value


def test_a_number_that_the_docstring_states_beats_a_shorter_coincidence(judge):
    text = 'def f(age):\n "True from 18 on."\nassert f(18) and f(40)\nassert not f(17) and not f(3)\n'
    result = judge(text, "return a % 2 == 0", "return a >= 18", guess=False)
    assert lines(result.answer) == ["return age >= 18"]


def test_copied_content_is_little_evidence_for_a_magic_constant(judge):
    rows = [{"name": "Ann Lee", "age": 31}, {"name": "Bob Ray", "age": 45}, {"name": "Cy Wu", "age": 9}]
    examples = [f"adults({given}) == {given[:2]}" for given in (rows, [rows[1], rows[0], rows[2]], rows[:1])]
    assert judge(examples, "return a[:2]", guess=False).answer is None


def test_the_closest_miss_comes_with_the_example_that_it_fails(judge):
    result = judge(["f(-1) == 1", "f(2) == 2", "f(3) == 3"], "return -a", "return a", "while True: pass")
    assert (result.answer, result.miss.passed) == (None, 2)
    assert "for f(-1) at example 1 it gives -1 instead of 1" in result.summary


@pytest.mark.parametrize(
    ("example", "candidate", "expected"),
    [
        ("f([3, 1]) == [1, 3]", "a.sort()\n return a", ["return sorted(numbers)"]),
        ("f([3, 1]) == 1", "return a.pop()", ["numbers = list(numbers)", "return numbers.pop()"]),
        ("f([[3, 1]]) == 1", "return a[0].pop()", ["rows = deepcopy(rows)", "return rows[0].pop()"]),
    ],
)
def test_the_answer_changes_no_argument(judge, example, candidate, expected):
    assert lines(judge([example], candidate).answer) == expected


@pytest.mark.parametrize(
    ("call", "shown", "candidate", "expected"),
    [
        ("f(4)", "2.0", "return a // 2", "return float(a // 2)"),
        ("f(0.1)", "0.3", "return a * 3", "return round(a * 3, 10)"),
        (
            "f('aab')",
            "{'a': 2, 'b': 1}",
            "from collections import Counter\n return Counter(a)",
            "return dict(Counter(a))",
        ),
    ],
)
def test_the_answer_passes_as_a_doctest_and_not_merely_nearly(judge, call, shown, candidate, expected):
    assert lines(judge(f'def f(a):\n """\n >>> {call}\n {shown}\n """', candidate).answer) == [expected]


def test_a_program_that_depends_on_the_order_of_a_set_is_no_answer(judge):
    with Sandbox() as sandbox:
        (lucky,) = sandbox.run("def g(a): return list(set(a))", "function", [("abcdefgh",)])
    assert judge([f"f('abcdefgh') == {lucky.value}"], "return list(set(a))").answer is None


def test_distinguishing_inputs_are_new_repeatable_and_of_the_examples_types():
    request = typed_request(["f('ab 12', [1, 2], {'k': 1.5}, {(1, 'a')}) == 1", "f('', [], {}, set()) == 2"])
    inputs = distinguishing_inputs(request)
    assert inputs == distinguishing_inputs(request)
    assert (
        len(set(map(repr, inputs)) - {repr(example.args) for example in request.values}) == len(inputs) > 16
    )
    assert {tuple(map(type, args)) for args in inputs} == {(str, list, dict, set)}


@pytest.mark.parametrize(
    "tests",
    [
        "assert round(f(1), 2) == 0.33\nassert round(f(2), 3) == 0.667",
        "assert f(1) == approx(0.33, abs=0.01)\nassert math.isclose(f(2), 0.6667, rel_tol=1e-3)",
        "assert f(1) == 1 / 3\nassert round(f(1), 1) == 0.3\nassert abs(f(2) - 0.67) < 0.01",
    ],
)
def test_a_result_need_be_no_more_exact_than_the_test_asks(judge, tests):
    result = judge(f"def f(a): ...\n{tests}\n", "return a * 0.35", "return a / 3")
    assert (lines(result.answer), result.alternatives) == (["return a / 3"], ())


def test_the_closest_function_is_not_one_that_lists_the_examples_it_passes(judge):
    examples = ["f('DE') == 'Germany'", "f('fr') == 'France'", "f('Es') == 'Spain'"]
    result = judge(examples, "return 'Germany' if a.isupper() else 'France'", "return a.title()")
    assert lines(result.miss) == ["return text.title()"]


@pytest.mark.parametrize(
    ("more", "expected"),
    [("", "return sorted(set(a))"), ("assert f([9, 4, 9]) == [9, 4]", "return list(dict.fromkeys(a))")],
)
def test_an_example_in_any_order_binds_the_items_alone(judge, more, expected):
    text = f"def f(a): ...\nassert sorted(f([3, 1, 3, 2])) == [1, 2, 3]\n{more}\n"
    result = judge(text, "return a[:2]", "return sorted(set(a))", "return list(dict.fromkeys(a))")
    assert lines(result.answer) == [expected]


def test_a_member_of_an_enum_may_be_compared_by_identity(judge):
    text = "from enum import Enum\nclass Size(Enum):\n SMALL = 1\n LARGE = 2\ndef f(a): ...\n"
    text += "assert f(5) is Size.LARGE\nassert f(4) is Size.SMALL\nassert f(1) is Size.SMALL\n"
    result = judge(text, "return 'LARGE' if a > 4 else 'SMALL'")
    assert (result.request.count, lines(result.answer)) == (3, ["return Size.LARGE if a > 4 else Size.SMALL"])


def test_a_shorter_form_with_another_number_does_not_stand_in_for_the_best():
    def fit(source, length, bits):
        features = {"length": length, "aster bits": bits}
        features |= dict.fromkeys(("match", "word misses", "stated used", "related names"), 0)
        return Fit(Candidate(source, "aster", "cpu", bits), source, (), features)

    fits = fit("int(m // 15 * 15)", 3, 1), fit("m // 16 * 15", 1, 2), fit("m - m % 15", 2, 3)
    forms = BehaviourCluster(fits, 1, {}).forms
    assert [each.source for each in forms] == ["m - m % 15", "int(m // 15 * 15)", "m // 16 * 15"]
