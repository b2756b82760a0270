import re
from itertools import islice, pairwise, product

import networkx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from branchline.coverage.planning import k_shortest
from branchline.errors import BranchlineError
from branchline.grammar.graph import Graph
from branchline.grammar.rules import read_grammar

PAPER = '"a" "b"* "c"? "d"+'


def graph(rule, n=2, more=""):
    return Graph(read_grammar(f"start: {rule}\n{more}").rules["start"], n)


def labels(graph):
    return " ".join((node.symbol or "ε").lower() + "+" * node.loop for node in graph.nodes)


def test_the_papers_example_unfolds_to_16_nodes_of_which_abdd_visits_5():
    paper = graph(PAPER)
    assert labels(paper) == "a ε b b b b b b+ ε c d d d d d d+"
    assert paper.trace("ABDD") == [0, 2, 8, 11, 12]


@pytest.mark.parametrize(("n", "expected"), [(1, "a a a+"), (2, "a a a a a a+")])
def test_a_repetition_unfolds_as_in_equation_6(n, expected):
    assert labels(graph('"a"+', n)) == expected


def test_a_loop_node_counts_once_a_pass():
    assert graph('"a"+', 1).trace("AAAA") == [1, 2, 2, 2]


def test_a_repetition_inside_a_repetition_stays_a_loop():
    assert labels(graph('("a" "b"+)+', 1)) == "a b+ a b+ a+ b+"


def test_a_separated_list_is_a_repetition_whose_commas_are_no_nodes():
    listed = graph('"a" ("," "a")*')
    assert labels(listed) == labels(graph('"a"+'))
    assert listed.trace(["A", "COMMA", "A"]) == [1, 2]
    assert listed.trace(["A", "A"]) is None
    assert [listed.node_of(["A", "COMMA", "A"], index) for index in range(3)] == [1, None, 2]


def test_the_leftmost_alternative_and_the_longest_repetition_win():
    assert graph('"a" "b"? | "a"').trace("A") == [0, 1]
    assert graph('"a"* "a"*', 1).trace("AA") == [2, 3, 4]


def test_an_underscore_rule_is_drawn_in_place_unless_it_recurs():
    assert labels(graph("_x y", more='_x: "a" | "b"\ny: "c"')) == "a b y"
    assert labels(graph("_x", more='_x: "a" _x | "b"')) == "_x"


def test_imports_templates_ranges_and_synonyms_are_resolved():
    grammar = read_grammar(
        'start: pair{NUMBER} DECLARE "x"~1..2\npair{item}: item "**" item\n'
        'DECLARE: "DECLARE"i | "DCL"i\n%import common.NUMBER'
    )
    shown = {
        rule: [grammar.label(n.symbol or "ε") for n in Graph(e, 2).nodes] for rule, e in grammar.rules.items()
    }
    assert shown == {
        "start": ["pair{NUMBER}", "DECLARE", "x", "ε", "x"],
        "pair{NUMBER}": ["NUMBER", "**", "NUMBER"],
    }


@pytest.mark.parametrize("text", ["start: missing", 'start: ("a"', "", "%import nowhere.X\nstart: X"])
def test_a_broken_grammar_gets_one_line(text):
    with pytest.raises(BranchlineError, match=r"^g\.lark is not a usable grammar: [^\n]+$"):
        read_grammar(text, "g.lark")


rules = st.recursive(
    st.sampled_from(['"a"', '"b"', '"c"']),
    lambda inner: st.one_of(
        st.builds("({} {})".format, inner, inner),
        st.builds("({} | {})".format, inner, inner),
        st.builds("({}){}".format, inner, st.sampled_from("?*+")),
        inner.map(lambda item: f'({item} ("c" {item})*)'),
    ),
    max_leaves=5,
)
WORDS = ["".join(word) for length in range(6) for word in product("ABC", repeat=length)]


@settings(max_examples=60)
@given(rules, st.integers(1, 3))
def test_unfolding_keeps_the_language_and_each_input_gets_one_path_that_spells_it(rule, n):
    unfolded, pattern = graph(rule, n), re.compile(re.sub('[" ]', "", rule).upper())
    edges = networkx.DiGraph(dict(enumerate(unfolded.successors)))
    shadowed = unfolded.shadowed()
    for word in WORDS:
        steps = unfolded.steps(word)
        assert (steps is not None) == bool(pattern.fullmatch(word))
        if steps:
            read = ["".join(unfolded.nodes[node].symbol or "" for node in step) or "C" for step in steps[:-1]]
            assert "".join(read) == word
            trace = unfolded.trace(word)
            assert not shadowed.intersection(trace)
            assert all(after in networkx.descendants(edges, at) | {at} for at, after in pairwise(trace[:4]))


def test_nodes_that_a_preferred_path_hides_are_found():
    assert graph('"a"* "a"*', 1).shadowed() == {5, 6, 7}
    assert graph(PAPER).shadowed() == set()


@settings(max_examples=30)
@given(rules, st.randoms(use_true_random=False))
def test_the_k_shortest_paths_are_as_short_as_networkxs(rule, rng):
    unfolded = graph(rule)
    lengths = [rng.randint(1, 9) for _ in unfolded.nodes]

    def length(_before, vertex, _data=None):
        return lengths[vertex] if vertex < len(lengths) else 0

    reference = networkx.shortest_simple_paths(
        networkx.DiGraph(unfolded.digraph), unfolded.start, unfolded.end, length
    )
    expected = [sum(length(None, vertex) for vertex in path) for path in islice(reference, 6)]
    assert [total for total, _ in k_shortest(unfolded, lengths, 6)] == expected
