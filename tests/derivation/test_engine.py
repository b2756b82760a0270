from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from branchline.grammar.graph import Path
from branchline.languages.base import Style
from branchline.languages.custom import CustomLanguage
from branchline.languages.derivation import Engine, Unwritable
from branchline.settings import SourceFormat

GRAMMAR = """
start: value
value: "n" | "s" | pair | list
pair: "<" value "," value ">"
list: "[" [value ("," value)*] "]"
"""


class Nested(CustomLanguage):
    ancestors = 1

    def site(self, rule, children, index):
        return f"{rule}.{index}" if rule == "pair" else None


@pytest.fixture
def language(tmp_path):
    (tmp_path / "g.lark").write_text(GRAMMAR)
    return Nested(tmp_path / "g.lark")


def profile(language, *texts):
    return sum((language.read(text, SourceFormat()).summary for text in texts), Counter())


def spelled(language, tree):
    if tree.is_terminal:
        return language.grammar.label(tree.symbol)
    return "".join(spelled(language, child) for child in tree.children)


def texts(language, style, count=400):
    engine = Engine(language, style)
    return [spelled(language, engine.tree("start", Random(seed))) for seed in range(count)]


def test_productions_are_as_frequent_as_in_the_profile(language):
    found = Counter(texts(language, Style(profile=profile(language, *["n"] * 30, *["s"] * 10), strict=True)))
    assert found.keys() == {"n", "s"} and 2.2 < found["n"] / found["s"] < 4


def test_a_production_depends_on_where_its_rule_stands(language):
    counts = {
        ((), "start", ("value",)): 1,
        ((), "pair", ("LESSTHAN", "value", "COMMA", "value", "MORETHAN")): 1,
        (("pair.1",), "value", ("N",)): 1000,
        (("pair.3",), "value", ("S",)): 1000,
    }
    engine = Engine(language, Style(profile=counts))
    found = Counter(spelled(language, engine.tree("pair", Random(seed))) for seed in range(100))
    assert found["<n,s>"] > 95


def test_a_strict_style_adds_nothing_even_at_the_highest_temperature(language):
    style = Style(profile=profile(language, "[n,n]"), temperature=1)
    assert "<" in "".join(texts(language, style))
    assert set("".join(texts(language, replace(style, strict=True)))) == set("[n,]")


def test_a_profile_that_never_ends_still_gives_finite_programs(language):
    endless = {((), "value", ("pair",)): 10**6}
    assert all(
        not language.read(text, SourceFormat()).errors for text in texts(language, Style(profile=endless), 3)
    )


def test_what_is_excluded_is_never_written(language):
    assert not set("<s") & set(
        "".join(texts(language, Style(excluded=frozenset({"pair", "S"}), temperature=1)))
    )


def test_a_route_holds_its_path_and_passes_the_rules_asked_for(language):
    empty = Path("list", (), (), ("LSQB", "RSQB"))
    for tree in Engine(language, Style()).trees(empty, Random(0), through=["pair"]):
        text = spelled(language, tree)
        assert text.startswith("<") and "[]" in text


def test_a_planned_production_cannot_be_replaced(language):
    goal = Engine(language, Style()).goal(Path("value", (), (), ("N",)), Random(0))
    with pytest.raises(Unwritable):
        goal.fix(["S"])
    with pytest.raises(Unwritable):
        goal.expand(lambda symbols: symbols == ("S",))
