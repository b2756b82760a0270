"""The ranked list of gaps, and the figures beside the total."""

import json

import pytest

from branchline import settings
from branchline.coverage.gaps import left_out_gaps, ranked_gaps
from tests.coverage.indexing import index_of

SHOP = """
start: item+
item: "buy" NAME | "sell" NAME price? | refund
price: "at" "(" NUMBER ")"
refund: "refund" "(" NAME ")" "now"?
NAME: /[A-Z]+/
NUMBER: /[0-9]+/
%ignore " "
"""


@pytest.fixture
def compare(files):
    def run(train, production, suffix=".py", grammar=None):
        texts = {f"prod/{number}{suffix}": text for number, text in enumerate(production)}
        root = files({f"train/a{suffix}": train, "g.lark": grammar or "", **texts})
        language = grammar and str(root / "g.lark")
        index, against = (index_of(root / n, language=language, detailed=True) for n in ("train", "prod"))
        return index.coverage(against.languages()[0], settings.Settings(), against)

    return run


def listed(coverage):
    return [(gap.construct, gap.uses, gap.files) for gap in ranked_gaps(coverage)]


def test_nodes_that_go_together_and_what_a_missing_rule_implies_are_one_gap(compare):
    production = ["sell A at(1)", "sell A at(2)", "sell B at(2)", "refund(A) now", "refund(B) now"]
    assert listed(compare("sell A", production, ".txt", SHOP)) == [
        ("item with price", 3, 3),
        ("item with refund", 2, 2),
        ("refund with now", 2, 2),
    ]


def test_an_omitted_part_is_named(compare):
    assert listed(compare("refund(A) now", ["refund(A)"], ".txt", SHOP)) == [("refund without now", 1, 1)]


def test_what_is_omitted_inside_a_missing_part_is_no_gap_of_its_own(compare):
    grammar = 'start: "a" ("b" "c"?)?'
    assert listed(compare("a", ["ab", "ab", "abc"], ".txt", grammar)) == [
        ("start with b", 3, 3),
        ("start with c", 1, 1),
    ]


def test_a_construct_that_the_input_has_elsewhere_is_named_with_its_position(compare):
    coverage = compare("buy A", ["buy A buy B", "buy A buy B buy C buy D"], ".txt", SHOP)
    assert [name for name, *_ in listed(coverage)] == [
        "start with item, 2 in a row",
        "start with item, 3 or more in a row",
    ]


def test_a_statement_that_the_input_lacks_is_one_construct_with_all_its_uses(compare):
    coverage = compare("x = 1\nprint(x)", ["assert x\nassert x\nprint(x)", "assert x\nprint(x)"])
    assert ("assert statement", 3, 2) in listed(coverage)
    assert not any("assert" in gap.construct for gap in ranked_gaps(coverage) if gap.is_sequence)


@pytest.mark.parametrize(
    ("known", "wanted", "name"),
    [
        ("f()", "f(a)", "call with an argument"),
        ("while a: b\nelse: c", "while a: b", "while statement without an else clause"),
        ("def f(): pass", "def f(*, a): pass", "keyword-only parameter"),
        ("with a: b", "with a, a: b", "item of a with statement, 2 in a row"),
        ("a = {b: c}", "a = {**b}", "`**` in a dict"),
    ],
)
def test_python_gaps_are_named_as_a_programmer_would(compare, known, wanted, name):
    assert name in [name for name, *_ in listed(compare(known, [wanted]))]


def test_another_order_of_known_statements_lowers_only_the_figure_for_sequences(compare):
    coverage = compare("x = 1\nprint(x)", ["print(x)\nx = 1"])
    assert (coverage.constructs.percent, coverage.sequences) == (100, (0, 2))
    assert coverage.familiar_statements == (2, 2)
    assert all(gap.is_sequence for gap in ranked_gaps(coverage))


def test_a_statement_is_unfamiliar_if_any_part_of_it_is(compare):
    coverage = compare("x = 1\nprint(x)", ["x = 1\nx = 2\nprint(x)\nx = a or b"])
    assert coverage.familiar_statements == (3, 4)


def test_what_production_uses_and_cannot_count_is_still_named(compare):
    coverage = compare("from a import b", ["from . import b"])
    assert coverage.percent == 100 and list(left_out_gaps(coverage).values()) == [1]


@pytest.mark.parametrize(("against", "example"), [("prod", "a.pli"), ("prod.jsonl", "prod.jsonl:2")])
def test_the_first_gap_is_what_production_uses_most_with_a_place_where_it_does(
    files, branchline, against, example
):
    send, receive = " EXEC CICS SEND MAP('M');\n", " EXEC CICS RECEIVE MAP('M');\n"
    texts = {"b.pli": send + "\n" * 9, "a.pli": send + receive * 3, "c.pli": "\n" * 20 + receive}
    rows = "".join(json.dumps({"text": text}) + "\n" for text in texts.values())
    files({"train.pli": send, "prod.jsonl": rows, **{f"prod/{name}": text for name, text in texts.items()}})
    done = branchline("coverage", "train.pli", "--against", against, "--format", "json")
    gaps = done.json()["languages"]["pli"]["gaps"]
    assert [gap["uses"] for gap in gaps] == sorted((gap["uses"] for gap in gaps), reverse=True)
    [gap] = [gap for gap in gaps if gap["construct"] == "EXEC CICS RECEIVE MAP"]
    assert (gap["uses"], gap["files"], gap["example"]["line"]) == (gaps[0]["uses"], 2, 2)
    assert gap["uses"] == 4 and gap["example"]["file"].endswith(example)
    text = branchline("coverage", "train.pli", "--against", against).stdout
    assert text.index("EXEC CICS RECEIVE MAP") < text.index("Constructs: ")


def test_without_code_to_compare_against_the_shipped_profile_ranks_the_gaps(files):
    coverage = index_of(files({"a.pli": " A = 1;"})).coverage("pli", settings.Settings())
    common = [gap.common for gap in ranked_gaps(coverage)]
    assert common == sorted(common, reverse=True) and common[0] > 0


def test_a_cached_comparison_follows_changes_of_the_code_compared_against(files):
    root = files({"a.py": "x = 1", "prod/long.py": "x = 1" + "\n" * 6000})

    def result(cached):
        against = index_of(root / "prod", cached=cached, detailed=True)
        coverage = index_of(root / "a.py").coverage("python", settings.Settings(), against)
        return ranked_gaps(coverage), coverage.familiar_statements

    for text in ("assert x", "assert x", "del x\nassert x"):
        files({"prod/b.py": text})
        assert result(cached=True) == result(cached=False)
